"""An arm picks a hub out of a bin, sets it down, and seats a peg in its bore. The force on the peg is plotted.

The peg is aimed a millimetre off, where the bore has 0.1 mm of play. So it meets the chamfer, which slides the hub under it.
Nothing is glued to the hand: the fingers hold each part by friction.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike

import carom

TICK = 0.01
DOWN = [0, 1, 0, 0]
OPEN, SHUT = 0.03, 0.0
STATION = np.array([0.45, 0.0, 0.0])
CRUISING_HEIGHT, BORE_FLOOR, MISALIGNMENT = 0.2, 0.01, np.array([0.001, 0, 0])

world = carom.World(Path(__file__).parents[3] / "scenes/arm.toml")
arm = world.robot("arm")
target = arm.positions
samples: list[list[float]] = []


def follow(waypoints: ArrayLike, seconds: float) -> None:
    """Takes the motors' targets through some positions, with a gentle start and end."""
    global target
    path, ticks = np.asarray(waypoints), round(seconds / TICK)
    for share in (1 - np.cos(np.linspace(0, np.pi, ticks + 1)[1:])) / 2:
        last, target = target, np.array([np.interp(share, np.linspace(0, 1, len(path)), joint) for joint in path.T])
        arm.set_targets(position=target, velocity=(target - last) / TICK)
        world.step(TICK)
        samples.append([world.body("peg").position[2], *world.contact_forces().on("peg", by="hub")])
    arm.set_targets(velocity=0)
    world.step(0.2)


def move(to: ArrayLike, seconds: float, *, checked: bool = False, holding: str | None = None) -> None:
    """Moves the hand in a straight line, pointing down. A checked move is first made sure to clear everything by 5 mm."""
    path = [target]
    for point in np.linspace(arm.pose("hand", target)[0], np.asarray(to), 12)[1:]:
        positions = arm.inverse_kinematics("hand", point, DOWN, near=path[-1])
        if positions is None:
            raise SystemExit(f"{point} is out of reach")
        path.append(positions)
    if checked:
        # The fingers are checked where they are, and not where their motor is pressing them to.
        poses = np.array(path)
        poses[:, -1] = arm.positions[-1]
        hits = arm.path_checker(0.005, hold={holding: "hand"} if holding else None).segments(poses[:-1], poses[1:])
        if hits.hit.any():
            raise SystemExit(f"{hits.a[hits.hit][0]} would meet {hits.b[hits.hit][0]}")
    follow(path, seconds)


def grip(opening: float) -> None:
    follow([target, np.append(target[:-1], opening)], 0.4)


def above(point: ArrayLike) -> ArrayLike:
    return [*np.asarray(point)[:2], CRUISING_HEIGHT]


def carry(part: str, grasp_height: float, to: ArrayLike) -> None:
    """Picks a part up at this height on it, and brings it above a point."""
    grasp = world.body(part).position + np.array([0, 0, grasp_height])
    move(above(grasp), 1.0, checked=True)
    move(grasp, 0.8)
    grip(SHUT)
    move(above(grasp), 0.8)
    move(above(to), 1.0, checked=True, holding=part)


def release() -> None:
    grip(OPEN)
    move(above(arm.pose("hand")[0]), 0.6)


grip(OPEN)
carry("hub", 0.028, STATION)
move(STATION + np.array([0, 0, 0.028]), 1.0)
release()

bore = world.body("hub").position + MISALIGNMENT
carry("peg", 0.066, bore)
move(bore + np.array([0, 0, 0.11]), 0.6)
samples.clear()
move(bore + np.array([0, 0, BORE_FLOOR + 0.066 - 0.001]), 2.5)
height, *force = np.transpose(samples)
release()

offset = 1e3 * (world.body("peg").position - world.body("hub").position - [0, 0, BORE_FLOOR])
print(f"The peg is {np.hypot(*offset[:2]):.3f} mm off the bore's axis, and {offset[2]:.3f} mm above its floor.")
assert np.abs(offset).max() < 0.2

depth = 1e3 * (0.04 - height)
_, axes = plt.subplots(figsize=(6, 3.2), layout="constrained")
axes.plot(depth, force[2], label="along the bore")
axes.plot(depth, np.hypot(force[0], force[1]), label="across it")
axes.set(xlabel="depth of the peg, mm", ylabel="force from the hub, N")
axes.legend()
plt.savefig("insertion.png")
