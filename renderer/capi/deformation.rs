//! How a material's description moves its surface.

use super::input::{optional, or};
use super::material::gw_map;
use crate::{Displacement, HeightOffset, Offset, Result, Waves, Wind};

/// Dices near triangles, and moves them along the normal by the heights of all layers. It is refused without any.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_displacement {
    pub enabled: bool,
    /// Takes each number that can be zero as it is.
    pub literal: bool,
    pub reserved: [u8; 6],
    /// From black to white, in the mesh's own units; 0.05 by default.
    pub magnitude: f32,
    /// The height that stays on the mesh; 0.5 by default.
    pub middle: f32,
    /// The distances at which it starts to flatten, and is flat; INFINITY if both are zero.
    pub fade: [f32; 2],
}

/// Bends each instance about its origin, in gusts. docs/reference/deformation.md has the defaults.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_wind {
    pub enabled: bool,
    /// Takes each number that can be zero as it is.
    pub literal: bool,
    pub reserved: [u8; 2],
    /// Where it blows to. Only x and z count.
    pub direction: [f32; 3],
    /// The farthest that it pushes a point at `height` above the origin.
    pub sway: f32,
    pub height: f32,
    /// How often a gust passes in a second, and how far apart gusts are.
    pub frequency: f32,
    pub gust_size: f32,
    /// The farthest that a point shakes besides, how far apart points are that shake alike, and how often they do.
    pub flutter: f32,
    pub flutter_size: f32,
    pub flutter_frequency: f32,
}

/// A sum of Gerstner waves over the world's x and z. docs/reference/deformation.md has the defaults.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_waves {
    pub enabled: bool,
    /// Takes each number that can be zero as it is.
    pub literal: bool,
    pub reserved: [u8; 2],
    /// Where the first one travels to.
    pub direction: [f32; 3],
    /// Of all together.
    pub amplitude: f32,
    /// Both are the first one's.
    pub wavelength: f32,
    pub speed: f32,
    /// 0 to 1.
    pub steepness: f32,
    /// The most degrees by which the others are turned from the first.
    pub spread: f32,
    /// 1 to 8.
    pub count: u32,
}

/// Moves each vertex in the world, by the sum of its parts and of its shader's offset function.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_offset {
    pub enabled: bool,
    /// Takes each number that can be zero as it is.
    pub literal: bool,
    pub reserved: [u8; 2],
    /// A longer offset is cut to this, and bounds grow by it; 1 by default.
    pub maximum: f32,
    /// The distances at which it starts to fade, and has stopped; INFINITY if both are zero.
    pub fade: [f32; 2],
    /// The width of its smallest bump. By default that follows from the waves and the height map.
    pub feature_size: f32,
    pub wind: gw_wind,
    pub waves: gw_waves,
    /// Lifts along y. Its transform takes the world's x and z to its UVs.
    pub height_map: gw_map,
    /// From black to white; 1 by default.
    pub height_scale: f32,
    /// The height that lifts nothing.
    pub height_middle: f32,
}

impl gw_displacement {
    pub(super) fn of(displacement: Option<Displacement>) -> Self {
        let Displacement { magnitude, middle, fade } = displacement.unwrap_or_default();
        Self { enabled: displacement.is_some(), literal: true, reserved: [0; _], magnitude, middle, fade }
    }

    pub(super) fn displacement(&self) -> Option<Displacement> {
        let plain = Displacement::default();
        self.enabled.then_some(Displacement {
            magnitude: or(self.magnitude, plain.magnitude, self.literal),
            middle: or(self.middle, plain.middle, self.literal),
            fade: or(self.fade, plain.fade, self.literal),
        })
    }
}

impl gw_wind {
    #[rustfmt::skip]
    fn of(wind: Option<Wind>) -> Self {
        let Wind { direction, sway, height, frequency, gust_size, flutter, flutter_size, flutter_frequency } = wind.unwrap_or_default();
        let (enabled, direction) = (wind.is_some(), direction.into());
        Self { enabled, literal: true, reserved: [0; _], direction, sway, height, frequency, gust_size, flutter, flutter_size, flutter_frequency }
    }

    fn wind(&self) -> Option<Wind> {
        let plain = Wind::default();
        self.enabled.then_some(Wind {
            direction: or(self.direction.into(), plain.direction, false),
            sway: or(self.sway, plain.sway, self.literal),
            height: or(self.height, plain.height, false),
            frequency: or(self.frequency, plain.frequency, self.literal),
            gust_size: or(self.gust_size, plain.gust_size, false),
            flutter: self.flutter,
            flutter_size: or(self.flutter_size, plain.flutter_size, false),
            flutter_frequency: or(self.flutter_frequency, plain.flutter_frequency, self.literal),
        })
    }
}

impl gw_waves {
    #[rustfmt::skip]
    fn of(waves: Option<Waves>) -> Self {
        let Waves { direction, amplitude, wavelength, speed, steepness, spread, count } = waves.unwrap_or_default();
        let (enabled, direction) = (waves.is_some(), direction.into());
        Self { enabled, literal: true, reserved: [0; _], direction, amplitude, wavelength, speed, steepness, spread, count }
    }

    fn waves(&self) -> Option<Waves> {
        let plain = Waves::default();
        self.enabled.then_some(Waves {
            direction: or(self.direction.into(), plain.direction, false),
            amplitude: or(self.amplitude, plain.amplitude, self.literal),
            wavelength: or(self.wavelength, plain.wavelength, false),
            speed: or(self.speed, plain.speed, self.literal),
            steepness: or(self.steepness, plain.steepness, self.literal),
            spread: or(self.spread, plain.spread, self.literal),
            count: or(self.count, plain.count, false),
        })
    }
}

impl gw_offset {
    pub(super) fn of(offset: Option<Offset>) -> Self {
        let enabled = offset.is_some();
        let Offset { maximum, fade, feature_size, wind, waves, height } = offset.unwrap_or_default();
        Self {
            enabled,
            literal: true,
            reserved: [0; _],
            maximum,
            fade,
            feature_size: feature_size.unwrap_or(0.0),
            wind: gw_wind::of(wind),
            waves: gw_waves::of(waves),
            height_map: gw_map::of(height.map(|height| height.map)),
            height_scale: height.map_or(1.0, |height| height.scale),
            height_middle: height.map_or(0.0, |height| height.middle),
        }
    }

    pub(super) fn offset(&self) -> Result<Option<Offset>> {
        let (plain, scale): (Offset, f32) = (Offset::default(), or(self.height_scale, 1.0, self.literal));
        Ok(self.enabled.then_some(Offset {
            maximum: or(self.maximum, plain.maximum, self.literal),
            fade: or(self.fade, plain.fade, self.literal),
            feature_size: optional(self.feature_size, false),
            wind: self.wind.wind(),
            waves: self.waves.waves(),
            height: self.height_map.map()?.map(|map| HeightOffset { map, scale, middle: self.height_middle }),
        }))
    }
}
