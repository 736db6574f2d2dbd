//! A hidden file that is written beside the one that it is to replace.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// Every draft of this process that has been neither committed nor dropped.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the process while other threads are still at work, and removes the outputs that they haven't finished.
pub fn exit_without_drafts(status: i32) -> ! {
    // The lock is kept, so that no other draft is begun.
    let drafts = unfinished();
    drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
    std::process::exit(status)
}

/// It is removed when dropped, unless it has been committed.
pub(super) struct Draft {
    file: File,
    name: TempPath,
    /// What it is to replace, with any links followed.
    target: PathBuf,
    _listing: Listing,
}

/// A draft's entry in [`UNFINISHED`].
struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

impl Draft {
    pub fn beside(path: &Path) -> io::Result<Self> {
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // Opening the old file shows that it is a file, and not one that is protected from being changed.
        let old = match File::options().append(true).open(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            old => Some(old?.metadata()?.permissions()),
        };
        let (folder, mut unfinished) = (target.parent().unwrap_or(&target), unfinished());
        let (file, name) =
            tempfile::Builder::new().prefix(".carom-").make_in(folder, |path| File::create_new(path))?.into_parts();
        unfinished.insert(name.to_path_buf());
        drop(unfinished);
        let _listing = Listing(name.to_path_buf());
        old.map_or(Ok(()), |permissions| where_supported(file.set_permissions(permissions)))?;
        Ok(Self { file, name, target, _listing })
    }

    /// Another handle of the file, to write it through.
    pub fn writer(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    pub fn commit(self) -> io::Result<()> {
        // A network's disk may say only now that it is full, and a crash must not leave the name on an empty file.
        where_supported(self.file.sync_data())?;
        Ok(self.name.persist(self.target)?)
    }
}

/// Passes over the failure of a call that the file system doesn't have.
fn where_supported(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

fn is_unsupported(error: &io::Error) -> bool {
    // Rust syncs by F_FULLFSYNC on macOS, where a share answers ENOTSUP or ENOTTY. It has no kind for either there.
    #[cfg(unix)]
    if let Some(rustix::io::Errno::NOTSUP | rustix::io::Errno::NOTTY) = rustix::io::Errno::from_io_error(error) {
        return true;
    }
    matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use rustix::io::Errno;

    #[test]
    fn only_a_call_that_the_file_system_lacks_is_passed_over() {
        let faults = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL, Errno::NOSPC, Errno::IO];
        assert_eq!(
            faults.map(|fault| where_supported(Err(fault.into())).is_ok()),
            [true, true, true, true, false, false]
        );
    }
}
