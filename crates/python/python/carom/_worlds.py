"""Many copies of one world, which step together."""

from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from carom import _native
from carom._errors import InputError
from carom._records import BodyStates
from carom._robot import Robots
from carom._scene import SceneLike, warn
from carom._values import Floats, manner, whole
from carom._world import World, step_length

_MOST_WORLDS = 1_000_000


class Worlds(Sequence[World]):
    """Copies of a world, or of a scene at time 0, that step together on every core. They share their shapes.

    Each item is an ordinary `World`, which can be read and changed by itself between steps. It has the same bits as it
    would if it were stepped alone. To change a scene's values or do without history, pass a `World` that is made so.
    """

    def __init__(self, source: World | SceneLike, count: int, *, threads: int | None = None) -> None:
        self._start = source.copy() if isinstance(source, World) else World(source)
        self._worlds = tuple(self._start.copy() for _ in range(whole("count", count, 1, _MOST_WORLDS)))
        self._manner = manner(threads)

    @overload
    def __getitem__(self, index: int) -> World: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[World]: ...
    def __getitem__(self, index: int | slice) -> World | Sequence[World]:
        return self._worlds[index]

    def __len__(self) -> int:
        return len(self._worlds)

    def step(self, dt: float) -> None:
        """Moves each world on by `dt` seconds from its own time. Each one's `events` are then those of this step.

        If a world fails, the others still take their step, and the first failure is raised.
        """
        dt, engines = step_length(dt, 0.0), [world._built for world in self._worlds]
        try:
            for world in self._worlds:
                world._stepping = True
            warnings = _native.step_each(engines, [world._hook for world in self._worlds], dt, self._manner)
        finally:
            for world in self._worlds:
                world._stepping = False
        warn(dict.fromkeys(warnings))

    def reset(self, which: ArrayLike | None = None) -> None:
        """Puts worlds back as they began: all of them, or those that some indices or an array of flags choose."""
        places = np.arange(len(self))
        try:
            chosen = places if which is None else places[np.asarray(which) if np.size(which) else []].ravel()
        except IndexError as error:
            raise InputError(f"which must be indices of the {len(self)} worlds, or a flag for each") from error
        for place in chosen:
            self._worlds[place]._built.assign(self._start._built)

    @property
    def time(self) -> Floats:
        """Each world's, in seconds."""
        return np.array([world.time for world in self._worlds])

    def body(self, name: str) -> BodyStates:
        """A copy of the state of one body in each world."""
        times, states, numbers = _native.World.states_in([world._built for world in self._worlds], name)
        return BodyStates(name, np.array(times), states, numbers)

    def robot(self, name: str | None = None) -> Robots:
        """A robot in all the worlds at once. The name may be left out if there is only one."""
        return Robots(self._worlds, (len(self),), name)

    def __repr__(self) -> str:
        return f"<carom.Worlds: {len(self)}>"
