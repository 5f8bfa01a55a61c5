import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

import emclean_refine
from emclean_refine.evaluation import interval
from emclean_refine.model.errors import InputError, TooFewLabelsError


class Spy:
    def __init__(self):
        self.folds = []

    def prepare(self, tables, pairs, seed):
        def matcher(train, labels, asked):
            self.folds.append((set(train), set(asked)))
            return np.ones(len(asked))

        return matcher


def test_figures_agree_with_scikit_learn(frames):
    result = emclean_refine.evaluate(*frames)
    truth, linked = result.pairs["label"], result.pairs["score"] >= 0.5
    expected = [score(truth, linked) for score in (f1_score, precision_score, recall_score)]
    assert [result.f1, result.precision, result.recall] == pytest.approx(expected)
    assert result.interval[0] < result.f1 < result.interval[1]


def test_every_pair_is_scored_once_and_never_by_an_engine_that_trained_on_it(frames):
    emclean_refine.evaluate(*frames, engine=(spy := Spy()))
    assert not any(train & asked for train, asked in spy.folds)
    assert sorted(at for _, asked in spy.folds for at in asked) == list(range(len(frames[2])))


def test_a_test_split_is_scored_alone_and_ranking_ignores_it(frames):
    left, right, labels = frames
    test = labels.index % 3 == 0
    labels["split"] = np.where(test, "test", "train")
    flipped = labels.assign(label=labels["label"].mask(test, "1"))
    first, second = (emclean_refine.evaluate(left, right, each).pairs for each in (labels, flipped))
    assert len(first) == test.sum()
    assert first["score"].equals(second["score"])
    assert emclean_refine.rank(left, right, labels).equals(
        emclean_refine.rank(left, right, flipped)
    )


def test_the_order_of_rows_and_labels_changes_nothing(frames):
    shuffled = [frame.sample(frac=1, random_state=1) for frame in frames]
    first, second = (emclean_refine.evaluate(*each).pairs for each in (frames, shuffled))
    pd.testing.assert_frame_equal(first, second)


def test_numbers_and_blanks_from_pandas_read_as_their_text(books, frames):
    typed = [pd.read_csv(path) for path in books]
    assert typed[1]["year"].dtype == float
    assert emclean_refine.evaluate(*typed).pairs.equals(emclean_refine.evaluate(*frames).pairs)


def test_few_labels_bring_a_warning_and_too_few_a_refusal(frames):
    left, right, labels = frames
    sparse = [
        table.assign(finish=["matt", "oak", *[""] * (len(table) - 2)]) for table in (left, right)
    ]
    result = emclean_refine.evaluate(*sparse, labels.groupby("label").head(5))
    assert np.isfinite(result.pairs["score"]).all()
    assert "Too few labels" in result.warning
    with pytest.raises(TooFewLabelsError, match="2 matching and 2 non-matching"):
        emclean_refine.evaluate(left, right, labels.groupby("label").head(2))


def test_the_interval_covers_the_true_f1_about_95_times_in_100():
    draws = np.random.default_rng(0).multinomial(200, [0.2, 0.05, 0.75], 2000)
    covered = [low <= 0.4 / 0.45 <= high for low, high in (interval(f, w) for f, w, _ in draws)]
    assert 0.93 < np.mean(covered) < 0.98
    assert interval(10, 0)[0] < 0.9


class Constant:
    def __init__(self, scores):
        self.scores = scores

    def prepare(self, tables, pairs, seed):
        return lambda train, labels, asked: self.scores(len(asked))


@pytest.mark.parametrize(
    "scores", [lambda n: np.full(n, np.nan), lambda n: np.full(n, 2), lambda n: [1], lambda n: None]
)
def test_scores_that_break_the_contract_are_refused(frames, scores):
    with pytest.raises(InputError, match="a score from 0 to 1 for each"):
        emclean_refine.evaluate(*frames, engine=Constant(scores))


def test_an_engine_with_members_is_judged_by_their_mean(frames):
    engine = Constant(None)
    engine.members = [Constant(np.ones), Constant(np.zeros)]
    eager, mean = (emclean_refine.evaluate(*frames, engine=e) for e in (engine.members[0], engine))
    assert (mean.f1, mean.recall) == (eager.f1 / 2, 0.5)
    assert mean.interval[0] < mean.f1 < mean.interval[1]
