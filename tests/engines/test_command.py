import shlex
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest

import emclean_refine
from emclean_refine.engines.command import Command
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Pairs, Tables
from tests.support import until

LEFT = pd.DataFrame({"name": ["=1+1", "Oak"], "own": "x"}, ["007", "b"], dtype=object)
RIGHT = pd.DataFrame({"title": ["書庫", ""]}, ["x", "y"], dtype=object)
TABLES = Tables(LEFT, RIGHT, (Attribute("name", "title"),))
PAIRS = Pairs(np.array([0, 0, 1]), np.array([0, 1, 1]))
HEADER = "left_id,right_id,score\n"


def line(code, *words):
    start = "import os, sys, pathlib, time; folder = pathlib.Path(sys.argv[-1]); "
    return shlex.join([sys.executable, "-c", start + code, *words])


def answering(text):
    return line(f"(folder / 'scores.csv').write_text({text!r})")


def ask(command):
    return Command(command).prepare(TABLES, PAIRS, 7)(np.array([0]), np.array([True]), np.r_[1:3])


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_program_gets_tables_training_labels_pairs_and_seed_and_no_shell(tmp_path):
    code = (
        f"import shutil; shutil.copytree(folder, {str(tmp_path / 'seen')!r}); "
        "assert (os.environ['EMCLEAN_SEED'], sys.argv[1:-1]) == ('7', ['$HOME', '#', '--in']); "
        f"(folder / 'scores.csv').write_text({HEADER + 'b,y,0.25'!r})"
    )
    assert ask(line(code) + " $HOME # --in").tolist() == [0, 0.25]
    assert {path.name: path.read_text("utf-8") for path in (tmp_path / "seen").iterdir()} == {
        "left.csv": "id,name\n007,=1+1\nb,Oak\n",
        "right.csv": "id,name\nx,書庫\ny,\n",
        "labels.csv": "left_id,right_id,label\n007,x,1\n",
        "pairs.csv": "left_id,right_id\n007,y\nb,y\n",
    }


def test_within_one_table_a_pair_may_come_back_either_way_round():
    matcher = Command(answering(HEADER + "b,007,1")).prepare(
        Tables(LEFT, LEFT, (Attribute("name", "name"),)), PAIRS[1:2], 0
    )
    assert matcher(np.arange(0), np.zeros(0, bool), np.arange(1)).tolist() == [1]


def test_a_program_that_takes_no_labels_runs_once_for_all_folds(frames, tmp_path):
    runs = tmp_path / "runs"
    code = (
        f"open({str(runs)!r}, 'a').write((folder / 'labels.csv').read_text()); "
        f"(folder / 'scores.csv').write_text({HEADER!r})"
    )
    emclean_refine.evaluate(*frames, engine=f"command:--no-labels {line(code)}")
    assert runs.read_text() == "left_id,right_id,label\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (line("sys.exit('out of ' + 'licences')"), "exit code 1. It printed:\nout of licences"),
        (line("print('x' * 10**6, 'done')"), "wrote no scores.csv .*\nx{2000,3000} done$"),
        (line("input()"), "EOFError"),
        (answering(""), "scores.csv is empty"),
        (answering("a,b\n"), "needs the columns left_id, right_id and score"),
        (answering(HEADER + "b,y,12"), 'the pair "b", "y" the score "12"'),
        (answering(HEADER + "b,y,nan"), 'the score "nan"'),
        (answering(HEADER + "7,y,1"), '"7", "y", which is not in the tables'),
        ("", "is written command:"),
        ("'python", "No closing quotation"),
        ("--timeout soon python", "'soon' is not a valid float"),
        ("--timeout 0 python", "seconds above 0"),
        ("--in no-such-folder python", "no such folder"),
        ("./no-such-program", '"./no-such-program" is not there'),
    ],
    ids=range(14),
)
def test_a_failure_is_explained(command, cause):
    with pytest.raises(InputError, match=cause):
        ask(command)


def lingering(file):
    """A program that starts a child, notes the child's id, and waits."""
    return line(
        "import subprocess; "
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']); "
        f"print('still thinking', flush=True); print(child.pid, file=open({str(file)!r}, 'w')); "
        "time.sleep(60)"
    )


def test_a_slow_program_is_stopped_with_its_children(tmp_path):
    start = time.monotonic()
    with pytest.raises(InputError, match=r"more than 2 s.*--timeout.*\nstill thinking"):
        ask(f"--timeout 2 {lingering(tmp_path / 'pid')}")
    assert time.monotonic() - start < 20
    assert until(lambda: gone(int((tmp_path / "pid").read_text())), 10)


LEAVING = """
import pathlib, shlex, sys, threading, time
from emclean_refine.engines.program import Program

program, file = Program(shlex.split(sys.argv[1]), pathlib.Path(), 60), pathlib.Path(sys.argv[2])
threading.Thread(target=program.run, args=("", {}), daemon=True).start()
while not (file.exists() and file.read_text()):
    time.sleep(0.05)
"""


def test_no_program_outlives_a_job_that_ends_while_it_runs(tmp_path):
    file = tmp_path / "pid"
    subprocess.run([sys.executable, "-c", LEAVING, lingering(file), file], check=True, timeout=30)
    assert until(lambda: gone(int(file.read_text())), 10)
