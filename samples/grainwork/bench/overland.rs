//! Cameras that keep to a landscape: a walk over it, and a low flight.

use std::f64::consts::TAU;

use grainwork::glam::{DVec2, DVec3, Vec3Swizzles};
use grainwork::{Camera, Landscape, Projection};

use super::motion::level_heading;
use crate::failure::Outcome;
use crate::stage::{Stage, terrain};

const EYE_HEIGHT: f64 = 1.7;
/// In units a frame: a walk in metres, at 60 frames a second.
const PACE: f64 = 1.5 / 60.0;
/// The top of a walker's picture lies so many degrees below the horizon.
const DIP: f64 = 5.0;
const STEEPEST_PITCH: f64 = 85.0;
/// In units a second. Over a small landscape it is less.
const FLYING_SPEED: f64 = 100.0;
/// A flight is as high above the ground as it gets ahead in so many seconds.
const ALTITUDE_SECONDS: f64 = 0.6;

/// The first that lies under or over the stage's camera, or else the very first.
pub fn landscape_of(stage: &Stage) -> Option<&Landscape> {
    let all = || stage.scenery.landscapes().iter().filter_map(|&id| stage.renderer.landscape(id).ok());
    all().find(|landscape| landscape.contains(stage.viewpoint.camera.position.xz())).or_else(|| all().next())
}

fn middle(landscape: &Landscape) -> DVec2 {
    landscape.origin.xz() + landscape.size / 2.0
}

/// A straight walk, which turns back at the landscape's edges.
pub struct Hike {
    landscape: Landscape,
    /// Turned to look ahead and down.
    camera: Camera,
    start: DVec2,
    heading: DVec2,
}

impl Hike {
    /// From under the stage's camera, or else from the landscape's middle, and in the direction in which it looks.
    pub fn new(stage: &Stage, landscape: &Landscape) -> Outcome<Self> {
        let mut camera = stage.viewpoint.camera;
        let (place, heading) = (camera.position.xz(), level_heading(&camera));
        let angle = if let Projection::Perspective(angle) = camera.projection { angle } else { 60.0 };
        let pitch = (angle / 2.0 + DIP).min(STEEPEST_PITCH).to_radians();
        camera.orientation = Camera::look_at(DVec3::ZERO, heading.with_y(-pitch.tan()))?.orientation;
        let start = if landscape.contains(place) { place } else { middle(landscape) };
        Ok(Self { landscape: landscape.clone(), camera, start, heading: heading.xz() })
    }

    pub fn camera(&self, step: u32) -> Camera {
        let (corner, size) = (self.landscape.origin.xz(), self.landscape.size);
        let round = (self.start - corner + self.heading * f64::from(step) * PACE).rem_euclid(2.0 * size);
        let mut camera = self.camera;
        let place = corner + size - (round - size).abs();
        camera.position = terrain::on_ground(&self.landscape, place) + DVec3::Y * EYE_HEIGHT;
        camera
    }
}

/// The eye and the target at a time, on a wide circle around a landscape's middle of which `seconds` cover one round at
/// most. The camera looks `pitch` degrees down.
pub fn flight(landscape: &Landscape, seconds: f64, pitch: f64, time: f64) -> (DVec3, DVec3) {
    let radius = 0.35 * landscape.size.min_element();
    let speed = FLYING_SPEED.min(TAU * radius / seconds);
    let ((sine, cosine), altitude) = ((time * speed / radius).sin_cos(), speed * ALTITUDE_SECONDS);
    let eye =
        terrain::on_ground(landscape, middle(landscape) + DVec2::new(sine, cosine) * radius) + DVec3::Y * altitude;
    (eye, eye + DVec3::new(cosine, -pitch.to_radians().tan(), -sine) * altitude)
}
