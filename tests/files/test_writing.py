import zipfile

import pandas as pd
import pytest

from emclean_refine.files import writing
from emclean_refine.files.reading import Reading, read
from emclean_refine.model.errors import InputError

CELLS = [
    "=1+1",
    "{=SUM(A1)}",
    "00731",
    "48200170001",
    "http://example.invalid/a",
    'a,"b"\t;c',
    "two\nlines",
    "return\ralone",
    " 書庫\u00a0",
    "<r>rich</r>",
    "_x0041_",
    "NA",
    "",
]
TABLE = pd.DataFrame({"id": list(map(str, range(len(CELLS)))), "=name": CELLS}, dtype=object)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".XLSX", ".parquet", ".jsonl", ".txt"])
def test_what_is_written_reads_back_exactly(tmp_path, suffix):
    path = tmp_path / "new folder" / f"links{suffix}"
    writing.write(path, TABLE.assign(score=0.123456789012))
    assert read(path, Reading()).to_dict("list") == {
        **TABLE.to_dict("list"),
        "score": ["0.123456789012"] * len(CELLS),
    }
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_table_without_rows_keeps_its_header(tmp_path, suffix):
    writing.write(path := tmp_path / f"links{suffix}", TABLE[:0])
    assert read(path, Reading()).to_dict("list") == {"id": [], "=name": []}


def test_a_workbook_has_no_formula_or_link(tmp_path):
    writing.write(path := tmp_path / "links.xlsx", TABLE)
    with zipfile.ZipFile(path) as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "<f" not in sheet
    assert "<hyperlink" not in sheet


def test_a_cell_too_long_for_a_workbook_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="Write CSV or Parquet"):
        writing.write(tmp_path / "links.xlsx", pd.DataFrame({"a": ["x" * 32_768]}))
    assert not list(tmp_path.iterdir())


def test_an_input_is_refused_under_any_name(write, tmp_path):
    source = write("left.csv", "a\n1\n")
    (link := tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(InputError, match="one of the inputs"):
        writing.require_output(link, [None, "refine:shops", source])
    with pytest.raises(InputError, match=r"\.xlsx"):
        writing.require_output(tmp_path / "links.ods", [])


def test_a_failed_write_leaves_the_old_file_and_no_draft(write, tmp_path):
    path = write("links.csv", "old")

    def fill_the_disk():
        with writing.replacing(path) as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        fill_the_disk()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_is_no_file_to_write(tmp_path):
    with pytest.raises(InputError, match="Cannot write"):
        writing.require_output(tmp_path, [])
    with pytest.raises(InputError, match="Cannot write"):
        writing.write_text(tmp_path, "text")
