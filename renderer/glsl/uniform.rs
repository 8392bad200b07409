//! The parameters and maps that a file declares, and their words in the table of values.

use glam::UVec4;

use super::MARK;
use crate::shaders::NO_INDEX;
use crate::{Error, Result, TextureName, TextureUsage};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// With so many components.
    Float(usize),
    Int,
    Bool,
    /// With the usages that its texture may have. An image is baked for the first.
    Map(&'static [TextureUsage]),
    /// The runtime texture that has its name.
    Runtime,
}

pub(super) const KINDS: [(&str, Kind); 11] = [
    ("float", Kind::Float(1)),
    ("vec2", Kind::Float(2)),
    ("vec3", Kind::Float(3)),
    ("vec4", Kind::Float(4)),
    ("int", Kind::Int),
    ("bool", Kind::Bool),
    ("gw_color_map", Kind::Map(&[TextureUsage::Color])),
    ("gw_runtime_map", Kind::Runtime),
    ("gw_data_map", Kind::Map(&[TextureUsage::Data])),
    ("gw_normal_map", Kind::Map(&[TextureUsage::Normal])),
    ("gw_value_map", Kind::Map(&[TextureUsage::Mask, TextureUsage::Height, TextureUsage::Data])),
];

/// Every whole number up to this is a float too.
const LARGEST_INT: f32 = 16_777_216.0;

#[derive(Clone)]
pub struct Uniform {
    pub name: String,
    pub kind: Kind,
    pub(super) has_default: bool,
    /// The `FUNCTION_` bits of those that may read it.
    pub readers: u32,
}

impl Kind {
    pub fn is_map(self) -> bool {
        matches!(self, Self::Map(_))
    }

    pub(super) fn name(self) -> &'static str {
        KINDS.iter().find(|(_, kind)| *kind == self).map_or("", |(name, _)| name)
    }
}

impl Uniform {
    /// For one that a material leaves out. No index and no finite number has these bits.
    pub const UNSET: UVec4 = UVec4::splat(NO_INDEX);

    /// For a parameter.
    pub fn word(&self, values: &[f32]) -> Result<UVec4> {
        let (fits, wanted) = match (self.kind, values) {
            (Kind::Float(count @ 2..), _) => (values.len() == count, format!("{count} numbers")),
            (Kind::Int, [value]) => (
                value.fract() == 0.0 && value.abs() <= LARGEST_INT,
                format!("a whole number within {LARGEST_INT} of zero"),
            ),
            (Kind::Bool, [value]) => ([0.0, 1.0].contains(value), "0 or 1".into()),
            (Kind::Runtime, _) => (false, "no value, since it reads the runtime texture of its name".into()),
            _ => (values.len() == 1, "one number".into()),
        };
        match fits {
            true => Ok(UVec4::from(std::array::from_fn(|index| values.get(index).map_or(0, |it| it.to_bits())))),
            false => Err(self.refuse(format_args!("{wanted}, not {values:?}"))),
        }
    }

    /// For a map.
    pub fn check_usage(&self, usage: TextureUsage) -> Result<()> {
        match self.kind {
            Kind::Map(allowed) if !allowed.contains(&usage) => {
                let names = Vec::from_iter(allowed.iter().map(|usage| usage.name())).join(" or ");
                Err(self.refuse(format_args!("a texture whose usage is {names}, not {usage}")))
            }
            _ => Ok(()),
        }
    }

    fn refuse(&self, needs: std::fmt::Arguments) -> Error {
        Error::InvalidArgument(format!("the shader's {} '{}' needs {needs}", self.kind.name(), self.name))
    }

    /// The statement that sets it from its word.
    pub(super) fn load(&self, index: u32) -> String {
        let (name, kind, word) = (&self.name, self.kind.name(), format!("user_word({index})"));
        let default = if self.has_default { format!("{MARK}gw_default_{name}") } else { format!("{kind}(0)") };
        match self.kind {
            Kind::Map(_) => format!("{MARK}{name} = {kind}({word}.x);\n"),
            Kind::Runtime => {
                format!("{MARK}{name} = {kind}({}u);\n", name.parse().map_or(0, |it: TextureName| it.code()))
            }
            _ => format!("{MARK}{name} = {word}.x == {NO_INDEX}u ? {default} : {kind}(uintBitsToFloat({word}));\n"),
        }
    }
}
