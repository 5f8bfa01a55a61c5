"""From standings to chances, with no labels: matches form a hill, and the rest fall away."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from emclean_refine.model.tables import Floats

ROUNDS = 200
IMAGINED = 10  # pairs of each kind that hold the fit to the usual shape where there are few
STRAY, WIDER = 0.1, 2.5  # so many of the matches lie so much more widely
TAIL = 1000  # non-matches
BINS = 400
STEEPEST = 30.0  # logits for each unit of standing


@dataclass(frozen=True)
class Usual:
    """The usual shape of the two kinds, on one scale of standings."""

    start: float  # lower standings are all non-matches, and are not fitted
    decay: float  # the mean height of a non-match above the start
    hill: float
    spread: float
    longest_decay: float


@dataclass(frozen=True)
class Boundary:
    level: float  # the standing at which a match is as likely as not
    slope: float

    def logits(self, standings: Floats) -> Floats:
        return self.slope * (standings - self.level)


def boundary(standings: Floats, usual: Usual) -> Boundary:
    """Fit a Gaussian for the matches and an exponential tail for the others, by EM."""
    found = _fit(standings, usual)
    # Many non-matches fall away more steeply at their far end, which alone decides the boundary.
    others = np.sort(standings[(standings > usual.start) & (standings < found.level)])
    if len(others) > 2 * TAIL:
        return _fit(standings, replace(usual, start=float(others[-TAIL])))
    return found


def _fit(standings: Floats, usual: Usual) -> Boundary:
    span = usual.start, usual.hill + 8 * usual.spread
    counts, edges = np.histogram(np.minimum(standings, span[1]), BINS, span)
    at = (edges[1:] + edges[:-1]) / 2
    decay, hill, spread, share = usual.decay, usual.hill, usual.spread, 0.5
    for _ in range(ROUNDS):
        below = np.minimum(at - hill, 0) / spread
        height = np.logaddexp(-(below**2) / 2, np.log(STRAY / WIDER) - (below / WIDER) ** 2 / 2)
        logits = np.log(share / (1 - share) * decay / spread / np.sqrt(2 * np.pi))
        logits = logits + (at - usual.start) / decay + height
        matches = counts * expit(logits)
        others = counts - matches
        many, rest = matches.sum() + IMAGINED, others.sum() + IMAGINED
        share = many / (many + rest)
        hill = max((matches @ at + IMAGINED * usual.hill) / many, usual.hill / 3)
        spread = np.sqrt((matches @ (at - hill) ** 2 + IMAGINED * usual.spread**2) / many)
        decay = (others @ (at - usual.start) + IMAGINED * usual.decay) / rest
        decay = min(decay, usual.longest_decay)
    level = float(np.interp(0, logits, at))
    return Boundary(level, min(float(np.interp(level, at, np.gradient(logits, at))), STEEPEST))
