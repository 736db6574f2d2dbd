//! `carom render` and `carom view` as a user meets them. These need a graphics adapter.

mod pictures;
mod render;
#[cfg(target_os = "linux")]
mod window;

use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// A red ball of radius 1 that goes along +x at 1 m/s, and bounces off a blue wall after 3 s.
const BOUNCE: &str = r##"
world = { gravity = [0, 0, 0], duration = 5 }

[[bodies]]
name = "wall"
kind = "static"
shape = { type = "box", size = [1, 4, 4] }
position = [2.5, 0, 0]
color = "#0000ff"

[[bodies]]
name = "ball"
shape = { type = "sphere", radius = 1 }
position = [-2, 0, 0]
velocity = [1, 0, 0]
restitution = 1
color = "#ff0000"
"##;

/// A folder with that scene and two meshes in it.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bounce.toml"), BOUNCE).unwrap();
    for mesh in ["knot.obj", "gear.obj"] {
        let shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../meshes").join(mesh);
        std::fs::copy(shipped, folder.path().join(mesh)).unwrap();
    }
    folder
}

/// The program, with no display.
fn carom(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_carom"));
    command.current_dir(folder).args(line.split_whitespace()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// What the command wrote to standard error.
#[track_caller]
fn finish(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{command:?}: {errors}");
    errors
}
