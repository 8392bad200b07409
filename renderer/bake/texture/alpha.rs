//! Gives transparent texels a colour, and keeps a mask from fading or swelling in its mips.

use glam::{UVec2, Vec4};

use super::Recipe;
use super::coarse::Coarse;
use super::mips::{self, Window};
use crate::rows::Rows;
use crate::{Alpha, Result};

/// The longest side of the picture from which texels far from anything visible take their colour.
const BACKDROP_SIDE: u32 = 256;
const HIGHEST_BIN: usize = 1020;
/// How far a mask's mips stay from the cutoff, so that compression moves few texels across it.
const CLEARANCE: f32 = 8.0 / 255.0;

/// What a first pass has found out about an image with alpha.
pub struct Opacity {
    /// Colours times alpha, and alpha, which is nowhere zero.
    backdrop: Coarse<Vec4>,
    /// For each level of a mask that needs it.
    corrections: Vec<Option<Correction>>,
}

impl Opacity {
    pub const WORKING_BYTES: u64 = 2 * (BACKDROP_SIDE * BACKDROP_SIDE) as u64 * size_of::<Vec4>() as u64;

    pub fn survey(image: &mut dyn Rows, recipe: &Recipe) -> Result<Self> {
        let size = image.size();
        let cutoff = if let Alpha::Mask(cutoff) = recipe.alpha { cutoff } else { 0.0 };
        let mut backdrop = Coarse::new(size.min(UVec2::splat(BACKDROP_SIDE)));
        let mut histograms = vec![[0; HIGHEST_BIN + 1]; recipe.layout(size).tile.level_count() as usize];
        let mut covered = 0;
        mips::walk(image, recipe, &mut |window, rows| {
            for (y, row) in rows.map(|y| (y, window.row(y))) {
                if window.level == 0 {
                    backdrop.add_row(row, y, size.y);
                    covered += row.iter().filter(|texel| texel.w >= cutoff).count() as u64;
                } else {
                    row.iter().for_each(|texel| histograms[window.level as usize][bin_of(texel.w)] += 1);
                }
            }
            Ok(())
        })?;
        fill_gaps(&mut backdrop);
        let coverage = covered as f64 / size.as_dvec2().element_product();
        // Averages never leave the side of the cutoff that all texels are on.
        let is_mixed = coverage > 0.0 && coverage < 1.0;
        let correction =
            |(level, histogram)| (is_mixed && level > 0).then(|| Correction::new(histogram, coverage, cutoff));
        Ok(Self { backdrop, corrections: histograms.iter().enumerate().map(correction).collect() })
    }

    /// A row whose colours are no longer multiplied by alpha.
    pub fn straight_row(&self, window: &Window, y: u32) -> Vec<Vec4> {
        let (above, row) = (window.row(y.saturating_sub(1)), window.row(y));
        let below = window.row((y + 1).min(window.size.y - 1));
        let (backdrop, correction) =
            (self.backdrop.under_row(y, window.size), &self.corrections[window.level as usize]);
        let straight = |(x, &texel): (usize, &Vec4)| {
            let mut color = texel;
            if !is_visible(color) {
                let columns = x.saturating_sub(1)..(x + 2).min(row.len());
                color = columns.map(|column| above[column] + row[column] + below[column]).sum();
            }
            if !is_visible(color) {
                color = backdrop(x);
            }
            let alpha = correction.as_ref().map_or(texel.w, |it| it.apply(texel.w, UVec2::new(x as u32, y)));
            (color / color.w).with_w(alpha)
        };
        row.iter().enumerate().map(straight).collect()
    }
}

/// Whether there is enough alpha to divide by.
#[inline]
fn is_visible(texel: Vec4) -> bool {
    texel.w > 1e-20
}

#[inline]
fn bin_of(alpha: f32) -> usize {
    ((alpha * HIGHEST_BIN as f32 + 0.5) as usize).min(HIGHEST_BIN)
}

/// Pull-push (Gortler et al. 1996): an empty cell takes the colour of the smallest square around it that has one.
fn fill_gaps(picture: &mut Coarse<Vec4>) {
    let size = picture.size;
    let mut halved = Coarse::new(size.map(|side| side.div_ceil(2)));
    if size == UVec2::ONE {
        halved.cells[0] = Vec4::W;
    } else {
        (0..).zip(picture.cells.chunks(size.x as usize)).for_each(|(y, row)| halved.add_row(row, y, size.y));
        fill_gaps(&mut halved);
    }
    for (y, row) in (0..).zip(picture.cells.chunks_mut(size.x as usize)) {
        let around = halved.under_row(y, size);
        row.iter_mut().enumerate().filter(|(_, cell)| !is_visible(**cell)).for_each(|(x, cell)| *cell = around(x));
    }
}

/// Moves the alpha above which a level has the right coverage onto the cutoff (Castaño 2010).
struct Correction {
    cutoff: f32,
    /// The texels in higher bins pass.
    bin: usize,
    /// So does this share of the bin's own. A regular pattern averages to few values, and needs that.
    passing_share: f32,
}

impl Correction {
    fn new(histogram: &[u64; HIGHEST_BIN + 1], coverage: f64, cutoff: f32) -> Self {
        let wanted = (coverage * histogram.iter().sum::<u64>() as f64).round() as u64;
        let mut at_or_above = 0;
        let candidates = histogram.iter().enumerate().rev().filter_map(|(bin, &count)| {
            let missing = wanted.checked_sub(at_or_above).filter(|&missing| missing <= count);
            at_or_above += count;
            Some(Self { cutoff, bin, passing_share: missing? as f32 / count.max(1) as f32 })
        });
        candidates.min_by_key(|candidate| candidate.bin.abs_diff(bin_of(cutoff))).expect("some bin reaches the count")
    }

    fn apply(&self, alpha: f32, position: UVec2) -> f32 {
        // Roberts' R2 sequence, in fractions of 2^32, spreads the texels that pass evenly.
        let dither = position.x.wrapping_mul(0xc13f_a9a9).wrapping_add(position.y.wrapping_mul(0x91e1_0da5));
        let is_chosen = ((dither >> 8) as f32) < self.passing_share * (1 << 24) as f32;
        let (bin, threshold) = (bin_of(alpha), (self.bin as f32 / HIGHEST_BIN as f32).clamp(0.001, 0.999));
        if bin > self.bin || (bin == self.bin && is_chosen) {
            (1.0 - (1.0 - alpha) * (1.0 - self.cutoff) / (1.0 - threshold)).max(self.cutoff + CLEARANCE)
        } else {
            (alpha * self.cutoff / threshold).min(self.cutoff - CLEARANCE)
        }
    }
}
