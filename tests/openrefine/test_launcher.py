import pytest

from emclean_refine.model.errors import RefineError
from emclean_refine.openrefine import launcher


def unpack(folder):
    folder.mkdir(parents=True)
    for name in ("refine", "refine.bat"):
        (folder / name).touch()
    return folder


def test_the_named_openrefine_comes_first_and_otherwise_the_newest(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "ROOTS", [str(tmp_path)])
    monkeypatch.setenv("PATH", "")
    old, new = (unpack(tmp_path / f"openrefine-{release}") for release in ("3.9.5", "3.10.1"))
    monkeypatch.setenv("OPENREFINE_HOME", str(old))
    assert launcher.find().parent == old
    monkeypatch.delenv("OPENREFINE_HOME")
    assert launcher.find().parent == new


def test_one_that_does_not_start_is_reported_with_its_log(tmp_path, monkeypatch):
    program = unpack(tmp_path / "broken") / "refine"
    program.write_text("#!/bin/sh\necho Could not find java\n")
    program.chmod(0o755)
    monkeypatch.setenv("OPENREFINE_HOME", str(program.parent))
    with (
        pytest.raises(RefineError, match=r"did not start.*Could not find java"),
        launcher.running(tmp_path / "workspace"),
    ):
        pass
