//! The `carom` command as a function, so that other packages can install it too.
//!
//! Each command is a thin layer over `carom-run`, `carom-batch` and the crates below them. This crate's library is internal to Carom and may change in any
//! release.

mod batch;
mod console;
mod contact;
mod fit;
mod inspect;
mod new;
mod options;
mod path;
mod run;
mod viewer;

use carom_io::{ErrorKind, Result, Watch};
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;

const EXAMPLES: &str = "\
Examples:
  carom new break && carom run break.toml
  carom contact knot.obj gear.obj --position 2,0,0 --velocity -4,0,0
  carom batch break.toml --vary shot.speed=2:8:100 --output speeds.csv

Units are SI, and z is up. Exit status: 0 done, 2 bad input or usage, 1 anything else.";

/// Rigid-body simulation with continuous collision: nothing passes through anything
#[derive(Parser)]
#[command(name = "carom", bin_name = "carom", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Contact(contact::Contact),
    Path(path::Path),
    Batch(batch::Batch),
    Fit(fit::Fit),
    Inspect(inspect::Inspect),
    /// Watch a scene, or meshes meeting, in a window
    #[command(after_help = viewer::VIEW_EXAMPLES)]
    View(viewer::View),
    /// Draw a scene, or meshes meeting, as a PNG or a GIF
    #[command(after_help = viewer::RENDER_EXAMPLES)]
    Render(viewer::Render),
    New(new::New),
    /// Print the JSON Schema of scene files, for an editor to use
    #[command(after_help = "Example:\n  carom schema > carom.schema.json")]
    Schema,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  carom completions bash > ~/.local/share/bash-completion/completions/carom")]
    Completions {
        /// The shell to complete in
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn execute(self) -> Result<()> {
        match self {
            Self::Run(command) => command.execute(),
            Self::Contact(command) => command.execute(),
            Self::Path(command) => command.execute(),
            Self::Batch(command) => command.execute(),
            Self::Fit(command) => command.execute(),
            Self::Inspect(command) => command.execute(),
            Self::View(command) => command.run(&Watch::new()),
            Self::Render(command) => console::watched("percent", |watch| command.run(watch)),
            Self::New(command) => command.execute(),
            Self::Schema => console::print(format_args!("{:#}\n", carom_scene::schema())),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "carom", &mut script);
                console::print(String::from_utf8_lossy(&script))
            }
        }
    }
}

/// Runs a command line, whose first word is the program's name, and gives its exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    match arguments.command.execute() {
        Err(error) if error.kind() != ErrorKind::ClosedPipe => {
            console::note(format_args!("error: {error}"));
            if error.is_bad_input() { 2 } else { 1 }
        }
        _ => 0,
    }
}
