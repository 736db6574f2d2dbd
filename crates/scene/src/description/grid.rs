//! The cells of a tile map, from rows of text, rows of numbers or a picture.

use crate::setting::{Data, Schema, Setting, Value};
use carom_io::{Error, Result, limits, memory, quoted, refuse};
use serde_json::json;

/// A rectangle of tiles, row by row. Each is the number that was written or its character's, and 0 is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    pub columns: usize,
    pub tiles: Vec<u32>,
    is_numbered: bool,
}

fn tile_number(cell: &Value) -> Result<u32> {
    let wanted = || cell.mismatch("0 for an empty tile, or a whole number up to 4294967295");
    u64::read(cell).ok().and_then(|number| number.try_into().ok()).ok_or_else(wanted)
}

impl Grid {
    fn add_row(&mut self, row: &Value) -> Result<()> {
        let end = self.tiles.len() + self.columns;
        match &row.data {
            Data::List(cells) if self.is_numbered && cells.len() != self.columns => {
                refuse!("this row has {} tiles, and the longest has {}", cells.len(), self.columns)
            }
            Data::List(cells) if self.is_numbered => {
                cells.iter().try_for_each(|cell| tile_number(cell).map(|tile| self.tiles.push(tile)))?;
            }
            Data::Text(text) | Data::Typed(text) if text.contains(char::is_control) => {
                refuse!("the row {} has a tab or a line break, which has no one width", quoted(text))
            }
            Data::Text(text) | Data::Typed(text) if !self.is_numbered => {
                let tile = |letter| if matches!(letter, '.' | ' ' | '0' | '\u{a0}') { 0 } else { u32::from(letter) };
                self.tiles.extend(text.chars().map(tile));
            }
            _ => return Err(row.mismatch("text or a list of numbers, as the first row is")),
        }
        // Text may be short, since editors strip the spaces at the end of a line.
        self.tiles.resize(end, 0);
        Ok(())
    }

    /// The tile that a key of a legend means.
    pub fn tile_of(&self, symbol: &str) -> Option<u32> {
        if self.is_numbered { symbol.parse().ok() } else { symbol.parse::<char>().ok().map(u32::from) }
    }

    /// About how many boxes the tiles merge into: one for each run of alike tiles that isn't just like the run above it.
    /// Solid tiles are alike unless one of them `is_special`.
    pub fn count_boxes(&self, is_special: impl Fn(u32) -> bool) -> usize {
        let is_alike = |&a: &u32, &b: &u32| a == b || a != 0 && b != 0 && !is_special(a) && !is_special(b);
        let (mut boxes, mut above) = (0, &[][..]);
        for row in self.tiles.chunks(self.columns.max(1)) {
            let mut end = 0;
            for run in row.chunk_by(is_alike) {
                end += run.len();
                let with_neighbours = (end - run.len()).saturating_sub(1)..row.len().min(end + 1);
                let is_repeat =
                    |above: &[u32]| above.iter().zip(&row[with_neighbours.clone()]).all(|(a, b)| is_alike(a, b));
                boxes += usize::from(run[0] != 0 && !above.get(with_neighbours.clone()).is_some_and(is_repeat));
            }
            above = row;
        }
        boxes
    }

    /// A pixel is solid if it is mostly opaque and darker than mid-grey.
    pub fn from_png(bytes: Vec<u8>) -> Result<Self> {
        let fault = |error| Error::input(format_args!("can't read it as a PNG: {error}"));
        let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(fault)?;
        limits::TILES.check(u64::from(reader.info().width) * u64::from(reader.info().height))?;
        let (length, cells) =
            (reader.output_buffer_size().unwrap_or(0), reader.info().width as usize * reader.info().height as usize);
        memory::check(length + cells * size_of::<u32>(), 1, "to read it")?;
        let mut pixels = vec![0; length];
        let frame = reader.next_frame(&mut pixels).map_err(fault)?;
        let is_solid = |pixel: &[u8]| {
            let (color, alpha) = pixel.split_at(if pixel.len() < 3 { 1 } else { 3 });
            // The luma of ITU-R BT.601, by which pictures are usually turned grey.
            let luma: u32 =
                color.iter().cycle().zip([299, 587, 114]).map(|(&part, weight)| u32::from(part) * weight).sum();
            luma < 127_500 && alpha.iter().all(|&alpha| alpha >= 128)
        };
        let tiles = pixels[..frame.buffer_size()].chunks(frame.color_type.samples()).map(is_solid).map(u32::from);
        Ok(Self { columns: frame.width as usize, tiles: tiles.collect(), is_numbered: true })
    }
}

impl Setting for Grid {
    fn blank() -> Self {
        Self::default()
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": { "type": ["string", "array"], "items": u64::schema() } })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        let rows = value.list()?;
        let width = |row: &Value| match &row.data {
            Data::List(cells) => cells.len(),
            _ => row.text().map_or(0, |text| text.chars().count()),
        };
        let is_numbered = rows.first().is_some_and(|row| matches!(row.data, Data::List(_)));
        *self = Self { columns: rows.iter().map(width).max().unwrap_or(0), tiles: Vec::new(), is_numbered };
        limits::TILES.check(self.columns.saturating_mul(rows.len()))?;
        self.tiles.try_reserve_exact(self.columns * rows.len())?;
        for (place, row) in rows.iter().enumerate() {
            self.add_row(row).map_err(|error| error.at_line(row.line).within(place))?;
        }
        Ok(())
    }
}
