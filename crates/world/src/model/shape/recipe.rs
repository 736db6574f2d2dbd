//! What a shape was made from.

use super::{Part, ShapeKind, TileMap};
use crate::Vec3;

#[derive(Debug)]
pub(crate) enum Recipe {
    Sphere { radius: f64 },
    Cuboid { size: Vec3 },
    Capsule { radius: f64, length: f64 },
    Cylinder { radius: f64, length: f64 },
    Plane { normal: Vec3 },
    Hull { points: Vec<Vec3> },
    Prism { points: Vec<[f64; 2]>, height: f64 },
    Compound { parts: Vec<Part> },
    Tiles { map: TileMap },
    None,
}

impl Recipe {
    pub fn kind(&self) -> ShapeKind<'_> {
        match *self {
            Self::Sphere { radius } => ShapeKind::Sphere { radius },
            Self::Cuboid { size } => ShapeKind::Cuboid { size },
            Self::Capsule { radius, length } => ShapeKind::Capsule { radius, length },
            Self::Cylinder { radius, length } => ShapeKind::Cylinder { radius, length },
            Self::Plane { normal } => ShapeKind::Plane { normal: normal.normalize() },
            Self::Hull { ref points } => ShapeKind::Hull { points },
            Self::Prism { ref points, height } => ShapeKind::Prism { points, height },
            Self::Compound { ref parts } => ShapeKind::Compound { parts },
            Self::Tiles { ref map } => ShapeKind::Tiles { map },
            Self::None => ShapeKind::None,
        }
    }
}
