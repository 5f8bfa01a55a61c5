"""The two formulas of Ao and Chirkova (2019), in bits. Each distinct value is a category."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]


def entropy(*variables: Values) -> float:
    """The joint entropy. NaN, an unknown similarity, is one more value."""
    joint = np.zeros(len(variables[0]), np.int64)
    for variable in variables:
        distinct, codes = np.unique(variable, return_inverse=True)
        joint = joint * len(distinct) + codes
    shares = np.unique(joint, return_counts=True)[1] / len(joint)
    return float(-(shares * np.log2(shares)).sum())


def relevance(feature: Values, labels: Values) -> float:
    """Equation 1: rel(F; L) = I(F; L) = H(F) - H(F|L)."""
    return entropy(feature) + entropy(labels) - entropy(feature, labels)


def complementarity(feature: Values, solutions: Sequence[Values], labels: Values) -> float:
    """Section 5.3.1: cmp(F, H; L) = I(F; L) - mean I(H; F) + mean I(H; F|L), over features H."""
    redundant = [relevance(solved, feature) for solved in solutions]
    given_labels = [
        entropy(solved, labels)
        + entropy(feature, labels)
        - entropy(solved, feature, labels)
        - entropy(labels)
        for solved in solutions
    ]
    return relevance(feature, labels) - float(np.mean(redundant)) + float(np.mean(given_labels))
