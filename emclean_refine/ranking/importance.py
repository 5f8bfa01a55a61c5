"""How much an attribute would tell a matcher if it were clean."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from emclean_refine.features.measures import similarity
from emclean_refine.features.tokens import Overlap, trigrams
from emclean_refine.model.tables import Flags, Floats, Texts
from emclean_refine.ranking.evidence import bins
from emclean_refine.ranking.information import relevance

STRANGERS = 4  # pairs of records drawn at random, for each row
SURE = 3.0  # standard errors
UNIFORM = 0.75  # the likeness of undamaged matches at which a column is no noise, however dull
LEAST_RELEVANCE, LEAST_AGREEMENT = 0.03, 0.01


def likeness(left: Texts, right: Texts) -> Floats:
    """Of folded texts, from 0 to 1, and lenient where one holds the other. NaN with a blank."""
    grams = Overlap.of(left, right, trigrams)
    held = sum(grams.shared / np.maximum(size, 1) for size in (grams.left, grams.right)) / 2
    in_order = process.cpdist(left, right, scorer=LCSseq.normalized_similarity)
    return np.where((left != "") & (right != ""), (held + in_order) / 2, np.nan)


def telling(left: Texts, right: Texts, labels: Flags) -> float:
    """The relevance of that likeness to the labels. Damage can hide some, so it is never 0."""
    return relevance(bins(likeness(left, right)), labels) + LEAST_RELEVANCE


def agreement(left: Texts, right: Texts, sound: Floats) -> float:
    """How much more alike undamaged matches are than strangers; 0 for a column of noise.

    The values begin with those of the matches. `sound` is the chance that each is undamaged.
    """
    first, second = np.random.default_rng(0).integers(len(left), size=(2, STRANGERS * len(left)))
    matches = left[: len(sound)], right[: len(sound)]
    strangers = left[first[first != second]], right[second[first != second]]
    if not (len(sound) and len(strangers[0])):
        return 0.0
    near, far = likeness(*matches), likeness(*strangers)
    if np.isnan(near).all() or np.isnan(far).all():
        return 0.0
    clean = np.average(np.nan_to_num(near), weights=(sound + 0.01) * ~np.isnan(near))
    amounts = (similarity("number", *pairs) for pairs in (matches, strangers))
    if clean > UNIFORM or _exceeds(near, far) or _exceeds(*amounts):
        return max(float(clean - np.nanmean(far)), LEAST_AGREEMENT)
    return 0.0


def _exceeds(near: Floats, far: Floats) -> bool:
    near, far = near[~np.isnan(near)], far[~np.isnan(far)]
    if not (len(near) and len(far)):
        return False
    return bool(near.mean() - far.mean() > SURE * (far.std() + 0.005) / np.sqrt(len(near)))
