"""Moving one mesh until it touches another."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import _native
from carom._errors import InputError
from carom._mesh import Mesh
from carom._tables import columns_of
from carom._values import (
    STATE_COLUMNS,
    UNTURNED,
    ZERO,
    Floats,
    PathLike,
    Progress,
    floats,
    manner,
    number,
    vector,
    whole,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Contact:
    """The first touch of two meshes, as `carom contact --json` has it. The normal points from `a` to `b`."""

    time: float
    point: Floats
    normal: Floats
    triangles: tuple[int, int] | None = None
    spheres: list[dict[str, Any]] | None = None
    unsure: bool = False
    start: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Clearance:
    """The least gap of two meshes that miss, when it comes, and the closest point of each."""

    distance: float
    time: float
    points: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Miss:
    """A miss, if `from_touch` or `clearance` asked for more about it. It is false, as None is."""

    start: str | None = None
    clearance: Clearance | None = None

    def __bool__(self) -> bool:
        return False


class Contacts:
    """The answers for many motions. Each item is a `Contact`, or None for a miss.

    `hit`, `time`, `point`, `normal` and `triangles` are arrays with a row for each motion. A miss has an infinite
    time, NaN for its vectors, and -1 for its triangles.

    With `from_touch`, `start` has "apart", "touching" or "crossed" for each motion. With `clearance`, that list has a
    `Clearance` for each miss, and None for each hit. Otherwise they are empty.
    """

    def __init__(
        self,
        numbers: Floats,
        triangles: NDArray[np.int64],
        unsure: NDArray[np.bool_],
        spheres: Floats,
        start: Sequence[str] = (),
        gaps: ArrayLike = (),
    ) -> None:
        rows = numbers.reshape(-1, 7)
        self.time: Floats = rows[:, 0].copy()
        self.point: Floats = rows[:, 1:4].copy()
        self.normal: Floats = rows[:, 4:7].copy()
        self.hit = np.isfinite(self.time)
        self.triangles = triangles.reshape(-1, 2)
        # Each motion has two leaves, as a centre and a radius. There are none at all unless a depth was given.
        self._unsure, self._spheres = unsure, spheres.reshape(-1, 2, 4)
        self.start = list(start)
        self.clearance = [
            None if hit else Clearance(distance=float(row[0]), time=float(row[1]), points=row[2:].reshape(2, 3))
            for hit, row in zip(self.hit, np.reshape(gaps, (-1, 8)), strict=False)
        ]

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, motion: int) -> Contact | None:
        if not self.hit[motion]:
            return None
        leaves = self._spheres[motion].tolist() if self._spheres.size else []
        return Contact(
            time=float(self.time[motion]),
            point=self.point[motion].copy(),
            normal=self.normal[motion].copy(),
            triangles=None if leaves else tuple(self.triangles[motion].tolist()),
            spheres=[{"center": center, "radius": radius} for *center, radius in leaves] or None,
            unsure=bool(self._unsure[motion]),
            start=self.start[motion] if self.start else None,
        )

    def __iter__(self) -> Iterator[Contact | None]:
        return (self[motion] for motion in range(len(self)))

    def __repr__(self) -> str:
        return f"<carom.Contacts: {self.hit.sum()} of {len(self)} hit>"


@overload
def contact(
    a: Mesh | PathLike,
    b: Mesh | PathLike,
    *,
    position: ArrayLike | None = None,
    rotation: ArrayLike | None = None,
    velocity: ArrayLike | None = None,
    angular_velocity: ArrayLike | None = None,
    duration: float = 1.0,
    scale: float | None = None,
    scale_a: float | None = None,
    scale_b: float | None = None,
    tree: str | None = None,
    depth: int | None = None,
    threads: int | None = None,
) -> Contact | None: ...
@overload
def contact(
    a: Mesh | PathLike,
    b: Mesh | PathLike,
    *,
    position: ArrayLike | None = None,
    rotation: ArrayLike | None = None,
    velocity: ArrayLike | None = None,
    angular_velocity: ArrayLike | None = None,
    duration: float = 1.0,
    scale: float | None = None,
    scale_a: float | None = None,
    scale_b: float | None = None,
    from_touch: bool = False,
    clearance: bool = False,
    tree: str | None = None,
    depth: int | None = None,
    threads: int | None = None,
) -> Contact | Miss | None: ...
@overload
def contact(
    a: Mesh | PathLike,
    b: Mesh | PathLike,
    *,
    motions: ArrayLike | PathLike,
    duration: float = 1.0,
    scale: float | None = None,
    scale_a: float | None = None,
    scale_b: float | None = None,
    from_touch: bool = False,
    clearance: bool = False,
    tree: str | None = None,
    depth: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Contacts: ...
def contact(
    a: Mesh | PathLike,
    b: Mesh | PathLike,
    *,
    position: ArrayLike | None = None,
    rotation: ArrayLike | None = None,
    velocity: ArrayLike | None = None,
    angular_velocity: ArrayLike | None = None,
    motions: ArrayLike | PathLike | None = None,
    duration: float = 1.0,
    scale: float | None = None,
    scale_a: float | None = None,
    scale_b: float | None = None,
    from_touch: bool = False,
    clearance: bool = False,
    tree: str | None = None,
    depth: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Contact | Contacts | Miss | None:
    """Moves the mesh `b` until it touches `a`, as `carom contact` does. The time is never late.

    `b` starts at `position` and `rotation`, and keeps its velocities for `duration` seconds. With no position and no
    velocities it starts clear of `a` and moves at it. The answer is None for a miss.

    `motions` asks for many at once, and builds the trees only once: an array of shape (n, 13) whose columns are x, y,
    z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz; or a CSV file or a data frame with those names, in which the columns of a
    whole vector may be left out.

    `scale` scales both meshes about their origins, and `scale_a` or `scale_b` one, on top of that. With `from_touch`,
    meshes that start touching hit only where they would cross. With `clearance`, a miss says how close it came. With
    either, the answer for one miss is a `Miss`.
    """
    given = {"position": position, "rotation": rotation, "velocity": velocity, "angular_velocity": angular_velocity}
    one = tuple(None if it is None else vector(key, it, 4 if key == "rotation" else 3) for key, it in given.items())
    if motions is not None and any(one):
        raise InputError("motions can't be given together with a position, a rotation or a velocity")
    scales = {"scale": scale, "scale_a": scale_a, "scale_b": scale_b}
    factors = [None if it is None else number(key, it) for key, it in scales.items()]
    meshes = [it if isinstance(it, Mesh) else Mesh.read(it) for it in (a, b)]
    answers = _native.contact(
        [(mesh.vertices.ravel(), mesh.faces.ravel()) for mesh in meshes],
        one if motions is None else _motions(motions),
        number("duration", duration),
        (tree, None if depth is None else whole("depth", depth, 0), factors, bool(from_touch), bool(clearance)),
        manner(threads, progress),
    )
    contacts = Contacts(*answers)
    if motions is not None:
        return contacts
    if contacts.hit[0] or not (from_touch or clearance):
        return contacts[0]
    return Miss(start=next(iter(contacts.start), None), clearance=next(iter(contacts.clearance), None))


def _motions(motions: Any) -> Floats | PathLike:
    if isinstance(motions, str | os.PathLike):
        return motions
    if (columns := columns_of(motions)) is None:
        return floats("motions", motions, len(STATE_COLUMNS), rank=2).ravel()
    names, cells = list(columns), list(columns.values())
    given = {
        place: floats(f"motions: {names[column]}", cells[column], rank=1)
        for place, column in enumerate(_native.motion_columns(names))
        if column is not None
    }
    if len(lengths := {len(column) for column in given.values()}) != 1:
        raise InputError("motions: there must be some columns, all of the same length")
    rows = np.tile([*ZERO, *UNTURNED, *ZERO, *ZERO], (lengths.pop(), 1))
    rows[:, list(given)] = np.transpose(list(given.values()))
    return rows.ravel()
