//! The views that streaming should prepare for, besides the one that is drawn.

use glam::DQuat;

use crate::{Camera, Settings};

/// How far ahead motion is followed: about twice the frames that a page takes to arrive.
const FRAMES_AHEAD: f64 = 8.0;
/// In radians. A faster turn has left the prefetched view behind before its pages come.
const MOST_TURN: f64 = 0.7;
/// A step this many times longer than the one before is a cut, and says nothing of the next.
const CUT_RATIO: f64 = 4.0;

/// How a frame relates to the one before, from the least to the most change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// Nothing that it shows has changed.
    Resting,
    Moving,
    /// The first frame, one after a cut, or a still.
    Anew,
}

/// The cameras of one frame.
#[derive(Clone, Copy, PartialEq)]
pub struct Cameras {
    pub drawn: Camera,
    pub ahead: Option<Camera>,
    pub announced: Option<Camera>,
    pub pace: Pace,
}

impl Cameras {
    pub fn only(drawn: Camera) -> Self {
        Self { drawn, ahead: None, announced: None, pace: Pace::Anew }
    }
}

#[derive(Default)]
pub struct Foresight {
    pub announced: Option<Camera>,
    /// Changes whenever a frame may want other pages than the one before.
    pub rest: u32,
    /// Changes whenever the drawn camera or the settings do, whatever moves in the scene.
    pub stand: u32,
    /// With its pace as if it rested.
    last_frame: Option<(Cameras, Settings)>,
    last_rest: u32,
    /// The distance and the angle of the last frame's step.
    last_step: [f64; 2],
}

impl Foresight {
    pub fn note_change(&mut self) {
        self.rest = self.rest.wrapping_add(1);
    }

    /// The cameras of the next frame. Without `may_move`, it is taken for a still.
    pub fn next_frame(&mut self, drawn: &Camera, settings: &Settings, may_move: bool) -> Cameras {
        let before = self.last_frame.as_ref().map_or(*drawn, |(cameras, _)| cameras.drawn);
        let shift = drawn.position - before.position;
        let turn = drawn.orientation.normalize() * before.orientation.normalize().inverse();
        let turn = if drawn.orientation == before.orientation {
            Default::default()
        } else if turn.w < 0.0 {
            -turn
        } else {
            turn
        }
        .to_scaled_axis();
        let step = [shift.length(), turn.length()];
        let earlier = std::mem::replace(&mut self.last_step, step);
        let [shifts, turns] = [0, 1].map(|part| step[part] > 0.0 && step[part] <= CUT_RATIO * earlier[part]);
        let ahead = (may_move && settings.prefetch && (shifts || turns)).then(|| Camera {
            position: drawn.position + shift * FRAMES_AHEAD * f64::from(shifts),
            orientation: DQuat::from_scaled_axis((turn * FRAMES_AHEAD * f64::from(turns)).clamp_length_max(MOST_TURN))
                * drawn.orientation,
            ..*drawn
        });

        // Feedback goes by the drawn view alone, so it rests a frame before the view ahead has gone.
        let is_same = |(cameras, last): &(Cameras, Settings)| cameras.drawn == *drawn && last == settings;
        let stands = self.last_frame.as_ref().is_some_and(is_same);
        self.stand = self.stand.wrapping_add(u32::from(!stands));
        let is_resting = self.last_rest == self.rest && stands;
        let is_cut = (step[0] > 0.0 && !shifts) || (step[1] > 0.0 && !turns) || self.last_frame.is_none();
        let frame =
            (Cameras { drawn: *drawn, ahead, announced: self.announced, pace: Pace::Resting }, settings.clone());
        if self.last_frame.as_ref() != Some(&frame) {
            self.note_change();
        }
        self.last_rest = self.rest;
        let pace = match (is_cut || !may_move, is_resting) {
            (true, _) => Pace::Anew,
            (false, true) => Pace::Resting,
            (false, false) => Pace::Moving,
        };
        Cameras { pace, ..self.last_frame.insert(frame).0 }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn steady_motion_is_followed_and_a_cut_is_not() {
        let mut foresight = Foresight::default();
        let mut ahead_of = |x: f64, angle: f64| {
            let camera =
                Camera { position: DVec3::X * x, orientation: DQuat::from_rotation_y(angle), ..Camera::default() };
            foresight.next_frame(&camera, &Settings::default(), true).ahead
        };
        assert_eq!([ahead_of(0.0, 0.0), ahead_of(1.0, 0.01)], [None; 2]);
        let ahead = ahead_of(2.0, 0.02).unwrap();
        assert_eq!(ahead.position.x, 10.0);
        assert!(ahead.orientation.angle_between(DQuat::from_rotation_y(0.1)) < 1e-6);
        assert_eq!([ahead_of(50.0, 2.0), ahead_of(50.0, 2.0)], [None; 2]);
    }
}
