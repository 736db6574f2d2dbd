"""Plays shots in pooltool for the `billiards` benchmark.

Each line of input is a JSON list of shots on a 9 ft table, in Carom's axes. The answer to it is one line with the mean
CPU seconds that `simulate` took, and the mean number of balls that dropped. Setting a shot up isn't timed.
"""

import json
import sys
import time
from typing import Any

import pooltool as pt  # type: ignore[import-not-found, import-untyped, unused-ignore]

LENGTH, WIDTH = 2.54, 1.27


def system(shot: dict[str, Any]) -> Any:
    """pooltool's origin is a corner, and its y runs along the table."""
    table = pt.Table.from_table_specs(pt.objects.PocketTableSpecs(l=LENGTH, w=WIDTH))
    balls = {name: pt.Ball.create(name, xy=(WIDTH / 2 - y, LENGTH / 2 + x)) for name, (x, y) in shot["balls"]}
    cue = pt.Cue(cue_ball_id="cue", V0=shot["speed"], phi=(shot["direction"] + 90) % 360, a=0, b=0)
    return pt.System(cue=cue, table=table, balls=balls)


def main() -> None:
    for line in sys.stdin:
        systems = [system(shot) for shot in json.loads(line)]
        began = time.process_time()
        for each in systems:
            pt.simulate(each, inplace=True)
        seconds = time.process_time() - began
        dropped = sum(ball.state.s == pt.constants.pocketed for each in systems for ball in each.balls.values())
        print(json.dumps([seconds / len(systems), dropped / len(systems)]), flush=True)


if __name__ == "__main__":
    main()
