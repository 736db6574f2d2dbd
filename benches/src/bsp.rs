//! The BSP beside the default tree, on a closed mesh.

use crate::meshes::{Cases, Options};
use crate::table::Table;
use crate::timing::{alternate, mean_over};
use anyhow::Result;
use carom_geometry::{TriMesh, Vec3};
use carom_midphase::TreeKind;
use carom_narrowphase::bsp::Bsp;
use carom_narrowphase::mesh::MeshTree;
use std::sync::Arc;

const QUERIES: usize = 50_000;

/// Prints the times, and how many answers the two disagree on.
pub fn run(mesh: &TriMesh, cases: &mut Cases, options: &Options) -> Result<()> {
    let build_tree = || MeshTree::new(mesh.clone(), TreeKind::default());
    let tree = Arc::new(build_tree());
    let Some(bsp) = Bsp::new(tree.clone()) else {
        println!("The mesh is not closed, so it has no BSP.\n");
        return Ok(());
    };
    let mut table = Table::new(&["", "BSP", "default tree", "times faster"]);
    let mut compare = |name: String, contenders| {
        let [ours, theirs] = alternate(options.rounds, contenders);
        table.compare(&name, ours, theirs);
    };
    let builds = [mean_over(&[()], |()| Bsp::new(tree.clone())), mean_over(&[()], |()| build_tree())];
    compare(format!("build ({} nodes)", bsp.node_count()), builds);

    let points: Vec<Vec3> = (0..QUERIES).map(|_| cases.point()).collect();
    let differing = points.iter().filter(|&&point| bsp.contains(point) != tree.contains(point)).count();
    let contenders =
        [mean_over(&points, |&point| bsp.contains(point)), mean_over(&points, |&point| tree.contains(point))];
    compare(format!("point in solid ({differing} answers differ)"), contenders);

    let long: Vec<(Vec3, Vec3)> = (0..QUERIES).map(|_| cases.ray()).collect();
    let short: Vec<(Vec3, Vec3)> = points.iter().zip(&long).map(|(&point, (_, along))| (point, along * 0.01)).collect();
    let ours = |&(from, along): &(Vec3, Vec3)| bsp.trace(from, from + along).map_or(2.0, |hit| hit.time);
    let theirs = |&(from, along): &(Vec3, Vec3)| tree.cast_ray(from, along, 1.0).map_or(2.0, |hit| hit.time);
    for (name, segments) in [("trace 2% of the diagonal", &short), ("trace right through", &long)] {
        let differing = segments.iter().filter(|segment| (ours(segment) - theirs(segment)).abs() > 1e-9).count();
        compare(
            format!("{name} ({differing} answers differ)"),
            [mean_over(segments, ours), mean_over(segments, theirs)],
        );
    }
    println!("{table}");
    Ok(())
}
