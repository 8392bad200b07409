//! Baking a normal map from a detailed mesh. The runtime-only library lacks this function.

use std::ffi::c_char;

use glam::UVec2;

use super::error::{call, gw_error, gw_log, gw_result};
use super::input::{Out, choice, invalid, or, sized, text};
use crate::{Model, NormalBakeSettings, NormalSpace};

/// What is zero has its default. docs/reference/normal-baking.md explains each.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_normal_bake_desc {
    pub size: u32,
    /// A gw_normal_space.
    pub space: u32,
    /// Model or scene files. The cage may be null.
    pub high_path: *const c_char,
    pub low_path: *const c_char,
    pub cage_path: *const c_char,
    /// Of the maps, in texels. They have no default.
    pub width: u32,
    pub height: u32,
    /// By default it is measured.
    pub distance: f64,
    pub supersampling: u32,
    pub padding: u32,
    pub no_padding: bool,
    /// Takes the low mesh's second UV set. By default it is the one that its tangents follow, or else the first.
    pub second_uv_set: bool,
    pub log: gw_log,
}

/// What a bake of normals found.
#[repr(C)]
pub struct gw_normal_bake_info {
    pub size: u32,
    pub reserved: u32,
    pub rays: u64,
    pub missed_rays: u64,
    /// Those whose place on the map several triangles share.
    pub shared_rays: u64,
    pub distance: f64,
    /// The high mesh lies (height / 65535 - height_middle) * height_range outside the low one.
    pub height_range: f64,
    pub height_middle: f64,
    /// The range as a share of the map's width on the mesh.
    pub parallax_scale: f64,
}

/// Bakes maps for a simple mesh from a detailed one, on all cores. For each texel, row by row from the top, `rgba8`
/// takes four bytes of a normal and `heights` one value. `heights` and `info` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_bake_normals(
    desc: *const gw_normal_bake_desc,
    rgba8: *mut u8,
    heights: *mut u16,
    info: *mut gw_normal_bake_info,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (desc, plain) = (sized(desc, "desc")?, NormalBakeSettings::default());
        let settings = NormalBakeSettings {
            size: UVec2::new(desc.width, desc.height),
            supersampling: or(desc.supersampling, plain.supersampling, false),
            padding: if desc.no_padding { 0 } else { or(desc.padding, plain.padding, false) },
            distance: (desc.distance != 0.0).then_some(desc.distance),
            space: choice(NormalSpace::ALL, desc.space, "gw_normal_space")?,
            uv_set: desc.second_uv_set.then_some(1),
        };
        settings.check()?;
        let count = settings.size.element_product() as usize;
        let normals = Out::array(rgba8.cast::<[u8; 4]>(), count, "rgba8")?;
        let heights = (!heights.is_null()).then(|| Out::array(heights, count, "heights")).transpose()?;
        let info = (!info.is_null()).then(|| Out::sized(info, "info")).transpose()?;
        let (Some(high), Some(low)) = (text(desc.high_path, "high_path")?, text(desc.low_path, "low_path")?) else {
            return invalid("high_path or low_path is null");
        };
        let load = |path: &str| {
            Model::load(path).inspect(|model| model.warnings.iter().for_each(|warning| desc.log.send(warning)))
        };
        let (low, cage) = (load(low)?, text(desc.cage_path, "cage_path")?.map(load).transpose()?);
        let baked = crate::bake_normals(&load(high)?, &low, cage.as_ref(), &settings, |_| {})?;
        baked.warnings.iter().for_each(|warning| desc.log.send(warning));
        if let Some((info, size)) = info {
            info.set(gw_normal_bake_info {
                size,
                reserved: 0,
                rays: baked.rays,
                missed_rays: baked.missed_rays,
                shared_rays: baked.shared_rays,
                distance: baked.distance,
                height_range: baked.height_range,
                height_middle: baked.height_middle,
                parallax_scale: baked.parallax_scale,
            });
        }
        if let Some(heights) = heights {
            heights.fill(baked.heights);
        }
        normals.fill(baked.normals);
        Ok(())
    })
}
