//! Converts the glTF materials that meshes use, and finds the images of their maps.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use glam::{DVec3, Vec2};

use super::accessor::Source;
use super::appearance::{self, Sampler, TextureInfo};
use super::buffers;
use super::document::Whole;
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::textures::{ImageId, Textures, alpha_of, uv_transform};
use crate::{Alpha, AlphaMode, Filter, ImageSource, Map, Material, ModelMaterial, ModelTexture, TextureUsage, Wrap};

/// Converts the materials at these indices, of which `None` is glTF's default material.
pub(super) fn convert(
    source: &Source,
    folder: &Path,
    used: &[Option<usize>],
    warnings: &mut Vec<String>,
) -> Parsed<(Vec<ModelMaterial>, Vec<ModelTexture>)> {
    let mut converter =
        Converter { source, folder, textures: Textures::default(), images: HashMap::new(), warnings: BTreeSet::new() };
    let (default, mut materials) = (appearance::Material::default(), Vec::new());
    for index in used {
        let described = index.map_or(&default, |index| &source.document.materials[index]);
        let place = index.map_or("default".into(), |index| format!("material {index}"));
        let material = converter.material(described).map_err(|cause| Fault::new(&place, cause))?;
        materials.push(ModelMaterial::new(described.name.clone().unwrap_or(place), material));
    }
    warnings.extend(converter.warnings);
    let textures = converter.textures.finish(&materials);
    Ok((materials, textures))
}

struct Converter<'a> {
    source: &'a Source<'a>,
    folder: &'a Path,
    textures: Textures,
    /// By glTF index.
    images: HashMap<usize, ImageId>,
    warnings: BTreeSet<String>,
}

impl Converter<'_> {
    fn material(&mut self, described: &appearance::Material) -> Checked<Material<usize>> {
        let (pbr, specular) = (&described.pbr_metallic_roughness, &described.extensions.specular);
        let mut material = factors(described);
        let base_color = self.map("baseColorTexture", &pbr.base_color_texture)?;
        material.base_color_map = self.texture(base_color, TextureUsage::Color, 0, alpha_of(&material));
        // The other maps of an unlit material are there for viewers that lack the extension.
        if !material.unlit {
            let rough_metal = self.map("metallicRoughnessTexture", &pbr.metallic_roughness_texture)?;
            let occlusion = self.map("occlusionTexture", &described.occlusion_texture)?;
            let normal = self.map("normalTexture", &described.normal_texture)?;
            let emissive = self.map("emissiveTexture", &described.emissive_texture)?;
            let specular_strength = self.map("specularTexture", &specular.specular_texture)?;
            let specular_color = self.map("specularColorTexture", &specular.specular_color_texture)?;
            let is_packed = occlusion.map(|map| map.texture) == rough_metal.map(|map| map.texture);

            let mut texture = |map, usage, channel| self.texture(map, usage, channel, Alpha::Ignored);
            material.normal_map = texture(normal, TextureUsage::Normal, 0);
            material.roughness_map = texture(rough_metal, TextureUsage::Data, 0);
            material.metallic_map = material.roughness_map;
            material.occlusion_map =
                texture(occlusion, if is_packed { TextureUsage::Data } else { TextureUsage::Mask }, 0);
            material.emissive_map = texture(emissive, TextureUsage::Color, 0);
            material.specular_map = texture(specular_strength, TextureUsage::Mask, 3);
            material.specular_color_map = texture(specular_color, TextureUsage::Color, 0);
        }
        material.check().map_err(|error| error.to_string())?;
        Ok(material)
    }

    /// The same map, with a texture in place of its image.
    fn texture(
        &mut self,
        map: Option<Map<ImageId>>,
        usage: TextureUsage,
        channel: u32,
        alpha: Alpha,
    ) -> Option<Map<usize>> {
        let Map { texture, uv_set, transform, wrap, magnify, minify, mips } = map?;
        let texture = self.textures.texture(texture, usage, channel, alpha);
        Some(Map { texture, uv_set, transform, wrap, magnify, minify, mips })
    }

    /// The map that a material has at `key`, unless it must be left out.
    fn map(&mut self, key: &str, info: &Option<TextureInfo>) -> Checked<Option<Map<ImageId>>> {
        info.as_ref().map_or(Ok(None), |info| self.read_map(info).map_err(|cause| format!("{key}: {cause}")))
    }

    fn read_map(&mut self, info: &TextureInfo) -> Checked<Option<Map<ImageId>>> {
        let (document, transform) = (self.source.document, &info.extensions.transform);
        let texture = info.index.pick(&document.textures, "textures")?;
        let in_texture = |cause: String| format!("texture {}: {cause}", info.index.0);
        let Whole(uv_set) = transform.tex_coord.unwrap_or(info.tex_coord);
        if uv_set > 1 {
            self.warnings.insert(format!("maps on TEXCOORD_{uv_set} are left out; only two UV sets are read"));
            return Ok(None);
        }
        let mut sources = Vec::from_iter(
            [texture.extensions.basisu.source, texture.extensions.webp.source, texture.source].into_iter().flatten(),
        );
        while sources.len() > 1 && self.is_missing(sources[0]) {
            self.warnings.insert(format!("image {} is missing, so its fallback is used", sources.remove(0).0));
        }
        let Some(&image) = sources.first() else {
            self.warnings.insert(format!("texture {} is left out: it has no image that is read", info.index.0));
            return Ok(None);
        };
        let mut map = Map::new(self.image(image).map_err(in_texture)?);
        map.uv_set = uv_set as u32;
        map.transform = uv_transform(transform.scale.unwrap_or(Vec2::ONE), transform.rotation, transform.offset);
        if let Some(index) = texture.sampler {
            let sampler = index.pick(&document.samplers, "samplers").map_err(in_texture)?;
            apply_sampler(sampler, &mut map).map_err(|cause| format!("sampler {}: {cause}", index.0))?;
        }
        Ok(Some(map))
    }

    fn is_missing(&self, image: Whole) -> bool {
        let described = self.source.document.images.get(image.0).filter(|image| image.buffer_view.is_none());
        let uri = described.and_then(|image| image.uri.as_deref());
        uri.is_some_and(|uri| buffers::data_in(uri).is_none() && !buffers::find_file(self.folder, uri).is_file())
    }

    fn image(&mut self, index: Whole) -> Checked<ImageId> {
        if let Some(&known) = self.images.get(&index.0) {
            return Ok(known);
        }
        let described = index.pick(&self.source.document.images, "images")?;
        let place = format!("image {}", index.0);
        let mut name = described.name.clone().filter(|name| !name.is_empty());
        let image = match (described.buffer_view, described.uri.as_deref().filter(|uri| !uri.is_empty())) {
            (Some(view), _) => Ok(self.source.view(view).map_err(|cause| format!("{place}: {cause}"))?.as_image()),
            (None, Some(uri)) => match buffers::embedded_data(uri) {
                Some(data) => data.map(|bytes| ImageSource::Encoded(bytes.into())),
                None => {
                    name = Some(buffers::decode_path(uri));
                    Ok(ImageSource::File(buffers::find_file(self.folder, uri)))
                }
            },
            (None, None) => Err("it has neither a URI nor a buffer view".into()),
        };
        // The bake then treats it like any other image that cannot be decoded.
        let image = image.unwrap_or_else(|cause: String| {
            self.warnings.insert(format!("{place}: {cause}"));
            ImageSource::Encoded([].into())
        });
        let id = self.textures.image(name.unwrap_or(place), vec![(None, image)]);
        self.images.insert(index.0, id);
        Ok(id)
    }
}

/// They are clamped, since exporters let them stray a little.
fn factors(described: &appearance::Material) -> Material<usize> {
    let (pbr, extensions) = (&described.pbr_metallic_roughness, &described.extensions);
    let share = |value: f64| value.clamp(0.0, 1.0) as f32;
    let amounts = |values: DVec3| values.clamp(DVec3::ZERO, DVec3::splat(f32::MAX.into())).as_vec3();
    let alpha_mode = match described.alpha_mode.as_deref() {
        None | Some("OPAQUE") => AlphaMode::Opaque,
        Some("MASK") => AlphaMode::Mask,
        Some(_) => AlphaMode::Blend,
    };
    // glTF has the other modes ignore it.
    let cutoff = described.alpha_cutoff.filter(|_| alpha_mode == AlphaMode::Mask);
    let plain = Material::default();
    Material {
        base_color: DVec3::from_slice(&pbr.base_color_factor).clamp(DVec3::ZERO, DVec3::ONE).as_vec3(),
        metallic: share(pbr.metallic_factor),
        roughness: share(pbr.roughness_factor),
        emissive: amounts(DVec3::from(described.emissive_factor) * extensions.emissive.strength.unwrap_or(1.0)),
        specular: share(extensions.specular.specular_factor.unwrap_or(1.0)),
        specular_color: amounts(extensions.specular.specular_color_factor.unwrap_or(DVec3::ONE)),
        normal_scale: described.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
        occlusion_strength: share(described.occlusion_texture.as_ref().and_then(|info| info.strength).unwrap_or(1.0)),
        double_sided: described.double_sided,
        unlit: extensions.unlit.is_some(),
        alpha_mode,
        opacity: share(pbr.base_color_factor[3]),
        alpha_cutoff: cutoff.map_or(plain.alpha_cutoff, |cutoff| cutoff.clamp(0.0, f32::MAX.into()) as f32),
        translucency: extensions.transmission.as_ref().map_or(plain.translucency, |it| share(it.factor)),
        ..plain
    }
}

/// The codes are OpenGL's.
fn apply_sampler(sampler: &Sampler, map: &mut Map<ImageId>) -> Checked<()> {
    use Filter::{Linear, Nearest};
    let wrap = |code: Option<Whole>| match code.map(|code| code.0) {
        None | Some(10497) => Ok(Wrap::Repeat),
        Some(33071) => Ok(Wrap::Clamp),
        Some(33648) => Ok(Wrap::Mirror),
        Some(code) => Err(format!("{code} is not a wrap mode")),
    };
    // A filter without mips gets them all the same, since a distant surface would otherwise need every finest page.
    let filters = |code: Option<Whole>| match code.map(|code| code.0) {
        Some(9728 | 9986) => Ok((Nearest, Linear)),
        None | Some(9729 | 9987) => Ok((Linear, Linear)),
        Some(9984) => Ok((Nearest, Nearest)),
        Some(9985) => Ok((Linear, Nearest)),
        Some(code) => Err(format!("{code} is not a filter")),
    };
    map.wrap = [wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?];
    (map.magnify, _) = filters(sampler.mag_filter)?;
    (map.minify, map.mips) = filters(sampler.min_filter)?;
    Ok(())
}
