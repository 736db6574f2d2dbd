//! The distance between two copies of a mesh, and rays cast at it, beside parry.

use crate::meshes::{Cases, Options, peer_mesh, peer_pose, peer_vector};
use crate::table::Table;
use crate::timing::{alternate, mean_over, timed};
use anyhow::Result;
use carom_geometry::{Motion, Pose, TriMesh, Vec3};
use carom_midphase::TreeKind;
use carom_narrowphase::mesh::{MeshTree, distance, first_touch};
use parry3d_f64::query::{self, Ray, RayCast};

const POSES: usize = 20;
const RAYS: usize = 50_000;

/// Prints the times, and how many answers the two sides disagree on.
pub fn run(mesh: &TriMesh, cases: &mut Cases, options: &Options) -> Result<()> {
    let (tree, peer, home) = (MeshTree::new(mesh.clone(), TreeKind::default()), peer_mesh(mesh)?, Pose::default());
    let mut table = Table::new(&["", "Carom", "parry", "times faster"]);

    let ours =
        |pose: &Pose| distance(&tree, &home, &tree, pose, f64::INFINITY).map_or(f64::NAN, |found| found.distance);
    let theirs = |pose: &Pose| {
        query::distance(&peer_pose(&home), &peer, &peer_pose(pose), &peer).expect("parry measures meshes").distance
    };
    for (name, share) in [("distance, far apart", 0.0), ("distance, nearly touching", 0.95)] {
        let (mut poses, mut differing, mut spent) = (Vec::new(), 0, 0.0);
        while poses.is_empty() || poses.len() < POSES && spent * f64::from(options.rounds) < options.patience {
            let pass = cases.pass(0.0);
            let touch = first_touch(&tree, &Motion::still(home), &tree, &pass, 0.0, 1.0);
            let pose = pass.pose_at(share * touch.map_or(0.5, |touch| touch.time));
            let (answer, seconds) = timed(|| theirs(&pose));
            differing += usize::from((ours(&pose) - answer).abs() > 1e-6 * mesh.bounds().size().norm());
            spent += seconds;
            poses.push(pose);
        }
        let [ours, theirs] = alternate(options.rounds, [mean_over(&poses, ours), mean_over(&poses, theirs)]);
        table.compare(&format!("{name} ({} poses, {differing} answers differ)", poses.len()), ours, theirs);
    }

    let rays: Vec<(Vec3, Vec3)> = (0..RAYS).map(|_| cases.ray()).collect();
    let ours = |&(origin, along): &(Vec3, Vec3)| tree.cast_ray(origin, along, 1.0).map(|hit| hit.time);
    let theirs = |&(origin, along): &(Vec3, Vec3)| {
        let ray = Ray::new(peer_vector(origin), peer_vector(along));
        peer.cast_local_ray_and_get_normal(&ray, 1.0, false).map(|hit| hit.time_of_impact)
    };
    let differing = rays.iter().filter(|ray| (ours(ray).unwrap_or(2.0) - theirs(ray).unwrap_or(2.0)).abs() > 1e-9);
    let name = format!("ray ({RAYS} rays, {} answers differ)", differing.count());
    let [ours, theirs] = alternate(options.rounds, [mean_over(&rays, ours), mean_over(&rays, theirs)]);
    table.compare(&name, ours, theirs);
    println!("{table}");
    Ok(())
}
