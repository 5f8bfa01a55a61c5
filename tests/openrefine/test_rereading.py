import pandas as pd
import pytest

from emclean_refine.openrefine import rereading
from tests.support import AWKWARD, MARKUP, Project

TEXTS = [" padded ", "", 'a "b"\n\\', MARKUP, "書庫😀", "0", "null"]


@pytest.fixture
def project(refine):
    table = pd.DataFrame({"text": TEXTS, "other": "x", AWKWARD: "y", "}}${a}": "z"})
    return Project(refine, refine.create("reread", table))


def reread(project, before):
    return rereading.read(project.client, project.id, {before.history.head: before.columns}.get)


def test_only_the_changed_columns_are_read(project):
    before = project.client.read(project.id)
    project.transform("text", 'value + " "')
    project.edit(2, "text", "")
    project.star(0)
    project.add_column("new", "text", "value.trim()")
    sheet = reread(project, before)
    assert sheet == project.client.read(project.id)
    assert sheet.columns["other"] is before.columns["other"]


@pytest.mark.parametrize(
    ("column", "expression"),
    [
        ("text", "value.length()"),
        ("text", '"2020-01-02".toDate()'),
        ("text", "false"),
        (AWKWARD, '"new"'),
        ("}}${a}", '"new"'),
    ],
)
def test_other_cells_and_names_come_out_as_in_a_whole_read(project, column, expression):
    before = project.client.read(project.id)
    project.transform(column, expression)
    assert reread(project, before) == project.client.read(project.id)


def test_errors_and_moved_rows_do_too(project):
    before = project.client.read(project.id)
    details = {"expression": "grel:value.toNumber().toString()", "onError": "store-error"}
    project.do("text-transform", columnName="text", **details)
    assert reread(project, before) == project.client.read(project.id)
    project.undo()
    project.sort("text")
    assert reread(project, before) == project.client.read(project.id)


def test_half_a_character_does_not_stop_matching(open_job):
    session = open_job()
    session.left.transform("author", 'value + "😀".substring(0, 1)')
    assert session.poll()["steps"][0]["f1_after"] > 0.5
