//! What surfaces are made of.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A glTF metallic-roughness material. Colours are linear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Material {
    /// The base colour, 0 to 1. Vertex colours multiply it.
    pub base_color: Vec3,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f32,
    /// The radiance that the surface gives off by itself.
    pub emissive: Vec3,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
}

impl Default for Material {
    /// Light grey clay, seen from both sides, because scans are often open.
    fn default() -> Self {
        Self { base_color: Vec3::splat(0.6), metallic: 0.0, roughness: 0.6, emissive: Vec3::ZERO, double_sided: true }
    }
}

impl Material {
    /// Checks that every value is in range, as adding it to a renderer does.
    pub fn check(&self) -> Result<()> {
        let within = |name: &str, values: &[f32], most: f32, range: &str| -> Result<()> {
            match values.iter().find(|value| !(0.0..=most).contains(*value)) {
                Some(value) => Err(Error::InvalidArgument(format!("a material's {name} must be {range}, not {value}"))),
                None => Ok(()),
            }
        };
        within("base colour", &self.base_color.to_array(), 1.0, "0 to 1")?;
        within("metallic factor", &[self.metallic], 1.0, "0 to 1")?;
        within("roughness", &[self.roughness], 1.0, "0 to 1")?;
        within("emissive colour", &self.emissive.to_array(), f32::MAX, "zero or more")
    }
}
