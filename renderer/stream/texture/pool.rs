//! The array image in which the pages of one format lie, of either kind. Shaders cannot tell the two apart.

use std::sync::Arc;

use ash::vk::Format;
use glam::{UVec2, UVec3};

use super::tiles::cell_side;
use crate::gpu::{Device, ImageShape, OwnedImage, SparseImage};
use crate::graph::Graph;
use crate::pack::{BLOCK_SIDE, PageFormat};
use crate::stream::slots::SLOT_BYTES;
use crate::{PoolKind, Result};

/// How the layers of all pools are cut into square slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// In texels. It is a power of two, so that coordinates in it are exact.
    pub layer_side: u32,
    pub slot_side: u32,
}

impl Grid {
    /// A budget moves between formats by whole layers, so a small one has small layers.
    pub fn new(slot_side: u32, budget: u64) -> Self {
        let sides = [16, 8].map(|slots| slots << slot_side.ilog2());
        let suits = |side: &u32| u64::from(side * side) * 16 <= budget;
        Self { layer_side: sides.into_iter().find(suits).unwrap_or(sides[1] / 2), slot_side }
    }

    pub fn slots_across(self) -> u32 {
        self.layer_side / self.slot_side
    }

    pub fn slots_a_layer(self) -> u64 {
        self.slots_across().pow(2).into()
    }

    pub fn layer_bytes(self, format: PageFormat) -> u64 {
        format.bytes(UVec2::splat(self.layer_side))
    }

    /// The texel, the layer and the side of the square that has this offset and these bytes among the slots.
    pub fn square(self, offset: u64, bytes: u64) -> (UVec3, u32) {
        let (slot, part, cells) =
            ((offset / SLOT_BYTES) as u32, (offset % SLOT_BYTES / bytes) as u32, ((SLOT_BYTES / bytes) as u32).isqrt());
        let (across, side) = (self.slots_across(), cell_side(self.slot_side, cells));
        let corner = UVec2::new(slot % across, slot / across % across) * self.slot_side;
        ((corner + UVec2::new(part % cells, part / cells) * side).extend(slot / (across * across)), side)
    }
}

enum Storage {
    Fixed(OwnedImage, u32),
    Sparse(SparseImage),
}

impl Storage {
    fn image(&self) -> &OwnedImage {
        match self {
            Self::Fixed(image, _) => image,
            Self::Sparse(sparse) => sparse.image(),
        }
    }

    /// Those that have memory.
    fn layers(&self) -> u32 {
        match self {
            Self::Fixed(_, layers) => *layers,
            Self::Sparse(sparse) => sparse.bound_layers(),
        }
    }
}

pub struct Pool {
    format: PageFormat,
    /// With what was asked for. A sparse pool may have had to be fixed.
    storage: Option<(Storage, PoolKind)>,
    /// The storage that was just replaced, until its pages have been copied.
    former: Option<Storage>,
}

impl Pool {
    pub fn new(format: PageFormat) -> Self {
        Self { format, storage: None, former: None }
    }

    /// For when its content is of no more use.
    pub fn drop_storage(&mut self) {
        (self.storage, self.former) = (None, None);
    }

    /// It has one from the first [`Self::resize`] on.
    pub fn image(&self) -> &OwnedImage {
        self.storage.as_ref().expect("the pool has been sized").0.image()
    }

    pub fn layers(&self) -> u32 {
        self.storage.as_ref().map_or(0, |(storage, _)| storage.layers())
    }

    pub fn is_sparse(&self) -> bool {
        matches!(self.storage, Some((Storage::Sparse(_), _)))
    }

    /// Lets it hold so many layers. `most_layers` is what it could ever be asked for.
    pub fn resize(
        &mut self,
        graph: &mut Graph,
        grid: Grid,
        kind: PoolKind,
        layers: u32,
        most_layers: u32,
    ) -> Result<()> {
        let is_right = |(storage, asked): &(Storage, PoolKind)| {
            *asked == kind && if self.is_sparse() { layers > 0 } else { storage.layers() == layers }
        };
        if !self.storage.as_ref().is_some_and(is_right) {
            let storage = self.new_storage(graph.device(), grid, kind, layers, most_layers)?;
            graph.discard(storage.image().handle());
            self.former = self.storage.replace((storage, kind)).map(|(former, _)| former);
        }
        Ok(())
    }

    fn new_storage(&self, device: &Arc<Device>, grid: Grid, kind: PoolKind, layers: u32, most: u32) -> Result<Storage> {
        let (name, formats): (_, &[Format]) = match self.format {
            PageFormat::Bc7 => ("BC7 texture pool", &[Format::BC7_UNORM_BLOCK, Format::BC7_SRGB_BLOCK]),
            PageFormat::Bc5 => ("BC5 texture pool", &[Format::BC5_UNORM_BLOCK]),
            PageFormat::Bc4 => ("BC4 texture pool", &[Format::BC4_UNORM_BLOCK]),
            PageFormat::R16 => ("R16 texture pool", &[Format::R16_UNORM]),
            PageFormat::Bc6h => ("BC6H texture pool", &[Format::BC6H_UFLOAT_BLOCK]),
        };
        let shape = |side: u32, layers: u32| ImageShape { size: UVec2::splat(side), layers, levels: 1, formats };
        if kind == PoolKind::Sparse
            && layers > 0
            && let Some(sparse) =
                SparseImage::new(device, name, shape(grid.layer_side, most), grid.layer_bytes(self.format))?
        {
            return Ok(Storage::Sparse(sparse));
        }
        // An empty pool is still bound.
        let shape = if layers == 0 { shape(BLOCK_SIDE, 1) } else { shape(grid.layer_side, layers) };
        Ok(Storage::Fixed(OwnedImage::sampled(device, name, shape)?, layers))
    }

    /// Readies the first `used` layers, with what they held before and with the pages that have moved there.
    pub fn prepare(&mut self, graph: &mut Graph, grid: Grid, used: u32, moves: &[[u64; 3]]) -> Result<()> {
        if let Some((Storage::Sparse(sparse), _)) = &mut self.storage {
            sparse.grow(used)?;
        }
        let (former, to) = (self.former.take(), self.image().handle());
        let from = former.as_ref().map_or(to, |former| former.image().handle());
        let kept = former.as_ref().map(|former| former.layers().min(used)).filter(|&layers| layers > 0);
        graph.copy_image(from, to, kept.map(|layers| [UVec3::ZERO, UVec3::ZERO, to.size.extend(layers)]).as_slice());
        let moved = moves.iter().map(|&[old, new, bytes]| {
            let ((old, side), (new, _)) = (grid.square(old, bytes), grid.square(new, bytes));
            [old, new, UVec3::new(side, side, 1)]
        });
        graph.copy_image(from, to, &Vec::from_iter(moved));
        Ok(())
    }

    /// Returns sparse memory past so many layers. Call it after each submission.
    pub fn trim(&mut self, layers: u32) -> Result<()> {
        if let Some((Storage::Sparse(sparse), _)) = &mut self.storage { sparse.shrink(layers) } else { Ok(()) }
    }
}
