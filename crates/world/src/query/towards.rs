//! Putting a body as near to a pose as it can get.

use super::cast::approach;
use super::near::measure;
use super::target::{refuse_plane, swept};
use super::{HitKind, Nearest, ShapeHit};
use crate::error::valid_pose;
use crate::model::Nature;
use crate::model::{Pair, Relation, Tolerances};
use crate::state::turn_between;
use crate::tuning::queries::UNSOLVED;
use crate::{BodyId, Error, Kind, Pose, World};
use carom_geometry::Motion;
use carom_narrowphase::convex::Span;

impl World {
    /// Moves a body from where it is towards `pose`, in a straight line and by the shortest turn, and leaves it at the
    /// first thing in its way, which is returned. No time passes, and its velocities stay as they are.
    ///
    /// The ground that it rests on is in its way only if it moves into that. Static bodies stop a body of any kind.
    pub fn move_towards(&mut self, id: BodyId, pose: Pose) -> Result<Option<ShapeHit>, Error> {
        let (body, goal, start) = (self.index(id)?, valid_pose(pose)?, self.body(id)?.state().pose);
        refuse_plane(&self.model.body(body).shape)?;
        let turn = turn_between(&start.rotation, &goal.rotation);
        let hit = self.first_in_way(body, &Motion::steady(start, goal.position - start.position, turn));
        if hit.is_none_or(|hit| hit.fraction > 0.0) {
            self.set_pose(id, hit.map_or(goal, |hit| hit.pose))?;
        }
        Ok(hit)
    }

    fn first_in_way(&self, body: u32, motion: &Motion) -> Option<ShapeHit> {
        let (properties, mut others) = (self.model.body(body), Vec::new());
        let mut first = None::<((HitKind, f64, Nearest), f64)>;
        for (&collider, own) in properties.colliders.iter().zip(properties.shape.leaves()) {
            self.broadphase.overlapping(&swept(own, motion).grown(self.model.box_margin(body)), &mut others);
            for &other in &others {
                let Some(tolerances) = self.tolerances_of_obstacle(self.model.pair(collider, other)) else { continue };
                let (target, rest, slop) = (self.target(other), tolerances.rest(), tolerances.slop());
                // To slide is not to close: the gap has to fall by more than the pair's slop.
                let room = measure(&target, own, &motion.pose_at(0.0), rest).map_or(rest, |found| found.distance);
                let level = (room - slop).max(tolerances.least_gap + slop);
                let span = Span { from: 0.0, until: first.map_or(1.0, |((_, time, _), _)| time), level };
                first = approach(&target, own, motion, span, 0.5 * slop).map(|found| (found, rest)).or(first);
            }
        }
        first.map(|((kind, time, found), rest)| ShapeHit { kind, ..found.backed_off(motion, time, rest) })
    }

    /// The pair's clearances, if one is an obstacle to the other.
    fn tolerances_of_obstacle(&self, pair: Pair) -> Option<Tolerances> {
        let ([a, b], tolerances) = (self.model.both(pair), self.model.tolerances(pair));
        if a.kind == Kind::Dynamic || b.kind == Kind::Dynamic {
            let solid = self.model.relation(pair) == Relation::Solid && !self.state.passing.contains(pair);
            return solid.then_some(tolerances);
        }
        let solid = a.nature == Nature::Solid && b.nature == Nature::Solid;
        (solid && a.body != b.body && a.mask & b.layers != 0 && b.mask & a.layers != 0).then_some(Tolerances {
            allowance: UNSOLVED * tolerances.allowance,
            least_gap: UNSOLVED * tolerances.least_gap,
        })
    }
}
