"""The signs that a cell is damaged: how odd it is in its column, and beside its partner.

None names a kind of damage. What tells damage from the nature of a column is that a record's
match shares its rare words and its odd shapes, but not its accidents.
"""

import re

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import LCSseq, Levenshtein, Postfix, Prefix
from scipy import sparse

from emclean_refine.features.bags import row_maxima, row_sums
from emclean_refine.features.tokens import each, incidence, trigrams
from emclean_refine.model.tables import Flags, Floats, Integers, Texts

LETTERS, DIGITS = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")
SCORERS = (LCSseq, Levenshtein, Prefix, Postfix)


class Values:
    """An attribute's folded values, as many from each table. The first are those of matches."""

    def __init__(self, left: Texts, right: Texts, matches: int) -> None:
        codes, self.distinct = pd.factorize(np.concatenate([left, right]))
        self.paired: Integers = codes.reshape(2, -1)
        self.counts = np.bincount(codes)
        self.filled: Flags = self.distinct != ""
        # The places where a cell has a partner to say what it should hold.
        self.partnered: Flags = self.filled[self.paired].all(axis=0) & (
            np.arange(len(left)) < matches
        )
        shapes = each(lambda text: DIGITS.sub("9", LETTERS.sub("a", text)), self.distinct)
        self.tokens = [
            incidence(self.distinct, trigrams),
            incidence(self.distinct, str.split),
            incidence(self.distinct, set),
            incidence(shapes, trigrams),
            incidence(shapes, lambda shape: [shape]),
            incidence(self.distinct, lambda text: [text[:4]]),
            incidence(self.distinct, lambda text: [text[-4:]]),
            incidence(self.distinct, lambda text: [text[-1:]]),
        ]


def signs(values: Values) -> Floats:
    """By side, then place, then sign."""
    partnered, paired, filled = values.partnered, values.paired, values.filled
    oddness = _oddness(values)
    own = []
    for at in paired:
        usual = oddness[at[filled[at]]] if filled[at].any() else oddness[:1]
        low, middle, high = np.quantile(usual, [0.2, 0.5, 0.8], axis=0)
        # The narrower half of the spread, since damage widens the other.
        spread = np.minimum(middle - low, high - middle) + 0.03
        odd = oddness[at]
        own.append(np.hstack([np.arcsinh((odd - middle) / spread), odd - low, high - odd]))
    texts = values.distinct[paired]
    edits = [process.cpdist(*texts, scorer=scorer.normalized_similarity) for scorer in SCORERS]
    shares = [_held(tokens, paired) for tokens in values.tokens[:3]]
    idle = np.concatenate([_idle(tokens, paired, partnered) for tokens in values.tokens])
    blanks = 1 - filled[paired].mean(axis=1)
    cells = []
    for side, other in ((0, 1), (1, 0)):
        held = [share[at] for share in shares for at in (side, other)]
        apart = np.tanh(2 * (oddness[paired[side]] - oddness[paired[other]]))
        pair = np.column_stack([*held, *edits, edits[0] == 1, apart])
        here = filled[paired[side]]
        parts = [
            np.column_stack([own[side], *idle[:, side]]) * here[:, None],
            pair * partnered[:, None],
            np.outer(~here, [1, blanks[side], blanks[other], min(blanks) / (max(blanks) + 0.01)]),
            partnered,
        ]
        cells.append(np.column_stack(parts))
    return np.array(cells, np.float64)


def _oddness(values: Values) -> Floats:
    """For each distinct value: its size, and how rare its parts are among the other cells."""
    distinct, counts = values.distinct, values.counts
    lengths = np.maximum([len(text) for text in distinct.tolist()], 1)
    columns = [
        np.log(lengths) / 3,
        np.log1p(np.diff(values.tokens[1].indptr)) / 3,
        [sum(map(str.isdigit, text)) for text in distinct] / lengths,
        [sum(map(str.isalpha, text)) for text in distinct] / lengths,
        np.log(counts) / np.log1p(counts.sum()),
    ]
    for at, tokens in enumerate(values.tokens):
        surprise = 1 - np.log((counts @ tokens)[tokens.indices]) / np.log1p(counts.sum())
        sizes = np.maximum(np.diff(tokens.indptr), 1)
        columns.append(row_sums(tokens, surprise) / sizes)
        if at < 2:
            columns.append(row_sums(tokens, (surprise == 1) * 1.0) / sizes)
        elif at < 4:
            columns.append(row_maxima(tokens, surprise))
    return np.column_stack(columns)


def _held(tokens: sparse.csr_array, paired: Integers) -> Floats:
    """For each side and place, the share of its tokens that the other side has."""
    shared = tokens[paired[0]].multiply(tokens[paired[1]]).sum(axis=1)
    return np.asarray(shared / np.maximum(np.diff(tokens.indptr), 1)[paired])


def _idle(tokens: sparse.csr_array, paired: Integers, matches: Flags) -> Floats:
    """How far a cell has tokens that are common, yet shared by matches no more than by chance.

    Three measures, each by side and place. Those that ask for the token in both tables pass over
    what is only one table's convention.
    """
    sides = tokens[paired[0]], tokens[paired[1]]
    total = matches.sum() + 1
    left, right, both = (matches @ part / total for part in (*sides, sides[0].multiply(sides[1])))
    chance = left + right - 2 * left * right
    random = np.clip((left + right - 2 * both) / (chance + 1 / total), 0, 1) ** 3
    mutual = np.minimum(left, right) / (np.maximum(left, right) + 1 / total)
    random *= (left + right) / (left + right + 4 / total)  # a rare token proves nothing
    random *= np.clip(3 - 4 * np.maximum(left, right), 0, 1)  # and most cells are not damaged
    sizes = np.maximum(np.diff(tokens.indptr), 1)
    return np.array(
        [
            [part @ random / sizes[at] for part, at in zip(sides, paired, strict=True)],
            [part @ (random * mutual) / sizes[at] for part, at in zip(sides, paired, strict=True)],
            [row_maxima(part, (random * mutual)[part.indices]) for part in sides],
        ]
    )
