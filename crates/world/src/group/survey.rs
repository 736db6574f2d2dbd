//! The start of a substep: what each link is to do in it, and its contacts.

use super::link::{Build, Grounds, Laws, Link, OUTSIDE, Role};
use super::stance::{Couple, Stance};
use super::{Group, Member, for_each, map_members};
use crate::cast::Stage;
use crate::course::twist_of;
use crate::hit::{Facet, Hit};
use crate::material::Law;
use crate::model::{Pair, Relation};
use crate::{Meeting, Touch, Vec3, World};
use carom_broadphase::SweepAndPrune;
use carom_narrowphase::pair::{Mover, relative_travel};

/// A group that has been cut this often in one substep solves every pair that it can, and foresees none.
const MOST_CUTS: [u32; 2] = [64, 3];
/// The share of their own speeds by which two bodies in a crowd may suddenly close, when one of them is stopped.
const JOSTLE: f64 = 0.25;

struct Survey<'a> {
    stage: Stage<'a>,
    boxes: &'a SweepAndPrune,
    group: u32,
    members: &'a [Member],
    stances: &'a [Stance],
    laws: &'a Laws,
    forced: &'a [Pair],
    length: f64,
    crowd: bool,
    weary: bool,
    /// Whether links whose boxes have parted are looked for.
    weeding: bool,
    up: Vec3,
}

/// How a link's two bodies are about to move, in metres over the substep.
struct Outlook {
    /// Against each other, as they are going.
    expected: f64,
    /// What contacts may add to that: one may fall while the other is held up, and in a crowd either may be stopped.
    unforeseen: [f64; 2],
    /// Whether each is a member or is driven, so that the pair can be solved.
    ready: bool,
}

impl Survey<'_> {
    #[inline]
    fn link(&self, link: &mut Link) {
        let (stage, couple) = (self.stage, Couple::of(link, self.stances));
        let outlook = match couple {
            Some(couple @ Couple(a, b)) => {
                link.age(0);
                let expected = couple.travel(self.length, link.negligible());
                Outlook { expected, unforeseen: self.unforeseen([a.pull, b.pull], [a.speed, b.speed]), ready: true }
            }
            None => self.seat(link),
        };
        let solid = link.ordinary || stage.model.relation(link.pair) == Relation::Solid && !stage.stops(link.pair);
        let solvable = solid && (outlook.ready || self.crowd) && !stage.cast.passing.contains(&link.pair);
        link.role = if solvable { self.approach(link, couple, &outlook) } else { Role::Watched };
        if link.role == Role::Watched {
            link.let_go();
            link.clear = link.clear.max(between_spheres(stage, link, couple));
        }
        if self.weeding && !link.is_near() && !self.boxes.bounds(link.pair[0]).overlaps(self.boxes.bounds(link.pair[1]))
        {
            link.role = Role::Dead;
        }
    }

    #[inline]
    fn unforeseen(&self, pulls: [f64; 2], speeds: [f64; 2]) -> [f64; 2] {
        let jostle = if self.crowd { JOSTLE * (speeds[0] + speeds[1]) * self.length } else { 0.0 };
        [0.5 * pulls[0].max(pulls[1]) * self.length * self.length, jostle]
    }

    /// Finds the slots and the outlook of any link.
    fn seat(&self, link: &mut Link) -> Outlook {
        let (stage, lives) = (self.stage, link.bodies.map(|body| self.stage.cast.body(body)));
        link.slots =
            lives.map(|live| live.seat.filter(|seat| seat.group == self.group).map_or(OUTSIDE, |seat| seat.slot));
        let outsider = (0..2).find(|&side| link.slots[side] == OUTSIDE).map(|side| lives[side]);
        link.age(outsider.map_or(0, |live| live.version.wrapping_add(1)));
        let (motions, now) = (stage.motions(link.pair), stage.cast.time);
        let [a, b] = stage.movers(link.pair, &motions);
        Outlook {
            expected: relative_travel(a, b, now, now + self.length),
            unforeseen: self.unforeseen(
                lives.map(|live| live.acceleration.norm()),
                [a, b].map(|each| each.motion.velocity_at(now).norm()),
            ),
            ready: outsider.is_none_or(|live| live.course.is_driven()),
        }
    }

    /// Decides between contacts that are solved ahead of the touch, and an impact at its true instant.
    #[inline]
    fn approach(
        &self,
        link: &mut Link,
        couple: Option<Couple>,
        &Outlook { expected, unforeseen: [fall, jostle], ready }: &Outlook,
    ) -> Role {
        let (stage, foresight) = (self.stage, f64::from(link.foresight));
        let (slow, held) =
            (expected <= foresight, link.loaded || ready && (self.weary || self.forced.contains(&link.pair)));
        let bouncy = (!self.crowd && !held)
            .then(|| link.law(stage.model, self.laws, || [0.0; 2]))
            .filter(|law| law.restitution > 0.0);
        let ahead = held || slow && bouncy.is_none();
        let margin =
            |reach: f64| link.terms.rest + 0.1 * link.terms.allowance + if ahead { reach.min(foresight) } else { 0.0 };
        // Contacts that prove needless are dear on a mesh, and the guard finds any that were needed.
        let jostle = if link.build == Build::Concave { 0.0 } else { jostle };
        let margins = [margin(fall + 0.5 * jostle + 0.05 * expected), margin(fall + jostle + expected)];
        self.refresh(link, couple, margins);

        match (ready, ahead) {
            (false, _) if link.is_near() && slow => Role::Summoning,
            (false, _) => Role::Watched,
            (true, true) if self.is_knocked(link) => Role::Watched,
            (true, true) => Role::Engaged,
            (true, false) if !link.is_near() || bouncy.is_some_and(|law| is_struck(stage, link, &law)) => Role::Watched,
            (true, false) => Role::Engaged,
        }
    }

    /// Whether two balls that were pushing each other are now to bounce, which they do at an instant.
    #[inline]
    fn is_knocked(&self, link: &Link) -> bool {
        let law = || link.law(self.stage.model, self.laws, || [0.0; 2]);
        !self.crowd
            && !self.weary
            && link.build == Build::Balls
            && law().restitution > 0.0
            && is_struck(self.stage, link, &law())
    }

    /// Makes the link's contacts good for the margins, by the cheapest means that will do.
    #[inline]
    fn refresh(&self, link: &mut Link, couple: Option<Couple>, [near, margin]: [f64; 2]) {
        if link.clear > margin {
            return link.let_go();
        }
        if let (Build::Balls, Some(couple)) = (link.build, couple) {
            let (offset, reach) = (couple.offset(), couple.0.reach + couple.1.reach);
            let (distance, closing) = (offset.norm(), offset.dot(&(couple.0.velocity - couple.1.velocity)).max(0.0));
            return link.measure_balls(distance - reach, margin.min(near + 1.2 * self.length * closing / distance));
        }
        if link.closeness.as_ref().is_some_and(|closeness| closeness.is_good(margin, link.terms.allowance)) {
            return;
        }
        if !link.is_near() {
            link.clear = link.clear.max(between_spheres(self.stage, link, couple));
        }
        if link.clear <= margin {
            let margins = [near, margin].map(|gap| gap + 0.2 * link.terms.allowance);
            let settled = margin - near <= 0.3 * link.terms.allowance;
            link.measure(
                self.stage,
                self.stances,
                if settled { [margins[1]; 2] } else { margins },
                1.2 * self.length,
                &grounds(self.members, link, self.up),
            );
        }
    }
}

/// A bound on the gap from the spheres round the two shapes.
#[inline]
fn between_spheres(stage: Stage, link: &Link, couple: Option<Couple>) -> f64 {
    if let Some(couple) = couple {
        return couple.between_spheres();
    }
    let (motions, time) = (stage.motions(link.pair), stage.cast.time);
    let [(first, reach_a), (second, reach_b)] = stage.movers(link.pair, &motions).map(|Mover { geometry, motion }| {
        let (center, radius) = geometry.sphere();
        (motion.position_at(time) + motion.rotation_at(time) * (center - motion.pivot), radius)
    });
    (second - first).norm() - reach_a - reach_b
}

/// The normals, from the link's first body to its second, along which either may be standing on something.
#[inline]
pub(super) fn grounds(members: &[Member], link: &Link, up: Vec3) -> Grounds {
    let mut grounds = Grounds::new();
    for (side, sign) in [(1, 1.0), (0, -1.0)] {
        if let Some(member) = members.get(link.slots[side] as usize) {
            grounds.push(up * sign);
            for ground in member.grounds.iter().flatten().filter(|ground| ground.dot(&up) < 1.0 - 1e-9) {
                grounds.push(ground * sign);
            }
        }
    }
    grounds
}

/// The hold that closes fastest, as users are shown it, and the second body's velocity there against the first's.
pub(super) fn fastest(stage: Stage, link: &Link) -> Option<(Touch, Vec3, f64)> {
    let [a, b] = link.bodies.map(|body| stage.instant(body));
    let mut best: Option<(Touch, Vec3, f64)> = None;
    for Facet { normal, pieces, points } in link.facets(stage, f64::INFINITY) {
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
    /// Decides the role of every link, or only of those that aren't engaged yet. Returns whether any is now dead or
    /// summoning.
    pub(super) fn survey(&mut self, group: u32, length: f64, all: bool) -> bool {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let (crowd, grain) = (entry.is_crowd(), entry.pace.grain);
        map_members(&entry.members, &mut self.scratch.stances, |_, member| Stance::new(stage, member));
        let survey = Survey {
            stage,
            boxes: &self.boxes,
            group,
            members: &entry.members,
            stances: &self.scratch.stances,
            laws: &entry.laws,
            forced: &entry.forced,
            length,
            crowd,
            weary: entry.cuts >= MOST_CUTS[usize::from(crowd)],
            weeding: entry.pace.beat % 4 == 0,
            up: stage.up(),
        };
        for_each(&mut entry.links, survey.stances, grain, &|link| {
            if all || link.role != Role::Engaged {
                survey.link(link);
            }
            matches!(link.role, Role::Dead | Role::Summoning)
        })
    }

    /// Shows the hook each contact that is new. One that it drops is let through.
    pub(super) fn vet(&mut self, group: u32) {
        let Some(hook) = &self.hook else { return };
        let entry = &mut self.groups[group];
        for link in entry.links.iter_mut().filter(|link| link.is_solved()) {
            let stage = Stage { model: &self.model, cast: &self.cast };
            if link.closeness.as_ref().is_none_or(|closeness| closeness.vetted.is_none())
                && let Some((touch, velocity, speed)) = fastest(stage, link)
            {
                let law = link.law(stage.model, &entry.laws, || [speed, velocity.cross(&touch.normal).norm()]);
                let answer = Meeting::ask(hook, touch, link.bodies[1], velocity, law);
                link.closeness.get_or_insert_default().vetted = answer.map(Box::new);
                if answer.is_none() {
                    self.cast.passing.insert(link.pair);
                    link.waive();
                }
            }
        }
    }

    /// Where awake or sleeping bodies are in lasting contact.
    pub fn contacts(&self) -> impl Iterator<Item = Touch> + '_ {
        let (stage, links) = (self.stage(), self.groups.slots.iter().flat_map(|group| &group.links));
        links.filter(|link| link.is_solved()).flat_map(move |link| {
            link.facets(stage, link.terms.rest + 0.5 * link.terms.allowance).into_iter().flat_map(
                move |Facet { normal, pieces, points }| {
                    points.into_iter().map(move |point| stage.touch(link.pair, pieces, point, normal))
                },
            )
        })
    }
}

impl Group {
    /// The contacts that take part in an impact on it: those that are closed, and that either bear load or wouldn't
    /// bounce. One that would is left for an impact of its own.
    pub(crate) fn bearing_facets(&self, stage: Stage, hits: &[Hit]) -> impl Iterator<Item = ([u32; 2], Facet, Law)> {
        let laws = self
            .links
            .iter()
            .filter(|link| link.is_solved())
            .map(move |link| (link, link.law(stage.model, &self.laws, || [0.0; 2])));
        let bears = move |(link, law): &(&Link, Law)| {
            (link.loaded || self.is_crowd() || law.restitution == 0.0) && hits.iter().all(|hit| hit.pair != link.pair)
        };
        laws.filter(bears).flat_map(move |(link, law)| {
            let closed = link.facets(stage, link.terms.rest + link.terms.slop()).into_iter();
            closed.filter(|facet| !facet.points.is_empty()).map(move |facet| (link.bodies, facet, law))
        })
    }
}
