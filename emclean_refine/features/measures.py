"""Similarity measures from 0 to 1, each over many pairs of texts at once."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Jaro, Levenshtein, Prefix

from emclean_refine.features import stringmatching
from emclean_refine.features.tokens import Overlap, Tokenizer, each, trigrams
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.tables import Flags, Floats, Texts

Measure = Callable[[Texts, Texts], Floats]

# One number, with at most a currency sign or a short unit around it.
AMOUNT = re.compile(r"[^\d-]{0,4}(-?\d{1,30}(?:,\d{3})*(?:\.\d+)?)\D{0,10}")


def _by_tokens(tokenize: Tokenizer, share: Callable[[Overlap], Floats]) -> Measure:
    return lambda left, right: share(Overlap.of(left, right, tokenize))


def _by_characters(scorer: Any) -> Measure:
    return lambda left, right: np.asarray(
        process.cpdist(left, right, scorer=scorer.normalized_similarity, dtype=np.float64),
        np.float64,
    )


def _jaro_winkler(left: Texts, right: Texts) -> Floats:
    """As in py_stringmatching. RapidFuzz's own rewards a shared prefix only above 0.7."""
    jaro = _by_characters(Jaro)(left, right)
    prefix = np.minimum(process.cpdist(left, right, scorer=Prefix.similarity), 4)
    return np.asarray(jaro + prefix / 10 * (1 - jaro), np.float64)


def amount(text: str) -> float:
    found = AMOUNT.fullmatch(text)
    return float(found[1].replace(",", "")) if found else np.nan


def _number(left: Texts, right: Texts) -> Floats:
    first, second = (each(amount, texts).astype(float) for texts in (left, right))
    larger = np.maximum(np.maximum(abs(first), abs(second)), np.finfo(float).tiny)
    return np.asarray(np.clip(1 - abs(first - second) / larger, 0, 1))


MEASURES: Mapping[str, Measure] = {
    "cosine": _by_tokens(str.split, Overlap.cosine),
    "dice": _by_tokens(str.split, Overlap.dice),
    "exact": lambda left, right: np.asarray(left == right, np.float64),
    "jaccard": _by_tokens(str.split, Overlap.jaccard),
    "jaro": _by_characters(Jaro),
    "jaro_winkler": _jaro_winkler,
    "levenshtein": _by_characters(Levenshtein),
    "number": _number,
    "overlap_coefficient": _by_tokens(str.split, Overlap.containment),
    "trigram": _by_tokens(trigrams, Overlap.jaccard),
}


def find(name: str) -> Measure:
    if name in stringmatching.MEASURES:
        return stringmatching.find(name)
    if name not in MEASURES:
        raise InputError(
            f'There is no measure "{name}". Choose from {listed(MEASURES, 99)} or, '
            f"with the magellan extra, {listed(stringmatching.MEASURES, 99)}."
        )
    return MEASURES[name]


def filled(texts: Texts) -> Flags:
    return np.asarray(each(str.strip, texts) != "")


def similarity(name: str, left: Texts, right: Texts) -> Floats:
    """The named measure; NaN where either text is blank, since blank means unknown."""
    measure = find(name)
    known = filled(left) & filled(right)
    values = np.full(len(left), np.nan)
    if known.any():
        values[known] = measure(left[known], right[known])
    return values
