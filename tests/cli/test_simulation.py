import json
from xml.etree import ElementTree

import pytest

COSTS = {"title": 18, "author": 12, "publisher": 11, "year": 11}


@pytest.fixture
def truth(frames):
    return [
        t.assign(title=t["title"].str.replace(r" ?\[.*?\] ?", "", regex=True)) for t in frames[:2]
    ]


@pytest.fixture
def simulate(cli, books, truth, write):
    def run(*options, true=truth, labels=books[2]):
        costs = [f"--cost={name}={minutes}" for name, minutes in COSTS.items()]
        left, right = write("tl.csv", true[0][::-1]), write("tr.csv", true[1])
        given = "--labels", labels, "--true-left", left, "--true-right", right
        return cli("simulate", *books[:2], *given, *costs, *options)

    return run


def runs(result):
    return {plan["name"]: plan["runs"] for plan in json.loads(result.stdout)["plans"]}


def verdicts(run):
    return [(turn["attribute"], turn["verdict"]) for turn in run["rounds"]]


def test_the_user_declines_rolls_back_and_keeps_as_in_the_paper(simulate):
    options = "--strategy=basic", "--order=me=year,title", "--budget=15", "--budget=60", "--json"
    found = runs(simulate(*options))
    short, long = found["basic"]
    assert verdicts(short)[:2] == [("title", "skipped"), ("author", "rolled back")]
    assert (short["minutes"], short["cleaned"]) == (12, [])
    assert (long["minutes"], long["cleaned"]) == (52, ["title"])
    assert long["f1"] > short["f1"] + 0.05
    assert [run["cleaned"] for run in found["me"]] == [["year"], ["year", "title"]]


def test_f1_is_that_of_the_test_rows_which_the_loop_never_reads(simulate, cli, frames, write):
    labels = frames[2].assign(
        split=["test", "train"] * (len(frames[2]) // 2) + ["train"] * (len(frames[2]) % 2)
    )
    flipped = labels.assign(label=labels["label"].mask(labels["split"] == "test", "1"))
    honest, other = (
        runs(simulate("--strategy=basic", "--budget=20", "--json", labels=write(name, table)))[
            "basic"
        ][0]
        for name, table in (("a.csv", labels), ("b.csv", flipped))
    )
    assert honest["rounds"] == other["rounds"]
    evaluated = cli("evaluate", "tl.csv", "tr.csv", "--labels", "a.csv", "--json")
    assert honest["f1"] == json.loads(evaluated.stdout)["f1"] != other["f1"]


def test_it_prints_a_table_and_draws_the_figure(simulate, tmp_path):
    name = "<b>&\x07"
    result = simulate("--strategy=gain", f"--order={name}=year", "--out=figure.svg")
    assert "Within minutes  9 " in result.stdout
    drawn = ElementTree.parse(tmp_path / "figure.svg")
    assert len(drawn.findall(".//{*}path")) == 2
    assert {"gain", "<b>&\ufffd"} <= {text.text for text in drawn.findall(".//{*}text")}


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--order=title,isbn", 'no attribute "isbn"'),
        ("--order=title,title", "each attribute once"),
        ("--budget=inf", "number of minutes"),
        ("--strategy=luck", 'no strategy "luck"'),
        ("--out=figure.png", "is SVG"),
        ("--out=tl.csv", "one of the inputs"),
    ],
)
def test_bad_options_are_refused(simulate, option, cause):
    result = simulate(option)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_true_values_must_cover_the_tables(simulate, truth):
    assert 'has no column "year"' in simulate(true=[truth[0].drop(columns="year"), truth[1]]).stderr
    assert 'no record with the id "C1000"' in simulate(true=[truth[0][1:], truth[1]]).stderr
