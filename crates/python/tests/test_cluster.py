"""Batches on a real Dask cluster of two worker processes, on loopback."""

import os
import signal
from pathlib import Path, PurePath

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import carom

VARY = {"bodies.ball.position.x": "uniform(-1,1)", "bodies.ball.mass": [1, -1, 2]}
FLAGS = "--vary", "bodies.ball.position.x=uniform(-1,1)", "--vary", "bodies.ball.mass=1,-1,2"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """The workers start in an empty folder, from which no test's relative path leads to a file."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("workers"))
        options = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "scheduler_port": 0}
        with (
            LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **options) as cluster,
            Client(cluster) as it,
        ):
            it.run(os.chdir, Path.cwd())
            yield it


@pytest.fixture
def ready(client):
    client.wait_for_workers(2, timeout=120)
    return client


def test_workers_need_no_files_and_failures_keep_their_messages(command, bowl, ready):
    Path("scene/flat.obj").write_text("v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n")
    Path("cases.csv").write_text(
        "bodies.body0.shape.file;world.duration\nbowl.obj;0,5\nflat.obj;0,75\n", encoding="utf-16"
    )
    command("batch", bowl, "--cases", "cases.csv", *FLAGS, "--samples", 4, "--output", "expected.parquet")
    assert not any(ready.run(os.path.exists, str(bowl)).values())
    rows = carom.batch(bowl, cases="cases.csv", vary=VARY, samples=4, client=ready, chunk_size=5)
    pd.testing.assert_frame_equal(rows.to_pandas(), pd.read_parquet("expected.parquet"), check_exact=True)


@pytest.mark.parametrize("whole_shape", [False, True])
def test_every_mesh_that_the_cases_name_is_sent(bowl, ready, whole_shape):
    names = [f"flat{level}.obj" for level in range(70)]
    for level, name in enumerate(names):
        Path("scene", name).write_text(f"v -9 -9 {level / 100}\nv 9 -9 {level / 100}\nv 0 9 {level / 100}\nf 1 2 3\n")
    shapes = [{"type": "mesh", "file": name} for name in names]
    cases = {"bodies.body0.shape": shapes} if whole_shape else {"bodies.body0.shape.file": names}
    rows = carom.batch(bowl, cases=cases, client=ready, chunk_size=35)
    assert rows.failed == 0
    assert rows["hash"].tolist() == carom.batch(bowl, cases=cases)["hash"].tolist()


def test_an_interrupted_batch_is_finished_here(drop, ready):
    def interrupt(done, total):
        raise KeyboardInterrupt

    arguments = {"vary": VARY, "samples": 20, "output": "rows.parquet", "chunk_size": 3}
    with pytest.raises(KeyboardInterrupt):
        carom.batch(drop, client=ready, progress=interrupt, **arguments)
    saved = carom.batch(drop, resume=True, **arguments)
    assert (saved.kept, saved.ran) == (3, 57)
    assert saved.to_pandas()["case"].tolist() == list(range(60))
    with pytest.raises(carom.InputError, match="a folder of Parquet files"):
        carom.batch(drop, client=ready, output="rows.csv")


def test_a_worker_is_killed_half_way_and_the_rows_are_the_commands(command, bowl, ready):
    command("batch", bowl, *FLAGS, "--samples", 600, "--seed", 3, "--output", "expected.parquet")
    before, killed = set(ready.run(os.getpid).values()), []

    def kill_one(done, total):
        if 2 * done >= total and not killed:
            killed.append(min(before))
            os.kill(killed[0], signal.SIGKILL)

    # With this many chunks, some are not even submitted until after the kill.
    saved = carom.batch(
        bowl, vary=VARY, samples=600, seed=3, client=ready, output="rows", chunk_size=3, progress=kill_one
    )
    assert len(before) == 2
    assert killed[0] not in ready.run(os.getpid).values()
    assert (saved.ran, saved.failed) == (1800, 600)
    pd.testing.assert_frame_equal(saved.to_pandas(), pd.read_parquet("expected.parquet"), check_exact=True)


def test_no_path_object_is_sent_since_one_from_windows_would_not_unpickle(bowl, ready, monkeypatch):
    def refuse(path):
        raise AssertionError(f"{path} was pickled")

    Path("cases.csv").write_text("world.duration\n0.5\n")
    monkeypatch.setattr(PurePath, "__reduce__", refuse)
    assert carom.batch(bowl, cases=Path("cases.csv"), client=ready)["time"].tolist() == [0.5]
