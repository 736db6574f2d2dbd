import copy
import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import carom

BALL = {"type": "sphere", "radius": 0.5}
CUBE = {"type": "box", "size": [1, 1, 1]}


@pytest.fixture
def level():
    """A floor, a tile map that is on the layer "walls", a sensor, and a ball at rest."""
    tiles = {"type": "tiles", "rows": ["...#", "...#"], "size": 1, "height": 2}
    bodies = [
        {"name": "floor", "shape": {"type": "plane"}},
        {
            "name": "mist",
            "kind": "static",
            "shape": CUBE,
            "position": [2, -0.5, 0.5],
            "sensor": True,
            "layers": ["air"],
        },
        {"name": "map", "shape": tiles, "layers": ["walls"]},
        {"name": "hero", "shape": BALL, "position": [0, -0.5, 0.5], "mass": 2},
    ]
    return carom.World({"materials": {"rubber": {"restitution": 1}}, "bodies": bodies})


def test_any_steps_and_any_copy_give_the_run(root):
    scene = carom.Scene(root / "scenes/pyramid.toml", {"world.duration": 1})
    world = carom.World(scene)
    world.step(0.013)
    world.step(0.6)
    for each in [pickle.loads(pickle.dumps(world)), world.copy(), copy.copy(world), copy.deepcopy(world), world]:
        assert each.time == 0.613
        each.step_to(1)
        assert (each.hash, each.impacts) == ((result := carom.run(scene)).hash, result.impacts)


@pytest.mark.parametrize("removed", ["hero", "mist"])
def test_a_removal_gives_an_exit_that_names_both_bodies(level, removed):
    level.set_pose("hero", [2, -0.5, 0.5])
    assert "enter" in [event.type for event in level.step(1)]
    level.remove(removed)
    assert [(event.a, event.b) for event in level.step(1) if event.type == "exit"] == [("mist", "hero")]


def test_a_far_body_and_an_ignored_lock_are_warned_of(level):
    level.add("stray", shape=BALL, position=[0, 0, 1e13])
    with pytest.warns(carom.SceneWarning, match="stray is so far from the origin"):
        level.step(0)
    level.add("lift", shape=CUBE, kind="kinematic", position=[9, 9, 9], lock=["x"])
    with pytest.warns(carom.SceneWarning, match="lift is kinematic, so its lock has no effect"):
        level.step(0)


def test_an_added_body_has_the_scenes_materials_and_layers(level):
    name = level.add(shape=BALL, position=[3.5, -1, 4], material="rubber", mask=["default", "ghosts"])
    level.add("held", shape=BALL, position=[3.5, -0.6, 9], layers=["ghosts"], mask=["walls"])
    first = next(event for event in level.step(2 * math.sqrt(7 / 9.81)) if event.type == "impact")
    assert (first.a, first.b) == ("floor", name)
    assert level.body(name).position == pytest.approx([3.5, -1, 4])
    assert level.body("held").position[2] == pytest.approx(2.5, abs=0.02)
    twin = pickle.loads(pickle.dumps(level))
    twin.remove(name)
    assert twin.query(mask="ghosts").nearest_to_point([0, 0, 0]).body == "held"
    assert (list(twin.bodies), list(level.bodies)) == (["hero", "held"], ["hero", name, "held"])


def test_events_keep_the_names_of_bodies_that_are_removed_afterwards(drop):
    world = carom.World(drop)
    world.step(0.5)
    world.remove("ball")
    assert [(event.a, event.b) for event in world.events] == [("floor", "ball")]
    world.add("ball", shape=BALL, position=[0, 0, 0.6])
    for _ in range(3):
        world.step(0.05)
    assert (world.events[0].b, world.body("ball").position[2]) == ("ball", pytest.approx(0.5, abs=0.02))


def test_added_meshes_are_each_their_own():
    world = carom.World()
    for height in (1, 2):
        sheet = carom.Mesh([[-1, -1, height], [1, -1, height], [0, 1, height]], [[0, 1, 2]])
        world.add(kind="static", shape=sheet)
    hits = world.query().cast_rays([[0, 0, 0], [0, 0, 3]], [[0, 0, 1], [0, 0, -1]])
    assert (hits.body.tolist(), hits.distance.tolist()) == (["body0", "body1"], [1, 1])


def test_forces_impulses_and_steering():
    world = carom.World({"world": {"gravity": [0, 0, 0]}})
    world.add("ball", shape=BALL, mass=2)
    world.add("lift", shape=CUBE, kind="kinematic", position=[0, 9, 0])
    world.apply_impulse("ball", [0, 0, 4])
    world.set_force("ball", [4, 0, 0])
    world.set_velocity("ball", angular_velocity=[0, 0, 1])
    world.steer("lift", [0, 9, 3], seconds=1)
    world.step(2)
    assert world.bodies.position == pytest.approx(np.array([[4, 0, 4], [0, 9, 3]]))
    assert world.energy == pytest.approx(20 + 0.1)


def test_a_refused_call_leaves_the_world_as_it_was(level):
    before = pickle.dumps(level)
    for call, message in [
        (lambda: level.set_pose("hero", [3.5, -1, 1]), "hero can't be put there: it would be inside map"),
        (lambda: level.set_pose("hero", rotation=[0, 0, 0, 0]), "rotation"),
        (lambda: level.set_velocity("hero", [math.nan, 0, 0]), "velocity must be finite"),
        (lambda: level.set_velocity("hero", [1, 2]), r"velocity must have the shape \(3\)"),
        (lambda: level.remove("villain"), 'no body named "villain"'),
        (lambda: level.add("hero", shape=BALL), 'two bodies are named "hero"'),
        (lambda: level.add("x", shape=BALL, layers=["new"], material="rubbr"), 'did you mean "rubber"'),
        (lambda: level.add("x", shape=BALL, positon=[0, 0, 0]), 'bodies.x.*did you mean "position"'),
        (lambda: level.query().overlapping({"type": "sphere", "radius": 0}, [0, 0, 0]), "^shape.radius: must be"),
        (lambda: level.step(-1), "dt must be"),
        (lambda: level.query(mask="wals"), 'no layer "wals"'),
        (lambda: level.query().cast_rays(np.zeros((99, 3)), [0, 0, 0]), "direction"),
    ]:
        with pytest.raises(carom.InputError, match=message):
            call()
    assert pickle.dumps(level) == before


def test_a_world_stops_on_contact(drop):
    world = carom.World(drop, {"world.stop": "contact"})
    assert world.stopped is None
    world.step(5)
    assert (world.stopped, world.contact.b, world.time) == ("contact", "ball", pytest.approx(math.sqrt(2 / 9.81)))


def test_filters(level):
    def seen(**keys):
        hit = level.query(**keys).cast_ray([-5, -0.5, 0.5], [2, 0, 0])
        return hit and (hit.body, hit.distance, hit.tile)

    assert seen() == ("hero", 4.5, None)
    assert seen(without="hero") == seen(mask=["walls", "walls"]) == ("map", 8, (0, 3))
    assert seen(without=["hero"], sensors=True) == ("mist", 6.5, None)
    assert seen(mask=[]) is None


def test_shapes_are_placed_cast_and_slid(level):
    query, ball = level.query(without="hero", gap=0.01), pickle.loads(pickle.dumps(carom.Shape(BALL)))
    assert [place.tile for place in query.containing([3.5, -1.5, 1])] == [(1, 3)]
    assert [found.body for found in query.overlapping(CUBE, [2.6, -1, 0.4])] == ["floor", "map"]
    assert query.nearest(ball, [2, -0.5, 1.5]).own_point == pytest.approx([2.5, -0.5, 1.5])
    hit = query.cast_shape(ball, [0, -0.5, 1], [5, 0, 0], turn=[0, 0, math.pi])
    assert (hit.kind, hit.fraction) == ("hit", pytest.approx(0.5))
    assert hit.rotation == pytest.approx([0, 0, 0.5**0.5, 0.5**0.5])
    assert query.trace(ball, [0, -0.5, 1.51], [1, 0, -2]).remainder == pytest.approx([0.5, 0, 0])
    slide = query.move_and_slide(ball, [0, -0.5, 1], [5, -1, -5], velocity=[5, -1, -5])
    assert [*slide.position, *slide.velocity] == pytest.approx([2.49, -1.5, 0.51, 0, -1, 0])
    assert level.move_towards("hero", [9, -0.5, 0.5]).body == "map"
    assert level.body("hero").position[0] == pytest.approx(2.5)


def test_points_and_rays_in_bulk_agree_with_a_sphere():
    query, points = carom.Shape(BALL).query([0, 0, 1]), np.random.default_rng(0).uniform(-0.7, 0.7, (50, 40, 3))
    assert (query.contains(points + np.array([0, 0, 1])) == (np.linalg.norm(points, axis=-1) < 0.5)).all()
    hits = query.cast_rays(points * [1, 1, 0], [0, 0, 1])
    square = 0.25 - (points[..., :2] ** 2).sum(axis=-1)
    assert hits.distance == pytest.approx(np.where(square > 0, 1 - np.sqrt(np.abs(square)), np.inf))
    assert ((hits.body == "shape") == (square > 0)).all()


def test_the_hook_changes_contacts_and_drops_them():
    world, met = carom.World({"bodies": [{"name": "floor", "shape": {"type": "plane"}}]}), {}
    world.add("bouncer", shape=BALL, position=[0, 0, 0.5 + 9.81 / 2])
    world.add("ghost", shape={"type": "compound", "parts": [{"name": "foot", "shape": CUBE}]}, position=[0, 5, 1])
    world.add("skater", shape=CUBE, position=[0, 10, 0.5], velocity=[3, 0, 0])

    def hook(meeting):
        met[meeting.b] = meeting
        if meeting.b == "ghost":
            meeting.ignore()
        meeting.set_restitution(meeting.b == "bouncer")
        meeting.set_friction(0)

    world.set_hook(hook)
    unhooked = world.copy()
    unhooked.clear_hook()
    for each in (world.copy(), copy.deepcopy(world), world):
        each.step(2)
        assert each.bodies.position == pytest.approx(np.array([[0, 0, 5.405], [0, 5, -18.62], [6, 10, 0.5]]), abs=1e-3)
    assert (met["ghost"].a, met["ghost"].part_b) == ("floor", "foot")
    assert [*met["bouncer"].normal, *met["bouncer"].velocity] == pytest.approx([0, 0, 1, 0, 0, -9.81])
    unhooked.step(2)
    assert unhooked.bodies.position[:, 2] == pytest.approx(0.5, abs=0.02)


def test_a_hook_that_raises_ends_the_step_and_keeps_its_events(endless):
    world = carom.World(endless)
    query = world.query()
    for hook, error, message in [
        (lambda _: 1 / 0, ZeroDivisionError, "division"),
        (lambda _: world.body("ball"), carom.InputError, "the world is busy"),
        (lambda _: query.contains([0, 0, 0]), carom.InputError, "the world is busy"),
    ]:
        world.set_hook(hook)
        before = world.impacts
        with pytest.raises(error, match=message):
            world.step(1e9)
        assert len(world.events) == world.impacts - before > 0
    with pytest.raises(carom.InputError, match="a hook is a function"):
        world.set_hook(None)


def test_any_instant_of_the_last_step_can_be_read(drop):
    world, forgetful = carom.World(drop), carom.World(drop, history=False)
    bounce = world.step(0.6)[0].time
    assert world.state_at("ball", 0.2).position[2] == pytest.approx(1.1 - 9.81 * 0.02)
    assert world.bodies_at(bounce).velocity[0, 2] == pytest.approx(0.5 * 9.81 * bounce)
    forgetful.step(0.6)
    for each, time, message in [(world, 0.7, "within the last step"), (forgetful, 0.2, "history is off")]:
        with pytest.raises(carom.InputError, match=message):
            each.state_at("ball", time)


def test_snapshots_pass_between_python_and_the_command(command, drop):
    command("run", "drop.json", "--set", "world.duration=0.5", "--save", "half")
    world = carom.World.load(Path("half").read_bytes(), drop)
    world.step_to(1)
    Path("later").write_bytes(world.save())
    assert json.loads(command("run", "drop.json", "--load", "later", "--json"))["hash"] == carom.run(drop).hash
    for bad, message in [(world.save()[:-1], "damaged"), ("half", "bytes, not a str")]:
        with pytest.raises(carom.InputError, match=message):
            carom.World.load(bad)


def test_overlaps_contacts_and_sleep_can_be_read(level):
    level.add(
        "crate", shape={"type": "compound", "parts": [{"shape": CUBE, "position": [0, 0, 1]}]}, position=[0, 5, -0.7]
    )
    assert level.center_of_mass("crate") == pytest.approx([0, 5, 0.3])
    worst = level.verify()
    assert (worst.a, worst.b, worst.depth) == ("floor", "crate", pytest.approx(0.2))
    with pytest.raises(carom.InputError, match="not in the past"):
        level.step_to(-1)
    with pytest.warns(carom.SceneWarning, match="floor and crate start overlapping"):
        level.prepare()
    level.step(3)
    assert level.is_asleep("crate")
    assert [(touch.a, touch.b) for touch in level.contacts()] == [("floor", "crate")] * 4
    assert level.gravity.tolist() == [0, 0, -9.81]
