import pickle

import numpy as np
import pytest

import carom
from carom.billiards import Position


def test_a_straight_pot_is_told_and_the_game_goes_on_from_there():
    position = Position(balls={"cue": (0, -0.1), "1": (0, 0.3), "2": (0.8, 0)})
    before = position.copy()
    shot = position.shoot(2, aim="1", top=-0.3).shot
    assert (shot.first_hit, [(pot.ball, pot.pocket) for pot in shot.pocketed]) == ("1", [("1", "left-side-pocket")])
    assert "1 drops in left-side-pocket" in str(shot)
    assert (list(position.balls), list(before.balls)) == (["cue", "2"], ["cue", "1", "2"])
    assert position.balls["cue"][1] < 0.25
    position.place("1", (-0.5, 0))
    position.remove("2")
    assert pickle.loads(pickle.dumps(position)).shoot(2, aim="1").hash == position.shoot(2, aim="1").hash
    assert "<svg" in position._repr_svg_()


def test_a_shot_is_its_row_of_a_batch():
    position = Position("pool-7ft", "nine-ball", [{"name": "cue", "mass": 0.2}], seed=4)
    for row in carom.batch(position.scene(aim="1"), vary={"shot.speed": [3, 7]}):
        result = position.copy().shoot(row["shot.speed"], aim="1")
        assert (result.hash, result.shot.first_hit, result.bodies["cue"].mass) == (row["hash"], row["first_hit"], 0.2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("preset", "rack"), [("pool-9ft", "eight-ball"), ("snooker", "snooker")])
def test_wherever_the_balls_stop_the_next_shot_can_start(preset, rack):
    position, random = Position(preset, rack, rack_gap=0), np.random.default_rng(0)
    for _ in range(150):
        if len(position.balls) < 3:
            position = Position(preset, rack)
        ball, aim = random.choice(list(position.balls), 2, replace=False)
        result = position.shoot(10 ** random.uniform(-1, 0.8), ball=ball, aim=aim, top=random.uniform(-0.4, 0.4))
        assert result.stopped == "rest"


def test_a_refusal_leaves_the_position_as_it_was():
    position = Position(balls={"cue": (0, 0), "1": (0.5, 0)})
    for call, message in [
        (lambda: position.place("1", (0.01, 0)), "overlaps"),
        (lambda: position.place("1", (5, 0)), "off the cloth"),
        (lambda: position.shoot(2, side=0.9), "side"),
        (lambda: position.shoot(2, sid=0.1), 'did you mean "side"'),
        (lambda: position.remove("9"), "no ball"),
        (lambda: Position("pool-9f"), 'did you mean "pool-9ft"'),
    ]:
        with pytest.raises(carom.InputError, match=message):
            call()
    assert np.array(list(position.balls.values())).tolist() == [[0, 0], [0.5, 0]]
