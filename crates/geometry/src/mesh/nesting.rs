//! Which closed surfaces lie within which.

use crate::{Aabb, Triangle, Vec3};

/// One closed surface.
pub(super) struct Surface {
    pub triangles: Vec<Triangle>,
    pub bounds: Aabb,
}

/// A point of the surface with this index.
type Probe = (Vec3, usize);

const PROBES: usize = 7;

/// For each surface, how many of the others it lies within.
///
/// One lies within another when all its probes do. Its outermost corners are among them, so a part that is only
/// sunk into its neighbour isn't taken for a hollow.
pub(super) fn depths(surfaces: &[Surface]) -> Vec<usize> {
    let mut depths = vec![0; surfaces.len()];
    if surfaces.len() < 2 {
        return depths;
    }
    let mut probes: Vec<Probe> =
        surfaces.iter().enumerate().flat_map(|(index, surface)| probes_of(surface).map(|at| (at, index))).collect();
    arrange(&mut probes, 0);
    let mut crossings = Vec::new();
    for (outer, surface) in surfaces.iter().enumerate() {
        crossings.clear();
        for triangle in &surface.triangles {
            let mut below = Aabb::of(*triangle);
            below.min.z = surface.bounds.min.z;
            visit(&probes, 0, 0, &below, &mut |number, &(point, inner)| {
                if inner != outer && surface.bounds.contains(&surfaces[inner].bounds) && is_under(point, triangle) {
                    crossings.push((inner, number));
                }
            });
        }
        crossings.sort_unstable();
        for of_inner in crossings.chunk_by(|a, b| a.0 == b.0) {
            let inside = of_inner.chunk_by(|a, b| a == b).filter(|of_probe| of_probe.len() % 2 == 1).count();
            depths[of_inner[0].0] += usize::from(inside == PROBES);
        }
    }
    depths
}

fn probes_of(surface: &Surface) -> [Vec3; PROBES] {
    let mut probes = [surface.triangles[0].iter().sum::<Vec3>() / 3.0; PROBES];
    for corner in surface.triangles.iter().flatten() {
        for axis in 0..3 {
            if corner[axis] == surface.bounds.min[axis] {
                probes[axis] = *corner;
            } else if corner[axis] == surface.bounds.max[axis] {
                probes[3 + axis] = *corner;
            }
        }
    }
    probes
}

/// Orders the probes as a k-d tree, in which the middle one of each range splits the rest.
fn arrange(probes: &mut [Probe], axis: usize) {
    if probes.len() > 1 {
        let (low, _, high) = probes.select_nth_unstable_by(probes.len() / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        arrange(low, (axis + 1) % 3);
        arrange(high, (axis + 1) % 3);
    }
}

/// Calls `found` with each probe in `region` and its number, which is `first` for the first of `probes`.
fn visit(probes: &[Probe], first: usize, axis: usize, region: &Aabb, found: &mut impl FnMut(usize, &Probe)) {
    let middle = probes.len() / 2;
    let Some(probe @ &(point, _)) = probes.get(middle) else { return };
    if region.contains(&Aabb { min: point, max: point }) {
        found(first + middle, probe);
    }
    if region.min[axis] <= point[axis] {
        visit(&probes[..middle], first, (axis + 1) % 3, region, found);
    }
    if point[axis] <= region.max[axis] {
        visit(&probes[middle + 1..], first + middle + 1, (axis + 1) % 3, region, found);
    }
}

/// Whether a ray up from `point` crosses the triangle.
///
/// An edge's verdict is computed alike for both its triangles, so a ray through an edge or a corner counts once.
fn is_under(point: Vec3, &[a, b, c]: &Triangle) -> bool {
    let passes_right = |p: Vec3, q: Vec3| {
        let (low, high) = if p.y < q.y { (p, q) } else { (q, p) };
        (low.y..high.y).contains(&point.y) && (high - low).xy().perp(&(point - low).xy()) > 0.0
    };
    let normal = (b - a).cross(&(c - a));
    passes_right(a, b) ^ passes_right(b, c) ^ passes_right(c, a) && normal.dot(&(a - point)) * normal.z.signum() > 0.0
}
