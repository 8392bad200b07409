//! The calls into shaderc.

use std::sync::LazyLock;

use ash::vk::ShaderStageFlags;
use shaderc::{CompileOptions, Compiler, EnvVersion, GlslProfile, ResolvedInclude, ShaderKind, TargetEnv};

use super::Includer;
use super::spirv::Module;
use crate::gpu::ProgramLayout;
use crate::shaders::SOURCES;
use crate::{Error, Result};

/// A fault is the compiler's log.
type Logged<T> = std::result::Result<T, String>;

const USER_CODE: &str = "material/user_code.glsl";

/// While one lives, glslang keeps its tables of built-in names, which take longer to make than a file to check.
static COMPILER: LazyLock<shaderc::Result<Compiler>> = LazyLock::new(Compiler::new);

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("the shader compiler failed: {cause}"))
}

fn run<T>(
    include: &Includer,
    step: impl FnOnce(&Compiler, &mut CompileOptions) -> shaderc::Result<T>,
) -> Result<Logged<T>> {
    let (compiler, mut options) = (COMPILER.as_ref().map_err(failed)?, CompileOptions::new().map_err(failed)?);
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
    options.set_forced_version_profile(460, GlslProfile::None);
    options.set_suppress_warnings();
    options.set_include_callback(|path, _, from, _| match include(path, from) {
        Ok((resolved_name, content)) => Ok(ResolvedInclude { resolved_name, content }),
        Err(cause) => Err(cause.replace('\0', "?")),
    });
    match step(compiler, &mut options) {
        Ok(result) => Ok(Ok(result)),
        Err(shaderc::Error::CompilationError(_, log)) => Ok(Err(log)),
        Err(error) => Err(failed(error)),
    }
}

pub fn preprocess(name: &str, source: &str, include: &Includer) -> Result<Logged<String>> {
    run(include, |compiler, options| Ok(compiler.preprocess(source, name, "main", Some(options))?.as_text()))
}

/// As a vertex shader, which has nothing that another stage lacks.
pub fn check(name: &str, source: &str) -> Result<Logged<()>> {
    run(&|_, _| Err(String::new()), |compiler, options| {
        compiler.compile_into_spirv(source, ShaderKind::Vertex, name, "main", Some(options)).map(drop)
    })
}

/// It is not optimised. That would take a hundred times as long, and the driver does it anyway.
pub fn recompile(program: &ProgramLayout, path: &str, user_code: &str) -> Result<Vec<u32>> {
    let text_of = |path: &str| SOURCES.iter().find(|(known, _)| *known == path).map_or("", |(_, text)| *text);
    let include =
        |path: &str, _: &str| Ok((path.into(), if path == USER_CODE { user_code } else { text_of(path) }.into()));
    let (stage, _) = program.stages[program.stages.len() - 1];
    let kind = if stage == ShaderStageFlags::FRAGMENT { ShaderKind::Fragment } else { ShaderKind::Compute };
    let compiled = run(&include, |compiler, options| {
        options.add_macro_definition("USER_CODE", None);
        options.set_generate_debug_info();
        options.set_auto_bind_uniforms(true);
        Ok(compiler.compile_into_spirv(text_of(path), kind, path, "main", Some(options))?.as_binary().to_vec())
    })?;
    // The compiler has numbered the bindings in its own way.
    let mut module = Module(compiled.map_err(failed)?);
    for (name, word) in module.used_bindings() {
        let binding = program.bindings.iter().find(|binding| binding.stage == stage && binding.name == name);
        module.0[word] = binding.ok_or_else(|| failed(format!("{path} does not bind {name}")))?.number;
    }
    Ok(module.0)
}
