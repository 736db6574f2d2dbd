//! What the mesh benchmarks share: their arguments, their random cases, and parry's view of both.

use crate::timing::on_threads;
use anyhow::Result;
use carom_geometry::{Motion, Pose, Quat, TriMesh, Vec3};
use parry3d_f64::math as parry;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// Mesh files
    #[arg(required = true)]
    meshes: Vec<PathBuf>,
    /// How many turns each side takes; the median is shown
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// How long parry's slowest queries may run in all, in seconds. Both sides get the cases that fit
    #[arg(long, default_value_t = 10.0)]
    pub patience: f64,
    /// Chooses the random cases
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Options {
    /// Runs a benchmark on each mesh, centred on its origin, on one thread.
    pub fn for_each_mesh(&self, benchmark: fn(&TriMesh, &mut Cases, &Options) -> Result<()>) -> Result<()> {
        for path in &self.meshes {
            let mesh = carom_mesh_files::read_mesh(path)?.value;
            let centred = mesh.vertices().iter().map(|vertex| vertex - mesh.bounds().center()).collect();
            let mesh = TriMesh::new(centred, mesh.faces().to_vec())?;
            println!("{}, {} triangles\n", path.display(), mesh.faces().len());
            let mut cases = Cases { rng: Pcg64::seed_from_u64(self.seed), size: mesh.bounds().size() };
            on_threads(1, || benchmark(&mesh, &mut cases, self))??;
        }
        Ok(())
    }
}

/// Random cases for a centred mesh.
pub struct Cases {
    rng: Pcg64,
    size: Vec3,
}

impl Cases {
    fn direction(&mut self) -> Vec3 {
        loop {
            let point = Vec3::from_fn(|_, _| self.rng.random_range(-1.0..1.0));
            if (0.1..1.0).contains(&point.norm()) {
                return point.normalize();
            }
        }
    }

    /// A point in the mesh's box.
    pub fn point(&mut self) -> Vec3 {
        self.size.map(|side| side * self.rng.random_range(-0.5..0.5))
    }

    /// An origin outside the mesh's box, and a vector that goes from there through the box and out again.
    pub fn ray(&mut self) -> (Vec3, Vec3) {
        let across = self.direction() * self.size.norm();
        (self.point() - across, across * 2.0)
    }

    /// A second copy that starts clear of the mesh and goes through it in one second, turning by up to this angle.
    pub fn pass(&mut self, most_turn: f64) -> Motion {
        let (heading, diagonal) = (self.direction(), self.size.norm());
        let start = (heading.cross(&self.direction()) * 0.25 - heading * 1.1) * diagonal;
        let rotation = Quat::from_scaled_axis(self.direction() * self.rng.random_range(0.0..std::f64::consts::PI));
        let spin = self.direction() * most_turn * self.rng.random_range(0.0..1.0);
        Motion::steady(Pose::new(start, rotation), heading * 2.2 * diagonal, spin)
    }
}

/// The same vector for parry.
pub fn peer_vector(vector: Vec3) -> parry::Vector {
    parry::Vector::from_array(vector.into())
}

/// The same pose for parry.
pub fn peer_pose(pose: &Pose) -> parry::Pose {
    parry::Pose::from_parts(peer_vector(pose.position), parry::Rotation::from_array(pose.rotation.coords.into()))
}

/// The same mesh for parry, with its tree built.
pub fn peer_mesh(mesh: &TriMesh) -> Result<parry3d_f64::shape::TriMesh> {
    let vertices = mesh.vertices().iter().copied().map(peer_vector).collect();
    Ok(parry3d_f64::shape::TriMesh::new(vertices, mesh.faces().to_vec())?)
}
