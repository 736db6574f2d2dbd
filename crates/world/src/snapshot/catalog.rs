//! Shapes are saved once each, as what they were made from, and are checked and built again when they are read.

use super::{format, refusal};
use crate::model::{Own, Recipe};
use crate::{Error, Part, Pose, Quat, Shape, ShapeKind, TileMap, TreeKind, TriMesh, Vec3};
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Catalog {
    pub shapes: Vec<format::Shape>,
    /// By [`Shape::identity`].
    places: HashMap<usize, usize>,
}

impl Catalog {
    /// The shape's place in the list, to which it is added if it is new.
    pub fn place(&mut self, shape: &Shape) -> usize {
        if let Some(&place) = self.places.get(&shape.identity()) {
            return place;
        }
        let described = self.describe(shape);
        self.places.insert(shape.identity(), self.shapes.len());
        self.shapes.push(described);
        self.shapes.len() - 1
    }

    fn describe(&mut self, shape: &Shape) -> format::Shape {
        let plain = |points: &[Vec3]| points.iter().map(|&point| point.into()).collect();
        match shape.kind() {
            ShapeKind::None => format::Shape::None,
            ShapeKind::Sphere { radius } => format::Shape::Sphere { radius },
            ShapeKind::Cuboid { size } => format::Shape::Box { size: size.into() },
            ShapeKind::Capsule { radius, length } => format::Shape::Capsule { radius, length },
            ShapeKind::Cylinder { radius, length } => format::Shape::Cylinder { radius, length },
            ShapeKind::Plane { normal } => {
                // Made of unit length a second time, it might not have the same bits.
                let given = if let Some(&Recipe::Plane { normal }) = shape.recipe() { normal } else { normal };
                format::Shape::Plane { normal: given.into() }
            }
            ShapeKind::Hull { points } => format::Shape::Hull { points: plain(points) },
            ShapeKind::Mesh { mesh, tree } => {
                let tree = match tree {
                    TreeKind::Aabb => format::Tree::Aabb,
                    TreeKind::Sphere { depth } => format::Tree::Sphere { depth },
                    // The compiler can't tell of a new kind here, which would need a word of its own.
                    _ => format::Tree::Obb,
                };
                format::Shape::Mesh { vertices: plain(mesh.vertices()), faces: mesh.faces().to_vec(), tree }
            }
            ShapeKind::Prism { points, height } => format::Shape::Prism { points: points.to_vec(), height },
            ShapeKind::Compound { parts } => {
                format::Shape::Compound { parts: parts.iter().map(|part| self.describe_part(part)).collect() }
            }
            ShapeKind::Tiles { map: &TileMap { columns, ref tiles, size, height, ref legend } } => {
                let legend = legend.iter().map(|(&tile, material)| (tile, material.into())).collect();
                format::Shape::Tiles { columns, tiles: tiles.clone(), size, height, legend }
            }
        }
    }

    fn describe_part(&mut self, Part { shape, pose, own }: &Part) -> format::Part {
        let &Own { ref name, ref material, sensor, layers, mask } = own;
        let (position, rotation) = (pose.position.into(), pose.rotation.coords.into());
        let (name, material) = (name.clone(), material.as_ref().map(Into::into));
        format::Part { shape: self.place(shape), position, rotation, name, material, sensor, layers, mask }
    }
}

/// The pose as it was saved, unchecked.
pub(super) fn pose(position: format::Vector, rotation: [f64; 4]) -> Pose {
    Pose { position: position.into(), rotation: Quat::new_unchecked(rotation.into()) }
}

pub(super) fn shape_at(shapes: &[Shape], place: usize) -> Result<Shape, Error> {
    shapes.get(place).cloned().ok_or_else(|| refusal(format!("it names shape {place}, which it doesn't have")))
}

pub(super) fn build_all(described: &[format::Shape]) -> Result<Vec<Shape>, Error> {
    let mut shapes = Vec::with_capacity(described.len());
    for shape in described {
        shapes.push(build(shape, &shapes)?);
    }
    Ok(shapes)
}

fn build(shape: &format::Shape, earlier: &[Shape]) -> Result<Shape, Error> {
    let vectors = |points: &[format::Vector]| points.iter().map(|&point| point.into()).collect::<Vec<Vec3>>();
    match *shape {
        format::Shape::None => Ok(Shape::none()),
        format::Shape::Sphere { radius } => Shape::sphere(radius),
        format::Shape::Box { size } => Shape::cuboid(size),
        format::Shape::Capsule { radius, length } => Shape::capsule(radius, length),
        format::Shape::Cylinder { radius, length } => Shape::cylinder(radius, length),
        format::Shape::Plane { normal } => Shape::plane(normal),
        format::Shape::Hull { ref points } => Shape::hull(&vectors(points)),
        format::Shape::Mesh { ref vertices, ref faces, tree } => {
            let tree = match tree {
                format::Tree::Aabb => TreeKind::Aabb,
                format::Tree::Obb => TreeKind::Obb,
                format::Tree::Sphere { depth } => TreeKind::Sphere { depth },
            };
            Shape::mesh_with_tree(TriMesh::new(vectors(vertices), faces.clone())?, tree)
        }
        format::Shape::Prism { ref points, height } => Shape::prism(points, height),
        format::Shape::Compound { ref parts } => {
            Shape::compound(parts.iter().map(|part| build_part(part, earlier)).collect::<Result<Vec<_>, _>>()?)
        }
        format::Shape::Tiles { columns, ref tiles, size, height, ref legend } => {
            let legend = legend.iter().map(|(tile, material)| (*tile, material.into())).collect();
            Shape::tiles(TileMap { columns, tiles: tiles.clone(), size, height, legend })
        }
    }
}

fn build_part(part: &format::Part, earlier: &[Shape]) -> Result<Part, Error> {
    let &format::Part { shape, position, rotation, ref name, ref material, sensor, layers, mask } = part;
    let own = Own { name: name.clone(), material: material.as_ref().map(Into::into), sensor, layers, mask };
    Ok(Part { shape: shape_at(earlier, shape)?, pose: pose(position, rotation), own })
}
