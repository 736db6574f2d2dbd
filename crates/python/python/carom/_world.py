"""A world that is stepped by hand."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import _native
from carom._document import Document
from carom._errors import InputError
from carom._forces import ContactForces, Joints
from carom._hits import ShapeHit
from carom._hook import Hook
from carom._query import EVERY_LAYER, Query, query_of
from carom._records import Bodies, BodyState, BodyStates, Event, Overlap, Touch
from carom._robot import Robot
from carom._scene import Changes, Scene, SceneLike, warn
from carom._values import ZERO, Floats, flag, floats, number, plain, pose, vector

# In seconds.
_LATEST = 1e30


class World:
    """A scene's bodies, which go by their names, and the time that they have reached.

    No result depends on how time is cut into steps. A world pickles and copies at any instant, and the copy carries on
    bit for bit, with the same hook. A call that is refused leaves it as it was. It serves one thread at a time.
    """

    def __init__(self, scene: SceneLike | None = None, set: Changes | None = None, *, history: bool = True) -> None:
        """Starts a scene, or an empty world, at time 0. The scene's `duration` plays no part.

        `history` keeps the last step's motions for `state_at`. Without it, long steps take less time and memory.
        """
        built_scene = Scene({} if scene is None else scene, set)
        built, warnings = _native.World.start(built_scene._built)
        self._begin(built_scene, built, history)
        warn(warnings)

    def _begin(self, scene: Scene, built: _native.World, history: bool) -> None:
        built.set_history(flag("history", history))
        self._scene, self._engine, self._layers = scene, built, scene._built.layers()
        self._unnamed, self._stepping = 0, False
        self._hook: Hook | None = None

    @property
    def _built(self) -> _native.World:
        if self._stepping:
            raise InputError("the world is busy: its hook and other threads can't use it during a step")
        return self._engine

    def save(self) -> bytes:
        """A snapshot, as `carom run --save` writes. Every later release can load it, which isn't so of a pickle."""
        return self._built.save()

    @classmethod
    def load(cls, snapshot: bytes, scene: SceneLike | None = None, *, history: bool = True) -> Self:
        """The world of a snapshot, with no hook.

        A snapshot has no names for layers, nor the materials that no body has. `scene` gives them to `add` and `query`,
        and should be the one that the world began with.
        """
        world = object.__new__(cls)
        if not isinstance(snapshot, bytes | bytearray | memoryview):
            raise InputError(f"a snapshot is bytes, not a {type(snapshot).__name__}")
        world._begin(Scene({} if scene is None else scene), _native.World.load(bytes(snapshot)), history)
        return world

    def step(self, dt: float) -> list[Event]:
        """Moves on by `dt` seconds, which may be of any size. Gives the step's events, in time order."""
        now = self.time
        dt = step_length(dt, now)
        warn(self._built.prepare())
        return self._step_to(now + dt)

    def step_to(self, time: float) -> list[Event]:
        """As `step`, to a time in seconds."""
        time = number("time", time)
        if not self.time <= time <= _LATEST:
            raise InputError(f"the time to step to must be finite and not in the past, not {time}")
        warn(self._built.prepare())
        return self._step_to(time)

    def _step_to(self, time: float) -> list[Event]:
        built, self._stepping = self._built, True
        try:
            built.step_to(time, self._hook)
        finally:
            self._stepping = False
        return self.events

    def prepare(self) -> None:
        """Sees to the bodies that have been added or moved, with the warnings or the error that the next step would."""
        warn(self._built.prepare())

    def set_hook(self, hook: Hook) -> None:
        """Has `hook` called with each `Meeting` just before it first acts, to drop it or to change its material.

        Calls come one at a time on another thread, in an order that depends only on the scene. The hook can't use the
        world. If it raises, that contact is left as it is, the step ends early, and `step` raises the same.
        """
        if not callable(hook):
            raise InputError(f"a hook is a function, not a {type(hook).__name__}")
        self._hook = hook

    def clear_hook(self) -> None:
        """Takes the hook away."""
        self._hook = None

    @property
    def events(self) -> list[Event]:
        """Those of the last step, even if an exception or Ctrl-C ended it early."""
        return self._built.events()

    @property
    def gravity(self) -> Floats:
        """In m/s²."""
        return np.array(self._built.gravity())

    @property
    def time(self) -> float:
        """In seconds."""
        return self._built.time()

    @property
    def stopped(self) -> Literal["rest", "contact"] | None:
        """Why time stands still, if the scene's `stop` has come about. A world at rest goes on once something moves."""
        return self._built.stopped()

    @property
    def contact(self) -> Touch | None:
        """The touch that stopped the world, if one did."""
        return self._built.contact()

    @property
    def impacts(self) -> int:
        """How many there have been in all."""
        return self._built.impacts()

    @property
    def time_lost(self) -> float:
        """The seconds for which bodies have been held back so that they wouldn't cross, summed over the bodies."""
        return self._built.time_lost()

    @property
    def energy(self) -> float:
        """Kinetic, and potential above the origin, in joules."""
        return self._built.energy()

    @property
    def hash(self) -> str:
        """A digest of every body's state, bit for bit. A run that ends here has the same."""
        return f"{self._built.hash():016x}"

    @property
    def bodies(self) -> Bodies:
        """A copy of the state of every body that isn't static."""
        return self._built.states(None, None)

    def body(self, name: str) -> BodyState:
        """A copy of the state of one body, of any kind."""
        return self._built.states(name, None)[name]

    @overload
    def state_at(self, name: str, time: float) -> BodyState: ...
    @overload
    def state_at(self, name: str, time: Sequence[float] | NDArray[Any]) -> BodyStates: ...
    def state_at(self, name: str, time: Any) -> BodyState | BodyStates:
        """How a body was at an instant of the last step, or at each of an array of them.

        At the instant of an impact, it is the state after it.
        """
        if isinstance(time, float) or not isinstance(plain(time), Sequence) or isinstance(time, str):
            return self._built.states(name, number("time", time))[name]
        times = floats("time", time).copy()
        return BodyStates(name, times, *self._built.states_at(name, times.ravel()))

    def bodies_at(self, time: float) -> Bodies:
        """As `state_at`, for every body that isn't static."""
        return self._built.states(None, number("time", time))

    def center_of_mass(self, name: str) -> Floats:
        """In world axes, in metres. For a body that isn't dynamic, its shape's origin."""
        return np.array(self._built.center_of_mass(name))

    def is_asleep(self, name: str) -> bool:
        """Whether a body sleeps, and costs nothing."""
        return self._built.is_asleep(name)

    def contacts(self) -> list[Touch]:
        """Each point where bodies are in lasting contact. A ball that rolls or rests by itself on a plane has none."""
        return self._built.contacts()

    def contact_forces(self) -> ContactForces:
        """The force at each point where bodies press on each other, awake or asleep."""
        return self._built.contact_forces()

    @property
    def joints(self) -> Joints:
        """A copy of the state of every joint."""
        return self._built.joints()

    def add_joint(self, name: str | None = None, **keys: Any) -> str:
        """Joins bodies where they are now, with the keys that a joint would have in a scene. Gives its name."""
        if name is None:
            taken = self.joints
            name = next(each for number in count(len(taken)) if (each := f"joint{number}") not in taken)
        self._built.add_joint(Document({"name": name, **keys}, "joints", name).text)
        return name

    def change_joint(self, name: str, **keys: Any) -> None:
        """Gives a joint other values, such as `motor={"velocity": 2}`. None takes one away, and the rest stay.

        Its type, its bodies, its anchors and its axis can't change.
        """
        self._built.change_joint(name, Document(keys, "joints", name).text)

    def remove_joint(self, name: str) -> None:
        """Removes a joint. If its bodies overlap, they pass through each other until they are clear."""
        self._built.remove_joint(name)

    def set_collide(self, a: str, b: str, collide: bool) -> None:
        """Sets whether two bodies may collide, as all may at first. Their joints and layers can still keep them from it."""
        self._built.set_collide(a, b, flag("collide", collide))

    def robot(self, name: str | None = None) -> Robot:
        """The robot whose links are the bodies `name/LINK`. The name may be left out if there is only one."""
        return Robot(self, name)

    def verify(self) -> Overlap | None:
        """The worst overlap now among the pairs that the promise covers, found by brute force."""
        return self._built.verify()

    def add(self, name: str | None = None, **keys: Any) -> str:
        """Adds a body with the keys that it would have in a scene, and gives its name."""
        while name is None:
            name = None if self._built.has(f"body{self._unnamed}") else f"body{self._unnamed}"
            self._unnamed += 1
        body = Document({"name": name, **keys}, "bodies", name)
        self._layers = self._built.add(self._scene._built, name, body.text, body.meshes(), self._layers)
        return name

    def remove(self, name: str) -> None:
        """Removes a body with its joints, and wakes what was resting on it."""
        self._built.remove(name)

    def set_pose(self, name: str, position: ArrayLike | None = None, rotation: ArrayLike | None = None) -> None:
        """Puts a body somewhere else, unless it would be inside another. What is left out stays as it is."""
        self._built.set_pose(name, self._pose(name, position, rotation))

    def move_towards(
        self, name: str, position: ArrayLike | None = None, rotation: ArrayLike | None = None
    ) -> ShapeHit | None:
        """Moves a body as far as it can go towards a pose, in no time. Gives what was in its way."""
        return self._built.move_towards(name, self._pose(name, position, rotation))

    def steer(
        self, name: str, position: ArrayLike | None = None, rotation: ArrayLike | None = None, *, seconds: float
    ) -> None:
        """Gives a kinematic body the constant velocities that bring it to a pose in `seconds`. It stops there."""
        self._built.steer(name, self._pose(name, position, rotation), number("seconds", seconds))

    def _pose(self, name: str, position: ArrayLike | None, rotation: ArrayLike | None) -> list[float]:
        now = self.body(name)
        return pose(now.position if position is None else position, now.rotation if rotation is None else rotation)

    def set_velocity(
        self, name: str, velocity: ArrayLike | None = None, angular_velocity: ArrayLike | None = None
    ) -> None:
        """In m/s and rad/s. What is left out stays as it is."""
        now = self.body(name)
        self._built.set_velocity(
            name,
            vector("velocity", now.velocity if velocity is None else velocity),
            vector("angular_velocity", now.angular_velocity if angular_velocity is None else angular_velocity),
        )

    def apply_impulse(self, name: str, impulse: ArrayLike, point: ArrayLike | None = None) -> None:
        """Strikes a body with an impulse in N s, at a point in world axes or else at its centre of mass."""
        self._built.apply_impulse(name, vector("impulse", impulse), None if point is None else vector("point", point))

    def set_force(self, name: str, force: ArrayLike = ZERO, torque: ArrayLike = ZERO) -> None:
        """Has a force in newtons and a torque in N m act all the time, until they are set again."""
        self._built.set_force(name, vector("force", force), vector("torque", torque))

    def query(
        self,
        *,
        mask: str | Iterable[str] | None = None,
        without: str | Iterable[str] = (),
        sensors: bool = False,
        gap: float | None = None,
    ) -> Query:
        """Begins a query of the bodies in play.

        Args:
            mask: Finds only what is on one of these layers.
            without: Bodies to leave out.
            sensors: Whether sensors count.
            gap: In metres: how far `trace` and `move_and_slide` keep a shape from what it meets. By default a
                thousandth of its smallest extent.
        """
        bits = EVERY_LAYER if mask is None else sum({self._bit(layer) for layer in _names(mask)})
        return query_of(self._built, bits, sensors, _names(without), gap)

    def _bit(self, layer: str) -> int:
        layers = ["default", *self._layers]
        if layer not in layers:
            raise InputError(f'there is no layer "{layer}"; choose from {", ".join(layers)}')
        return 1 << layers.index(layer)

    def copy(self) -> Self:
        """A world that carries on as this one would. It shares the shapes, so it is cheap."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _engine=self._built.copy())
        return twin

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_engine": self.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _engine=_native.World.load(state["_engine"]))

    def __repr__(self) -> str:
        return "<carom.World in a step>" if self._stepping else f"<carom.World at {self.time:g} s>"


def step_length(dt: float, now: float) -> float:
    dt = number("dt", dt)
    if not 0 <= dt <= _LATEST - now:
        raise InputError(f"dt must be a number from 0 to 1e30, not {dt}")
    return dt


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
