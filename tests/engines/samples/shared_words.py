"""A `command` engine: pairs that share as many words as most labelled matches do are matches."""

import csv
import re
import sys
from pathlib import Path

folder = Path(sys.argv[-1])


def read(name):
    with (folder / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def words(name):
    return {row[0]: set(re.findall(r"\w+", " ".join(row[1:]).lower())) for row in read(name)}


left = words("left.csv")
right = words("right.csv") if (folder / "right.csv").exists() else left


def share(a, b):
    return len(left[a] & right[b]) / (len(left[a] | right[b]) or 1)


matches = sorted(share(a, b) for a, b, label in read("labels.csv") if label == "1")
least = max(matches[len(matches) // 5] if matches else 0.5, 0.01)
scores = [(a, b, min(share(a, b) / least / 2, 1)) for a, b in read("pairs.csv")]
with (folder / "scores.csv").open("w", encoding="utf-8", newline="") as file:
    csv.writer(file).writerows([("left_id", "right_id", "score"), *reversed(scores)])
