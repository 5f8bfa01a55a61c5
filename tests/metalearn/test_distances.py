import numpy as np
import pytest
from scipy.optimize import check_grad
from scipy.stats import spearmanr

from emclean_refine.metalearn.distances import (
    DISTANCES,
    FIXED,
    distances,
    ranking_distance,
    swap_distance,
)
from emclean_refine.metalearn.learners import Lesson
from emclean_refine.metalearn.networks import Network

# Of eight metafeatures, the first alone decides which of 20 pipelines suit a table.
FEATURES = np.random.default_rng(0).random((81, 8))
SCALED = 1 - np.abs(FEATURES[:, :1] - np.linspace(0, 1, 20))


def agreement(name):
    apart = distances(name, FEATURES[1:], SCALED[1:], FEATURES[0], 0)
    return spearmanr(apart, np.abs(FEATURES[1:, 0] - FEATURES[0, 0]))[0]


def test_the_two_targets():
    scaled = np.array([[1, 0.6, 0], [0, 0.8, 1], [0.5, 1, 0]])
    np.testing.assert_allclose(swap_distance(scaled)[0], [0, 1, (0.4 + 0.5) / 2])
    np.testing.assert_allclose(ranking_distance(scaled)[0], [0, 1, 0.25], atol=1e-12)


@pytest.mark.parametrize("name", FIXED)
def test_a_table_is_its_own_nearest(name):
    assert distances(name, FEATURES, SCALED, FEATURES[5], 0).argmin() == 5


@pytest.mark.parametrize("name", [name for name in DISTANCES if ":" in name])
def test_each_learner_finds_the_metafeature_that_matters(name):
    assert agreement(name) > agreement("l1") + 0.1


@pytest.mark.parametrize("gated", [False, True])
def test_the_networks_gradient(gated):
    network = Network(Lesson.of(FEATURES, swap_distance(SCALED), 0), [3, 3], 8, gated)
    assert (
        check_grad(lambda w: network.loss(w)[0], lambda w: network.loss(w)[1], network.start())
        < 1e-5
    )
