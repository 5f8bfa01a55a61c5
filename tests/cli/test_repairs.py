import json

import pandas as pd
import pytest

from tests.recipes.support import table
from tests.support import AWKWARD, MARKUP

VALES = ["Orlet Vale", "Orlet\xa0Vale", "Orlet\u202fVale"]


@pytest.fixture
def task(frames, write):
    """The books, with odd spaces, line ends and markup in a column of an awkward name."""
    left, right, labels = (frame.rename(columns={"title": AWKWARD}) for frame in frames)
    first, second, third = labels[labels["label"] == "1"].iloc[:3].itertuples()
    for pair, values in ((first, VALES[:2]), (second, VALES[::2]), (third, ["a  b\r\nc", MARKUP])):
        left.loc[left["id"] == pair.left_id, "publisher"] = values[0]
        right.loc[right["id"] == pair.right_id, "publisher"] = values[1]
    left.loc[100, "publisher"] = "as it\r\nwas\x1f"
    return [write("l.csv", left), write("r.csv", right), "--labels", write("y.csv", labels)]


def test_a_recipe_replays_without_openrefine_to_the_same_cells_as_with_it(
    cli, task, refine, tmp_path, monkeypatch
):
    result = json.loads(cli("suggest", *task, "--json", "--out", "recipe.json").stdout)
    assert (
        cli("replay", "recipe.json", *task[:2], "--out", "real", "--url", refine.url).exit_code == 0
    )
    monkeypatch.setenv("OPENREFINE_HOME", "nowhere")
    replayed = json.loads(cli("replay", "recipe.json", *task, "--out", "own", "--json").stdout)
    assert replayed["f1"] > replayed["f1_start"] == result["f1"]
    for name in ("left.csv", "right.csv"):
        assert table(tmp_path / "own" / name) == table(tmp_path / "real" / name)
    assert {repair["verdict"] for repair in result["repairs"]} == {"gain", "tidying"}
    for repair in result["repairs"]:
        for shown in repair["preview"]:
            cells = pd.read_csv(
                tmp_path / "own" / f"{shown['table']}.csv", index_col="id", dtype=str
            )
            cell = cells.fillna("").loc[shown["id"], repair["new_column"] or shown["column"]]
            assert cell == shown["after"].replace("\r\n", "\n")

    # A step that was edited into something else is never run as the repair that it was.
    recipe = tmp_path / "recipe.json"
    recipe.write_text(recipe.read_text().replace(".trim()", ".toUppercase()"))
    refused = cli("replay", "recipe.json", *task[:2], "--out", "edited")
    assert refused.exit_code == 2
    assert "OPENREFINE_HOME" in refused.stderr


def test_an_invisible_space_is_shown(cli, task):
    printed = cli("suggest", *task).stdout
    assert "Replace invisible U+00A0, U+202F in publisher" in printed
    assert r'"Orlet\xa0Vale" -> "Orlet Vale"' in printed
    assert "pairs that did not choose it" in printed
    assert "remarks in square brackets" in printed


def test_few_labels_give_tidying_alone_and_an_empty_recipe_replays(cli, write, monkeypatch):
    monkeypatch.setenv("OPENREFINE_HOME", "nowhere")
    labels = ["--labels", write("y.csv", "left_id,right_id,label\n1,2,1\n1,3,0\n")]
    for names, verdicts in ((VALES, ["tidying"]), (["a", "b", "c"], [])):
        write("t.csv", pd.DataFrame({"name": names}))
        result = cli("suggest", "t.csv", *labels, "--json", "--out", "recipe.json")
        assert "Too few labels" in result.stderr
        assert [r["verdict"] for r in json.loads(result.stdout)["repairs"]] == verdicts
        assert cli("replay", "recipe.json", "t.csv", "--out", "out").exit_code == 0
        assert list(pd.read_csv("out/left.csv")["name"]) == [" ".join(n.split()) for n in names]


def test_the_recipe_is_never_written_over_an_input(cli, task):
    result = cli("suggest", *task, "--out", task[0])
    assert result.exit_code == 2
    assert "one of the inputs" in result.stderr
