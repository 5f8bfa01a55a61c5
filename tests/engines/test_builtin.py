import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from emclean_refine import evaluate
from emclean_refine.engines import logistic
from emclean_refine.engines.builtin import Builtin
from emclean_refine.features.spelling import quantities, respell
from tests.people import labelled, linked


def task(count=60):
    left, right, truth = linked(4 * count, 2 * count)
    others = set(zip(left["id"], right["id"], strict=True)) - truth
    return left, right, pd.concat([labelled(sorted(truth), 1), labelled(sorted(others), 0)])


def test_it_learns_from_twenty_labels_and_copes_with_values_in_the_wrong_column():
    left, right, labels = task()
    right = right.assign(name="", street=right["name"] + " " + right["street"])
    labels["split"] = np.where(labels.groupby("label").cumcount() < 10, "train", "test")
    assert evaluate(left, right, labels).f1 > 0.98


def test_a_model_code_decides_however_it_is_punctuated():
    codes = [f"{'KLMN'[at % 4]}X{100 + 7 * at}B" for at in range(60)]
    left = pd.DataFrame(
        {"title": [f"Desk lamp {code[:2]}-{code[2:]}" for code in codes], "model": ""}
    )
    right = pd.DataFrame({"title": "Desk lamp", "model": [code.lower() for code in codes]})
    same, next_one = ([(at, at + step) for at in range(1, 57)] for step in (0, 4))
    assert evaluate(left, right, pd.concat([labelled(same, 1), labelled(next_one, 0)])).f1 == 1


def test_labels_that_are_noise_earn_no_score():
    left, right, labels = task()
    labels["label"] = np.random.default_rng(0).integers(0, 2, len(labels))
    result = evaluate(left, right, labels)
    assert 0.4 < result.pairs["wrong"].mean() < 0.6


def test_its_scores_are_calibrated():
    left, right, labels = task(150)
    flipped = np.random.default_rng(0).random(len(labels)) < 0.2
    pairs = evaluate(left, right, labels.assign(label=labels["label"] ^ flipped)).pairs
    for _, part in pairs.groupby(pairs["score"] > 0.5):
        assert part["score"].mean() == pytest.approx(part["label"].mean(), abs=0.08)


def test_a_kept_engine_gives_what_a_fresh_one_does(frames):
    left, right, labels = frames
    engine = Builtin()
    evaluate(left, right, labels, engine=engine)
    changed = left.assign(author=left["author"].str[:4])
    kept, fresh = (evaluate(changed, right, labels, engine=e) for e in (engine, Builtin()))
    assert kept.pairs.equals(fresh.pairs)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["31-mar-15", "september 9, 2011", "2011-09-09 00:00:00", "3rd may 1999"],
         ["20150331", "20110909", "20110909", "19990503"]),
        (["25/12/2020", "01/02/2020"], ["20201225", "20200201"]),
        (["12/25/2020", "01/02/2020", "310-246-1501"], ["20201225", "20200102", "310-246-1501"]),
        (["1.234,50", "0,99 €", "1.000"], ["1234.5", "0.99 €", "1000"]),
        (["$1,234.50", "399.0", "007", "1.2.3"], ["$1234.5", "399", "007", "1.2.3"]),
    ],
)  # fmt: skip
def test_numbers_and_dates_get_one_spelling(written, meant):
    assert respell(written) == meant


def test_units_are_converted():
    pounds, ounces, clock = quantities(["1 lb", "16 ounces", "3:01"])
    assert pounds.prod() == pytest.approx(ounces.prod(), rel=1e-3)
    assert clock[0] == 181


def test_the_logistic_fit_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 5)).astype(np.float32)
    labels = features @ [2, -1, 0, 0, 1] + rng.normal(size=300) > 0
    theirs = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8).fit(features, labels)
    assert logistic.fit(features, labels, np.full(5, 2.0)) == pytest.approx(
        theirs.coef_[0], abs=0.01
    )
