import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import carom

VARY = {"bodies.ball.mass": np.array([1, -1, 2.5]), "bodies.ball.velocity.x": "normal(0,2)"}
FLAGS = "--vary", "bodies.ball.mass=1,-1,2.5", "--vary", "bodies.ball.velocity.x=normal(0,2)"


def assert_same(found, expected, **how):
    pd.testing.assert_frame_equal(found, expected, check_exact=True, **how)


def test_rows_are_the_commands_in_memory_and_in_every_format(command, drop):
    def rows(**output):
        return carom.batch("drop.json", vary=VARY, samples=9, seed=5, shard=(1, 2), **output)

    for name in ("a.parquet", "a.csv", "a.jsonl"):
        command("batch", "drop.json", *FLAGS, "--samples", 9, "--seed", 5, "--shard", "1/2", "--output", name)
    expected = pd.read_parquet("a.parquet")
    assert_same(pickle.loads(pickle.dumps(rows())).to_pandas(), expected)
    assert_same(rows(output="folder", chunk_size=2).to_pandas(), expected)
    for suffix in (".parquet", ".csv", ".jsonl"):
        saved = rows(output=f"b{suffix}")
        assert Path(f"b{suffix}").read_bytes() == Path(f"a{suffix}").read_bytes()
        assert (saved.ran, saved.failed) == (13, rows().failed) == (13, 5)
        assert_same(saved.to_pandas(), expected, check_dtype=False)


def test_cases_come_in_any_form_and_each_is_its_own_run(drop):
    listed = [
        {"bodies.ball.velocity": [x, 0.1, 0], "world.stop": stop} for x, stop in [(1, "rest"), (1 / 3, "contact")]
    ]
    columns = {key: np.array([case[key] for case in listed]) for key in listed[0]}
    pd.DataFrame(listed).to_csv("cases.csv", index=False)
    for cases in (listed, columns, pd.DataFrame(listed), "cases.csv"):
        assert [row["hash"] for row in carom.batch(drop, cases=cases)] == [carom.run(drop, it).hash for it in listed]


def test_random_rotations_and_more_columns_are_the_commands(command, drop):
    flags = "--vary", "bodies.ball.rotation=random", "--samples", 5, "--columns", "velocity,rotation"
    command("batch", "drop.json", *flags, "--output", "a.parquet")
    arguments = {"vary": {"bodies.ball.rotation": "random"}, "samples": 5}
    for columns in ("velocity, rotation", ["rotation", "velocity"]):
        assert_same(carom.batch(drop, columns=columns, **arguments).to_pandas(), pd.read_parquet("a.parquet"))
    for begun, resumed in [("rotation", ()), ((), "rotation")]:
        carom.batch(drop, columns=begun, output="out", overwrite=True, **arguments)
        with pytest.raises(carom.InputError, match="begun with other columns"):
            carom.batch(drop, columns=resumed, output="out", resume=True, **arguments)


def test_a_batch_warns_as_a_run_does(drop):
    with pytest.warns(carom.SceneWarning, match="floor and ball start overlapping"):
        carom.batch(drop, {"bodies.ball.position.z": 0.05})


def test_a_bad_case_or_a_runaway_fills_its_own_row(endless):
    rows = carom.batch(endless, cases={"bodies.ball.restitution": [0, math.nan, 1]}, time_limit=1)
    assert rows["error"][0] is None
    assert "finite" in rows["error"][1]
    assert "time limit" in rows["error"][2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vary": {"bodies.bal.mass": [1]}}, 'did you mean "ball"'),
        ({"vary": {"bodies.ball.mass": []}}, "no values"),
        ({"vary": {"bodies.ball.velocity": [[1, 0, 0]]}}, "use cases"),
        ({"cases": {"world.dt": [1, 2], "world.duration": [1]}}, "same length"),
        ({"cases": [{"world.dt": 1}, {"world.duration": 1}]}, "same keys"),
        ({"samples": 0}, "samples"),
        ({"samples": 2.5}, "whole number"),
        ({"columns": "rotations"}, 'columns: .*"rotation"'),
        ({"seed": -1}, "seed"),
        ({"shard": (2, 2)}, "not a shard"),
        ({"resume": True}, "need an output"),
        ({"output": "no/such"}, "no such folder"),
        ({"output": "."}, "holds files"),
    ],
)
def test_bad_arguments_are_refused(drop, arguments, message):
    with pytest.raises(carom.InputError, match=message):
        carom.batch(drop, **arguments)


def test_a_folder_is_resumed_and_never_replaced_unasked(drop):
    def rows(scene=drop, **more):
        return carom.batch(scene, vary=VARY, **{"samples": 10, "output": "out", **more})

    def interrupt(done, total):
        if done >= 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rows(chunk_size=4, progress=interrupt)
    torn = Path("out/part-04.parquet")
    torn.write_bytes(torn.read_bytes()[:-9])
    for message, arguments in {
        "results here already": {},
        "begun with seed=0": {"resume": True, "seed": 1},
        "begun with another scene": {"resume": True, "scene": carom.Scene(drop, {"world.duration": 1})},
    }.items():
        with pytest.raises(carom.InputError, match=message):
            rows(**arguments)
    saved = rows(resume=True, chunk_size=7)
    assert (saved.kept, saved.ran, rows(resume=True).ran) == (8, 22, 0)
    assert_same(saved.to_pandas(), rows(output=None).to_pandas())
    assert len(rows(samples=1, overwrite=True).to_pandas()) == 3


def test_a_shard_with_no_cases_still_has_its_columns(drop):
    for output in (None, "out"):
        empty = carom.batch(drop, shard=(1, 2), output=output).to_pandas()
        assert (len(empty), list(empty)) == (0, carom.batch(drop).columns)
