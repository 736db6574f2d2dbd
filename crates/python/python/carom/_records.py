"""What runs and worlds report. The names are those of the command's JSON, and vectors are in world axes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from carom._values import STATE_COLUMNS, Floats

if TYPE_CHECKING:
    import pandas as pd

State: TypeAlias = Literal["moving", "resting", "pocketed", "off_table"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Touch:
    """Where two bodies meet. The normal points from `a` to `b`, and parts are given by name."""

    a: str
    b: str | None = None
    part_a: str | None = None
    part_b: str | None = None
    point: Floats | None = None
    normal: Floats | None = None
    tile: tuple[int, int] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Event(Touch):
    """Something that happened to `a`. What its type doesn't have is None."""

    time: float
    type: Literal["impact", "enter", "exit", "roll", "rest", "pocket", "off_table", "crush", "break", "stall"]
    speed: float | None = None
    impulse: float | None = None
    pocket: str | None = None
    joint: str | None = None

    def __repr__(self) -> str:
        names = filter(None, (self.a, self.b, self.pocket, self.joint))
        return f"<carom.Event {self.type} at {self.time:.6g} s: {', '.join(names)}>"


@dataclass(frozen=True, kw_only=True)
class Overlap:
    """How far two bodies overlap, and their tolerance, in metres. It is `broken` if that is more than is promised."""

    a: str
    b: str
    depth: float
    tolerance: float
    broken: bool


@dataclass(frozen=True)
class Pot:
    """A ball that dropped, with its pocket and the time in seconds."""

    ball: str
    pocket: str
    time: float


@dataclass(frozen=True, kw_only=True)
class Incident:
    """A ball that met another ball, a cushion or a cushion's jaw, with the time in seconds."""

    time: float
    ball: str
    kind: Literal["ball", "cushion", "jaw"]
    other: str


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What the balls on a table did. `first_hit` and `cushions` are those of `ball`, the one that was struck.

    Lists are in order of time. `first_hits` has two balls after a split hit, and `contacts` are those of all the balls.
    The fields from `fouls` on are the ruling, and are None without a game. It prints as the story of the shot.
    """

    ball: str | None
    first_hit: str | None
    cushions: list[str]
    pocketed: list[Pot]
    off_table: list[str]
    story: str = field(repr=False)
    first_hits: Sequence[str] = field(default=(), repr=False)
    contacts: Sequence[Incident] = field(default=(), repr=False)
    fouls: list[str] | None = field(default=None, repr=False)
    points: int | None = field(default=None, repr=False)
    penalty: int | None = field(default=None, repr=False)
    continues: bool | None = field(default=None, repr=False)
    winner: int | None = field(default=None, repr=False)
    respotted: list[str] | None = field(default=None, repr=False)

    @property
    def tie(self) -> bool:
        """Whether the first hit was split between two balls."""
        return len(self.first_hits) > 1

    def __str__(self) -> str:
        return self.story.rstrip()


class _Motion:
    """Views of an array whose last axis has a trajectory's thirteen numbers."""

    _numbers: Floats

    @property
    def position(self) -> Floats:
        """Of the shape's own origin, in metres."""
        return self._numbers[..., 0:3]

    @property
    def rotation(self) -> Floats:
        """Quaternions as x, y, z, w."""
        return self._numbers[..., 3:7]

    @property
    def velocity(self) -> Floats:
        """Of the centre of mass, in m/s."""
        return self._numbers[..., 7:10]

    @property
    def angular_velocity(self) -> Floats:
        """In rad/s."""
        return self._numbers[..., 10:13]


class BodyState(_Motion):
    """One body at one instant, with its `name`, its `state` and its `mass` in kg."""

    def __init__(self, name: str, state: State, mass: float, numbers: Floats) -> None:
        self.name, self.state, self.mass, self._numbers = name, state, mass, numbers

    def __repr__(self) -> str:
        return f"<carom.BodyState {self.name!r}: {self.state} at {self.position}>"


class BodyStates(_Motion):
    """One body at many instants, or in many worlds. `state`, `position` and the like begin with the shape of `time`."""

    def __init__(self, name: str, time: Floats, states: Sequence[str], numbers: Floats) -> None:
        self.name, self.time, self.state = name, time, np.array(states, np.str_).reshape(time.shape)
        self._numbers = numbers.reshape(*time.shape, len(STATE_COLUMNS))

    def __repr__(self) -> str:
        return f"<carom.BodyStates {self.name!r}: {self.time.size} instants>"


class LinkStates(_Motion):
    """A robot's links at one instant. `position` and the like have an axis for `names`, after any for the worlds."""

    def __init__(self, names: Sequence[str], numbers: Floats) -> None:
        self.names, self._numbers = tuple(names), numbers

    def __repr__(self) -> str:
        return f"<carom.LinkStates: {len(self.names)} links>"


class Bodies(_Motion, Mapping[str, BodyState]):
    """The bodies that aren't static, by name. `position` and the like have a row for each, in the same order."""

    def __init__(self, labels: Sequence[tuple[str, State, float]], numbers: Floats) -> None:
        self._labels, self._numbers = labels, numbers.reshape(-1, len(STATE_COLUMNS))
        self._rows = {name: row for row, (name, _, _) in enumerate(labels)}

    def __getitem__(self, name: str) -> BodyState:
        row = self._rows[name]
        return BodyState(*self._labels[row], self._numbers[row])

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<carom.Bodies: {len(self)}>"

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each body, with its name as the index."""
        import pandas as pd

        labels = pd.DataFrame(self._labels, columns=["body", "state", "mass"])
        return labels.join(pd.DataFrame(self._numbers, columns=STATE_COLUMNS)).set_index("body")


class Trajectory(_Motion):
    """Samples of a run. `position` and the like have an axis for `time`, and then one for `names`.

    A ball's numbers are NaN once it has left play.
    """

    def __init__(self, time: Floats, names: Sequence[str], numbers: Floats) -> None:
        self.time, self.names = time, tuple(names)
        self._numbers = numbers.reshape(len(time), len(names), len(STATE_COLUMNS))

    def __repr__(self) -> str:
        return f"<carom.Trajectory: {len(self.time)} samples of {len(self.names)} bodies>"

    def to_pandas(self) -> "pd.DataFrame":
        """The rows that `carom run --trajectory` writes."""
        import pandas as pd

        return pd.DataFrame(self._columns())

    def _columns(self) -> dict[str, Any]:
        sample, body = np.nonzero(~np.isnan(self._numbers[..., 0]))
        numbers = dict(zip(STATE_COLUMNS, self._numbers[sample, body].T, strict=True))
        return {"time": self.time[sample], "body": np.array(self.names)[body], **numbers}
