//! Vertex-face and edge-edge queries with exact answers, in the format of Wang and others' CCD benchmark (2021).
//!
//! A query is 8 rows: four points at time 0, then at time 1. A row is x, y and z, each as a numerator and a
//! denominator, then 1 for a hit or 0. A file is under a folder named `vertex-face` or `edge-edge`.

use crate::table::{Table, duration};
use crate::timing::{alternate, mean_over};
use anyhow::{Context, Result, bail, ensure};
use carom_geometry::Vec3;
use carom_narrowphase::ccd::{self, CcdError, Step};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Options {
    /// A folder with CSV files under `vertex-face` and `edge-edge` folders, at any depth
    folder: PathBuf,
    /// How many times each set is timed
    #[arg(long, default_value_t = 21, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

struct Query {
    of_edges: bool,
    points: [Vec3; 8],
    hit: bool,
}

impl Query {
    fn ask(&self) -> Result<bool, CcdError> {
        let [a0, b0, c0, d0, a1, b1, c1, d1] = self.points;
        let impact = if self.of_edges {
            ccd::edge_edge(Step::new([a0, b0], [a1, b1]), Step::new([c0, d0], [c1, d1]))?
        } else {
            ccd::vertex_face(Step::new(a0, a1), Step::new([b0, c0, d0], [b1, c1, d1]))?
        };
        Ok(impact.is_some())
    }
}

/// Prints a row for each folder, then the totals. Any miss is an error.
pub fn run(options: &Options) -> Result<()> {
    let mut sets = BTreeMap::new();
    read_folder(&options.folder, &mut sets)?;
    sets.retain(|_, queries| !queries.is_empty());
    ensure!(!sets.is_empty(), "{}: no queries under a vertex-face or edge-edge folder", options.folder.display());

    let mut table = Table::new(&["set", "queries", "hits", "missed", "false alarms", "mean"]);
    let (mut totals, mut seconds) = ([0; 4], 0.0);
    for (folder, queries) in &sets {
        let mut counts = [0; 4];
        for query in queries {
            let found = query.ask().with_context(|| folder.display().to_string())?;
            for (column, counted) in [true, query.hit, query.hit && !found, found && !query.hit].into_iter().enumerate()
            {
                counts[column] += usize::from(counted);
                totals[column] += usize::from(counted);
            }
        }
        let [mean] = alternate(options.rounds, [mean_over(queries, Query::ask)]);
        seconds += mean * queries.len() as f64;
        let name = folder.strip_prefix(&options.folder).unwrap_or(folder).display().to_string();
        table.row([name].into_iter().chain(counts.map(|count| count.to_string())).chain([duration(mean)]));
    }
    let [count, _, missed, false_alarms] = totals;
    println!("{table}");
    println!(
        "{count} queries, {missed} missed, {false_alarms} false alarms, {:.3} us mean",
        1e6 * seconds / count as f64
    );
    ensure!(missed == 0, "true hits were missed");
    Ok(())
}

fn read_folder(folder: &Path, sets: &mut BTreeMap<PathBuf, Vec<Query>>) -> Result<()> {
    let full = folder.canonicalize().with_context(|| folder.display().to_string())?;
    let kind = full.iter().rev().find(|&name| name == "vertex-face" || name == "edge-edge");
    for entry in folder.read_dir().with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        if path.is_dir() {
            read_folder(&path, sets)?;
        } else if let Some(kind) = kind.filter(|_| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv")))
        {
            let text = std::fs::read_to_string(&path).map_err(Into::into);
            let queries = text.and_then(|text| parse(&text, kind == "edge-edge"));
            sets.entry(folder.to_owned()).or_default().extend(queries.with_context(|| path.display().to_string())?);
        }
    }
    Ok(())
}

fn parse(text: &str, of_edges: bool) -> Result<Vec<Query>> {
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let rows = lines.map(|(line, number)| parse_row(line).with_context(|| format!("line {number}")));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let (queries, rest) = rows.as_chunks::<8>();
    ensure!(rest.is_empty(), "the last query has {} of its 8 rows", rest.len());
    Ok(queries.iter().map(|rows| Query { of_edges, points: rows.map(|row| row.0), hit: rows[0].1 }).collect())
}

/// Each coordinate is an f64 written as a fraction in lowest terms, so both parts and their quotient are exact in f64.
fn parse_row(line: &str) -> Result<(Vec3, bool)> {
    let cells = line.split(',').map(|cell| cell.trim().parse().with_context(|| format!("`{cell}` is not a number")));
    match cells.collect::<Result<Vec<f64>>>()?[..] {
        [x, per_x, y, per_y, z, per_z, hit @ (0.0 | 1.0)] => {
            Ok((Vec3::new(x / per_x, y / per_y, z / per_z), hit == 1.0))
        }
        _ => bail!("a row is three numerators and denominators, then 0 or 1"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_of_any_length_are_read_exactly() {
        let (point, hit) = parse_row("-3,4, 1,5192296858534827628530496329220096,0,1,1\r").unwrap();
        assert_eq!((point, hit), (Vec3::new(-0.75, 2f64.powi(-112), 0.0), true));
    }

    #[test]
    fn a_bad_file_is_refused_with_its_line() {
        let error = |text: &str| format!("{:#}", parse(text, true).err().unwrap());
        assert_eq!(error("0,1,0,1,0,1,0\n\n0,1,x"), "line 3: `x` is not a number: invalid float literal");
        assert_eq!(error("0,1,0,1,0,1,0"), "the last query has 1 of its 8 rows");
    }
}
