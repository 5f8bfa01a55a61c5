import pytest

from emclean_refine.repairs import regex
from emclean_refine.repairs.primitives import Replace, Trim
from emclean_refine.repairs.rule import Rule
from tests.support import where

RULE = Rule("title", (Replace(r"\d+", "#"), Trim()))
OPERATION = RULE.operation(["id", "title"])


@pytest.mark.parametrize(
    "pattern",
    [
        ".",
        "a$",
        r"\bx",
        "a*",
        "a|",
        "(?:ab)+",
        "(a)|b",
        "(?:(a)b)?c",
        r"\p{L}",
        "[a&&b]",
        "a+?",
        "[b-a]",
        "(a",
        r"\uD83D",
    ],
)
def test_a_pattern_that_java_might_read_otherwise_is_refused(pattern):
    with pytest.raises(ValueError, match=r"differ|no regular expression"):
        regex.compiled(pattern)


def test_an_edited_expression_is_read_as_it_now_stands():
    edited = OPERATION | {"expression": OPERATION["expression"].replace('"#"', '"no."')}
    assert Rule.of(OPERATION) == RULE
    assert Rule.of(edited).chain[0] == Replace(r"\d+", "no.")


@pytest.mark.parametrize(
    "change",
    [
        {"expression": OPERATION["expression"].replace(".trim()", ".toUppercase().trim()")},
        {"expression": OPERATION["expression"].replace(r"\d+", ".+")},
        {"expression": OPERATION["expression"].replace('"#"', '"$3"')},
        {"expression": OPERATION["expression"].replace('"#"', r'"\u0041"')},
        {"expression": OPERATION["expression"] + ' + "!"'},
        {"expression": OPERATION["expression"].replace("grel:", "jython:")},
        {"engineConfig": where("title", "x")},
        {"repeat": True, "repeatCount": 5},
        {"op": "core/mass-edit"},
    ],
)
def test_anything_else_is_no_rule(change):
    assert Rule.of(OPERATION | change) is None
