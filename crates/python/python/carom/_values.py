"""The border: every number that is passed in becomes a `float`, an `int` or an array of doubles here, once.

No arithmetic is done on an argument before that. NumPy would do it in the argument's own precision, so that adding a
`float32` step to the time would round the time.
"""

import datetime
import decimal
import enum
import numbers
import operator
import os
import warnings
from collections.abc import Callable, Iterator, ValuesView
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom._errors import InputError, SceneWarning

Floats: TypeAlias = NDArray[np.float64]
PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int, int], object]
Manner: TypeAlias = tuple[int, Progress | None]

ZERO = (0.0, 0.0, 0.0)
UNTURNED = (0.0, 0.0, 0.0, 1.0)
STATE_COLUMNS = ("x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz")


def number(name: str, value: Any) -> float:
    """Any real number as a float. A span of time is taken in seconds."""
    try:
        if isinstance(value, np.ndarray):
            value = value[()]
        if isinstance(value, np.timedelta64):
            return float(value / np.timedelta64(1, "s"))
        if isinstance(value, datetime.timedelta):
            return value / datetime.timedelta(seconds=1)
        return float(value)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a real number, not {value!r}") from error


def optional_number(name: str, value: object) -> float | None:
    return None if value is None else number(name, value)


def whole(name: str, value: Any, least: int, most: int = 2**64 - 1) -> int:
    """An integer of any type as an int. A float serves if it has no fraction, as `1e6` hasn't."""
    try:
        count: int | None = operator.index(value)
    except TypeError:
        real = number(name, value)
        count = int(real) if real.is_integer() else None
    if count is None or not least <= count <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return count


def flag(name: str, value: object) -> bool:
    """True or False, for which 1 and 0 serve."""
    if plain(value) not in (False, True):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def floats(name: str, value: ArrayLike, *tail: int, rank: int | None = None) -> Floats:
    """The value as a contiguous, aligned array whose shape ends in `tail`, with `rank` axes if that is given."""
    # A control loop passes the same plain array at every tick, and the checks below would take as long as its step.
    if type(value) is np.ndarray and not tail and rank is None and value.dtype == np.float64 and value.flags.carray:
        return value
    if isinstance(value, np.ma.MaskedArray) and np.ma.getmaskarray(value).any():
        warnings.warn(f"{name}: the mask is ignored, and the values under it are used", SceneWarning, stacklevel=3)
    try:
        array = np.asarray(_unwrapped(value))
        # Decimals, fractions and the cells of a nullable frame come as objects.
        if array.dtype == object:
            array = np.array([number(name, item) for item in array.flat]).reshape(array.shape)
        array = np.require(array.astype(np.float64, casting="same_kind", copy=False), requirements=["C", "A"])
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers, with none missing") from error
    if array.shape[array.ndim - len(tail) :] != tail or rank not in (None, array.ndim):
        lead = ["..."] if rank is None else ["n"] * (rank - len(tail))
        raise InputError(f"{name} must have the shape ({', '.join([*lead, *map(str, tail)])}), not {array.shape}")
    return array


def vector(name: str, value: ArrayLike, size: int = 3) -> list[float]:
    components: list[float] = floats(name, value, size, rank=1).tolist()
    return components


def pose(position: ArrayLike, rotation: ArrayLike) -> list[float]:
    return vector("position", position) + vector("rotation", rotation, 4)


def manner(threads: int | None, progress: Progress | None = None) -> Manner:
    return whole("threads", 0 if threads is None else threads, 0, 1024), progress


def plain(value: Any) -> object:
    """A value of another library's type as Python's own: None if it is missing, a number, a text or a list.

    A list's items may need the same in their turn. What has no such form is given back as it is.
    """
    # Nearly all of a scene is plain already, and the checks below would take most of the time of reading it.
    if type(value) in (float, int, str, list, dict):
        return value
    match value := _unwrapped(value):
        case enum.Enum():
            return plain(value.value)
        case None | int() | str() | np.datetime64():
            return value
        case np.timedelta64() | datetime.timedelta() | np.floating() | decimal.Decimal():
            return number("a value", value)
        case np.generic():
            return value.item()
        case numbers.Real():
            return number("a value", value)
        # pandas' marks for a missing value are known by name, since pandas may not be installed.
        case _ if value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType"):
            return None
        case _ if hasattr(value, "__array__"):
            array = np.asanyarray(value)
            if array.ndim == 0:
                return plain(array[()])
            # `tolist` would turn times into bare counts of nanoseconds.
            return list(array) if array.dtype.kind in "mM" else array.tolist()
    return value


def _unwrapped(value: Any) -> Any:
    """The numbers of what NumPy would take for one object: an iterator, or SciPy's `Rotation`, which puts w last too."""
    if hasattr(value, "as_quat"):
        return value.as_quat()
    return list(value) if isinstance(value, Iterator | ValuesView) else value
