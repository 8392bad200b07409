//! From a material's offset and displacement to their records, and to what culling and shadows must allow for.

use std::collections::HashMap;
use std::f32::consts::PI;

use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::recipe::fade_record;
use crate::shaders::{
    DEFORMS_BY_HEIGHT, DEFORMS_BY_OFFSET, DEFORMS_BY_WIND, DisplacementRecord, FUNCTION_OFFSET, FUNCTION_OPACITY,
    Leeway, MapRecord, Moment, OFFSET_FUNCTION, OFFSET_HEIGHT, OFFSET_WAVES, OFFSET_WIND, OffsetRecord, PlaneWave,
    WORLD_CELL_SIZE, WaveRecord, WindRecord,
};
use crate::{Displacement, Material, Offset, Waves, Wind};

/// Stands for an infinite distance, and stays finite when shaders add to it.
const ENDLESS: f32 = 1e30;
/// Each wave's length and height, as shares of the one before. No two of the lengths have a common period.
const NEXT_WAVE: [f32; 2] = [0.618, 0.5];
/// A height map's smallest bump is taken to be so many texels wide.
const BUMP_TEXELS: f32 = 4.0;

/// A material's offset, as it is compiled.
pub struct CompiledOffset {
    pub record: OffsetRecord,
    pub wind: WindRecord,
    bend: f32,
}

/// The materials in use that move vertices, by their index.
#[derive(Default)]
pub struct Deformers {
    in_use: HashMap<u32, Leeway>,
    /// Of all those, unless one has gone since it was found.
    sum: Option<Leeway>,
    /// Whether any has changed its leeway since the last frame.
    pub has_other_leeway: bool,
}

impl Moment {
    pub fn of(time: f64) -> Self {
        Self { seconds: time.floor() as i64 as i32, fraction: (time - time.floor()) as f32 }
    }
}

impl Leeway {
    pub fn join(self, other: Self) -> Self {
        Self {
            offset: self.offset.max(other.offset),
            offset_end: self.offset_end.max(other.offset_end),
            bend: self.bend.max(other.bend),
            lift: Vec2::new(self.lift.x.min(other.lift.x), self.lift.y.max(other.lift.y)),
            lift_end: self.lift_end.max(other.lift_end),
            timed_end: self.timed_end.max(other.timed_end),
            eye_end: self.eye_end.max(other.eye_end),
            needs_vertices: self.needs_vertices | other.needs_vertices,
        }
    }

    /// `timed` are the functions of its shader that go by the time.
    pub fn of<T>(material: &Material<T>, compiled: Option<&CompiledOffset>, timed: u32) -> Self {
        let mut leeway = Self::zeroed();
        let mut end_of = |[_, end]: [f32; 2]| {
            leeway.eye_end = leeway.eye_end.max(if end < ENDLESS { end } else { 0.0 });
            end.min(ENDLESS)
        };
        let offset_end = material.offset.as_ref().map_or(0.0, |offset| end_of(offset.fade));
        let lift_end = material.displacement.map_or(0.0, |displacement| end_of(displacement.fade));
        if let Some(CompiledOffset { record, bend, .. }) = compiled.filter(|it| it.record.parts != 0) {
            (leeway.offset, leeway.offset_end, leeway.bend) = (record.maximum, offset_end, *bend);
            if record.parts & (OFFSET_WIND | OFFSET_WAVES) != 0 || timed & FUNCTION_OFFSET != 0 {
                leeway.timed_end = offset_end;
            }
        }
        if timed & FUNCTION_OPACITY != 0 {
            leeway.timed_end = ENDLESS;
        }
        if let Some(Displacement { magnitude, middle, .. }) = material.displacement {
            let ends = Vec2::new(-middle, 1.0 - middle) * magnitude;
            (leeway.lift, leeway.lift_end) = (Vec2::new(ends.min_element(), ends.max_element()), lift_end);
        }
        leeway.needs_vertices = (deformations_of(material, compiled) & !DEFORMS_BY_WIND != 0).into();
        leeway
    }
}

impl Deformers {
    /// For a material that has come into use or has changed, and with `None` for one that is no longer used.
    pub fn set(&mut self, material: u32, leeway: Option<Leeway>) {
        let leeway = leeway.filter(|leeway| *leeway != Leeway::zeroed());
        let old = match leeway {
            Some(leeway) => self.in_use.insert(material, leeway),
            None => self.in_use.remove(&material),
        };
        if old != leeway {
            self.sum = None;
        }
    }

    pub fn sum(&mut self) -> Leeway {
        *self.sum.get_or_insert_with(|| self.in_use.values().copied().fold(Leeway::zeroed(), Leeway::join))
    }
}

/// The `DEFORMS_` flags that a material needs. No number decides them.
pub fn deformations_of<T>(material: &Material<T>, offset: Option<&CompiledOffset>) -> u32 {
    offset.map_or(0, |offset| if offset.record.parts & !OFFSET_WIND == 0 { DEFORMS_BY_WIND } else { DEFORMS_BY_OFFSET })
        | (u32::from(material.displacement.is_some()) * DEFORMS_BY_HEIGHT)
}

pub fn displacement_record(Displacement { magnitude, middle, fade }: Displacement) -> DisplacementRecord {
    DisplacementRecord { magnitude, middle, fade: fade_record(fade) }
}

fn over_ground(direction: Vec3) -> Vec2 {
    direction.with_y(0.0).normalize().xz()
}

fn plane_wave(rate: Vec3, frequency: f32) -> PlaneWave {
    let whole = (rate.as_dvec3() * f64::from(WORLD_CELL_SIZE)).extend(frequency.into()).fract_gl() * 2f64.powi(32);
    PlaneWave { whole: whole.as_uvec4(), rate: rate.extend(frequency) }
}

fn wind_record(wind: Wind, OffsetRecord { fade, maximum, .. }: OffsetRecord) -> WindRecord {
    let (along, own) = (wind.direction.with_y(0.0).normalize(), Vec3::new(3.7, 0.0, 6.1) / wind.height);
    let swings = [(-along / wind.gust_size, 1.0), (own, 2.3), (-own, 1.7)];
    let flutters = [([0.36, 0.8, -0.48], 1.0), ([-0.8, 0.0, -0.6], 1.31), ([0.48, -0.6, -0.64], 0.83)];
    WindRecord {
        swings: swings.map(|(rate, pace)| plane_wave(rate, pace * wind.frequency)),
        flutters: flutters
            .map(|(way, pace)| plane_wave(Vec3::from(way) / wind.flutter_size, pace * wind.flutter_frequency)),
        push: along.xz() * wind.sway,
        height_rate: wind.height.recip(),
        flutter: wind.flutter,
        fade,
        maximum,
        reserved: 0,
    }
}

fn wave_records(waves: Waves) -> impl Iterator<Item = WaveRecord> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let all_heights: f32 = (0..waves.count as i32).map(|index| NEXT_WAVE[1].powi(index)).sum();
    (0..waves.count as i32).map(move |index| {
        let [length, height] = NEXT_WAVE.map(|share| share.powi(index));
        let turn = Vec2::from_angle(waves.spread.to_radians() * (GOLDEN_ANGLE * index as f32).sin());
        let (direction, amplitude) =
            (turn.rotate(over_ground(waves.direction)), waves.amplitude * height / all_heights);
        WaveRecord {
            rate: direction / (waves.wavelength * length),
            reach: direction * amplitude * waves.steepness,
            amplitude,
            frequency: waves.speed / (waves.wavelength * length.sqrt()),
        }
    })
}

impl CompiledOffset {
    /// `height_map` is the index and the record of that of its height.
    pub fn new<T>(offset: &Offset<T>, has_function: bool, height_map: Option<(u32, MapRecord)>) -> Self {
        let mut record = OffsetRecord { maximum: offset.maximum, fade: fade_record(offset.fade), ..Zeroable::zeroed() };
        // The height and the width of each kind of bump that it makes.
        let mut bumps: Vec<[f32; 2]> = Vec::new();
        record.parts = u32::from(offset.wind.is_some()) * OFFSET_WIND;
        for (slot, wave) in record.waves.iter_mut().zip(offset.waves.into_iter().flat_map(wave_records)) {
            (*slot, record.wave_count, record.parts) = (wave, record.wave_count + 1, record.parts | OFFSET_WAVES);
            bumps.push([wave.amplitude, 0.5 / wave.rate.length()]);
        }
        if let (Some(height), Some((index, map))) = (&offset.height, height_map) {
            (record.parts, record.height_map) = (record.parts | OFFSET_HEIGHT, index);
            record.heights = Vec2::new(-height.middle, 1.0) * height.scale;
            let texels_a_unit = map.axes.abs().max_element() * map.tile.size.max_element().max(1) as f32;
            bumps.push([0.5 * height.scale.abs(), (BUMP_TEXELS / texels_a_unit).clamp(1e-9, 1e9)]);
        }
        record.parts |= u32::from(has_function) * OFFSET_FUNCTION;
        if let Some(size) = offset.feature_size {
            bumps = vec![[offset.maximum, size]];
        }
        record.normal_step = bumps.iter().map(|[_, width]| width / 8.0).reduce(f32::min).unwrap_or(0.0);
        // How far a chord misses a sine.
        let bend: f32 = bumps.iter().map(|[height, width]| height * (PI / width).powi(2) / 8.0).sum();
        Self {
            record,
            wind: offset.wind.map_or(Zeroable::zeroed(), |wind| wind_record(wind, record)),
            bend: bend.min(ENDLESS),
        }
    }
}
