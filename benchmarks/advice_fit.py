"""Fit the model of the strategy `gain`, and print how often its ranges hold.

The network learns damaged cells from generated columns. The scale and the range are then fitted to
what restoring an attribute did for the builtin engine, as forecast by networks that never saw the
case's data set. No seed here is one that `advice.py` judges by.
"""

import itertools
import random
import tempfile
from pathlib import Path

import numpy as np
from advice_columns import column
from advice_damage import BASIC, WIDE
from advice_engine import Remembered
from cases import GROUPS, make_case
from common import arguments, header, row
from scipy.optimize import least_squares
from sklearn.linear_model import QuantileRegressor
from sklearn.neural_network import MLPClassifier

from emclean_refine.evaluation import evaluate
from emclean_refine.features.tokens import each, fold
from emclean_refine.ranking import dirt, gain
from emclean_refine.ranking.ranker import Ranker
from emclean_refine.ranking.signs import Values, signs

SOURCES = [*GROUPS, "chicago-early-childhood"]
COLUMNS = 200  # from each source
CELLS = 120  # from each column
PASSES = 12
SEEDS = range(1000, 1018)
RANGE = 0.1, 0.9


def lessons(folder, rng, damages):
    """The signs of some cells of one column, and whether each is damaged and its value lost."""
    dirty, true, matches = column(folder, rng, damages)
    seen, wanted = (
        [each(fold, side) for side in dirt.sample(tables, tables.attributes[0], matches)]
        for tables in (dirty, true)
    )
    cells = np.concatenate(signs(Values(*seen, len(matches))))
    answers = [
        (a != b, b not in a) for a, b in zip(*map(np.concatenate, (seen, wanted)), strict=True)
    ]
    chosen = rng.sample(range(len(cells)), min(CELLS, len(cells)))
    return cells[chosen].astype(np.float32), np.array(answers)[chosen]


def network(taught):
    cells, answers = map(np.concatenate, zip(*taught, strict=True))
    mean, spread = cells.mean(axis=0), cells.std(axis=0) + 0.1
    cells = (cells - mean) / spread
    fitted = MLPClassifier((64,), alpha=0.02, batch_size=256, random_state=np.random.RandomState(0))
    for _ in range(PASSES):
        fitted.partial_fit(cells, answers, classes=[0, 1])
    (hidden, out), (hidden_bias, out_bias) = fitted.coefs_, fitted.intercepts_
    return {
        "hidden": hidden / spread[:, None],
        "hidden_bias": hidden_bias - (mean / spread) @ hidden,
        "out": out,
        "out_bias": out_bias,
    }


class Observer:
    """A strategy that scores by the weights of `gain`, and keeps what else its scale needs."""

    def __init__(self, model):
        self._gain = gain.Gain(model)

    def scores(self, situation):
        _, weights, self.relevance = self._gain.weigh(situation)
        return weights


def outcomes(data, models, engine):
    """For each attribute of each case: its group, its true gain, its weight and its scaling."""
    for seed, (name, group) in itertools.product(SEEDS, GROUPS.items()):
        labelled, damages = 80 if seed % 6 == 5 else 200, WIDE if seed % 3 else BASIC
        case = make_case(data / name, seed, labelled, damages, varied=True)
        observer = Observer(models / f"{group}.npz")
        ranking = Ranker(observer, engine).rank(case.dirty, case.train)
        missing = 1 - evaluate(case.dirty, case.train, engine).f1 + gain.UNSEEN
        start, scaling = case.judge([], engine).f1, gain.scaling(missing, observer.relevance)
        for attribute, weight in zip(ranking["attribute"], ranking["score"], strict=True):
            yield group, case.judge([attribute], engine).f1 - start, weight, *scaling


def calibration(gained, weights, scaling):
    """The scale by weighted least squares, and the ends of the range by quantile regression."""

    def misfit(scale):
        return (weights * np.exp(scaling @ scale) - gained) / np.sqrt(weights + 0.001)

    scale = least_squares(misfit, np.zeros(scaling.shape[1])).x
    expected = weights * np.exp(scaling @ scale)
    ends = [
        QuantileRegressor(quantile=share, alpha=0, fit_intercept=False)
        .fit(np.column_stack([expected**0.5, expected]), gained)
        .coef_
        for share in RANGE
    ]
    return {"scale": scale, "range": np.array(ends)}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--left-out", type=Path, help="a folder for the models that lack a group")
    parser.add_argument("--cache", type=Path, help="a file for the engine's scores")
    args = parser.parse_args()
    rng, taught = random.Random(0), {}
    for name in SOURCES:
        kinds = (WIDE if at % 3 else BASIC for at in range(COLUMNS))
        taught[name] = [lessons(args.data / name, rng, damages) for damages in kinds]
    with tempfile.TemporaryDirectory() as temporary:
        models = args.left_out or Path(temporary)
        models.mkdir(exist_ok=True)
        for group in set(GROUPS.values()):
            kept = [one for name in SOURCES if GROUPS.get(name) != group for one in taught[name]]
            # Only their order is asked for, which no scale changes.
            unscaled = {"scale": np.zeros(3), "range": np.zeros((2, 2))}
            np.savez(models / f"{group}.npz", **network(kept), **unscaled)
        shipped = network(list(itertools.chain(*taught.values())))
        found = np.array(list(outcomes(args.data, models, Remembered("builtin", args.cache))))
    groups, gained, weights, scaling = *found[:, :3].T, found[:, 3:]
    np.savez(gain.MODEL, **shipped, **calibration(gained, weights, scaling))

    expected, ends = np.zeros(len(found)), np.zeros((2, len(found)))
    for out in (groups == group for group in set(groups)):
        fitted = calibration(gained[~out], weights[~out], scaling[~out])
        expected[out] = weights[out] * np.exp(scaling[out] @ fitted["scale"])
        ends[:, out] = fitted["range"] @ [expected[out] ** 0.5, expected[out]]
    within = (ends[0] <= gained) & (gained <= ends[1])
    header("Forecast, F1 points", "Attributes", "Mean forecast", "Mean gain", "Within the range")
    for low, high in itertools.pairwise([0, gain.WORTH, 0.01, 0.03, 1]):
        at = (low <= expected) & (expected < high)
        means = (f"{100 * values[at].mean():.1f}" for values in (expected, gained))
        row(f"{100 * low:g} to {100 * high:g}", at.sum(), *means, f"{within[at].mean():.0%}")


if __name__ == "__main__":
    main()
