//! Finds and reads the MTL files that an OBJ names, and turns their materials into metallic-roughness ones.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};

use super::statement;
use crate::import::fault::{Checked, Parsed};
use crate::import::text::{Text, Words};
use crate::import::{self, file};
use crate::{Material, Result};

/// The materials of all of an OBJ's MTL files.
#[derive(Default)]
pub(super) struct Library {
    /// Names are compared as bytes, so their encoding does not matter.
    pub materials: HashMap<Vec<u8>, Material<usize>>,
    /// Whether a file could not be read, which explains any material that is not found.
    pub is_incomplete: bool,
    has_textures: bool,
    has_transparency: bool,
}

impl Library {
    /// Reads what each `mtllib` names. What a material leaves unsaid comes from `plain`.
    pub fn load(
        folder: &Path,
        arguments: &[&str],
        plain: &Material<usize>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut library = Self::default();
        for path in arguments.iter().flat_map(|argument| paths(folder, argument)) {
            match file::read(&path) {
                Ok(bytes) => library.parse(&bytes, plain).map_err(|fault| fault.in_file(&path, &bytes))?,
                Err(error) => {
                    library.is_incomplete = true;
                    warnings.push(format!("materials are missing, and drawn plain: {error}"));
                }
            }
        }
        warnings.extend(library.has_textures.then(|| import::TEXTURES_IGNORED.into()));
        warnings.extend(library.has_transparency.then(|| import::DRAWN_OPAQUE.into()));
        Ok(library)
    }

    fn parse(&mut self, bytes: &[u8], plain: &Material<usize>) -> Parsed<()> {
        let mut materials: Vec<(Vec<u8>, Material<usize>)> = Vec::new();
        let mut has_roughness = false;
        statement::for_each(Text::of_file(bytes)?, |keyword, mut arguments| {
            if keyword == b"newmtl" {
                materials.push((statement::name(&arguments).to_vec(), plain.clone()));
                has_roughness = false;
            }
            let Some((_, material)) = materials.last_mut() else { return Ok(()) };
            match keyword {
                b"kd" => material.base_color = color(arguments)?.min(Vec3::ONE),
                b"ke" => material.emissive = color(arguments)?,
                b"pm" => material.metallic = amount(arguments.number()?)?.min(1.0),
                b"pr" => (material.roughness, has_roughness) = (amount(arguments.number()?)?.min(1.0), true),
                // A Phong lobe of this exponent is as wide as a microfacet lobe with alpha = sqrt(2 / (Ns + 2)),
                // and perceptual roughness is the root of alpha.
                b"ns" if !has_roughness => material.roughness = (2.0 / (amount(arguments.number()?)? + 2.0)).powf(0.25),
                b"d" => self.has_transparency |= arguments.number().is_ok_and(|opacity| opacity < 1.0),
                b"bump" | b"norm" | b"disp" | [b'm', b'a', b'p', b'_', ..] => self.has_textures = true,
                _ => {}
            }
            Ok(())
        })?;
        // The first definition of a name wins.
        for (name, material) in materials {
            self.materials.entry(name).or_insert(material);
        }
        Ok(())
    }
}

fn amount(value: f64) -> Checked<f32> {
    if (value as f32).is_finite() { Ok(value.max(0.0) as f32) } else { Err(format!("{value} is not a finite amount")) }
}

fn color(arguments: Words) -> Checked<Vec3> {
    let mut values = [0.0; 4];
    let rgb = match arguments.numbers(&mut values)? {
        1 => DVec3::splat(values[0]),
        3 | 4 => DVec3::from_slice(&values),
        count => return Err(format!("a colour needs 1 or 3 numbers, not {count}")),
    };
    Ok(Vec3::new(amount(rgb.x)?, amount(rgb.y)?, amount(rgb.z)?))
}

/// The files that one `mtllib` names. Spaces part several names, but exporters also leave them inside one.
fn paths(folder: &Path, argument: &str) -> Vec<PathBuf> {
    let argument = argument.replace('"', "");
    let words = argument.split_whitespace();
    if words.clone().all(|word| word.to_ascii_lowercase().ends_with(".mtl")) {
        words.map(|word| file::find(folder, word)).collect()
    } else {
        vec![file::find(folder, &argument)]
    }
}
