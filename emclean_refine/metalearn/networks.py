"""Three neural pseudo-metrics, small enough for numpy: Euclidean distance after a network."""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from emclean_refine.metalearn.learners import Distance, Lesson, descend, stress
from emclean_refine.model.tables import Floats


class Network:
    """Layers of tanh and a linear end. If `gated`, the output scales the input, place by place."""

    def __init__(self, lesson: Lesson, hidden: list[int], outputs: int, gated: bool = False):
        self._lesson, self._gated = lesson, gated
        sizes = [lesson.tables.shape[1], *hidden, outputs]
        self._shapes = [(before + 1, after) for before, after in pairwise(sizes)]  # with a bias
        choose = sparse.identity(len(lesson.tables), format="csr")
        self._subtract = (choose[lesson.left] - choose[lesson.right]) / lesson.unit

    def start(self) -> Floats:
        random = np.random.default_rng(self._lesson.seed)
        return np.concatenate([random.normal(0, a**-0.5, a * b) for a, b in self._shapes])

    def loss(self, flat: Floats) -> tuple[float, Floats]:
        tables = self._lesson.tables
        places, inputs = self._forward(flat, tables)
        value, slope = stress(self._subtract @ places, self._lesson.wanted)
        slope = self._subtract.T @ slope * (tables if self._gated else 1)
        gradients = []
        for layer, entering in zip(self._layers(flat)[::-1], inputs[::-1], strict=True):
            gradients += [slope.sum(axis=0), (entering.T @ slope).ravel()]
            slope = slope @ layer[:-1].T * (1 - entering**2)
        return value, np.concatenate(gradients[::-1])

    def trained(self) -> Distance:
        flat = descend(self.loss, self.start())
        return lambda *both: np.asarray(cdist(*(self._forward(flat, each)[0] for each in both)))

    def _layers(self, flat: Floats) -> list[Floats]:
        parts = np.split(flat, np.cumsum([a * b for a, b in self._shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def _forward(self, flat: Floats, tables: Floats) -> tuple[Floats, list[Floats]]:
        """The tables' places, and what entered each layer."""
        *hidden, last = self._layers(flat)
        inputs = [tables]
        for layer in hidden:
            inputs.append(np.tanh(inputs[-1] @ layer[:-1] + layer[-1]))
        outputs = inputs[-1] @ last[:-1] + last[-1]
        return (tables * (1 + outputs) if self._gated else outputs), inputs


def shallow(lesson: Lesson) -> Distance:
    return Network(lesson, [16], 8).trained()


def deep(lesson: Lesson) -> Distance:
    return Network(lesson, [16, 16, 16], 8).trained()


def local(lesson: Lesson) -> Distance:
    """Each table weighs the metafeatures in its own way, after Wang et al. (2012)."""
    return Network(lesson, [8], lesson.tables.shape[1], gated=True).trained()
