import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

from emclean_refine.cli import main
from emclean_refine.files import reading
from tests.people import labelled, linked, pairs_of

LEFT, RIGHT, TRUTH = linked()


@pytest.fixture(autouse=True)
def files(write):
    write("l.csv", LEFT)
    write("r.csv", RIGHT)


def read(path):
    return reading.read(path, reading.Reading())


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_match_delivers_links_and_the_joined_table(cli, tmp_path, ending):
    said = cli("match", "l.csv", "r.csv", "--out", f"links.{ending}").stdout
    assert "100 links, one-to-one (inferred" in said
    links = read(tmp_path / f"links.{ending}")
    assert (list(links.columns[:3]), pairs_of(links)) == (["left_id", "right_id", "score"], TRUTH)
    cli("match", "l.csv", "r.csv", "--out", f"all.{ending}", "--shape", "joined")
    joined = read(tmp_path / f"all.{ending}")
    assert joined["left_name"].tolist() == [*LEFT["name"], *[""] * 50]
    assert set(joined["right_id"]) == {*RIGHT["id"], ""}


def test_no_links_is_a_result_and_an_input_is_never_overwritten(cli, write, tmp_path):
    write("none.csv", "id,name\n1,Zzyzx Qwq\n")
    result = cli("match", "l.csv", "none.csv", "--out", "o.csv", "--json")
    assert (result.exit_code, json.loads(result.stdout)["links"]) == (0, 0)
    assert (tmp_path / "o.csv").read_text().startswith("left_id,right_id,score")
    assert cli("match", "l.csv", "r.csv", "--out", "./r.csv").exit_code == 2
    assert len(read(tmp_path / "r.csv")) == len(RIGHT)


def test_test_rows_of_the_labels_are_never_read(cli, write, tmp_path):
    write("y.csv", labelled([("p0-0", "cp0-0")], 0).assign(split="test"))
    cli("match", "l.csv", "r.csv", "--labels", "y.csv", "--pairs", "y.csv", "--out", "o.csv")
    assert pairs_of(read(tmp_path / "o.csv")) == {("p0-0", "cp0-0")}


def test_links_and_questions_do_not_depend_on_row_order_or_hash_seed(books, write, tmp_path):
    outcomes = []
    for seed in (1, 2):
        tables = [
            write(f"{seed}{p.name}", read(p).sample(frac=1, random_state=seed)) for p in books[:2]
        ]
        for words in (
            ["match", "--out", "/dev/stdout"],
            ["label", "--labels", "new.csv", "--next", "9"],
        ):
            command = [sys.executable, "-m", "emclean_refine", *words, *tables, "--json"]
            environment = os.environ | {"PYTHONHASHSEED": str(seed)}
            outcomes.append(subprocess.check_output(command, cwd=tmp_path, env=environment))
    assert outcomes[:2] == outcomes[2:]
    assert len(json.loads(outcomes[1])["pairs"]) == 9
    assert not (tmp_path / "new.csv").exists()


def test_label_saves_each_answer_goes_back_and_never_asks_twice(cli, tmp_path):
    words = ["label", "l.csv", "r.csv", "--labels", "y.csv"]
    result = CliRunner().invoke(main, words, input="y\nn\nb\nu\nn\n")
    assert result.stdout == "Answers added to y.csv: 3.\n"
    assert "Question 1" in result.stderr
    given = read(tmp_path / "y.csv")
    assert given["label"].tolist() == ["1", "unsure", "0"]
    asked = pd.DataFrame(json.loads(cli(*words, "--next", 200, "--json").stdout)["pairs"])
    assert len(pairs_of(asked)) == 200
    assert pairs_of(asked).isdisjoint(pairs_of(given))


def test_label_adds_to_a_file_in_its_own_columns_and_says_when_to_stop(cli, write, tmp_path):
    write("y.csv", "gold,ltable_id,rtable_id,note\n1,p0-0,cp0-0,mine\n")
    result = CliRunner().invoke(
        main, ["label", "l.csv", "r.csv", "--labels", "y.csv"], input="u" + "y" * 17
    )
    given = read(tmp_path / "y.csv")
    assert given["note"].tolist() == ["mine"] + [""] * 18
    assert set(given["ltable_id"]) <= set(LEFT["id"])
    assert "a good time to stop" in result.stderr


def test_answers_improve_the_links(cli, books, write, tmp_path):
    def true(left, right):
        return right == f"S{5000 + (int(left[1:]) - 1000) * 37 % 240}"

    task, found = [*books[:2], "--labels", "y.csv"], []
    answers = labelled([], 0)
    for _ in range(6):
        write("y.csv", answers)
        cli("match", *task, "--out", "o.csv")
        found.append(sum(true(*pair) for pair in pairs_of(read(tmp_path / "o.csv"))))
        asked = pd.DataFrame(
            json.loads(cli("label", *task, "--next", 10, "--json").stdout)["pairs"]
        )
        answers = pd.concat([answers, *(labelled([p], int(true(*p))) for p in pairs_of(asked))])
    assert found[-1] > found[0] + 25


@pytest.mark.parametrize("numbered", [False, True])
def test_a_sample_keeps_labelled_records_and_partners(cli, write, tmp_path, numbered):
    left, right, _ = linked(1000, 1000)
    right = right.sort_index()
    labels = labelled([(900, 900)] if numbered else [("p0-899", "cp0-899")], 1)
    if numbered:
        left, right = (table.rename(columns={"id": "ref"}) for table in (left, right))
    files = write("l.csv", left), write("r.csv", right), "--labels", write("y.csv", labels)
    cli("sample", *files, "--rows", 50, "--out", "small")
    left, right, labels = (read(tmp_path / f"small/{n}.csv") for n in ("left", "right", "labels"))
    assert (len(left), len(right)) == (50, 50)
    assert len(set("c" + left.iloc[:, 0]) & set(right.iloc[:, 0])) == 50
    row = (
        left.iloc[int(labels["left_id"][0]) - 1]
        if numbered
        else left.set_index("id", drop=False).loc[labels["left_id"][0]]
    )
    assert row.iloc[0] == "p0-899"
