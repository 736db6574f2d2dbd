//! Scenes to start from.

use carom_io::readable::Columns;
use carom_io::{Error, OutputFile, Result, choose, unwritable};
use std::borrow::Cow;
use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};

/// Scenes with the files that they name. It prints as a list of the scenes, with the comment that each begins with.
#[derive(Clone, Copy, Debug)]
pub struct Templates<'a> {
    files: &'a [(&'a str, &'a [u8])],
}

impl<'a> Templates<'a> {
    /// From files with paths such as `scenes/chain.toml` and `meshes/ring.obj`.
    pub fn new(files: &'a [(&'a str, &'a [u8])]) -> Self {
        Self { files }
    }

    /// Each scene's name and text.
    fn scenes(&self) -> Vec<(&'a str, &'a str)> {
        let scene = |&(path, bytes): &(&'a str, &'a [u8])| {
            Some((path.strip_prefix("scenes/")?.strip_suffix(".toml")?, str::from_utf8(bytes).ok()?))
        };
        let mut scenes: Vec<_> = self.files.iter().filter_map(scene).collect();
        scenes.sort_by_key(|(name, _)| *name);
        scenes
    }

    /// Writes `NAME.toml` and its files into `folder`, and gives their paths. No file that differs is replaced.
    pub fn write(&self, name: &str, folder: &Path) -> Result<Vec<PathBuf>> {
        let choices: Vec<_> = self.scenes().into_iter().map(|scene| (scene.0, scene)).collect();
        let (name, text) =
            choose(name.trim_end_matches(".toml"), &choices).map_err(|error| error.within("template"))?;
        let text = text.replace("\"../meshes/", "\"meshes/");
        let all = || self.files.iter().map(|&(path, bytes)| (path.trim_start_matches("scenes/"), bytes));
        let names = |text: &str, path: &str| text.contains(&format!("\"{path}\""));
        // A robot's file names its meshes, which are beside it.
        let robots = all().filter(|(path, _)| path.ends_with(".urdf") && names(&text, path));
        let robots: String = robots.filter_map(|(_, bytes)| str::from_utf8(bytes).ok()).collect();
        let named = all().filter(|(path, _)| names(&text, path) || names(&robots, path.trim_start_matches("meshes/")));
        let mut files: Vec<(PathBuf, Cow<[u8]>)> =
            named.map(|(path, bytes)| (folder.join(path), bytes.into())).collect();
        files.push((folder.join(format!("{name}.toml")), text.into_bytes().into()));

        if let Some((path, _)) = files.iter().find(|(path, bytes)| fs::read(path).is_ok_and(|old| old != **bytes)) {
            return Err(Error::input("it exists, and differs from the template; name another folder").in_file(path));
        }
        for (path, bytes) in &files {
            fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(|error| unwritable(error, path))?;
            let mut file = OutputFile::create(path)?;
            file.put(bytes)?;
            file.commit()?;
        }
        Ok(files.into_iter().map(|(path, _)| path.strip_prefix(".").unwrap_or(&path).to_owned()).collect())
    }
}

impl Display for Templates<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Columns::default();
        for (name, text) in self.scenes() {
            let comment = text.lines().map_while(|line| line.strip_prefix("# ")).collect::<Vec<_>>().join(" ");
            table.row([name, comment.split_inclusive(". ").next().unwrap_or("")]);
        }
        table.fmt(f)
    }
}
