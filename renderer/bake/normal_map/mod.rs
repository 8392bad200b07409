//! Bakes the normals and the heights of a detailed mesh into maps for a simple one, by ray casts.
//!
//! `meshes` gives both meshes the shading that the renderer will give them. `coverage` finds the triangle of the `low`
//! mesh under each sample of the map, `rays` from there find the `high` mesh, and `texels` collects what they find.

mod coverage;
mod high;
mod low;
mod meshes;
mod rays;
mod settings;
mod texels;

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use self::coverage::{BAND_ROWS, Coverage};
use self::high::High;
use self::low::Low;
use self::meshes::Space;
pub use self::settings::{BakedNormals, NormalBakeSettings};
use self::texels::{Sum, Texel, Texels};
use super::progress::Progress;
use crate::{Error, Model, NormalSpace, Result};

/// The share of the time that preparing the meshes takes.
const MESHES_SHARE: f32 = 0.3;
/// How many rays measure the gap between the meshes, and how far they look, in diagonals of the low mesh's box.
const PROBES: usize = 16384;
const WIDEST_GAP: f32 = 0.25;
const LEAST_DISTANCE: f32 = 0.01;
/// From this share of misses on, they are more than a ragged rim.
const NOTABLE_MISSES: f64 = 0.001;

/// Bakes a normal map and a height map for `low` from `high`, on the current rayon pool. It needs no GPU.
///
/// Both stand where their instances place them. Rays start on `cage`, which is `low` with its vertices moved outward,
/// or else at a distance along the normals of `low`, averaged by position.
///
/// `progress` is called with a share that rises from 0 to 1, from any of those threads but one at a time.
///
/// # Errors
///
/// [`Error::InvalidArgument`] if a setting is out of range, `low` has no UVs that can hold a map, `cage` has other
/// triangles than `low`, or no ray finds `high`.
pub fn bake_normals(
    high: &Model,
    low: &Model,
    cage: Option<&Model>,
    settings: &NormalBakeSettings,
    progress: impl Fn(f32) + Sync,
) -> Result<BakedNormals> {
    bake(high, low, cage, settings, Progress::start(&progress))
}

/// Not generic, so that it is compiled once, here.
fn bake(
    high_model: &Model,
    low_model: &Model,
    cage: Option<&Model>,
    settings: &NormalBakeSettings,
    progress: Progress,
) -> Result<BakedNormals> {
    settings.check()?;
    meshes::check(high_model, "high")?;
    meshes::check(low_model, "low")?;
    cage.map_or(Ok(()), |cage| meshes::check(cage, "cage"))?;
    let (high_model, low_model) = (&*high_model.in_default_pose(), &*low_model.in_default_pose());
    let cage = cage.map(Model::in_default_pose);
    let (cage, space) = (cage.as_deref(), Space::around(low_model)?);
    let low = Low::new(low_model, cage, settings.uv_set, &space)?;
    let coverage = Coverage::new(&low.triangles, settings)?;
    let mut texels = Texels::new(settings.size)?;
    let high = High::new(high_model, &space)?;
    let distance = settings.distance.map_or_else(|| measure_distance(&low, &high), |it| (it / space.unit) as f32);
    progress.advance(MESHES_SHARE);

    let bands = texels.list.par_chunks_mut((BAND_ROWS * settings.size.x) as usize).enumerate();
    let band_share = (1.0 - MESHES_SHARE) / bands.len() as f32;
    let job = Job { low: &low, high: &high, coverage: &coverage, distance, settings };
    let counts = bands.with_max_len(1).map(|(band, texels)| {
        let counts = job.bake_band(band, texels);
        progress.advance(band_share);
        counts
    });
    let Counts { rays, missed, shared } = counts.reduce(Counts::default, Counts::plus);

    let distance = f64::from(distance) * space.unit;
    let remedy = if cage.is_some() { "widen the cage or raise the distance" } else { "raise the distance" };
    if rays == 0 {
        return invalid("the low mesh's UVs cover no texel of the map; unwrap it".into());
    } else if missed == rays {
        return invalid(format!(
            "no ray found the high mesh within {distance:.3e} of the low one; they must lie in the same place, at the \
             same scale, and face the same way; if they do, {remedy}"
        ));
    }
    let (mut warnings, percent) = (Vec::new(), |count: u64| 100.0 * count as f64 / rays as f64);
    if missed as f64 > NOTABLE_MISSES * rays as f64 {
        let share = percent(missed);
        warnings.push(format!("{share:.1}% of the rays missed the high mesh, and the map is flat there; {remedy}"));
    }
    if shared > 0 && settings.space != NormalSpace::Tangent {
        let share = percent(shared);
        warnings.push(format!("the UVs overlap in {share:.1}% of their area, which only tangent space allows"));
    }
    if high_model.materials.iter().any(|entry| entry.material.normal_map.is_some()) {
        warnings.push("the high mesh's own normal maps are left out".into());
    }

    texels.pad(settings.padding);
    let [lowest, highest] = texels.height_limits().map(f64::from);
    let baked = BakedNormals {
        size: settings.size,
        normals: texels.normals(),
        heights: texels.heights(),
        height_range: (highest - lowest) * space.unit,
        height_middle: lowest.abs() / (highest - lowest),
        parallax_scale: (highest - lowest) / low.map_width(),
        distance,
        rays,
        missed_rays: missed,
        shared_rays: shared,
        warnings,
    };
    progress.finish();
    Ok(baked)
}

fn invalid<T>(cause: String) -> Result<T> {
    Err(Error::InvalidArgument(cause))
}

/// Half as much again as nearly all gaps between the meshes. A longer ray would only find neighbouring parts.
fn measure_distance(low: &Low, high: &High) -> f32 {
    let gap = |(triangle, weights): (usize, Vec3)| {
        let point = low.triangles[triangle].at(weights);
        high.gap(point.position, point.outward, WIDEST_GAP)
    };
    let mut gaps: Vec<f32> = low.scatter(PROBES).into_par_iter().filter_map(gap).collect();
    gaps.sort_unstable_by(f32::total_cmp);
    gaps.get(gaps.len() * 999 / 1000).map_or(WIDEST_GAP, |gap| (1.5 * gap).max(LEAST_DISTANCE))
}

#[derive(Clone, Copy, Default)]
struct Counts {
    rays: u64,
    missed: u64,
    shared: u64,
}

impl Counts {
    fn plus(self, other: Self) -> Self {
        Self { rays: self.rays + other.rays, missed: self.missed + other.missed, shared: self.shared + other.shared }
    }
}

struct Job<'a> {
    low: &'a Low,
    high: &'a High,
    coverage: &'a Coverage,
    distance: f32,
    settings: &'a NormalBakeSettings,
}

impl Job<'_> {
    fn bake_band(&self, band: usize, texels: &mut [Texel]) -> Counts {
        let NormalBakeSettings { size, supersampling, space, .. } = *self.settings;
        let (mut counts, mut sums) = (Counts::default(), vec![Sum::default(); texels.len()]);
        let mut cast = |sample: UVec2, triangle: usize, weights: Vec2| {
            let triangle = &self.low.triangles[triangle];
            let point = triangle.at(Vec3::new(1.0 - weights.element_sum(), weights.x, weights.y));
            let texel = sample / supersampling;
            let sum = &mut sums[(texel.y * size.x + texel.x) as usize];
            let start = point.cage_height.unwrap_or(self.distance);
            counts.rays += 1;
            match self.high.outermost(point.position, point.outward, start, -self.distance) {
                Some((normal, height)) => sum.add_hit(self.low.stored(normal, triangle, &point, space), height),
                None => {
                    counts.missed += 1;
                    sum.add_miss(self.low.stored(point.normal, triangle, &point, space));
                }
            }
        };
        let shared = self.coverage.visit_band(band, &mut cast);
        texels.iter_mut().zip(sums).for_each(|(texel, sum)| *texel = sum.mean());
        Counts { shared, ..counts }
    }
}
