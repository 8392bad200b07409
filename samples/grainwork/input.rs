//! What a command works on: a file, or a built-in scene.

use std::fmt;
use std::path::PathBuf;

use grainwork::Model;

use crate::demo::{self, Demo};
use crate::failure::{Failure, Outcome};
use crate::terminal;

/// The INPUT of a command line.
#[derive(Clone)]
pub enum Input {
    File(PathBuf),
    Demo(Demo),
}

impl Input {
    /// `demo:NAME` is a demo, and anything else a file.
    pub fn named(path: PathBuf) -> Result<Self, String> {
        match path.to_str().and_then(|text| text.strip_prefix("demo:")) {
            Some(name) => Demo::named(name).map(Self::Demo),
            None => Ok(Self::File(path)),
        }
    }

    /// Reads or generates it, and prints its warnings. `detail` is for demos, in millions of triangles.
    pub fn load(&self, detail: Option<f64>) -> Outcome<Model> {
        let model = match self {
            Self::Demo(demo) => demo.generate(detail.unwrap_or(demo::DEFAULT_DETAIL)),
            Self::File(_) if detail.is_some() => return Err(Failure::usage("--detail is for demos, not for files")),
            Self::File(path) => Model::load(path)?,
        };
        terminal::warn(&model.warnings);
        Ok(model)
    }

    /// A failure whose message names this input.
    pub fn failure(&self, cause: impl fmt::Display) -> Failure {
        Failure::Failed(format!("{self}: {cause}"))
    }
}

impl fmt::Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(formatter),
            Self::Demo(demo) => write!(formatter, "demo:{}", demo.name()),
        }
    }
}
