//! Lists the project's scenes and meshes for `lib.rs` to embed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut entries = String::new();
    for folder in ["scenes", "meshes"] {
        println!("cargo::rerun-if-changed={folder}");
        let mut files: Vec<PathBuf> = fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect::<io::Result<_>>()?;
        files.sort();
        for file in files.iter().filter(|file| file.is_file()) {
            let relative = format!("{folder}/{}", file.file_name().unwrap_or_default().display());
            // Not an absolute path: checkouts that share a target folder share this listing, and one may be gone.
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {relative:?})");
            entries += &format!("({relative:?}, include_bytes!({path})),\n");
        }
    }
    let listing = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("files.rs");
    fs::write(listing, format!("&[\n{entries}]"))
}
