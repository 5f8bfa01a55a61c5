# /// script
# requires-python = ">=3.11"
# dependencies = ["splink==5.0.0", "pyarrow"]
# ///
"""Splink as a `command` engine. It learns without labels, and scores the pairs asked for."""

import csv
import os
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow as pa
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

folder = Path(sys.argv[-1])
csv.field_size_limit(10_000_000)


def read(name):
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def shared_values(name):
    """How many of a column's values are in both tables, or twice in the only one."""
    sides = [[row[columns[name]].strip().lower() for row in table] for table in tables.values()]
    counts = Counter(sides[0] if len(sides) == 1 else [*set(sides[0]), *set(sides[1])])
    return sum(count > 1 for value, count in counts.items() if value)


tables = {side: read(side) for side in ("left", "right") if (folder / f"{side}.csv").exists()}
records = [record for table in tables.values() for record in table]
# Splink writes column names into SQL, so it gets plain ones. Empty columns are left out.
columns = {f"c{at}": at for at in range(1, len(records[0])) if any(row[at] for row in records)}

# Each record lists the numbers of its pairs. Blocking on that list yields just those pairs.
pairs = read("pairs")
numbers = defaultdict(list)
for number, (left, right) in enumerate(pairs):
    numbers["left", left].append(number)
    numbers["right" if "right" in tables else "left", right].append(number)

database = DuckDBAPI()
frames = []
for side, table in tables.items():
    cells = {
        name: [row[at].strip().lower() or None for row in table] for name, at in columns.items()
    }
    frame = {
        "unique_id": [row[0] for row in table],
        "pairs": pa.array([numbers[side, row[0]] for row in table], pa.list_(pa.int64())),
        **{name: pa.array(values, pa.string()) for name, values in cells.items()},
    }
    frames.append(database.register(pa.table(frame), dataset_display_name=f"{side}_table"))

settings = SettingsCreator(
    link_type="link_only" if "right" in tables else "dedupe_only",
    comparisons=[cl.JaroWinklerAtThresholds(name, [0.92, 0.8]) for name in columns],
    blocking_rules_to_generate_predictions=[block_on("pairs", arrays_to_explode=["pairs"])],
    probability_two_random_records_match=1 / len(records),
)
linker = Linker(frames, settings)
linker.training.estimate_u_using_random_sampling(1e6, seed=int(os.environ["EMCLEAN_SEED"]))
# Train among the records that agree on each of the two columns with the most shared values.
for name in sorted(columns, key=shared_values)[-2:]:
    linker.training.estimate_parameters_using_expectation_maximisation(block_on(name))

found = linker.inference.predict().as_duckdbpyrelation()
scores = found.select("unique_id_l, unique_id_r, match_probability").fetchall()
with (folder / "scores.csv").open("w", encoding="utf-8", newline="") as file:
    csv.writer(file).writerows([("left_id", "right_id", "score"), *scores])
