import json

import pandas as pd
import pytest

from tests.support import STRIP_NOTES


@pytest.mark.parametrize("count", [1, 2])
def test_a_sample_is_cleaned_and_its_recipe_raises_f1_on_the_whole(
    cli, open_job, refine, frames, write, tmp_path, count
):
    left, right, labels = frames
    parts = [left, right] if count == 2 else [pd.concat([left, right])]
    whole = [write(f"whole {at}.csv", part) for at, part in enumerate(parts)]
    few = write("few.csv", labels.sample(30, random_state=0))
    assert cli("sample", *whole, "--labels", few, "--rows", 60, "--out", "sample").exit_code == 0
    names = [*["left", "right"][:count], "labels"]
    session = open_job([tmp_path / "sample" / f"{name}.csv" for name in names])
    assert len(session.left.cells()["id"]) < len(parts[0])
    for project in (session.left, session.right)[:count]:
        project.transform("title", STRIP_NOTES)
    session.poll()
    assert f"Steps: {count}." in cli("recipe", "--job", "job", "--out", "recipe.json").stderr

    words = ["replay", "recipe.json", *whole, "--url", refine.url, "--out", "cleaned"]
    report = json.loads(cli(*words, "--labels", write("all.csv", labels), "--json").stdout)
    cleaned = [tmp_path / "cleaned" / f"{name}.csv" for name in names[:-1]]
    judged = json.loads(cli("evaluate", *cleaned, "--labels", "all.csv", "--json").stdout)
    assert report["f1_start"] < report["f1"] == judged["f1"]
    for path, part in zip(cleaned, parts, strict=True):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        assert not table.pop("title").str.contains("[", regex=False).any()
        assert table.to_dict("list") == part.drop(columns="title").to_dict("list")


def test_what_cannot_be_exported_or_read_is_named(cli, open_job, write, tmp_path):
    open_job([write("towns.csv", "town\nHarbr\nLea\n"), None])
    export = ["recipe", "--out", "recipe.json", "--job"]
    for words, cause in (
        ([*export, "elsewhere"], "elsewhere"),
        ([*export, "job", "--table", "left"], "--format openrefine"),
        ([*export, "job", "--format", "openrefine", "--table", "right"], "no right table"),
        (["replay", "recipe.json", "towns.csv", "--out", "out"], "recipe.json"),
        (["replay", "towns.csv", "towns.csv", "--out", "out"], "not a recipe"),
    ):
        result = cli(*words)
        assert (result.exit_code, cause in result.stderr) == (2, True)
    assert not (tmp_path / "recipe.json").exists()
