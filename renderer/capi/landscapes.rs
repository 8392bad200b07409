//! Landscapes and their layers.

use glam::{DVec2, UVec2};

use super::deformation::gw_displacement;
use super::error::{gw_error, gw_result};
use super::input::{Out, choice, index_of, invalid, or, sized, sized_array, slice};
use super::layers::{GW_MAX_MASKS, gw_mask};
use super::material::gw_material;
use super::renderer::{gw_renderer, on};
use super::runtime_textures::{GW_MAX_RUNTIME_TEXTURES, gw_texture_name, names_in, paging_of};
use super::techniques::gw_variation;
use crate::{
    Landscape, LandscapeId, LandscapeLayer, LayerBlend, MAX_LANDSCAPE_LAYERS, MAX_LANDSCAPE_SIDE, Raster, Result,
    TextureId, UNPAINTED,
};

/// The most layers of a landscape; and the weight that leaves a layer to its masks.
pub const GW_MAX_LANDSCAPE_LAYERS: usize = 16;
pub const GW_UNPAINTED: u8 = 128;
const _: () = assert!(GW_MAX_LANDSCAPE_LAYERS == MAX_LANDSCAPE_LAYERS && GW_UNPAINTED == UNPAINTED);

/// The default comes first.
const BLENDS: [LayerBlend; 2] = [LayerBlend::Height, LayerBlend::Lerp];

/// Names a landscape of one renderer. Zero is none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_landscape {
    pub id: u64,
}

/// How a landscape's layer covers what lies below it.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_landscape_blend {
    /// First where its height map is highest over that of what lies below.
    GW_LANDSCAPE_BLEND_HEIGHT,
    GW_LANDSCAPE_BLEND_LERP,
}

/// One material of a landscape, and where it lies. The lowest lies everywhere. Any other that has neither masks nor
/// weights lies nowhere until it is painted.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_landscape_layer {
    pub size: u32,
    /// For gw_set_landscape_layers: keeps the weights of the layer that had this place, whatever `weights` is.
    pub keeps_weights: bool,
    pub reserved: [u8; 7],
    /// A gw_landscape_blend.
    pub blend: u32,
    /// Of this count its colour, normal, occlusion, roughness, specular strength and height, with their maps, and its
    /// hex tiling, detail and variation.
    pub material: gw_material,
    /// Row by row, from the landscape's first column and row to its last, in any size. GW_UNPAINTED leaves the layer to
    /// its masks, 0 wipes it off and 255 puts it on. Without masks, it rises evenly from 0 to 255. It may be null, and
    /// the layer is then unpainted, in that size if one is given.
    pub weights: *const u8,
    pub weight_columns: u32,
    pub weight_rows: u32,
    /// The length over which its maps repeat; 2 by default.
    pub repeat_length: f32,
    /// As in gw_layer_desc; 0.2 by default.
    pub blend_width: f32,
    /// What it draws into a GW_RUNTIME_MASK, 0 to 1.
    pub mask_value: f32,
    /// Its rules: by height, direction, noise or a runtime texture.
    pub mask_count: u32,
    pub masks: [gw_mask; GW_MAX_MASKS],
}

/// Ground that has one height at each x and z. It is cached in a runtime texture of its own.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_landscape_desc {
    pub size: u32,
    /// Of its heights, 2 to 16385 each. Columns run along +X, and rows along +Z.
    pub columns: u32,
    pub rows: u32,
    /// 1 to 16.
    pub layer_count: u32,
    /// Row by row, above the origin. With null, all are zero.
    pub heights: *const f32,
    /// From the lowest up.
    pub layers: *const gw_landscape_layer,
    /// Where the first of its heights would lie if it were 0.
    pub origin: [f64; 3],
    /// From its first column to its last, and from its first row to its last. It has no default.
    pub extent: [f64; 2],
    /// The width of its runtime texture's finest texels; 0.001 by default.
    pub texel: f64,
    /// As in gw_runtime_texture_desc.
    pub page_size: u32,
    pub page_border: u32,
    /// Makes the layers' heights real, along y and in the world's units.
    pub displacement: gw_displacement,
    /// For each layer whose material has none.
    pub variation: gw_variation,
    /// The name of its own runtime texture; "ground" by default.
    pub texture: gw_texture_name,
    /// The other runtime textures into which it draws, below all imprints.
    pub draws_into: [gw_texture_name; GW_MAX_RUNTIME_TEXTURES],
}

/// As in gw_landscape_desc.
#[repr(C)]
pub struct gw_landscape_info {
    pub size: u32,
    pub columns: u32,
    pub rows: u32,
    pub layer_count: u32,
    pub origin: [f64; 3],
    pub extent: [f64; 2],
    pub texel: f64,
    pub texture: gw_texture_name,
}

impl From<gw_landscape> for LandscapeId {
    fn from(landscape: gw_landscape) -> Self {
        Self::from_bits(landscape.id)
    }
}

pub(super) fn raster_of<T: Copy>(first: *const T, size: UVec2, name: &str) -> Result<Raster<T>> {
    // A size that is refused is not taken for the length of the host's memory.
    let count = if size.max_element() <= MAX_LANDSCAPE_SIDE { size.element_product() } else { 0 };
    Raster::new(size, slice(first, count as usize, name)?)
}

impl gw_landscape_layer {
    /// `before` is the layer that had its place.
    fn layer(&self, before: Option<&LandscapeLayer>) -> Result<LandscapeLayer> {
        let Some(masks) = self.masks.get(..self.mask_count as usize) else {
            return invalid(format!("a layer's masks can be at most {GW_MAX_MASKS}, not {}", self.mask_count));
        };
        let mut rules = Vec::new();
        for mask in masks {
            rules.extend(mask.mask()?.renamed(&mut |_: &TextureId| Some(())));
        }
        let plain: LandscapeLayer = LandscapeLayer::new(self.material.into(), rules);
        let size = UVec2::new(self.weight_columns, self.weight_rows);
        let weights = match (self.keeps_weights, self.weights.is_null()) {
            (true, _) => before.and_then(|layer| layer.weights.clone()),
            (_, true) if size == UVec2::ZERO => None,
            (_, true) => Some(Raster::filled(size, plain.unpainted())?),
            (_, false) => Some(raster_of(self.weights, size, "weights")?),
        };
        Ok(LandscapeLayer {
            weights,
            size: or(self.repeat_length, plain.size, false),
            blend: choice(&BLENDS, self.blend, "gw_landscape_blend")?,
            blend_width: or(self.blend_width, plain.blend_width, false),
            mask_value: self.mask_value,
            ..plain
        })
    }
}

fn layers_of(first: *const gw_landscape_layer, count: usize, before: &[LandscapeLayer]) -> Result<Vec<LandscapeLayer>> {
    if !(1..=MAX_LANDSCAPE_LAYERS).contains(&count) {
        return invalid(format!("a landscape's layers must be 1 to {MAX_LANDSCAPE_LAYERS}, not {count}"));
    }
    let layers = sized_array(first, count, "layers")?.enumerate();
    layers.map(|(index, desc)| desc?.layer(before.get(index)).map_err(|error| error.at_entry(index))).collect()
}

impl gw_landscape_desc {
    fn landscape(&self) -> Result<Landscape> {
        let layers = layers_of(self.layers, self.layer_count as usize, &[])?;
        let size = UVec2::new(self.columns, self.rows);
        let heights = match self.heights.is_null() {
            true => Raster::filled(size, 0.0)?,
            false => raster_of(self.heights, size, "heights")?,
        };
        let plain = Landscape::new(DVec2::from(self.extent), heights, layers[0].material);
        Ok(Landscape {
            origin: self.origin.into(),
            layers,
            displacement: self.displacement.displacement(),
            variation: self.variation.variation(),
            texture: self.texture.name()?.unwrap_or(plain.texture),
            texel: or(self.texel, plain.texel, false),
            paging: paging_of(self.page_size, self.page_border)?,
            draws_into: names_in(&self.draws_into)?,
            ..plain
        })
    }
}

/// Adds it with its own runtime texture. Its heights and its weights are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_add_landscape(
    renderer: *mut gw_renderer,
    desc: *const gw_landscape_desc,
    landscape: *mut gw_landscape,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let out = Out::new(landscape, "landscape")?;
        let id = host.renderer.add_landscape(&sized(desc, "desc")?.landscape()?)?;
        out.set(gw_landscape { id: id.to_bits() });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_landscape_info(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    info: *mut gw_landscape_info,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let ((out, size), found) = (Out::sized(info, "info")?, host.renderer.landscape(landscape.into())?);
        out.set(gw_landscape_info {
            size,
            columns: found.heights.size().x,
            rows: found.heights.size().y,
            layer_count: found.layers.len() as u32,
            origin: found.origin.into(),
            extent: found.size.into(),
            texel: found.texel,
            texture: gw_texture_name::of(Some(found.texture)),
        });
        Ok(())
    })
}

/// Writes out one of its layers, with `keeps_weights` set in the place of the weights. Above the lowest layer, their
/// size is the one that gw_get_landscape_weights and gw_set_landscape_weights go by.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_landscape_layer(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    index: u32,
    layer: *mut gw_landscape_layer,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let ((out, size), landscape) = (Out::sized(layer, "layer")?, host.renderer.landscape(landscape.into())?);
        let Some(found) = landscape.layers.get(index as usize) else {
            return invalid(format!("the landscape has no layer {index}"));
        };
        let weight_size = if index == 0 { UVec2::ZERO } else { landscape.weights_of(index as usize)?.size() };
        let masks = Vec::from_iter(found.masks.iter().filter_map(|mask| mask.renamed(&mut |_: &()| None::<TextureId>)));
        out.set(gw_landscape_layer {
            size,
            keeps_weights: true,
            reserved: [0; _],
            blend: index_of(&BLENDS, found.blend),
            material: found.material.into(),
            weights: std::ptr::null(),
            weight_columns: weight_size.x,
            weight_rows: weight_size.y,
            repeat_length: found.size,
            blend_width: found.blend_width,
            mask_value: found.mask_value,
            mask_count: masks.len() as u32,
            masks: std::array::from_fn(|index| masks.get(index).map(gw_mask::of).unwrap_or_default()),
        });
        Ok(())
    })
}

/// Replaces all its layers. All its pages are drawn again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_landscape_layers(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    layers: *const gw_landscape_layer,
    count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let layers = layers_of(layers, count, &host.renderer.landscape(landscape.into())?.layers)?;
        host.renderer.set_landscape_layers(landscape.into(), &layers)
    })
}

/// Removes it with its own runtime texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_remove_landscape(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| host.renderer.remove_landscape(landscape.into()))
}
