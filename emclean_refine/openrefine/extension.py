"""The panel's extension: putting it into a workspace, and telling it where a bridge listens."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

import refine_extension
from emclean_refine.model.errors import RefineError, UnreachableError
from emclean_refine.openrefine.client import Client

NAME = "emclean"
ANY_PROJECT = "any"
MISSING = "Run `emclean-refine install`, then restart OpenRefine."
MOST_BYTES = 100_000_000  # in one call from the panel
SOURCE = Path(refine_extension.__file__).with_name("module")
CONTROLLER = "MOD-INF/controller.js"


@dataclass(frozen=True)
class Loaded:
    """What the extension in a running OpenRefine says to a bridge."""

    version: str
    taken: bool  # another bridge, which still answers, has one of the projects


@cache
def _files() -> dict[str, str]:
    paths = sorted(path for path in SOURCE.rglob("*.*") if not path.name.startswith("."))
    return {path.relative_to(SOURCE).as_posix(): path.read_text("utf-8") for path in paths}


@cache
def version() -> str:
    """The release and a digest of the panel, which tells installs between two releases apart."""
    digest = hashlib.sha256(repr(sorted(_files().items())).encode()).hexdigest()[:7]
    return f"{metadata.version('emclean-refine')}+{digest}"


def mismatch(*found: str) -> str | None:
    """What to tell the user, if one of these versions of the panel is not ours."""
    other = next((each for each in found if each != version()), None)
    return other and (
        f"The panel is version {other}, and emclean-refine is {version()}. "
        "Run `emclean-refine install`, restart OpenRefine and reload its page."
    )


def default_workspace() -> Path:
    """Where OpenRefine keeps projects and extensions unless it is started with -d."""
    if sys.platform == "win32":
        return Path(os.environ["APPDATA"]) / "OpenRefine"
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/OpenRefine"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "openrefine"


def folder(workspace: Path) -> Path:
    return workspace / "extensions" / NAME


def install(workspace: Path) -> Path:
    uninstall(workspace)
    for name, text in _files().items():
        path = folder(workspace) / "module" / name
        filled = text.replace("@VERSION@", version()).replace("@MOST_BYTES@", str(MOST_BYTES))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(filled, "utf-8")
        except OSError as error:
            # Half an extension would break every project page.
            shutil.rmtree(folder(workspace), ignore_errors=True)
            raise RefineError(
                f"Cannot put the panel into {workspace}: {error.strerror}."
            ) from error
    return folder(workspace)


def up_to_date(workspace: Path) -> bool:
    controller = folder(workspace) / "module" / CONTROLLER
    return controller.is_file() and f'"{version()}"' in controller.read_text("utf-8")


def uninstall(workspace: Path) -> bool:
    installed = folder(workspace).exists()
    if installed:
        shutil.rmtree(folder(workspace))
    return installed


def announce(client: Client, port: int, token: str, projects: Iterable[str]) -> Loaded | None:
    """Have the extension send these projects' panels to a bridge. None if it is not loaded.

    OpenRefine keeps this in memory alone, so a bridge repeats it to outlast a restart.
    """
    try:
        answer = client.post(
            f"extension/{NAME}/announce",
            port=port,
            token=token,
            projects=",".join(projects),
        )
    except UnreachableError:
        raise
    except RefineError:
        return None
    return Loaded(answer["version"], answer["taken"])


def loaded(client: Client) -> Loaded | None:
    return announce(client, 0, "", [])
