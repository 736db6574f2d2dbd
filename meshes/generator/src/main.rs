//! Writes the OBJ files in `meshes/`: `cargo run --release -p carom-meshes`.

mod geneva;
mod models;
mod surface;
#[cfg(test)]
mod tests;
mod thread;

use carom_geometry::TriMesh;
use std::path::{Path, PathBuf};

/// One shipped mesh.
struct Model {
    name: &'static str,
    about: &'static str,
    make: fn() -> TriMesh,
}

const MODELS: [Model; 13] = [
    Model { name: "torus", about: "A ring of radius 0.1 m round z, with a tube of radius 0.02 m", make: models::torus },
    Model { name: "knot", about: "A trefoil knot, 0.3 m across", make: models::knot },
    Model { name: "gear", about: "A spur gear of 14 teeth and radius 0.12 m, round z", make: models::gear },
    Model { name: "bowl", about: "A bowl 1 m across that stands on z = 0", make: models::bowl },
    Model { name: "funnel", about: "An open funnel 0.9 m across, whose spout ends at z = 0", make: models::funnel },
    Model { name: "sheet", about: "A 1 m square of no thickness in the plane z = 0", make: models::sheet },
    Model { name: "propeller", about: "Two blades along x, 1 m from tip to tip", make: models::propeller },
    Model {
        name: "link",
        about: "A chain link along x: wire of radius 0.01 m, 0.08 m long inside",
        make: models::link,
    },
    Model { name: "bolt", about: "A bolt on its head at z = 0, with a pitch of 0.04 m", make: thread::bolt },
    Model { name: "nut", about: "Fits the bolt when raised by a whole number of pitches", make: thread::nut },
    Model { name: "geneva-crank", about: "The crank of a Geneva drive, with its pin along +x", make: geneva::crank },
    Model { name: "geneva-wheel", about: "The wheel that it turns, from an axis 0.1 m away", make: geneva::wheel },
    Model { name: "geneva-post", about: "The post on which that wheel lies, at z = 0", make: geneva::post },
];

impl Model {
    fn path(&self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(format!("{}.obj", self.name))
    }

    fn obj(&self) -> String {
        let mesh = (self.make)();
        let vertices = mesh.vertices().iter().map(|v| format!("v {} {} {}\n", v.x, v.y, v.z));
        let faces = mesh.faces().iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
        let header = format!("# {}. Made by meshes/generator.\n", self.about);
        [header].into_iter().chain(vertices).chain(faces).collect()
    }
}

fn main() -> std::io::Result<()> {
    for model in &MODELS {
        std::fs::write(model.path(), model.obj())?;
        println!("{}", model.path().display());
    }
    Ok(())
}
