//! Where a batch's contacts are once their bodies have moved.
//!
//! A contact belongs to the pose, and not to either body: a wheel's lowest point stays under its axle. So what is kept
//! is a pair of features, such as a centre, an edge, a rim or a face, and the normal and the points are derived from
//! them at each use. All is in world axes and relative to the start, which keeps small changes exact in f32.

use crate::batch::{BatchDetail, BlockDetail, Curves, Packed};
use crate::lanes::{Real, Vector, Wide};
use crate::tuning::MAX_NORMAL_TURN;
use fearless_simd::{Simd, SimdBase};

/// How one side's bodies move over the substep.
pub(crate) struct BodyMotion<S: Simd, T: Real> {
    pub shift: Vector<S, T>,
    /// A rotation vector.
    pub turn: Vector<S, T>,
    /// The quaternion of that turn: its vector part, and its scalar part.
    quaternion: (Vector<S, T>, Wide<S, T>),
    /// The changes of velocity and of spin that give this motion.
    pub change: [Vector<S, T>; 2],
}

impl<S: Simd, T: Real> BodyMotion<S, T> {
    #[inline(always)]
    pub fn gather(simd: S, bodies: &[u32; 8], packed: &[Packed<T>]) -> Self {
        let [x, y, z, p, q, r, sine, cosine] = T::gather(simd, |lane| &packed[bodies[lane] as usize].motion[0]);
        let [vx, vy, vz, wx, wy, wz, _, _] = T::gather(simd, |lane| &packed[bodies[lane] as usize].motion[1]);
        let (turn, change) = (Vector([p, q, r]), [Vector([vx, vy, vz]), Vector([wx, wy, wz])]);
        Self { shift: Vector([x, y, z]), turn, quaternion: (turn.times(sine), cosine), change }
    }

    /// What the turn adds to a vector that is fixed in the body.
    #[inline(always)]
    fn swing(&self, vector: Vector<S, T>) -> Vector<S, T> {
        let (axis, cosine) = self.quaternion;
        let lever = axis.cross(vector) * 2.0;
        lever.times(cosine) + axis.cross(lever)
    }
}

/// A batch's contacts at one instant.
pub(crate) struct Placed<S: Simd, T: Real> {
    pub normal: Vector<S, T>,
    /// From the first body's centre to the second's.
    pub offset: Vector<S, T>,
    /// From the second body's centre to each point.
    pub arms: [Vector<S, T>; 4],
    pub gaps: [Wide<S, T>; 4],
}

/// A batch's features, as they are at the start of the substep.
pub(crate) struct Features<'a, S: Simd, T: Real> {
    pub normal: Vector<S, T>,
    pub offset: Vector<S, T>,
    pub detail: &'a BatchDetail<T>,
    pub curves: Option<&'a Curves<T>>,
    pub points: &'a [BlockDetail<T>],
}

/// A batch's [`Curves`] at one instant.
struct PlacedCurves<'a, S: Simd, T: Real> {
    edges: [Vector<S, T>; 2],
    axes: [Vector<S, T>; 2],
    curves: &'a Curves<T>,
}

impl<S: Simd, T: Real> Features<'_, S, T> {
    /// The contacts after the bodies' `motions`, or with none, at the start.
    #[inline(always)]
    pub fn place(&self, simd: S, motions: Option<&[BodyMotion<S, T>; 2]>) -> Placed<S, T> {
        let (detail, zero) = (self.detail, Vector::zero(simd));
        let faces = [T::load(simd, &detail.faces[0]), T::load(simd, &detail.faces[1])];
        let (mut normal, mut offset, mut anchors, mut spans) = (self.normal, self.offset, [zero; 4], [zero; 4]);
        for (index, point) in self.points.iter().enumerate() {
            let (anchor, span) = (Vector::load(simd, &point.anchor), Vector::load(simd, &point.span));
            (anchors[index], spans[index]) = (anchor, span);
            if let Some([a, b]) = motions {
                let swing = b.swing(anchor);
                anchors[index] = anchor + swing;
                spans[index] = span + ((b.shift - a.shift) + (swing - a.swing(anchor - span + self.offset)));
            }
        }
        if let Some([a, b]) = motions {
            offset = offset + (b.shift - a.shift);
            normal = normal + a.swing(normal).times(faces[0]) + b.swing(normal).times(faces[1]);
        }
        let curves = match self.curves {
            Some(curves) => Some(PlacedCurves::new(simd, curves, motions)),
            None => None,
        };
        if detail.has_free_normal {
            normal = normal.when(simd, faces[0] + faces[1], free_normal(simd, normal, spans[0], curves.as_ref()));
        }

        let (on_first, lift) = (T::load(simd, &detail.on_first), normal.times(T::load(simd, &detail.lift)));
        let mut placed = Placed { normal, offset, arms: [zero; 4], gaps: [T::splat(simd, 0.0); 4] };
        let outwards = match &curves {
            Some(curves) if curves.curves.has_cylinder => Some((curves, curves.outwards(simd, normal))),
            _ => None,
        };
        for index in 0..self.points.len() {
            let (mut on_second, mut span) = (anchors[index], spans[index]);
            if let Some((curves, outwards)) = &outwards {
                let [first, second] = curves.rims(simd, outwards, index);
                (on_second, span) = (on_second + second, span + second - first);
            }
            if let (0, Some(curves)) = (index, &curves) {
                on_second = on_second + curves.slide_to_crossing(simd, normal, span);
            }
            placed.arms[index] = on_second - span.times(on_first) + lift;
            placed.gaps[index] = normal.dot(span) - T::load(simd, &detail.reach);
        }
        placed
    }
}

/// The normal where neither side is a face: the direction in which the two features are furthest apart. `span` is that
/// of the first point.
#[inline(always)]
fn free_normal<S: Simd, T: Real>(
    simd: S,
    guess: Vector<S, T>,
    span: Vector<S, T>,
    curves: Option<&PlacedCurves<S, T>>,
) -> Vector<S, T> {
    let mut direction = span;
    if let Some(curves) = curves {
        let [first, second] = curves.edges;
        let (edge, crossing) = (first.when(simd, first.dot(first), second), first.cross(second));
        direction = crossing.times(crossing.dot(guess)).when(simd, crossing.dot(crossing), span.across(edge));
    }
    // Sharp features that overlap have no such direction, and keep the normal that they had.
    let (along, aside) = (direction.dot(guess), direction.across(guess));
    let share = T::splat(simd, 1.0) / along.max(aside.norm() * T::of(1.0 / MAX_NORMAL_TURN));
    (guess + aside.times(share)).when(simd, along, guess).normalize(simd)
}

impl<'a, S: Simd, T: Real> PlacedCurves<'a, S, T> {
    #[inline(always)]
    fn new(simd: S, curves: &'a Curves<T>, motions: Option<&[BodyMotion<S, T>; 2]>) -> Self {
        let mut placed = Self { edges: [Vector::zero(simd); 2], axes: [Vector::zero(simd); 2], curves };
        for side in 0..2 {
            let (edge, axis) = (Vector::load(simd, &curves.edges[side]), Vector::load(simd, &curves.axes[side]));
            (placed.edges[side], placed.axes[side]) = (edge, axis);
            if let Some(motions) = motions {
                placed.edges[side] = edge + motions[side].swing(edge);
                if curves.has_cylinder {
                    placed.axes[side] = axis + motions[side].swing(axis);
                }
            }
        }
        placed
    }

    /// For each side, the unit vector across its cylinder's axis that points most towards the other side.
    #[inline(always)]
    fn outwards(&self, simd: S, normal: Vector<S, T>) -> [Vector<S, T>; 2] {
        [normal.across(self.axes[0]).normalize(simd), -normal.across(self.axes[1]).normalize(simd)]
    }

    /// From each side's anchor of a point to the place on its circle that is nearest to the other side.
    #[inline(always)]
    fn rims(&self, simd: S, outwards: &[Vector<S, T>; 2], point: usize) -> [Vector<S, T>; 2] {
        let radii = &self.curves.radii;
        [outwards[0].times(T::load(simd, &radii[0][point])), outwards[1].times(T::load(simd, &radii[1][point]))]
    }

    /// From a point of the second side's edge to where that crosses the first's. It is zero unless both have edges.
    #[inline(always)]
    fn slide_to_crossing(&self, simd: S, normal: Vector<S, T>, span: Vector<S, T>) -> Vector<S, T> {
        let aside = self.edges[0].cross(normal);
        let rate = self.edges[1].dot(aside);
        self.edges[1].times(-span.dot(aside) / rate).when(simd, rate.abs(), Vector::zero(simd))
    }
}
