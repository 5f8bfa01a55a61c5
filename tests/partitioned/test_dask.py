"""A real scheduler and two worker processes, on loopback."""

import contextlib
import json
import subprocess
import sys

import distributed
import numpy as np
import pandas as pd
import pytest

from tests.people import invent, labelled, linked, slipped
from tests.support import until

LEFT, RIGHT, TRUTH = linked(900, 600)
# Only the first partition shows that the day comes first.
RIGHT = RIGHT.assign(
    born=RIGHT["born"].str.replace(r"(\d{4})-(\d\d)-(\d\d)", r"\3/\2/\1", regex=True)
)
RIGHT = RIGHT.sort_values("born", ascending=False)


class Cluster:
    def __init__(self, folder, stack):
        self._stack, self._file = stack, folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        until(lambda: self._file.exists() and self._file.read_text().endswith("}"))
        self.address = json.loads(self._file.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))
        self.workers = {}

    def _start(self, kind, *words):
        words += "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", self._file
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *words]
        process = self._stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        self._stack.callback(process.kill)
        return process

    def fill(self):
        for name in {"a", "b"} - {n for n, p in self.workers.items() if p.poll() is None}:
            words = "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"
            self.workers[name] = self._start("worker", "--name", name, *words)
        self.client.wait_for_workers(2)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("dask"), stack)


@pytest.fixture
def cluster(running):
    running.fill()
    return running


@pytest.fixture
def split(tmp_path):
    def to_folder(name, table, ending):
        (tmp_path / name).mkdir()
        (tmp_path / name / "_SUCCESS").touch()
        for at, rows in zip((1, 2, 10), np.array_split(range(len(table)), 3), strict=True):
            path = tmp_path / name / f"part.{at}.{ending}"
            getattr(table.iloc[rows], f"to_{ending}")(path, index=False)
        getattr(table[:0], f"to_{ending}")(path.with_stem("part.0"), index=False)
        return name

    return to_folder


def same_links(first, second):
    one, other = pd.read_csv(first), pd.read_csv(second)
    assert len(one) > 100
    pd.testing.assert_frame_equal(one, other, atol=0.002)


def test_partitions_give_the_local_links_even_when_a_worker_is_killed(
    cli, cluster, split, write, spawn, tmp_path
):
    cli("match", write("l.csv", LEFT), write("r.csv", RIGHT), "--out", "local.csv")
    folders = split("l", LEFT, "parquet"), split("r", RIGHT, "csv")
    cli("match", *folders, "--out", "folders.csv")
    assert (tmp_path / "folders.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
    assert cli("match", *folders, "--out", "d.csv", "--scheduler", cluster.address).exit_code == 0
    same_links(tmp_path / "local.csv", tmp_path / "d.csv")

    run = spawn("match", *folders, "--out", "killed.csv", "--scheduler", cluster.address)
    names = {
        address: about["name"]
        for address, about in cluster.client.scheduler_info()["workers"].items()
    }
    [holder, *_] = until(
        lambda: [a for key, own in cluster.client.who_has().items() if "survey" in key for a in own]
    )
    cluster.workers[names[holder]].kill()
    assert not (tmp_path / "killed.csv").exists()
    assert run.process.wait(200) == 0, run.stderr
    same_links(tmp_path / "local.csv", tmp_path / "killed.csv")


def test_one_table_with_copies_labels_and_no_ids(cli, cluster, split, write, tmp_path):
    people = invent(300)
    table = pd.concat([people, slipped(people[:120]), people[:5]]).drop(columns="id")
    labels = write("y.csv", pd.concat([labelled([(7, 307)], 0), labelled([(200, 201)], 1)]))
    words = "match", split("t", table, "csv"), "--labels", labels, "--explain"
    cli(*words, "--out", "local.csv")
    assert cli(*words, "--out", "d.csv", "--scheduler", cluster.address).exit_code == 0
    same_links(tmp_path / "local.csv", tmp_path / "d.csv")


def test_repairs_replay_to_the_same_files(cli, cluster, split, books, frames, tmp_path):
    cli("suggest", *books[:2], "--labels", books[2], "--out", "recipe.json")
    cli("replay", "recipe.json", *books[:2], "--out", "local")
    folders = split("l", frames[0], "csv"), split("r", frames[1], "parquet")
    result = cli("replay", "recipe.json", *folders, "--out", "d", "--scheduler", cluster.address)
    assert result.exit_code == 0, result.stderr
    ours, local = (
        {p.name: p.read_bytes() for p in (tmp_path / n).iterdir()} for n in ("d", "local")
    )
    assert ours == local
    assert not pd.read_csv(tmp_path / "d/right.csv", dtype=str, keep_default_na=False).equals(
        frames[1]
    )


def test_replay_reads_files_as_the_recipe_says(cli, cluster, books, write, tmp_path):
    cli("suggest", *books[:2], "--labels", books[2], "--tries", 0, "--out", "recipe.json")
    recipe = json.loads((tmp_path / "recipe.json").read_text()) | {"steps": []}
    recipe["tables"]["left"]["reading"] = {"encoding": "cp1251"}
    files = write("r.json", json.dumps(recipe)), write("t.csv", "id,a\n1,Жук\n".encode("cp1251"))
    cli("replay", *files, "--out", "d", "--scheduler", cluster.address)
    assert "Жук" in (tmp_path / "d/left.csv").read_text("utf-8")


def test_bad_input_is_named(cli, cluster, split, write):
    def refusal(*words):
        result = cli("match", "l", "--out", "o.csv", "--scheduler", cluster.address, *words)
        assert result.exit_code == 2
        return result.stderr

    split("l", LEFT, "csv")
    assert "gives links" in refusal("--shape", "joined")
    assert "part of the table" in refusal("--out", "l/o.csv")
    write("l/part.11.csv", LEFT[:1])
    assert "repeats the id" in refusal()
    write("l/part.11.csv", "id,other\n1,2\n")
    assert "part.11.csv has the columns" in refusal()
