//! Lays the overlay out: one window of sections, and what has to be said of loading.

use std::path::PathBuf;

use egui::{Align2, Area, CollapsingHeader, Frame, Key, ProgressBar, TextEdit, Ui, Window};

use super::figures::Figures;
use super::inspector::Inspector;
use super::loading::Loading;
use super::tools::Tools;
use super::{keys, settings};
use crate::stage::Stage;

/// What a key or a button asks of the session.
pub enum Request {
    Screenshot,
    Reload,
    Undo,
    SavePaint,
    SaveMaps,
    Open(PathBuf),
}

pub struct Panel {
    pub is_shown: bool,
    /// It stays until it is dismissed, or a load succeeds.
    pub problem: Option<String>,
    pub last_screenshot: Option<PathBuf>,
    typed_path: String,
}

impl Panel {
    pub fn new() -> Self {
        Self { is_shown: true, problem: None, last_screenshot: None, typed_path: String::new() }
    }

    pub fn window(
        &mut self,
        ui: &Ui,
        stage: &mut Stage,
        figures: &Figures,
        inspector: &mut Inspector,
        tools: &mut Tools,
    ) -> Option<Request> {
        let (screen, mut request) = (ui.content_rect().shrink(8.0), None);
        let window = Window::new("Grainwork").pivot(Align2::RIGHT_TOP).default_pos(screen.right_top()).resizable(false);
        window.show(ui, |ui| {
            ui.set_width(310.0);
            let room = (screen.height() - 48.0).max(24.0);
            egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
                let Stage { renderer, settings, viewpoint, .. } = stage;
                let (device, stats) = (renderer.device(), renderer.stats());
                figures.frame(ui);
                ui.collapsing("Passes", |ui| figures.passes(ui));
                ui.collapsing("Pools", |ui| figures.pools(ui));
                CollapsingHeader::new("Picture")
                    .default_open(true)
                    .show(ui, |ui| settings::picture(ui, settings, &mut viewpoint.camera, device));
                ui.collapsing("Quality", |ui| settings::quality(ui, settings));
                ui.collapsing("Light", |ui| settings::light(ui, settings));
                ui.collapsing("Streaming", |ui| stats.map(|stats| settings::streaming(ui, settings, stats, device)));
                ui.collapsing("Runtime textures", |ui| {
                    figures.runtime(ui);
                    settings::runtime(ui, settings);
                });
                CollapsingHeader::new("Left button")
                    .default_open(true)
                    .show(ui, |ui| request = tools.controls(ui, stage));
                CollapsingHeader::new("Inspect").default_open(true).show(ui, |ui| inspector.controls(ui, stage));
                ui.collapsing("Keys", |ui| {
                    super::figures::table(ui, "keys", keys::CONTROLS.map(|(key, does)| (key, does.into())))
                });
                request = self.files(ui).or(request.take());
            });
        });
        request
    }

    fn files(&mut self, ui: &mut Ui) -> Option<Request> {
        ui.separator();
        let field = ui.add(TextEdit::singleline(&mut self.typed_path).hint_text("Drop a file, or type its path"));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let path = self.typed_path.trim().trim_matches('"');
        let open = (is_entered && !path.is_empty()).then(|| Request::Open(path.into()));
        let buttons = ui.horizontal(|ui| {
            let reload = ui.button("Reload").clicked().then_some(Request::Reload);
            let screenshot = ui.button("Screenshot").clicked().then_some(Request::Screenshot);
            self.last_screenshot.as_ref().map(|path| ui.weak(path.display().to_string()));
            reload.or(screenshot)
        });
        open.or(buttons.inner)
    }

    /// These show even while the window is hidden.
    pub fn notices(&mut self, ui: &Ui, loading: &Loading) {
        if loading.progress().is_none() && self.problem.is_none() {
            return;
        }
        Area::new("notices".into()).anchor(Align2::CENTER_BOTTOM, [0.0, -16.0]).fade_in(false).show(ui, |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width((ui.content_rect().width() - 48.0).clamp(48.0, 480.0));
                if let Some(share) = loading.progress() {
                    let verb = if share > 0.0 { "Baking" } else { "Reading" };
                    ui.label(format!("{verb} {}", loading.input.name()));
                    ui.add(ProgressBar::new(share).show_percentage());
                }
                self.problem.take_if(|problem| {
                    ui.colored_label(ui.visuals().error_fg_color, problem.as_str());
                    ui.button("Dismiss").clicked()
                });
            });
        });
    }
}
