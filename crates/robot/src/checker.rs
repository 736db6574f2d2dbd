//! Certain checks of a robot's paths, and its clearance at a pose.

use crate::Robot;
use crate::advance::{Advance, Approach, gap_to_ball};
use crate::chain::{Bounds, Chain, Instant, Segment};
use crate::robot::invalid;
use crate::tuning::{LARGEST_POSITION, ROUNDING, TOUCH};
use carom_geometry::Frame;
use carom_narrowphase::convex::Gap;
use carom_narrowphase::pair::closest;
use carom_world::internal::{SolidPart, may_collide, solid_parts};
use carom_world::{BodyId, Error, Pose, Vec3, World};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Where a robot first meets something on a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathHit {
    /// The share of the segment that is clear, from 0 to 1. It is never late.
    pub time: f64,
    /// One of the robot's links.
    pub a: BodyId,
    /// What that meets, which may be another link.
    pub b: BodyId,
    /// In world axes. With a margin, it is midway between the two.
    pub point: Vec3,
    /// The unit normal, from `a` to `b`.
    pub normal: Vec3,
}

/// Where a robot is closest to something, at one pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// In metres. It is 0 or less if the two touch or cross.
    pub distance: f64,
    /// One of the robot's links.
    pub a: BodyId,
    /// What that is closest to, which may be another link.
    pub b: BodyId,
    /// The closest point of each, in world axes.
    pub points: [Vec3; 2],
    /// The unit normal, from `a` to `b`.
    pub normal: Vec3,
}

/// A robot among a world's other bodies, which stay where they were when this was made. Threads can share it.
///
/// It checks every part that a joint moves against every part that it could collide with in the world.
#[derive(Clone, Debug)]
pub struct PathChecker {
    robot: Robot,
    movers: Vec<Mover>,
}

/// One part of a link, with the parts that it may meet which stand still in the axes of another link or of the world.
#[derive(Clone, Debug)]
struct Mover {
    part: SolidPart,
    seen_from: Option<usize>,
    chain: Chain,
    obstacles: Vec<Obstacle>,
}

#[derive(Clone, Debug)]
struct Obstacle {
    part: SolidPart,
    place: Frame,
    margin: f64,
}

impl Mover {
    /// Its gap to an obstacle, if that is under a limit.
    fn gap_to(&self, obstacle: &Obstacle, instant: &Instant, limit: f64) -> Option<Gap> {
        let (still, moving) = (&obstacle.part.geometry, &self.part.geometry);
        closest(still, moving, &instant.seen_from(&obstacle.place).frame, limit).map(|found| found.gap)
    }

    /// No more than the gap from an obstacle to a ball in the chain's first axes.
    fn gap_of_ball(obstacle: &Obstacle, (center, radius): (Vec3, f64)) -> f64 {
        gap_to_ball(&obstacle.part.geometry, obstacle.place.to_local(center), radius).distance
    }

    /// How much more than the margin also counts as a touch.
    fn slack(&self, obstacle: &Obstacle, bounds: &Bounds) -> f64 {
        let radii = [&self.part, &obstacle.part].map(|part| part.geometry.sphere().1);
        let remoteness = obstacle.place.origin.amax() + bounds.swept.0.amax() + bounds.swept.1;
        TOUCH * radii.into_iter().filter(|radius| radius.is_finite()).fold(0.0, f64::max) + ROUNDING * remoteness
    }
}

impl PathChecker {
    /// A link meets whatever it comes within `margin` metres of.
    ///
    /// Two links that are within the margin of each other in `world` meet only if they touch. A body that the robot holds
    /// isn't checked against the fingers that grip it there, which are those within its skin.
    pub fn new(world: &World, robot: &Robot, margin: f64) -> Result<Self, Error> {
        if !(0.0..=f64::MAX).contains(&margin) {
            return invalid(format!("margin must be a number from 0 up, not {margin}"));
        }
        let bodies = robot.links().iter().map(|&id| world.body(id)).collect::<Result<Vec<_>, _>>()?;
        let links: Vec<Vec<SolidPart>> = bodies.iter().map(|body| solid_parts(body).collect()).collect();
        let placed = |part: SolidPart, pose: Pose| Obstacle { place: pose.then(&part.pose).into(), part, margin };
        let others = world.bodies().filter(|body| !robot.links().contains(&body.id()));
        let scene: Vec<Obstacle> =
            others.flat_map(|body| solid_parts(&body).map(move |part| placed(part, body.state().pose))).collect();
        let positions = robot.positions(world)?;
        let (now, mut movers) = (Segment { from: &positions, to: &positions }, Vec::new());
        let skin = |link: usize| Some(bodies[link].skin()).filter(|skin| skin.is_finite());
        let grip = |link: usize, other: usize| {
            let held = [[link, other], [other, link]].into_iter().find(|&[held, by]| robot.tree.may_grip(by, held));
            held.and_then(|[held, _]| skin(held)).unwrap_or(0.0)
        };

        for (link, part) in
            links.iter().enumerate().flat_map(|(link, parts)| parts.iter().map(move |part| (link, part)))
        {
            for seen_from in [None].into_iter().chain((0..link).map(Some)) {
                let mut obstacles = seen_from.map_or_else(
                    || scene.clone(),
                    |other| links[other].iter().map(|part| placed(part.clone(), Pose::default())).collect(),
                );
                obstacles.retain(|obstacle| may_collide(world, part, &obstacle.part));
                let chain = Chain::between(&robot.tree, seen_from, link, &part.pose);
                let mut mover = Mover { part: part.clone(), seen_from, chain, obstacles: Vec::new() };
                if mover.chain.is_rigid() || obstacles.is_empty() {
                    continue;
                }
                if part.geometry.plane().is_some() {
                    return invalid(format!("{} is a plane, which a robot can't move", bodies[link].name()));
                }
                if let Some(other) = seen_from {
                    let instant = mover.chain.at(now, 0.0);
                    let is_within = |obstacle: &Obstacle, limit: f64| {
                        limit > 0.0 && mover.gap_to(obstacle, &instant, limit).is_some()
                    };
                    obstacles.retain(|obstacle| !is_within(obstacle, grip(link, other)));
                    obstacles.iter_mut().filter(|it| is_within(it, margin)).for_each(|obstacle| obstacle.margin = 0.0);
                }
                mover.obstacles = obstacles;
                movers.push(mover);
            }
        }
        Ok(Self { robot: robot.clone(), movers })
    }

    /// The same checks, but for those of one link against another.
    pub fn without_self_collision(mut self) -> Self {
        self.movers.retain(|mover| mover.seen_from.is_none());
        self
    }

    /// The first touch as the joints go in a straight line from some positions to others. `None` is certain.
    ///
    /// The positions needn't be within the limits.
    pub fn segment(&self, from: &[f64], to: &[f64]) -> Result<Option<PathHit>, Error> {
        let segment = Segment { from: self.robot.checked(from)?, to: self.robot.checked(to)? };
        if let Some(position) = from.iter().chain(to).find(|position| position.abs() > LARGEST_POSITION) {
            return invalid(format!("a position on a path must be within ±{LARGEST_POSITION}, not {position}"));
        }
        let mut joints = Vec::new();
        let bounds = |mover: &Mover| mover.chain.bounds(segment, mover.part.geometry.sphere(), &mut joints);
        let bounds: Vec<Bounds> = self.movers.iter().map(bounds).collect();
        // Each pair, by the time up to which it is known to be apart. The bits of such times are in their order.
        let mut pairs = BinaryHeap::new();
        for (index, (mover, bounds)) in self.movers.iter().zip(&bounds).enumerate() {
            let may_meet = |it: &Obstacle| Mover::gap_of_ball(it, bounds.swept) <= it.margin + mover.slack(it, bounds);
            pairs.extend(
                (0..mover.obstacles.len())
                    .filter(|&at| may_meet(&mover.obstacles[at]))
                    .map(|at| Reverse((0, index, at))),
            );
        }

        let mut last: Option<((u64, usize), Instant)> = None;
        while let Some(Reverse((bits, index, at))) = pairs.pop() {
            let (time, mover, bounds) = (f64::from_bits(bits), &self.movers[index], &bounds[index]);
            let instant = last
                .filter(|last| last.0 == (bits, index))
                .map_or_else(|| mover.chain.at(segment, time), |last| last.1);
            last = Some(((bits, index), instant));
            let obstacle = &mover.obstacles[at];
            let approach = Approach {
                still: &obstacle.part.geometry,
                moving: &mover.part.geometry,
                instant: instant.seen_from(&obstacle.place),
                bounds,
                margin: obstacle.margin,
                slack: mover.slack(obstacle, bounds),
            };
            match approach.advance(1.0 - time) {
                Advance::Apart(step) if time + step > 1.0 || time == 1.0 => {}
                Advance::Apart(step) => pairs.push(Reverse(((time + step).max(time.next_up()).to_bits(), index, at))),
                Advance::Touching(gap) => {
                    let positions: Vec<f64> = from.iter().zip(to).map(|(from, to)| from + (to - from) * time).collect();
                    let Separation { a, b, points: [on_a, on_b], normal, .. } =
                        self.describe(mover, obstacle, &gap, &positions);
                    return Ok(Some(PathHit { time, a, b, point: 0.5 * (on_a + on_b), normal }));
                }
            }
        }
        Ok(None)
    }

    /// The least gap of all the pairs that it checks, whatever the margin is. `None` means that there are no pairs.
    pub fn clearance(&self, positions: &[f64]) -> Result<Option<Separation>, Error> {
        let pose = Segment { from: self.robot.checked(positions)?, to: positions };
        let mut pairs = Vec::new();
        for mover in &self.movers {
            let (instant, (center, radius)) = (mover.chain.at(pose, 0.0), mover.part.geometry.sphere());
            let ball = (instant.frame.to_world(center), radius);
            pairs.extend(
                mover.obstacles.iter().map(|obstacle| (Mover::gap_of_ball(obstacle, ball), mover, obstacle, instant)),
            );
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best: Option<(&Mover, &Obstacle, Gap)> = None;
        for (bound, mover, obstacle, instant) in pairs {
            let least = best.map_or(f64::INFINITY, |(.., gap)| gap.distance);
            if bound > least.max(0.0) {
                break;
            }
            best = mover.gap_to(obstacle, &instant, least).map(|gap| (mover, obstacle, gap)).or(best);
        }
        Ok(best.map(|(mover, obstacle, gap)| self.describe(mover, obstacle, &gap, positions)))
    }

    /// From a gap in the obstacle's axes.
    fn describe(&self, mover: &Mover, obstacle: &Obstacle, gap: &Gap, positions: &[f64]) -> Separation {
        let base = mover.seen_from.map_or(Pose::default(), |link| self.robot.tree.poses(positions)[link]);
        Separation {
            distance: gap.distance,
            a: mover.part.body,
            b: obstacle.part.body,
            points: [gap.on_b, gap.on_a].map(|point| base.to_world(obstacle.place.to_world(point))),
            normal: base.rotation * obstacle.place.rotate(-gap.normal),
        }
    }
}
