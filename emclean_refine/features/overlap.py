"""How two vectors of tokens overlap, for many pairs at once. Unknown is NaN."""

import numpy as np
from scipy import sparse

from emclean_refine.features.bags import ratio, row_maxima, row_sums, squares
from emclean_refine.model.tables import Floats, Integers


class Overlap:
    """Each side is some vectors, and for each pair the place of its own among them."""

    def __init__(
        self, left: tuple[sparse.csr_array, Integers], right: tuple[sparse.csr_array, Integers]
    ) -> None:
        self._sizes = [squares(vectors)[places] for vectors, places in (left, right)]
        self.sides = [vectors[places] for vectors, places in (left, right)]
        self.shared = self.sides[0].multiply(self.sides[1])
        self._dot = row_sums(self.shared, self.shared.data)
        self.cosine = ratio(self._dot, np.sqrt(self._sizes[0] * self._sizes[1]))

    def features(self, single: bool, *, brief: bool = False) -> list[Floats]:
        """The cosine, how much of each side the other holds, and the weight of the rest."""
        # As the two parts of complex numbers, one merge lines up both sides' weights.
        left, right = self.sides
        both = left + sparse.csr_array((right.data * 1j, right.indices, right.indptr), right.shape)
        first, second = both.data.real, both.data.imag
        alone = first * (second == 0), second * (first == 0)
        self.union, self.alone = both, alone[0] + alone[1]
        unknown = self.cosine * 0
        rests = [row_sums(both, side**2) + unknown for side in alone]
        held = (1 - ratio(rest, size) for rest, size in zip(rests, self._sizes, strict=True))
        features = [self.cosine, *sided(*held, single=single)]
        if brief:
            return features
        return [
            *features,
            np.log1p(self._dot) + unknown,
            np.sqrt(row_maxima(self.shared, self.shared.data)) + unknown,
            *sided(np.log1p(rests[0]), np.log1p(rests[1]), single=single),
            *sided(*(row_maxima(both, side) + unknown for side in alone), single=single),
        ]


def sided(left: Floats, right: Floats, *, single: bool) -> list[Floats]:
    """Within one table a pair has no left and right."""
    return [np.fmin(left, right), np.fmax(left, right)] if single else [left, right]
