//! The pages of runtime textures. They lie in the same pools as those that are read, and the same schedulers find room
//! for them, but a frame draws them itself. `wishes` turns reports into pages, and `drawing` chooses a frame's.

mod drawing;
mod quadtree;
mod wishes;

use std::collections::{HashMap, VecDeque};
use std::iter::repeat_n;
use std::ops::Range;

use bytemuck::Zeroable;
use glam::{DVec2, UVec2};

pub use self::drawing::PageDrawing;
use self::quadtree::{BlockKey, Quadtree};
use super::table::{EMPTY, PageTable};
use super::tiles::BLOCK_ACROSS;
use super::{Lanes, MOST_BLOCKS, too_many_blocks};
use crate::graph::Ranges;
use crate::pack::PageFormat;
use crate::shaders::{BLOCK_PAGES, MOST_RUNTIME_TEXTURES, PLANE_COUNT, PLANE_POOLS, RuntimeRecord, WANT_KINDS};
use crate::stream::catalog::{Catalog, PageId};
use crate::stream::reports::ReportRing;
use crate::stream::slots::{Kind, SLOT_BYTES};
use crate::{Result, RuntimeStats, RuntimeTexture};

/// A change reaches so many texels beyond its place and a page's border, through filters and blocks.
const CHANGE_REACH: u32 = 12;
/// Drawing pages again wants their sources, which can raise the bias again. A view that stands tries so many times.
const MOST_SHARPENINGS: u32 = 2;

struct Texture {
    shape: RuntimeTexture,
    record: RuntimeRecord,
    tree: Quadtree,
    /// The index of each block that is in use.
    blocks: HashMap<BlockKey, u32>,
    /// What reports have asked of each block in this period, and in the last. Together that is what is in view.
    heard: [HashMap<BlockKey, [u64; WANT_KINDS as usize]>; 2],
    /// Its pages that the last round admitted.
    wanted: u64,
}

/// A page's bit in each mask is its place in the block.
struct Block {
    texture: usize,
    key: BlockKey,
    leaves: Range<u32>,
    /// For each plane, its format and its first page.
    sheets: Vec<(PageFormat, PageId)>,
    /// Those that are resident in all planes.
    resident: u64,
    /// Those whose content has changed; those whose frame has not yet said if it had all their sources; and those for
    /// which it has said no.
    stale: u64,
    unconfirmed: u64,
    provisional: u64,
    /// The frame that last drew each, and the mip bias of the pools then.
    drawn_in: [u64; BLOCK_PAGES as usize],
    biases: [u8; BLOCK_PAGES as usize],
    is_wanted: bool,
}

/// A block's index, and a place in it.
type Page = (u32, u32);

#[derive(Default)]
pub struct Runtime {
    textures: [Option<Texture>; MOST_RUNTIME_TEXTURES as usize],
    blocks: Vec<Option<Box<Block>>>,
    places: Ranges,
    /// Those of the newest round with their priorities, from the most urgent on.
    wanted: Vec<(Page, u16)>,
    /// Those whose entries are to be written.
    touched: Vec<Page>,
    has_other_sectors: bool,
    rounds: u32,
    /// That of the newest round, how much of its period has passed, and how often it has had blurred pages drawn again.
    stand: u32,
    period: f32,
    sharpenings: u32,
    /// No page that is up to date was drawn under more.
    highest_bias: u32,
    /// The pages that each unfinished frame draws, and where it says which of them lacked a source.
    flights: VecDeque<(u64, Vec<Page>)>,
    misses: ReportRing,
    /// The last frame in which something has arrived that pages may be drawn from.
    pub last_arrival: u64,
    has_confirmed_mask: bool,
    figures: RuntimeStats,
    invalidated_pages: u64,
}

impl Texture {
    fn formats(&self) -> impl Iterator<Item = PageFormat> + use<> {
        let planes = self.record.planes;
        (0..PLANE_COUNT)
            .filter(move |plane| planes >> plane & 1 == 1)
            .map(|plane| PageFormat::ALL[(PLANE_POOLS >> (4 * plane) & 15) as usize])
    }

    fn extent(&self) -> UVec2 {
        UVec2::splat(self.shape.paging.side())
    }

    /// Of one page in all planes.
    fn page_bytes(&self) -> u64 {
        self.formats().map(|format| format.bytes(self.extent())).sum()
    }

    fn texel_at(&self, depth: u32) -> f64 {
        self.shape.texel() * f64::from(1 << (self.tree.depth - depth))
    }
}

impl Block {
    /// The mask of the pages that are resident, not stale, and chosen.
    fn fresh_where(&self, is_chosen: impl Fn(u32) -> bool) -> u64 {
        bits(self.resident & !self.stale).filter(|&page| is_chosen(page)).map(|page| 1 << page).sum()
    }

    fn position_of(&self, page: u32) -> UVec2 {
        self.key.position * BLOCK_ACROSS + UVec2::new(page % BLOCK_ACROSS, page / BLOCK_ACROSS)
    }

    fn planes(&self, page: u32) -> impl Iterator<Item = (usize, PageId)> {
        self.sheets.iter().map(move |&(format, first)| (format as usize, PageId { page, ..first }))
    }
}

/// The places of a mask's bits.
fn bits(mask: u64) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(mask), |left| Some(left & left.wrapping_sub(1)))
        .take_while(|left| *left != 0)
        .map(u64::trailing_zeros)
}

impl Runtime {
    /// `record` has all but its addresses.
    pub fn add(
        &mut self,
        place: usize,
        shape: &RuntimeTexture,
        record: RuntimeRecord,
        (lanes, table): (&mut Lanes, &mut PageTable),
    ) -> Result<()> {
        let depth = shape.tile_count.next_power_of_two().ilog2();
        if table.directory.end() + Quadtree::base_blocks(depth) > MOST_BLOCKS {
            return Err(too_many_blocks());
        }
        let tree = Quadtree::new(depth, table);
        let Quadtree { base_depth, first_block, .. } = tree;
        let record = RuntimeRecord { depth, base_depth, first_block, first_sector: tree.sector_words.start, ..record };
        let (blocks, heard, wanted) = Default::default();
        self.textures[place] = Some(Texture { shape: *shape, record, tree, blocks, heard, wanted });
        self.block_at(place, BlockKey { depth: 0, position: UVec2::ZERO }, lanes, table);
        Ok(())
    }

    pub fn remove(&mut self, place: usize, lanes: &mut Lanes, table: &mut PageTable) {
        let blocks = Vec::from_iter(self.textures[place].iter().flat_map(|texture| texture.blocks.values().copied()));
        blocks.into_iter().for_each(|index| self.drop_block(index, lanes, table));
        self.wanted.retain(|((block, _), _)| self.blocks[*block as usize].is_some());
        self.textures[place].take().into_iter().for_each(|texture| texture.tree.remove(table));
    }

    /// The longest side of any page, or 0.
    pub fn largest_side(&self) -> u32 {
        self.textures.iter().flatten().map(|texture| texture.shape.paging.side()).fold(0, u32::max)
    }

    /// With one more than the last place in use.
    pub fn records(&self) -> ([RuntimeRecord; MOST_RUNTIME_TEXTURES as usize], u32) {
        let count = self.textures.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1);
        (
            self.textures.each_ref().map(|texture| texture.as_ref().map_or(RuntimeRecord::zeroed(), |it| it.record)),
            count,
        )
    }

    /// Marks the resident pages between two corners, in the textures that have a bit in `places`.
    pub fn invalidate(&mut self, places: u32, [low, high]: [DVec2; 2]) {
        self.mark_stale(|texture, block| {
            if places >> block.texture & 1 == 0 {
                return 0;
            }
            let (RuntimeTexture { corner, paging, .. }, texel) = (texture.shape, texture.texel_at(block.key.depth));
            let page_at = |point: DVec2, side: f64| {
                let texels = (point - corner) / texel + side * f64::from(paging.border + CHANGE_REACH);
                (texels / f64::from(paging.size)).floor()
            };
            let (first, last) = (page_at(low, -1.0), page_at(high, 1.0));
            block.fresh_where(|page| {
                let position = block.position_of(page).as_dvec2();
                position.cmpge(first).all() && position.cmple(last).all()
            })
        });
    }

    /// Marks the resident pages that were drawn under more of a bias than this frame's, and so from blurred sources.
    pub fn sharpen(&mut self, bias: u32) {
        if self.highest_bias <= bias || self.sharpenings == MOST_SHARPENINGS {
            self.highest_bias = self.highest_bias.max(bias);
            return;
        }
        self.highest_bias = bias;
        let before = self.invalidated_pages;
        self.mark_stale(|_, block| block.fresh_where(|page| u32::from(block.biases[page as usize]) > bias));
        self.sharpenings += u32::from(self.invalidated_pages > before);
    }

    /// `pages_of` gives a mask for each block.
    fn mark_stale(&mut self, pages_of: impl Fn(&Texture, &Block) -> u64) {
        for (index, block) in (0..).zip(&mut self.blocks).filter_map(|(index, block)| Some((index, block.as_mut()?))) {
            let pages = pages_of(self.textures[block.texture].as_ref().expect("it has blocks"), block);
            block.stale |= pages;
            self.invalidated_pages += u64::from(pages.count_ones());
            self.touched.extend(bits(pages).map(|page| (index, page)));
        }
    }

    pub fn describe(&self, lanes: &Lanes) -> RuntimeStats {
        let (blocks, trees) = (self.blocks.iter().flatten(), self.textures.iter().flatten().map(|it| &it.tree));
        let leaves: usize = blocks.clone().map(|block| block.leaves.len()).sum();
        RuntimeStats {
            resident_pages: blocks.map(|block| u64::from(block.resident.count_ones())).sum(),
            resident_bytes: resident_bytes(lanes),
            table_bytes: 4 * trees.clone().map(Quadtree::words).sum::<u64>() + (leaves * size_of_val(&EMPTY)) as u64,
            sectors: trees.map(|tree| tree.sector_count() as u64).sum(),
            ..self.figures.clone()
        }
    }

    fn block(&self, index: u32) -> &Block {
        self.blocks[index as usize].as_deref().expect("it is in use")
    }

    fn texture(&self, place: usize) -> &Texture {
        self.textures[place].as_ref().expect("it has blocks")
    }

    /// Makes it, unless it is there.
    fn block_at(&mut self, place: usize, key: BlockKey, lanes: &mut Lanes, table: &mut PageTable) -> u32 {
        let texture = self.textures[place].as_mut().expect("it was reported");
        if let Some(&index) = texture.blocks.get(&key) {
            return index;
        }
        let (index, is_pinned) = (self.places.allocate(1).start, key.depth == 0);
        let sheets = Vec::from_iter(texture.formats().map(|format| {
            let scheduler = &mut lanes[format as usize].scheduler;
            let first = scheduler.assets.sheets.add(index, format.bytes(texture.extent()), is_pinned);
            if is_pinned {
                scheduler.assets.census.change(Kind::new(SLOT_BYTES as u32, true), 1);
                scheduler.welcome(first.asset);
            }
            (format, first)
        }));
        let leaves = table.leaves.insert(repeat_n(EMPTY, sheets.len()));
        self.has_other_sectors |= texture.tree.link(key, leaves.start, table);
        texture.blocks.insert(key, index);
        let (resident, stale, unconfirmed, provisional, is_wanted) = Default::default();
        let block = Block {
            texture: place,
            key,
            leaves,
            sheets,
            resident,
            stale,
            unconfirmed,
            provisional,
            drawn_in: [0; _],
            biases: [0; _],
            is_wanted,
        };
        self.blocks.resize_with(self.blocks.len().max(index as usize + 1), || None);
        self.blocks[index as usize] = Some(Box::new(block));
        index
    }

    fn drop_block(&mut self, index: u32, lanes: &mut Lanes, table: &mut PageTable) {
        let block = self.blocks[index as usize].take().expect("it is in use");
        for (lane, first) in block.planes(0) {
            let scheduler = &mut lanes[lane].scheduler;
            scheduler.dismiss(first.asset);
            if let Some(kind) = scheduler.assets.state(first).map(|state| state.kind).filter(|kind| kind.is_pinned) {
                scheduler.assets.census.change(kind, -1);
            }
            scheduler.assets.sheets.remove(first);
        }
        let texture = self.textures[block.texture].as_mut().expect("it has blocks");
        texture.tree.unlink(block.key, table);
        texture.blocks.remove(&block.key);
        table.leaves.remove(block.leaves);
        self.places.free(index..index + 1);
    }
}

fn resident_bytes(lanes: &Lanes) -> u64 {
    lanes.iter().map(|lane| lane.scheduler.assets.sheets.resident_bytes).sum()
}
