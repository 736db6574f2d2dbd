//! Tile maps, merged into few boxes.

use super::Leaf;
use crate::error::positive;
use crate::{Aabb, Error, Material, Vec3};
use carom_geometry::Solid;
use carom_narrowphase::pair::Form;
use std::collections::BTreeMap;

/// A grid of square blocks.
///
/// Row r, column c covers x from c to c + 1 and y from -r - 1 to -r, times the size, and z from 0 to the height.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct TileMap {
    pub(crate) columns: usize,
    pub(crate) tiles: Vec<u32>,
    pub(crate) size: f64,
    pub(crate) height: f64,
    pub(crate) legend: BTreeMap<u32, Material>,
}

impl TileMap {
    /// A map whose `tiles` are given row by row, with 0 for an empty one. `size` and `height` are in metres.
    pub fn new(columns: usize, tiles: Vec<u32>, size: f64, height: f64) -> Self {
        Self { columns, tiles, size, height, legend: BTreeMap::new() }
    }

    /// A map drawn as text. A tile's number is its character's, and `.`, space and `0` are empty.
    pub fn from_rows(rows: &[impl AsRef<str>], size: f64, height: f64) -> Self {
        let columns = rows.iter().map(|row| row.as_ref().chars().count()).max().unwrap_or(0);
        let number = |tile: char| if matches!(tile, '.' | ' ' | '0') { 0 } else { tile.into() };
        let padded = rows.iter().flat_map(|row| row.as_ref().chars().chain(std::iter::repeat(' ')).take(columns));
        Self::new(columns, padded.map(number).collect(), size, height)
    }

    /// Gives the tiles with this number, or character, a material. The rest have the body's.
    pub fn legend(mut self, tile: impl Into<u32>, material: Material) -> Self {
        self.legend.insert(tile.into(), material);
        self
    }

    /// The number of rows and of columns.
    pub fn dimensions(&self) -> [usize; 2] {
        [self.tiles.len().checked_div(self.columns).unwrap_or(0), self.columns]
    }

    /// The number of one tile: 0 if it is empty or off the map.
    pub fn tile(&self, row: usize, column: usize) -> u32 {
        if row < self.dimensions()[0] && column < self.columns { self.tiles[row * self.columns + column] } else { 0 }
    }

    /// The side of a tile, in metres.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// The height of a tile, in metres.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// One leaf for each material, whose boxes are grown greedily: along the row first, then down.
    pub(super) fn leaves(&self) -> Result<Vec<Leaf>, Error> {
        let (size, height) = (positive("size", self.size)?, positive("height", self.height)?);
        let [rows, columns] = self.dimensions();
        if rows * columns != self.tiles.len() {
            return Err(Error::Invalid(format!("{} tiles don't make whole rows of {columns}", self.tiles.len())));
        }
        self.legend.values().try_for_each(Material::check)?;
        // A tile's class is its number if the legend has it, and 0 otherwise.
        let class = |&tile: &u32| (tile != 0).then(|| if self.legend.contains_key(&tile) { tile } else { 0 });
        let mut left: Vec<Option<u32>> = self.tiles.iter().map(class).collect();
        let mut boxes = BTreeMap::<u32, Vec<Solid>>::new();
        for first in 0..left.len() {
            let Some(class) = left[first] else { continue };
            let (row, column) = (first / columns, first % columns);
            let wide = left[first..(row + 1) * columns].iter().take_while(|&&tile| tile == Some(class)).count();
            let run = |down: usize| first + down * columns..first + down * columns + wide;
            let deep =
                (0..rows - row).take_while(|&down| left[run(down)].iter().all(|&tile| tile == Some(class))).count();
            (0..deep).for_each(|down| left[run(down)].fill(None));
            let corner = |row: usize, column: usize, z: f64| Vec3::new(column as f64 * size, -(row as f64) * size, z);
            let bounds = Aabb { min: corner(row + deep, column, 0.0), max: corner(row, column + wide, height) };
            boxes.entry(class).or_default().push(Solid::Cuboid(bounds));
        }
        let leaf = |(class, solids)| {
            let mut leaf = Leaf { tile: Some(size), ..Leaf::new(Form::Union(solids)) };
            leaf.own.material = self.legend.get(&class).filter(|_| class != 0).cloned();
            leaf
        };
        Ok(boxes.into_iter().map(leaf).collect())
    }
}

impl Leaf {
    /// The row and column of the tile at `point`, in the leaf's axes, on or near the box `piece`.
    pub fn tile_at(&self, piece: u32, point: Vec3) -> Option<[u32; 2]> {
        let (Some(size), Form::Union(boxes)) = (self.tile, self.geometry.form()) else { return None };
        let middles = boxes.get(piece as usize)?.bounds().grown(-0.25 * size);
        let inside = point.sup(&middles.min).inf(&middles.max) / size;
        Some([-inside.y as u32, inside.x as u32])
    }
}
