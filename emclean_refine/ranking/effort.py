"""How long cleaning takes. The constants are assumptions, which the user's own pace corrects."""

import math
from collections.abc import Iterable

LOOKING = 2.0  # minutes to look a column over, however clean it is
BY_RULE = 0.2  # minutes for the root of the cells that a transform can mend
BY_HAND = 0.8  # and of those that have lost something, which must be looked up
TRUST = 5.0  # minutes of work after which the user's pace counts as much as the estimate


def minutes(by_rule: float, by_hand: float) -> float:
    """For that many cells. Roots, since one transform mends more the more there are."""
    return LOOKING + BY_RULE * math.sqrt(by_rule) + BY_HAND * math.sqrt(by_hand)


def pace(rounds: Iterable[tuple[float, float]]) -> float:
    """Minutes taken for each one estimated, from the estimated and the actual minutes of rounds."""
    estimated, taken = map(sum, zip((TRUST, TRUST), *rounds, strict=True))
    return float(taken / estimated)
