import pickle

import numpy as np
import pytest

import carom

G = 9.81
CUBE = {"type": "box", "size": [0.2, 0.2, 0.2]}
LIFT = {
    "world": {"duration": 1},
    "bodies": [
        {"name": "floor", "shape": {"type": "plane"}},
        {"name": "crate", "shape": CUBE, "position": [1, 0, 0.1], "mass": 3},
        {"name": "load", "shape": CUBE, "position": [0, 0, 1], "mass": 2},
    ],
    "joints": [{"name": "winch", "type": "slider", "b": "load", "axis": [0, 0, 1], "motor": {"velocity": 0.5}}],
}


def test_a_run_reads_joints_and_contacts_at_its_end_and_over_time():
    result = carom.run(LIFT, fps=10, contacts=True)
    winch, samples = result.joints["winch"], result.joint_trajectory
    assert (winch.position, winch.velocity, winch.effort) == pytest.approx((0.5, 0.5, 2 * G), rel=1e-4)
    assert not winch.broken
    assert samples.position[:, 0] == pytest.approx(0.5 * samples.time, abs=1e-5)
    assert result.contacts.on("crate") == pytest.approx([0, 0, 3 * G], abs=1e-3)
    assert result.contacts.on("floor", by="crate") == pytest.approx([0, 0, -3 * G], abs=1e-3)
    loads = result.contact_trajectory.to_pandas().groupby("time").fz.sum()
    assert loads.to_numpy() == pytest.approx(3 * G, rel=1e-4)
    assert list(samples.to_pandas().joint) == ["winch"] * 11
    assert carom.run(LIFT).contacts is None


def test_joints_are_added_changed_and_removed_between_steps():
    world = carom.World({**LIFT, "joints": []})
    name = world.add_joint(type="slider", b="load", axis=[0, 0, 1], limits=[-0.25, 1])
    world.step(1)
    assert world.joints[name].position == pytest.approx(-0.25, abs=1e-5)
    world.change_joint(name, motor={"position": 0.5, "max_force": 100})
    twin = pickle.loads(pickle.dumps(world))
    for each in (world, twin):
        each.step(2)
    assert world.joints.position == pytest.approx([0.5], abs=1e-4)
    assert twin.hash == world.hash
    world.change_joint(name, motor=None, limits=None, break_force=1)
    world.change_joint(name, limits=[0.5, 0.5])
    assert [(event.type, event.joint, event.a) for event in world.step(0.1) if event.joint] == [("break", name, "load")]
    world.remove_joint(name)
    world.step(3)
    assert len(world.joints) == 0
    assert world.contact_forces().on("load")[2] == pytest.approx(2 * G, rel=1e-3)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"b": "lode"}, 'no body "lode"'),
        ({"a": "load"}, "to itself"),
        ({"axis": [0, 0, 0]}, "no length"),
        ({"limits": [1, 0]}, "wrong way round"),
        ({"follows": {"joint": "wench"}}, "winch"),
        ({"name": "winch"}, "two joints"),
    ],
)
def test_a_bad_joint_is_refused_and_leaves_none(keys, cause):
    world = carom.World(LIFT)
    with pytest.raises(carom.InputError, match=cause):
        world.add_joint(**{"type": "hinge", "b": "load", "axis": [1, 0, 0], **keys})
    assert list(world.joints) == ["winch"]


def test_a_batch_has_joints_and_contacts_as_columns():
    rows = carom.batch(LIFT, vary={"joints.winch.motor.velocity": [0.1, 0.2]}, columns="joints,contacts")
    assert rows["joints.winch.position"] == pytest.approx([0.1, 0.2], rel=1e-4)
    assert np.allclose(rows["crate.fz"], 3 * G, rtol=1e-4)


def test_a_motor_that_meets_its_limit_warns():
    with pytest.warns(carom.SceneWarning, match="motor of winch"):
        carom.run(LIFT, {"joints.winch.limits": [0, 0.1]})
