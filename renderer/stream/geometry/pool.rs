//! The buffer in which pages lie, of either kind. Shaders cannot tell the two apart.

use std::sync::Arc;

use crate::gpu::{Buffer, Copies, Device, Memory, OwnedBuffer, SparseBuffer};
use crate::graph::Graph;
use crate::stream::slots::SLOT_BYTES;
use crate::{PoolKind, Result};

const NAME: &str = "geometry pool";
/// Shaders read a word past the last one that they need.
const SPARE_BYTES: u64 = 64;
/// Sparse blocks grow with the pool from the first size to the second, so a few dozen binds fill any pool.
const LEAST_BLOCK_BYTES: u64 = 256 << 10;
const MOST_BLOCK_BYTES: u64 = 32 << 20;

enum Storage {
    Fixed(OwnedBuffer),
    Sparse(SparseBuffer),
}

#[derive(Default)]
pub struct Pool {
    /// With what was asked for. A sparse pool may have had to be fixed.
    storage: Option<(Storage, PoolKind)>,
    /// The storage that was just replaced, until its pages have been copied.
    former: Option<Storage>,
}

/// The size of the sparse block that holds `offset`. Each block starts at a multiple of its size.
fn block_bytes_at(offset: u64) -> u64 {
    ((1 << offset.max(1).ilog2()) / 4).clamp(LEAST_BLOCK_BYTES, MOST_BLOCK_BYTES)
}

impl Storage {
    fn new(device: &Arc<Device>, kind: PoolKind, bytes: u64) -> Result<Self> {
        let sparse = if kind == PoolKind::Sparse { SparseBuffer::new(device, NAME, LEAST_BLOCK_BYTES)? } else { None };
        let fixed = || OwnedBuffer::new(device, NAME, bytes + SPARE_BYTES, Memory::Device).map(Self::Fixed);
        sparse.map(Self::Sparse).map_or_else(fixed, Ok)
    }

    fn handle(&self) -> Buffer {
        match self {
            Self::Fixed(buffer) => buffer.handle(),
            Self::Sparse(buffer) => buffer.handle(),
        }
    }

    fn bytes(&self) -> u64 {
        match self {
            Self::Fixed(buffer) => buffer.handle().size - SPARE_BYTES,
            Self::Sparse(buffer) => buffer.bound_bytes(),
        }
    }
}

impl Pool {
    /// It has one from the first [`Self::resize`] on.
    pub fn handle(&self) -> Buffer {
        self.storage.as_ref().expect("the pool has been sized").0.handle()
    }

    /// The memory that it has.
    pub fn bytes(&self) -> u64 {
        self.storage.as_ref().map_or(0, |(storage, _)| storage.bytes())
    }

    pub fn is_sparse(&self) -> bool {
        matches!(self.storage, Some((Storage::Sparse(_), _)))
    }

    /// What a pool of this kind can be sized in, around `bytes`.
    pub fn granule(device: &Device, kind: PoolKind, bytes: u64) -> u64 {
        if kind == PoolKind::Sparse && device.info().sparse_residency { block_bytes_at(bytes) } else { SLOT_BYTES }
    }

    /// Suits the pool to a budget and to a scene that could fill `content` bytes. Returns the bytes that pages may take.
    pub fn resize(&mut self, device: &Arc<Device>, kind: PoolKind, budget: u64, content: u64) -> Result<u64> {
        let (bytes, needed) = (self.bytes(), content.min(budget));
        // Room to spare either way, so that meshes which come and go seldom cost a copy.
        let is_right = self.is_sparse() || (needed..=(4 * needed).min(budget)).contains(&bytes);
        if self.storage.as_ref().is_none_or(|(_, asked)| *asked != kind) || !is_right {
            let roomy = if needed > bytes { (bytes + bytes / 2).next_multiple_of(SLOT_BYTES).min(budget) } else { 0 };
            let storage = Storage::new(device, kind, needed.max(roomy))?;
            self.former = self.storage.replace((storage, kind)).map(|(former, _)| former);
        }
        Ok(if self.is_sparse() { budget.min(self.handle().size - LEAST_BLOCK_BYTES) } else { self.bytes() })
    }

    /// Readies the first `used` bytes, with what they held before and with the pages that have moved there.
    pub fn prepare(&mut self, graph: &mut Graph, used: u64, moves: &[[u64; 3]]) -> Result<()> {
        if let Some((Storage::Sparse(buffer), _)) = &mut self.storage {
            let ends = std::iter::successors(Some(buffer.bound_bytes()), |&end| {
                (end < used).then(|| end + block_bytes_at(end))
            });
            buffer.grow(ends.skip(1))?;
        }
        let (former, to) = (self.former.take(), self.handle());
        let from = former.as_ref().map_or(to, Storage::handle);
        let kept = former.as_ref().map(|former| [0, 0, former.bytes().min(used)]).filter(|&[.., bytes]| bytes > 0);
        // Apart, because a move writes over what the first copy has written.
        for regions in [kept.as_slice(), moves] {
            let mut copies = Vec::new();
            regions.iter().for_each(|&[old, new, bytes]| Copies::add(&mut copies, (from, old), (to, new), bytes));
            copies.iter().for_each(|copies| graph.copy(copies));
        }
        Ok(())
    }

    /// Returns sparse memory that lies past the budget, or far past what is used. Call it after each submission.
    pub fn trim(&mut self, budget: u64, used: u64) -> Result<()> {
        if let Some((Storage::Sparse(buffer), _)) = &mut self.storage {
            buffer.shrink(budget.min(2 * used))
        } else {
            Ok(())
        }
    }
}
