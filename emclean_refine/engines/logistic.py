"""Ridge logistic regression that starts from a prior, which scikit-learn's cannot."""

import numpy as np
from scipy.special import expit

from emclean_refine.features.comparison import Matrix
from emclean_refine.model.tables import Flags, Floats

STEPS = 30
SETTLED = 0.02  # the largest change of a logit at which the fit stops
LONGEST_STEP = 8.0  # in logits


def fit(
    features: Matrix,
    labels: Flags,
    penalties: Floats,
    offsets: Floats | float = 0.0,
    weights: Floats | float = 1.0,
    start: Floats | None = None,
) -> Floats:
    """The coefficients for `offsets + features @ coefficients`, by damped Newton steps."""

    def loss(logits: Floats, coefficients: Floats) -> float:
        misfit = weights * np.logaddexp(0, np.where(labels, -logits, logits))
        return float(misfit.sum() + penalties @ coefficients**2 / 2)

    coefficients = np.zeros(features.shape[1]) if start is None else start
    logits = (features @ coefficients.astype(np.float32)).astype(np.float64) + offsets
    for _ in range(STEPS):
        chances = expit(logits)
        curvature = weights * chances * (1 - chances)
        # Pairs that are beyond doubt add nothing to the curvature, and most pairs are.
        doubtful = curvature > 1e-3 * curvature.max(initial=0)
        rows = features[doubtful] * np.sqrt(curvature[doubtful], dtype=np.float32)[:, None]
        errors = (weights * (labels - chances)).astype(np.float32)
        gradient = errors @ features - penalties * coefficients
        step = np.linalg.solve(rows.T @ rows + np.diag(penalties), gradient)
        change = (features @ step.astype(np.float32)).astype(np.float64)
        largest, before = abs(change).max(initial=0), loss(logits, coefficients)
        share = min(1.0, LONGEST_STEP / max(largest, 1e-9))
        while share > 1e-3 and loss(logits + share * change, coefficients + share * step) > before:
            share /= 2
        coefficients, logits = coefficients + share * step, logits + share * change
        if share * largest < SETTLED:
            break
    return coefficients
