//! The real window, on an X server of its own, driven by xdotool. Its title says where the playhead is.

use crate::pictures::{Picture, is_blue, is_green, is_red, is_yellow};
use crate::{BOUNCE, carom, folder};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};
use tempfile::TempDir;

const SIZE: [usize; 2] = [720, 480];
/// The width of the side panel, and the height of the timeline's.
const PANELS: [usize; 2] = [250, 64];
/// Only a failure waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A process that ends with the test.
struct Owned(Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Desktop {
    viewer: Owned,
    _server: Owned,
    display: String,
    folder: TempDir,
}

impl Desktop {
    fn open(folder: TempDir, line: &str) -> Self {
        let [width, height] = SIZE;
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            &format!("{width}x{height}x24"),
        ]);
        let server = server.arg("-fbdir").arg(folder.path()).stdout(Stdio::piped()).spawn();
        let mut server = Owned(server.expect("these tests need Xvfb"));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let viewer = carom(&folder, &format!("view {line} --size {width}x{height}")).env("DISPLAY", &display).spawn();
        let desktop = Self { viewer: Owned(viewer.unwrap()), _server: server, display, folder };
        // The window has its title before it is shown, and a key that is pressed in between is lost.
        desktop.await_picture(|picture| picture.pixels.iter().any(|&pixel| pixel != [0; 3]));
        desktop.await_title("Carom");
        desktop.xdotool("search --name Carom windowfocus --sync");
        desktop
    }

    fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("these tests need xdotool").stdout).unwrap()
    }

    fn click(&self, [x, y]: [usize; 2]) {
        self.xdotool(&format!("mousemove {x} {y} sleep 0.5 click 1"));
    }

    fn title(&self) -> String {
        self.xdotool("search --name Carom getwindowname")
    }

    #[track_caller]
    fn until<T>(&self, found: impl Fn() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = found() {
                return found;
            }
            assert!(start.elapsed() < PATIENCE, "it never happened; the title is {}", self.title());
            sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    fn await_title(&self, words: &str) {
        self.until(|| self.title().contains(words).then_some(()));
    }

    #[track_caller]
    fn await_pause(&self, wanted: impl Fn(f64) -> bool) -> f64 {
        self.until(|| self.title().split("paused at ").nth(1)?.split(' ').next()?.parse().ok().filter(|&it| wanted(it)))
    }

    #[track_caller]
    fn await_picture(&self, wanted: impl Fn(&Picture) -> bool) -> Picture {
        self.until(|| Some(self.picture()).filter(&wanted))
    }

    /// What the panels don't cover. The server's file ends with the screen, as rows of blue, green, red and a pad.
    fn picture(&self) -> Picture {
        let (file, [width, height]) = (fs::read(self.folder.path().join("Xvfb_screen0")).unwrap(), SIZE);
        let rows = file[file.len() - 4 * width * height..].as_chunks::<4>().0.chunks(width).take(height - PANELS[1]);
        let pixels = rows.flat_map(|row| &row[PANELS[0]..]).map(|&[blue, green, red, _]| [red, green, blue]);
        Picture { width: width - PANELS[0], pixels: pixels.collect() }
    }

    fn quit(mut self) {
        self.xdotool("key q");
        let start = Instant::now();
        while self.viewer.0.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
            sleep(Duration::from_millis(100));
        }
        assert!(self.viewer.0.try_wait().unwrap().is_some_and(|status| status.success()));
    }
}

#[test]
fn keys_pause_and_step_the_mouse_scrubs_and_orbits_and_saving_reloads() {
    let desktop = Desktop::open(folder(), "bounce.toml --speed 0.001");
    desktop.await_title("playing");
    // Held for long enough to repeat.
    desktop.xdotool("keydown space sleep 1 keyup space");
    desktop.await_pause(|time| time > 0.0);
    for (keys, time) in [("n", "3.000000"), ("Right", "3.000017"), ("Up Up Up Up Up Up Home Right", "0.016667")] {
        desktop.xdotool(&format!("key {keys}"));
        desktop.await_title(&format!("paused at {time} s"));
    }
    let before = desktop.await_picture(|picture| picture.count(is_red) > 1000).extent(is_red);

    desktop.click([(PANELS[0] + SIZE[0]) / 2, SIZE[1] - 22]);
    desktop.await_pause(|time| (time - 2.5).abs() < 0.03);
    let scrubbed = desktop.await_picture(|picture| picture.extent(is_red)[0] > before[0] + 50.0);
    desktop.xdotool("mousemove 400 60 sleep 0.5 mousedown 1 sleep 0.5 mousemove 440 70 sleep 0.5 mousemove 460 90");
    desktop.await_picture(|picture| picture.extent(is_blue) != scrubbed.extent(is_blue));
    desktop.xdotool("mouseup 1");

    let scene = desktop.folder.path().join("bounce.toml");
    fs::write(&scene, BOUNCE.replace("radius", "radios")).unwrap();
    desktop.await_title("(error)");
    desktop.await_picture(|picture| picture.extent(is_red)[1] < 20.0 && picture.count(is_blue) > 1000);
    fs::write(&scene, BOUNCE.replace("#ff0000", "#00ff00")).unwrap();
    desktop.await_picture(|picture| picture.count(is_red) == 0 && picture.count(is_green) > 1000);
    desktop.await_pause(|time| (time - 2.5).abs() < 0.03);
    desktop.quit();
}

#[test]
fn a_ball_that_is_aimed_with_the_mouse_is_potted_and_can_be_put_back_and_shot_again() {
    let folder = folder();
    let ball = "{ name = 'cue', position = [0, 0], color = 'yellow' }";
    fs::write(folder.path().join("a.toml"), format!("table = {{ preset = 'pool-7ft' }}\nballs = [{ball}]")).unwrap();
    let desktop = Desktop::open(folder, "a.toml --elevation 90 --speed 8");
    let middle = [(PANELS[0] + SIZE[0]) / 2, (SIZE[1] - PANELS[1]) / 2];
    let path_height = |picture: &Picture| picture.extent(is_yellow)[3] - picture.extent(is_yellow)[1];
    desktop.await_picture(|picture| picture.count(is_green) > 20_000 && path_height(picture) < 20.0);

    desktop.click([middle[0], middle[1] - 80]);
    desktop.await_picture(|picture| path_height(picture) > 70.0);
    desktop.xdotool("key Return");
    let potted = desktop.await_pause(|time| time > 0.0);
    assert!(potted < 0.3, "half the table's width at over 2 m/s took {potted} s");
    desktop.await_picture(|picture| picture.count(is_yellow) == 0);

    desktop.click([middle[0] - 100, middle[1]]);
    desktop.await_picture(|picture| picture.count(is_yellow) > 0);
    desktop.xdotool("key Return");
    desktop.await_pause(|time| time > potted + 1.0);
    desktop.quit();
}

#[test]
fn the_octree_s_depth_is_changed_in_the_window() {
    let desktop = Desktop::open(folder(), "knot.obj gear.obj --depth 1 --speed 16");
    desktop.await_pause(|time| time > 0.0);
    let width = |picture: &Picture| picture.extent(is_green)[2] - picture.extent(is_green)[0];
    let coarse = width(&desktop.await_picture(|picture| picture.count(is_yellow) > 0));
    desktop.xdotool("mousemove 60 41 sleep 0.5 mousedown 1");
    desktop.await_picture(|picture| width(picture) < 0.6 * coarse);
    desktop.quit();
}
