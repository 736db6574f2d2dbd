//! Which values each case of a batch has.

use super::spread::Spread;
use super::{BatchOptions, Cases};
use carom_io::{Error, Result, Sheet, limits, refuse, text};
use carom_scene::{Data, Key, Scene, Sort, Text, Value, looks_like_key};
use std::collections::BTreeSet;

/// A key that differs from case to case.
#[derive(Debug)]
pub(super) struct Axis {
    pub key: Key,
    source: Source,
    /// How many values it has, and for how many cases on end each one holds.
    count: u64,
    stride: u64,
}

impl Axis {
    pub fn is_verbal(&self) -> bool {
        matches!(self.key.sort(), Sort::Flag | Sort::Word | Sort::Text)
    }
}

#[derive(Debug)]
enum Source {
    /// A column of the case file.
    Column(usize),
    /// With a hash of the key and the seed, from which its draws come.
    Spread(Spread, u128),
}

#[derive(Debug)]
pub(super) struct Plan {
    pub axes: Vec<Axis>,
    pub cases: u64,
    /// What is odd about the case file.
    pub warnings: Vec<String>,
    sheet: Sheet,
}

impl Plan {
    /// The rows of a case file change slowest, then each spread in turn, and the samples fastest.
    pub fn new(options: &BatchOptions, scene: &mut Scene) -> Result<Self> {
        let mut plan = Self { axes: Vec::new(), cases: 1, warnings: Vec::new(), sheet: Sheet::default() };
        match &options.cases {
            Some(Cases::File(path)) => {
                text::parse_file(path, |bytes| plan.add_sheet(bytes, scene))?;
                plan.warnings = plan.sheet.warnings(path);
            }
            Some(Cases::Csv(text)) => plan.add_sheet(text.as_bytes().into(), scene)?,
            None => {}
        }
        for (key, spread) in &options.vary {
            let key = scene.key(key)?;
            let spread = Spread::parse(spread, key.sort()).map_err(|error| error.within(key.text()))?;
            let stream = carom_io::digest(format!("{} {}", options.seed, key.text().to_lowercase()).as_bytes());
            let count = spread.len();
            plan.repeat(count)?;
            plan.add(Axis { key, source: Source::Spread(spread, stream), count, stride: 1 })?;
        }
        if options.samples == 0 {
            refuse!("the number of samples must be 1 or more");
        }
        plan.repeat(options.samples)?;
        Ok(plan)
    }

    fn add_sheet(&mut self, bytes: Vec<u8>, scene: &mut Scene) -> Result<()> {
        let mut sheet = Sheet::parse(bytes, &looks_like_key)?;
        self.cases = sheet.rows() as u64;
        for (column, name) in sheet.header.iter().enumerate() {
            let axis = |key| Axis { key, source: Source::Column(column), count: sheet.rows() as u64, stride: 1 };
            let added = scene.key(name).map(axis).and_then(|axis| self.add(axis));
            added.map_err(|error| error.at_line(sheet.header_line))?;
        }
        let is_numeric = |column: &usize| matches!(self.axes[*column].key.sort(), Sort::Number | Sort::Whole);
        sheet.check_marks(&(0..self.axes.len()).filter(is_numeric).collect::<Vec<_>>())?;
        self.sheet = sheet;
        Ok(())
    }

    fn add(&mut self, axis: Axis) -> Result<()> {
        // A part may follow its whole and change it, but a whole that follows would undo the part.
        if let Some(earlier) = self.axes.iter().find(|earlier| axis.key.covers(&earlier.key)) {
            let cause = format!("it would replace {}, which is then varied twice", earlier.key.text());
            return Err(Error::input(cause).within(axis.key.text()));
        }
        self.axes.push(axis);
        Ok(())
    }

    /// Makes `times` cases of each one.
    fn repeat(&mut self, times: u64) -> Result<()> {
        self.cases = self.cases.saturating_mul(times);
        limits::CASES.check(self.cases)?;
        self.axes.iter_mut().for_each(|axis| axis.stride *= times);
        Ok(())
    }

    pub fn value<'a>(&'a self, axis: &'a Axis, case: u64) -> Data<'a> {
        let (place, sort) = (case / axis.stride % axis.count, axis.key.sort());
        match axis.source {
            // A hash of the case's number is a generator that can start anywhere.
            Source::Spread(ref spread, stream) => {
                spread.value(place, sort, || carom_io::digest(&stream.wrapping_add(case.into()).to_le_bytes()))
            }
            Source::Column(column) => {
                let number =
                    matches!(sort, Sort::Number | Sort::Whole).then(|| self.sheet.number(place as usize, column));
                let number = number.flatten().filter(|number| number.is_finite());
                number.map_or_else(|| Data::Typed(self.sheet.cell(place as usize, column).into()), Data::Number)
            }
        }
    }

    /// Each different text that a key takes and that has `part` in it, with the first case that has it.
    fn texts<'a>(&'a self, axis: &'a Axis, part: &'a str) -> impl Iterator<Item = (u64, String)> {
        let mut seen = BTreeSet::new();
        (0..axis.count).map(|place| place * axis.stride).filter_map(move |case| match self.value(axis, case) {
            Data::Typed(text) if text.contains(part) && seen.insert(text.clone()) => Some((case, text.into())),
            _ => None,
        })
    }

    /// The first case, and for each word that a key takes the first case with it. Words can change what bodies there are.
    /// So too for each whole table, such as a shape, that names a file.
    pub fn representatives(&self) -> BTreeSet<u64> {
        const MOST_WORDS: usize = 64;
        let mut cases = BTreeSet::from([0]);
        for axis in &self.axes {
            if axis.is_verbal() {
                cases.extend(self.texts(axis, "").take(MOST_WORDS).map(|(case, _)| case));
            } else if axis.key.sort() == Sort::Several {
                cases.extend(self.texts(axis, "file").map(|(case, _)| case));
            }
        }
        cases
    }

    /// Every name that the cases give to a shape's `file`.
    pub fn file_names(&self) -> impl Iterator<Item = Text> {
        let axes = self.axes.iter().filter(|axis| axis.is_verbal() && axis.key.text().ends_with(".file"));
        axes.flat_map(|axis| self.texts(axis, ""))
            .filter_map(|(_, text)| Value::typed(&text).ok()?.text().ok().map(Text::new))
    }

    /// A hash of the case file's values, however they were saved.
    pub fn sheet_digest(&self) -> u128 {
        let columns = self.axes.iter().filter(|axis| matches!(axis.source, Source::Column(_)));
        columns.fold(0, |digest, axis| {
            let cells = (0..axis.count).map(|place| Value::from(self.value(axis, place * axis.stride)));
            let digests =
                [carom_io::digest(axis.key.text().as_bytes())].into_iter().chain(cells.map(|cell| cell.digest()));
            digests.fold(digest, carom_io::chain)
        })
    }
}
