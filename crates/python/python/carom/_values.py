"""Arguments checked and put in the forms that the compiled part takes, and its reports made into records."""

import json
import operator
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom._errors import InputError

Floats: TypeAlias = NDArray[np.float64]
PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int, int], object]
Manner: TypeAlias = tuple[int, Progress | None]

ZERO = (0.0, 0.0, 0.0)
UNTURNED = (0.0, 0.0, 0.0, 1.0)
STATE_COLUMNS = ("x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz")

_Record = TypeVar("_Record")


def floats(name: str, value: ArrayLike, *tail: int, rank: int | None = None) -> Floats:
    """The value as an array whose shape ends in `tail`, and that has `rank` axes if that is given."""
    try:
        array = np.asarray(value).astype(np.float64, order="C", casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers") from error
    if array.shape[-len(tail) :] != tail or rank not in (None, array.ndim):
        lead = ["..."] if rank is None else ["n"] * (rank - len(tail))
        raise InputError(f"{name} must have the shape ({', '.join([*lead, *map(str, tail)])}), not {array.shape}")
    return array


def vector(name: str, value: ArrayLike, size: int = 3) -> list[float]:
    numbers: list[float] = floats(name, value, size, rank=1).tolist()
    return numbers


def pose(position: ArrayLike, rotation: ArrayLike) -> list[float]:
    return vector("position", position) + vector("rotation", rotation, 4)


def whole(name: str, value: int, least: int, most: int = 2**64 - 1) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return operator.index(value)


def manner(threads: int | None, progress: Progress | None = None) -> Manner:
    return whole("threads", 0 if threads is None else threads, 0, 1024), progress


def record(kind: Callable[..., _Record], fields: Mapping[str, Any]) -> _Record:
    """A record from a JSON object. Its lists of floats become arrays, and its lists of indices tuples."""

    def convert(value: object) -> object:
        if isinstance(value, list) and value and isinstance(value[0], int | float):
            return np.array(value) if isinstance(value[0], float) else tuple(value)
        return value

    return kind(**{key: convert(value) for key, value in fields.items()})


def optional(kind: Callable[..., _Record], fields: Mapping[str, Any] | None) -> _Record | None:
    return None if fields is None else record(kind, fields)


def records(kind: Callable[..., _Record], text: str) -> list[_Record]:
    return [record(kind, fields) for fields in json.loads(text)]
