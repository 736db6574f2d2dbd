//! A picture of a run: each body's path, its impacts and where it stops. It needs no display.

mod canvas;
mod chart;
mod outline;
mod png;
mod svg;
mod table;
mod trails;
mod views;

pub use chart::{Curve, Panel};

use crate::{Recorder, RunOptions, Simulation};
use canvas::Canvas;
use carom::BodyRef;
use carom_geometry::Solid;
use carom_io::{OutputFile, Result, Watch, memory, refuse, text};
use carom_narrowphase::pair::{Form, Geometry};
use carom_world::internal;
use std::path::Path;
use trails::Trails;

/// The bytes of the marks of one part of a body, and of their SVG. A round outline has many corners.
fn part_memory(geometry: &Geometry) -> usize {
    if matches!(geometry.form(), Form::Solid(Solid::Sphere { .. } | Solid::Cuboid(_))) { 2000 } else { 12_000 }
}

/// A finished picture. A billiard table is seen from above, and any other scene from above and from the side.
#[derive(Clone, Debug)]
pub struct Plot(Canvas);

impl Plot {
    fn of(simulation: &Simulation, trails: &Trails) -> Result<Self> {
        let of_body = |body: BodyRef| internal::geometries(body.shape()).map(|(it, _)| part_memory(it)).sum::<usize>();
        memory::check(simulation.world().bodies().map(of_body).sum(), 1, "to draw the plot")?;
        Ok(Self(match simulation.table() {
            Some(table) => table::draw(simulation, table, trails),
            None => views::draw(simulation, trails),
        }))
    }

    /// The text of an SVG file.
    pub fn svg(&self) -> String {
        svg::Svg(&self.0).to_string()
    }

    /// The bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        png::encode(&self.0)
    }
}

impl Simulation {
    /// Runs to the end, and draws the run.
    pub fn plot(&mut self, watch: &Watch) -> Result<Plot> {
        let mut trails = Trails::default();
        self.run(RunOptions { fps: Some(self.plot_fps()), verify: false }, &mut [&mut trails], watch)?;
        Plot::of(self, &trails)
    }

    /// Enough samples a second for a smooth path, however short the run is.
    pub(crate) fn plot_fps(&self) -> f64 {
        let duration = self.schedule().duration;
        (1000.0 / duration).clamp(120.0, 1e9).min(1e6 / duration)
    }
}

/// Writes a plot once the run has ended.
pub struct PlotFile {
    file: OutputFile,
    is_png: bool,
    trails: Trails,
}

impl PlotFile {
    /// Begins a `.svg` or `.png` file.
    pub fn create(path: &Path) -> Result<Self> {
        let is_png = match text::extension(path).as_str() {
            "png" => true,
            "svg" => false,
            _ if carom_io::is_stream(path) => false,
            _ => refuse!("{}: the name of a plot must end in .svg or .png", path.display()),
        };
        Ok(Self { file: OutputFile::create(path)?, is_png, trails: Trails::default() })
    }

    /// Ends the file with this picture.
    pub fn write(mut self, plot: &Plot) -> Result<()> {
        self.file.put(&if self.is_png { plot.png()? } else { plot.svg().into_bytes() })?;
        self.file.commit()
    }
}

impl Recorder for PlotFile {
    fn sample(&mut self, simulation: &Simulation, time: f64) -> Result<()> {
        self.trails.sample(simulation, time)
    }

    fn stepped(&mut self, simulation: &Simulation) -> Result<()> {
        self.trails.stepped(simulation)
    }

    fn finish(self: Box<Self>, simulation: &Simulation) -> Result<()> {
        let plot = Plot::of(simulation, &self.trails)?;
        self.write(&plot)
    }
}
