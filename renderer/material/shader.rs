//! A material's own GLSL, and the values that it gives that.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Limits, Map};
use crate::{Result, TextureId};

/// The longest source of a [`Shader`], in bytes.
pub const MAX_SHADER_BYTES: usize = 1 << 20;

/// GLSL with a `surface` function, an `opacity` function, an `offset` function or several. `docs/reference/shaders.md`
/// has the interface. A renderer takes one only with the Cargo feature `shaders`.
///
/// Materials with the same source share its pipelines, whatever their parameters and maps are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shader<T = TextureId> {
    /// That of its file, for messages.
    pub name: String,
    /// The text. It cannot `#include` anything.
    pub source: String,
    /// For its uniforms, by name: a number for each component. A `bool` is 0 or 1. The others have their defaults.
    pub parameters: BTreeMap<String, Vec<f32>>,
    /// For its maps, by name. The others are white, or flat.
    pub maps: BTreeMap<String, Map<T>>,
}

impl<T> Shader<T> {
    /// One whose uniforms all have their defaults.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Self {
        Self { name: name.into(), source: source.into(), parameters: BTreeMap::new(), maps: BTreeMap::new() }
    }

    /// All that can be told without compiling it.
    pub(super) fn check(&self) -> Result<()> {
        let its = Limits("a shader's");
        if self.source.len() > MAX_SHADER_BYTES {
            let length = self.source.len();
            return its.refuse(format_args!("source can have at most {MAX_SHADER_BYTES} bytes, not {length}"));
        }
        self.parameters.iter().try_for_each(|(name, values)| its.finite(&format!("parameter '{name}'"), values))
    }

    /// The UV set that the mesh's tangents should follow, if it may read them.
    pub(super) fn tangent_set(&self) -> Option<u32> {
        ["tangent", "gw_world_normal"].iter().any(|word| self.source.contains(word)).then_some(0)
    }

    pub(super) fn renamed<U>(&self, rename: &mut dyn FnMut(&T) -> Option<U>) -> Shader<U> {
        let maps = self.maps.iter().filter_map(|(name, map)| Some((name.clone(), map.with_texture(rename)?)));
        Shader { parameters: self.parameters.clone(), maps: maps.collect(), ..Shader::new(&self.name, &self.source) }
    }
}
