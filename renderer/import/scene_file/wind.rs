//! Finds the plants that wind would take apart, since it bends each part about that part's own origin.

use super::group::Group;
use super::slots::{Look, Replacements};
use crate::{Model, ModelInstance};

pub(super) const COMES_APART: &str = "this places parts with different origins, and wind bends each about its own, so \
    they come apart; if they are one plant, give them one origin";

/// What has more instances is taken for a landscape, and not for one plant.
const MOST_PARTS: usize = 256;
/// Origins that are nearer than this, in a part's own units, are one but for rounding.
const SAME_ORIGIN: f64 = 1e-4;

/// Whether `subject`, with the materials that a placement gives it, has wind on parts with different origins.
pub(super) fn takes_apart<M, T>(
    subject: &Group,
    replacements: &Replacements,
    groups: &[Group],
    model: &Model<M, T>,
) -> bool {
    let has_wind = |index: usize| model.materials[index].material.offset.as_ref().is_some_and(|it| it.wind.is_some());
    if !(2..=MOST_PARTS).contains(&subject.count) {
        return false;
    }
    let is_bent = |part: &ModelInstance| {
        let Look { material, material_list, .. } = replacements.applied_to(Look::of(part));
        model.materials_of(&ModelInstance { material, material_list, ..*part }).into_iter().any(has_wind)
    };
    let parts = single_parts(subject, groups).into_iter().map(|index| subject.instance(index, groups));
    let mut bent = parts.filter(is_bent).map(|part| part.transform);
    let Some(first) = bent.next() else { return false };
    bent.any(|other| other.translation.distance(first.translation) > SAME_ORIGIN * first.matrix3.x_axis.length())
}

/// The indices of a group's instances, without those that are repeated or scattered: each copy is a plant of its own.
fn single_parts(group: &Group, groups: &[Group]) -> Vec<usize> {
    if group.placed.is_empty() || group.count == 0 {
        return (0..group.count).collect();
    }
    let mut parts = Vec::new();
    for placed in group.placed.iter().filter(|placed| placed.placement.copies() == 1) {
        let inner = single_parts(&groups[placed.group], groups);
        parts.extend(inner.into_iter().map(|index| placed.first_instance + index));
    }
    parts
}
