import pkgutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emclean_refine.features import stringmatching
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
    cached = ContentCache(lambda column: seen.append(list(column)) or len(seen))
    for column in (["a", "b"], ["ab", ""], ["a", "b"]):
        cached(np.array(column, object))
    assert seen == [["a", "b"], ["ab", ""]]


NAMESAKES = {
    "cosine": "Cosine",
    "dice": "Dice",
    "jaccard": "Jaccard",
    "jaro": "Jaro",
    "jaro_winkler": "JaroWinkler",
    "levenshtein": "Levenshtein",
    "overlap_coefficient": "OverlapCoefficient",
}
words = st.text("abcde é書\u00a0", max_size=14).filter(str.strip)


@pytest.mark.magellan
@pytest.mark.parametrize("name", NAMESAKES)
@settings(max_examples=300)
@given(start=st.sampled_from(["", "a", "abcde"]), left=words, right=words)
def test_a_measure_equals_its_namesake_in_py_stringmatching(name, start, left, right):
    import py_stringmatching as sm

    both = start + left, start + right
    theirs = getattr(sm, NAMESAKES[name])()
    by_words = name in ("cosine", "dice", "jaccard", "overlap_coefficient")
    given = map(sm.WhitespaceTokenizer().tokenize, both) if by_words else both
    assert one(name, *both) == pytest.approx(theirs.get_sim_score(*given), abs=1e-6)


@pytest.mark.magellan
def test_every_measure_of_py_stringmatching_has_its_name():
    from py_stringmatching import similarity_measure

    modules = {module.name for module in pkgutil.iter_modules(similarity_measure.__path__)}
    theirs = {name for name in modules - {"cython"} if not name.endswith("similarity_measure")}
    assert theirs == {*NAMESAKES, *stringmatching.MEASURES}
    assert theirs & set(MEASURES) == set(NAMESAKES)


@pytest.mark.magellan
@pytest.mark.parametrize("name", stringmatching.MEASURES)
@settings(max_examples=30)
@given(left=texts, right=texts)
def test_the_extras_measures_are_shares_too(name, left, right):
    first = np.array(["orlet vale", "orlet vale", "orlet vale", "", left], object)
    second = np.array(["orlet vale", "orlet vile", "kumquat", "", right], object)
    same, near, far, blank, value = similarity(name, first, second)
    assert same == pytest.approx(1)
    assert near > far
    assert np.isnan(blank)
    assert np.isnan(value) or 0 <= value <= 1
