import json

import pandas as pd
import pytest

from tests.metalearn.tables import lopsided, rings

TASK = ["pipelines", "t.csv", "--target", "ring"]
PAPER = [*TASK, "--space", "paper", "--json"]


@pytest.fixture(autouse=True)
def table(write):
    return write("t.csv", lopsided())


def scores(result):
    return {row["pipeline"]: row["score"] for row in json.loads(result.stdout)["tried"]}


def test_every_method_gives_one_row_a_try_with_the_scores_of_the_whole_grid(cli):
    everything = cli(*PAPER, "--method", "exhaustive")
    grid, result = scores(everything), json.loads(everything.stdout)
    assert len(grid) == 192
    assert result["best"]["score"] == max(grid.values()) == grid[result["best"]["pipeline"]]
    assert result["plain"]["pipeline"] not in grid
    for method in ("adaptive", "probes", "portfolio", "nearest", "model-based", "random"):
        tried = scores(cli(*PAPER, "--method", method, "--tries", 4, "--distance", "lego:swap"))
        assert len(tried) == 4
        assert tried.items() <= grid.items()


def test_it_explains_in_words_and_writes_the_cleansed_table(cli, write):
    write("t.csv", rings().rename(columns={"ring": "[red]\x1b[2J", "id": "key"}))
    result = cli(*TASK[:3], "[red]\x1b[2J", "--id", "key", "--tries", 1, "--out", "clean.csv")
    for said in ("[red]\\x1b[2J", "1. Give each category", "On 48 rows", "beats the plain default"):
        assert said in result.stdout
    written = pd.read_csv("clean.csv")
    assert list(written["key"]) == list(rings()["id"])
    assert "colour = 青" in written
    assert written.notna().all(axis=None)


def test_a_learnt_table_advises_on_the_next_one(cli, write):
    cli(*PAPER, "--learn", "--knowledge", "mine.csv")
    write("t.csv", lopsided().iloc[1:])
    result = cli(*PAPER, "--knowledge", "mine.csv", "--method", "nearest", "--tries", 1)
    assert 'shape: "t.csv: ring"' in json.loads(result.stdout)["best"]["why"][-1]
    assert len(pd.read_csv("mine.csv")) == 3  # a row for each metric


def test_a_project_gives_the_same_as_its_file(cli, refine):
    project = refine.create("to classify", lopsided())
    remote = cli("pipelines", f"refine:{project}", "--url", refine.url, *PAPER[2:], "--tries", 2)
    assert scores(remote) == scores(cli(*PAPER, "--tries", 2))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--target", "x"], "too many to be classes"),
        (["--ignore", "weight"], 'no column "weight"'),
        (["--method", "best"], 'no method "best"'),
        (["--space", "outer"], 'no space "outer"'),
        (["--metric", "joy"], 'no metric "joy"'),
        (["--distance", "lego"], '"lego:swap"'),
        (["--out", "t.csv"], "one of the inputs"),
        (["--learn"], "needs --knowledge"),
        (["--knowledge", "absent.csv"], "Cannot read absent.csv"),
        (["--learn", "--knowledge", "t.csv"], "is not knowledge"),
        (["--learn", "--knowledge", "k.csv", "--out", "k.csv"], "cannot be both"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, words, cause):
    result = cli(*TASK, *words)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_pipeline_auto_replaces_the_builtin_engines_classifier(cli, books, frames, write):
    labels = frames[2].assign(split=lambda t: ["test" if n % 2 else "train" for n in t.index])
    evaluate = ["evaluate", *books[:2], "--labels", write("y.csv", labels), "--json"]
    auto, builtin = (
        json.loads(cli(*evaluate, *more).stdout) for more in (["--pipeline", "auto"], [])
    )
    assert 0.6 < auto["f1"] != builtin["f1"]
    assert "builtin only" in cli(*evaluate, "--engine", "other", "--pipeline", "auto").stderr
