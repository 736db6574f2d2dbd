import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def command():
    """Runs the `carom` command, and gives its output, or its message if it is meant to fail."""

    def run(*words, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "carom", *map(str, words)], capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stderr
        return done.stderr.removeprefix("error: ").strip() if status else done.stdout

    return run


@pytest.fixture
def drop():
    """A bouncy ball whose underside is 1 m above a floor. It is saved as drop.json too."""
    ball = {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [0, 0, 1.1], "restitution": 0.5}
    scene = {"world": {"duration": 2}, "bodies": [{"name": "floor", "shape": {"type": "plane"}}, {**ball, "mass": 2}]}
    Path("drop.json").write_text(json.dumps(scene))
    return scene


@pytest.fixture
def endless(drop):
    """A ball that bounces for far longer than any test lasts."""
    return {
        "world": {"duration": 1e9, "dt": 1e6, "substep": 1},
        "bodies": [drop["bodies"][0], drop["bodies"][1] | {"restitution": 1}],
    }


@pytest.fixture
def bowl(drop):
    """The path of a scene with a mesh file beside it, in a folder of its own."""
    Path("scene").mkdir()
    Path("scene/bowl.obj").write_text(
        "v 0 0 0\nv 2 0 1\nv 0 2 1\nv -2 0 1\nv 0 -2 1\nf 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 2\n"
    )
    bowl = {"kind": "static", "shape": {"type": "mesh", "file": "bowl.obj"}}
    Path("scene/bowl.json").write_text(json.dumps({"world": {"duration": 1}, "bodies": [bowl, drop["bodies"][1]]}))
    return Path("scene/bowl.json")
