//! Works out a placement's `materials = { ... }`: a list of materials for each mesh that it changes.

use std::collections::{BTreeSet, HashMap};

use glam::DAffine3;

use super::placement::{Override, Placement};
use super::value::unknown;
use crate::import::fault::{Fault, Parsed};
use crate::{Model, ModelInstance};

/// A mesh, and what an instance has in place of its materials.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Look {
    pub mesh: usize,
    pub material: Option<usize>,
    pub material_list: Option<usize>,
}

impl Look {
    pub fn of(&ModelInstance { mesh, material, material_list, .. }: &ModelInstance) -> Self {
        Self { mesh, material, material_list }
    }

    fn materials<M, T>(self, model: &Model<M, T>) -> Vec<usize> {
        let Self { mesh, material, material_list } = self;
        model.materials_of(&ModelInstance { material, material_list, ..ModelInstance::new(mesh, DAffine3::IDENTITY) })
    }
}

/// What a placement does to the materials of its subject, in the indices of the whole model.
pub(super) struct Replacements {
    material: Option<usize>,
    lists: HashMap<Look, usize>,
}

/// The indices of the model's lists, so that equal ones are kept once.
pub(super) type KnownLists = HashMap<Vec<usize>, usize>;

impl Replacements {
    /// `looks` gives all that the subject and its fellow variants have. The file's own materials start at
    /// `first_material`.
    pub fn new<M, T>(
        placement: &Placement,
        looks: impl FnOnce() -> BTreeSet<Look>,
        first_material: usize,
        model: &mut Model<M, T>,
        known: &mut KnownLists,
    ) -> Parsed<Self> {
        let material = placement.material.map(|material| first_material + material);
        let mut lists = HashMap::new();
        if placement.overrides.is_empty() {
            return Ok(Self { material, lists });
        }
        let looks = Vec::from_iter(looks().iter().map(|&look| (look, look.materials(model))));
        let (by_name, by_number) = sorted(&placement.overrides, &looks, model)?;
        for (look, present) in looks {
            let named = |material: usize| by_name.get(model.materials[material].name.as_str());
            let slots = present.iter().zip(&model.meshes[look.mesh].materials).enumerate();
            let chosen = slots.map(|(slot, (&present, &own))| by_number.get(&slot).or(named(present)).or(named(own)));
            let chosen = Vec::from_iter(chosen.map(|chosen| chosen.map(|chosen| first_material + chosen)));
            if chosen.iter().any(Option::is_some) {
                let list = chosen.into_iter().zip(present).map(|(new, present)| new.or(material).unwrap_or(present));
                let index = known.entry(list.collect()).or_insert_with_key(|list| {
                    model.material_lists.push(list.clone());
                    model.material_lists.len() - 1
                });
                lists.insert(look, *index);
            }
        }
        Ok(Self { material, lists })
    }

    pub fn applied_to(&self, look: Look) -> Look {
        match (self.lists.get(&look).copied(), self.material) {
            (None, None) => look,
            (None, material) => Look { material, material_list: None, ..look },
            (material_list, _) => Look { material: None, material_list, ..look },
        }
    }
}

/// The materials of the entries whose keys are names, and of those whose keys are numbers.
type Sorted<'a> = (HashMap<&'a str, usize>, HashMap<usize, usize>);

/// Each entry must match a slot.
fn sorted<'a, M, T>(
    overrides: &'a [Override],
    looks: &[(Look, Vec<usize>)],
    model: &Model<M, T>,
) -> Parsed<Sorted<'a>> {
    let all = looks.iter().flat_map(|(look, present)| present.iter().chain(&model.meshes[look.mesh].materials));
    let names = BTreeSet::from_iter(all.map(|&material| model.materials[material].name.as_str()));
    let slots = looks.iter().map(|(_, present)| present.len()).max().unwrap_or(0);
    let (mut by_name, mut by_number) = (HashMap::new(), HashMap::new());
    for Override { key, material, offset } in overrides {
        let refuse = |cause: String| Err(Fault::on_line(*offset, cause));
        match key.parse::<usize>() {
            _ if names.contains(key.as_str()) => by_name.insert(key.as_str(), *material),
            Ok(slot) if slot < slots => by_number.insert(slot, *material),
            _ if slots == 0 => return refuse("what is placed here has no mesh, and so no materials".into()),
            Ok(slot) => return refuse(format!("there is no slot {slot}: what is placed has slots 0 to {}", slots - 1)),
            Err(_) => return refuse(unknown("material of what is placed", key, names.iter().copied())),
        };
    }
    Ok((by_name, by_number))
}
