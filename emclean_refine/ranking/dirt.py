"""How much of an attribute is damaged, as a small network reads it from the signs of its cells."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from emclean_refine.features.measures import similarity
from emclean_refine.features.tokens import each, fold
from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Floats, Integers, Pairs, Tables, Texts
from emclean_refine.ranking.evidence import spelt
from emclean_refine.ranking.importance import agreement
from emclean_refine.ranking.signs import Values, signs

MATCHES, OTHERS = 150, 250  # rows of each table that are looked at
START, END = 100, 60  # characters of a long value that are
RECASED = 0.25  # the likeness that a difference of case must cost to count


@dataclass(frozen=True)
class Dirt:
    """Shares of an attribute's cells, and how much the undamaged ones tell."""

    damaged: float
    lost: float  # damaged so that no rule brings the value back
    certain: float  # like `damaged`, but with doubtful cells and one table's habits discounted
    recased: float  # in another case than their partner, which not every engine minds
    agreement: float  # how much more alike undamaged matches are than strangers; 0 for noise


def sample(tables: Tables, attribute: Attribute, matches: Pairs) -> tuple[Texts, Texts]:
    """The values of the matches, followed by as many of other rows from each table."""
    sides = list(zip(tables.columns(attribute), (matches.left, matches.right), strict=True))
    rests = [np.setdiff1d(np.arange(len(column)), taken) for column, taken in sides]
    if tables.single:
        rest = np.intersect1d(rests[0], rests[1])
        rests = [rest[::2], rest[1::2]]
    count = min(OTHERS, *map(len, rests))
    left, right = (
        each(shortened, spelt(column[np.append(taken, rest[spaced(len(rest), count)])]))
        for (column, taken), rest in zip(sides, rests, strict=True)
    )
    return left, right


def spaced(total: int, most: int) -> Integers:
    """Places spread evenly over a sequence."""
    count = min(total, most)
    return np.arange(count) * total // max(count, 1)


def shortened(text: str) -> str:
    return text if len(text) <= START + END else text[:START] + text[-END:]


def chances(model: Mapping[str, Floats], seen: Floats) -> Floats:
    """From each cell's signs, the chances that it is damaged and that its value is lost."""
    hidden = np.maximum(seen @ model["hidden"] + model["hidden_bias"], 0)
    return np.asarray(expit(hidden @ model["out"] + model["out_bias"]))


def assess(model: Mapping[str, Floats], left: Texts, right: Texts, matches: int) -> Dirt:
    """Of a `sample` that begins with that many matches."""
    folded = each(fold, left), each(fold, right)
    damaged, lost = np.moveaxis(chances(model, signs(Values(*folded, matches))), -1, 0)
    certain = (damaged**3).mean(axis=1)
    alike = similarity("trigram", folded[0][:matches], folded[1][:matches])
    recased = alike - similarity("trigram", left[:matches], right[:matches]) > RECASED
    return Dirt(
        damaged=float(np.mean(damaged > 0.5)),
        lost=float(np.mean((damaged > 0.5) & (lost > damaged / 2))),
        certain=float(certain.mean() + certain.min()) / 2,
        recased=float(recased.sum()) / max(2 * matches, 1),
        agreement=agreement(*folded, sound=(1 - damaged[:, :matches]).prod(axis=0)),
    )
