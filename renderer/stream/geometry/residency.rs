//! Which of one mesh's groups can be drawn, given the pages that are in the pool.
//!
//! A group is usable when all its pages are resident and the groups of all its parents are usable. Any set of
//! pages then gives a cut without a crack. Pages are only containers: they depend on nothing, so wanting one group
//! does not pull in the ancestors of its neighbours.

use crate::pack::MeshTables;

pub struct Residency {
    /// For each group, the groups that hold its parents; and where each such list starts.
    parents: Vec<u32>,
    parent_starts: Vec<u32>,
    /// For each group, how many of its pages are missing and of its parent groups are unusable.
    blockers: Vec<u32>,
    unusable_by_level: Vec<u32>,
}

impl Residency {
    /// With no page resident.
    pub fn new(tables: &MeshTables) -> Self {
        let mut parent_starts = vec![0u32; tables.groups.len() + 1];
        tables.children.iter().for_each(|&child| parent_starts[child as usize] += 1);
        let blockers =
            tables.groups.iter().zip(&parent_starts).map(|(group, parents)| group.page_count + parents).collect();
        (1..parent_starts.len()).for_each(|group| parent_starts[group] += parent_starts[group - 1]);
        let (mut parents, mut unusable_by_level) = (vec![0; tables.children.len()], vec![0; tables.levels.len()]);
        for (index, group) in tables.groups.iter().enumerate() {
            unusable_by_level[group.level as usize] += 1;
            for &child in tables.children_of(index) {
                parent_starts[child as usize] -= 1;
                parents[parent_starts[child as usize] as usize] = index as u32;
            }
        }
        Self { parents, parent_starts, blockers, unusable_by_level }
    }

    /// They all have higher numbers.
    pub fn parents_of(&self, group: usize) -> &[u32] {
        &self.parents[self.parent_starts[group] as usize..self.parent_starts[group + 1] as usize]
    }

    /// Notes that a page has come or gone, and calls `changed` with each group that becomes usable or unusable by it.
    pub fn set_page(&mut self, tables: &MeshTables, page: u32, is_resident: bool, mut changed: impl FnMut(u32)) {
        let first = tables.groups.partition_point(|group| group.pages().end <= page);
        let count = tables.groups[first..].iter().take_while(|group| group.first_page <= page).count();
        let (mut pending, step) =
            (Vec::from_iter(first as u32..(first + count) as u32), if is_resident { -1 } else { 1 });
        while let Some(group) = pending.pop() {
            let blockers = &mut self.blockers[group as usize];
            *blockers = blockers.wrapping_add_signed(step);
            if *blockers == u32::from(!is_resident) {
                let unusable = &mut self.unusable_by_level[tables.groups[group as usize].level as usize];
                *unusable = unusable.wrapping_add_signed(step);
                changed(group);
                pending.extend(tables.children_of(group as usize));
            }
        }
    }

    /// Every group with a larger error than this is usable.
    pub fn missing_error(&self, tables: &MeshTables) -> f32 {
        let coarsest = self.unusable_by_level.iter().position(|&unusable| unusable > 0);
        coarsest.map_or(0.0, |level| tables.levels[level].greatest_parent_error)
    }
}
