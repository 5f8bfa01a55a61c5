import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from emclean_refine import EmcleanError, match
from tests.people import invent, labelled, linked, pairs_of, slipped

LEFT, RIGHT, TRUTH = linked()


def test_it_links_two_tables_with_no_labels():
    links = match(LEFT, RIGHT)
    assert pairs_of(links) == TRUTH
    assert links["score"].between(0.5, 1).all()
    assert links.attrs["summary"]["relation"] == "one-to-one"
    assert links.attrs["summary"]["estimate"]["f1"] > 0.95


def test_columns_are_paired_by_content_and_a_lone_name_column_works():
    renamed = RIGHT.rename(columns={"name": "title", "city": "rcity", "street": "where"})
    links = match(LEFT, renamed)
    assert pairs_of(links) == TRUTH
    assert ["name", "title"] in links.attrs["summary"]["attributes"]
    assert len(pairs_of(match(LEFT[["id", "name"]], renamed[["id", "title"]])) ^ TRUTH) <= 2


def test_a_column_without_a_partner_still_counts():
    twins = pd.concat([LEFT, LEFT.assign(id="twin" + LEFT["id"], born="1901-01-01")])
    right = RIGHT.assign(street=RIGHT["street"] + " born " + RIGHT["born"].str.replace("-", ""))
    found = pairs_of(match(twins, right.drop(columns="born"), relation="one-to-one"))
    assert len(found & TRUTH) > 75  # without it, each would be a tie


def test_tables_with_nothing_in_common_have_no_links():
    assert match(invent(80), invent(80, 5)).empty
    assert match(pd.DataFrame({"name": ["abc"]}), pd.DataFrame({"name": ["xyz"]})).empty


def test_two_blanks_are_no_evidence():
    left, right = invent(12)[["id", "name"]], invent(12, 3)[["id", "name"]]
    right.loc[0, "name"] = left.loc[0, "name"]
    for table in (left, right):
        table["finish"] = ["", "matt", "gloss"] + [""] * 9
        table.loc[11, "name"] = ""
    assert pairs_of(match(left, right)) == {("p0-0", "p3-0")}


def test_what_all_rows_share_makes_no_candidates():
    shops = invent(5000)[["id", "name"]].assign(region="North", type="Grocer")
    assert match(shops).attrs["summary"]["candidates"] < 5000 * 40


@pytest.mark.parametrize("space", ["\u00a0", "\u202f"])
def test_odd_spaces_and_number_cells_are_no_obstacle(space):
    left = pd.DataFrame({"name": ["Orlet Vale", "Tamsin Howe"], "code": [48200170001, None]})
    right = pd.DataFrame(
        {"name": [f"Orlet{space}Vale", "Ugo Brandt"], "code": ["48200170001", "00731"]}
    )
    joined = match(left, right, shape="joined")
    assert joined["left_code"].tolist() == ["48200170001", "", ""]
    assert joined["right_code"].tolist() == ["48200170001", "", "00731"]
    assert joined["status"].tolist() == ["linked", "unmatched", "unmatched"]


def test_scripts_without_spaces_are_matched():
    rng = np.random.default_rng(0)
    names = ["".join(map(chr, rng.integers(0x4E00, 0x5000, 9))) for _ in range(40)]
    links = match(pd.DataFrame({"n": names}), pd.DataFrame({"n": [name + "店" for name in names]}))
    assert pairs_of(links) == {(at, at) for at in range(1, 41)}


def test_many_to_one_is_inferred_and_can_be_overruled():
    people = invent(40)
    visits = pd.concat([slipped(people, mark, seed) for seed, mark in enumerate("abc")])
    links = match(visits, people)
    assert (links.attrs["summary"]["relation"], len(links)) == ("many-to-one", 120)
    assert match(visits, people, relation="one-to-one")["right_id"].is_unique


def test_a_tie_is_reviewed_and_not_linked():
    links = match(LEFT, pd.concat([RIGHT, RIGHT[RIGHT["id"] == "cp0-0"].assign(id="twin")]))
    assert pairs_of(links) == TRUTH - {("p0-0", "cp0-0")}
    ties = [row["right_id"] for row in links.attrs["review"] if row["status"] == "tie"]
    assert ties == ["cp0-0", "twin"]


def test_answers_override_the_engine_even_if_all_of_one_class():
    assert ("p0-1", "cp0-1") not in pairs_of(match(LEFT, RIGHT, labelled([("p0-1", "cp0-1")], 0)))
    links = match(LEFT, RIGHT, labelled([("p0-140", "p1-3")], 1)).set_index("left_id")
    assert links.loc["p0-140"].tolist() == ["p1-3", 1.0, "labelled"]


def test_a_slip_or_two_among_the_answers_spoil_no_other_link():
    slips = pd.concat([labelled([("p0-1", "cp0-1")], 0), labelled([("p0-140", "p1-3")], 1)])
    assert pairs_of(match(LEFT, RIGHT, slips)) ^ TRUTH == pairs_of(slips)


def test_one_table_gives_every_pair_of_a_cluster_and_keeps_copies_together():
    people = invent(100)
    copies = pd.concat([people[:1]] * 30).assign(id=[f"x{at}" for at in range(30)])
    blanks = pd.DataFrame({"id": ["b1", "b2"]})
    table = pd.concat([people, slipped(people[:20]), slipped(people[:20], "d", 1), copies, blanks])
    links = match(table)
    assert len(links) == 19 * 3 + 33 * 32 // 2
    clusters = match(table, shape="clusters")
    assert sorted(clusters["id"]) == sorted(table["id"])
    assert clusters["cluster_size"].value_counts().to_dict() == {1: 82, 3: 57, 33: 33}
    assert ("x0", "x1") not in pairs_of(match(table, labels=labelled([("x0", "x1")], 0)))


def test_the_order_of_the_rows_changes_nothing(frames):
    left, right, _ = frames
    shuffled = match(left.sample(frac=1, random_state=1), right[::-1])
    pd.testing.assert_frame_equal(match(left, right), shuffled)


def test_a_precision_target_trades_links_for_precision(frames):
    loose, strict = (match(*frames[:2], precision=share) for share in (0.6, 0.97))
    assert 0 < len(strict) < len(loose)
    assert strict["score"].mean() >= 0.97 - 1e-3


def test_each_link_explains_itself():
    links = match(LEFT, RIGHT, explain=True)
    assert (links["weight_name"] > 0).all()
    assert links["weight_name"].mean() > links["weight_city"].mean()


@pytest.mark.parametrize("count", [0, 10, 300])
def test_given_pairs_are_judged_and_no_others(count):
    others = [(a, b) for a, b in zip(LEFT["id"], RIGHT["id"], strict=True) if (a, b) not in TRUTH]
    true = sorted(TRUTH)
    labels = pd.concat([labelled(true[20:][:count], 1), labelled(others[20:][:count], 0)])
    assert pairs_of(match(LEFT, RIGHT, labels, labelled(true[:20] + others[:20], 0))) == set(
        true[:20]
    )


def test_any_classifier_serves_as_the_engine_even_without_labels():
    assert len(pairs_of(match(LEFT, RIGHT, engine=RandomForestClassifier(20))) ^ TRUTH) <= 2


def test_ids_come_back_as_they_were_given():
    links = match(LEFT.assign(id=range(150)), RIGHT)
    assert links["left_id"].dtype.kind == "i"


@pytest.mark.parametrize(
    "options",
    [{"relation": "some"}, {"threshold": 0.5, "precision": 0.9}, {"shape": "x"}, {"engine": 3}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(EmcleanError):
        match(LEFT, RIGHT, **options)
