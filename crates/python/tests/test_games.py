import dataclasses
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import carom
import carom.gym
from carom.billiards import Bot, Game, Position

RULES = ["eight-ball", "nine-ball", "snooker", "three-cushion"]


def test_a_shot_has_every_field_of_the_run_of_its_scene():
    position = Position(rack="nine-ball")
    position.shoot(7, aim="1")
    shot = {"speed": 3, "direction": 20, "side": 0.2}
    whole, result = carom.run(position.scene(**shot), fps=30), position.shoot(fps=30, **shot)
    for got in result, pickle.loads(pickle.dumps(result)), dataclasses.replace(result):
        assert isinstance(got, carom.Result)
        assert (got.hash, got.shot.contacts, repr(got)) == (whole.hash, whole.shot.contacts, repr(whole))
        assert list(map(repr, got.events)) == list(map(repr, whole.events))
        np.testing.assert_array_equal(got.trajectory.position, whole.trajectory.position)
    assert all(list(vars(event)) == [it.name for it in dataclasses.fields(event)] for event in result.events)
    assert carom.run(result.scene).hash == whole.hash


def test_an_array_of_shots_is_each_of_them_played_alone():
    position = Position(rack="nine-ball")
    speeds, cuts = np.array([[4.0], [7.0]]), np.linspace(-20, 20, 9)
    shots = position.shoot_many(speeds, aim="1", cut=cuts)
    assert shots.position.shape == (2, 9, 10, 2) and (shots.pocket >= 0).any() and shots.fouls is None
    for row, column in np.ndindex(2, 9):
        trial = position.copy()
        shot = trial.shoot(speeds[row, 0], aim="1", cut=cuts[column]).shot
        ends = [trial.balls.get(name, [np.nan] * 2) for name in shots.balls]
        np.testing.assert_array_equal(shots.position[row, column], ends)
        potted = {
            ball: shots.pockets[at] for ball, at in zip(shots.balls, shots.pocket[row, column], strict=True) if at >= 0
        }
        assert potted == {pot.ball: pot.pocket for pot in shot.pocketed}
        assert (shots.balls[shots.first_hit[row, column]], shots.cushions[row, column]) == ("1", len(shot.cushions))
    assert position.shoot_many([]).duration.shape == (0,)
    with pytest.raises(carom.InputError, match=r"shot 1: .*miscue"):
        position.shoot_many(2, side=[0, 0.9])
    with pytest.raises(carom.InputError, match="broadcast"):
        position.shoot_many([1, 2], top=[0, 0, 0])


def test_geometry_and_aim():
    position = Position(balls={"cue": (-0.5, 0.2), "1": (0.5, 0.1), "2": (-0.6, 0.2)})
    pocket = position.pockets["foot-left-pocket"]
    assert (position.size.tolist(), position.diamonds.shape, pocket.mouth) == ([2.54, 1.27], (24, 2), 0.118)
    assert position.spots["foot"].tolist() == [0.635, 0]
    ghost = position.ghost_ball("1", "foot-left-pocket")
    assert np.linalg.norm(ghost - (0.5, 0.1)) == pytest.approx(2 * position.radius())
    assert (position.blockers("cue", ghost), position.blockers("2", (0, 0.2))) == ([], ["cue"])
    direction = position.aim_to_send("1", pocket.target, 2, side=0.4)
    assert direction == pytest.approx(position.direction(2, aim="1", pocket="foot-left-pocket", side=0.4))
    assert position.copy().shoot(2, direction=direction, side=0.4).bodies["1"].state == "pocketed"
    assert position.copy().shoot(2, towards=ghost, side=0.4).bodies["1"].state == "resting"
    room = position.cue_clearance(2)
    assert (room.playable, room.obstacle) == (False, "2")
    assert position.cue_clearance(2, elevation=room.least_elevation).playable


@pytest.mark.parametrize("rules", RULES)
def test_a_game_is_played_to_its_end_through_pickles(rules):
    game, bot = Game(rules, seed=1, target=2), Bot(effort=0.1)
    for _ in range(1000):
        copy = pickle.loads(pickle.dumps(game))
        assert (copy.standing, copy.balls_on) == (game.standing, game.balls_on)
        if game.winner is not None:
            break
        bot.play(game)
    assert game.score[game.winner] > game.score[1 - game.winner]
    with pytest.raises(carom.InputError, match="over"):
        game.shoot(1)


def test_a_game_its_scene_and_its_arrays_give_one_ruling():
    position = Position(balls={"cue": (0, 0.15), "12": (0, 0.45), "3": (-1, 0), "8": (1, 0)})
    game = Game("eight-ball", position, group="stripes", turn=1)
    tops = [-0.2, 0.45]
    shots = game.shoot_many(2, aim="12", top=tops)
    assert (shots.fouls.tolist(), shots.continues.tolist()) == (["", "scratch"], [True, False])
    for top, fouls in zip(tops, shots.fouls, strict=True):
        assert carom.run(game.scene(speed=2, aim="12", top=top)).shot.fouls == fouls.split()
    with pytest.raises(carom.InputError, match="isn't in hand"):
        game.place((0, 0))
    assert game.shoot(2, aim="12", top=0.45).fouls == ["scratch"]
    assert (game.turn, game.in_hand, game.balls_on) == (0, "table", ["3"])
    plan = Bot().plan(game)
    game.place(plan.place)
    assert plan.odds > 0.9 and game.shoot(**plan.shot).continues


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", RULES)
def test_the_environment_passes_gymnasiums_checker(rules):
    check_env(gymnasium.make("carom/Billiards-v0", rules=rules).unwrapped)


def test_the_vector_environment_is_gymnasiums_own_loop_over_single_ones():
    own, loop = (
        gymnasium.make_vec("carom/Billiards-v0", 20, vectorization_mode=mode, max_shots=6)
        for mode in ("vector_entry_point", "sync")
    )
    np.testing.assert_array_equal(own.reset(seed=3)[0], loop.reset(seed=3)[0])
    own.action_space.seed(0)
    ends = 0
    for _ in range(15):
        actions = own.action_space.sample()
        got, wanted = own.step(actions), loop.step(actions)
        for mine, theirs in zip(got[:4], wanted[:4], strict=True):
            np.testing.assert_array_equal(mine, theirs)
        assert got[0] in own.observation_space
        ends += got[2].sum()
    assert ends > 0
