"""Finds the poses in which a part comes to rest when it is dropped on a table, and the odds of each. It needs SciPy.

For a part of your own, let `PART` be `{"type": "mesh", "file": "part.stl"}`, and leave out the checks at the end.
"""

import numpy as np
from scipy.cluster.hierarchy import fclusterdata
from scipy.spatial.transform import Rotation

import carom

DROPS = 2000
# An angle bracket with legs of 60 and 40 mm, which are 8 mm thick and 30 mm wide.
OUTLINE = np.array([[0, 0], [60, 0], [60, 8], [8, 8], [8, 40], [0, 40]]) / 1000
PART = {"type": "prism", "points": OUTLINE, "height": 0.03}

part = {"name": "part", "shape": PART, "position": [0, 0, 0.15], "density": 2700}
table = {"shape": {"type": "plane"}, "restitution": 0.2}
rows = carom.batch(
    {"world": {"stop": "rest"}, "bodies": [table, part]},
    vary={"bodies.part.rotation": "random"},
    samples=DROPS,
    columns="rotation",
)
assert rows.failed == 0 and (rows["stopped"] == "rest").all()

# A turn about the vertical leaves a pose the same, so a pose is the direction of "down" in the part's own axes.
rotations = Rotation.from_quat(np.column_stack([rows[f"part.q{axis}"] for axis in "xyzw"]))
downs = rotations.inv().apply([0, 0, -1])
poses = fclusterdata(downs, t=np.radians(3), criterion="distance")

odds = {}
print("down, in the part's axes   odds")
for pose, count in sorted(zip(*np.unique(poses, return_counts=True), strict=True), key=lambda it: -it[1]):
    x, y, z = down = tuple(downs[poses == pose].mean(axis=0).round(2) + 0.0)
    odds[down] = share = count / DROPS
    print(f"{x:+.2f} {y:+.2f} {z:+.2f}         {share:5.1%} +/- {np.sqrt(share * (1 - share) / DROPS):.1%}")

# The bracket rests on either side, on the back of either leg, or across the tips of both. Its end faces are too narrow.
across = tuple((np.array([32, 52, 0]) / np.hypot(32, 52)).round(2))
assert set(odds) == {(0, 0, 1), (0, 0, -1), (0, -1, 0), (-1, 0, 0), across}
assert abs(odds[0, 0, 1] - odds[0, 0, -1]) < 0.06 and odds[0, -1, 0] > odds[-1, 0, 0]
