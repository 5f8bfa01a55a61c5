import re

import pandas as pd
from playwright.sync_api import expect

from emclean_refine.files import reading
from tests.people import invent, linked, pairs_of, slipped
from tests.support import AWKWARD, MARKUP, Project

LEFT, RIGHT, TRUTH = linked()


def project_of(panel, refine):
    return Project(refine, int(re.search(r"project=(\d+)", panel.page.url)[1]))


def asked(panel):
    return tuple(panel.root.locator("#emclean-question thead .emclean-where").all_inner_texts())


def test_from_two_unlabelled_files_through_labelling_to_joined_columns(
    clean, write, refine, cli, tmp_path
):
    right = RIGHT.assign(**{AWKWARD: MARKUP})
    panel = clean([write("members.csv", LEFT), write("donors.csv", right), None])
    expect(panel.root.locator("#emclean-links")).to_have_text("100")
    panel.shows(MARKUP)

    answers = {}
    for count in range(1, 5):
        pair = asked(panel)
        answers[pair] = pair in TRUTH
        panel.page.keyboard.press("y" if pair in TRUTH else "n")
        panel.shows(f"{count} answer")
    assert len(answers) == 4
    panel.page.keyboard.press("b")
    panel.shows("3 answers")
    assert asked(panel) == pair
    panel.page.keyboard.press("u")
    panel.shows("4 answers")
    cli("export-labels", "--job", "job", "--out", "y.csv")
    saved = reading.read(tmp_path / "y.csv", reading.Reading())
    assert saved["label"].tolist() == [*(str(int(a)) for a in list(answers.values())[:3]), "unsure"]

    panel.root.get_by_text("Look through the links").click()
    panel.root.get_by_label("Find a link").fill("p0-7")
    panel.page.keyboard.press("Enter")
    panel.shows("1\u20131 of 1")
    panel.root.locator("#emclean-browse li summary").click()
    expect(panel.root.locator("#emclean-browse tbody th").first).to_contain_text(
        re.compile(r"name\+\d")
    )

    panel.root.get_by_role("checkbox", name=AWKWARD).check()
    panel.press("Write into this project")
    expect(panel.page.locator("#view-panel")).to_contain_text("match: score")
    project = project_of(panel, refine)
    cells = project.cells()
    assert {pair for pair in zip(cells["id"], cells["match: id"], strict=True) if pair[1]} == TRUTH
    assert cells[f"match: {AWKWARD}"].count(MARKUP) == 100
    assert all(0.5 <= score <= 1 for score in cells["match: score"] if score)

    with panel.page.expect_download() as download:
        panel.press("Download")
    joined = reading.parse(
        download.value.path().read_bytes(), download.value.suggested_filename, reading.Reading()
    )
    assert pairs_of(joined[joined["score"] != ""]) == TRUTH

    cli("recipe", "--job", "job", "--out", "recipe.json")
    assert "match: " not in (tmp_path / "recipe.json").read_text()
    project.undo(6)
    expect(panel.page.locator("#view-panel")).not_to_contain_text("match: id")


def test_one_table_gets_clusters_and_its_columns_can_be_chosen(clean, write, refine):
    people = invent(80)
    panel = clean([write("people.csv", pd.concat([people, slipped(people[:30])])), None])
    expect(panel.root.locator("#emclean-links")).to_have_text("30")
    panel.root.get_by_text("Columns compared").click()
    panel.root.get_by_label("city").select_option("out")
    panel.press("Compare these")
    panel.shows("Columns compared: name, street, born")
    for _ in range(2):  # the second time replaces the first
        panel.press("Write into this project")
    cells = project_of(panel, refine).cells()
    assert list(cells)[-3:] == ["born", "match: cluster", "match: score"]
    assert cells["match: cluster"][:30] == cells["match: cluster"][80:]
    assert cells["match: cluster"][30:80] == [None] * 50
