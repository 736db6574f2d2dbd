//! The `carom` program as a user meets it: exit statuses, streams and signals.

mod pinned;

use serde_json::Value;
use std::fs;
use std::io::Read;
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

/// A folder with a scene in it, in which a ball bounces for ever.
struct Place(TempDir);

impl Place {
    fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        let ball = "{ name = 'ball', shape = { type = 'sphere', radius = 1 }, position = [0, 0, 2], restitution = 1 }";
        fs::write(place.0.path().join("a.toml"), format!("bodies = [{{ shape = {{ type = 'plane' }} }}, {ball}]"))
            .unwrap();
        place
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
    fs::write(place.0.path().join("chain/chain.toml"), "# mine").unwrap();
    assert!(place.call("new chain chain", 2).1.contains("differs"));
}

#[test]
fn a_vector_may_start_with_a_minus() {
    let place = Place::new();
    fs::write(place.0.path().join("a.obj"), "v 0 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n").unwrap();
    let found = place.json("contact a.obj a.obj --position -1,0,0 --velocity 4,0,0 --tree AABB");
    assert!((found["contacts"][0]["time"].as_f64().unwrap() - 0.25).abs() < 1e-8);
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

#[cfg(unix)]
#[test]
fn a_dash_is_standard_output_even_when_that_is_a_log_with_lines_in_it() {
    let place = Place::new();
    assert!(place.call("run a.toml --events -", 0).0.lines().all(|line| line.starts_with("{\"time\"")));
    let log = place.0.path().join("log");
    fs::write(&log, "begun\n").unwrap();
    let appended = fs::File::options().append(true).open(&log).unwrap();
    assert!(place.command("batch a.toml -o -").stdout(appended).status().unwrap().success());
    let log = fs::read_to_string(log).unwrap();
    assert!(log.starts_with("begun\ncase,") && log.lines().count() == 3, "{log}");
}

#[test]
fn every_command_has_an_example() {
    let place = Place::new();
    for command in ["", "run", "contact", "batch", "inspect", "new", "schema", "completions"] {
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
