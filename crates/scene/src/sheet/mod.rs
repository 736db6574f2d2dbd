//! CSV files as spreadsheets save them.

mod numbers;

use crate::error::{quoted, refuse};
use crate::output::readable::counted;
use crate::{Error, Result, text};
use numbers::{is_grouped, may_be_grouped};

/// A header and rows of trimmed cells, with no empty rows or columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sheet {
    pub header: Vec<String>,
    pub header_line: usize,
    /// All the cells end to end, row by row, and where each one ends.
    cells: String,
    ends: Vec<usize>,
    lines: Vec<usize>,
    has_semicolons: bool,
}

impl Sheet {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let text = with_header(text::decode(bytes)?)?;
        let delimiter = delimiter(&text);
        let mut sheet = Self { has_semicolons: delimiter == Some(b';'), ..Self::default() };
        let mut names: Vec<String> = Vec::new();
        for record in records(&text, delimiter.unwrap_or(b';')) {
            let (line, cells) = record?;
            if names.is_empty() {
                names = cells.iter().map(|cell| bare(cell).to_owned()).collect();
                sheet.header = names.iter().filter(|name| !name.is_empty()).cloned().collect();
                sheet.header_line = line;
            } else {
                sheet.add_row(&names, &cells, line).map_err(|error| error.at_line(line))?;
            }
        }
        if sheet.lines.is_empty() {
            refuse!("there are no rows{}", if names.is_empty() { "" } else { " below the header" });
        }
        Ok(sheet)
    }

    fn add_row(&mut self, names: &[String], cells: &csv::StringRecord, line: usize) -> Result<()> {
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let filled = cells.len() - cells.iter().rev().take_while(|cell| bare(cell).is_empty()).count();
        if cells.len() < named || filled > named {
            let hint = if filled > named { "; is that a title, or does this row have decimal commas?" } else { "" };
            let (found, header) = (counted(cells.len() as u64, "cell", "cells"), self.header_line);
            refuse!("this row has {found}, but the header on line {header} names {named}{hint}");
        }
        for (column, (name, cell)) in names.iter().zip(cells.iter().map(bare)).enumerate() {
            // A data frame's index is a first column of row numbers with no name.
            let is_index = column == 0 && cell.bytes().all(|byte| byte.is_ascii_digit());
            if !name.is_empty() {
                self.cells += cell;
                self.ends.push(self.cells.len());
            } else if !cell.is_empty() && !is_index {
                refuse!("{} is in column {}, which has no name in the header", quoted(cell), column + 1);
            }
        }
        self.lines.push(line);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn line(&self, row: usize) -> usize {
        self.lines[row]
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        let index = row * self.header.len() + column;
        &self.cells[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// The number in a cell, if it holds one. [`Self::check_marks`] must have passed its column.
    pub fn number(&self, row: usize, column: usize) -> Option<f64> {
        numbers::parse(self.cell(row, column))
    }

    /// Refuses a number such as `1,234` in these columns, unless the file shows that its mark is a decimal one.
    pub fn check_marks(&self, columns: &[usize]) -> Result<()> {
        let cells = || (0..self.len()).flat_map(|row| columns.iter().map(move |&column| (row, column)));
        let marked = |mark: char| cells().filter(move |&(row, column)| self.cell(row, column).contains(mark));
        let may_be_grouped = |&(row, column): &(usize, usize)| may_be_grouped(self.cell(row, column));
        // Spreadsheets write semicolons where the comma marks decimals, and there the point marks thousands.
        for (mark, other, is_usual) in [(',', '.', self.has_semicolons), ('.', ',', !self.has_semicolons)] {
            let Some((row, column)) = marked(mark).find(may_be_grouped) else { continue };
            let is_shown = is_usual || marked(mark).any(|cell| !may_be_grouped(&cell));
            let is_belied = marked(mark).any(|(row, column)| is_grouped(self.cell(row, column), mark))
                || marked(other).any(|(row, column)| self.number(row, column).is_some());
            if !is_shown || is_belied {
                let cause = format!(
                    "{} is ambiguous, as its \"{mark}\" could mark decimals or thousands; save the numbers with one \
                     kind of decimal mark, best a point, and no thousands separators",
                    quoted(self.cell(row, column))
                );
                return Err(Error::input(cause).within(&self.header[column]).at_line(self.line(row)));
            }
        }
        Ok(())
    }
}

/// A cell without the spaces round it, or the quotes that a space before them hides from the CSV reader.
fn bare(cell: &str) -> &str {
    let cell = cell.trim_matches(text::is_blank);
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// A comment, or the `sep=;` by which Excel is told the delimiter.
fn is_remark(line: &str) -> bool {
    let line = line.trim_start_matches(['"', ' ']);
    line.starts_with("# ") || line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("sep="))
}

/// A text whose first row is a header. NumPy writes that as a remark, just above the numbers.
fn with_header(mut text: String) -> Result<String> {
    let lines = || text.split_inclusive('\n');
    let above = lines().take_while(|line| is_remark(line) || line.trim().is_empty()).count();
    let first = lines().nth(above).unwrap_or_default();
    let mut cells = first.split([',', ';', '|', '\t', ' ']).map(bare).filter(|cell| !cell.is_empty()).peekable();
    if cells.peek().is_none() || cells.any(|cell| numbers::parse(cell).is_none()) {
        return Ok(text);
    }
    let start: usize = lines().take(above.saturating_sub(1)).map(str::len).sum();
    if above == 0 || !text[start..].starts_with("# ") {
        return Err(
            Error::input("the first row has numbers, and must be a header that names the columns").at_line(above + 1)
        );
    }
    text.replace_range(start..start + "# ".len(), "");
    Ok(text)
}

/// The delimiter that the header has most of, or `None` if there is one column.
fn delimiter(text: &str) -> Option<u8> {
    let header = text.lines().find(|line| !is_remark(line) && line.contains(char::is_alphabetic))?;
    let count = |delimiter: &u8| header.bytes().filter(|byte| byte == delimiter).count();
    [b'\t', b'|', b',', b';'].into_iter().max_by_key(count).filter(|delimiter| count(delimiter) > 0)
}

/// Each record that isn't empty or a remark, with its line.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Result<(usize, csv::StringRecord)>> {
    // The reader would skip an empty line, and give the next record that line's number.
    let lines = text.lines().map(|line| if line.is_empty() || is_remark(line) { " " } else { line });
    let text = lines.flat_map(|line| [line, "\n"]).collect::<String>();
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(std::io::Cursor::new(text));
    let numbered = reader.into_records().map(|record| {
        let record = record.map_err(Error::input)?;
        let line = record.position().map_or(0, |position| position.line() as usize);
        if record.iter().any(|cell| cell.trim().contains('\n')) {
            return Err(Error::input("a cell runs over the end of the line; a quote may be missing").at_line(line));
        }
        Ok((line, record))
    });
    numbered.filter(|record| !record.as_ref().is_ok_and(|(_, cells)| cells.iter().all(|cell| bare(cell).is_empty())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(text: &str) -> Result<Vec<Option<f64>>> {
        let sheet = Sheet::parse(text.into())?;
        let columns: Vec<usize> = (0..sheet.header.len()).collect();
        sheet.check_marks(&columns)?;
        Ok((0..sheet.len()).flat_map(|row| columns.iter().map(|&c| sheet.number(row, c)).collect::<Vec<_>>()).collect())
    }

    #[test]
    fn every_dialect_gives_the_same_numbers() {
        let forms = [
            "a,b\n2.5,-1.125\n3,4",
            "\u{feff}a; b\r\n2,5;-1,125\r\n;\r\n3;4\r\n\r\n",
            "sep=;\na;b;;\n2.5;-1.125;;\n3;4;;\n",
            "# made by hand\n\na\tb\n2,5\t\u{2212}1,125\n3\t4\n",
            "\"a\", \"b\"\n\"2,5\",\"-1,125\"\n 3 , \"4\"\n",
            ",a,b\n0,2.5,-1.125\n1,3,4\n",
            "# from NumPy\n# a,b\n2.500e+00,-1.125e+00\n3.000e+00,4.000e+00\n",
            "a\n2,5\n-1,125\n3\n4\n",
        ];
        for form in forms {
            assert_eq!(numbers(form).unwrap(), [2.5, -1.125, 3.0, 4.0].map(Some), "{form}");
        }
    }

    #[test]
    fn thousands_are_read_where_they_are_plain_to_see() {
        let found = numbers("a\n-1,200.5\n-1.200,5\n-1\u{a0}200,5\n1,200,000\n1'200\n1 20\n1,20.5").unwrap();
        assert_eq!(found, [Some(-1200.5), Some(-1200.5), Some(-1200.5), Some(1.2e6), Some(1200.0), None, None]);
    }

    #[test]
    fn what_could_be_misread_is_refused_at_its_line() {
        let forms = [
            ("a,b\n\n\"1,234\",2\n", 3, "ambiguous"),
            ("a;b\n2,5;1\n1.234;2\n", 3, "ambiguous"),
            ("a;b\n950;1\n1.200;2\n", 3, "ambiguous"),
            ("a;b\n1,234;2.5\n", 2, "ambiguous"),
            ("a;b\n1,234,567;1,234\n", 2, "ambiguous"),
            ("a,b\n\n\n2,5,3\n", 4, "3 cells"),
            ("\n1,2\n3,4\n", 2, "header"),
            ("a,b\n1,2\n3\n", 3, "1 cell"),
            ("a,b\n\"1,2\n3,4\n", 2, "quote"),
        ];
        for (form, line, cause) in forms {
            let error = numbers(form).unwrap_err();
            assert!(error.line() == Some(line) && error.cause().contains(cause), "{form}: {error}");
        }
    }
}
