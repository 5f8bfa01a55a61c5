"""What is known of both whole tables before any pair is looked at."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emclean_refine.features.census import Census, Vocabulary
from emclean_refine.features.chunks import KINDS, Kind
from emclean_refine.model import threads
from emclean_refine.model.job import Attribute

ENOUGH_SHARED = 0.5  # of a column's tokens that occur on the other side, for its full weight
LEAST_WEIGHT = 0.05
NAMING = 0.3  # distinct words a row, in a column that tells records apart
LARGE, SHORT, VARIED = 100_000, 2.5, 20  # rows; words an attribute; distinct words
BATCH_CHUNKS, BATCH_PAIRS = 1_500_000, (500, 30_000)
FEWEST_KEYED, MOST_KEYED = 4, 8


@dataclass(frozen=True)
class Outline:
    single: bool
    attributes: tuple[Attribute, ...]
    sizes: tuple[int, int]
    length: float  # how many words a record has to be known by
    batch: int  # pairs whose tokens a thread can hold at once
    keyed: tuple[Attribute, ...]  # short ones, whose combinations find records in a large table


class Survey:
    """Every column takes part in the whole record, whether or not it has a partner."""

    def __init__(
        self, sides: Sequence[dict[str, Census]], attributes: tuple[Attribute, ...]
    ) -> None:
        self.sides = sides[0], sides[-1]
        left, right = (list(side.values()) for side in self.sides)
        vocabularies = threads.each(lambda kind: Vocabulary(left, right, kind), KINDS)
        self.vocabularies = dict(zip(KINDS, vocabularies, strict=True))
        single, sizes = len(sides) == 1, (left[0].rows, right[0].rows)
        self.weights = self._weights(0, single, sum(sizes)), self._weights(1, single, sum(sizes))
        length = min(
            float(np.dot(weights, [column.chunks for column in own])) / max(size, 1)
            for own, weights, size in zip((left, right), self.weights, sizes, strict=True)
        )
        bulk = sum(column.chunks / max(column.rows, 1) for column in left + right)
        batch = int(np.clip(BATCH_CHUNKS / (bulk + 1), *BATCH_PAIRS))
        short = sum(sizes) >= LARGE and length <= SHORT * len(attributes)
        self.outline = Outline(
            single, attributes, sizes, length, batch, self._keyed(attributes) * short
        )
        self._own: dict[tuple[Attribute, Kind], Vocabulary] = {}

    def _keyed(self, attributes: tuple[Attribute, ...]) -> tuple[Attribute, ...]:
        """Those with the most words, save any with one for each row, which needs no company."""
        left = self.sides[0]
        words = {each: len(left[each.left].tokens["words"].hashes) for each in attributes}
        usable = [each for each in words if VARIED <= words[each] < left[each.left].rows / 2]
        usable.sort(key=lambda each: -words[each])
        return tuple(usable[:MOST_KEYED]) if len(usable) >= FEWEST_KEYED else ()

    def vocabulary(self, attribute: Attribute, kind: Kind) -> Vocabulary:
        """Of one attribute's two columns."""
        if (attribute, kind) not in self._own:
            left, right = self.sides[0][attribute.left], self.sides[1][attribute.right]
            self._own[attribute, kind] = Vocabulary([left], [right], kind)
        return self._own[attribute, kind]

    def _weights(self, side: int, single: bool, size: int) -> list[float]:
        """A column weighs less where few of its tokens can match at all: addresses of images, say.

        Within one table a seldom filled column does too, since it mostly marks a row's source.
        """
        vocabulary, columns, shares, naming = self.vocabularies["words"], self.sides[side], [], []
        for column in columns.values():
            words = column.tokens["words"]
            elsewhere = vocabulary.counts[1 - side, vocabulary.places(words.hashes)]
            mass = words.counts * np.log1p(size / (words.counts + elsewhere)) ** 2
            shares.append(float(mass[elsewhere > single].sum() / max(mass.sum(), 1)) + 0.01)
            if column.filled > column.rows / 2 and len(words.hashes) > NAMING * column.rows:
                naming.append(shares[-1])
        # Where the tables overlap little no name is much shared, and a category must not take over.
        enough = min(ENOUGH_SHARED, max(naming, default=1))
        weights = [
            min(1, share / enough) * (column.filled / max(column.rows, 1) if single else 1)
            for column, share in zip(columns.values(), shares, strict=True)
        ]
        return [max(weight / (max(weights) or 1), LEAST_WEIGHT) for weight in weights]
