"""Games under their rules, and a bot that plays them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from carom import _native
from carom._plot import Plot
from carom._position import Position, shot_text
from carom._records import Outcome
from carom._scene import Scene
from carom._shots import Shots, shoot_many
from carom._values import Floats, Progress, manner, number, vector, whole

_USUAL_TABLES = {"snooker": "snooker", "three-cushion": "carom-match"}


class Game:
    """A rack or a frame between the players 0 and 1. It pickles, and a notebook shows it.

    Args:
        rules: "eight-ball", "nine-ball", "snooker" or "three-cushion".
        position: The table and its balls. By default the game is racked on its usual table, for player 0 to break.
        seed: What that rack is drawn from.
        standing: Any other key of `[game]`, such as `turn`, `group` or `on`. The key `break` is `break_` here.
    """

    _start: Position
    _built: _native.Game

    def __init__(self, rules: str, position: Position | None = None, *, seed: int = 0, **standing: object) -> None:
        keys = {"rules": rules, "break": position is None, **{key.rstrip("_"): it for key, it in standing.items()}}
        if position is None:
            position = Position(_USUAL_TABLES.get(rules, "pool-9ft"), rules, seed=seed)
        self.__setstate__((position.copy(), keys))

    @property
    def position(self) -> Position:
        """A copy of the table and its balls, to measure and aim on."""
        position = self._start.copy()
        position._locations = dict(self._built.balls())
        return position

    @property
    def standing(self) -> dict[str, Any]:
        """How the game stands, as the keys of `[game]`."""
        keys: dict[str, Any] = json.loads(self._built.keys())
        return keys

    @property
    def turn(self) -> int:
        """The player at the table."""
        return int(self.standing["turn"])

    @property
    def score(self) -> tuple[int, int]:
        """Each player's points. At pool, the rack is one point."""
        first, second = self.standing["score"]
        return first, second

    @property
    def winner(self) -> int | None:
        """The player who has won, once the game is over."""
        winner: int | None = self.standing["winner"]
        return winner

    @property
    def in_hand(self) -> str | None:
        """Where the cue ball may be put, if it is in hand: "table", "kitchen" or "d"."""
        area: str | None = self.standing["in_hand"]
        return area

    @property
    def choices(self) -> list[str]:
        """What `choose` takes now. A player who shoots has chosen "play"."""
        return list(self.standing["choices"])

    @property
    def cue_ball(self) -> str:
        """The ball that the player at the table strikes."""
        return self._built.cue_ball()

    @property
    def balls_on(self) -> list[str]:
        """The balls that may be hit first."""
        return self._built.balls_on()

    def place(self, location: ArrayLike) -> None:
        """Moves the cue ball, which must be in hand."""
        self._built = self._built.place(vector("location", location, 2))

    def choose(self, choice: str) -> None:
        """Makes one of the `choices`: "play", "pass", "in-hand", "rebreak" or "pass-break"."""
        self._built = self._built.choose(str(choice))

    def shoot(self, speed: float, **shot: object) -> Outcome:
        """Plays a shot, rules on it, and gets the table ready for the next.

        The keys are those of `[shot]`, among them `call`, `call_pocket`, `safety` and `push_out`.
        """
        [(self._built, outcome)] = _native.Game.shoot_each([(self._built, shot_text(speed, shot))])
        return outcome

    def shoot_many(
        self, speed: ArrayLike, *, threads: int | None = None, progress: Progress | None = None, **shot: object
    ) -> Shots:
        """As `Position.shoot_many`, with each shot's ruling. The positions are those that the next player finds."""
        balls = dict(self._built.balls())
        return shoot_many(
            self._built, balls, self._built.pockets(), {"speed": speed, **shot}, manner(threads, progress)
        )

    def scene(self, **shot: object) -> Scene:
        """This game as a scene, with a shot if any of its keys are given. It is for `batch`, `run` or `World`."""
        position = self.position
        return Scene({**position._document(position._locations), "game": self.standing, "shot": shot or None})

    def copy(self) -> Self:
        """The same game, to try a shot in."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    __copy__ = copy

    def __getstate__(self) -> tuple[Position, Mapping[str, object]]:
        return self.position, self.standing

    def __setstate__(self, state: tuple[Position, Mapping[str, object]]) -> None:
        self._start, keys = state
        self._built = _native.Game(Scene({**self._start._document(self._start._locations), "game": keys})._built)

    def plot(self) -> Plot:
        """The table from above."""
        return self.position.plot()

    def _repr_svg_(self) -> str:
        return self.plot().svg()

    def __repr__(self) -> str:
        state = f"player {self.turn} to play" if self.winner is None else f"won by player {self.winner}"
        return f"<carom.billiards.Game of {self.standing['rules']}: {self.score[0]} to {self.score[1]}, {state}>"


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    """A shot that a bot has chosen.

    `place` is where to put the cue ball, if it is in hand, and `shot` has the keys for `Game.shoot`. `odds` is the
    share of the bot's shaky tries after which the player was still at the table, or had won.
    """

    place: Floats | None
    shot: dict[str, Any]
    odds: float


@dataclass(frozen=True)
class Bot:
    """A player for any of the games. What it does follows from its seed and the game.

    Args:
        seed: What its ideas and its errors are drawn from.
        shake: How unsteady its stroke is. At 1, the standard deviations are 0.1 degrees of direction, 3% of speed,
            and 0.02 ball radii of side and of top.
        effort: How many shots it tries, from 0.05 to 100 times the usual number.
    """

    seed: int = 0
    shake: float = 1
    effort: float = 1

    def plan(self, game: Game) -> Plan:
        """The shot that it would play for whoever is at the table."""
        plan = json.loads(game._built.plan(self._manner()))
        return Plan(place=plan["place"] and np.array(plan["place"]), shot=plan["shot"], odds=plan["odds"])

    def play(self, game: Game) -> Outcome | None:
        """Takes the turn of whoever is at the table: one shaky shot, or a choice that hands the table back."""
        game._built, outcome = game._built.play(self._manner())
        return outcome

    def _manner(self) -> tuple[int, float, float]:
        return whole("seed", self.seed, 0), number("shake", self.shake), number("effort", self.effort)
