//! Parquet files, written a group of rows at a time.

use super::{DataFrame, Series};
use carom_io::{Error, OutputFile, Result, memory};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result as Written};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::{ColumnPath, Type};
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// The cells of a row group, which is held in memory. It is some tens of megabytes.
const GROUP_CELLS: usize = 2_000_000;

/// The bytes that the schema and the metadata of a column take.
const COLUMN_MEMORY: usize = 3000;

/// A Parquet file that is being written.
pub struct ParquetWriter {
    writer: SerializedFileWriter<OutputFile>,
    group: DataFrame,
}

impl ParquetWriter {
    /// A file with the columns of `first`, that starts with its rows.
    pub fn new(file: OutputFile, first: DataFrame) -> Result<Self> {
        let path = file.path().to_owned();
        memory::check(first.columns().len(), COLUMN_MEMORY, "for so many columns").map_err(|it| it.in_file(&path))?;
        Ok(Self { writer: open(file, &first).map_err(|error| fault(error, &path))?, group: first })
    }

    /// How many rows a finished file has.
    pub fn rows_in(path: &Path) -> Option<u64> {
        let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(path).ok()?).ok()?;
        footer.file_metadata().num_rows().try_into().ok()
    }

    /// Adds packed rows. A group ends only between calls.
    pub fn extend(&mut self, packed: &[u8]) -> Result<()> {
        self.group.extend(packed)?;
        if self.group.rows() * self.group.columns().len() >= GROUP_CELLS { self.flush() } else { Ok(()) }
    }

    /// Writes the last rows and the footer, and gives the file its name.
    pub fn finish(mut self) -> Result<()> {
        if self.group.rows() > 0 {
            self.flush()?;
        }
        let path = self.writer.inner().path().to_owned();
        self.writer.into_inner().map_err(|error| fault(error, &path))?.commit()
    }

    fn flush(&mut self) -> Result<()> {
        self.write_group().map_err(|error| fault(error, self.writer.inner().path()))?;
        self.group.clear();
        Ok(())
    }

    fn write_group(&mut self) -> Written<()> {
        let mut group = self.writer.next_row_group()?;
        for (_, series) in self.group.columns() {
            let Some(column) = group.next_column()? else { break };
            match series {
                Series::Whole(values) => write::<Int64Type>(column, values.iter().copied()),
                Series::Number(values) => {
                    write::<DoubleType>(column, values.iter().map(|&x| (!x.is_nan()).then_some(x)))
                }
                Series::Text(values) => {
                    let bytes = values.iter().map(|text| text.as_deref().map(ByteArray::from));
                    write::<ByteArrayType>(column, bytes)
                }
            }?;
        }
        group.close().map(drop)
    }
}

fn open(file: OutputFile, frame: &DataFrame) -> Written<SerializedFileWriter<OutputFile>> {
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY).set_dictionary_enabled(false);
    let mut fields = Vec::new();
    for (name, series) in frame.columns() {
        let field = match series {
            Series::Whole(_) => Type::primitive_type_builder(name, Physical::INT64),
            Series::Number(_) => Type::primitive_type_builder(name, Physical::DOUBLE),
            Series::Text(_) => {
                properties = properties.set_column_dictionary_enabled(ColumnPath::new(vec![name.clone()]), true);
                Type::primitive_type_builder(name, Physical::BYTE_ARRAY).with_logical_type(Some(LogicalType::String))
            }
        };
        fields.push(Arc::new(field.with_repetition(Repetition::OPTIONAL).build()?));
    }
    let schema = Type::group_type_builder("carom").with_fields(fields).build()?;
    SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))
}

fn write<T: DataType>(mut column: SerializedColumnWriter, cells: impl Iterator<Item = Option<T::T>>) -> Written<()> {
    let mut is_present = Vec::new();
    let values: Vec<T::T> = cells.inspect(|cell| is_present.push(i16::from(cell.is_some()))).flatten().collect();
    column.typed::<T>().write_batch(&values, Some(&is_present), None)?;
    column.close()
}

fn fault(error: ParquetError, path: &Path) -> Error {
    match error {
        ParquetError::External(inner) => inner.downcast::<io::Error>().map_or_else(Error::failure, |io| (*io).into()),
        other => Error::failure(other),
    }
    .in_file(path)
}
