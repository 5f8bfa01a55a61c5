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
