import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emclean_refine.engines import rules
from emclean_refine.features.measures import similarity
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Pairs, Tables

SHOPS = pd.DataFrame(
    {"name": ["a b c d", "a b c d e", "A B C D", "", "e"], "town": ["Ely", "Rye", "Ely", "", ""]},
    dtype=object,
)
TABLES = Tables(SHOPS, SHOPS, (Attribute("name", "name"), Attribute("town", "town")))
PAIRS = Pairs(*np.indices((5, 5)).reshape(2, -1))
NAME = 'attribute = "name"\nmeasure = "jaccard"\n'


def scores(text, encoding="utf-8"):
    return rules.parse(text.encode(encoding), "r.toml").scores(TABLES, PAIRS)


def linked_to_first(text, **options):
    return np.flatnonzero(scores(text, **options)[:5] >= 0.5).tolist()


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value).replace("NaN", "nan").replace("Infinity", "inf")


def document(rule):
    return "\n".join(f"{key} = {toml(value)}" for key, value in rule.items())


def test_the_threshold_itself_is_enough_and_a_blank_never_is():
    assert linked_to_first(NAME + "threshold = 0.8") == [0, 1]
    assert linked_to_first(NAME + "threshold = 0.81", encoding="utf-8-sig") == [0]
    assert linked_to_first(NAME + "threshold = 1\nignore_case = true") == [0, 2]
    assert linked_to_first(NAME + "threshold = 0") == [0, 1, 2, 4]


def test_a_closer_pair_scores_higher():
    assert scores(NAME + "threshold = 0.6")[:3] == pytest.approx([1, 0.75, 0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "r.toml: expected `all`, `any`, or a condition"),
        ("all = [", "not valid TOML"),
        ("all = " + "[" * 5000, "not valid TOML"),
        ("\n".join("[[all" + ".all" * n + "]]" for n in range(30)), "nested 20 deep"),
        ("all = []", "`all` needs a list"),
        ("all = [1]\nany = [1]", '"all", "any" stand side by side'),
        ("[[any]]\n" + NAME, 'r.toml, any 1: "threshold" is missing'),
        (NAME + "treshold = 1", '"treshold" is not a key of rules. Use "threshold".'),
        (NAME + "threshold = 80", "from 0 to 1"),
        (NAME + "threshold = true", "from 0 to 1"),
        (NAME + "threshold = 1\nignore_case = 'no'", "true or false"),
        (NAME.replace("jaccard", "exit()") + "threshold = 1", 'no measure "exit()"'),
        (NAME.replace("name", "id") + "threshold = 1", 'no attribute "id". Choose from "name"'),
    ],
    ids=range(13),
)
def test_a_bad_rule_is_refused_with_its_place_and_cause(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        scores(text)


conditions = st.fixed_dictionaries(
    {
        "attribute": st.sampled_from(["name", "town"]),
        "measure": st.sampled_from(["jaccard", "levenshtein", "exact", "number"]),
        "threshold": st.integers(0, 20).map(lambda twentieths: twentieths / 20),
    }
)
trees = st.recursive(
    conditions,
    lambda parts: st.dictionaries(
        st.sampled_from(rules.GROUPS), st.lists(parts, min_size=1), min_size=1, max_size=1
    ),
    max_leaves=6,
)


def holds(rule):
    for kind, join in (("all", np.all), ("any", np.any)):
        if kind in rule:
            return join([holds(part) for part in rule[kind]], axis=0)
    column = SHOPS[rule["attribute"]].to_numpy()
    values = similarity(rule["measure"], column[PAIRS.left], column[PAIRS.right])
    return values >= rule["threshold"] - 1e-9


@given(trees)
def test_a_pair_is_linked_just_where_the_logic_holds(rule):
    assert ((scores(document(rule)) >= 0.5) == holds(rule)).all()


junk = st.recursive(
    trees | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "name", "jaro"]),
    lambda parts: st.lists(parts, max_size=2) | st.dictionaries(st.sampled_from(rules.KEYS), parts),
    max_leaves=3,
)
mangled = st.builds(
    lambda rule, key, value: document({**rule, key: value}),
    trees,
    st.sampled_from([*rules.KEYS, "place"]),
    junk,
)
mistyped = st.builds(
    lambda text, at, typed: text[:at] + typed + text[at + 1 :],
    trees.map(document),
    st.integers(0, 80),
    st.text(max_size=2),
)


@settings(max_examples=300)
@given(mangled | mistyped)
def test_any_file_gives_scores_or_a_message(text):
    try:
        found = scores(text)
    except InputError:
        return
    assert ((found >= 0) & (found <= 1)).all()
