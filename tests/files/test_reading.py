import pytest

from emclean_refine.files.reading import Reading, parse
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
    content = "name\nЖуков\n".encode("cp1251")
    assert parse(content, "f", Reading("cp1251"))["name"].tolist() == ["Жуков"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n1,2,3\n", "line 3: 3 cells under a header of 2"),
        (b'a,b\n1,"never closed\n2,x\n', "quotation mark"),
        (b"a,a\n1,2\n", 'more than one column named "a"'),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00", "not text"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        parse(content, "f", Reading())
