//! GLSL to SPIR-V, through shaderc.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::{env, fs, process, thread};

use shaderc::{CompileOptions, EnvVersion, OptimizationLevel, ResolvedInclude, ResourceKind, ShaderKind, TargetEnv};

use crate::Result;

/// Bindings are numbered by the compiler. A fragment shader's start here, clear of the stage before it.
const FIRST_FRAGMENT_BINDING: u32 = 32;

/// Compiles files under one folder, which `#include` paths are also relative to.
pub struct Compiler {
    root: PathBuf,
    shaderc: shaderc::Compiler,
}

impl Compiler {
    pub fn new(root: &Path) -> Result<Self> {
        Ok(Self { root: root.to_owned(), shaderc: shaderc::Compiler::new()? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn read(&self, path: &str) -> Result<String> {
        fs::read_to_string(self.root.join(path)).map_err(|error| format!("{path}: {error}").into())
    }

    /// The bytes of the module that is shipped. Optimising takes most of a build script's time, and Cargo runs that anew
    /// for each set of features and each target. So they share the folder that `GRAINWORK_SHADER_CACHE` may name.
    pub fn optimised(&self, path: &str, source: &str, unoptimised: &[u32]) -> Result<Vec<u8>> {
        // The module holds the text of all that it includes, and this file holds the options.
        let key = BuildHasherDefault::<DefaultHasher>::default().hash_one((unoptimised, include_str!("compile.rs")));
        let kept =
            env::var_os("GRAINWORK_SHADER_CACHE").map(|folder| Path::new(&folder).join(format!("{key:016x}.spv")));
        if let Some(code) = kept.as_ref().and_then(|file| fs::read(file).ok()) {
            return Ok(code);
        }
        let code = Vec::from_iter(self.compile(path, source, true)?.into_iter().flat_map(u32::to_le_bytes));
        if let Some(file) = kept {
            let unfinished = file.with_extension(format!("{}-{:?}", process::id(), thread::current().id()));
            fs::create_dir_all(file.with_file_name(""))?;
            fs::write(&unfinished, &code)?;
            fs::rename(unfinished, file)?;
        }
        Ok(code)
    }

    /// Compiles `source` as the stage that the ending of `path` names. Only optimised modules are shipped,
    /// with their debug information for profilers; reflection reads the unoptimised ones.
    pub fn compile(&self, path: &str, source: &str, optimise: bool) -> Result<Vec<u32>> {
        let kind = match path.rsplit('.').next() {
            Some("vert") => ShaderKind::Vertex,
            Some("mesh") => ShaderKind::Mesh,
            Some("frag") => ShaderKind::Fragment,
            _ => ShaderKind::Compute,
        };
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
        options.set_generate_debug_info();
        options.set_warnings_as_errors();
        options.set_auto_bind_uniforms(true);
        for kind in [ResourceKind::StorageBuffer, ResourceKind::Buffer, ResourceKind::Texture] {
            options.set_binding_base_for_stage(ShaderKind::Fragment, kind, FIRST_FRAGMENT_BINDING);
        }
        options.set_optimization_level(if optimise { OptimizationLevel::Performance } else { OptimizationLevel::Zero });
        options.set_include_callback(|name, _, _, _| {
            let content = self.read(name).map_err(|error| error.to_string())?;
            Ok(ResolvedInclude { resolved_name: name.to_owned(), content })
        });
        let compiled = self.shaderc.compile_into_spirv(source, kind, path, "main", Some(&options));
        Ok(compiled.map_err(|error| format!("{path}: {error}"))?.as_binary().to_vec())
    }
}
