//! The files that a run writes: its trajectories, its events and a snapshot.

mod glb;
mod samples;

use crate::plot::PlotFile;
use crate::{Recorder, RunOptions, Simulation};
use carom_io::{Error, OutputFile, Result, Watch, memory, text};
use carom_world::internal;
use glb::Animation;
use rustc_hash::FxHashMap;
use samples::{Samples, Subject};
use std::io;
use std::path::{Path, PathBuf};

/// The files to write. None appears, or replaces another, unless the run ends well.
#[derive(Clone, Debug, Default)]
pub struct RunFiles {
    /// The samples, as `.csv`, `.jsonl`, `.parquet` or `.glb`.
    pub trajectory: Option<PathBuf>,
    /// The joints at the same samples, as `.csv`, `.jsonl` or `.parquet`.
    pub joints: Option<PathBuf>,
    /// The same for the forces at lasting contacts.
    pub contacts: Option<PathBuf>,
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
        [&self.trajectory, &self.joints, &self.contacts, &self.events, &self.plot, &self.save]
            .into_iter()
            .filter_map(Option::as_deref)
    }

    fn sampled(&self) -> impl Iterator<Item = (&Path, Subject)> {
        let all =
            [(&self.trajectory, Subject::Bodies), (&self.joints, Subject::Joints), (&self.contacts, Subject::Contacts)];
        all.into_iter().filter_map(|(path, subject)| Some((path.as_deref()?, subject)))
    }

    fn recorders(&self, simulation: &Simulation) -> Result<Vec<Box<dyn Recorder>>> {
        let mut recorders: Vec<Box<dyn Recorder>> = Vec::new();
        for (path, subject) in self.sampled() {
            recorders.push(match text::extension(path).as_str() {
                "glb" if subject == Subject::Bodies => Box::new(Animation::new(path, simulation)?),
                _ => Box::new(Samples::create(path, subject)?),
            });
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
        let usual = files.sampled().next().map(|_| 60.0).or(files.plot.as_ref().map(|_| self.plot_fps()));
        let options = RunOptions { fps: usual.map(|usual| options.fps.unwrap_or(usual)), ..options };
        self.run(options, &mut recorders.iter_mut().map(|it| &mut **it as _).collect::<Vec<_>>(), watch)?;
        recorders.into_iter().try_for_each(|recorder| recorder.finish(self))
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
