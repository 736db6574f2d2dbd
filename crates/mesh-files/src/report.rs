//! What `carom inspect` says of a mesh.

use carom_geometry::{MassProperties, Survey};
use carom_io::readable::{Columns, counted, number, vector};
use carom_world::TriMesh;
use serde::Serialize;
use std::fmt::{self, Display};

/// A mesh's size, soundness and mass. It prints as a table, and serializes as `carom inspect --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MeshReport {
    /// The version of this format.
    pub version: u32,
    /// How many triangles there are, after triangulation.
    pub triangles: usize,
    /// The lowest corner of the box round the triangles.
    pub min: [f64; 3],
    /// The highest corner of that box.
    pub max: [f64; 3],
    /// The area of all the triangles.
    pub area: f64,
    /// Whether the triangles bound a solid.
    pub closed: bool,
    /// The volume of that solid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume: Option<f64>,
    /// Its centre of mass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub center_of_mass: Option<[f64; 3]>,
    /// Its inertia about the centre of mass, at density 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inertia: Option<[[f64; 3]; 3]>,
    /// What is irregular about the mesh, and what follows from it.
    pub notes: Vec<String>,
}

impl MeshReport {
    /// Measures a mesh.
    pub fn new(mesh: &TriMesh) -> Self {
        let survey = Survey::of(mesh);
        Self {
            version: carom_io::FORMAT_VERSION,
            triangles: mesh.faces().len(),
            min: mesh.bounds().min.into(),
            max: mesh.bounds().max.into(),
            area: MassProperties::shell_of(mesh).mass,
            closed: survey.solid.is_some(),
            volume: survey.solid.map(|solid| solid.mass),
            center_of_mass: survey.solid.map(|solid| solid.center.into()),
            inertia: survey.solid.map(|solid| solid.inertia.into()),
            notes: notes(mesh, &survey),
        }
    }
}

fn notes(mesh: &TriMesh, survey: &Survey) -> Vec<String> {
    const SHELL: &str = "Its mass is that of a shell as thick as its skin, unless the scene gives one.";
    let mut notes = Vec::new();
    let mut note = |count: usize, one: &str, many: &str, meaning: &str| {
        if count > 0 {
            notes.push(format!("{}: {meaning}", counted(count as u64, one, many)));
        }
    };
    note(survey.welded_vertices, "repeated vertex", "repeated vertices", "welded, to find what is closed.");
    note(survey.collapsed_triangles, "collapsed triangle", "collapsed triangles", "no area, and no part in the mass.");
    note(survey.repeated_triangles, "repeated triangle", "repeated triangles", "no part in the volume.");
    note(survey.open_edges, "open edge", "open edges", &format!("the mesh has no inside. {SHELL}"));
    note(survey.inward_triangles, "triangle faces inwards", "triangles face inwards", "turned over to find the mass.");
    note(survey.cavities, "cavity", "cavities", "left out of the volume.");
    if survey.pieces > 1 {
        note(survey.pieces, "piece", "pieces", "one rigid body, in which any overlap of two counts twice.");
    }
    if survey.open_edges == 0 && survey.solid.is_none() {
        notes.push(format!("The mesh has no holes, but is flat or has no consistent inside. {SHELL}"));
    }
    let (size, distance) = (mesh.bounds().size().max(), mesh.bounds().center().norm());
    if size > 20.0 {
        notes.push(format!("It is {} m across. If it was drawn in millimetres, give it scale = 0.001.", number(size)));
    }
    if distance > 10.0 * size {
        notes.push(format!("It lies {} m from its origin, the point that `position` places.", number(distance)));
    }
    notes
}

impl Display for MeshReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Columns::default();
        table.row(["triangles", &self.triangles.to_string()]);
        table.row(["min", &vector(self.min)]);
        table.row(["max", &vector(self.max)]);
        table.row(["area", &number(self.area)]);
        table.row(["closed", if self.closed { "yes" } else { "no" }]);
        if let (Some(volume), Some(center), Some(inertia)) = (self.volume, self.center_of_mass, self.inertia) {
            table.row(["volume", &number(volume)]);
            // What is mere rounding beside the size of the mesh shows as 0.
            let center = center.map(|x| if x.abs() < 1e-12 * self.area.sqrt() { 0.0 } else { x });
            table.row(["centre of mass", &vector(center)]);
            for (label, row) in ["inertia at density 1", "", ""].into_iter().zip(inertia) {
                table.row([label, &vector(row)]);
            }
        }
        write!(f, "{table}{}", if self.notes.is_empty() { "" } else { "\n" })?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
