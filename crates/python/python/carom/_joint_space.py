"""Values for a robot's joints, given in order or by name."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from math import prod
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from carom._errors import InputError
from carom._values import Floats, floats

JointValues: TypeAlias = ArrayLike | Mapping[str, ArrayLike]


def places_of(what: str, chosen: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where each chosen name is among the names."""
    for name in chosen:
        if name not in names:
            known = get_close_matches(str(name), names, n=1) or names
            raise InputError(f'there is no {what} "{name}"; choose from {", ".join(known) or "none"}')
    return [names.index(name) for name in chosen]


def broadcast(what: str, arrays: Sequence[Floats]) -> Sequence[Floats]:
    try:
        return np.broadcast_arrays(*arrays)
    except ValueError as error:
        shapes = ", ".join(str(array.shape) for array in arrays)
        raise InputError(f"the shapes of {what} don't broadcast together: {shapes}") from error


def columns(what: str, values: Mapping[str, ArrayLike]) -> Floats:
    """An array whose last axis has a mapping's values."""
    arrays = broadcast(what, [floats(name, value) for name, value in values.items()])
    return np.stack(arrays, axis=-1) if arrays else np.empty(0)


def positions_of(what: str, given: JointValues, joints: Sequence[str], rest: Floats) -> Floats:
    """An array whose last axis has a position for each joint. The joints that a mapping leaves out are as in `rest`."""
    if not isinstance(given, Mapping):
        return floats(what, given, len(joints))
    chosen = columns(what, given)
    whole = np.tile(rest, (*chosen.shape[:-1], 1))
    whole[..., places_of("joint", list(given), joints)] = chosen
    return whole


def one_set(what: str, positions: Floats) -> Floats:
    if positions.ndim != 1:
        raise InputError(f"{what} must have the shape ({positions.shape[-1]}), not {positions.shape}")
    return positions


def rows(positions: Floats) -> tuple[int, Floats]:
    """As the engine takes sets of positions."""
    return prod(positions.shape[:-1]), positions.ravel()
