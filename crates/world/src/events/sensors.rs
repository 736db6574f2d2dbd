//! What happens when a pair that passes through each other meets or parts: sensors report it, and sinks take the body.

use super::Predictor;
use crate::model::{Nature, Pair, Relation};
use crate::state::{Fate, Mode, Trajectory, with_twist};
use crate::{BodyId, EventKind, Sink};
use carom_solver::Twist;

impl Predictor<'_> {
    pub fn enter(&mut self, pair: Pair) {
        if self.model.relation(pair) == Relation::Sinking {
            let [sink, body] = self.model.bodies_of(self.view().sink_first(pair));
            let (kind, fate) = match self.model.body(sink).definition.sink {
                Some(Sink::Pocket) => (EventKind::Pocket { pocket: self.model.id(sink) }, Fate::Pocketed),
                _ => (EventKind::OffTable, Fate::OffTable),
            };
            self.state.report(self.model, body, kind);
            self.take_out(body, fate);
        } else if self.state.passing.insert(pair) {
            self.tell_sensors(pair, |b, parts| EventKind::Enter { b, parts });
            self.predict(pair);
        }
    }

    pub fn leave(&mut self, pair: Pair) {
        if self.state.passing.remove(pair) {
            self.tell_sensors(pair, |b, parts| EventKind::Exit { b, parts });
            self.predict(pair);
        }
    }

    fn tell_sensors(&mut self, [a, b]: Pair, kind: impl Fn(BodyId, [u32; 2]) -> EventKind) {
        let model = self.model;
        for pair in [[a.min(b), a.max(b)], [a.max(b), a.min(b)]] {
            let [own, other] = model.both(pair);
            let parts = [own, other].map(|each| model.body(each.body).shape.leaves()[each.leaf as usize].part);
            // A body's solid parts come and go as one. Each of its own sensors, such as a hurtbox, counts by itself.
            let is_inside = |&part: &u32| {
                part != pair[1]
                    && model.collider(part).nature == Nature::Solid
                    && self.state.passing.contains([pair[0], part])
            };
            let known = other.nature == Nature::Solid && model.body(other.body).colliders.iter().any(is_inside);
            if own.nature == Nature::Sensor && !known {
                self.state.report(model, own.body, kind(model.id(other.body), parts));
            }
        }
    }

    /// Takes a body out of play, and so out of any sensor. It keeps its last pose, and its joints break.
    pub fn take_out(&mut self, body: u32, fate: Fate) {
        let motion = with_twist(&self.view().instant(body), Twist::default());
        self.detach(body);
        self.state.set_trajectory(self.model, body, Trajectory { motion, mode: Mode::Out(fate) });
        for &collider in &self.model.body(body).colliders {
            self.broadphase.remove(collider);
            while let Some(other) = { self.state.passing.partners(collider).next() } {
                self.state.passing.remove([collider, other]);
                self.tell_sensors([collider, other], |b, parts| EventKind::Exit { b, parts });
            }
        }
        self.state.began_touching.isolate(body);
        self.state.paths.remove(&body);
        self.state.breaking.extend(self.model.whole_joints(body).map(|(joint, _)| joint));
    }
}
