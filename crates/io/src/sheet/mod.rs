//! CSV files as spreadsheets save them.

mod header;
mod numbers;

use crate::readable::counted;
use crate::{Error, Result, memory, quoted, refuse, text};
use header::{Header, is_remark};
use numbers::{is_grouped, may_be_grouped};
use std::cmp::Ordering;
use std::path::Path;

/// A header and rows of trimmed cells, with no empty rows or columns.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// The names of the columns.
    pub header: Vec<String>,
    /// The line that they are on.
    pub header_line: usize,
    /// All the cells end to end, row by row, and where each one ends.
    cells: String,
    ends: Vec<usize>,
    lines: Vec<usize>,
    delimiter: Option<u8>,
    /// What may have been meant otherwise than it is read.
    doubts: Vec<Error>,
}

impl Sheet {
    /// `is_column` tells the names that the header may have, by which it is told from a title above it.
    pub fn parse(bytes: Vec<u8>, is_column: &dyn Fn(&str) -> bool) -> Result<Self> {
        let text = text::decode(bytes)?;
        let Some(header) = Header::find(&text, is_column)? else { refuse!("there are no rows") };
        let mut sheet = Self { header_line: header.line, delimiter: header.delimiter, ..Self::default() };
        let mut records = records(&text, header)?;
        let Some((_, names)) = records.next().transpose()? else { refuse!("there are no rows") };
        let names: Vec<&str> = names.iter().map(bare).collect();
        sheet.header = names.iter().filter(|name| !name.is_empty() && !is_unnamed(name)).map(|&it| it.into()).collect();
        for record in records {
            let (line, cells) = record?;
            sheet.add_row(&names, &cells, line).map_err(|error| error.at_line(line))?;
        }
        if sheet.lines.is_empty() {
            refuse!("there are no rows below the header");
        }
        if let Some(title) = header.title {
            let cause =
                format!("what is above the header on line {} is taken for a title, and passed over", header.line);
            sheet.doubts.push(Error::input(cause).at_line(title));
        }
        sheet.doubt_gaps(&text);
        Ok(sheet)
    }

    fn add_row(&mut self, names: &[&str], cells: &csv::StringRecord, line: usize) -> Result<()> {
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let filled = cells.len() - cells.iter().rev().take_while(|cell| bare(cell).is_empty()).count();
        if cells.len() < named || filled > named {
            let hint = if filled > named { "; does this row have decimal commas?" } else { "" };
            let (found, header) = (counted(cells.len() as u64, "cell", "cells"), self.header_line);
            refuse!("this row has {found}, but the header on line {header} names {named}{hint}");
        }
        self.cells.try_reserve(cells.as_slice().len())?;
        for (column, (name, cell)) in names.iter().zip(cells.iter().map(bare)).enumerate() {
            // A data frame's index is one or more first columns with no name, of row numbers or of labels.
            let is_label = || cell.bytes().all(|byte| byte.is_ascii_digit()) || numbers::parse(cell).is_none();
            let is_index = || names[..column].iter().all(|name| name.is_empty()) && is_label();
            if name.is_empty() && !cell.is_empty() && !is_index() {
                refuse!("{} is in column {}, which has no name in the header", quoted(cell), column + 1);
            }
            if !name.is_empty() && !is_unnamed(name) {
                self.cells += cell;
                memory::push(&mut self.ends, self.cells.len())?;
            }
        }
        memory::push(&mut self.lines, line)
    }

    /// With one column, a row whose value is missing can't be told from an empty row.
    fn doubt_gaps(&mut self, text: &str) {
        let between = (1..).zip(text.lines()).take(self.lines[self.rows() - 1]).skip(self.header_line);
        let mut gaps = between.filter(|(_, line)| bare(line).is_empty());
        if let Some((line, _)) = self.delimiter.is_none().then(|| gaps.next()).flatten() {
            let cause = "this row is empty and is passed over, so the rows below it have lower numbers";
            self.doubts.push(Error::input(cause).at_line(line));
        }
    }

    /// What may have been meant otherwise than it is read, if this is the file at `path`.
    pub fn warnings(&self, path: &Path) -> Vec<String> {
        self.doubts.iter().map(|doubt| doubt.clone().warning(path)).collect()
    }

    /// How many rows there are below the header.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The line of the file that a row is on.
    pub fn line(&self, row: usize) -> usize {
        self.lines[row]
    }

    /// The text of a cell.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        let index = row * self.header.len() + column;
        &self.cells[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// The number in a cell, if it holds one. [`Self::check_marks`] must have passed its column.
    pub fn number(&self, row: usize, column: usize) -> Option<f64> {
        numbers::parse(self.cell(row, column))
    }

    /// Refuses a number such as `1,234` in these columns, unless the file shows that its mark is a decimal one.
    ///
    /// A point is taken for one where nothing says otherwise. With no commas between the cells, that is in doubt.
    pub fn check_marks(&mut self, columns: &[usize]) -> Result<()> {
        let doubt = self.doubtful_mark(columns)?;
        self.doubts.extend(doubt);
        Ok(())
    }

    fn doubtful_mark(&self, columns: &[usize]) -> Result<Option<Error>> {
        let cells = || (0..self.rows()).flat_map(|row| columns.iter().map(move |&column| (row, column)));
        let marked = |mark: char| cells().filter(move |&(row, column)| self.cell(row, column).contains(mark));
        let may_be_grouped = |&(row, column): &(usize, usize)| may_be_grouped(self.cell(row, column));
        // Spreadsheets write semicolons where the comma marks decimals, and there the point marks thousands.
        let (has_semicolons, mut doubt) = (self.delimiter == Some(b';'), None);
        for (mark, other, is_usual) in [(',', '.', has_semicolons), ('.', ',', !has_semicolons)] {
            let Some((row, column)) = marked(mark).find(may_be_grouped) else { continue };
            let is_shown = marked(mark).any(|cell| !may_be_grouped(&cell));
            let is_belied = marked(mark).any(|(row, column)| is_grouped(self.cell(row, column), mark))
                || marked(other).any(|(row, column)| self.number(row, column).is_some());
            let (cell, name, line) = (self.cell(row, column), &self.header[column], self.line(row));
            if !(is_usual || is_shown) || is_belied {
                let cause = format!(
                    "{} is ambiguous, as its \"{mark}\" could mark decimals or thousands; save the numbers with one \
                     kind of decimal mark, best a point, and no thousands separators",
                    quoted(cell)
                );
                return Err(Error::input(cause).within(name).at_line(line));
            }
            if !is_shown && mark == '.' && self.delimiter != Some(b',') {
                let (read, meant) = (self.number(row, column).unwrap_or_default(), cell.replace('.', ""));
                let cause = format!(
                    "{} is read as {read}; if it means {meant}, save it with no thousands separators",
                    quoted(cell)
                );
                doubt = Some(Error::input(cause).within(name).at_line(line));
            }
        }
        Ok(doubt)
    }
}

/// A cell without the spaces round it, or the quotes that a space before them hides from the CSV reader.
fn bare(cell: &str) -> &str {
    let cell = cell.trim_matches(text::is_blank);
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// What pandas calls a column that had no name, such as the index of a frame that was saved and read again.
fn is_unnamed(name: &str) -> bool {
    name.strip_prefix("Unnamed: ").is_some_and(|place| place.parse::<f64>().is_ok())
}

/// The header, and each record below it that isn't empty or a remark, with its line.
fn records(text: &str, header: Header) -> Result<impl Iterator<Item = Result<(usize, csv::StringRecord)>>> {
    let mut kept = String::new();
    kept.try_reserve_exact(text.len() + text.lines().count() + 1)?;
    for (number, line) in (1..).zip(text.lines()) {
        kept += match number.cmp(&header.line) {
            Ordering::Equal => line.strip_prefix("# ").unwrap_or(line),
            Ordering::Greater if !line.is_empty() && !is_remark(line) => line,
            // The reader would skip an empty line, and give the next record that line's number.
            _ => " ",
        };
        kept.push('\n');
    }
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(header.delimiter.unwrap_or(b';')).has_headers(false).flexible(true);
    let numbered = builder.from_reader(std::io::Cursor::new(kept)).into_records().map(|record| {
        let record = record.map_err(Error::input)?;
        let line = record.position().map_or(0, |position| position.line() as usize);
        if record.iter().any(|cell| cell.trim().contains('\n')) {
            return Err(Error::input("a cell runs over the end of the line; a quote may be missing").at_line(line));
        }
        Ok((line, record))
    });
    Ok(numbered
        .filter(|record| !record.as_ref().is_ok_and(|(_, cells)| cells.iter().all(|cell| bare(cell).is_empty()))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(text: &str) -> Result<Sheet> {
        let mut sheet = Sheet::parse(text.into(), &|name| ["a", "b"].contains(&name))?;
        sheet.check_marks(&Vec::from_iter(0..sheet.header.len())).map(|()| sheet)
    }

    fn numbers(text: &str) -> Result<Vec<Option<f64>>> {
        let sheet = checked(text)?;
        let columns: Vec<usize> = (0..sheet.header.len()).collect();
        Ok((0..sheet.rows())
            .flat_map(|row| columns.iter().map(|&c| sheet.number(row, c)).collect::<Vec<_>>())
            .collect())
    }

    #[test]
    fn every_dialect_gives_the_same_numbers() {
        let forms = [
            "a,b\n2.5,-1.125\n3,4",
            "\u{feff}a; b\r\n2,5;-1,125\r\n;\r\n3;4\r\n\r\n",
            "sep=;\na;b;;\n2.5;-1.125;;\n3;4;;\n",
            "# made by hand\n\na\tb\n2,5\t\u{2212}1,125\n3\t4\n",
            "\"a\", \"b\"\n\"2,5\",\"-1,125\"\n 3 , \"4\"\n",
            ",,a,b\nlight,0,2.5,-1.125\nheavy,1,3,4\n",
            ",a,b\n0,2.5,-1.125\n1,3,4\n",
            "# from NumPy\n# a,b\n2.500e+00,-1.125e+00\n3.000e+00,4.000e+00\n",
            "a\n2,5\n-1,125\n3\n4\n",
            "Drop tests, March\n\na;b\n2,5;-1,125\n3;4\n",
            "2024,\n\"Runs a, b\nand c\",\n,\na,b\n2.5,-1.125\n3,4\n",
            "Masses, in kg; b\u{e9}ton\na\n2.5\n-1.125\n3\n4\n",
            ",Unnamed: 0.1,Unnamed: 0,a,b,Unnamed: 4\n0,0,first,2.5,-1.125,\n1,1,second,3,4,\n",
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
    fn what_may_mean_something_else_is_read_with_a_warning() {
        let forms = [
            ("a\n950\n7.850\n", Some("t.csv:3: a: \"7.850\" is read as 7.85; if it means 7850")),
            ("a\tb\n1\t-7.850\n", Some("t.csv:2: b: \"-7.850\" is read as -7.85; if it means -7850")),
            ("a\n1\n\"\"\n3\n", Some("t.csv:3: this row is empty")),
            ("\nMarch\na,b\n1,2\n", Some("t.csv:2: what is above the header on line 3")),
            ("a\n7.850\n0.125\n\n", None),
            ("a,b\n7.850,1\n\n2,2\n", None),
        ];
        for (form, wanted) in forms {
            let warnings = checked(form).unwrap().warnings(Path::new("t.csv"));
            assert_eq!(warnings.len(), wanted.iter().len(), "{warnings:?}");
            assert!(warnings.iter().zip(wanted).all(|(found, wanted)| found.starts_with(wanted)), "{warnings:?}");
        }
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
            (",a\n0.5,1\n", 2, "no name"),
            ("1,2\na,b\n3,4\n", 1, "header"),
            ("a,b\n1,2\n3\n", 3, "1 cell"),
            ("a,b\n\"1,2\n3,4\n", 2, "quote"),
        ];
        for (form, line, cause) in forms {
            let error = numbers(form).unwrap_err();
            assert!(error.line() == Some(line) && error.cause().contains(cause), "{form}: {error}");
        }
    }
}
