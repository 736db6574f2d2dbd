//! Predicting one pair's next meeting or parting.

use super::Predictor;
use crate::model::{Pair, Relation};
use crate::queue::{QueuedEvent, Task};
use crate::state::{Mode, Trajectory, View};
use crate::tuning::events::TURN_AT_A_TIME;
use crate::tuning::impacts::LANDS_WITH;
use crate::{Detection, Kind};
use carom_narrowphase::convex::{Outcome, Span};
use carom_narrowphase::pair::{apart_however_turned, first_touch};

impl Predictor<'_> {
    /// Queues a pair's next meeting or parting, if it comes before the horizon. Returns its time if it will end the
    /// bodies' trajectories.
    #[inline]
    pub fn predict(&mut self, pair: Pair) -> Option<f64> {
        self.predict_with(pair, None)
    }

    /// Predicts a pair that was said to touch while it parts at this speed.
    ///
    /// Two edges that have just bounced have no exact axis, and along the one that is found their far ends may seem to
    /// close. So they are let a little nearer than touching, for as long as it takes them to open by that much.
    pub fn predict_parting(&mut self, pair: Pair, speed: f64) {
        let depth = LANDS_WITH * self.model.tolerances(pair).slop();
        self.predict_with(pair, Some([depth, depth / speed]));
    }

    /// `leeway` is a depth by which the pair may pass its rest gap, and the seconds for which it may.
    fn predict_with(&mut self, pair: Pair, leeway: Option<[f64; 2]>) -> Option<f64> {
        let (view, from) = (self.view(), self.state.time);
        let ([a, b], until) = (self.model.bodies_of(pair).map(|body| view.state.body(body)), horizon(view, pair));
        let both_still = a.trajectory.motion.is_still() && b.trajectory.motion.is_still();
        if until <= from || both_still || moves_as_one(view, pair) {
            return None;
        }
        let [depth, seconds] = leeway.unwrap_or([0.0, f64::INFINITY]);
        let mut span = Span { from, until: until.min((from + seconds).max(from.next_up())), level: 0.0 };
        span.until = span.until.min(a.trajectory.tumbles_at()).min(b.trajectory.tumbles_at());
        let [first, second] = self.model.both(pair);
        if first.geometry.piece_count().max(second.geometry.piece_count()) > 1 {
            let spin = view.motions(pair).iter().map(|motion| motion.spin.norm()).fold(0.0, f64::max);
            span.until = span.until.min((from + TURN_AT_A_TIME / spin).max(from.next_up()));
        }

        let relation = self.model.relation(pair);
        let (task, outcome) = match relation {
            Relation::None => return None,
            _ if self.state.passing.contains(pair) => (Task::Leave, view.first_parting(pair, span)),
            Relation::Sinking => (Task::Enter, view.first_sinking(pair, span)),
            _ if let Some(time) = self.apart_until(pair, until) => {
                if time >= until {
                    return None;
                }
                (Task::Resume, Outcome::Unsure(time))
            }
            Relation::Sensing => (Task::Enter, self.first_meeting(pair, span)),
            Relation::Solid if view.stops_whole(pair) => (Task::Touch, self.first_meeting(pair, span)),
            Relation::Solid if first.kind != Kind::Dynamic && second.kind != Kind::Dynamic => return None,
            Relation::Solid => (
                Task::Touch,
                self.first_meeting(pair, Span { level: self.model.tolerances(pair).rest() - depth, ..span }),
            ),
        };
        let (time, task) = match outcome {
            Outcome::Touch(time) => (time, task),
            Outcome::Unsure(time) => (time.max(from.next_up()), Task::Resume),
            Outcome::Clear if span.until < until => (span.until, Task::Resume),
            Outcome::Clear => return None,
        };
        let versions = [a.version, b.version];
        self.queue.push(QueuedEvent { time, task, about: pair, versions });
        (task == Task::Touch || task == Task::Enter && relation == Relation::Sinking).then_some(time)
    }

    /// For a body that turns in flight, the time up to which the pair is apart however it turns, if that is to come. Most
    /// pairs never come closer than that, or are struck by something else first.
    #[inline]
    fn apart_until(&self, pair: Pair, until: f64) -> Option<f64> {
        let (view, from) = (self.view(), self.state.time);
        let turns = |body: u32| matches!(view.trajectory(body), Trajectory { motion, mode: Mode::Flying { .. } } if motion.turns());
        (self.model.bodies_of(pair).into_iter().any(turns) && self.model.settings.detection == Detection::Continuous)
            .then_some(())?;
        let motions = view.motions(pair);
        let [a, b] = view.movers(pair, &motions);
        let time = apart_however_turned(a, b, Span { from, until, level: self.model.tolerance(pair) });
        (time > from).then_some(time)
    }

    #[inline]
    fn first_meeting(&self, pair: Pair, span: Span) -> Outcome {
        if self.model.settings.detection == Detection::Discrete {
            return self.view().overlap_at(pair, span, self.state.step_end);
        }
        let motions = self.view().motions(pair);
        let [a, b] = self.view().movers(pair, &motions);
        first_touch(a, b, span, &self.state.interrupt)
    }
}

/// The time up to which a pair is checked.
#[inline]
fn horizon(view: View, pair: Pair) -> f64 {
    match view.model.bodies_of(pair).map(|body| view.state.body(body)) {
        // An island checks its driven neighbours for the whole of a substep, wherever their boxes end.
        [solved, driven] | [driven, solved] if solved.trajectory.is_solved() && driven.trajectory.is_driven() => {
            solved.until
        }
        [a, b] => a.until.min(b.until),
    }
}

/// Whether both sleep on the same carrier, or one sleeps on the other, or is the ball that rolls on it.
#[inline]
fn moves_as_one(view: View, pair: Pair) -> bool {
    let [a, b] = view.model.bodies_of(pair);
    match [a, b].map(|body| &view.trajectory(body).mode) {
        [Mode::Asleep { carrier: first }, Mode::Asleep { carrier: second }] => first == second,
        [Mode::Asleep { carrier }, _] if *carrier == Some(b) => true,
        [_, Mode::Asleep { carrier }] => *carrier == Some(a),
        [_, Mode::Rolling(rolling)] => rolling.support.plane == pair[0],
        _ => false,
    }
}
