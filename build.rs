//! Compiles `shaders_glsl/` and generates its Rust side, so that nothing is kept in step by hand.
//!
//! - Each `shared/*_records.glsl` gives a Rust type for each struct and a constant for each `const uint`.
//! - Each `.comp`, `.vert` and `.mesh` gives a struct with a field for every binding, push constant and
//!   specialisation constant that it uses. `#pragma fragment(FILE)` names a draw's fragment shader.
//! - A stage with `#pragma user_code` can be compiled again at run time, with `USER_CODE` defined and users' own GLSL
//!   in it. Its struct also has the bindings that it then uses, and `SOURCES` has the text of all files.

#[path = "shader_build/compile.rs"]
mod compile;
#[path = "shader_build/generate.rs"]
mod generate;
#[path = "shader_build/reflect.rs"]
mod reflect;
#[path = "shader_build/spirv.rs"]
mod spirv;
#[path = "shader_build/words.rs"]
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, process, thread};

use compile::Compiler;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() {
    println!("cargo::rerun-if-changed=shaders_glsl");
    if let Err(error) = build() {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn build() -> Result<()> {
    let output = PathBuf::from(env::var("OUT_DIR")?);
    let compiler = Compiler::new(Path::new("shaders_glsl"))?;
    let mut paths = Vec::new();
    for folder in sorted_names(compiler.root())? {
        paths.extend(sorted_names(&compiler.root().join(&folder))?.iter().map(|file| format!("{folder}/{file}")));
    }
    let (mut rust, mut sources) = (String::new(), String::new());
    for path in &paths {
        sources += &format!(
            "({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/shaders_glsl/\", {path:?}))),\n"
        );
        if path.ends_with("_records.glsl") {
            rust += &generate::records(&compiler, path)?;
        }
    }
    paths.retain(|path| [".comp", ".vert", ".mesh"].iter().any(|ending| path.ends_with(ending)));
    let mut modules: BTreeMap<&str, String> = BTreeMap::new();
    for (path, program) in paths.iter().zip(programs(&compiler, &paths, &output)?) {
        *modules.entry(path.split('/').next().unwrap_or_default()).or_default() += &program;
    }
    rust.extend(modules.iter().map(|(folder, programs)| format!("pub mod {folder} {{\n{programs}}}\n")));
    rust += &format!("#[cfg(feature = \"shaders\")]\npub static SOURCES: &[(&str, &str)] = &[\n{sources}];\n");
    Ok(fs::write(output.join("shaders.rs"), rust)?)
}

/// The Rust twin of each, compiled on as many threads as Cargo has jobs.
fn programs(compiler: &Compiler, paths: &[String], output: &Path) -> Result<Vec<String>> {
    let (jobs, twins): (usize, _) =
        (env::var("NUM_JOBS")?.parse()?, Vec::from_iter(paths.iter().map(|_| OnceLock::new())));
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some((path, twin)) = paths.iter().zip(&twins).nth(next.fetch_add(1, Ordering::Relaxed)) {
            twin.get_or_init(|| generate::program(compiler, path, output));
        }
    };
    thread::scope(|scope| (0..jobs).for_each(|_| _ = scope.spawn(work)));
    twins.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// The entries of a folder, without the hidden files that editors and file managers leave.
fn sorted_names(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}
