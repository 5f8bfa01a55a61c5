import shlex
import shutil
import sys

import pytest

import emclean_refine
from emclean_refine.model import plugins
from emclean_refine.model.errors import InputError


def test_a_plug_in_is_given_its_argument(named):
    assert plugins.load("engine", "nearest:jaro").measure == "jaro"
    assert plugins.anchored("nearest:jaro") == "nearest:jaro"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("forest", 'no engine "forest". Choose from .*"magellan", "nearest", "rules"'),
        ("bare:x", "takes no argument"),
        ("broken", "cannot be loaded: No module named"),
        ("magellan:xgboost", 'no matcher "xgboost". Choose from "forest"'),
        ("rules", "rules:FILE.toml"),
        ("rules:gone.toml", "Cannot read gone.toml"),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(named, name, cause):
    with pytest.raises(InputError, match=cause):
        plugins.load("engine", name)


@pytest.mark.parametrize("kind", ["rules", "command"])
def test_a_relative_path_still_works_from_another_folder(
    kind, named, frames, tmp_path, monkeypatch
):
    (first := tmp_path / "it's here").mkdir()
    shutil.copy(named("{rules}"), first / "a:b.toml")
    shutil.copy(shlex.split(named("{program}"))[1], first / "my engine.py")
    name = {
        "rules": "rules:a:b.toml",
        "command": f"command:--no-labels {shlex.quote(sys.executable)} 'my engine.py'",
    }[kind]
    monkeypatch.chdir(first)
    stored, expected = plugins.anchored(name), emclean_refine.evaluate(*frames, engine=name).f1
    monkeypatch.chdir(tmp_path)
    assert plugins.anchored(stored) == stored
    assert emclean_refine.evaluate(*frames, engine=stored).f1 == expected > 0


@pytest.mark.parametrize("option", [("--engine", "magellan"), ("--measure", "soundex")])
def test_without_the_extra_the_way_to_install_it_is_given(option, books, cli, monkeypatch):
    for module in ("py_entitymatching", "py_stringmatching"):
        monkeypatch.setitem(sys.modules, module, None)
    run = cli("rank", *books[:2], "--labels", books[2], *option)
    assert run.exit_code == 2
    assert '-m pip install --no-build-isolation "emclean-refine[magellan]"' in run.stderr
