//! Rays against a mesh, and points inside one.
//!
//! Corners are sheared so that the ray becomes an axis, as Woop, Benthin and Wald do. A corner gets the same two
//! coordinates in every triangle that has it, and the side of an edge that the ray passes is then decided exactly.
//! So no ray slips between triangles that share an edge or a corner.

use super::MeshTree;
use carom_geometry::{Triangle, Vec3};
use smallvec::SmallVec;

/// Where a ray meets a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// The point is at `origin + time * direction`.
    pub time: f64,
    /// The triangle's unit normal, on the side that the ray came from.
    pub normal: Vec3,
    /// Which triangle was met.
    pub triangle: u32,
}

impl MeshTree {
    /// The first point of `origin + time * direction`, for `time` from 0 to `limit`, on either side of a triangle.
    ///
    /// All is in the mesh's own axes. A ray that lies in a triangle's plane doesn't meet that triangle.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, limit: f64) -> Option<RayHit> {
        self.cast_ray_where(origin, direction, limit, |_| true)
    }

    /// As [`Self::cast_ray`], but the ray goes on through a triangle unless it `stops` at that time.
    #[inline]
    pub(crate) fn cast_ray_where(
        &self,
        origin: Vec3,
        direction: Vec3,
        limit: f64,
        stops: impl Fn(f64) -> bool,
    ) -> Option<RayHit> {
        let ray = Shear::new(origin, direction)?;
        let (mut nearest, mut triangle) = (limit, 0);
        let time = self.tree().along_ray(origin, direction, limit, |index| {
            let corners = ray.view(&self.mesh().triangle(index));
            let areas = areas(&corners);
            let within = areas.iter().all(|&area| area >= 0.0) || areas.iter().all(|&area| area <= 0.0);
            let time = within
                .then(|| depth(&corners, areas))
                .filter(|&time| (0.0..=nearest).contains(&time) && stops(time))?;
            (nearest, triangle) = (time, index);
            Some(time)
        })?;
        let [p, q, r] = self.mesh().triangle(triangle);
        let normal = (q - p).cross(&(r - p)).try_normalize(0.0).unwrap_or_else(|| direction.normalize());
        Some(RayHit { time: time.abs(), normal: if normal.dot(&direction) > 0.0 { -normal } else { normal }, triangle })
    }

    /// Whether a point, in the mesh's own axes, is in its [`Interior`](carom_geometry::Interior). An open mesh has
    /// none. A point on the surface may get either answer.
    pub fn contains(&self, point: Vec3) -> bool {
        let bounds = self.mesh().bounds();
        // The ray leaves by the nearest side of the box.
        let (below, above) = (point - bounds.min, bounds.max - point);
        let (axis, depth_in_box) = below.inf(&above).argmin();
        let direction = Vec3::ith(axis, if below[axis] < above[axis] { -1.0 } else { 1.0 });
        let Some(ray) = Shear::new(point, direction).filter(|_| depth_in_box >= 0.0) else { return false };
        let Some(interior) = self.interior() else { return false };
        let mut crossings = SmallVec::<[(u32, bool); 16]>::new();
        self.tree().along_ray(point, direction, f64::INFINITY, |index| {
            let corners = ray.view(&self.mesh().triangle(index));
            let areas = areas(&corners);
            let side = |i: usize| nudged_side(areas[i], corners[(i + 1) % 3], corners[(i + 2) % 3]);
            if side(0) == side(1) && side(1) == side(2) && depth(&corners, areas) > 0.0 {
                crossings.extend(side(0).map(|anticlockwise| (index, anticlockwise)));
            }
            None
        });
        interior.holds(crossings)
    }
}

/// The map that takes a ray to the z axis, with its time as z.
struct Shear {
    origin: Vec3,
    axes: [usize; 3],
    slopes: Vec3,
}

impl Shear {
    /// `None` if the ray has no direction, or isn't finite.
    #[inline]
    fn new(origin: Vec3, direction: Vec3) -> Option<Self> {
        let z = direction.iamax();
        let axes = [(z + 1) % 3, (z + 2) % 3, z];
        let slopes = Vec3::new(direction[axes[0]], direction[axes[1]], 1.0) / direction[z];
        let finite = origin.iter().chain(&direction).chain(&slopes).all(|x| x.is_finite());
        finite.then_some(Self { origin, axes, slopes })
    }

    #[inline(always)]
    fn view(&self, [p, q, r]: &Triangle) -> Triangle {
        let view = |corner: &Vec3| {
            let (offset, [x, y, z]) = (corner - self.origin, self.axes);
            let along = self.slopes * offset[z];
            Vec3::new(offset[x] - along.x, offset[y] - along.y, along.z)
        };
        [view(p), view(q), view(r)]
    }
}

/// Twice the signed area that the z axis makes with the edge facing each corner. Each sign is exact.
#[inline(always)]
fn areas([p, q, r]: &Triangle) -> [f64; 3] {
    let area = |from: &Vec3, to: &Vec3| {
        let (left, right) = (from.x * to.y, from.y * to.x);
        // Rounding never swaps two products, but it can make them equal. Then what it took off each decides.
        if left != right { left - right } else { from.x.mul_add(to.y, -left) - from.y.mul_add(to.x, -right) }
    };
    [area(q, r), area(r, p), area(p, q)]
}

/// Where the z axis meets the triangle. It is NaN for a triangle seen edge on.
#[inline(always)]
fn depth([p, q, r]: &Triangle, [u, v, w]: [f64; 3]) -> f64 {
    (u * p.z + v * q.z + w * r.z) / (u + v + w)
}

/// The side of an edge that the z axis passes once it is moved to `(e, e²)` for a vanishing `e`. It then meets no edge,
/// so it crosses just one of the triangles that share one.
#[inline(always)]
fn nudged_side(area: f64, from: Vec3, to: Vec3) -> Option<bool> {
    [area, from.y - to.y, to.x - from.x].into_iter().find(|&term| term != 0.0).map(|term| term > 0.0)
}
