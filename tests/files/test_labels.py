import pytest
from hypothesis import given
from hypothesis import strategies as st

from emclean_refine.files.labels import check, pairs
from emclean_refine.files.reading import Reading, parse
from emclean_refine.model.errors import InputError


def labels(text, right=("x", "y"), reader=check, **options):
    return reader(parse(text.encode(), "f", Reading()), "f", ["a", "b"], right, **options)


def test_spellings_and_repeats_give_each_pair_once():
    found = labels("Left ID,right_id,LABEL\nb,y,no\n a ,x,TRUE\na,x,1\n")
    assert found.to_numpy().tolist() == [["a", "x", True, False], ["b", "y", False, False]]


def test_test_rows_are_not_even_read():
    text = "left_id,right_id,label,split\na,x,1,train\nnobody,y,?,test\n"
    assert labels(text)["left_id"].tolist() == ["a"]
    with pytest.raises(InputError):
        labels(text, with_test=True)


def test_a_pair_listed_for_training_and_testing_is_never_trained_on():
    text = "left_id,right_id,label,split\na,x,1,test\na,x,1,train\n"
    assert labels(text, with_test=True)["test"].tolist() == [True]


@pytest.mark.parametrize(("rows", "cause"), [("a,b,1\nb,a,0", "contradicts"), ("a,a,1", "itself")])
def test_within_one_table_a_pair_has_no_direction(rows, cause):
    with pytest.raises(InputError, match=cause):
        labels(f"left_id,right_id,label\n{rows}\n", right=None)


@pytest.mark.parametrize(
    "text",
    [
        "#key=_id\n#fk_ltable=ltable_id\n_id,ltable_id,rtable_id,ltable_name,gold\n0,a,x,Mill,1\n",
        "ltable.ID,rtable.ID,Gold \na,x,1.0\n",
        "left_id;right_id;label\na;x;1,0\nb;y; Unsure\ngone;y;unsure\na;x;unsure\n",
    ],
)
def test_magellans_names_are_read_and_unsure_rows_left_out(text):
    assert labels(text).to_numpy().tolist() == [["a", "x", True, False]]


@pytest.mark.parametrize(
    ("written", "own"), [("12.0", "12"), ("12,0", "12"), ("1.2E+01", "12"), ("731", "00731")]
)
def test_an_id_that_a_spreadsheet_rewrote_finds_its_record(written, own):
    found = labels(f"left_id;right_id;label\na;{written};1\n", ["12", "00731", "x"])
    assert found["right_id"].tolist() == [own]


@pytest.mark.parametrize("written", ["7.0", "4.82E+10", "12.5", "12,000", ""])
def test_an_id_that_lost_digits_or_fits_two_records_is_refused(written):
    with pytest.raises(InputError, match="is not in the table"):
        labels(f"left_id;right_id;label\na;{written};1\n", ["7", "07", "12", "48200000000"])


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match='no column "label"'):
        labels("left_id,right_id\na,x\n")


def test_pairs_keep_their_order_without_repeats_or_labels():
    found = labels("left_id,right_id,label\nb,y,?\na,x,\nb,y,1\n", reader=pairs)
    assert found.to_numpy().tolist() == [["b", "y"], ["a", "x"]]
    within = labels("left_id,right_id\nb,a\na,b\n", None, pairs)
    assert within.to_numpy().tolist() == [["b", "a"]]
    with pytest.raises(InputError, match='right_id "z" is not in the table'):
        labels("left_id,right_id\na,z\n", reader=pairs)


@given(
    st.dictionaries(st.tuples(st.sampled_from("ab"), st.integers(0, 9)), st.booleans()),
    st.sampled_from(["left_id,right_id,label", "LTABLE.ID,rtable_id,gold"]),
    st.sampled_from(",;\t"),
    st.sampled_from([("0", "1"), ("No", "YES"), ("0.0", "1.0"), ("FALSE", "true")]),
    st.sampled_from(["{}", "{}.0", " {} ", "00{}"]),
)
def test_labels_mean_the_same_however_they_are_spelled(truth, names, separator, words, form):
    rows = [f"{a},{form.format(b)},{words[label]}" for (a, b), label in truth.items()]
    text = "\n".join([names, *rows, *rows[:2]]).replace(",", separator)
    found = labels(text, list("0123456789")).to_numpy().tolist()
    assert found == sorted([a, str(b), label, False] for (a, b), label in truth.items())


CELLS = [
    "a",
    "b",
    "x",
    "7",
    "7.0",
    "1",
    "0",
    "unsure",
    "test",
    "",
    " ",
    '"',
    "NaN",
    "1E+99",
    "\u0667",
]


@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=5).map(",".join), max_size=3),
    st.sampled_from([None, ("x", "7")]),
    st.sampled_from([check, pairs]),
)
def test_any_rows_give_known_pairs_once_each_or_a_message(rows, right, reader):
    try:
        found = labels("\n".join(["left_id,right_id,label,split", *rows]), right, reader)
    except InputError:
        return
    assert set(found["left_id"]) <= {"a", "b"}
    assert set(found["right_id"]) <= set(right or "ab")
    assert not found.duplicated(["left_id", "right_id"]).any()
