//! A shape is saved as what it was made from, and is checked and built again when it is read.

use super::{Part, Shape, ShapeKind, TileMap};
use crate::{Error, TreeKind, TriMesh, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Recipe {
    Sphere { radius: f64 },
    Cuboid { size: Vec3 },
    Capsule { radius: f64, length: f64 },
    Cylinder { radius: f64, length: f64 },
    Plane { normal: Vec3 },
    Hull { points: Vec<Vec3> },
    Prism { points: Vec<[f64; 2]>, height: f64 },
    Compound { parts: Vec<Part> },
    Tiles { map: TileMap },
}

#[derive(Serialize, Deserialize)]
enum Saved {
    Recipe(Recipe),
    Mesh { vertices: Vec<Vec3>, faces: Vec<[u32; 3]>, tree: TreeKind },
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
        }
    }

    fn build(self) -> Result<Shape, Error> {
        match self {
            Self::Sphere { radius } => Shape::sphere(radius),
            Self::Cuboid { size } => Shape::cuboid(size),
            Self::Capsule { radius, length } => Shape::capsule(radius, length),
            Self::Cylinder { radius, length } => Shape::cylinder(radius, length),
            Self::Plane { normal } => Shape::plane(normal),
            Self::Hull { points } => Shape::hull(&points),
            Self::Prism { points, height } => Shape::prism(&points, height),
            Self::Compound { parts } => Shape::compound(parts),
            Self::Tiles { map } => Shape::tiles(map),
        }
    }
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = match self.kind() {
            ShapeKind::Mesh { mesh, tree } => {
                Some(Saved::Mesh { vertices: mesh.vertices().to_vec(), faces: mesh.faces().to_vec(), tree })
            }
            _ => self.0.recipe.clone().map(Saved::Recipe),
        };
        saved.expect("every shape but a mesh has a recipe").serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error as _;
        match Saved::deserialize(deserializer)? {
            Saved::Recipe(recipe) => recipe.build(),
            Saved::Mesh { vertices, faces, tree } => {
                Shape::mesh_with_tree(TriMesh::new(vertices, faces).map_err(D::Error::custom)?, tree)
            }
        }
        .map_err(D::Error::custom)
    }
}
