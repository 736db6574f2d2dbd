"""A robot in a world, or in each of many: its readings, its motors' targets and its kinematics."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from carom import _native
from carom._errors import InputError
from carom._joint_space import JointValues, columns, one_set, places_of, positions_of, rows
from carom._path import PathChecker
from carom._records import LinkStates
from carom._values import STATE_COLUMNS, UNTURNED, Floats, flag, floats, number, pose

if TYPE_CHECKING:
    from carom._world import World


class _Controls:
    """What one robot shares with its copies in many worlds. `_shape` is what every array's shape begins with."""

    def __init__(self, worlds: Sequence["World"], shape: tuple[int, ...], name: str | None) -> None:
        first = worlds[0]._built
        self._worlds, self._shape, self._built = worlds, shape, _native.Robot(first, name)
        self._links, self._joints, self._motors = map(tuple, self._built.names(first))

    def _engines(self) -> list[_native.World]:
        return [world._built for world in self._worlds]

    @property
    def name(self) -> str:
        """What the names of its bodies and joints begin with in the world. The names here are without it."""
        return self._built.name

    @property
    def links(self) -> tuple[str, ...]:
        """Its links, each after the one that it hangs on."""
        return self._links

    @property
    def joints(self) -> tuple[str, ...]:
        """Its hinges and sliders, but for those that mimic another."""
        return self._joints

    @property
    def motors(self) -> tuple[str, ...]:
        """Those of its joints that have a motor."""
        return self._motors

    @property
    def limits(self) -> Floats:
        """The least and the greatest position of each joint. They are infinite where there is no limit."""
        return self._built.limits(self._worlds[0]._built).reshape(-1, 2)

    def _joint_states(self) -> Floats:
        return self._built.joint_states(self._engines()).reshape(*self._shape, len(self._joints), 3)

    @property
    def positions(self) -> Floats:
        """Of its joints now, in radians or metres."""
        return self._joint_states()[..., 0]

    @property
    def velocities(self) -> Floats:
        """The rates of those."""
        return self._joint_states()[..., 1]

    @property
    def efforts(self) -> Floats:
        """The force or the torque of each joint's motor, and 0 where it has none."""
        return self._joint_states()[..., 2]

    @property
    def link_states(self) -> LinkStates:
        """A copy of the state of each link."""
        numbers = self._built.link_states(self._engines())
        return LinkStates(self._links, numbers.reshape(*self._shape, len(self._links), len(STATE_COLUMNS)))

    @property
    def link_forces(self) -> Floats:
        """The sum of the forces of lasting contact on each link, in newtons and world axes."""
        return self._built.link_forces(self._engines()).reshape(*self._shape, len(self._links), 3)

    def set_targets(
        self, position: JointValues | None = None, velocity: JointValues | None = None, force: JointValues | None = None
    ) -> None:
        """Gives motors another `position`, `velocity` or `force`. Their other keys, such as the stiffness, stay.

        Each is an array in the order of `motors`, one number for them all, or a mapping by name for some.
        """
        if position is None and velocity is None and force is None:
            raise InputError("give a position, a velocity or a force; None is no target")
        if not self._motors:
            raise InputError(f"{self.name} has no motors; give it some in the scene, as in motors.* = {{ force = 0 }}")
        targets = [self._target("position", position), self._target("velocity", velocity), self._target("force", force)]
        self._built.set_targets(self._engines(), targets)

    def _target(self, what: str, given: JointValues | None) -> tuple[Sequence[int], Floats] | None:
        if given is None:
            return None
        places: Sequence[int] = range(len(self._motors))
        if isinstance(given, Mapping):
            places, values = places_of("motor", list(given), self._motors), columns(what, given)
        else:
            values = floats(what, given)
        shape = (*self._shape, len(places))
        try:
            return places, (values if values.shape == shape else np.broadcast_to(values, shape)).ravel()
        except ValueError as error:
            raise InputError(f"{what} must have the shape {shape}, not {values.shape}") from error


class Robots(_Controls):
    """One robot in each of some `Worlds`, from `Worlds.robot`. Every reading and target has a first axis for the worlds."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Robots, (self._worlds, self._shape, self.name)

    def __repr__(self) -> str:
        return f"<carom.Robots {self.name!r}: {len(self._joints)} joints in {len(self._worlds)} worlds>"


class Robot(_Controls):
    """A robot in its world, from `World.robot`. Its readings are always those of the world's present time.

    Where it takes positions, they are an array in the order of `joints`, or a mapping by name whose missing joints are
    where they are now. None stands for the present positions. Its kinematics have a free base where it is now.
    """

    def __init__(self, world: "World", name: str | None = None) -> None:
        super().__init__([world], (), name)
        self._world = world

    def _positions(self, what: str, given: JointValues | None) -> Floats:
        return positions_of(what, {} if given is None else given, self._joints, self.positions)

    def set_positions(self, positions: JointValues) -> None:
        """Puts its links where these positions have them, at rest. The motors keep their targets.

        It is refused if a joint would be past a limit, or a link inside something.
        """
        chosen = one_set("positions", positions_of("positions", positions, self._joints, self.positions))
        self._built.set_positions(self._world._built, chosen.tolist())

    def forward_kinematics(self, positions: JointValues | None = None) -> tuple[Floats, Floats]:
        """The position and the rotation of each link, for one set of positions or for an array of them."""
        return self._poses(None, positions, len(self._links))

    def pose(self, link: str, positions: JointValues | None = None) -> tuple[Floats, Floats]:
        """The same for one link."""
        return self._poses(link, positions)

    def _poses(self, link: str | None, positions: JointValues | None, *links: int) -> tuple[Floats, Floats]:
        chosen = self._positions("positions", positions)
        numbers = self._built.poses(self._world._built, link, rows(chosen)).reshape(*chosen.shape[:-1], *links, 7)
        return numbers[..., :3], numbers[..., 3:]

    def jacobian(self, link: str, positions: JointValues | None = None) -> Floats:
        """The velocity of a link's origin and then its spin, in world axes, with a column for each joint's unit speed."""
        chosen = self._positions("positions", positions)
        return self._built.jacobians(self._world._built, link, rows(chosen)).reshape(*chosen.shape, 6).swapaxes(-1, -2)

    def inverse_kinematics(
        self, link: str, position: ArrayLike, rotation: ArrayLike | None = None, *, near: JointValues | None = None
    ) -> Floats | None:
        """Positions within the limits that bring a link's origin to `position`, and turn it to any `rotation`.

        The search starts from `near`, and pays no heed to obstacles. None means that it found nothing.
        """
        target = pose(position, UNTURNED if rotation is None else rotation), rotation is not None
        start = one_set("near", self._positions("near", near)).tolist()
        found = self._built.reach(self._world._built, link, target, start)
        return None if found is None else np.array(found)

    def path_checker(
        self, margin: float = 0.0, *, hold: Mapping[str, str] | None = None, self_collision: bool = True
    ) -> PathChecker:
        """Begins checks of its paths past the world as it is now.

        Args:
            margin: In metres: a link meets whatever it comes this close to.
            hold: Bodies to carry, each with the link that carries it as the two stand now.
            self_collision: Whether its links are checked against each other.
        """
        if not isinstance(hold, Mapping | None):
            raise InputError(f"hold gives each body its link, as in {{'peg': 'hand'}}, and isn't {hold!r}")
        held, with_self = list((hold or {}).items()), flag("self_collision", self_collision)
        built = _native.PathChecker(self._world._built, self._built, number("margin", margin), held, with_self)
        return PathChecker(built, self._joints, self.positions)

    def __reduce__(self) -> tuple[Any, ...]:
        return Robot, (self._world, self.name)

    def __repr__(self) -> str:
        return f"<carom.Robot {self.name!r}: {len(self._joints)} joints>"
