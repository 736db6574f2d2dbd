"""The chunks of a batch on a Dask cluster, whose scheduler places them and runs lost ones again."""

import itertools
import pickle
from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING, TypeVar

from carom._job import Job
from carom._values import Manner

if TYPE_CHECKING:
    from distributed import Client

# How many chunks the scheduler knows of at once, beyond two for each thread. It is enough for a cluster that grows.
_SPARE_CHUNKS = 256

_Answer = TypeVar("_Answer")


def _unpack(packed: bytes) -> Job:
    job: Job = pickle.loads(packed)
    return job


def on_cluster(
    client: "Client", job: Job, task: Callable[[Job, range, Manner], _Answer], chunks: Iterable[range], threads: int
) -> Generator[tuple[range, _Answer], None, None]:
    """Each chunk with its answer, as they finish. Closing this calls off the rest."""
    from distributed import as_completed

    # Scattered data dies with its workers. A task's result can be made again.
    shipped = client.submit(_unpack, pickle.dumps(job), pure=False)
    waiting, running, finished = iter(chunks), {}, as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for rows in itertools.islice(waiting, count):
            future = client.submit(task, shipped, rows, (threads, None), pure=False, priority=-rows.start)
            running[future] = rows
            finished.add(future)

    try:
        submit(_SPARE_CHUNKS + 2 * sum(client.nthreads().values()))
        for future in finished:
            # If its worker has died since, this waits for the chunk to be run again.
            answer = future.result()
            yield running.pop(future), answer
            future.release()
            submit(1)
    finally:
        if client.status == "running":
            client.cancel([shipped, *running])
