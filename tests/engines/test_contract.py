"""What every engine must do. A new engine joins ENGINES."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import emclean_refine
from emclean_refine.engines.magellan import MATCHERS, MEAN
from emclean_refine.model import plugins
from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Pairs, Tables
from tests.support import AWKWARD, MARKUP

ENGINES = [
    "builtin",
    "rules:{rules}",
    "command:{program}",
    "command:--no-labels {program}",
    "nearest",
    *(pytest.param(f"magellan:{name}", marks=pytest.mark.magellan) for name in [*MATCHERS, MEAN]),
]


@pytest.fixture(params=ENGINES)
def name(request, named):
    return named(request.param)


@pytest.fixture
def engine(name):
    return plugins.load("engine", name)


def scores(engine, tables, pairs, labels):
    """Of the odd pairs, learnt from the even ones."""
    places = np.arange(len(pairs))
    found = engine.prepare(tables, pairs, 0)(places[::2], labels[::2], places[1::2])
    assert found.shape == places[1::2].shape
    assert found.dtype == np.float64
    assert ((found >= 0) & (found <= 1)).all()
    return found


def changed(tables, change):
    return replace(tables, left=change(tables.left.copy()), right=change(tables.right.copy()))


def test_matches_score_above_others_and_the_same_every_time(name, engine, task):
    found = scores(engine, *task)
    assert roc_auc_score(task[2][1::2], found) > 0.9
    assert ((found >= 0.5) == task[2][1::2]).mean() > 0.9
    assert scores(plugins.load("engine", name), *task) == pytest.approx(found)


def test_a_score_belongs_to_its_pair_whatever_else_is_asked(engine, task):
    tables, pairs, labels = task
    matcher, train = engine.prepare(tables, pairs, 0), np.arange(200)
    asked = np.arange(200, len(pairs))
    everything = matcher(train, labels[train], asked)
    assert matcher(train, labels[train], asked[::-3]) == pytest.approx(everything[::-3])


def test_a_cache_never_outlives_an_edit_and_the_tables_are_left_alone(name, engine, task):
    tables, *rest = task
    before = tables.left.copy()
    first = scores(engine, tables, *rest)
    edited = replace(tables, left=tables.left.iloc[::-1].set_axis(tables.left.index))
    second = scores(engine, edited, *rest)
    assert second != pytest.approx(first)
    assert second == pytest.approx(scores(plugins.load("engine", name), edited, *rest))
    pd.testing.assert_frame_equal(tables.left, before)


def test_ids_and_the_order_of_rows_are_no_evidence(engine, task):
    tables, pairs, labels = task
    turned = changed(tables, lambda table: table[::-1].rename(index=lambda own: f'00"{own},'))
    moved = Pairs(len(tables.left) - 1 - pairs.left, len(tables.right) - 1 - pairs.right)
    assert scores(engine, turned, moved, labels) == pytest.approx(scores(engine, *task), abs=1e-3)


def test_two_blank_records_are_no_match(engine, task):
    tables, pairs, labels = task
    at = 1 + 2 * int(np.argmax(labels[1::2]))
    blanked = changed(tables, lambda table: table)
    blanked.left.iloc[pairs.left[at]] = blanked.right.iloc[pairs.right[at]] = ""
    found = scores(engine, blanked, pairs, labels)
    assert found[at // 2] < 0.5


def test_awkward_columns_and_few_labels_give_scores(engine, task):
    tables, pairs, labels = task
    extra = {
        "isbn-13": "978",
        AWKWARD: f"{MARKUP}\n書庫",
        "edition": "",
        "id": "-1.5",
        "finish": "",
    }
    wider = changed(tables, lambda table: table.assign(**extra))
    wider.left.iloc[:2, -1] = wider.right.iloc[:2, -1] = "matt"
    wider = replace(wider, attributes=(*tables.attributes, *(Attribute(c, c) for c in extra)))
    few = np.concatenate([np.flatnonzero(labels)[:6], np.flatnonzero(~labels)[:6]])
    assert len(scores(engine, wider, pairs[few], labels[few])) == 6


def test_wholly_blank_tables_give_one_score_for_all(engine, task):
    tables = task[0]
    # A record in two pairs would be evidence: its match is a rival of its other pair.
    rows = np.arange(40)
    blank = changed(tables, lambda table: table.map(lambda _: ""))
    found = scores(engine, blank, Pairs(rows, rows), rows % 3 == 0)
    assert np.ptp(found) == pytest.approx(0)


def test_duplicates_are_found_within_one_table(engine, task):
    tables, pairs, labels = task
    both = pd.concat([tables.left, tables.right])
    within = Pairs(pairs.left, pairs.right + len(tables.left))
    found = scores(engine, Tables(both, both, tables.attributes), within, labels)
    assert roc_auc_score(labels[1::2], found) > 0.9


def test_unlabelled_candidates_may_follow_the_labelled_pairs(engine, task):
    tables, pairs, labels = task
    random = np.random.default_rng(0).integers(0, len(tables.right), (2, 1000))
    every = Pairs(np.append(pairs.left, random[0]), np.append(pairs.right, random[1]))
    matcher, asked = engine.prepare(tables, every, 0), np.arange(len(pairs), len(every))
    assert (matcher(np.arange(len(pairs)), labels, asked) >= 0.5).mean() < 0.2
    if not getattr(engine, "needs_labels", True):
        found = matcher(np.arange(0), labels[:0], np.arange(len(pairs)))
        assert roc_auc_score(labels, found) > 0.9


def test_its_name_serves_python_and_the_command_line(name, frames, write, cli):
    left, right, labels = (write(f"{at}.csv", frame) for at, frame in enumerate(frames))
    run = cli("evaluate", left, right, "--labels", labels, "--engine", name, "--json")
    assert f'"f1": {emclean_refine.evaluate(*frames, engine=name).f1}' in run.stdout
