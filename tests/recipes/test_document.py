import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Attribute
from emclean_refine.recipes import document, plan
from emclean_refine.recipes.recipe import Effect, Recipe
from emclean_refine.repairs.primitives import Find, Replace, Trim
from emclean_refine.repairs.rule import Rule
from tests.recipes.support import TIDY, TOWNS, split

FIXTURE = Path(__file__).parents[1] / "fixtures" / "recipe-format-1.json"


def test_a_recipe_of_format_1_still_replays(write, replayed):
    write("recipe.json", FIXTURE.read_bytes())
    left, right = replayed(write("l.csv", TOWNS), write("r.csv", "name,place\nInn,\nMill,\nInn,\n"))
    assert [row[1:3] for row in left[1:]] == [
        ["Mill", "Harbr"],
        ["Inn", "Harbor"],
        ["Forge", "Lea"],
    ]
    assert right[1:] == [["Inn", ""], ["Mill", ""]]


def test_a_recipe_survives_being_written_and_read():
    made = Recipe.of(
        [("right", TIDY[1], "Upper-case town", Effect(0.5, 0.6))],
        attributes=[Attribute("place", "town")],
    )
    assert made.steps[0].attribute == "place"
    for recipe in (made, document.load(FIXTURE)):
        assert document.loads(document.dumps(recipe).encode("utf-16"), "r") == recipe


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"kind": "emclean-refine recipe", "format": 2}', "has format 2.*Upgrade"),
        ('{"kind": "emclean-refine recipe", "format": 1}', '"steps" is missing'),
        ('{"steps": []}', "neither a recipe nor"),
        ('[{"op": "core/text-transform"}]', 'step 1: "engineConfig" is missing'),
        ('[{"op": "core/column-removal", "columnName": 5}]', '"columnName" must be text'),
        ('[{"op": "\\ud800"}]', "not valid JSON"),
        ("[NaN]", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("", "not valid JSON"),
    ],
    ids=range(9),
)
def test_what_is_no_recipe_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        document.loads(content.encode(), "r")


def places(value):
    """Each container in a document, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "left", "id"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ve"), inner),
    max_leaves=3,
)
OTHERS = [
    split("title"),
    {"op": "core/column-move", "columnName": "id", "index": 1},
    {"op": "core/column-rename", "oldColumnName": "code", "newColumnName": "c"},
    {"op": "core/row-reorder", "sorting": {"criteria": [{"column": "town"}]}},
    {"op": "core/transpose-columns-into-rows", "startColumnName": "c", "columnCount": 1},
    {"op": "core/column-reorder", "columnNames": ["town", "id"]},
]


@settings(max_examples=600)
@given(st.data())
def test_a_damaged_recipe_is_planned_or_refused_and_never_crashes(data):
    whole = json.loads(data.draw(st.sampled_from([FIXTURE.read_text(), json.dumps(OTHERS)])))
    for _ in range(data.draw(st.integers(1, 3))):
        found = list(places(whole))
        holder, key = found[data.draw(st.integers(0, len(found) - 1))]
        holder[key] = data.draw(ANYTHING)
        if data.draw(st.booleans()):
            del holder[key]
    columns = {"left": ["id", "title", "town", "code"], "right": ["name", "place"]}
    try:
        recipe = document.loads(json.dumps(whole).encode(), "r")
        assert document.loads(document.dumps(recipe).encode(), "r") == recipe
        document.render(recipe, "left")
        made = plan.make(recipe, columns, {"left": "l", "right": "r"}, plan.Choices())
    except InputError:
        return
    assert len(made.steps) <= len(recipe.steps)


def test_a_garbled_file_is_replayed_or_refused_and_never_crashes(cli, write, monkeypatch):
    monkeypatch.setenv("OPENREFINE_HOME", "nowhere")
    rules = [
        Rule("title", (Replace(r"(\w)\s+", "$1"), Trim())),
        Rule("town", (Find("[A-Z]{1,3}", "sorted"),), ("title", "town"), "initials"),
    ]
    steps = [("left", rule.operation(["id", "title", "town"]), "Tidy", None) for rule in rules]
    tokens = re.findall(r"\w+|\s+|\S", document.dumps(Recipe.of(steps)))
    strange = ["null", "[]", "{}", "-1", "1e999", "9" * 30, "\\\\", "\\u0000", "\udcff", "", "id"]
    rng, towns, codes = random.Random(0), write("towns.csv", TOWNS), set()
    words = [at for at, token in enumerate(tokens) if token.strip('" \n')]
    for _ in range(500):
        garbled = list(tokens)
        for at in rng.sample(words, rng.randint(1, 2)):
            garbled[at] = rng.choice(rng.choice([strange, tokens]))
        path = write("recipe.json", "".join(garbled).encode(errors="surrogateescape"))
        codes.add(cli("replay", path, towns, "--out", "out").exit_code)
    assert codes == {0, 2}
