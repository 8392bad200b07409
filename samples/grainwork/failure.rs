//! Why a command stopped, and the exit status that says so.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::terminal;

/// The result of anything in the command that can fail.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command stopped early.
#[derive(Debug)]
pub enum Failure {
    /// The command line is wrong. Exit status 2.
    Usage(String),
    /// The input is bad, or the work failed. Exit status 1.
    Failed(String),
    /// The same, where mending this file would help.
    BadFile(PathBuf, String),
    /// Whoever read standard output has all it wants, as `head` does. Exit status 0.
    ClosedPipe,
}

impl Failure {
    /// Wrong usage.
    pub fn usage(cause: impl Display) -> Self {
        Self::Usage(cause.to_string())
    }

    /// A failure to do with one file.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Failed(format!("{}: {cause}", path.display()))
    }

    /// Tells the user, and returns the exit status.
    pub fn report(self) -> ExitCode {
        let status = match self {
            Self::Usage(_) => 2,
            Self::Failed(_) | Self::BadFile(..) => 1,
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        terminal::note(format_args!("error: {}", self.message()));
        ExitCode::from(status)
    }

    pub fn message(&self) -> &str {
        match self {
            Self::Usage(message) | Self::Failed(message) | Self::BadFile(_, message) => message,
            Self::ClosedPipe => "standard output is closed",
        }
    }
}

impl From<grainwork::Error> for Failure {
    fn from(error: grainwork::Error) -> Self {
        match &error {
            grainwork::Error::BadFile { path, .. } => Self::BadFile(path.clone(), error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}
