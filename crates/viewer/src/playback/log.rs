//! What is remembered of a run: the paths of its bodies, and when there were impacts.

use carom::{BodyId, EventKind, Kind, Vec3, World};
use std::collections::BTreeMap;

/// Paths are kept for this many of the first bodies that can move.
const MOST_PATHS: usize = 1000;
/// A path, or the list of impacts, that grows longer than this loses every other entry.
const MOST_ENTRIES: usize = 4096;

pub struct Log {
    /// Times and positions, by the body's index.
    paths: BTreeMap<usize, (BodyId, Vec<(f64, Vec3)>)>,
    pub marks: Vec<f64>,
    /// Impacts that are closer together than this, in seconds, share a mark.
    grain: f64,
}

impl Log {
    pub fn new(world: &World) -> Self {
        let movers = world.bodies().filter(|body| body.kind() != Kind::Static).take(MOST_PATHS);
        let start = movers.map(|body| (body.id(), vec![(world.time(), body.state().center_of_mass)]));
        Self { paths: start.map(|path| (path.0.index(), path)).collect(), marks: Vec::new(), grain: 0.0 }
    }

    /// Notes the world's last step. A path gets a corner at the very instant of each impact.
    pub fn record(&mut self, world: &World) {
        for event in world.events() {
            let EventKind::Impact(impact) = event.kind else { continue };
            self.mark(event.time);
            for body in [impact.touch.a, impact.touch.b] {
                if let Some((_, path)) = self.paths.get_mut(&body.index())
                    && let Ok(state) = world.body(body).and_then(|body| body.state_at(event.time))
                {
                    extend(path, event.time, state.center_of_mass);
                }
            }
        }
        self.record_places(world);
    }

    fn record_places(&mut self, world: &World) {
        for (body, path) in self.paths.values_mut() {
            if let Ok(body) = world.body(*body) {
                extend(path, world.time(), body.state().center_of_mass);
            }
        }
    }

    fn mark(&mut self, time: f64) {
        if self.marks.last().is_none_or(|last| time > last + self.grain) {
            self.marks.push(time);
        }
        if self.marks.len() > MOST_ENTRIES {
            self.grain = 2.0 * time / MOST_ENTRIES as f64;
            self.marks.dedup_by(|later, kept| *later <= *kept + self.grain);
        }
    }

    /// Forgets what came after the world's time, and goes on from it.
    pub fn rewind_to(&mut self, world: &World) {
        let time = world.time();
        self.marks.retain(|&mark| mark <= time);
        self.paths.values_mut().for_each(|(_, path)| path.retain(|(when, _)| *when <= time));
        self.record_places(world);
    }

    /// Where a body was from `from` to `until`.
    pub fn path(&self, body: BodyId, [from, until]: [f64; 2]) -> impl Iterator<Item = Vec3> {
        let path = self.paths.get(&body.index()).map_or(&[][..], |(_, path)| path);
        let [first, end] = [from, until].map(|time| path.partition_point(|(when, _)| *when <= time));
        path[first.saturating_sub(1)..end].iter().map(|(_, position)| *position)
    }
}

fn extend(path: &mut Vec<(f64, Vec3)>, time: f64, position: Vec3) {
    if path.last().is_none_or(|(_, last)| *last != position) {
        path.push((time, position));
    }
    if path.len() > MOST_ENTRIES {
        *path = path.iter().step_by(2).copied().collect();
    }
}
