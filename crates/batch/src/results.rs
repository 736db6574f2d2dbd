//! The file that a batch's rows go to as they finish, and taking it up again.
//!
//! A hidden record beside it says which batch the rows are of. Parquet can't be read without its end, so its rows go to
//! a `.partial` file first.

use super::{Batch, ColumnGroup, Existing};
use carom_io::{Error, OutputFile, Result, is_stream, open_stream, refuse, unwritable};
use carom_run::rows::{DataFrame, Encoding, Layout, ParquetWriter};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// All that decides a batch's rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub release: String,
    /// Hashes of the scene with its files, and of the case file.
    pub scene: String,
    pub cases: String,
    pub vary: Vec<String>,
    pub samples: u64,
    pub seed: u64,
    pub shard: String,
    /// Left out when there are none, so that the records of earlier releases still match.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<ColumnGroup>,
}

impl Record {
    fn check_same(&self, now: &Self) -> Result<()> {
        let differences = [
            (self.release != now.release, format!("Carom {}", self.release)),
            (self.scene != now.scene, "another scene, or other meshes".into()),
            (self.cases != now.cases, "another case file".into()),
            (self.vary != now.vary, format!("--vary [{}]", self.vary.join(" "))),
            (self.samples != now.samples, format!("--samples {}", self.samples)),
            (self.seed != now.seed, format!("--seed {}", self.seed)),
            (self.shard != now.shard, format!("--shard {}", self.shard)),
            (self.columns != now.columns, "other --columns".into()),
        ];
        match differences.iter().find(|(differs, _)| *differs) {
            Some((_, what)) => refuse!("can't resume: it was begun with {what}; go back to that, or use --overwrite"),
            None => Ok(()),
        }
    }
}

pub(super) struct Results<'a> {
    layout: &'a Layout,
    path: &'a Path,
    rows_path: PathBuf,
    rows: Rows,
    /// How many rows were there already.
    pub kept: u64,
}

/// Where the rows go.
enum Rows {
    File(File),
    Stream(Box<dyn Write + Send>),
    /// A Parquet file was finished before.
    Nowhere,
}

/// Drops all that follows the first `length` bytes of a file, and goes to its new end.
fn truncate(file: &mut File, length: u64) -> io::Result<()> {
    file.set_len(length)?;
    file.seek(SeekFrom::Start(length)).map(drop)
}

fn beside(path: &Path, before: &str, after: &str) -> PathBuf {
    path.with_file_name(OsString::from_iter([before.as_ref(), path.file_name().unwrap_or_default(), after.as_ref()]))
}

fn has_content(path: &Path) -> bool {
    !is_stream(path) && fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0)
}

impl<'a> Results<'a> {
    pub fn open(batch: &Batch, layout: &'a Layout, path: &'a Path, existing: Existing) -> Result<Self> {
        let rows_path = if layout.encoding == Encoding::Packed { beside(path, "", ".partial") } else { path.into() };
        let mut results = Self { layout, path, rows_path, rows: Rows::Nowhere, kept: 0 };
        let is_begun = has_content(path) || has_content(&results.rows_path);
        match existing {
            Existing::Refuse if is_begun => Err(Error::input(
                "there are results here already; use --resume to finish them, or --overwrite to replace them",
            )),
            Existing::Resume if is_begun => results.resume(batch),
            _ => results.begin(&batch.record),
        }
        .map_err(|error| error.in_file(path))?;
        Ok(results)
    }

    fn record_path(&self) -> PathBuf {
        beside(self.path, ".", ".batch")
    }

    /// Opens the rows, and keeps any other batch from writing them meanwhile.
    fn claim(&self) -> Result<File> {
        if self.path.is_dir() {
            refuse!("this is a folder, not a file");
        }
        // Windows lets a file that is open only for appending be neither cut short nor locked for writing.
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&self.rows_path);
        let file = file.map_err(|error| unwritable(error, self.path))?;
        // Some file systems of clusters have no locks, which is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            refuse!("another batch is writing this file; give each shard its own");
        }
        Ok(file)
    }

    fn begin(&mut self, record: &Record) -> Result<()> {
        self.rows = if is_stream(&self.rows_path) {
            Rows::Stream(open_stream(&self.rows_path)?)
        } else {
            let mut file = self.claim()?;
            truncate(&mut file, 0)?;
            let mut saved = OutputFile::create(self.record_path())?;
            serde_json::to_writer_pretty(&mut saved, record).map_err(io::Error::from)?;
            saved.commit()?;
            Rows::File(file)
        };
        self.append(&self.layout.header())
    }

    fn resume(&mut self, batch: &Batch) -> Result<()> {
        let record = fs::read(self.record_path()).ok().and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
        record.as_ref().map_or(Ok(()), |record| record.check_same(&batch.record))?;
        if !self.rows_path.exists() {
            if record.is_none() {
                refuse!("can't resume: {} is gone, which said what made it", self.record_path().display());
            }
            if ParquetWriter::rows_in(self.path) != Some(batch.len()) {
                refuse!("can't resume: it is unfinished, and {} is gone", self.rows_path.display());
            }
            self.kept = batch.len();
            return Ok(());
        }
        let mut file = self.claim()?;
        let (length, last) = self.count_rows(batch, &file)?;
        // With no record, as when the file was copied, its last row is run again to see that it is of this batch.
        if record.is_none() && self.kept > 0 && last != batch.row_alone(self.layout, self.kept - 1)? {
            refuse!("can't resume: its last row is not what this scene and these arguments give");
        }
        truncate(&mut file, length)?;
        if length == 0 {
            file.write_all(&self.layout.header())?;
        }
        self.rows = Rows::File(file);
        Ok(())
    }

    /// Counts the whole rows, and checks that each is in its place. Gives the length that they end at, and the last.
    fn count_rows(&mut self, batch: &Batch, file: &File) -> Result<(u64, Vec<u8>)> {
        let (mut reader, header, mut row) = (BufReader::with_capacity(1 << 16, file), self.layout.header(), Vec::new());
        reader.by_ref().take(header.len() as u64).read_to_end(&mut row)?;
        if !header.starts_with(&row) {
            refuse!("can't resume: its header is not that of this batch");
        }
        let (mut length, mut last) = (if row == header { header.len() as u64 } else { 0 }, Vec::new());
        while self.layout.encoding.read_row(&mut reader, &mut row)? {
            if self.kept >= batch.len() || self.layout.leading_whole(&row) != Some(batch.case_of(self.kept)) {
                refuse!("can't resume: its row {} is not the case that this batch has there", self.kept + 1);
            }
            (self.kept, length) = (self.kept + 1, length + row.len() as u64);
            std::mem::swap(&mut row, &mut last);
        }
        // What is dropped must be the torn start of a row, and not some other file that has no line end.
        let is_torn_start = row.iter().zip(b"{\"case\":").all(|(found, wanted)| found == wanted || *found == 0);
        if self.kept == 0 && self.layout.encoding == Encoding::JsonLines && !is_torn_start {
            refuse!("can't resume: it doesn't hold the rows of a batch");
        }
        Ok((length, last))
    }

    pub fn append(&mut self, rows: &[u8]) -> Result<()> {
        let written = match &mut self.rows {
            Rows::File(file) => file.write_all(rows),
            Rows::Stream(stream) => stream.write_all(rows).and_then(|()| stream.flush()),
            Rows::Nowhere => Ok(()),
        };
        written.map_err(|error| Error::from(error).in_file(&self.rows_path))
    }

    /// Makes the Parquet file, if it is to be one, from the rows so far. They are kept unless the batch `is_whole`.
    pub fn close(self, is_whole: bool) -> Result<()> {
        let (Rows::File(mut file), Encoding::Packed) = (self.rows, self.layout.encoding) else { return Ok(()) };
        let mut parquet = ParquetWriter::new(OutputFile::create(self.path)?, DataFrame::new(&self.layout.columns))?;
        file.seek(SeekFrom::Start(0))?;
        let (mut reader, mut row) = (BufReader::with_capacity(1 << 16, file), Vec::new());
        while Encoding::Packed.read_row(&mut reader, &mut row)? {
            parquet.extend(&row).map_err(|error| error.in_file(&self.rows_path))?;
        }
        parquet.finish()?;
        Ok(if is_whole { fs::remove_file(&self.rows_path) } else { Ok(()) }?)
    }
}
