//! What holds a scene's bodies.

use crate::{Mesh, Shape};
use std::array::from_fn;
use std::f64::consts::PI;

/// The part of a scene that isn't dynamic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arena {
    /// Nothing.
    Open,
    /// The plane z = 0.
    Floor,
    /// The floor and four walls, each this far from the z axis.
    Bin(f64),
    /// [`Mesh::cage`], with each side this far from the origin.
    Cage(f64),
    /// Six boxes, each this far from the origin.
    Room(f64),
    /// Sixteen staves 2 m from the y axis that turn about it at 1 rad/s, between two ends this far from the origin.
    Drum(f64),
    /// [`Mesh::hills`], with this many cells along each side.
    Hills(usize),
}

/// A plane that bodies belong in front of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wall {
    /// Along an axis, towards the bodies.
    pub normal: [f64; 3],
    /// How far behind the origin it is.
    pub distance: f64,
}

/// Shapes that are fixed together about the origin, each with its position and its rotation `[x, y, z, w]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenery {
    /// One or more.
    pub parts: Vec<(Shape, [f64; 3], [f64; 4])>,
    /// In rad/s. It is static if this is zero, and otherwise kinematic.
    pub spin: [f64; 3],
}

const DRUM_RADIUS: f64 = 2.0;
const STAVES: u32 = 16;

impl Arena {
    /// The planes that bound it. They are solid unless it has [scenery](Self::scenery) in their place.
    pub fn walls(self) -> Vec<Wall> {
        let wall = |axis, sign, distance| Wall { normal: from_fn(|i| if i == axis { sign } else { 0.0 }), distance };
        let facing = |axes, half| (0..axes).flat_map(move |axis| [wall(axis, 1.0, half), wall(axis, -1.0, half)]);
        let floor = wall(2, 1.0, 0.0);
        match self {
            Self::Open | Self::Hills(_) => Vec::new(),
            Self::Floor => vec![floor],
            Self::Bin(half) => facing(2, half).chain([floor]).collect(),
            Self::Cage(half) | Self::Room(half) => facing(3, half).collect(),
            Self::Drum(half) => facing(2, half).skip(2).collect(),
        }
    }

    /// What it is built of, if that isn't planes.
    pub fn scenery(self) -> Vec<Scenery> {
        let still = |shape, position| Scenery { parts: vec![(shape, position, [0.0, 0.0, 0.0, 1.0])], spin: [0.0; 3] };
        let slabs = |side: f64, thickness: f64| {
            self.walls().into_iter().map(move |Wall { normal, distance }| {
                let size = normal.map(|along| if along == 0.0 { side } else { thickness });
                still(Shape::Box(size), normal.map(|along| -along * (distance + 0.5 * thickness)))
            })
        };
        match self {
            Self::Open | Self::Floor | Self::Bin(_) => Vec::new(),
            Self::Cage(half) => vec![still(Shape::Mesh(Mesh::cage(half)), [0.0; 3])],
            Self::Hills(cells) => vec![still(Shape::Mesh(Mesh::hills(cells)), [0.0; 3])],
            Self::Room(half) => slabs(2.0 * half + 4.0, 2.0).collect(),
            Self::Drum(half) => {
                let stave = |stave: u32| {
                    let angle = 2.0 * PI * f64::from(stave) / f64::from(STAVES);
                    let ((sin, cos), (half_sin, half_cos)) = (libm::sincos(angle), libm::sincos(0.5 * angle));
                    let position = [sin, 0.0, cos].map(|part| part * (DRUM_RADIUS + 0.1));
                    (Shape::Box([0.9, 2.0 * half + 0.4, 0.2]), position, [0.0, half_sin, 0.0, half_cos])
                };
                slabs(6.0, 1.0)
                    .chain([Scenery { parts: (0..STAVES).map(stave).collect(), spin: [0.0, 1.0, 0.0] }])
                    .collect()
            }
        }
    }

    /// Whether a body whose centre is here has passed out of it.
    pub fn has_lost(self, at @ [x, y, z]: [f64; 3]) -> bool {
        let is_behind = |wall: &Wall| (0..3).map(|i| at[i] * wall.normal[i]).sum::<f64>() < -wall.distance;
        self.walls().iter().any(is_behind)
            || match self {
                Self::Drum(_) => x.hypot(z) > DRUM_RADIUS + 0.1,
                // The facets are within 7 cm of the curve, and the bodies reach 15 cm or more from their centres.
                Self::Hills(cells) => x.abs().max(y.abs()) < 0.5 * cells as f64 && z < Mesh::height(x, y) - 0.1,
                _ => false,
            }
    }
}
