import numpy as np
import pandas as pd
import pytest

from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Pairs, Tables
from emclean_refine.proposals.candidates import candidates
from emclean_refine.repairs.repair import apply


def made(left, right=None, edits=None):
    """Tables in which each row matches the same row of the other, and their candidates."""
    first, second = (pd.DataFrame(each, dtype=object) for each in (left, right or left))
    tables = Tables(first, second, tuple(Attribute(name, name) for name in first))
    rows = np.arange(len(first))
    return tables, candidates(tables, Pairs(rows, rows), edits)


def repaired(wanted, left, right=None, edits=None):
    """The left column that the first candidate of a pattern or family writes."""
    tables, found = made(left, right, edits)
    repair = next(each.repair for each in found if wanted in (each.pattern, each.family))
    after = apply(tables, [repair]).left
    assert tables.left.to_dict("list") == left
    return list(after[repair.new or repair.attribute.left]), repair.new is not None


@pytest.mark.parametrize(
    ("pattern", "before", "after", "new_column"),
    [
        ("mojibake", ["CafÃ© Lâ€™Or", "Straß“", "SÃO"], ["Café L\u2019Or", "Straß“", "SÃO"], False),
        ("mojibake", ["Caf√© BeyoncÌ© ‰ãÑ", "råäm ¬ √2"], ["Café Beyoncé ℗", "råäm ¬ √2"], False),
        ("HTML entities", ["A &amp;amp; B&#39;s", "R&D; &lt;"], ["A & B's", "R&D; <"], False),
        (
            "invisible characters",
            ["Or\u200blet\u202fVale", "می\u200cروم"],
            ["Orlet Vale", "می\u200cروم"],
            False,
        ),
        ("stray spaces", [" a  b "], ["a b"], False),
        (
            "placeholders for blank",
            ["N/A", "--", "NA"],
            ["", "", "NA"],
            False,
        ),
        (
            "variant spellings",
            ["Tern Eds"] * 3 + ["TERN EDS.", "C", "C++"],
            ["Tern Eds"] * 4 + ["C", "C++"],
            False,
        ),
        (
            "remarks in square brackets",
            ["Tide [Live] II", "[1] Ebb", " Fen"],
            ["Tide II", "Ebb", " Fen"],
            True,
        ),
        ("remarks in parentheses", ["Tide (2nd ed.)"], ["Tide"], True),
        ("units and signs around numbers", ["$1,234.50", "3 lbs"], ["1234.50", "3"], True),
        ("phone formats", ["(212) 555-0100", "+1 212/555.0100"], ["2125550100"] * 2, True),
        (
            "date formats",
            ["5-Aug-11", "August 5, 2011", "8/5/2011", "2011-08-05"],
            ["2011-08-05"] * 4,
            True,
        ),
        ("date formats", ["31.01.99", "02.03.2001"], ["1999-01-31", "2001-03-02"], True),
    ],
)
def test_a_pattern_is_found_and_what_discards_goes_into_a_new_column(
    pattern, before, after, new_column
):
    assert repaired(pattern, {"a": before}) == (after, new_column)


def test_blanks_are_filled_from_their_own_row():
    table = {
        "title": [
            "Arkon car charger CA8655 12v",
            "a big Tern lamp",
            "one more lamp LX-200",
            "a b c d",
        ],
        "brand": ["Arkon", "", "Tern", ""],
        "model": ["", "TL-1000", "LX-200", "QQ7000"],
    }
    tables, found = made(table)
    [both] = [each.repair for each in found if each.family == "fills"]
    after = apply(tables, [both]).left
    assert list(after["brand"]) == ["Arkon", "Tern", "Tern", ""]
    assert list(after["model"]) == ["CA8655", "TL-1000", "LX-200", "QQ7000"]


def test_abbreviations_value_maps_and_noise_are_learnt_from_matches():
    streets = ["Mill", "Elm", "Quay", "Fen"]
    short, long = ({"a": [f"{s} {kind}" for s in streets]} for kind in ("St", "Street"))
    assert repaired("abbreviations", short, long) == (long["a"], False)
    short, long = {"a": ["NY"] * 3 + ["LA"]}, {"a": ["New York"] * 3 + ["Los Angeles"]}
    # One pair is no rule: that would be copying from a partner.
    assert repaired("other names for one value", short, long) == (["New York"] * 3 + ["LA"], False)
    noisy = {"a": [f"NEW {street}" for street in streets]}
    assert repaired("noise", noisy, {"a": streets}) == ([s.lower() for s in streets], True)


def test_words_that_tell_variants_apart_are_learnt_from_the_values():
    kinds, colours = ["desk", "wall", "floor", "bed", "hall", "yard"], ["red", "blue"]
    titles = [f"Tern {kind} lamp {kind}top, {colour}" for kind in kinds for colour in colours]
    assert repaired("variant", {"a": titles}) == (colours * len(kinds), True)


def test_a_few_hand_edits_become_a_rule():
    table = {"a": ["East Harbr", "Harbrook; sold"]}
    edits = [("Old Harbr", "Old Harbour"), ("Harbr Inn", "Harbour Inn"), ("x", "y")]
    assert repaired("hand edits", table, edits={"a": edits}) == (
        ["East Harbour", "Harbrook; sold"],
        False,
    )
    edits = [("Mill; shut", "Mill"), ("Inn; for sale", "Inn")]
    assert repaired("hand edits", table, edits={"a": edits}) == (["East Harbr", "Harbrook"], True)
    assert not [c for c in made(table, edits={"a": edits[:1]})[1] if c.family == "hand edits"]


def test_nothing_is_drawn_from_a_clean_price():
    assert made({"price": ["1999.00", "2014.50", "3.25"]})[1] == []
