import json
import math
import pickle
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import carom


def test_bounces_come_when_the_closed_form_says(drop):
    result = carom.run(drop, fps=100)
    fall = math.sqrt(2 / 9.81)
    first, second = result.events[:2]
    assert (first.type, first.a, first.b) == ("impact", "floor", "ball")
    assert [first.time, second.time, first.impulse] == pytest.approx([fall, 2 * fall, 3 * 9.81 * fall], abs=1e-12)
    assert first.normal.tolist() == [0, 0, 1]
    time, height = result.trajectory.time[:45], result.trajectory.position[:45, 0, 2]
    assert height == pytest.approx(1.1 - 9.81 / 2 * time**2, abs=1e-12)
    assert result.bodies["ball"].state == "resting"
    assert result.bodies.to_pandas().loc["ball", ["mass", "z"]].tolist() == pytest.approx([2, 0.1], abs=1e-4)


@pytest.mark.parametrize("name", ["break", "tiles"])
def test_a_run_is_the_commands(command, root, name):
    scene = root / "scenes" / f"{name}.toml"
    files = "--trajectory", "t.parquet", "--fps", "25", "--events", "e.jsonl"
    expected = json.loads(command("run", scene, "--set", "world.duration=3", "--json", *files))
    result = carom.run(scene, {"world.duration": np.float32(3)}, fps=25, threads=1)
    assert (result.hash, result.time, result.impacts) == (expected["hash"], expected["time"], expected["impacts"])
    assert result.bodies.position.tolist() == [body["position"] for body in expected["bodies"]]
    pd.testing.assert_frame_equal(result.trajectory.to_pandas(), pd.read_parquet("t.parquet"), check_exact=True)
    written = [json.loads(line) for line in Path("e.jsonl").read_text().splitlines()]
    for events in (result.events, carom.World(scene).step(3)):
        assert [
            {key: np.array(it).tolist() for key, it in vars(e).items() if it is not None} for e in events
        ] == written


@pytest.mark.parametrize(("key", "value"), [("bodies.ball.mas", 1), ("bodies.ball.mass", -1), ("world.stop", "never")])
def test_messages_are_the_commands(command, drop, key, value):
    with pytest.raises(carom.InputError) as caught:
        carom.run("drop.json", {key: value})
    assert str(caught.value) == command("run", "drop.json", "--set", f"{key}={value}", status=2)
    assert isinstance(caught.value, ValueError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_what_a_scene_cannot_hold_is_named(command):
    loop = {}
    loop["world"] = loop
    for scene, message in [
        ("missing.toml", command("run", "missing.toml", status=2)),
        ({"bodies": [{"name": "a", "position": np.array([0, np.nan, 0])}]}, "bodies.a.position.1: must be a finite"),
        ({"world": {"dt": 1j}}, "world.dt: a scene can't hold a complex"),
        (loop, "world: it is nested too deeply"),
        (7, "a scene is a path"),
    ]:
        with pytest.raises(carom.InputError) as caught:
            carom.run(scene)
        assert str(caught.value).startswith(message)


def test_an_overlap_at_the_start_is_a_warning_at_the_callers_line(drop):
    with pytest.warns(carom.SceneWarning, match="floor and ball start overlapping") as caught:
        carom.run(drop, {"bodies.ball.position.z": 0.05})
    assert caught[0].filename == __file__


def test_a_mesh_of_arrays_is_the_same_as_its_file(bowl):
    scene, mesh = json.loads(bowl.read_text()), carom.Mesh.read("scene/bowl.obj")
    changes = {"bodies.ball.position": (0.5, 0.2, 1)}
    expected = carom.run(bowl, changes).hash
    assert carom.run(carom.Scene(scene, folder="scene"), changes).hash == expected
    strided = carom.Mesh(np.asfortranarray(mesh.vertices, dtype=np.float32), mesh.faces.astype(np.int16))
    for shape in (strided, {"type": "mesh", "file": mesh}):
        scene["bodies"][0]["shape"] = shape
        assert carom.run(pickle.loads(pickle.dumps(carom.Scene(scene))), changes).hash == expected


@pytest.mark.parametrize("faces", [[[0, 1, 3]], [[0, 1, -1]], [[0, 1, 1.5]], [0, 1, 2], [[0, 1, 2**32 + 2]], "abc"])
def test_bad_faces_are_refused(faces):
    with pytest.raises(carom.InputError):
        carom.Mesh(np.eye(3), faces)


def test_a_result_pickles_with_its_scene_and_its_files(bowl):
    result = carom.run(bowl, {"bodies.ball.position.x": 0.3}, fps=10, verify=True)
    shutil.rmtree("scene")
    twin = pickle.loads(pickle.dumps(result))
    assert (twin.trajectory.position == result.trajectory.position).all()
    assert twin.verify["breaches"] == 0
    assert carom.run(twin.scene).hash == result.hash


def test_a_plot_is_the_commands_and_a_notebook_shows_that_of_a_shot(command, root, drop):
    command("run", root / "scenes/break.toml", "--plot", "break.svg")
    shown = carom.run(root / "scenes/break.toml")._repr_svg_()
    assert shown == Path("break.svg").read_text(encoding="utf-8")
    assert ElementTree.fromstring(shown).tag.endswith("svg")
    result = carom.run(drop)
    result.plot().save("drop.png")
    assert Path("drop.png").read_bytes().startswith(b"\x89PNG")
    assert result._repr_svg_() is None
