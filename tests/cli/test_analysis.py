import json
import socket

import pytest

LEFT = "id,name,city\nt1,CVI.CHE 105,Miami\nt2,Taipei 101,Raleigh\nt3,Ajisai,Raleigh\nt4,Szechuan Taste,Cary\n"  # noqa: E501
RIGHT = (
    'id,rname,rcity\nt5,CVI.CHE 105,Miami\nt6,Burger King,"Brooklyn, NY"\n'
    "t7,Ajisai Japanese Fusion,Raleigh\nt8,Szechuan Heat,Cary\n"
)
LABELS = "left_id,right_id,label\nt1,t5,1\nt2,t6,0\nt3,t7,1\nt4,t8,0\n"
TASK = ["l.csv", "r.csv", "--labels", "y.csv"]


@pytest.fixture(autouse=True)
def figure_1(write):
    for name, text in (("l.csv", LEFT), ("r.csv", RIGHT), ("y.csv", LABELS)):
        write(name, text)


def scores(result):
    return [
        (row["attribute"], round(row["score"], 3)) for row in json.loads(result.stdout)["ranking"]
    ]


def test_figure_4_of_the_paper(cli):
    rank = ["rank", *TASK, "--strategy", "enhanced", "--measure", "jaccard", "--json"]
    assert scores(cli(*rank)) == [("name", 0.5), ("city", 0.311)]
    assert scores(cli(*rank, "--cleaned", "name")) == [("city", 0)]
    assert scores(cli(*rank, "--cleaned", "name", "--strategy", "basic")) == [("city", 0.311)]
    assert scores(cli(*rank, "--skip", "name")) == [("city", 0.311)]
    assert scores(cli(*rank, "--skip", "name", "--cleaned", "city")) == []


def test_rank_prints_bars_and_names_stay_text(cli, write, monkeypatch):
    monkeypatch.setenv("OPENREFINE_HOME", "nowhere")
    write("l.csv", LEFT.replace("city", "[red]\x1b[2J"))
    lines = cli("rank", *TASK, "--strategy", "basic").stdout.splitlines()
    assert "name = rname" in lines[1]
    assert lines[1].count("█") > lines[2].count("█") > 0
    assert "[red]\\x1b[2J" in lines[2]


def test_gain_ranks_on_four_labels(cli):
    assert {name for name, _ in scores(cli("rank", *TASK, "--strategy=gain", "--json"))} == {
        "name",
        "city",
    }


def test_rank_says_what_overruns_the_budget_and_when_to_stop(cli, books):
    rank = "rank", *books[:2], "--labels", books[2], "--strategy=gain"
    assert "over budget" in cli(*rank, "--budget", "1").stdout.splitlines()[1]
    assert (
        "Nothing looks worth"
        in cli(*rank, "--skip=title", "--skip=year", "--skip=publisher").stdout
    )


def test_projects_give_what_their_files_give(cli, refine, books, frames):
    projects = [f"refine:{refine.create('copy', frame)}" for frame in frames[:2]]
    for command in ("rank", "evaluate"):
        options = ["--labels", books[2], "--json"]
        expected = json.loads(cli(command, *books[:2], *options).stdout)
        assert json.loads(cli(command, *projects, *options, "--url", refine.url).stdout) == expected


def refused(result, cause):
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize("command", ["rank", "evaluate", "clean"])
@pytest.mark.parametrize(
    ("file", "text", "options", "cause"),
    [
        ("l.csv", None, [], "Cannot read l.csv"),
        ("l.csv", LEFT, ["--attribute", "name=title"], 'r.csv has no column "title"'),
        ("l.csv", LEFT, ["--id", "key"], 'l.csv has no column "key"'),
        ("l.csv", LEFT, ["--engine", "magic"], 'no engine "magic"'),
        ("l.csv", LEFT + "t1,Again,Here\n", [], 'repeats the id "t1"'),
        ("l.csv", LEFT + ",Nameless,Here\n", [], "row 5 has no id"),
        ("l.csv", "id,name\n", [], "has no rows"),
        ("y.csv", LABELS + "t9,t5,1\n", [], 'left_id "t9" is not in the table'),
        ("y.csv", LABELS + "t1,t5,0\n", [], "contradicts itself"),
        ("y.csv", LABELS.replace(",0", ",1"), [], "only matches"),
        ("y.csv", LABELS.replace(",0", ",maybe"), [], 'the label "maybe"'),
        ("y.csv", "left_id,right_id,label\n", [], "no labels"),
        ("y.csv", "a,b\n1,2\n", [], "It needs the columns"),
    ],
)
def test_bad_input_gets_one_clear_message_and_leaves_nothing(
    cli, write, tmp_path, command, file, text, options, cause
):
    write(file, text) if text else (tmp_path / file).unlink()
    refused(cli(command, *TASK, *options), cause)
    assert not list(tmp_path.glob("*.emclean"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["evaluate", *TASK], "Too few labels to judge"),
        (["rank", *TASK, "--measure", "psychic"], 'no measure "psychic"'),
        (["rank", *TASK, "--cleaned", "phone"], 'no attribute "phone"'),
        (["rank", *TASK, "--cost", "name=soon"], "not a valid float"),
        (["rank", *TASK, "--strategy", "luck"], 'no strategy "luck"'),
        (["clean", *TASK, "--budget", "nan"], "number of minutes"),
        (["clean", *TASK, "--url", "not an address"], "is not an address"),
        (["status", "--job", "nothing"], "no job in nothing"),
    ],
)
def test_bad_options_are_refused(cli, words, cause):
    refused(cli(*words), cause)


def test_a_missing_openrefine_project_or_port_is_named(cli, refine, monkeypatch, tmp_path):
    refused(cli("rank", "refine:absent", *TASK[1:], "--url", refine.url), 'no project "absent"')
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused(cli("clean", *TASK, "--port", port), f"Port {port} is taken")
        refused(cli("bridge", "--url", refine.url, "--port", port), f"Port {port} is taken")
    for words in (["bridge"], ["clean", *TASK]):
        refused(cli(*words, "--url", f"http://127.0.0.1:{port}"), "does not answer")
    monkeypatch.setenv("OPENREFINE_HOME", str(tmp_path))
    refused(cli("clean", *TASK), "OPENREFINE_HOME")
    assert not list(tmp_path.glob("*.emclean"))
