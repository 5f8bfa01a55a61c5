"""Finding the installed OpenRefine, and running it on a workspace of our own."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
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
RELEASE_SECONDS = 10  # a Java that has just been ended holds its port a little longer
SAVE_MINUTES = 1
WORKSPACE_MARK = "EMCLEAN_REFINE_WORKSPACE"
SCRATCH = "emclean-refine-scratch-"
LEAST_HEAP = 1400  # megabytes, as OpenRefine ships
FORM_BYTES = 2**26  # a large mass edit is one form
ROOTS = [
    *("/Applications", "/opt", "~", "~/Applications", "~/Desktop", "~/Downloads"),
    *(os.environ[name] for name in ("ProgramFiles", "LOCALAPPDATA") if name in os.environ),
    str(Path(sys.prefix, "opt")),  # conda
]
FOLDERS = "[Oo]pen[Rr]efine*"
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
        places = [
            place
            for root in ROOTS
            for place in sorted(Path(root).expanduser().glob(FOLDERS), key=_release, reverse=True)
        ]
        missing = f"OpenRefine was not found. {HOW_TO_INSTALL}"
    for candidate in (place / name for place in places for name in names):
        if candidate.is_file():
            return candidate.absolute()
    raise RefineError(missing)


def _release(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder.name)]


def bundles_java(program: Path) -> bool:
    return program.suffix == ".exe" or program.name == Path(MAC_APP).name


def free_port(wanted: int = 0, patience: float = 0) -> int:
    """The wanted port if it is free; for 0, any that is."""
    deadline = time.monotonic() + patience
    while True:
        try:
            with socket.create_server((LOOPBACK, wanted)) as probe:
                return int(probe.getsockname()[1])
        except OSError as error:
            if time.monotonic() >= deadline:
                raise RefineError(
                    f"Port {wanted} is taken. Choose another, or leave out --port for a free one."
                ) from error
        time.sleep(0.1)


@contextlib.contextmanager
def running(workspace: Path, port: int = 0) -> Iterator[Client]:
    """An OpenRefine with the panel, on loopback. It saves and stops when the block ends."""
    program, workspace = find(), workspace.resolve()
    _stop(workspace)  # left behind if an earlier run was killed; two would corrupt the workspace
    port = free_port(port, RELEASE_SECONDS)
    extension.install(workspace)
    with _started(program, workspace, port, None) as client:
        try:
            yield client
        finally:
            if sys.platform == "win32":  # where a process cannot be asked to save and end
                with contextlib.suppress(RefineError):
                    for project in client.projects():
                        client.save(project)


@contextlib.contextmanager
def scratch(megabytes: int) -> Iterator[Client]:
    """An OpenRefine with that much heap, as far as the machine has it, of which nothing is kept."""
    program = find()
    _sweep()
    heap = max(LEAST_HEAP, min(megabytes, int(psutil.virtual_memory().total * 0.8) // 2**20))
    with (
        tempfile.TemporaryDirectory(
            prefix=f"{SCRATCH}{os.getpid()}-", ignore_cleanup_errors=True
        ) as folder,
        _started(program, Path(folder).resolve(), free_port(), heap) as client,
    ):
        yield client


def _sweep() -> None:
    """Clear away the scratch servers, and their copies of tables, that killed runs left behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{SCRATCH}*-*"):
        owner = folder.name.removeprefix(SCRATCH).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            _stop(folder.resolve(), 0)
            shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def _started(program: Path, workspace: Path, port: int, heap: int | None) -> Iterator[Client]:
    """`heap` is given for a scratch server, which neither saves as it goes nor when it ends."""
    client, log = Client(f"http://{LOOPBACK}:{port}"), workspace / "openrefine.log"
    command, settings = _command(program, workspace, port, heap)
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
        _stop(workspace, 0 if heap else STOP_SECONDS)
        process.wait()


def _command(
    program: Path, workspace: Path, port: int, heap: int | None
) -> tuple[list[str], dict[str, str]]:
    minutes = 100_000 if heap else SAVE_MINUTES
    if bundles_java(program):
        # These launchers take no options, but their Java reads this variable.
        properties = {"port": port, "data_dir": workspace, "headless": "true", "autosave": minutes}
        properties["max_form_content_size"] = FORM_BYTES
        options = " ".join(f'"-Drefine.{name}={value}"' for name, value in properties.items())
        # Only this other variable overrules the heap that the launcher sets.
        memory = {"_JAVA_OPTIONS": f"-Xmx{heap}M"} if heap else {}
        return [str(program)], {"JAVA_TOOL_OPTIONS": options, **memory}
    sign = "/" if program.suffix == ".bat" else "-"
    flags = {"p": port, "i": LOOPBACK, "d": workspace, "x": "refine.headless=true"}
    flags |= {"m": f"{heap}M"} if heap else {}
    words = [word for flag, value in flags.items() for word in (sign + flag, str(value))]
    settings = {"REFINE_AUTOSAVE_PERIOD": minutes, "REFINE_MAX_FORM_CONTENT_SIZE": FORM_BYTES}
    variables = {name: str(value) for name, value in settings.items()}
    return [str(program), *words], variables | {"REFINE_VERBOSITY": "warn"}  # or it logs each poll


def _await(client: Client, process: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(RefineError):
            client.version()
            return
        time.sleep(0.1)
    ending = " ".join(log.read_text(errors="replace").split())[-400:]
    raise RefineError(f"OpenRefine did not start. Its log, {log}, ends: {ending}")


def _stop(workspace: Path, patience: float = STOP_SECONDS) -> None:
    """End the processes that were started for this workspace: a wrapper script and its Java."""

    def ours() -> list[psutil.Process]:
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get(WORKSPACE_MARK) == str(workspace):
                    found.append(process)
        return found

    deadline = time.monotonic() + patience
    asked = set()
    while processes := ours():
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                if time.monotonic() >= deadline:
                    process.kill()
                elif process not in asked:
                    process.terminate()
                    asked.add(process)
        time.sleep(0.1)
