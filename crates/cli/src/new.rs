//! `carom new`.

use crate::console;
use carom_io::Result;
use carom_scene::Templates;
use clap::Args;
use std::path::PathBuf;

/// Write a scene to start from, with its meshes
#[derive(Args)]
#[command(after_help = "Examples:\n  carom new\n  carom new break && carom run break.toml\n  carom new chain my-chain")]
pub struct New {
    /// The scene's name; left out, the templates are listed
    template: Option<String>,
    /// Where to write it
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl New {
    pub fn execute(self) -> Result<()> {
        let templates = Templates::new(carom_templates::FILES);
        let Some(name) = &self.template else { return console::print(templates) };
        let written = templates.write(name, &self.folder)?;
        written.iter().try_for_each(|path| console::print(format_args!("wrote {}\n", path.display())))
    }
}
