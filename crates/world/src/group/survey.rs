//! The start of a substep: what each link is to do in it, and its contacts.

use super::link::{Link, OUTSIDE, Role};
use super::{Member, for_each};
use crate::cast::Stage;
use crate::course::twist_of;
use crate::hit::{Facet, Hit};
use crate::material::Law;
use crate::model::Pair;
use crate::{Meeting, Touch, Vec3, World};
use carom_broadphase::SweepAndPrune;
use carom_geometry::Motion;
use carom_narrowphase::pair::{Mover, relative_travel};
use smallvec::SmallVec;

/// A group that has been cut this often in one substep solves every pair that it can, and foresees none.
const MOST_CUTS: [u32; 2] = [64, 3];

struct Survey<'a> {
    stage: Stage<'a>,
    boxes: &'a SweepAndPrune,
    group: u32,
    members: &'a [Member],
    forced: &'a [Pair],
    length: f64,
    crowd: bool,
    weary: bool,
    up: Vec3,
}

impl Survey<'_> {
    #[inline]
    fn link(&self, link: &mut Link) {
        let (stage, lives) = (self.stage, link.bodies.map(|body| self.stage.cast.body(body)));
        link.slots =
            lives.map(|live| live.seat.filter(|seat| seat.group == self.group).map_or(OUTSIDE, |seat| seat.slot));
        let outsider = (0..2).find(|&side| link.slots[side] == OUTSIDE).map(|side| lives[side]);
        link.age(outsider.map_or(0, |live| live.version.wrapping_add(1)));

        let ready = outsider.is_none_or(|live| live.course.is_driven());
        let solid = link.solid && !stage.cast.passing.contains(&link.pair) && !stage.stops(link.pair);
        let motions = stage.motions(link.pair);
        let movers = stage.movers(link.pair, &motions);
        link.role = if solid && (ready || self.crowd) { self.approach(link, movers, ready) } else { Role::Watched };
        if link.role == Role::Watched {
            link.let_go();
            link.clear = link.clear.max(between_spheres(movers, stage.cast.time));
        }
        if !link.near && !self.boxes.bounds(link.pair[0]).overlaps(self.boxes.bounds(link.pair[1])) {
            link.role = Role::Dead;
        }
    }

    /// Decides between contacts that are solved ahead of the touch, and an impact at its true instant.
    #[inline]
    fn approach(&self, link: &mut Link, [a, b]: [Mover; 2], ready: bool) -> Role {
        let (stage, now, length) = (self.stage, self.stage.cast.time, self.length);
        let expected = relative_travel(a, b, now, now + length);
        let slow = expected <= link.foresight;
        let held = link.loaded || ready && (self.weary || self.forced.contains(&link.pair));
        let law =
            (!self.crowd && !held).then(|| link.law(stage.model, || [0.0; 2])).filter(|law| law.restitution > 0.0);
        let ahead = held || slow && law.is_none();

        // One of the two may fall while the other is held up, and in a crowd either may be stopped short.
        let pull = link.bodies.map(|body| stage.cast.body(body).acceleration.amax());
        let jostle = if self.crowd { 0.5 * (a.motion.velocity.norm() + b.motion.velocity.norm()) } else { 0.0 };
        let unforeseen = (pull[0].max(pull[1]) * length + jostle) * length;
        let margin = |reach: f64| {
            link.terms.rest + 0.3 * link.terms.allowance + if ahead { reach.min(link.foresight) } else { 0.0 }
        };
        let margins = [margin(0.5 * unforeseen + 0.2 * expected), margin(unforeseen + expected)];
        self.refresh(link, [a, b], margins);

        match (ready, ahead) {
            (false, _) if link.near && slow => Role::Summoning,
            (false, _) => Role::Watched,
            (true, true) => Role::Engaged,
            (true, false) if !link.near || law.is_some_and(|law| is_struck(stage, link, &law)) => Role::Watched,
            (true, false) => Role::Engaged,
        }
    }

    /// Makes the link's holds good for `margin`, by the cheapest means that will do.
    #[inline]
    fn refresh(&self, link: &mut Link, [a, b]: [Mover; 2], [near, margin]: [f64; 2]) {
        if link.clear > margin {
            return link.let_go();
        }
        let (now, round) =
            (self.stage.cast.time, |mover: Mover| mover.geometry.ball().filter(|_| is_point(mover.motion)));
        if let (Some(first), Some(second)) = (round(a), round(b)) {
            return link.measure_balls(b.motion.position_at(now) - a.motion.position_at(now), [first, second], margin);
        }
        // A ball's contact is as cheap to find as to check, and its normal turns as it rolls.
        if b.geometry.ball().is_none() && link.holds_are_good(margin) {
            return;
        }
        link.clear = link.clear.max(between_spheres([a, b], now));
        if link.clear > margin {
            return link.let_go();
        }
        link.measure(
            self.stage,
            [near, margin].map(|gap| gap + 0.2 * link.terms.allowance),
            1.2 * self.length,
            &grounds(self.members, link, self.up),
        );
    }
}

#[inline]
fn is_point(motion: &Motion) -> bool {
    motion.pivot == Vec3::zeros() && motion.rotation.w == 1.0
}

/// A bound on the gap from the spheres round the two shapes.
#[inline]
fn between_spheres(movers: [Mover; 2], time: f64) -> f64 {
    let [(first, reach_a), (second, reach_b)] = movers.map(|Mover { geometry, motion }| {
        let (center, radius) = geometry.sphere();
        (motion.position_at(time) + motion.rotation_at(time) * (center - motion.pivot), radius)
    });
    (second - first).norm() - reach_a - reach_b
}

/// The normals, from the link's first body to its second, along which either may be standing on something.
pub(super) fn grounds(members: &[Member], link: &Link, up: Vec3) -> SmallVec<[Vec3; 6]> {
    let mut grounds = SmallVec::new();
    for (side, sign) in [(1, 1.0), (0, -1.0)] {
        if let Some(member) = members.get(link.slots[side] as usize) {
            let others = member.grounds.iter().flatten().filter(|ground| ground.dot(&up) < 1.0 - 1e-9);
            grounds.extend([&up].into_iter().chain(others).map(|ground| ground * sign));
        }
    }
    grounds
}

/// The hold that closes fastest, as users are shown it, and the second body's velocity there against the first's.
pub(super) fn fastest(stage: Stage, link: &Link) -> Option<(Touch, Vec3, f64)> {
    let (poses, [a, b]) = (stage.poses(link.pair, stage.cast.time), link.bodies.map(|body| stage.instant(body)));
    let mut best: Option<(Touch, Vec3, f64)> = None;
    for Facet { normal, pieces, points } in link.holds().iter().map(|hold| hold.facet(&poses, f64::INFINITY)) {
        for point in points {
            let velocity = twist_of(&b).at(point - b.position) - twist_of(&a).at(point - a.position);
            if best.is_none_or(|(_, _, speed)| -velocity.dot(&normal) > speed) {
                best = Some((stage.touch(link.pair, pieces, point, normal), velocity, -velocity.dot(&normal)));
            }
        }
    }
    best
}

fn is_struck(stage: Stage, link: &Link, law: &Law) -> bool {
    fastest(stage, link).is_some_and(|(_, _, speed)| speed > law.bounce_threshold)
}

impl World {
    /// Decides the role of every link, or only of those that aren't engaged yet.
    pub(super) fn survey(&mut self, group: u32, length: f64, all: bool) {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let (crowd, grain) = (entry.is_crowd(), entry.pace.grain);
        let (members, forced, weary) = (&entry.members, &entry.forced, entry.cuts >= MOST_CUTS[usize::from(crowd)]);
        let survey = Survey { stage, boxes: &self.boxes, group, members, forced, length, crowd, weary, up: stage.up() };
        for_each(&mut entry.links, grain, &|link| {
            if all || link.role != Role::Engaged {
                survey.link(link);
            }
        });
    }

    /// Shows the hook each contact that is new. One that it drops is let through.
    pub(super) fn vet(&mut self, group: u32) {
        let Some(hook) = &self.hook else { return };
        for link in self.groups[group].links.iter_mut().filter(|link| link.role == Role::Engaged && link.near) {
            let stage = Stage { model: &self.model, cast: &self.cast };
            if link.contact.as_ref().is_some_and(|contact| contact.vetted.is_none())
                && let Some((touch, velocity, speed)) = fastest(stage, link)
            {
                let law = link.law(stage.model, || [speed, velocity.cross(&touch.normal).norm()]);
                let answer = Meeting::ask(hook, touch, link.bodies[1], velocity, law);
                link.contact.iter_mut().for_each(|contact| contact.vetted = answer);
                if answer.is_none() {
                    self.cast.passing.insert(link.pair);
                    (link.role, link.clear) = (Role::Watched, f64::NEG_INFINITY);
                    link.let_go();
                }
            }
        }
    }

    /// The contacts of a group that take part in an impact on it: those that are closed, and that either bear load or
    /// wouldn't bounce. One that would is left for an impact of its own.
    pub(crate) fn bearing_facets(&self, group: u32, hits: &[Hit]) -> Vec<([u32; 2], Facet, Law)> {
        let (entry, mut facets) = (&self.groups[group], Vec::new());
        for link in entry.links.iter().filter(|link| link.role == Role::Engaged && link.near) {
            let law = link.law(&self.model, || [0.0; 2]);
            if (link.loaded || entry.is_crowd() || law.restitution == 0.0)
                && hits.iter().all(|hit| hit.pair != link.pair)
            {
                let (poses, level) =
                    (self.stage().poses(link.pair, self.cast.time), link.terms.rest + link.terms.slop());
                let closed =
                    link.holds().iter().map(|hold| hold.facet(&poses, level)).filter(|facet| !facet.points.is_empty());
                facets.extend(closed.map(|facet| (link.bodies, facet, law)));
            }
        }
        facets
    }

    /// Where awake or sleeping bodies are in lasting contact.
    pub fn contacts(&self) -> impl Iterator<Item = Touch> + '_ {
        let (stage, links) = (self.stage(), self.groups.slots.iter().flat_map(|group| &group.links));
        links.filter(|link| link.role == Role::Engaged && link.near).flat_map(move |link| {
            let (poses, level) =
                (stage.poses(link.pair, stage.cast.time), link.terms.rest + 0.5 * link.terms.allowance);
            link.holds().iter().flat_map(move |hold| {
                let Facet { normal, pieces, points } = hold.facet(&poses, level);
                points.into_iter().map(move |point| stage.touch(link.pair, pieces, point, normal))
            })
        })
    }
}
