//! Materials. Each mesh has its own run of copies, so a shader gets from a slot to its material in one load.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use glam::UVec3;

use super::handles::{Generations, MaterialId};
use crate::graph::Table;
use crate::shaders::MaterialRecord;
use crate::{Error, Material, Result};

pub struct Materials {
    /// A material's handle names its original record.
    pub records: Table<MaterialRecord>,
    generations: Generations,
    /// The index of an original, and that of a copy of it.
    copies: BTreeSet<(u32, u32)>,
    /// By the index of an original, how many instances have it in place of their mesh's own.
    pub overrides: HashMap<u32, u32>,
}

/// A mesh's run of materials.
#[derive(Clone, Default)]
pub struct Slots {
    pub range: Range<u32>,
    originals: Vec<u32>,
}

impl Materials {
    pub fn new() -> Self {
        Self {
            records: Table::new("materials"),
            generations: Generations::new("material"),
            copies: BTreeSet::new(),
            overrides: HashMap::new(),
        }
    }

    pub fn add(&mut self, material: &Material) -> Result<MaterialId> {
        Ok(MaterialId(self.generations.issue(self.records.insert_one(record(material)?))))
    }

    pub fn set(&mut self, id: MaterialId, material: &Material) -> Result<()> {
        let (original, record) = (self.index_of(id)?, record(material)?);
        *self.records.edit(original) = record;
        for &(_, copy) in self.copies.range((original, 0)..=(original, u32::MAX)) {
            *self.records.edit(copy) = record;
        }
        Ok(())
    }

    pub fn remove(&mut self, id: MaterialId) -> Result<()> {
        let original = self.index_of(id)?;
        let is_in_a_slot = self.copies.range((original, 0)..=(original, u32::MAX)).next().is_some();
        if is_in_a_slot || self.overrides.get(&original).is_some_and(|&instances| instances > 0) {
            return Err(Error::InvalidArgument(
                "a mesh or an instance still uses the material; remove that first".into(),
            ));
        }
        self.records.remove(original..original + 1);
        self.generations.retire(original);
        Ok(())
    }

    pub fn index_of(&self, id: MaterialId) -> Result<u32> {
        self.generations.index_of(id.0)
    }

    pub fn add_slots(&mut self, ids: &[MaterialId]) -> Result<Slots> {
        let originals = ids.iter().map(|id| self.index_of(*id)).collect::<Result<Vec<u32>>>()?;
        let records: Vec<MaterialRecord> = originals.iter().map(|original| self.records[*original]).collect();
        let range = self.records.insert(records.into_iter());
        self.copies.extend(originals.iter().copied().zip(range.clone()));
        Ok(Slots { range, originals })
    }

    pub fn remove_slots(&mut self, slots: Slots) {
        for pair in slots.originals.into_iter().zip(slots.range.clone()) {
            self.copies.remove(&pair);
        }
        self.records.remove(slots.range);
    }
}

fn record(material: &Material) -> Result<MaterialRecord> {
    material.check()?;
    let Material { base_color, metallic, roughness, emissive, double_sided, .. } = *material;
    Ok(MaterialRecord {
        base_color,
        metallic,
        emissive,
        roughness,
        double_sided: double_sided.into(),
        reserved: UVec3::ZERO,
    })
}
