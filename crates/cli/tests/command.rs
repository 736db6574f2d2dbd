//! The `carom` program as a user meets it: exit statuses, streams and signals.

mod files;
mod pinned;

use serde_json::Value;
use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

/// A folder with a scene in it, in which a ball bounces for ever.
struct Place(TempDir);

impl Place {
    fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        let ball = "{ name = 'ball', shape = { type = 'sphere', radius = 1 }, position = [0, 0, 2], restitution = 1 }";
        place.write("a.toml", &format!("bodies = [{{ shape = {{ type = 'plane' }} }}, {ball}]"));
        place
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_carom"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn call(&self, line: &str, status: i32) -> (String, String) {
        let Output { status: found, stdout, stderr } = self.command(line).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(found.code(), Some(status), "carom {line}: {stderr}");
        (stdout, stderr)
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.call(&format!("{line} --json"), 0).0).unwrap()
    }
}

#[test]
fn every_template_is_written_with_all_that_it_needs() {
    let place = Place::new();
    let listing = place.call("new", 0).0;
    let names: Vec<&str> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(names.contains(&"break") && names.contains(&"chain"));
    for name in names {
        place.call(&format!("new {name} {name}"), 0);
        assert_eq!(place.json(&format!("inspect {name}/{name}.toml"))["warnings"], serde_json::json!([]), "{name}");
    }
    assert_eq!(place.json("run break/break.toml")["stopped"], "rest");
    place.write("chain/chain.toml", "# mine");
    assert!(place.call("new chain chain", 2).1.contains("differs"));
}

#[test]
fn the_shipped_arm_meets_its_bin_sooner_with_a_margin() {
    let place = Place::new();
    place.call("new arm", 0);
    let check = |flags: &str| place.json(&format!("path arm.toml --waypoints arm-path.csv {flags}"))["segments"].take();
    let [exact, wary] = ["", "--robot arm --margin 0.005"].map(check);
    assert_eq!(exact[0], serde_json::json!({ "hit": false }));
    assert!(exact[1]["b"] == "bin" && wary[1]["time"].as_f64().unwrap() < exact[1]["time"].as_f64().unwrap());
    assert!(place.call("path a.toml --waypoints arm-path.csv", 2).1.contains("no robot"));
}

#[test]
fn a_vector_may_start_with_a_minus() {
    let place = Place::new();
    place.write("a.obj", "v 0 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    let found = place.json("contact a.obj a.obj --position -1,0,0 --velocity 4,0,0 --tree AABB");
    assert!((found["contacts"][0]["time"].as_f64().unwrap() - 0.25).abs() < 1e-8);
}

#[test]
fn a_part_in_millimetres_leaves_its_seat_and_tells_how_close_it_came() {
    let place = Place::new();
    place.write("floor.obj", "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
    place.write("part.obj", "v 0 0 0\nv 10 0 0\nv 0 10 0\nv 0 0 10\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
    let ask =
        |flags: &str| place.json(&format!("contact floor.obj part.obj --scale-b 0.001 {flags}"))["contacts"].take();
    let lifted = &ask("--position 0,0,0 --velocity 0,0,1 --from-touch")[0];
    assert!(lifted["hit"] == false && lifted["start"] == "touching", "{lifted}");
    let pressed = &ask("--position 0,0,0 --velocity 0,0,-1 --from-touch")[0];
    assert!(pressed["time"].as_f64().unwrap() < 1e-6, "{pressed}");
    // Its tip, 10 mm high, passes under the floor.
    let passing = &ask("--position 0,0,-0.025 --velocity 1,0,0 --clearance")[0];
    assert!((passing["clearance"]["distance"].as_f64().unwrap() - 0.015).abs() < 1e-9, "{passing}");
}

#[test]
fn bad_input_has_status_2_and_a_cause() {
    let faults = [
        ("run gone.toml", "gone.toml: there is no such file"),
        ("run a.toml --set world.dt", "="),
        ("run a.toml --set world.dt=0", "world.dt: must be above 0"),
        ("run a.toml --trajectory a.xlsx", ".csv"),
        ("run a.toml --trajectory a.csv --fps -1", "fps"),
        ("run a.toml --events gone/a.jsonl", "folder"),
        ("run a.toml --events a.toml", "an input"),
        ("run a.toml --events a.csv", "JSON Lines"),
        ("run a.toml --load a.toml", "snapshot"),
        ("batch a.toml --output a.csv --shard 2/2", "shard"),
        ("new brake", "did you mean \"break\"?"),
    ];
    let place = Place::new();
    for (line, cause) in faults {
        let (stdout, stderr) = place.call(line, 2);
        assert!(stdout.is_empty() && stderr.contains(cause), "{line}: {stderr}");
    }
    assert_eq!(place.0.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_warning_stays_out_of_the_results() {
    let (stdout, stderr) = Place::new().call("run a.toml --set bodies.ball.position.z=0.5 --json", 0);
    assert!(
        serde_json::from_str::<Value>(&stdout).is_ok() && stderr.starts_with("warning: body0 and ball"),
        "{stderr}"
    );
}

#[test]
fn only_a_snapshot_may_replace_the_one_that_was_loaded() {
    let place = Place::new();
    place.call("run a.toml --set world.duration=1 --save half", 0);
    assert!(place.call("run a.toml --load half --events half", 2).1.contains("an input"));
    assert_eq!(place.json("run a.toml --load half --save half")["hash"], place.json("run a.toml")["hash"]);
}

#[test]
fn the_first_failure_of_a_batch_has_named_keys() {
    let failure = &Place::new().json("batch a.toml --vary world.dt=1,0 -o a.csv")["first_failure"];
    assert_eq!(*failure, serde_json::json!({ "case": 1, "error": "world.dt: must be above 0, not 0" }));
}

#[test]
fn a_dash_is_standard_output_as_it_stands_even_in_a_log_that_others_write_to() {
    let place = Place::new();
    assert!(place.call("run a.toml --events -", 0).0.lines().all(|line| line.starts_with("{\"time\"")));
    let forms = [
        ("batch a.toml -o -", "case,"),
        ("run a.toml --plot -", "<svg"),
        ("run a.toml --trajectory /dev/stdout", "time,"),
    ];
    for (line, start) in forms {
        let mut log = fs::File::create(place.0.path().join("log")).unwrap();
        log.write_all(b"begun\n").unwrap();
        assert!(place.command(line).stdout(log.try_clone().unwrap()).status().unwrap().success());
        log.write_all(b"ended\n").unwrap();
        let (log, alone) = (fs::read_to_string(place.0.path().join("log")).unwrap(), place.call(line, 0).0);
        assert!(alone.starts_with(start) && log == format!("begun\n{alone}ended\n"), "{line}");
    }
}

/// Node gives a child process sockets for its streams, and containers link a log's name to standard output.
#[cfg(unix)]
#[test]
fn standard_output_may_be_a_socket_and_be_named_through_a_link() {
    let (place, (mut near, far)) = (Place::new(), std::os::unix::net::UnixStream::pair().unwrap());
    std::os::unix::fs::symlink("/dev/stdout", place.0.path().join("rows.jsonl")).unwrap();
    assert!(
        place.command("batch a.toml -o rows.jsonl").stdout(std::os::fd::OwnedFd::from(far)).status().unwrap().success()
    );
    let mut rows = String::new();
    near.read_to_string(&mut rows).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&rows).unwrap()["case"], 0);
}

#[test]
fn what_is_odd_about_a_mesh_or_a_table_is_said_by_every_command_that_reads_it() {
    let place = Place::new();
    place.write("a.obj", "v 0 0 0\nv 0 1 0\nv 0 0 1\nf 1 2\nf 1 2 3\n");
    place.write("b.toml", "bodies = [{ shape = { type = 'mesh', file = 'a.obj' } }]");
    place.write("cases.csv", "bodies.ball.density\n7.850\n");
    place.write("motions.csv", "x\ty\tz\n7.850\t0\t0\n");
    let lines = [
        ("inspect a.obj", "a.obj:4: a face"),
        ("run b.toml", "a.obj:4: a face"),
        ("batch b.toml -o -", "a.obj:4: a face"),
        ("contact a.obj a.obj", "a.obj:4: a face"),
        ("contact a.obj a.obj --motions motions.csv", "motions.csv:2: x: \"7.850\" is read as 7.85"),
        ("batch a.toml --cases cases.csv -o -", "cases.csv:2: bodies.ball.density: \"7.850\" is read as 7.85"),
    ];
    for (line, warning) in lines {
        assert!(place.call(line, 0).1.starts_with(&format!("warning: {warning}")), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn work_that_would_not_fit_under_a_cap_on_memory_is_refused() {
    let place = Place::new();
    let checker = |side: usize| {
        let rows = ["#.", ".#"].map(|pair| format!("'{}',", pair.repeat(side / 2))).concat().repeat(side / 2);
        format!("bodies = [{{ shape = {{ type = 'tiles', rows = [{rows}] }} }}]")
    };
    place.write("large.toml", &checker(3000));
    place.write("small.toml", &checker(400));
    place.write("values.toml", &format!("bodies = [{}]", "0,".repeat(5_000_000)));
    for line in ["run large.toml", "run small.toml --trajectory a.glb", "run values.toml"] {
        let script = format!("ulimit -v 400000; exec \"$0\" {line} --threads 1");
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_carom")])
            .current_dir(&place.0)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains("there isn't the memory to"), "{line}: {output:?}");
    }
}

#[cfg(unix)]
#[test]
fn one_signal_ends_work_that_is_stuck_and_leaves_no_draft() {
    let place = Place::new();
    // Nothing reads the rest of the plot, which is written at the end, and is more than a pipe holds.
    let balls: String = (0..2000)
        .map(|x| format!("{{ shape = {{ type = 'sphere', radius = 0.1 }}, position = [{x}, 0, 0] }},"))
        .collect();
    place.write("a.toml", &format!("world.duration = 0\nbodies = [{balls}]"));
    let mut child = place.command("run a.toml --plot - --save a.snapshot").spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(place.0.path().read_dir().unwrap().count(), 2);
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(place.0.path().read_dir().unwrap().count(), 1);
}

#[test]
fn every_command_has_an_example() {
    let place = Place::new();
    for command in ["", "run", "contact", "path", "batch", "inspect", "new", "schema", "completions"] {
        assert!(place.call(&format!("{command} --help"), 0).0.contains(&format!("\n  carom {command}")), "{command}");
    }
    assert!(place.call("completions bash", 0).0.contains("--angular-velocity"));
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_is_quiet() {
    let place = Place::new();
    for line in ["run a.toml --trajectory /dev/stdout --fps 100000", "batch a.toml --samples 100000 -o /dev/stdout"] {
        let mut child = place.command(line).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_whole_rows_and_says_how_to_go_on() {
    let (place, line) = (Place::new(), "batch a.toml --samples 1000000000 -o a.csv");
    let child = place.command(line).spawn().unwrap();
    let rows = || fs::read_to_string(place.0.path().join("a.csv")).unwrap_or_default();
    while rows().lines().count() < 3 {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let second = place.command(&format!("{line} --resume")).output().unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let said = format!("{} of 1000000000 cases are saved, and --resume", rows().lines().count() - 1);
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(&said), "{output:?}");
    assert!(String::from_utf8_lossy(&second.stderr).contains("another batch is writing") && rows().ends_with('\n'));
}

#[test]
#[cfg(not(feature = "viewer"))]
fn without_the_viewer_its_commands_say_how_to_get_it() {
    for line in ["view a.toml", "render a.toml --output a.png --time -1"] {
        assert!(Place::new().call(line, 2).1.contains("--features viewer"));
    }
}

#[test]
fn a_fit_finds_a_value_from_a_trajectory_and_draws_it() {
    let place = Place::new();
    place.call("run a.toml --set bodies.ball.restitution=0.7 --set world.duration=2 --trajectory t.csv", 0);
    let fit = "fit a.toml --tracks t.csv --free bodies.ball.restitution=0:1";
    let found: Value = serde_json::from_str(&place.call(&format!("{fit} --json --plot fit.svg"), 0).0).unwrap();
    assert!((found["values"]["bodies.ball.restitution"].as_f64().unwrap() - 0.7).abs() < 1e-6, "{found}");
    assert!(fs::read_to_string(place.0.path().join("fit.svg")).unwrap().contains("z against time"));
    assert!(place.call(&fit.replace("0:1", "0"), 2).1.contains("a colon"));
    assert!(place.call(&fit.replace("t.csv", "none.csv"), 2).1.contains("none.csv"));
}
