//! Images for decals. All but the stripes, the puddle and the damp have four variants, two by two.

use grainwork::glam::{IVec2, Vec2, Vec3};

use super::noise::{clouds, drift, patches, waves};
use super::{Purpose, Swatch, Texel};
use crate::demo::carving::{dome, smoothstep};

pub const HOLES: Swatch = Swatch { name: "holes", purpose: Purpose::Decal, depth: 0.07, texel: hole };
pub const SPILLS: Swatch = Swatch { name: "spills", purpose: Purpose::Decal, depth: 0.002, texel: spill };
pub const LICHEN: Swatch = Swatch { name: "lichen", purpose: Purpose::Decal, depth: 0.008, texel: lichen };
pub const STREAKS: Swatch = Swatch { name: "streaks", purpose: Purpose::Decal, depth: 0.0, texel: streaks };
pub const STRIPES: Swatch = Swatch { name: "stripes", purpose: Purpose::Decal, depth: 0.0, texel: stripes };
pub const PUDDLE: Swatch = Swatch { name: "puddle", purpose: Purpose::Decal, depth: 0.0, texel: puddle };
pub const DAMP: Swatch = Swatch { name: "damp", purpose: Purpose::Decal, depth: 0.0, texel: damp };

/// From -1 to 1 within a variant.
fn within(uv: Vec2) -> Vec2 {
    (uv * 2.0).fract() * 2.0 - 1.0
}

/// A torn hole at the bottom of a dent, with the paint knocked off around it and soot beyond.
fn hole(uv: Vec2) -> Texel {
    let point = within(uv);
    let rays = clouds((uv * 2.0).floor() * 0.37 + point.normalize_or_zero() * 0.08, 24, 3, 71);
    let (radius, torn) = (point.length(), point.length() * (1.0 + 0.35 * rays + 0.2 * clouds(uv, 20, 3, 72)));
    let soot = Texel { color: Vec3::splat(0.02), alpha: 0.8 * smoothstep(0.85, 0.3, torn), ..Texel::PLAIN };
    let bare = Texel { color: Vec3::splat(0.6), roughness: 0.35, metallic: 1.0, ..Texel::PLAIN };
    let dark = Texel { color: Vec3::splat(0.003), roughness: 1.0, occlusion: 0.0, ..Texel::PLAIN };
    let texel = soot.mix(bare, smoothstep(0.42, 0.38, torn)).mix(dark, smoothstep(0.21, 0.17, torn));
    let height = smoothstep(-0.4, 0.8, radius) + 0.015 * rays * smoothstep(0.5, 0.2, radius);
    Texel { height, alpha: texel.alpha * smoothstep(0.95, 0.85, radius), ..texel }
}

/// A dark, glossy puddle, and drops around it.
fn spill(uv: Vec2) -> Texel {
    let radius = (within(uv) + 0.45 * drift(uv, 5, 3, 73)).length();
    let drop = patches(uv, IVec2::splat(26), 0.1, 75);
    let of_drop = (0.28 * drop.traits.x - drop.offset.length()) * 0.2 - (radius - 0.75).max(0.0);
    let depth = (0.52 - radius).max(of_drop);
    let alpha = smoothstep(-0.015, 0.015, depth).max(0.35 * smoothstep(0.75, 0.5, radius));
    let alpha = alpha * smoothstep(0.97, 0.9, within(uv).abs().max_element());
    let (color, height) = (Vec3::new(0.05, 0.04, 0.03), smoothstep(-0.01, 0.05, depth));
    Texel { color, alpha, height, roughness: 0.4 - 0.32 * height, ..Texel::PLAIN }
}

/// From 1 in the middle of the image to 0 at an uneven shore, which stays inside it.
fn basin(uv: Vec2) -> f32 {
    let point = uv * 2.0 - 1.0;
    smoothstep(0.85, 0.15, (point + 0.4 * drift(uv, 3, 3, 76)).length()) * smoothstep(1.0, 0.8, point.length())
}

/// Still, muddy water. Its alpha is its depth, for a blend by height.
fn puddle(uv: Vec2) -> Texel {
    Texel { color: Vec3::new(0.045, 0.038, 0.028), alpha: 0.85 * basin(uv), roughness: 0.06, ..Texel::PLAIN }
}

/// A stain for the ground around that.
fn damp(uv: Vec2) -> Texel {
    Texel { color: Vec3::new(0.5, 0.47, 0.43), alpha: basin(uv), roughness: 0.45, ..Texel::PLAIN }
}

/// Rosettes of small lobes, grey in two variants and yellow in the others.
fn lichen(uv: Vec2) -> Texel {
    let lobe = patches(uv + 0.006 * drift(uv, 30, 2, 81), IVec2::splat(44), 0.08, 83);
    let radius = within(uv).length() + 0.3 * clouds(uv, 7, 3, 84) + 0.08 * lobe.traits.x;
    let ring = smoothstep(0.72, 0.66, radius) * smoothstep(-0.1, 0.15, radius + 0.5 * clouds(uv, 12, 2, 85) - 0.15);
    let height = dome(1.0 - (lobe.inset / 0.25).clamp(0.0, 1.0));
    let hue = if uv.y < 0.5 { Vec3::new(0.46, 0.49, 0.4) } else { Vec3::new(0.5, 0.4, 0.16) };
    let alpha = ring * (0.35 + 0.6 * height) * smoothstep(0.98, 0.9, within(uv).length());
    Texel {
        color: hue * (0.6 + 0.55 * radius.min(0.7) + 0.1 * lobe.traits.y),
        alpha,
        height,
        roughness: 0.95,
        ..Texel::PLAIN
    }
}

/// Where water has run down from the top.
fn streaks(uv: Vec2) -> Texel {
    let point = within(uv);
    let runs = 0.6 * waves(uv, IVec2::new(14, 2), 91) + 0.4 * waves(uv, IVec2::new(50, 4), 92);
    let alpha =
        smoothstep(0.9, -0.6, point.y - runs + point.x * point.x) * smoothstep(1.0, 0.6, point.abs().max_element());
    Texel { color: Vec3::new(0.4, 0.4, 0.33), alpha, roughness: 0.6, ..Texel::PLAIN }
}

/// Yellow and black paint, worn by feet.
fn stripes(uv: Vec2) -> Texel {
    let yellow = smoothstep(0.24, 0.26, ((uv.x * 4.0 + uv.y).fract() - 0.5).abs());
    let worn = clouds(Vec2::new(uv.x, uv.y / 4.0), 16, 5, 95);
    let color = Vec3::splat(0.02).lerp(Vec3::new(0.75, 0.48, 0.02), yellow) * (0.9 - 0.4 * worn);
    Texel { color, alpha: smoothstep(0.34, 0.26, worn), roughness: 0.55, ..Texel::PLAIN }
}
