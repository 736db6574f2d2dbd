//! Batches: their cases, their files, and resuming them.

use super::{DROP, Folder, changed, hash, parquet_lines};
use carom_batch::{Batch, BatchOptions, BatchSummary, Cases, ColumnGroup, Existing};
use carom_io::{ErrorKind, Result, Watch};
use carom_run::Series;
use std::fs;
use std::time::Duration;

const SPEED: &str = "bodies.ball.velocity.z";

fn varied(vary: &[(&str, &str)]) -> BatchOptions {
    BatchOptions { vary: vary.iter().map(|&(key, spread)| (key.into(), spread.into())).collect(), ..Default::default() }
}

fn random(samples: u64) -> BatchOptions {
    BatchOptions { samples, seed: 7, ..varied(&[(SPEED, "normal(0,1)")]) }
}

fn write(folder: &Folder, name: &str, options: &BatchOptions, existing: Existing) -> Result<BatchSummary> {
    Batch::new(&folder.scene(DROP), options)?.write(&folder.path(name), existing, &Watch::new())
}

fn rows(options: &BatchOptions) -> Vec<Vec<String>> {
    let folder = Folder::new();
    write(&folder, "out.csv", options, Existing::Refuse).unwrap();
    let records = csv::Reader::from_path(folder.path("out.csv")).unwrap().into_records();
    records.map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}

#[test]
fn cases_multiply_in_order_and_each_is_its_single_run() {
    let cases = Some(Cases::Csv("bodies.ball.shape.radius;bodies.ball.lock\n0,25;x\n1;\"[\"\"z\"\"]\"\n".into()));
    let rows =
        rows(&BatchOptions { cases, samples: 2, ..varied(&[(SPEED, "-1:1:3"), ("world.stop", "contact,DURATION")]) });
    let (scene, mut rows) = (Folder::new().scene(DROP), rows.iter().enumerate());
    for (radius, lock) in [("0.25", "x"), ("1.0", "[\"z\"]")] {
        for speed in ["-1.0", "0.0", "1.0"] {
            for stop in ["contact", "contact", "duration", "duration"] {
                let keys = [
                    ("bodies.ball.shape.radius", radius),
                    ("bodies.ball.lock", lock),
                    (SPEED, speed),
                    ("world.stop", stop),
                ];
                let (case, row) = rows.next().unwrap();
                assert_eq!(row[..5], [&case.to_string(), radius, lock, speed, stop]);
                assert_eq!(row[8], hash(&changed(&scene, &keys)));
            }
        }
    }
    assert!(rows.next().is_none());
}

#[test]
fn threads_shards_and_formats_change_no_row() {
    let on =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| rows(&random(500)));
    let whole = on(1);
    assert_eq!(on(5), whole);
    let part = rows(&BatchOptions { shard: "2/7".parse().unwrap(), ..random(500) });
    assert_eq!(part, whole.iter().skip(2).step_by(7).cloned().collect::<Vec<_>>());
    assert_ne!(rows(&BatchOptions { seed: 8, ..random(1) })[0], whole[0]);

    let folder = Folder::new();
    write(&folder, "out.parquet", &random(500), Existing::Refuse).unwrap();
    assert_eq!(parquet_lines(folder.path("out.parquet")), whole.iter().map(|row| row.join(",")).collect::<Vec<_>>());
    let frame = Batch::new(&folder.scene(DROP), &random(500)).unwrap().collect(498..600, &Watch::new()).unwrap();
    assert_eq!(frame.columns()[1].1, Series::Number(whole[498..].iter().map(|row| row[1].parse().unwrap()).collect()));
}

/// The ball starts turned at random and spinning, and has all its columns.
fn tumbling(samples: u64) -> BatchOptions {
    let columns = ["velocity", "Rotation", "velocity"].map(|word| word.parse::<ColumnGroup>().unwrap()).into();
    let vary = [("bodies.ball.rotation", "random"), ("bodies.ball.angular_velocity.x", "2")];
    BatchOptions { samples, columns, ..varied(&vary) }
}

#[test]
fn a_random_rotation_gives_the_rotation_and_velocities_of_its_single_run() {
    let (folder, rows) = (Folder::new(), rows(&tumbling(3)));
    assert_ne!(rows[0][1], rows[1][1]);
    for row in &rows {
        let keys = [("bodies.ball.rotation", &*row[1]), ("bodies.ball.angular_velocity.x", "2")];
        let run = super::finished(&changed(&folder.scene(DROP), &keys)).unwrap();
        let ball = &run.summary().bodies[0];
        let wanted = [&ball.position[..], &ball.rotation, &ball.velocity, &ball.angular_velocity].concat();
        assert_eq!(row[8..21].iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>(), wanted);
    }
    for name in ["out.csv", "out.jsonl", "out.parquet"] {
        write(&folder, name, &BatchOptions { shard: "1/2".parse().unwrap(), ..tumbling(3) }, Existing::Refuse).unwrap();
    }
    let suffixes = "x y z qx qy qz qw vx vy vz wx wy wz state".split(' ');
    assert!(folder.read("out.csv").contains(&suffixes.map(|it| format!(",ball.{it}")).collect::<String>()));
    let line: serde_json::Value = serde_json::from_str(&folder.read("out.jsonl")).unwrap();
    assert_eq!(line["ball.qw"].to_string(), rows[1][14]);
    assert_eq!(parquet_lines(folder.path("out.parquet")), [rows[1].join(",")]);
}

#[test]
fn a_case_file_may_have_a_title_an_index_and_flags_as_numbers() {
    let text =
        "Drop tests, March\n\nUnnamed: 0,world.sleep,bodies.ball.mass\n0,1,2\n1,0.0,3\n2,TRUE,4\n3,No,5\n4,2,6\n";
    let rows = rows(&BatchOptions { cases: Some(Cases::Csv(text.into())), ..Default::default() });
    let found: Vec<String> = rows.iter().map(|row| [&*row[1], &row[2], &row[7]].join(" ")).collect();
    let refused = "2 6.0 world.sleep: must be true or false, not \"2\"";
    assert_eq!(found, ["true 2.0 ", "false 3.0 ", "true 4.0 ", "false 5.0 ", refused]);
}

#[test]
fn a_vector_in_a_cell_may_be_written_as_numpy_prints_it() {
    let cases = Some(Cases::Csv("bodies.ball.velocity\n[1, 0, -0.5]\n[ 1.   0.  -5.e-01]\n".into()));
    let wanted = hash(&changed(&Folder::new().scene(DROP), &[("bodies.ball.velocity", "1,0,-0.5")]));
    assert_eq!(
        rows(&BatchOptions { cases, ..Default::default() }).iter().map(|row| &row[5]).collect::<Vec<_>>(),
        [&wanted; 2]
    );
}

#[test]
fn a_case_that_fails_fills_its_own_row() {
    let cases =
        Some(Cases::Csv("bodies.ball.mass,bodies.ball.name\n-1,ball\n=1+1,ball\n,ball\n2,ball\n2,@other\n".into()));
    let rows = rows(&BatchOptions { cases, ..Default::default() });
    let errors: Vec<&str> = rows.iter().map(|row| row[7].trim_start_matches("bodies.ball.mass: must be ")).collect();
    assert_eq!(errors, ["above 0, not -1", "a number, not \"=1+1\"", "a number, not empty", "", ""]);
    assert_eq!([&rows[1][1], &rows[4][2]], ["'=1+1", "'@other"]);
    assert_eq!([&rows[3][11], &rows[3][15], &rows[4][11], &rows[4][15]], ["moving", "", "", "moving"]);
}

#[test]
fn a_runaway_is_stopped_by_the_time_limit() {
    let forever = [("bodies.ball.restitution", "1"), ("world.dt", "1e20"), ("world.duration", "1e20,0")];
    let rows = rows(&BatchOptions { time_limit: Duration::from_millis(50), ..varied(&forever) });
    assert!(rows[0][8].contains("time limit") && rows[1][8].is_empty(), "{rows:?}");
}

#[test]
fn a_file_cut_anywhere_resumes_to_the_same_bytes() {
    for name in ["out.csv", "out.jsonl"] {
        let folder = Folder::new();
        write(&folder, name, &tumbling(4), Existing::Resume).unwrap();
        let whole = folder.read(name);
        for length in (0..whole.len()).step_by(13).chain([whole.len()]) {
            // A copy has no record beside it.
            for name in [name.to_owned(), format!("{length}-{name}")] {
                folder.write(&name, &whole[..length]);
                let summary = write(&folder, &name, &tumbling(4), Existing::Resume).unwrap();
                let kept = whole[..length].matches('\n').count().saturating_sub(name.ends_with("csv").into());
                assert_eq!((folder.read(&name), summary.kept), (whole.clone(), kept as u64));
            }
        }
    }
}

#[test]
fn a_cancelled_parquet_batch_can_be_read_and_resumed() {
    let (folder, watch) = (Folder::new(), Watch::new());
    let batch = Batch::new(&folder.scene(DROP), &random(5000)).unwrap();
    let error = std::thread::scope(|scope| {
        let writer = scope.spawn(|| batch.write(&folder.path("cut.parquet"), Existing::Refuse, &watch));
        while watch.progress().0 < 10 && !writer.is_finished() {
            std::thread::yield_now();
        }
        watch.cancel();
        writer.join().unwrap()
    });
    // On a busy machine the batch may be done before this thread is back.
    if let Err(error) = error {
        assert!(error.kind() == ErrorKind::Cancelled && parquet_lines(folder.path("cut.parquet")).len() >= 10);
        let rows = fs::read(folder.path("cut.parquet.partial")).unwrap();
        fs::remove_file(folder.path("cut.parquet.partial")).unwrap();
        let error = batch.write(&folder.path("cut.parquet"), Existing::Resume, &Watch::new()).unwrap_err();
        assert!(error.cause().contains("unfinished"));
        folder.write("cut.parquet.partial", &rows[..rows.len() - 5]);
    }
    assert!(batch.write(&folder.path("cut.parquet"), Existing::Resume, &Watch::new()).unwrap().kept >= 9);
    batch.write(&folder.path("whole.parquet"), Existing::Refuse, &Watch::new()).unwrap();
    assert!(fs::read(folder.path("cut.parquet")).unwrap() == fs::read(folder.path("whole.parquet")).unwrap());
    assert!(!folder.path("cut.parquet.partial").exists());
    assert_eq!(batch.write(&folder.path("cut.parquet"), Existing::Resume, &Watch::new()).unwrap().kept, 5000);
}

#[test]
fn results_are_never_mixed_or_replaced_unasked() {
    let folder = Folder::new();
    write(&folder, "out.csv", &random(3), Existing::Refuse).unwrap();
    let whole = folder.read("out.csv");
    folder.write("copy.csv", &whole);
    folder.write("cases.csv", "world.dt\n1\n");
    folder.write("other.jsonl", r#"{"mine": 1}"#);
    let reseeded = BatchOptions { seed: 8, ..random(3) };
    let wider = BatchOptions { columns: vec![ColumnGroup::Rotation], ..random(3) };
    let from_file = BatchOptions { cases: Some(Cases::File(folder.path("cases.csv"))), ..random(3) };
    let refusals = [
        ("out.csv", &random(3), Existing::Refuse, "--overwrite"),
        ("out.csv", &random(4), Existing::Resume, "--samples 3"),
        ("out.csv", &reseeded, Existing::Resume, "--seed 7"),
        ("out.csv", &wider, Existing::Resume, "other --columns"),
        ("copy.csv", &reseeded, Existing::Resume, "last row"),
        ("other.jsonl", &random(3), Existing::Resume, "rows of a batch"),
        ("cases.csv", &random(3), Existing::Resume, "header"),
        ("cases.csv", &from_file, Existing::Overwrite, "an input"),
    ];
    for (name, options, existing, cause) in refusals {
        let error = write(&folder, name, options, existing).unwrap_err();
        assert!(error.is_bad_input() && error.cause().contains(cause), "{error}");
    }
    let other = Batch::new(&folder.scene(&DROP.replace("5.5", "6")), &random(3)).unwrap();
    assert!(
        other.write(&folder.path("out.csv"), Existing::Resume, &Watch::new()).unwrap_err().cause().contains("scene")
    );
    assert_eq!([folder.read("out.csv"), folder.read("copy.csv")], [whole.clone(), whole]);
    assert_eq!(write(&folder, "out.csv", &random(1), Existing::Overwrite).unwrap().ran, 1);
}

#[test]
fn a_batch_that_means_nothing_is_refused_before_it_starts() {
    let refusals = [
        (varied(&[("bodies.ball.velocty.x", "1")]), "did you mean"),
        (varied(&[("bodies.ball.velocity", "1,2,3")]), "several values"),
        (varied(&[(SPEED, "random")]), "a whole rotation"),
        (varied(&[("bodies.ball.rotation", "1,2")]), "random"),
        (varied(&[(SPEED, "1"), (SPEED, "2")]), "twice"),
        (varied(&[(SPEED, "1"), ("bodies.Ball.Velocity.Z", "2")]), "twice"),
        (
            BatchOptions {
                cases: Some(Cases::Csv(format!("{SPEED};bodies.ball.velocity\n1;[0, 0, 0]"))),
                ..Default::default()
            },
            "twice",
        ),
        (varied(&[(SPEED, "0:1:1e10"), ("world.dt", "1:2:1e10")]), "cases in a batch"),
        (random(0), "samples"),
    ];
    for (options, cause) in refusals {
        let error = Batch::new(&Folder::new().scene(DROP), &options).unwrap_err();
        assert!(error.is_bad_input() && error.cause().contains(cause), "{error}");
    }
}
