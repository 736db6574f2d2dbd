import json
import pickle

import numpy as np
import pandas as pd
import pytest

import carom
from carom import ccd

TRIANGLE = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])
COLUMNS = ["x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz"]


def test_a_needle_meets_a_triangle_when_it_should():
    floor, needle = carom.Mesh(TRIANGLE, [[0, 1, 2]]), carom.Mesh([[0, 0, 0], [0, 0.1, 1], [0.1, 0, 1]], [[0, 1, 2]])
    touch = carom.contact(floor, needle, position=[0.2, 0.3, 1], velocity=[0, 0, -4])
    assert 0.25 - 1e-8 < touch.time <= 0.25
    assert [*touch.point, *touch.normal, *touch.triangles] == pytest.approx([0.2, 0.3, 0, 0, 0, 1, 0, 0])
    assert carom.contact(floor, needle, position=[0.2, 0.3, 1], velocity=[0, 0, -4], duration=0.2) is None
    assert len(carom.contact(floor, needle, tree="sphere", depth=2).spheres) == 2
    with pytest.raises(carom.InputError, match="together"):
        carom.contact(floor, needle, position=[0, 0, 0], motions=np.zeros((1, 13)))


def test_many_motions_are_the_commands(command, root):
    meshes, motions = [root / "meshes/gear.obj", root / "meshes/link.obj"], np.zeros((40, 13))
    size = np.ptp(carom.Mesh.read(meshes[0]).vertices, axis=0).max()
    motions[:, 1], motions[:, 2], motions[:, 6] = np.linspace(0, 4 * size, 40), 5 * size, 1
    motions[:, 9], motions[:, 10] = -10 * size, 3
    table = pd.DataFrame(motions, columns=COLUMNS)
    table.to_csv("motions.csv", index=False)
    expected = json.loads(command("contact", *meshes, "--motions", "motions.csv", "--json"))["contacts"]
    for given in (motions, "motions.csv", table[COLUMNS[::-1]]):
        contacts = carom.contact(*meshes, motions=given)
        assert contacts.time.tolist() == [it.get("time", np.inf) for it in expected]
    assert 0 < contacts.hit.sum() < 40
    assert [it is not None for it in contacts] == contacts.hit.tolist()


def test_vertices_hit_a_face_where_the_closed_form_says():
    starts = np.random.default_rng(0).uniform([-0.5, -0.5, 0.1], [1, 1, 3], (30, 20, 3))
    before = np.concatenate([starts[..., None, :], np.broadcast_to(TRIANGLE, (30, 20, 3, 3))], axis=-2)
    after = before.copy()
    after[..., 0, 2] -= 2
    x, y, z = np.moveaxis(starts, -1, 0)
    expected = np.where((x > 0) & (y > 0) & (x + y < 1) & (z < 2), z / 2, np.inf)
    impacts = ccd.vertex_face(before, after)
    assert impacts.time == pytest.approx(expected, abs=1e-12)
    assert (impacts.time <= expected).all()
    assert impacts.hit.any() and impacts.converged.all() and not impacts.at_start.any()


def test_single_pairs_of_edges_and_triangles():
    before = np.array([[-1.0, 0, 0], [1, 0, 0], [0, -1, 1], [0, 1, 1]])
    assert ccd.edge_edge(before, before * [1, 1, -3]).time == pytest.approx(0.25)
    assert ccd.triangles([*TRIANGLE, *TRIANGLE], [*TRIANGLE, *TRIANGLE]).at_start
    with pytest.raises(carom.InputError, match="pair 1: vertex 0"):
        ccd.edge_edge([before, before], [before, before * np.nan])
    with pytest.raises(carom.InputError, match=r"shape \(\.\.\., 6, 3\)"):
        ccd.triangles(before, before)


def test_deforming_meshes():
    spike = np.array([[0.2, 0.2, 1], [0.2, 0.3, 2], [0.3, 0.2, 2]])
    fallen = spike - [0, 0, 2]
    floor, falling = ccd.DeformingMesh(TRIANGLE, [[0, 1, 2]]), ccd.DeformingMesh(spike, [[0, 1, 2]])
    assert floor.first_impact(falling) is None
    falling.set_step(spike, fallen)
    with pytest.raises(carom.InputError):
        falling.set_step(spike, fallen[:2])
    impact = floor.first_impact(pickle.loads(pickle.dumps(falling)))
    assert (impact.time, impact.features) == (
        pytest.approx(0.5),
        (ccd.Feature("face", (0,)), ccd.Feature("vertex", (0,))),
    )
    both = ccd.DeformingMesh([*TRIANGLE, *spike], [[0, 1, 2], [3, 4, 5]])
    both.set_step([*TRIANGLE, *spike], [*TRIANGLE, *fallen])
    assert both.first_self_impact().time == impact.time


def test_a_seated_part_is_drawn_out_and_a_near_miss_says_how_near(root):
    post, wheel = root / "meshes/geneva-post.obj", root / "meshes/geneva-wheel.obj"
    assert carom.contact(post, wheel, velocity=[0, 0, 1]).time == 0
    drawn = carom.contact(post, wheel, velocity=[0, 0, 1], from_touch=True)
    assert not drawn and drawn.start == "touching" and drawn.clearance is None
    pushed = carom.contact(post, wheel, velocity=[0, 0, -1], from_touch=True)
    assert [pushed.time, *pushed.normal] == pytest.approx([0, 0, 0, 1], abs=1e-6)

    # In millimetres, the wheel's underside passes 2 mm over the top of the post.
    motions = [[-200, 0, height, 0, 0, 0, 1, 400, 0, 0, 0, 0, 0] for height in (18, 10)]
    passes = carom.contact(post, wheel, motions=motions, scale=1000, clearance=True)
    assert passes.hit.tolist() == [False, True] and passes.clearance[1] is None
    assert passes.clearance[0].distance == pytest.approx(2)
    assert passes.clearance[0].points[:, 2] == pytest.approx([16, 18])
    with pytest.raises(carom.InputError, match="scale of B"):
        carom.contact(post, wheel, scale_b=0)
