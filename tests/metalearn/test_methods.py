import numpy as np
import pytest

from emclean_refine.metalearn.knowledge import Knowledge
from emclean_refine.metalearn.methods import METHODS, Clues, in_turn, run
from emclean_refine.metalearn.options import Search
from emclean_refine.metalearn.spaces import PAPER, WIDE


@pytest.fixture(scope="module")
def knowledge():
    return Knowledge.shipped()


def regrets(known, method):
    each = []
    for at in range(0, len(known.names), 5):
        others = known[known.names != known.names[at]]
        clues = Clues(Search(seed=at), PAPER, others, known.metafeatures[at], known.probes[at])
        tried = run(METHODS[method](clues), known.scores[at].item, np.arange(192), 5)
        each.append(1 - np.maximum.accumulate(known[[at]].scaled[0, list(tried)]))
    return np.mean(each, axis=0)


def test_the_shipped_knowledge_fits_todays_spaces(knowledge):
    assert len(knowledge.about(PAPER, "accuracy").names) == 432 + 93
    for metric in ("accuracy", "balanced_accuracy", "f1"):
        assert len(knowledge.about(WIDE, metric).names) == 93


def test_on_tables_left_out_the_default_halves_the_papers_regret(knowledge):
    known = knowledge.about(PAPER, "accuracy")
    adaptive, nearest, random = (regrets(known, m) for m in ("adaptive", "nearest", "random"))
    assert adaptive[0] < nearest[0] / 2 < random[0] / 2
    assert (adaptive < nearest).all()


def test_neighbours_recommend_their_best_and_then_their_second_best():
    scores = np.array([[0, 1, 0.5, 0], [0, 1, 0, 0.5], [1, 0, 0, 0]])
    assert list(run(in_turn(scores), float, np.arange(4), 9)) == [1, 0, 2, 3]


def test_a_pipeline_that_acts_like_a_tried_one_comes_last():
    order = np.array([4.0, 3, 2, 1])
    assert list(run(lambda _: order, float, np.array([0, 0, 1, 2]), 4)) == [0, 2, 3, 1]


def test_model_based_search_starts_from_the_recommendation_and_climbs(knowledge):
    known = knowledge.about(PAPER, "accuracy")
    clues = Clues(Search(), PAPER, known[np.arange(1, 93)], known.metafeatures[0], known.probes[0])
    good = ("mode", "l1", "top-50", "pca", "undersample")
    scores = [sum(step in each.name for step in good) / 5 for each in PAPER.pipelines]
    ours, papers = (
        run(METHODS[m](clues), scores.__getitem__, np.arange(192), 20)
        for m in ("model-based", "nearest")
    )
    assert list(ours)[:3] == list(papers)[:3]
    assert max(ours.values()) == 1 > max(papers.values())
