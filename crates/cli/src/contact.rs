//! `carom contact`.

use crate::console;
use crate::options::{Threads, numbers};
use carom_io::Result;
use carom_mesh_files::read_mesh;
use carom_run::{Course, MeshPair, Question};
use clap::Args;
use std::path::PathBuf;

const EXAMPLES: &str = "\
With no position and no velocities, B starts clear of A and moves at it.

Examples:
  carom contact knot.obj gear.obj
  carom contact knot.obj gear.obj --position -2,0,0 --velocity 4,0,0 --angular-velocity 0,0,30
  carom contact housing.stl shaft.stl --scale 0.001 --velocity 0,0,0.05 --from-touch --clearance
  carom contact knot.obj gear.obj --motions motions.csv --json";

/// Move mesh B until it touches mesh A
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Contact {
    /// The mesh that stays where its file puts it: OBJ, STL, PLY, OFF, glTF, 3MF or COLLADA
    a: PathBuf,
    /// The mesh that moves
    b: PathBuf,
    /// Where B's origin starts, in metres
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    position: Option<[f64; 3]>,
    /// How B is turned at the start, as a quaternion
    #[arg(long, value_name = "X,Y,Z,W", value_parser = numbers::<4>, allow_hyphen_values = true)]
    rotation: Option<[f64; 4]>,
    /// B's velocity, in m/s
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    velocity: Option<[f64; 3]>,
    /// B's spin about its origin, in world axes, in rad/s
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    angular_velocity: Option<[f64; 3]>,
    /// For how long B moves
    #[arg(long, value_name = "SECONDS", default_value_t = 1.0, allow_hyphen_values = true)]
    duration: f64,
    /// A CSV file with a motion on each row: x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz
    #[arg(long, value_name = "FILE", conflicts_with_all = ["position", "rotation", "velocity", "angular_velocity"])]
    motions: Option<PathBuf>,
    /// Scale both meshes about their origins: 0.001 for files in millimetres
    #[arg(long, value_name = "FACTOR", allow_hyphen_values = true)]
    scale: Option<f64>,
    /// Scale A, on top of --scale
    #[arg(long, value_name = "FACTOR", allow_hyphen_values = true)]
    scale_a: Option<f64>,
    /// Scale B, on top of --scale
    #[arg(long, value_name = "FACTOR", allow_hyphen_values = true)]
    scale_b: Option<f64>,
    /// Let meshes that start touching part or slide, and hit only where they would cross
    #[arg(long)]
    from_touch: bool,
    /// Say how close a miss comes, and when
    #[arg(long)]
    clearance: bool,
    /// The kind of tree, which changes only the speed [default: obb]
    #[arg(long, value_parser = ["aabb", "obb", "sphere"], ignore_case = true)]
    tree: Option<String>,
    /// With --tree sphere, find the first touch of two leaf spheres at this depth
    #[arg(long, value_name = "N")]
    depth: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Contact {
    pub fn execute(self) -> Result<()> {
        let Self { position, rotation, velocity, angular_velocity, .. } = self;
        let typed = Course { position, rotation, velocity, angular_velocity };
        let courses =
            self.motions.as_ref().map_or(Ok(vec![typed]), |path| Course::read_all(path).map(console::heed))?;
        let Self { depth, scale, from_touch, clearance, .. } = self;
        let (tree, scales) = (self.tree.clone(), [self.scale_a, self.scale_b]);
        let question = Question { tree, depth, scale, scales, from_touch, clearance };
        let report = self.threads.install(|| {
            let (a, b) = rayon::join(|| read_mesh(&self.a), || read_mesh(&self.b));
            let pair = MeshPair::new(console::heed(a?), console::heed(b?), question)?;
            console::watched("motions", |watch| pair.contacts(&courses, self.duration, watch))
        })?;
        console::report(&report, self.json)
    }
}
