//! Rows of results as bytes, which threads can make apart and a file can take end to end.

use carom_io::{Error, Result, quoted, refuse, text};
use csv_core::QuoteStyle;
use std::io::{self, BufRead, Read};
use std::path::Path;

/// One value of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A value that is missing.
    Empty,
    /// A count.
    Whole(u64),
    /// One that isn't finite is written as missing.
    Number(f64),
    /// A word, a name or a message.
    Text(&'a str),
}

/// What a column holds. In a typed file, a cell of another type is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Counts.
    Whole,
    /// Any numbers.
    Number,
    /// Words, names and messages.
    Text,
}

/// A column's name and type.
pub type Column = (String, Type);

/// How rows are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// With a header, and commas between the cells.
    Csv,
    /// An object on each line.
    JsonLines,
    /// On the way to columns. A row is its length as a `u32`, then each cell as a tag and a little-endian value.
    Packed,
}

impl Encoding {
    /// How the rows of this file are made. Those of a Parquet file are packed first.
    pub fn of(path: &Path, others: &str) -> Result<Self> {
        match text::extension(path).as_str() {
            "csv" => Ok(Self::Csv),
            "" if carom_io::is_stream(path) => Ok(Self::Csv),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "parquet" => Ok(Self::Packed),
            _ => Err(Error::input(format_args!("its name must end in .csv, .jsonl{others} or .parquet")).in_file(path)),
        }
    }

    /// Reads the next row into `row`. False at the end, or at a last row that is torn.
    pub fn read_row(self, reader: &mut impl BufRead, row: &mut Vec<u8>) -> io::Result<bool> {
        row.clear();
        if self != Self::Packed {
            // A crash can leave a file's last blocks as zeros.
            return Ok(reader.read_until(b'\n', row)? > 0 && row.ends_with(b"\n") && !row.contains(&0));
        }
        reader.take(4).read_to_end(row)?;
        let Some(length) = row.first_chunk().map(|&length| u32::from_le_bytes(length)) else { return Ok(false) };
        Ok(length > 0 && reader.take(length.into()).read_to_end(row)? == length as usize)
    }
}

/// The columns of a file, and how its rows are written.
#[derive(Clone, Debug)]
pub struct Layout {
    /// In their order.
    pub columns: Vec<Column>,
    /// How the rows are written.
    pub encoding: Encoding,
    /// What goes before each cell.
    leads: Vec<Vec<u8>>,
}

impl Layout {
    /// Refuses two columns of one name.
    pub fn new(columns: Vec<Column>, encoding: Encoding) -> Result<Self> {
        let mut names = rustc_hash::FxHashSet::default();
        if let Some((name, _)) = columns.iter().find(|(name, _)| !names.insert(name)) {
            refuse!("two columns would be named {}", quoted(name));
        }
        let lead = |(place, (name, _)): (usize, &Column)| match (encoding, place) {
            (Encoding::Packed, _) | (Encoding::Csv, 0) => String::new(),
            (Encoding::Csv, _) => ",".into(),
            (Encoding::JsonLines, _) => format!("{}{}:", if place == 0 { '{' } else { ',' }, serde_json::json!(name)),
        };
        let leads = columns.iter().enumerate().map(lead).map(String::into_bytes).collect();
        Ok(Self { columns, encoding, leads })
    }

    /// What goes before the first row.
    pub fn header(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        if self.encoding == Encoding::Csv {
            self.row(&mut bytes).cells(self.columns.iter().map(|(name, _)| Cell::Text(name))).end();
        }
        bytes
    }

    /// The first cell of a written row, if it is a whole number.
    pub fn leading_whole(&self, row: &[u8]) -> Option<u64> {
        if self.encoding == Encoding::Packed {
            let Cell::Whole(number) = Cell::unpack(&mut row.get(4..)?)? else { return None };
            return Some(number);
        }
        let digits = row.strip_prefix(&self.leads[0][..])?.split(|&byte| byte == b',').next()?;
        str::from_utf8(digits).ok()?.parse().ok()
    }

    /// Starts a row at the end of `bytes`.
    pub fn row<'a>(&'a self, bytes: &'a mut Vec<u8>) -> Row<'a> {
        let start = bytes.len();
        if self.encoding == Encoding::Packed {
            bytes.extend([0; 4]);
        }
        Row { encoding: self.encoding, leads: self.leads.iter(), bytes, start }
    }
}

/// A row that is being written.
pub struct Row<'a> {
    encoding: Encoding,
    leads: std::slice::Iter<'a, Vec<u8>>,
    bytes: &'a mut Vec<u8>,
    start: usize,
}

impl Row<'_> {
    /// Writes the next cell.
    pub fn cell(&mut self, cell: Cell) -> &mut Self {
        let Some(lead) = self.leads.next() else { return self };
        self.bytes.extend_from_slice(lead);
        match (self.encoding, cell) {
            (Encoding::Packed, cell) => cell.pack(self.bytes),
            (_, Cell::Whole(number)) => self.bytes.extend(itoa::Buffer::new().format(number).as_bytes()),
            (_, Cell::Number(x)) if x.is_finite() => self.bytes.extend(zmij::Buffer::new().format_finite(x).as_bytes()),
            (Encoding::Csv, Cell::Text(text)) => csv_text(self.bytes, text),
            (Encoding::Csv, _) => {}
            (Encoding::JsonLines, Cell::Text(text)) => drop(serde_json::to_writer(&mut self.bytes, text)),
            (Encoding::JsonLines, _) => self.bytes.extend(b"null"),
        }
        self
    }

    /// Writes the next cells.
    pub fn cells<'c>(&mut self, cells: impl IntoIterator<Item = Cell<'c>>) -> &mut Self {
        cells.into_iter().fold(self, Self::cell)
    }

    /// Writes the next cells, which are all numbers.
    pub fn numbers(&mut self, numbers: &[f64]) -> &mut Self {
        self.cells(numbers.iter().copied().map(Cell::Number))
    }

    /// Leaves the remaining cells empty.
    pub fn end(&mut self) {
        self.cells(std::iter::repeat_n(Cell::Empty, self.leads.len()));
        match self.encoding {
            Encoding::Csv => self.bytes.push(b'\n'),
            Encoding::JsonLines => self.bytes.extend(b"}\n"),
            Encoding::Packed => {
                let length = (self.bytes.len() - self.start - 4) as u32;
                self.bytes[self.start..][..4].copy_from_slice(&length.to_le_bytes());
            }
        }
    }
}

/// Text that stays on its line, and that a spreadsheet won't take for a formula.
fn csv_text(bytes: &mut Vec<u8>, text: &str) {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if !is_formula && !text.bytes().any(|byte| matches!(byte, b',' | b';' | b'"' | ..b' ')) {
        return bytes.extend(text.as_bytes());
    }
    let text = format!("{}{}", if is_formula { "'" } else { "" }, text.replace(char::is_control, " "));
    let (mut writer, start) = (csv_core::WriterBuilder::new().quote_style(QuoteStyle::Always).build(), bytes.len());
    // At worst every byte is a quote, which is doubled.
    bytes.resize(start + 2 * text.len() + 2, 0);
    let end = start + writer.field(text.as_bytes(), &mut bytes[start..]).2;
    let closing = writer.finish(&mut bytes[end..]).1;
    bytes.truncate(end + closing);
}

impl<'a> Cell<'a> {
    fn pack(self, bytes: &mut Vec<u8>) {
        let (tag, word, tail) = match self {
            Self::Empty => return bytes.push(b'-'),
            Self::Whole(number) => (b'w', number, ""),
            Self::Number(number) => (b'n', number.to_bits(), ""),
            Self::Text(text) => (b't', text.len() as u64, text),
        };
        bytes.push(tag);
        bytes.extend(word.to_le_bytes());
        bytes.extend(tail.as_bytes());
    }

    /// Takes a packed cell off the front of `bytes`.
    pub fn unpack(bytes: &mut &'a [u8]) -> Option<Self> {
        let tag = *bytes.split_off_first()?;
        let mut word = || Some(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?));
        Some(match tag {
            b'-' => Self::Empty,
            b'w' => Self::Whole(word()?),
            b'n' => Self::Number(f64::from_bits(word()?)),
            b't' => {
                let length = usize::try_from(word()?).ok()?;
                Self::Text(str::from_utf8(bytes.split_off(..length)?).ok()?)
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(encoding: Encoding, cells: &[Cell]) -> String {
        let layout = Layout::new(["a", "=b", "c"].map(|name| (name.into(), Type::Text)).into(), encoding).unwrap();
        let mut bytes = layout.header();
        layout.row(&mut bytes).cells(cells.iter().copied()).end();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn text_stays_text() {
        let cells = [Cell::Text("@SUM(\"x\",\n1)"), Cell::Number(-0.1)];
        assert_eq!(written(Encoding::Csv, &cells), "a,\"'=b\",c\n\"'@SUM(\"\"x\"\", 1)\",-0.1,\n");
        assert_eq!(written(Encoding::JsonLines, &cells), "{\"a\":\"@SUM(\\\"x\\\",\\n1)\",\"=b\":-0.1,\"c\":null}\n");
    }
}
