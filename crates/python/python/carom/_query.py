"""Questions about where things are, asked of a world or of a bare shape."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import _native
from carom._errors import InputError
from carom._hits import Nearest, Place, RayHit, RayHits, ShapeHit, Slide, Trace
from carom._mesh import Mesh
from carom._scene import Scene
from carom._values import UNTURNED, ZERO, flag, floats, number, optional_number, pose, vector

EVERY_LAYER = 2**64 - 1


class Shape:
    """A shape that is built once, from a `Mesh` or from the dict that a body's `shape` would be."""

    def __init__(self, description: Mapping[str, Any] | Mesh) -> None:
        try:
            self._scene = Scene({"bodies": [{"name": "alone", "kind": "static", "shape": description}]})
            self._built = _native.Shape(self._scene._built)
        except InputError as error:
            raise InputError(str(error).removeprefix("bodies.alone.")) from None

    def query(
        self,
        position: ArrayLike = ZERO,
        rotation: ArrayLike = UNTURNED,
        *,
        sensors: bool = False,
        gap: float | None = None,
    ) -> "Query":
        """Begins a query of this shape alone. Its answers name the body "shape". See `World.query` for the rest."""
        return query_of(self._built.alone(pose(position, rotation)), EVERY_LAYER, sensors, [], gap)

    def __getstate__(self) -> Scene:
        return self._scene

    def __setstate__(self, scene: Scene) -> None:
        self._scene, self._built = scene, _native.Shape(scene._built)


def query_of(world: _native.World, mask: int, sensors: bool, without: list[str], gap: float | None) -> "Query":
    return Query(_native.Query(world, mask, flag("sensors", sensors), without, optional_number("gap", gap)))


ShapeLike: TypeAlias = Shape | Mapping[str, Any] | Mesh


def _built(shape: ShapeLike) -> _native.Shape:
    return (shape if isinstance(shape, Shape) else Shape(shape))._built


class Query:
    """What `World.query` and `Shape.query` give. Bodies count as still, where they are when a question is asked.

    A mesh is a surface, so a shape that is wholly inside one doesn't overlap it. A shape that is asked about more than
    once should be a `Shape`, since a dict or a `Mesh` is built again each time.
    """

    def __init__(self, built: _native.Query) -> None:
        self._built = built

    def containing(self, point: ArrayLike) -> list[Place]:
        """Every part that has the point inside it. A closed mesh has an inside for this query."""
        return self._built.containing(vector("point", point))

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each point of an array of shape (..., 3) is inside anything."""
        array = floats("points", points, 3)
        return self._built.contains(array.ravel()).reshape(array.shape[:-1])

    def cast_ray(self, origin: ArrayLike, direction: ArrayLike, max_distance: float = math.inf) -> RayHit | None:
        """The first thing on a ray. `direction` may have any length."""
        ray = vector("origin", origin), vector("direction", direction)
        return self._built.cast_ray(*ray, number("max_distance", max_distance))

    def cast_rays(self, origins: ArrayLike, directions: ArrayLike, max_distance: float = math.inf) -> RayHits:
        """As `cast_ray`, on every core, for arrays of shape (..., 3) that broadcast against each other."""
        starts, headings = floats("origins", origins, 3), floats("directions", directions, 3)
        try:
            starts, headings = np.broadcast_arrays(starts, headings)
        except ValueError as error:
            raise InputError(f"origins {starts.shape} and directions {headings.shape} don't broadcast") from error
        numbers, names = self._built.cast_rays(starts.ravel(), headings.ravel(), number("max_distance", max_distance))
        rows, body = numbers.reshape(*starts.shape[:-1], 7), np.array(names, dtype=object).reshape(starts.shape[:-1])
        return RayHits(body=body, distance=rows[..., 0], point=rows[..., 1:4], normal=rows[..., 4:7])

    def nearest_to_point(self, point: ArrayLike, max_distance: float = math.inf) -> Nearest | None:
        """What is closest to a point."""
        return self._built.nearest_to_point(vector("point", point), number("max_distance", max_distance))

    def nearest(
        self, shape: ShapeLike, position: ArrayLike, *, rotation: ArrayLike = UNTURNED, max_distance: float = math.inf
    ) -> Nearest | None:
        """What is closest to a shape, or deepest in it."""
        return self._built.nearest(_built(shape), pose(position, rotation), number("max_distance", max_distance))

    def overlapping(self, shape: ShapeLike, position: ArrayLike, *, rotation: ArrayLike = UNTURNED) -> list[Nearest]:
        """Each part that a shape touches or overlaps, at its deepest."""
        return self._built.overlapping(_built(shape), pose(position, rotation))

    def cast_shape(
        self,
        shape: ShapeLike,
        position: ArrayLike,
        travel: ArrayLike,
        *,
        rotation: ArrayLike = UNTURNED,
        turn: ArrayLike = ZERO,
    ) -> ShapeHit | None:
        """The first touch of a shape that moves by `travel` while it turns by `turn`. The answer is never late.

        `turn` is an axis through the shape's origin, whose length is the angle in radians.
        """
        move = vector("travel", travel), vector("turn", turn)
        return self._built.cast_shape(_built(shape), pose(position, rotation), *move)

    def trace(
        self, shape: ShapeLike, position: ArrayLike, travel: ArrayLike, *, rotation: ArrayLike = UNTURNED
    ) -> Trace:
        """Moves a shape until something is in its way, and stops it a small gap short. Seams don't catch it."""
        return self._built.trace(_built(shape), pose(position, rotation), vector("travel", travel))

    def move_and_slide(
        self,
        shape: ShapeLike,
        position: ArrayLike,
        travel: ArrayLike,
        *,
        rotation: ArrayLike = UNTURNED,
        velocity: ArrayLike = ZERO,
    ) -> Slide:
        """As `trace`, and then on along each surface. `velocity` only comes back with what the surfaces leave of it."""
        move = vector("travel", travel), vector("velocity", velocity)
        return self._built.move_and_slide(_built(shape), pose(position, rotation), *move)
