//! The residency rules, under random wishes, delays, budgets and changes of scene, with a model of the pool.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use proptest::prelude::*;

use super::assets::Asset;
use super::plan::Plan;
use crate::BakedMesh;
use crate::bake::tests::shapes::{ball, noise, plain};
use crate::bake::tests::{Pages, baked, open_edges, pages_of};
use crate::pack::MeshTables;
use crate::shaders::{CENTRALITY_BITS, GRADE_DRAWN, Report};
use crate::stream::catalog::{Catalog, PageId, Presence};
use crate::stream::slots::SLOT_BYTES;

/// Closed meshes of many pages, of a few, of one small one, and of nothing but a root.
static MESHES: LazyLock<[(BakedMesh, Pages); 4]> = LazyLock::new(|| {
    [50, 16, 5, 2].map(|cells| baked(&plain(ball(cells, 0.1)))).map(|mesh| (mesh.clone(), pages_of(&mesh)))
});
const PLACES: u32 = 6;

struct World {
    plan: Plan,
    /// By place in the scene, an index into `MESHES`.
    shapes: [Option<usize>; PLACES as usize],
    /// What has been written at each offset, and how many bytes.
    pool: BTreeMap<u64, (PageId, u64)>,
    loading: Vec<PageId>,
    limit: u32,
    loads: usize,
}

impl World {
    fn new(limit: u32) -> Self {
        let mut world =
            Self { plan: Plan::new(), shapes: [None; _], pool: BTreeMap::new(), loading: Vec::new(), limit, loads: 0 };
        (0..PLACES).for_each(|place| world.toggle(place, place as usize % 4));
        world.set_limit(limit);
        world
    }

    fn toggle(&mut self, place: u32, shape: usize) {
        if self.shapes[place as usize].take().is_some() {
            return self.plan.remove(place);
        }
        let mesh = &MESHES[shape].0;
        self.plan.add(place, mesh, vec![mesh.page(mesh.tables().root_page()).unwrap()]);
        self.shapes[place as usize] = Some(shape);
    }

    fn write(&mut self, offset: u64, id: PageId, bytes: u64) {
        self.pool.retain(|&start, &mut (_, length)| start + length <= offset || offset + bytes <= start);
        self.pool.insert(offset, (id, bytes));
    }

    fn set_limit(&mut self, limit: u32) {
        self.limit = limit.max(self.plan.scheduler.assets.census.slots(true) as u32);
        let rearrangement = self.plan.scheduler.arrange(self.limit);
        let before = self.pool.clone();
        for [from, to, bytes] in rearrangement.moves {
            assert!(from >= u64::from(self.limit) * SLOT_BYTES);
            self.write(to, before[&from].0, bytes);
        }
        for (id, offset) in rearrangement.pinned {
            self.write(offset, id, self.plan.scheduler.assets.asset_of(id).unwrap().bytes_of(id.page));
        }
    }

    /// A random `share` of the groups, whose priorities follow their errors as the GPU's do.
    fn reports(&self, seed: u32, share: f32) -> Vec<Report> {
        let assets = (0..PLACES).filter_map(|place| self.plan.scheduler.assets.get(place));
        let groups = assets.flat_map(|asset| asset.group_range.clone().zip(&asset.mesh.tables().groups));
        let wanted = groups.filter(|&(group, _)| noise(seed, group) < share);
        let grade = |error: f32| GRADE_DRAWN + (40.0 + error.log2() * 8.0) as u32;
        wanted.map(|(group, entry)| Report { group, priority: grade(entry.error) << CENTRALITY_BITS }).collect()
    }

    /// Loads end at random, and so out of order.
    fn frame(&mut self, reports: &[Report], rest: u32, seed: u32) {
        self.plan.follow(reports, self.limit, rest);
        self.loading.extend(std::iter::from_fn(|| self.plan.scheduler.next_load()).take(6));
        let resident =
            self.plan.scheduler.assets.all_pages().filter(|(_, state)| matches!(state.presence, Presence::Resident(_)));
        let mut needed = Vec::from_iter(resident.map(|(id, _)| id));
        needed.retain(|&id| self.plan.scheduler.is_admitted(id));

        let mut chance = (0..).map(|index| noise(seed, index));
        for id in Vec::from_iter(self.loading.extract_if(.., |_| chance.next() < Some(0.4))) {
            self.loads += 1;
            if let Some(place) = self.plan.scheduler.install(id) {
                self.write(place.start, id, place.end - place.start);
            }
        }
        let is_resident = |id| matches!(self.plan.scheduler.assets.state(id).unwrap().presence, Presence::Resident(_));
        assert!(needed.into_iter().all(is_resident), "a page in use was evicted");
    }

    fn usable(&self, asset: &Asset) -> Vec<bool> {
        asset.group_range.clone().map(|group| self.plan.scheduler.assets.group_table[group] != 0).collect()
    }

    fn check(&self) {
        let assets = &self.plan.scheduler.assets;
        for (id, state) in assets.all_pages() {
            let Presence::Resident(offset) = state.presence else {
                assert!(!state.kind.is_pinned, "a root is missing");
                continue;
            };
            let asset = assets.asset_of(id).unwrap();
            assert_eq!(self.pool.get(&offset).map(|written| written.0), Some(id), "the page was written over");
            assert!(offset + asset.bytes_of(id.page) <= u64::from(self.limit) * SLOT_BYTES);
            assert_eq!(u64::from(assets.page_table[asset.page_range.start + id.page]) * 64, offset);
        }
        for asset in (0..PLACES).filter_map(|place| assets.get(place)) {
            let (tables, usable) = (asset.mesh.tables(), self.usable(asset));
            let is_resident = |page: u32| matches!(asset.pages[page as usize].presence, Presence::Resident(_));
            for (index, group) in tables.groups.iter().enumerate() {
                let mut parents =
                    (0..usable.len()).filter(|&parent| tables.children_of(parent).contains(&(index as u32)));
                assert_eq!(usable[index], group.pages().all(is_resident) && parents.all(|parent| usable[parent]));
                assert!(usable[index] || group.error <= asset.residency.missing_error(tables));
            }
        }
    }

    /// What an error of zero would draw.
    fn check_closed(&self) {
        for (place, shape) in (0..).zip(self.shapes) {
            let (Some(shape), Some(asset)) = (shape, self.plan.scheduler.assets.get(place)) else { continue };
            let (pages, usable) = (&MESHES[shape].1, self.usable(asset));
            let leaves = asset.mesh.tables().leaves().filter(|leaf| usable[leaf.group as usize]);
            let clusters =
                leaves.flat_map(|leaf| &pages[leaf.page as usize][leaf.first as usize..][..leaf.count as usize]);
            let reached = clusters.chain(pages.last().unwrap().last());
            let drawn = Vec::from_iter(reached.filter(|(lod, _)| usable.get(lod.source_group as usize) != Some(&true)));
            assert!(!drawn.is_empty() && open_edges(drawn.iter().map(|(_, cluster)| cluster)) == 0);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_pool_is_always_consistent_and_every_cut_closed(steps in prop::collection::vec((0..10, any::<u32>(), 0f32..1.0), 1..60)) {
        let mut world = World::new(40);
        for (rest, (action, seed, share)) in (0..).zip(steps) {
            // They are a frame old by the time that they are read.
            let reports = world.reports(seed, share * share);
            match action {
                0 => world.toggle(seed % PLACES, seed as usize / 8 % 4),
                1 => world.limit = (share * share * 50.0) as u32,
                2 if seed % 8 == 0 => world.plan.scheduler.empty_pool(),
                _ => {}
            }
            world.set_limit(world.limit);
            for frame in 0..3 {
                world.frame(&reports, rest, seed.wrapping_add(frame));
                world.check();
            }
        }
        world.check_closed();
    }

    #[test]
    fn a_resting_view_gets_all_that_fits_and_then_loads_nothing(limit in 1u32..50, seed: u32, shares in [0f32..1.0, 0f32..1.0]) {
        let mut world = World::new(limit);
        let [before, reports] = [0, 1].map(|view| world.reports(seed ^ view, shares[view as usize].powi(2)));
        (0..30).for_each(|frame| world.frame(&before, 1, frame));
        (0..100).for_each(|frame| world.frame(&reports, 2, frame));
        let loads = world.loads;
        (0..10).for_each(|frame| world.frame(&reports, 2, frame));
        prop_assert!(world.loads == loads && world.loading.is_empty() && world.plan.pressure.is_steady);

        // Small pages of three sizes may each leave a slot partly empty.
        let fits = world.plan.wanted_bytes + (world.plan.scheduler.assets.census.slots(true) + 3) * SLOT_BYTES <= u64::from(world.limit) * SLOT_BYTES;
        let is_complete = reports.iter().all(|report| world.plan.scheduler.assets.group_table[report.group] != 0);
        prop_assert!(is_complete || !fits);
        prop_assert!(is_complete || world.plan.pressure.error() > 0.0, "missing detail must be reported");
        world.check_closed();
    }

    /// As when what a frame wants depends on what is resident.
    #[test]
    fn wishes_that_go_round_in_circles_end_in_quiet(limit in 4u32..20, seed: u32) {
        let mut world = World::new(limit);
        let views = [0, 1, 2].map(|view| world.reports(seed ^ view, 0.15));
        let run = |world: &mut World| (0..450).for_each(|frame| world.frame(&views[frame as usize / 10 % 3], 1, frame));
        run(&mut world);
        let loads = world.loads;
        run(&mut world);
        prop_assert_eq!(world.loads, loads);
    }

    /// As if the checksum had been made to match.
    #[test]
    fn tables_that_pass_their_checks_are_safe_to_stream(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 200)) {
        let whole = MESHES[1].0.tables().to_bytes();
        let mut accepted = 0;
        for (place, byte) in damage {
            let mut bytes = whole.clone();
            bytes[place.index(whole.len())] = byte;
            let Ok(tables) = MeshTables::from_bytes(&bytes) else { continue };
            let (mut residency, mut changes) = (super::residency::Residency::new(&tables), 0);
            for is_resident in [true, false] {
                (0..tables.pages.len() as u32).for_each(|page| residency.set_page(&tables, page, is_resident, |_| changes += 1));
            }
            prop_assert_eq!(changes, 2 * tables.groups.len());
            accepted += 1;
        }
        prop_assert!((1..200).contains(&accepted));
    }
}

#[test]
fn coarse_pages_come_first_and_a_whole_chain_is_asked_for_at_once() {
    let mut world = World::new(100);
    let finest = world.reports(0, 1.0)[0];
    world.plan.follow(&[finest], 100, 1);
    let chain = Vec::from_iter(std::iter::from_fn(|| world.plan.scheduler.next_load()));
    assert!(chain.len() > 5 && chain.is_sorted_by(|coarse, fine| coarse.page > fine.page), "{chain:?}");
    for id in chain {
        assert_eq!(world.plan.scheduler.assets.group_table[finest.group], 0);
        world.plan.scheduler.install(id).unwrap();
    }
    assert_eq!(world.plan.scheduler.assets.group_table[finest.group], 1);
}
