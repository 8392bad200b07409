//! Cuts one level into pages, as its rows arrive.
//!
//! The level is framed by a border that repeats it, and the framed level is encoded once, in *strips* of one block's
//! height. Pages are overlapping rectangles of those blocks, so a border is its neighbour's interior bit for bit.

use std::collections::BTreeMap;

use glam::UVec2;
use rayon::prelude::*;

use super::ImageSink;
use super::encode::{encode_strip, lines_of_strip};
use super::texel::Stored;
use crate::Result;
use crate::pack::{BLOCK_SIDE, PageAddress, StoredLayout};

pub struct Pager {
    layout: StoredLayout,
    level: u32,
    size: UVec2,
    /// Those that are still needed, by their number in the level.
    rows: BTreeMap<u32, Vec<Stored>>,
    row_count: u32,
    /// Those that are still needed, by their number in the framed level.
    strips: BTreeMap<u32, Vec<u8>>,
    /// The top border repeats the last rows. So these two start below it, and it comes at the very end.
    next_strip: u32,
    next_page_row: u32,
}

impl Pager {
    pub fn new(layout: StoredLayout, level: u32) -> Self {
        let (size, next_strip) = (layout.tile.level_size(level), layout.tile.paging.border / BLOCK_SIDE);
        let (rows, strips) = (BTreeMap::new(), BTreeMap::new());
        Self { layout, level, size, rows, row_count: 0, strips, next_strip, next_page_row: 1 }
    }

    /// The most memory that the pagers of all levels keep between bands.
    pub fn working_bytes(layout: StoredLayout) -> u64 {
        let (paging, width) = (layout.tile.paging, layout.tile.size.x + layout.tile.paging.side());
        let rows = u64::from(width * 2 * (paging.border + BLOCK_SIDE)) * size_of::<Stored>() as u64;
        // A level has strips for its first row of pages and for its current one. One row of pages is being written.
        let page_row = layout.format.bytes(UVec2::new(width, paging.side()));
        2 * (rows + 2 * page_row) + 2 * page_row
    }

    /// Takes the next rows, and gives `sink` the pages that they complete.
    pub fn push(&mut self, rows: Vec<Vec<Stored>>, sink: &mut ImageSink) -> Result<()> {
        let first_row = self.row_count;
        self.row_count += rows.len() as u32;
        self.rows.extend((first_row..).zip(rows));
        let (paging, is_whole) = (self.layout.tile.paging, self.row_count == self.size.y);
        let framed_rows = if is_whole { self.framed(self.size.y) } else { paging.border + self.row_count };
        let top_border = 0..if is_whole { paging.border / BLOCK_SIDE } else { 0 };
        let ready = (self.next_strip..framed_rows / BLOCK_SIDE).into_par_iter().chain(top_border);
        let strips: Vec<(u32, Vec<u8>)> = ready.map(|strip| (strip, self.encode(strip))).collect();
        self.strips.extend(strips);
        self.next_strip = framed_rows / BLOCK_SIDE;

        let page_rows = self.layout.tile.pages_at(self.level).y;
        while self.next_page_row < page_rows
            && (is_whole || self.next_page_row * paging.size + paging.side() <= framed_rows)
        {
            self.write_page_row(self.next_page_row, sink)?;
            self.next_page_row += 1;
        }
        if is_whole {
            return self.write_page_row(0, sink);
        }
        let (margin, row_count) = (paging.border + BLOCK_SIDE, self.row_count);
        self.rows.retain(|&y, _| y < margin || y + margin >= row_count);
        let current_top = self.next_page_row * paging.size;
        self.strips.retain(|&strip, _| !(paging.side()..current_top).contains(&(strip * BLOCK_SIDE)));
        Ok(())
    }

    fn framed(&self, side: u32) -> u32 {
        side.next_multiple_of(BLOCK_SIDE) + 2 * self.layout.tile.paging.border
    }

    fn encode(&self, strip: u32) -> Vec<u8> {
        let border = self.layout.tile.paging.border as i32;
        let wrap = |framed: u32, side: u32| (framed as i32 - border).rem_euclid(side as i32) as u32;
        let rows = [0, 1, 2, 3].map(|line| {
            let row = &self.rows[&wrap(strip * BLOCK_SIDE + line, self.size.y)];
            let width = self.framed(self.size.x) as usize;
            let mut framed = Vec::with_capacity(width);
            let mut part = &row[wrap(0, self.size.x) as usize..];
            while framed.len() < width {
                framed.extend_from_slice(&part[..part.len().min(width - framed.len())]);
                part = row;
            }
            framed
        });
        encode_strip(self.layout.format, rows.each_ref().map(Vec::as_slice))
    }

    fn write_page_row(&self, y: u32, sink: &mut ImageSink) -> Result<()> {
        let StoredLayout { tile, format } = self.layout;
        let address = |x: u32| PageAddress { level: self.level, position: UVec2::new(x, y) };
        let lines = lines_of_strip(format);
        let line_bytes = |texels: u32| format.bytes(UVec2::new(texels, BLOCK_SIDE)) as usize / lines;
        let mut bytes = Vec::new();
        for page in (0..tile.pages_at(self.level).x).map(address) {
            let (start, extent, first_byte) = (page.position * tile.paging.size, tile.extent_of(page), bytes.len());
            for strip in start.y / BLOCK_SIDE..(start.y + extent.y) / BLOCK_SIDE {
                for line in self.strips[&strip].chunks(line_bytes(self.framed(self.size.x))) {
                    bytes.extend_from_slice(&line[line_bytes(start.x)..line_bytes(start.x + extent.x)]);
                }
            }
            bytes.extend(self.layout.checksum(page, &bytes[first_byte..]));
        }
        sink(self.layout.offset_of(address(0)), &bytes)
    }
}
