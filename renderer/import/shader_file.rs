//! Reads a shader's file and those that it includes.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use super::file;
use super::scene_file::read_text;
use crate::glsl::Code;
use crate::{Error, MAX_SHADER_BYTES, Result, Shader};

pub(super) struct ShaderFile {
    /// The file's own text, or if it includes others the text after the preprocessor.
    pub source: String,
    pub code: Code,
    /// All that were read.
    pub paths: Vec<PathBuf>,
}

fn read(path: &Path) -> Result<String> {
    if file::check_is_regular(path)?.len() > MAX_SHADER_BYTES as u64 {
        let cause = format!("a shader can have at most {MAX_SHADER_BYTES} bytes");
        return Err(Error::BadFile { path: path.to_owned(), place: "whole file".into(), cause });
    }
    read_text(path)
}

impl ShaderFile {
    /// `name` starts from `folder`. Only names are kept in the source, so that a pack has no path of this machine.
    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        let paths = RefCell::new(vec![file::find(folder, name)]);
        let text = read(&paths.borrow()[0])?;
        let include = |written: &str, from: &str| {
            let beside = &from[..from.rfind('/').map_or(0, |slash| slash + 1)];
            let name = if Path::new(written).has_root() { written.to_owned() } else { format!("{beside}{written}") };
            let (path, mut paths) = (file::find(folder, &name), paths.borrow_mut());
            if paths.iter().any(|known| file::identity(known) == file::identity(&path)) {
                return Ok((name, String::new()));
            }
            let text = read(&path).map_err(|error| error.to_string())?;
            paths.push(path);
            Ok((name, text))
        };
        let in_folder = |error| match error {
            Error::BadFile { path, place, cause } => {
                Error::BadFile { path: file::find(folder, &path.to_string_lossy()), place, cause }
            }
            error => error,
        };
        let expanded = Code::expand(name, &text, &include).map_err(in_folder)?;
        let source = if expanded.contains("#line") { expanded } else { text };
        Ok(Self { code: Code::new(name, &source).map_err(in_folder)?, source, paths: paths.into_inner() })
    }
}

impl<T> Shader<T> {
    /// Reads a file, puts those that it includes into its source, and checks that it compiles.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ShaderFile::read(file::folder_of(path), &name).map(|file| Self::new(name, file.source))
    }
}
