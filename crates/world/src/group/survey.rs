//! The start of a substep: what each link is to do in it, and its contacts.

use super::link::{Build, Grounds, Laws, Link, OUTSIDE, Role};
use super::pace::Demands;
use super::passes::{Finding, Pass, each_link, each_slot};
use super::stance::{Couple, Lineup, Stance};
use super::{Group, Member};
use crate::cast::Stage;
use crate::course::twist_of;
use crate::hit::{Facet, Hit};
use crate::material::Law;
use crate::model::{Pair, Relation};
use crate::{Aabb, Meeting, Touch, Vec3, World};
use carom_broadphase::SweepAndPrune;
use carom_narrowphase::pair::{Mover, relative_travel};
use carom_solver::prefetch;

/// A group that has been cut this often in one substep solves every pair that it can, and foresees none.
const MOST_CUTS: [u32; 2] = [64, 3];
/// The share of their own speeds by which two bodies in a crowd may suddenly close, when one of them is stopped.
const JOSTLE: f64 = 0.25;

#[derive(Clone, Copy)]
struct Survey<'a> {
    stage: Stage<'a>,
    boxes: &'a SweepAndPrune,
    group: u32,
    members: &'a [Member],
    lineup: Lineup<'a>,
    laws: &'a Laws,
    forced: &'a [Pair],
    length: f64,
    /// How far the member that is pulled hardest would fall in it.
    fall: f64,
    /// Whether links that are engaged already are visited too.
    all: bool,
    crowd: bool,
    /// Whether it is a crowd, and no pair is being let through.
    hurried: bool,
    weary: bool,
    /// Whether links whose boxes have parted are looked for: among those that weren't engaged, and those that were.
    weeding: [bool; 2],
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

/// What a survey found.
#[derive(Clone, Copy)]
pub(super) struct Surveyed {
    /// Whether any link is dead or summoning. Those are marked.
    pub unsettled: bool,
    /// The least among the links that are solved.
    pub allowance: f64,
}

impl Default for Surveyed {
    fn default() -> Self {
        Self { unsettled: false, allowance: f64::INFINITY }
    }
}

impl Finding for Surveyed {
    fn and(self, other: Self) -> Self {
        Self { unsettled: self.unsettled || other.unsettled, allowance: self.allowance.min(other.allowance) }
    }
}

impl Pass for Survey<'_> {
    type Found = Surveyed;

    #[inline(always)]
    fn expect(&self, link: &Link) {
        if link.brisk && (self.all || link.role != Role::Engaged) {
            link.prefetch_stances(self.lineup);
            link.closeness.as_deref().into_iter().for_each(prefetch);
        } else if link.build == Build::Balls && link.is_near() {
            link.prefetch_stances(self.lineup);
        }
    }

    #[inline(always)]
    fn visit(&self, link: &mut Link, _: u32, found: &mut Surveyed) -> bool {
        let engaged = link.role == Role::Engaged;
        if self.all || !engaged {
            if !self.carries_on(link) {
                self.decide(link);
            }
            if self.weeding[usize::from(engaged)]
                && !link.is_near()
                && !self.bounds(link, 0).overlaps(self.bounds(link, 1))
            {
                link.role = Role::Dead;
            }
        }
        if link.is_solved() && link.terms.allowance < found.allowance {
            found.allowance = link.terms.allowance;
        }
        let unsettled = matches!(link.role, Role::Dead | Role::Summoning);
        found.unsettled |= unsettled;
        unsettled
    }
}

impl Survey<'_> {
    #[inline(always)]
    fn bounds(&self, link: &Link, side: usize) -> &Aabb {
        self.boxes.bounds(link.pair[side])
    }

    /// Ages a link of a crowd that plainly needs nothing else, and returns whether it is one. Most are, in a pile that
    /// has settled.
    #[inline(always)]
    fn carries_on(&self, link: &mut Link) -> bool {
        let usual = self.hurried & link.ordinary & (link.stamp == 0);
        let Some(speed) = self.lineup.closing_speed(link).filter(|_| usual) else { return false };
        link.age(0);
        let reach = self.fall + (1.0 + JOSTLE) * speed * self.length;
        let margin = link.terms.rest + 0.1 * link.terms.allowance + reach;
        let stands = reach <= f64::from(link.foresight)
            && match link.build {
                _ if link.clear > margin && !link.is_near() => true,
                // Balls that bear on each other need no foresight to stay in contact.
                Build::Balls => link.loaded && self.stay_together(link),
                _ => link.is_good(margin),
            };
        if stands {
            link.role = Role::Engaged;
        }
        stands
    }

    /// Measures two balls, and returns whether they are still in contact.
    #[inline(always)]
    fn stay_together(&self, link: &mut Link) -> bool {
        let Some(couple) = Couple::of(link, self.lineup).filter(|_| link.closeness.is_none()) else { return false };
        link.clear = couple.between_spheres();
        link.is_near() && link.clear <= 0.1 * link.terms.allowance
    }

    #[inline(never)]
    fn decide(&self, link: &mut Link) {
        let (stage, couple) = (self.stage, Couple::of(link, self.lineup));
        let outlook = match couple {
            Some(couple @ Couple(a, b)) => {
                link.age(0);
                let expected = couple.travel(self.length, link.negligible());
                Outlook { expected, unforeseen: self.unforeseen([a.pull, b.pull], [a.speed, b.speed]), ready: true }
            }
            None => self.lean(link).unwrap_or_else(|| self.seat(link)),
        };
        let solid = link.ordinary || stage.model.relation(link.pair) == Relation::Solid && !stage.stops(link.pair);
        let solvable = solid && (outlook.ready || self.crowd) && !stage.cast.passing.contains(&link.pair);
        link.role = if solvable { self.approach(link, couple, &outlook) } else { Role::Watched };
        if link.role == Role::Watched {
            link.let_go();
            link.clear = link.clear.max(between_spheres(stage, link, couple));
        }
    }

    #[inline]
    fn unforeseen(&self, pulls: [f64; 2], speeds: [f64; 2]) -> [f64; 2] {
        let jostle = if self.crowd { JOSTLE * (speeds[0] + speeds[1]) * self.length } else { 0.0 };
        [0.5 * pulls[0].max(pulls[1]) * self.length * self.length, jostle]
    }

    /// Finds the outlook of a link between scenery and a plain member.
    #[inline]
    fn lean(&self, link: &mut Link) -> Option<Outlook> {
        let (speed, stance) = (self.lineup.against_scenery(self.stage, link)?, self.lineup.side(link, 1)?);
        link.slots[0] = OUTSIDE;
        link.age(self.stage.cast.body(link.bodies[0]).version.wrapping_add(1));
        let unforeseen = self.unforeseen([0.0, stance.pull], [0.0, stance.speed]);
        Some(Outlook { expected: speed * self.length, unforeseen, ready: true })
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
        if link.is_good(margin) {
            return;
        }
        if !link.is_near() {
            link.clear = link.clear.max(between_spheres(self.stage, link, couple));
        }
        if link.clear <= margin {
            let margins = [near, margin].map(|gap| gap + 0.2 * link.terms.allowance);
            let settled = margin - near <= 0.3 * link.terms.allowance;
            // Where both tumble, neither is ground that the other could slide along.
            let tumbles = |each: &Stance| each.rim_speed * self.length > link.terms.slop();
            let tumbling = self.crowd && couple.is_some_and(|Couple(a, b)| tumbles(a) && tumbles(b));
            link.measure(
                self.stage,
                couple,
                if settled { [margins[1]; 2] } else { margins },
                1.2 * self.length,
                &if tumbling { Grounds::new() } else { grounds(self.members, link, self.up) },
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
    /// Takes the stances of the members that are waiting, from slot `first` on.
    pub(super) fn line_up(&mut self, group: u32, first: usize) -> Demands {
        let (stage, members) = (Stage { model: &self.model, cast: &self.cast }, &self.groups[group].members);
        each_slot(self.scratch.ranks.resize(members.len()), first, |slot, stance, glance, demands: &mut Demands| {
            *stance = Stance::new(stage, members[slot].body);
            *glance = stance.glance(0.0, !members[slot].boxed);
            *demands = demands.and(Demands::of(stage, &members[slot], stance));
        })
    }

    /// Finds the contacts of a group that is waiting, as they are at this instant.
    pub(super) fn survey_now(&mut self, group: u32) {
        let demands = self.line_up(group, 0);
        self.survey(group, 0.0, &demands, true);
    }

    /// Decides the role of every link, or only of those that aren't engaged yet. The members must be lined up.
    pub(super) fn survey(&mut self, group: u32, length: f64, demands: &Demands, all: bool) -> Surveyed {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let crowd = entry.is_crowd();
        // A link that has outlived its boxes costs little, so a crowd waits until there may be many.
        let worth_weeding = !crowd || 16 * entry.reboxed > entry.members.len();
        // Only a substep drops the links that are found dead.
        let weeding = all && length > 0.0 && entry.pace.beat % 4 == 0 && worth_weeding;
        entry.reboxed = if weeding { 0 } else { entry.reboxed };
        let survey = Survey {
            stage,
            boxes: &self.boxes,
            group,
            members: &entry.members,
            lineup: self.scratch.ranks.lineup(),
            laws: &entry.laws,
            forced: &entry.forced,
            length,
            fall: 0.5 * demands.pull * length * length,
            all,
            crowd,
            hurried: crowd && stage.cast.passing.is_empty(),
            weary: entry.cuts >= MOST_CUTS[usize::from(crowd)],
            // A body in flight has long boxes, so most of its links end when it joins.
            weeding: [weeding || crowd && length > 0.0, weeding],
            up: stage.up(),
        };
        each_link((&mut entry.links, &mut self.scratch.notes), entry.pace.grain, survey)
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

#[cfg(test)]
mod tests {
    use crate::{Body, Settings, Shape, World};

    #[test]
    fn an_impact_on_a_crowd_does_not_put_off_its_weeding() {
        let mut world = World::new(Settings::default().sleep(false)).unwrap();
        world.add(Body::stationary(Shape::plane([0.0, 0.0, 1.0]).unwrap())).unwrap();
        let cube = Shape::cuboid([1.0; 3]).unwrap();
        for place in 0..40 {
            world.add(Body::dynamic(cube.clone()).position([f64::from(place), 0.0, 0.5])).unwrap();
        }
        world.step(0.05).unwrap();
        let group = world.cast.body(1).seat.unwrap().group;
        assert!(world.groups[group].is_crowd());

        (world.groups[group].reboxed, world.groups[group].pace.beat) = (40, 0);
        world.interrupt(group);
        assert_eq!(world.groups[group].reboxed, 40);
    }
}
