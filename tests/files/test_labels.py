import pytest

from emclean_refine.files.labels import check
from emclean_refine.files.reading import Reading, parse
from emclean_refine.model.errors import InputError


def labels(text, right=("x", "y"), **options):
    return check(parse(text.encode(), "f", Reading()), "f", ["a", "b"], right, **options)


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
