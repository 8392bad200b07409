//! What surfaces are made of.

mod check;
mod deformation;
mod inherit;
mod layer;
mod map;
mod shader;
mod techniques;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::named_enum::named_enum;
use crate::{GroundBlend, TextureId, TextureUsage};
pub(crate) use check::Limits;
pub use deformation::{Displacement, HeightOffset, Offset, Waves, Wind};
pub(crate) use inherit::Overrides;
pub use layer::{Combine, Layer, LayerBlend, MAX_LAYERS, MAX_MASKS, Mask, MaskSource};
pub use map::{Filter, Map, Wrap};
pub use shader::{MAX_SHADER_BYTES, Shader};
pub use techniques::{ColorBlend, Detail, HexTiling, NormalBlend, Parallax, ParallaxMode, Space, Triplanar, Variation};

/// A glTF metallic-roughness material, and the techniques that build on it. Colours are linear, and each map multiplies its factor.
///
/// In a renderer, maps name their textures by handle. In a [`Model`](crate::Model) they do so by index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "T: Deserialize<'de>"))]
#[non_exhaustive]
pub struct Material<T = TextureId> {
    /// The base colour, 0 to 1. Vertex colours multiply it.
    pub base_color: Vec3,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f32,
    /// The radiance that the surface gives off by itself.
    pub emissive: Vec3,
    /// The strength of a dielectric's reflection, 0 to 1, as in `KHR_materials_specular`.
    pub specular: f32,
    /// Multiplies a dielectric's reflectance head on; zero or more.
    pub specular_color: Vec3,
    /// Scales the slopes of the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map is applied, 0 to 1.
    pub occlusion_strength: f32,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Whether the base colour is the finished colour, without light, exposure or tone mapping.
    pub unlit: bool,
    /// What alpha does, which is the opacity times that of the base colour's map and of the vertex colour.
    pub alpha_mode: AlphaMode,
    /// 0 to 1.
    pub opacity: f32,
    /// The least alpha at which a masked surface is there, and at which a blended one casts a shadow; zero or more.
    pub alpha_cutoff: f32,
    /// For a double-sided material that is masked or blended, such as a leaf: the share of the light on its far side
    /// that comes through, 0 to 1.
    pub translucency: f32,
    /// A colour texture.
    pub base_color_map: Option<Map<T>>,
    /// A normal texture, or data if its space is not the tangent one.
    pub normal_map: Option<Map<T>>,
    /// A mask, a height, or the red of data. It dims the sky's light.
    pub occlusion_map: Option<Map<T>>,
    /// A mask, a height, or the green of data.
    pub roughness_map: Option<Map<T>>,
    /// A mask, a height, or the blue of data. Where these three maps are equal, they are sampled once.
    pub metallic_map: Option<Map<T>>,
    /// A colour texture.
    pub emissive_map: Option<Map<T>>,
    /// A mask, a height, or the red of data.
    pub specular_map: Option<Map<T>>,
    /// A colour texture.
    pub specular_color_map: Option<Map<T>>,
    /// A mask, a height, or the red of data, in which white is high. Parallax, displacement and blending by height read it.
    pub height_map: Option<Map<T>>,
    /// That of the normal map.
    pub normal_space: NormalSpace,
    /// Projects the maps along three axes, in place of the mesh's UVs.
    pub triplanar: Option<Triplanar>,
    /// Hides that the maps repeat.
    pub hex_tiling: Option<HexTiling>,
    /// Makes the height map look deep. All layers move with it, or [fill it](Layer::keeps_relief).
    pub parallax: Option<Parallax>,
    /// Makes the heights of all layers real.
    pub displacement: Option<Displacement>,
    /// Moves the mesh's vertices.
    pub offset: Option<Offset<T>>,
    /// Fine maps over all layers.
    pub detail: Option<Detail<T>>,
    /// Slow changes over all layers.
    pub variation: Option<Variation>,
    /// Fades all layers into the ground.
    pub ground: Option<GroundBlend>,
    /// Its own GLSL, which starts from what all the rest gives.
    pub shader: Option<Shader<T>>,
    /// What lies on it, from the lowest up. The material itself is the first of at most [`MAX_LAYERS`].
    pub layers: Vec<Layer<T>>,
}

named_enum! {
    /// What a material's alpha does, as in glTF.
    AlphaMode {
        /// Nothing.
        Opaque = "opaque",
        /// The surface is there only where alpha reaches the cutoff.
        Mask = "mask",
        /// It is blended over what lies behind it.
        Blend = "blend",
    }
}

named_enum! {
    /// What the directions in a normal map are relative to.
    NormalSpace {
        /// The surface, with green up the image. The texture's usage is normal.
        Tangent = "tangent",
        /// The mesh, with x, y and z in red, green and blue. The texture's usage is data.
        Object = "object",
        /// The world, likewise.
        World = "world",
    }
}

impl<T> Default for Material<T> {
    /// Light grey clay, seen from both sides, because scans are often open.
    fn default() -> Self {
        Self {
            base_color: Vec3::splat(0.6),
            metallic: 0.0,
            roughness: 0.6,
            emissive: Vec3::ZERO,
            specular: 1.0,
            specular_color: Vec3::ONE,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            double_sided: true,
            unlit: false,
            alpha_mode: AlphaMode::Opaque,
            opacity: 1.0,
            alpha_cutoff: 0.5,
            translucency: 0.35,
            base_color_map: None,
            normal_map: None,
            occlusion_map: None,
            roughness_map: None,
            metallic_map: None,
            emissive_map: None,
            specular_map: None,
            specular_color_map: None,
            height_map: None,
            normal_space: NormalSpace::Tangent,
            triplanar: None,
            hex_tiling: None,
            parallax: None,
            displacement: None,
            offset: None,
            detail: None,
            variation: None,
            ground: None,
            shader: None,
            layers: Vec::new(),
        }
    }
}

/// A map's name, the usages that it takes, and the map.
type NamedMap<'a, T> = (&'static str, &'static [TextureUsage], Option<&'a Map<T>>);

const COLOR: &[TextureUsage] = &[TextureUsage::Color];
const SCALAR: &[TextureUsage] = &[TextureUsage::Data, TextureUsage::Mask, TextureUsage::Height];

impl<T> Material<T> {
    /// In the order of the shaders' `MAP_` constants.
    pub(crate) fn maps(&self) -> [NamedMap<'_, T>; 8] {
        let normal: &[TextureUsage] =
            if self.normal_space == NormalSpace::Tangent { &[TextureUsage::Normal] } else { &[TextureUsage::Data] };
        [
            ("base colour", COLOR, self.base_color_map.as_ref()),
            ("normal", normal, self.normal_map.as_ref()),
            ("occlusion", SCALAR, self.occlusion_map.as_ref()),
            ("roughness", SCALAR, self.roughness_map.as_ref()),
            ("metallic", SCALAR, self.metallic_map.as_ref()),
            ("emissive", COLOR, self.emissive_map.as_ref()),
            ("specular", SCALAR, self.specular_map.as_ref()),
            ("specular colour", COLOR, self.specular_color_map.as_ref()),
        ]
    }

    /// Those, its height and detail maps, and all that its shader and its layers sample.
    pub(crate) fn all_maps(&self) -> Vec<NamedMap<'_, T>> {
        let detail = self.detail.as_ref();
        let mut all = self.maps().to_vec();
        all.extend([
            ("height", SCALAR, self.height_map.as_ref()),
            ("offset's height", SCALAR, self.offset.as_ref().and_then(|offset| Some(&offset.height.as_ref()?.map))),
            ("detail colour", SCALAR, detail.and_then(|detail| detail.color_map.as_ref())),
            ("detail normal", &[TextureUsage::Normal], detail.and_then(|detail| detail.normal_map.as_ref())),
        ]);
        let of_shader = self.shader.iter().flat_map(|shader| shader.maps.values());
        all.extend(of_shader.map(|map| ("shader's", TextureUsage::ALL, Some(map))));
        for layer in &self.layers {
            all.extend(layer.material.all_maps());
            all.extend(layer.masks.iter().map(|mask| ("mask", SCALAR, mask.map())));
        }
        all
    }

    /// Itself, and then the materials of its layers.
    pub(crate) fn stack(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.layers.iter().map(|layer| &layer.material))
    }

    /// Whether any layer has a height map.
    pub(crate) fn has_height(&self) -> bool {
        self.stack().any(|layer| layer.height_map.is_some())
    }

    /// Whether only its height map can tilt its normal.
    pub(crate) fn has_only_height(&self) -> bool {
        self.height_map.is_some() && self.normal_map.is_none()
    }

    /// Whether it moves vertices, so that its mesh should [close its seams](crate::Mesh::closes_seams).
    pub fn deforms(&self) -> bool {
        self.displacement.is_some() || self.offset.is_some()
    }

    /// Its normal map, if that is in object or world space.
    pub(crate) fn direction_map(&self) -> Option<&Map<T>> {
        self.normal_map.as_ref().filter(|_| self.normal_space != NormalSpace::Tangent)
    }

    /// Whether its colour map, and so its alpha, does not lie by the mesh's UVs alone.
    pub(crate) fn has_projected_color(&self) -> bool {
        self.base_color_map.is_some() && (self.triplanar.is_some() || self.hex_tiling.is_some())
    }

    /// The UV set of each map that lies by the mesh's UVs.
    pub(crate) fn uv_sets(&self) -> impl Iterator<Item = u32> {
        let own = self.stack().filter(|layer| layer.triplanar.is_none());
        let own =
            own.flat_map(|layer| layer.maps().map(|(_, _, map)| map).into_iter().chain([layer.height_map.as_ref()]));
        let detail = self.detail.iter().filter(|_| self.triplanar.is_none());
        let detail = detail.flat_map(|detail| [detail.color_map.as_ref(), detail.normal_map.as_ref()]);
        let masks = self.layers.iter().flat_map(|layer| &layer.masks).map(Mask::map);
        own.chain(detail).chain(masks).flatten().map(|map| map.uv_set)
    }

    /// The UV set that the mesh's tangents should follow, if it needs any.
    pub(crate) fn tangent_set(&self) -> Option<u32> {
        let by_uvs =
            self.stack().filter(|layer| layer.triplanar.is_none() && layer.normal_space == NormalSpace::Tangent);
        let relief = self.parallax.and(self.height_map.as_ref());
        let detail = self.detail.as_ref().and_then(|detail| detail.normal_map.as_ref());
        let others = relief.or(detail).filter(|_| self.triplanar.is_none());
        let own =
            by_uvs.filter_map(|layer| layer.normal_map.as_ref().or(self.displacement.and(layer.height_map.as_ref())));
        own.chain(others).next().map(|map| map.uv_set).or_else(|| self.shader.as_ref()?.tangent_set())
    }

    /// The same material with its textures named in another way. A map for which `rename` gives `None` is left out,
    /// and so is what cannot do without it: parallax, displacement, or a mask.
    pub fn with_textures<U>(&self, mut rename: impl FnMut(&T) -> Option<U>) -> Material<U> {
        self.renamed(&mut rename)
    }

    fn renamed<U>(&self, rename: &mut dyn FnMut(&T) -> Option<U>) -> Material<U> {
        let mut renamed = |map: &Option<Map<T>>| map.as_ref()?.with_texture(rename);
        let mut new = Material {
            base_color: self.base_color,
            metallic: self.metallic,
            roughness: self.roughness,
            emissive: self.emissive,
            specular: self.specular,
            specular_color: self.specular_color,
            normal_scale: self.normal_scale,
            occlusion_strength: self.occlusion_strength,
            double_sided: self.double_sided,
            unlit: self.unlit,
            alpha_mode: self.alpha_mode,
            opacity: self.opacity,
            alpha_cutoff: self.alpha_cutoff,
            translucency: self.translucency,
            base_color_map: renamed(&self.base_color_map),
            normal_map: renamed(&self.normal_map),
            occlusion_map: renamed(&self.occlusion_map),
            roughness_map: renamed(&self.roughness_map),
            metallic_map: renamed(&self.metallic_map),
            emissive_map: renamed(&self.emissive_map),
            specular_map: renamed(&self.specular_map),
            specular_color_map: renamed(&self.specular_color_map),
            height_map: renamed(&self.height_map),
            normal_space: self.normal_space,
            triplanar: self.triplanar,
            hex_tiling: self.hex_tiling,
            parallax: self.parallax,
            displacement: self.displacement,
            offset: self.offset.as_ref().map(|offset| offset.renamed(rename)),
            variation: self.variation,
            ground: self.ground,
            shader: self.shader.as_ref().map(|shader| shader.renamed(rename)),
            detail: self.detail.as_ref().map(|detail| detail.renamed(rename)),
            layers: self.layers.iter().map(|layer| layer.renamed(rename)).collect(),
        };
        if self.height_map.is_some() && new.height_map.is_none() {
            new.parallax = None;
        }
        if self.has_height() && !new.has_height() {
            new.displacement = None;
        }
        new
    }
}
