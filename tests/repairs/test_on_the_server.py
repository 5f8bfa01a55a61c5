"""Each primitive's GREL, run by the real OpenRefine, gives what its Python gives."""

import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from emclean_refine.openrefine.operations import quote
from emclean_refine.proposals import catalogue, tidying
from emclean_refine.repairs import regex
from emclean_refine.repairs.primitives import PICKS, SPACES, Find, Lower, Replace, Swap, Trim, run
from emclean_refine.repairs.rule import Rule
from tests.support import AWKWARD, MARKUP, Project

TRICKY = (
    SPACES
    + "\x1c\x1f\u200b\ufeff\u03a3\u03c2\u0130\xdf\u212a\u0663\uff5e😀\"'\\/$&|~^-[](){}.,*+?aAbk019"
)
PIECES = ["[x]", "(y z)", " - ", "May 5, 14", "31/01/1999", "$1,234.50", "AB-1200x", "16gb", "007"]
# Characters that Unicode had by 2002: Java and Python know different amounts of the newest.
OLD = st.characters(max_codepoint=0xD7A3, min_codepoint=1).filter(
    lambda c: (
        not "\u2c00" <= c < "\u2e00"
        and not "\ua640" <= c < "\uac00"
        and not "\u1c80" <= c < "\u1cc0"
    )
)
texts = st.lists(st.sampled_from([*TRICKY, *PIECES, " ", " "]) | OLD, max_size=12).map("".join)
words = texts.filter(bool)

atoms = st.sampled_from(
    [
        *map(regex.literal, TRICKY),
        r"\d",
        r"\s",
        r"\S",
        r"\w",
        r"\W",
        r"\D",
        "[a-k]",
        r"[^\s0]",
        r"[^\[\]]",
    ]
)
repeated = st.tuples(atoms, st.sampled_from(["", "", "+", "*", "?", "{2}", "{1,3}"])).map("".join)
edges = st.sampled_from(["^", r"\z", regex.WORD_START, regex.WORD_END, "(?<=[a-k])"])
bodies = st.recursive(
    repeated | repeated | edges,
    lambda inner: (
        st.lists(inner, min_size=2, max_size=3).map("".join)
        | st.tuples(
            st.sampled_from(["(?:{}|{})", "(?:{}{})?", "(?={}){}", "(?!{}){}"]), inner, inner
        ).map(lambda t: t[0].format(*t[1:]))
    ),
    max_leaves=5,
)
patterns = st.tuples(st.sampled_from(["", "(?i)"]), bodies, atoms, bodies | st.just("")).map(
    "".join
)


def built(make):
    def attempt(parts):
        with contextlib.suppress(ValueError):
            return make(*parts)
        return assume(False)

    return attempt


PRIMITIVES = {
    "trim": st.just(Trim()),
    "lower": st.just(Lower()),
    "swap": st.builds(Swap, st.sampled_from(TRICKY) | words, texts),
    "replace": st.tuples(patterns, texts).map(built(Replace.by_text)),
    "groups": st.tuples(bodies, repeated).map(
        built(lambda a, b: Replace(f"({a})({b})", r"$2\$$10"))
    ),
    "words": st.builds(
        lambda olds, new: Replace.by_text(regex.word(regex.any_of(olds)), new),
        st.lists(st.sampled_from(TRICKY) | words, min_size=1),
        texts,
    ),
    "find": st.tuples(patterns, st.sampled_from(list(PICKS))).map(built(Find)),
}


@pytest.fixture(scope="module")
def server(refine):
    """Runs a chain on texts, which travel in the expression so that no import can alter them."""
    project = refine.create("primitives", pd.DataFrame({"a": ["x"] * 50}))

    def evaluated(chain, given_texts):
        calls = "".join(primitive.grel for primitive in chain)
        expression = f"grel:[{', '.join(map(quote, given_texts))}][rowIndex]{calls}"
        rows = list(range(len(given_texts)))
        form = {"cellIndex": 0, "rowIndices": rows, "expression": expression}
        return refine.post("preview-expression", project, **form)["results"]

    return evaluated


@pytest.mark.parametrize("kind", PRIMITIVES)
@settings(max_examples=60)
@given(data=st.data(), samples=st.lists(texts, min_size=4, max_size=8))
def test_a_primitive_means_the_same_in_grel_and_in_python(server, kind, data, samples):
    primitive = data.draw(PRIMITIVES[kind])
    samples = [*samples, "", TRICKY, " ".join(TRICKY), *PIECES]
    assert server([primitive], samples) == list(map(primitive, samples))
    rule = Rule(AWKWARD, (primitive, primitive), ("b", AWKWARD), MARKUP)
    assert Rule.of(rule.operation([AWKWARD])) == rule


@settings(max_examples=15)
@given(samples=st.lists(texts, min_size=20, max_size=30))
def test_so_does_each_stock_repair(server, samples):
    for chain in [tidying.INVISIBLE, tidying.SPACING, *(e.chain for e in catalogue.ENTRIES)]:
        assert server(chain, samples + PIECES) == [run(chain, text) for text in samples + PIECES]


def test_each_kind_of_rule_leaves_the_same_cells(refine):
    table = pd.DataFrame({AWKWARD: [" A 1 ", "", "", " ", MARKUP], "b": ["", "x 22", "", "3", "4"]})
    project = Project(refine, refine.create("rules", table))
    cells = {name: table[name].to_numpy(object) for name in table}
    for rule in (
        Rule(AWKWARD, (Lower(),), ("b", AWKWARD, "b"), "joined"),
        Rule(AWKWARD, (Replace("^[^x]", "<"),), new=MARKUP),
        Rule(AWKWARD, (Find(r"\d+", "last"),), ("b",)),
        Rule(AWKWARD, (Trim(),)),
        Rule("b", (Find("[A-Z]"),), (AWKWARD, "joined")),
    ):
        refine.apply(project.id, rule.operation(list(project.cells())))
        cells[rule.target] = rule(cells)
        sheet = refine.read(project.id)
        assert sheet.text().to_dict("list") == {name: list(each) for name, each in cells.items()}
        assert Rule.of(sheet.operations[-1]) == rule


def test_a_rule_gives_the_same_on_any_part_of_a_table():
    cells = {"a": np.array(["", "k", ""], object), "b": np.array(["1 2", "3", "x"], object)}
    rule = Rule("a", (Find(r"\d", "all"),), ("b",))
    parts = [rule({name: each[at : at + 1] for name, each in cells.items()}) for at in range(3)]
    assert list(rule(cells)) == list(np.concatenate(parts)) == ["1 2", "k", ""]
