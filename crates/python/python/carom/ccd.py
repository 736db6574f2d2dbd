"""Times of impact for vertices on straight paths, as cloth and soft-body solvers need them.

Each vertex moves at a steady speed from `before`, at time 0, to `after`, at time 1. A time is never late. The calls on
primitives take one pair, or any array of pairs.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import _native
from carom._errors import InputError
from carom._mesh import Mesh
from carom._values import Floats, floats

__all__ = ["DeformingMesh", "Feature", "Impacts", "MeshImpact", "edge_edge", "triangles", "vertex_face"]


@dataclass(frozen=True, eq=False)
class Impacts:
    """An answer for each pair, in arrays with the shape that the pairs came in.

    `time` is infinite for a miss, so its `min()` is the first of all. `at_start` tells a pair that touches before the
    step from a hit. Where `converged` is false the search stopped early, at a time that is still safe.
    """

    time: Floats
    at_start: NDArray[np.bool_]
    converged: NDArray[np.bool_]

    @property
    def hit(self) -> NDArray[np.bool_]:
        """Whether each pair touches within the step."""
        return np.isfinite(self.time)


def vertex_face(before: ArrayLike, after: ArrayLike) -> Impacts:
    """When a vertex first touches a triangle. Both arrays have the shape (..., 4, 3), with the vertex first."""
    return _impacts(1, 3, before, after)


def edge_edge(before: ArrayLike, after: ArrayLike) -> Impacts:
    """When two edges first touch. Both arrays have the shape (..., 4, 3): one edge's ends, and then the other's."""
    return _impacts(2, 2, before, after)


def triangles(before: ArrayLike, after: ArrayLike) -> Impacts:
    """When two triangles first touch. Both arrays have the shape (..., 6, 3): one's corners, and then the other's."""
    return _impacts(3, 3, before, after)


def _impacts(first: int, second: int, before: ArrayLike, after: ArrayLike) -> Impacts:
    start, end = floats("before", before, first + second, 3), floats("after", after, first + second, 3)
    if start.shape != end.shape:
        raise InputError(f"before and after must have the same shape, not {start.shape} and {end.shape}")
    rows = _native.primitive_impacts(first, start.ravel(), end.ravel()).reshape(*start.shape[:-2], 3)
    return Impacts(rows[..., 0], rows[..., 1] != 0, rows[..., 2] != 0)


@dataclass(frozen=True)
class Feature:
    """A part of a mesh. `indices` has a vertex's index, an edge's two vertices, or a face's index."""

    kind: Literal["vertex", "edge", "face"]
    indices: tuple[int, ...]


@dataclass(frozen=True)
class MeshImpact:
    """The first touch between two meshes, or within one. See `Impacts`. `features` are in the order of the meshes."""

    time: float
    at_start: bool
    converged: bool
    features: tuple[Feature, Feature]


class DeformingMesh:
    """A mesh whose vertices move, with a tree that is refitted to each step. It is still until `set_step`."""

    def __init__(self, vertices: ArrayLike, faces: ArrayLike) -> None:
        self._mesh = Mesh(vertices, faces)
        self._step = (self._mesh.vertices, self._mesh.vertices)
        self._built = _native.DeformingMesh(self._mesh.vertices.ravel(), self._mesh.faces.ravel())

    def set_step(self, before: ArrayLike, after: ArrayLike) -> None:
        """Gives every vertex its place before the step and after it, as arrays of shape (n, 3)."""
        start, end = floats("before", before, 3, rank=2).copy(), floats("after", after, 3, rank=2).copy()
        self._built.set_step(start.ravel(), end.ravel())
        self._step = (start, end)

    def first_impact(self, other: "DeformingMesh") -> MeshImpact | None:
        """When this mesh first touches another, each moving through its own step."""
        return self._first(other._built)

    def first_self_impact(self) -> MeshImpact | None:
        """When this mesh first touches itself. Parts that share a vertex's index are joined, and don't touch."""
        return self._first(None)

    def _first(self, other: _native.DeformingMesh | None) -> MeshImpact | None:
        if (found := self._built.first_impact(other)) is None:
            return None
        time, at_start, converged, features = found
        own, theirs = (Feature(kind, tuple(indices)) for kind, indices in features)
        return MeshImpact(time, at_start, converged, (own, theirs))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._mesh.vertices, self._mesh.faces), self._step

    def __setstate__(self, step: tuple[Floats, Floats]) -> None:
        self.set_step(*step)
