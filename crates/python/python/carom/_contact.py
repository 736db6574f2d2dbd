"""Moving one mesh until it touches another."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from carom import _native
from carom._errors import InputError
from carom._mesh import Mesh
from carom._values import STATE_COLUMNS, Floats, PathLike, Progress, floats, manner, record, vector, whole


@dataclass(frozen=True, kw_only=True, eq=False)
class Contact:
    """The first touch of two meshes, as `carom contact --json` has it. The normal points from `a` to `b`."""

    time: float
    point: Floats
    normal: Floats
    triangles: tuple[int, int] | None = None
    spheres: list[dict[str, Any]] | None = None
    unsure: bool = False


class Contacts:
    """The answers for many motions. Each item is a `Contact`, or None for a miss.

    `hit`, `time`, `point`, `normal` and `triangles` are arrays with a row for each motion. A miss has an infinite
    time, NaN for its vectors, and -1 for its triangles.
    """

    def __init__(self, answers: Sequence[Mapping[str, Any]]) -> None:
        self._answers = answers
        self.hit = np.array([it["hit"] for it in answers], dtype=np.bool_)
        self.time: Floats = np.array([it.get("time", np.inf) for it in answers])
        self.point: Floats = np.array([it.get("point", [np.nan] * 3) for it in answers]).reshape(-1, 3)
        self.normal: Floats = np.array([it.get("normal", [np.nan] * 3) for it in answers]).reshape(-1, 3)
        self.triangles = np.array([it.get("triangles", [-1, -1]) for it in answers], dtype=np.int64).reshape(-1, 2)

    def __len__(self) -> int:
        return len(self._answers)

    def __getitem__(self, motion: int) -> Contact | None:
        fields = dict(self._answers[motion])
        return record(Contact, fields) if fields.pop("hit") else None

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
    tree: str | None = None,
    depth: int | None = None,
    threads: int | None = None,
) -> Contact | None: ...
@overload
def contact(
    a: Mesh | PathLike,
    b: Mesh | PathLike,
    *,
    motions: ArrayLike | PathLike,
    duration: float = 1.0,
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
    tree: str | None = None,
    depth: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Contact | Contacts | None:
    """Moves the mesh `b` until it touches `a`, as `carom contact` does. The time is never late.

    `b` starts at `position` and `rotation`, and keeps its velocities for `duration` seconds. With no position and no
    velocities it starts clear of `a` and moves at it. The answer is None for a miss.

    `motions` asks for many at once, and builds the trees only once: a CSV file, or an array of shape (n, 13) whose
    columns are x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz.
    """
    given = {"position": position, "rotation": rotation, "velocity": velocity, "angular_velocity": angular_velocity}
    one = tuple(None if it is None else vector(key, it, 4 if key == "rotation" else 3) for key, it in given.items())
    if motions is not None and any(one):
        raise InputError("motions can't be given together with a position, a rotation or a velocity")
    meshes = [it if isinstance(it, Mesh) else Mesh.read(it) for it in (a, b)]
    report = _native.contact(
        [(mesh.vertices.ravel(), mesh.faces.ravel()) for mesh in meshes],
        one if motions is None else _motions(motions),
        duration,
        tree,
        None if depth is None else whole("depth", depth, 0),
        manner(threads, progress),
    )
    contacts = Contacts(json.loads(report)["contacts"])
    return contacts[0] if motions is None else contacts


def _motions(motions: Any) -> Floats | PathLike:
    if isinstance(motions, str | os.PathLike):
        return motions
    # A DataFrame's columns go by their names, whatever their order.
    if hasattr(motions, "columns"):
        if missing := [name for name in STATE_COLUMNS if name not in motions.columns]:
            raise InputError(f'motions: the column "{missing[0]}" is missing')
        motions = motions[list(STATE_COLUMNS)]
    return floats("motions", motions, len(STATE_COLUMNS), rank=2).ravel()
