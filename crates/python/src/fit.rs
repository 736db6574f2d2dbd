//! Fitting a scene to tracks.

use crate::error::Result;
use crate::scene::Scene;
use crate::work::Manner;
use carom_fit::{Fit, FitOptions, TrackSource};
use pyo3::prelude::*;
use std::path::PathBuf;

type Bounds = Vec<(String, [f64; 2])>;
/// The result as the command's JSON, the warnings, and the plot as SVG and as PNG.
type Fitted = (String, Vec<String>, Vec<u8>, Vec<u8>);

/// The tracks are in the file at `path`, or else in `text`.
#[pyfunction]
pub fn fit(
    py: Python,
    scene: &Scene,
    path: Option<PathBuf>,
    text: String,
    options: (Bounds, Bounds, bool, u64, f64),
    manner: Manner,
) -> Result<Fitted> {
    let (scene, (free, each, place, seed, effort)) = (scene.0.clone(), options);
    let tracks = path.map_or(TrackSource::Csv(text), TrackSource::File);
    manner.launch(py, move |watch| {
        let fit = Fit::new(&scene, &tracks, &FitOptions { free, each, place, seed, effort })?;
        let summary = fit.run(watch)?;
        let (plot, json) =
            (fit.plot(&summary, watch)?, serde_json::to_string(&summary).map_err(carom_io::Error::failure)?);
        Ok((json, [fit.warnings(), &summary.warnings].concat(), plot.svg().into_bytes(), plot.png()?))
    })
}
