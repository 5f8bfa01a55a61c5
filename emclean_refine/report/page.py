"""One page on a job, which needs no other file and no network."""

import contextlib
from pathlib import Path

from emclean_refine.files.writing import require_output, write_text
from emclean_refine.model.job import Json, Side
from emclean_refine.model.ledger import Ledger
from emclean_refine.report.chart import Line, layout
from emclean_refine.report.rendering import render
from emclean_refine.store.database import FILE, Store
from emclean_refine.store.versions import Versions
from emclean_refine.workflow import identity
from emclean_refine.workflow.summary import settled, summary

LISTED_PAIRS = 25  # of those that a step fixed, and of those that it broke


def save(folder: Path, out: Path) -> None:
    with contextlib.closing(Store.existing(folder)) as store:
        ledger = settled(store)
        require_output(out, [folder / FILE, *(s.path for s in ledger.setup.sources.values())])
        records = _records(ledger, Versions(store))
    status = summary(ledger)
    curve = [(seconds / 60, f1) for seconds, f1 in status["curve"]]
    if curve and status["seconds"] / 60 > curve[-1][0]:
        curve.append((status["seconds"] / 60, curve[-1][1]))
    page = render(
        "report.html",
        **status,
        options=ledger.options,
        chart=len(curve) > 1
        and layout([Line("F1", curve)], "Cleaning time, minutes", stepped=True),
        groups=_groups(status["steps"]),
        record=lambda side, key: records[side].get(key, ""),
        listed=LISTED_PAIRS,
    )
    write_text(out, page)


def _groups(steps: list[Json]) -> list[list[Json]]:
    """Steps that were measured together stand under one effect."""
    return [
        [step, *(steps[number - 1] for number in step["together"])]
        for step in steps
        if all(number > step["number"] for number in step["together"])
    ]


def _records(ledger: Ledger, versions: Versions) -> dict[Side, dict[str, str]]:
    """The records of the pairs that steps changed, as they were when the job began."""
    first = ledger.snapshots[0]
    held = {side: versions.get(side, head) for side, head in first.heads.items()}
    tables = identity.tables(ledger.setup, held, list(map(first.attribute, first.attributes)))
    ids = {key for m in ledger.measurements for pair in m.fixed + m.broken for key in pair}
    left, right = (
        {
            str(key): " · ".join(filter(None, cells))
            for key, *cells in table[table.index.isin(ids)].itertuples()
        }
        for table in (tables.left, tables.right)
    )
    return {"left": left, "right": right}
