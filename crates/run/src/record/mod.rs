//! The files that a run writes: its trajectory, its events and a snapshot.

mod glb;

use crate::plot::PlotFile;
use crate::rows::{Cell, DataFrame, Encoding, Layout, ParquetWriter, STATE_COLUMNS, Type};
use crate::{Recorder, RunOptions, Simulation};
use carom_io::{Error, OutputFile, Result, Watch, memory, text};
use carom_world::internal;
use glb::Animation;
use rustc_hash::FxHashMap;
use std::io;
use std::path::{Path, PathBuf};

/// The files to write. None appears, or replaces another, unless the run ends well.
#[derive(Clone, Debug, Default)]
pub struct RunFiles {
    /// The samples, as `.csv`, `.jsonl`, `.parquet` or `.glb`.
    pub trajectory: Option<PathBuf>,
    /// The events, as JSON Lines.
    pub events: Option<PathBuf>,
    /// A picture of the paths, as `.svg` or `.png`.
    pub plot: Option<PathBuf>,
    /// A snapshot of the world at the end.
    pub save: Option<PathBuf>,
}

impl RunFiles {
    /// Those that are asked for.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.trajectory, &self.events, &self.plot, &self.save].into_iter().filter_map(Option::as_deref)
    }

    fn recorders(&self, simulation: &Simulation) -> Result<Vec<Box<dyn Recorder>>> {
        let mut recorders: Vec<Box<dyn Recorder>> = Vec::new();
        if let Some(path) = &self.trajectory {
            recorders.push(trajectory(path, simulation)?);
        }
        if let Some(path) = &self.events {
            if ["csv", "tsv", "parquet"].contains(&text::extension(path).as_str()) {
                return Err(Error::input("events are written as JSON Lines; name it .jsonl").in_file(path));
            }
            recorders.push(Box::new(Events(OutputFile::create(path)?, Vec::new())));
        }
        if let Some(path) = &self.plot {
            recorders.push(Box::new(PlotFile::create(path)?));
        }
        if let Some(path) = &self.save {
            recorders.push(Box::new(Snapshot(OutputFile::create(path)?)));
        }
        Ok(recorders)
    }
}

impl Simulation {
    /// Runs to the end, and writes `files`. A trajectory has 60 samples a second unless `options` says otherwise.
    pub fn run_to_files(&mut self, options: RunOptions, files: &RunFiles, watch: &Watch) -> Result<()> {
        let mut recorders = files.recorders(self)?;
        let usual = files.trajectory.as_ref().map(|_| 60.0).or(files.plot.as_ref().map(|_| self.plot_fps()));
        let options = RunOptions { fps: usual.map(|usual| options.fps.unwrap_or(usual)), ..options };
        self.run(options, &mut recorders.iter_mut().map(|it| &mut **it as _).collect::<Vec<_>>(), watch)?;
        recorders.into_iter().try_for_each(|recorder| recorder.finish(self))
    }
}

/// The recorder for the format that `path` ends in.
fn trajectory(path: &Path, simulation: &Simulation) -> Result<Box<dyn Recorder>> {
    if text::extension(path) == "glb" {
        return Ok(Box::new(Animation::new(path, simulation)?));
    }
    let leading = [("time", Type::Number), ("body", Type::Text)].into_iter();
    let columns = leading.chain(STATE_COLUMNS.map(|name| (name, Type::Number))).map(|(name, kind)| (name.into(), kind));
    let layout = Layout::new(columns.collect(), Encoding::of(path, ", .glb")?)?;
    let mut file = OutputFile::create(path)?;
    let sink = if layout.encoding == Encoding::Packed {
        Sink::Parquet(Box::new(ParquetWriter::new(file, DataFrame::new(&layout.columns))?))
    } else {
        file.put(&layout.header())?;
        Sink::Text(file)
    };
    Ok(Box::new(Trajectory { layout, sink, rows: Vec::new() }))
}

enum Sink {
    Text(OutputFile),
    Parquet(Box<ParquetWriter>),
}

struct Trajectory {
    layout: Layout,
    sink: Sink,
    rows: Vec<u8>,
}

impl Recorder for Trajectory {
    fn sample(&mut self, simulation: &Simulation, time: f64) -> Result<()> {
        self.rows.clear();
        for sampled in simulation.states_at(time) {
            let (actor, state) = sampled?;
            let mut row = self.layout.row(&mut self.rows);
            row.cells([Cell::Number(time), Cell::Text(&actor.name)]);
            row.numbers(state.pose.position.as_slice()).numbers(state.pose.rotation.coords.as_slice());
            row.numbers(state.velocity.as_slice()).numbers(state.angular_velocity.as_slice()).end();
        }
        match &mut self.sink {
            Sink::Text(file) => file.put(&self.rows),
            Sink::Parquet(writer) => writer.extend(&self.rows),
        }
    }

    fn finish(self: Box<Self>, _: &Simulation) -> Result<()> {
        match self.sink {
            Sink::Text(file) => file.commit(),
            Sink::Parquet(writer) => writer.finish(),
        }
    }
}

/// The file, and the line that is being made.
struct Events(OutputFile, Vec<u8>);

impl Recorder for Events {
    fn stepped(&mut self, simulation: &Simulation) -> Result<()> {
        let Self(file, line) = self;
        simulation.events().try_for_each(|event| {
            line.clear();
            serde_json::to_writer(&mut *line, &event).map_err(io::Error::from)?;
            line.push(b'\n');
            file.put(line)
        })
    }

    fn finish(self: Box<Self>, _: &Simulation) -> Result<()> {
        self.0.commit()
    }
}

struct Snapshot(OutputFile);

impl Snapshot {
    /// The bytes that it takes to save a body, and a triangle of a mesh or a box of a map.
    const BODY_MEMORY: usize = 2200;
    const PIECE_MEMORY: usize = 200;
}

impl Recorder for Snapshot {
    fn finish(mut self: Box<Self>, simulation: &Simulation) -> Result<()> {
        let world = simulation.world();
        let mut pieces = FxHashMap::default();
        for body in world.bodies() {
            pieces.extend(
                internal::geometries(body.shape()).map(|(it, _)| (std::ptr::from_ref(it), it.piece_count() as usize)),
            );
        }
        let bytes = simulation.actors().len() * Self::BODY_MEMORY + pieces.values().sum::<usize>() * Self::PIECE_MEMORY;
        memory::check(bytes, 1, "to save the world").map_err(|error| error.in_file(self.0.path()))?;
        self.0.put(&world.save())?;
        self.0.commit()
    }
}
