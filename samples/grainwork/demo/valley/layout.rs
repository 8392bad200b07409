//! Where things lie, in metres: the valley, its floor, its road and its sun. A point is an x and a z of the world.

use grainwork::glam::{FloatExt, IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::demo::carving::{scatter, smoothstep};

/// The first camera stands on the road here, and looks up the valley along -Z.
pub const LOOKOUT: Vec2 = Vec2::new(0.0, 2500.0);
/// The direction toward the sun. A side valley opens this way, through which its light reaches the lookout.
pub const SUN: Vec3 = Vec3::new(-0.88, 0.3, 0.37);
/// How far ahead of the lookout the road starts and ends.
pub const ROAD_ENDS: [f32; 2] = [-5376.0, 3456.0];
/// The z at which the valley ends in a cirque.
const HEAD: f32 = -1300.0;

/// Gradient noise from about -1 to 1, whose cells are so wide. Its lattice is turned off the axes.
pub fn swell(at: Vec2, size: f32, seed: i32) -> f32 {
    let point = Vec2::new(0.8, 0.6).rotate(at) / size;
    let (cell, within) = (point.floor().as_ivec2(), point - point.floor());
    let far = within * within * (3.0 - 2.0 * within);
    let corner = |side: IVec2| random_pair(cell + side, seed).dot(within - side.as_vec2());
    let row = |y: i32| corner(IVec2::new(0, y)).lerp(corner(IVec2::new(1, y)), far.x);
    2.0 * row(0).lerp(row(1), far.y)
}

/// Two numbers from -1 to 1.
pub fn random_pair(cell: IVec2, seed: i32) -> Vec2 {
    Vec2::new(scatter(cell.extend(seed)), scatter(cell.extend(!seed)))
}

/// The middle of the valley, so far ahead of the lookout.
pub fn axis(ahead: f32) -> Vec2 {
    LOOKOUT + Vec2::new(260.0 * (ahead / 1150.0).sin() * smoothstep(0.0, 1500.0, ahead.abs()), -ahead)
}

/// The middle of the road, likewise.
pub fn road(ahead: f32) -> Vec2 {
    let bends = 55.0 * (ahead / 210.0).sin() * smoothstep(0.0, 300.0, ahead.abs());
    axis(ahead) + Vec2::X * (bends + 9.0 * ((ahead / 30.0).cos() - 1.0))
}

/// How much wider the road is along x than straight across.
pub fn road_slant(ahead: f32) -> f32 {
    road(ahead + 0.5).distance(road(ahead - 0.5))
}

/// The point so far to the right of the road's middle.
pub fn beside_road(ahead: f32, right: f32) -> Vec2 {
    road(ahead) + Vec2::X * right * road_slant(ahead)
}

/// The distance from the road's middle. It is exact enough near the road.
pub fn from_road(at: Vec2) -> f32 {
    let ahead = (LOOKOUT.y - at.y).min(ROAD_ENDS[1]);
    let distance = at.distance(road(ahead));
    if distance < 100.0 { distance / road_slant(ahead) } else { distance }
}

/// The height of the ground without its mountains. The lookout is on the side of a knoll.
pub fn floor(at: Vec2) -> f32 {
    let knoll = 15.0 / (1.0 + (at.distance(LOOKOUT + Vec2::Y * 55.0) / 100.0).powi(2));
    0.012 * (LOOKOUT.y - at.y) + 9.0 * swell(at, 420.0, 1) + 2.2 * swell(at, 110.0, 2) + knoll
}

/// The distance from the floors of the valley and the side valley. It is negative on them.
pub fn from_floor(at: Vec2) -> f32 {
    let main = Vec2::new(at.x - axis(LOOKOUT.y - at.y).x, (at.y - HEAD).min(0.0)).length() - 330.0;
    let (from_mouth, sunward) = (at - LOOKOUT + Vec2::Y * 250.0, SUN.xz().normalize());
    let along = from_mouth.dot(sunward).max(0.0);
    main.min(from_mouth.distance(sunward * along) - 380.0 + 0.07 * along)
}
