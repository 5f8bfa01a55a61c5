import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

from emclean_refine.matching.assignment import assign
from emclean_refine.model.tables import Pairs

SCORES = {"px": 0.91, "py": 0.89, "qx": 0.88, "qy": 0.05, "rv": 0.8, "rw": 0.8}


def decided(scores, relation):
    names = np.array(list(scores))
    pairs = Pairs(*(np.array([ord(name[at]) for name in names]) for at in (0, 1)))
    links, tied = assign(pairs, logit(np.array(list(scores.values()))), relation, 0.5)
    return set(names[links]), set(names[tied])


@pytest.mark.parametrize(
    ("relation", "links", "tied"),
    [
        ("one-to-one", {"py", "qx"}, {"rv", "rw"}),
        ("many-to-one", {"px", "qx"}, {"rv", "rw"}),
        ("one-to-many", {"px", "py", "rv", "rw"}, set()),
        ("many-to-many", {"px", "py", "qx", "rv", "rw"}, set()),
    ],
)
def test_each_relation_gets_its_best_links_and_a_tie_goes_to_review(relation, links, tied):
    assert decided(SCORES, relation) == (links, tied)


def test_answers_stand_above_scores_and_the_relation():
    answered = SCORES | {"qy": 1.0, "px": 0.0, "rv": 1.0, "rw": 1.0}
    assert decided(answered, "one-to-one") == ({"qy", "rv", "rw"}, set())


@given(st.lists(st.integers(10, 990), min_size=16, max_size=16, unique=True))
def test_one_to_one_has_the_highest_total_of_all_assignments(numbers):
    names = ["".join(pair) for pair in itertools.product("abcd", "wxyz")]
    scores = {name: number / 1000 for name, number in zip(names, numbers, strict=True)}
    links = decided(scores, "one-to-one")[0]
    best = max(
        sum(max(scores[a + b] - 0.5, 0) for a, b in zip("abcd", order, strict=True))
        for order in itertools.permutations("wxyz")
    )
    assert len({name[0] for name in links}) == len({name[1] for name in links}) == len(links)
    assert sum(scores[name] - 0.5 for name in links) == pytest.approx(best, abs=0.01)
