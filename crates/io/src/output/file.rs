//! Output files that are whole or not there.

use super::draft::Draft;
use super::{is_stream, open_stream};
use crate::{Error, Result, refuse};
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// A file that takes its name only when it is committed, so a failure leaves any earlier file as it was.
///
/// A pipe or a device is written directly.
pub struct OutputFile {
    writer: BufWriter<Box<dyn Write + Send>>,
    path: PathBuf,
    draft: Option<Draft>,
}

/// The error for an output that can't be opened, which is most often a wrong path.
pub fn unwritable(error: io::Error, path: &Path) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Error::input("the folder for it doesn't exist"),
        // Windows says only that access is denied.
        _ if path.is_dir() => Error::input("this is a folder, not a file"),
        _ => error.into(),
    }
    .in_file(path)
}

impl OutputFile {
    /// Starts to write beside `path`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, draft) = Self::open(path).map_err(|error| unwritable(error, path))?;
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), path: path.to_owned(), draft })
    }

    fn open(path: &Path) -> io::Result<(Box<dyn Write + Send>, Option<Draft>)> {
        if is_stream(path) {
            return Ok((open_stream(path)?, None));
        }
        let draft = Draft::beside(path)?;
        Ok((Box::new(draft.writer()?), Some(draft)))
    }

    /// Refuses outputs that would replace an input or each other.
    pub fn check_distinct<'a>(outputs: impl IntoIterator<Item = &'a Path>, inputs: &[PathBuf]) -> Result<()> {
        let real = |path: &Path| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_default();
        let mut taken: Vec<PathBuf> = inputs.iter().map(|input| real(input)).collect();
        for output in outputs.into_iter().filter(|output| !is_stream(output)) {
            if let Some(place) = taken.iter().position(|other| *other == real(output)) {
                let other = if place < inputs.len() { "an input" } else { "another output" };
                refuse!("{} is also {other}, which it would replace", output.display());
            }
            taken.push(real(output));
        }
        Ok(())
    }

    /// The name that it will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes bytes. An error names the file.
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|error| Error::from(error).in_file(&self.path))
    }

    /// Gives the file its name.
    pub fn commit(mut self) -> Result<()> {
        let committed = self.writer.flush().and_then(|()| self.draft.map_or(Ok(()), Draft::commit));
        committed.map_err(|error| Error::from(error).in_file(&self.path))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
