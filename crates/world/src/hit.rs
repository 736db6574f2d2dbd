//! The points at which two colliders meet in an impact, and what is to be made of them.

use crate::cast::Stage;
use crate::course::twist_of;
use crate::material::Law;
use crate::model::{Pair, Terms};
use crate::{Pose, Touch, Vec3};
use carom_geometry::{Frame, Motion};
use carom_narrowphase::pair::{Patches, Proximity, Reach};
use smallvec::{SmallVec, smallvec};

/// Points with one normal, in world axes.
#[derive(Clone, Debug)]
pub(crate) struct Facet {
    pub normal: Vec3,
    pub pieces: [u32; 2],
    pub points: SmallVec<[Vec3; 4]>,
}

pub(crate) struct Hit {
    pub pair: Pair,
    pub bodies: [u32; 2],
    /// Each body as it is just before.
    pub instants: [Motion; 2],
    pub facets: SmallVec<[Facet; 1]>,
    /// The fastest speed of approach, which may be below zero, or minus infinity if there are no points.
    pub approach: f64,
    /// The facet and the point that close fastest.
    pub fastest: (usize, Vec3),
    pub law: Law,
    /// Whether the pair is to stay in contact afterwards.
    pub lasting: bool,
}

impl Hit {
    #[inline]
    pub fn new(stage: Stage, pair: Pair) -> Self {
        let bodies = stage.model.bodies_of(pair);
        let instants = [stage.instant(bodies[0]), stage.instant(bodies[1])];
        let (approach, fastest, law) = (f64::NEG_INFINITY, (0, Vec3::zeros()), Law::default());
        let mut hit =
            Self { pair, bodies, instants, facets: facets(stage, pair), approach, fastest, law, lasting: false };
        for (index, facet) in hit.facets.iter().enumerate() {
            for &point in &facet.points {
                let approach = -hit.velocity(point).dot(&facet.normal);
                if approach > hit.approach {
                    (hit.approach, hit.fastest) = (approach, (index, point));
                }
            }
        }
        if hit.approach > 0.0 {
            let (normal, point) = (hit.facets[hit.fastest.0].normal, hit.fastest.1);
            hit.law = stage.model.law(pair, || [hit.approach, hit.velocity(point).cross(&normal).norm()]);
        }
        hit
    }

    /// The second body's velocity against the first's at a point.
    #[inline]
    pub fn velocity(&self, point: Vec3) -> Vec3 {
        let [a, b] = &self.instants;
        twist_of(b).at(point - b.position) - twist_of(a).at(point - a.position)
    }

    #[inline]
    pub fn bounces(&self) -> bool {
        self.law.restitution > 0.0 && self.approach > self.law.bounce_threshold
    }

    /// Leaves out the points that aren't closing. If the rebound closes them, they get an impact of their own.
    pub fn keep_closing(&mut self) {
        let mut facets = std::mem::take(&mut self.facets);
        for Facet { normal, points, .. } in &mut facets {
            points.retain(|point| -self.velocity(*point).dot(normal) > 1e-9 * self.approach);
        }
        self.fastest.0 = facets[..self.fastest.0].iter().filter(|facet| !facet.points.is_empty()).count();
        facets.retain(|facet| !facet.points.is_empty());
        self.facets = facets;
    }

    /// At the middle of the facet that closes fastest.
    #[inline]
    pub fn touch(&self, stage: Stage) -> Option<Touch> {
        let Facet { normal, pieces, points } = self.facets.get(self.fastest.0)?;
        Some(stage.touch(self.pair, *pieces, points.iter().sum::<Vec3>() / points.len() as f64, *normal))
    }
}

/// Where a ball meets another, whose radius this is.
#[inline]
pub(crate) fn ball_facet([first, second]: &[Pose; 2], radius: f64) -> Facet {
    let normal = (second.position - first.position).try_normalize(0.0).unwrap_or_else(Vec3::z);
    Facet { normal, pieces: [0; 2], points: smallvec![second.position - normal * radius] }
}

#[inline]
fn facets(stage: Stage, pair: Pair) -> SmallVec<[Facet; 1]> {
    let ([a, b], [first, second]) = (stage.model.both(pair), stage.poses(pair, stage.cast.time));
    if let (Some(_), Some(radius)) = (a.ball, b.ball) {
        return smallvec![ball_facet(&[first, second], radius)];
    }
    let (terms @ Terms { rest, .. }, b_in_a) = (stage.model.terms(pair), Frame::from(first.relative(&second)));
    let grounds =
        &[first.rotation.inverse_transform_vector(&stage.up()), -first.rotation.inverse_transform_vector(&stage.up())];
    let (reach, mut patches) = (
        Reach {
            near: rest + terms.slop(),
            margin: rest + terms.slop(),
            drift: Default::default(),
            rest,
            slop: terms.slop(),
            warp: None,
            grounds,
        },
        Patches::new(),
    );
    let least = Proximity::default().measure(&a.geometry, &b.geometry, &b_in_a, &reach, &mut patches);
    // Points this much higher than the first to touch land with it.
    let level = least.max(rest) + 0.1 * terms.slop();
    let facet = |patch: &carom_narrowphase::pair::Patch| {
        let landed =
            patch.points.iter().filter(|point| patch.normal.dot(&b_in_a.to_world(point.on_b)) - point.floor <= level);
        let points: SmallVec<_> = landed.map(|point| second.to_world(point.on_b)).collect();
        (!points.is_empty()).then(|| Facet { normal: first.rotation * patch.normal, pieces: patch.pieces, points })
    };
    patches.iter().filter_map(facet).collect()
}
