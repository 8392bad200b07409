//! The shape of a landscape's DAG, whatever its heights are.
//!
//! A *patch* is a right triangle of 1,024 small ones, with 32 steps along each side. It is refined into two halves, in
//! which its legs keep their steps and its hypotenuse gets twice as many. So the two patches that share a hypotenuse, a
//! *diamond*, are refined together, and their outline stays as it is: the four halves are a group.
//! (Cignoni et al., "BDAM: Batched Dynamic Adaptive Meshes", 2003.)

use std::collections::HashMap;
use std::ops::Range;

use glam::IVec2;

use crate::shaders::NO_GROUP;

/// The steps along each side of a patch.
pub const PATCH_STEPS: i32 = 32;

/// In columns and rows of heights. It may reach beyond them, where its points are moved onto their edge.
#[derive(Clone, Copy)]
pub struct Patch {
    /// The corner with the right angle.
    pub apex: IVec2,
    /// The others, counter-clockwise from above.
    pub ends: [IVec2; 2],
}

/// The two halves of one patch; or in the last group, the two that are the whole landscape.
#[derive(Clone, Copy)]
pub struct PatchPage {
    pub patches: [Patch; 2],
    /// The group that refines each, or `NO_GROUP`.
    pub finer: [u32; 2],
    pub group: u32,
    /// From 0 for the finest.
    pub level: u32,
}

pub struct Diamond {
    pub pages: Range<u32>,
    /// The pages that hold the patches which it refines, or `NO_GROUP`.
    pub holders: [u32; 2],
}

/// Both lists run from fine to coarse, and along a Z curve in each level.
pub struct Diamonds {
    pub groups: Vec<Diamond>,
    pub pages: Vec<PatchPage>,
}

impl Patch {
    fn middle(self) -> IVec2 {
        (self.ends[0] + self.ends[1]) / 2
    }

    pub fn halves(self) -> [Self; 2] {
        [[self.apex, self.ends[0]], [self.ends[1], self.apex]].map(|ends| Self { apex: self.middle(), ends })
    }

    /// Halves it so many times over.
    pub fn divide(self, times: u32, parts: &mut Vec<Self>) {
        match times {
            0 => parts.push(self),
            _ => self.halves().into_iter().for_each(|half| half.divide(times - 1, parts)),
        }
    }

    pub fn corners(self) -> [IVec2; 3] {
        [self.apex, self.ends[0], self.ends[1]]
    }
}

/// The least and the greatest column and row.
pub fn span_of(patches: &[Patch]) -> [IVec2; 2] {
    let corners = patches.iter().flat_map(|patch| patch.corners());
    corners.fold([IVec2::MAX, IVec2::MIN], |[low, high], corner| [low.min(corner), high.max(corner)])
}

impl PatchPage {
    /// All its points lie at multiples of this.
    pub fn step(&self) -> i32 {
        (self.patches[0].ends[0] - self.patches[0].apex).abs().max_element() / PATCH_STEPS
    }
}

fn z_order(point: IVec2) -> u32 {
    (0..16).map(|bit| (point.x as u32 >> bit & 1 | (point.y as u32 >> bit & 1) << 1) << (2 * bit)).sum()
}

impl Diamonds {
    /// Over heights whose last column and row are these.
    pub fn new(last: IVec2) -> Self {
        let side = (last.max_element() as u32).next_power_of_two().max(2 * PATCH_STEPS as u32) as i32;
        let (along_x, along_z) = (IVec2::X * side, IVec2::Y * side);
        let roots = [(IVec2::ZERO, [along_z, along_x]), (along_x + along_z, [along_x, along_z])]
            .map(|(apex, ends)| Patch { apex, ends });
        // One that lies beyond the heights has no area.
        let is_refined = |patch: &Patch| {
            (patch.ends[0] - patch.apex).length_squared() > PATCH_STEPS.pow(2)
                && span_of(&[*patch])[0].cmplt(last).all()
        };
        let mut levels = vec![vec![roots]];
        loop {
            let mut patches =
                Vec::from_iter(levels[levels.len() - 1].as_flattened().iter().copied().filter(is_refined));
            if patches.is_empty() {
                break;
            }
            patches.sort_by_cached_key(|patch| z_order(patch.middle()));
            levels.push(patches.into_iter().map(Patch::halves).collect());
        }

        // A group is known by its middle, which is the apex of all its patches.
        let (mut groups, mut pages, mut by_middle) = (Vec::<Diamond>::new(), Vec::new(), HashMap::new());
        for (level, all) in (0..).zip(levels.iter().rev()) {
            for members in all.chunk_by(|one, other| one[0].apex == other[0].apex) {
                let (group, first) = (groups.len() as u32, pages.len() as u32);
                for &patches in members {
                    let finer =
                        patches.map(|patch| if is_refined(&patch) { by_middle[&patch.middle()] } else { NO_GROUP });
                    for finer in finer.into_iter().filter(|finer| *finer != NO_GROUP) {
                        let holders = &mut groups[finer as usize].holders;
                        *holders = [pages.len() as u32, holders[0]];
                    }
                    pages.push(PatchPage { patches, finer, group, level });
                }
                by_middle.insert(members[0][0].apex, group);
                groups.push(Diamond { pages: first..pages.len() as u32, holders: [NO_GROUP; 2] });
            }
        }
        Self { groups, pages }
    }

    /// The groups that refine a group's patches, each once.
    pub fn children_of(&self, group: u32) -> Vec<u32> {
        let pages = self.groups[group as usize].pages.clone();
        let mut children = Vec::from_iter(pages.flat_map(|page| self.pages[page as usize].finer));
        children.retain(|child| *child != NO_GROUP);
        children.sort_unstable();
        children.dedup();
        children
    }
}
