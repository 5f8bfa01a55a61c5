import json
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from emclean_refine.openrefine.client import Client
from tests.support import RUIN, Project


def project_of(command):
    url, project = command.address.split("/project?project=")
    return Project(Client(url), int(project))


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_demo_runs_its_own_openrefine_and_resumes_however_it_ended(spawn, cli, ending):
    first = spawn("demo", "--no-browser")
    project = project_of(first)
    project.transform("title", RUIN)
    first.says("->")
    before = json.loads(cli("status", "--job", "demo.emclean", "--json").stdout)
    assert before["steps"][0]["f1_after"] == before["f1"] < before["steps"][0]["f1_before"] - 0.02
    servers = psutil.Process(first.process.pid).children(recursive=True)
    first.process.send_signal(ending)
    if ending != signal.SIGKILL:
        assert first.process.wait(120) == 0
        assert not alive(servers)
        assert "Traceback" not in first.stderr

    second = spawn("demo", "--no-browser")
    assert project_of(second).id == project.id
    assert not alive(servers)
    assert "Resuming" in second.stderr
    assert len(project_of(second).history().past) == 1
    assert second.close() == 0
    after = json.loads(cli("status", "--job", "demo.emclean", "--json").stdout)
    assert (after["f1"], after["steps"]) == (before["f1"], before["steps"])
    assert "Text transform" in cli("status", "--job", "demo.emclean").stdout


def test_install_is_reversed_by_uninstall_and_doctor_knows(cli, tmp_path, refine):
    def checks():
        result = cli("doctor", "--workspace", tmp_path, "--url", refine.url, "--json")
        return {check["name"]: check["ok"] for check in json.loads(result.stdout)["checks"]}

    (neighbour := tmp_path / "extensions" / "other").mkdir(parents=True)
    cli("install", "--workspace", tmp_path)
    assert all(checks().values())
    cli("uninstall", "--workspace", tmp_path)
    assert [name for name, ok in checks().items() if not ok] == ["Panel installed"]
    assert list(neighbour.parent.iterdir()) == [neighbour]


def test_doctor_fails_without_any_openrefine(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENREFINE_HOME", str(tmp_path))
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        result = cli("doctor", "--workspace", tmp_path, "--url", url)
    assert result.exit_code == 1
    assert "OPENREFINE_HOME" in result.stdout


def test_help_and_status_load_nothing_heavy():
    code = "import sys, emclean_refine.cli, emclean_refine.workflow.summary; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "numpy", "requests"}.intersection(loaded)
