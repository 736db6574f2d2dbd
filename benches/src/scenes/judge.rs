//! Overlaps, escapes and open joints, measured from poses alone by parry in f64, the same way for every engine.

use anyhow::{Context, Result};
use carom_trial::{Scene, Shape, State, Wall};
use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::query::contact;
use parry3d_f64::shape::{Cuboid, SharedShape, TriMeshFlags};
use rayon::prelude::*;
use std::collections::HashSet;

/// How well a run kept its bodies apart, and in.
#[derive(Debug, PartialEq)]
pub struct Verdict {
    /// The deepest overlap in any sample, in metres. Bodies that have escaped don't count.
    pub overlap: f64,
    /// How many bodies had their centre outside the arena in some sample.
    pub escapes: usize,
    /// The widest that a joint was open in any sample, in metres.
    pub opening: f64,
}

/// Judges samples of a scene, each with the state of every mover.
pub fn judge(scene: &Scene, samples: &[Vec<State>]) -> Result<Verdict> {
    let forms: Vec<Form> = scene.shapes.iter().map(Form::new).collect::<Result<_>>()?;
    let (walls, mut escaped, mut overlap) = (scene.arena.walls(), vec![false; scene.movers.len()], 0.0_f64);
    let (joined, mut opening) = (scene.joints.iter().map(|joint| (joint.a, joint.b)).collect(), 0.0_f64);
    for sample in samples {
        let mut inside = Vec::new();
        for (index, ((mover, state), escaped)) in scene.movers.iter().zip(sample).zip(&mut escaped).enumerate() {
            *escaped |= scene.arena.has_lost(state.position);
            let form = &forms[mover.shape];
            inside.extend((!*escaped).then(|| Placed { index, form, pose: pose_of(state) * form.tilt }));
        }
        for joint in &scene.joints {
            let anchor = Vector::from(joint.anchor);
            let on = |body: usize| {
                pose_of(&sample[body]).transform_point(anchor - Vector::from(scene.movers[body].position))
            };
            opening = opening.max(on(joint.b).distance(joint.a.map_or(anchor, on)));
        }
        let at_walls = inside.iter().flat_map(|body| walls.iter().map(|wall| body.depth_behind(wall)));
        overlap = at_walls.fold(overlap, f64::max).max(deepest_pair(&inside, &joined)?);
    }
    Ok(Verdict { overlap, escapes: escaped.into_iter().filter(|&escaped| escaped).count(), opening })
}

fn pose_of(state: &State) -> Pose {
    Pose::from_parts(state.position.into(), Rotation::from_array(state.rotation).normalize())
}

fn behind(wall: &Wall, point: Vector) -> f64 {
    -point.dot(wall.normal.into()) - wall.distance
}

/// Bodies that are `joined` pass through each other.
fn deepest_pair(bodies: &[Placed], joined: &HashSet<(Option<usize>, usize)>) -> Result<f64> {
    let collide = |a: usize, b: usize| !joined.contains(&(Some(a), b)) && !joined.contains(&(Some(b), a));
    let mut boxed: Vec<_> = bodies.iter().map(|body| (body.form.shape.compute_aabb(&body.pose), body)).collect();
    boxed.sort_by(|a, b| a.0.mins.x.total_cmp(&b.0.mins.x));
    let deepest = |(place, (bounds, body)): (usize, &(Aabb, &Placed))| {
        let later = boxed[place + 1..].iter().take_while(|(other, _)| other.mins.x <= bounds.maxs.x);
        let mut near = later.filter(|(theirs, other)| bounds.intersects(theirs) && collide(body.index, other.index));
        near.try_fold(0.0, |worst: f64, (_, other)| Ok(worst.max(body.depth_in(other)?)))
    };
    boxed.par_iter().enumerate().map(deepest).try_reduce(|| 0.0, |a, b| Ok(a.max(b)))
}

struct Form {
    shape: SharedShape,
    /// What turns the shape as the scene has it. Parry's cylinders lie along y.
    tilt: Pose,
    /// For a mesh, its vertices and the middles of its edges.
    probes: Vec<Vector>,
}

impl Form {
    fn new(shape: &Shape) -> Result<Self> {
        let vectors = |points: &[[f64; 3]]| points.iter().copied().map(Vector::from).collect::<Vec<_>>();
        let angle = if matches!(shape, Shape::Cylinder(..)) { std::f64::consts::FRAC_PI_2 } else { 0.0 };
        let (tilt, mut probes) = (Pose::from_parts(Vector::ZERO, Rotation::from_rotation_x(angle)), Vec::new());
        let shape = match shape {
            &Shape::Sphere(radius) => SharedShape::ball(radius),
            &Shape::Box(size) => SharedShape::new(Cuboid::new(0.5 * Vector::from(size))),
            &Shape::Capsule(radius, length) => SharedShape::capsule_z(0.5 * length, radius),
            &Shape::Cylinder(radius, length) => SharedShape::cylinder(0.5 * length, radius),
            Shape::Hull(points) => SharedShape::convex_hull(&vectors(points)).context("a hull is flat")?,
            Shape::Mesh(mesh) => {
                let corners = vectors(&mesh.vertices);
                let edges = mesh.faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).filter(|(a, b)| a < b);
                probes.extend(edges.map(|(a, b)| corners[a as usize].midpoint(corners[b as usize])));
                probes.extend(&corners);
                SharedShape::trimesh_with_flags(corners, mesh.faces.clone(), TriMeshFlags::ORIENTED)?
            }
        };
        Ok(Self { shape, tilt, probes })
    }
}

struct Placed<'a> {
    index: usize,
    form: &'a Form,
    pose: Pose,
}

impl Placed<'_> {
    fn probes(&self) -> impl Iterator<Item = Vector> {
        self.form.probes.iter().map(|&probe| self.pose.transform_point(probe))
    }

    fn depth_behind(&self, wall: &Wall) -> f64 {
        let tip = self.form.shape.as_support_map().map(|it| it.support_point(&self.pose, -Vector::from(wall.normal)));
        self.probes().chain(tip).map(|point| behind(wall, point)).fold(0.0, f64::max)
    }

    /// Concave meshes have no cheap penetration depth, so theirs is that of the deepest probe, which is no more.
    fn depth_in(&self, other: &Self) -> Result<f64> {
        if !self.form.probes.is_empty() || !other.form.probes.is_empty() {
            return Ok(self.deepest_of(other.probes()).max(other.deepest_of(self.probes())));
        }
        let touch = contact(&self.pose, &*self.form.shape, &other.pose, &*other.form.shape, 0.0)?;
        Ok(touch.map_or(0.0, |touch| -touch.dist))
    }

    fn deepest_of(&self, points: impl Iterator<Item = Vector>) -> f64 {
        let (shape, bounds) = (&self.form.shape, self.form.shape.compute_local_aabb());
        let local = points.map(|point| self.pose.inverse_transform_point(point));
        let depth = |point: Vector| {
            let nearest = shape.project_local_point(point, false);
            nearest.is_inside.then(|| nearest.point.distance(point))
        };
        local.filter(|&point| bounds.contains_local_point(point)).filter_map(depth).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(name: &str, positions: &[[f64; 3]]) -> Verdict {
        let state = |&position| State { position, rotation: [0.0, 0.0, 0.0, 1.0], velocity: [0.0; 3] };
        judge(&Scene::new(name, 1.0, 0).unwrap(), &[positions.iter().map(state).collect()]).unwrap()
    }

    #[test]
    fn known_overlaps_are_measured() {
        // A ring's section is a decagon with a corner on the equator, and flat at the top and the bottom.
        let ring_height = 0.04 * 72_f64.to_radians().sin();
        let cases = [
            ("spheres", [[0.0, 0.0, 1.0], [0.19, 0.0, 1.0]], 0.01),
            ("gas", [[0.0; 3], [0.0, 9.93, 0.0]], 0.03),
            ("pyramid", [[0.0, 0.0, 0.5], [0.2, 0.1, 1.45]], 0.05),
            ("rings", [[0.0, 0.0, 1.0], [0.0, 0.0, 0.998 + ring_height]], 0.002),
            ("rings", [[0.0, 0.0, 1.0], [0.434, 0.0, 1.0]], 0.004),
        ];
        for (name, positions, depth) in cases {
            let verdict = verdict(name, &positions);
            assert!((verdict.overlap - depth).abs() < 1e-9 && verdict.escapes == 0, "{name}: {verdict:?}");
        }
    }

    #[test]
    fn a_body_behind_a_wall_has_escaped_and_overlaps_nothing() {
        assert_eq!(verdict("gas", &[[0.0; 3], [0.0, 0.0, -10.01]]), Verdict { overlap: 0.0, escapes: 1, opening: 0.0 });
    }

    #[test]
    fn every_scene_starts_clear_at_any_scale() {
        for (name, scale) in carom_trial::SCENES.into_iter().flat_map(|name| [(name, 0.1), (name, 1.0)]) {
            let scene = Scene::new(name, scale, 0).unwrap();
            let start = scene.movers.iter().map(|it| State {
                position: it.position,
                rotation: it.rotation,
                ..State::default()
            });
            let verdict = judge(&scene, &[start.collect()]).unwrap();
            assert!(
                verdict.overlap < 1e-9 && verdict.escapes == 0 && verdict.opening < 1e-12,
                "{name} at {scale}: {verdict:?}"
            );
        }
    }
}
