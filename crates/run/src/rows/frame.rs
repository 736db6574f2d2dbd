//! Results in memory, column by column.

use super::{Cell, Column, ParquetWriter, Type};
use carom_io::{Error, OutputFile, Result};
use carom_scene::Text;
use std::path::Path;

/// Named columns of equal length.
#[derive(Clone, Debug, PartialEq)]
pub struct DataFrame {
    columns: Vec<(String, Series)>,
    rows: usize,
}

/// The values of one column. `None` is a value that is missing.
#[derive(Clone, Debug, PartialEq)]
pub enum Series {
    /// Counts.
    Whole(Vec<Option<i64>>),
    /// Numbers, of which NaN is one that is missing.
    Number(Vec<f64>),
    /// Words and messages.
    Text(Vec<Option<Text>>),
}

impl DataFrame {
    /// One with these columns and no rows.
    pub fn new(columns: &[Column]) -> Self {
        let empty = |kind: &Type| match kind {
            Type::Whole => Series::Whole(Vec::new()),
            Type::Number => Series::Number(Vec::new()),
            Type::Text => Series::Text(Vec::new()),
        };
        Self { columns: columns.iter().map(|(name, kind)| (name.clone(), empty(kind))).collect(), rows: 0 }
    }

    /// Adds whole packed rows.
    pub fn extend(&mut self, mut packed: &[u8]) -> Result<()> {
        while packed.split_off(..4).is_some() {
            for (_, series) in &mut self.columns {
                series.push(Cell::unpack(&mut packed).ok_or_else(|| Error::input("the saved rows are damaged"))?);
            }
            self.rows += 1;
        }
        Ok(())
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Each column with its name, in order.
    pub fn columns(&self) -> &[(String, Series)] {
        &self.columns
    }

    /// The same, without copying them.
    pub fn into_columns(self) -> Vec<(String, Series)> {
        self.columns
    }

    /// Writes a Parquet file, which appears only once it is whole.
    pub fn write_parquet(self, path: impl AsRef<Path>) -> Result<()> {
        ParquetWriter::new(OutputFile::create(path)?, self)?.finish()
    }

    pub(super) fn clear(&mut self) {
        self.rows = 0;
        for (_, series) in &mut self.columns {
            match series {
                Series::Whole(values) => values.clear(),
                Series::Number(values) => values.clear(),
                Series::Text(values) => values.clear(),
            }
        }
    }
}

impl Series {
    fn push(&mut self, cell: Cell) {
        match (self, cell) {
            (Self::Whole(values), Cell::Whole(number)) => values.push(number.try_into().ok()),
            (Self::Whole(values), _) => values.push(None),
            (Self::Number(values), Cell::Number(number)) => values.push(number),
            (Self::Number(values), _) => values.push(f64::NAN),
            (Self::Text(values), Cell::Text(text)) => values.push(Some(text.into())),
            (Self::Text(values), _) => values.push(None),
        }
    }
}
