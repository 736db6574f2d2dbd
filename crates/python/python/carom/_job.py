"""A batch as something that can be sent to another machine, and run there a chunk at a time."""

import tempfile
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from carom import _native
from carom._errors import RunError
from carom._scene import Recipe, portable
from carom._values import Manner

Columns: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True)
class Options:
    """Which cases a batch has. The compiled part reads these by name."""

    cases_file: str | None
    cases_text: str | None
    vary: list[tuple[str, str]]
    samples: int
    seed: int
    shard: str
    time_limit: float
    columns: list[str]


class Job:
    """A batch that pickles with every file that it reads. It is built again, once, wherever it is unpickled."""

    def __init__(self, recipe: Recipe, scene: _native.Scene, options: Options) -> None:
        """`scene` is what `recipe` builds, and has read no other files."""
        self._built: _native.Batch | None = _native.Batch(scene, options)
        self._recipe, self._options, self._lock = recipe, options, threading.Lock()
        self._paths = self._built.files()
        self.rows, self.fingerprint = self._built.count(), self._built.fingerprint()

    def __getstate__(self) -> dict[str, object]:
        cases_file = self._options.cases_file
        return self.__dict__ | {
            "_recipe": self._recipe.holding(self._paths).portable(),
            "_options": replace(self._options, cases_file=cases_file and portable(cases_file)),
            "_paths": [],
            "_built": None,
            "_lock": None,
        }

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
                copy.write_bytes(self._recipe.files[options.cases_file])
                options = replace(options, cases_file=str(copy))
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
