//! Shapes from their descriptions, each built once.

use super::layers::Layers;
use super::materials::{Makeup, Materials};
use crate::description::{Block, Fit, Form, Grid, Heightfield, Heights, PartTable, ShapeSetting, Tiles};
use crate::setting::{Apply, Text};
use crate::{Assets, PartLabel, tree_kind};
use carom::{Part, Shape, TileMap, Vec3};
use carom_io::{Error, Result, memory, quoted, refuse};
use carom_mesh_files::Soup;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The bytes that it takes to build any shape, and then for each triangle of a mesh, each point of a hull, each corner
/// of a prism, and each cell and each box of a map.
const SHAPE_MEMORY: usize = 1200;
const TRIANGLE_MEMORY: usize = 450;
const POINT_MEMORY: usize = 1200;
const CORNER_MEMORY: usize = 3000;
const CELL_MEMORY: usize = 12;
const BOX_MEMORY: usize = 160;

#[derive(Clone, Debug)]
pub(crate) struct Built {
    pub shape: Shape,
    /// For a compound, one for each part, with nested ones flattened.
    pub parts: Option<Arc<[PartLabel]>>,
}

/// Shapes by a hash of all that they are built from.
pub(crate) type Shelf = FxHashMap<u128, Built>;

pub(super) struct ShapeMaker<'a> {
    pub assets: &'a Assets,
    pub materials: Materials<'a>,
    /// Shapes that were built before, and those that are built now.
    pub shared: &'a Shelf,
    pub fresh: Shelf,
    pub layers: Layers,
}

impl<'a> ShapeMaker<'a> {
    /// The shape, for a body or a part that is made of `outer`.
    pub fn make(&mut self, shape: &'a ShapeSetting, outer: &Makeup<'a>) -> Result<Built> {
        let made = self.key(shape, outer).and_then(|key| {
            if let Some(built) = self.shared.get(&key).or_else(|| self.fresh.get(&key)) {
                return Ok(built.clone());
            }
            let built = self.build(&shape.form, outer)?;
            self.fresh.insert(key, built.clone());
            Ok(built)
        });
        made.map_err(|error| error.at_line(shape.line).within("shape"))
    }

    /// A compound or a tile map holds materials and layers, which are named elsewhere in the scene.
    fn key(&mut self, shape: &'a ShapeSetting, outer: &Makeup<'a>) -> Result<u128> {
        let mut key = shape.identity;
        match &*shape.form {
            Form::Compound(compound) => {
                for (place, part) in compound.parts.iter().enumerate() {
                    key =
                        carom_io::chain(key, self.part_key(part, outer).map_err(|error| in_part(error, part, place))?);
                }
            }
            Form::Tiles(tiles) => {
                key = self
                    .legend(tiles, outer)?
                    .iter()
                    .fold(key, |key, (_, makeup)| carom_io::chain(key, makeup.digest()));
            }
            _ => {}
        }
        Ok(key)
    }

    fn part_key(&mut self, part: &'a PartTable, outer: &Makeup<'a>) -> Result<u128> {
        let own = Makeup::own(&part.shared, &self.materials)?;
        let filter = self.layers.of(&part.shared)?;
        let makeup = if own.is_unsaid() { 0 } else { own.or(outer).digest() };
        let inner = self.key(&part.shape, &own.or(outer)).map_err(|error| error.within("shape"))?;
        Ok(carom_io::chain(carom_io::chain(inner, makeup), filter.digest()))
    }

    fn build(&mut self, form: &'a Form, outer: &Makeup<'a>) -> Result<Built> {
        memory::check(1, SHAPE_MEMORY, "for another shape")?;
        let shape = match form {
            Form::Compound(compound) => return self.compound(&compound.parts, outer),
            Form::Nothing(_) => Ok(Shape::none()),
            Form::Heightfield(field) => Ok(self.heightfield(field)?),
            Form::Sphere(sphere) => Shape::sphere(sphere.radius.0),
            Form::Cuboid(cuboid) => Shape::cuboid(cuboid.size.map(|side| side.0)),
            Form::Capsule(capsule) => Shape::capsule(capsule.radius.0, capsule.length.0),
            Form::Cylinder(cylinder) => Shape::cylinder(cylinder.radius.0, cylinder.length.0),
            Form::Plane(plane) => Shape::plane(plane.normal),
            Form::Prism(prism) => {
                memory::check(prism.points.len(), CORNER_MEMORY, "for this prism")?;
                Shape::prism(&prism.points, prism.height.0)
            }
            Form::Hull(hull) => {
                let points = match (&hull.points, &hull.file) {
                    (Some(points), None) => fitted(Soup::new(points, &[])?, &hull.fit).vertices,
                    (None, Some(file)) => self.soup(file, &hull.fit)?.vertices,
                    _ => refuse!("a hull needs either \"points\" or \"file\""),
                };
                memory::check(points.len(), POINT_MEMORY, format_args!("for the hull of {} points", points.len()))?;
                Shape::hull(&points)
            }
            Form::Mesh(mesh) => {
                let triangles = self.soup(&mesh.file, &mesh.fit)?.into_mesh(TRIANGLE_MEMORY);
                let triangles = triangles.map_err(|error| error.in_file(&self.assets.path(&mesh.file)).nested())?;
                let tree = tree_kind(mesh.tree, mesh.depth, &triangles)?;
                Shape::mesh_with_tree(triangles, tree)
            }
            Form::Tiles(tiles) => {
                let legend = self.legend(tiles, outer)?;
                Shape::tiles(tile_map(&tiles.rows, &tiles.block, &legend)?)
            }
            Form::Bitmap(bitmap) => {
                let path = self.assets.path(&bitmap.file);
                let grid = self.assets.bytes(&path).and_then(Grid::from_png);
                Shape::tiles(tile_map(&grid.map_err(|error| error.in_file(&path).nested())?, &bitmap.block, &[])?)
            }
        };
        Ok(Built { shape: shape?, parts: None })
    }

    fn heightfield(&self, field: &Heightfield) -> Result<Shape> {
        let Heights { columns, mut values } = match (&field.heights, &field.file) {
            (Some(heights), None) => heights.clone(),
            (None, Some(file)) => {
                let path = self.assets.path(file);
                self.assets.bytes(&path).and_then(Heights::from_png).map_err(|error| error.in_file(&path).nested())?
            }
            _ => refuse!("a heightfield needs either \"heights\" or \"file\""),
        };
        memory::check(2 * values.len(), TRIANGLE_MEMORY, format_args!("for a heightfield of {} points", values.len()))?;
        let [x, y, z] = field.size.0.map(|length| length.0);
        values.iter_mut().for_each(|height| *height *= z);
        Ok(Shape::heightfield(columns, &values, [x, y])?)
    }

    fn soup(&self, file: &str, fit: &Fit) -> Result<Soup> {
        Ok(fitted(self.assets.soup(file).map_err(Error::nested)?.compacted()?, fit))
    }

    fn compound(&mut self, tables: &'a [PartTable], outer: &Makeup<'a>) -> Result<Built> {
        let (mut parts, mut labels) = (Vec::new(), Vec::new());
        for (place, table) in tables.iter().enumerate() {
            parts.push(self.part(table, outer, &mut labels).map_err(|error| in_part(error, table, place))?);
        }
        Ok(Built { shape: Shape::compound(parts)?, parts: Some(labels.into()) })
    }

    fn part(&mut self, table: &'a PartTable, outer: &Makeup<'a>, labels: &mut Vec<PartLabel>) -> Result<Part> {
        let own = Makeup::own(&table.shared, &self.materials)?;
        let Built { shape, parts: inner } = self.make(&table.shape, &own.or(outer))?;
        let (name, color) = (&table.name, table.shared.color.map(|color| color.0));
        let labelled =
            |label: &PartLabel| PartLabel { name: label.name.clone().or(name.clone()), color: label.color.or(color) };
        labels.extend(inner.as_deref().unwrap_or(&[PartLabel::default()]).iter().map(labelled));

        let rotation = table.rotation.quaternion().map_err(|error| error.within("rotation"))?;
        let filter = self.layers.of(&table.shared)?;
        let part = table.apply(table.shared.apply(Part::new(shape))).rotation(rotation);
        let part = if own.is_unsaid() { part } else { part.material(own.or(outer).material()) };
        Ok(filter.apply(part, Part::layers, Part::mask))
    }

    /// Each tile in the legend, with what it is made of.
    fn legend(&self, tiles: &'a Tiles, outer: &Makeup<'a>) -> Result<Vec<(u32, Makeup<'a>)>> {
        let entry = |(symbol, name): (&Text, &'a _)| {
            let makeup = Makeup::named(name, &self.materials)?;
            let unknown = || Error::input(format_args!("{} is not a tile as the rows write them", quoted(symbol)));
            Ok((tiles.rows.tile_of(symbol).ok_or_else(unknown)?, makeup.or(outer)))
        };
        tiles.legend.iter().map(entry).collect::<Result<_>>().map_err(|error| error.within("legend"))
    }
}

fn in_part(error: Error, part: &PartTable, place: usize) -> Error {
    error.at_line(part.line).within(part.name.clone().unwrap_or_else(|| place.to_string().into())).within("parts")
}

fn fitted(soup: Soup, fit: &Fit) -> Soup {
    soup.fitted(fit.up, Vec3::from(fit.scale.0.map(|factor| factor.0)))
}

fn tile_map(grid: &Grid, block: &Block, legend: &[(u32, Makeup)]) -> Result<TileMap> {
    let special: FxHashSet<u32> = legend.iter().map(|&(tile, _)| tile).collect();
    let boxes = grid.count_boxes(|tile| special.contains(&tile));
    let bytes = grid.tiles.len() * CELL_MEMORY + boxes * BOX_MEMORY;
    memory::check(bytes, 1, format_args!("for a map of {boxes} separate blocks"))?;
    let map = TileMap::new(grid.columns, grid.tiles.clone(), block.size.0, block.height.unwrap_or(block.size).0);
    Ok(legend.iter().fold(map, |map, (tile, makeup)| map.legend(*tile, makeup.material())))
}
