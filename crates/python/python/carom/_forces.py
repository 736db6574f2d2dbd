"""What is read of joints, and of the forces at contacts. Vectors are in world axes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from carom._values import Floats

if TYPE_CHECKING:
    import pandas as pd

_JOINT_COLUMNS = ("position", "velocity", "effort", "fx", "fy", "fz", "tx", "ty", "tz", "broken")
_CONTACT_COLUMNS = ("time", "x", "y", "z", "nx", "ny", "nz", "fx", "fy", "fz")

_Number = TypeVar("_Number")
_Flag = TypeVar("_Flag")


class _Readings(Generic[_Number, _Flag]):
    """Views of an array whose last axis has a joint's numbers. Where it turns, they are in radians and N m."""

    _numbers: Floats

    @property
    def position(self) -> _Number:
        """The turn about the axis, with its whole turns, or the travel along it, or a distance's length."""
        return cast("_Number", self._numbers.take(0, axis=-1))

    @property
    def velocity(self) -> _Number:
        """The rate of that."""
        return cast("_Number", self._numbers.take(1, axis=-1))

    @property
    def effort(self) -> _Number:
        """The motor's force."""
        return cast("_Number", self._numbers.take(2, axis=-1))

    @property
    def force(self) -> Floats:
        """All that the joint exerts on its second body, in newtons."""
        return self._numbers[..., 3:6]

    @property
    def torque(self) -> Floats:
        """The same, about that body's anchor, in N m."""
        return self._numbers[..., 6:9]

    @property
    def broken(self) -> _Flag:
        """Whether it has broken."""
        return cast("_Flag", self._numbers.take(9, axis=-1) > 0)


class JointState(_Readings[np.float64, np.bool_]):
    """One joint at one instant, with its `name`."""

    def __init__(self, name: str, numbers: Floats) -> None:
        self.name, self._numbers = name, numbers

    def __repr__(self) -> str:
        return f"<carom.JointState {self.name!r}: {'broken' if self.broken else f'at {self.position:g}'}>"


class Joints(_Readings[Floats, NDArray[np.bool_]], Mapping[str, JointState]):
    """The joints, by name. `position` and the like have a row for each, in the same order."""

    def __init__(self, names: Sequence[str], numbers: Floats) -> None:
        self._rows = {name: row for row, name in enumerate(names)}
        self._numbers = numbers.reshape(-1, len(_JOINT_COLUMNS))

    def __getitem__(self, name: str) -> JointState:
        return JointState(name, self._numbers[self._rows[name]])

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<carom.Joints: {len(self)}>"

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each joint, with its name as the index."""
        import pandas as pd

        frame = pd.DataFrame(self._numbers, columns=_JOINT_COLUMNS, index=pd.Index(list(self), name="joint"))
        return frame.astype({"broken": bool})


class JointTrajectory(_Readings[Floats, NDArray[np.bool_]]):
    """Samples of a run's joints. `position` and the like have an axis for `time`, and then one for `names`."""

    def __init__(self, time: Floats, names: Sequence[str], numbers: Floats) -> None:
        self.time, self.names = time, tuple(names)
        self._numbers = numbers.reshape(len(time), len(names), len(_JOINT_COLUMNS))

    def __repr__(self) -> str:
        return f"<carom.JointTrajectory: {len(self.time)} samples of {len(self.names)} joints>"

    def to_pandas(self) -> "pd.DataFrame":
        """The rows that `carom run --joint-trajectory` writes."""
        import pandas as pd

        labels = {"time": self.time.repeat(len(self.names)), "joint": np.tile(self.names, len(self.time))}
        numbers = dict(zip(_JOINT_COLUMNS, self._numbers.reshape(-1, len(_JOINT_COLUMNS)).T, strict=True))
        return pd.DataFrame({**labels, **numbers}).astype({"broken": int})


class ContactForces:
    """Points of lasting contact, as arrays with a row for each.

    `a` and `b` name the bodies, the `normal` at the `point` is from `a` to `b`, and the `force` is on `b`, in newtons.
    `time` is that of each row's sample.
    """

    def __init__(self, a: Sequence[str], b: Sequence[str], numbers: Floats) -> None:
        self.a, self.b = np.array(a, dtype=object), np.array(b, dtype=object)
        self._numbers = numbers.reshape(-1, len(_CONTACT_COLUMNS))
        self.time = self._numbers[:, 0]
        self.point, self.normal, self.force = np.hsplit(self._numbers[:, 1:], 3)

    def __len__(self) -> int:
        return len(self.a)

    def __repr__(self) -> str:
        return f"<carom.ContactForces: {len(self)} points>"

    def on(self, body: str, by: str | None = None) -> Floats:
        """The sum over the rows of the forces on a body: by one other, or by all."""
        signs = [(own == body) & (by is None or other == by) for own, other in ((self.b, self.a), (self.a, self.b))]
        total: Floats = self.force[signs[0]].sum(axis=0) - self.force[signs[1]].sum(axis=0)
        return total

    def to_pandas(self) -> "pd.DataFrame":
        """The rows that `carom run --contact-trajectory` writes."""
        import pandas as pd

        numbers = dict(zip(_CONTACT_COLUMNS[1:], self._numbers[:, 1:].T, strict=True))
        return pd.DataFrame({"time": self.time, "a": self.a.tolist(), "b": self.b.tolist(), **numbers})
