//! Writes the OBJ files and the URDF file in `meshes/`: `cargo run --release -p carom-meshes`.

mod arm;
mod cell;
mod geneva;
mod models;
mod surface;
#[cfg(test)]
mod tests;
mod thread;
mod urdf;

use carom_geometry::TriMesh;
use std::path::{Path, PathBuf};

/// One shipped mesh.
struct Model {
    name: &'static str,
    about: &'static str,
    make: fn() -> TriMesh,
}

const MODELS: [Model; 21] = [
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
    Model { name: "arm-base", about: "The foot of an arm, which stands on z = 0", make: arm::base },
    Model { name: "arm-yoke", about: "A link that rolls about z, and forks round the next", make: arm::yoke },
    Model { name: "arm-limb", about: "A link that bends about y in that fork", make: arm::limb },
    Model { name: "arm-wrist", about: "A shorter link of the same kind", make: arm::wrist },
    Model { name: "arm-finger", about: "A finger along z, with a groove that faces -y", make: arm::finger },
    Model { name: "bin", about: "An open bin, 0.26 m across at its rim, that stands on z = 0", make: cell::bin },
    Model { name: "hub", about: "A flanged hub on z = 0, with a bore 20.2 mm wide and 30 mm deep", make: cell::hub },
    Model { name: "peg", about: "A chamfered peg on z = 0, 20 mm wide and 80 mm long", make: cell::peg },
];

impl Model {
    fn obj(&self) -> String {
        let mesh = (self.make)();
        let vertices = mesh.vertices().iter().map(|v| format!("v {} {} {}\n", v.x, v.y, v.z));
        let faces = mesh.faces().iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
        let header = format!("# {}. Made by meshes/generator.\n", self.about);
        [header].into_iter().chain(vertices).chain(faces).collect()
    }
}

/// Each file's path and text.
fn files() -> impl Iterator<Item = (PathBuf, String)> {
    let meshes = MODELS.iter().map(|model| (format!("{}.obj", model.name), model.obj()));
    let files = meshes.chain([("arm.urdf".into(), urdf::arm())]);
    files.map(|(name, text)| (Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name), text))
}

fn main() -> std::io::Result<()> {
    for (path, text) in files() {
        std::fs::write(&path, text)?;
        println!("{}", path.display());
    }
    Ok(())
}
