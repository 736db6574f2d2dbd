//! `carom view` and `carom render`, which in a build without the `viewer` feature say how to get them.

#[cfg(not(feature = "viewer"))]
pub use absent::{Absent as Render, Absent as View};
#[cfg(feature = "viewer")]
pub use carom_viewer::{Render, View};

pub const VIEW_EXAMPLES: &str = "\
Examples:
  carom view scenes/rings.toml --contacts
  carom view meshes/knot.obj meshes/gear.obj --depth 4

In the window, H lists the keys.";

pub const RENDER_EXAMPLES: &str = "\
Examples:
  carom render scenes/rings.toml --time 2 --contacts --output rings.png
  carom render scenes/billiards.toml --until 3 --paths --output break.gif
  carom render meshes/knot.obj meshes/gear.obj --tree obb --level 2 --output touch.png";

#[cfg(not(feature = "viewer"))]
mod absent {
    use carom_io::{Error, Result, Watch};
    use std::ffi::OsString;

    #[derive(clap::Args)]
    pub struct Absent {
        /// This build has no viewer; build with --features viewer for it and its options
        #[arg(allow_hyphen_values = true, value_name = "ARGUMENTS")]
        _ignored: Vec<OsString>,
    }

    impl Absent {
        pub fn run(&self, _: &Watch) -> Result<()> {
            Err(Error::input(
                "this build has no viewer. To get `view` and `render`, build Carom with:\n    \
                 cargo build --release --features viewer\n\
                 `carom run SCENE --trajectory FILE.glb` needs no viewer, and makes an animation that Blender opens.",
            ))
        }
    }
}
