//! Which closed surfaces are lumps of matter, and which are cavities in them.

use super::crossing::{Member, crossings};
use crate::{Aabb, Triangle, Vec3, kd};

/// One closed surface, whose triangles agree in their winding.
pub(super) struct Shell {
    pub triangles: Vec<Triangle>,
    pub bounds: Aabb,
    /// It is negative if the triangles face inwards.
    pub volume: f64,
}

/// A point of a shell.
struct Probe {
    point: Vec3,
    shell: usize,
    number: usize,
}

/// A shell's outermost corner in each of the six directions of the axes, and the middle of one triangle.
const PROBES: usize = 7;

/// For each shell, how many times it adds matter to the space within it.
///
/// A shell that lies in empty space is a lump, and fills it once. One that lies in matter is a cavity, and takes away
/// all of it, which is twice over where two lumps overlap.
pub(super) fn weights(shells: &[Shell]) -> Vec<i32> {
    let mut weights = vec![1; shells.len()];
    if shells.len() < 2 {
        return weights;
    }
    let of_shell = |(shell, own)| (0..).zip(probes_of(own)).map(move |(number, point)| Probe { point, shell, number });
    let mut probes: Vec<Probe> = shells.iter().enumerate().flat_map(of_shell).collect();
    kd::arrange(&mut probes, &|probe| probe.point);

    // A shell is larger than those within it, so in this order all that surround one come before it.
    let mut order: Vec<usize> = (0..shells.len()).collect();
    order.sort_by(|&a, &b| shells[b].volume.abs().total_cmp(&shells[a].volume.abs()));
    let mut matter_around = vec![0i32; shells.len()];
    for outer in order {
        let around = matter_around[outer];
        weights[outer] = if around > 0 { -around } else { 1i32.saturating_sub(around) };
        for inner in within(shells, outer, &probes) {
            matter_around[inner] = matter_around[inner].saturating_add(weights[outer]);
        }
    }
    weights
}

/// The shells that lie within the shell `outer`.
///
/// All their probes do, which rules out a part that is only sunk into its neighbour. A spoke with both ends sunk in a
/// rim passes that test, so a shell that crosses the outer one is ruled out too, unless it was saved facing the other
/// way: then it is meant as a cavity, and has only broken through a thin wall.
fn within(shells: &[Shell], outer: usize, probes: &[Probe]) -> Vec<usize> {
    let Shell { triangles, bounds, volume } = &shells[outer];
    // For each time that a ray up from a probe crosses the outer shell: the probe, and the way that it crosses.
    let mut hits = Vec::new();
    for triangle in triangles {
        let mut below = Aabb::of(*triangle);
        below.min.z = bounds.min.z;
        kd::visit(probes, &|probe| probe.point, &below, &mut |&Probe { point, shell, number }| {
            if shell != outer && bounds.contains(&shells[shell].bounds) {
                hits.extend(crossing_above(point, triangle).map(|sign| (shell, number, sign)));
            }
        });
    }
    hits.sort_unstable();
    let is_inside = |of_probe: &&[(usize, usize, i32)]| of_probe.iter().map(|hit| hit.2).sum::<i32>() != 0;
    let all_inside = |own: &&[(usize, usize, i32)]| own.chunk_by(|a, b| a.1 == b.1).filter(is_inside).count() == PROBES;
    let mut inners: Vec<usize> = hits.chunk_by(|a, b| a.0 == b.0).filter(all_inside).map(|own| own[0].0).collect();

    let members = |shell: usize| shells[shell].triangles.iter().map(move |triangle| (triangle, shell));
    let facing_alike = inners.iter().copied().filter(|&inner| (shells[inner].volume > 0.0) == (*volume > 0.0));
    let (mut suspects, mut crossed): (Vec<Member>, _) = (facing_alike.flat_map(members).collect(), Vec::new());
    if !suspects.is_empty() {
        crossings(&mut members(outer).collect::<Vec<_>>(), &mut suspects, &mut |shell| crossed.push(shell));
        crossed.sort_unstable();
        inners.retain(|inner| crossed.binary_search(inner).is_err());
    }
    inners
}

fn probes_of(shell: &Shell) -> [Vec3; PROBES] {
    let mut probes = [shell.triangles[0].iter().sum::<Vec3>() / 3.0; PROBES];
    for corner in shell.triangles.iter().flatten() {
        for axis in 0..3 {
            if corner[axis] == shell.bounds.min[axis] {
                probes[axis] = *corner;
            } else if corner[axis] == shell.bounds.max[axis] {
                probes[3 + axis] = *corner;
            }
        }
    }
    probes
}

/// If a ray up from `point` crosses the triangle: 1 if the triangle faces up, and -1 if it faces down.
///
/// An edge's verdict is computed alike for both its triangles, so a ray through an edge or a corner counts once.
fn crossing_above(point: Vec3, &[a, b, c]: &Triangle) -> Option<i32> {
    let passes_right = |p: Vec3, q: Vec3| {
        let (low, high) = if p.y < q.y { (p, q) } else { (q, p) };
        (low.y..high.y).contains(&point.y) && (high - low).xy().perp(&(point - low).xy()) > 0.0
    };
    let normal = (b - a).cross(&(c - a));
    let in_line = passes_right(a, b) ^ passes_right(b, c) ^ passes_right(c, a);
    (in_line && normal.dot(&(a - point)) * normal.z.signum() > 0.0).then_some(normal.z.signum() as i32)
}
