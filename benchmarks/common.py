"""What the benchmarks share: data sets, Markdown tables and timed processes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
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


def run(*words: object) -> Run:
    """One whole process, which must succeed. Linux only, for the unit of its memory."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, words)), stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0), err.seek(0)
        if status:
            raise RuntimeError(f"{words} failed:\n{err.read()[-2000:]}")
        return Run(seconds, usage.ru_maxrss / 2**20, out.read())
