//! Results as Markdown tables, ready for the docs.

use std::fmt;

/// Rows of text under a header.
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these column names.
    pub fn new(header: &[&str]) -> Self {
        Self { rows: vec![header.iter().map(|name| name.to_string()).collect()] }
    }

    /// Adds a row, with a cell for each column.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Adds a row of four cells: a name, our time, the peer's, and how many times faster ours is.
    pub fn compare(&mut self, name: &str, ours: f64, peer: f64) {
        self.row([name.to_string(), duration(ours), duration(peer), figure(peer / ours)]);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| self.rows.iter().filter_map(|row| row.get(column)).map(String::len).max();
        let widths: Vec<usize> = (0..self.rows[0].len()).filter_map(width).collect();
        let rule: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (cell, width) in row.iter().zip(&widths) {
                write!(out, "| {cell:width$} ")?;
            }
            writeln!(out, "|")?;
        }
        Ok(())
    }
}

/// A number to three significant digits, or to all of its whole ones.
pub fn figure(value: f64) -> String {
    let decimals = if value.is_normal() { (2.0 - value.abs().log10().floor()).max(0.0) as usize } else { 0 };
    format!("{value:.decimals$}")
}

/// Seconds, in the unit that suits them.
pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "us")];
    let (unit, name) = units.into_iter().find(|&(unit, _)| seconds >= unit).unwrap_or((1e-9, "ns"));
    format!("{} {name}", figure(seconds / unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_shows_both_times_and_their_ratio() {
        let mut table = Table::new(&["", "a", "b", "ratio"]);
        table.compare("x", 2.5e-5, 0.1);
        let lines = [
            "|   | a       | b      | ratio |",
            "| - | ------- | ------ | ----- |",
            "| x | 25.0 us | 100 ms | 4000  |",
        ];
        assert_eq!(table.to_string().lines().collect::<Vec<_>>(), lines);
    }
}
