import json
import re

from tests.support import STRIP_NOTES


def test_the_panel_downloads_a_recipe_and_operations_that_openrefine_applies(
    clean, open_panel, refine, frames, cli, tmp_path
):
    panel = clean()
    panel.press("Start")
    panel.transform(STRIP_NOTES)
    panel.score(1)
    panel.press("Do the same in the other table")
    panel.score(2)

    def downloaded(button):
        with panel.page.expect_download() as started:
            panel.press(button)
        return started.value.suggested_filename, started.value.path().read_text()

    name, text = downloaded("Download recipe")
    cli("recipe", "--job", "job", "--out", "recipe.json")
    assert (name, text) == ("catalogue.recipe.json", (tmp_path / "recipe.json").read_text())
    assert [step["table"] for step in json.loads(text)["steps"]] == ["left", "right"]

    name, text = downloaded("As OpenRefine operations")
    panel.shows("The other has steps of its own")
    fresh = refine.create("fresh", frames[0])
    page = open_panel(refine.project_url(fresh)).page
    page.get_by_role("link", name="Undo / Redo").click()
    page.get_by_text("Apply…").click()
    page.locator("textarea.history-operation-json").fill(text)
    if (onward := page.get_by_role("button", name="Next »")).count():  # from OpenRefine 3.10
        onward.click()
    with page.expect_response(lambda answer: "apply-operations" in answer.url):
        page.get_by_role("button", name=re.compile("(Perform|Run) [Oo]perations")).click()
    assert not any("[" in title for title in refine.read(fresh).columns["title"])
