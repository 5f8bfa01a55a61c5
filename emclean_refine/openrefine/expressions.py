"""What can be told of an expression without running it: the columns it reads, and its reach."""

import re
from collections.abc import Callable

ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
# Strings and regular expressions are matched so that what stands inside them is passed over.
TOKEN = re.compile(
    rf"""(?P<own>\b(?:row|record)\s*\.\s*)?\bcells\s*
         (?:\[\s*(?P<index>{STRING})\s*\]|\.get\(\s*(?P<get>{STRING})\s*\)|\.(?P<field>\w+))
       | \bget\(\s*cells\s*,\s*(?P<function>{STRING})
       | ,\s*(?P<facet>{STRING})\s*,\s*(?P<counted>{STRING})\s*\)
       | {STRING}
       | [(,]\s*/(?:[^/\\]|\\.)+/""",
    re.VERBOSE | re.DOTALL,
)
# As in the duplicates facet: the expression to count is written out, and names no language.
PLAIN_COUNT = re.compile(
    rf"""facetCount\(\s*(?:(?:[\w.]|\(\))+\s*,\s*)?
         (?:"[\w.() ]*"|'[\w.() ]*')\s*,\s*{STRING}\s*\)""",
    re.VERBOSE,
)
LANGUAGE = re.compile(r"\s*(\w+):")
# Reads cells that it does not name, such as `cells[name]`.
ANY_COLUMN = re.compile(r"\bcolumnNames\b|\bcells\b(?!\s*(?:\.|\[\s*[\"']))")


def quote(text: str) -> str:
    """A GREL string. GREL has no \\u escape, so JSON's quoting would be wrong."""
    return f'"{text.translate(str.maketrans(ESCAPES))}"'


def _unquote(literal: str) -> str:
    plain = {"n": "\n", "r": "\r", "t": "\t"}
    return re.sub(r"\\(.)", lambda found: plain.get(found[1], found[1]), literal[1:-1])


def _code(expression: str) -> str:
    """The expression without its strings and regular expressions."""
    return TOKEN.sub(lambda found: "(" if found[0].startswith("(") else " ", expression)


def calls(expression: str, function: str) -> int:
    return len(re.findall(rf"\b{function}\s*\(", _code(expression)))


def language(expression: str) -> str:
    found = LANGUAGE.match(expression)
    return found[1].lower() if found and found[1].lower() != "gel" else "grel"


def map_columns(expression: str, rename: Callable[[str], str]) -> str:
    """The expression with each column that it names renamed."""
    crosses, counts = calls(expression, "cross"), calls(expression, "facetCount")

    def reference(found: re.Match[str]) -> str:
        groups = ["index", "get", "field", "function", *(["counted"] if counts else [])]
        group = next((name for name in groups if found[name]), None)
        # Behind `cross`, `.cells` are those of another project.
        foreign = crosses and not found["own"] and expression[: found.start()].endswith(".")
        if group is None or foreign:
            return found[0]
        old = found[group] if group == "field" else _unquote(found[group])
        if (new := rename(old)) == old:
            return found[0]
        before, after = (
            expression[found.start() : found.start(group)],
            expression[found.end(group) : found.end()],
        )
        return f"{before[:-1]}[{quote(new)}]" if group == "field" else before + quote(new) + after

    return TOKEN.sub(reference, expression)


def reads_any_column(expression: str) -> bool:
    return language(expression) != "grel" or bool(ANY_COLUMN.search(_code(expression)))


def reach(expression: str) -> str | None:
    """What the expression can do beyond reading its own table, if anything."""
    if (name := language(expression)) != "grel":
        return f"runs {name.title()} code"
    # `facetCount` runs a text as an expression, in any language. Words are counted wherever they
    # stand, so that this does not rest on telling strings from code as OpenRefine does.
    if expression.count("facetCount") > len(PLAIN_COUNT.findall(expression)):
        return "may run code through facetCount"
    return "reads another project" if calls(expression, "cross") else None
