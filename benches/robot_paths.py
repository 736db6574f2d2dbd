"""Times certain checks of an arm's segments beside coal, which samples them, and counts what the sampling misses.

Both have the same meshes, obstacles and pairs, on one thread. Pinocchio places the links for coal, and stops at the
first sample that collides. It needs `pip install . pin example-robot-data`.
"""

import itertools
import math
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import coal  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
import pinocchio as pin  # type: ignore[import-not-found, import-untyped, unused-ignore]
from numpy.typing import NDArray

import carom

SHARE = next(Path(sys.prefix).rglob("share/example-robot-data")).parent
ARMS = {
    "Panda": SHARE / "example-robot-data/robots/panda_description/urdf/panda.urdf",
    "meshes/arm.urdf": Path(__file__).parents[1] / "meshes/arm.urdf",
}
SEGMENTS, ROUNDS = 2000, 3
# In radians: the most that a joint turns between two samples, and in one segment.
SPACING, REACH = 0.01, 1.0
# The half sizes of the obstacles: crates, sheets and wires.
OBSTACLES = [(0.06, 0.06, 0.06), (0.12, 0.12, 0.001), (0.001, 0.001, 0.2)] * 4


def obstacles(random: np.random.Generator) -> list[dict[str, Any]]:
    bodies = []
    for place, half in enumerate(OBSTACLES):
        angle, distance = 2 * math.pi * place / len(OBSTACLES), random.uniform(0.5, 0.8)
        position = [distance * math.cos(angle), distance * math.sin(angle), random.uniform(0.1, 0.9)]
        rotation = random.normal(size=4)
        shape = {"type": "box", "size": 2 * np.array(half)}
        rotation /= np.linalg.norm(rotation)
        bodies.append({"kind": "static", "shape": shape, "position": position, "rotation": rotation})
    return bodies


class Sampler:
    def __init__(self, file: Path, bodies: list[dict[str, Any]], joints: tuple[str, ...]) -> None:
        self.model = pin.buildModelFromUrdf(str(file))
        self.shapes = pin.buildGeomFromUrdf(self.model, str(file), pin.COLLISION, package_dirs=[SHARE, file.parent])
        # Carom's joints are the first of Pinocchio's, which has the finger that mimics as one more.
        self.order = [joints.index(name) if name in joints else -1 for name in list(self.model.names)[1:]]
        links = [each.parentJoint for each in self.shapes.geometryObjects]
        for body in bodies:
            place = pin.SE3(pin.Quaternion(body["rotation"]), np.array(body["position"]))
            self.shapes.addGeometryObject(pin.GeometryObject("", 0, place, coal.Box(*body["shape"]["size"])))
        for (a, first), (b, second) in itertools.combinations(enumerate(links), 2):
            if first != second and self.model.parents[second] != first:
                self.shapes.addCollisionPair(pin.CollisionPair(a, b))
        for link, obstacle in itertools.product(np.flatnonzero(links), range(len(bodies))):
            self.shapes.addCollisionPair(pin.CollisionPair(int(link), len(links) + obstacle))

        # Links that cross at the start don't collide in Carom either.
        self.data, found = self.model.createData(), self.shapes.createData()
        start = np.clip(0, self.model.lowerPositionLimit, self.model.upperPositionLimit)
        pin.computeCollisions(self.model, self.data, self.shapes, found, start, False)
        pairs = zip(self.shapes.collisionPairs, found.collisionResults, strict=True)
        crossed = [(it.first, it.second) for it, result in pairs if result.isCollision() and it.second < len(links)]
        for pair in crossed:
            self.shapes.removeCollisionPair(pin.CollisionPair(*pair))
        self.found = self.shapes.createData()
        for request in self.found.collisionRequests:
            request.enable_contact = False
        self.manager = pin.BroadPhaseManager_DynamicAABBTreeCollisionManager(self.model, self.shapes, self.found)

    def collides(self, start: NDArray[np.float64], end: NDArray[np.float64]) -> bool:
        samples = np.linspace(start[self.order], end[self.order], 1 + math.ceil(np.abs(end - start).max() / SPACING))
        return any(pin.computeCollisions(self.model, self.data, self.manager, each, True) for each in samples)


def compare(name: str, file: Path) -> None:
    random = np.random.default_rng(1)
    bodies = obstacles(random)
    arm = carom.World({"bodies": bodies, "robots": [{"file": file}]}).robot()
    checker, sampler = arm.path_checker(), Sampler(file, bodies, arm.joints)

    # As a planner's are, each segment is between two poses that are clear. The fingers stay open.
    low, high = arm.limits.T
    starts = random.uniform(low, high, (6 * SEGMENTS, len(low)))
    ends = np.clip(starts + random.uniform(-REACH, REACH, starts.shape), low, high)
    starts[:, -1] = ends[:, -1] = high[-1]
    is_clear = (checker.clearances(starts).distance > 0) & (checker.clearances(ends).distance > 0)
    starts, ends = starts[is_clear][:SEGMENTS], ends[is_clear][:SEGMENTS]

    seconds = []
    for _ in range(ROUNDS):
        began = time.process_time()
        certain = checker.segments(starts, ends, threads=1).hit
        between = time.process_time()
        sampled = np.array(list(map(sampler.collides, starts, ends)))
        seconds.append([between - began, time.process_time() - between])
    ours, theirs = 1e3 * np.median(seconds, axis=0) / len(starts)
    counts = f"{certain.sum()} of {len(starts)} | {(certain & ~sampled).sum()} | {(sampled & ~certain).sum()}"
    print(f"| {name} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.3f} | {counts} |")


def main() -> None:
    warnings.simplefilter("ignore", carom.SceneWarning)
    print("| Arm | Carom, ms | coal, ms | Carom / coal | Segments that hit | Missed by coal | Missed by Carom |")
    print("|---" * 7 + "|")
    for name, file in ARMS.items():
        compare(name, file)


if __name__ == "__main__":
    main()
