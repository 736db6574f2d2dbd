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
    /// When and where, if they do.
    #[serde(flatten)]
    pub touch: Option<Touch>,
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
        table.row(["motion", "hit", "time", "point", "normal", parts]);
        for (place, contact) in self.contacts.iter().enumerate() {
            let Some(touch) = contact.touch else {
                table.row([&place.to_string(), "no"]);
                continue;
            };
            let radii = touch.spheres.map(|both| both.map(|sphere| number(sphere.radius)));
            let parts = touch.triangles.map(|both| both.map(|index| index.to_string())).or(radii).unwrap_or_default();
            let hit = if touch.unsure { "unsure" } else { "yes" };
            let (point, normal) = (vector(touch.point), vector(touch.normal));
            table.row([&place.to_string(), hit, &number(touch.time), &point, &normal, &parts.join(", ")]);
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
