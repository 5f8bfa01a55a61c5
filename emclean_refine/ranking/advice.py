"""Why an attribute is recommended, in plain words and with pairs that show it."""

import numpy as np
import pandas as pd

from emclean_refine.features.differences import differences
from emclean_refine.features.measures import similarity
from emclean_refine.model.job import Attribute, Json
from emclean_refine.model.tables import Tables
from emclean_refine.ranking.evidence import spelt

EXAMPLES = 3


def reason(row: Json, first: bool, matches: int, solutions: list[str]) -> str:
    """For a row of a ranking, which may or may not be its first."""
    if "gain" in row:
        power = _dirt(row)
    elif row["score"] <= 0:
        power = "It shows no sign of telling matches from non-matches, so expect little."
    elif not first:
        power = "It helps to tell matches from non-matches."
    elif solutions:
        power = f"Of the attributes left, it adds the most to {' and '.join(solutions)}."
    else:
        power = "Of the attributes left, it best tells matches from non-matches."
    faults = [
        f"{what} in {row[key]}"
        for key, what in (("differing", "is written differently"), ("blank", "is blank"))
        if row[key]
    ]
    if not faults:
        return f"{power} It already agrees in all {matches} labelled matches."
    return f"{power} It {' and '.join(faults)} of the {matches} labelled matches."


def _dirt(row: Json) -> str:
    if row["dirty"] < 0.005:
        return "Hardly any of its cells look damaged."
    return f"About {row['dirty']:.0%} of its cells look damaged."


def examples(tables: Tables, attribute: Attribute, judged: pd.DataFrame) -> list[Json]:
    """Wrongly matched pairs, first those that this attribute misleads the most."""
    wrong = judged[judged["wrong"]]
    wrong = wrong[tables.locate(wrong).present]
    pairs, missed = tables.locate(wrong), wrong["label"].to_numpy(bool)
    left, right = tables.values(attribute, pairs)
    alike = similarity("trigram", spelt(left), spelt(right))
    # Equal values and blanks show the least of what there is to clean.
    blame = np.where(alike < 1, np.where(missed, 1 - alike, alike), -1)
    found = []
    for at in np.argsort(-blame, kind="stable")[:EXAMPLES]:
        first, second = differences(left[at], right[at])
        ids = wrong.iloc[at]
        found.append(
            {
                "missed": bool(missed[at]),
                "left": {"id": ids["left_id"], "row": int(pairs.left[at]), "pieces": first},
                "right": {"id": ids["right_id"], "row": int(pairs.right[at]), "pieces": second},
            }
        )
    return found
