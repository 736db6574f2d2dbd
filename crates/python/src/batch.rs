//! Batches.

use crate::error::{Result, refused};
use crate::scene::{Scene, path_texts};
use crate::work::{Manner, launch};
use carom_batch::{BatchOptions, Cases, Existing};
use carom_run::{DataFrame, Series};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyString;
use std::collections::HashMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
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
    columns: Vec<String>,
}

#[pyclass(frozen, module = "carom._native")]
pub struct Batch(Arc<carom_batch::Batch>);

#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python, scene: &Scene, options: Options) -> Result<Self> {
        let Options { cases_file, cases_text, vary, samples, seed, shard, time_limit, columns } = options;
        let cases = cases_file.map(Cases::File).or(cases_text.map(Cases::Csv));
        let time_limit = Duration::try_from_secs_f64(time_limit).unwrap_or(Duration::MAX);
        let columns = columns.iter().map(|word| word.trim().parse()).collect::<carom_io::Result<_>>();
        let columns = columns.map_err(|error| refused(format_args!("columns: {error}")))?;
        let options = BatchOptions { cases, vary, samples, seed, shard: shard.parse()?, time_limit, columns };
        let scene = scene.0.clone();
        launch(py, move |_| Ok(Self(Arc::new(carom_batch::Batch::new(&scene, &options)?))))
    }

    fn count(&self) -> u64 {
        self.0.len()
    }

    fn warnings(&self) -> &[String] {
        self.0.warnings()
    }

    fn fingerprint(&self) -> String {
        self.0.fingerprint()
    }

    fn files(&self) -> Vec<OsString> {
        path_texts(self.0.files())
    }

    /// Runs the whole batch into a file, as the command does. Gives the cases run, kept and failed, and the seconds.
    fn write(
        &self,
        py: Python,
        path: PathBuf,
        resume: bool,
        overwrite: bool,
        manner: Manner,
    ) -> Result<(u64, u64, u64, f64)> {
        let existing = match (resume, overwrite) {
            (true, _) => Existing::Resume,
            (_, true) => Existing::Overwrite,
            _ => Existing::Refuse,
        };
        let summary = manner.perform(py, |watch| Ok(self.0.write(&path, existing, watch)?))?;
        Ok((summary.ran, summary.kept, summary.failed, summary.seconds))
    }

    /// Runs some rows into a Parquet file, and gives how many of them failed.
    fn write_part(&self, py: Python, start: u64, stop: u64, path: PathBuf, manner: Manner) -> Result<usize> {
        let frame = self.frame(py, start..stop, &manner)?;
        let failed = match frame.columns().iter().find(|(name, _)| name == "error") {
            Some((_, Series::Text(errors))) => errors.iter().flatten().count(),
            _ => 0,
        };
        py.detach(|| frame.write_parquet(path))?;
        Ok(failed)
    }

    /// Runs some rows, and gives each column's name and array.
    fn collect(&self, py: Python, start: u64, stop: u64, manner: Manner) -> Result<Vec<(String, Py<PyAny>)>> {
        let frame = self.frame(py, start..stop, &manner)?;
        Ok(frame.into_columns().into_iter().map(|(name, series)| (name, array(py, series).unbind())).collect())
    }
}

impl Batch {
    fn frame(&self, py: Python, rows: Range<u64>, manner: &Manner) -> Result<DataFrame> {
        let batch = self.0.clone();
        manner.launch(py, move |watch| Ok(batch.collect(rows, watch)?))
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
