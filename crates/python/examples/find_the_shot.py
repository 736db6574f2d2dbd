"""Finds the shot that most often pots the 8 and leaves the cue ball near the 9, for a player whose stroke wavers.

It writes a heat map of the odds to odds.png, and the best shot to shot.svg. It needs pandas and matplotlib.
"""

import matplotlib.pyplot as plt
import numpy as np

import carom
from carom.billiards import Position

position = Position("pool-9ft", balls={"cue": (0.25, 0.1), "8": (0.9, 0.3), "9": (0.45, -0.45)})
cue, eight, nine = position.balls.values()

# Aim the cue ball at the point from which it sends the 8 to the corner.
to_corner = np.array([1.27, 0.635]) - eight
towards = eight - 2 * 0.028575 * to_corner / np.linalg.norm(to_corner) - cue
direction = float(np.degrees(np.arctan2(towards[1], towards[0])))

shots = carom.batch(
    position.scene(speed=1, direction=direction),
    vary={"shot.top": "-0.45:0.45:19", "shot.speed": "0.5:3.5:25", "shot.direction": f"normal({direction},0.2)"},
    samples=40,
).to_pandas()

is_near = np.hypot(shots["cue.x"] - nine[0], shots["cue.y"] - nine[1]) < 0.45
shots["good"] = (shots["pocketed"] == "8") & (shots["cue.state"] == "resting") & is_near
odds = shots.pivot_table(values="good", index="shot.top", columns="shot.speed")
row, column = divmod(int(odds.to_numpy().argmax()), len(odds.columns))
top, speed, best = float(odds.index[row]), float(odds.columns[column]), odds.to_numpy().max()
print(f"of {len(shots)} shots, the best is at {speed:.2f} m/s with top {top:+.2f}: it works {best:.0%} of the time")

figure, axes = plt.subplots(figsize=(7, 4.5), layout="constrained")
cells = axes.pcolormesh(odds.columns, odds.index, odds.to_numpy(), vmin=0, vmax=1)
axes.plot(speed, top, "r+", markersize=14)
axes.set(xlabel="speed of the cue stick, m/s", ylabel="tip above centre, in radii", title="Pot the 8, and get on the 9")
figure.colorbar(cells, label="odds")
figure.savefig("odds.png", dpi=120)

result = position.shoot(speed, direction=direction, top=top)
result.plot().save("shot.svg")
print(result.shot)
assert best > 0.6 > 2 * shots["good"].mean() and set(position.balls) == {"cue", "9"}
