//! Holds each query against a brute-force twin.
//!
//! The twins use the distances between the items' corners, which need no narrowphase. Corners are the points that
//! touch a volume's sides, so they are where a bound that is too tight shows first.

mod queries;

use carom_geometry::{Pose, TriMesh, Vec3, turn};
use carom_midphase::TreeKind;
use rand::RngExt;
use rand_pcg::Pcg64;

const KINDS: [TreeKind; 4] =
    [TreeKind::Aabb, TreeKind::Obb, TreeKind::Sphere { depth: 1 }, TreeKind::Sphere { depth: 6 }];

fn vector(rng: &mut Pcg64, size: f64) -> Vec3 {
    Vec3::from_fn(|_, _| rng.random_range(-1.0..1.0) * size)
}

fn pose(rng: &mut Pcg64, size: f64) -> Pose {
    Pose::new(vector(rng, size), turn(vector(rng, 3.0)))
}

/// Loose triangles of many sizes round `center`. Some are only a line or a point.
fn soup(rng: &mut Pcg64, count: u32, size: f64, center: Vec3) -> TriMesh {
    let mut vertices = Vec::new();
    for i in 0..count {
        let (at, spread) = (center + vector(rng, size), size * [0.3, 0.05, 1e-3][i as usize % 3]);
        let [a, b, c] = [(); 3].map(|()| at + vector(rng, spread));
        vertices.extend([[a, b, c], [a, b, c], [a, b, c], [a, b, b], [a, a, a]][i as usize % 5]);
    }
    TriMesh::new(vertices, (0..count).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect()).unwrap()
}
