"""What ten times the rows, labels or attributes cost each command, as a whole process."""

import pandas as pd
import people
from common import COMMAND, header, read, row, run

ROWS, LABELS, ATTRIBUTES = 5000, 300, 6
SIZES = {
    "": (ROWS, LABELS, 1),
    "rows": (10 * ROWS, LABELS, 1),
    "labels": (ROWS, 10 * LABELS, 1),
    "attributes": (ROWS, LABELS, 10),
}
COMMANDS = {
    "evaluate": [],
    "rank": [],
    "match": ["--out", "{}/links.csv"],
    "label": ["--next", "10", "--json"],
    "sample": ["--out", "{}/sample"],
    "suggest": [],
}


def files(data, folder, rows, labels, times):
    """Further attributes come from further draws of people, joined through their matches."""
    folder.mkdir()
    paths = people.labelled(data, folder, rows, labels)
    tables = [read(path).iloc[:, : ATTRIBUTES + 1] for path in paths[:2]]
    first = dict(people.write(data, folder, rows))
    for seed in range(1, times):
        partners = {right: first[left] for left, right in people.write(data, folder, rows, seed)}
        for at, path in enumerate(paths[:2]):
            more = read(path).iloc[:, : ATTRIBUTES + 1]
            if at:
                spare = iter(sorted(set(more["id"]) - set(partners.values())))
                more["id"] = [partners.get(name) or next(spare) for name in more["id"]]
            tables[at] = pd.merge(tables[at], more, on="id", suffixes=("", f" {seed}"))
    for table, path in zip(tables, paths, strict=False):
        table.to_csv(path, index=False)
    return paths


def table(data, folder):
    inputs = {name: files(data, folder / f"x{name}", *size) for name, size in SIZES.items()}
    header("Command", "At first", *(f"Ten times the {name}" for name in SIZES if name))
    for command, more in COMMANDS.items():
        base, *larger = (
            run(
                *COMMAND,
                command,
                left,
                right,
                "--labels",
                labels,
                *(w.format(folder) for w in more),
            )
            for left, right, labels in inputs.values()
        )
        ratios = (
            f"{r.seconds / base.seconds:.1f}, {r.gigabytes / base.gigabytes:.1f}" for r in larger
        )
        row(f"`{command}`", f"{base.seconds:.1f} s, {base.gigabytes:.2f} GB", *ratios)
