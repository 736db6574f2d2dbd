//! Two colliders that are near each other, and the contacts that are held between them.

use crate::cast::Stage;
use crate::hit::Facet;
use crate::material::Law;
use crate::model::{Model, Pair, Relation, Terms};
use crate::{Impact, Pose, Vec3};
use carom_geometry::Frame;
use carom_narrowphase::pair::{Patch, Patches, Point, Proximity, Reach};
use carom_solver::{Contact, Impulses, Mover};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

/// Stands for the slot of a body that isn't a member.
pub(super) const OUTSIDE: u32 = u32::MAX;

/// What the present substep does with a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Role {
    /// Not yet decided.
    Fresh,
    /// Its contacts are solved, and it is guarded.
    Engaged,
    /// Its next meeting is foreseen, as that of two bodies in flight is.
    Watched,
    /// Its outside body is to join the group.
    Summoning,
    /// It is to be dropped.
    Dead,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Link {
    pub pair: Pair,
    pub bodies: [u32; 2],
    /// Each body's number in the solver, which for a member is its slot.
    pub slots: [u32; 2],
    pub terms: Terms,
    /// The smaller of the two colliders'.
    pub foresight: f64,
    /// The gap is at least this at the start of the substep.
    pub clear: f64,
    /// The gap changes by at most this over the substep.
    pub travel: f64,
    /// Sums the versions of the bodies that aren't members. `clear` is void once one has left its course.
    pub stamp: u32,
    /// Its first hold's number in the solver.
    pub coupling: u32,
    pub role: Role,
    pub solid: bool,
    /// Whether the first collider is a plane, whose contacts stay true however far the other slides.
    pub flat: bool,
    /// Whether either has many pieces.
    pub concave: bool,
    pub resists_turning: bool,
    /// Whether it has holds.
    pub near: bool,
    /// Whether they pressed in the last substep, or are undoing an overlap.
    pub loaded: bool,
    /// Whether the guard has refused the substep.
    pub breached: bool,
    /// Whether it has an impact to report.
    pub struck: bool,
    /// Made when the two first come close.
    pub contact: Option<Box<Closeness>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Closeness {
    /// The gap has changed by at most this since the holds were measured.
    pub moved: f64,
    /// They had every point within this gap then.
    pub margin: f64,
    /// How much deeper than its floor a pair that began overlapping may be. It only ever shrinks.
    pub grace: f64,
    /// Whether the guard has added holds, which last for one substep.
    pub insisted: bool,
    /// What the hook made of the contact, if it has been asked.
    pub vetted: Option<Law>,
    pub holds: SmallVec<[Hold; 1]>,
    pub proximity: Proximity,
    /// When the guard found it breached.
    #[serde(skip)]
    pub breach: f64,
    #[serde(skip)]
    pub impact: Option<Box<Impact>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Hold {
    pub patch: Patch,
    /// The last substep's impulses over its length.
    pub forces: Impulses,
}

impl Link {
    pub fn new(model: &Model, pair: Pair) -> Self {
        let ([a, b], law) = (model.both(pair), model.law(pair, || [0.0; 2]));
        Self {
            pair,
            bodies: [a.body, b.body],
            slots: [OUTSIDE; 2],
            terms: model.terms(pair),
            foresight: a.foresight.min(b.foresight),
            clear: f64::NEG_INFINITY,
            travel: 0.0,
            stamp: 0,
            coupling: 0,
            role: Role::Fresh,
            solid: model.relation(pair) == Relation::Solid,
            flat: a.geometry.plane().is_some(),
            concave: a.geometry.piece_count().max(b.geometry.piece_count()) > 1,
            resists_turning: law.rolling_friction > 0.0 || law.spinning_friction > 0.0,
            near: false,
            loaded: false,
            breached: false,
            struck: false,
            contact: None,
        }
    }

    #[inline]
    pub fn holds(&self) -> &[Hold] {
        self.contact.as_ref().filter(|_| self.near).map_or(&[], |contact| &contact.holds)
    }

    /// Takes the last substep's travel off every certificate.
    #[inline]
    pub fn age(&mut self, stamp: u32) {
        let (travel, void) = (std::mem::take(&mut self.travel), std::mem::replace(&mut self.stamp, stamp) != stamp);
        self.clear = if void { f64::NEG_INFINITY } else { self.clear - travel };
        if let Some(contact) = &mut self.contact {
            contact.moved =
                if std::mem::take(&mut contact.insisted) || void { f64::INFINITY } else { contact.moved + travel };
            if void { contact.proximity.forget() } else { contact.proximity.travel(travel) }
        }
    }

    #[inline]
    pub fn let_go(&mut self) {
        if std::mem::take(&mut self.near)
            && let Some(contact) = &mut self.contact
        {
            (contact.vetted, contact.moved, contact.grace, self.loaded) = (None, f64::INFINITY, 0.0, false);
            contact.holds.clear();
        }
    }

    /// Whether the holds still have every point within `margin`, and are still close to the truth.
    #[inline]
    pub fn holds_are_good(&self, margin: f64) -> bool {
        let good = |contact: &Closeness| {
            contact.moved < 0.15 * self.terms.allowance && margin + contact.moved <= contact.margin
        };
        self.contact.as_deref().is_some_and(good)
    }

    /// Finds the holds now, and passes the old ones' forces on to them. They are those within `near`, and those
    /// within `margin` that would come within it in `length` seconds.
    pub fn measure(&mut self, stage: Stage, [near, margin]: [f64; 2], length: f64, grounds: &[Vec3]) {
        let ([a, b], now, motions) = (stage.model.both(self.pair), stage.cast.time, stage.motions(self.pair));
        let [first, second] = [motions[0].pose_at(now), motions[1].pose_at(now)];
        let (terms, b_in_a, mut patches) = (self.terms, Frame::from(first.relative(&second)), Patches::new());
        let local = |vector: &Vec3| first.rotation.inverse_transform_vector(vector);
        let velocity = motions[1].point_velocity(first.position, now) - motions[0].point_velocity(first.position, now);
        let drift = [local(&velocity) * length, local(&(motions[1].spin - motions[0].spin)) * length];
        let grounds: SmallVec<[Vec3; 6]> = grounds.iter().map(local).collect();
        let reach = Reach { near, margin, drift, rest: terms.rest, slop: terms.slop(), grounds: &grounds };
        let contact = self.contact.get_or_insert_default();
        self.clear = contact.proximity.measure(&a.geometry, &b.geometry, &b_in_a, &reach, &mut patches);
        if patches.is_empty() {
            self.let_go();
        } else {
            self.adopt(patches);
        }
        self.contact.iter_mut().for_each(|contact| (contact.moved, contact.margin) = (0.0, near));
    }

    /// [`Self::measure`] for two balls, whose axes don't turn.
    #[inline]
    pub fn measure_balls(&mut self, offset: Vec3, [first, second]: [f64; 2], margin: f64) {
        let distance = offset.norm();
        self.clear = distance - first - second;
        if self.clear > margin {
            return self.let_go();
        }
        let normal = if distance > 0.0 { offset * (1.0 / distance) } else { Vec3::z() };
        let patch = Patch { normal, pieces: [0; 2], points: smallvec![Point { on_b: normal * -second, floor: first }] };
        match self.contact.as_deref_mut() {
            Some(Closeness { holds, grace: 0.0, .. }) if holds.len() == 1 => holds[0].patch = patch,
            _ => self.adopt(smallvec![patch]),
        }
    }

    fn adopt(&mut self, patches: Patches) {
        let (contact, terms) = (self.contact.get_or_insert_default(), self.terms);
        let sunk = (terms.floor() - self.clear + 0.5 * terms.allowance).max(0.0);
        let begins_overlapping = !self.near && self.clear < terms.floor().min(0.0) - 0.05 * terms.allowance;
        contact.grace = if begins_overlapping { sunk } else { contact.grace.min(sunk) };

        let old = std::mem::take(&mut contact.holds);
        contact.holds.extend(patches.into_iter().map(|patch| Hold { patch, forces: Impulses::default() }));
        old.iter().for_each(|hold| hold.bequeath(&mut contact.holds));
        self.near = true;
    }

    /// The pair's coefficients at one hold.
    #[inline]
    pub fn law(&self, model: &Model, speeds: impl FnOnce() -> [f64; 2]) -> Law {
        self.contact.as_ref().and_then(|contact| contact.vetted).unwrap_or_else(|| model.law(self.pair, speeds))
    }

    /// One hold as the solver takes it.
    #[inline]
    pub fn contact(&self, stage: Stage, hold: usize, [a, b]: [&Mover; 2], length: f64) -> Contact {
        let (Hold { patch, forces }, terms) = (&self.holds()[hold], self.terms);
        let [first, second] = stage.poses(self.pair, stage.cast.time);
        let mut contact = Contact { normal: first.rotation * patch.normal, ..Contact::default() };
        let (normal, frame) = (contact.normal, Frame::from(second));
        for (point, slot) in patch.points.iter().zip(&mut contact.points) {
            let on_b = frame.to_world(point.on_b);
            (slot.arm, slot.gap) = (on_b - b.position, normal.dot(&(on_b - first.position)) - point.floor - terms.rest);
        }
        let (arm, offset) = (contact.points[0].arm, b.position - a.position);
        let law = self.law(stage.model, || {
            let velocity = b.twist.at(arm) - a.twist.at(arm + offset);
            [-velocity.dot(&normal), velocity.cross(&normal).norm()]
        });
        // A solid ball that is to slow by µ g as it rolls needs a torque of µ (1 + 2/5) R for each newton.
        let radius = if b.anchored { arm + offset } else { arm }.dot(&normal).abs();
        Contact {
            yields: stage.yields(self.bodies),
            friction: law.friction,
            rolling: 1.4 * law.rolling_friction * radius,
            spinning: law.spinning_friction,
            restitution: law.restitution,
            bounce_threshold: law.bounce_threshold,
            slop: terms.slop(),
            push_speed: terms.allowance * (0.1 / length).max(50.0),
            warm: forces.scaled(length),
            ..contact
        }
    }
}

impl Hold {
    /// Gives each point's force to the nearest heir that faces the same way. Friction goes with the greatest.
    fn bequeath(&self, heirs: &mut [Hold]) {
        let (mut greatest, mut main_heir) = (0.0, None);
        for (point, &force) in self.patch.points.iter().zip(&self.forces.normal).filter(|(_, force)| **force > 0.0) {
            let (mut nearest, mut distance) = (None, f64::INFINITY);
            for (heir, Hold { patch, .. }) in heirs.iter().enumerate() {
                let facing = patch.normal.dot(&self.patch.normal);
                for (index, other) in patch.points.iter().enumerate().filter(|_| facing > 0.9) {
                    let apart = (other.on_b - point.on_b).norm_squared() * (1.0 + 100.0 * (1.0 - facing));
                    if apart < distance {
                        (nearest, distance) = (Some((heir, index)), apart);
                    }
                }
            }
            if let Some((heir, index)) = nearest {
                heirs[heir].forces.normal[index] += force;
                if force > greatest {
                    (greatest, main_heir) = (force, Some(heir));
                }
            }
        }
        if let Some(heir) = main_heir {
            heirs[heir].forces.friction += self.forces.friction;
            heirs[heir].forces.torque += self.forces.torque;
        }
    }

    /// The points whose gap is at most `level`, with the colliders at these poses.
    pub fn facet(&self, [first, second]: &[Pose; 2], level: f64) -> Facet {
        let normal = first.rotation * self.patch.normal;
        let placed = self.patch.points.iter().map(|point| (second.to_world(point.on_b), point.floor));
        let points = placed.filter(|(on_b, floor)| normal.dot(&(on_b - first.position)) - floor <= level);
        Facet { normal, pieces: self.patch.pieces, points: points.map(|(on_b, _)| on_b).collect() }
    }
}
