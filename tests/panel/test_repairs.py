import re

from playwright.sync_api import expect

from tests.support import AWKWARD, MARKUP


def test_applying_a_proposal_raises_f1(clean, frames, books, write):
    left, right = (frame.rename(columns={"title": AWKWARD}) for frame in frames[:2])
    left.loc[3, "publisher"] = f"Orlet\xa0Vale {MARKUP}"
    panel = clean([write("left.csv", left), write("right.csv", right), books[2]])
    page, start = panel.page, panel.score(0)
    repairs = panel.root.locator("#emclean-repairs[data-searching=false]")

    notes = repairs.locator(".emclean-finding").first
    expect(notes).to_contain_text(f"{AWKWARD}: remarks in square brackets")
    noted = left[AWKWARD].str.contains("[", regex=False).sum()
    notes.get_by_role("button", name=f"{noted} rows here").click()
    counts = page.locator(".facet-choice-count")
    expect(counts).to_have_count(2)
    mattering, others = map(int, counts.all_inner_texts())
    assert mattering + others == noted
    expect(page.locator("#summary-bar")).to_contain_text(f"{mattering} matching rows")

    repairs.get_by_text("Harmless tidying").click()
    odd = repairs.locator(".emclean-proposal", has_text="Replace invisible U+00A0")
    expect(odd).to_contain_text(f"OrletU+00A0Vale {MARKUP}")

    best = repairs.locator(".emclean-proposal").first
    expect(best).to_contain_text("that did not choose it")
    column = re.search('new column "(.*)"', best.inner_text())[1]
    best.get_by_role("button", name="Apply").click()
    assert panel.score(2) > start
    expect(page.locator("#view-panel .column-header-name", has_text=column)).to_be_visible()
    expect(repairs).not_to_contain_text(f'new column "{column}"')

    page.locator("#or-proj-undoRedo").click()
    # The facet that was on did not confine the repair.
    expect(page.locator(".history-now")).to_contain_text(f"by filling {len(left)} rows")


def test_repairs_that_gain_only_together_are_applied_together(open_panel, refine, frames):
    page = open_panel(refine.project_url(refine.create("team", frames[0]))).page
    measured = {"verdict": "gain", "gain": 0.02, "interval": [0, 0.04], "pairs": 9, "shared": True}
    shown = {"description": MARKUP, "rows": 3, "preview": [], "grel": []}
    repairs = {"proposals": [measured | shown | {"id": name} for name in "ab"], "findings": []}
    text, sent = page.evaluate(
        """(repairs) => {
          const sent = [];
          const drawn = Emclean.repairs({ repairs }, (_, call) => sent.push(call.repairs));
          drawn.querySelectorAll("button").forEach((each) => each.click());
          return [drawn.textContent, sent];
        }""",
        repairs,
    )
    assert (text.count("F1 +2.0"), text.count(MARKUP), sent) == (1, 2, [["a", "b"]])
