//! Writes the Rust twins of GLSL records and programs.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::Result;
use crate::compile::Compiler;
use crate::reflect::{Binding, Member, reflect};
use crate::spirv::Module;

/// The structs and `const uint`s of one records file. Every offset is asserted against the GLSL compiler's.
pub fn records(compiler: &Compiler, path: &str) -> Result<String> {
    let mut rust = String::new();
    // Reflection sees a struct only inside a block, so each gets one in a throwaway shader.
    let mut probe = format!("#version 460\n#include \"shared/prelude.glsl\"\n#include \"{path}\"\n");
    for line in compiler.read(path)?.lines() {
        if let Some((name, value)) = line.strip_prefix("const uint ").and_then(|rest| rest.split_once(" = ")) {
            writeln!(rust, "pub const {name}: u32 = {value}")?;
        } else if let Some(name) = line.strip_prefix("struct ").and_then(|rest| rest.strip_suffix(" {")) {
            writeln!(probe, "buffer Probe{name} {{ {name} record; }} probe{name};")?;
        }
    }
    probe += "void main() {}\n";
    for binding in reflect(&Module(compiler.compile("probe.comp", &probe, false)?))?.bindings {
        let name = &binding.name["Probe".len()..];
        let members = &binding.members[0].members;
        writeln!(rust, "#[repr(C)]\n#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]")?;
        writeln!(rust, "pub struct {name} {{")?;
        for member in members {
            writeln!(rust, "    pub {}: {},", member.name, member.rust_type)?;
        }
        writeln!(rust, "}}")?;
        for Member { name: field, offset, .. } in members {
            writeln!(rust, "const _: () = assert!(std::mem::offset_of!({name}, {field}) == {offset});")?;
        }
    }
    Ok(rust)
}

/// The pieces of one program's Rust twin, gathered stage by stage.
#[derive(Default)]
struct Program {
    /// Name and type. Stages that use the same name share the field.
    fields: Vec<(String, String)>,
    stages: String,
    bindings: String,
    statements: String,
    workgroup_size: [u32; 2],
    /// The path of the stage that can have users' code in it.
    programmable: Option<String>,
}

impl Program {
    fn add_field(&mut self, name: &str, rust_type: &str) -> bool {
        let is_new = self.fields.iter().all(|(known, _)| known != name);
        if is_new {
            self.fields.push((name.to_owned(), rust_type.to_owned()));
        }
        is_new
    }

    fn add_stage(&mut self, compiler: &Compiler, path: &str, output: &Path) -> Result<()> {
        let source = compiler.read(path)?;
        let file = format!("{}.spv", path.replace('/', "-"));
        let module = Module(compiler.compile(path, &source, false)?);
        fs::write(output.join(&file), compiler.optimised(path, &source, &module.0)?)?;
        let stage = match path.rsplit('.').next() {
            Some("vert") => "ash::vk::ShaderStageFlags::VERTEX",
            Some("mesh") => "ash::vk::ShaderStageFlags::MESH_EXT",
            Some("frag") => "ash::vk::ShaderStageFlags::FRAGMENT",
            _ => "ash::vk::ShaderStageFlags::COMPUTE",
        };
        writeln!(self.stages, "({stage}, include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{file}\"))),")?;

        let mut reflection = reflect(&module).map_err(|error| format!("{path}: {error}"))?;
        self.workgroup_size = self.workgroup_size.max(module.workgroup_size());
        reflection.bindings.retain(|binding| binding.is_used);
        if source.lines().any(|line| line == "#pragma user_code") {
            let with_code =
                Module(compiler.compile(path, &source.replacen('\n', "\n#define USER_CODE\n#line 2\n", 1), false)?);
            add_bindings(&mut reflection.bindings, reflect(&with_code)?.bindings);
            self.add_field("user_code", "u32");
            writeln!(self.statements, "arguments.user_code = self.user_code;")?;
            self.programmable = Some(path.to_owned());
        }
        for binding in &reflection.bindings {
            let (name, kind) =
                (snake_case(&binding.name), if binding.kind.ends_with("Buffer") { "Buffer" } else { "Image" });
            self.add_field(&name, &format!("crate::gpu::{kind}"));
            writeln!(self.statements, "arguments.bind(crate::gpu::Resource::{kind}(self.{name}));")?;
            writeln!(
                self.bindings,
                "crate::gpu::Binding {{ name: {:?}, number: {}, stage: {stage}, kind: crate::gpu::BindingKind::{}, reads: {}, writes: {} }},",
                binding.name, binding.number, binding.kind, binding.reads, binding.writes
            )?;
        }
        for Member { name, offset, rust_type, .. } in &reflection.push_constants {
            if self.add_field(name, rust_type) {
                writeln!(self.statements, "arguments.push_constant({offset}, &self.{name});")?;
            }
        }
        for constant in module.specializations() {
            let name = constant.name.to_lowercase();
            let (rust_type, value) = if constant.is_bool { ("bool", ".into()") } else { ("u32", "") };
            if self.add_field(&name, rust_type) {
                writeln!(self.statements, "arguments.specialize({}, self.{name}{value});", constant.id)?;
            }
        }
        Ok(())
    }
}

/// Adds those of `more` that are used and new, with numbers that are free.
fn add_bindings(bindings: &mut Vec<Binding>, more: Vec<Binding>) {
    for binding in more.into_iter().filter(|binding| binding.is_used) {
        if bindings.iter().all(|known| known.name != binding.name) {
            let number = bindings.iter().map(|known| known.number + 1).max().unwrap_or(0);
            bindings.push(Binding { number, ..binding });
        }
    }
}

/// Compiles the program whose first stage is `path` into `output`, and returns its Rust twin.
pub fn program(compiler: &Compiler, path: &str, output: &Path) -> Result<String> {
    let mut program = Program::default();
    program.add_stage(compiler, path, output)?;
    let source = compiler.read(path)?;
    if let Some(fragment) = source.lines().find_map(|line| line.strip_prefix("#pragma fragment(")?.strip_suffix(')')) {
        program.add_stage(compiler, fragment, output)?;
    }

    let Program { fields, stages, bindings, statements, workgroup_size, programmable } = program;
    let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    let name: String = stem.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let fields: String = fields.iter().map(|(name, rust_type)| format!("pub {name}: {rust_type},\n")).collect();
    Ok(format!(
        "#[derive(Clone, Copy)]\npub struct {name} {{\n{fields}}}\n\
         impl crate::gpu::Program for {name} {{\n\
         fn layout() -> &'static crate::gpu::ProgramLayout {{\n\
         static LAYOUT: crate::gpu::ProgramLayout = crate::gpu::ProgramLayout {{\n\
         name: \"{path}\",\nworkgroup_size: {workgroup_size:?},\nprogrammable: {programmable:?},\n\
         stages: &[\n{stages}],\nbindings: &[\n{bindings}],\n}};\n\
         &LAYOUT\n}}\n\
         fn write(&self, arguments: &mut crate::gpu::Arguments) {{\n{statements}}}\n}}\n"
    ))
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
