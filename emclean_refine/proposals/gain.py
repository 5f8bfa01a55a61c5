"""What a repair did to the same pairs, and whether luck could explain it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from emclean_refine.model.tables import Floats

DRAWS = 2000
SURE = 1.645  # standard errors: one side of 95%
HARM = 0.01  # of F1


@dataclass(frozen=True)
class Gain:
    f1_before: float
    f1_after: float
    interval: tuple[float, float]  # of the difference, at 95%
    pairs: int
    fixed: int
    broken: int
    # In standard errors, how far the scores moved towards the labels. F1 alone counts only the few
    # pairs that cross the threshold, and so needs many more labels to tell a gain from luck.
    evidence: float

    @classmethod
    def between(cls, before: pd.DataFrame, after: pd.DataFrame, seed: int) -> "Gain":
        """From the `pairs` of two evaluations."""
        truth = before["label"].to_numpy(bool)
        was, now = (each["wrong"].to_numpy(bool) for each in (before, after))
        # A paired bootstrap needs only how many pairs there are of each of the eight kinds.
        counts = np.bincount(4 * truth + 2 * was + now, minlength=8)
        draws = np.random.default_rng(seed).multinomial(len(truth), counts / len(truth), DRAWS)
        first, second = _f1s(np.vstack([counts, draws]).astype(float))
        low, high = np.quantile((second - first)[1:], [0.025, 0.975])
        errors = [(each["score"].to_numpy(float) - truth) ** 2 for each in (before, after)]
        nearer = errors[0] - errors[1]
        return cls(
            float(first[0]),
            float(second[0]),
            (float(low), float(high)),
            len(truth),
            int((was & ~now).sum()),
            int((~was & now).sum()),
            float(nearer.mean() * np.sqrt(len(nearer)) / max(nearer.std(), 1e-9)),
        )

    @property
    def change(self) -> float:
        return self.f1_after - self.f1_before

    def holds(self, bar: float = SURE) -> bool:
        return self.change > 0 and self.evidence > bar

    @property
    def harms(self) -> bool:
        return self.change < -HARM or (self.change < 0 and self.evidence < -SURE)


def _f1s(counts: Floats) -> tuple[Floats, Floats]:
    def f1(found: list[int], wrong: list[int]) -> Floats:
        twice = 2 * counts[:, found].sum(axis=1)
        return np.asarray(twice / np.maximum(twice + counts[:, wrong].sum(axis=1), 1))

    return f1([4, 5], [2, 3, 6, 7]), f1([4, 6], [1, 3, 5, 7])
