//! Lists the project's scenes and meshes for `carom new` to embed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut entries = String::new();
    for name in ["scenes", "meshes"] {
        // A packaged crate has copies in `templates`. A checkout has links there, or on Windows may not.
        let folders = [Path::new("templates").join(name), Path::new("../..").join(name)];
        let folder = folders.iter().find(|folder| folder.is_dir()).unwrap_or(&folders[0]);
        println!("cargo::rerun-if-changed={}", folder.display());
        let mut files: Vec<PathBuf> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
        files.sort();
        for file in files.iter().filter(|file| file.is_file()) {
            let relative = format!("{name}/{}", file.file_name().unwrap_or_default().display());
            // Not an absolute path: checkouts that share a target folder share this listing, and one may be gone.
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?})");
            entries += &format!("({relative:?}, include_bytes!({path})),\n");
        }
    }
    let listing = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("templates.rs");
    fs::write(listing, format!("&[\n{entries}]"))
}
