"""Running a scene many times."""

import json
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from carom._cluster import on_cluster
from carom._dataset import Dataset, chunks_of
from carom._errors import InputError
from carom._job import Columns, Job, Options
from carom._scene import Changes, Scene, SceneLike, warn
from carom._tables import cases_as_csv, spread
from carom._values import Manner, PathLike, Progress, manner, number, whole

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client

Cases: TypeAlias = "PathLike | pd.DataFrame | Mapping[str, Iterable[object]] | Sequence[Mapping[str, object]]"

# By default a batch is cut into this many chunks, unless they would then be too large to hold in memory with ease.
_CHUNKS, _LARGEST_CHUNK = 256, 100_000

_Answer = TypeVar("_Answer")


class Rows:
    """A batch's rows in memory, with the columns of the command's output. `rows["ball.x"]` is one as an array.

    Text is an array of objects. What a failed case lacks is NaN or None.
    """

    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    @property
    def columns(self) -> list[str]:
        """The names, in order."""
        return list(self._columns)

    @property
    def failed(self) -> int:
        """How many cases have an `error`."""
        return int(np.count_nonzero(self._columns["error"]))

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Each row as a dict."""
        return (dict(zip(self._columns, row, strict=True)) for row in zip(*self._columns.values(), strict=True))

    def __len__(self) -> int:
        return len(self._columns["case"])

    def __repr__(self) -> str:
        return f"<carom.Rows: {len(self)} cases, {self.failed} failed, {len(self._columns)} columns>"

    def to_pandas(self) -> "pd.DataFrame":
        """The table that pandas would read from the command's Parquet file."""
        import pandas as pd

        series = {
            name: pd.Series(it, dtype="str" if it.dtype == object else None) for name, it in self._columns.items()
        }
        return pd.DataFrame(series)


@dataclass(frozen=True, kw_only=True)
class SavedRows:
    """A batch's rows on disk: how many cases `ran` now, how many of those `failed`, and how many were `kept`."""

    path: Path
    ran: int
    kept: int
    failed: int
    seconds: float

    def to_pandas(self) -> "pd.DataFrame":
        """Reads them all. A ball's name or a hash stays text even if it looks like a number."""
        import pandas as pd

        suffix = self.path.suffix.lower()
        if self.path.is_dir() or suffix == ".parquet":
            return pd.read_parquet(self.path)
        if suffix == ".csv":
            text = dict.fromkeys(("hash", "error", "first_hit", "pocketed"), "str")
            # Before 3.1, pandas rounds numbers loosely unless it is told not to.
            if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
                return pd.read_csv(self.path, dtype=text, float_precision="round_trip")
            return pd.read_csv(self.path, dtype=text)
        with self.path.open(encoding="utf-8") as lines:
            return pd.DataFrame([json.loads(line) for line in lines])


class _Common(TypedDict, total=False):
    vary: Mapping[str, object] | None
    cases: "Cases | None"
    samples: int
    seed: int
    shard: tuple[int, int] | str
    time_limit: float
    columns: str | Iterable[str]
    client: "Client | None"
    chunk_size: int | None
    threads: int | None
    progress: Progress | None


@overload
def batch(scene: SceneLike, set: Changes | None = None, **common: Unpack[_Common]) -> Rows: ...
@overload
def batch(
    scene: SceneLike,
    set: Changes | None = None,
    *,
    output: PathLike,
    resume: bool = False,
    overwrite: bool = False,
    **common: Unpack[_Common],
) -> SavedRows: ...
def batch(
    scene: SceneLike,
    set: Changes | None = None,
    *,
    vary: Mapping[str, object] | None = None,
    cases: "Cases | None" = None,
    samples: int = 1,
    seed: int = 0,
    shard: tuple[int, int] | str = (0, 1),
    time_limit: float = 600.0,
    columns: str | Iterable[str] = (),
    output: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    client: "Client | None" = None,
    chunk_size: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Rows | SavedRows:
    """Runs a scene many times, and gives the rows that `carom batch` would, wherever they are run.

    Args:
        scene: A path, a dict or a `Scene`.
        set: Values to change in every case, by key.
        vary: For each key, a sequence of values, or `"first:last:count"`, `"uniform(a,b)"` or `"normal(mean,sd)"`;
            or for a rotation, `"random"`. Sequences and grids multiply, the last changing fastest.
        cases: A CSV file, a data frame, a dict of columns or a list of dicts, with keys for its columns' names.
        samples: How many times each combination runs, with fresh draws.
        seed: What the draws come from.
        shard: `(i, n)` or `"i/n"` runs only the cases whose number leaves i when divided by n.
        time_limit: The seconds by the clock after which a case fails.
        columns: What there is beside each body's position and state: `"rotation"` adds `NAME.qx` to `NAME.qw`,
            `"velocity"` adds `NAME.vx` to `NAME.wz`, `"contacts"` adds `NAME.fx` to `NAME.fz`, and `"joints"` adds
            `joints.NAME.position` and the rest of each joint's readings. `"shot"` adds more of what the balls did.
        output: Where to write the rows, which are otherwise kept in memory: a `.csv`, `.jsonl` or `.parquet` file.
            With a client, or if it is a folder or has no suffix, it is a folder of Parquet files.
        resume: Keeps the rows that `output` has, and adds the rest.
        overwrite: Replaces them.
        client: A Dask client whose workers are to run the cases. They need Carom, but none of the files.
        chunk_size: The cases in one task, and in one file of a folder.
        threads: How many to use here, by default one for each core; or in each task of a cluster, by default 1.
        progress: Called now and then with how many cases are done, and of how many.
    """
    if resume and overwrite:
        raise InputError("resume and overwrite can't both be asked for")
    if output is None and (resume or overwrite):
        raise InputError("resume and overwrite need an output")
    if not (time_limit := number("time_limit", time_limit)) > 0:
        raise InputError(f"time_limit must be a number above 0, not {time_limit}")
    cases_file = os.fspath(cases) if isinstance(cases, str | os.PathLike) else None
    options = Options(
        cases_file=cases_file,
        cases_text=cases_as_csv(cases) if cases is not None and cases_file is None else None,
        vary=[(key, spread(key, values)) for key, values in ({} if vary is None else vary).items()],
        samples=whole("samples", samples, 1),
        seed=whole("seed", seed, 0),
        shard=shard if isinstance(shard, str) else "/".join(str(whole("shard", it, 0)) for it in shard),
        time_limit=time_limit,
        columns=columns.split(",") if isinstance(columns, str) else list(columns),
    )
    read = Scene(scene, set)
    # A Scene that was given shares its record of files with all that were made from it, so a batch needs its own.
    job = Job(read._recipe, read._recipe.build() if isinstance(scene, Scene) else read._built, options)
    warn(job.built().warnings())
    usual_size = min(job.rows // _CHUNKS + 1, _LARGEST_CHUNK)
    size = usual_size if chunk_size is None else whole("chunk_size", chunk_size, 1)
    runner = _Runner(job, client, manner(threads, progress))
    if output is None:
        return runner.into_memory(size)
    path = Path(output)
    if client is not None and path.suffix.lower() in (".csv", ".jsonl"):
        raise InputError(f"{path}: a cluster writes a folder of Parquet files; name one")
    if client is None and path.suffix and not path.is_dir():
        ran, kept, failed, seconds = job.built().write(path, bool(resume), bool(overwrite), runner.manner)
        return SavedRows(path=path, ran=ran, kept=kept, failed=failed, seconds=seconds)
    return runner.into_dataset(path, Dataset(path, job, size, resume=resume, overwrite=overwrite))


@dataclass(frozen=True)
class _Runner:
    """Runs a job here, or on a cluster."""

    job: Job
    client: "Client | None"
    manner: Manner

    def into_memory(self, chunk_size: int) -> Rows:
        if self.client is None:
            return Rows(self.job.columns(range(self.job.rows), self.manner))
        chunks = list(chunks_of(self.job.rows, chunk_size))
        parts = dict(self._answers(Job.columns, chunks))
        return Rows({name: np.concatenate([parts[rows][name] for rows in chunks]) for name in parts[chunks[0]]})

    def into_dataset(self, path: Path, dataset: Dataset) -> SavedRows:
        began, chunks, failed = time.perf_counter(), dataset.missing(), 0
        with closing(self._answers(Job.parquet, chunks)) as answers:
            for rows, (parquet, failures) in answers:
                dataset.add(rows, parquet)
                failed += failures
        ran = sum(map(len, chunks))
        return SavedRows(
            path=path, ran=ran, kept=self.job.rows - ran, failed=failed, seconds=time.perf_counter() - began
        )

    def _answers(
        self, task: Callable[[Job, range, Manner], _Answer], chunks: list[range]
    ) -> Generator[tuple[range, _Answer], None, None]:
        (threads, progress), done, total = self.manner, 0, sum(map(len, chunks))
        if self.client is None:
            answers = ((rows, task(self.job, rows, (threads, None))) for rows in chunks)
        else:
            answers = on_cluster(self.client, self.job, task, chunks, threads or 1)
        with closing(answers):
            for rows, answer in answers:
                yield rows, answer
                done += len(rows)
                if progress:
                    progress(done, total)
