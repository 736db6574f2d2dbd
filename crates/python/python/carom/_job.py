"""A batch as something that can be sent to another machine, and run there a chunk at a time."""

import csv
import io
import os
import tempfile
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from carom import _native
from carom._document import typed
from carom._errors import InputError, RunError
from carom._scene import Recipe
from carom._values import Manner, PathLike

Columns: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True)
class Options:
    """Which cases a batch has. The compiled part reads these by name."""

    cases_file: PathLike | None
    cases_text: str | None
    vary: list[tuple[str, str]]
    samples: int
    seed: int
    shard: str
    time_limit: float


def spread(key: str, values: object) -> str:
    """What would be typed after `--vary KEY=`."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return typed(key, values)
    words = [typed(key, value) for value in values]
    if not words:
        raise InputError(f"{key}: there are no values")
    if any("," in word for word in words):
        raise InputError(f"{key}: each value must be a single one with no comma; vary a component, or use cases")
    return ",".join(words)


def table(cases: Any) -> str:
    """A CSV of cases, from a DataFrame, a dict of columns or a list of dicts."""
    if not hasattr(cases, "items"):
        rows: list[Mapping[str, object]] = list(cases)
        if not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
            raise InputError("cases: every case must be a dict with the same keys")
        cases = {key: [row[key] for row in rows] for key in (rows[0] if rows else ())}
    columns = {str(key): _cells(str(key), values) for key, values in cases.items()}
    if len({len(cells) for cells in columns.values()}) > 1:
        raise InputError("cases: the columns must all have the same length")
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()


def _cells(key: str, values: object) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"cases: {key} must have a value for each case")
    # A number that isn't finite fails its own case, and not the whole batch.
    return [repr(float(it)) if isinstance(it, float | np.floating) else typed(key, it) for it in values]


class Job:
    """A batch that pickles with every file that it reads. It is built again, once, wherever it is unpickled."""

    def __init__(self, recipe: Recipe, scene: _native.Scene, options: Options) -> None:
        """`scene` is what `recipe` builds, and has read no other files."""
        self._built: _native.Batch | None = _native.Batch(scene, options)
        self._recipe, self._options, self._lock = recipe, options, threading.Lock()
        self._paths = self._built.files()
        self.rows, self.fingerprint = self._built.count(), self._built.fingerprint()

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_recipe": self._recipe.holding(self._paths), "_built": None, "_lock": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state, _lock=threading.Lock())

    def built(self) -> _native.Batch:
        with self._lock:
            self._built = self._built or self._build_again()
            return self._built

    def _build_again(self) -> _native.Batch:
        with tempfile.TemporaryDirectory() as folder:
            options = self._options
            if options.cases_file is not None:
                copy = Path(folder, "cases.csv")
                copy.write_bytes(self._recipe.files[Path(os.fspath(options.cases_file))])
                options = replace(options, cases_file=copy)
            built = _native.Batch(self._recipe.build(), options)
        if built.fingerprint() != self.fingerprint:
            raise RunError(
                f"a worker with Carom {_native.VERSION} made another batch of this scene; "
                "give every worker the client's release, and change no file while a batch starts"
            )
        return built

    def columns(self, rows: range, manner: Manner) -> Columns:
        return dict(self.built().collect(rows.start, rows.stop, manner))

    def parquet(self, rows: range, manner: Manner) -> tuple[bytes, int]:
        """The rows as the bytes of a Parquet file, and how many of them failed."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "part.parquet")
            failed = self.built().write_part(rows.start, rows.stop, path, manner)
            return path.read_bytes(), failed
