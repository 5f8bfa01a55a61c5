"""What replay costs beside bare HTTP calls: python benchmarks/replay.py DATA [--rows N] [--runs N]

DATA holds walmart-amazon/right.csv, whose rows are repeated under new ids to make the table.
"""

import argparse
import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import requests

from emclean_refine.openrefine import launcher
from emclean_refine.openrefine.client import ALL_ROWS, IMPORT_OPTIONS, PAGE
from emclean_refine.recipes import document, projects
from emclean_refine.recipes.plan import Choices
from emclean_refine.recipes.replay import Replay
from emclean_refine.workflow.inputs import Inputs

TRANSFORMS = [
    ("title", "value.toLowercase()"),
    ("title", 'value.replace(/[^a-z0-9 ]/, " ")'),
    ("title", r'value.replace(/\s+/, " ").trim()'),
    ("brand", "value.toLowercase()"),
    ("brand", 'value.replace(/[^a-z0-9]/, "")'),
    ("modelno", "value.toLowercase()"),
    ("modelno", 'value.replace("-", "")'),
    ("shipweight", 'value.replace(" pounds", "")'),
    ("dimensions", 'value.replace(" inches", "")'),
    ("imageurl", 'value.split("/")[-1]'),
]
OPERATIONS = [
    {
        "op": "core/text-transform",
        "engineConfig": ALL_ROWS,
        "columnName": column,
        "expression": f"grel:{expression}",
        "onError": "keep-original",
    }
    for column, expression in TRANSFORMS
]


def bare(url: str, table: Path, out: Path, reader: str) -> None:
    """Upload the file as it is, apply all steps in one call, and read the result. No checks."""
    session, core = requests.Session(), f"{url}/command/core"
    session.trust_env = False
    query = {"csrf_token": session.get(f"{core}/get-csrf-token").json()["token"]}

    def post(command: str, **request: object) -> requests.Response:
        return session.post(f"{core}/{command}", params=query, allow_redirects=False, **request)

    form = {"format": "text/line-based/*sv", "options": json.dumps(IMPORT_OPTIONS)}
    files = {"project-file": ("table.csv", table.read_bytes())}
    made = post("create-project-from-upload", files=files, data=form)
    query["project"] = made.headers["Location"].rpartition("=")[2]
    post("apply-operations", data={"operations": json.dumps(OPERATIONS)})
    if reader == "export-rows":
        out.write_bytes(
            post(reader, data={"format": "csv", "engine": json.dumps(ALL_ROWS)}).content
        )
    else:
        start = 0
        while rows := post(reader, data={"start": start, "limit": PAGE}).json()["rows"]:
            start += len(rows)
    post("delete-project")


def clocks() -> tuple[float, float]:
    """Seconds on the wall, and of CPU in this process and all that it started."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return time.perf_counter(), sum(sum(each.cpu_times()[:4]) for each in family)


def timed(work: Callable[[], None]) -> np.ndarray:
    begun = clocks()
    work()
    return np.subtract(clocks(), begun)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--alone", action="store_true", help="One replay, with its own OpenRefine.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        table, recipe, exported = (folder / n for n in ("table.csv", "recipe.json", "bare.csv"))
        replayed = folder / "left.csv"
        frame = pd.read_csv(given.data / "walmart-amazon/right.csv", dtype=str, na_filter=False)
        frame = frame.iloc[[at % len(frame) for at in range(given.rows)]]
        frame.assign(id=range(given.rows)).to_csv(table, index=False)
        heap = projects.heap([frame], len(OPERATIONS))
        recipe.write_text(json.dumps(OPERATIONS))
        command = [sys.executable, "-m", "emclean_refine", "replay", recipe, table, "--out", folder]

        def run(*options: str) -> None:
            subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)

        print(f"{given.rows:,} rows, {heap:,} MB of heap asked for\n")
        if given.alone:
            begun = time.perf_counter()
            run()
            seconds = time.perf_counter() - begun
            print(f"{len(pd.read_csv(replayed, dtype=str)):,} rows written in {seconds:.0f} s")
            return

        def called() -> None:
            inputs = Inputs(str(table), url=url)
            Replay(document.load(recipe), inputs, Choices(), io.StringIO().write).run(folder)

        ways = {
            "bare, read with get-rows": lambda: bare(url, table, exported, "get-rows"),
            "bare, read as a CSV export": lambda: bare(url, table, exported, "export-rows"),
            "replay from Python": called,
            "replay command": lambda: run("--url", url),
        }
        url = stack.enter_context(launcher.scratch(heap)).url
        bare(url, table, exported, "export-rows")  # Java is slow until it has warmed up
        times = np.array([list(map(timed, ways.values())) for _ in range(given.runs)])
        first, second = (pd.read_csv(p, dtype=str, na_filter=False) for p in (exported, replayed))
        if len(first) != given.rows or not first.equals(second):
            sys.exit("The results differ.")

    print("| Way | Wall s | Ratio | CPU s | Ratio |\n|---|---|---|---|---|")
    medians = np.median(times, axis=0)
    for way, (wall, cpu), ratios in zip(ways, medians, medians / medians[0], strict=True):
        print(f"| {way} | {wall:.1f} | {ratios[0]:.2f} | {cpu:.1f} | {ratios[1]:.2f} |")


if __name__ == "__main__":
    main()
