//! Questions of what lies under a pixel. A frame asks one, and its answer comes some frames later.

use std::collections::VecDeque;
use std::time::Instant;

use grainwork::glam::UVec2;
use grainwork::{Pick, View};

use crate::stage::Stage;

/// Of a stroke's points, no more wait for a frame, so that slow frames do not trail the hand by long.
const LONGEST_QUEUE: usize = 4;

/// What a pick is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Inspect,
    /// From the point that was inspected.
    Measure,
    Decal,
    /// To show a brush, and to keep one that rests on the ground at work.
    Hover,
    /// The start of a stroke.
    Press {
        erases: bool,
    },
    Drag,
    /// The end of a stroke. Its pixel does not count.
    Lift,
}

#[derive(Default)]
pub struct Picks {
    /// Each with the time at which the user did it.
    waiting: VecDeque<(UVec2, Purpose, Instant)>,
    asked: VecDeque<(Purpose, Instant)>,
}

impl Picks {
    pub fn ask(&mut self, pixel: UVec2, purpose: Purpose) {
        if purpose == Purpose::Drag && self.waiting.len() >= LONGEST_QUEUE {
            self.waiting.pop_back_if(|(_, last, _)| *last == Purpose::Drag);
        }
        self.waiting.push_back((pixel, purpose, Instant::now()));
    }

    /// Whether something that the user did has yet to take effect.
    pub fn is_busy(&self) -> bool {
        !self.waiting.is_empty() || self.asked.iter().any(|(purpose, _)| *purpose != Purpose::Hover)
    }

    /// Draws a frame that asks the next question, or else looks under `hover`.
    pub fn draw(&mut self, stage: &mut Stage, mut view: View, hover: Option<UVec2>) -> grainwork::Result<()> {
        let next = self.waiting.front().copied().or(hover.map(|pixel| (pixel, Purpose::Hover, Instant::now())));
        // The window may have shrunk since.
        view.pick = next.map(|(pixel, ..)| pixel.min(view.settings.size - 1));
        stage.draw_view(view)?;
        self.waiting.pop_front();
        self.asked.extend(next.map(|(_, purpose, time)| (purpose, time)));
        Ok(())
    }

    pub fn take_answers(&mut self, stage: &mut Stage) -> grainwork::Result<Vec<(Pick, Purpose, Instant)>> {
        let picks = stage.renderer.take_picks()?.into_iter();
        Ok(picks.map_while(|pick| self.asked.pop_front().map(|(purpose, time)| (pick, purpose, time))).collect())
    }
}
