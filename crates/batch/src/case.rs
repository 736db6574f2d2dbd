//! One case of a batch, and its row.

use super::ordered::Chunk;
use super::plan::{Axis, Plan};
use super::{Batch, ColumnGroup, Failure};
use carom::{BodyId, JointRef, Vec3};
use carom_io::{Error, ErrorKind, Result, Watch};
use carom_run::rows::{Cell, Encoding, Layout, Row, Type};
use carom_run::{JOINT_COLUMNS, RunOptions, Simulation, hash_text, joint_numbers, status_word};
use carom_scene::{Data, Scene, Sort, Text, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

const RESULTS: [(&str, Type); 5] = [
    ("time", Type::Number),
    ("stopped", Type::Text),
    ("impacts", Type::Whole),
    ("hash", Type::Text),
    ("error", Type::Text),
];

/// Builds the world that has a case's values on these axes.
fn start<'a>(scene: &Scene, plan: &'a Plan, axes: impl IntoIterator<Item = &'a Axis>, case: u64) -> Result<Simulation> {
    Simulation::new(scene.build_with(axes.into_iter().map(|axis| (&axis.key, plan.value(axis, case))))?)
}

/// The bodies and the joints that get columns, which are those that any case has, and the warnings of the first case.
///
/// A scene that can't be built is refused, unless it is only the varied values that it lacks.
pub(super) fn try_out(scene: &Scene, plan: &Plan) -> Result<([Vec<Text>; 2], Vec<String>)> {
    let words = || plan.axes.iter().filter(|axis| axis.is_verbal());
    let started = |case| start(scene, plan, &plan.axes, case).or_else(|_| start(scene, plan, words(), case)).ok();
    let mut cases = plan.representatives().into_iter().filter_map(started);
    let unvaried = || scene.build().and_then(Simulation::new).map_err(|error| scene.blame(error));
    let first = cases.next().map_or_else(unvaried, Ok)?;
    let (mut names, mut seen, warnings) = ([Vec::new(), Vec::new()], FxHashSet::default(), first.warnings().into());
    for simulation in [first].into_iter().chain(cases) {
        let bodies = simulation.movers().map(|(actor, _)| (0, actor.name.clone()));
        let named = bodies.chain(simulation.world().joints().map(|joint| (1, joint.name().into())));
        named.filter(|named| seen.insert(named.clone())).for_each(|(list, name)| names[list].push(name));
    }
    Ok((names, warnings))
}

impl Batch {
    /// The columns of one body, without its name.
    fn body_columns(&self) -> impl Iterator<Item = (&'static str, Type)> {
        let numbers = self.groups.iter().flat_map(|group| group.suffixes());
        numbers.map(|&suffix| (suffix, Type::Number)).chain([("state", Type::Text)])
    }

    pub(super) fn layout(&self, encoding: Encoding) -> Result<Layout> {
        let varied = self.plan.axes.iter().map(|axis| {
            let kind = match axis.key.sort() {
                Sort::Number => Type::Number,
                Sort::Whole => Type::Whole,
                Sort::Flag | Sort::Word | Sort::Text | Sort::Rotation | Sort::Several => Type::Text,
            };
            (axis.key.text(), kind)
        });
        let leading = [("case", Type::Whole)].into_iter().chain(varied).chain(RESULTS);
        let of_body = |name| self.body_columns().map(move |(suffix, kind)| (format!("{name}.{suffix}"), kind));
        let readings = JOINT_COLUMNS.map(|suffix| (suffix, Type::Number)).into_iter().chain([("broken", Type::Whole)]);
        let of_joint = |name| readings.clone().map(move |(suffix, kind)| (format!("joints.{name}.{suffix}"), kind));
        let bodies = self.names.iter().flat_map(of_body).chain(self.joints.iter().flat_map(of_joint));
        let shot = self.shot_columns();
        let owned = |(name, kind): (&str, Type)| (name.into(), kind);
        Layout::new(leading.map(owned).chain(bodies).chain(shot.map(owned)).collect(), encoding)
    }

    /// Adds the case's row to `chunk`. A case that fails has a row too; only a cancelled one is an error.
    pub(super) fn run_case(&self, case: u64, layout: &Layout, watch: &Watch, chunk: &mut Chunk) -> Result<()> {
        watch.check()?;
        let crashed = |_| Err(Error::failure("Carom crashed on this case, which is a bug"));
        let outcome = catch_unwind(AssertUnwindSafe(|| self.simulate(case, watch))).unwrap_or_else(crashed);
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            return outcome.map(drop);
        }
        let mut row = layout.row(&mut chunk.bytes);
        row.cell(Cell::Whole(case));
        for axis in &self.plan.axes {
            let value = match self.plan.value(axis, case) {
                Data::Typed(word) if axis.key.sort() == Sort::Word => Data::Typed(word.to_lowercase().into()),
                typed if axis.key.sort() == Sort::Flag => {
                    let typed = Value::from(typed);
                    typed.flag().map_or(typed.data, |flag| Data::Typed(flag.to_string().into()))
                }
                other => other,
            };
            row.cell(match &value {
                &Data::Number(x) if axis.key.sort() == Sort::Whole && x as u64 as f64 == x => Cell::Whole(x as u64),
                &Data::Number(x) => Cell::Number(x),
                Data::Typed(text) => Cell::Text(text),
                _ => Cell::Empty,
            });
        }
        match outcome {
            Ok(simulation) => self.write_results(&simulation, &mut row),
            Err(error) => {
                let message = error.without_line().to_string();
                row.cells([Cell::Empty; RESULTS.len() - 1]).cell(Cell::Text(&message));
                chunk.failures += 1;
                chunk.first_failure.get_or_insert(Failure { case, error: message });
            }
        }
        row.end();
        Ok(())
    }

    fn simulate(&self, case: u64, watch: &Watch) -> Result<Simulation> {
        let began = Instant::now();
        let mut simulation = start(&self.scene, &self.plan, &self.plan.axes, case)?;
        simulation.advance(RunOptions::default(), &mut [], watch, |_| {
            if began.elapsed() > self.time_limit {
                return Err(Error::failure(format_args!("it passed the time limit of {:?}", self.time_limit)));
            }
            Ok(())
        })?;
        Ok(simulation)
    }

    fn write_results(&self, simulation: &Simulation, row: &mut Row) {
        let world = simulation.world();
        row.cells([Cell::Number(world.time()), Cell::Text(simulation.stopped().word()), Cell::Whole(world.impacts())]);
        row.cells([Cell::Text(&hash_text(world.hash())), Cell::Empty]);
        let mut forces = FxHashMap::<BodyId, Vec3>::default();
        for contact in
            self.groups.contains(&ColumnGroup::Contacts).then(|| world.contact_forces()).into_iter().flatten()
        {
            *forces.entry(contact.touch.a).or_default() -= contact.force;
            *forces.entry(contact.touch.b).or_default() += contact.force;
        }
        // Nearly always the bodies are the columns', in order.
        let mut movers = simulation.movers().peekable();
        for name in &self.names {
            let found = movers.next_if(|(actor, _)| actor.name == *name);
            match found.or_else(|| simulation.movers().find(|(actor, _)| actor.name == *name)) {
                Some((_, body)) => {
                    let (state, force) = (body.state(), forces.get(&body.id()).copied().unwrap_or_default());
                    self.groups.iter().for_each(|group| group.write(&state, &force, row));
                    row.cell(Cell::Text(status_word(state.status)))
                }
                None => row.cells(self.body_columns().map(|_| Cell::Empty)),
            };
        }
        let mut joints = world.joints().peekable();
        for name in &self.joints {
            let is_named = |joint: &JointRef| *joint.name() == **name;
            match joints.next_if(is_named).or_else(|| world.joints().find(is_named)).map(|joint| joint.state()) {
                Some(state) => row.numbers(&joint_numbers(&state)).cell(Cell::Whole(state.broken.into())),
                None => row.cells([Cell::Empty; JOINT_COLUMNS.len() + 1]),
            };
        }
        self.write_shot(simulation, row);
    }
}
