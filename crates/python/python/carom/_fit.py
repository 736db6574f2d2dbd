"""Finding a scene's values from measured tracks."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from carom import _native
from carom._errors import InputError
from carom._plot import Picture
from carom._records import Trajectory
from carom._scene import Changes, Scene, SceneLike, warn
from carom._tables import cases_as_csv
from carom._values import Progress, flag, manner, number, vector, whole


@dataclass(frozen=True, kw_only=True)
class FittedCase:
    """One recording: its `case`, the values that are its own, and its `rmse` in metres."""

    case: str
    values: dict[str, float]
    rmse: float


@dataclass(frozen=True)
class _Drawn(Picture):
    as_svg: bytes = field(repr=False)
    as_png: bytes = field(repr=False)

    def _bytes(self, as_png: bool) -> bytes:
        return self.as_png if as_png else self.as_svg


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit:
    """What a fit found, as `carom fit --json` has it. `values` can be given to `run` as its `set`."""

    values: dict[str, float]
    rmse: float
    runs: int
    cases: list[FittedCase] = field(repr=False)
    _picture: Picture = field(repr=False)

    def plot(self) -> Picture:
        """The fitted runs, drawn over their tracks."""
        return self._picture


def fit(
    scene: SceneLike,
    tracks: Any,
    free: Mapping[str, ArrayLike] | None = None,
    *,
    each: Mapping[str, ArrayLike] | None = None,
    place: bool = False,
    set: Changes | None = None,
    seed: int = 0,
    effort: float = 1,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Finds the values that bring a scene's run closest to measured tracks, as `carom fit` does.

    Args:
        scene: A path, a dict or a `Scene`.
        tracks: A CSV file, a data frame, a dict of columns, a list of dicts or a `Trajectory`. It needs `time`, `body`
            and whichever of a trajectory's columns were measured. A column `case` tells several recordings apart.
        free: The keys to find, each with its bounds as `(low, high)`.
        each: The same for keys that have a value for each recording.
        place: Whether each body starts as its recording has it at time 0.
        set: Values to change, by key.
        seed: What the search's draws come from.
        effort: How widely to search, from 0.1 to 100. The time grows in proportion.
        threads: How many to use, which changes no result. By default one for each core.
        progress: Called now and then with the stages of the search that are done, and how many there are.
    """
    options = _bounds("free", free), _bounds("each", each), flag("place", place), whole("seed", seed, 0)
    if isinstance(tracks, str | os.PathLike):
        path, text = os.fspath(tracks), ""
    else:
        path, text = None, cases_as_csv(tracks._columns() if isinstance(tracks, Trajectory) else tracks, "tracks")
    result, warnings, svg, png = _native.fit(
        Scene(scene, set)._built, path, text, (*options, number("effort", effort)), manner(threads, progress)
    )
    warn(warnings)
    found = json.loads(result)
    cases = [FittedCase(**case) for case in found["cases"]]
    return Fit(values=found["values"], rmse=found["rmse"], runs=found["runs"], cases=cases, _picture=_Drawn(svg, png))


def _bounds(name: str, keys: Mapping[str, ArrayLike] | None) -> list[tuple[str, list[float]]]:
    if not isinstance(keys, Mapping | None):
        raise InputError(f"{name} must be a dict from each key to its (low, high), not a {type(keys).__name__}")
    return [(str(key), vector(f"the bounds of {key}", ends, 2)) for key, ends in (keys or {}).items()]
