"""What users of NumPy, pandas and SciPy pass in means what the same plain Python value does."""

import datetime
import enum
import math
import os
import pickle
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.spatial.transform import Rotation

import carom
from carom.billiards import Position

BALL = {"type": "sphere", "radius": 0.5}
TRIANGLE = carom.Mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]])
MASS = "bodies.ball.mass"

HALVES = [
    *(kind(0.5) for kind in (np.float16, np.float32, np.longdouble, np.array, Decimal, Fraction)),
    np.array(0.5, dtype=np.float32),
    np.array(Decimal("0.5")),
    datetime.timedelta(milliseconds=500),
    np.timedelta64(500_000_000, "ns"),
    np.array(np.timedelta64(500_000_000, "ns")),
    pd.Timedelta("500ms"),
]


def unaligned(values):
    """As a field of a packed record is, such as the corners in a binary STL."""
    return np.frombuffer(b"\0" + np.asarray(values, dtype=np.float64).tobytes(), offset=1).reshape(np.shape(values))


ARRAYS = {
    "series": lambda values: pd.Series(values, index=[*"xyz"]) if np.ndim(values) == 1 else pd.DataFrame(values),
    "nullable": lambda values: (pd.Series if np.ndim(values) == 1 else pd.DataFrame)(values, dtype="Float64"),
    "unaligned": unaligned,
    "big-endian": lambda values: np.array(values, dtype=">f4"),
    "long": lambda values: np.array(values, dtype=np.longdouble),
    "decimals": lambda values: np.vectorize(Decimal)(values).tolist(),
    "iterator": iter,
    "dict values": lambda values: dict(enumerate(values)).values(),
}


def test_single_precision_steps_lose_no_time():
    world, dt = carom.World(), np.float32(1e-3)
    world.step(600)
    for _ in range(1000):
        world.step(dt)
    assert world.time == pytest.approx(600 + 1000 * float(dt), abs=1e-9)


@pytest.mark.parametrize("half", HALVES, ids=repr)
def test_a_number_of_any_type_is_its_value_everywhere(drop, half):
    def answers(it):
        world = carom.World(drop)
        world.add("lift", shape=BALL, kind="kinematic", position=[5, 0, it])
        world.steer("lift", [6, 0, 1], seconds=it)
        world.step(1e-9)
        world.step_to(it)
        earlier = world.state_at("ball", it).position.tolist()
        world.step(it)
        result = carom.run(drop, {"world.duration": it}, fps=it)
        return [
            (world.time, world.hash, earlier, result.time, len(result.trajectory.time)),
            world.query(gap=it).trace(BALL, [9, 0, 3], [0, 0, -9]).position.tolist(),
            world.query().cast_ray([9, 0, 0.6], [0, 0, -1], it),
            carom.contact(TRIANGLE, TRIANGLE, duration=it).time,
            carom.batch(drop, vary={MASS: it, "world.duration": [it]}, time_limit=np.float32(60))["hash"].tolist(),
            carom.batch(drop, cases={"world.duration": [it]})["time"].tolist(),
        ]

    assert answers(half) == answers(0.5)


@pytest.mark.parametrize("kind", ARRAYS)
def test_an_array_of_any_type_is_its_numbers_everywhere(drop, kind):
    def answers(make):
        velocity, corners = [0.5, -1.0, 2.0], [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
        world = carom.World(drop, {"bodies.ball.angular_velocity": make(velocity)})
        world.set_velocity("ball", make(velocity))
        world.add(shape={"type": "hull", "points": make(corners)}, position=make(velocity))
        world.step(0.1)
        return [
            world.hash,
            carom.Shape(BALL).query().contains(make(corners)).tolist(),
            carom.Mesh(make(corners), make([[0.0, 1.0, 2.0]])).vertices.tolist(),
            carom.batch(drop, vary={"bodies.ball.velocity.x": make(velocity)})["hash"].tolist(),
            carom.batch(drop, cases={"bodies.ball.velocity": make(corners)})["hash"].tolist(),
        ]

    assert answers(ARRAYS[kind]) == answers(list)


def test_counts_and_flags_of_any_type(drop):
    rows = carom.batch(drop, samples=1e1, seed=np.uint8(200), shard=np.array([1.0, 4.0]), threads=np.array(1))
    assert rows["case"].tolist() == [1, 5, 9]
    assert carom.run(drop, {"world.sleep": np.False_}, events=0, verify=np.True_).events == []
    with pytest.raises(carom.InputError, match="events must be True or False"):
        carom.run(drop, events="no")


def test_scipys_rotations_are_rotations(drop):
    turns = Rotation.from_euler("z", [[90], [30]], degrees=True)
    world = carom.World(drop, {"bodies.ball.rotation": turns[0]})
    assert world.body("ball").rotation == pytest.approx([0, 0, math.sqrt(0.5), math.sqrt(0.5)])
    world.set_pose("ball", rotation=turns[1])
    assert world.body("ball").rotation == pytest.approx(turns[1].as_quat())
    rows = carom.batch(drop, cases={"bodies.ball.rotation": turns}, columns="rotation")
    assert rows["ball.qz"] == pytest.approx(turns.as_quat()[:, 2])


def test_a_scene_may_hold_enums_sets_generators_and_missing_values(drop):
    stop = enum.Enum("Stop", {"REST": "rest"}, type=str).REST
    floor, ball = drop["bodies"]
    bodies = (body for body in [floor, ball | {"lock": {"x", "y"}, "velocity": [1, 1, 0], "skin": pd.NA}])
    result = carom.run({"bodies": bodies}, pd.Series({"world.stop": stop, MASS: 3}))
    assert (result.stopped, result.bodies["ball"].mass, *result.bodies["ball"].position[:2]) == ("rest", 3, 0, 0)


def test_a_ball_may_be_named_by_its_number():
    position = Position(balls={8: (0.5, 0)})
    position.place(8, (0.25, 0))
    assert {name: at.tolist() for name, at in position.balls.items()} == {"8": [0.25, 0]}


@pytest.mark.parametrize("missing", ["", " ", None, pd.NA, math.nan, "# none"], ids=repr)
def test_a_case_with_no_value_fails_in_its_own_row(drop, missing):
    for columns in ([MASS], [MASS, "world.duration"]):
        rows = carom.batch(drop, cases={key: [1.125, missing, 3] for key in columns})
        assert [row["case"] for row in rows if not row["error"]] == [0, 2]
        assert rows[MASS][[0, 2]].tolist() == [1.125, 3]


def test_a_vector_that_is_not_finite_fails_in_its_own_row(drop):
    rows = carom.batch(drop, cases={"bodies.ball.velocity": np.array([[0, 0, math.nan], [1, 0, 0]])})
    assert "finite" in rows["error"][0] and rows["error"][1] is None


def test_cases_may_be_any_table(drop):
    frame = pd.DataFrame({MASS: [5, 7]}, index=[1, 2])
    for cases in (
        frame.convert_dtypes(),
        frame.astype("category"),
        frame.to_dict(),
        frame.to_records(index=False),
        frame[MASS],
        (row for _, row in frame.iterrows()),
        pa.table({MASS: [5, 7]}),
    ):
        assert carom.batch(drop, cases=cases)[MASS].tolist() == [5, 7]
    with pytest.warns(carom.SceneWarning, match=f'2 columns are named "{MASS}"'):
        carom.batch(drop, cases=pd.concat([frame, frame], axis=1))


def test_a_frame_of_motions_has_the_rules_of_a_file():
    frame = pd.DataFrame({"X": 0.1, "Y": 0.1, "Z": [1, 2, 9], "vx": 0, "vy": 0, "vz": -4})
    frame.to_csv("motions.csv", index=False)
    for motions in ("motions.csv", frame, frame.convert_dtypes(), frame.to_dict("list"), frame.to_records(index=False)):
        assert carom.contact(TRIANGLE, TRIANGLE, motions=motions).time == pytest.approx([0.25, 0.5, math.inf])
    for motions, message in [
        (frame.drop(columns="vy"), 'motions: the column "vy" is missing'),
        (frame.assign(speed=1), 'motions: unknown column "speed"'),
        (frame.assign(Z=pd.Series([1, pd.NA, 2], dtype=object)), "motions: Z .* none missing"),
    ]:
        with pytest.raises(carom.InputError, match=message):
            carom.contact(TRIANGLE, TRIANGLE, motions=motions)


def test_a_mask_is_not_dropped_in_silence():
    with pytest.warns(carom.SceneWarning, match="points: the mask is ignored"):
        carom.Shape(BALL).query().contains(np.ma.masked_equal([0, 0, -999], -999))


@pytest.mark.skipif(os.sep != "/", reason="it stands in for Windows on another system")
@pytest.mark.parametrize("name", ["bowl.obj", "D:\\\\parts\\\\bowl.obj"])
def test_a_scene_pickled_on_windows_needs_nothing_of_it(bowl, monkeypatch, name):
    text, expected = bowl.read_text().replace("bowl.obj", name), carom.run(bowl).hash
    # These are the names that Windows would give the files.
    files = {
        "C:\\work\\bowl.json": text.encode(),
        "C:\\work\\bowl.obj" if name == "bowl.obj" else "D:/parts/bowl.obj": Path("scene/bowl.obj").read_bytes(),
    }
    scene = object.__new__(carom.Scene)
    scene._recipe = carom._scene.Recipe("C:\\work\\bowl.json", None, files=files)
    with monkeypatch.context() as windows:
        windows.setattr(os, "sep", "\\")
        pickled = pickle.dumps(scene)
    assert carom.run(pickle.loads(pickled)).hash == expected


def test_a_pickled_scene_finds_its_files_however_their_paths_are_spelt(bowl):
    pickled, expected = pickle.dumps(carom.Scene(f"./{bowl}")), carom.run(bowl).hash
    os.rename("scene", "gone")
    assert carom.run(pickle.loads(pickled)).hash == expected
