from playwright.sync_api import expect

from tests.metalearn.tables import rings
from tests.support import MARKUP, Project


def open_dialog(page, column):
    page.locator("th", has=page.get_by_text(column, exact=True)).locator(
        ".column-header-menu"
    ).click()
    page.locator(".menu-item", has_text="Prepare for a classifier").click()
    return page.locator("#emclean-pipelines")


def press(page, name):
    page.locator(".dialog-footer").get_by_role("button", name=name).click()


def test_from_a_column_menu_to_a_cleansed_project(spawn, open_panel, refine):
    table = rings(120).assign(**{MARKUP: "same"})
    project = Project(refine, refine.create(MARKUP, table))
    page = open_panel(refine.project_url(project.id)).page
    dialog = open_dialog(page, "ring")
    press(page, "Choose a pipeline")
    expect(dialog).to_contain_text("The bridge is not running")

    spawn("bridge", "--url", refine.url, "--jobs", "jobs").says("Serving")
    dialog.get_by_text("Columns to leave out").click()
    dialog.get_by_label("colour").check()
    press(page, "Choose a pipeline")
    expect(dialog).to_contain_text("It beats the plain default.")
    expect(dialog).to_contain_text(f'having one value: "{MARKUP}"')
    press(page, "Make the cleansed table")
    link = dialog.get_by_role("link", name=f"{MARKUP} cleansed")
    made = refine.read(int(link.get_attribute("href").partition("=")[2])).text()
    assert made[["id", "colour", "ring"]].equals(table[["id", "colour", "ring"]].astype(object))
    assert "" not in set(made["size"])
    assert project.history().past == []

    project.transform("x", '"0"')
    press(page, "Make the cleansed table")
    expect(dialog).to_contain_text("The project has changed")
    press(page, "Close")
    expect(dialog).to_have_count(0)


def test_a_jobs_project_is_answered_too(clean):
    panel = clean()
    panel.shows("Clean next")
    dialog = open_dialog(panel.page, "title")
    press(panel.page, "Choose a pipeline")
    expect(dialog.get_by_role("alert")).to_contain_text("too many to be classes")
