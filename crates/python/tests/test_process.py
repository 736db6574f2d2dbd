"""Living with the interpreter: signals, threads and forks."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import carom


@pytest.mark.parametrize(
    "work",
    [
        lambda scene: carom.run(scene, events=False),
        lambda scene: carom.batch(scene, samples=4),
        lambda scene: carom.batch(scene, samples=4, output="rows.csv"),
        lambda scene: carom.World(scene).step(1e9),
    ],
    ids=["run", "batch", "batch to a file", "step"],
)
def test_another_thread_runs_meanwhile_and_its_ctrl_c_is_heeded(endless, drop, work):
    # The timer is Python code, so it fires only if the GIL is free.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        work(endless)
    signal.signal(signal.SIGINT, previous)
    assert carom.run(drop).time == 2


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs named pipes")
@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("slow.obj", lambda _: carom.Mesh.read("slow.obj")),
        ("slow.obj", lambda _: carom.Shape({"type": "mesh", "file": "slow.obj"})),
        ("slow.obj", lambda _: carom.World().add(shape={"type": "hull", "file": "slow.obj"})),
        ("slow.toml", lambda _: carom.Scene("slow.toml")),
        ("slow.csv", lambda scene: carom.batch(scene, cases="slow.csv")),
    ],
    ids=["mesh", "shape", "add", "scene", "cases"],
)
def test_ctrl_c_leaves_behind_work_that_cannot_stop(drop, name, work):
    """Reading a pipe stands for any such work: it doesn't end until the other end is closed, after the interruption."""
    os.mkfifo(name)

    def interrupt_the_reader():
        writer = os.open(name, os.O_WRONLY)
        signal.raise_signal(signal.SIGINT)
        was_heeded = heeded.wait(timeout=60)
        os.close(writer)
        return was_heeded

    heeded, previous = threading.Event(), signal.signal(signal.SIGINT, signal.default_int_handler)
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(interrupt_the_reader)
        with pytest.raises(KeyboardInterrupt):
            work(drop)
        heeded.set()
    signal.signal(signal.SIGINT, previous)
    assert outcome.result()
    assert carom.run(drop).time == 2


def test_progress_is_reported_and_may_call_the_work_off(endless, drop):
    seen = []
    carom.batch(drop, samples=7, progress=lambda *counts: seen.append(counts))
    assert seen[-1] == (7, 7)
    with pytest.raises(ZeroDivisionError):
        carom.run(endless, events=False, progress=lambda done, total: 1 / 0)


def _hash(scene, speed):
    # The map's tree is built by the first query of it, and is large enough to be built on several threads.
    checks = carom.Shape({"type": "tiles", "rows": ["#." * 100, ".#" * 100] * 100, "size": 1})
    assert checks.query().contains([0.5, -0.5, 0.5])
    return carom.run(scene, {"bodies.ball.velocity.x": speed}).hash


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start", ["threads", *multiprocessing.get_all_start_methods()])
def test_threads_and_processes_share_a_scene(bowl, start):
    tasks = [(carom.Scene(bowl), speed / 8) for speed in range(8)]
    expected = [_hash(*task) for task in tasks]
    if start == "threads":
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(_hash, *zip(*tasks, strict=True))) == expected
    else:
        with multiprocessing.get_context(start).Pool(2) as pool:
            assert pool.starmap_async(_hash, tasks).get(timeout=120) == expected
