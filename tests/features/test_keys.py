import numpy as np
import pandas as pd

from emclean_refine import match
from emclean_refine.features import search, survey
from tests.people import pairs_of


def test_records_of_common_words_are_found_by_their_combinations(monkeypatch):
    rng = np.random.default_rng(0)
    left = pd.DataFrame({n: [f"{n}{v}" for v in rng.integers(100, 160, 1500)] for n in "abcdef"})
    right = left.assign(a="", b=left["b"].str[:-1])
    # As in a large table, every word is too common to search by.
    monkeypatch.setattr(search, "VISITS", 1)
    assert match(left, right).empty
    monkeypatch.setattr(survey, "LARGE", 0)
    assert pairs_of(match(left, right)) == {(at, at) for at in range(1, 1501)}
    both = pd.concat([left, right], ignore_index=True)
    assert [abs(a - b) for a, b in pairs_of(match(both))] == [1500] * 1500
