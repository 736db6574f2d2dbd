//! Carom's benchmarks. Each prints its times beside a peer's from the same run, since only such ratios carry over from
//! one machine, or one minute, to the next.

mod batch;
mod billiards;
mod bsp;
mod cloth;
mod contact;
mod distance;
mod meshes;
mod parts;
mod queries;
mod scenes;
mod table;
mod timing;

use clap::Parser;
use std::process::ExitCode;

/// Carom's benchmarks.
#[derive(Parser)]
enum Benchmark {
    /// Vertex-face and edge-edge queries with known answers
    Queries(queries::Options),
    /// The first touch of two copies of a mesh, and the time to build its tree, beside parry
    Contact(meshes::Options),
    /// The distance between two copies of a mesh, and rays cast at it, beside parry
    Distance(meshes::Options),
    /// Points and traces in a closed mesh: the BSP beside the default tree
    Bsp(meshes::Options),
    /// One step of a deforming mesh
    Cloth(meshes::Options),
    /// Whole scenes beside Rapier: time, memory, overlaps, escapes and time lost
    Rapier(scenes::rapier::Options),
    /// How time and memory follow the number of bodies, awake or not
    Scaling(scenes::scaling::Options),
    /// Turned parts that fall into a bin, beside the same with ten times the triangles
    Parts(parts::Options),
    /// One run of a scene, which `rapier` and `scaling` start as a process of its own
    #[command(hide = true)]
    Trial(scenes::engine::Options),
    /// A pot and a break, beside pooltool
    Billiards(billiards::Options),
    /// Batches of those shots, beside a bare loop over the library
    Batch(batch::Options),
}

fn main() -> ExitCode {
    let outcome = match Benchmark::parse() {
        Benchmark::Queries(options) => queries::run(&options),
        Benchmark::Contact(options) => options.for_each_mesh(contact::run),
        Benchmark::Distance(options) => options.for_each_mesh(distance::run),
        Benchmark::Bsp(options) => options.for_each_mesh(bsp::run),
        Benchmark::Cloth(options) => options.for_each_mesh(cloth::run),
        Benchmark::Rapier(options) => scenes::rapier::run(&options),
        Benchmark::Scaling(options) => scenes::scaling::run(&options),
        Benchmark::Parts(options) => parts::run(&options),
        Benchmark::Trial(options) => scenes::engine::run(&options),
        Benchmark::Billiards(options) => billiards::run(&options),
        Benchmark::Batch(options) => batch::run(&options),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
