//! What a command works on: a file, or a built-in scene.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use grainwork::{BakeSettings, Packed, Summary};

use crate::arguments::{BakeOptions, DrawOptions};
use crate::demo::{Demo, Tour};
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

    /// Reads or generates it and says what is in it, without baking. `detail` is for demos.
    pub fn summarize(&self, detail: Option<f64>) -> Outcome<Summary> {
        let summary = match self {
            Self::Demo(demo) => Summary::of_model(demo.generate(detail))?,
            Self::File(path) => Summary::of_file(without_detail(path, detail)?)?,
        };
        terminal::warn(&summary.model.warnings);
        Ok(summary)
    }

    /// Reads or generates it, and bakes what the cache lacks under a progress bar. `watcher` hears the same.
    pub fn pack(
        &self,
        options: &BakeOptions,
        settings: &BakeSettings,
        watcher: &(dyn Fn(u64, u64) + Sync),
    ) -> Outcome<Packed> {
        let bar = OnceLock::new();
        let progress = |done: u64, total: u64| {
            bar.get_or_init(|| terminal::baking_bar(total)).set_position(done);
            watcher(done, total);
        };
        let packed = match self {
            Self::Demo(demo) => {
                let packed =
                    options.packer()?.pack_model(&self.to_string(), demo.generate(options.detail), settings, progress);
                packed.and_then(|mut packed| demo.add_textures(&mut packed.pack.model, settings).map(|()| packed))
            }
            Self::File(path) => options.packer()?.pack_file(without_detail(path, options.detail)?, settings, progress),
        };
        bar.get().inspect(|bar| bar.finish_and_clear());
        Ok(packed.inspect(|packed| terminal::warn(&packed.pack.model.warnings))?)
    }

    /// The options' own, with the detail that suits their device unless they name one.
    pub fn baking_for(&self, options: &DrawOptions) -> BakeOptions {
        let mut baking = options.baking.clone();
        if let (Self::Demo(demo), None) = (self, baking.detail) {
            baking.detail = demo.detail_on(options.device.as_deref());
        }
        baking
    }

    /// Without its folder.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => terminal::printable(path.file_name().unwrap_or_default().display()),
            Self::Demo(demo) => demo.name().to_owned(),
        }
    }

    pub fn tour(&self) -> Option<Tour> {
        if let Self::Demo(demo) = self { demo.tour() } else { None }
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

fn without_detail(path: &Path, detail: Option<f64>) -> Outcome<&Path> {
    detail.map_or(Ok(path), |_| Err(Failure::usage("--detail is for demos, not for files")))
}
