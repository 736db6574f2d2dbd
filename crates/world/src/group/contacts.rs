//! A group's contacts, as the solver takes them.

use super::link::{Build, Laws, Link};
use super::stance::Lineup;
use crate::Vec3;
use crate::cast::{Stage, who_yields};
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
    pub lineup: Lineup<'a>,
    pub laws: &'a Laws,
    pub length: f64,
}

impl Linked<'_> {
    #[inline(always)]
    fn frame(&self, link: &Link, side: usize) -> Frame {
        match self.lineup.side(link, side) {
            Some(stance) => stance.frame,
            None => self.stage.pose(link.pair[side], self.stage.cast.time).into(),
        }
    }

    #[inline(always)]
    fn strength(&self, link: &Link, side: usize) -> u8 {
        self.lineup.strength(link, side).unwrap_or_else(|| self.stage.strength(link.bodies[side]))
    }
}

impl Contacts for Linked<'_> {
    #[inline(always)]
    fn expect(&self, coupling: &Coupling, next: bool) {
        let link = &self.links[coupling.key[0] as usize];
        if !next {
            prefetch(link);
        } else if link.build == Build::Balls {
            self.lineup.stances.get(link.slots[1] as usize).into_iter().for_each(|stance| prefetch(&stance.reach));
        } else {
            link.prefetch_hold();
            let stances = link.slots.iter().filter_map(|&slot| self.lineup.stances.get(slot as usize));
            stances.for_each(|stance| prefetch(&stance.frame));
        }
    }

    #[inline(always)]
    fn describe(&self, coupling: &Coupling, [a, b]: [&Mover; 2]) -> Contact {
        let &Self { stage, links, lineup, laws, length } = self;
        let (link, index) = (&links[coupling.key[0] as usize], coupling.key[1] as usize);
        let (offset, terms) = (b.position - a.position, link.terms);
        let mut points = [Point::default(); 4];
        let normal = if link.build == Build::Balls {
            let normal = offset.try_normalize(0.0).unwrap_or_else(Vec3::z);
            let radius = lineup.side(link, 1).map_or_else(|| stage.model.body(link.bodies[1]).reach, |ball| ball.reach);
            points[0] = Point { arm: normal * -radius, gap: link.clear };
            normal
        } else {
            let (first, second, patch) = (self.frame(link, 0), self.frame(link, 1), &link.holds()[index].patch);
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
            yields: who_yields([self.strength(link, 0), self.strength(link, 1)]),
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
