//! A material as a scene file or a folder of maps gives it, before what follows from that is worked out: the factors
//! under its maps, its alpha mode, its tiling, and which of its images share a texture.

use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3};

use super::shader_file::ShaderFile;
use super::textures::{NamedTexture, ask_for_alpha};
use crate::shaders::FUNCTION_OPACITY;
use crate::{AlphaMode, Layer, Map, Material, NormalSpace, TextureUsage};

#[derive(Clone)]
pub(super) struct Draft {
    /// Its layers are finished.
    pub material: Material<NamedTexture>,
    pub written: Written,
    pub opacity_map: Option<Map<NamedTexture>>,
    /// That of its shader.
    pub shader_file: Option<Rc<ShaderFile>>,
    /// For its own maps and its detail maps.
    pub uv_scale: Vec2,
    pub detail_scale: Vec2,
    /// As in [`Self::without_maps`].
    plain_layers: Vec<Layer<usize>>,
}

/// Which of the values were given whose defaults depend on others.
#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    pub base_color: bool,
    pub emissive: bool,
    pub metallic: bool,
    pub roughness: bool,
    pub opacity: bool,
    pub alpha_cutoff: bool,
    pub alpha_mode: Option<AlphaMode>,
}

impl Default for Draft {
    fn default() -> Self {
        Self {
            material: Material::default(),
            written: Written::default(),
            opacity_map: None,
            shader_file: None,
            uv_scale: Vec2::ONE,
            detail_scale: Vec2::ONE,
            plain_layers: Vec::new(),
        }
    }
}

impl Draft {
    /// Without what does not count in a layer, and would have images baked or cost work all the same.
    pub fn into_layer(self) -> Self {
        let written = Written { alpha_mode: Some(AlphaMode::Opaque), ..self.written };
        let material = Material {
            parallax: None,
            detail: None,
            variation: None,
            ground: None,
            displacement: None,
            offset: None,
            shader: None,
            ..self.material
        };
        Self { material, written, opacity_map: None, shader_file: None, ..self }
    }

    /// Each layer gets the material that comes with it.
    pub fn set_layers(&mut self, layers: Vec<(Layer<NamedTexture>, Self)>) {
        self.plain_layers = layers.iter().map(|(_, draft)| Layer::new(draft.without_maps(), Vec::new())).collect();
        let finish = |(layer, draft): (_, Self)| Layer { material: draft.finish(), ..layer };
        self.material.layers = layers.into_iter().map(finish).collect();
    }

    /// The factors of each layer as they were written, for the maps that turn out to be missing.
    pub fn without_maps(&self) -> Material<usize> {
        Material { layers: self.plain_layers.clone(), shader: None, ..self.material.with_textures(|_| None) }
    }

    /// The material with its maps where they will lie. That is enough to check it, and it reads no file.
    pub fn tiled(&self) -> Material<NamedTexture> {
        let mut material = self.material.clone();
        let scale = |map: &mut Option<Map<NamedTexture>>, scale: Vec2| {
            map.iter_mut().for_each(|map| map.transform *= Affine2::from_scale(scale))
        };
        for map in [
            &mut material.base_color_map,
            &mut material.normal_map,
            &mut material.occlusion_map,
            &mut material.roughness_map,
            &mut material.metallic_map,
            &mut material.emissive_map,
            &mut material.specular_map,
            &mut material.specular_color_map,
            &mut material.height_map,
        ] {
            scale(map, self.uv_scale);
        }
        for map in material.detail.iter_mut().flat_map(|detail| [&mut detail.color_map, &mut detail.normal_map]) {
            scale(map, self.uv_scale * self.detail_scale);
        }
        material
    }

    pub fn finish(&self) -> Material<NamedTexture> {
        let (mut material, written) = (self.tiled(), self.written);
        if material.base_color_map.is_some() && !written.base_color {
            material.base_color = Vec3::ONE;
        }
        if material.emissive_map.is_some() && !written.emissive {
            material.emissive = Vec3::ONE;
        }
        if material.roughness_map.is_some() && !written.roughness {
            material.roughness = 1.0;
        }
        if material.metallic_map.is_some() && !written.metallic {
            material.metallic = 1.0;
        }
        let has_function = self.shader_file.as_ref().is_some_and(|file| file.code.functions & FUNCTION_OPACITY != 0);
        material.alpha_mode = match written.alpha_mode {
            Some(mode) => mode,
            None if written.opacity => AlphaMode::Blend,
            None if written.alpha_cutoff || self.opacity_map.is_some() || has_function => AlphaMode::Mask,
            None => AlphaMode::Opaque,
        };
        if material.normal_space != NormalSpace::Tangent {
            material.normal_map.iter_mut().for_each(|map| map.texture.usage = TextureUsage::Data);
        }
        if let Some(opacity) = &self.opacity_map {
            self.pack_opacity(&mut material, &opacity.texture);
        }
        pack_surface(&mut material);
        ask_for_alpha(&mut material);
        material
    }

    /// Puts it into the base colour's alpha. Without that map, the colour is white.
    fn pack_opacity(&self, material: &mut Material<NamedTexture>, opacity: &NamedTexture) {
        let color = material.base_color_map.get_or_insert_with(|| {
            let white =
                NamedTexture { replaced: vec![(0, None), (1, None), (2, None)], ..opacity.whole(TextureUsage::Color) };
            Map { transform: Affine2::from_scale(self.uv_scale), ..Map::new(white) }
        });
        color.texture.replaced.push((3, Some(opacity.clone())));
    }
}

/// Makes occlusion, roughness and metal one texture, and so one sample, if there are several of them that lie alike.
fn pack_surface(material: &mut Material<NamedTexture>) {
    let maps = [&material.occlusion_map, &material.roughness_map, &material.metallic_map];
    let given = Vec::from_iter(maps.into_iter().flatten());
    let [first, _, ..] = given[..] else { return };
    let placement = |map: &Map<NamedTexture>| map.with_texture(&mut |_| Some(()));
    let lie_alike =
        given.iter().all(|map| placement(map) == placement(first) && map.texture.usage == TextureUsage::Mask);
    let is_one_image = given.iter().all(|map| map.texture.has_image_of(&first.texture));
    // An image that is missing would take the others with it, and tiles may not match.
    if !lie_alike || !(is_one_image || given.iter().all(|map| map.texture.is_one_readable_image())) {
        return;
    }
    let texture = NamedTexture {
        replaced: maps.iter().map(|map| map.as_ref().map(|map| map.texture.clone())).enumerate().collect(),
        is_resident: given.iter().any(|map| map.texture.is_resident),
        ..first.texture.whole(TextureUsage::Data)
    };
    let map = Some(Map { texture, ..first.clone() });
    (material.occlusion_map, material.roughness_map, material.metallic_map) = (map.clone(), map.clone(), map);
}
