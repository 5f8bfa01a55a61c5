"""The panel's extension: putting it into a workspace, and telling it where a bridge listens."""

import os
import shutil
import sys
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from emclean_refine.model.errors import RefineError, UnreachableError
from emclean_refine.openrefine.client import Client

NAME = "emclean"
ANY_PROJECT = "any"
MISSING = "Run `emclean-refine install`, then restart OpenRefine."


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
    with resources.as_file(resources.files("refine_extension")) as source:
        shutil.copytree(source / "module", folder(workspace) / "module")
    return folder(workspace)


def uninstall(workspace: Path) -> bool:
    installed = folder(workspace).exists()
    if installed:
        shutil.rmtree(folder(workspace))
    return installed


def announce(client: Client, port: int, token: str, projects: Iterable[str]) -> bool:
    """Have the extension send these projects' panels to a bridge. False if it is not loaded.

    OpenRefine keeps this in memory alone, so a bridge repeats it to outlast a restart.
    """
    try:
        client.post(
            f"extension/{NAME}/announce",
            port=port,
            token=token,
            projects=",".join(projects),
        )
    except UnreachableError:
        raise
    except RefineError:
        return False
    return True


def loaded(client: Client) -> bool:
    return announce(client, 0, "", [])
