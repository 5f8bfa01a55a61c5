import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emclean_refine.files.reading import Reading, parse, read
from emclean_refine.model.errors import InputError

TEXT = 'id,name,code\n1,"Café Müller, Köln",00731\n2,NA, x \n'
ROWS = [["1", "Café Müller, Köln", "00731"], ["2", "NA", " x "]]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "\n\n,,\n").encode(),
        TEXT.replace("\n", ",,\n").encode(),
        TEXT.replace("id,name", " id , name").encode(),
        "id;name;code\n1;Café Müller, Köln;00731\n2;NA; x \n".encode(),
        "id\tname\tcode\n1\tCafé Müller, Köln\t00731\n2\tNA\t x ".encode("utf-16"),
        "sep=:\r\nid:name:code\n1:Café Müller, Köln:00731\n2:NA: x \n".encode("utf-8-sig"),
        'id, name, code\n1, "Café Müller, Köln", 00731\n2, NA, " x "\n'.encode(),
        *(
            (above + TEXT).encode()
            for above in [
                "#key=id\n#ltable=POINTER\n",
                "# Exported: 2020-06-27\n# Source: till, back office\n",
                "Shops\n",
                "Shops; cafés | bars\n\n",
                "Shops,,\n,,\n",
                "Shops, March 2024\n\n",
                "Shops\nExported,2024-03-01\n\n",
                "Details,,Values\n",
                "\n" * 500,
            ]
        ),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    table = parse(content, "f", Reading())
    assert list(table.columns) == ["id", "name", "code"]
    assert table.to_numpy().tolist() == ROWS


def test_tabs_win_over_notes_full_of_commas_and_an_explicit_separator_wins():
    content = ("id\tnotes, long\n" + "".join(f"{n}\t{'a, ' * 300}\n" for n in range(5))).encode()
    assert parse(content, "f", Reading()).shape == (5, 2)
    assert parse(content, "f", Reading(separator=";")).shape == (5, 1)


def test_a_named_encoding_overrules():
    content = "\n".join(["name", "Жуков"]).encode("cp1251")
    assert parse(content, "f", Reading("cp1251"))["name"].tolist() == ["Жуков"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n1,2,3\n", "line 3: 3 cells under a header of 2"),
        (b'a,b\n1,"never closed\n2,x\n', "quotation mark"),
        (b"#key=a\na,b\n" + b"1,2\n" * 500 + b"1,2,3\n", "line 503: 3 cells"),
        (b'a,b\n1,"Weird" Al\n', "line 2: a quoted cell goes on"),
        (b"Shops\nname,town\nMill,Ely\n", "line 2: 2 cells under a header of 1"),
        (b"Shops,\nname,town\nMill,Ely\n", 'line 1: "Shops" is alone above 2 columns'),
        (b"<!DOCTYPE html><table>", "web page"),
        (TEXT.encode("utf-16-le").replace(b"\xe9", b"\x00\xd8\x00"), "not text"),
        (b"a,a\n1,2\n", 'more than one column named "a"'),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00", "not text"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        parse(content, "f", Reading())


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        (",name,town\n0,Mill,Ely\n1,Oak,Rye\n", ["Column 1", "name", "town"], 2),
        ("id,,town\n\n1,Mill,Ely\n2,Oak,Rye\n", ["id", "Column 2", "town"], 2),
        ("name,town,\nMill,Ely,shut\nOak,Rye,\n", ["name", "town", "Column 3"], 2),
        ("#,name\n1,Mill\n#2,Oak\n", ["#", "name"], 2),
        ("authors\nLee; Wu\nKay; Orr\nFox\n", ["authors"], 3),
        ("name\nSmith, John, Jr\nDoe, Jane, Dr\n", ["name"], 2),
        ("name;price\nMill;1,5\nOak;2,5\n", ["name", "price"], 2),
        ("Shops\nland,2019,2020\nPeru,1,2\n", ["land", "2019", "2020"], 1),
        ("id,name,town\n1\n2,Oak\x00\n", ["id", "name", "town"], 2),
        ("id,name\n", ["id", "name"], 0),
    ],
)
def test_no_header_is_taken_for_a_title_nor_a_record_for_a_header(text, columns, rows):
    table = parse(text.encode(), "f", Reading())
    assert (list(table.columns), len(table)) == (columns, rows)


@pytest.mark.parametrize("cell", ["€5", "©™", "CafÃ©", "👨‍💻 ✅", "書庫", "encoding: cp1252 é"])
def test_valid_utf8_is_utf8_however_messy(cell):
    assert list(parse(f"{cell}\n{cell}\n".encode(), "f", Reading())[cell]) == [cell]


def test_one_accent_at_the_end_of_a_large_file_settles_its_encoding():
    content = ("name\n" + ("x" * 1000 + "\n") * 11_000 + "Café\n").encode("cp1252")
    assert parse(content, "f", Reading())["name"].iloc[-1] == "Café"


def test_cells_are_python_strings_and_repeats_share_one():
    table = parse(b"id,town\n" + b"1,Orlet Vale\n" * 10_000, "f", Reading())
    assert list(table.dtypes) == [object, object]
    assert len({id(cell) for cell in table["town"]}) == 1


def test_a_missing_file_and_a_wrong_encoding_are_named(write, tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*gone\.csv"):
        read(tmp_path / "gone.csv", Reading())
    for encoding in ("ascii", "klingon"):
        with pytest.raises(InputError, match=f"as {encoding}"):
            read(write("f.csv", TEXT), Reading(encoding))


@given(
    st.lists(st.lists(st.text('ab1 ,;|\t"\r\né書#'), min_size=2, max_size=2), max_size=8),
    st.sampled_from(",;\t|"),
)
def test_whatever_the_csv_module_writes_comes_back_exactly(cells, separator):
    rows = [[str(at), *row] for at, row in enumerate(cells)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["id", "a", "b"], *rows])
    assert parse(text.getvalue().encode(), "f", Reading()).to_numpy().tolist() == rows


PIECES = [*(bytes([b]) for b in b'a1 ,;\t"\r\n#={}[\0\xe9\xff'), b"sep=", b"PAR1", b"PK\3\4"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join))
def test_any_bytes_give_a_table_of_text_or_a_message(content):
    try:
        table = parse(content, "f", Reading())
    except InputError:
        return
    assert table.columns.is_unique
    assert all(type(cell) is str for cell in table.to_numpy().flat)
