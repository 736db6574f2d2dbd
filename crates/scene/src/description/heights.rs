//! The heights of a heightfield, from rows of numbers or from a picture.

use crate::setting::{Positive, Schema, Setting, Step, Value};
use carom_io::{Error, Result, limits, memory, refuse};
use serde_json::json;

/// A rectangle of heights, row by row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Heights {
    pub columns: usize,
    pub values: Vec<f64>,
}

impl Heights {
    /// Black is 0 and white is 1, at any depth. Opacity plays no part.
    pub fn from_png(bytes: Vec<u8>) -> Result<Self> {
        let fault = |error| Error::input(format_args!("can't read it as a PNG: {error}"));
        let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(fault)?;
        let cells = u64::from(reader.info().width) * u64::from(reader.info().height);
        limits::TILES.check(cells)?;
        let length = reader.output_buffer_size().unwrap_or(0);
        memory::check(length + cells as usize * size_of::<f64>(), 1, "to read it")?;
        let mut pixels = vec![0; length];
        let frame = reader.next_frame(&mut pixels).map_err(fault)?;
        let (width, samples) = (frame.bit_depth as usize / 8, frame.color_type.samples());
        let height = |pixel: &[u8]| {
            let mut colors = pixel.chunks(width).take(if samples < 3 { 1 } else { 3 });
            let grey = &pixel[..width];
            if !colors.all(|color| color == grey) {
                refuse!("it has colours, and heights need a grey picture");
            }
            // One byte repeated is the same grey in two.
            Ok(f64::from(u16::from_be_bytes([grey[0], grey[width - 1]])) / f64::from(u16::MAX))
        };
        let values = pixels[..frame.buffer_size()].chunks(width * samples).map(height).collect::<Result<_>>()?;
        Ok(Self { columns: frame.width as usize, values })
    }
}

impl Setting for Heights {
    fn blank() -> Self {
        Self::default()
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": { "type": "array", "items": f64::schema(), "minItems": 2 }, "minItems": 2 })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        *self = Self::default();
        for (place, row) in value.list()?.iter().enumerate() {
            let add = |own: &mut Self| {
                let cells = row.list()?;
                if place > 0 && cells.len() != own.columns {
                    refuse!("this row has {} heights, and the first has {}", cells.len(), own.columns);
                }
                own.columns = cells.len();
                cells.iter().try_for_each(|cell| memory::push(&mut own.values, cell.number()?))
            };
            add(self).map_err(|error| error.at_line(row.line).within(place))?;
        }
        Ok(())
    }
}

/// A heightfield's full lengths along x and y, and what its heights are multiplied by.
#[derive(Clone, Debug)]
pub(crate) struct Extent(pub [Positive; 3]);

impl Setting for Extent {
    fn blank() -> Self {
        Self(Setting::blank())
    }

    fn schema() -> Schema {
        json!({ "anyOf": [Positive::schema(), <[Positive; 2]>::schema(), <[Positive; 3]>::schema()] })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        let [x, y] = match value.list().map_or(1, |items| items.len()) {
            1 => [Positive::read(value)?; 2],
            2 => Setting::read(value)?,
            _ => return self.0.assign(value),
        };
        self.0 = [x, y, Positive(1.0)];
        Ok(())
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        self.0.child(step)
    }
}
