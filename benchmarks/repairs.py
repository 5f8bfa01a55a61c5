"""What proposed repairs alone add: python benchmarks/repairs.py DATA [SET ...] [--engine ENGINE]

Each SET is a folder of DATA with left.csv, right.csv and labels.csv; by default, all that have
them. The search never sees the test pairs. A set without any gives up every third pair as such.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from emclean_refine.evaluation import evaluate
from emclean_refine.model import plugins
from emclean_refine.model.tables import Tables
from emclean_refine.proposals.gain import Gain
from emclean_refine.proposals.search import Search
from emclean_refine.repairs.repair import apply
from emclean_refine.workflow.inputs import Inputs

DIRTY, CLEAN = "dm-dirty-", "dm-"


def load(folder: Path, development: bool) -> tuple[Tables, pd.DataFrame]:
    inputs = Inputs(str(folder / "left.csv"), str(folder / "right.csv"))
    task, given = inputs.task(), inputs.read_labels(folder / "labels.csv")
    if "split" not in given:
        given["split"] = np.resize(["train", "valid", "test"], len(given))
    if development:
        given = given[given["split"] != "test"].replace({"split": {"valid": "test"}})
    return task.tables, task.labels(given, folder.name, with_test=True)


def first_proposal(folder: Path, engine: str) -> tuple[float, float]:
    """Seconds on the wall, and of CPU, from starting `suggest` until it prints a proposal."""
    left, right, labels = (folder / f"{name}.csv" for name in ("left", "right", "labels"))
    words = ["suggest", left, right, "--labels", labels, "--engine", engine]
    begun = time.perf_counter()
    with psutil.Popen(
        [sys.executable, "-m", "emclean_refine", *words], stdout=subprocess.PIPE
    ) as run:
        next(line for line in run.stdout if line.startswith(b"1. "))
        seconds = time.perf_counter() - begun, sum(run.cpu_times()[:2])
        run.kill()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--engine", default="builtin")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--development", action="store_true", help="Drop the test pairs; judge on the valid ones."
    )
    parser.add_argument("--first", action="store_true", help="Only time the first proposal.")
    given = parser.parse_args()
    names = given.sets or sorted(path.parent.name for path in given.data.glob("*/labels.csv"))
    if given.first:
        for name in names:
            runs = [first_proposal(given.data / name, given.engine) for _ in range(5)]
            print("{}: {:.1f} s, {:.1f} s of CPU".format(name, *np.median(runs, axis=0)))
        return
    gains = {}
    print("| Set | Test matches | F1 | Repaired | Change (95%) | Gains | Tidyings | CPU s |")
    print("|---|---|---|---|---|---|---|---|")
    for name in names:
        tables, labels = load(given.data / name, given.development)
        engine, begun = plugins.load("engine", given.engine), time.process_time()
        proposals = list(Search(tables, labels, engine, given.seed).run())
        seconds = time.process_time() - begun
        claimed = [each for each in proposals if each.verdict == "gain"]
        for each in claimed:
            print(f"  {each.gain.change:+.3f} {each.repair.description}", file=sys.stderr)
        repaired = apply(tables, [each.repair for each in proposals])
        judged = (evaluate(each, labels, engine, given.seed).pairs for each in (tables, repaired))
        gains[name] = gain = Gain.between(*judged, given.seed)
        low, high = (100 * end for end in gain.interval)
        print(
            f"| {name} | {labels.loc[labels['test'], 'label'].sum()} | {100 * gain.f1_before:.1f} "
            f"| {100 * gain.f1_after:.1f} | {100 * gain.change:+.1f} ({low:+.1f} to {high:+.1f}) "
            f"| {len(claimed)} | {len(proposals) - len(claimed)} | {seconds:.0f} |",
            flush=True,
        )
    print("\n| Dirty set | Points lost to dirt | Share won back (95%) |\n|---|---|---|")
    for name, gain in gains.items():
        clean = gains.get(name.replace(DIRTY, CLEAN))
        if clean and (loss := clean.f1_before - gain.f1_before) > 0:
            won, low, high = np.divide([gain.change, *gain.interval], loss)
            print(f"| {name} | {100 * loss:.1f} | {won:.0%} ({low:.0%} to {high:.0%}) |")


if __name__ == "__main__":
    main()
