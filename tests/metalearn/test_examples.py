import numpy as np
import pandas as pd
import pytest

from emclean_refine.metalearn import metafeatures
from emclean_refine.metalearn.examples import Examples
from emclean_refine.model.errors import InputError
from tests.metalearn.tables import rings


def read(**columns):
    count = len(next(iter(columns.values())))
    cells = {name: values * 14 for name, values in columns.items()}
    return Examples.of(pd.DataFrame({**cells, "class": ["a", "b"] * 7 * count}), "class")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.5", " 2e3 ", "NA", "?", ""], [1.5, 2000, np.nan, np.nan, np.nan]),
        (["$1,234.50", "(3)", "\u22124", "12%"], [1234.5, -3, -4, 12]),
        (["1.234,5", "0,125", "1 000"], [1234.5, 0.125, 1000]),
        (["1970-01-02", "1970-01-03T12:00:00Z"], [1, 2.5]),
        (["2.5-", "\uff11\uff0e\uff15", "-"], [-2.5, 1.5, np.nan]),
        (["02.01.1970", "13.01.1970"], [1, 12]),
        (["01/02/1970", "01/13/1970"], [1, 12]),
        (["1970/01/02", "1970/01/03"], [1, 2]),
        (["2 May 1970", "2 January 1970"], [121, 1]),
        ([1.0, np.inf, 2.0], [1, np.nan, 2]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    np.testing.assert_array_equal(read(x=cells).features["x"][: len(cells)], numbers)


def test_an_ambiguous_comma_follows_the_other_columns_and_is_reported():
    alone, beside = read(x=["1,234", "2"]), read(x=["1,234", "2"], y=["0,5", "1"])
    assert (alone.features["x"][0], beside.features["x"][0]) == (1234, 1.234)
    assert "thousands" in alone.notes[0]
    assert "decimal comma" in beside.notes[0]


def test_ambiguous_dates_have_the_day_first_and_are_reported():
    examples = read(x=["02/01/1970", "03/01/1970"])
    assert list(examples.features["x"][:2]) == [1, 2]
    assert "31/12/2000" in examples.notes[0]


def test_categories_that_may_be_mistakes_are_reported():
    examples = read(town=["Z\u00fcrich", "Zu\u0308rich", "Bern", "bern."])
    assert examples.features["town"].nunique() == 3
    assert examples.notes == ['Kept apart in "town", though they look alike: "Bern", "bern.".']
    assert '"<1", "<2"' in read(dose=[*map(str, range(12)), "<1", "<2"]).notes[0]
    assert read(doors=["2", "3", "4", "5 or more"]).notes == []


def test_what_is_left_out_is_said():
    table = rings().assign(name=lambda t: "Ms " + t["id"], same="x", x=lambda t: t["x"].astype(str))
    table.loc[0, "ring"], table.loc[1, "x"] = "", "see note"
    examples = Examples.of(table, "Ring", ["size"])
    assert list(examples.features) == ["x", "y", "colour"]
    assert len(examples) == len(table) - 1
    for said in ('no "ring": 1', '"see note"', 'one value: "same"', 'free text: "name"'):
        assert said in " ".join(examples.notes)


def test_folds_and_samples_keep_the_rare_class():
    examples = Examples.of(rings(1000).assign(ring=["rare"] * 10 + ["usual"] * 990), "ring")
    tests = [test for _, test in examples.folds(0)]
    assert sorted(np.concatenate(tests)) == list(range(1000))
    assert [examples.labels[test].sum() for test in tests] == [2] * 5
    assert examples.sample(50, 0).labels.sum() == 7


@pytest.mark.parametrize("dropped", [[], ["colour"], ["x", "y", "size"]])
def test_there_are_22_metafeatures_for_any_table(dropped):
    values = list(metafeatures.standard(Examples.of(rings(), "ring", dropped)).values())
    assert np.isfinite(values).sum() == 22


@pytest.mark.parametrize(
    ("table", "target", "cause"),
    [
        (rings(), "nothing", 'no column "nothing"'),
        (rings(), "x", "too many to be classes"),
        (rings(10), "ring", "at least 7 rows each"),
        (rings().iloc[:0], "ring", "It has none"),
        (rings()[["id", "ring"]], "ring", "No column is left"),
        (rings()[["x", "x", "ring"]], "ring", "more than one column"),
    ],
)
def test_refusals_name_the_cause(table, target, cause):
    with pytest.raises(InputError, match=cause):
        Examples.of(table, target)
