"""The fixture is a job as the first release stored it. It is never made anew."""

import contextlib
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from emclean_refine.openrefine.client import Client
from emclean_refine.store.database import FILE, FORMAT, Store
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.measuring import Measurer
from emclean_refine.workflow.summary import summary

FIXTURE = Path(__file__).parents[1] / "fixtures" / "job-format-1"
OUTPUTS = {"recipe": "json", "report": "html", "export-labels": "csv"}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "job")


def test_every_command_reads_a_job_of_format_1(folder, cli, tmp_path):
    status = json.loads(cli("status", "--job", folder, "--json").stdout)
    assert [(step["kind"], step["state"]) for step in status["steps"]] == [
        *[("operation", "kept")] * 2,
        ("operation", "rolled back"),
        ("edit", "kept"),
        ("rollback", None),
        ("operation", "kept"),
        ("rollback", None),
        ("reversal", None),
        ("operation", "undone"),
        ("undo", None),
    ]
    assert [turn["verdict"] for turn in status["rounds"]] == ["solution", "skipped", "cleaning"]
    assert status["f1"] > status["f1_start"] + 0.05
    assert "title" in cli("status", "--job", folder).stdout

    cli("export-labels", "--job", folder, "--out", "labels.csv")
    labels = pd.read_csv(tmp_path / "labels.csv")["label"]
    assert labels.value_counts().to_dict() == {"0": 231, "1": 135, "unsure": 1}
    cli("recipe", "--job", folder, "--out", "recipe.json")
    recipe = json.loads((tmp_path / "recipe.json").read_text("utf-8"))
    assert [step["table"] for step in recipe["steps"]] == ["left", "right", "right", "left"]
    cli("report", "--job", folder, "--out", "report.html")
    assert "value.toUppercase()" in (tmp_path / "report.html").read_text("utf-8")


def test_its_tables_are_all_there_and_it_is_measured_again(folder):
    with contextlib.closing(Store.existing(folder)) as store:
        store.set(standing=None)
        job = Job(store, Client(store.read().setup.url))
        assert {len(job.tables(snapshot).left) for snapshot in job.ledger.snapshots} == {240}
        assert job.version("right").columns["author"][0] == "Größe, 書庫"
        Measurer(job).catch_up()
    status = summary(job.ledger)
    assert (status["problem"], status["evaluation"]["pairs"]) == (None, 366)


def test_a_newer_format_is_refused_by_every_command_and_left_as_it_is(folder, cli, books):
    with contextlib.closing(Store(folder)) as store:
        store.sql(f"PRAGMA user_version = {FORMAT + 1}")
    content = (folder / FILE).read_bytes()
    writers = ([name, "--out", f"out.{ending}"] for name, ending in OUTPUTS.items())
    for words in (["status"], ["clean", *books[:2]], *writers):
        result = cli(*words, "--job", folder)
        assert (result.exit_code, "Upgrade emclean-refine" in result.stderr) == (2, True)
    assert (folder / FILE).read_bytes() == content
