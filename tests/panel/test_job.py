import re

from playwright.sync_api import expect

from tests.support import AWKWARD, MARKUP, RUIN, STRIP_NOTES, Project


def test_a_whole_job_from_set_up_to_the_end_of_the_budget(
    spawn, open_panel, refine, frames, books, write
):
    left, right = (
        Project(refine, refine.create(n, t))
        for n, t in zip(("ours", "theirs"), frames, strict=False)
    )
    panel = open_panel(refine.project_url(left.id))
    page = panel.page
    page.evaluate("window.neverReloaded = true")
    panel.shows(f"emclean-refine bridge --url {refine.url}")
    expect(panel.grid).to_contain_text("C1000")

    bridge_command = ["bridge", "--url", refine.url, "--jobs", "jobs"]
    bridge = spawn(*bridge_command)
    bridge.says("Serving")
    page.get_by_label("Match this with").select_option(str(right.id))
    page.get_by_label("Budget, minutes").fill("0.3")
    page.get_by_label("Labels").set_input_files(write("bad.csv", "left_id,right_id,label\n1,2,1\n"))
    panel.press("Set up the job")
    panel.shows('left_id "1" is not in the table')
    page.get_by_label("Labels").set_input_files(books[2])
    panel.press("Set up the job")
    panel.shows("Clean next: title")
    panel.shows("0:18 left")
    start = panel.score(0)

    panel.press("Start")
    panel.press("Pause")  # or a slow machine would use up the budget
    panel.transform_by_menu("title", STRIP_NOTES)
    half = panel.score(1)
    assert half > start
    panel.press("Do the same in the other table")
    cleaned = panel.score(2)
    assert cleaned > half
    panel.press("Done")
    panel.shows("Cleaning title raised F1")

    panel.press("title")
    panel.press("Pause")
    panel.transform(RUIN)
    assert (ruined := panel.score(3)) < cleaned
    panel.press("Done")
    panel.shows("did not raise F1")
    panel.press("Roll back")
    assert panel.score(4) == cleaned
    expect(panel.grid).to_contain_text(frames[0]["title"][0].split(" [")[0])
    panel.press("Reverse the rollback")
    assert panel.score(5) == ruined

    page.locator("#or-proj-undoRedo").click()
    page.locator(".history-past a.history-entry").last.click()
    assert panel.score(6) == cleaned
    panel.shows("Undo: Text transform")

    panel.press("Resume")
    panel.shows("Time is up")
    panel.shows(f"Cleaning paid for title. F1 went from {start} to {cleaned}.")

    assert bridge.close() == 0
    panel.shows("The bridge is not running")
    spawn(*bridge_command).says("Serving")
    assert panel.score(6) == cleaned
    panel.press("Add 10 min")
    panel.shows("Nothing looks worth cleaning")
    assert page.evaluate("window.neverReloaded")


def test_it_sits_beside_the_grid_and_works_by_keyboard(clean):
    panel = clean()
    page = panel.page
    panel.shows("Clean next: title")

    def edges(selector):
        box = page.locator(selector).bounding_box()
        return box["x"], box["x"] + box["width"]

    assert edges("#left-panel")[1] <= edges("#right-panel")[0]
    assert (narrow := edges("#right-panel")[1]) <= edges("#emclean-panel")[0] + 1
    panel.button("» Matching").press("Enter")
    expect(panel.f1).to_be_hidden()
    assert edges("#right-panel")[1] > narrow + 250
    page.keyboard.press("Enter")
    for _ in ("the other table", "Links", "Clean", "Start", "Skip"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(panel.root.locator("#emclean-focus")).not_to_have_text("title")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    expect(panel.button("Done")).to_be_focused()


def test_its_tools_open_on_the_column_and_examples_lead_to_their_rows(clean):
    panel = clean()
    page = panel.page
    here, there = (panel.root.locator(".emclean-example a").nth(at) for at in range(2))
    expect(panel.root.locator(".emclean-example mark").first).to_be_visible()
    values = [link.locator(".emclean-value").inner_text() for link in (here, there)]
    here.click()
    expect(page.locator(".emclean-shown-cell")).to_contain_text(values[0])
    with page.expect_popup() as opened:
        there.click()
    expect(opened.value.locator(".emclean-shown-cell")).to_contain_text(values[1])
    opened.value.close()

    panel.press("Facet")
    # OpenRefine draws a facet's choices a moment before it listens for clicks on them.
    page.wait_for_function("$('.facet-body-inner').get().some((e) => $._data(e, 'events'))")
    page.locator(".facet-choice-label").filter(has_not_text=values[0]).first.click()
    expect(page.locator("#summary-bar")).to_contain_text("1 matching")
    here.click()
    panel.press("Reset them and show it")
    expect(page.locator(".emclean-shown-cell")).to_contain_text(values[0])
    panel.press("Cluster…")
    expect(page.locator(".dialog-header")).to_contain_text(re.compile("Cluster.*title"))


def test_users_text_stays_text(clean, refine, frames, books, write):
    left, right = (
        t.assign(title=MARKUP + t["title"]).rename(columns={"title": AWKWARD}) for t in frames[:2]
    )
    panel = clean(
        [write("Bücher 書庫.csv", left), write("r.csv", right), books[2]], "--strategy=basic"
    )
    panel.shows(f"Clean next: {AWKWARD}")
    panel.shows("Bücher 書庫")
    expect(panel.root.locator(".emclean-example").first).to_contain_text(MARKUP)
    project = Project(refine, refine.find("Bücher 書庫")[0])
    project.transform(AWKWARD, f'"{MARKUP}"')
    project.star(0)
    panel.score(2)
    expect(panel.grid).not_to_contain_text("The ")
    panel.press("Roll back step 1")
    panel.score(3)
    assert project.cells()[AWKWARD] == left[AWKWARD].tolist()
    expect(panel.root.locator("img")).to_have_count(0)


def test_labels_can_be_uploaded_to_a_job_that_has_none(clean, books):
    panel = clean([*books[:2], None])
    panel.page.get_by_label("Labels").set_input_files(books[2])
    panel.press("Clean")
    assert panel.score(0) > 0
