import datetime as dt
import io
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from emclean_refine.files.reading import Reading, parse
from emclean_refine.files.records import as_text
from emclean_refine.model.errors import InputError

SAMPLES = Path(__file__).with_name("samples")
SHOPS = pd.DataFrame(
    {
        "id": [48200170001, 2],
        "name": ["Café Müller", "書庫"],
        "code": ["00731", None],
        "price": [19.9, 3.0],
        "added": [dt.datetime(2021, 3, 4), dt.datetime(2021, 3, 4, 5, 6, 7)],
    }
)
TEXT = """id,name,code,price,added
48200170001,Café Müller,00731,19.9,2021-03-04
2,書庫,,3,2021-03-04 05:06:07
"""
LINES = """{"id": 48200170001, "name": "Caf\\u00e9 Müller", "code": "00731", "price": 19.9, "added": "2021-03-04"}

{}
{"name": "書庫", "id": 2, "price": 3.0, "added": "2021-03-04 05:06:07"}
"""  # noqa: E501


def workbook():
    """The shops, off the corner of the third sheet, behind a hidden sheet and a cover."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        hidden, cover, sheet = (book.add_worksheet() for _ in range(3))
        for row in range(2):
            hidden.write_row(row, 0, ["look", "up"])
        cover.write_column(0, 0, ["Shops", "See the next sheet"])
        sheet.activate()
        hidden.hide()
        sheet.write(1, 1, "Shops in 2021")
        for at, (name, column) in enumerate(SHOPS.items(), 1):
            sheet.write_column(2, at, [name, *column.astype(object).where(column.notna(), None)])
        sheet.write_formula(4, 4, "=1+2", value=3)
    return content.getvalue()


BINARY = {
    "xlsx": workbook(),
    "xls": (SAMPLES / "shops.xls").read_bytes(),
    "ods": (SAMPLES / "shops.ods").read_bytes(),
    "parquet": SHOPS.set_axis([7, 3]).to_parquet(index=True),
}


@pytest.mark.parametrize("kind", [*BINARY, "jsonl", "frame"])
def test_every_format_gives_the_text_of_the_csv_whatever_its_name(kind):
    content = BINARY.get(kind, LINES.encode("utf-16"))
    table = as_text(SHOPS) if kind == "frame" else parse(content, "shops.csv", Reading())
    pd.testing.assert_frame_equal(table, parse(TEXT.encode(), "f", Reading()))


@pytest.mark.parametrize("kind", BINARY)
def test_a_file_cut_short_is_refused(kind):
    for length in (20, 600, len(BINARY[kind]) // 2):
        with pytest.raises(InputError, match="Cannot read f as"):
            parse(BINARY[kind][:length], "f", Reading())


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([1991, np.nan], ["1991", ""]),
        ([0.1 + 0.2, 1e-7, 1e21], ["0.3", "0.0000001", "1" + "0" * 21]),
        (np.array([0.1], np.float32), ["0.1"]),
        (pd.array([2**63 - 1, None], "Int64"), [str(2**63 - 1), ""]),
        ([True, False], ["true", "false"]),
        ([Decimal("12.50"), None], ["12.50", ""]),
        (pd.Categorical(["a", None]), ["a", ""]),
        (pd.to_datetime(["2021-03-04", None]), ["2021-03-04", ""]),
        (pd.to_datetime(["2021-03-04"], utc=True), ["2021-03-04 00:00:00+00:00"]),
        ([dt.timedelta(seconds=181), dt.timedelta(hours=-30)], ["0:03:01", "-30:00:00"]),
        ([["a", "é"], [], None], ['["a", "é"]', "", ""]),
        (["a\0b", "a\0c"], ["a\0b", "a\0c"]),
    ],
)
def test_values_from_python_and_from_parquet_are_the_same_text(column, expected):
    table = pd.DataFrame({"value": column, "other": "x"})
    assert as_text(table)["value"].tolist() == expected
    assert parse(table.to_parquet(), "f", Reading())["value"].tolist() == expected


def test_ids_kept_in_the_index_are_not_lost():
    indexed = SHOPS.set_index("id")
    for table in (as_text(indexed), parse(indexed.to_parquet(), "f", Reading())):
        assert table["id"].tolist() == ["48200170001", "2"]


def test_what_is_no_dataframe_is_refused():
    with pytest.raises(InputError, match="DataFrame, not str"):
        as_text("left.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1}\n{"a": \n', "line 2: Expecting value"),
        ('[{"a": 1}]', "line 1: this is not an object"),
        ('{"a": "\\ud800"}', "line 1: .*surrogates"),
        ("{}", "empty"),
    ],
)
def test_bad_json_lines_are_refused_with_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text.encode(), "f", Reading())
