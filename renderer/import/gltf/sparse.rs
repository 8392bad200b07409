//! The elements that a sparse accessor replaces. They stay in their buffer, like the rest.

use std::ops::Range;

use super::accessor::Component;
use super::buffers::Span;
use crate::Result;
use crate::import::fault::Checked;
use crate::import::input::SCAN_BYTES;
use crate::import::parts;

pub(super) struct Sparse<'a> {
    pub count: usize,
    /// The type of the indices.
    pub component: Component,
    /// Strictly increasing, once checked.
    pub indices: Span<'a>,
    pub values: Span<'a>,
}

impl Sparse<'_> {
    /// Checks the indices, for an accessor of `element_count` elements.
    pub fn check(&self, element_count: usize) -> Checked<()> {
        let (mut is_valid, mut last) = (self.component.is_unsigned(), None);
        for entries in parts::ranges(0..self.count, SCAN_BYTES) {
            for index in self.read_indices(entries).map_err(|error| error.to_string())? {
                is_valid &= last.replace(index) < Some(index) && index < element_count;
            }
        }
        if !is_valid {
            return Err(format!("its sparse indices must be unsigned, increase, and stay below {element_count}"));
        }
        Ok(())
    }

    /// The indices of the elements in `range` that are replaced, and their values of `size` bytes each.
    pub fn read(&self, range: Range<usize>, size: usize) -> Result<(Vec<usize>, Vec<u8>)> {
        let first = self.entries_below(range.start)?;
        let mut indices = self.read_indices(first..self.count.min(first + range.len()))?;
        indices.truncate(indices.partition_point(|&index| index < range.end));
        let values = self.values.read(first * size..(first + indices.len()) * size)?;
        Ok((indices, values.into()))
    }

    /// A binary search in the buffer.
    fn entries_below(&self, index: usize) -> Result<usize> {
        let (mut low, mut high) = (0, self.count.min(index));
        while low < high {
            let middle = low.midpoint(high);
            if self.read_indices(middle..middle + 1)?[0] < index {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }

    fn read_indices(&self, entries: Range<usize>) -> Result<Vec<usize>> {
        let bytes = self.indices.read(entries.start * self.component.size()..entries.end * self.component.size())?;
        Ok((0..entries.len()).map(|entry| self.component.read(&bytes, entry, false) as usize).collect())
    }
}
