//! Batches.

use crate::error::{Result, json};
use crate::scene::Scene;
use crate::work::{Manner, perform};
use carom_scene::{BatchOptions, Cases, Existing, Series};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyString;
use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

/// Read from the attributes of the same names.
#[derive(FromPyObject)]
struct Options {
    cases_file: Option<PathBuf>,
    cases_text: Option<String>,
    vary: Vec<(String, String)>,
    samples: u64,
    seed: u64,
    shard: String,
    time_limit: f64,
}

#[pyclass(frozen, module = "carom._native")]
pub struct Batch(carom_scene::Batch);

#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python, scene: &Scene, options: Options) -> Result<Self> {
        let Options { cases_file, cases_text, vary, samples, seed, shard, time_limit } = options;
        let cases = cases_file.map(Cases::File).or(cases_text.map(Cases::Csv));
        let time_limit = Duration::try_from_secs_f64(time_limit).unwrap_or(Duration::MAX);
        let options =
            BatchOptions { cases, vary, samples, seed, shard: shard.parse()?, time_limit, ..Default::default() };
        perform(py, |_| Ok(Self(carom_scene::Batch::new(&scene.0, &options)?)))
    }

    fn count(&self) -> u64 {
        self.0.len()
    }

    fn fingerprint(&self) -> String {
        self.0.fingerprint()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.files().to_vec()
    }

    /// Runs the whole batch into a file, as the command does, and gives the summary as JSON.
    fn write(&self, py: Python, path: PathBuf, resume: bool, overwrite: bool, manner: Manner) -> Result<String> {
        let existing = match (resume, overwrite) {
            (true, _) => Existing::Resume,
            (_, true) => Existing::Overwrite,
            _ => Existing::Refuse,
        };
        json(&manner.perform(py, |watch| Ok(self.0.write(&path, existing, watch)?))?)
    }

    /// Runs some rows into a Parquet file, and gives how many of them failed.
    fn write_part(&self, py: Python, start: u64, stop: u64, path: PathBuf, manner: Manner) -> Result<usize> {
        manner.perform(py, |watch| {
            let frame = self.0.collect(start..stop, watch)?;
            let failed = match frame.columns().iter().find(|(name, _)| name == "error") {
                Some((_, Series::Text(errors))) => errors.iter().flatten().count(),
                _ => 0,
            };
            frame.write_parquet(path)?;
            Ok(failed)
        })
    }

    /// Runs some rows, and gives each column's name and array.
    fn collect(&self, py: Python, start: u64, stop: u64, manner: Manner) -> Result<Vec<(String, Py<PyAny>)>> {
        let frame = manner.perform(py, |watch| Ok(self.0.collect(start..stop, watch)?))?;
        Ok(frame.into_columns().into_iter().map(|(name, series)| (name, array(py, series).unbind())).collect())
    }
}

/// Counts become floats if any is missing, as they do when pandas reads them from a file.
fn array(py: Python<'_>, series: Series) -> Bound<'_, PyAny> {
    match series {
        Series::Number(numbers) => PyArray1::from_vec(py, numbers).into_any(),
        Series::Whole(counts) if counts.contains(&None) => {
            PyArray1::from_iter(py, counts.into_iter().map(|count| count.map_or(f64::NAN, |it| it as f64))).into_any()
        }
        Series::Whole(counts) => PyArray1::from_iter(py, counts.into_iter().flatten()).into_any(),
        Series::Text(texts) => {
            // Most columns repeat a few words, which can then share their objects.
            let mut objects = HashMap::new();
            let mut object = |text: &Option<_>| {
                let make = || text.as_deref().map_or(py.None(), |text| PyString::new(py, text).into_any().unbind());
                objects.entry(text.clone()).or_insert_with(make).clone_ref(py)
            };
            PyArray1::from_iter(py, texts.iter().map(&mut object)).into_any()
        }
    }
}
