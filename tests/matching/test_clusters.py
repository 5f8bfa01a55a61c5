import itertools

import numpy as np
from scipy.special import logit

from emclean_refine.matching.clusters import cluster
from emclean_refine.model.tables import Pairs


def groups(size, scores):
    pairs = Pairs(*np.array(list(scores)).T)
    leaders = cluster(size, pairs, logit(np.array(list(scores.values()))), 0.5)
    return sorted(np.flatnonzero(leaders == leader).tolist() for leader in set(leaders))


TWO = {p: 0.95 for part in ([0, 1, 2], [3, 4, 5]) for p in itertools.combinations(part, 2)}


def test_one_link_does_not_chain_two_groups():
    assert groups(7, TWO | {(2, 3): 0.9}) == [[0, 1, 2], [3, 4, 5], [6]]


def test_a_yes_joins_them_and_a_no_parts_a_group():
    assert any({2, 3} <= set(group) for group in groups(6, TWO | {(2, 3): 1.0}))
    assert not any({0, 1} <= set(group) for group in groups(6, TWO | {(0, 1): 0.0}))


def test_a_large_group_holds_although_each_record_knows_only_a_few_others():
    rng = np.random.default_rng(0)
    known = {tuple(sorted((a, b))) for a in range(500) for b in rng.choice(500, 20) if a != b}
    assert len(groups(500, dict.fromkeys(known, 0.95))) == 1
