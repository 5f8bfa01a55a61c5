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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", help="Time only the ways whose name holds this text.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        table, recipe, exported = (folder / n for n in ("table.csv", "recipe.json", "bare.csv"))
        frame = pd.read_csv(given.data / "walmart-amazon/right.csv", dtype=str, na_filter=False)
        frame = frame.iloc[[at % len(frame) for at in range(given.rows)]]
        frame.assign(id=range(given.rows)).to_csv(table, index=False)
        heap = projects.heap([frame], len(OPERATIONS))
        recipe.write_text(json.dumps(OPERATIONS))
        command = [sys.executable, "-m", "emclean_refine", "replay", recipe, table, "--out", folder]

        def started() -> None:
            with launcher.scratch(heap) as own:
                bare(own.url, table, exported, "get-rows")

        def called() -> None:
            inputs = Inputs(str(table), url=url)
            Replay(document.load(recipe), inputs, Choices(), io.StringIO().write).run(folder)

        def run(*options: str) -> None:
            subprocess.run([*command, *options], check=True, capture_output=True)

        ways = {
            "running: bare, CSV export": lambda: bare(url, table, exported, "export-rows"),
            "running: bare, get-rows": lambda: bare(url, table, exported, "get-rows"),
            "running: replay from Python": called,
            "running: replay command": lambda: run("--url", url),
            "starting: bare, get-rows": started,
            "starting: replay command": run,
        }
        ways = {way: work for way, work in ways.items() if (given.only or "") in way}
        if any(way.startswith("running") for way in ways):
            url = stack.enter_context(launcher.scratch(heap)).url
            bare(url, table, exported, "export-rows")  # Java is slow until it has warmed up
        seconds: dict[str, list[np.ndarray]] = {way: [] for way in ways}
        for _ in range(given.runs):
            for way, work in ways.items():
                begun = clocks()
                work()
                seconds[way].append(np.subtract(clocks(), begun))
        paths = [path for path in (exported, folder / "left.csv") if path.exists()]
        results = [pd.read_csv(path, dtype=str, na_filter=False) for path in paths]
        if not all(len(each) == given.rows and each.equals(results[0]) for each in results):
            sys.exit("The results differ.")

    print(f"{given.rows:,} rows, {heap:,} MB of heap asked for, {given.runs} runs in turn\n")
    print("| OpenRefine | Way | Wall s | Ratio | CPU s | Ratio |\n|---|---|---|---|---|---|")
    medians = {way: np.median(times, axis=0) for way, times in seconds.items()}
    for way, own in medians.items():
        server, _, how = way.partition(": ")
        ratios = own / medians.get(f"{server}: bare, get-rows", np.nan)
        figures = [f"{took:.1f} | {ratio:.2f}" for took, ratio in zip(own, ratios, strict=True)]
        print(f"| {server} | {how} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
