//! The two sides of a query: the parts that it searches, and those of the shape that it asks about.

use super::{Nearest, Place, Query, Subject};
use crate::model::Leaf;
use crate::model::Nature;
use crate::tuning::queries::{CROWD, FIRST_LOOKS};
use crate::{Aabb, BodyId, Error, Pose, Shape, Vec3, World};
use carom_geometry::{Frame, Motion};
use carom_narrowphase::pair::Closest;
use smallvec::SmallVec;

/// One part that a query may find, where it is now.
pub(super) struct Target<'a, B> {
    pub body: B,
    pub leaf: &'a Leaf,
    pub pose: Pose,
}

impl<B: Copy> Target<'_, B> {
    /// The place of a point, in the part's own axes, on one of its pieces.
    pub fn place(&self, piece: u32, point: Vec3) -> Place<B> {
        let triangle = self.leaf.geometry.is_mesh().then_some(piece);
        Place { body: self.body, part: self.leaf.part, tile: self.leaf.tile_at(piece, point), triangle }
    }

    /// The axes of a part of a shape that is at `pose`, as this part sees them.
    pub fn view(&self, own: &Leaf, pose: &Pose) -> Frame {
        self.pose.relative(&pose.then(&own.pose)).into()
    }

    /// What users are told of this part's gap to `own`.
    pub fn report(&self, own: &Leaf, Closest { gap, pieces }: Closest) -> Nearest<B> {
        Nearest {
            place: self.place(pieces[0], gap.on_a),
            distance: gap.distance,
            point: self.pose.to_world(gap.on_a),
            normal: self.pose.rotation * gap.normal,
            own_point: self.pose.to_world(gap.on_b),
            own_part: own.part,
        }
    }
}

impl World {
    pub(super) fn target(&self, index: u32) -> Target<'_, BodyId> {
        let collider = self.model.collider(index);
        Target {
            body: self.model.id(collider.body),
            leaf: &self.model.body(collider.body).shape.leaves()[collider.leaf as usize],
            pose: collider.motion(&self.view().trajectory(collider.body).motion).pose_at(self.time()),
        }
    }
}

impl<'a, B: Copy> Query<'a, B> {
    /// Visits, in a fixed order, every part that passes the filter and may meet `bounds`.
    pub(super) fn visit(&self, bounds: &Aabb, mut visit: impl FnMut(&Target<'a, B>)) {
        let passes = |layers: u64, sensor: bool| layers & self.mask != 0 && (self.sensors || !sensor);
        match self.subject {
            Subject::World(world, name) => {
                let mut found = Vec::new();
                world.broadphase.overlapping(bounds, &mut found);
                for index in found {
                    let collider = world.model.collider(index);
                    if passes(collider.layers, collider.nature != Nature::Solid)
                        && !self.left_out.contains(&world.model.id(collider.body))
                    {
                        let Target { body, leaf, pose } = world.target(index);
                        visit(&Target { body: name(body), leaf, pose });
                    }
                }
            }
            Subject::Shape(shape, pose, body) => {
                let leaves = shape.leaves().iter();
                for leaf in leaves.filter(|leaf| passes(leaf.own.layers.unwrap_or(1), leaf.own.sensor == Some(true))) {
                    visit(&Target { body, leaf, pose: pose.then(&leaf.pose) });
                }
            }
        }
    }

    /// Visits each part of a shape that is on `motion` from time 0 to 1, with each part that it may come within
    /// `margin` of.
    pub(super) fn visit_pairs(
        &self,
        parts: &[&Leaf],
        motion: &Motion,
        margin: f64,
        mut visit: impl FnMut(&Target<'a, B>, &Leaf),
    ) {
        parts.iter().for_each(|own| self.visit(&swept(own, motion).grown(margin), |target| visit(target, own)));
    }

    /// The first answer that `search` gives as its reach grows to `limit`.
    pub(super) fn widening<T>(&self, limit: f64, search: impl FnMut(f64) -> Option<T>) -> Option<T> {
        let crowded = matches!(self.subject, Subject::World(world, _) if world.model.colliders.len() > CROWD);
        FIRST_LOOKS.into_iter().filter(|&reach| crowded && reach < limit).chain([limit]).find_map(search)
    }

    /// The parts of a shape that this query asks about.
    pub(super) fn parts_of<'s>(&self, shape: &'s Shape) -> Result<SmallVec<[&'s Leaf; 4]>, Error> {
        refuse_plane(shape)?;
        Ok(shape.leaves().iter().filter(|leaf| self.sensors || leaf.own.sensor != Some(true)).collect())
    }
}

pub(super) fn refuse_plane(shape: &Shape) -> Result<(), Error> {
    if shape.leaves().iter().any(|leaf| leaf.geometry.plane().is_some()) {
        return Err(Error::Invalid("a plane can be searched, but can't be the shape that a query places".into()));
    }
    Ok(())
}

/// A box round all that a part covers while its shape is on a steady `motion` from time 0 to 1.
pub(super) fn swept(own: &Leaf, motion: &Motion) -> Aabb {
    let (center, radius) = own.geometry.sphere();
    let reach = own.pose.to_world(center).norm() + radius;
    let start = own.geometry.bounds().placed(&Pose::new(Vec3::zeros(), motion.rotation).then(&own.pose));
    let (turned, path) = (start.grown(motion.spin.norm() * reach), motion.path_bounds(0.0, 1.0));
    let min = path.min + turned.min.sup(&Vec3::repeat(-reach));
    padded(Aabb { min, max: path.max + turned.max.inf(&Vec3::repeat(reach)) })
}

/// The box, grown by more than the rounding in its corners.
pub(super) fn padded(bounds: Aabb) -> Aabb {
    let rounding = (bounds.min.abs() + bounds.max.abs()) * 1e-14;
    Aabb { min: bounds.min - rounding, max: bounds.max + rounding }
}

/// A limit on a distance, which may be infinite.
pub(super) fn valid_limit(max_distance: f64) -> Result<f64, Error> {
    crate::error::require(max_distance >= 0.0, "max_distance", "zero or more", max_distance)
}
