import re

from markupsafe import escape

from emclean_refine.workflow import loop
from tests.support import MARKUP, RUIN, STRIP_NOTES


def report(cli, tmp_path):
    assert cli("report", "--job", "job", "--out", "report.html").exit_code == 0
    return (tmp_path / "report.html").read_text("utf-8")


def test_the_page_tells_the_job_and_needs_nothing_else(
    cli, open_job, frames, books, write, tmp_path
):
    left = write("left.csv", frames[0].assign(publisher=MARKUP))
    session = open_job([left, *books[1:]], strategy="gain")
    loop.start(session.job, "title")
    session.now += 240
    session.right.transform("title", STRIP_NOTES)
    session.poll()
    loop.done(session.job)
    session.now += 60
    session.left.transform("title", RUIN)
    session.poll()
    session.left.undo()
    status = session.poll()

    page = report(cli, tmp_path)
    assert f"<strong>{100 * status['f1']:.1f}</strong>" in page
    assert f"{len(status['steps'][0]['fixed'])} pairs fixed" in page
    assert f"{len(status['steps'][1]['broken'])} pairs broken" in page
    for part in ("<svg", "Expected gain", ">undone<", "<td>solution</td>", escape(MARKUP)):
        assert part in page
    assert not re.search(r"<(img|script|link)|href=|url\(", page)
    assert "one of the inputs" in cli("report", "--job", "job", "--out", left).stderr


def test_a_job_without_labels_or_steps_has_a_page_too(cli, open_job, books, tmp_path):
    open_job([books[0], None])
    page = report(cli, tmp_path)
    assert "There are no labels yet" in page
    assert "Nothing has been changed yet" in page


def test_a_missing_job_is_refused(cli):
    result = cli("report", "--job", "nothing", "--out", "report.html")
    assert (result.exit_code, "no job in nothing" in result.stderr) == (2, True)
