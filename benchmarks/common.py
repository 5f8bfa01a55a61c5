"""What the benchmarks share: data sets, Markdown tables and timed processes."""

import argparse
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

COMMAND = [sys.executable, "-m", "emclean_refine"]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    return parser


def read(path: Path) -> pd.DataFrame | None:
    return pd.read_csv(path, dtype=object, keep_default_na=False) if path.exists() else None


def load(folder: Path, *names: str) -> list[pd.DataFrame | None]:
    return [read(folder / f"{name}.csv") for name in ("left", "right", *names)]


def header(*titles: str) -> None:
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def pairs_of(table: pd.DataFrame) -> set[tuple[str, str]]:
    return set(zip(table["left_id"], table["right_id"], strict=True))


def f1(found: set, true: set) -> float:
    return 200 * len(found & true) / max(len(found) + len(true), 1)


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float  # the most memory held
    stdout: str


# A child's peak memory starts at its parent's, so a small process stands between.
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(f"\\n{time.perf_counter() - start} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}")
"""


def run(*words: object) -> Run:
    """One whole process, which must succeed. Linux only, for the unit of its memory."""
    command = [sys.executable, "-c", WATCHER, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{words} failed:\n{done.stderr[-2000:]}")
    stdout, _, figures = done.stdout.rstrip().rpartition("\n")
    seconds, kilobytes = map(float, figures.split())
    return Run(seconds, kilobytes / 2**20, stdout)
