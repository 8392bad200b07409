//! How one image and its mips are cut into pages. The baker, the streamer and the shaders all follow it.
//!
//! Level n is `max(1, size >> n)` texels, down to one, and covers the same UVs. A page has `Paging::size` of those
//! a side, or what is left at the right and at the bottom, with a border around them. It is padded to whole blocks.
//! Outside the level, border and padding repeat it; the shader clamps for the other wrap modes, so one bake serves all.

use glam::UVec2;

use crate::{Error, MAX_TEXTURE_SIDE, Paging, Result, TextureUsage};

/// The side of a compressed block in texels.
pub const BLOCK_SIDE: u32 = 4;

/// How pages are stored, on disk and in their pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageFormat {
    Bc7,
    Bc5,
    Bc4,
    /// Its texels lie row by row, not in blocks.
    R16,
    /// Unsigned.
    Bc6h,
}

impl PageFormat {
    pub const ALL: [Self; 5] = [Self::Bc7, Self::Bc5, Self::Bc4, Self::R16, Self::Bc6h];

    pub fn of(usage: TextureUsage) -> Self {
        match usage {
            TextureUsage::Color | TextureUsage::Data => Self::Bc7,
            TextureUsage::Normal => Self::Bc5,
            TextureUsage::Mask => Self::Bc4,
            TextureUsage::Height => Self::R16,
            TextureUsage::Lightmap => Self::Bc6h,
        }
    }

    /// Of a rectangle of whole blocks.
    pub fn bytes(self, extent: UVec2) -> u64 {
        let bits = match self {
            Self::Bc7 | Self::Bc5 | Self::Bc6h => 8,
            Self::Bc4 => 4,
            Self::R16 => 16,
        };
        extent.as_u64vec2().element_product() * bits / 8
    }
}

/// A page of one image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PageAddress {
    pub level: u32,
    /// In pages, from the top left.
    pub position: UVec2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileLayout {
    pub size: UVec2,
    pub paging: Paging,
}

impl TileLayout {
    /// The other methods rely on this.
    pub fn check(&self) -> Result<()> {
        Paging::new(self.paging.size, self.paging.border)?;
        let cause =
            || format!("a texture's sides must be 1 to {MAX_TEXTURE_SIDE}, not {} x {}", self.size.x, self.size.y);
        match self.size {
            size if size.min_element() == 0 => Err(Error::InvalidArgument(cause())),
            size if size.max_element() > MAX_TEXTURE_SIDE => Err(Error::LimitExceeded(cause())),
            _ => Ok(()),
        }
    }

    pub fn level_count(&self) -> u32 {
        self.size.max_element().ilog2() + 1
    }

    pub fn level_size(&self, level: u32) -> UVec2 {
        (self.size >> level).max(UVec2::ONE)
    }

    /// The columns and the rows of pages.
    pub fn pages_at(&self, level: u32) -> UVec2 {
        self.level_size(level).map(|side| side.div_ceil(self.paging.size))
    }

    /// The pages of all levels finer than `level`.
    pub fn pages_before(&self, level: u32) -> u32 {
        (0..level).map(|finer| self.pages_at(finer).element_product()).sum()
    }

    pub fn page_count(&self) -> u32 {
        self.pages_before(self.level_count())
    }

    /// Pages count from fine to coarse, and row by row.
    pub fn index_of(&self, PageAddress { level, position }: PageAddress) -> u32 {
        self.pages_before(level) + position.y * self.pages_at(level).x + position.x
    }

    /// In the order of [`Self::index_of`], from `first_level` on.
    pub fn pages_from(self, first_level: u32) -> impl Iterator<Item = PageAddress> {
        (first_level..self.level_count()).flat_map(move |level| {
            let UVec2 { x: columns, y: rows } = self.pages_at(level);
            (0..columns * rows)
                .map(move |index| PageAddress { level, position: UVec2::new(index % columns, index / columns) })
        })
    }

    /// The texel of its level with which a page's border starts.
    pub fn corner_of(&self, page: PageAddress) -> glam::IVec2 {
        (page.position * self.paging.size).as_ivec2() - self.paging.border as i32
    }

    /// The texels that a page stores, border and padding included.
    pub fn extent_of(&self, page: PageAddress) -> UVec2 {
        let left = self.level_size(page.level) - page.position * self.paging.size;
        left.map(|side| side.min(self.paging.size).next_multiple_of(BLOCK_SIDE) + 2 * self.paging.border)
    }
}
