//! Moving a shape in a straight line, and along what it meets.
//!
//! A shape stops a small gap short of a surface, but only a piece that it would come a little closer to is in its way.
//! So the next tile or triangle of the floor that it slides on is never met, and there is no seam to catch on.

use super::target::Target;
use super::{Nearest, Query, ShapeHit};
use crate::error::{finite, positive, valid_pose};
use crate::model::Leaf;
use crate::model::default_skin;
use crate::tuning::queries::{GIVE, LEVEL, MOST_PUSHES, MOST_SLIDES, SLIDE_GAP, TIGHT};
use crate::{BodyId, Error, Pose, Shape, Vec3};
use carom_geometry::{Frame, Motion};
use carom_midphase::{Moving, earliest};
use carom_narrowphase::convex::{Gap, Piece, gap};
use carom_narrowphase::pair::Closest;
use smallvec::SmallVec;

/// How far a shape got in a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trace<B = BodyId> {
    /// Where it stopped.
    pub pose: Pose,
    /// What stopped it, if anything did.
    pub hit: Option<ShapeHit<B>>,
    /// The part of the rest of the move that runs along that surface, in metres.
    pub remainder: Vec3,
}

/// Where a shape got to by sliding.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide<B = BodyId> {
    /// Where it stopped.
    pub pose: Pose,
    /// What it met, in order. Each `fraction` is of the whole move.
    pub hits: Vec<ShapeHit<B>>,
}

impl<B> Slide<B> {
    /// What is left of a velocity once it goes into none of the surfaces that were met.
    pub fn clip(&self, velocity: impl Into<Vec3>) -> Vec3 {
        along_all(velocity.into(), &self.hits.iter().map(|hit| hit.normal).collect::<Vec<_>>())
    }
}

/// A shape that is about to be moved.
struct Slider<'q, 's, B> {
    query: &'q Query<'q, B>,
    parts: SmallVec<[&'s Leaf; 4]>,
    gap: f64,
    /// How far it is from everything as it sets off, up to `gap`.
    room: f64,
}

impl<B: Copy> Query<'_, B> {
    /// Moves a shape by `travel`, in metres, until something is in its way, and stops it the [gap](Self::gap) short.
    ///
    /// What it merely slides along or leaves isn't in its way. A shape that starts closer than the gap, or overlaps,
    /// is first moved out if there is room.
    pub fn trace(&self, shape: &Shape, pose: Pose, travel: impl Into<Vec3>) -> Result<Trace<B>, Error> {
        let travel = finite("travel", travel.into())?;
        let (slider, pose) = Slider::new(self, shape, pose)?;
        Ok(match slider.first_hit(pose, travel) {
            Some(hit) => {
                Trace { pose: hit.pose, hit: Some(hit), remainder: along(travel * (1.0 - hit.fraction), hit.normal) }
            }
            None => Trace { pose: shifted(pose, travel), hit: None, remainder: Vec3::zeros() },
        })
    }

    /// As [`Self::trace`], and then on along each surface with what is left of the move, as if there were no friction.
    /// The shape follows a crease between two surfaces, and stops in a corner.
    pub fn move_and_slide(&self, shape: &Shape, pose: Pose, travel: impl Into<Vec3>) -> Result<Slide<B>, Error> {
        let travel = finite("travel", travel.into())?;
        let (slider, mut pose) = Slider::new(self, shape, pose)?;
        let (mut hits, mut normals, mut left) = (Vec::new(), Vec::new(), 1.0);
        while hits.len() < MOST_SLIDES {
            let leg = along_all(travel, &normals) * left;
            let Some(hit) = slider.first_hit(pose, leg) else {
                return Ok(Slide { pose: shifted(pose, leg), hits });
            };
            // The surfaces before are left behind by a real move, and one that is met again has a fresher normal.
            let stayed = leg.norm() * hit.fraction <= slider.gap;
            normals.retain(|normal: &Vec3| stayed && normal.dot(&hit.normal) < 1.0 - 1e-9);
            normals.push(hit.normal);
            (pose, left) = (hit.pose, left * (1.0 - hit.fraction));
            hits.push(ShapeHit { fraction: 1.0 - left, ..hit });
        }
        Ok(Slide { pose, hits })
    }
}

impl<'q, 's, B: Copy> Slider<'q, 's, B> {
    /// Also gives the pose that it sets off from.
    fn new(query: &'q Query<'q, B>, shape: &'s Shape, pose: Pose) -> Result<(Self, Pose), Error> {
        let (parts, start) = (query.parts_of(shape)?, valid_pose(pose)?);
        let usual = || SLIDE_GAP * parts.iter().map(|own| default_skin(&own.geometry)).fold(f64::INFINITY, f64::min);
        let gap = query.gap.map_or_else(|| Ok(usual()), |gap| positive("gap", gap))?;
        let is_surface = parts.iter().any(|own| own.geometry.is_mesh());
        let (mut pose, mut room) = (start, None);
        for _ in 0..MOST_PUSHES {
            let Some(near) = query.nearest_to(&parts, pose, gap * (1.0 - 0.5 * GIVE)) else {
                return Ok((Self { query, parts, gap, room: gap }, pose));
            };
            room.get_or_insert(near.distance);
            // A surface could be pushed right through another, unless it goes less far than the nearest one is.
            let aim = if is_surface { (1.9 * near.distance).clamp(TIGHT * gap, gap) } else { gap };
            pose.position += near.normal * (aim - near.distance);
        }
        Ok((Self { query, parts, gap, room: room.unwrap_or(gap) }, start))
    }

    fn first_hit(&self, pose: Pose, travel: Vec3) -> Option<ShapeHit<B>> {
        let (motion, mut first) = (Motion::steady(pose, travel, Vec3::zeros()), None::<(f64, Nearest<B>)>);
        if travel != Vec3::zeros() {
            self.query.visit_pairs(&self.parts, &motion, self.gap, |target, own| {
                first = self.meet(target, own, &motion, first.map_or(1.0, |first| first.0)).or(first);
            });
        }
        first.map(|(time, found)| found.backed_off(&motion, time, self.gap))
    }

    /// The first piece of a target that is in the way of one part, and when.
    fn meet(&self, target: &Target<B>, own: &Leaf, motion: &Motion, until: f64) -> Option<(f64, Nearest<B>)> {
        let (a, b) = (&target.leaf.geometry, &own.geometry);
        let least = self.gap * if a.is_mesh() && b.is_mesh() { TIGHT } else { -TIGHT };
        let path = Path {
            start: target.view(own, &motion.pose_at(0.0)),
            travel: target.pose.rotation.inverse_transform_vector(&motion.velocity),
            level: (self.room - GIVE * self.gap).max(least),
            precision: 1e-9 * self.gap,
        };
        let mut first = None::<(f64, Closest)>;
        let mut offer = |theirs: &Piece, ours: &Piece, pieces: [u32; 2], until: f64| {
            let (time, gap) = path.arrival(theirs, ours, until)?;
            first = first.filter(|first| first.0 <= time).or(Some((time, Closest { gap, pieces })));
            Some(time)
        };
        if let Some([theirs, ours]) = a.convex_with(b) {
            offer(&theirs, &ours, [0, 0], until);
        } else {
            let still = Moving { tree: a.tree(), motion: &Motion::still(target.pose), turns: false };
            let moving = Moving { tree: b.tree(), motion: &motion.of_part(&own.pose), turns: false };
            earliest(still, moving, 0.0, until, self.gap, |i, j, _, until| {
                offer(&a.piece(i), &b.piece(j), [i, j], until)
            });
        }
        first.map(|(time, closest)| (time, target.report(own, closest)))
    }
}

/// A straight move, in the axes of what may be in its way.
struct Path {
    start: Frame,
    travel: Vec3,
    level: f64,
    precision: f64,
}

impl Path {
    /// When the gap is first at the level or under it, and closing. The gap between convex pieces is convex in time,
    /// so Newton's steps never pass that, and a pair that isn't closing never will.
    fn arrival(&self, theirs: &Piece, ours: &Piece, until: f64) -> Option<(f64, Gap)> {
        const MOST_ROUNDS: usize = 64;
        let (mut time, mut rounds) = (0.0, 0);
        while time <= until {
            let frame = Frame { origin: self.start.origin + self.travel * time, ..self.start };
            let found = gap(theirs, &ours.placed(&frame), None);
            let closing = Some(-found.normal.dot(&self.travel)).filter(|&rate| rate > LEVEL * self.travel.norm())?;
            let next = time + (found.distance - self.level) / closing;
            if found.distance <= self.level + self.precision || next == time || rounds == MOST_ROUNDS {
                return Some((time, found));
            }
            (time, rounds) = (next, rounds + 1);
        }
        None
    }
}

fn shifted(pose: Pose, travel: Vec3) -> Pose {
    Pose { position: pose.position + travel, ..pose }
}

fn along(vector: Vec3, normal: Vec3) -> Vec3 {
    let once = vector - normal * normal.dot(&vector);
    // When little is left, the first pass leaves rounding that is large beside it.
    once - normal * normal.dot(&once)
}

/// The closest vector that goes into none of the planes. It is the vector itself, its part along one plane or along a
/// crease of two, or nothing; and of those that are allowed, the closest is the longest.
fn along_all(vector: Vec3, normals: &[Vec3]) -> Vec3 {
    let planes = normals.iter().map(|&normal| along(vector, normal));
    let pairs = normals.iter().enumerate().flat_map(|(i, a)| normals[..i].iter().map(move |b| a.cross(b)));
    let creases = pairs.filter_map(|crease| crease.try_normalize(1e-9)).map(|crease| crease * crease.dot(&vector));
    let allowed = |each: &Vec3| normals.iter().all(|normal| normal.dot(each) >= -LEVEL * vector.norm());
    let longest = |best: Vec3, each: Vec3| if each.norm_squared() > best.norm_squared() { each } else { best };
    [vector].into_iter().chain(planes).chain(creases).filter(allowed).fold(Vec3::zeros(), longest)
}
