//! Ground on which nothing grows: dirt, cobbles, scree, crags and snow.

use grainwork::glam::{IVec2, Vec2, Vec3};

use super::noise::{Patch, clouds, drift, patches, waves};
use super::{Purpose, Swatch, Texel};
use crate::demo::carving::{dome, smoothstep};

pub const DIRT: Swatch = Swatch { name: "dirt", purpose: Purpose::Surface, depth: 0.05, texel: dirt };
pub const COBBLES: Swatch = Swatch { name: "cobbles", purpose: Purpose::Surface, depth: 0.045, texel: cobbles };
pub const SCREE: Swatch = Swatch { name: "scree", purpose: Purpose::Surface, depth: 0.04, texel: scree };
pub const CRAG: Swatch = Swatch { name: "crag", purpose: Purpose::Surface, depth: 0.09, texel: crag };
pub const SNOW: Swatch = Swatch { name: "snow", purpose: Purpose::Surface, depth: 0.02, texel: snow };

/// From blue grey to buff, and from dark to light.
fn granite(traits: Vec2) -> Vec3 {
    Vec3::new(0.28, 0.285, 0.29).lerp(Vec3::new(0.37, 0.32, 0.25), 0.5 + 0.5 * traits.x) * (1.0 + 0.25 * traits.y)
}

/// Trodden earth, with grit and a few pebbles pressed into it.
fn dirt(uv: Vec2) -> Texel {
    let (lumps, fine) = (clouds(uv, 6, 4, 111), clouds(uv, 90, 3, 112));
    let earth = Texel {
        color: Vec3::new(0.25, 0.19, 0.125) * (1.0 + 0.35 * lumps + 0.3 * fine),
        height: 0.42 + 0.12 * lumps + 0.018 * fine,
        roughness: 0.95,
        ..Texel::PLAIN
    };
    let bent = uv + 0.003 * drift(uv, 45, 1, 113);
    [(130, 0.04), (41, 0.11)].into_iter().fold(earth, |below, (cells, tallest): (i32, f32)| {
        let Patch { inset, traits, .. } = patches(bent, IVec2::splat(cells), 0.12, cells);
        let swell = dome(1.0 - ((inset - 0.24 - 0.18 * traits.y) / 0.22).clamp(0.0, 1.0));
        let color = granite(traits) * (0.95 + 0.25 * fine);
        let pebble = Texel { color, height: below.height + tallest * swell, ..Texel::PLAIN };
        below.mix(pebble, smoothstep(0.0, 0.5, swell) * f32::from(traits.x > -0.2))
    })
}

/// Round stones, polished on top, with earth and a little moss in their joints.
fn cobbles(uv: Vec2) -> Texel {
    let Patch { offset, inset, traits } = patches(uv + 0.006 * drift(uv, 9, 2, 121), IVec2::new(11, 14), 0.09, 123);
    let (rough, fine) = (clouds(uv, 30, 4, 125), clouds(uv, 140, 2, 126));
    let swell = dome(1.0 - ((inset - 0.015) / 0.26).clamp(0.0, 1.0));
    let stone = Texel {
        color: granite(traits) * (0.62 + 0.3 * swell) * (1.0 + 0.3 * rough + 0.25 * fine),
        height: 0.3 + swell * (0.34 + 0.05 * traits.y + 0.1 * offset.dot(traits) + 0.025 * rough),
        roughness: 0.9 - 0.3 * swell + 0.15 * rough,
        occlusion: 0.6 + 0.4 * swell,
        ..Texel::PLAIN
    };
    let silt = clouds(uv, 4, 3, 127);
    let earth = Vec3::new(0.16, 0.12, 0.075).lerp(Vec3::new(0.07, 0.1, 0.025), smoothstep(0.05, 0.4, rough - silt));
    let (color, height) = (earth * (1.0 + 0.6 * fine), 0.44 + 0.12 * silt + 0.025 * fine);
    let joint = Texel { color, height, roughness: 1.0, occlusion: 0.65, ..Texel::PLAIN };
    joint.mix(stone, smoothstep(-0.02, 0.02, stone.height - joint.height))
}

/// Sharp, tilted shards of three sizes.
fn scree(uv: Vec2) -> Texel {
    let (bent, fine) = (uv + 0.011 * drift(uv, 12, 4, 131), clouds(uv, 50, 4, 133));
    let dust = Texel { color: Vec3::new(0.15, 0.14, 0.12), height: 0.2, occlusion: 0.5, ..Texel::PLAIN };
    [(61, 0.16), (27, 0.34), (10, 0.55)].into_iter().fold(dust, |below, (cells, tallest): (i32, f32)| {
        let Patch { offset, inset, traits } = patches(bent, IVec2::splat(cells), 0.02, 134 + cells);
        let edge = ((inset - 0.002 * (61 - cells) as f32 - 0.1 * (1.0 + traits.y)) / 0.09 + 0.7).clamp(0.0, 1.0);
        let height = 0.15 + tallest * edge * (1.0 + 0.9 * offset.dot(traits) + 0.12 * fine);
        let color = granite(traits) * (0.6 + 0.4 * edge + 0.35 * fine);
        let shard = Texel { color, height, roughness: 0.85, occlusion: 0.6 + 0.4 * edge, ..Texel::PLAIN };
        below.mix(shard, smoothstep(-0.015, 0.015, height - below.height))
    })
}

/// Rock that has broken along joints of three sizes, with stains and lichen.
fn crag(uv: Vec2) -> Texel {
    let (bent, rough, fine) = (uv + 0.02 * drift(uv, 5, 4, 141), clouds(uv, 8, 6, 143), clouds(uv, 110, 3, 144));
    let (mut height, mut tone, mut light) = (0.5 + 0.1 * rough + 0.006 * fine, 0.0_f32, 1.0_f32);
    for (cells, relief) in [(IVec2::new(3, 5), 0.3_f32), (IVec2::new(9, 13), 0.12), (IVec2::new(29, 23), 0.04)] {
        let Patch { offset, inset, traits } = patches(bent, cells, 0.02, 145 + cells.x);
        // Most joints are shut, or the rock would look like a wall.
        let crack = smoothstep(0.04, 0.0, inset) * smoothstep(0.0, 0.5, waves(uv, cells * 2, 146));
        height += relief * (offset.dot(traits) * smoothstep(-0.02, 0.14, inset) - 0.25 * crack);
        tone += relief * traits.y;
        light *= 1.0 - 0.5 * crack;
    }
    let rock = granite(Vec2::new(1.4 * clouds(uv, 3, 3, 147), 1.5 * tone)) * (1.05 + 0.4 * rough + 0.25 * fine);
    let lichen = smoothstep(0.3, 0.4, clouds(uv, 14, 4, 148) + 0.25 * fine);
    let color = rock.lerp(Vec3::new(0.42, 0.43, 0.34), 0.6 * lichen) * light;
    Texel { color, height, roughness: 0.85 + 0.1 * fine, occlusion: light, ..Texel::PLAIN }
}

/// Drifts, rippled by the wind.
fn snow(uv: Vec2) -> Texel {
    let ripples = waves(uv + 0.03 * drift(uv, 4, 2, 151), IVec2::new(9, 26), 153).abs();
    let (drifts, fine) = (clouds(uv, 3, 3, 154), clouds(uv, 120, 2, 155));
    let (color, height) = (Vec3::new(0.82, 0.85, 0.89) * (1.0 + 0.04 * fine), 0.58 + 0.3 * drifts - 0.12 * ripples);
    Texel { color, height: height + 0.01 * fine, roughness: 0.6 + 0.2 * fine, ..Texel::PLAIN }
}
