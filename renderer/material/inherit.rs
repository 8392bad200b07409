//! Which of its fields a material instance has of its own, and taking the rest from its parent.

use super::Material;

/// A bit for each field of a material.
#[derive(Clone, Copy, Default)]
pub(crate) struct Overrides(u64);

macro_rules! by_field {
    ($($field:ident)*) => {
        impl Overrides {
            fn between(one: &Material, other: &Material) -> u64 {
                let Material { $($field),* } = one;
                (0..).zip([$(*$field != other.$field),*]).map(|(bit, differs)| u64::from(differs) << bit).sum()
            }

            /// `own` with every other field as `parent` has it.
            pub fn over(self, own: &Material, parent: &Material) -> Material {
                let mut sources = (0..).map(|bit: u32| if self.0 >> bit & 1 == 1 { own } else { parent });
                Material { $($field: Clone::clone(&sources.next().unwrap_or(own).$field)),* }
            }
        }
    };
}

by_field! {
    base_color metallic roughness emissive specular specular_color normal_scale occlusion_strength double_sided unlit
    alpha_mode opacity alpha_cutoff translucency base_color_map normal_map occlusion_map roughness_map metallic_map
    emissive_map specular_map specular_color_map height_map normal_space triplanar hex_tiling parallax detail variation
    layers displacement offset ground shader
}

impl Overrides {
    /// The fields in which the two differ.
    pub fn of(own: &Material, parent: &Material) -> Self {
        Self(Self::between(own, parent))
    }

    /// Once `old` is changed to `new`. A field stays the instance's own until it is changed to the parent's value.
    pub fn after(self, [old, new]: [&Material; 2], parent: &Material) -> Self {
        Self(Self::between(new, parent) | self.0 & !Self::between(new, old))
    }
}
