import pytest

from emclean_refine.openrefine import expressions


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("cells.town.value", 'cells["x\\"y"].value'),
        ("row.record.cells[ 'town' ].value", 'row.record.cells[ "x\\"y" ].value'),
        ('cells.get("town") + get(cells, "town")', 'cells.get("x\\"y") + get(cells, "x\\"y")'),
        ("facetCount(value, 'value', 'town')", 'facetCount(value, \'value\', "x\\"y")'),
        (
            'value.replace(/"/, "") + cells.town.value',
            'value.replace(/"/, "") + cells["x\\"y"].value',
        ),
        ('replace(value, "cells.town", "town")', None),
        ('cell.cross("other", "town")[0].cells["town"].value', None),
    ],
)
def test_columns_are_found_in_code_and_not_in_text(before, after):
    renamed = expressions.map_columns(before, lambda name: {"town": 'x"y'}[name])
    assert renamed == (after or before)


@pytest.mark.parametrize(
    ("expression", "reach"),
    [
        ("grel:value.trim()", None),
        ('"jython: cross(" + value', None),
        ("facetCount(value, 'value', 'a: b') > 1", None),
        ("Jython:return value", "runs Jython code"),
        ("clojure:value", "runs Clojure code"),
        ('facetCount(value, "jython:return 1", "a")', "may run code through facetCount"),
        ('facetCount(value, cells.a.value, "a")', "may run code through facetCount"),
        ('cell.cross("other", "a")', "reads another project"),
    ],
)
def test_what_reaches_beyond_its_table_is_named(expression, reach):
    assert expressions.reach(expression) == reach
