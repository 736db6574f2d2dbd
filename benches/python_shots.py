"""Prints how many shots a second each of Python's ways of playing them reaches, in turns."""

import statistics
import time
from collections.abc import Callable

import numpy as np

import carom
from carom.billiards import Position

SHOTS = 2000
ROUNDS = 5


def measure(title: str, position: Position, speed: float) -> None:
    cuts, scene = np.linspace(-30, 30, SHOTS), position.scene(speed=speed, aim="1")

    def one_by_one(part: str) -> None:
        for cut in cuts.tolist():
            getattr(position.copy().shoot(speed, aim="1", cut=cut), part)

    ways: dict[str, Callable[[], object]] = {
        "batch, one thread": lambda: carom.batch(scene, vary={"shot.cut": f"-30:30:{SHOTS}"}, threads=1),
        "shoot, and its shot": lambda: one_by_one("shot"),
        "shoot, and its events": lambda: one_by_one("events"),
        "shoot_many, one thread": lambda: position.shoot_many(speed, aim="1", cut=cuts, threads=1),
    }
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, way in ways.items():
            began = time.process_time()
            way()
            seconds[name].append(time.process_time() - began)
    for name, times in seconds.items():
        print(f"{title}: {name}: {SHOTS / statistics.median(times):.0f} a second of CPU time")


measure("a nine-ball break", Position(rack="nine-ball"), 7)
broken = Position(rack="nine-ball")
broken.shoot(5, aim="1")
measure("the shot after it", broken, 2.5)
