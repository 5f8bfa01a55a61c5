import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emclean_refine.model.errors import RefineError
from emclean_refine.openrefine import client as client_module
from emclean_refine.openrefine import operations
from emclean_refine.openrefine.client import Client
from tests.support import AWKWARD, MARKUP, Project


@pytest.fixture(scope="module")
def pair(refine):
    return Project(refine, refine.create("pair", pd.DataFrame({"id": ["1", "2"], "v": ["a", "b"]})))


def test_text_makes_the_round_trip_exactly(refine, monkeypatch):
    monkeypatch.setattr(client_module, "PAGE", 2)
    table = pd.DataFrame({AWKWARD: [MARKUP, " 007 ", "a\nb\\", "", '"書庫", 😀']}, dtype=object)
    project = refine.create("Größe 書庫", table)
    assert refine.find("Größe 書庫") == refine.find(str(project)) == (project, "Größe 書庫")
    assert refine.read(project).text().equals(table)


def test_line_ends_are_the_same_on_every_release(refine):
    project = refine.create("lines", pd.DataFrame({"a\rb": ["c\r\nd", "e\rf"]}))
    assert refine.read(project).columns == {"a\nb": ["c\nd", "e\nf"]}


def test_an_expired_token_is_renewed(refine, pair):
    client = Client(refine.url)
    client._token = "expired"
    assert client.read(pair.id).rows == 2


def test_errors_sent_as_200_and_skipped_operations_are_errors(refine, pair):
    with pytest.raises(RefineError, match="refused edit-one-cell"):
        refine.post("edit-one-cell", pair.id, row=99, cell=0, value="x", type="text")
    with pytest.raises(RefineError, match=r"skipped|refused"):
        pair.transform("no such column", "value")
    with pytest.raises(RefineError, match="no project 123"):
        refine.history(123)


def test_a_read_that_overlaps_a_change_is_made_again(refine, pair):
    class Interrupted(Client):
        torn = False

        def select(self, project, engine):
            rows = super().select(project, engine)
            if not self.torn:
                self.torn = pair.transform("v", '"changed"')
            return rows

    sheet = Interrupted(refine.url).read(pair.id)
    assert sheet.columns["v"] == ["changed", "changed"]
    assert sheet.history == pair.history()


def test_two_projects_of_one_name_must_be_told_apart(refine):
    for _ in range(2):
        refine.create("twin", pd.DataFrame({"a": ["1"]}))
    with pytest.raises(RefineError, match="Name one by its id"):
        refine.find("twin")


@settings(max_examples=40)
@given(st.text("\"'\\/\n\r\t u0é書😀$", min_size=1))
def test_quoted_text_stays_text_in_grel(pair, text):
    pair.transform("v", operations.quote(text))
    assert pair.cells()["v"] == [text, text]


def test_cells_of_every_type_are_set_even_past_the_form_limit(refine):
    cells = [
        None,
        "",
        5,
        2.5,
        True,
        {"v": "2020-01-02T00:00:00Z", "t": "date"},
        *["書" * 400] * 994,
    ]
    ids = list(map(str, range(len(cells))))
    project = Project(refine, refine.create("types", pd.DataFrame({AWKWARD: ids, "v": "old"})))
    for operation in operations.set_cells(
        "v", operations.cell_value(AWKWARD), dict(zip(ids, cells, strict=True))
    ):
        refine.apply(project.id, operation)
    assert project.cells()["v"] == cells
