//! The tables of a mesh that can be posed.

use super::Deformation;
use crate::shaders::{Influence, LAST_DELTA, MorphDelta, NO_MORPHS};
use crate::{MAX_JOINTS, MAX_MORPH_DELTAS, MAX_MORPH_TARGETS};

/// What posing a mesh needs besides its clusters. All is empty unless it has a skin or morph targets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rig {
    pub joints: Vec<Influence>,
    pub targets: Vec<Influence>,
    pub deltas: Vec<MorphDelta>,
}

impl Rig {
    /// The deltas of a vertex whose morph word is `first`.
    pub fn list(&self, first: u32) -> &[MorphDelta] {
        let rest = self.deltas.get(first as usize..).unwrap_or_default();
        rest.split_inclusive(ends_list).next().unwrap_or_default()
    }

    /// Every list ends, and within as many steps as there are targets.
    pub(super) fn is_sound(&self) -> bool {
        let Self { joints, targets, deltas } = self;
        let is_finite = |it: &Influence| [it.box_min, it.box_max, it.reach].iter().all(|part| part.is_finite());
        joints.len() <= MAX_JOINTS
            && targets.len() <= MAX_MORPH_TARGETS
            && deltas.len() <= MAX_MORPH_DELTAS
            && joints.iter().chain(targets).all(is_finite)
            && deltas.iter().all(|delta| delta.target_index() < targets.len() && delta.position.is_finite())
            && deltas.is_sorted_by(|before, after| ends_list(before) || before.target_index() < after.target_index())
            && deltas.last().is_none_or(ends_list)
    }

    /// Whether it has all the joints and deltas that a cluster names.
    pub(super) fn serves(&self, Deformation { skins, morphs, .. }: &Deformation) -> bool {
        skins.iter().flat_map(|skin| skin.influences()).all(|(joint, _)| joint < self.joints.len())
            && morphs.iter().all(|&first| first == NO_MORPHS || (first as usize) < self.deltas.len())
    }
}

impl MorphDelta {
    pub(crate) fn target_index(&self) -> usize {
        (self.target & !LAST_DELTA) as usize
    }
}

fn ends_list(delta: &MorphDelta) -> bool {
    delta.target & LAST_DELTA != 0
}
