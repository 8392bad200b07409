//! Blurs a panorama with a lobe by summing all of its light. Nothing is sampled, so a sun leaves no fireflies, and no
//! weight is negative, so it does not ring.
//!
//! A narrow lobe has a long tail. It is split into a core, which is summed over few texels, and a smooth rest, which is
//! treated likewise at half the resolution. (Multilevel summation: Brandt and Lubrecht, 1990.)

use std::f32::consts::{PI, TAU};

use glam::{IVec2, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::globe::Globe;

/// The radius of a core, in rows.
const CORE_ROWS: f32 = 12.0;

/// Radiance times a weight, and in `w` that weight. It starts out in proportion to each texel's solid angle.
pub type Flux = Globe<Vec4>;

/// A weight that never grows with the squared distance between two unit vectors.
type Lobe<'a> = &'a (dyn Fn(f32) -> f32 + Sync);

/// The light at its own resolution, and at each half of that.
pub fn pyramid(radiance: &Globe<Vec3>, levels: u32) -> Vec<Flux> {
    let weigh = |place: IVec2| radiance.at(place).extend(1.0) * radiance.polar_angle(place.y as u32).sin();
    let mut pyramid = vec![Flux::from_fn(radiance.size, weigh)];
    for _ in 1..levels {
        pyramid.push(halve(&pyramid[pyramid.len() - 1]));
    }
    pyramid
}

/// The mean radiance in GGX lobes that are seen head on, at the resolution of `pyramid[0]`. (Karis, 2013.)
/// An alpha of 1 makes the lobe a cosine, and the result what a white diffuse surface gives back.
pub fn blur(pyramid: &[Flux], alpha: f32) -> Globe<Vec3> {
    let lobe = |distance_squared: f32| {
        let halfway_sine_squared = distance_squared / 4.0;
        let spread = alpha * alpha * (1.0 - halfway_sine_squared) + halfway_sine_squared;
        (1.0 - distance_squared / 2.0).max(0.0) / (spread * spread)
    };
    let sums = sum_levels(pyramid, &lobe, &lobe);
    Globe { size: sums.size, texels: sums.texels.iter().map(|sum| sum.xyz() / sum.w).collect() }
}

/// `rest` is what finer levels have left of `lobe`.
fn sum_levels(pyramid: &[Flux], lobe: Lobe, rest: Lobe) -> Flux {
    let (flux, coarser) = (&pyramid[0], &pyramid[1..]);
    if coarser.is_empty() {
        return sum(flux, rest, 2.0);
    }
    let reach = (CORE_ROWS * PI / flux.size.y as f32).powi(2);
    // The lobe with its peak flattened. They meet at the core's edge, with the same slope.
    let smooth = |squared: f32| lobe(if squared < reach { (squared * squared / reach + reach) / 2.0 } else { squared });
    let core = sum(flux, &|squared| rest(squared) - smooth(squared), reach);
    let tail = sum_levels(coarser, lobe, &smooth);
    Flux::from_fn(flux.size, |place| core.at(place) + between(&tail, place))
}

/// Sums the light within a squared distance of `reach`. All texels of a row share their weights.
fn sum(flux: &Flux, lobe: Lobe, reach: f32) -> Flux {
    let width = flux.size.x as usize;
    let turns: Vec<f32> = (0..width).map(|shift| chord_squared(TAU * shift as f32 / width as f32)).collect();
    let mut texels = vec![Vec4::ZERO; flux.texels.len()];
    texels.par_chunks_mut(width).enumerate().for_each(|(y, sums)| {
        let own = flux.polar_angle(y as u32);
        for row in 0..flux.size.y {
            let other = flux.polar_angle(row);
            let (apart, radii) = (chord_squared(other - own), own.sin() * other.sin());
            if apart >= reach {
                continue;
            }
            let twice = flux.row(row).repeat(2);
            let distances = turns.iter().map(|turn| apart + radii * turn);
            for (shift, squared) in distances.enumerate().filter(|(_, squared)| *squared < reach) {
                let weight = lobe(squared);
                for (sum, texel) in sums.iter_mut().zip(&twice[shift..]) {
                    *sum += *texel * weight;
                }
            }
        }
    });
    Flux { size: flux.size, texels }
}

fn chord_squared(angle: f32) -> f32 {
    (2.0 * (angle / 2.0).sin()).powi(2)
}

/// Shares each texel among the four nearest coarse ones, which keeps both the amount of light and its place.
fn halve(fine: &Flux) -> Flux {
    const SHARES: [(i32, f32); 4] = [(-1, 0.25), (0, 0.75), (1, 0.75), (2, 0.25)];
    Flux::from_fn(fine.size / 2, |place| {
        let row = |y: i32| SHARES.iter().map(|&(x, share)| fine.at(2 * place + IVec2::new(x, y)) * share).sum::<Vec4>();
        SHARES.iter().map(|&(y, share)| row(y) * share).sum()
    })
}

/// Interpolates at a texel of twice the resolution.
fn between(coarse: &Flux, place: IVec2) -> Vec4 {
    let (near, far) = (place / 2, place / 2 + place % 2 * 2 - 1);
    let row = |y: i32| coarse.at(IVec2::new(near.x, y)).lerp(coarse.at(IVec2::new(far.x, y)), 0.25);
    row(near.y).lerp(row(far.y), 0.25)
}
