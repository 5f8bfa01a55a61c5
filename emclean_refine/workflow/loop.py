"""The loop of Ao and Chirkova's Figure 3: accept or decline an attribute, clean it, be judged."""

from dataclasses import replace

from emclean_refine.model.errors import JobError
from emclean_refine.model.job import Round, Side, Step
from emclean_refine.model.ledger import Ledger
from emclean_refine.workflow import rollback
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.tracking import follow

SAVE_SECONDS = 5  # of cleaning time that a crash may lose


def start(job: Job, attribute: str) -> None:
    if job.clock.over:
        raise JobError("The time is up. Add more to go on.")
    follow(job)
    turn = new_round(job.ledger, attribute, job.clock.spent)
    job.clock.start()
    with job.writing() as store:
        # To move on is to keep what the last round left.
        store.put(*(replace(r, state="settled") for r in offers(job.ledger)), turn)


def skip(job: Job, attribute: str) -> None:
    """Decline an attribute, for lack of time or for any other reason."""
    turn = new_round(job.ledger, attribute, job.clock.spent)
    with job.writing() as store:
        store.put(replace(turn, state="skipped"))


def new_round(ledger: Ledger, attribute: str, seconds: float) -> Round:
    if ledger.cleaning:
        name = ledger.latest.name(ledger.cleaning.attribute)
        raise JobError(f'"{name}" is being cleaned. Press Done first.')
    if attribute not in ledger.latest.attributes:
        raise JobError(f'There is no attribute "{attribute}".')
    ranking = ledger.standing["ranking"] if ledger.standing else []
    estimate = next((row.get("estimate") for row in ranking if row["key"] == attribute), None)
    turn = Round(len(ledger.rounds) + 1, attribute, len(ledger.steps), "cleaning")
    return replace(turn, began=seconds, ended=seconds, estimate=estimate)


def done(job: Job) -> None:
    follow(job)
    turn = finished_round(job.ledger, job.clock.spent)
    with job.writing() as store:
        store.put(turn)


def finished_round(ledger: Ledger, seconds: float) -> Round:
    turn = ledger.cleaning
    if turn is None:
        raise JobError("No attribute is being cleaned.")
    steps = [step.number for step in steps_of(ledger, turn)]
    return replace(turn, state="done", steps=steps, ended=seconds)


def steps_of(ledger: Ledger, turn: Round) -> list[Step]:
    """The steps since Start that changed the attribute's cells or its rows. The rest is other work.

    For one who cleaned first and pressed Start afterwards, it is the steps that no round has.
    """

    def concerns(step: Step) -> bool:
        known = (ledger.snapshots[step.snapshot].attributes | ledger.latest.attributes).get(
            turn.attribute
        )
        if step.reshapes and not step.columns:
            return step.number > turn.after
        origins: dict[Side, str] = known["origins"] if known else {"left": turn.attribute}
        return any(ledger.side(s) == step.side and o in step.columns for s, o in origins.items())

    claimed = {number for earlier in ledger.rounds for number in earlier.steps}
    steps = [s for s in ledger.steps if s.entry and s.number not in claimed and concerns(s)]
    return [step for step in steps if step.number > turn.after] or ledger.kept(steps)


def offers(ledger: Ledger) -> list[Round]:
    """Rounds that did not raise F1, and that the user has neither kept nor rolled back."""
    return [r for r in ledger.rounds if r.state == "done" and ledger.verdict(r) == "no gain"]


def settle(job: Job, *, roll_back: bool) -> None:
    """Answer the offer of a rollback."""
    for turn in offers(job.ledger):
        if roll_back:
            rollback.roll_back(job, turn.steps)
        with job.writing() as store:
            store.put(replace(turn, state="settled"))


def pause(job: Job, paused: bool) -> None:
    with job.writing():
        job.clock.pause() if paused else job.clock.start()


def extend(job: Job, minutes: float) -> None:
    with job.writing() as store:
        job.clock.extend(minutes)
        store.set(options=replace(job.ledger.options, budget=job.clock.budget))


def tick(job: Job) -> None:
    """One poll, and whatever the time or a new verdict calls for."""
    with job.lock:
        rollback.finish(job)
        follow(job)
        if job.clock.over and job.ledger.cleaning:
            done(job)
        unsaved = job.clock.spent - job.ledger.clock["spent"]
        if unsaved > SAVE_SECONDS or (unsaved and job.clock.over):
            with job.writing():
                pass
        # A verdict is acted on once: a later undo must not set off an automatic rollback.
        ledger = job.ledger
        if closed := [
            r
            for r in ledger.rounds
            if r.state == "done" and ledger.verdict(r) not in ("measuring", "no gain")
        ]:
            with job.writing() as store:
                store.put(*(replace(turn, state="settled") for turn in closed))
        if ledger.options.rollback == "auto" and offers(ledger):
            try:
                settle(job, roll_back=True)
            except JobError as error:
                job.notice = str(error)
                settle(job, roll_back=False)
