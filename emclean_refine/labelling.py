"""Which pair to ask about next, and when more answers have stopped helping."""

from collections import deque

import numpy as np
import pandas as pd

from emclean_refine.matching.linking import FAINT, Linking
from emclean_refine.model.tables import Flags, Floats, Integers

RANDOM_EVERY = 5  # questions; these keep the chances, and so the estimate, true to the whole
SPREAD = 0.25  # of chance, over which the doubtful pairs are mixed, so that they are not all alike
WINDOW = 15  # answers
SETTLED = 0.005  # of the links, changed over a window


def questions(linking: Linking, count: int, passed: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The next pairs to ask about: mostly the most doubtful, and some drawn from all likely ones.

    `passed` are pairs that were asked already and got no answer.
    """
    pairs, chances = linking.pairs, linking.open_chances
    unasked = np.isfinite(linking.logits) & ~np.isin(pairs.keys, linking.roster.locate(passed).keys)
    luck = np.random.default_rng(seed).random(len(pairs))
    doubt = abs(chances - 0.5).round(3) + SPREAD * luck * (chances > FAINT)
    doubtful = iter(
        _lowest(np.where(chances > FAINT, doubt, 2 - linking.chances.round(6)), unasked)
    )
    drawn = iter(_lowest(luck, unasked & (chances > FAINT)))
    asked = len(pairs) - int(unasked.sum())
    chosen: list[int] = []
    seen: set[tuple[bool, int]] = set()
    later: list[int] = []
    while len(chosen) < count:
        at = next(drawn, None) if (asked + len(chosen) + 1) % RANDOM_EVERY == 0 else None
        if (at := next(doubtful, None) if at is None else at) is None:
            break
        # One answer about a record settles much of what the next about it would.
        records = {
            (False, int(pairs.left[at])),
            (not linking.roster.all.single, int(pairs.right[at])),
        }
        (later if seen & records else chosen).append(at)
        seen |= records
    return linking.listed(np.array(list(dict.fromkeys(chosen + later))[:count], np.int64))


def _lowest(values: Floats, usable: Flags) -> Integers:
    at = np.flatnonzero(usable)
    return at[np.argsort(values[at], kind="stable")]


class Plateau:
    """Watches the links from one answer to the next."""

    def __init__(self) -> None:
        self._links: deque[tuple[int, Integers]] = deque(maxlen=WINDOW + 1)

    def reached(self, linking: Linking) -> bool:
        answers, links = int(np.isinf(linking.logits).sum()), linking.pairs.keys[linking.linked]
        while self._links and self._links[-1][0] >= answers:
            self._links.pop()
        self._links.append((answers, links))
        earliest, then = self._links[0]
        answered = linking.pairs.keys[np.isinf(linking.logits)]
        changed = np.setdiff1d(np.setxor1d(then, links), answered)
        return answers - earliest >= WINDOW and len(changed) <= SETTLED * len(links)
