//! The overlay's controls for every setting.

use std::fmt::Display;
use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{ComboBox, DragValue, Grid, Slider, SliderClamping, Ui};
use grainwork::glam::Vec3;
use grainwork::{
    AntiAliasing, Camera, DeviceInfo, PoolKind, Projection, Quality, RasterMode, Settings, Show, Stats, ToneMapper,
};

/// In pixels. The controls stop short of zero, which on a field of billions of triangles would stall the window.
pub const ERRORS: RangeInclusive<f32> = 1.0 / 16.0..=256.0;

pub fn raster_modes(device: &DeviceInfo) -> Vec<RasterMode> {
    RasterMode::ALL.iter().copied().filter(|mode| *mode != RasterMode::Mesh || device.mesh_shaders).collect()
}

/// Views other than `lit` come with their legend.
pub fn set_show(settings: &mut Settings, show: Show) {
    (settings.show, settings.legend) = (show, show != Show::Lit);
}

pub fn row<T>(ui: &mut Ui, name: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
    ui.weak(name);
    let result = ui.horizontal(control).inner;
    ui.end_row();
    result
}

/// Returns whether it has changed.
fn choice<T: Copy + PartialEq + Display>(ui: &mut Ui, name: &str, value: &mut T, all: &[T]) -> bool {
    let before = *value;
    row(ui, name, |ui| {
        ComboBox::from_id_salt(name).height(480.0).selected_text(before.to_string()).show_ui(ui, |ui| {
            all.iter().for_each(|&option| drop(ui.selectable_value(value, option, option.to_string())));
        })
    });
    *value != before
}

/// The same. A value that came from elsewhere is left as it is, also outside the range.
pub fn slider<T: Numeric>(ui: &mut Ui, name: &str, value: &mut T, range: RangeInclusive<T>) -> bool {
    let is_wide = range.start().to_f64() > 0.0 && range.end().to_f64() > 200.0 * range.start().to_f64();
    row(ui, name, |ui| ui.add(Slider::new(value, range).logarithmic(is_wide).clamping(SliderClamping::Edits)).changed())
}

/// Returns a budget that the user has set.
fn mebibytes(ui: &mut Ui, name: &str, bytes: u64) -> Option<u64> {
    let mut value = bytes.div_ceil(1 << 20);
    let control = DragValue::new(&mut value).range(1..=1 << 20).speed(4).suffix(" MiB").update_while_editing(false);
    row(ui, name, |ui| ui.add(control).changed()).then_some(value << 20)
}

pub fn picture(ui: &mut Ui, settings: &mut Settings, camera: &mut Camera, device: &DeviceInfo) {
    Grid::new("picture").show(ui, |ui| {
        if choice(ui, "Show", &mut settings.show, Show::ALL) {
            set_show(settings, settings.show);
        }
        slider(ui, "Error", &mut settings.error, ERRORS);
        choice(ui, "Raster", &mut settings.raster, &raster_modes(device));
        if let Some(crossover) = &mut settings.crossover {
            slider(ui, "Tiled from", &mut crossover.tiled, 0.0..=64.0);
            slider(ui, "Hardware from", &mut crossover.hardware, 1.0..=f32::INFINITY);
        }
        slider(ui, "List limit", &mut settings.list_limit, 1..=u32::MAX);
        slider(ui, "Anisotropy", &mut settings.anisotropy, 1..=16);
        slider(ui, "Mip bias", &mut settings.mip_bias, -4.0..=8.0);
        if let Projection::Perspective(angle) = &mut camera.projection {
            slider(ui, "Angle of view", angle, 5.0..=140.0);
        }
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut settings.occlusion, "Occlusion culling");
        ui.checkbox(&mut settings.legend, "Legend");
    });
}

pub fn quality(ui: &mut Ui, settings: &mut Settings) {
    Grid::new("quality").show(ui, |ui| {
        row(ui, "Preset", |ui| {
            for &quality in Quality::ALL {
                let mut preset = settings.clone();
                preset.set_quality(quality);
                if ui.selectable_label(preset == *settings, quality.name()).clicked() {
                    *settings = preset;
                }
            }
        });
        choice(ui, "Materials", &mut settings.material_quality, Quality::ALL);
        choice(ui, "Anti-aliasing", &mut settings.anti_aliasing, AntiAliasing::ALL);
        slider(ui, "Screenshot samples", &mut settings.still_samples, 1..=1024);
        slider(ui, "Render scale", &mut settings.render_scale, 0.25..=1.0);
        slider(ui, "Shadow texel", &mut settings.shadow_texel, 0.25..=64.0);
        slider(ui, "Dicing rate", &mut settings.dicing_rate, 0.5..=64.0);
        slider(ui, "Point size", &mut settings.point_size, 1.0..=16.0);
        slider(ui, "Line width", &mut settings.line_width, 1.0..=16.0);
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut settings.shadows, "Shadows");
        ui.checkbox(&mut settings.ambient_occlusion, "Ambient occlusion");
        ui.checkbox(&mut settings.dither, "Dither");
    });
}

pub fn light(ui: &mut Ui, settings: &mut Settings) {
    Grid::new("light").show(ui, |ui| {
        let sun = settings.sun_direction.normalize();
        let (mut bearing, mut height) = (sun.x.atan2(sun.z).to_degrees(), sun.y.clamp(-1.0, 1.0).asin().to_degrees());
        if slider(ui, "Sun's bearing", &mut bearing, -180.0..=180.0)
            | slider(ui, "Sun's height", &mut height, -89.0..=89.0)
        {
            let ((x, z), (y, level)) = (bearing.to_radians().sin_cos(), height.to_radians().sin_cos());
            settings.sun_direction = Vec3::new(x * level, y, z * level);
        }
        row(ui, "Sun's colour", |ui| {
            for channel in settings.sun_color.as_mut() {
                ui.add(DragValue::new(channel).range(0.0..=1e6).speed(0.01).max_decimals(2));
            }
        });
        slider(ui, "Sun's size", &mut settings.sun_size, 0.05..=90.0);
        slider(ui, "Haze distance", &mut settings.haze_distance, 1.0..=f32::INFINITY);
        slider(ui, "Sky", &mut settings.sky_intensity, 0.0..=8.0);
        slider(ui, "Panorama's turn", &mut settings.sky_rotation, -180.0..=180.0);
        slider(ui, "Exposure", &mut settings.exposure, -10.0..=10.0);
        choice(ui, "Tone mapper", &mut settings.tone_mapper, ToneMapper::ALL);
    });
    ui.checkbox(&mut settings.unlit, "Unlit");
}

pub fn streaming(ui: &mut Ui, settings: &mut Settings, stats: &Stats, device: &DeviceInfo) {
    Grid::new("budgets").show(ui, |ui| {
        for (name, budget, in_force) in [
            ("Geometry pool", &mut settings.geometry_pool, stats.streaming.budget_bytes),
            ("Texture pool", &mut settings.texture_pool, stats.textures.budget_bytes),
            ("Shadow pool", &mut settings.shadow_pool, stats.shadows.budget_bytes),
        ] {
            *budget = mebibytes(ui, name, budget.unwrap_or(in_force)).or(*budget);
        }
        settings.upload_budget =
            mebibytes(ui, "Upload a frame", settings.upload_budget).unwrap_or(settings.upload_budget);
        if device.sparse_residency {
            choice(ui, "Pools", &mut settings.pools, PoolKind::ALL);
        }
        slider(ui, "Feedback", &mut settings.feedback, 1.0 / 256.0..=1.0);
    });
    ui.checkbox(&mut settings.prefetch, "Prefetch");
}

pub fn runtime(ui: &mut Ui, settings: &mut Settings) {
    Grid::new("runtime budgets").show(ui, |ui| {
        settings.runtime_pool = mebibytes(ui, "Pool", settings.runtime_pool).unwrap_or(settings.runtime_pool);
        slider(ui, "Pages a frame", &mut settings.runtime_pages, 1..=grainwork::MAX_RUNTIME_PAGES);
        slider(ui, "To refresh", &mut settings.runtime_refresh, 0..=settings.runtime_pages);
    });
    settings.runtime_refresh = settings.runtime_refresh.min(settings.runtime_pages);
    ui.checkbox(&mut settings.landscape_cache, "Landscape cache");
}
