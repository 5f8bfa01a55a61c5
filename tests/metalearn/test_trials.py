import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from emclean_refine.metalearn.classifier import NEWTON_CLASSES, Classifier, copies
from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.solver import TwoClasses
from emclean_refine.metalearn.spaces import PAPER, PLAIN, WIDE, Pipeline
from emclean_refine.metalearn.trials import Trials
from tests.metalearn.tables import lopsided, rings


def exact():
    return LogisticRegression(solver="newton-cg", tol=1e-10)


def test_the_papers_space_has_192_pipelines_and_the_wide_one_holds_them():
    assert len(set(PAPER.pipelines)) == len(PAPER.pipelines) == 192
    assert len(set(WIDE.pipelines)) == len(WIDE.pipelines)
    assert {PLAIN, *PAPER.pipelines} < set(WIDE.pipelines)


@pytest.mark.parametrize("balance", [None, "oversample", "undersample", "resample"])
@pytest.mark.parametrize("classes", [2, 3, 6, NEWTON_CLASSES + 1])
def test_the_classifier_is_scikit_learns_on_resampled_rows(classes, balance):
    rows = rings()[["x", "y"]].to_numpy()
    blurred = rows @ [1, 0.001] + np.random.default_rng(1).normal(size=len(rows))
    labels = np.digitize(blurred, np.linspace(1, -2, classes - 1))
    drawn = np.repeat(np.arange(len(rows)), copies(labels, balance, 0).astype(int))
    assert balance is None or len(set(np.bincount(labels[drawn]))) == 1
    theirs = exact().fit(rows[drawn], labels[drawn]).predict_proba(rows)
    ours = Classifier(balance).fit(rows, labels).predict_proba(rows)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_left_out_margins_are_close_to_refitting():
    table = lopsided(60)
    rows, labels = table[["x", "y"]].to_numpy() / [1, 1000], table["ring"].to_numpy(bool)
    solver = TwoClasses(rows, labels)
    solver.fit(np.ones(60))
    refitted = [
        exact().fit(np.delete(rows, at, 0), np.delete(labels, at)).decision_function(rows[[at]])[0]
        for at in range(60)
    ]
    fitted = exact().fit(rows, labels).decision_function(rows)
    error = np.abs(solver.left_out_margins(np.ones(60)) - refitted).max()
    assert error < np.abs(fitted - refitted).max() / 10


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "f1"])
def test_shared_steps_score_as_each_pipeline_does_alone(metric):
    examples = Examples.of(lopsided(), "ring")
    chosen = WIDE.pipelines[len(metric) :: 71]
    alone = [
        cross_val_score(
            each.estimator(examples.kinds, 0),
            examples.features,
            examples.labels,
            cv=examples.folds(0),
            scoring=metric,
        ).mean()
        for each in chosen
    ]
    np.testing.assert_allclose(Trials(examples, 0).scores(chosen, metric), alone)


def test_nothing_learns_from_the_rows_that_it_is_scored_on():
    """Selecting or encoding outside the fold would find a pattern in this noise."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(120, 400))).assign(
        code=[f"c{n}" for n in random.integers(80, size=120)], coin=np.arange(120) % 2
    )
    leaky = [
        Pipeline.of("one-hot", "mean", "top-25"),
        Pipeline.of("class-share", "mean", "standardise"),
    ]
    assert Trials(Examples.of(table, "coin"), 0).scores(leaky, "accuracy").max() < 0.62


def test_every_step_copes_with_a_column_that_is_constant_in_a_fold():
    table = pd.DataFrame({"flag": [1] + [np.nan] * 15, "class": [*"ab" * 7, "a", "lone"]})
    scores = Trials(Examples.of(table, "class"), 0).scores(WIDE.pipelines[::11], "accuracy")
    assert ((scores >= 0) & (scores < 0.7)).all()
