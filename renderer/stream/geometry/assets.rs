//! The meshes that stream, the state of each of their pages, and the tables that tell the GPU of it.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat_n;
use std::ops::Range;

use super::residency::Residency;
use crate::BakedMesh;
use crate::graph::Table;
use crate::pack::Page;
use crate::shaders::Cluster;
use crate::stream::catalog::{Catalog, PageId, PageState, Presence};
use crate::stream::slots::{Census, Kind};

pub struct Asset {
    pub mesh: BakedMesh,
    pub serial: u32,
    pub pages: Vec<PageState>,
    /// The last pages, which are pinned. They are kept here, so that the pool can be rearranged at any time.
    pub pinned: Vec<Page>,
    pub residency: Residency,
    /// Its ranges of the two tables.
    pub page_range: Range<u32>,
    pub group_range: Range<u32>,
}

impl Asset {
    pub fn first_pinned(&self) -> u32 {
        (self.pages.len() - self.pinned.len()) as u32
    }

    pub fn bytes_of(&self, page: u32) -> u64 {
        self.mesh.tables().pages[page as usize].memory_bytes.into()
    }
}

pub struct Assets {
    /// By the index of the mesh in its scene.
    list: Vec<Option<Asset>>,
    by_first_group: BTreeMap<u32, u32>,
    serials: u32,
    pub page_table: Table<u32>,
    pub group_table: Table<u32>,
    /// The meshes whose usable groups have changed.
    pub changed: BTreeSet<u32>,
    pub census: Census,
    pub resident_pages: u64,
    pub resident_bytes: u64,
}

impl Assets {
    pub fn new() -> Self {
        Self {
            list: Vec::new(),
            by_first_group: BTreeMap::new(),
            serials: 0,
            page_table: Table::new("geometry page table"),
            group_table: Table::new("group table"),
            changed: BTreeSet::new(),
            census: Census::default(),
            resident_pages: 0,
            resident_bytes: 0,
        }
    }

    /// `pinned` are the mesh's last pages.
    pub fn add(&mut self, index: u32, mesh: &BakedMesh, pinned: Vec<Page>) {
        let tables = mesh.tables();
        let state = |page: usize| {
            PageState::absent(Kind::new(tables.pages[page].memory_bytes, page + pinned.len() >= tables.pages.len()))
        };
        self.serials = self.serials.wrapping_add(1);
        let asset = Asset {
            mesh: mesh.clone(),
            serial: self.serials,
            pages: (0..tables.pages.len()).map(state).collect(),
            pinned,
            residency: Residency::new(tables),
            page_range: self.page_table.insert(repeat_n(0, tables.pages.len())),
            group_range: self.group_table.insert(repeat_n(0, tables.groups.len())),
        };
        asset.pages.iter().for_each(|page| self.census.change(page.kind, 1));
        self.by_first_group.extend((!asset.group_range.is_empty()).then_some((asset.group_range.start, index)));
        self.changed.insert(index);
        self.list.resize_with(self.list.len().max(index as usize + 1), || None);
        self.list[index as usize] = Some(asset);
    }

    /// None of its pages may be resident.
    pub fn remove(&mut self, index: u32) {
        let Some(asset) = self.list[index as usize].take() else { return };
        asset.pages.iter().for_each(|page| self.census.change(page.kind, -1));
        if !asset.group_range.is_empty() {
            self.by_first_group.remove(&asset.group_range.start);
        }
        self.page_table.remove(asset.page_range);
        self.group_table.remove(asset.group_range);
        self.changed.remove(&index);
    }

    pub fn get(&self, index: u32) -> Option<&Asset> {
        self.list.get(index as usize)?.as_ref()
    }

    /// Keeps the copy of a page that has been made anew up to date, if it is pinned.
    pub fn replace_pinned(&mut self, id: PageId, page: &Page) {
        let asset = self.list[id.asset as usize].as_mut().expect("the page is resident");
        if let Some(place) = id.page.checked_sub(asset.first_pinned()) {
            asset.pinned[place as usize] = page.clone();
        }
    }

    /// The mesh that has this entry of the group table, and its index.
    pub fn owner_of(&self, group: u32) -> Option<(u32, &Asset)> {
        let (_, &index) = self.by_first_group.range(..=group).next_back()?;
        self.get(index).filter(|asset| asset.group_range.contains(&group)).map(|asset| (index, asset))
    }

    pub fn asset_of(&self, id: PageId) -> Option<&Asset> {
        self.get(id.asset).filter(|asset| asset.serial == id.serial)
    }
}

impl Catalog for Assets {
    fn state(&mut self, id: PageId) -> Option<&mut PageState> {
        let asset = self.list[id.asset as usize].as_mut().filter(|asset| asset.serial == id.serial)?;
        Some(&mut asset.pages[id.page as usize])
    }

    fn pages_of(&self, mesh: u32) -> impl Iterator<Item = (PageId, &PageState)> {
        let asset = self.get(mesh).into_iter();
        asset.flat_map(move |asset| {
            (0..).map(move |page| PageId { asset: mesh, serial: asset.serial, page }).zip(&asset.pages)
        })
    }

    fn asset_end(&self) -> u32 {
        self.list.len() as u32
    }

    fn pinned_slots(&self) -> u64 {
        self.census.slots(true)
    }

    fn resident_pages(&self) -> u64 {
        self.resident_pages
    }

    fn set_presence(&mut self, id: PageId, presence: Presence) -> Option<Presence> {
        let asset = self.list[id.asset as usize].as_mut().filter(|asset| asset.serial == id.serial)?;
        let before = std::mem::replace(&mut asset.pages[id.page as usize].presence, presence);
        if let Presence::Resident(offset) = presence {
            *self.page_table.edit(asset.page_range.start + id.page) = (offset / size_of::<Cluster>() as u64) as u32;
        }
        let [was_resident, is_resident] = [before, presence].map(|it| matches!(it, Presence::Resident(_)));
        if was_resident != is_resident {
            let sign = if is_resident { 1 } else { -1 };
            self.resident_pages = self.resident_pages.wrapping_add_signed(sign);
            self.resident_bytes = self.resident_bytes.wrapping_add_signed(sign * asset.bytes_of(id.page) as i64);
            asset.residency.set_page(asset.mesh.tables(), id.page, is_resident, |group| {
                *self.group_table.edit(asset.group_range.start + group) = is_resident.into();
            });
            self.changed.insert(id.asset);
        }
        Some(before)
    }
}
