import random
import threading

import pandas as pd

from tests.support import RUIN, STRIP_NOTES, until


def test_a_rollback_is_finished_whenever_it_was_cut_and_work_done_meanwhile_stays(job, relay):
    rng, left, right = random.Random(0), job.left, job.right
    titles, years = left.by_id("title"), right.by_id("year")
    # It takes three changes: an undo on the left, and the years and the blanks on the right.
    for change in (1, 2, 3):
        first = len(job.settled()["steps"]) + 1
        left.transform("title", RUIN)
        job.settled()
        right.transform("year", RUIN)
        right.star(change)
        job.settled()
        relay.once(job.kill, change, rng.randrange(8))
        assert job.call("roll-back", steps=[first, first + 1])["mode"] == "down"

        right.sort(rng.choice(["title", "author"]))
        right.edit(0, "year", f"by hand {change}")
        years[right.cells()["id"][0]] = f"by hand {change}"
        left.edit(0, "author", f"by hand {change}")
        job.start()
        status = job.settled()
        assert (left.by_id("title"), right.by_id("year")) == (titles, years)
        steps = status["steps"][first - 1 :]
        assert [(s["table"], s["kind"], s["state"]) for s in steps] == [
            ("left", "operation", "rolled back"),
            ("right", "operation", "rolled back"),
            ("right", "operation", "kept"),
            ("left", "rollback", None),
            ("left", "edit", "kept"),
            ("right", "rollback", None),
            ("right", "operation", "kept"),
            ("right", "edit", "kept"),
        ]
        assert status["f1"] == job.true_f1()


def test_a_write_back_is_finished_whenever_it_was_cut(job, relay):
    rng = random.Random(0)
    job.call("write-back", columns=["title"])
    whole = job.left.cells()
    assert any(whole["match: title"])
    # It removes three columns, then adds and fills three.
    for changes in (range(1, 5), range(5, 10)):
        relay.once(job.kill, rng.choice(changes), rng.randrange(8))
        assert job.call("write-back", columns=["title"])["mode"] == "down"
        job.start()
        job.settled()
        assert list(job.left.cells().items()) == list(whole.items())


def test_no_answer_and_no_step_is_lost_at_a_random_moment(job, cli, tmp_path):
    rng, answered = random.Random(0), set()
    pairs = zip(job.left.cells()["id"], reversed(job.right.cells()["id"]), strict=False)
    for _ in range(2):
        pair = next(pairs)
        assert job.call("answer", pair=pair, label=False)["mode"] == "job"
        answered.add(pair)
        (killer := threading.Timer(rng.random(), job.kill)).start()
        for pair in pairs:
            job.left.edit(len(answered), "year", str(rng.random()))
            if job.call("answer", pair=pair, label=False)["mode"] == "down":
                break
            answered.add(pair)
        killer.join()
        recorded = job.ledger().steps
        job.start()
        job.settled()
        assert job.ledger().steps[: len(recorded)] == recorded
        assert [step.entry for step in job.ledger().steps] == job.left.history().done
    cli("export-labels", "--job", job.folder, "--out", "labels.csv")
    labels = pd.read_csv(tmp_path / "labels.csv")
    assert answered <= set(zip(labels["left_id"], labels["right_id"], strict=True))


def test_a_scratch_copy_of_a_project_does_not_outlive_the_kill(job, relay, refine):
    before = refine.projects()
    job.kill()
    job.left.transform("title", STRIP_NOTES)
    job.left.edit(0, "title", "by hand")  # to learn what this replaced takes a copy
    relay.once(lambda: command.process.kill(), 1, 1)
    command = job.spawn(*job.words)
    command.process.wait(120)
    assert len(refine.projects()) == len(before) + 1
    job.start()
    assert len(job.settled()["steps"]) == 2
    until(lambda: refine.projects() == before)
