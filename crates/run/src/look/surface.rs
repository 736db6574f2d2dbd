//! Triangles with normals, ready to draw.

use carom::{Aabb, Vec3};
use carom_geometry::{Mat3, Triangle};
use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

/// Faces that meet at more than about 46 degrees keep a sharp edge.
const CREASE_COSINE: f64 = 0.69;

/// The segments round a ball or a cylinder.
const SEGMENTS: u32 = 40;

static BALL: LazyLock<Arc<Surface>> = LazyLock::new(|| Arc::new(Surface::ball_of(SEGMENTS)));
static CUBE: LazyLock<Arc<Surface>> =
    LazyLock::new(|| Arc::new(Surface::flat(box_triangles(&Aabb::around(Vec3::zeros(), Vec3::repeat(1.0))))));
static CYLINDER: LazyLock<Arc<Surface>> = LazyLock::new(|| {
    let (down, out, up) = ([0.0, -1.0], [1.0, 0.0], [0.0, 1.0]);
    let (low, high) = ([1.0, -1.0], [1.0, 1.0]);
    Arc::new(Surface::lathe(&[[down, down], [low, down], [low, out], [high, out], [high, up], [up, up]], SEGMENTS))
});

/// An indexed list of triangles, anticlockwise from outside.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// Each vertex's position, then its unit normal.
    pub vertices: Vec<[[f32; 3]; 2]>,
    /// Indices into `vertices`.
    pub faces: Vec<[u32; 3]>,
}

impl Surface {
    /// The ball of radius 1 that all spheres share.
    pub fn ball() -> &'static Arc<Self> {
        &BALL
    }

    /// The cube from -1 to 1 that all boxes share.
    pub fn cube() -> &'static Arc<Self> {
        &CUBE
    }

    /// The cylinder of radius 1, from z = -1 to 1, that all cylinders share.
    pub fn cylinder() -> &'static Arc<Self> {
        &CYLINDER
    }

    /// A ball of radius 1 with this many segments round its equator.
    pub fn ball_of(segments: u32) -> Self {
        let rings = segments / 2;
        let angle = |ring: u32| PI * f64::from(ring) / f64::from(rings);
        // Measured from the nearer pole, the radius is exactly zero at both.
        let ring = |ring: u32| (libm::sin(angle(ring.min(rings - ring))), libm::cos(angle(ring)));
        Self::lathe(&(0..=rings).map(ring).map(|(sin, cos)| [[sin, -cos]; 2]).collect::<Vec<_>>(), segments)
    }

    /// Triangles that are shaded smoothly, but for their sharp edges. Those with no area are left out.
    pub fn creased(triangles: impl IntoIterator<Item = Triangle>) -> Self {
        Self::shaded(triangles, CREASE_COSINE)
    }

    /// Triangles whose edges are all sharp.
    pub fn flat(triangles: impl IntoIterator<Item = Triangle>) -> Self {
        Self::shaded(triangles, f64::INFINITY)
    }

    /// How many times `direction` it is from `origin` to the first triangle that way.
    pub fn ray_distance(&self, origin: Vec3, direction: Vec3) -> Option<f64> {
        let hit = |[a, b, c]: Triangle| {
            let solution = Mat3::from_columns(&[b - a, c - a, -direction]).try_inverse()? * (origin - a);
            (solution.min() >= 0.0 && solution.x + solution.y <= 1.0).then_some(solution.z)
        };
        self.triangles().filter_map(hit).min_by(f64::total_cmp)
    }

    /// The box round it.
    pub fn bounds(&self) -> Aabb {
        Aabb::of(self.vertices.iter().map(|[position, _]| Vec3::from(position.map(f64::from))))
    }

    /// The corners of each triangle.
    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.faces.iter().map(|face| face.map(|i| Vec3::from(self.vertices[i as usize][0].map(f64::from))))
    }

    /// Faces share a normal at a corner when the cosine between them is above `crease`.
    fn shaded(triangles: impl IntoIterator<Item = Triangle>, crease: f64) -> Self {
        let key = |point: &Vec3| narrow(point.add_scalar(0.0)).map(f32::to_bits);
        let with_normal = |t: Triangle| Some((t, (t[1] - t[0]).cross(&(t[2] - t[0])).try_normalize(0.0)?));
        let triangles: Vec<_> = triangles.into_iter().filter_map(with_normal).collect();

        // Weighing a face by its angle at a corner makes the normal the same however a polygon was cut up.
        let mut fans: HashMap<_, Vec<(Vec3, f64)>> = HashMap::new();
        for (corners, normal) in &triangles {
            for (i, corner) in corners.iter().enumerate() {
                let angle = (corners[(i + 1) % 3] - corner).angle(&(corners[(i + 2) % 3] - corner));
                fans.entry(key(corner)).or_default().push((*normal, angle));
            }
        }
        let (mut vertices, mut known) = (Vec::new(), HashMap::new());
        let mut vertex = |corner: Vec3, own: &Vec3| {
            let alike = fans[&key(&corner)].iter().filter(|(normal, _)| normal.dot(own) > crease);
            let normal = alike.map(|(normal, angle)| normal * *angle).sum::<Vec3>().try_normalize(0.0).unwrap_or(*own);
            *known.entry([key(&corner), key(&normal)]).or_insert_with(|| {
                vertices.push([narrow(corner), narrow(normal)]);
                vertices.len() as u32 - 1
            })
        };
        let faces = triangles.iter().map(|(corners, normal)| corners.map(|corner| vertex(corner, normal))).collect();
        Self { vertices, faces }
    }

    /// Turns a rising profile about z. Each entry is a point and its normal, as `[radius, z]`.
    fn lathe(profile: &[[[f64; 2]; 2]], segments: u32) -> Self {
        let mut surface = Self::default();
        for entry in profile {
            let turns = (0..segments).map(|step| libm::sincos(TAU * f64::from(step) / f64::from(segments)));
            surface.vertices.extend(turns.map(|(sin, cos)| entry.map(|[r, z]| narrow(Vec3::new(r * cos, r * sin, z)))));
        }
        for (ring, _) in (0..).zip(profile.windows(2)).filter(|(_, pair)| pair[0][0] != pair[1][0]) {
            for step in 0..segments {
                let [a, b] = [step, (step + 1) % segments].map(|step| ring * segments + step);
                surface.faces.extend([[a, b, b + segments], [a, b + segments, a + segments]]);
            }
        }
        surface
    }
}

pub(super) fn box_triangles(bounds: &Aabb) -> impl Iterator<Item = Triangle> + use<> {
    let Aabb { min, max } = *bounds;
    let side = move |axis: usize, sign: f64| {
        let [out, u, v] = [0, 1, 2].map(|i| Vec3::ith((axis + i) % 3, if i == 2 { 1.0 } else { sign }));
        let corner = |signs: Vec3| Vec3::from_fn(|i, _| if signs[i] > 0.0 { max[i] } else { min[i] });
        [[out - u - v, out + u - v, out + u + v], [out - u - v, out + u + v, out - u + v]].map(|face| face.map(corner))
    };
    (0..3).flat_map(move |axis| [side(axis, 1.0), side(axis, -1.0)]).flatten()
}

/// A vector in single precision, as graphics wants it.
pub fn narrow(vector: Vec3) -> [f32; 3] {
    vector.cast::<f32>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_solids_face_outward_and_have_their_volumes() {
        for (surface, exact) in [(Surface::ball(), 4.0 * PI / 3.0), (Surface::cube(), 8.0), (Surface::cylinder(), TAU)]
        {
            let volume: f64 = surface.triangles().map(|[a, b, c]| a.dot(&b.cross(&c)) / 6.0).sum();
            assert!((volume / exact - 1.0).abs() < 0.011, "{volume} for {exact}");
        }
    }

    #[test]
    fn a_cube_stays_sharp_and_a_ball_is_smoothed() {
        assert_eq!(Surface::cube().vertices.len(), 24);
        let ball = Surface::creased(Surface::ball_of(16).triangles());
        assert!(ball.vertices.iter().all(|[p, n]| (0..3).map(|i| p[i] * n[i]).sum::<f32>() > 0.998));
    }

    #[test]
    fn a_ray_meets_the_near_side_of_a_cube() {
        let from = Vec3::new(0.3, -0.2, 5.0);
        assert_eq!(Surface::cube().ray_distance(from, -2.0 * Vec3::z()), Some(2.0));
        assert_eq!(Surface::cube().ray_distance(from, Vec3::z()), None);
    }
}
