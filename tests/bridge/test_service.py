import psutil
import pytest
import requests

from emclean_refine.bridge.service import Bridge
from emclean_refine.openrefine import launcher
from tests.support import STRIP_NOTES, until


@pytest.fixture
def bridge(session):
    with Bridge(session.job.client.url, session.said.append) as served:
        served.add(session.job)
        assert served.announce()
        yield served


def test_it_listens_on_loopback_only_and_refuses_a_request_without_its_token(bridge, session):
    listening = [c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"]
    assert listening == [("127.0.0.1", bridge.port)]
    for path in ("", f"projects/{session.left.id}"):
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            url = f"http://127.0.0.1:{bridge.port}/{path}"
            assert requests.post(url, json={"action": "state"}, headers=headers).status_code == 403


def test_the_proxy_needs_openrefines_own_token(bridge, session, refine):
    url = f"{refine.url}/extension/emclean/call?project={session.left.id}"
    assert requests.post(url, json={"action": "state"}).status_code == 403
    url += "&csrf_token=" + refine.get("get-csrf-token")["token"]
    assert requests.post(url, json={"action": "state"}).json()["f1"] == session.first["f1"]
    assert (
        "no such step" in requests.post(url, json={"action": "mirror", "step": 9}).json()["error"]
    )


def test_a_deleted_project_is_reported_and_the_steps_stay(bridge, session, refine):
    session.right.transform("title", STRIP_NOTES)
    until(lambda: session.job.ledger.steps)
    refine.delete(session.right.id)
    state = until(
        lambda: (s := bridge.answer(session.left.id, {"action": "state"}))["faults"] and s
    )
    assert "no project" in state["faults"][0]
    assert len(state["steps"]) == 1


def test_it_outlasts_a_restart_of_openrefine(spawn, books, tmp_path):
    port, workspace = launcher.free_port(), tmp_path / "own"
    with launcher.running(workspace, port) as client:
        command = spawn(
            "clean", *books[:2], "--labels", books[2], "--url", client.url, "--no-browser"
        )
        project = int(command.address.split("=")[1])
    command.says("Waiting for it to come back")
    with launcher.running(workspace, port) as client:
        edit = {"row": 0, "cell": 1, "value": "x", "type": "text"}
        client.post("edit-one-cell", project, **edit)
        command.says("Edit single cell")
        token = client.get("get-csrf-token")["token"]
        url = f"{client.url}/extension/emclean/call?project={project}&csrf_token={token}"
        until(lambda: requests.post(url, json={"action": "state"}).json()["mode"] == "job")
