import numpy as np
import pandas as pd
import pytest

import carom

BALL = {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}}
SCENE = {"world": {"duration": 1}, "bodies": [BALL]}
TIMES = np.linspace(0, 1, 21)


def test_gravity_is_shared_and_each_throw_is_its_own():
    throws = {"a": 3.0, "b": -1.0}
    tracks = pd.concat(
        pd.DataFrame({"case": case, "time": TIMES, "body": "ball", "z": 2 + speed * TIMES - 0.81 * TIMES**2})
        for case, speed in throws.items()
    )
    tracks.iloc[5, 3] = np.nan
    stages = []
    found = carom.fit(
        SCENE,
        tracks,
        {"world.gravity.z": (-20, 0)},
        each={"bodies.ball.velocity.z": (-5, 5)},
        place=True,
        progress=lambda done, total: stages.append(done == total),
    )
    assert found.values == {"world.gravity.z": pytest.approx(-1.62)} and stages[-1]
    assert {case.case: case.values["bodies.ball.velocity.z"] for case in found.cases} == pytest.approx(throws)
    assert "b: z, time" in found.plot().svg() and found.plot().png().startswith(b"\x89PNG")


def test_a_trajectory_is_a_track_and_bad_ones_are_refused():
    track = carom.run(SCENE, {"bodies.ball.velocity.x": 0.3}, fps=20).trajectory
    free = {"bodies.ball.velocity.x": (-1, 1)}
    assert carom.fit(SCENE, track, free).values["bodies.ball.velocity.x"] == pytest.approx(0.3)
    for tracks, keys, message in [
        ({"time": [1], "x": [0]}, free, 'no column "body"'),
        ({"time": [1, 2], "body": ["ball"]}, free, "tracks: the columns must all have the same length"),
        (track, {"bodies.ball.velocity.x": 1}, "bounds"),
        (track, {}, "nothing to fit"),
    ]:
        with pytest.raises(carom.InputError, match=message):
            carom.fit(SCENE, tracks, keys)


def test_state_at_takes_an_array_of_times():
    world = carom.World(SCENE)
    world.step(1)
    states = world.state_at("ball", TIMES.reshape(3, 7))
    assert states.position.shape == (3, 7, 3) and (states.state == "moving").all()
    np.testing.assert_allclose(states.position[..., 2].ravel(), -4.905 * TIMES**2, atol=1e-12)
    with pytest.raises(carom.InputError):
        world.state_at("ball", [0.5, 2])
