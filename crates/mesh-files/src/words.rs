//! The numbers and comments of mesh formats that are text.

use carom_io::{Result, limits, quoted, refuse, text};
use carom_world::Vec3;

/// A line without the spaces round it, or its comment.
///
/// The `#` of a NaN such as `-1.#IND00` begins no comment, or that would be read as -1.
pub(super) fn without_comment(line: &str) -> &str {
    let is_in_number = |at: usize| line[..at].ends_with(['.', ',']) && is_windows_nan(&line[at..]);
    let comment = line.match_indices('#').find(|&(at, _)| !is_in_number(at));
    comment.map_or(line, |(at, _)| &line[..at]).trim_matches(text::is_blank)
}

/// A count, or the number of a vertex.
pub(super) fn whole(word: &str) -> Result<u32> {
    let Ok(number) = word.parse() else { refuse!("{} is not a whole number from 0 to {}", quoted(word), u32::MAX) };
    Ok(number)
}

/// A number as exporters write it: perhaps with a decimal comma, a Fortran exponent or a typographic minus.
/// It may be NaN or infinite.
pub(super) fn loose_number(word: &str) -> Option<f64> {
    let mended = || word.replace(',', ".").replace(['d', 'D'], "e").replace('\u{2212}', "-").parse().ok();
    word.parse().ok().or_else(mended).or_else(|| is_windows_nan(&word[word.find(['#', '('])?..]).then_some(f64::NAN))
}

/// Whether this is the end of what Microsoft's C library prints for a number that isn't finite, as in `1.#INF00`.
fn is_windows_nan(tail: &str) -> bool {
    ["#IND", "#INF", "#QNAN", "#SNAN", "(ind)", "(snan)"].iter().any(|mark| tail.starts_with(mark))
}

/// The vertex of a mesh whose coordinates are the next three words.
pub(super) fn point<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<Vec3> {
    let mut point = Vec3::zeros();
    for axis in 0..3 {
        let Some(word) = words.next() else { refuse!("a vertex needs 3 coordinates, and this one has {axis}") };
        point[axis] = coordinate(word)?;
    }
    Ok(point)
}

pub(super) fn coordinate(word: &str) -> Result<f64> {
    match loose_number(word) {
        Some(number) if number.abs() <= limits::MAGNITUDE => Ok(number),
        Some(number) if number.is_finite() => refuse!("{} is past the limit of {:e}", quoted(word), limits::MAGNITUDE),
        _ => refuse!("the coordinate {} is not a finite number", quoted(word)),
    }
}
