//! What a fit found.

use carom_io::readable::{Columns, number};
use serde::{Serialize, Serializer};
use std::fmt::{self, Display};

/// The end of a fit. It prints as a table, and serializes as `carom fit --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FitSummary {
    /// The version of this format.
    pub version: u32,
    /// The value of each key that all the recordings share.
    #[serde(serialize_with = "by_key")]
    pub values: Vec<(String, f64)>,
    /// In metres: the root of the mean, over all the rows, of the squared distance from the tracks.
    pub rmse: f64,
    /// How many times the scene was run.
    pub runs: u64,
    /// Each recording, in the order of the file.
    pub cases: Vec<FittedCase>,
    /// What is doubtful about the values.
    #[serde(skip)]
    pub warnings: Vec<String>,
    /// For each recording, the share of its range that each unknown is at.
    #[serde(skip)]
    pub(crate) shares: Vec<Vec<f64>>,
}

/// What a fit found for one recording.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FittedCase {
    /// What its rows have as their `case`. It is empty if the tracks have no such column.
    pub case: String,
    /// The value of each key that is its own.
    #[serde(serialize_with = "by_key")]
    pub values: Vec<(String, f64)>,
    /// As [`FitSummary::rmse`], over its own rows.
    pub rmse: f64,
}

fn by_key<S: Serializer>(values: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(key, value)| (key, value)))
}

impl Display for FitSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut whole = Columns::default();
        self.values.iter().for_each(|(key, value)| whole.row([key.as_str(), &number(*value)]));
        whole.row(["rmse", &format!("{} m", number(self.rmse))]);
        if self.cases.len() > 1 {
            let mut errors: Vec<_> = self.cases.iter().map(|case| case.rmse).collect();
            errors.sort_by(f64::total_cmp);
            let median = 0.5 * (errors[(errors.len() - 1) / 2] + errors[errors.len() / 2]);
            whole.row(["median case's rmse", &format!("{} m", number(median))]);
        }
        whole.row(["runs", &self.runs.to_string()]);
        if self.cases.len() > 1 || !self.cases[0].values.is_empty() {
            let mut cases = Columns::default();
            cases.row(["case", "rmse"].into_iter().chain(self.cases[0].values.iter().map(|(key, _)| key.as_str())));
            for FittedCase { case, values, rmse } in &self.cases {
                let numbers: Vec<_> =
                    [rmse].into_iter().chain(values.iter().map(|it| &it.1)).map(|it| number(*it)).collect();
                cases.row([case].into_iter().chain(&numbers).map(String::as_str));
            }
            writeln!(f, "{cases}")?;
        }
        write!(f, "{whole}")
    }
}
