//! From the groups that a frame reports to the pages that it needs, with those of all their ancestors.

use super::assets::{Asset, Assets};
use crate::shaders::Report;
use crate::stream::catalog::PageId;

/// Zero between calls. It is kept only to spare clearing it.
#[derive(Default)]
pub struct Demand {
    /// By the index in the group table.
    priorities: Vec<u16>,
    /// A bit for each priority that is not zero.
    marks: Vec<u64>,
}

impl Demand {
    /// Each page once, with its priority, and each mesh's from fine to coarse.
    ///
    /// Parents have higher numbers than their children, so one sweep upward passes every priority on. It also
    /// touches memory in order, which is most of its speed.
    pub fn pages(&mut self, reports: &[Report], assets: &Assets) -> Vec<(PageId, u16)> {
        let group_count = assets.group_table.end();
        self.priorities.resize(group_count as usize, 0);
        self.marks.resize(group_count.div_ceil(u64::BITS) as usize, 0);
        // A report is a few frames old, so its group may have gone. At worst it asks for a page of another mesh.
        for report in reports.iter().filter(|report| report.group < group_count) {
            self.raise(report.group, report.priority as u16);
        }

        let (mut pages, mut owner) = (Vec::<(PageId, u16)>::with_capacity(reports.len()), None::<(u32, &Asset)>);
        for word in 0..self.marks.len() {
            while self.marks[word] != 0 {
                let group = word as u32 * u64::BITS + self.marks[word].trailing_zeros();
                self.marks[word] &= self.marks[word] - 1;
                let priority = std::mem::take(&mut self.priorities[group as usize]);
                owner = owner.filter(|(_, asset)| group < asset.group_range.end).or_else(|| assets.owner_of(group));
                let Some((mesh, asset)) = owner else { continue };
                let in_mesh = (group - asset.group_range.start) as usize;
                for parent in asset.residency.parents_of(in_mesh) {
                    self.raise(asset.group_range.start + parent, priority);
                }
                for page in asset.mesh.tables().groups[in_mesh].pages() {
                    let id = PageId { asset: mesh, serial: asset.serial, page };
                    match pages.last_mut() {
                        Some((last, highest)) if *last == id => *highest = priority.max(*highest),
                        _ => pages.push((id, priority)),
                    }
                }
            }
        }
        pages
    }

    fn raise(&mut self, group: u32, priority: u16) {
        let known = &mut self.priorities[group as usize];
        *known = priority.max(*known);
        self.marks[(group / u64::BITS) as usize] |= 1 << (group % u64::BITS);
    }
}
