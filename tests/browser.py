"""Real Chromium on the panel, able to reach loopback and nothing else."""

import contextlib
import os
import shutil

from playwright.sync_api import expect, sync_playwright

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    # OpenRefine's project page calls Wikidata on load.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
expect.set_options(timeout=60_000)


@contextlib.contextmanager
def chromium():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "Chromium is missing: install it, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


class Panel:
    def __init__(self, context, address):
        self.page = context.new_page()
        self.faults, self.requests = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on(
            "dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss())
        )
        self.page.goto(address)
        self.root = self.page.locator("#emclean-panel")
        self.f1 = self.root.locator("#emclean-f1")
        self.grid = self.page.locator("#view-panel .data-table-container")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True).first

    def press(self, name):
        self.button(name).click()
        expect(self.root).not_to_have_attribute("aria-busy", "true")

    def shows(self, text):
        expect(self.root).to_contain_text(text)

    def score(self, steps):
        """F1 once that many steps are listed and measured."""
        expect(self.root.locator(".emclean-step")).to_have_count(steps)
        expect(self.root.locator(".emclean-score:not(.emclean-stale) #emclean-f1")).to_be_visible()
        return float(self.f1.inner_text())

    def transform(self, expression):
        """Through the dialog that the panel opens."""
        self.press("Transform…")
        self.page.locator("textarea.expression-preview-code").fill(expression)
        self.page.get_by_role("button", name="OK").click()

    def transform_by_menu(self, column, expression):
        """Through OpenRefine's own column menu and dialog."""
        page = self.page
        page.locator(f'th[title="{column}"] .column-header-menu').click()
        page.locator(".menu-item", has_text="Edit cells").hover()
        page.locator(".menu-item", has_text="Transform").first.click()
        page.locator("textarea.expression-preview-code").fill(expression)
        with page.expect_response(
            lambda answer: (
                "preview-expression" in answer.url
                and "grel%3Avalue&" not in answer.request.post_data + "&"
            )
        ):
            page.keyboard.press("End")
        page.get_by_role("button", name="OK").click()
