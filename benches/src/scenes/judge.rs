//! Overlaps and escapes, measured from poses alone by parry in f64, the same way for every engine.

use anyhow::{Context, Result};
use carom_trial::{Scene, Shape, State, Wall};
use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::query::contact;
use parry3d_f64::shape::{Cuboid, SharedShape, TriMeshFlags};
use rayon::prelude::*;

/// How well a run kept its bodies apart, and in.
#[derive(Debug, PartialEq)]
pub struct Verdict {
    /// The deepest overlap in any sample, in metres. Bodies that have escaped don't count.
    pub overlap: f64,
    /// How many bodies had their centre behind a wall in some sample.
    pub escapes: usize,
}

/// Judges samples of a scene, each with the state of every mover.
pub fn judge(scene: &Scene, samples: &[Vec<State>]) -> Result<Verdict> {
    let forms: Vec<Form> = scene.shapes.iter().map(Form::new).collect::<Result<_>>()?;
    let (walls, mut escaped, mut overlap) = (scene.arena.walls(), vec![false; scene.movers.len()], 0.0_f64);
    for sample in samples {
        let mut inside = Vec::new();
        for ((mover, state), escaped) in scene.movers.iter().zip(sample).zip(&mut escaped) {
            let pose = Pose::from_parts(state.position.into(), Rotation::from_array(state.rotation).normalize());
            *escaped |= walls.iter().any(|wall| behind(wall, pose.translation) > 0.0);
            inside.extend((!*escaped).then_some(Placed { form: &forms[mover.shape], pose }));
        }
        let at_walls = inside.iter().flat_map(|body| walls.iter().map(|wall| body.depth_behind(wall)));
        overlap = at_walls.fold(overlap, f64::max).max(deepest_pair(&inside)?);
    }
    Ok(Verdict { overlap, escapes: escaped.into_iter().filter(|&escaped| escaped).count() })
}

fn behind(wall: &Wall, point: Vector) -> f64 {
    -point.dot(wall.normal.into()) - wall.distance
}

fn deepest_pair(bodies: &[Placed]) -> Result<f64> {
    let mut boxed: Vec<_> = bodies.iter().map(|body| (body.form.shape.compute_aabb(&body.pose), body)).collect();
    boxed.sort_by(|a, b| a.0.mins.x.total_cmp(&b.0.mins.x));
    let deepest = |(place, (bounds, body)): (usize, &(Aabb, &Placed))| {
        let later = boxed[place + 1..].iter().take_while(|(other, _)| other.mins.x <= bounds.maxs.x);
        let mut near = later.filter(|(other, _)| bounds.intersects(other));
        near.try_fold(0.0, |worst: f64, (_, other)| Ok(worst.max(body.depth_in(other)?)))
    };
    boxed.par_iter().enumerate().map(deepest).try_reduce(|| 0.0, |a, b| Ok(a.max(b)))
}

struct Form {
    shape: SharedShape,
    /// For a mesh, its vertices and the middles of its edges.
    probes: Vec<Vector>,
}

impl Form {
    fn new(shape: &Shape) -> Result<Self> {
        let vectors = |points: &[[f64; 3]]| points.iter().copied().map(Vector::from).collect::<Vec<_>>();
        let mut probes = Vec::new();
        let shape = match shape {
            &Shape::Sphere(radius) => SharedShape::ball(radius),
            &Shape::Cube(side) => SharedShape::new(Cuboid::new(Vector::splat(0.5 * side))),
            Shape::Hull(points) => SharedShape::convex_hull(&vectors(points)).context("a hull is flat")?,
            Shape::Mesh(mesh) => {
                let corners = vectors(&mesh.vertices);
                let edges = mesh.faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).filter(|(a, b)| a < b);
                probes.extend(edges.map(|(a, b)| corners[a as usize].midpoint(corners[b as usize])));
                probes.extend(&corners);
                SharedShape::trimesh_with_flags(corners, mesh.faces.clone(), TriMeshFlags::ORIENTED)?
            }
        };
        Ok(Self { shape, probes })
    }
}

struct Placed<'a> {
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
        assert_eq!(verdict("gas", &[[0.0; 3], [0.0, 0.0, -10.01]]), Verdict { overlap: 0.0, escapes: 1 });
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
            assert!(verdict.overlap < 1e-9 && verdict.escapes == 0, "{name} at {scale}: {verdict:?}");
        }
    }
}
