"""A folder of Parquet files that a batch fills, in any order and in any number of sittings.

Each file holds one chunk, and appears only once it is whole. `_batch.json` says which batch they are of. Readers of
Parquet pass over names that begin with `_` or a dot.
"""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from carom._errors import InputError, RunError
from carom._job import Job

_VERSION = 1
_DIFFERENCES = {
    "release": "Carom {}",
    "scene": "another scene, or other meshes",
    "cases": "other cases",
    "vary": "vary={}",
    "samples": "samples={}",
    "seed": "seed={}",
    "shard": "shard={}",
    "columns": "other columns",
}


def chunks_of(rows: int, size: int) -> Iterator[range]:
    """With no rows there is one empty chunk, which still has the columns."""
    return (range(start, min(start + size, rows)) for start in range(0, max(rows, 1), size))


class Dataset:
    def __init__(self, folder: Path, job: Job, chunk_size: int, *, resume: bool, overwrite: bool) -> None:
        self._folder, self._record, self._rows, self._size = folder, folder / "_batch.json", job.rows, chunk_size
        batch = json.loads(job.fingerprint)
        with self._writing():
            if folder.exists() and not folder.is_dir():
                raise self._refusal("this is a file, and a data set needs a folder")
            folder.mkdir(exist_ok=True)
            if not self._record.exists() and any(not it.name.startswith(".") for it in folder.iterdir()):
                raise self._refusal("this folder holds files that no batch is known to have written; name a new one")
            if overwrite:
                for part in list(folder.glob("part-*.parquet")):
                    part.unlink()
            if overwrite or not self._record.exists():
                record = {"version": _VERSION, "rows": job.rows, "chunk_size": chunk_size, "batch": batch}
                self._put(self._record, json.dumps(record, indent=2).encode())
            elif resume:
                self._size = self._take_up(batch)
            else:
                raise self._refusal(
                    "there are results here already; use resume=True to finish them, or overwrite=True to replace them"
                )

    def _take_up(self, batch: dict[str, object]) -> int:
        """Checks that the folder is of this batch, and gives the size of its chunks."""
        try:
            record = json.loads(self._record.read_bytes())
            begun, size = dict(record["batch"]), int(record["chunk_size"])
            is_usable = record["version"] == _VERSION and size > 0
        except (ValueError, KeyError, TypeError):
            is_usable = False
        if not is_usable:
            raise self._refusal(f"can't resume: {self._record.name} is damaged, or of a later release")
        # A key that has its default may be left out of either.
        for key in batch | begun:
            if begun.get(key) != batch.get(key):
                what = _DIFFERENCES.get(key, "other arguments").format(begun.get(key))
                raise self._refusal(f"can't resume: it was begun with {what}; go back to that, or use overwrite=True")
        return size

    def missing(self) -> list[range]:
        with self._writing():
            return [rows for rows in chunks_of(self._rows, self._size) if not _is_whole(self._part(rows))]

    def add(self, rows: range, parquet: bytes) -> None:
        with self._writing():
            self._put(self._part(rows), parquet)

    def _part(self, rows: range) -> Path:
        """Names have one length, so that their order is that of the rows."""
        return self._folder / f"part-{rows.start:0{len(str(self._rows))}}.parquet"

    def _put(self, path: Path, data: bytes) -> None:
        draft = path.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self._folder}: {cause}")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise self._refusal("can't write: there is no such folder") from error
        except OSError as error:
            cause = f"can't write: {error.strerror}; whole chunks are saved, and resume=True runs the rest"
            raise RunError(f"{self._folder}: {cause}") from error


def _is_whole(part: Path) -> bool:
    """A Parquet file ends as it begins. One that a broken copy has cut short doesn't."""
    if not part.exists() or part.stat().st_size < 12:
        return False
    with part.open("rb") as file:
        file.seek(-4, os.SEEK_END)
        return file.read() == b"PAR1"
