//! The guard's last resort, which can't fail: rigid impact zones (Provot, 1997).
//!
//! Bodies that would cross are moved as one for the substep, and its seconds count as lost for each. Such a zone keeps
//! its momentum, unless it would cross a body that won't yield. Then it moves with that body, its anchor. A zone that
//! would need two anchors is being crushed. A mechanism is in a zone as a whole, and what it is joined to is an anchor.

use super::Workspace;
use super::guard::{self, Verdict};
use crate::events::Predictor;
use crate::island::Island;
use crate::model::{Model, Pair};
use crate::state::{Mode, State, Trajectory, View, twist_of};
use crate::tuning::guard::KEPT_IN_ZONE;
use crate::union_find::UnionFind;
use crate::{Pose, Vec3};
use carom_geometry::Motion;
use carom_solver::Twist;

/// A body that won't yield, and that a zone has to move with.
#[derive(Clone, Copy)]
struct Anchor {
    /// `None` is the world.
    body: Option<u32>,
    /// `None` if it is joined to the zone.
    press: Option<Press>,
}

/// An anchor's contact with its zone.
#[derive(Clone, Copy)]
pub(super) struct Press {
    body: u32,
    /// The zone's body that it presses on, and their colliders.
    pressed: u32,
    colliders: Pair,
}

struct Zones {
    sets: UnionFind,
    /// By a zone's first slot.
    anchors: Vec<Option<Anchor>>,
    /// By slot: what the solver proposed for a body that is now in a zone.
    proposed: Vec<Option<Trajectory>>,
}

/// What came of holding bodies back.
pub(super) enum Holding {
    /// The substep stands, with this last verdict.
    Held(Verdict),
    /// No zones can keep the bodies apart, and the solver's motions are back in place.
    Crushing(Press),
    Interrupted,
}

pub(super) fn hold_back(
    predictor: &mut Predictor,
    workspace: &mut Workspace,
    index: u32,
    mut verdict: Verdict,
) -> Holding {
    let count = predictor.islands[index].members.len();
    let mut zones = Zones { sets: UnionFind::default(), anchors: vec![None; count], proposed: vec![None; count] };
    zones.sets.reset(count);
    loop {
        let Predictor { model, state, islands, .. } = predictor;
        match zones.grow(state.view(model), &islands[index]) {
            Ok(true) => zones.move_rigidly(model, state, &islands[index]),
            Ok(false) => break,
            Err(press) => {
                zones.undo(state, &islands[index]);
                islands[index].pairs.iter_mut().for_each(|pair| pair.forget_forces());
                return Holding::Crushing(press);
            }
        }
        let changed: Vec<bool> = zones.proposed.iter().map(Option::is_some).collect();
        verdict = guard::check(predictor, workspace, index, Some(&changed));
        if predictor.state.interrupt.is_due() {
            return Holding::Interrupted;
        }
    }
    let island = &mut predictor.islands[index];
    predictor.state.journal.time_lost += island.length() * zones.proposed.iter().flatten().count() as f64;
    let is_held = |slot: &u32| zones.proposed.get(*slot as usize).is_some_and(Option::is_some);
    island.pairs.iter_mut().filter(|pair| pair.slots.iter().any(is_held)).for_each(|pair| pair.forget_forces());
    Holding::Held(verdict)
}

impl Anchor {
    fn motion(&self, state: &State) -> Motion {
        self.body.map_or(Motion::still(Pose::default()), |body| state.body(body).trajectory.motion)
    }
}

impl Zones {
    /// Gives a slot's zone an anchor. Returns whether it had none, or the press if it has one that moves otherwise.
    fn anchor(&mut self, view: View, slot: u32, new: Anchor) -> Result<bool, Press> {
        let (own, is_still) =
            (&mut self.anchors[self.sets.root(slot) as usize], |it: Anchor| it.motion(view.state).is_still());
        match *own {
            Some(old) if old.body == new.body || is_still(old) && is_still(new) => Ok(false),
            // Two joints that pull apart are left to tear.
            Some(old) => {
                if is_still(new) { old.press.or(new.press) } else { new.press.or(old.press) }.map_or(Ok(false), Err)
            }
            None => Ok(own.replace(new).is_none()),
        }
    }

    /// Makes one zone of those of two slots. Returns whether they were two.
    fn unite(&mut self, view: View, slots: [u32; 2]) -> Result<bool, Press> {
        let [a, b] = slots.map(|slot| self.sets.root(slot));
        self.sets.unite(a, b);
        self.anchors[a.max(b) as usize].map(|anchor| self.anchor(view, a, anchor)).transpose().map(|_| a != b)
    }

    /// Puts a member in a zone, and returns whether it was in none.
    fn hold(&mut self, view: View, body: u32, slot: u32) -> bool {
        let proposed = &mut self.proposed[slot as usize];
        proposed.is_none() && proposed.replace(*view.trajectory(body)).is_none()
    }

    /// Joins the bodies of each breached pair. Returns whether that changed anything, or the press that is crushing.
    fn grow(&mut self, view: View, island: &Island) -> Result<bool, Press> {
        let mut changed = false;
        for pair in island.pairs.iter().filter(|pair| pair.breached) {
            let yields = view.yields(pair.bodies);
            for side in (0..2).filter(|&side| yields[side]) {
                changed |= self.hold(view, pair.bodies[side], pair.slots[side]);
            }
            let side = usize::from(yields[1]);
            let press = Press { body: pair.bodies[1 - side], pressed: pair.bodies[side], colliders: pair.colliders };
            changed |= if yields == [true; 2] {
                self.unite(view, pair.slots)?
            } else {
                self.anchor(view, pair.slots[side], Anchor { body: Some(press.body), press: Some(press) })?
            };
        }
        for mechanism in island.mechanisms(view) {
            let slot = |link: Option<u32>| Some(view.state.body(link?).index?.slot);
            let is_held = |slot: &u32| self.proposed[*slot as usize].is_some();
            let Some(held) = mechanism.links.iter().filter_map(|&link| slot(link)).find(is_held) else { continue };
            for &link in &mechanism.links {
                changed |= match link.zip(slot(link)) {
                    Some((body, slot)) => self.hold(view, body, slot) | self.unite(view, [held, slot])?,
                    None => self.anchor(view, held, Anchor { body: link, press: None })?,
                };
            }
        }
        // A lock on moving is an anchor too. One on turning gives way, by the little that a substep turns.
        for (slot, member) in (0..).zip(&island.members) {
            if let Some(anchor @ Anchor { press: Some(press), .. }) = self.anchors[self.sets.root(slot) as usize] {
                let twist = twist_of(&anchor.motion(view.state));
                if view.model.body(member.body).unlocked(twist).velocity != twist.velocity {
                    return Err(press);
                }
            }
        }
        Ok(changed)
    }

    /// Gives the bodies of each zone one motion.
    fn move_rigidly(&mut self, model: &Model, state: &mut State, island: &Island) {
        let [now, ends] = island.span;
        let mut held: Vec<_> = ((0..).zip(&island.members).zip(&self.proposed))
            .filter_map(|((slot, member), proposed)| Some((member.body, self.sets.root(slot) as usize, (*proposed)?)))
            .collect();
        // Each zone's momentum, and its mass along each axis, which a lock makes infinite.
        let mut sums = vec![[Vec3::zeros(); 2]; island.members.len()];
        for (body, zone, proposed) in &held {
            let properties = model.body(*body);
            sums[*zone][0] += proposed.motion.velocity_at(0.5 * (now + ends)) * properties.mass;
            sums[*zone][1] += properties.inverse_mass.map(f64::recip);
        }
        // An anchor may be held back too, by a body of still higher dominance.
        held.sort_by_key(|(body, ..)| std::cmp::Reverse(model.body(*body).dominance()));
        for (body, zone, proposed) in held {
            let (start, properties) = (proposed.motion, model.body(body));
            let velocity = sums[zone][0].component_div(&sums[zone][1]);
            let motion = match self.anchors[zone] {
                Some(anchor) => anchor.motion(state).carrying(start.pose_at(now), now),
                None => Motion { velocity, acceleration: Vec3::zeros(), spin: Vec3::zeros(), ..start },
            };
            let Mode::Solved { first, last, .. } = proposed.mode else { continue };
            let common = Twist { velocity: motion.point_velocity(start.position, now), spin: motion.spin };
            let [before, after] = [first, last].map(|twist| twist.plus(-1.0, &common));
            let energy = |twist: &Twist| properties.kinetic_energy(&start.rotation, twist);
            let relative = if energy(&after) < energy(&before) { &after } else { &before };
            let last = properties.unlocked(common.plus(KEPT_IN_ZONE, relative));
            let motion =
                if motion.turns() { motion } else { Motion { pivot: start.pivot, position: start.position, ..motion } };
            state.body_mut(body).trajectory = Trajectory { motion, mode: Mode::Solved { ends, first, last } };
        }
    }

    fn undo(&self, state: &mut State, island: &Island) {
        for (member, proposed) in island.members.iter().zip(&self.proposed) {
            proposed.iter().for_each(|proposed| state.body_mut(member.body).trajectory = *proposed);
        }
    }
}

impl Press {
    /// Whether it touches what it presses on at the start of the substep.
    pub fn has_arrived(&self, view: View) -> bool {
        let tolerances = view.model.tolerances(self.colliders);
        view.closest(self.colliders, view.state.time, tolerances.rest() + tolerances.slop()).is_some()
    }

    /// Lets it through the body that it is crushing.
    pub fn crush(&self, model: &Model, state: &mut State, island: &mut Island) {
        island.pairs.iter_mut().filter(|pair| pair.colliders == self.colliders).for_each(|pair| pair.let_through());
        state.crush(model, self.colliders, [self.pressed, self.body]);
    }
}
