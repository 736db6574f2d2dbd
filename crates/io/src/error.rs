//! The one error type of everything that reads or writes files.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is the tools' [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, with the file and the line where there are any. It prints as `file:line: key: cause`.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    kind: ErrorKind,
    file: Option<PathBuf>,
    line: Option<usize>,
    /// The path to the value at fault, such as `bodies.ball.mass`, or nothing.
    key: String,
    cause: String,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a value or an argument is wrong.
    Input,
    /// The work was called off through its [`Watch`](crate::Watch).
    Cancelled,
    /// The reader of an output has gone, as `head` does when it has seen enough.
    ClosedPipe,
    /// The input was good, but the work couldn't be done: a full disk, say.
    Failure,
}

impl Error {
    /// An error with no file or line yet.
    pub fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self(Box::new(Details { kind, file: None, line: None, key: String::new(), cause: cause.to_string() }))
    }

    /// An error of the kind [`ErrorKind::Input`].
    pub fn input(cause: impl Display) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    /// An error of the kind [`ErrorKind::Failure`].
    pub fn failure(cause: impl Display) -> Self {
        Self::new(ErrorKind::Failure, cause)
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Names the line, counted from 1, unless a line or a file is named already. Line 0 means none.
    pub fn at_line(mut self, line: usize) -> Self {
        if self.0.file.is_none() && line > 0 {
            self.0.line.get_or_insert(line);
        }
        self
    }

    /// Puts `key` in front of the path to the value at fault, unless the fault is in a file that is named already.
    pub fn within(mut self, key: impl Display) -> Self {
        if self.0.file.is_none() {
            let key = printable(&key.to_string(), 200);
            self.0.key = if self.0.key.is_empty() { key } else { format!("{key}.{}", self.0.key) };
        }
        self
    }

    /// The same fault with its file and line as part of the cause, so that the file which refers to it can be named.
    pub fn nested(self) -> Self {
        Self::new(self.kind(), self)
    }

    /// The text of a warning, for a fault in `file` that is no reason to stop.
    pub fn warning(self, file: &Path) -> String {
        self.in_file(file).to_string()
    }

    /// The same fault, worded alike however its file is laid out.
    pub fn without_line(mut self) -> Self {
        self.0.line = None;
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the user can mend it by changing a file or an argument. The command exits with 2 then.
    pub fn is_bad_input(&self) -> bool {
        self.0.kind == ErrorKind::Input
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// What is wrong, without the file, the line and the key.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.line()) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        if !self.0.key.is_empty() {
            write!(f, "{}: ", self.0.key)?;
        }
        f.write_str(self.cause())
    }
}

impl std::error::Error for Error {}

/// A fault in writing. Readers word their own errors, since those are bad input.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let kind = if error.kind() == io::ErrorKind::BrokenPipe { ErrorKind::ClosedPipe } else { ErrorKind::Failure };
        Self::new(kind, format_args!("can't write: {error}"))
    }
}

impl From<carom_world::Error> for Error {
    fn from(error: carom_world::Error) -> Self {
        if matches!(error, carom_world::Error::NotFinite { .. }) { Self::failure(error) } else { Self::input(error) }
    }
}

impl From<carom_billiards::Error> for Error {
    fn from(error: carom_billiards::Error) -> Self {
        if let carom_billiards::Error::World(error) = error { error.into() } else { Self::input(error) }
    }
}

/// What was read from a file, and what was odd about the file though it could be read.
#[derive(Clone, Debug)]
pub struct Warned<T> {
    /// What was read.
    pub value: T,
    /// Each names the file, and the line where there is one.
    pub warnings: Vec<String>,
}

/// Returns an [`ErrorKind::Input`] error with a formatted cause.
#[macro_export]
macro_rules! refuse {
    ($($cause:tt)*) => { return Err($crate::Error::input(format_args!($($cause)*))) };
}

/// A user's text in quotes, short and printable enough for a message.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(text, 60))
}

fn printable(text: &str, most: usize) -> String {
    let shown = text.chars().take(most).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    shown.collect::<String>() + if text.chars().nth(most).is_some() { "..." } else { "" }
}

/// The end of a message about an unknown `word`: the nearest of the `known` ones, or else a list of them.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.to_lowercase().chars().take(60).collect();
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        let shares_stem = word.len().min(other.len()) >= 3 && (other.contains(&word) || word.contains(&other));
        strsim::normalized_damerau_levenshtein(&word, &other) + if shares_stem { 0.4 } else { 0.0 }
    };
    match known.iter().rev().map(|other| (likeness(other), other)).max_by(|a, b| a.0.total_cmp(&b.0)) {
        None => "there are none".into(),
        Some((likeness, nearest)) if likeness >= 0.5 => format!("did you mean \"{nearest}\"?"),
        Some((_, nearest)) if known.len() > 30 => format!("the nearest is \"{nearest}\""),
        Some(_) => format!("choose from {}", known.join(", ")),
    }
}

/// The meaning of `word` among `choices`, in any letter case.
pub fn choose<T: Clone>(word: &str, choices: &[(&str, T)]) -> Result<T> {
    match choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(word.trim())) {
        Some((_, meaning)) => Ok(meaning.clone()),
        None => refuse!("unknown word {}; {}", quoted(word), suggestion(word, choices.iter().map(|(known, _)| *known))),
    }
}
