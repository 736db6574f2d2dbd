import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import carom

DOWN = [0, 1, 0, 0]


@pytest.fixture
def world(root):
    return carom.World(root / "scenes/arm.toml", {"robots.arm.motors.waist.position": 0})


def test_motors_go_to_their_targets_and_the_links_to_where_kinematics_has_them(world):
    arm = world.robot()
    assert arm.joints[0] == "waist" and arm.motors == arm.joints and "grip_mirror" not in arm.joints
    target = arm.inverse_kinematics("hand", [0.4, 0.1, 0.3], DOWN)
    arm.set_targets(target)
    arm.set_targets({"grip": 0.02})
    world.step(3)
    assert arm.positions == pytest.approx([*target[:-1], 0.02], abs=1e-3)
    assert world.body("arm/hand").position == pytest.approx([0.4, 0.1, 0.3], abs=1e-3)
    assert arm.link_states.position == pytest.approx(arm.forward_kinematics()[0], abs=1e-6)
    assert arm.inverse_kinematics("hand", [3, 0, 0]) is None


def test_the_efforts_balance_the_force_of_contact_through_the_jacobian(world):
    arm = world.robot()
    arm.set_positions(arm.inverse_kinematics("hand", [0.45, 0, 0.013], DOWN))
    arm.set_targets(arm.inverse_kinematics("hand", [0.45, 0, 0.01], DOWN))
    world.step(2)
    forces, efforts = world.contact_forces(), np.zeros(len(arm.joints))
    assert arm.link_forces[:, 2].sum() > 5
    for finger in ("left_finger", "right_finger"):
        own = forces.b == f"arm/{finger}"
        assert arm.link_forces[arm.links.index(finger)] == pytest.approx(forces.force[own].sum(axis=0))
        moment = np.cross(forces.point[own] - arm.pose(finger)[0], forces.force[own]).sum(axis=0)
        efforts -= arm.jacobian(finger).T @ [*forces.force[own].sum(axis=0), *moment]
    assert arm.efforts == pytest.approx(efforts, abs=0.02)


def test_arrays_of_segments_agree_with_single_ones_and_with_the_command(world, root, command):
    arm = world.robot()
    checker, (low, high) = arm.path_checker(0.01), arm.limits.T
    ends = np.random.default_rng(0).uniform(low, high, (5, 8, len(low)))
    hits = checker.segments(arm.positions, ends)
    assert hits.time.shape == (5, 8) and 0 < hits.hit.sum() < 40
    for place in np.ndindex(5, 8):
        hit = checker.segment(arm.positions, ends[place])
        assert (hit.time, hit.b) == (hits.time[place], hits.b[place]) if hit else np.isinf(hits.time[place])
    touches = arm.positions + (ends - arm.positions)[hits.hit] * hits.time[hits.hit, None]
    gaps = checker.clearances(touches)
    assert gaps.distance.max() < 0.01 + 1e-8
    assert np.linalg.norm(gaps.points[:, 1] - gaps.points[:, 0], axis=1) == pytest.approx(gaps.distance, abs=1e-8)

    path = np.genfromtxt(root / "scenes/arm-path.csv", delimiter=",", names=True)
    found = arm.path_checker().segments(
        *({name: part[name] for name in path.dtype.names} for part in (path[:-1], path[1:]))
    )
    told = json.loads(command("path", root / "scenes/arm.toml", "--waypoints", root / "scenes/arm-path.csv", "--json"))
    assert found.hit.tolist() == [segment["hit"] for segment in told["segments"]] == [False, True, False]
    assert (found.time[1], found.a[1], "bin") == tuple(told["segments"][1][key] for key in ("time", "a", "b"))


def test_a_held_body_moves_with_its_link(world):
    arm = world.robot()
    world.add("rod", shape={"type": "capsule", "radius": 0.005, "length": 0.2}, position=[0.9, 0, 0.3])
    world.add("post", kind="static", shape={"type": "sphere", "radius": 0.005}, position=[0, 0.9, 0.3])
    assert arm.path_checker().segment({}, {"waist": 2}) is None
    hit = arm.path_checker(hold={"rod": "hand"}).segment({}, {"waist": 2})
    assert (hit.a, hit.b) == ("rod", "post")
    assert 2 * hit.time == pytest.approx(np.pi / 2 - 2 * np.arcsin(0.005 / 0.9))


def test_copies_that_step_together_have_the_bits_that_each_would_alone(world):
    worlds, turns = carom.Worlds(world, 5), np.linspace(-0.5, 0.5, 5)
    arms = worlds.robot("arm")
    arms.set_targets({"waist": turns})
    worlds[3].set_velocity("peg", [0, 0, 1])
    worlds.step(0.2)
    world.robot().set_targets({"waist": turns[3]})
    world.set_velocity("peg", [0, 0, 1])
    world.step(0.2)
    assert worlds[3].hash == world.hash and np.array_equal(arms.positions[3], world.robot().positions)
    assert np.array_equal(worlds.body("peg").position[3], world.body("peg").position)
    assert arms.link_states.rotation.shape == (5, len(arms.links), 4) and arms.link_forces.shape[0] == 5

    worlds.reset(turns > 0)
    worlds.reset([])
    assert worlds.time.tolist() == [0.2, 0.2, 0.2, 0, 0] and arms.positions[4, 0] == 0
    copies, twins = pickle.loads(pickle.dumps((worlds, arms)))
    for each in (worlds, copies):
        each.step(0.1)
    assert np.array_equal(twins.positions, arms.positions)


def test_a_scene_pickles_with_its_robots_files(root):
    for folder in ("scenes", "meshes"):
        shutil.copytree(root / folder, Path("cell", folder), ignore=shutil.ignore_patterns("generator"))
    scene = carom.Scene("cell/scenes/arm.toml", {"world.duration": 0.2})
    packed = pickle.dumps(scene)
    shutil.rmtree("cell")
    assert carom.run(pickle.loads(packed)).hash == carom.run(scene).hash


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda world: world.robot("leg"), "choose from arm"),
        (lambda world: world.robot().set_targets([0, 1]), "must have the shape"),
        (lambda world: world.robot().set_targets({"wiast": 1}), "choose from waist"),
        (lambda world: world.robot().set_targets(1, velocity=np.nan), "must be a number"),
        (lambda world: world.robot().set_positions({"elbow": 3}), "its limits"),
        (lambda world: world.robot().set_positions({"shoulder": 2}), "table"),
        (lambda world: world.robot().set_positions(None), "real number"),
        (lambda world: world.robot().set_targets(None), "no target"),
        (lambda world: world.robot().path_checker(hold="peg"), "its link"),
        (lambda world: world.robot().jacobian("hnad"), "hand"),
        (lambda world: world.robot().path_checker(-1), "margin"),
        (lambda world: world.robot().path_checker().segments(np.zeros((2, 8)), np.zeros((3, 8))), "broadcast"),
        (lambda world: carom.Worlds(world, 2).reset([2]), "indices"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(world, call, cause):
    twin = world.copy()
    with pytest.raises(carom.InputError, match=cause):
        call(world)
    for each in (world, twin):
        each.step(0.1)
    assert world.hash == twin.hash
