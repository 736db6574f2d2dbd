//! Slow answers, with no tree and no broadphase.

use carom::{Pose, Shape, ShapeKind, Vec3};
use carom_narrowphase::convex::gap;
use carom_world::internal::geometries;
use std::f64::consts::PI;

/// The least gap of any piece of one shape to any piece of the other.
pub fn least_gap(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose) -> f64 {
    let mut least = f64::INFINITY;
    for ((a, in_a), (b, in_b)) in geometries(a).flat_map(|a| geometries(b).map(move |b| (a, b))) {
        let frame = pose_a.then(&in_a).relative(&pose_b.then(&in_b)).into();
        for placed in (0..b.piece_count()).map(|j| b.piece(j).placed(&frame)) {
            least = (0..a.piece_count()).map(|i| gap(&a.piece(i), &placed, None).distance).fold(least, f64::min);
        }
    }
    least
}

/// From what a shape was made from: a point's distance to it, which is zero in a solid, and whether it is inside.
pub fn probe(shape: &Shape, pose: &Pose, point: Vec3) -> (f64, bool) {
    let p = pose.to_local(point);
    let solid = |distance: f64| (distance.max(0.0), distance <= 0.0);
    let beyond = |x: f64, half: f64| (x.abs() - half).max(0.0);
    let to_box = |p: Vec3, size: Vec3| solid(p.zip_map(&(size * 0.5), beyond).norm());
    let either = |a: (f64, bool), b: (f64, bool)| (a.0.min(b.0), a.1 || b.1);
    match shape.kind() {
        ShapeKind::Sphere { radius, .. } => solid(p.norm() - radius),
        ShapeKind::Cuboid { size, .. } => to_box(p, size),
        ShapeKind::Capsule { radius, length, .. } => solid(p.xy().norm().hypot(beyond(p.z, 0.5 * length)) - radius),
        ShapeKind::Cylinder { radius, length, .. } => {
            solid(beyond(p.xy().norm(), radius).hypot(beyond(p.z, 0.5 * length)))
        }
        ShapeKind::Plane { normal, .. } => solid(normal.dot(&p)),
        ShapeKind::Hull { points: &[a, b, c, d], .. } => {
            let (distance, inside) = to_surface([[a, b, c], [b, a, d], [c, b, d], [a, c, d]].into_iter(), p);
            solid(if inside { 0.0 } else { distance })
        }
        ShapeKind::Mesh { mesh, .. } => to_surface(mesh.triangles(), p),
        ShapeKind::Prism { points, height, .. } => {
            let corner = |i: usize| Vec3::new(points[i % points.len()][0], points[i % points.len()][1], p.z) - p;
            let sides = (0..points.len()).map(|i| (corner(i), corner(i + 1)));
            let angle: f64 = sides.clone().map(|(a, b)| a.cross(&b).z.atan2(a.dot(&b))).sum();
            let across = sides.map(|(a, b)| to_segment(a, b)).fold(f64::INFINITY, f64::min);
            solid(beyond(p.z - 0.5 * height, 0.5 * height).hypot(if angle.abs() > PI { 0.0 } else { across }))
        }
        ShapeKind::Compound { parts, .. } => {
            parts.iter().map(|part| probe(part.shape(), &part.pose(), p)).reduce(either).unwrap()
        }
        ShapeKind::Tiles { map, .. } => {
            let ([rows, columns], size) = (map.dimensions(), Vec3::new(map.size(), map.size(), map.height()));
            let tiles = (0..rows * columns).map(|i| (i / columns, i % columns)).filter(|&(r, c)| map.tile(r, c) != 0);
            let middle = |(r, c)| Vec3::new(c as f64 + 0.5, -(r as f64) - 0.5, 0.5).component_mul(&size);
            tiles.map(|tile| to_box(p - middle(tile), size)).reduce(either).unwrap()
        }
        other => unreachable!("{other:?}"),
    }
}

/// The distance from the origin.
fn to_segment(a: Vec3, b: Vec3) -> f64 {
    a.lerp(&b, (a.dot(&(a - b)) / (a - b).norm_squared()).clamp(0.0, 1.0)).norm()
}

/// Inside is where the triangles fill the whole sphere of directions.
fn to_surface(triangles: impl Iterator<Item = [Vec3; 3]>, point: Vec3) -> (f64, bool) {
    let (mut distance, mut angle) = (f64::INFINITY, 0.0);
    for [a, b, c] in triangles.map(|corners| corners.map(|corner| corner - point)) {
        let (normal, sides) = ((b - a).cross(&(c - a)).normalize(), [(a, b), (b, c), (c, a)]);
        if sides.iter().all(|(from, to)| from.cross(to).dot(&normal) >= 0.0) {
            distance = distance.min(normal.dot(&a).abs());
        }
        distance = sides.iter().map(|&(from, to)| to_segment(from, to)).fold(distance, f64::min);
        let [a, b, c] = [a, b, c].map(|corner| corner.normalize());
        angle += 2.0 * a.dot(&b.cross(&c)).atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a));
    }
    (distance, (angle.abs() - 4.0 * PI).abs() < 1e-6)
}
