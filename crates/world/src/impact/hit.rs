//! The points at which two colliders meet in an impact, and what is to be made of them.

use crate::contact::{WorldManifold, ball_manifold};
use crate::model::{CombinedMaterial, Pair};
use crate::state::{SupportPlane, View, twist_of};
use crate::tuning::impacts::{CLOSING, LANDS_WITH};
use crate::{Touch, Vec3};
use carom_geometry::{Frame, Motion};
use carom_narrowphase::pair::{Manifold, Manifolds, Proximity, Reach};
use smallvec::{SmallVec, smallvec};

pub(super) struct Hit {
    pub pair: Pair,
    pub bodies: [u32; 2],
    /// Each body as it is just before.
    pub instants: [Motion; 2],
    pub manifolds: SmallVec<[WorldManifold; 1]>,
    /// The fastest speed of approach, which may be below zero, or minus infinity if there are no points.
    pub approach: f64,
    /// The manifold and the point that close fastest.
    pub fastest: (usize, Vec3),
    pub material: CombinedMaterial,
    /// Whether the pair is to stay in contact afterwards.
    pub lasting: bool,
}

impl Hit {
    #[inline]
    pub fn new(view: View, pair: Pair) -> Self {
        let bodies = view.model.bodies_of(pair);
        let instants = [view.instant(bodies[0]), view.instant(bodies[1])];
        let (approach, fastest, material) = (f64::NEG_INFINITY, (0, Vec3::zeros()), CombinedMaterial::default());
        let mut hit = Self {
            pair,
            bodies,
            instants,
            manifolds: manifolds(view, pair),
            approach,
            fastest,
            material,
            lasting: false,
        };
        for (index, manifold) in hit.manifolds.iter().enumerate() {
            for &point in &manifold.points {
                let approach = -hit.velocity(point).dot(&manifold.normal);
                if approach > hit.approach {
                    (hit.approach, hit.fastest) = (approach, (index, point));
                }
            }
        }
        if hit.approach > 0.0 {
            let (normal, point) = (hit.manifolds[hit.fastest.0].normal, hit.fastest.1);
            hit.material = view.model.material(pair, || [hit.approach, hit.velocity(point).cross(&normal).norm()]);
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
        self.material.restitution > 0.0 && self.approach > self.material.bounce_threshold
    }

    /// Whether it is at one point.
    #[inline]
    pub fn is_lone(&self) -> bool {
        self.manifolds.iter().map(|manifold| manifold.points.len()).sum::<usize>() == 1 || self.approach <= 0.0
    }

    /// The plane that one side has landed on.
    #[inline]
    pub fn landing(&self, view: View, side: usize) -> Option<SupportPlane> {
        if side == 1 && self.material.restitution == 0.0 { view.support(self.pair) } else { None }
    }

    /// Leaves out the points that aren't closing. If the rebound closes them, they get an impact of their own.
    pub fn keep_closing(&mut self) {
        let mut manifolds = std::mem::take(&mut self.manifolds);
        for WorldManifold { normal, points, .. } in &mut manifolds {
            points.retain(|point| -self.velocity(*point).dot(normal) > CLOSING * self.approach);
        }
        self.fastest.0 = manifolds[..self.fastest.0].iter().filter(|manifold| !manifold.points.is_empty()).count();
        manifolds.retain(|manifold| !manifold.points.is_empty());
        self.manifolds = manifolds;
    }

    /// At the middle of the manifold that closes fastest.
    #[inline]
    pub fn touch(&self, view: View) -> Option<Touch> {
        let WorldManifold { normal, pieces, points } = self.manifolds.get(self.fastest.0)?;
        Some(view.touch(self.pair, *pieces, points.iter().sum::<Vec3>() / points.len() as f64, *normal))
    }
}

#[inline]
fn manifolds(view: View, pair: Pair) -> SmallVec<[WorldManifold; 1]> {
    let ([a, b], [first, second]) = (view.model.both(pair), view.poses(pair, view.state.time));
    if let (Some(_), Some(radius)) = (a.ball, b.ball) {
        return smallvec![ball_manifold(&[first, second], radius)];
    }
    let (tolerances, b_in_a) = (view.model.tolerances(pair), Frame::from(first.relative(&second)));
    let rest = tolerances.rest();
    let grounds =
        &[first.rotation.inverse_transform_vector(&view.up()), -first.rotation.inverse_transform_vector(&view.up())];
    let (reach, mut found) = (
        Reach {
            near: rest + tolerances.slop(),
            margin: rest + tolerances.slop(),
            drift: Default::default(),
            rest,
            slop: tolerances.slop(),
            warp: None,
            grounds,
            interrupt: &view.state.interrupt,
        },
        Manifolds::new(),
    );
    let least = Proximity::default().measure(&a.geometry, &b.geometry, &b_in_a, &reach, &mut found);
    // Points this much higher than the first to touch land with it.
    let level = least.max(rest) + LANDS_WITH * tolerances.slop();
    let frames = [first, second].map(Frame::from);
    let manifold = |local: &Manifold| {
        let (normal, points) = local.placed(&frames);
        let points: SmallVec<_> = points.iter().filter(|point| point.gap <= level).map(|point| point.on_b).collect();
        (!points.is_empty()).then_some(WorldManifold { normal, pieces: local.pieces, points })
    };
    found.iter().filter_map(manifold).collect()
}
