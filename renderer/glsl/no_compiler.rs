//! What stands for `compiler.rs` in a build without shaderc.

use super::Includer;
use crate::gpu::ProgramLayout;
use crate::{Error, Result};

fn lacking<T>(name: &str) -> Result<T> {
    Err(Error::Unsupported(format!(
        "{name}: this Grainwork was built without the feature 'shaders', which compiles GLSL"
    )))
}

pub fn preprocess(name: &str, _: &str, _: &Includer) -> Result<std::result::Result<String, String>> {
    lacking(name)
}

pub fn check(name: &str, _: &str) -> Result<std::result::Result<(), String>> {
    lacking(name)
}

pub fn recompile(_: &ProgramLayout, path: &str, _: &str) -> Result<Vec<u32>> {
    lacking(path)
}
