"""Throws a fair die and a loaded one, and counts how often each lands with each face up. It needs SciPy."""

import numpy as np
from scipy.spatial.transform import Rotation

import carom

SIDE, THROWS = 0.016, 600
# The directions of the faces 1 to 6. Opposite faces add up to 7.
FACES = np.array([[0, 0, -1], [1, 0, 0], [0, 1, 0], [0, -1, 0], [-1, 0, 0], [0, 0, 1]])


def scene(slug_density: float) -> dict[str, object]:
    """A plastic die, with a slug behind the 1."""
    cube = {"shape": {"type": "box", "size": [SIDE] * 3}, "density": 1200}
    slug = {
        "shape": {"type": "box", "size": [0.8 * SIDE, 0.8 * SIDE, 0.25 * SIDE]},
        "position": 0.3 * SIDE * FACES[0],
        "density": slug_density,
    }
    die = {"name": "die", "shape": {"type": "compound", "parts": [cube, slug]}, "position": [0, 0, 0.1]}
    table = {"shape": {"type": "plane"}, "restitution": 0.3}
    return {"world": {"stop": "rest"}, "bodies": [table, die]}


random = np.random.default_rng(1)
throws = {
    "bodies.die.velocity": random.normal(0, 0.3, size=(THROWS, 3)),
    "bodies.die.angular_velocity": random.normal(0, 20, size=(THROWS, 3)),
}

shares = {}
for name, slug_density in {"fair": 1e-6, "loaded": 11_300}.items():
    rows = carom.batch(scene(slug_density), cases=throws, vary={"bodies.die.rotation": "random"}, columns="rotation")
    assert rows.failed == 0 and (rows["stopped"] == "rest").all()
    rotations = Rotation.from_quat(np.column_stack([rows[f"die.q{axis}"] for axis in "xyzw"]))
    up = (rotations.inv().apply([0, 0, 1]) @ FACES.T).argmax(axis=1)
    shares[name] = np.bincount(up, minlength=6) / THROWS
    print(f"{name:7}", *(f"{face}: {share:4.0%} " for face, share in enumerate(shares[name], 1)))

# One standard deviation of a fair share is 1.5%.
assert np.abs(shares["fair"] - 1 / 6).max() < 0.06
assert shares["loaded"][5] > 0.25 and shares["loaded"][0] < 0.12
