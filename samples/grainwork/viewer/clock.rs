//! Runs the scene's clock, by which clips play, the wind blows and decals live.

use std::time::Instant;

use egui::{DragValue, Slider, Ui};
use grainwork::Result;

use crate::stage::Stage;

const STEP_SECONDS: f64 = 1.0 / 30.0;

pub struct Clock {
    seconds: f64,
    read_at: Instant,
    pub is_running: bool,
}

impl Clock {
    pub fn new() -> Self {
        Self { seconds: 0.0, read_at: Instant::now(), is_running: true }
    }

    pub fn set(&mut self, seconds: f64) {
        (self.seconds, self.read_at) = (seconds, Instant::now());
    }

    pub fn tick(&mut self, stage: &mut Stage) -> Result<()> {
        self.set(self.seconds + if self.is_running { self.read_at.elapsed().as_secs_f64() } else { 0.0 });
        stage.set_time(self.seconds)
    }

    /// Stops it, so many steps from where it is.
    pub fn step(&mut self, steps: f64) {
        self.is_running = false;
        self.set(self.seconds + steps * STEP_SECONDS);
    }

    /// A slider over one round of so many seconds, which stops the clock where it is left.
    pub fn scrubber(&mut self, ui: &mut Ui, period: f64) {
        let mut share = (self.seconds / period).rem_euclid(1.0);
        let slider = ui.scope(|ui| {
            ui.spacing_mut().slider_width = ui.available_width();
            // The round's very end is the start of the next.
            ui.add(
                Slider::new(&mut share, 0.0..=0.9999)
                    .show_value(false)
                    .smart_aim(false)
                    .clamping(egui::SliderClamping::Edits),
            )
        });
        if slider.inner.changed() {
            self.is_running = false;
            self.set(share * period);
        }
    }

    pub fn controls(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.is_running, "Clock");
            let mut seconds = self.seconds;
            let control = DragValue::new(&mut seconds).speed(0.02).fixed_decimals(2).suffix(" s");
            if ui.add(control.update_while_editing(false)).changed() && seconds.is_finite() {
                self.set(seconds);
            }
        });
    }
}
