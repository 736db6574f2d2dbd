"""Pool, snooker and carom tables, played shot by shot.

The origin is the middle of the cloth, and x runs from the head of the table to its foot. Units are SI, but a shot's
angles are in degrees. The keys are those of a scene's `[table]`, `[[balls]]` and `[shot]`.
"""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from carom._errors import InputError
from carom._plot import Plot
from carom._records import Bodies, Outcome, Pot
from carom._run import Result, run
from carom._scene import Scene
from carom._values import Floats, vector
from carom._world import World

__all__ = ["Outcome", "Position", "Pot"]


class Position:
    """A table with balls at rest on it. It pickles, and a notebook shows it.

    Args:
        preset: "pool-9ft", "pool-7ft", "snooker", "carom", or "open" for endless cloth.
        rack: "eight-ball", "nine-ball", "snooker" or "three-cushion".
        balls: Balls to add, or to change in the rack: `{"cue": (x, y)}`, or a list of dicts as in `[[balls]]`.
        table: Any other key of `[table]`, such as `seed` or `rolling_friction`.
    """

    def __init__(
        self,
        preset: str = "pool-9ft",
        rack: str | None = None,
        balls: Mapping[str, ArrayLike] | Sequence[Mapping[str, Any]] = (),
        **table: object,
    ) -> None:
        given = (
            [{"name": name, "position": at} for name, at in balls.items()] if isinstance(balls, Mapping) else [*balls]
        )
        self._table = {"preset": preset, **table}
        bodies = World({"table": {**self._table, "rack": rack}, "balls": given}).bodies
        if bodies.velocity.any() or bodies.angular_velocity.any():
            raise InputError("the balls of a Position are at rest; run a scene to set them moving")
        self._keys = {str(ball["name"]): dict(ball) for ball in given}
        self._locations = _in_play(bodies)

    @property
    def balls(self) -> dict[str, Floats]:
        """The point of the cloth that each ball in play is over."""
        return {name: np.array(location) for name, location in self._locations.items()}

    def place(self, ball: str, location: ArrayLike) -> None:
        """Puts a ball over a point of the cloth: one in play, one that has left it, or a new one."""
        locations = {**self._locations, str(ball): vector("location", location, 2)}
        World(self._document(locations))
        self._locations = locations

    def remove(self, ball: str) -> None:
        """Takes a ball off the table."""
        ball = str(ball)
        if ball not in self._locations:
            raise InputError(f'there is no ball named "{ball}" in play')
        self._locations = {name: location for name, location in self._locations.items() if name != ball}

    def shoot(self, speed: float, **shot: object) -> Result:
        """Plays a shot, and leaves the balls where they stop. The result's `shot` says what they did.

        `speed` is the cue stick's, in m/s. The other keys are `direction`, or `aim` and `cut`; `top`, `side` and
        `elevation`; and `ball`, `cue_mass`, `tip_restitution` and `squirt`.
        """
        result = run(self.scene(speed=speed, **shot))
        self._locations = _in_play(result.bodies)
        return result

    def scene(self, **shot: object) -> Scene:
        """This position as a scene, with a shot if any of its keys are given. It is for `batch`, `run` or `World`."""
        return Scene({**self._document(self._locations), "shot": shot or None})

    def _document(self, locations: Mapping[str, list[float]]) -> dict[str, object]:
        balls = [{**self._keys.get(name, {}), "name": name, "position": at} for name, at in locations.items()]
        return {"table": self._table, "balls": balls}

    def copy(self) -> Self:
        """The same position, to try a shot on."""
        return copy.copy(self)

    def plot(self) -> Plot:
        """The table from above."""
        return Plot(self.scene())

    def _repr_svg_(self) -> str:
        return self.plot().svg()

    def __repr__(self) -> str:
        return f"<carom.billiards.Position: {len(self._locations)} balls on {self._table['preset']}>"


def _in_play(bodies: Bodies) -> dict[str, list[float]]:
    return {name: it.position[:2].tolist() for name, it in bodies.items() if it.state in ("moving", "resting")}
