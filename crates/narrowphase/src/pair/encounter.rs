//! Where two pieces of meshes will meet, as they are moving.
//!
//! A speculative contact is a plane that a point may not pass, but the facet that gave the plane ends somewhere. A point
//! that would slide past it, or onto the next, would be stopped by nothing real. That is a ghost collision, and it
//! matters once a substep's travel is many times the gap, as it is in any close fit. So wherever a plane would stop the
//! expected drift, the contact is taken from the pose in which the two really meet.

use super::Reach;
use super::surface::{features, on_first_face};
use crate::convex::{Feature, Gap, Piece, Touching, clip, gap, gap_along};
use crate::tuning::{ENCOUNTER_DEPTH, ENCOUNTER_ROUNDS, FACING, GHOST_TRAVEL, NARROW_FACET, PARALLEL_EDGES};
use carom_geometry::{Frame, Pose, Vec3, turn};
use smallvec::SmallVec;

/// A contact's normal in the first shape's axes, and which shape it turns with.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub normal: Vec3,
    pub on_second: bool,
}

impl Plane {
    #[inline]
    pub fn of(normal: Vec3, features: [Feature; 2]) -> Self {
        Self { normal, on_second: matches!(features[1], Feature::Face(_)) }
    }

    pub fn features(&self) -> [Feature; 2] {
        if self.on_second { [Feature::Vertex, Feature::Face(self.normal)] } else { on_first_face(self.normal) }
    }

    /// The plane once the second shape has been moved by `frame`.
    #[inline]
    fn moved(&self, frame: &Frame) -> Self {
        Self { normal: if self.on_second { frame.rotate(self.normal) } else { self.normal }, ..*self }
    }

    /// A point over this plane, once the second shape has been moved by `frame`.
    #[inline]
    fn carry(&self, point: Touching, frame: &Frame) -> Touching {
        let (on_a, on_b) = (point.on_b - self.normal * point.gap, frame.to_world(point.on_b));
        let normal = self.moved(frame).normal;
        let gap = normal.dot(&(on_b - on_a));
        Touching { on_b: if self.on_second { on_a + normal * gap } else { on_b }, gap }
    }
}

/// A point of each shape, with its direction towards the other.
pub(super) type Places = [(Vec3, Vec3); 2];

/// The contact of two pieces that is to come, with its plane and its points where they are now.
pub(super) struct Encounter {
    pub plane: Plane,
    /// There are none if the pieces pass each other.
    pub points: SmallVec<[Touching; 8]>,
}

/// The expected motion of one mesh against another.
pub(super) struct Drift<'a> {
    reach: &'a Reach<'a>,
    /// All of it, and its inverse.
    whole: [Frame; 2],
}

/// How two flat pieces meet along their normal.
#[derive(Clone, Copy, PartialEq)]
enum Meeting {
    OnFace,
    EdgesCross,
    /// At a corner and an edge, or the like, where the normal turns as soon as they slide.
    AtCorner,
}

impl Meeting {
    fn of(a: &Piece, b: &Piece, normal: Vec3) -> Self {
        match (a.core.facing(normal), b.core.facing(-normal)) {
            (Feature::Face(_), _) | (_, Feature::Face(_)) => Self::OnFace,
            (Feature::Edge(own), Feature::Edge(other)) if own.cross(&other).norm_squared() > PARALLEL_EDGES => {
                Self::EdgesCross
            }
            _ => Self::AtCorner,
        }
    }
}

/// The screw motion that is this share of a drift.
pub(super) fn screw(reach: &Reach, share: f64) -> Frame {
    let [shift, angles] = reach.drift.map(|part| part * share);
    // The series of the exponential of a twist, to the cube of the angle.
    let aside = angles.cross(&shift);
    let origin = shift + aside * (0.5 - angles.norm_squared() / 24.0) + angles.cross(&aside) * (1.0 / 6.0);
    Pose::new(origin, turn(angles)).into()
}

fn inverse(frame: &Frame) -> Frame {
    Frame { basis: frame.basis.transpose(), origin: frame.to_local(Vec3::zeros()) }
}

impl<'a> Drift<'a> {
    /// `None` unless both are meshes, and they may travel far for their gap. A solid may sink in, and so has no such need.
    #[inline]
    pub fn of(reach: &'a Reach<'a>) -> Option<Self> {
        (reach.rest > 0.0 && reach.margin - reach.near >= GHOST_TRAVEL * reach.rest).then(|| {
            let forwards = screw(reach, 1.0);
            Self { reach, whole: [forwards, inverse(&forwards)] }
        })
    }

    /// The gap under which a plane stops a point that is now at `gap`.
    #[inline]
    fn stopping_gap(&self, gap: f64) -> f64 {
        self.reach.rest.min(gap) - self.reach.slop
    }

    /// As [`clip`], but the points that close are taken from where the pieces are over each other at the end. Nothing of
    /// them is closer than `least` so far.
    pub fn clip(&self, [a, b]: [&Piece; 2], plane: Plane, [least, margin]: [f64; 2], mut found: impl FnMut(Touching)) {
        let ([forwards, backwards], stopping, mut any_closes) = (&self.whole, self.stopping_gap(least), false);
        clip(
            a,
            b,
            plane.normal,
            margin,
            |point| if self.closes(plane, point) { any_closes = true } else { found(point) },
        );
        let (last, later) = (b.placed(forwards), plane.moved(forwards));
        if any_closes || gap_along(a, &last, later.normal) < stopping {
            clip(a, &last, later.normal, margin, |point| {
                let now = later.carry(point, backwards);
                if now.gap >= stopping && (any_closes || point.gap < now.gap) {
                    found(now);
                }
            });
        }
    }

    /// The gap along a fixed axis at the end.
    #[inline]
    pub fn last_gap(&self, a: &Piece, b: &Piece, axis: Vec3) -> f64 {
        let forwards = &self.whole[0];
        axis.dot(&forwards.origin) - b.core.height(-forwards.unrotate(axis)) - a.core.height(axis)
    }

    /// The cosine of the angle by which the normal at a point may be out. Its travel then errs by no more than the rest gap.
    #[inline]
    pub fn least_cosine(&self, point: Vec3) -> f64 {
        1.0 - 0.5 * self.reach.rest.powi(2) / (self.whole[0].to_world(point) - point).norm_squared()
    }

    /// Whether a point closes on a plane, and moves so far that it may leave the facet meanwhile.
    #[inline]
    pub fn closes(&self, plane: Plane, point: Touching) -> bool {
        let (Reach { rest, slop, .. }, forwards) = (self.reach, &self.whole[0]);
        (forwards.to_world(point.on_b) - point.on_b).norm_squared() > rest * rest
            && plane.carry(point, forwards).gap < point.gap - slop
    }

    /// The coming contact of two pieces whose closest points, `own`, aren't on a face, unless those will do.
    ///
    /// The pieces are advanced until a face is closest, or they are seen to miss. Corners or edges that are still closest
    /// then give no contact if they are `shadowed`: if either mesh comes closer just beyond its piece.
    pub fn foresee(&self, a: &Piece, b: &Piece, own: &Gap, is_shadowed: &dyn Fn(Places) -> bool) -> Option<Encounter> {
        let (reach, stopping) = (self.reach, self.stopping_gap(own.distance));
        let aim = ENCOUNTER_DEPTH * reach.rest.min(own.distance);
        let (mut found, mut share, mut frame, mut moved) = (*own, 0.0, Frame::IDENTITY, *b);
        for _ in 0..ENCOUNTER_ROUNDS {
            let end = self.last_gap(a, b, found.normal);
            let meeting = || Meeting::of(a, &moved, found.normal);
            if end >= stopping.max(aim) || share > 0.0 && found.distance <= stopping || meeting() == Meeting::OnFace {
                break;
            }
            // The gap along a fixed axis is concave in time, so its chord reaches the aim first.
            let next = share + (1.0 - share) * (found.distance - aim) / (found.distance - end);
            let ahead = screw(reach, next);
            let there = b.placed(&ahead);
            let closer = gap(a, &there, Some(found.normal));
            if closer.distance <= 0.0 {
                break;
            }
            (found, share, frame, moved) = (closer, next, ahead, there);
        }
        let meeting = Meeting::of(a, &moved, found.normal);
        let places = [(found.on_a, found.normal), (frame.to_local(found.on_b), -frame.unrotate(found.normal))];
        if meeting != Meeting::OnFace && is_shadowed(places) {
            return Some(Encounter { plane: Plane { normal: own.normal, on_second: false }, points: SmallVec::new() });
        }
        // Two edges that still cross when they meet are a real contact, and the solver follows their crossing itself.
        let is_as_now = || {
            found.distance <= reach.rest
                && found.normal.dot(&own.normal) > FACING
                && Meeting::of(a, b, own.normal) == meeting
        };
        if share == 0.0 || meeting == Meeting::EdgesCross && is_as_now() {
            return None;
        }
        let (later, backwards) = (Plane::of(found.normal, features(a, &moved, found.normal)), inverse(&frame));
        let closest = later.carry(Touching { on_b: found.on_b, gap: found.distance }, &backwards);
        let (plane, mut points) = (later.moved(&backwards), SmallVec::<[Touching; 8]>::new());
        if meeting != Meeting::OnFace {
            points.push(closest);
        }
        self.clip([a, b], plane, [own.distance, reach.margin], |point| points.push(point));
        // A plane that a point is behind already is that of a face which it passes by.
        points.retain(|point| point.gap >= stopping);
        Some(Encounter { plane, points })
    }

    /// The features with which two pieces meet. A narrow facet that lies flat on a wide one may slide off its own points,
    /// so then the plane is taken to be the wide one's.
    #[inline]
    pub fn features(&self, a: &Piece, b: &Piece, own: &Gap) -> [Feature; 2] {
        let (normal, found) = (own.normal, features(a, b, own.normal));
        let drift = self.whole[0].to_world(own.on_b) - own.on_b;
        let slide = drift - normal * drift.dot(&normal);
        let width = |piece: &Piece| piece.core.height(slide) + piece.core.height(-slide);
        let lies_along = |piece: &Piece, outward: Vec3| match piece.core.facing(outward) {
            Feature::Vertex => false,
            Feature::Edge(edge) => 2.0 * edge.dot(&slide).powi(2) > slide.norm_squared(),
            Feature::Face(_) => true,
        };
        match found {
            _ if slide.norm() <= self.reach.slop => found,
            [_, Feature::Face(_)] if width(a) > NARROW_FACET * width(b) && lies_along(a, normal) => {
                on_first_face(normal)
            }
            [Feature::Face(_), _] if width(b) > NARROW_FACET * width(a) && lies_along(b, -normal) => {
                Plane { normal, on_second: true }.features()
            }
            _ => found,
        }
    }
}
