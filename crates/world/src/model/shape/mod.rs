//! Shapes: checked once, and shared by every body that has them.

mod heightfield;
mod part;
mod prism;
mod recipe;
mod tiles;

pub use part::Part;
pub use tiles::TileMap;

pub(crate) use part::{Leaf, Own};
pub(crate) use recipe::Recipe;

use crate::error::{finite, not_negative, positive, require};
use crate::{Aabb, Error, TreeKind, TriMesh, Vec3};
use carom_geometry::{Hull, Solid};
use carom_narrowphase::mesh::MeshTree;
use carom_narrowphase::pair::Form;
use std::sync::Arc;

/// The shape of a body, in its own axes. Lengths are in metres. A clone shares the triangles and the trees.
#[derive(Clone, Debug)]
pub struct Shape(Arc<Built>);

#[derive(Debug)]
struct Built {
    /// A mesh has none: its geometry says all.
    recipe: Option<Recipe>,
    leaves: Vec<Leaf>,
    nesting: u32,
}

/// What a [`Shape`] was made from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the arguments of each constructor")]
pub enum ShapeKind<'a> {
    /// See [`Shape::sphere`].
    #[non_exhaustive]
    Sphere { radius: f64 },
    /// See [`Shape::cuboid`].
    #[non_exhaustive]
    Cuboid { size: Vec3 },
    /// See [`Shape::capsule`].
    #[non_exhaustive]
    Capsule { radius: f64, length: f64 },
    /// See [`Shape::cylinder`].
    #[non_exhaustive]
    Cylinder { radius: f64, length: f64 },
    /// See [`Shape::plane`]. The normal has unit length.
    #[non_exhaustive]
    Plane { normal: Vec3 },
    /// See [`Shape::hull`].
    #[non_exhaustive]
    Hull { points: &'a [Vec3] },
    /// See [`Shape::mesh_with_tree`].
    #[non_exhaustive]
    Mesh { mesh: &'a TriMesh, tree: TreeKind },
    /// See [`Shape::prism`].
    #[non_exhaustive]
    Prism { points: &'a [[f64; 2]], height: f64 },
    /// See [`Shape::compound`].
    #[non_exhaustive]
    Compound { parts: &'a [Part] },
    /// See [`Shape::tiles`].
    #[non_exhaustive]
    Tiles { map: &'a TileMap },
    /// See [`Shape::none`].
    None,
}

impl Shape {
    /// Compounds may hold compounds, to this depth.
    pub const MAX_NESTING: u32 = 16;
    /// The most parts in a compound, with nested ones counted each time they appear.
    pub const MAX_PARTS: usize = 100_000;

    /// A ball about the origin.
    pub fn sphere(radius: f64) -> Result<Self, Error> {
        Ok(Self::solid(Recipe::Sphere { radius }, Solid::Sphere { radius: positive("radius", radius)? }))
    }

    /// A box about the origin, with these full lengths. (`box` is a keyword.)
    pub fn cuboid(size: impl Into<Vec3>) -> Result<Self, Error> {
        let size = size.into();
        size.iter().try_for_each(|&side| positive("size", side).map(drop))?;
        Ok(Self::solid(Recipe::Cuboid { size }, Solid::Cuboid(Aabb::around(Vec3::zeros(), size * 0.5))))
    }

    /// A rod along z with round ends. `length` is that of the straight part.
    pub fn capsule(radius: f64, length: f64) -> Result<Self, Error> {
        let solid = Solid::Capsule { radius: positive("radius", radius)?, half: 0.5 * not_negative("length", length)? };
        Ok(Self::solid(Recipe::Capsule { radius, length }, solid))
    }

    /// A rod along z with flat ends.
    pub fn cylinder(radius: f64, length: f64) -> Result<Self, Error> {
        let solid = Solid::Cylinder { radius: positive("radius", radius)?, half: 0.5 * positive("length", length)? };
        Ok(Self::solid(Recipe::Cylinder { radius, length }, solid))
    }

    /// Everything behind a plane through the origin. It can't be dynamic.
    pub fn plane(normal: impl Into<Vec3>) -> Result<Self, Error> {
        let normal = finite("normal", normal.into())?;
        let length = positive("the length of normal", normal.norm())?;
        Ok(Self::solid(Recipe::Plane { normal }, Solid::Plane { normal: normal / length }))
    }

    /// The convex hull of points that don't all lie in one plane.
    pub fn hull(points: &[Vec3]) -> Result<Self, Error> {
        points.iter().try_for_each(|&point| finite("points", point).map(drop))?;
        let hull = Hull::new(points).map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(Self::solid(Recipe::Hull { points: points.to_vec() }, Solid::Hull(Box::new(hull))))
    }

    /// A surface of triangles: concave or not, open or closed. Both sides collide, and it has no inside.
    pub fn mesh(mesh: TriMesh) -> Result<Self, Error> {
        Self::mesh_with_tree(mesh, TreeKind::default())
    }

    /// As [`Shape::mesh`], with a chosen kind of tree.
    pub fn mesh_with_tree(mesh: TriMesh, tree: TreeKind) -> Result<Self, Error> {
        if let TreeKind::Sphere { depth } = tree {
            require(depth <= TreeKind::MAX_DEPTH, "depth", "at most 12", depth.into())?;
        }
        let bounds = mesh.bounds();
        positive("the size of a mesh", (finite("a vertex", bounds.max)? - finite("a vertex", bounds.min)?).norm())?;
        Ok(Self::of(None, vec![Leaf::new(Form::Mesh(MeshTree::new(mesh, tree)))], 0))
    }

    /// A polygon in the xy plane, concave or not, raised from z = 0 to `height`. Its sides must not cross.
    pub fn prism(points: &[[f64; 2]], height: f64) -> Result<Self, Error> {
        let solids = prism::convex_pieces(points, positive("height", height)?)?;
        let leaf = Leaf { outline: Some(points.into()), ..Leaf::new(Form::Union(solids)) };
        Ok(Self::of(Some(Recipe::Prism { points: points.to_vec(), height }), vec![leaf], 0))
    }

    /// Several shapes as one rigid body. Where parts overlap, their mass counts twice.
    pub fn compound(parts: impl IntoIterator<Item = Part>) -> Result<Self, Error> {
        let parts: Vec<Part> = parts.into_iter().collect();
        let count: usize = parts.iter().map(|part| part.shape().leaves().len()).sum();
        let nesting = 1 + parts.iter().map(|part| part.shape().0.nesting).max().unwrap_or(0);
        require((1..=Self::MAX_PARTS).contains(&count), "the number of parts", "from 1 to 100,000", count as f64)?;
        require(nesting <= Self::MAX_NESTING, "the nesting of compounds", "at most 16", nesting.into())?;
        let leaves = part::flatten(&parts)?;
        Ok(Self::of(Some(Recipe::Compound { parts }), leaves, nesting))
    }

    /// A grid of blocks with no seams between them. It can't be dynamic.
    pub fn tiles(map: TileMap) -> Result<Self, Error> {
        let leaves = map.leaves()?;
        Ok(Self::of(Some(Recipe::Tiles { map }), leaves, 0))
    }

    /// The mesh through a grid of heights, which are given row by row with `columns` in each. It is centred on the origin,
    /// and `size` is its full length along x and y. Rows run along x, and the first is at the greatest y, as in a picture.
    pub fn heightfield(columns: usize, heights: &[f64], size: [f64; 2]) -> Result<Self, Error> {
        Self::mesh(heightfield::surface(columns, heights, size)?)
    }

    /// No shape at all, for a link of a mechanism that touches nothing. A dynamic body then needs a mass and an inertia.
    pub fn none() -> Self {
        Self::of(Some(Recipe::None), Vec::new(), 0)
    }

    fn solid(recipe: Recipe, solid: Solid) -> Self {
        Self::of(Some(recipe), vec![Leaf::new(Form::Solid(solid))], 0)
    }

    fn of(recipe: Option<Recipe>, leaves: Vec<Leaf>, nesting: u32) -> Self {
        Self(Arc::new(Built { recipe, leaves, nesting }))
    }

    /// What the shape was made from.
    pub fn kind(&self) -> ShapeKind<'_> {
        match (&self.0.recipe, self.leaves().first().map(|leaf| leaf.geometry.form())) {
            (Some(recipe), _) => recipe.kind(),
            (None, Some(Form::Mesh(mesh))) => ShapeKind::Mesh { mesh: mesh.mesh(), tree: mesh.kind() },
            (None, _) => unreachable!("only a mesh has no recipe"),
        }
    }

    /// The box round the shape. A plane's is infinite.
    pub fn bounds(&self) -> Aabb {
        let bounds = |leaf: &Leaf| match leaf.geometry.plane() {
            Some(_) => Aabb::EVERYWHERE,
            None => leaf.geometry.bounds().placed(&leaf.pose),
        };
        self.leaves().iter().map(bounds).fold(Aabb::EMPTY, |all, each| all.union(&each))
    }

    /// A number that is the same for a shape and its clones, and for no other shape that exists at the same time.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn recipe(&self) -> Option<&Recipe> {
        self.0.recipe.as_ref()
    }

    pub(crate) fn leaves(&self) -> &[Leaf] {
        &self.0.leaves
    }
}
