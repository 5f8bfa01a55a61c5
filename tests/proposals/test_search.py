import numpy as np
import pandas as pd
import pytest

import emclean_refine
from emclean_refine.engines.builtin import Builtin
from emclean_refine.evaluation import evaluate
from emclean_refine.proposals.gain import Gain
from emclean_refine.proposals.search import Search, choose, half
from emclean_refine.repairs.repair import apply
from emclean_refine.workflow.inputs import Inputs


@pytest.fixture(scope="module")
def task(books):
    inputs = Inputs(*map(str, books[:2]))
    task = inputs.task()
    return task.tables, task.labels(inputs.read_labels(books[2]), "labels")


def test_the_chosen_repairs_raise_f1_on_test_pairs_that_were_never_read(task):
    tables, labels = task
    split = labels.assign(test=np.arange(len(labels)) % 4 == 0)
    engine = Builtin()
    repairs = choose(tables, split, engine)
    assert choose(tables, split.assign(label=split["label"] ^ split["test"]), engine) == repairs
    assert evaluate(apply(tables, repairs), split, engine).f1 > evaluate(tables, split, engine).f1


def test_no_gain_is_claimed_on_labels_that_mean_nothing(task):
    tables, labels = task
    shuffled = labels.assign(label=np.random.default_rng(0).permutation(labels["label"]))
    assert [p for p in Search(tables, shuffled, Builtin()).run() if p.verdict == "gain"] == []


def test_a_repair_that_helps_only_the_pairs_that_chose_it_is_not_proposed(task):
    tables, labels = task
    truth, choosing = labels["label"].to_numpy(bool), half(labels, 0)
    tried = []

    class Flattering:
        def prepare(self, given, pairs, seed):
            tried.append(len(given.attributes) > len(tables.attributes))
            scores = np.where(choosing & tried[-1], truth, 0.5)
            return lambda train, known, asked: scores[asked]

    assert [p for p in Search(tables, labels, Flattering()).run() if p.verdict == "gain"] == []
    assert any(tried)


def test_gains_too_small_alone_are_proposed_together(task, monkeypatch):
    monkeypatch.setattr("emclean_refine.proposals.search.USEFUL", 0)
    tables, labels = task
    truth = labels["label"].to_numpy(bool)

    class Demanding:
        def prepare(self, given, pairs, seed):
            added = len(given.attributes) - len(tables.attributes)
            # One new column makes it a little surer, and only two change a verdict.
            scores = np.where(truth, 0.5 + 0.1 * bool(added), 0.5 * (added < 2))
            return lambda train, known, asked: scores[asked]

    gains = [p for p in Search(tables, labels, Demanding()).run() if p.verdict == "gain"]
    assert len(gains) > 1
    assert {(each.shared, each.gain.f1_after) for each in gains} == {(True, 1)}


def test_a_gain_is_the_change_of_f1_with_an_interval_around_it():
    truth = np.arange(200) < 100

    def judged(missed):
        wrong = np.arange(200) < missed
        return pd.DataFrame({"label": truth, "wrong": wrong, "score": 1.0 * (truth ^ wrong)})

    gain, luck = (Gain.between(judged(40), judged(missed), 0) for missed in (0, 39))
    assert (gain.f1_before, gain.f1_after, gain.fixed, gain.broken) == (0.75, 1, 40, 0)
    assert 0 < gain.interval[0] < gain.change < gain.interval[1]
    assert gain.holds()
    assert luck.change > 0
    assert not luck.holds()


def test_python_suggests_for_one_table(frames, tmp_path):
    left, right, labels = frames
    found = emclean_refine.suggest(pd.concat([left, right]), None, labels, out=tmp_path / "r.json")
    best = found[found["verdict"] == "gain"].iloc[0]
    assert best["attribute"] == "title"
    assert [rule["table"] for rule in best["grel"]] == ["left"]
    first = found.attrs["findings"][0]
    assert (first["attribute"], first["pattern"]) == ("title", "remarks in square brackets")
    assert first["wrong"] > 0
    assert best["new_column"] in (tmp_path / "r.json").read_text()
