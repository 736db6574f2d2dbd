//! Bodies that have just been put in place: what they start inside, on or across.

use super::joints::check_closed;
use super::parting::part_meshes;
use crate::events::{Predictor, first_lookahead};
use crate::model::{Pair, Relation};
use crate::queue::{QueuedEvent, Task};
use crate::state::{Mode, Trajectory, View, fly, twist_of, with_twist};
use crate::tuning::admission::{FARTHEST, MAX_TOUCHING, SENSED_PER_TOUCH, TOUCHES_PER_COLLIDER, WARNED_OVERLAP};
use crate::{Error, Kind, Vec3, Warning};
use carom_broadphase::SweepAndPrune;
use carom_geometry::Motion;
use carom_narrowphase::convex::Gap;

/// What the newcomers were found to be touching.
#[derive(Default)]
struct Findings {
    tasks: Vec<(Task, Pair)>,
    touching: Vec<Pair>,
    /// Those in which a body stands on one that is driven.
    standing: Vec<Pair>,
    /// Each with its depth.
    overlapping: Vec<(Pair, f64)>,
}

/// Gives a body that is in no island its first trajectory at a new place, and leaves it to be [admitted](admit).
pub(crate) fn put_in_place(predictor: &mut Predictor, body: u32, mut motion: Motion) {
    let Predictor { model, state, broadphase, .. } = predictor;
    let (properties, now) = (model.body(body), state.time);
    let trajectory = if properties.definition.kind == Kind::Dynamic {
        motion.acceleration = state.body(body).acceleration;
        fly(properties, with_twist(&motion, properties.unlocked(twist_of(&motion))), None)
    } else {
        Trajectory { motion, mode: Mode::Driven { ends: f64::INFINITY } }
    };
    for &collider in &properties.colliders {
        broadphase
            .set(collider, &model.collider(collider).swept_bounds(&motion, now, now).grown(model.box_margin(body)));
    }
    if !state.body(body).is_newcomer() || !state.body(body).trajectory.is_in_play() {
        state.newcomers.push(body);
    }
    state.body_mut(body).lookahead = 0.0;
    state.paths.remove(&body);
    state.set_trajectory(model, body, trajectory);
}

/// See [`World::prepare`](crate::World::prepare).
pub(super) fn admit(predictor: &mut Predictor) -> Result<Vec<Warning>, Error> {
    predictor.state.newcomers.iter().try_for_each(|&body| check_closed(predictor.view(), body))?;
    let (model, findings) = (predictor.model, examine_newcomers(predictor.view(), predictor.broadphase)?);
    if predictor.state.interrupt.is_due() {
        return Ok(Vec::new());
    }
    let mut warnings = warn_of_newcomers(predictor.view());
    let is_meshes = |pair: &Pair| model.tolerances(*pair).keeps_gap();
    part_meshes(predictor, &findings.touching.iter().copied().filter(is_meshes).collect::<Vec<_>>())?;

    let state = &mut *predictor.state;
    for &pair in &findings.touching {
        if model.may_stop(pair) {
            state.began_touching.insert(model.bodies_of(pair));
        }
        let (ball, support) = (model.collider(pair[1]).body, state.view(model).support(pair));
        if let Some(support) = support.filter(|_| state.body(ball).is_newcomer())
            && let instant = state.view(model).instant(ball)
            && instant.velocity.dot(&support.normal) == 0.0
        {
            state.launch(model, ball, instant, Some(support));
        }
    }
    let newcomers = std::mem::take(&mut state.newcomers);
    newcomers.iter().for_each(|&body| state.body_mut(body).lookahead = first_lookahead(model, body));
    for &body in &newcomers {
        let partners = model.whole_joints(body).flat_map(|(_, joint)| joint.bodies).flatten();
        state.untied.extend(partners.chain(state.view(model).is_tied(body).then_some(body)));
    }
    for &(pair, _) in &findings.overlapping {
        predictor.state.began_touching.insert(model.bodies_of(pair));
        predictor.membership().join(pair);
    }
    // Left to fall, each would first drop by the rounding of a search, and lose that energy.
    findings.standing.iter().rev().for_each(|&pair| predictor.membership().join(pair));
    // Joining an island later would void a body's tasks.
    for body in findings.tasks.iter().flat_map(|&(_, pair)| model.bodies_of(pair)) {
        let state = predictor.state.body(body);
        if state.index.is_none() && !state.trajectory.is_driven() && predictor.view().is_tied(body) {
            predictor.membership().add_member(None, body);
        }
    }
    set_off(predictor, &newcomers, findings.tasks);
    let warn = |(pair, depth): (Pair, f64)| {
        let [a, b] = model.bodies_in_order(pair).map(|body| model.id(body));
        Warning::Overlap { a, b, depth }
    };
    warnings.extend(findings.overlapping.into_iter().map(warn));
    Ok(warnings)
}

/// What is odd about each newcomer by itself.
fn warn_of_newcomers(view: View) -> Vec<Warning> {
    let (View { model, state }, mut warnings) = (view, Vec::new());
    // The rounding of a floor's place counts against the skins of the bodies that will meet it.
    let least_skin = state.newcomers.iter().map(|&body| model.body(body).skin).fold(f64::INFINITY, f64::min);
    for &body in &state.newcomers {
        let (properties, id) = (model.body(body), model.id(body));
        let safe = FARTHEST * if properties.definition.kind == Kind::Dynamic { properties.skin } else { least_skin };
        if view.trajectory(body).motion.position.amax() > safe {
            warnings.push(Warning::FarFromOrigin { body: id, safe });
        }
        if properties.definition.kind == Kind::Kinematic && properties.definition.locked != [false; 6] {
            warnings.push(Warning::IgnoredLock { body: id });
        }
    }
    warnings
}

/// Takes in the bodies of a snapshot, which are all newcomers so far, without moving any or warning of any. Those that
/// `is_new` stay newcomers.
pub(crate) fn admit_as_they_are(predictor: &mut Predictor, is_new: impl Fn(u32) -> bool) -> Result<(), Error> {
    let Predictor { model, state, broadphase, .. } = predictor;
    state.newcomers.retain(|&body| state.bodies[body as usize].trajectory.is_in_play());
    let tasks = examine_newcomers(state.view(model), broadphase)?.tasks;
    let (new, bodies): (Vec<u32>, Vec<u32>) = state.newcomers.iter().partition(|&&body| is_new(body));
    state.newcomers = new;
    bodies.iter().for_each(|&body| state.body_mut(body).lookahead = first_lookahead(model, body));
    set_off(predictor, &bodies, tasks);
    Ok(())
}

/// Looks ahead for the bodies that keep their own clocks, and queues tasks for now.
fn set_off(predictor: &mut Predictor, bodies: &[u32], tasks: Vec<(Task, Pair)>) {
    for &body in bodies {
        let state = predictor.state.body(body);
        if state.trajectory.is_solved() {
            continue;
        }
        if predictor.state.interrupt.is_due() && !state.trajectory.is_driven() {
            // It looks ahead when the next step begins, before any time has passed.
            let (time, versions) = (state.until, [state.version; 2]);
            predictor.queue.push(QueuedEvent { time, task: Task::Renew, about: [body; 2], versions });
        } else {
            predictor.look_ahead(body);
        }
    }
    for (task, pair) in tasks {
        let versions = predictor.model.bodies_of(pair).map(|body| predictor.state.body(body).version);
        predictor.queue.push(QueuedEvent { time: predictor.state.time, task, about: pair, versions });
    }
}

fn examine_newcomers(view: View, broadphase: &SweepAndPrune) -> Result<Findings, Error> {
    let (View { model, state }, mut findings, mut found) = (view, Findings::default(), Vec::new());
    let limit = MAX_TOUCHING + TOUCHES_PER_COLLIDER * model.colliders.len();
    let colliders = state.newcomers.iter().flat_map(|&body| &model.body(body).colliders);
    // The last colliders have the most pairs to examine, so going backwards reaches the limit in the fewest queries.
    for &own in colliders.rev().take_while(|_| !state.interrupt.is_due()) {
        if findings.touching.len() + findings.tasks.len() / SENSED_PER_TOUCH > limit {
            let name = model.name(model.collider(own).body);
            return Err(Error::Invalid(format!(
                "more than {limit} pairs of bodies start touching or overlapping, {name} among them: spread them out"
            )));
        }
        // A pair of two newcomers is examined once.
        let is_own_turn = |other: u32| other < own || !state.body(model.collider(other).body).is_newcomer();
        broadphase.overlapping(broadphase.bounds(own), &mut found);
        for &other in found.iter().rev().filter(|&&other| is_own_turn(other)) {
            examine(view, model.pair(own, other), &mut findings);
        }
        for pair in state.passing.partners(own).filter(|&other| is_own_turn(other)).map(|other| model.pair(own, other))
        {
            if view.closest(pair, state.time, view.clearance(pair)).is_none() {
                findings.tasks.push((Task::Leave, pair));
            }
        }
    }
    findings.touching.reverse();
    findings.overlapping.reverse();
    findings.tasks.reverse();
    Ok(findings)
}

fn examine(view: View, pair: Pair, findings: &mut Findings) {
    let now = view.state.time;
    match view.model.relation(pair) {
        Relation::None => {}
        _ if view.state.passing.contains(pair) => {}
        Relation::Sinking => findings.tasks.extend(view.is_sunk(pair).then_some((Task::Enter, pair))),
        Relation::Sensing => {
            findings.tasks.extend(view.closest(pair, now, f64::MIN_POSITIVE).map(|_| (Task::Enter, pair)))
        }
        Relation::Solid => {
            let tolerances = view.model.tolerances(pair);
            let Some(found) = view.closest(pair, now, tolerances.rounding()) else { return };
            let (depth, can_move) = (-found.gap.distance, view.yields(view.model.bodies_of(pair)) != [false; 2]);
            if !tolerances.keeps_gap() && depth > WARNED_OVERLAP * tolerances.slop() && can_move {
                findings.overlapping.push((pair, depth));
            }
            findings.standing.extend(is_standing(view, pair, &found.gap).then_some(pair));
            findings.touching.push(pair);
        }
    }
}

/// Whether a pair's solid is pressed on a driven body, and isn't leaving it or striking it. A ball on a level plane isn't
/// counted, since it rolls there in closed form.
fn is_standing(view: View, pair: Pair, gap: &Gap) -> bool {
    let (bodies, [pose, _]) = (view.model.bodies_of(pair), view.poses(pair, view.state.time));
    let ([a, b], normal, point) =
        (bodies.map(|body| view.instant(body)), pose.rotation * gap.normal, pose.to_world(gap.on_b));
    let parting = (twist_of(&b).at(point - b.position) - twist_of(&a).at(point - a.position)).dot(&normal);
    let pressed = |side: usize, into: Vec3| {
        view.trajectory(bodies[1 - side]).is_driven()
            && !view.trajectory(bodies[side]).is_driven()
            && view.state.body(bodies[side]).acceleration.dot(&into) > 0.0
    };
    let tolerances = view.model.tolerances(pair);
    (pressed(0, normal) || pressed(1, -normal))
        && parting.abs() * view.model.settings.substep <= tolerances.rounding()
        && !tolerances.keeps_gap()
        && view.support(pair).is_none()
        && !view.model.may_stop(pair)
}
