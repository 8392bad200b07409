//! An array of records with a copy on the GPU, to which only the changes are sent.

use std::ops::{Index, Range};

use bytemuck::Pod;

use super::Graph;
use super::ranges::Ranges;
use crate::Result;
use crate::gpu::{Buffer, Memory, OwnedBuffer};

/// Clean bytes between two changes are sent along up to this many, which costs less than another copy region: NVIDIA's
/// driver takes 1.5 microseconds for each.
const BRIDGED_BYTES: usize = 8192;

pub struct Table<T> {
    name: &'static str,
    records: Vec<T>,
    ranges: Ranges,
    changed: Vec<Range<u32>>,
    buffer: Option<OwnedBuffer>,
}

impl<T: Pod> Table<T> {
    pub fn new(name: &'static str) -> Self {
        Self { name, records: Vec::new(), ranges: Ranges::default(), changed: Vec::new(), buffer: None }
    }

    /// One more than the highest index in use.
    pub fn end(&self) -> u32 {
        self.ranges.end()
    }

    pub fn insert(&mut self, records: impl ExactSizeIterator<Item = T>) -> Range<u32> {
        let range = self.ranges.allocate(records.len() as u32);
        self.records.resize(self.records.len().max(range.end as usize), T::zeroed());
        for (slot, record) in self.records[range.start as usize..].iter_mut().zip(records) {
            *slot = record;
        }
        self.mark(range.clone());
        range
    }

    pub fn insert_one(&mut self, record: T) -> u32 {
        self.insert(std::iter::once(record)).start
    }

    /// For a table that is one list.
    pub fn set_all(&mut self, records: impl ExactSizeIterator<Item = T>) {
        self.ranges = Ranges::default();
        self.insert(records);
    }

    /// The records stay as they are until their place is taken.
    pub fn remove(&mut self, range: Range<u32>) {
        self.ranges.free(range);
    }

    pub fn edit(&mut self, index: u32) -> &mut T {
        self.mark(index..index + 1);
        &mut self.records[index as usize]
    }

    pub fn get(&self, range: Range<u32>) -> &[T] {
        &self.records[range.start as usize..range.end as usize]
    }

    pub fn edit_all(&mut self, range: Range<u32>) -> &mut [T] {
        self.mark(range.clone());
        &mut self.records[range.start as usize..range.end as usize]
    }

    /// For a table from which nothing is removed: adds zeros until it is so long.
    pub fn lengthen(&mut self, length: u32) {
        if length > self.end() {
            self.insert(std::iter::repeat_n(T::zeroed(), (length - self.end()) as usize));
        }
    }

    fn mark(&mut self, range: Range<u32>) {
        let is_cheaper_whole = self.changed.len() > self.records.len();
        match self.changed.last_mut() {
            Some(last) if last.start <= range.start && range.start <= last.end => last.end = last.end.max(range.end),
            _ if is_cheaper_whole => self.mark_all(),
            _ => self.changed.push(range),
        }
    }

    fn mark_all(&mut self) {
        self.changed.clear();
        self.changed.push(0..self.records.len() as u32);
    }

    /// Records the upload of what has changed. It stays changed until [`Self::submitted`], so a failed frame loses nothing.
    pub fn upload(&mut self, graph: &mut Graph) -> Result<Buffer> {
        let needed = size_of_val(&self.records[..]) as u64;
        let buffer = match self.buffer.as_ref().map(OwnedBuffer::handle) {
            Some(buffer) if buffer.size >= needed => buffer,
            old => {
                let roomy = old.map_or(0, |old| old.size + old.size / 2).min(graph.device().largest_buffer());
                self.mark_all();
                self.buffer
                    .insert(OwnedBuffer::new(graph.device(), self.name, needed.max(roomy), Memory::Device)?)
                    .handle()
            }
        };
        self.changed.sort_unstable_by_key(|range| range.start);
        self.changed.dedup_by(|next, kept| {
            let is_close = next.start <= kept.end + (BRIDGED_BYTES / size_of::<T>()) as u32;
            if is_close {
                kept.end = kept.end.max(next.end);
            }
            is_close
        });
        let piece = |range: &Range<u32>| -> (u64, &[u8]) {
            let records = &self.records[range.start as usize..range.end as usize];
            (u64::from(range.start) * size_of::<T>() as u64, bytemuck::cast_slice(records))
        };
        graph.upload_pieces(buffer, &self.changed.iter().map(piece).collect::<Vec<_>>())?;
        Ok(buffer)
    }

    pub fn submitted(&mut self) {
        self.changed.clear();
    }
}

impl<T> Index<u32> for Table<T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        &self.records[index as usize]
    }
}
