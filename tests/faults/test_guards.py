"""Who can reach the bridge, and what they can have it do."""

import base64
import contextlib
import json
import socket
import threading
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from emclean_refine.bridge.service import Bridge
from emclean_refine.openrefine import extension
from tests.faults.running import Running
from tests.support import STRIP_NOTES, call, panel_url

ATTEMPTS = """async ({refine, bridge, project}) => {
  const body = JSON.stringify({action: "skip", attribute: "title"});
  const read = (url, init) => fetch(url, init).then((answer) => answer.text()).catch(() => "");
  const found = [await read(refine + "/command/core/get-csrf-token")];
  const proxy = `${refine}/extension/emclean/call?project=${project}`;
  const headers = {"Content-Type": "application/json"};
  for (const url of [proxy, `${bridge}/projects/${project}`]) {
    found.push(await read(url, {method: "POST", body, mode: "no-cors"}));
    found.push(await read(url, {method: "POST", body, headers}));
  }
  const frame = document.createElement("iframe");
  frame.src = `${refine}/project?project=${project}`;
  document.body.append(frame);
  return found;
}"""
LISTENER = """
import sys

def note(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        print("network: getaddrinfo", arguments[0], file=sys.stderr)
    # A socket with a path for its address is one between processes.
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        print("network: connect", arguments[1][0], file=sys.stderr)

sys.addaudithook(note)
"""


def test_another_web_page_can_neither_read_nor_command_nor_frame_it(
    bridge, session, refine, open_panel, write
):
    page = write("index.html", "<p>Another site</p>")
    handler = partial(SimpleHTTPRequestHandler, directory=page.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        other = open_panel(f"http://127.0.0.1:{site.server_port}/").page
        site.shutdown()
    project = session.left.id
    targets = {"refine": refine.url, "bridge": f"http://127.0.0.1:{bridge.port}"}
    assert other.evaluate(ATTEMPTS, {**targets, "project": project}) == [""] * 5
    framed = other.frame_locator("iframe")
    expect(framed.locator("#view-panel")).to_contain_text("C1000")
    # A page whose name has been pointed at this machine sends that name.
    rebound = {"Host": "other.invalid"}
    skip = {"action": "skip", "attribute": "title"}
    assert requests.post(panel_url(refine, project), json=skip, headers=rebound).status_code == 404
    assert session.job.ledger.rounds == []
    open_panel(refine.project_url(project)).press("Skip")
    assert len(session.job.ledger.rounds) == 1
    expect(framed.locator("#emclean-panel")).to_have_count(0)


def test_the_panel_can_neither_name_a_file_nor_start_a_program(refine, frames, books, tmp_path):
    left, right = (refine.create("guarded", table) for table in frames[:2])
    trace = tmp_path / "ran"
    rules = tmp_path / "rules.toml"
    rules.write_text("")
    form = {"partner": right, "ids": {"left": "id", "right": "id"}, "budget": ""}
    form |= {"attributes": [["title", "title"]], "ignored": {"left": [], "right": []}}
    form |= {"engine": "builtin", "rules": None, "labels": None}
    with Bridge(refine.url, print, tmp_path / "jobs") as served:
        served.announce()
        for change, message in (
            ({"engine": f"command:touch {trace}"}, "The panel offers the engines"),
            ({"engine": f"rules:{rules}"}, "The panel offers the engines"),
            ({"labels": {"name": str(books[2]), "content": ""}}, "empty"),
        ):
            assert message in call(refine, left, "set-up", **form | change)["error"]
        assert not (tmp_path / "jobs").exists()

        content = base64.b64encode(books[2].read_bytes()).decode()
        labels = {"name": "../../labels.csv", "content": content}
        assert call(refine, left, "set-up", **form | {"labels": labels})["mode"] == "job"
        answer = call(refine, left, "download", shape="../job", format="sqlite")
        assert answer == {"error": "There is no such download."}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["jobs", "rules.toml"]


def test_a_request_past_the_size_limit_is_refused_by_both_servers(bridge, session, refine):
    content = b" " * extension.MOST_BYTES + json.dumps({"action": "state"}).encode()
    for body in (content, iter([content])):  # with its length given, and without
        answer = requests.post(panel_url(refine, session.left.id), data=body).json()
        assert "files of up to 75 MB" in answer["error"]
    with contextlib.closing(HTTPConnection("127.0.0.1", bridge.port)) as direct:
        direct.request("POST", "/projects/1", headers={"Content-Length": len(content)})
        assert direct.getresponse().status == 413
    assert call(refine, session.left.id, "state")["mode"] == "job"


def test_nothing_leaves_the_machine_even_where_a_proxy_is_set(
    spawn, refine, books, tmp_path, write, open_panel, monkeypatch
):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        with monkeypatch.context() as patch:
            patch.setenv("PYTHONPATH", str(write("sitecustomize.py", LISTENER).parent), ":")
            patch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
            patch.setenv("no_proxy", "")
            job = Running(spawn, tmp_path / "job", books, refine)
        panel = open_panel(job.address)
        panel.transform(STRIP_NOTES)
        panel.score(1)
        panel.press("Links")
        with panel.page.expect_download():
            panel.press("Download")
        assert job.command.close() == 0
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    notes = {line for line in job.command.stderr.splitlines() if line.startswith("network:")}
    # waitress parses its default address, which is never bound.
    assert notes - {"network: getaddrinfo 0.0.0.0"} == {
        "network: getaddrinfo 127.0.0.1",
        "network: connect 127.0.0.1",
    }
    # OpenRefine's own page asks Wikidata which services it has. The test's browser blocks that.
    asked = {urlsplit(url).hostname for url in panel.requests if url.startswith("http")}
    assert {host for host in asked if "wikidata" not in host} == {"127.0.0.1"}


def test_a_panel_of_another_version_says_so_and_commands_nothing(
    session, refine, open_panel, cli, monkeypatch, tmp_path
):
    theirs = extension.version()
    cli("install", "--workspace", tmp_path)
    monkeypatch.setattr(extension, "version", lambda: "99.0")
    message = f"The panel is version {theirs}, and emclean-refine is 99.0."
    with Bridge(refine.url, session.said.append) as served:
        served.add(session.job)
        served.announce()
        assert message in session.said[-1]
        open_panel(refine.project_url(session.left.id)).shows(message)
        call(refine, session.left.id, "skip", attribute="title")
    assert session.job.ledger.rounds == []
    checks = json.loads(
        cli("doctor", "--workspace", tmp_path, "--url", refine.url, "--json").stdout
    )
    findings = [check["finding"] for check in checks["checks"] if not check["ok"]]
    assert ["another version" in findings[0], message in findings[1]] == [True, True]


def test_a_page_left_open_through_an_upgrade_is_told_to_reload(bridge, session, refine):
    answer = call(refine, session.left.id, "skip", attribute="title", version="0.0")
    assert "reload its page" in answer["notice"]
    assert session.job.ledger.rounds == []
