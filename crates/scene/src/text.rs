//! Reading files, and text as editors and spreadsheets save it.

use crate::error::{quoted, refuse};
use crate::{Error, Result, limits};
use carom_geometry::Vec3;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// How files begin that are often given in place of the real one.
const IMPOSTORS: [(&[u8], &str); 6] = [
    (b"version https://git-lfs", "this is a Git LFS pointer, not the file itself; fetch it with `git lfs pull`"),
    (b"\x1f\x8b\x08", "this is a gzip archive; unpack it first"),
    (b"PK\x03\x04", "this is a zip archive or a spreadsheet workbook; unpack it, or save it as CSV"),
    (b"\xd0\xcf\x11\xe0", "this is an office document; save it as plain text"),
    (b"{\\rtf", "this is rich text; save it as plain text"),
    (b"<!doctype html", "this is a web page; download the raw file"),
];

/// What to say of a Windows path in a scene.
pub(crate) const BACKSLASH: &str = "within double quotes a backslash begins an escape, so write paths with /";

/// A few zero bytes at the end of a text are padding. More are space that was set aside for it and never filled.
const MOST_PADDING: usize = 1024;

/// Reads a file and parses its bytes. Any error names the file.
pub(crate) fn parse_file<T>(path: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    read_bytes(path).and_then(parse).map_err(|error| error.in_file(path))
}

/// The bytes of a file that isn't empty, too large or an impostor.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Error::input(format_args!("there is no such file{}", why_missing(path))),
        io::ErrorKind::IsADirectory => Error::input("this is a folder, not a file"),
        io::ErrorKind::OutOfMemory => Error::failure("there isn't the memory to read it"),
        _ => Error::input(format_args!("can't read: {error}")),
    };
    let file = File::open(path).map_err(unreadable)?;
    limits::FILE_BYTES.check(file.metadata().map_err(unreadable)?.len())?;
    let mut bytes = Vec::new();
    file.take(limits::FILE_BYTES.most + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    limits::FILE_BYTES.check(bytes.len())?;
    refuse_impostor(&bytes)?;
    if bytes.is_empty() {
        refuse!("the file is empty");
    }
    Ok(bytes)
}

/// The end of the message for a missing file whose name may have been right on Windows.
fn why_missing(path: &Path) -> String {
    if path.to_string_lossy().contains(char::is_control) {
        return format!("; {BACKSLASH}");
    }
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let mut names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let alike = names.find(|name| path.file_name().is_some_and(|own| own != name && own.eq_ignore_ascii_case(name)));
    alike.map(|name| format!("; did you mean \"{}\"?", name.display())).unwrap_or_default()
}

fn refuse_impostor(bytes: &[u8]) -> Result<()> {
    let begins = |magic: &[u8]| bytes.get(..magic.len()).is_some_and(|start| start.eq_ignore_ascii_case(magic));
    IMPOSTORS.iter().find(|(magic, _)| begins(magic)).map_or(Ok(()), |(_, cause)| Err(Error::input(cause)))
}

/// A path's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Text with no byte-order mark and with `\n` line ends, from UTF-8, UTF-16, UTF-32 or Latin-1 as Windows has it.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String> {
    // With no mark, wide text shows by the zero bytes of its first characters, which are ASCII in every format here.
    let mut text = match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] => from_utf32(&bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] => from_utf32(&bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => from_utf16(&bytes, UTF_16LE)?,
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => from_utf16(&bytes, UTF_16BE)?,
        _ => String::from_utf8(bytes).unwrap_or_else(|error| from_latin1(error.as_bytes())),
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.len() - text.trim_end_matches('\0').len() > MOST_PADDING {
        refuse!("the file ends in a run of zero bytes, as one does whose writing or download was cut short");
    }
    text.truncate(text.trim_end_matches(['\0', '\u{1a}']).len());
    if text.contains('\r') {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    refuse_impostor(text.as_bytes())?;
    Ok(text)
}

fn from_utf16(bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
    if !bytes.len().is_multiple_of(2) {
        refuse!("the file is UTF-16 text that is cut short");
    }
    Ok(encoding.decode_without_bom_handling(bytes).0.into_owned())
}

fn from_utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> String {
    bytes.as_chunks().0.iter().map(|&four| char::from_u32(unit(four)).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Whatever is valid UTF-8 is kept as that, since files get edited in more than one program.
fn from_latin1(bytes: &[u8]) -> String {
    let pieces = bytes.utf8_chunks();
    pieces.flat_map(|it| [it.valid().into(), WINDOWS_1252.decode_without_bom_handling(it.invalid()).0]).collect()
}

/// Files joined end to end have byte-order marks in the middle.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// A number as exporters write it: perhaps with a decimal comma, a Fortran exponent or a typographic minus.
/// It may be NaN or infinite.
pub(crate) fn loose_number(word: &str) -> Option<f64> {
    let mended = || word.replace(',', ".").replace(['d', 'D'], "e").replace('\u{2212}', "-").parse().ok();
    word.parse().ok().or_else(mended).or_else(|| is_windows_nan(&word[word.find(['#', '('])?..]).then_some(f64::NAN))
}

/// Whether this is the end of what Microsoft's C library prints for a number that isn't finite, as in `1.#INF00`.
pub(crate) fn is_windows_nan(tail: &str) -> bool {
    ["#IND", "#INF", "#QNAN", "#SNAN", "(ind)", "(snan)"].iter().any(|mark| tail.starts_with(mark))
}

/// The vertex of a mesh whose coordinates are the next three words.
pub(crate) fn point<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<Vec3> {
    let mut point = Vec3::zeros();
    for axis in 0..3 {
        let Some(word) = words.next() else { refuse!("a vertex needs 3 coordinates, and this one has {axis}") };
        point[axis] = coordinate(word)?;
    }
    Ok(point)
}

fn coordinate(word: &str) -> Result<f64> {
    match loose_number(word) {
        Some(number) if number.abs() <= limits::MAGNITUDE => Ok(number),
        Some(number) if number.is_finite() => refuse!("{} is past the limit of {:e}", quoted(word), limits::MAGNITUDE),
        _ => refuse!("the coordinate {} is not a finite number", quoted(word)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "# pièce\nv 1\n";
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let marked = format!("\u{feff}{text}");
        let forms = [
            marked.clone().into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
            text.chars().map(|c| c as u8).collect(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            (text.replace('\n', "\r\r\n") + "\u{1a}").into_bytes(),
        ];
        for form in forms {
            assert_eq!(decode(form).unwrap(), text);
        }
    }

    #[test]
    fn latin_1_has_the_letters_that_windows_adds() {
        assert_eq!(decode(b"c\x9cur \x80".into()).unwrap(), "cœur €");
    }

    #[test]
    fn a_pointer_is_called_one() {
        let pointer = "\u{feff}version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
        assert!(decode(pointer.into()).unwrap_err().cause().contains("Git LFS"));
    }
}
