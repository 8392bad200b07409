//! The materials of landscapes' layers and of imprints. Each is a private one that follows the user's, as `CoatRecord` has it.

use crate::scene::materials::Materials;
use crate::scene::needs::Role;
use crate::{Detail, Layer, LayerBlend, Mask, Material, MaterialId, NormalSpace, Result, Space, Triplanar, Variation};

/// What a layer or an imprint makes of a material.
#[derive(Clone, PartialEq)]
pub struct Style {
    pub source: MaterialId,
    /// The length over which a layer's maps repeat.
    pub size: Option<f32>,
    pub masks: Vec<Mask<()>>,
    pub blend_width: f32,
    pub variation: Option<Variation>,
}

struct Entry {
    style: Style,
    id: MaterialId,
    uses: u32,
}

#[derive(Default)]
pub struct Coats(Vec<Entry>);

impl Style {
    fn material(&self, materials: &Materials) -> Result<Material> {
        let source = materials.get(self.source)?;
        let own = source.triplanar.map(|own| Triplanar { space: Space::World, ..own });
        let of_layer = |size: f32| Triplanar {
            tiling: size.recip(),
            offset: own.unwrap_or_default().offset,
            ..Triplanar::default()
        };
        let masks = self.masks.iter().filter_map(|mask| mask.renamed(&mut |_| None)).collect();
        let blend = Layer {
            blend: LayerBlend::Height,
            blend_width: self.blend_width,
            ..Layer::new(Material::default(), masks)
        };
        Ok(Material {
            base_color: source.base_color,
            roughness: source.roughness,
            specular: source.specular,
            normal_scale: source.normal_scale,
            occlusion_strength: source.occlusion_strength,
            opacity: source.opacity,
            base_color_map: source.base_color_map,
            normal_map: source.normal_map.filter(|_| source.normal_space == NormalSpace::Tangent),
            occlusion_map: source.occlusion_map,
            roughness_map: source.roughness_map,
            specular_map: source.specular_map,
            height_map: source.height_map,
            triplanar: self.size.map(of_layer).or(own),
            hex_tiling: source.hex_tiling,
            // A page has no distance from the eye.
            detail: source.detail.clone().map(|detail| Detail { fade: [f32::INFINITY; 2], ..detail }),
            variation: source.variation.or(self.variation),
            layers: vec![blend],
            ..Material::default()
        })
    }
}

impl Coats {
    /// Returns the index of the private material.
    pub fn take(&mut self, style: Style, materials: &mut Materials) -> Result<u32> {
        if let Some(entry) = self.0.iter_mut().find(|entry| entry.style == style) {
            entry.uses += 1;
            return materials.index_of(entry.id);
        }
        let id = materials.add(&style.material(materials)?)?;
        materials.count_use(materials.index_of(style.source)?, Role::Followed, 1);
        materials.count_use(materials.index_of(id)?, Role::Ground, 1);
        self.0.push(Entry { style, id, uses: 1 });
        materials.index_of(id)
    }

    pub fn give_back(&mut self, index: u32, materials: &mut Materials) -> Result<()> {
        let place = self.0.iter().position(|entry| materials.index_of(entry.id).is_ok_and(|own| own == index));
        let place = place.expect("it was taken");
        self.0[place].uses -= 1;
        if self.0[place].uses > 0 {
            return Ok(());
        }
        let Entry { style, id, .. } = self.0.swap_remove(place);
        materials.count_use(materials.index_of(style.source)?, Role::Followed, -1);
        materials.count_use(index, Role::Ground, -1);
        materials.remove(id)
    }

    /// Brings each up to date, and adds the indices of those that change.
    pub fn follow(&self, materials: &mut Materials, changed: &mut Vec<u32>) -> Result<()> {
        for Entry { style, id, .. } in &self.0 {
            let material = style.material(materials)?;
            if material != *materials.get(*id)? {
                materials.set(*id, &material)?;
                changed.push(materials.index_of(*id)?);
            }
        }
        Ok(())
    }
}
