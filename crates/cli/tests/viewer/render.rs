use crate::pictures::{Picture, is_blue, is_green, is_red, is_yellow};
use crate::{carom, finish, folder};
use std::fs::{self, File};
use std::io::BufReader;
use tempfile::TempDir;

/// Seen from -y, so that x is to the right.
const SIDE_ON: &str = "--azimuth -90 --elevation 0";

/// The variables that hide every Vulkan driver, which leaves OpenGL.
#[cfg(target_os = "linux")]
const NO_VULKAN: [(&str, &str); 2] = [("VK_ICD_FILENAMES", "none.json"), ("VK_DRIVER_FILES", "none.json")];

fn photograph(folder: &TempDir, line: &str) -> Picture {
    photograph_with(folder, line, &[])
}

fn photograph_with(folder: &TempDir, line: &str, variables: &[(&str, &str)]) -> Picture {
    let mut command = carom(folder, &format!("render {line} --size 240x160 --output out.png"));
    finish(command.envs(variables.iter().copied()), 0);
    let mut png =
        png::Decoder::new(BufReader::new(File::open(folder.path().join("out.png")).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; 240 * 160 * 3];
    let frame = png.next_frame(&mut bytes).unwrap();
    assert_eq!([frame.width, frame.height], [240, 160]);
    Picture { width: 240, pixels: bytes.as_chunks().0.to_vec() }
}

#[test]
fn a_ball_is_round_with_a_highlight_in_its_middle_and_meets_the_wall_on_time() {
    let folder = folder();
    let start = photograph(&folder, &format!("bounce.toml {SIDE_ON} --target -2,0,0"));
    let [left, top, right, bottom] = start.extent(is_red);
    assert_eq!([left + right, top + bottom, right - left], [240.0, 160.0, bottom - top]);
    let [white, plain] = [0, 12].map(|aside| start.pixels[80 * 240 + 120 + aside][1]);
    assert!(white > 120 && plain < 40, "{white} {plain}");

    let gap = |time: f64| {
        let picture = photograph(&folder, &format!("bounce.toml {SIDE_ON} --target 2,0,0 --time {time}"));
        let (ball, wall) = (picture.extent(is_red), picture.extent(is_blue));
        (wall[0] - ball[2]) / (0.5 * (ball[3] - ball[1]))
    };
    assert!(gap(3.0).abs() < 0.06 && (gap(4.0) - 1.0).abs() < 0.1, "in radii, {} and {}", gap(3.0), gap(4.0));
}

#[test]
fn each_overlay_shows() {
    let folder = folder();
    let bodies = "{ shape = { type = 'plane' } }, \
        { shape = { type = 'box', size = [0.2, 0.2, 0.2] }, position = [-0.3, 0, 0.1], color = 'red' }, \
        { name = 'gear', kind = 'kinematic', shape = { type = 'mesh', file = 'gear.obj' }, position = [0, 0, 0.2], \
          velocity = [0.2, 0, 0], color = 'blue' }";
    fs::write(folder.path().join("a.toml"), format!("bodies = [{bodies}]")).unwrap();
    let with = |flags: &str| photograph(&folder, &format!("a.toml --time 1.5 --zoom 0.7 {flags}"));
    let plain = with("");
    assert_eq!([is_yellow, is_green].map(|color| plain.count(color)), [0, 0]);
    assert!(with("--contacts").count(is_yellow) > 40);
    assert!(with("--boxes").count(is_green) > 40);
    assert!(with("--paths").changes_from(&with("--paths --body body1")) > 15);
    assert!(plain.count(is_red) > 200 && with("--sleeping").count(is_red) == 0);
    let trees = ["sphere --level 0", "sphere --level 2", "aabb --level 2", "obb --level 2 --body gear"];
    let mut seen = vec![plain];
    for picture in trees.map(|tree| with(&format!("--tree {tree}"))) {
        assert!(seen.iter().all(|other| picture.changes_from(other) > 100));
        seen.push(picture);
    }
}

#[test]
fn meshes_stop_with_triangles_lit_inside_leaf_spheres_that_shrink_with_depth() {
    let folder = folder();
    assert_eq!(photograph(&folder, "knot.obj gear.obj --time 0").count(is_yellow), 0);
    let widths = [2, 4].map(|depth| {
        let picture = photograph(&folder, &format!("knot.obj gear.obj --depth {depth}"));
        assert!(picture.count(is_yellow) > 3);
        let [left, _, right, _] = picture.extent(is_green);
        right - left
    });
    assert!(widths[0] > widths[1] + 4.0, "{widths:?}");
}

#[test]
fn a_gif_plays_at_the_speed_asked_for_and_shows_the_ball_going_there_and_back() {
    let folder = folder();
    let line = format!("render bounce.toml {SIDE_ON} --speed 2 --fps 4 --size 120x80 --output a.gif");
    finish(&mut carom(&folder, &line), 0);
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut gif = options.read_info(File::open(folder.path().join("a.gif")).unwrap()).unwrap();
    let (mut shown, mut places, mut delays) = (Picture { width: 120, pixels: vec![[0; 3]; 120 * 80] }, vec![], vec![]);
    while let Some(frame) = gif.read_next_frame().unwrap() {
        for (pixel, &[red, green, blue, opacity]) in shown.pixels.iter_mut().zip(frame.buffer.as_chunks().0) {
            *pixel = if opacity > 0 { [red, green, blue] } else { *pixel };
        }
        places.push(shown.extent(is_red)[0]);
        delays.push(frame.delay);
    }
    assert_eq!((delays.len(), &delays[..10]), (11, &[25; 10][..]));
    assert!(places[..=6].is_sorted_by(|a, b| a < b) && places[6..].is_sorted_by(|a, b| a > b), "{places:?}");
}

#[test]
fn bad_arguments_name_their_cause_and_write_nothing() {
    let folder = folder();
    for (line, cause) in [
        ("bounce.toml --output a.jpg", ".png or .gif"),
        ("missing.toml --output a.png", "missing.toml"),
        ("bounce.toml knot.obj --output a.png", "one scene"),
        ("bounce.toml --body bal --output a.png", "bal"),
        ("bounce.toml --time -1 --output a.png", "from 0 up"),
        ("bounce.toml --size 0x0 --output a.png", "640x480"),
        ("bounce.toml --set world.dtt=1 --output a.png", "dt"),
        ("bounce.toml --time 9 --output a.gif", "start at 9 s"),
        ("bounce.toml --speed 1e-6 --output a.gif", "--speed"),
    ] {
        let message = finish(&mut carom(&folder, &format!("render {line}")), 2);
        assert!(message.contains(cause), "{line}: {message}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
#[cfg(target_os = "linux")]
fn no_display_and_no_adapter_say_what_to_install() {
    let folder = folder();
    let no_display = finish(&mut carom(&folder, "view bounce.toml"), 1);
    let mut render = carom(&folder, "render bounce.toml --output a.png");
    let no_drivers = NO_VULKAN.into_iter().chain([("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json")]);
    for (message, advice) in [(no_display, "xvfb"), (finish(render.envs(no_drivers), 1), "mesa-vulkan-drivers")] {
        assert!(message.contains(advice) && !message.contains("panicked"), "{message}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn opengl_draws_what_vulkan_does() {
    let (folder, line) = (folder(), "bounce.toml --time 3.1 --boxes --contacts");
    let (vulkan, opengl) = (photograph(&folder, line), photograph_with(&folder, line, &NO_VULKAN));
    for color in [is_red, is_blue, is_green] {
        let (expected, found) = (vulkan.extent(color), opengl.extent(color));
        // Only Vulkan smooths edges, which may move each by a pixel.
        assert!(expected.iter().zip(found).all(|(a, b)| (a - b).abs() <= 1.0), "{expected:?} and {found:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_driver_that_silently_draws_nothing_gives_an_error_and_no_picture() {
    let folder = folder();
    for name in ["a.png", "a.gif"] {
        // With these, Mesa's software driver takes every command and fills no pixel.
        let broken = NO_VULKAN.into_iter().chain([("LIBGL_ALWAYS_SOFTWARE", "1"), ("LP_NO_RAST", "1")]);
        let message = finish(carom(&folder, &format!("render bounce.toml --output {name}")).envs(broken), 1);
        assert!(message.contains("driver failed") && message.contains("mesa-vulkan-drivers"), "{message}");
        assert!(!folder.path().join(name).exists());
    }
}

#[test]
fn a_robot_wears_its_visuals_until_its_path_brings_it_to_a_touch() {
    let folder = folder();
    let ball = "<geometry><sphere radius='0.5'/></geometry>";
    let urdf = format!(
        "<robot><link name='rail'/><link name='car'><collision>{ball}</collision>
           <visual>{ball}<material><color rgba='0 1 0 1'/></material></visual></link>
         <joint name='travel' type='prismatic'><parent link='rail'/><child link='car'/></joint></robot>"
    );
    fs::write(folder.path().join("car.urdf"), urdf).unwrap();
    fs::write(folder.path().join("path.csv"), "travel\n0\n9\n").unwrap();
    fs::write(folder.path().join("cell.toml"), format!("{}[[robots]]\nfile = 'car.urdf'", crate::BOUNCE)).unwrap();
    let greens = |line: &str| {
        let picture = photograph(&folder, &format!("{line} {SIDE_ON}"));
        picture.pixels.iter().filter(|&&[red, green, blue]| green > 100 && red.max(blue) < 50).count()
    };
    let lines =
        ["car.urdf", "car.urdf --shapes", "cell.toml --waypoints path.csv --time 0", "cell.toml --waypoints path.csv"];
    assert_eq!(lines.map(|line| greens(line) > 30), [true, false, true, false]);
}
