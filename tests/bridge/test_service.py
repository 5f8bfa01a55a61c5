import psutil
import requests

from tests.support import call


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
    assert call(refine, session.left.id, "state")["f1"] == session.first["f1"]
    assert "no such step" in call(refine, session.left.id, "mirror", step=9)["error"]
