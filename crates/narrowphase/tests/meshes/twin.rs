//! Slow answers that share no code with the fast ones.

use carom_geometry::{Pose, TriMesh, Triangle, Vec3};
/// The distance from the origin to the nearest corner, edge or triangle that the points make.
/// or zero if no plane through the nearest of those has them all behind it.
fn hull_distance(points: &[Vec3]) -> f64 {
    let mut nearest = points[0];
    let mut offer = |point: Vec3| nearest = if point.norm() < nearest.norm() { point } else { nearest };
    for (i, &p) in points.iter().enumerate() {
        offer(p);
        for (j, &q) in points[..i].iter().enumerate() {
            offer(p.lerp(&q, (p.dot(&(p - q)) / (q - p).norm_squared()).clamp(0.0, 1.0)));
            for &r in &points[..j] {
                let normal = (q - p).cross(&(r - p));
                let weights = [(q, r), (r, p), (p, q)].map(|(from, to)| from.cross(&(to - from)).dot(&normal));
                if weights.iter().all(|&weight| weight > 0.0) {
                    offer((p * weights[0] + q * weights[1] + r * weights[2]) / weights.iter().sum::<f64>());
                }
            }
        }
    }
    nearest.norm()
}

/// Where the segment from `p` to `q` passes through the inside of the triangle, as a share of its length.
pub fn pierce(p: Vec3, q: Vec3, [a, b, c]: &Triangle) -> Option<f64> {
    let columns = carom_geometry::Mat3::from_columns(&[b - a, c - a, p - q]);
    let scale = columns.column_iter().map(|column| column.norm()).product::<f64>();
    let [u, v, t] = columns.lu().solve(&(p - a)).filter(|_| columns.determinant().abs() > 1e-12 * scale)?.into();
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (0.0..=1.0).contains(&t)).then_some(t)
}

/// The distance between two point sets' hulls, where neither pokes through the other.
pub fn feature_distance(a: &[Vec3], b: &[Vec3]) -> f64 {
    hull_distance(&a.iter().flat_map(|p| b.iter().map(move |q| q - p)).collect::<Vec<_>>())
}

pub fn triangle_distance(a: &Triangle, b: &Triangle) -> f64 {
    let pokes = |a: &Triangle, b: &Triangle| (0..3).any(|i| pierce(a[i], a[(i + 1) % 3], b).is_some());
    if pokes(a, b) || pokes(b, a) { 0.0 } else { feature_distance(a, b) }
}

pub fn placed(mesh: &TriMesh, pose: &Pose) -> Vec<Triangle> {
    mesh.triangles().map(|triangle| triangle.map(|corner| pose.to_world(corner))).collect()
}

pub fn mesh_distance(a: &[Triangle], b: &[Triangle]) -> f64 {
    let reach = |t: &Triangle| (t[1] - t[0]).norm().max((t[2] - t[0]).norm());
    let mut least = f64::INFINITY;
    for (p, q) in a.iter().flat_map(|p| b.iter().map(move |q| (p, q))) {
        if (q[0] - p[0]).norm() - reach(p) - reach(q) < least {
            least = least.min(triangle_distance(p, q));
        }
    }
    least
}
