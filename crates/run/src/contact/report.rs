//! What `carom contact` says.

use carom_io::readable::{Columns, number, vector};
use serde::Serialize;
use std::fmt::{self, Display};

/// The answer for each course. It prints as a table, and serializes as `carom contact --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContactReport {
    /// The version of this format.
    pub version: u32,
    pub(super) stats: Stats,
    /// One for each course, in order.
    pub contacts: Vec<Contact>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Stats {
    pub setup_seconds: f64,
    pub query_seconds: f64,
}

/// The answer for one course.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contact {
    /// Whether the meshes touch.
    pub hit: bool,
    /// How they begin, if they may go on from a touch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
    /// When and where they touch, if they do.
    #[serde(flatten)]
    pub touch: Option<Touch>,
    /// How close they come if they don't, and if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearance: Option<Clearance>,
}

/// How two meshes stand before the second moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Start {
    /// There is a gap between them.
    Apart,
    /// They meet, but for rounding neither goes into the other.
    Touching,
    /// One goes through the other.
    Crossed,
}

impl From<Start> for &str {
    fn from(start: Start) -> Self {
        match start {
            Start::Apart => "apart",
            Start::Touching => "touching",
            Start::Crossed => "crossed",
        }
    }
}

/// The least gap of two meshes that miss.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Clearance {
    /// In metres.
    pub distance: f64,
    /// In seconds.
    pub time: f64,
    /// The closest point of each mesh then, in world axes.
    pub points: [[f64; 3]; 2],
}

/// The first touch of two meshes, in world axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Touch {
    /// In seconds, and never late. It is 0 if they start crossed.
    pub time: f64,
    /// Where they touch.
    pub point: [f64; 3],
    /// From the first mesh to the second.
    pub normal: [f64; 3],
    /// The triangle of each mesh, from 0 in the order of its file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triangles: Option<[u32; 2]>,
    /// In place of those, the leaf of each octree, if a depth was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spheres: Option<[LeafSphere; 2]>,
    /// Whether the search gave up in a long, close slide. The meshes are apart up to `time`, and may never touch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsure: bool,
}

/// A leaf of a sphere octree.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LeafSphere {
    /// Its middle.
    pub center: [f64; 3],
    /// In metres.
    pub radius: f64,
}

impl Display for ContactReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let touches = || self.contacts.iter().filter_map(|contact| contact.touch);
        let parts = if touches().any(|touch| touch.spheres.is_some()) { "sphere radii" } else { "triangles" };
        let mut table = Columns::default();
        let has_starts = self.contacts.iter().any(|contact| contact.start.is_some());
        let has_gaps = self.contacts.iter().any(|contact| contact.clearance.is_some());
        let titles = ["hit", "time", "point", "normal", parts].into_iter().chain(has_gaps.then_some("clearance"));
        table.row(["motion"].into_iter().chain(has_starts.then_some("start")).chain(titles));
        for (place, contact) in self.contacts.iter().enumerate() {
            let mut row = vec![place.to_string()];
            row.extend(contact.start.map(|start| <&str>::from(start).to_owned()));
            match (contact.touch, contact.clearance) {
                (Some(touch), _) => {
                    let radii = touch.spheres.map(|both| both.map(|sphere| number(sphere.radius)));
                    let parts =
                        touch.triangles.map(|both| both.map(|index| index.to_string())).or(radii).unwrap_or_default();
                    let hit = if touch.unsure { "unsure" } else { "yes" }.into();
                    row.extend([hit, number(touch.time), vector(touch.point), vector(touch.normal), parts.join(", ")]);
                }
                (None, Some(Clearance { distance, time, points: [point, _] })) => {
                    row.extend([
                        "no".into(),
                        number(time),
                        vector(point),
                        String::new(),
                        String::new(),
                        number(distance),
                    ]);
                }
                (None, None) => row.push("no".into()),
            }
            table.row(row.iter().map(String::as_str));
        }
        let Stats { setup_seconds, query_seconds } = self.stats;
        let (hits, all) = (touches().count(), self.contacts.len());
        writeln!(
            f,
            "{table}\n{hits} of {all} hit; trees {:.3} ms, queries {:.3} ms",
            setup_seconds * 1e3,
            query_seconds * 1e3
        )
    }
}
