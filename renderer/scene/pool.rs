//! The geometry pool: the one buffer in which every page lies.

use std::ops::Range;

use super::ranges::Ranges;
use crate::gpu::{Buffer, Memory, OwnedBuffer};
use crate::graph::Graph;
use crate::pack::Page;
use crate::shaders::Cluster;
use crate::{Error, Result};

/// Places in the pool are counted in cluster records, as shaders index it.
const UNIT: u64 = size_of::<Cluster>() as u64;

pub struct Pool {
    largest_buffer: u64,
    ranges: Ranges,
    used_bytes: u64,
    waiting: Vec<(u32, Page)>,
    buffer: Option<OwnedBuffer>,
    /// Takes the place of `buffer` once the frame that fills it has been submitted.
    grown: Option<OwnedBuffer>,
}

impl Pool {
    pub fn new(largest_buffer: u64) -> Self {
        Self {
            largest_buffer,
            ranges: Ranges::default(),
            used_bytes: 0,
            waiting: Vec::new(),
            buffer: None,
            grown: None,
        }
    }

    pub fn used_bytes(&self) -> u64 {
        self.used_bytes
    }

    pub fn size(&self) -> u64 {
        self.buffer.as_ref().map_or(0, |buffer| buffer.handle().size)
    }

    /// Shaders read a word past the last one that they need.
    fn needed_bytes(&self) -> u64 {
        (u64::from(self.ranges.end()) + 1) * UNIT
    }

    /// Returns the range that the pages take, and where each starts.
    pub fn insert(&mut self, pages: &[Page]) -> Result<(Range<u32>, Vec<u32>)> {
        let bytes: u64 = pages.iter().map(|page| page.bytes().len() as u64).sum();
        let range = self.ranges.allocate((bytes.min(self.largest_buffer) / UNIT) as u32);
        if self.needed_bytes() > self.largest_buffer {
            self.ranges.free(range);
            return Err(Error::LimitExceeded(format!(
                "the geometry would take {} MiB, and this device allows {} MiB in one pool",
                (self.used_bytes + bytes).div_ceil(1 << 20),
                self.largest_buffer >> 20
            )));
        }
        self.used_bytes += bytes;
        let mut next = range.start;
        let mut place = |page: &Page| {
            let start = next;
            next += (page.bytes().len() as u64 / UNIT) as u32;
            self.waiting.push((start, page.clone()));
            start
        };
        Ok((range, pages.iter().map(&mut place).collect()))
    }

    pub fn remove(&mut self, range: Range<u32>) {
        self.used_bytes -= range.len() as u64 * UNIT;
        self.waiting.retain(|(start, _)| !range.contains(start));
        self.ranges.free(range);
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Result<Buffer> {
        self.grown = None;
        let buffer = match self.buffer.as_ref().map(OwnedBuffer::handle) {
            Some(buffer) if buffer.size >= self.needed_bytes() => buffer,
            old => {
                let size = self.needed_bytes().max(self.size() + self.size() / 2).min(self.largest_buffer);
                let grown = self
                    .grown
                    .insert(OwnedBuffer::new(graph.device(), "geometry pool", size, Memory::Device)?)
                    .handle();
                if let Some(old) = old {
                    graph.copy(old, grown);
                }
                grown
            }
        };
        let pieces: Vec<(u64, &[u8])> =
            self.waiting.iter().map(|(start, page)| (u64::from(*start) * UNIT, page.bytes())).collect();
        graph.upload_pieces(buffer, &pieces)?;
        Ok(buffer)
    }

    pub fn submitted(&mut self) {
        self.waiting.clear();
        self.buffer = self.grown.take().or(self.buffer.take());
    }
}
