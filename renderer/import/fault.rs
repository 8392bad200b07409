//! What a parser reports: a place and a cause. The caller that knows the file makes it an [`Error`].

use std::fmt::Display;
use std::path::Path;

use super::input::{Input, SCAN_BYTES};
use super::parts;
use crate::Error;

/// The result of parsing bytes whose file is not known here.
pub(super) type Parsed<T> = Result<T, Fault>;

/// The result of a step that knows only the cause of a failure, not its place.
pub(super) type Checked<T> = Result<T, String>;

/// Something wrong in a file.
#[derive(Debug)]
pub(super) enum Fault {
    /// At a byte offset in a text. Parallel parsers do not know their line, so it is counted only for the message.
    Text {
        offset: usize,
        cause: String,
    },
    Named {
        place: String,
        cause: String,
    },
    /// A failure that names its own file: of a read, of the scratch, or in a companion file.
    Complete(Box<Error>),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Complete(error.into())
    }
}

impl Fault {
    /// A fault at a place such as `header` or `accessor 3`.
    pub fn new(place: impl Display, cause: impl Into<String>) -> Self {
        Self::Named { place: place.to_string(), cause: cause.into() }
    }

    /// A fault on the line that holds the byte at `offset`.
    pub fn on_line(offset: usize, cause: impl Into<String>) -> Self {
        Self::Text { offset, cause: cause.into() }
    }

    /// The error for the file at `path`, which holds `bytes`.
    pub fn in_file(self, path: &Path, bytes: &[u8]) -> Error {
        self.into_error(path, |offset| Ok(line_breaks(bytes, offset)))
    }

    /// The error for the file at `path`, which `input` reads.
    pub fn in_input(self, path: &Path, input: &Input) -> Error {
        self.into_error(path, |offset| {
            // One byte more shows whether a CR at the end is half of a CRLF.
            parts::ranges(0..offset, SCAN_BYTES)
                .map(|range| Ok(line_breaks(&input.read_up_to(range.start, range.len() + 1)?, range.len())))
                .sum()
        })
    }

    fn into_error(self, path: &Path, breaks_before: impl FnOnce(usize) -> crate::Result<usize>) -> Error {
        let (place, cause) = match self {
            Self::Text { offset, cause } => match breaks_before(offset) {
                Ok(breaks) => (format!("line {}", breaks + 1), cause),
                Err(error) => return error,
            },
            Self::Named { place, cause } => (place, cause),
            Self::Complete(error) => return *error,
        };
        Error::BadFile { path: path.to_owned(), place, cause }
    }
}

/// How many lines end before `offset`. LF, CRLF and CR each end one.
fn line_breaks(bytes: &[u8], offset: usize) -> usize {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes[..offset.min(bytes.len())]);
    breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}
