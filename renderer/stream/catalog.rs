//! What the scheduler knows of pages, whatever is in them.

use super::slots::Kind;

/// Names a page. It stays safe to look up after its asset has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PageId {
    /// A mesh, or a tile of a texture.
    pub asset: u32,
    /// Tells apart the assets that have had this index.
    pub serial: u32,
    pub page: u32,
}

impl PageId {
    /// Set in the asset of a page that the GPU draws. The scheduler finds room for it, and never has it loaded.
    pub const DRAWN: u32 = 1 << 31;

    pub fn is_drawn(self) -> bool {
        self.asset >= Self::DRAWN
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Absent,
    Loading,
    /// At this offset in the pool.
    Resident(u64),
    /// It could not be read, and is not tried again.
    Failed,
}

#[derive(Clone, Copy)]
pub struct PageState {
    pub presence: Presence,
    pub kind: Kind,
    /// What it had in the last round that wanted it.
    pub priority: u16,
    /// The first and the last of the rounds in a row that have wanted it.
    pub wanted_since: u32,
    pub wanted_until: u32,
    /// The last rest in which it was loaded, and how often.
    pub loads: (u32, u8),
}

impl PageState {
    pub fn absent(kind: Kind) -> Self {
        Self { presence: Presence::Absent, kind, priority: 0, wanted_since: 0, wanted_until: 0, loads: (0, 0) }
    }

    pub fn is_resident(&self) -> bool {
        matches!(self.presence, Presence::Resident(_))
    }
}

/// The pages that compete for one pool.
pub trait Catalog {
    /// `None` once its asset has gone.
    fn state(&mut self, id: PageId) -> Option<&mut PageState>;

    /// Also sees to it that the GPU's tables follow. Returns what the presence was.
    fn set_presence(&mut self, id: PageId, presence: Presence) -> Option<Presence>;

    /// At least those of one asset that are pinned or not absent.
    fn pages_of(&self, asset: u32) -> impl Iterator<Item = (PageId, &PageState)>;

    /// One more than the highest asset.
    fn asset_end(&self) -> u32;

    /// The fewest slots that hold all pinned pages.
    fn pinned_slots(&self) -> u64;

    fn resident_pages(&self) -> u64;

    fn all_pages(&self) -> impl Iterator<Item = (PageId, &PageState)> {
        (0..self.asset_end()).flat_map(|asset| self.pages_of(asset))
    }
}
