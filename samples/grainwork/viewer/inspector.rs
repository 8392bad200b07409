//! Looking into a scene: frozen culling, one instance alone, what lies under a click, and distances.

use egui::{Align2, Color32, DragValue, FontId, Pos2, Stroke, Ui};
use grainwork::glam::{DVec2, DVec3, Vec3Swizzles};
use grainwork::{Camera, Hit, Projection, View};

use super::figures::table;
use super::picks::Purpose;
use crate::failure::Outcome;
use crate::stage::{Plan, Stage};
use crate::terminal::{self, short_count};

const MARK: Color32 = Color32::from_rgb(255, 196, 0);

struct Spot {
    position: DVec3,
    /// Counted as the scenery does.
    instance: Option<usize>,
    facts: Vec<(&'static str, String)>,
}

#[derive(Default)]
pub struct Inspector {
    frozen: Option<Camera>,
    is_filtering: bool,
    /// The one that the filter shows.
    instance: usize,
    spot: Option<Spot>,
    measured_to: Option<DVec3>,
}

impl Inspector {
    pub fn toggle_freeze(&mut self, camera: Camera) {
        self.frozen = self.frozen.xor(Some(camera));
    }

    pub fn toggle_filter(&mut self) {
        self.is_filtering = !self.is_filtering;
    }

    /// What was clicked on may be gone with the last scene.
    pub fn forget_scene(&mut self, is_same_input: bool) {
        let Self { frozen, is_filtering, instance, .. } = std::mem::take(self);
        if is_same_input {
            (self.frozen, self.is_filtering, self.instance) = (frozen, is_filtering, instance);
        }
    }

    /// The stage's, as frozen and filtered.
    pub fn view(&self, stage: &mut Stage) -> View {
        let mut view = stage.view(&stage.viewpoint.camera.clone());
        view.cull_from = self.frozen;
        view.only = stage.scenery.placed().get(self.instance).copied().filter(|_| self.is_filtering);
        view
    }

    /// Takes the answer to a click, and prints it too.
    pub fn answer(&mut self, hit: Option<Hit>, purpose: Purpose, stage: &Stage, plan: &Plan) -> Outcome {
        if let (Purpose::Measure, Some(spot)) = (purpose, &self.spot) {
            self.measured_to = hit.map(|hit| hit.position);
            let distance = self.measured_to.map(|to| length(to.distance(spot.position)));
            return distance.map_or(Ok(()), |distance| terminal::print(format_args!("Distance {distance}")));
        }
        (self.spot, self.measured_to) = (hit.map(|hit| Spot::of(&hit, stage, plan)), None);
        let Some(spot) = &self.spot else { return Ok(()) };
        self.instance = spot.instance.unwrap_or(self.instance);
        let facts = spot.facts.iter().map(|(name, value)| format!("{name} {value}"));
        terminal::print(Vec::from_iter(facts).join("; "))
    }

    pub fn controls(&mut self, ui: &mut Ui, stage: &Stage) {
        if ui.checkbox(&mut self.frozen.is_some(), "Freeze culling").changed() {
            self.toggle_freeze(stage.viewpoint.camera);
        }
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.is_filtering, "Only instance");
            ui.add(DragValue::new(&mut self.instance).range(0..=stage.scenery.placed().len().saturating_sub(1)));
        });
        let Some(spot) = &self.spot else {
            ui.weak("Click to inspect, then Ctrl + click to measure");
            return;
        };
        let span = self.measured_to.map(|to| to - spot.position);
        let spans = span.into_iter().flat_map(|span| {
            [("Distance", length(span.length())), ("Along the axes", span.abs().to_array().map(length).join(", "))]
        });
        table(ui, "spot", spot.facts.iter().cloned().chain(spans));
    }

    /// Marks the points in the picture.
    pub fn marks(&self, ui: &Ui, stage: &Stage) {
        let Some(spot) = &self.spot else { return };
        let painter = ui.painter();
        let ends = [Some(spot.position), self.measured_to].map(|point| on_screen(point?, ui, stage));
        if let ([Some(from), Some(to)], Some(end)) = (ends, self.measured_to) {
            painter.line_segment([from, to], Stroke::new(4.0, Color32::BLACK));
            painter.line_segment([from, to], Stroke::new(2.0, MARK));
            let text = painter.layout_no_wrap(length(end.distance(spot.position)), FontId::proportional(14.0), MARK);
            let place = Align2::CENTER_CENTER.anchor_size(from.lerp(to, 0.5), text.size());
            painter.rect_filled(place.expand(3.0), 3.0, Color32::BLACK);
            painter.galley(place.min, text, MARK);
        }
        for end in ends.into_iter().flatten() {
            painter.circle(end, 4.0, MARK, Stroke::new(1.0, Color32::BLACK));
        }
    }
}

impl Spot {
    fn of(hit: &Hit, stage: &Stage, plan: &Plan) -> Self {
        let (model, mut facts) = (&plan.packed.pack.model, Vec::new());
        let instance = stage.scenery.placed().iter().position(|id| Some(*id) == hit.instance);
        if let Some(number) = instance {
            let source = &model.instances[number % model.instances.len()];
            let part = &model.meshes[source.mesh];
            let name =
                |name: &str, index: usize| if name.is_empty() { index.to_string() } else { format!("{name:.40}") };
            let materials = source.material.map_or_else(|| model.materials_of(source), |material| vec![material]);
            let names = materials.iter().take(3).map(|&index| name(&model.materials[index].name, index));
            let more = (materials.len() > 3).then(|| format!("{} more", materials.len() - 3));
            facts.extend([
                ("Instance", number.to_string()),
                (
                    "Mesh",
                    format!("{}, {} triangles", name(&part.name, source.mesh), short_count(part.mesh.triangle_count())),
                ),
                ("Materials", Vec::from_iter(names.chain(more)).join(", ")),
            ]);
        }
        if let Some(number) = stage.scenery.landscapes().iter().position(|id| Some(*id) == hit.landscape) {
            let named = &model.landscapes[number];
            let shares = named.landscape.layer_shares(hit.position.xz()).into_iter().zip(&named.landscape.layers);
            let layers = shares.enumerate().filter(|(_, (share, _))| *share >= 0.005).map(|(index, (share, layer))| {
                format!("{index} {:.40} {:.0}%", model.materials[layer.material].name, share * 100.0)
            });
            facts.extend([("Landscape", format!("{:.40}", named.name)), ("Layers", Vec::from_iter(layers).join(", "))]);
        }
        facts.extend([
            ("Position", terminal::point(hit.position, hit.position.distance(stage.viewpoint.camera.position))),
            ("Normal", format!("{:.3},{:.3},{:.3}", hit.normal.x, hit.normal.y, hit.normal.z)),
        ]);
        Self { position: hit.position, instance, facts }
    }
}

/// Four digits or so, which is all that a pixel can tell.
fn length(value: f64) -> String {
    format!("{value:.*}", (3.0 - value.log10().floor()).clamp(0.0, 9.0) as usize)
}

/// Where a point of the world is in the overlay. `None` behind the camera.
pub fn on_screen(point: DVec3, ui: &Ui, stage: &Stage) -> Option<Pos2> {
    let (camera, size) = (&stage.viewpoint.camera, stage.settings.size);
    let (seen, size) = (camera.orientation.inverse() * (point - camera.position), size.as_dvec2());
    let scale = match camera.projection {
        Projection::Perspective(angle) => size.y / 2.0 / (angle.to_radians() / 2.0).tan() / -seen.z,
        Projection::Orthographic(width) => size.x / width,
        _ => return None,
    };
    let pixel = size / 2.0 + DVec2::new(seen.x, -seen.y) * scale;
    (seen.z < 0.0).then(|| Pos2::from(pixel.as_vec2().to_array()) / ui.pixels_per_point())
}
