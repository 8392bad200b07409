//! The layers on a material, and their masks.

use glam::Vec3;

use super::error::{gw_error, gw_result};
use super::input::{Out, choice, index_of, invalid, or, sized_array};
use super::material::{gw_map, gw_material, gw_material_desc, material_of};
use super::renderer::{gw_renderer, on};
use super::runtime_textures::gw_texture_name;
use crate::{Combine, Error, Layer, LayerBlend, MAX_LAYERS, MAX_MASKS, Mask, MaskSource, Material, Result};

/// The most layers of a material, counting the material itself; and the most masks of one layer.
pub const GW_MAX_LAYERS: usize = 4;
pub const GW_MAX_MASKS: usize = 4;
const _: () = assert!(GW_MAX_LAYERS == MAX_LAYERS && GW_MAX_MASKS == MAX_MASKS);

/// How a layer covers what lies below it.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_layer_blend {
    GW_LAYER_BLEND_LERP,
    /// First where its height map is highest over that of what lies below.
    GW_LAYER_BLEND_HEIGHT,
}

/// Where a mask takes its value from.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum gw_mask_source {
    /// Its `channel` of the vertex colours, which then tint no layer.
    GW_MASK_VERTEX_COLOR,
    /// Its `map`, by the mesh's UVs.
    GW_MASK_MAP,
    /// The world's y.
    GW_MASK_HEIGHT,
    /// The cosine between the mesh's normal and its `direction`.
    GW_MASK_DIRECTION,
    /// Noise over the world from 0 to 1, by its `patch_size` and its `seed`.
    GW_MASK_NOISE,
    /// Its `runtime_texture`, which is a GW_RUNTIME_MASK. Outside that, 0.
    GW_MASK_RUNTIME,
}

use gw_mask_source::*;

const SOURCES: [gw_mask_source; 6] =
    [GW_MASK_VERTEX_COLOR, GW_MASK_MAP, GW_MASK_HEIGHT, GW_MASK_DIRECTION, GW_MASK_NOISE, GW_MASK_RUNTIME];

/// How a mask joins those before it.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_combine {
    GW_COMBINE_MULTIPLY,
    GW_COMBINE_ADD,
    GW_COMBINE_SUBTRACT,
    GW_COMBINE_MIN,
    GW_COMBINE_MAX,
}

/// A value that is 0 on one side of a threshold, and 1 on the other.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct gw_mask {
    /// A gw_mask_source and a gw_combine.
    pub source: u32,
    pub combine: u32,
    /// The source's value at which the mask is a half; 0.5 by default.
    pub threshold: f32,
    /// The range of values over which it rises; 1 by default.
    pub falloff: f32,
    pub map: gw_map,
    /// 0 is red and 3 is alpha.
    pub channel: u32,
    /// Up by default.
    pub direction: [f32; 3],
    /// 1 by default.
    pub patch_size: f32,
    pub seed: u32,
    /// Takes the threshold and the falloff as they are. A falloff of zero makes a hard edge.
    pub literal: bool,
    /// Has it fall instead.
    pub invert: bool,
    pub reserved: [u8; 6],
    pub runtime_texture: gw_texture_name,
}

/// One material on another.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_layer_desc {
    pub size: u32,
    /// Takes the amount as it is, also where it is zero, as suits a layer that only paint shows.
    pub literal: bool,
    /// It is thin, like rust, and follows the parallax below it instead of filling that relief.
    pub keeps_relief: bool,
    pub reserved: [u8; 2],
    /// It may be null. Its sides, alpha, parallax, detail and variation do not count: the lowest layer's hold for all.
    pub material: *const gw_material_desc,
    /// A gw_layer_blend.
    pub blend: u32,
    /// For a blend by height, the difference in height over which the two mix, up to 1; 0.1 by default.
    pub blend_width: f32,
    /// Multiplies the masks, up to 1; 1 by default. Paint goes over the result.
    pub amount: f32,
    /// Without any, it lies everywhere.
    pub mask_count: u32,
    pub masks: [gw_mask; GW_MAX_MASKS],
}

impl gw_mask {
    pub(super) fn of(mask: &Mask) -> Self {
        let Mask { ref source, threshold, falloff, invert, combine } = *mask;
        let combine = index_of(Combine::ALL, combine);
        let from = |source: gw_mask_source| Self {
            source: source as u32,
            combine,
            threshold,
            falloff,
            invert,
            literal: true,
            ..Self::default()
        };
        match *source {
            MaskSource::VertexColor(channel) => Self { channel, ..from(GW_MASK_VERTEX_COLOR) },
            MaskSource::Texture(map) => Self { map: gw_map::of(Some(map)), ..from(GW_MASK_MAP) },
            MaskSource::Height => from(GW_MASK_HEIGHT),
            MaskSource::Direction(direction) => Self { direction: direction.into(), ..from(GW_MASK_DIRECTION) },
            MaskSource::Noise { size: patch_size, seed } => Self { patch_size, seed, ..from(GW_MASK_NOISE) },
            MaskSource::Runtime(name) => {
                Self { runtime_texture: gw_texture_name::of(Some(name)), ..from(GW_MASK_RUNTIME) }
            }
        }
    }

    pub(super) fn mask(&self) -> Result<Mask> {
        let plain = Mask::new(match (choice(&SOURCES, self.source, "gw_mask_source")?, self.map.map()?) {
            (GW_MASK_VERTEX_COLOR, _) => MaskSource::VertexColor(self.channel),
            (GW_MASK_MAP, Some(map)) => MaskSource::Texture(map),
            (GW_MASK_MAP, None) => return invalid("a mask whose source is GW_MASK_MAP needs a texture"),
            (GW_MASK_HEIGHT, _) => MaskSource::Height,
            (GW_MASK_DIRECTION, _) => MaskSource::Direction(or(self.direction.into(), Vec3::Y, false)),
            (GW_MASK_NOISE, _) => MaskSource::Noise { size: or(self.patch_size, 1.0, false), seed: self.seed },
            (GW_MASK_RUNTIME, _) => match self.runtime_texture.name()? {
                Some(name) => MaskSource::Runtime(name),
                None => return invalid("a mask whose source is GW_MASK_RUNTIME needs the name of a runtime texture"),
            },
        });
        Ok(Mask {
            threshold: or(self.threshold, plain.threshold, self.literal),
            falloff: or(self.falloff, plain.falloff, self.literal),
            invert: self.invert,
            combine: choice(Combine::ALL, self.combine, "gw_combine")?,
            source: plain.source,
        })
    }
}

impl gw_layer_desc {
    fn layer(&self) -> Result<Layer> {
        let Some(masks) = self.masks.get(..self.mask_count as usize) else {
            return invalid(format!("a layer's masks can be at most {MAX_MASKS}, not {}", self.mask_count));
        };
        let plain: Layer = Layer::default();
        Ok(Layer {
            material: material_of(self.material, Vec::new())?,
            masks: masks.iter().map(gw_mask::mask).collect::<Result<_>>()?,
            amount: or(self.amount, plain.amount, self.literal),
            blend: choice(LayerBlend::ALL, self.blend, "gw_layer_blend")?,
            keeps_relief: self.keeps_relief,
            blend_width: or(self.blend_width, plain.blend_width, false),
        })
    }
}

/// Replaces all that lies on a material by up to three layers, from the lowest up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_layers(
    renderer: *mut gw_renderer,
    material: gw_material,
    layers: *const gw_layer_desc,
    count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        if count >= MAX_LAYERS {
            return invalid(format!(
                "a material has at most {MAX_LAYERS} layers, counting itself; {count} lie on this"
            ));
        }
        let layers = sized_array(layers, count, "layers")?.enumerate();
        let layers = layers.map(|(index, desc)| desc?.layer().map_err(|error| error.at_entry(index)));
        let changed =
            Material { layers: layers.collect::<Result<_>>()?, ..host.renderer.material(material.into())?.clone() };
        host.renderer.set_material(material.into(), &changed)
    })
}

/// How many lie on a material, which does not count itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_layer_count(
    renderer: *mut gw_renderer,
    material: gw_material,
    count: *mut u32,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let out = Out::new(count, "count")?;
        host.renderer.material(material.into()).map(|it| out.set(it.layers.len() as u32))
    })
}

/// Writes out one of those, with `literal` set. Its material goes into `layer_material`, to which `layer` then points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_layer(
    renderer: *mut gw_renderer,
    material: gw_material,
    index: u32,
    layer: *mut gw_layer_desc,
    layer_material: *mut gw_material_desc,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, size) = Out::sized(layer, "layer")?;
        let (material_out, material_size) = Out::sized(layer_material, "layer_material")?;
        let found = host.renderer.material(material.into())?.layers.get(index as usize);
        let Layer { material, masks, amount, blend, blend_width, keeps_relief } =
            found.ok_or_else(|| Error::InvalidArgument(format!("the material has no layer {index}")))?;
        material_out.set(gw_material_desc::of(material, material_size));
        out.set(gw_layer_desc {
            size,
            literal: true,
            reserved: [0; _],
            material: layer_material,
            blend: index_of(LayerBlend::ALL, *blend),
            blend_width: *blend_width,
            keeps_relief: *keeps_relief,
            amount: *amount,
            mask_count: masks.len() as u32,
            masks: std::array::from_fn(|index| masks.get(index).map(gw_mask::of).unwrap_or_default()),
        });
        Ok(())
    })
}
