//! A landscape's heights and weights: read, replaced, and changed with a brush.

use glam::{DVec2, UVec2};

use super::error::{gw_error, gw_result};
use super::input::{Out, invalid, or, sized};
use super::landscapes::{GW_MAX_LANDSCAPE_LAYERS, gw_landscape, raster_of};
use super::renderer::{gw_renderer, on};
use crate::{Brush, Raster, Result, Sculpt};

/// A part of a landscape's heights, or of a layer's weights. It is not empty, and all of it lies within them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_landscape_region {
    pub first_column: u32,
    pub first_row: u32,
    pub columns: u32,
    pub rows: u32,
}

/// Where an edit of a landscape acts.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_brush {
    pub size: u32,
    /// Takes the hardness and the strength as they are, also where they are zero.
    pub literal: bool,
    pub reserved: [u8; 3],
    /// The world's x and z.
    pub center: [f64; 2],
    /// It has no default.
    pub radius: f64,
    /// The share of the radius within which it has its full strength; 0.25 by default.
    pub hardness: f32,
    /// How much of the edit it makes there, up to 1; 1 by default.
    pub strength: f32,
}

/// What a landscape is like at one x and z.
#[repr(C)]
pub struct gw_landscape_point {
    pub size: u32,
    /// Whether the landscape lies under or over it. Beyond its edge, the rest is as at the edge.
    pub inside: bool,
    pub reserved: [u8; 7],
    /// The smooth one by which it is shaded.
    pub normal: [f32; 3],
    /// The world's y of its finest triangles, before displacement.
    pub height: f64,
    /// How much of the ground each layer covers, as if all were blended evenly and every runtime texture were 0.
    pub layer_shares: [f32; GW_MAX_LANDSCAPE_LAYERS],
}

impl gw_landscape_region {
    /// Its corner and its size, if it lies within a map of this size.
    fn within(self, whole: UVec2) -> Result<(UVec2, UVec2)> {
        let Self { first_column, first_row, columns, rows } = self;
        let (corner, size) = (UVec2::new(first_column, first_row), UVec2::new(columns, rows));
        if size.min_element() == 0 || corner.saturating_add(size).cmpgt(whole).any() {
            return invalid(format!(
                "a region of {columns} x {rows} from column {first_column} and row {first_row} is no part of a map of {} x {}",
                whole.x, whole.y
            ));
        }
        Ok((corner, size))
    }

    fn write_out<T: Copy>(self, map: &Raster<T>, values: *mut T, name: &str) -> Result<()> {
        let (corner, size) = self.within(map.size())?;
        let (count, place) = (size.element_product(), |index: u32| corner + UVec2::new(index % size.x, index / size.x));
        Out::array(values, count as usize, name).map(|out| out.fill((0..count).map(|index| map.get(place(index)))))
    }
}

fn brush_of(brush: *const gw_brush) -> Result<Brush> {
    let gw_brush { literal, center, radius, hardness, strength, .. } = sized(brush, "brush")?;
    let plain = Brush::new(center.into(), radius);
    Ok(Brush {
        hardness: or(hardness, plain.hardness, literal),
        strength: or(strength, plain.strength, literal),
        ..plain
    })
}

/// Writes out a part of its heights, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_landscape_heights(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    region: gw_landscape_region,
    heights: *mut f32,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        region.write_out(&host.renderer.landscape(landscape.into())?.heights, heights, "heights")
    })
}

/// Replaces them. Its geometry and its shadows follow in the next frame, and its pages there are drawn again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_landscape_heights(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    region: gw_landscape_region,
    heights: *const f32,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (corner, size) = region.within(host.renderer.landscape(landscape.into())?.heights.size())?;
        host.renderer.set_landscape_heights(landscape.into(), corner, &raster_of(heights, size, "heights")?)
    })
}

/// Writes out a part of the weights of a layer above the lowest, row by row. gw_get_landscape_layer gives their size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_landscape_weights(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    layer: u32,
    region: gw_landscape_region,
    weights: *mut u8,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        region.write_out(&host.renderer.landscape(landscape.into())?.weights_of(layer as usize)?, weights, "weights")
    })
}

/// Replaces them. The pages there are drawn again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_landscape_weights(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    layer: u32,
    region: gw_landscape_region,
    weights: *const u8,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let layer = layer as usize;
        let (corner, size) = region.within(host.renderer.landscape(landscape.into())?.weights_of(layer)?.size())?;
        host.renderer.set_landscape_weights(landscape.into(), layer, corner, &raster_of(weights, size, "weights")?)
    })
}

/// Adds `amount` to the heights under a brush. A negative one lowers them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_raise_landscape(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    brush: *const gw_brush,
    amount: f32,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| match amount.is_finite() {
        true => host.renderer.sculpt_landscape(landscape.into(), &brush_of(brush)?, Sculpt::Raise(amount)),
        false => invalid(format!("the amount must be finite, not {amount}")),
    })
}

/// Moves them to the world's y of `level`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_flatten_landscape(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    brush: *const gw_brush,
    level: f64,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| match level.is_finite() {
        true => host.renderer.sculpt_landscape(landscape.into(), &brush_of(brush)?, Sculpt::Flatten(level)),
        false => invalid(format!("the level must be finite, not {level}")),
    })
}

/// Moves a layer's weights under a brush toward `weight`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_paint_landscape(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    brush: *const gw_brush,
    layer: u32,
    weight: u8,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        host.renderer.paint_landscape(landscape.into(), &brush_of(brush)?, layer as usize, weight)
    })
}

/// For placing things, and for walking. It needs no frame, and has every edit so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_landscape_point(
    renderer: *mut gw_renderer,
    landscape: gw_landscape,
    x: f64,
    z: f64,
    point: *mut gw_landscape_point,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let ((out, size), found) = (Out::sized(point, "point")?, host.renderer.landscape(landscape.into())?);
        let at = DVec2::new(x, z);
        if !at.is_finite() {
            return invalid(format!("x and z must be finite, not {x} and {z}"));
        }
        let corner = DVec2::new(found.origin.x, found.origin.z);
        let nearest = at.clamp(corner, corner + found.size);
        out.set(gw_landscape_point {
            size,
            inside: found.contains(at),
            reserved: [0; _],
            normal: found.normal_at(nearest).into(),
            height: found.height_at(nearest),
            layer_shares: found.layer_shares(nearest),
        });
        Ok(())
    })
}
