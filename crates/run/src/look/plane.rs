//! A plane is drawn as a square near the scene, less what is behind the static planes, so that walls meet at corners.

use super::{Surface, bounds_at};
use carom::{Aabb, BodyRef, Kind, Pose, Quat, ShapeKind, Vec3, World};
use carom_geometry::{Mat3, perpendiculars};
use std::sync::Arc;

pub(super) struct Planes {
    /// A point on each static plane, and its normal.
    walls: Vec<[Vec3; 2]>,
    middle: Vec3,
    reach: f64,
}

/// A point on the body and its normal, if it is a static plane that things can't pass.
fn wall(body: &BodyRef) -> Option<[Vec3; 2]> {
    let (ShapeKind::Plane { normal, .. }, pose) = (body.shape().kind(), body.state().pose) else { return None };
    (body.kind() == Kind::Static && !body.is_sensor()).then(|| [pose.position, pose.rotation * normal])
}

/// The box round the world's finite bodies that aren't sensors, and round the nearest point to them on each wall.
pub fn stage(world: &World) -> Aabb {
    let solid = world.bodies().filter(|body| !body.is_sensor());
    let bodies = solid.filter_map(|body| bounds_at(&body, &body.state().pose)).reduce(|all, each| all.union(&each));
    let bodies = bodies.unwrap_or(Aabb::around(Vec3::zeros(), Vec3::repeat(0.5)));
    bodies.union(&Aabb::of(feet(world, bodies.center())))
}

/// The nearest point to `point` on each wall.
pub fn feet(world: &World, point: Vec3) -> impl Iterator<Item = Vec3> {
    let foot = move |[on_wall, normal]: [Vec3; 2]| point - normal * normal.dot(&(point - on_wall));
    world.bodies().filter_map(|body| wall(&body)).map(foot)
}

impl Planes {
    pub fn of(world: &World, reach: f64) -> Self {
        let (stage, walls) = (stage(world), world.bodies().filter_map(|body| wall(&body)).collect());
        Self { walls, middle: stage.center(), reach: reach * stage.size().norm() }
    }

    /// The surface of a plane that is placed at `pose`, with its own pose and scale in the plane's axes.
    pub fn patch(&self, pose: &Pose, normal: Vec3) -> (Arc<Surface>, Pose, Vec3) {
        let [u, v] = perpendiculars(normal);
        let rotation = nalgebra::Rotation3::from_matrix_unchecked(Mat3::from_columns(&[u, v, normal]));
        let upright = Pose::new(Vec3::zeros(), Quat::from_rotation_matrix(&rotation));
        let placed = pose.then(&upright);
        let middle = placed.to_local(self.middle).xy().push(0.0);
        let square = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        let mut polygon: Vec<Vec3> = square.map(|[x, y]| middle + Vec3::new(x, y, 0.0) * self.reach).into();
        for [point, normal] in &self.walls {
            // The margin keeps a plane from cutting itself away by rounding.
            polygon = clipped(&polygon, |corner| normal.dot(&(placed.to_world(corner) - point)) + 1e-9 * self.reach);
        }
        let fan = (2..polygon.len()).map(|i| [polygon[0], polygon[i - 1], polygon[i]]);
        (Arc::new(Surface::flat(fan)), upright, Vec3::repeat(1.0))
    }
}

/// The part of a convex polygon where a linear function isn't negative.
fn clipped(polygon: &[Vec3], height: impl Fn(Vec3) -> f64) -> Vec<Vec3> {
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let kept = edges.flat_map(|(&from, &to)| {
        let (start, end) = (height(from), height(to));
        [(start >= 0.0).then_some(from), (start * end < 0.0).then(|| from.lerp(&to, start / (start - end)))]
    });
    kept.flatten().collect()
}
