//! Divides space into cells of about equal load, and sorts items into them, so that each is one thread's job.
//!
//! Nothing here depends on the number of threads.

use std::ops::Range;

use bytemuck::Pod;
use glam::{Mat3, Vec3};
use rayon::prelude::*;

use crate::Result;
use crate::scratch::{Parcel, Scratch};

/// A balanced k-d tree, fitted to a sample of the items.
pub struct Cells {
    /// Splitting planes as a normal and an offset, in heap order from index 1.
    planes: Vec<(Vec3, f32)>,
}

impl Cells {
    /// Cells that hold between a half and all of `load` items each, with walls square to the columns of `axes`.
    /// `locate` gives the positions of some items.
    pub fn new(
        item_count: usize,
        load: usize,
        axes: Mat3,
        locate: impl Fn(&[u32]) -> Result<Vec<Vec3>> + Sync,
    ) -> Result<Self> {
        const SAMPLES_PER_CELL: usize = 64;
        const SAMPLES_PER_JOB: usize = 1024;
        let cell_count = item_count.div_ceil(load).next_power_of_two();
        let mut cells = Self { planes: vec![(Vec3::ZERO, 0.0); cell_count] };
        if cell_count > 1 {
            let items = sample(item_count, cell_count * SAMPLES_PER_CELL);
            let located: Vec<_> = items.par_chunks(SAMPLES_PER_JOB).map(&locate).collect::<Result<_>>()?;
            let mut samples: Vec<Vec3> = located.into_iter().flatten().filter(|p| p.is_finite()).collect();
            cells.fit(1, &mut samples, axes);
        }
        Ok(cells)
    }

    fn fit(&mut self, node: usize, samples: &mut [Vec3], axes: Mat3) {
        if node >= self.planes.len() || samples.is_empty() {
            return;
        }
        let along_axes = samples.iter().map(|&sample| axes.transpose() * sample);
        let (low, high) =
            along_axes.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), p| (low.min(p), high.max(p)));
        let normal = axes.col((high - low).max_position());
        let middle = samples.len() / 2;
        samples.select_nth_unstable_by(middle, |a, b| normal.dot(*a).total_cmp(&normal.dot(*b)));
        self.planes[node] = (normal, normal.dot(samples[middle]));
        let (below, above) = samples.split_at_mut(middle);
        self.fit(2 * node, below, axes);
        self.fit(2 * node + 1, above, axes);
    }

    pub fn count(&self) -> usize {
        self.planes.len()
    }

    pub fn cell_of(&self, position: Vec3) -> u32 {
        let mut node = 1;
        while let Some(&(normal, offset)) = self.planes.get(node) {
            node = 2 * node + usize::from(normal.dot(position) >= offset);
        }
        (node - self.planes.len()) as u32
    }
}

/// At most `limit` indices below `count`, spread by the golden ratio so that no regular mesh resonates with them.
pub fn sample(count: usize, limit: usize) -> Vec<u32> {
    let pick = |index: usize| {
        let fraction = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if count <= limit { index as u32 } else { ((u128::from(fraction) * count as u128) >> 64) as u32 }
    };
    (0..count.min(limit)).map(pick).collect()
}

/// Values sorted into buckets. Blocks of the input are sorted apart and never merged, so no step is serial.
pub struct Buckets<T> {
    blocks: Vec<Block<T>>,
}

struct Block<T> {
    values: Parcel<T>,
    /// Where each bucket starts in `values`, and where the last one ends.
    starts: Vec<u32>,
}

impl<T: Pod + Send + Sync> Buckets<T> {
    /// Calls `emit` for ranges of items. For each in turn, it pushes any number of `(bucket, value)`.
    pub fn new(
        item_count: usize,
        bucket_count: usize,
        scratch: &Scratch,
        emit: impl Fn(Range<usize>, &mut Vec<(u32, T)>) -> Result<()> + Sync,
    ) -> Result<Self> {
        const MAX_BLOCKS: usize = 512;
        let block_size = item_count.div_ceil(bucket_count.min(MAX_BLOCKS)).max(1);
        let sort_block = |block: usize| {
            let mut entries = Vec::new();
            emit(block * block_size..item_count.min((block + 1) * block_size), &mut entries)?;
            let mut starts = vec![0u32; bucket_count + 1];
            entries.iter().for_each(|&(bucket, _)| starts[bucket as usize] += 1);
            (1..=bucket_count).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
            let mut values: Vec<T> = entries.iter().map(|entry| entry.1).collect();
            for &(bucket, value) in entries.iter().rev() {
                starts[bucket as usize] -= 1;
                values[starts[bucket as usize] as usize] = value;
            }
            Ok(Block { values: scratch.keep(values)?, starts })
        };
        Ok(Self {
            blocks: (0..item_count.div_ceil(block_size)).into_par_iter().map(sort_block).collect::<Result<_>>()?,
        })
    }

    /// One bucket's values, in the order of their items.
    pub fn get(&self, bucket: usize) -> Result<Vec<T>> {
        let mut values = Vec::new();
        for block in &self.blocks {
            values.extend_from_slice(
                &block.values.read(block.starts[bucket] as usize..block.starts[bucket + 1] as usize)?,
            );
        }
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_balance_an_uneven_cloud() {
        let position = |index: usize| Vec3::new((index as f32).powi(2), (index % 97) as f32, 0.0);
        let locate = |items: &[u32]| Ok(items.iter().map(|&item| position(item as usize)).collect());
        let cells = Cells::new(100_000, 1000, Mat3::IDENTITY, locate).unwrap();
        let buckets = Buckets::new(100_000, cells.count(), &Scratch::in_memory(), |items, out| {
            out.extend(items.map(|item| (cells.cell_of(position(item)), item)));
            Ok(())
        });
        let buckets = buckets.unwrap();
        let mut total = 0;
        for cell in 0..cells.count() {
            let items = buckets.get(cell).unwrap();
            assert!((500..=1000).contains(&items.len()), "{} items", items.len());
            assert!(items.is_sorted() && items.iter().all(|&item| cells.cell_of(position(item)) == cell as u32));
            total += items.len();
        }
        assert_eq!(total, 100_000);
    }
}
