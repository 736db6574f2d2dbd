//! What one step of a deforming mesh costs.

use crate::meshes::{Cases, Options};
use crate::table::{Table, duration};
use crate::timing::{alternate, mean_over};
use anyhow::Result;
use carom_geometry::{TriMesh, Vec3};
use carom_narrowphase::ccd::DeformingMesh;

/// Prints the times for a mesh that shears a little as it moves, and that a second copy goes through in the step.
pub fn run(mesh: &TriMesh, cases: &mut Cases, options: &Options) -> Result<()> {
    let (rest, pass) = (mesh.vertices(), cases.pass(0.0));
    let sheared: Vec<Vec3> = rest.iter().map(|p| p + Vec3::new(p.y, p.z, p.x) * 0.02).collect();
    let placed = |time| sheared.iter().map(|&p| pass.pose_at(time).to_world(p)).collect::<Vec<_>>();
    let mut cloth = DeformingMesh::new(rest, mesh.faces())?;
    cloth.set_step(rest, &sheared)?;
    let (mut passing, mut spare) = (cloth.clone(), cloth.clone());
    passing.set_step(&placed(0.0), &placed(1.0))?;

    let contenders = [
        mean_over(&[()], |()| DeformingMesh::new(rest, mesh.faces())),
        mean_over(&[()], |()| spare.set_step(rest, &sheared)),
        mean_over(&[()], |()| cloth.first_impact(&passing)),
        mean_over(&[()], |()| cloth.first_self_impact()),
    ];
    let [build, refit, other, own] = alternate(options.rounds, contenders).map(duration);
    let mut table = Table::new(&["", "time", "impact at"]);
    let [with_other, with_itself] = [cloth.first_impact(&passing), cloth.first_self_impact()]
        .map(|found| found.map_or("none".to_string(), |found| format!("{:.3}", found.impact().time())));
    table.row(["new".to_string(), build, String::new()]);
    table.row(["set_step".to_string(), refit, String::new()]);
    table.row(["first_impact".to_string(), other, with_other]);
    table.row(["first_self_impact".to_string(), own, with_itself]);
    println!("{table}");
    Ok(())
}
