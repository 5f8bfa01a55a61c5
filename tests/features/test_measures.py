import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emclean_refine.features.cache import ContentCache
from emclean_refine.features.measures import MEASURES, similarity

texts = st.text("ab é書1.", max_size=12)


def one(name, left, right):
    return similarity(name, np.array([left], object), np.array([right], object))[0]


@pytest.mark.parametrize("name", MEASURES)
def test_blank_is_unknown_never_agreement(name):
    assert np.isnan([one(name, "", ""), one(name, " \u00a0", " \u00a0"), one(name, "12", "")]).all()
    assert one(name, "12", "12") == 1


@pytest.mark.parametrize("name", MEASURES)
@given(left=texts, right=texts)
def test_measures_are_symmetric_shares(name, left, right):
    value = one(name, left, right)
    assert value == pytest.approx(one(name, right, left), nan_ok=True)
    assert np.isnan(value) or 0 <= value <= 1 + 1e-12


@given(texts.filter(str.strip), texts.filter(str.strip))
def test_jaccard_is_over_whitespace_tokens(left, right):
    first, second = set(left.split()), set(right.split())
    assert one("jaccard", left, right) == len(first & second) / len(first | second)


def test_amounts_are_compared_through_signs_and_units():
    assert one("number", "$1,000.00", "750 USD") == 0.75
    assert np.isnan(one("number", "3:01", "3:01"))


def test_only_a_changed_column_is_computed_again():
    seen = []
    cached = ContentCache(lambda column: seen.append(list(column)))
    for column in (["a", "b"], ["ab", ""], ["a", "b"]):
        cached(np.array(column, object))
    assert seen == [["a", "b"], ["ab", ""]]
