"""The operations that OpenRefine 3.9 and 3.10 added, as their source spells them."""

import pytest

from emclean_refine.openrefine import operations
from emclean_refine.recipes.layout import Layout
from emclean_refine.recipes.plan import Plan


@pytest.mark.parametrize(
    ("operation", "columns"),
    [
        ({"op": "core/column-move-left", "columnName": "c"}, "acbde"),
        ({"op": "core/column-move-right", "columnName": "c"}, "abdce"),
        ({"op": "core/column-move-first", "columnName": "c"}, "cabde"),
        ({"op": "core/column-move-last", "columnName": "c"}, "abdec"),
        ({"op": "core/column-multi-removal", "columnNames": ["c"]}, "abde"),
        ({"op": "core/row-duplicate-removal", "criteria": ["c"]}, "abcde"),
    ],
)
def test_newer_operations_are_followed_and_need_no_trust(operation, columns):
    layout = Layout("abcde")
    layout.apply(operation)
    assert "".join(layout.columns) == columns
    assert (operations.needs(operation), operations.reach(operation)) == (["c"], None)


def test_the_index_of_added_rows_is_no_place_among_the_columns():
    addition = {"op": "core/row-addition", "addedRows": [], "index": 50}
    assert (
        Layout("ab").without(addition, ["a"]) == Plan().fitted("left", addition, "ab") == addition
    )
