//! Turns an image into the pages of all its mips, a band of rows at a time.
//!
//! Read `texel` (what is filtered, and what is stored), `mips`, then `pages` and `encode`. `alpha` and `roughness`
//! correct the mips with what a pass of their own has found, and `mix` makes one image of several. No texel depends on
//! where a band ends or on which thread has it, so the bytes are always the same.

mod alpha;
mod bc6h;
mod coarse;
mod encode;
mod generated;
mod mips;
mod mix;
mod pages;
mod roughness;
#[cfg(test)]
mod tests;
mod texel;

use std::ops::Range;

use glam::{UVec2, Vec4};

use self::alpha::Opacity;
pub use self::generated::TexelRegion;
use self::mips::{Window, map_rows};
pub(crate) use self::mix::Mix;
use self::pages::Pager;
pub(crate) use self::roughness::NormalVariance;
use crate::pack::{PageFormat, StoredLayout, TileLayout};
use crate::rows::Rows;
use crate::{Alpha, Error, Paging, Result, Texture, TextureUsage};

const NO_NORMALS: &str = "a grey image holds heights, and cannot be a normal map";

/// Takes bytes, and their offset in a [`StoredLayout`]. They come in no order, and fill it exactly.
pub(crate) type ImageSink<'a> = dyn FnMut(u64, &[u8]) -> Result<()> + Send + 'a;

/// Opens an image, anew for each pass.
pub(crate) type OpenImage<'a> = dyn Fn() -> Result<Box<dyn Rows>> + 'a;

/// How one image is baked. What its usage has no use for is at its default, so equal bakes have equal recipes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    pub usage: TextureUsage,
    pub channel: usize,
    pub alpha: Alpha,
    pub paging: Paging,
}

impl Recipe {
    /// For each image of a texture that has been checked.
    pub fn of(texture: &Texture, paging: Paging) -> Self {
        let usage = texture.usage;
        let has_one_channel = matches!(usage, TextureUsage::Mask | TextureUsage::Height);
        let channel = if has_one_channel { texture.channel as usize } else { 0 };
        let alpha = if usage == TextureUsage::Color { texture.alpha } else { Alpha::Ignored };
        Self { usage, channel, alpha, paging }
    }

    pub fn layout(&self, size: UVec2) -> StoredLayout {
        StoredLayout { tile: TileLayout { size, paging: self.paging }, format: PageFormat::of(self.usage) }
    }

    /// The most memory that a bake takes, besides the image's reader and a [`NormalVariance`].
    pub fn working_bytes(&self, size: UVec2) -> u64 {
        let survey = if self.alpha == Alpha::Ignored { 0 } else { Opacity::WORKING_BYTES };
        mips::working_bytes(size) + Pager::working_bytes(self.layout(size)) + survey
    }
}

/// Bakes an image of this `size` on the current rayon pool. `progress` is called with a share that rises to 1.
pub(crate) fn bake_image(
    open: &OpenImage,
    size: UVec2,
    recipe: &Recipe,
    variance: Option<&NormalVariance>,
    progress: &(dyn Fn(f32) + Sync),
    sink: &mut ImageSink,
) -> Result<()> {
    let open = || match open()? {
        rows if recipe.usage == TextureUsage::Normal && rows.is_grey() => {
            Err(Error::InvalidArgument(NO_NORMALS.into()))
        }
        rows if rows.size() == size => Ok(rows),
        _ => Err(Error::InvalidArgument("the image changed while it was being baked".into())),
    };
    let layout = recipe.layout(size);
    let opacity = (recipe.alpha != Alpha::Ignored).then(|| Opacity::survey(&mut *open()?, recipe)).transpose()?;
    let mut pagers: Vec<Pager> = (0..layout.tile.level_count()).map(|level| Pager::new(layout, level)).collect();
    let mut store = |window: &Window, rows: Range<u32>| {
        if window.level == 0 {
            progress(rows.end as f32 / size.y as f32);
        }
        let stored = map_rows(rows, window.size.x, |y| {
            let corrected: Option<Vec<Vec4>> = match (&opacity, variance) {
                (Some(opacity), _) => Some(opacity.straight_row(window, y)),
                (None, Some(variance)) => Some(variance.roughened_row(window, y, recipe.usage)),
                (None, None) => None,
            };
            texel::stored_row(corrected.as_deref().unwrap_or(window.row(y)), recipe.usage)
        });
        pagers[window.level as usize].push(stored, sink)
    };
    mips::walk(&mut *open()?, recipe, &mut store)
}
