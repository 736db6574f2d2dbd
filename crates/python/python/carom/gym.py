"""Billiards as a Gymnasium environment.

It needs the extra `carom[gym]`, and importing it registers `carom/Billiards-v0`.

An episode is one game from its break, in which the agent takes every turn, and a step is one shot.

An action is six numbers from -1 to 1: the direction, as a share of 180 degrees; the speed, from 0.3 to 8 m/s by equal
ratios; side and top, where the unit circle is the miscue limit; and x and y of where to put the cue ball, as shares of
half the table. The last two count only if the ball is in hand and may be put there.

An observation has a row for each ball of the rack: x and y as shares of half the table, and 1 or 0 for whether it is in
play, whether it is on, whether it is the one to strike, and whether it is in hand.

The reward is the shooter's: the points scored less those given away. At pool, where only the rack is a point, a shot
that keeps the table adds 0.1 and a foul takes 0.1 off.
"""

import contextlib
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import _native
from carom._errors import InputError
from carom._game import Game
from carom._position import Position, shot_text
from carom._records import Outcome
from carom._values import floats, vector, whole

try:
    import gymnasium
    from gymnasium.spaces import Box
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ModuleNotFoundError as missing:
    raise ImportError('carom.gym needs Gymnasium, which the extra "carom[gym]" installs') from missing

__all__ = ["BilliardsEnv", "BilliardsVectorEnv"]

_Numbers: TypeAlias = NDArray[np.float32]
_Info: TypeAlias = dict[str, Any]

_SPEEDS = 0.3, 8.0
_POOL_BONUS = 0.1
# A ball in the jaws of a pocket is a little beyond the noses.
_FURTHEST = 1.25


class BilliardsEnv(gymnasium.Env[_Numbers, _Numbers]):
    """One table. `game` is the game that is being played.

    Args:
        rules: "nine-ball", "eight-ball", "snooker" or "three-cushion".
        max_shots: How many shots an episode may have before it is truncated.
        render_mode: "ansi" for the story of the last shot.
        table: Keys of `[table]`, such as `preset`. By default it is the game's usual table.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, rules: str = "nine-ball", max_shots: int = 200, render_mode: str | None = None, **table: Any
    ) -> None:
        if render_mode not in (None, "ansi"):
            raise InputError(f'render_mode must be "ansi" or None, not {render_mode!r}')
        self.render_mode, self._rules, self._max_shots = render_mode, rules, whole("max_shots", max_shots, 1)
        self._table: dict[str, Any] = {"preset": Game(rules).position._table["preset"], **table}
        self._rack(0)
        position = self.game.position
        if position.size is None:
            raise InputError("the environment needs a table with cushions")
        self._half, self._rows = position.size / 2, {name: row for row, name in enumerate(position.balls)}
        low, high = (np.tile(np.float32(row), (len(self._rows), 1)) for row in _row_bounds())
        self.observation_space = Box(low, high, dtype=np.float32)
        self.action_space = Box(-1, 1, (6,), np.float32)

    def reset(self, *, seed: int | None = None, options: _Info | None = None) -> tuple[_Numbers, _Info]:
        """Racks the balls."""
        super().reset(seed=seed)
        self._rack(int(self.np_random.integers(2**32)))
        return self._observe(), {"turn": 0}

    def step(self, action: ArrayLike) -> tuple[_Numbers, float, bool, bool, _Info]:
        """Plays a shot. The info has its `fouls`, with spaces between, and the `turn` that follows it."""
        [played] = _native.Game.shoot_each([self._address(action)])
        return self._follow(*played)

    def render(self) -> Any:
        """The story of the last shot, and how the game stands."""
        return f"{self._story}{self.game!r}\n" if self.render_mode else None

    def _rack(self, seed: int) -> None:
        self.game = Game(self._rules, Position(rack=self._rules, **{**self._table, "seed": seed}), break_=True)
        self._shots, self._story = 0, ""

    def _address(self, action: ArrayLike) -> tuple[_native.Game, str]:
        """Puts the cue ball down, and gives the game with its shot."""
        numbers = vector("action", action, 6)
        if not all(map(math.isfinite, numbers)):
            raise InputError(f"an action must be finite, not {numbers}")
        direction, speed, side, top, x, y = (min(max(number, -1.0), 1.0) for number in numbers)
        with contextlib.suppress(InputError):
            self.game.place(self._half * (x, y))
        tip = 0.5 / max(1.0, math.hypot(side, top))
        shot = {"direction": 180 * direction, "side": tip * side, "top": tip * top}
        return self.game._built, shot_text(_SPEEDS[0] * (_SPEEDS[1] / _SPEEDS[0]) ** (0.5 + 0.5 * speed), shot)

    def _follow(self, built: _native.Game, outcome: Outcome) -> tuple[_Numbers, float, bool, bool, _Info]:
        self.game._built, self._shots, self._story = built, self._shots + 1, outcome.story
        reward = float((outcome.points or 0) - (outcome.penalty or 0))
        if self._rules in ("eight-ball", "nine-ball"):
            reward += _POOL_BONUS * (bool(outcome.continues) - bool(outcome.fouls))
        is_over, info = outcome.winner is not None, {"fouls": " ".join(outcome.fouls or ()), "turn": self.game.turn}
        return self._observe(), reward, is_over, not is_over and self._shots >= self._max_shots, info

    def _observe(self) -> _Numbers:
        rows, game = np.zeros((len(self._rows), 6), np.float32), self.game
        balls = dict(game._built.balls())
        in_play = [self._rows[name] for name in balls]
        rows[in_play, :2] = np.clip(np.reshape([*balls.values()], (-1, 2)) / self._half, -_FURTHEST, _FURTHEST)
        rows[in_play, 2] = 1
        rows[[self._rows[name] for name in game.balls_on], 3] = 1
        rows[self._rows[game.cue_ball], 4:] = 1, game.in_hand is not None
        return rows


def _row_bounds() -> tuple[Any, Any]:
    return [-_FURTHEST, -_FURTHEST, 0, 0, 0, 0], [_FURTHEST, _FURTHEST, 1, 1, 1, 1]


class BilliardsVectorEnv(VectorEnv[_Numbers, _Numbers, NDArray[Any]]):
    """Many tables, whose shots are played on every core. One whose episode has ended is racked again at the next step.

    The other arguments are those of `BilliardsEnv`.
    """

    metadata = {**BilliardsEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, max_episode_steps: int | None = None, **arguments: Any) -> None:
        self.num_envs = whole("num_envs", num_envs, 1)
        if max_episode_steps is not None:
            arguments["max_shots"] = max_episode_steps
        self.envs = [BilliardsEnv(**arguments) for _ in range(self.num_envs)]
        first, self._ended = self.envs[0], np.zeros(self.num_envs, np.bool_)
        self.render_mode = first.render_mode
        self.single_observation_space, self.single_action_space = first.observation_space, first.action_space
        self.observation_space = batch_space(first.observation_space, self.num_envs)
        self.action_space = batch_space(first.action_space, self.num_envs)

    def reset(self, *, seed: int | list[int] | None = None, options: _Info | None = None) -> tuple[_Numbers, _Info]:
        """Racks every table. One seed stands for itself and the numbers that follow it."""
        seeds = seed if isinstance(seed, list) else [None if seed is None else seed + n for n in range(self.num_envs)]
        if len(seeds) != self.num_envs:
            raise InputError(f"there are {len(seeds)} seeds for {self.num_envs} environments")
        started = [env.reset(seed=own) for env, own in zip(self.envs, seeds, strict=True)]
        self._ended[:] = False
        return np.stack([rows for rows, _ in started]), self._gathered([info for _, info in started])

    def step(self, actions: ArrayLike) -> tuple[_Numbers, NDArray[Any], NDArray[Any], NDArray[Any], _Info]:
        """Plays a shot on each table."""
        rows = floats("actions", actions, self.num_envs, 6, rank=2)
        turns = [env._address(row) for env, row, ended in zip(self.envs, rows, self._ended, strict=True) if not ended]
        played, steps = iter(_native.Game.shoot_each(turns)), []
        for env, ended in zip(self.envs, self._ended, strict=True):
            if ended:
                observation, info = env.reset()
                steps.append((observation, 0.0, False, False, info))
            else:
                steps.append(env._follow(*next(played)))
        observations, rewards, over, truncated, infos = zip(*steps, strict=True)
        self._ended = np.logical_or(over, truncated)
        return np.stack(observations), np.array(rewards), np.array(over), np.array(truncated), self._gathered(infos)

    def render(self) -> Any:
        """What each table renders."""
        return tuple(env.render() for env in self.envs)

    def _gathered(self, infos: Any) -> _Info:
        gathered: _Info = {}
        for place, info in enumerate(infos):
            gathered = self._add_info(gathered, info, place)
        return gathered


gymnasium.register("carom/Billiards-v0", "carom.gym:BilliardsEnv", vector_entry_point="carom.gym:BilliardsVectorEnv")
