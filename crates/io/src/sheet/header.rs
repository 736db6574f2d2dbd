//! Finding a table's header, below whatever is written above it.

use super::{bare, numbers};
use crate::{Error, Result};

/// How many lines, beside empty ones and remarks, are looked through for the header.
const MOST_ABOVE: usize = 50;

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    /// Counted from 1.
    pub line: usize,
    /// The one that it has most of, or `None` if there is one column.
    pub delimiter: Option<u8>,
    /// The first line of a title above it, if there is one.
    pub title: Option<usize>,
}

/// A comment, or the `sep=;` by which Excel is told the delimiter.
pub(super) fn is_remark(line: &str) -> bool {
    let line = line.trim_start_matches(['"', ' ']);
    line.starts_with("# ") || line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("sep="))
}

fn cells<'a>(line: &'a str, delimiters: &'a [char]) -> impl Iterator<Item = &'a str> {
    line.split(delimiters).map(bare).filter(|cell| !cell.is_empty())
}

fn delimiter(line: &str) -> Option<u8> {
    let count = |delimiter: &u8| line.bytes().filter(|byte| byte == delimiter).count();
    [b'\t', b'|', b',', b';'].into_iter().max_by_key(count).filter(|delimiter| count(delimiter) > 0)
}

impl Header {
    /// The line with the most names of columns, or the first line if none has any. `None` if there is no line at all.
    pub fn find(text: &str, is_column: &dyn Fn(&str) -> bool) -> Result<Option<Self>> {
        const DELIMITERS: [char; 5] = [',', ';', '|', '\t', ' '];
        let lines = || (1..).zip(text.lines());
        let filled = lines().filter(|(_, line)| !is_remark(line) && cells(line, &DELIMITERS).next().is_some());
        let filled: Vec<(usize, &str)> = filled.take(MOST_ABOVE).collect();
        let Some(&(first, _)) = filled.first() else { return Ok(None) };

        // The header is above the first row of numbers, unless the one number of that row is a title such as a year.
        let numbers_in =
            |line| cells(line, &DELIMITERS).try_fold(0, |count, cell| numbers::parse(cell).map(|_| count + 1));
        let names_in = |line| cells(line, &DELIMITERS[..4]).filter(|cell| is_column(cell)).count();
        let above = filled.iter().take_while(|(_, line)| numbers_in(line).is_none_or(|count| count == 1));
        let best =
            above.filter(|(_, line)| names_in(line) > 0).min_by_key(|(_, line)| std::cmp::Reverse(names_in(line)));
        let (line, header) = match best {
            Some(&best) => best,
            None if numbers_in(filled[0].1).is_none() => filled[0],
            // NumPy writes the header as a remark, just above the numbers.
            None => lines().find(|&(number, line)| number + 1 == first && line.starts_with("# ")).ok_or_else(|| {
                Error::input("the first row has numbers, and must be a header that names the columns").at_line(first)
            })?,
        };
        Ok(Some(Self { line, delimiter: delimiter(header), title: (first < line).then_some(first) }))
    }
}
