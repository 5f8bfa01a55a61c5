import random

import pandas as pd
import pytest

import emclean_refine
from emclean_refine.engines.builtin import Builtin
from emclean_refine.features.measures import similarity
from emclean_refine.model.errors import InputError
from emclean_refine.ranking import effort
from tests.ranking.test_ranker import NOISES, with_noise

DAMAGES = {
    "reversed": lambda value: value[::-1],
    "marked up": lambda value: f"<td><b>{value}</b></td>",
    "no vowels": lambda value: value.translate(dict.fromkeys(map(ord, "aeiou"), "?")),
}


@pytest.fixture
def tidy(frames):
    """The books, where every match agrees in every attribute."""
    left, right, labels = frames
    left = left.assign(title=left["title"].str.replace(r" \[.*", "", regex=True))
    left = left.assign(year=left["year"].str.extract(r"(\d+)")[0])
    titles = right["title"].str.replace(r" ?\[.*?\] ?", "", regex=True)
    return left, left.set_index("title").loc[titles].reset_index().assign(id=right["id"]), labels


def damaged(frames, column, damage, share=0.3):
    rng = random.Random(0)
    *tables, labels = frames
    spoilt = ([damage(v) if rng.random() < share else v for v in t[column]] for t in tables)
    return *(t.assign(**{column: c}) for t, c in zip(tables, spoilt, strict=True)), labels


def rank(frames, **choices):
    return emclean_refine.rank(*frames, **{"strategy": "gain"} | choices).set_index("attribute")


class OneColumn:
    """An engine that minds case."""

    def prepare(self, tables, pairs, seed):
        alike = similarity("trigram", *tables.values(tables.attributes[0], pairs))
        return lambda train, labels, asked: alike[asked]


@pytest.mark.parametrize("damage", DAMAGES)
def test_it_finds_the_damaged_column_where_the_paper_picks_the_clean_one(tidy, damage):
    spoilt = damaged(tidy, "author", DAMAGES[damage])
    ranking = rank(spoilt)
    assert (ranking.index[0], rank(spoilt, strategy="basic").index[0]) == ("author", "title")
    assert ranking["dirty"]["author"] == pytest.approx(0.3, abs=0.12)
    assert ranking["minutes"]["author"] > 2 * ranking["minutes"]["title"]


def test_the_range_holds_the_forecast_and_only_real_gain_is_worth_it(frames, tidy):
    ranking = rank(frames)
    assert (ranking.index[0], ranking["worth"]["title"]) == ("title", True)
    assert ((ranking["low"] <= ranking["gain"]) & (ranking["gain"] <= ranking["high"])).all()
    assert not rank(tidy)["worth"].any()


def test_a_cost_overrides_the_minutes_and_can_change_the_order(frames):
    ranking = rank(frames, costs={"title": 5000})
    assert (ranking.index[0] != "title", ranking["minutes"]["title"]) == (True, 5000)


def test_case_is_dirt_only_for_an_engine_that_minds_it(tidy):
    spoilt = damaged(tidy, "title", str.upper)
    assert rank(spoilt, engine=OneColumn())["worth"]["title"]
    assert rank(spoilt, engine=Builtin())["dirty"]["title"] < 0.05


@pytest.mark.parametrize("kind", NOISES)
def test_noise_ranks_last_even_behind_clean_columns(tidy, kind):
    ranking = rank(with_noise(tidy, kind))
    assert (ranking.index[-1], ranking["gain"]["noise"]) == ("noise", 0)


@pytest.mark.parametrize("strategy", ["gain", "enhanced"])
def test_the_spelling_of_numbers_and_dates_changes_nothing(tidy, strategy):
    def spelt(table, year, price, day):
        years = table["year"].astype(int)
        days = pd.to_datetime(years * 97 % 9000, unit="D")
        prices = [f"{each / 100:.2f}".replace(".", price) for each in years]
        return table.assign(year=table["year"] + year, price=prices, day=days.dt.strftime(day))

    left, right, labels = damaged(tidy, "title", DAMAGES["reversed"])
    plain = [spelt(table, "", ".", "%Y-%m-%d") for table in (left, right)]
    other = spelt(left, ".0", ",", "%d.%m.%Y"), spelt(right, "", ".", "%B %d, %Y")
    pd.testing.assert_frame_equal(*(rank((*t, labels), strategy=strategy) for t in (plain, other)))


def test_it_ranks_one_table_and_the_fewest_labels(frames):
    left, right, labels = frames
    assert rank((pd.concat([left, right]), None, labels)).index[0] == "title"
    few = rank((left.assign(year=""), right, labels.groupby("label").head(1)))
    assert few[["score", "low", "high", "minutes"]].notna().all(axis=None)


def test_the_pace_moves_from_the_estimate_to_the_user():
    assert effort.pace([]) == 1
    assert 1 < effort.pace([(5, 15)]) < effort.pace([(5, 15)] * 9) < 3


def test_a_file_that_is_no_model_is_refused(frames, books):
    with pytest.raises(InputError, match="not a model"):
        rank(frames, strategy=f"gain:{books[0]}")
