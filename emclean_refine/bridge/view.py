"""All that the panel draws for one project of a job."""

from emclean_refine.bridge import forms
from emclean_refine.bridge.runner import Runner
from emclean_refine.model.job import Json, Side
from emclean_refine.workflow import loop, mirror, recovery, rollback
from emclean_refine.workflow.summary import summary

LISTED_PAIRS = 20  # of those that a step fixed, and of those that it broke


def view(runner: Runner, side: Side, tab: str | None) -> Json:
    """Links are made only for a panel that shows them: at first, that of a job with no labels."""
    job = runner.job
    with job.changed:
        ledger, revision = job.ledger, job.revision
    state, clock, turn = summary(ledger), job.clock, ledger.cleaning
    mirrors, reversible = mirror.offered(ledger), rollback.reversible(ledger)
    for step in state["steps"]:
        step["mirror"] = step["number"] in mirrors
        step["undoable"] = bool(step["columns"]) or ledger.steps[step["number"] - 1].reshapes
        for key in ("fixed", "broken"):
            step[key] = {"count": len(step[key]), "pairs": step[key][:LISTED_PAIRS]}
    advice = ledger.standing and ledger.standing["advice"]
    focus = turn.attribute if turn else state["next"]
    steps = loop.steps_of(ledger, turn) if turn else []
    answers = job.store.answers()
    tab = tab or ("clean" if len(job.store.labels()) > len(answers) else "links")
    return {
        **state,
        "mode": "job",
        "run": runner.started,
        "revision": revision,
        "side": side,
        "head": ledger.latest.heads[side],
        "faults": list(runner.faults.values()),
        "notice": job.notice,
        "lost": [step.number for step in recovery.lost(ledger)],
        "tab": tab,
        "links": runner.links.view() if tab == "links" else None,
        "pairing": forms.pairing(job, ledger) if tab == "links" else None,
        "repairs": runner.repairs.state(side) if tab == "clean" else None,
        "chosen": bool(answers),
        "seconds": clock.spent,
        "clock": {"running": clock.running, "paused": clock.paused, "over": clock.over},
        "focus": focus
        and {
            **(advice if advice and advice["key"] == focus else {"reason": "", "examples": []}),
            "key": focus,
            "attribute": ledger.latest.name(focus),
            "columns": ledger.latest.attributes.get(focus, {}).get("columns"),
            "cleaning": turn is not None,
            "steps": [step.number for step in ledger.kept(steps)],
            "gain": ledger.gain(steps),
            "mirror": next((step.number for step in steps if step.number in mirrors), None),
        },
        "offers": [offer.number for offer in loop.offers(ledger)],
        "reversible": reversible and reversible.steps,
    }
