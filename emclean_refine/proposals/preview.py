"""What a repair would change."""

from dataclasses import dataclass

import numpy as np

from emclean_refine.model.job import Side
from emclean_refine.model.tables import Flags, Tables
from emclean_refine.repairs.repair import Cells, Repair, frames

EXAMPLES = 3
LOOKED_AT = 200  # changed rows among which different examples are sought


@dataclass(frozen=True)
class Example:
    table: Side
    id: str
    row: int
    column: str
    before: str
    after: str
    source: str | None  # for a blank that is filled, the text that its value comes from


@dataclass(frozen=True, eq=False)
class Preview:
    changed: dict[Side, Flags]  # by row; in a new column, where it differs from its base
    examples: list[Example]

    @property
    def rows(self) -> int:
        return sum(int(rows.sum()) for rows in self.changed.values())


def preview(tables: Tables, repair: Repair, first: dict[Side, Flags] | None = None) -> Preview:
    """Examples are taken from the rows marked `first`, where there are any."""
    changed = {side: np.zeros(len(frame), bool) for side, frame in frames(tables).items()}
    found: list[tuple[bool, int, Example]] = []
    for side, rule in repair.rules:
        frame = frames(tables)[side]
        cells = Cells(frame)
        before, after = cells[rule.column], rule(cells)
        changed[side] |= before != after
        rows = np.flatnonzero(before != after)
        later = ~first[side] if first else after == ""
        distinct: dict[tuple[str, str], int] = {}
        for row in rows[np.argsort(later[rows], kind="stable")[:LOOKED_AT]]:
            distinct.setdefault((before[row], after[row]), int(row))
        for place, ((old, new), row) in enumerate(list(distinct.items())[:EXAMPLES]):
            source = cells[rule.sources[0]][row] if rule.sources and not rule.new else None
            example = Example(side, str(frame.index[row]), row, rule.column, old, new, source)
            found.append((bool(later[row]), place, example))
    return Preview(
        changed, [example for *_, example in sorted(found, key=lambda f: f[:2])[:EXAMPLES]]
    )
