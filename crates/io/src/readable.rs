//! Numbers and tables for people to read.

use std::fmt::{self, Display};

/// A number to six significant digits, with no trailing zeros.
pub fn number(x: f64) -> String {
    let rounded = format!("{x:.5e}").parse().unwrap_or(x) + 0.0;
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
}

/// A vector, in which a component that is mere rounding beside the others shows as 0.
pub fn vector(components: impl Into<[f64; 3]>) -> String {
    let components = components.into();
    let noise = 1e-12 * components.iter().fold(0.0, |most, x| x.abs().max(most));
    components.map(|x| number(if x.abs() < noise { 0.0 } else { x })).join(", ")
}

/// A count with its noun.
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Rows of text that print with their columns lined up.
#[derive(Default)]
pub struct Columns(Vec<Vec<String>>);

impl Columns {
    /// Adds a row.
    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = &'a str>) {
        self.0.push(cells.into_iter().map(|cell| cell.replace(char::is_control, " ")).collect());
    }
}

impl Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width =
            |column: usize| self.0.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
        let widths: Vec<usize> = (0..).map_while(width).map(|width| width.min(80)).collect();
        for row in &self.0 {
            let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}   ")).collect();
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
