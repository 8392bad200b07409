//! What a parser reports: a place and a cause. The caller that knows the file makes it an [`Error`].

use std::fmt::Display;
use std::path::Path;

use crate::Error;

/// The result of parsing bytes whose file is not known here.
pub(super) type Parsed<T> = Result<T, Fault>;

/// The result of a step that knows only the cause of a failure, not its place.
pub(super) type Checked<T> = Result<T, String>;

/// Something wrong in a file.
#[derive(Debug)]
pub(super) struct Fault {
    place: Place,
    cause: String,
}

#[derive(Debug)]
enum Place {
    /// A byte offset in a text. Parallel parsers do not know their line, so it is counted only for the message.
    Text(usize),
    Named(String),
}

impl Fault {
    /// A fault at a place such as `header` or `accessor 3`.
    pub fn new(place: impl Display, cause: impl Into<String>) -> Self {
        Self { place: Place::Named(place.to_string()), cause: cause.into() }
    }

    /// A fault on the line that holds the byte at `offset`.
    pub fn on_line(offset: usize, cause: impl Into<String>) -> Self {
        Self { place: Place::Text(offset), cause: cause.into() }
    }

    /// The error for the file at `path`, which holds `bytes`.
    pub fn in_file(self, path: &Path, bytes: &[u8]) -> Error {
        let place = match self.place {
            Place::Text(offset) => format!("line {}", line_number(bytes, offset)),
            Place::Named(name) => name,
        };
        Error::BadFile { path: path.to_owned(), place, cause: self.cause }
    }
}

/// Counts from 1. LF, CRLF and CR each end a line.
fn line_number(bytes: &[u8], offset: usize) -> usize {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes[..offset.min(bytes.len())]);
    1 + breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}
