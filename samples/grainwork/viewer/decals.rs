//! Leaves a decal where the user clicks: one of the scene's kinds, or else a splash of paint.

use std::f32::consts::TAU;

use egui::{ComboBox, Ui};
use grainwork::glam::{DAffine3, DQuat, DVec3, UVec2, Vec2, Vec3};
use grainwork::{
    Alpha, BakedMesh, BakedTexture, Decal, DecalKind, Hit, ImageSource, Map, Model, ModelMaterial, ModelTexture,
    Paging, Texture, TextureUsage, bake_texture,
};

use super::navigation::pixel_width;
use crate::failure::Outcome;
use crate::stage::{Plan, Stage};
use crate::terminal;

const SPLASH: &str = "splash";
/// The side of each of its 2 x 2 variants, in texels.
const SPLASH_TEXELS: u32 = 128;
/// How wide it is when it is made, so that it suits a screw as well as a landscape.
const SPLASH_PIXELS: f64 = 96.0;

#[derive(Default)]
pub struct Decals {
    /// It counts round the kinds.
    kind: usize,
    left: u32,
}

impl Decals {
    pub fn next_kind(&mut self) {
        self.kind += 1;
    }

    pub fn kind_name<'a>(&self, stage: &'a Stage) -> &'a str {
        let kinds = stage.scenery.decal_kinds();
        self.kind.checked_rem(kinds.len()).map_or(SPLASH, |kind| &kinds[kind].name)
    }

    /// Prints where, too.
    pub fn leave(&mut self, hit: &Hit, stage: &mut Stage, plan: &Plan) -> Outcome {
        if stage.scenery.decal_kinds().is_empty() {
            stage.scenery.load_spare_kinds(&mut stage.renderer, &splash()?)?;
        }
        let scale = match plan.packed.pack.model.decal_kinds.is_empty() {
            true => SPLASH_PIXELS * pixel_width(stage, hit.position),
            false => stage.grid.map_or(1.0, |grid| grid.scale()),
        };
        let kinds = stage.scenery.decal_kinds();
        let mut decal =
            kinds[self.kind % kinds.len()].decal.placed(DAffine3::from_scale(DVec3::splat(scale))).at_hit(hit);
        (decal.born, decal.seed) = (None, Some(decal.seed.unwrap_or(0).wrapping_add(self.left)));
        stage.scenery.leave_decal(&mut stage.renderer, &decal)?;
        self.left += 1;
        let position = terminal::point(hit.position, hit.position.distance(stage.viewpoint.camera.position));
        let (name, Vec3 { x, y, z }) = (self.kind_name(stage), hit.normal);
        terminal::print(format_args!("Decal {name}; Position {position}; Normal {x:.3},{y:.3},{z:.3}"))
    }

    pub fn controls(&mut self, ui: &mut Ui, stage: &Stage) {
        ComboBox::from_id_salt("kind").selected_text(format!("{:.40}", self.kind_name(stage))).show_ui(ui, |ui| {
            for (index, kind) in stage.scenery.decal_kinds().iter().enumerate() {
                ui.selectable_value(&mut self.kind, index, format!("{:.40}", kind.name));
            }
        });
    }
}

/// A model that has nothing but one kind of decal, which is one unit wide.
fn splash() -> grainwork::Result<Model<BakedMesh, BakedTexture>> {
    let side = 2 * SPLASH_TEXELS;
    let texel = |index: u32| {
        let at = UVec2::new(index % side, index / side);
        let (cell, point) = (at / SPLASH_TEXELS, ((at % SPLASH_TEXELS).as_vec2() + 0.5) / SPLASH_TEXELS as f32 - 0.5);
        let alpha = 0.5 + depth_in_splash(point, cell.x + 2 * cell.y) * SPLASH_TEXELS as f32;
        [255, 255, 255, (alpha * 255.0) as u8]
    };
    let image = ImageSource::Rgba8(UVec2::splat(side), (0..side * side).map(texel).collect());
    let mut texture = Texture::new(image, TextureUsage::Color);
    texture.alpha = Alpha::Blend;

    let mut paint = ModelMaterial::default();
    (paint.material.base_color, paint.material.roughness) = (Vec3::new(0.8, 0.03, 0.02), 0.3);
    paint.material.base_color_map = Some(Map::new(0));
    let mut decal = Decal::new(0, DVec3::ZERO, DQuat::IDENTITY, Vec3::new(1.0, 1.0, 0.5));
    (decal.atlas, decal.random_turn, decal.random_size, decal.spread) = (UVec2::splat(2), 180.0, 0.2, 0.15);

    let mut model = Model::default();
    model.textures.push(ModelTexture::new(SPLASH, bake_texture(&texture, Paging::default())?));
    model.textures[0].is_resident = true;
    model.materials.push(paint);
    model.decal_kinds.push(DecalKind::new(SPLASH, decal));
    Ok(model)
}

/// How far a point lies inside a lobed blot or one of the drops around it. Outside, it is negative.
fn depth_in_splash(point: Vec2, variant: u32) -> f32 {
    // Steps of the golden ratio spread evenly, and look like chance.
    let chance = |step: u32| ((step * (step + variant) + 17 * variant) as f32 * 0.618_034).fract();
    let lobe = |count: u32| (point.to_angle() * count as f32 + chance(count) * TAU).sin();
    let blot = 0.24 + 0.025 * (lobe(3) + lobe(5) + lobe(8)) + 0.012 * lobe(13) - point.length();
    let drop = |index: u32| {
        let middle = Vec2::from_angle((index as f32 + chance(index)) / 9.0 * TAU) * (0.33 + 0.1 * chance(index + 9));
        0.01 + 0.022 * chance(index + 18) - point.distance(middle)
    };
    // Rust 1.95 would optimise the last drop out of a fold with `f32::max`.
    (0..9).map(drop).max_by(f32::total_cmp).map_or(blot, |deepest| deepest.max(blot))
}
