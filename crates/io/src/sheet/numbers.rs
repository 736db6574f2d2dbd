//! Numbers with the marks that spreadsheets put in them.

const GROUP_SEPARATORS: [char; 6] = [',', '.', '\'', ' ', '\u{a0}', '\u{202f}'];

/// The number in a cell, if it holds one. A mark that [may be for thousands](may_be_grouped) is read as a decimal one.
pub(super) fn parse(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| {
        let separator = GROUP_SEPARATORS.into_iter().find(|&separator| is_grouped(cell, separator));
        cell.replace(separator.as_slice(), "").replace(',', ".").replace('\u{2212}', "-").parse().ok()
    })
}

/// How many groups of three digits follow the first digits, each after a `separator`, and the rest of the cell.
fn groups(cell: &str, separator: char) -> (usize, &str) {
    let unsigned = cell.trim_start_matches(['-', '+', '\u{2212}']);
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    if !(1..=3).contains(&digits(unsigned)) || unsigned.starts_with('0') {
        return (0, unsigned);
    }
    let (mut count, mut rest) = (0, &unsigned[digits(unsigned)..]);
    while let Some(group) = rest.strip_prefix(separator).filter(|group| digits(group) == 3) {
        (count, rest) = (count + 1, &group[3..]);
    }
    (count, rest)
}

/// Whether a number's one mark could be for decimals or for thousands.
pub(super) fn may_be_grouped(cell: &str) -> bool {
    [',', '.'].into_iter().any(|mark| groups(cell, mark) == (1, ""))
}

/// Whether `separator` can only be marking a number's thousands.
pub(super) fn is_grouped(cell: &str, separator: char) -> bool {
    let (count, rest) = groups(cell, separator);
    let ends_well = rest.is_empty() || rest.starts_with([',', '.']) && !rest.contains(separator);
    count > 0 && ends_well && !may_be_grouped(cell)
}
