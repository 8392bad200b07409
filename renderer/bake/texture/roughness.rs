//! Turns the bumps that a normal map's mips lose into roughness, so that a surface does not grow glossy with distance.
//!
//! The mean of unit normals has a length r below 1, and their slopes have a variance of about (1 - r) / r along each
//! axis (Toksvig 2005). Variances add, and that of a lobe is half its squared alpha, where alpha is roughness squared.

use glam::{UVec2, Vec4};

use super::Recipe;
use super::coarse::Coarse;
use super::mips::{self, Window, map_rows};
use crate::pack::TileLayout;
use crate::rows::Rows;
use crate::{Alpha, Paging, Result, TextureUsage};

/// The variances of a level with longer sides are averaged down to this.
const LONGEST_SIDE: u32 = 1024;

/// How much a normal map's slopes vary inside each texel of each of its levels.
pub(crate) struct NormalVariance {
    layout: TileLayout,
    levels: Vec<Coarse<f32>>,
    normal_scale: f32,
    /// What the shader multiplies the roughness map by.
    factor: f32,
}

/// For each level. Nothing varies inside a texel of the first.
fn kept_sizes(layout: TileLayout) -> impl Iterator<Item = UVec2> {
    let coarser = (1..layout.level_count()).map(move |level| layout.level_size(level).min(UVec2::splat(LONGEST_SIDE)));
    [UVec2::ONE].into_iter().chain(coarser)
}

impl NormalVariance {
    /// The memory that one keeps, and what measuring it takes besides that and the normal map's reader.
    pub fn kept_and_working_bytes(size: UVec2) -> (u64, u64) {
        let cells: u32 = kept_sizes(TileLayout { size, paging: Paging::default() }).map(UVec2::element_product).sum();
        (u64::from(cells) * size_of::<f32>() as u64, mips::working_bytes(size))
    }

    pub fn measure(normals: &mut dyn Rows, normal_scale: f32, factor: f32) -> Result<Self> {
        if normals.is_grey() {
            return Err(crate::Error::InvalidArgument(super::NO_NORMALS.into()));
        }
        let recipe =
            Recipe { usage: TextureUsage::Normal, channel: 0, alpha: Alpha::Ignored, paging: Paging::default() };
        let layout = recipe.layout(normals.size()).tile;
        let mut levels: Vec<Coarse<f32>> = kept_sizes(layout).map(Coarse::new).collect();
        let variance = |mean: &Vec4| (mean.length().max(0.01).recip() - 1.0).max(0.0);
        mips::walk(normals, &recipe, &mut |window, rows| {
            if window.level > 0 {
                let of_row = |y: u32| Vec::from_iter(window.row(y).iter().map(variance));
                for (y, row) in rows.clone().zip(map_rows(rows, window.size.x, of_row)) {
                    levels[window.level as usize].add_row(&row, y, window.size.y);
                }
            }
            Ok(())
        })?;
        Ok(Self { layout, levels, normal_scale, factor })
    }

    /// A row of a roughness map: a mask, or data with roughness in green.
    pub(super) fn roughened_row(&self, window: &Window, y: u32, usage: TextureUsage) -> Vec<Vec4> {
        let mut row = window.row(y).to_vec();
        let (finer, blend) = self.level_like(window.size);
        if (finer, blend) == (0, 0.0) || self.factor == 0.0 {
            return row;
        }
        let coarser = (finer + 1).min(self.levels.len() - 1);
        let [finer, coarser] = [finer, coarser].map(|level| self.levels[level].under_row(y, window.size));
        let gain = (2.0 * self.normal_scale.powi(2) / self.factor.powi(4)).min(f32::MAX);
        let channel = usize::from(usage == TextureUsage::Data);
        for (x, texel) in row.iter_mut().enumerate() {
            let variance = finer(x) * (1.0 - blend) + coarser(x) * blend;
            // Rounding leaves about this much in a flat map, which the fourth root would make visible on a mirror.
            const NOISE: f32 = 1e-6;
            texel[channel] = (texel[channel].powi(4) + gain * (variance - NOISE).max(0.0)).sqrt().sqrt();
        }
        row
    }

    /// The level whose texels cover as much as those of `size`, and how far that lies towards the next one.
    fn level_like(&self, size: UVec2) -> (usize, f32) {
        let area = |size: UVec2| size.as_dvec2().element_product();
        let area_at = |level: usize| area(self.layout.level_size(level as u32));
        match (0..self.levels.len()).find(|&level| area_at(level) < area(size)) {
            Some(0) => (0, 0.0),
            Some(next) => (next - 1, (area_at(next - 1) / area(size)).log(area_at(next - 1) / area_at(next)) as f32),
            None => (self.levels.len() - 1, 0.0),
        }
    }
}
