//! The `carom` command.

use carom_scene::{ErrorKind, MeshReport, Result};
use clap::{Parser, Subcommand};
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// Rigid-body simulation with continuous collision: nothing passes through anything.
#[derive(Parser)]
#[command(name = "carom", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check and describe a mesh
    Inspect {
        /// An OBJ, STL, PLY or glTF file
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
}

fn main() -> ExitCode {
    let Command::Inspect { file, json } = Arguments::parse().command;
    match carom_scene::read_mesh(file).and_then(|mesh| print(&MeshReport::new(&mesh), json)) {
        Err(error) if error.kind() != ErrorKind::ClosedPipe => {
            eprintln!("error: {error}");
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
        _ => ExitCode::SUCCESS,
    }
}

fn print(report: &(impl Serialize + Display), json: bool) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    if json {
        serde_json::to_writer(&mut out, report).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        write!(out, "{report}")?;
    }
    Ok(out.flush()?)
}
