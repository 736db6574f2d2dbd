//! The arguments that `carom view` and `carom render` share.

use crate::camera::{Camera, Viewport};
use crate::meeting::Meeting;
use crate::overlays::{Overlays, level_parser};
use crate::playback::Playback;
use crate::posing::Posing;
use crate::show::Show;
use carom::robots::Robot;
use carom::{Aabb, Vec3};
use carom_io::{Error, Result};
use carom_mesh_files::read_mesh;
use carom_run::Simulation;
use carom_run::path::{holding, read_waypoints, robot_name, with_held};
use carom_scene::{Scene, is_robot_file, is_scene_file};
use clap::Args;
use std::io::Write;
use std::path::{Path, PathBuf};

const DEFAULT_DEPTH: u32 = 3;
/// A run shorter than the first of these, in seconds, is slowed down by default to last the second.
const SLOW_MOTION: [f64; 2] = [1.0, 4.0];

#[derive(Args, Debug)]
pub struct Options {
    /// A scene, a URDF file, or meshes to move at each other until they touch
    #[arg(required = true, value_name = "SCENE | MESH")]
    pub files: Vec<PathBuf>,
    /// Change one value of the scene, such as world.dt=0.01
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Simulated seconds in each second of playing [default: 1, but a run under 1 s is slowed to last 4]
    #[arg(long, value_name = "FACTOR", value_parser = positive)]
    speed: Option<f64>,
    /// In pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    pub size: Option<[u16; 2]>,
    /// The depth of the meshes' sphere octrees [default: 3]
    #[arg(long, value_name = "N", value_parser = level_parser(), help_heading = "Meshes")]
    depth: Option<u32>,
    /// Stop the meshes as soon as their leaf spheres touch
    #[arg(long, help_heading = "Meshes")]
    coarse: bool,
    #[command(flatten)]
    robot: RobotOptions,
    #[command(flatten)]
    view: Viewpoint,
    #[command(flatten)]
    pub overlays: Overlays,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Robots")]
struct RobotOptions {
    /// Pose this robot with a slider for each joint, and simulate nothing
    #[arg(long, value_name = "NAME")]
    robot: Option<String>,
    /// Move the robot through the rows of this CSV file, one each second, until it touches something
    #[arg(long, value_name = "FILE")]
    waypoints: Option<PathBuf>,
    /// Count it as a touch when a link comes this close to something
    #[arg(long, value_name = "METRES", value_parser = not_negative, allow_negative_numbers = true, requires = "waypoints")]
    margin: Option<f64>,
    /// Carry a body with a link, as the two stand at the start
    #[arg(long, value_name = "BODY=LINK", value_parser = holding)]
    hold: Vec<[String; 2]>,
}

impl RobotOptions {
    fn are_given(&self) -> bool {
        self.robot.is_some() || self.waypoints.is_some() || !self.hold.is_empty()
    }

    fn open(&self, scene: &Scene) -> Result<(Box<dyn Show>, Vec<PathBuf>)> {
        let start = Simulation::start(scene)?;
        let name = robot_name(self.robot.as_deref(), &scene.robots()).map_err(|error| error.within("--robot"))?;
        let robot = with_held(start.world(), Robot::named(start.world(), name)?, name, &self.hold)?;
        let read = self.waypoints.as_ref().map(|file| read_waypoints(file, start.world(), &robot, name)).transpose()?;
        start.warnings().iter().chain(read.iter().flat_map(|it| &it.warnings)).for_each(|warning| warn(warning));
        let waypoints = read.map(|it| it.value).unwrap_or_default();
        let posing = Posing::new(start, (name, robot), self.margin.unwrap_or(0.0), waypoints)?;
        Ok((Box::new(posing), scene.files().into_iter().chain(self.waypoints.clone()).collect()))
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Camera")]
struct Viewpoint {
    /// Where the camera stands, from +x towards +y
    #[arg(long, value_name = "DEGREES", value_parser = finite, allow_negative_numbers = true)]
    azimuth: Option<f64>,
    /// How high the camera stands; 90 looks straight down
    #[arg(long, value_name = "DEGREES", value_parser = finite, allow_negative_numbers = true)]
    elevation: Option<f64>,
    /// How many times closer than it takes to see the whole scene
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = positive)]
    zoom: f64,
    /// The point to look at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    target: Option<Vec3>,
}

/// Writes to standard error, if there is one.
pub fn warn(warning: &str) {
    let _ = writeln!(std::io::stderr(), "warning: {warning}");
}

fn file_name(file: &Path) -> String {
    file.file_name().unwrap_or(file.as_os_str()).to_string_lossy().into_owned()
}

impl Options {
    /// Whether the show is of a search for a touch, so that its end is what there is to see.
    pub fn ends_at_touch(&self) -> bool {
        self.are_meshes() || self.robot.waypoints.is_some()
    }

    fn are_meshes(&self) -> bool {
        !self.files.iter().any(|file| is_scene_file(file))
    }

    pub fn title(&self) -> String {
        self.files.iter().map(|file| file_name(file)).collect::<Vec<_>>().join(", ")
    }

    /// The show, and every file that was read for it.
    pub fn open(&self) -> Result<(Box<dyn Show>, Vec<PathBuf>)> {
        let (show, files) = if self.are_meshes() { self.open_meshes() } else { self.open_scene() }?;
        match &self.overlays.body {
            Some(name) if !show.has_body(name) => Err(Error::input(format!("--body: there is none named \"{name}\""))),
            _ => Ok((show, files)),
        }
    }

    fn open_meshes(&self) -> Result<(Box<dyn Show>, Vec<PathBuf>)> {
        if !self.set.is_empty() {
            return Err(Error::input("--set is for a scene, not for meshes"));
        }
        if self.robot.are_given() {
            return Err(Error::input("--robot, --waypoints and --hold are for a scene or a URDF file, not for meshes"));
        }
        let read = |file: &PathBuf| {
            let mesh = read_mesh(file)?;
            mesh.warnings.iter().for_each(|warning| warn(warning));
            Ok((file_name(file), mesh.value))
        };
        let meshes = self.files.iter().map(read).collect::<Result<_>>()?;
        Ok((Box::new(Meeting::new(meshes, self.depth.unwrap_or(DEFAULT_DEPTH), self.coarse)), self.files.clone()))
    }

    fn open_scene(&self) -> Result<(Box<dyn Show>, Vec<PathBuf>)> {
        let [file] = &self.files[..] else { return Err(Error::input("give one scene, or any number of meshes")) };
        if self.depth.is_some() || self.coarse {
            return Err(Error::input("--depth and --coarse are for meshes; --tree and --level draw a scene's trees"));
        }
        let mut scene = Scene::open(file)?;
        for change in &self.set {
            let unpaired = || Error::input(format!("--set {change}: expected KEY=VALUE"));
            let (key, value) = change.split_once('=').ok_or_else(unpaired)?;
            scene.set(key.trim(), value.trim())?;
        }
        if self.robot.are_given() || is_robot_file(file) {
            return self.robot.open(&scene);
        }
        let playback = Playback::new(&scene)?;
        playback.warnings().iter().for_each(|warning| warn(warning));
        Ok((Box::new(playback), scene.files()))
    }

    /// The speed to play at, for a run that lasts `duration`.
    pub fn speed_for(&self, duration: f64) -> f64 {
        let is_brief = duration > 0.0 && duration < SLOW_MOTION[0];
        self.speed.unwrap_or(if is_brief { duration / SLOW_MOTION[1] } else { 1.0 })
    }

    /// A camera that looks the right way, and has yet to be framed.
    pub fn camera(&self, show: &dyn Show, viewport: Viewport) -> Camera {
        let [azimuth, elevation] = show.angles();
        Camera::new([self.view.azimuth.unwrap_or(azimuth), self.view.elevation.unwrap_or(elevation)], viewport)
    }

    pub fn frame(&self, camera: &mut Camera, sights: &[Aabb]) {
        camera.frame(sights);
        camera.zoom(self.view.zoom);
        camera.target = self.view.target.unwrap_or(camera.target);
    }
}

fn number(text: &str, wanted: &str, allowed: fn(f64) -> bool) -> Result<f64, String> {
    text.trim().parse().ok().filter(|&x: &f64| x.is_finite() && allowed(x)).ok_or_else(|| format!("expected {wanted}"))
}

fn finite(text: &str) -> Result<f64, String> {
    number(text, "a number", |_| true)
}

pub fn positive(text: &str) -> Result<f64, String> {
    number(text, "a number above 0", |x| x > 0.0)
}

pub fn not_negative(text: &str) -> Result<f64, String> {
    number(text, "a number from 0 up", |x| x >= 0.0)
}

fn point(text: &str) -> Result<Vec3, String> {
    let numbers = text.split(',').map(finite).collect::<Result<Vec<_>, _>>()?;
    <[f64; 3]>::try_from(numbers).map(Vec3::from).map_err(|_| "expected three numbers, such as 0,0,1.5".into())
}

fn size(text: &str) -> Result<[u16; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (16..=8192).contains(pixels));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height from 16 to 8192, such as 640x480".into())
}
