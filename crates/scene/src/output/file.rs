//! Output files that are whole or not there.

use crate::error::refuse;
use crate::{Error, Result};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// A file that takes its name only when it is committed, so a failure leaves any earlier file as it was.
///
/// A pipe or a device is written directly.
#[derive(Debug)]
pub struct OutputFile {
    writer: BufWriter<File>,
    path: PathBuf,
    /// The file being written, and the one that it is to replace, with any links followed.
    swap: Option<(TempPath, PathBuf)>,
}

/// Whether `path` is a pipe or a device, which can't be replaced or read back.
pub(crate) fn is_stream(path: &Path) -> bool {
    // These stand for a stream even when the shell has sent it to a file.
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|stream| path.starts_with(stream))
        || fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// The error for an output that can't be opened, which is most often a wrong path.
pub(crate) fn unwritable(error: io::Error, path: &Path) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Error::input("the folder for it doesn't exist"),
        io::ErrorKind::IsADirectory => Error::input("this is a folder, not a file"),
        _ => error.into(),
    }
    .in_file(path)
}

impl OutputFile {
    /// Starts to write beside `path`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, swap) = Self::open(path).map_err(|error| unwritable(error, path))?;
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), path: path.to_owned(), swap })
    }

    fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
        if is_stream(path) {
            return Ok((File::options().append(true).open(path)?, None));
        }
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // Opening the old file shows that it is a file, and not one that is protected from being changed.
        let old = match File::options().append(true).open(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            old => Some(old?.metadata()?.permissions()),
        };
        let folder = target.parent().unwrap_or(&target);
        let draft = tempfile::Builder::new().prefix(".carom-").make_in(folder, |path| File::create_new(path))?;
        old.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
        let (file, draft) = draft.into_parts();
        Ok((file, Some((draft, target))))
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
        self.settle().map_err(|error| Error::from(error).in_file(&self.path))
    }

    fn settle(&mut self) -> io::Result<()> {
        self.writer.flush()?;
        let Some((draft, target)) = self.swap.take() else { return Ok(()) };
        // A network's disk may say only now that it is full, and a crash must not leave the name on an empty file.
        match self.writer.get_ref().sync_data() {
            Err(error) if !matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) => {
                Err(error)
            }
            _ => Ok(draft.persist(target)?),
        }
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
