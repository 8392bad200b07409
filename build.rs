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

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use compile::Compiler;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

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
    let (mut rust, mut sources) = (String::new(), String::new());
    for folder in sorted_names(compiler.root())? {
        let mut programs = String::new();
        for file in sorted_names(&compiler.root().join(&folder))? {
            let path = format!("{folder}/{file}");
            sources += &format!(
                "({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/shaders_glsl/\", {path:?}))),\n"
            );
            if file.ends_with("_records.glsl") {
                rust += &generate::records(&compiler, &path)?;
            } else if [".comp", ".vert", ".mesh"].iter().any(|ending| file.ends_with(ending)) {
                programs += &generate::program(&compiler, &path, &output)?;
            }
        }
        if !programs.is_empty() {
            rust += &format!("pub mod {folder} {{\n{programs}}}\n");
        }
    }
    rust += &format!("#[cfg(feature = \"shaders\")]\npub static SOURCES: &[(&str, &str)] = &[\n{sources}];\n");
    Ok(fs::write(output.join("shaders.rs"), rust)?)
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
