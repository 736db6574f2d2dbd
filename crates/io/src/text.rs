//! Reading files, and text as editors and spreadsheets save it.

use crate::{Error, Result, limits, memory, refuse};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::string::FromUtf8Error;

/// How files begin that are often given in place of the real one.
const IMPOSTORS: [(&[u8], &str); 7] = [
    (b"version https://git-lfs", "this is a Git LFS pointer, not the file itself; fetch it with `git lfs pull`"),
    (b"\x1f\x8b\x08", "this is a gzip archive; unpack it first"),
    (ZIP, "this is a zip archive, a workbook or a 3MF; unpack an archive, save a workbook as CSV, or name a 3MF .3mf"),
    (b"ISO-10303-21;", CAD_MODEL),
    (b"\xd0\xcf\x11\xe0", "this is an office document; save it as plain text"),
    (b"{\\rtf", "this is rich text; save it as plain text"),
    (b"<!doctype html", "this is a web page; download the raw file"),
];

const ZIP: &[u8] = b"PK\x03\x04";

/// What to say of a STEP file and its like.
pub const CAD_MODEL: &str =
    "this is a CAD model, as a STEP file is, and has no triangles; export a mesh from it, such as STL or 3MF";

/// What to say of a Windows path in a scene.
pub const BACKSLASH: &str = "within double quotes a backslash begins an escape, so write paths with /";

/// A few zero bytes at the end of a text are padding. More are space that was set aside for it and never filled.
const MOST_PADDING: usize = 1024;

/// Reads a file and parses its bytes. Any error names the file.
pub fn parse_file<T>(path: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    read_bytes(path).and_then(parse).map_err(|error| error.in_file(path))
}

/// The bytes of a file that isn't empty, too large or an impostor.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Error::input(format_args!("there is no such file{}", why_missing(path))),
        // Windows says only that access is denied.
        _ if path.is_dir() => Error::input("this is a folder, not a file"),
        io::ErrorKind::OutOfMemory => Error::failure("there isn't the memory to hold it all"),
        _ => Error::input(format_args!("can't read: {error}")),
    };
    let mut bytes = Vec::new();
    // Opening this name anew would fail for a socket, and go back to the start of a file.
    let source: Box<dyn Read> = if path == "/dev/stdin" {
        Box::new(io::stdin())
    } else {
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        limits::FILE_BYTES.check(length)?;
        bytes.try_reserve_exact(length as usize)?;
        Box::new(file)
    };
    source.take(limits::FILE_BYTES.most + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    limits::FILE_BYTES.check(bytes.len())?;
    if !(extension(path) == "3mf" && bytes.starts_with(ZIP)) {
        refuse_impostor(&bytes)?;
    }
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
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Text with no byte-order mark and with `\n` line ends, from UTF-8, UTF-16, UTF-32 or Latin-1 as Windows has it.
pub fn decode(bytes: Vec<u8>) -> Result<String> {
    let mut text = match String::from_utf8(bytes) {
        Ok(text) if !text.bytes().take(2).any(|byte| byte == 0) => text,
        other => transcode(&other.map_or_else(FromUtf8Error::into_bytes, String::into_bytes))?,
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.len() - text.trim_end_matches('\0').len() > MOST_PADDING {
        refuse!("the file ends in a run of zero bytes, as one does whose writing or download was cut short");
    }
    text.truncate(text.trim_end_matches(['\0', '\u{1a}']).len());
    for line_end in ["\r\r\n", "\r\n", "\r"] {
        if text.contains(line_end) {
            memory::check(text.len(), 2, "to change its line ends")?;
            text = text.replace(line_end, "\n");
        }
    }
    refuse_impostor(text.as_bytes())?;
    Ok(text)
}

/// Text that isn't plain UTF-8. Without a byte-order mark, UTF-16 shows by the zero bytes of its first characters,
/// which are ASCII in every format here.
fn transcode(bytes: &[u8]) -> Result<String> {
    memory::check(bytes.len(), 3, "to decode it")?;
    let decoded = |encoding: &'static Encoding, bytes| encoding.decode_without_bom_handling(bytes).0;
    // `encoding_rs` has no UTF-32.
    let utf32 = |unit: fn([u8; 4]) -> u32| {
        bytes.as_chunks().0.iter().map(move |&four| char::from_u32(unit(four)).unwrap_or(char::REPLACEMENT_CHARACTER))
    };
    let utf16 = match bytes {
        [0xff, 0xfe, 0, 0, ..] => return Ok(utf32(u32::from_le_bytes).collect()),
        [0, 0, 0xfe, 0xff, ..] => return Ok(utf32(u32::from_be_bytes).collect()),
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        // Whatever is valid UTF-8 is kept as that, since files get edited in more than one program.
        _ => {
            return Ok(bytes
                .utf8_chunks()
                .flat_map(|it| [it.valid().into(), decoded(WINDOWS_1252, it.invalid())])
                .collect());
        }
    };
    if !bytes.len().is_multiple_of(2) {
        refuse!("the file is UTF-16 text that is cut short");
    }
    Ok(decoded(utf16, bytes).into_owned())
}

/// Files joined end to end have byte-order marks in the middle.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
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
