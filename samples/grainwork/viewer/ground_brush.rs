//! The brush for landscapes. It works for as long as the button is down, by the clock and not by frames.

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use egui::{ComboBox, Grid, Ui};
use grainwork::glam::{DVec2, UVec2, Vec3Swizzles};
use grainwork::{Brush, Hit, Landscape, Pick, Sculpt};

use super::brush::{CANNOT_PAINT, RADII, SPACING, STEEPEST, ring};
use super::earthworks::{Earthworks, Map};
use super::inspector::on_screen;
use super::navigation::pixel_width;
use super::settings::{row, slider};
use crate::failure::{Failure, Outcome};
use crate::stage::{Plan, Stage, terrain};
use crate::terminal;

/// Weights are whole numbers, so how often they are rounded must not follow the frame rate either.
const TICK: Duration = Duration::from_millis(30);
/// After a stall, the ground should not leap.
const MOST_TICKS: u32 = 32;
/// The most touches between two picks, while the brush rests and while it moves. More would slow a slow frame further.
const RESTING_TOUCHES: u32 = 4;
const MOVING_TOUCHES: u32 = 32;
/// At full strength: the radii by which the ground rises in a second, and the seconds in which painting and flattening
/// get two thirds of the way.
const RISE: f64 = 0.5;
const PAINTING_SECONDS: f64 = 0.08;
const FLATTENING_SECONDS: f64 = 0.15;
/// In steps of the map. A smaller brush would fall between its values, and a larger one would stall the window.
const LEAST_RADIUS: f64 = 1.5;
const MOST_RADIUS: f64 = 256.0;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Raise,
    Lower,
    Flatten,
    Paint,
    Wipe,
}

const WORKS: [(Work, &str); 5] = [
    (Work::Raise, "raise"),
    (Work::Lower, "lower"),
    (Work::Flatten, "flatten"),
    (Work::Paint, "paint"),
    (Work::Wipe, "wipe"),
];

pub struct GroundBrush {
    /// In pixels.
    radius: f32,
    strength: f32,
    hardness: f32,
    work: Work,
    layer: usize,
    /// The materials' names, from the lowest up, of the landscape that has the most layers.
    layers: Vec<String>,
    under_cursor: Option<Touch>,
    line: Option<Line>,
}

/// A point of a landscape.
#[derive(Clone, Copy)]
struct Touch {
    /// Counted as the model does.
    landscape: usize,
    place: DVec2,
    /// How wide a pixel is there.
    pixel_width: f64,
    pixel: DVec2,
}

/// The stroke that is being made. It stays on the first landscape that it meets.
struct Line {
    work: Work,
    layer: usize,
    /// That landscape, and the y where it was met.
    start: Option<(usize, f64)>,
    /// Where it has worked last, and up to what time, unless it has left the landscape since.
    last: Option<(Touch, Instant)>,
}

impl Work {
    fn turned(self, is_turned: bool) -> Self {
        match self {
            Self::Raise if is_turned => Self::Lower,
            Self::Lower if is_turned => Self::Raise,
            Self::Paint if is_turned => Self::Wipe,
            Self::Wipe if is_turned => Self::Paint,
            _ => self,
        }
    }

    fn paints(self) -> bool {
        matches!(self, Self::Paint | Self::Wipe)
    }

    fn map(self, layer: usize) -> Map {
        if self.paints() { Map::Weights(layer) } else { Map::Heights }
    }
}

impl Touch {
    fn of(pick: &Pick, stage: &Stage) -> Option<Self> {
        let Hit { landscape, position, .. } = pick.hit?;
        Some(Self {
            landscape: stage.scenery.landscapes().iter().position(|id| Some(*id) == landscape)?,
            place: position.xz(),
            pixel_width: pixel_width(stage, position),
            pixel: pick.pixel.as_dvec2(),
        })
    }
}

impl GroundBrush {
    pub fn new() -> Self {
        Self {
            radius: 32.0,
            strength: 0.5,
            hardness: 0.25,
            work: Work::Raise,
            layer: 1,
            layers: Vec::new(),
            under_cursor: None,
            line: None,
        }
    }

    /// Learns the layers of the scene that is now shown.
    pub fn meet_scene(&mut self, plan: &Plan) {
        let model = &plan.packed.pack.model;
        let most = model.landscapes.iter().map(|named| &named.landscape.layers).max_by_key(|layers| layers.len());
        let names = most.into_iter().flatten().map(|layer| &model.materials[layer.material].name);
        self.layers = names.map(|name| terminal::printable(format!("{name:.40}")).replace('\n', " ")).collect();
        (self.layer, self.under_cursor) = (self.layer.min(self.layers.len().saturating_sub(1)).max(1), None);
    }

    pub fn resize(&mut self, factor: f32) {
        self.radius = (self.radius * factor).clamp(*RADII.start(), *RADII.end());
    }

    /// Raising, lowering, flattening, and then painting each layer above the lowest.
    pub fn next_work(&mut self) {
        let next_layer = if self.work.paints() { self.layer + 1 } else { 1 };
        (self.work, self.layer) = match self.work {
            Work::Raise => (Work::Lower, self.layer),
            Work::Lower => (Work::Flatten, self.layer),
            _ if next_layer < self.layers.len() => (Work::Paint, next_layer),
            _ => (Work::Raise, 1),
        };
    }

    pub fn title(&self) -> String {
        let name = WORKS.iter().find(|(work, _)| *work == self.work).map_or("", |(_, name)| *name);
        if self.work.paints() { format!("{name} layer {}", self.layer) } else { name.to_owned() }
    }

    /// `is_turned` has it do the opposite of what the overlay says.
    pub fn press(&mut self, is_turned: bool) {
        self.line = Some(Line { work: self.work.turned(is_turned), layer: self.layer, start: None, last: None });
    }

    /// While the cursor is not in the picture.
    pub fn pause(&mut self) {
        self.under_cursor = None;
        self.line.iter_mut().for_each(|line| line.last = None);
    }

    /// Follows the cursor to a pick that was asked for at this time, and takes any stroke along. A failure ends that.
    pub fn follow(
        &mut self,
        (pick, time): (&Pick, Instant),
        stage: &mut Stage,
        plan: &mut Plan,
        earthworks: &mut Earthworks,
    ) -> Outcome {
        self.under_cursor = Touch::of(pick, stage);
        self.advance(time, stage, plan, earthworks)
    }

    /// Ends any stroke at this time. The tick that has begun counts.
    pub fn lift(&mut self, time: Instant, stage: &mut Stage, plan: &mut Plan, earthworks: &mut Earthworks) -> Outcome {
        let outcome = self.advance(time + TICK, stage, plan, earthworks);
        self.line = None;
        outcome
    }

    fn advance(&mut self, time: Instant, stage: &mut Stage, plan: &mut Plan, earthworks: &mut Earthworks) -> Outcome {
        let Some(mut line) = self.line.take() else { return Ok(()) };
        let Some(to) = self.under_cursor.filter(|to| line.start.is_none_or(|(first, _)| first == to.landscape)) else {
            self.line = Some(Line { last: None, ..line });
            return Ok(());
        };
        let (id, map) = (stage.scenery.landscapes()[to.landscape], line.work.map(line.layer));
        let landscape = stage.renderer.landscape(id)?;
        let Some(radius) = self.radius_on(landscape, map, &to) else {
            let name = &plan.packed.pack.model.landscapes[to.landscape].name;
            let cause = format!("has no layer {}: it has {}, counted from 0", line.layer, landscape.layers.len());
            return Err(Failure::Failed(format!("{CANNOT_PAINT} the landscape '{name}': it {cause}")));
        };
        if line.start.is_none() {
            earthworks.begin_stroke(to.landscape, map, landscape);
        }
        let (_, level) = *line.start.get_or_insert((to.landscape, landscape.height_at(to.place)));

        let (from, since) = line.last.unwrap_or((to, time));
        let ticks = (time.saturating_duration_since(since).as_secs_f64() / TICK.as_secs_f64()) as u32;
        if ticks > 0 {
            let length = from.place.distance(to.place);
            let is_joined = length <= radius + STEEPEST * from.pixel.distance(to.pixel) * to.pixel_width;
            let (start, spaced) =
                if is_joined { (from.place, (length / (SPACING * radius)) as u32) } else { (to.place, 0) };
            let count = spaced.min(MOVING_TOUCHES).max(ticks.min(RESTING_TOUCHES));
            let effort = f64::from(self.strength) * (TICK * ticks.min(MOST_TICKS)).as_secs_f64() / f64::from(count);
            for step in 1..=count {
                let mut brush = Brush::new(start.lerp(to.place, f64::from(step) / f64::from(count)), radius);
                brush.hardness = self.hardness;
                let (rise, renderer) = ((RISE * radius * effort) as f32, &mut stage.renderer);
                brush.strength = match line.work {
                    Work::Raise | Work::Lower => 1.0,
                    Work::Flatten => 1.0 - (-effort / FLATTENING_SECONDS).exp() as f32,
                    Work::Paint | Work::Wipe => 1.0 - (-effort / PAINTING_SECONDS).exp() as f32,
                };
                match line.work {
                    Work::Raise => renderer.sculpt_landscape(id, &brush, Sculpt::Raise(rise)),
                    Work::Lower => renderer.sculpt_landscape(id, &brush, Sculpt::Raise(-rise)),
                    Work::Flatten => renderer.sculpt_landscape(id, &brush, Sculpt::Flatten(level)),
                    Work::Paint => renderer.paint_landscape(id, &brush, line.layer, u8::MAX),
                    Work::Wipe => renderer.paint_landscape(id, &brush, line.layer, 0),
                }?;
                earthworks.keep_touch(&brush, stage, plan)?;
            }
        }
        line.last = Some(if ticks > 0 { (to, since + TICK * ticks) } else { (from, since) });
        self.line = Some(line);
        Ok(())
    }

    /// In the world. `None` if the landscape has no such map.
    fn radius_on(&self, landscape: &Landscape, map: Map, touch: &Touch) -> Option<f64> {
        let step = (landscape.size / (map.size_in(landscape)? - 1).max(UVec2::ONE).as_dvec2()).max_element();
        Some((f64::from(self.radius) * touch.pixel_width).min(MOST_RADIUS * step).max(LEAST_RADIUS * step))
    }

    /// The row that chooses what it does. Returns whether that was clicked.
    pub fn choices(&mut self, ui: &mut Ui, is_chosen: bool) -> bool {
        let mut is_clicked = false;
        ui.horizontal(|ui| {
            ui.weak("Ground");
            for (work, name) in WORKS {
                let is_possible = !work.paints() || self.layers.len() > 1;
                if is_possible && ui.selectable_label(is_chosen && self.work == work, name).clicked() {
                    (self.work, is_clicked) = (work, true);
                }
            }
        });
        is_clicked
    }

    pub fn controls(&mut self, ui: &mut Ui) {
        Grid::new("ground brush").show(ui, |ui| {
            slider(ui, "Radius", &mut self.radius, RADII);
            slider(ui, "Strength", &mut self.strength, 0.01..=1.0);
            slider(ui, "Hardness", &mut self.hardness, 0.0..=1.0);
            if self.work.paints() {
                let Self { layers, layer: chosen, .. } = &mut *self;
                let name = |layer: usize| format!("{layer} {}", layers.get(layer).map_or("", String::as_str));
                row(ui, "Layer", |ui| {
                    ComboBox::from_id_salt("ground layer").selected_text(name(*chosen)).show_ui(ui, |ui| {
                        for layer in 1..layers.len() {
                            ui.selectable_value(&mut *chosen, layer, name(layer));
                        }
                    });
                });
            }
        });
    }

    /// Rings on the ground: its rim, and where its full strength ends. `is_turned` is as for [`Self::press`].
    pub fn cursor(&self, ui: &Ui, stage: &Stage, is_turned: bool) {
        let Some(touch) = self.under_cursor else { return };
        let id = stage.scenery.landscapes().get(touch.landscape);
        let Some(landscape) = id.and_then(|&id| stage.renderer.landscape(id).ok()) else { return };
        let work = self.line.as_ref().map_or(self.work.turned(is_turned), |line| line.work);
        let Some(radius) = self.radius_on(landscape, work.map(self.layer), &touch) else { return };
        for (share, width) in [(1.0, 2.0), (f64::from(self.hardness), 1.0)] {
            ring(ui, width, matches!(work, Work::Lower | Work::Wipe), |turn| {
                let place = touch.place + DVec2::from_angle(turn * TAU) * radius * share;
                on_screen(terrain::on_ground(landscape, place), ui, stage)
            });
        }
    }
}
