//! The brush: turns the picks along a drag into dabs, and shows where it would paint.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use egui::{Color32, Grid, Pos2, Shape, Stroke, Ui};
use grainwork::glam::{DAffine3, DVec2, DVec3};
use grainwork::{Actor, Dab, Hit, MAX_LAYERS, Pick};

use super::canvas::Canvas;
use super::inspector::on_screen;
use super::navigation::pixel_width;
use super::settings::{row, slider};
use crate::failure::{Failure, Outcome};
use crate::stage::{Plan, Stage};

/// What the refusal of a stroke starts with.
pub const CANNOT_PAINT: &str = "the brush cannot paint";
/// In pixels.
pub const RADII: RangeInclusive<f32> = 2.0..=500.0;
/// The distance between a stroke's dabs, in radii.
pub const SPACING: f64 = 1.0 / 3.0;
/// Two points of a stroke that lie so many times farther apart than they look have a gap between them.
pub const STEEPEST: f64 = 4.0;
const LAYERS: u32 = MAX_LAYERS as u32 - 1;

pub struct Brush {
    /// In pixels, so that it suits a screw as well as a landscape.
    radius: f32,
    strength: f32,
    hardness: f32,
    pub layer: u32,
    erases: bool,
    under_cursor: Option<Touch>,
    line: Option<Line>,
}

/// A point of an instance, in the space of its mesh.
#[derive(Clone, Copy)]
struct Touch {
    /// Counted as the scenery does.
    placed: usize,
    world_from_mesh: DAffine3,
    position: DVec3,
    normal: DVec3,
    /// How wide a pixel is there.
    pixel_width: f64,
    pixel: DVec2,
}

/// The stroke that is being made. It stays on the first instance that it meets.
struct Line {
    erases: bool,
    placed: Option<usize>,
    /// Where its last dab is, unless it has left the instance since.
    last: Option<Touch>,
}

impl Touch {
    fn of(pick: &Pick, stage: &Stage, plan: &Plan) -> Option<Self> {
        let Hit { instance, position, normal, .. } = pick.hit?;
        let placed = stage.scenery.placed().iter().position(|id| Some(*id) == instance)?;
        let instances = &plan.packed.pack.model.instances;
        let copy = stage.grid.map_or(DAffine3::IDENTITY, |grid| grid.copy((placed / instances.len()) as u32));
        let world_from_mesh = copy * instances[placed % instances.len()].transform;
        let normal = (world_from_mesh.matrix3.transpose() * normal.as_dvec3()).try_normalize()?;
        // A stretch along the normal does not widen what is painted.
        let (across, along) = normal.any_orthonormal_pair();
        let scale = (world_from_mesh.matrix3 * across).cross(world_from_mesh.matrix3 * along).length().sqrt();
        Some(Self {
            placed,
            world_from_mesh,
            position: world_from_mesh.inverse().transform_point3(position),
            normal,
            pixel_width: pixel_width(stage, position) / scale,
            pixel: pick.pixel.as_dvec2(),
        })
    }
}

impl Brush {
    pub fn new() -> Self {
        Self { radius: 32.0, strength: 0.5, hardness: 0.5, layer: 0, erases: false, under_cursor: None, line: None }
    }

    pub fn resize(&mut self, factor: f32) {
        self.radius = (self.radius * factor).clamp(*RADII.start(), *RADII.end());
    }

    pub fn next_layer(&mut self) {
        self.layer = (self.layer + 1) % LAYERS;
    }

    pub fn hover(&mut self, pick: &Pick, stage: &Stage, plan: &Plan) {
        self.under_cursor = Touch::of(pick, stage, plan);
    }

    /// `erases` turns the overlay's switch around.
    pub fn press(&mut self, erases: bool) {
        self.line = Some(Line { erases: erases != self.erases, placed: None, last: None });
    }

    pub fn lift(&mut self) {
        self.line = None;
    }

    /// Takes the stroke to this pick. A failure ends it.
    pub fn drag(&mut self, pick: &Pick, stage: &mut Stage, plan: &mut Plan, canvas: &mut Canvas) -> Outcome {
        self.hover(pick, stage, plan);
        let Some(mut line) = self.line.take() else { return Ok(()) };
        let touch = self.under_cursor.filter(|touch| line.placed.is_none_or(|placed| placed == touch.placed));
        match touch {
            None => line.last = None,
            Some(touch) => {
                let instance = touch.placed % plan.packed.pack.model.instances.len();
                if line.placed.replace(touch.placed).is_none() {
                    self.check_layer(instance, plan)?;
                    canvas.begin_stroke(instance, plan);
                }
                let dabs = self.dabs(line.last, touch, line.erases);
                line.last = if dabs.is_empty() { line.last } else { Some(touch) };
                canvas.add(instance, &dabs, stage, plan)?;
            }
        }
        self.line = Some(line);
        Ok(())
    }

    fn check_layer(&self, instance: usize, plan: &Plan) -> Outcome {
        let (model, layer) = (&plan.packed.pack.model, self.layer);
        let moves = |actor: &Actor| {
            let mut parts = model.armatures[actor.armature].parts().iter();
            actor.playback.clip.is_some() && parts.any(|part| actor.first_instance + part.instance == instance)
        };
        if model.actors.iter().any(moves) {
            let remedy = "a scene file stops it with animation = false";
            return Err(Failure::Failed(format!("{CANNOT_PAINT} instance {instance}: it is animated; {remedy}")));
        }
        let materials = model.materials_of(&model.instances[instance]).into_iter();
        let cause = match materials.map(|index| model.materials[index].material.layers.len()).fold(0, usize::max) {
            0 => "has no layers to paint; a scene file gives them with [[materials.NAME.layers]]".to_owned(),
            count if count <= layer as usize => format!("has no layer {layer}: it has {count}, counted from 0"),
            _ => return Ok(()),
        };
        Err(Failure::Failed(format!("{CANNOT_PAINT} instance {instance}: its material {cause}")))
    }

    /// Evenly spaced after `from`, and up to `to`. There are none while the two are close.
    fn dabs(&self, from: Option<Touch>, to: Touch, erases: bool) -> Vec<Dab> {
        let radius = f64::from(self.radius) * to.pixel_width;
        let is_joined = |from: &Touch| {
            from.position.distance(to.position) <= radius + STEEPEST * from.pixel.distance(to.pixel) * to.pixel_width
        };
        let (start, count) = from.filter(is_joined).map_or((to.position, 1), |from| {
            (from.position, (from.position.distance(to.position) / (SPACING * radius)) as u32)
        });
        let dab = |step: u32| {
            let position = start.lerp(to.position, f64::from(step) / f64::from(count));
            let mut dab = Dab::new(self.layer, position, radius as f32);
            (dab.strength, dab.hardness) = (if erases { -self.strength } else { self.strength }, self.hardness);
            dab
        };
        (1..=count).map(dab).collect()
    }

    pub fn controls(&mut self, ui: &mut Ui) {
        Grid::new("brush").show(ui, |ui| {
            slider(ui, "Radius", &mut self.radius, RADII);
            slider(ui, "Strength", &mut self.strength, 0.01..=1.0);
            slider(ui, "Hardness", &mut self.hardness, 0.0..=1.0);
            row(ui, "Layer", |ui| {
                (0..LAYERS).for_each(|layer| drop(ui.selectable_value(&mut self.layer, layer, layer.to_string())));
                ui.checkbox(&mut self.erases, "Erase");
            });
        });
    }

    /// Rings on the surface: its rim, and where its full strength ends. `erases` is as for [`Self::press`].
    pub fn cursor(&self, ui: &Ui, stage: &Stage, erases: bool) {
        let Some(Touch { world_from_mesh, position, normal, pixel_width, .. }) = self.under_cursor else { return };
        let erases = self.line.as_ref().map_or(erases != self.erases, |line| line.erases);
        let (across, along) = normal.any_orthonormal_pair();
        for (share, width) in [(1.0, 2.0), (self.hardness, 1.0)] {
            ring(ui, width, erases, |turn| {
                let way = DVec2::from_angle(turn * TAU) * f64::from(self.radius * share) * pixel_width;
                on_screen(world_from_mesh.transform_point3(position + across * way.x + along * way.y), ui, stage)
            });
        }
    }
}

/// A closed line through the point at each share of a turn, unless one of those is behind the camera.
pub fn ring(ui: &Ui, width: f32, erases: bool, point: impl Fn(f64) -> Option<Pos2>) {
    let Some(points) = (0..48_u32).map(|step| point(f64::from(step) / 48.0)).collect::<Option<Vec<_>>>() else {
        return;
    };
    let color = if erases { Color32::from_rgb(255, 96, 96) } else { Color32::WHITE };
    ui.painter().add(Shape::closed_line(points.clone(), Stroke::new(width + 1.5, Color32::from_black_alpha(160))));
    ui.painter().add(Shape::closed_line(points, Stroke::new(width, color)));
}
