//! The states of drawn pages in one format. A *sheet* is one plane of one block of a runtime texture, and an asset of its own.

use crate::graph::Ranges;
use crate::shaders::BLOCK_PAGES;
use crate::stream::catalog::{PageId, PageState};
use crate::stream::slots::{Kind, SLOT_BYTES};

pub struct Sheet {
    serial: u32,
    /// Its block's index in the runtime.
    pub block: u32,
    pub page_bytes: u64,
    pub states: [PageState; BLOCK_PAGES as usize],
}

#[derive(Default)]
pub struct Sheets {
    list: Vec<Option<Box<Sheet>>>,
    places: Ranges,
    serials: u32,
    /// The pages that have come, gone or moved, each with its block.
    pub changes: Vec<(u32, u32)>,
    pub resident_bytes: u64,
    /// How many pages the pool should have room for.
    pub allowance: u64,
}

impl Sheets {
    /// Returns its first page.
    pub fn add(&mut self, block: u32, page_bytes: u64, pins_first: bool) -> PageId {
        let states =
            std::array::from_fn(|page| PageState::absent(Kind::new(SLOT_BYTES as u32, pins_first && page == 0)));
        let index = self.places.allocate(1).start;
        self.serials = self.serials.wrapping_add(1);
        self.list.resize_with(self.list.len().max(index as usize + 1), || None);
        self.list[index as usize] = Some(Box::new(Sheet { serial: self.serials, block, page_bytes, states }));
        PageId { asset: index | PageId::DRAWN, serial: self.serials, page: 0 }
    }

    /// None of its pages may be resident.
    pub fn remove(&mut self, id: PageId) {
        let index = id.asset & !PageId::DRAWN;
        self.list[index as usize] = None;
        self.places.free(index..index + 1);
    }

    pub fn get(&mut self, id: PageId) -> Option<&mut Sheet> {
        self.list[(id.asset & !PageId::DRAWN) as usize].as_deref_mut().filter(|sheet| sheet.serial == id.serial)
    }

    pub fn assets(&self) -> impl Iterator<Item = u32> + use<> {
        PageId::DRAWN..PageId::DRAWN + self.places.end()
    }

    /// There are none unless the asset is drawn.
    pub fn pages_of(&self, asset: u32) -> impl Iterator<Item = (PageId, &PageState)> {
        let sheet = asset.checked_sub(PageId::DRAWN).and_then(|index| self.list[index as usize].as_deref());
        sheet.into_iter().flat_map(move |sheet| {
            (0..).map(move |page| PageId { asset, serial: sheet.serial, page }).zip(&sheet.states)
        })
    }
}
