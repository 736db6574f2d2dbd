"""Many shots from one position, as arrays."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom import _native
from carom._document import Document
from carom._errors import InputError
from carom._values import Floats, Manner, floats

_NUMBERS = (
    *("speed", "direction", "cut", "elevation", "side", "top"),
    *("cue_mass", "tip_restitution", "end_mass", "follow_through"),
)
# What the engine gives as the pocket of a ball that went off the table.
_OFF_TABLE = -2


@dataclass(frozen=True, kw_only=True, eq=False)
class Shots:
    """What each of many shots did. Every array begins with the shape of the shots.

    Balls go by their places in `balls`, and pockets by theirs in `pockets`; -1 is none. `position`, `pocket` and
    `off_table` have a further axis for the balls. A position is NaN if the ball has left play. `first_hit`, `tie` and
    `cushions` are the cue ball's. `fouls` has a text for each shot, with spaces between its words. It, `points`,
    `penalty` and `continues` are None without a game.
    """

    balls: tuple[str, ...]
    pockets: tuple[str, ...] = field(repr=False)
    duration: Floats = field(repr=False)
    first_hit: NDArray[np.int64] = field(repr=False)
    tie: NDArray[np.bool_] = field(repr=False)
    cushions: NDArray[np.int64] = field(repr=False)
    position: Floats = field(repr=False)
    pocket: NDArray[np.int64] = field(repr=False)
    off_table: NDArray[np.bool_] = field(repr=False)
    fouls: NDArray[np.str_] | None = field(repr=False)
    points: NDArray[np.int64] | None = field(repr=False)
    penalty: NDArray[np.int64] | None = field(repr=False)
    continues: NDArray[np.bool_] | None = field(repr=False)


def shoot_many(
    source: _native.Position | _native.Game,
    balls: Iterable[str],
    pockets: Iterable[str],
    shot: Mapping[str, Any],
    manner: Manner,
) -> Shots:
    given = {key: floats(key, value) for key, value in shot.items() if key in _NUMBERS and value is not None}
    try:
        shape = np.broadcast_shapes(*(column.shape for column in given.values()))
    except ValueError as error:
        shapes = ", ".join(f"{key} {column.shape}" for key, column in given.items())
        raise InputError(f"the shapes of the shots' keys don't broadcast together: {shapes}") from error
    columns = [(key, np.broadcast_to(column, shape).ravel()) for key, column in given.items()]
    shared = Document({key: value for key, value in shot.items() if key not in given}, "shot").text
    numbers, fouls = source.shoot_many((shared, math.prod(shape), columns), manner)

    names, is_game = tuple(balls), isinstance(source, _native.Game)
    rows = numbers.reshape(*shape, 7 + 3 * len(names))
    counts, of_balls = rows[..., 1:7].astype(np.int64), rows[..., 7:].reshape(*shape, len(names), 3)
    return Shots(
        balls=names,
        pockets=tuple(pockets),
        duration=rows[..., 0],
        first_hit=counts[..., 0],
        tie=counts[..., 1] > 0,
        cushions=counts[..., 2],
        position=of_balls[..., :2],
        pocket=np.maximum(of_balls[..., 2], -1).astype(np.int64),
        off_table=of_balls[..., 2] == _OFF_TABLE,
        fouls=np.array(fouls, dtype=np.str_).reshape(shape) if is_game else None,
        points=counts[..., 3] if is_game else None,
        penalty=counts[..., 4] if is_game else None,
        continues=counts[..., 5] > 0 if is_game else None,
    )
