"""What is wrong with each attribute, in how many rows, and behind how many wrong matches."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from emclean_refine.evaluation import Evaluation
from emclean_refine.model.job import Side
from emclean_refine.model.tables import Flags, Pairs, Tables
from emclean_refine.proposals.preview import Preview, preview
from emclean_refine.proposals.screening import SCREENED, excerpt, likeness
from emclean_refine.proposals.subject import Candidate
from emclean_refine.repairs.repair import Repair, apply, frames

NOTICEABLE = 0.05  # a change of likeness, weighed by its attribute
MARKED = 2000  # rows that a facet names
MATTERING, OTHER = "in wrong matches", "other rows"


@dataclass(frozen=True, eq=False)
class Finding:
    """A pattern's rows are those that its repair would change."""

    pattern: str
    repair: Repair
    preview: Preview
    wrong: int  # labelled pairs that are matched wrongly, and that the pattern misleads
    mattering: dict[Side, Flags]  # the records of those pairs

    def facets(self, side: Side) -> list[dict[str, object]]:
        """For one table: expressions that tell its rows that matter from its others."""
        changed = self.preview.changed[side]
        rows = np.flatnonzero(changed & self.mattering[side])[:MARKED]
        among = f'",{",".join(map(str, rows))},".contains("," + rowIndex + ",")'
        return [
            {
                "column": rule.column,
                "expression": f"grel:if(toString({rule.grel}) == toString(value), null, "
                f'if({among}, "{MATTERING}", "{OTHER}"))',
                "choice": MATTERING if len(rows) else OTHER,
            }
            for own, rule in self.repair.rules
            if own == side and changed.any()
        ]


def findings(
    tables: Tables, candidates: Iterable[Candidate], evaluation: Evaluation | None
) -> list[Finding]:
    """Those behind the most wrong matches first, and then those in the most rows."""
    found = []
    for candidate in candidates:
        if candidate.pattern:
            misled = _misled(tables, candidate.repair, evaluation)
            mattering = {side: np.zeros(len(each), bool) for side, each in frames(tables).items()}
            mattering["left"][misled.left] = True
            mattering["left" if tables.single else "right"][misled.right] = True
            if (shown := preview(tables, candidate.repair, mattering)).rows:
                found.append(
                    Finding(candidate.pattern, candidate.repair, shown, len(misled), mattering)
                )
    return sorted(found, key=lambda each: (-each.wrong, -each.preview.rows))


def _misled(tables: Tables, repair: Repair, evaluation: Evaluation | None) -> Pairs:
    """The missed matches that the repair makes more alike, and the false ones that it parts."""
    if evaluation is None:
        return Pairs.of(np.zeros(0, np.int64))
    judged = evaluation.pairs
    judged = judged[judged["wrong"] | judged.index.isin(judged.nlargest(SCREENED, "score").index)]
    pairs, truth = tables.locate(judged), judged["label"].to_numpy(bool)
    before = excerpt(tables, pairs)
    after, within = apply(before, [repair]), before.locate(judged)
    repaired = after.attributes[-1] if repair.new else repair.attribute
    now = likeness(*after.values(repaired, within))
    change = now - likeness(*before.values(repair.attribute, within))
    # A fault misleads only as far as its attribute, once mended, tells matches from the rest.
    telling = now[truth].mean() - now[~truth].mean() if 0 < truth.mean() < 1 else 1
    misled = max(telling, 0) * np.where(truth, change, -change) > NOTICEABLE
    return pairs[misled & judged["wrong"].to_numpy(bool)]
