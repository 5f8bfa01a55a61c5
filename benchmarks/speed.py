"""Speed and memory beside Magellan and Splink, in one run. Needs uv, OpenRefine and Chromium."""

import json
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import people
import requests
import speed_loop
import speed_scaling
from common import COMMAND, arguments, f1, header, pairs_of, read, row, run

from emclean_refine.openrefine.client import ALL_ROWS, Client

PEERS = Path(__file__).parent / "peers"
FILES = ("left.csv", "right.csv", "labels.csv")
# As in Magellan's script: no imports, no reading, and no test rows.
EVALUATE = """
import sys, time, pandas as pd, emclean_refine.api as api
left, right, labels = (pd.read_csv(path, dtype=object) for path in sys.argv[1:])
labels = labels[labels.split != "test"] if "split" in labels else labels
start = time.perf_counter()
api.evaluate(left, right, labels)
print(time.perf_counter() - start)
"""


def peer(name, *words):
    python = getattr(given, name)
    start = [python] if python else ["uv", "run", "-q", "--script"]
    return run(*start, PEERS / f"{name}_peer.py", *words)


def compared(work, theirs, ours, more=""):
    row(work, f"{theirs:.2f} s", f"{ours:.2f} s{more}", f"{theirs / ours:.1f}")


def loop(_):
    for name in ("music", "dblp-acm", "walmart-amazon"):
        files = [given.data.resolve() / name / file for file in FILES]
        theirs = json.loads(peer("magellan", given.data / name).stdout)["seconds"]
        with speed_loop.job(*files) as (panel, _):
            columns = list(read(files[0]).columns.drop("id"))
            ours = statistics.median(speed_loop.transforms(panel, columns[:3], 7))
        compared(f"Transform to F1 shown, {name}", theirs, ours)
        ours = statistics.median(
            float(run(sys.executable, "-c", EVALUATE, *files).stdout) for _ in range(3)
        )
        compared(f"`evaluate`, {name}", theirs, ours)


def whole(folder):
    for rows in given.rows:
        true = people.write(given.data, folder, rows)
        words = [folder / "people-left.csv", folder / "people-right.csv", "--out", folder / "o.csv"]
        tight, runs, cells = ["--tight"] * (rows > 300_000), [], []
        for start in (partial(peer, "splink", *tight), partial(run, *COMMAND, "match")):
            runs.append(done := start(*words))
            score = f1(pairs_of(read(folder / "o.csv")), true)
            cells.append(f"{done.seconds:.0f} s, F1 {score:.3f}, {done.gigabytes:.1f} GB")
        row(f"`match`, {rows:,} rows a side", *cells, f"{runs[0].seconds / runs[1].seconds:.1f}")


def large(folder):
    files = people.labelled(given.data, folder, 100_000, 1000)
    with speed_loop.job(*files) as (panel, bridge):
        url, project = panel.page.url.split("/project?project=")
        token = Client(url).get("get-csrf-token")["token"]
        form = {"start": 0, "limit": 100_000, "engine": json.dumps(ALL_ROWS)}
        query, bare = {"project": project, "csrf_token": token}, []
        for _ in range(5):
            start = time.perf_counter()
            requests.post(f"{url}/command/core/get-rows", form, params=query).raise_for_status()
            bare.append(time.perf_counter() - start)
        seconds = speed_loop.transforms(panel, list(read(files[0]).columns.drop("id")), 20)
        more = f" (median {statistics.median(seconds):.2f} s)"
        work = "Transform to F1 shown, 100,000 rows a side, 95th percentile"
        compared(work, statistics.median(bare), np.percentile(seconds, 95), more)
        row("The idle bridge of that job", "", f"{speed_loop.idle_share(bridge):.1%} of a core", "")
        job = next(Path(bridge.cwd()).glob("*.emclean"))
        for words in (["--help"], ["status", "--job", job]):
            seconds = statistics.median(run(*COMMAND, *words).seconds for _ in range(7))
            row(f"`{words[0]}`", "", f"{seconds:.2f} s", "")


def scaling(folder):
    print()
    speed_scaling.table(given.data, folder)


PARTS = {part.__name__: part for part in (loop, whole, large, scaling)}
parser = arguments(__doc__)
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--rows", nargs="+", type=int, default=[100_000, 1_000_000])
for name in ("magellan", "splink"):
    parser.add_argument(f"--{name}", metavar="PYTHON", help="that has it; else uv installs it")
given = parser.parse_args()
header("Work", "Baseline", "emclean-refine", "Times faster")
for part in given.parts:
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[part](Path(scratch))
