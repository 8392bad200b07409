//! The tables of a scene file that describe the picture: `camera`, `sun`, `sky`, `render` and `streaming`.

use glam::DVec3;

use super::value::{Table, Value};
use crate::import::fault::Parsed;
use crate::{
    AntiAliasing, Camera, Crossover, MAX_PICTURE_SIDE, MAX_RUNTIME_PAGES, MAX_STILL_SIDE, PoolKind, Projection,
    Quality, RasterMode, Settings, Show, ToneMapper,
};

pub(super) fn camera(value: Value) -> Parsed<Camera> {
    let table = value.table(&["eye", "target", "fov", "ortho", "near", "on"])?;
    if let (Some(_), Some(ortho)) = (table.get("fov"), table.get("ortho")) {
        return Err(ortho.fault("a camera has either 'fov' or 'ortho', not both"));
    }
    let (eye, target) = (table.require("eye")?, table.read("target", Value::vector)?.unwrap_or(DVec3::ZERO));
    let mut camera = Camera::look_at(eye.point()?, target).map_err(|error| eye.fault(error.to_string()))?;
    let check = |camera: &Camera, entry: Value| camera.check().map_err(|error| entry.fault(error.to_string()));

    // The projection comes first, because it decides which near planes are allowed.
    let lenses = [("fov", Projection::Perspective as fn(f64) -> Projection), ("ortho", Projection::Orthographic)];
    for (key, projection) in lenses {
        let Some(entry) = table.get(key) else { continue };
        camera.projection = projection(entry.number()?);
        check(&camera, entry)?;
    }
    if let Some(entry) = table.get("near") {
        camera.near = Some(entry.number()?);
        check(&camera, entry)?;
    }
    Ok(camera)
}

pub(super) fn settings(scene: &Table) -> Parsed<Settings> {
    let mut settings = Settings::default();
    scene.read("sun", |sun| read_sun(sun, &mut settings))?;
    scene.read("sky", |sky| read_sky(sky, &mut settings))?;
    scene.read("render", |render| read_render(render, &mut settings))?;
    scene.read("streaming", |streaming| read_streaming(streaming, &mut settings))?;
    Ok(settings)
}

fn read_sun(value: Value, settings: &mut Settings) -> Parsed<()> {
    let table = value.table(&["direction", "color", "intensity", "size"])?;
    let color = table.read("color", Value::color)?.unwrap_or(settings.sun_color);
    let intensity = table.read("intensity", |entry| entry.number_if("zero or more", |number| number >= 0.0))?;
    table.apply(settings, Settings::check, |settings, entry| {
        match entry.key {
            "direction" => settings.sun_direction = entry.vector()?.as_vec3(),
            "size" => settings.sun_size = entry.number()? as f32,
            _ => settings.sun_color = color * intensity.unwrap_or(1.0) as f32,
        }
        Ok(())
    })
}

fn read_sky(value: Value, settings: &mut Settings) -> Parsed<()> {
    let table = value.table(&["intensity", "panorama", "rotation", "haze_distance"])?;
    table.apply(settings, Settings::check, |settings, entry| {
        match entry.key {
            "intensity" => settings.sky_intensity = entry.number()? as f32,
            "rotation" => settings.sky_rotation = entry.number()? as f32,
            "haze_distance" => settings.haze_distance = entry.number_if("above zero, or inf", |it| it > 0.0)? as f32,
            "panorama" => {}
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

/// The path of the sky's panorama, and where that is written, in bytes.
pub(super) fn panorama(sky: Value) -> Parsed<Option<(String, usize)>> {
    let entry = sky.entries()?.into_iter().find(|entry| entry.key == "panorama");
    entry.map(|entry| Ok((entry.path()?, entry.offset))).transpose()
}

fn read_render(value: Value, settings: &mut Settings) -> Parsed<()> {
    let keys = [
        "size",
        "error",
        "dicing_rate",
        "raster",
        "crossover",
        "occlusion",
        "list_limit",
        "show",
        "legend",
        "exposure",
        "tone_mapper",
        "unlit",
        "anisotropy",
        "mip_bias",
        "quality",
        "material_quality",
        "shadows",
        "shadow_texel",
        "ambient_occlusion",
        "aa",
        "samples",
        "render_scale",
        "dither",
        "tile",
        "point_size",
        "line_width",
        "landscape_cache",
        "runtime_pages",
        "runtime_refresh",
        "runtime_pool",
    ];
    let table = value.table(&keys)?;
    // It comes first, so that the other keys override it wherever they stand.
    if let Some(entry) = table.get("quality") {
        settings.set_quality(entry.named("quality", Quality::ALL, Quality::name)?);
    }
    // So does this, because it limits the pages that are refreshed.
    if let Some(entry) = table.get("runtime_pages") {
        settings.runtime_pages = entry.whole(1..=MAX_RUNTIME_PAGES)?;
    }
    table.apply(settings, Settings::check, |settings, entry| {
        match entry.key {
            "size" => settings.size = entry.list::<_, 2>(|side| side.whole(1..=MAX_STILL_SIDE))?.into(),
            "error" => settings.error = entry.number()? as f32,
            "dicing_rate" => settings.dicing_rate = entry.number()? as f32,
            "raster" => settings.raster = entry.named("raster mode", RasterMode::ALL, RasterMode::name)?,
            "crossover" => settings.crossover = Some(crossover(entry)?),
            "occlusion" => settings.occlusion = entry.switch()?,
            "list_limit" => settings.list_limit = entry.whole(0..=u32::MAX)?,
            "show" => settings.show = entry.named("view", Show::ALL, Show::name)?,
            "legend" => settings.legend = entry.switch()?,
            "exposure" => settings.exposure = entry.number()? as f32,
            "tone_mapper" => settings.tone_mapper = entry.named("tone mapper", ToneMapper::ALL, ToneMapper::name)?,
            "unlit" => settings.unlit = entry.switch()?,
            "anisotropy" => settings.anisotropy = entry.whole(1..=16)?,
            "mip_bias" => settings.mip_bias = entry.number()? as f32,
            "quality" | "runtime_pages" => {}
            "landscape_cache" => settings.landscape_cache = entry.switch()?,
            "runtime_refresh" => settings.runtime_refresh = entry.whole(0..=1024)?,
            "runtime_pool" => settings.runtime_pool = bytes(entry)?,
            "material_quality" => settings.material_quality = entry.named("quality", Quality::ALL, Quality::name)?,
            "shadows" => settings.shadows = entry.switch()?,
            "shadow_texel" => settings.shadow_texel = entry.number()? as f32,
            "ambient_occlusion" => settings.ambient_occlusion = entry.switch()?,
            "aa" => settings.anti_aliasing = entry.named("anti-aliasing", AntiAliasing::ALL, AntiAliasing::name)?,
            "samples" => settings.still_samples = entry.whole(1..=1024)?,
            "render_scale" => settings.render_scale = entry.number()? as f32,
            "dither" => settings.dither = entry.switch()?,
            "tile" => settings.tile_side = entry.whole(64..=MAX_PICTURE_SIDE)?,
            "point_size" => settings.point_size = entry.number()? as f32,
            "line_width" => settings.line_width = entry.number()? as f32,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

fn read_streaming(value: Value, settings: &mut Settings) -> Parsed<()> {
    let keys = ["geometry_pool", "texture_pool", "shadow_pool", "pools", "upload_budget", "prefetch", "feedback"];
    value.table(&keys)?.apply(settings, Settings::check, |settings, entry| {
        match entry.key {
            "geometry_pool" => settings.geometry_pool = Some(bytes(entry)?),
            "texture_pool" => settings.texture_pool = Some(bytes(entry)?),
            "shadow_pool" => settings.shadow_pool = Some(bytes(entry)?),
            "feedback" => settings.feedback = entry.number()? as f32,
            "pools" => settings.pools = entry.named("kind of pool", PoolKind::ALL, PoolKind::name)?,
            "upload_budget" => settings.upload_budget = bytes(entry)?,
            "prefetch" => settings.prefetch = entry.switch()?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

fn bytes(value: Value) -> Parsed<u64> {
    value.number_if("a number of MiB above zero", |mib| mib > 0.0).map(|mib| (mib * 1048576.0) as u64)
}

fn crossover(value: Value) -> Parsed<Crossover> {
    let table = value.table(&["tiled", "hardware"])?;
    let pixels = |key| table.require(key)?.number_if("zero or more pixels, or inf", |number| number >= 0.0);
    Ok(Crossover::new(pixels("tiled")? as f32, pixels("hardware")? as f32))
}
