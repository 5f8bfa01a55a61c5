"""Finding the installed OpenRefine, and running it on a workspace of our own."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from emclean_refine.model.errors import RefineError
from emclean_refine.openrefine import extension
from emclean_refine.openrefine.client import Client

LOOPBACK = "127.0.0.1"
START_SECONDS = 120
STOP_SECONDS = 120  # it saves its projects before it ends
WORKSPACE_MARK = "EMCLEAN_REFINE_WORKSPACE"
MAC_APP = "Contents/MacOS/JavaAppLauncher"
HOW_TO_INSTALL = (
    "Install it (on Debian or Ubuntu: sudo apt-get install openrefine; elsewhere from "
    "openrefine.org), and set OPENREFINE_HOME to its folder if it is still not found."
)


def find() -> Path:
    """The program that starts OpenRefine."""
    names = ["openrefine.exe", "refine.bat"] if sys.platform == "win32" else ["refine", MAC_APP]
    if home := os.environ.get("OPENREFINE_HOME"):
        places = [Path(home)]
        missing = f"OPENREFINE_HOME is {home}, but that folder has no {names[0]}."
    elif program := shutil.which("openrefine"):
        return Path(program)
    else:
        roots = ["/Applications", "/opt", "~", "~/Applications", "~/Desktop", "~/Downloads"]
        roots += [
            os.environ[name] for name in ("ProgramFiles", "LOCALAPPDATA") if name in os.environ
        ]
        roots.append(str(Path(sys.prefix, "opt")))  # conda
        places = [
            place
            for root in roots
            for place in sorted(Path(root).expanduser().glob("[Oo]pen[Rr]efine*"), reverse=True)
        ]
        missing = f"OpenRefine was not found. {HOW_TO_INSTALL}"
    for candidate in (place / name for place in places for name in names):
        if candidate.is_file():
            return candidate.absolute()
    raise RefineError(missing)


def bundles_java(program: Path) -> bool:
    return program.suffix == ".exe" or program.name == Path(MAC_APP).name


def free_port(wanted: int = 0) -> int:
    """The wanted port if it is free; for 0, any that is."""
    try:
        with socket.create_server((LOOPBACK, wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise RefineError(
            f"Port {wanted} is taken. Choose another, or leave out --port to get a free one."
        ) from error


@contextlib.contextmanager
def running(workspace: Path, port: int = 0) -> Iterator[Client]:
    """An OpenRefine with the panel, on loopback. It saves and stops when the block ends."""
    program, workspace = find(), workspace.resolve()
    _stop(workspace)  # left behind if an earlier run was killed; two would corrupt the workspace
    port = free_port(port)
    extension.install(workspace)
    client, log = Client(f"http://{LOOPBACK}:{port}"), workspace / "openrefine.log"
    command, settings = _command(program, workspace, port)
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=program.parent,
            env={**os.environ, **settings, WORKSPACE_MARK: str(workspace)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            # Ctrl-C must reach us alone, so that the bridge ends before OpenRefine does.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    try:
        _await(client, process, log)
        yield client
    finally:
        if sys.platform == "win32":  # where a process cannot be asked to save and end
            with contextlib.suppress(RefineError):
                for project in client.projects():
                    client.save(project)
        _stop(workspace)
        process.wait()


def _command(program: Path, workspace: Path, port: int) -> tuple[list[str], dict[str, str]]:
    if bundles_java(program):
        # These launchers take no options, but their Java reads this variable.
        properties = {"port": port, "data_dir": workspace, "headless": "true", "autosave": 1}
        options = " ".join(f'"-Drefine.{name}={value}"' for name, value in properties.items())
        return [str(program)], {"JAVA_TOOL_OPTIONS": options}
    sign = "/" if program.suffix == ".bat" else "-"
    flags = {"p": port, "i": LOOPBACK, "d": workspace, "x": "refine.headless=true"}
    words = [word for flag, value in flags.items() for word in (sign + flag, str(value))]
    return [str(program), *words], {"REFINE_AUTOSAVE_PERIOD": "1"}


def _await(client: Client, process: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(RefineError):
            client.version()
            return
        time.sleep(0.1)
    ending = " ".join(log.read_text(errors="replace").split())[-400:]
    raise RefineError(f"OpenRefine did not start. Its log, {log}, ends: {ending}")


def _stop(workspace: Path) -> None:
    """End the processes that were started for this workspace: a wrapper script and its Java."""

    def ours() -> list[psutil.Process]:
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get(WORKSPACE_MARK) == str(workspace):
                    found.append(process)
        return found

    deadline = time.monotonic() + STOP_SECONDS
    asked = set()
    while processes := ours():
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                if time.monotonic() > deadline:
                    process.kill()
                elif process not in asked:
                    process.terminate()
                    asked.add(process)
        time.sleep(0.1)
