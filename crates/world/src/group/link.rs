//! Two colliders that are near each other, and the contacts that are held between them.

use super::patches::{Closeness, Hold};
use super::stance::{Couple, Lineup, Standing};
use crate::Vec3;
use crate::cast::Stage;
use crate::hit::{Facet, ball_facet};
use crate::material::Law;
use crate::model::{Model, Pair, Relation, Terms};
use carom_narrowphase::pair::{Patches, Proximity, Reach};
use carom_solver::{Impulses, prefetch};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

/// Stands for the slot of a body that isn't a member.
pub(super) const OUTSIDE: u32 = u32::MAX;

/// Normals along which either body of a link may be standing on something.
pub(super) type Grounds = SmallVec<[Vec3; 6]>;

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

/// What kind of pair a link is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Build {
    /// Two free balls. Their one contact follows from their centres, so only its force is kept.
    Balls,
    /// The first is a plane, whose contacts stay true however far the other slides.
    Plane,
    Convex,
    Concave,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Link {
    pub pair: Pair,
    pub bodies: [u32; 2],
    /// Each body's number in the solver, which for a member is its slot.
    pub slots: [u32; 2],
    pub terms: Terms,
    /// The gap is at least this at the start of the substep.
    pub clear: f64,
    /// The gap changes by at most this over the substep.
    pub travel: f64,
    /// The smaller of the two colliders'.
    pub foresight: f32,
    /// The version of a body that isn't a member. `clear` is void once that has left its course.
    pub stamp: u32,
    /// The gap has changed by at most this since its contacts were found.
    pub moved: f32,
    /// They were all the points within this gap then.
    pub margin: f32,
    /// Its place among the group's laws.
    pub law: u8,
    /// For two balls, the last substep's normal force, friction and torque.
    pub ball_forces: [f32; 7],
    pub role: Role,
    pub build: Build,
    /// Whether it is a pair of solids that never stops on contact.
    pub ordinary: bool,
    /// Whether it may have rolling or spinning friction.
    pub resists_turning: bool,
    /// Whether it last travelled so far that it will need a close look again. This only guides prefetching.
    pub brisk: bool,
    /// How many contacts it has, and how many points the first has.
    pub contacts: u8,
    pub first_points: u8,
    /// Whether they pressed in the last substep, or are undoing an overlap.
    pub loaded: bool,
    /// Whether the guard has refused the substep.
    pub breached: bool,
    /// Whether the guard has added contacts, which last for one substep.
    pub insisted: bool,
    /// Whether it has newly met in this substep.
    pub struck: bool,
    /// Made when it is first needed.
    pub closeness: Option<Box<Closeness>>,
}

/// The few different laws that a group's links have, and whether each may change with speed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Laws(Vec<(Law, bool)>);

impl Laws {
    /// Beyond this many, a law is looked up afresh each time.
    const MOST: usize = 16;

    pub fn place(&mut self, model: &Model, pair: Pair) -> u8 {
        let varies = std::cell::Cell::new(false);
        let law = model.law(pair, || (varies.set(true), [0.0; 2]).1);
        let entry = (law, varies.get());
        if !self.0.contains(&entry) && self.0.len() < Self::MOST {
            self.0.push(entry);
        }
        self.0.iter().position(|other| *other == entry).unwrap_or(Self::MOST) as u8
    }

    fn resists_turning(&self, place: u8) -> bool {
        self.0.get(usize::from(place)).is_none_or(|(law, _)| law.rolling_friction > 0.0 || law.spinning_friction > 0.0)
    }
}

impl Link {
    pub fn new(model: &Model, pair: Pair, laws: &mut Laws) -> Self {
        let [a, b] = model.both(pair);
        let build = match a.geometry.plane() {
            _ if a.ball.is_some() && model.body(a.body).ball.and(model.body(b.body).ball).is_some() => Build::Balls,
            Some(_) => Build::Plane,
            None if a.geometry.convex_with(&b.geometry).is_some() => Build::Convex,
            None => Build::Concave,
        };
        let law = laws.place(model, pair);
        Self {
            pair,
            bodies: [a.body, b.body],
            slots: [OUTSIDE; 2],
            terms: model.terms(pair),
            clear: f64::NEG_INFINITY,
            travel: 0.0,
            foresight: a.foresight.min(b.foresight) as f32,
            stamp: 0,
            moved: f32::INFINITY,
            margin: 0.0,
            law,
            resists_turning: laws.resists_turning(law),
            brisk: true,
            ball_forces: [0.0; 7],
            role: Role::Fresh,
            build,
            ordinary: model.relation(pair) == Relation::Solid && !model.may_stop(pair),
            contacts: 0,
            first_points: 0,
            loaded: false,
            breached: false,
            insisted: false,
            struck: false,
            closeness: None,
        }
    }

    #[inline]
    pub fn is_near(&self) -> bool {
        self.contacts > 0
    }

    /// Whether the solver has contacts from it.
    #[inline]
    pub fn is_solved(&self) -> bool {
        self.role == Role::Engaged && self.is_near()
    }

    #[inline]
    pub fn holds(&self) -> &[Hold] {
        self.closeness.as_ref().map_or(&[], |closeness| &closeness.holds)
    }

    /// How many points one of its contacts has.
    #[inline]
    pub fn points(&self, contact: u8) -> u8 {
        if contact == 0 { self.first_points } else { self.holds()[usize::from(contact)].patch.points.len() as u8 }
    }

    /// A travel so short that a sharper bound on it isn't worth finding.
    #[inline]
    pub fn negligible(&self) -> f64 {
        0.1 * self.terms.allowance.max(self.clear)
    }

    /// Takes the last substep's travel off every certificate.
    #[inline]
    pub fn age(&mut self, stamp: u32) {
        let void = std::mem::replace(&mut self.stamp, stamp) != stamp;
        let travel = if void { f64::INFINITY } else { self.travel };
        (self.clear, self.travel) = (self.clear - travel, 0.0);
        self.moved = if std::mem::take(&mut self.insisted) { f32::INFINITY } else { self.moved + travel as f32 };
        if self.build == Build::Concave {
            self.closeness.iter_mut().for_each(|closeness| closeness.proximity.travel(travel));
        }
    }

    /// Whether its contacts are still all the points within `margin`, and are still close to the truth.
    #[inline]
    pub fn is_good(&self, margin: f64) -> bool {
        let moved = f64::from(self.moved);
        moved < 0.15 * self.terms.allowance && margin + moved <= f64::from(self.margin)
    }

    #[inline]
    pub fn let_go(&mut self) {
        if std::mem::take(&mut self.contacts) > 0 {
            (self.loaded, self.moved, self.ball_forces) = (false, f32::INFINITY, [0.0; 7]);
            self.closeness.iter_mut().for_each(|closeness| closeness.let_go());
        }
    }

    /// From now on it is let through.
    pub fn waive(&mut self) {
        (self.role, self.clear) = (Role::Watched, f64::NEG_INFINITY);
        self.let_go();
    }

    /// Finds the contacts now, and passes the old ones' forces on to them. They are those within `near`, and those
    /// within `margin` that would come within it in `length` seconds.
    pub fn measure(
        &mut self,
        stage: Stage,
        couple: Option<Couple>,
        [near, margin]: [f64; 2],
        length: f64,
        grounds: &[Vec3],
    ) {
        let [a, b] = stage.model.both(self.pair);
        let Standing { first, b_in_a, twist } = couple.map_or_else(|| Standing::of(stage, self.pair), Couple::standing);
        if let (Build::Balls, Some(own), Some(other)) = (self.build, a.ball, b.ball) {
            return self.measure_balls(b_in_a.origin.norm() - own - other, margin);
        }
        let (terms, mut patches) = (self.terms, Patches::new());
        let drift = [first.unrotate(twist.velocity) * length, first.unrotate(twist.spin) * length];
        let mut local = Grounds::new();
        grounds.iter().for_each(|&ground| local.push(first.unrotate(ground)));
        let (rest, slop) = (terms.rest, terms.slop());
        let reach = Reach { near, margin, drift, rest, slop, warp: Some(0.05 * slop), grounds: &local };
        let mut first_look = Proximity::default();
        let proximity = self.closeness.as_mut().map_or(&mut first_look, |closeness| &mut closeness.proximity);
        self.clear = proximity.measure(&a.geometry, &b.geometry, &b_in_a, &reach, &mut patches);
        // Neighbours that stand well apart may not be measured again for a long time.
        if self.closeness.is_none() && (self.clear <= 4.0 * margin || self.build == Build::Concave) {
            self.closeness = Some(Box::new(Closeness { proximity: first_look, ..Closeness::default() }));
        }
        if patches.is_empty() {
            self.let_go();
        } else {
            self.closeness.get_or_insert_default().adopt(&mut patches);
            self.grant_grace();
            self.count_holds();
        }
        (self.moved, self.margin) = (0.0, near as f32);
    }

    #[inline]
    pub fn measure_balls(&mut self, gap: f64, margin: f64) {
        self.clear = gap;
        if gap > margin {
            return self.let_go();
        }
        self.grant_grace();
        (self.contacts, self.first_points) = (1, 1);
    }

    /// A pair that begins deeper than the guard allows may stay so, but must only ever come out.
    #[inline]
    fn grant_grace(&mut self) {
        let terms = self.terms;
        let sunk = (terms.floor() - self.clear + 0.5 * terms.allowance).max(0.0);
        if !self.is_near() && self.clear < terms.floor().min(0.0) - 0.05 * terms.allowance {
            self.closeness.get_or_insert_default().grace = sunk;
        } else if let Some(closeness) = &mut self.closeness {
            closeness.grace = closeness.grace.min(sunk);
        }
    }

    pub fn count_holds(&mut self) {
        let holds = self.holds();
        (self.contacts, self.first_points) =
            (holds.len() as u8, holds.first().map_or(0, |hold| hold.patch.points.len() as u8));
    }

    /// The pair's coefficients. `speeds` gives those of approach and of slip, if they matter.
    #[inline]
    pub fn law(&self, model: &Model, laws: &Laws, speeds: impl FnOnce() -> [f64; 2]) -> Law {
        match (self.closeness.as_ref().and_then(|closeness| closeness.vetted.as_deref()), laws.0.get(self.law as usize))
        {
            (Some(law), _) | (None, Some((law, false))) => *law,
            _ => model.law(self.pair, speeds),
        }
    }

    /// The last substep's impulses at one contact, over its length.
    #[inline]
    pub fn forces(&self, contact: usize) -> Impulses {
        if self.build != Build::Balls {
            return self.holds()[contact].forces;
        }
        let [normal, x, y, z, p, q, r] = self.ball_forces.map(f64::from);
        Impulses { normal: [normal, 0.0, 0.0, 0.0], friction: Vec3::new(x, y, z), torque: Vec3::new(p, q, r) }
    }

    #[inline]
    pub fn set_forces(&mut self, contact: usize, forces: Impulses) {
        match self.closeness.as_mut().filter(|_| self.build != Build::Balls) {
            Some(closeness) => closeness.holds[contact].forces = forces,
            None => {
                let Impulses { normal: [normal, ..], friction, torque } = forces;
                self.ball_forces =
                    [normal, friction.x, friction.y, friction.z, torque.x, torque.y, torque.z].map(|each| each as f32);
            }
        }
    }

    pub fn forget_forces(&mut self) {
        (0..self.contacts.into()).for_each(|contact| self.set_forces(contact, Impulses::default()));
    }

    /// Each contact's points whose gap is at most `level` now.
    pub fn facets(&self, stage: Stage, level: f64) -> SmallVec<[Facet; 2]> {
        let poses = stage.poses(self.pair, stage.cast.time);
        match stage.model.collider(self.pair[1]).ball {
            Some(radius) if self.build == Build::Balls && self.is_near() && self.clear <= level => {
                smallvec![ball_facet(&poses, radius)]
            }
            _ => self.holds().iter().map(|hold| hold.facet(&poses, level)).collect(),
        }
    }

    /// Asks for the stances of its bodies.
    #[inline(always)]
    pub fn prefetch_stances(&self, lineup: Lineup) {
        for stance in self.slots.iter().filter_map(|&slot| lineup.stances.get(slot as usize)) {
            prefetch(&stance.position);
            if self.brisk {
                prefetch(&stance.pull);
            }
            if self.build != Build::Balls {
                prefetch(&stance.frame);
            }
        }
    }

    /// Asks for its first hold.
    #[inline(always)]
    pub fn prefetch_hold(&self) {
        self.closeness.iter().for_each(|closeness| prefetch(&closeness.holds));
    }
}
