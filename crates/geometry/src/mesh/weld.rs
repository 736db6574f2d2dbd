//! Vertices that are one vertex, though they were saved as several.

use crate::tuning::{WELD_CANDIDATES, WELD_DISTANCE};
use crate::{TriMesh, Vec3};

pub(super) type Face = [u32; 3];

/// The faces with each vertex replaced by the first in its place, and how many vertices were replaced.
pub(super) fn equal(mesh: &TriMesh) -> (Vec<Face>, usize) {
    let mut used = vec![false; mesh.vertices().len()];
    mesh.faces().iter().flatten().for_each(|&index| used[index as usize] = true);
    // Adding 0 turns -0 into +0.
    let place = |(vertex, index): (&Vec3, u32)| ([vertex.x, vertex.y, vertex.z].map(|x| (x + 0.0).to_bits()), index);
    let mut places: Vec<_> = mesh.vertices().iter().zip(0..).filter(|(_, i)| used[*i as usize]).map(place).collect();
    places.sort_unstable();
    let (mut first, mut welded) = (vec![0; used.len()], 0);
    for equal in places.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|&(_, index)| first[index as usize] = equal[0].1);
        welded += equal.len() - 1;
    }
    (renumbered(mesh.faces(), &first), welded)
}

/// The same for those of the vertices on a `rim` that differ only by rounding, as where a seam's angle is 0 on one side
/// and 2π on the other.
pub(super) fn close(mesh: &TriMesh, faces: &[Face], rim: impl Iterator<Item = u32>) -> (Vec<Face>, usize) {
    let reach = WELD_DISTANCE * mesh.bounds().size().norm();
    let at = |index: u32| mesh.vertices()[index as usize] - mesh.bounds().min;
    // Sorted along a direction that no model is square to, close vertices are neighbours.
    let slant = Vec3::new(2f64.sqrt(), 3f64.sqrt(), 5f64.sqrt()).normalize();
    let mut rim: Vec<(f64, u32)> = rim.map(|index| (at(index).dot(&slant), index)).collect();
    rim.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    rim.dedup();
    let (mut first, mut kept) = ((0..mesh.vertices().len() as u32).collect::<Vec<_>>(), Vec::<(f64, u32)>::new());
    for &(height, index) in &rim {
        let mut rivals = kept.iter().rev().take(WELD_CANDIDATES).take_while(|rival| height - rival.0 <= reach);
        match rivals.find(|rival| (at(rival.1) - at(index)).norm() <= reach) {
            Some(&(_, twin)) => first[index as usize] = twin,
            None => kept.push((height, index)),
        }
    }
    (renumbered(faces, &first), rim.len() - kept.len())
}

fn renumbered(faces: &[Face], numbers: &[u32]) -> Vec<Face> {
    faces.iter().map(|face| face.map(|index| numbers[index as usize])).collect()
}
