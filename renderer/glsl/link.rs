//! Some files joined into the text that takes the place of `material/user_code.glsl` in our programs.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::{Code, FUNCTIONS, Function, MARK, compiler};
use crate::Result;
use crate::gpu::{ProgramLayout, Recompile};

/// A file's number, its code, and the `FUNCTION_` bits of those that are called.
pub type Part<'a> = (u32, &'a Code, u32);

pub struct Link {
    source: String,
    /// By the path of a stage. All its specialisations share it.
    modules: Mutex<HashMap<&'static str, Vec<u32>>>,
}

/// It starts with the first file, line for line.
pub(super) fn source(parts: &[Part]) -> String {
    let mut source =
        String::from_iter(parts.iter().map(|(number, code, _)| code.marked.replace(MARK, &format!("gw{number}_"))));
    for function @ Function { bit, name, result, takes: [_, argument] } in &FUNCTIONS {
        source += &function.signature("user_").replace("(", "(uint shader, ");
        source += " {\n";
        let returns = *result != "void";
        for (number, ..) in parts.iter().filter(|(.., functions)| functions & bit != 0) {
            let call = format!("gw{number}_{name}(point, {argument})");
            let call = if returns { format!("{argument} = {call}") } else { call };
            source += &format!("    if (shader == {number}u) gw{number}_gw_load(), {call};\n");
        }
        source += &if returns { format!("    return {argument};\n}}\n") } else { "}\n".into() };
    }
    source
}

impl Link {
    pub fn new(parts: &[Part]) -> Self {
        Self { source: source(parts), modules: Mutex::default() }
    }
}

impl Recompile for Link {
    fn recompile(&self, program: &ProgramLayout, path: &'static str) -> Result<Vec<u32>> {
        let mut modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        if !modules.contains_key(path) {
            let _span = tracing::info_span!("compile with users' shaders", path).entered();
            modules.insert(path, compiler::recompile(program, path, &self.source)?);
        }
        Ok(modules[path].clone())
    }
}
