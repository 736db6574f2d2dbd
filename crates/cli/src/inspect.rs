//! `carom inspect`.

use crate::console;
use carom_io::Result;
use carom_mesh_files::{MeshReport, read_mesh};
use carom_run::SceneReport;
use carom_scene::{Scene, is_scene_file};
use clap::Args;
use std::path::PathBuf;

/// Check and describe a mesh, a scene or a robot
#[derive(Args)]
#[command(after_help = "Examples:\n  carom inspect gear.stl\n  carom inspect break.toml --json")]
pub struct Inspect {
    /// A mesh (OBJ, STL, PLY, OFF, glTF, 3MF or COLLADA), a scene (TOML or JSON) or a robot (URDF)
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn execute(self) -> Result<()> {
        if is_scene_file(&self.file) {
            console::report(&SceneReport::new(&Scene::open(&self.file)?)?, self.json)
        } else {
            console::report(&MeshReport::new(&console::heed(read_mesh(&self.file)?)), self.json)
        }
    }
}
