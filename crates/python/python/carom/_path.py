"""Certain checks of a robot's paths. Vectors are in world axes, and a normal points from `a` to `b`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from carom import _native
from carom._joint_space import JointValues, broadcast, one_set, positions_of, rows
from carom._values import Floats, manner


@dataclass(frozen=True, kw_only=True, eq=False)
class PathHit:
    """Where the link `a` first meets `b`. `time` is the share of the segment that is clear, and is never late."""

    time: float
    a: str
    b: str
    point: Floats
    normal: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class PathHits:
    """The same for each of many segments. A miss has an infinite `time`, None for its names and NaN for its vectors."""

    hit: NDArray[np.bool_]
    time: Floats
    a: NDArray[np.object_]
    b: NDArray[np.object_]
    point: Floats
    normal: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Separation:
    """Where the link `a` is closest to `b`, with the point of each. The distance is 0 or less if they touch or cross."""

    distance: float
    a: str
    b: str
    points: Floats
    normal: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Separations:
    """The same for each of many poses. With nothing to meet, the distance is infinite."""

    distance: Floats
    a: NDArray[np.object_]
    b: NDArray[np.object_]
    points: Floats
    normal: Floats


class PathChecker:
    """A robot among its world's other bodies, which stay where they were when `Robot.path_checker` made this.

    Positions are arrays in the order of the robot's `joints`, or mappings by name, whose missing joints stay where they
    were. They needn't be within the limits. Threads can share a checker.
    """

    def __init__(self, built: _native.PathChecker, joints: Sequence[str], rest: Floats) -> None:
        self._built, self._joints, self._rest = built, joints, rest

    def _positions(self, what: str, given: JointValues) -> Floats:
        return positions_of(what, given, self._joints, self._rest)

    def segment(self, start: JointValues, end: JointValues) -> PathHit | None:
        """The first touch as the joints go in a straight line from `start` to `end`. None is certain."""
        first, last = one_set("start", self._positions("start", start)), one_set("end", self._positions("end", end))
        numbers, [[a, b]] = self._built.segments((1, first), (1, last), (1, None))
        if a is None or b is None:
            return None
        return PathHit(time=float(numbers[0]), a=a, b=b, point=numbers[1:4], normal=numbers[4:])

    def segments(self, starts: JointValues, ends: JointValues, *, threads: int | None = None) -> PathHits:
        """As `segment` for arrays that broadcast together, on every core. A path is `path[:-1], path[1:]`."""
        first, last = broadcast("starts and ends", [self._positions("starts", starts), self._positions("ends", ends)])
        flat, names = self._built.segments(rows(first), rows(last), manner(threads))
        numbers, (a, b) = flat.reshape(*first.shape[:-1], 7), _pairs(names, first.shape[:-1])
        time = numbers[..., 0]
        return PathHits(hit=time <= 1, time=time, a=a, b=b, point=numbers[..., 1:4], normal=numbers[..., 4:])

    def clearance(self, positions: JointValues) -> Separation | None:
        """The least gap of all the pairs that it checks, whatever the margin is. None means that there are no pairs."""
        found = self.clearances(one_set("positions", self._positions("positions", positions)))
        if found.a.item() is None:
            return None
        a, b = found.a.item(), found.b.item()
        return Separation(distance=float(found.distance), a=a, b=b, points=found.points, normal=found.normal)

    def clearances(self, positions: JointValues, *, threads: int | None = None) -> Separations:
        """As `clearance` for an array of poses, on every core."""
        poses = self._positions("positions", positions)
        flat, names = self._built.clearances(rows(poses), manner(threads))
        numbers, (a, b) = flat.reshape(*poses.shape[:-1], 10), _pairs(names, poses.shape[:-1])
        points = np.stack([numbers[..., 1:4], numbers[..., 7:]], axis=-2)
        return Separations(distance=numbers[..., 0], a=a, b=b, points=points, normal=numbers[..., 4:7])

    def __repr__(self) -> str:
        return f"<carom.PathChecker of {len(self._joints)} joints>"


def _pairs(names: list[list[str | None]], shape: tuple[int, ...]) -> list[NDArray[np.object_]]:
    pairs = np.array(names, dtype=object).reshape(*shape, 2)
    return [pairs[..., 0], pairs[..., 1]]
