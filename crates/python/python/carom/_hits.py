"""The answers to queries. Vectors are in world axes, and a normal points out of what was found."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from carom._values import Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Place:
    """What a query found: a body, its part by number and by name, and a tile's row and column or a triangle."""

    body: str
    part: int
    part_name: str | None
    tile: tuple[int, int] | None
    triangle: int | None


@dataclass(frozen=True, kw_only=True, eq=False)
class RayHit(Place):
    """Where a ray ends. The distance is 0 if it starts in a solid."""

    distance: float
    point: Floats
    normal: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class RayHits:
    """Where each of many rays ends. A miss has no `body`, an infinite `distance`, and NaN for its vectors."""

    body: NDArray[np.object_]
    distance: Floats
    point: Floats
    normal: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Nearest(Place):
    """Where something is closest to the shape that was asked about, which has `own_point` and `own_part`.

    An overlap has a distance below zero, by about its depth.
    """

    distance: float
    point: Floats
    normal: Floats
    own_point: Floats
    own_part: int


@dataclass(frozen=True, kw_only=True, eq=False)
class ShapeHit(Place):
    """The first touch of a moving shape, which is then at `position` and `rotation`, after `fraction` of its move."""

    kind: Literal["hit", "at_start", "unsure"]
    fraction: float
    position: Floats
    rotation: Floats
    point: Floats
    normal: Floats
    own_part: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Trace:
    """Where a shape stopped, what stopped it, and the part of the rest of its move that runs along that surface."""

    position: Floats
    hit: ShapeHit | None
    remainder: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Slide:
    """Where a shape slid to, what it met, and what is left of its velocity once that goes into none of those."""

    position: Floats
    hits: list[ShapeHit]
    velocity: Floats
