//! Finding the files that a URDF names.

use carom_io::{Error, Result, quoted, text};
use std::path::{Path, PathBuf};

/// How many folders deep a package may lie in one that the environment names, as in a workspace's `src/robot/`.
const DEEPEST_PACKAGE: usize = 3;

/// Where a robot's files come from.
pub trait Files: Sync {
    /// The bytes of a file.
    fn bytes(&self, path: &Path) -> Result<Vec<u8>>;

    /// The paths of those that are given in memory, as on a machine that was sent them.
    fn given(&self) -> Vec<&Path> {
        Vec::new()
    }
}

/// Files as they are on this machine.
pub struct Disk;

impl Files for Disk {
    fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        text::read_bytes(path)
    }
}

/// The path of the file that `urdf` calls `name`. An error has the places that were searched.
pub(crate) fn locate(name: &str, urdf: &Path, files: &dyn Files) -> Result<PathBuf> {
    let plain = name.replace('\\', "/");
    let folder = urdf.parent().unwrap_or(Path::new(""));
    let (package, inner) = split_package(&plain);
    let inner = percent_encoding::percent_decode_str(inner).decode_utf8_lossy();
    let within = if package.is_some() { inner.trim_start_matches('/') } else { &inner };
    let within: PathBuf = Path::new(within).components().collect();

    let full = folder.join(".").canonicalize().unwrap_or_else(|_| folder.into());
    let mut places = Vec::from_iter(package.is_none().then(|| folder.join(&within)));
    if let Some(package) = package {
        places.extend(full.ancestors().map(|above| above.join(package).join(&within)));
        let listed = |variable: &str| Vec::from_iter(std::env::var_os(variable).iter().flat_map(std::env::split_paths));
        for root in
            listed("ROS_PACKAGE_PATH").into_iter().chain(listed("AMENT_PREFIX_PATH").iter().map(|it| it.join("share")))
        {
            places.push(package_in(&root, package).unwrap_or_else(|| root.join(package)).join(&within));
        }
    }
    // A package's folder often has another name, as when it is downloaded, and a path may start from that folder.
    places.extend(full.ancestors().map(|above| above.join(&within)));

    let given = files.given();
    let sent = || {
        let ending = |tail: &Path| given.iter().find(|path| path.ends_with(tail));
        let by_package = || package.and_then(|package| ending(&Path::new(package).join(&within)));
        given
            .iter()
            .find(|&&path| path == places[0])
            .or_else(by_package)
            .or_else(|| ending(&within))
            .map(|&path| path.to_owned())
    };
    let on_disk = || places.iter().find(|place| place.is_file()).cloned();
    sent().or_else(on_disk).or_else(|| places.iter().find_map(|place| in_any_case(place))).ok_or_else(|| {
        let mut lines: Vec<String> = Vec::new();
        for line in places.iter().map(|place| format!("\n    {}", place.display())) {
            lines.extend((!lines.contains(&line)).then_some(line));
        }
        let hint = if package.is_some() { "; add the folder that holds its package to ROS_PACKAGE_PATH" } else { "" };
        Error::input(format_args!("there is no mesh {}{hint}. It was looked for at:{}", quoted(name), lines.concat()))
    })
}

/// The package that a name is in, if it has one, and the rest of it.
fn split_package(name: &str) -> (Option<&str>, &str) {
    let name = name.strip_prefix("file://").unwrap_or(name);
    let by_scheme = ["package:", "model:"]
        .iter()
        .find_map(|scheme| name.strip_prefix(scheme)?.trim_start_matches('/').split_once('/'));
    let by_command = || name.strip_prefix("$(find ")?.split_once(')');
    by_scheme.or_else(by_command).map_or((None, name), |(package, rest)| (Some(package.trim()), rest))
}

/// The folder with a package's name that is nearest the top of `root`, which may be that folder itself.
fn package_in(root: &Path, package: &str) -> Option<PathBuf> {
    let inside = |folder: &PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let levels = std::iter::successors(Some(vec![root.to_owned()]), |level| {
        let mut next: Vec<PathBuf> = level.iter().flat_map(inside).filter(|path| path.is_dir()).collect();
        next.sort();
        Some(next)
    });
    levels.take(DEEPEST_PACKAGE + 1).flatten().find(|folder| folder.ends_with(package))
}

/// The file whose name differs only in its capitals, which is the same file on the system that most exporters run on.
fn in_any_case(path: &Path) -> Option<PathBuf> {
    let (name, folder) = (path.file_name()?, path.parent()?);
    let folder = if folder.join(".").is_dir() { folder.join(".") } else { in_any_case(folder)? };
    let alike =
        folder.read_dir().ok()?.flatten().map(|entry| entry.file_name()).filter(|own| own.eq_ignore_ascii_case(name));
    alike.min().map(|own| folder.join(own).components().collect())
}
