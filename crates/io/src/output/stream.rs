//! Outputs that can't be replaced or read back: standard output, pipes and devices.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Linux follows no more links than this.
const MOST_LINKS: usize = 40;

/// The folders in which each open file of this process has its number for a name.
const DESCRIPTORS: [&str; 2] = ["/dev/fd", "/proc/self/fd"];

/// Which of this process's open files a path stands for, itself or through links. The names mean the same on Windows.
fn descriptor(path: &Path) -> Option<u32> {
    let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(MOST_LINKS).find_map(|name| match name.to_str()? {
        "/dev/stdout" => Some(1),
        "/dev/stderr" => Some(2),
        _ => DESCRIPTORS.iter().find_map(|folder| name.strip_prefix(folder).ok()?.to_str()?.parse().ok()),
    })
}

/// Whether what is written to `path` goes to standard output.
pub fn is_standard_output(path: &Path) -> bool {
    descriptor(path) == Some(1)
}

/// Whether `path` is a pipe, a device, or a stream of this process even if the shell has sent that to a file.
pub fn is_stream(path: &Path) -> bool {
    descriptor(path).is_some() || fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Standard output and error are written as they stand. Opened anew by name, a log would be written at another place
/// than the shell's, and a socket couldn't be opened at all.
pub fn open_stream(path: &Path) -> io::Result<Box<dyn Write + Send>> {
    Ok(match descriptor(path) {
        Some(1) => Box::new(io::stdout()),
        Some(2) => Box::new(io::stderr()),
        _ => Box::new(File::options().append(true).open(path)?),
    })
}
