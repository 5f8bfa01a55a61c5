from playwright.sync_api import expect


def test_the_forecast_is_shown_until_nothing_is_worth_cleaning(clean, books):
    panel = clean(books, "--strategy", "gain", "--cost", "title=4", "--budget", "3")
    panel.shows("Clean next: title")
    expect(panel.root.locator("#emclean-forecast")).to_contain_text("4 min, which is more than")
    panel.transform(r'value.replace(/\[.*?\]/, "").trim()')
    panel.score(1)
    panel.press("Do the same in the other table")
    panel.score(2)
    panel.press("Done")
    panel.shows("Nothing looks worth cleaning")
    panel.shows("not worth it")
