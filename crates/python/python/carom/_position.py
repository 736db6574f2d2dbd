"""A table with balls on it."""

import dataclasses
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from carom import _native
from carom._document import Document
from carom._errors import InputError
from carom._plot import Plot
from carom._run import Result
from carom._scene import Scene
from carom._shots import Shots, shoot_many
from carom._values import Floats, Progress, manner, optional_number, vector
from carom._world import World

# How many sets of balls a position and its copies keep a built table for.
_MOST_SCENES = 64


@dataclass(frozen=True, kw_only=True, eq=False)
class Pocket:
    """The point to send a ball at, the width between the jaws, and the centre and the radius of the hole, in metres."""

    target: Floats
    mouth: float
    center: Floats
    radius: float


@dataclass(frozen=True, kw_only=True)
class CueClearance:
    """What the stick would go through, if anything, and the least degrees of elevation that clear it, if any do."""

    obstacle: str | None
    least_elevation: float | None

    @property
    def playable(self) -> bool:
        """Whether nothing is in the stick's way."""
        return self.obstacle is None


class Position:
    """A table with balls at rest on it. It pickles, and a notebook shows it.

    Args:
        preset: "pool-9ft", "pool-8ft", "pool-7ft", "snooker", "carom", "carom-match", or "open" for endless cloth.
        rack: "eight-ball", "nine-ball", "ten-ball", "snooker" or "three-cushion".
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
        self._locations: dict[str, list[float]] = {name: it.position[:2].tolist() for name, it in bodies.items()}
        self._forget()

    def _forget(self) -> None:
        # Copies share the scenes, which go by the names of their balls. The locations are replaced, and never changed.
        self._scenes: dict[tuple[str, ...], _native.Scene] = {}
        self._surveyed: tuple[object, _native.Position] | None = None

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

    def shoot(self, speed: float, *, fps: float | None = None, **shot: object) -> Result:
        """Plays a shot, and leaves the balls where they stop. The result's `shot` says what they did.

        `speed` is the cue stick's, in m/s, and `fps` asks for a `trajectory`. The other keys are those of `[shot]`:
        `direction`, `towards`, or `aim` with a `cut` or a `pocket`; `top`, `side` and `elevation`; and the cue's own.
        """
        names, stroke = tuple(self._locations), shot_text(speed, shot)
        if (scene := self._scenes.get(names)) is None:
            if len(self._scenes) >= _MOST_SCENES:
                self._scenes.clear()
            scene = self._scenes[names] = self.scene()._built
        played = scene.shoot(list(self._locations.values()), stroke, optional_number("fps", fps))
        result = object.__new__(_Played)
        vars(result)["_source"] = played, self.copy(), stroke
        self._locations = played.locations()
        return result

    def shoot_many(
        self, speed: ArrayLike, *, threads: int | None = None, progress: Progress | None = None, **shot: object
    ) -> Shots:
        """Tries many shots from this position, on every core and without the GIL. The balls stay where they are.

        The keys are those of `shoot`. Each that is a number may be an array, and they broadcast together.
        """
        return shoot_many(
            self._survey, self._locations, self.pockets, {"speed": speed, **shot}, manner(threads, progress)
        )

    @property
    def _survey(self) -> _native.Position:
        if self._surveyed is None or self._surveyed[0] is not self._locations:
            self._surveyed = self._locations, _native.Position(self.scene()._built)
        return self._surveyed[1]

    @property
    def size(self) -> Floats | None:
        """The length and the width between the cushions' noses. An open table has none."""
        return None if (size := self._survey.size()) is None else np.array(size)

    @property
    def spots(self) -> dict[str, Floats]:
        """A snooker table's spots by their colours, and any other's as "head", "center" and "foot"."""
        return {name: np.array(spot) for name, spot in self._survey.spots()}

    @property
    def diamonds(self) -> Floats:
        """The 24 points of the noses that cut the length in eight and the width in four, anticlockwise."""
        return np.array(self._survey.diamonds()).reshape(-1, 2)

    @property
    def pockets(self) -> dict[str, Pocket]:
        """The pockets, by name."""
        return {
            name: Pocket(target=np.array(target), mouth=mouth, center=np.array(center), radius=radius)
            for name, target, mouth, center, radius in self._survey.pockets()
        }

    def radius(self, ball: str = "cue") -> float:
        """A ball's radius."""
        return self._survey.radius(str(ball))

    def ghost_ball(self, ball: str, target: str | ArrayLike, cue: str = "cue") -> Floats:
        """Where the cue ball is when it touches `ball` on the side away from a pocket or a point."""
        return np.array(self._survey.ghost_ball(str(ball), self._point(ball, target), str(cue)))

    def blockers(self, ball: str, to: str | ArrayLike) -> list[str]:
        """What a ball would run into on a straight path to a pocket or a point, the nearest first."""
        return self._survey.blockers(str(ball), self._point(ball, to))

    def direction(self, speed: float, **shot: object) -> float:
        """The degrees at which a shot points the cue."""
        return self._survey.direction(shot_text(speed, shot))

    def aim_to_send(self, target_ball: str, target: str | ArrayLike, /, speed: float, **shot: object) -> float | None:
        """The `direction` in which this stroke sends a ball at a pocket or a point, or None if there is none.

        It allows for squirt, swerve and throw, and takes no notice of what is in the way.
        """
        return self._survey.aim_to_send(shot_text(speed, shot), str(target_ball), self._point(target_ball, target))

    def cue_clearance(self, speed: float, **shot: object) -> CueClearance:
        """Whether a real cue has room to play a shot. `shoot` plays it all the same."""
        obstacle, least_elevation = self._survey.cue_clearance(shot_text(speed, shot))
        return CueClearance(obstacle=obstacle, least_elevation=least_elevation)

    def _point(self, ball: str, target: str | ArrayLike) -> list[float]:
        return self._survey.target(str(ball), target) if isinstance(target, str) else vector("a point", target, 2)

    def scene(self, **shot: object) -> Scene:
        """This position as a scene, with a shot if any of its keys are given. It is for `batch`, `run` or `World`."""
        return Scene({**self._document(self._locations), "shot": shot or None})

    def _document(self, locations: Mapping[str, list[float]]) -> dict[str, object]:
        balls = [{**self._keys.get(name, {}), "name": name, "position": at} for name, at in locations.items()]
        return {"table": self._table, "balls": balls}

    def copy(self) -> Self:
        """The same position, to try a shot on."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_scenes", "_surveyed")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()

    def plot(self) -> Plot:
        """The table from above."""
        return Plot(self.scene())

    def _repr_svg_(self) -> str:
        return self.plot().svg()

    def __repr__(self) -> str:
        return f"<carom.billiards.Position: {len(self._locations)} balls on {self._table['preset']}>"


def shot_text(speed: object, shot: Mapping[str, object]) -> str:
    keys = {"speed": speed, **shot}
    # Most shots have only plain values, and looking for others takes a tenth of a shot's time.
    if all(type(it) in (str, int, bool) or (type(it) is float and math.isfinite(it)) for it in keys.values()):
        return json.dumps(keys)
    return Document(keys, "shot").text


class _Played(Result):
    """A result whose fields are made when they are first read, since that takes longer than most shots do."""

    def __getattr__(self, name: str) -> object:
        made = vars(self)
        if name not in self.__dataclass_fields__ or "_source" not in made:
            raise AttributeError(f"'Result' object has no attribute {name!r}")
        played, before, stroke = made["_source"]
        if name == "scene":
            made[name] = before.scene(**json.loads(stroke))
        elif name in ("shot", "events", "bodies"):
            made[name] = getattr(played, name)()
        else:
            for key, value in played.fields().items():
                made.setdefault(key, value)
        return made[name]

    def _whole(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (Result,), self._whole()

    def __repr__(self) -> str:
        return repr(Result(**self._whole()))
