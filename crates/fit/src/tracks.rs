//! Measured tracks, from a CSV file with a trajectory's columns.

use carom_io::{Error, Result, Sheet, quoted, refuse};
use carom_run::rows::STATE_COLUMNS;
use std::collections::BTreeMap;
use std::ops::Range;

/// Where the quaternion is among a trajectory's numbers.
pub(crate) const ROTATION: Range<usize> = 3..7;
const LABELS: [&str; 3] = ["case", "time", "body"];
/// No measurement in SI units is larger, and sums of squares of smaller ones can't overflow.
const LARGEST: f64 = 1e12;
/// How far a quaternion's length may be from 1. Rounding to two decimals stays within it, and angles hardly ever do.
const UNIT_SLACK: f64 = 0.05;

/// What was measured of one body at one instant.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub time: f64,
    /// Its place among [`Tracks::bodies`].
    pub body: usize,
    /// In the order of a trajectory's columns, and NaN where nothing was measured.
    pub numbers: [f64; 13],
    pub line: usize,
}

/// The samples of one run of the experiment, in order of time.
#[derive(Debug)]
pub(crate) struct Recording {
    /// What its rows have as their `case`.
    pub name: String,
    pub samples: Vec<Sample>,
}

#[derive(Debug)]
pub(crate) struct Tracks {
    /// Each name, with the first line that has it.
    pub bodies: Vec<(String, usize)>,
    pub recordings: Vec<Recording>,
    /// The columns that mean nothing here.
    pub unknown: Vec<String>,
}

pub(crate) fn is_column(name: &str) -> bool {
    LABELS.iter().chain(&STATE_COLUMNS).any(|known| known.eq_ignore_ascii_case(name))
}

/// Where in the file each column is.
struct Columns {
    case: Option<usize>,
    time: usize,
    body: usize,
    numbers: [Option<usize>; 13],
}

impl Columns {
    fn of(header: &[String]) -> Result<Self> {
        let find = |name: &str| header.iter().position(|given| given.eq_ignore_ascii_case(name));
        if let Some((_, twice)) = header.iter().enumerate().find(|&(at, it)| is_column(it) && find(it) != Some(at)) {
            refuse!("there are two columns named {}", quoted(twice));
        }
        let needed = |name: &str| {
            let given = || Vec::from_iter(header.iter().map(|given| quoted(given))).join(", ");
            find(name)
                .ok_or_else(|| Error::input(format_args!("there is no column \"{name}\"; the header has {}", given())))
        };
        let columns =
            Self { case: find("case"), time: needed("time")?, body: needed("body")?, numbers: STATE_COLUMNS.map(find) };
        if columns.numbers.iter().all(Option::is_none) {
            refuse!("no column has a measurement; the columns for those are {}", STATE_COLUMNS.join(", "));
        }
        Ok(columns)
    }
}

impl Tracks {
    pub fn of(sheet: &mut Sheet) -> Result<Self> {
        let columns = Columns::of(&sheet.header).map_err(|error| error.at_line(sheet.header_line))?;
        sheet.check_marks(&Vec::from_iter(columns.numbers.into_iter().flatten().chain([columns.time])))?;
        let unknown = sheet.header.iter().filter(|name| !is_column(name)).cloned().collect();
        let mut tracks = Self { bodies: Vec::new(), recordings: Vec::new(), unknown };
        let (mut bodies, mut cases) = (BTreeMap::new(), BTreeMap::new());
        for row in 0..sheet.rows() {
            let (line, name) = (sheet.line(row), sheet.cell(row, columns.body));
            let Some((time, numbers)) = read_row(sheet, &columns, row).map_err(|error| error.at_line(line))? else {
                continue;
            };
            let body = *bodies.entry(name).or_insert_with(|| {
                tracks.bodies.push((name.into(), line));
                tracks.bodies.len() - 1
            });
            let case = columns.case.map_or("", |column| sheet.cell(row, column));
            let recording = *cases.entry(case).or_insert_with(|| {
                tracks.recordings.push(Recording { name: case.into(), samples: Vec::new() });
                tracks.recordings.len() - 1
            });
            tracks.recordings[recording].samples.push(Sample { time, body, numbers, line });
        }
        if tracks.recordings.is_empty() {
            refuse!("no row has a measurement");
        }
        tracks.recordings.iter_mut().try_for_each(Recording::sort)?;
        Ok(tracks)
    }
}

/// A row's time and its numbers, unless nothing was measured.
fn read_row(sheet: &Sheet, columns: &Columns, row: usize) -> Result<Option<(f64, [f64; 13])>> {
    let number = |column: usize| match (sheet.number(row, column), sheet.cell(row, column)) {
        // NaN is how NumPy writes a gap, and NA how R does.
        (Some(number), _) if number.is_nan() || number.abs() <= LARGEST => Ok(number),
        (_, "" | "NA" | "#N/A") => Ok(f64::NAN),
        (_, cell) => {
            let cause = format!("must be a number within ±{LARGEST:e}, or empty, not {}", quoted(cell));
            Err(Error::input(cause).within(&sheet.header[column]))
        }
    };
    let mut numbers = [f64::NAN; 13];
    for (slot, column) in numbers.iter_mut().zip(columns.numbers) {
        *slot = column.map_or(Ok(f64::NAN), number)?;
    }
    if numbers.iter().all(|number| number.is_nan()) {
        return Ok(None);
    }
    for label in columns.case.into_iter().chain([columns.time, columns.body]) {
        if sheet.cell(row, label).is_empty() {
            refuse!("this row has no {}", sheet.header[label]);
        }
    }
    let time = number(columns.time)?;
    if time.is_nan() || time < 0.0 {
        refuse!("the time must be 0 or more, in seconds from the start of the scene, not {time}");
    }
    let rotation = &mut numbers[ROTATION];
    if rotation.iter().any(|number| !number.is_nan()) {
        let length = rotation.iter().map(|number| number * number).sum::<f64>().sqrt();
        if length.is_nan() {
            refuse!("a rotation needs all of qx, qy, qz and qw");
        } else if (length - 1.0).abs() > UNIT_SLACK {
            refuse!("qx, qy, qz and qw must be a quaternion of length 1, not {length:.3}");
        }
        rotation.iter_mut().for_each(|number| *number /= length);
    }
    Ok(Some((time, numbers)))
}

impl Recording {
    /// Two rows for one instant are most often two recordings that nothing tells apart.
    fn sort(&mut self) -> Result<()> {
        self.samples.sort_by(|a, b| a.time.total_cmp(&b.time).then(a.body.cmp(&b.body)));
        for [a, b] in self.samples.array_windows() {
            let clash = a.numbers.iter().zip(&b.numbers).any(|(a, b)| (a - b).abs() > 0.0);
            if (a.time, a.body) == (b.time, b.body) && clash {
                let cause = format!(
                    "line {} has other values for this body at {} s; a column \"case\" tells recordings apart",
                    a.line, a.time
                );
                return Err(Error::input(cause).at_line(b.line));
            }
        }
        if self.samples.iter().all(|sample| sample.time == 0.0) {
            let cause = "this recording has no measurement after time 0";
            return Err(Error::input(cause).at_line(self.samples[0].line));
        }
        Ok(())
    }
}
