import io

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

import emclean_refine
from emclean_refine.metalearn.cleansing import cleansed, fitted
from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.knowledge import Knowledge
from emclean_refine.metalearn.spaces import PAPER, Pipeline
from emclean_refine.model.errors import InputError
from tests.metalearn.tables import lopsided, rings


@pytest.fixture(scope="module")
def choice():
    return emclean_refine.pipelines(rings(classes=3), "ring", tries=2)


def test_it_finds_what_the_plain_default_cannot(choice):
    assert choice.unseen.rows + choice.searched == 240
    assert 0.15 < choice.unseen.interval[0] < choice.unseen.gain < choice.unseen.interval[1]
    assert "letting numbers bend +" in " ".join(choice.summary()["best"]["why"])


def test_the_pipeline_works_as_any_of_scikit_learns(choice):
    new = rings(classes=3, seed=1).assign(colour="never seen")
    features, classes = new.drop(columns="ring").iloc[:, ::-1], new["ring"]
    assert choice.pipeline.score(features, classes) > 0.8
    np.testing.assert_allclose(choice.pipeline.predict_proba(features).sum(axis=1), 1)
    forest = make_pipeline(clone(choice.pipeline)[:-1], RandomForestClassifier(5, random_state=0))
    assert forest.fit(features, classes).score(features, classes) > 0.9
    joblib.dump(choice.pipeline, stored := io.BytesIO())
    stored.seek(0)
    assert (joblib.load(stored).predict(features) == choice.pipeline.predict(features)).all()
    with pytest.raises(InputError, match='needs the column "x"'):
        choice.pipeline.predict(features.drop(columns="x"))


def test_the_unseen_rows_have_no_say_in_the_choice():
    table = rings()
    first = emclean_refine.pipelines(table, "ring", space="paper", tries=3)
    unseen = first.examples.folds(0)[0][1]
    table.loc[unseen, ["x", "y"]] = 50
    assert emclean_refine.pipelines(table, "ring", space="paper", tries=3).found == first.found


def test_a_table_is_not_advised_by_its_own_figures():
    tables = [lopsided(seed=n)[["x", "y", "ring"]] for n in range(3)]
    parts = [Knowledge.learn(f"t{n}", Examples.of(tables[n], "ring"), [PAPER]) for n in range(3)]
    choice = emclean_refine.pipelines(
        tables[0], "ring", space="paper", tries=1, knowledge=Knowledge.joined(parts)
    )
    assert '"t1"' in choice.found.why[-1]
    assert '"t0"' not in choice.found.why[-1]
    assert choice.pipeline.predict(lopsided()).dtype.kind == "i"
    with pytest.raises(InputError, match="needs 2 other tables"):
        emclean_refine.pipelines(lopsided(), "ring", knowledge=parts[1])


@pytest.mark.parametrize(
    "steps",
    [
        ["one-hot", "flag-blanks", "log", "splines+landmarks"],
        ["class-share", "flag-blanks", "clip", "rules+products"],
        ["one-hot", "mode", "l2", "top-50", "pca"],
    ],
)
def test_the_cleansed_table_keeps_every_row_and_can_be_cleansed_again(steps):
    table = rings(60).set_axis(range(100, 160))
    table.loc[100, "ring"] = None
    for _ in range(2):
        examples = Examples.of(table, "ring")
        result = cleansed(fitted(Pipeline.of(*steps), examples, 0), examples)
        assert result[["id", "ring"]].equals(table[["id", "ring"]])
        assert result.columns.is_unique
        assert np.isfinite(result.iloc[:, 1:-1]).all(axis=None)
        table = result
