//! Users' own GLSL: checks each file alone, and compiles our programs again with some of those files in them.
//!
//! A file is checked against the interface only, so it can name nothing else of ours, and a fault has its own line.
//! Its global names then get a prefix, so that any files fit into one program.

#[cfg_attr(not(feature = "shaders"), path = "no_compiler.rs")]
mod compiler;
mod link;
mod outline;
// The build's own reader, of which this needs only a part.
#[cfg(feature = "shaders")]
#[allow(dead_code)]
#[path = "../../shader_build/spirv.rs"]
mod spirv;
mod text;
mod tokens;
mod uniform;

use std::fmt::Write;

use crate::shaders::{FUNCTION_OFFSET, FUNCTION_OPACITY, FUNCTION_SURFACE};
use crate::{AlphaMode, Error, Material, Result};
pub use link::Link;
use outline::Outline;
pub use text::Includer;
use text::Text;
use tokens::Token;
pub use uniform::{Kind, Uniform};

const INTERFACE: &str = include_str!("../../shaders_glsl/material/user_interface.glsl");
/// What the marked text finds there: the keywords that our extensions add, and the table of values.
const AS_IN_OUR_PROGRAMS: &str = "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
uvec4 user_word(uint index) { return uvec4(index); }";
/// Stands where each copy of a file gets its own prefix.
const MARK: &str = "\u{1}";

/// One that a file may define.
struct Function {
    bit: u32,
    name: &'static str,
    result: &'static str,
    /// The type and the name of its second argument, after the point.
    takes: [&'static str; 2],
}

const FUNCTIONS: [Function; 3] = [
    Function { bit: FUNCTION_SURFACE, name: "surface", result: "void", takes: ["inout gw_surface", "result"] },
    Function { bit: FUNCTION_OPACITY, name: "opacity", result: "float", takes: ["float", "alpha"] },
    Function { bit: FUNCTION_OFFSET, name: "offset", result: "vec3", takes: ["vec3", "built_in"] },
];

impl Function {
    fn signature(&self, prefix: &str) -> String {
        let Self { name, result, takes: [kind, argument], .. } = self;
        format!("{result} {prefix}{name}(gw_point point, {kind} {argument})")
    }
}

/// A file that compiles.
pub struct Code {
    /// With [`MARK`] before its global names. It ends with a function that loads its uniforms.
    marked: String,
    pub uniforms: Vec<Uniform>,
    /// The `FUNCTION_` bits of those that it defines, and of those that go by the time.
    pub functions: u32,
    pub timed: u32,
    pub reads_second_uvs: bool,
}

impl Code {
    /// A fault is an [`Error::BadFile`] in `name`, or in the file that a `#line` names.
    pub fn new(name: &str, source: &str) -> Result<Self> {
        let refuse = |_: &str, _: &str| Err("only a shader that is read from a file can include others".into());
        let text = Text::new(name, &Self::expand(name, source, &refuse)?)?;
        let tokens = tokens::split(&text.code);
        let at_its_line = |(line, cause)| text.fault(Some(line), cause);
        outline::refuse_foreign_words(&tokens).map_err(at_its_line)?;
        // Vulkan has no uniforms outside blocks. Without that word, they are variables.
        let as_written = tokens::rewrite(&text.code, &tokens, |_, Token { text, .. }| match text {
            "uniform" => String::new(),
            _ => text.into(),
        });
        text.check("void main() {}", &as_written)?;

        let outline = Outline::read(&tokens).map_err(at_its_line)?;
        let (uniforms, functions) = (outline.uniforms(), outline.defined);
        if functions == 0 {
            let wanted = FUNCTIONS.map(|function| format!("'{}'", function.signature(""))).join(", ");
            return Err(text.fault(None, format!("it must define at least one of {wanted}")));
        }
        let mut marked = outline.marked(&text.code);
        marked += &format!("\nvoid {MARK}gw_load() {{\n");
        (0..).zip(&uniforms).for_each(|(index, uniform)| marked += &uniform.load(index));
        marked += "}\n";
        let (timed, reads_second_uvs) =
            (outline.functions_that_reach(&["gw_time", "gw_cycle"]), text.code.contains("second_uv"));
        let code = Self { marked, uniforms, functions, timed, reads_second_uvs };

        // What only linking finds, such as recursion, must not wait for a frame.
        let mut trial = link::source(&[(0, &code, functions)]);
        trial += "void main() {\n gw_point point;\n gw_surface result;\n";
        trial += "user_surface(0, point, result), user_opacity(0, point, 0.0), user_offset(0, point, vec3(0.0));\n}\n";
        text.check(AS_IN_OUR_PROGRAMS, &trial).map(|()| code)
    }

    /// The source after the preprocessor, with `#line`s for where each part is from.
    pub fn expand(name: &str, source: &str, include: &Includer) -> Result<String> {
        text::expand(name, source, include)
    }

    /// The uniform with this name, which must be a map or else a parameter.
    pub fn uniform(&self, name: &str, is_map: bool) -> Result<&Uniform> {
        let alike = || self.uniforms.iter().filter(|uniform| uniform.kind.is_map() == is_map);
        alike().find(|uniform| uniform.name == name).ok_or_else(|| {
            let mut cause = format!("the shader declares no {} '{name}'", if is_map { "map" } else { "parameter" });
            for (index, Uniform { name, .. }) in alike().enumerate() {
                let _ = write!(cause, "{} {name}", if index == 0 { "; it has" } else { "," });
            }
            Error::InvalidArgument(cause)
        })
    }

    /// The `FUNCTION_` bits of those that run for a material.
    pub fn functions_for<T>(&self, material: &Material<T>) -> Result<u32> {
        if self.functions & FUNCTION_OFFSET != 0 && material.offset.is_none() {
            let cause = "the shader has an offset function, so the material needs an 'offset' with its maximum";
            return Err(Error::InvalidArgument(cause.into()));
        }
        Ok(if material.alpha_mode == AlphaMode::Opaque { self.functions & !FUNCTION_OPACITY } else { self.functions })
    }
}
