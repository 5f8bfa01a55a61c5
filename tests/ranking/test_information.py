import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from emclean_refine.ranking.information import complementarity, relevance

similarities = st.sampled_from([0, 0.25, 1 / 3, 0.5, 1, np.nan])
rows = st.lists(st.tuples(st.booleans(), *[similarities] * 4), min_size=1, max_size=60)


def bits(first, second):
    return mutual_info_score(first.astype(str), second.astype(str)) / np.log(2)


@given(rows)
def test_both_formulas_agree_with_scikit_learn(table):
    labels, feature, *solutions = np.array(table).T

    def given_labels(solved):
        classes = (labels == label for label in np.unique(labels))
        return sum(rows.mean() * bits(solved[rows], feature[rows]) for rows in classes)

    expected = (
        bits(feature, labels)
        - np.mean([bits(solved, feature) for solved in solutions])
        + np.mean([given_labels(solved) for solved in solutions])
    )
    assert relevance(feature, labels) == pytest.approx(bits(feature, labels), abs=1e-9)
    assert complementarity(feature, solutions, labels) == pytest.approx(expected, abs=1e-9)
