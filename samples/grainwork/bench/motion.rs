//! What moves while a view is measured. It goes by frames and not by time, so every run draws the same.

use std::f64::consts::TAU;

use grainwork::Camera;
use grainwork::glam::{DQuat, DVec3, Quat, Vec3};

use super::overland::Hike;
use crate::stage::Viewpoint;

/// The frames in one round of the swaying camera.
const SWAY_FRAMES: f64 = 240.0;
/// In units a frame: a walk in metres, at 60 frames a second.
const WALKING_PACE: f64 = 1.4 / 60.0;
const WALK_LENGTH: f64 = 4.0;
/// A walker looks so many degrees to each side, and back within so many frames.
const GLANCE_ANGLE: f64 = 10.0;
const GLANCE_FRAMES: f64 = 360.0;
/// In degrees a frame.
const SUN_PACE: f64 = 0.05;

#[derive(Clone, Copy, Default)]
pub struct Motion<'a> {
    pub hike: Option<&'a Hike>,
    pub sways: bool,
    pub walks: bool,
    pub turns_sun: bool,
}

impl Motion<'_> {
    pub fn camera(self, viewpoint: &Viewpoint, step: u32) -> Camera {
        match self {
            Self { hike: Some(hike), .. } => hike.camera(step),
            Self { walks: true, .. } => walked(viewpoint.camera, step),
            Self { sways: true, .. } => swayed(viewpoint, step),
            _ => viewpoint.camera,
        }
    }

    pub fn sun_direction(self, first: Vec3, step: u32) -> Vec3 {
        let angle = (f64::from(step) * SUN_PACE % 360.0).to_radians();
        if self.turns_sun { Quat::from_rotation_y(angle as f32) * first } else { first }
    }
}

/// The camera goes round a small circle and looks from side to side. It never rests, and however long the
/// run is, it never leaves the workload behind.
fn swayed(viewpoint: &Viewpoint, step: u32) -> Camera {
    let (sine, cosine) = (f64::from(step) / SWAY_FRAMES * TAU).sin_cos();
    let mut camera = viewpoint.camera;
    let right = camera.orientation * DVec3::X;
    camera.position += (right * sine + DVec3::Y.cross(right) * (1.0 - cosine)) * viewpoint.distance * 0.05;
    camera.orientation = DQuat::from_rotation_y(sine * 5_f64.to_radians()) * camera.orientation;
    camera
}

/// The level unit vector along which a camera walks. One that looks straight down walks toward the top of its picture.
pub fn level_heading(camera: &Camera) -> DVec3 {
    let ahead = Some(camera.forward().with_y(0.0)).filter(|level| level.length() > 1e-6);
    ahead.unwrap_or(camera.orientation * DVec3::Y).normalize()
}

/// The camera goes forward and back at its own height.
fn walked(mut camera: Camera, step: u32) -> Camera {
    let ahead = level_heading(&camera);
    let round = f64::from(step) * WALKING_PACE % (2.0 * WALK_LENGTH);
    camera.position += ahead * (WALK_LENGTH - (round - WALK_LENGTH).abs());
    let glance = (f64::from(step) / GLANCE_FRAMES * TAU).sin() * GLANCE_ANGLE.to_radians();
    camera.orientation = DQuat::from_rotation_y(glance) * camera.orientation;
    camera
}
