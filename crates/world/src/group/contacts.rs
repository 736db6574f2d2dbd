//! A group's contacts, as the solver takes them.

use super::link::{Build, Laws, Link};
use super::stance::{Couple, Stance};
use crate::Vec3;
use crate::cast::Stage;
use carom_geometry::Frame;
use carom_solver::{Contact, Contacts, Coupling, Mover, Point, prefetch};

/// The fastest that an overlap of slow bodies is undone, in allowances a second. It mustn't grow as substeps shrink, or
/// a jam would shrink them without end.
const PUSH_SPEED: f64 = 50.0;
/// A point that is followed along a straight line, while it turns a quarter of a radian, sinks at under this share of
/// its speed. So fast bodies may be pushed that much faster.
const SINKING: f64 = 0.25;

/// A coupling's key is its link's place, and the contact's place in the link.
pub(super) struct Linked<'a> {
    pub stage: Stage<'a>,
    pub links: &'a [Link],
    pub stances: &'a [Stance],
    pub laws: &'a Laws,
    pub length: f64,
}

impl Contacts for Linked<'_> {
    #[inline(always)]
    fn expect(&self, coupling: &Coupling, next: bool) {
        let link = &self.links[coupling.key[0] as usize];
        if next { link.prefetch(self.stances) } else { prefetch(link) }
    }

    #[inline(always)]
    fn describe(&self, coupling: &Coupling, [a, b]: [&Mover; 2]) -> Contact {
        let &Self { stage, links, stances, laws, length } = self;
        let (link, index) = (&links[coupling.key[0] as usize], coupling.key[1] as usize);
        let (couple, offset, terms) = (Couple::of(link, stances), b.position - a.position, link.terms);
        let mut points = [Point::default(); 4];
        let normal = if link.build == Build::Balls {
            let normal = offset.try_normalize(0.0).unwrap_or_else(Vec3::z);
            let radius = couple.map_or_else(|| stage.model.body(link.bodies[1]).reach, |couple| couple.1.reach);
            points[0] = Point { arm: normal * -radius, gap: link.clear };
            normal
        } else {
            let posed = || stage.poses(link.pair, stage.cast.time).map(Frame::from);
            let ([first, second], patch) =
                (couple.map_or_else(posed, |Couple(a, b)| [a.frame, b.frame]), &link.holds()[index].patch);
            let normal = first.rotate(patch.normal);
            for (point, slot) in patch.points.iter().zip(&mut points) {
                let on_b = second.to_world(point.on_b);
                *slot = Point {
                    arm: on_b - b.position,
                    gap: normal.dot(&(on_b - first.origin)) - point.floor - terms.rest,
                };
            }
            normal
        };
        let arm = points[0].arm;
        let law = link.law(stage.model, laws, || {
            let velocity = b.twist.at(arm) - a.twist.at(arm + offset);
            [-velocity.dot(&normal), velocity.cross(&normal).norm()]
        });
        // A solid ball that is to slow by µ g as it rolls needs a torque of µ (1 + 2/5) R for each newton.
        let radius = if b.anchored { arm + offset } else { arm }.dot(&normal).abs();
        let speed =
            (b.twist.velocity - a.twist.velocity).abs().sum() + (b.twist.spin - a.twist.spin).cross(&arm).abs().sum();
        Contact {
            normal,
            points,
            yields: couple.map_or_else(
                || stage.yields(link.bodies),
                |Couple(a, b)| [a.strength <= b.strength, b.strength <= a.strength],
            ),
            friction: law.friction,
            rolling: 1.4 * law.rolling_friction * radius,
            spinning: law.spinning_friction,
            restitution: law.restitution,
            bounce_threshold: law.bounce_threshold,
            slop: terms.slop(),
            push_speed: PUSH_SPEED * terms.allowance + SINKING * speed,
            warm: link.forces(index).scaled(length),
        }
    }
}
