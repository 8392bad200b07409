//! What the left button does: inspect, leave a decal, paint, or shape the ground.

use std::time::Instant;

use egui::Ui;
use grainwork::Pick;
use grainwork::glam::{DVec2, UVec2};
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use super::brush::{Brush, CANNOT_PAINT};
use super::canvas::{Canvas, NOT_SAVED};
use super::clock::Clock;
use super::decals::Decals;
use super::earthworks::{Earthworks, MAPS_NOT_SAVED};
use super::ground_brush::GroundBrush;
use super::panel::Request;
use super::picks::Purpose;
use super::session::Session;
use crate::failure::{Failure, Outcome};
use crate::stage::Stage;

/// What a key makes of the brush's radius.
const GROWTH: f32 = 1.25;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Inspect,
    Decal,
    Brush,
    Ground,
}

pub struct Tools {
    pub chosen: Tool,
    pub decals: Decals,
    pub brush: Brush,
    pub canvas: Canvas,
    pub ground: GroundBrush,
    pub earthworks: Earthworks,
    pub clock: Clock,
    /// Whether the button is down for a stroke.
    pub is_painting: bool,
    /// The pixel under the cursor, while that is in the picture.
    pub cursor: Option<UVec2>,
}

impl Tools {
    pub fn new() -> Self {
        Self {
            chosen: Tool::Inspect,
            decals: Decals::default(),
            brush: Brush::new(),
            canvas: Canvas::default(),
            ground: GroundBrush::new(),
            earthworks: Earthworks::default(),
            clock: Clock::new(),
            is_painting: false,
            cursor: None,
        }
    }

    /// Where the brush is to be shown.
    pub fn hover(&self) -> Option<UVec2> {
        self.cursor.filter(|_| matches!(self.chosen, Tool::Brush | Tool::Ground))
    }

    pub fn key(&mut self, key: KeyCode) {
        let toggled = |tool: Tool| if self.chosen == tool { Tool::Inspect } else { tool };
        match (key, self.chosen) {
            (KeyCode::KeyX, _) => self.chosen = toggled(Tool::Decal),
            (KeyCode::KeyB, _) => self.chosen = toggled(Tool::Brush),
            (KeyCode::KeyG, _) => self.chosen = toggled(Tool::Ground),
            (KeyCode::KeyN, Tool::Decal) => self.decals.next_kind(),
            (KeyCode::KeyN, Tool::Brush) => self.brush.next_layer(),
            (KeyCode::KeyN, Tool::Ground) => self.ground.next_work(),
            (KeyCode::Minus, Tool::Ground) => self.ground.resize(GROWTH.recip()),
            (KeyCode::Equal, Tool::Ground) => self.ground.resize(GROWTH),
            (KeyCode::Minus, _) => self.brush.resize(GROWTH.recip()),
            (KeyCode::Equal, _) => self.brush.resize(GROWTH),
            (KeyCode::Space, _) => self.clock.is_running = !self.clock.is_running,
            (KeyCode::Comma, _) => self.clock.step(-1.0),
            (KeyCode::Period, _) => self.clock.step(1.0),
            _ => {}
        }
    }

    /// For the window's title, which is all there is to see without the overlay.
    pub fn title(&self, stage: &Stage) -> String {
        let tool = match self.chosen {
            Tool::Inspect => String::new(),
            Tool::Decal => format!("decal {:.40} | ", self.decals.kind_name(stage).replace(char::is_control, " ")),
            Tool::Brush => format!("brush, layer {} | ", self.brush.layer),
            Tool::Ground => format!("ground, {} | ", self.ground.title()),
        };
        let tool = if self.earthworks.is_saved() { tool } else { format!("unsaved maps | {tool}") };
        if self.canvas.is_saved() { tool } else { format!("unsaved paint | {tool}") }
    }

    pub fn controls(&mut self, ui: &mut Ui, stage: &Stage) -> Option<Request> {
        let mut request = None;
        ui.horizontal(|ui| {
            for (tool, name) in [(Tool::Inspect, "Inspect"), (Tool::Decal, "Decal"), (Tool::Brush, "Brush")] {
                ui.selectable_value(&mut self.chosen, tool, name);
            }
            if ui.add_enabled(self.chosen != Tool::Inspect, egui::Button::new("Undo")).clicked() {
                request = Some(Request::Undo);
            }
            self.clock.controls(ui);
        });
        if !stage.scenery.landscapes().is_empty() && self.ground.choices(ui, self.chosen == Tool::Ground) {
            self.chosen = Tool::Ground;
        }
        stage.scenery.period.into_iter().for_each(|period| self.clock.scrubber(ui, period));
        match self.chosen {
            Tool::Inspect => {}
            Tool::Decal => self.decals.controls(ui, stage),
            Tool::Brush => self.brush.controls(ui),
            Tool::Ground if stage.scenery.landscapes().is_empty() => drop(ui.weak("This scene has no landscape")),
            Tool::Ground => self.ground.controls(ui),
        }
        if !self.earthworks.is_saved() && !self.is_painting {
            request = request.or(ui.button("Save the maps").clicked().then_some(Request::SaveMaps));
        }
        if !self.canvas.is_saved() && !self.is_painting {
            request = request.or(ui.button("Save the paint").clicked().then_some(Request::SavePaint));
        } else if let Some(path) = self.canvas.saved_to.as_ref().filter(|_| self.chosen == Tool::Brush) {
            ui.weak(format!("Saved in {}", path.file_name().unwrap_or_default().display()));
        }
        request
    }
}

impl Session {
    /// `is_taken` if it is the overlay's.
    pub(super) fn button(&mut self, button: MouseButton, is_pressed: bool, is_taken: bool) {
        let Self { navigation, tools, picks, .. } = self;
        let is_free = self.plan.is_some() && !navigation.shift() && !navigation.alt();
        if button == MouseButton::Left && tools.is_painting {
            self.end_stroke();
        } else if let Some(pixel) = tools.hover().filter(|_| button == MouseButton::Left && is_pressed && is_free) {
            tools.is_painting = true;
            self.panel.problem.take_if(|problem| problem.starts_with(CANNOT_PAINT));
            picks.ask(pixel, Purpose::Press { erases: navigation.control() });
        } else if let Some(place) = navigation.button(button, is_pressed).filter(|_| !is_taken) {
            let purpose = match tools.chosen {
                _ if navigation.control() => Purpose::Measure,
                Tool::Decal => Purpose::Decal,
                _ => Purpose::Inspect,
            };
            picks.ask(place.as_uvec2(), purpose);
        }
    }

    /// `is_covered` if the overlay lies there.
    pub(super) fn point_at(&mut self, place: DVec2, is_covered: bool) {
        let is_inside = place.min_element() >= 0.0 && place.as_uvec2().cmplt(self.stage.settings.size).all();
        self.tools.cursor = (is_inside && !is_covered).then(|| place.as_uvec2());
        if let Some(pixel) = self.tools.cursor.filter(|_| self.tools.is_painting) {
            self.picks.ask(pixel, Purpose::Drag);
        }
    }

    pub(super) fn end_stroke(&mut self) {
        if std::mem::take(&mut self.tools.is_painting) {
            self.picks.ask(self.tools.cursor.unwrap_or_default(), Purpose::Lift);
        }
    }

    /// What fails is shown, and the viewer goes on.
    pub(super) fn take_answers(&mut self) -> Outcome {
        for (pick, purpose, time) in self.picks.take_answers(&mut self.stage)? {
            match self.answer(&pick, purpose, time) {
                Err(Failure::ClosedPipe) => return Err(Failure::ClosedPipe),
                outcome => outcome.unwrap_or_else(|failure| self.complain(&failure)),
            }
        }
        if self.tools.cursor.is_none() && !self.picks.is_busy() {
            self.tools.ground.pause();
        }
        Ok(())
    }

    fn answer(&mut self, pick: &Pick, purpose: Purpose, time: Instant) -> Outcome {
        let Self { stage, plan: Some(plan), inspector, tools, .. } = self else { return Ok(()) };
        let Tools { chosen, decals, brush, canvas, ground, earthworks, .. } = tools;
        match purpose {
            Purpose::Inspect | Purpose::Measure => inspector.answer(pick.hit, purpose, stage, plan),
            Purpose::Decal => pick.hit.map_or(Ok(()), |hit| decals.leave(&hit, stage, plan)),
            Purpose::Hover => {
                brush.hover(pick, stage, plan);
                ground.follow((pick, time), stage, plan, earthworks)
            }
            Purpose::Press { erases } if *chosen == Tool::Ground => {
                ground.press(erases);
                ground.follow((pick, time), stage, plan, earthworks)
            }
            Purpose::Press { erases } => {
                brush.press(erases);
                brush.drag(pick, stage, plan, canvas)
            }
            // Only the brush that was pressed has a stroke.
            Purpose::Drag => {
                ground.follow((pick, time), stage, plan, earthworks)?;
                brush.drag(pick, stage, plan, canvas)
            }
            Purpose::Lift => {
                brush.lift();
                ground.lift(time, stage, plan, earthworks)?;
                self.save_paint()
            }
        }
    }

    /// Draws on until every click and stroke so far has had its effect.
    pub(super) fn catch_up(&mut self) -> Outcome {
        self.end_stroke();
        while self.picks.is_busy() {
            self.draw_scene()?;
            self.stage.renderer.wait()?;
            self.take_answers()?;
        }
        Ok(())
    }

    /// Of the chosen tool.
    pub(super) fn undo(&mut self) -> Outcome {
        self.catch_up()?;
        let Self { stage, tools, .. } = self;
        match (tools.chosen, &mut self.plan) {
            (Tool::Decal, _) => Ok(stage.scenery.take_back_decal(&mut stage.renderer)?),
            (Tool::Brush, Some(plan)) => tools.canvas.undo(stage, plan).and_then(|()| self.save_paint()),
            (Tool::Ground, Some(plan)) => tools.earthworks.undo(stage, plan),
            _ => Ok(()),
        }
    }

    pub(super) fn save_paint(&mut self) -> Outcome {
        let Some(plan) = self.plan.as_mut().filter(|_| !self.tools.canvas.is_saved()) else { return Ok(()) };
        self.tools.canvas.save(plan, &mut self.loading)?;
        self.panel.problem.take_if(|problem| problem.starts_with(NOT_SAVED));
        Ok(())
    }

    /// A map is large, so this waits to be asked for.
    pub(super) fn save_maps(&mut self) -> Outcome {
        self.catch_up()?;
        let Some(plan) = self.plan.as_ref().filter(|_| !self.tools.earthworks.is_saved()) else { return Ok(()) };
        self.tools.earthworks.save(plan)?;
        // What the scene stands on the ground follows it, and a load that is under way may have read the old maps.
        self.loading.reload();
        self.panel.problem.take_if(|problem| problem.starts_with(MAPS_NOT_SAVED));
        Ok(())
    }

    /// Before the scene goes.
    pub(super) fn secure_work(&mut self) -> Outcome {
        let Some(plan) = &mut self.plan else { return Ok(()) };
        let paint = self.tools.canvas.secure(plan, &mut self.loading);
        paint.and(self.tools.earthworks.secure(plan))
    }
}
