//! Materials. Each mesh has its own run of copies, so a shader gets from a slot to its material in one load.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use bytemuck::Zeroable;

use super::deformers::Deformers;
use super::handles::{Generations, MaterialId};
use super::needs::{Needs, Role, Tally};
use super::recipe::Compiled;
use super::textures::Textures;
use super::user_shaders::{BoundShader, UserShaders};
use crate::graph::Table;
use crate::material::Overrides;
use crate::shaders::{
    FEATURE_COMPOSED, FEATURE_VARIANT_SHIFT, FUNCTION_OFFSET, FUNCTION_OPACITY, Leeway, MapRecord, MaterialRecord,
    OffsetRecord, Recipe, TECHNIQUE_ANY, TECHNIQUE_LANDSCAPE,
};
use crate::{AlphaMode, Displacement, Error, Material, Result};

pub struct Materials {
    /// A material's handle names its original record.
    pub records: Table<MaterialRecord>,
    /// Only originals own any of these three.
    pub maps: Table<MapRecord>,
    pub recipes: Table<Recipe>,
    pub offsets: Table<OffsetRecord>,
    pub deformers: Deformers,
    pub shaders: UserShaders,
    pub textures: Textures,
    pub tally: Tally,
    /// Whether a change since the last frame may have changed a shadow.
    pub has_other_cutouts: bool,
    /// By the index of an original.
    entries: HashMap<u32, Entry>,
    generations: Generations,
    /// The index of an original, and that of a copy of it.
    copies: BTreeSet<(u32, u32)>,
    /// By the start of a run of copies, their originals.
    runs: BTreeMap<u32, Vec<u32>>,
    /// The index of a parent, and that of an instance of it.
    children: BTreeSet<(u32, u32)>,
}

struct Entry {
    source: Material,
    parent: Option<(MaterialId, Overrides)>,
    held: Held,
    /// By role.
    uses: [u32; 4],
}

/// What a material has in the tables besides its original record.
struct Held {
    maps: Range<u32>,
    layers: Range<u32>,
    recipe: Range<u32>,
    offset: Range<u32>,
    /// With its words in the table of values.
    shader: Option<(BoundShader, Range<u32>)>,
    needs: Needs,
}

/// A mesh's run of materials.
#[derive(Clone, Default)]
pub struct Slots {
    pub range: Range<u32>,
}

fn paired_with(pairs: &BTreeSet<(u32, u32)>, first: u32) -> impl Iterator<Item = u32> {
    pairs.range((first, 0)..=(first, u32::MAX)).map(|&(_, second)| second)
}

/// What a shadow goes by.
fn cutout(it: &Material, held: &Held) -> impl PartialEq + use<> {
    let alpha = (it.alpha_mode, it.opacity, it.alpha_cutoff, it.base_color_map, it.has_projected_color());
    let heights = it.displacement.map(|_| {
        let layers = it.layers.iter().map(|layer| (layer.masks.clone(), layer.amount, layer.blend, layer.blend_width));
        let maps = it.stack().map(|layer| (layer.height_map, layer.triplanar, layer.hex_tiling));
        // Hexagons go by a layer's first map.
        let first_maps =
            it.stack().map(|layer| layer.maps().map(|(_, _, map)| map.map(|map| (map.uv_set, map.transform))));
        (it.displacement, it.variation, Vec::from_iter(layers), Vec::from_iter(maps), Vec::from_iter(first_maps))
    });
    let inputs = [FUNCTION_OPACITY, FUNCTION_OFFSET].map(|function| held.shader.as_ref()?.0.inputs_of(function));
    (it.double_sided, (it.alpha_mode != AlphaMode::Opaque).then_some(alpha), it.offset.clone(), heights, inputs)
}

impl Materials {
    pub fn new() -> Self {
        Self {
            records: Table::new("materials"),
            maps: Table::new("material maps"),
            recipes: Table::new("material recipes"),
            offsets: Table::new("material offsets"),
            deformers: Deformers::default(),
            shaders: UserShaders::new(),
            runs: BTreeMap::new(),
            textures: Textures::new(),
            tally: Tally::default(),
            has_other_cutouts: false,
            entries: HashMap::new(),
            generations: Generations::new("material"),
            copies: BTreeSet::new(),
            children: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, material: &Material) -> Result<MaterialId> {
        self.compile(material).map(|compiled| self.enter(material, compiled))
    }

    /// Adds one that stands for all layers of the landscape at `place`, in one of its bins.
    pub fn add_for_landscape(
        &mut self,
        place: u32,
        bin: u32,
        displacement: Option<Displacement>,
    ) -> Result<MaterialId> {
        let material = Material { displacement, ..Material::default() };
        let mut compiled = Compiled::new(&material, None, &|map| self.textures.record(map))?;
        compiled.needs.techniques |= TECHNIQUE_ANY | TECHNIQUE_LANDSCAPE;
        let record = &mut compiled.layers[0];
        (record.features, record.landscape) =
            (record.features | FEATURE_COMPOSED | bin << FEATURE_VARIANT_SHIFT, place);
        Ok(self.enter(&material, compiled))
    }

    fn enter(&mut self, material: &Material, compiled: Compiled) -> MaterialId {
        let original = self.records.insert_one(MaterialRecord::zeroed());
        let held = self.hold(original, material, compiled);
        self.entries.insert(original, Entry { source: material.clone(), parent: None, held, uses: [0; _] });
        MaterialId(self.generations.issue(original))
    }

    /// Changes it and what inherits from it, or after a failure none of them.
    pub fn set(&mut self, id: MaterialId, material: &Material) -> Result<()> {
        let original = self.index_of(id)?;
        let mut changes = vec![(original, material.clone(), self.compile(material)?)];
        let mut done = 0;
        while let Some(&(parent, ..)) = changes.get(done) {
            for child in paired_with(&self.children, parent) {
                let Entry { source, parent: Some((_, overrides)), .. } = &self.entries[&child] else { continue };
                let new = overrides.over(source, &changes[done].1);
                if new != *source {
                    let blame =
                        |error: Error| Error::InvalidArgument(format!("in an instance of the material: {error}"));
                    let compiled = self.compile(&new).map_err(blame)?;
                    changes.push((child, new, compiled));
                }
            }
            done += 1;
        }
        if let Entry { source, parent: Some((parent, overrides)), .. } = &self.entries[&original] {
            let link = (*parent, overrides.after([source, material], self.get(*parent)?));
            self.entry(original).parent = Some(link);
        }
        changes.into_iter().for_each(|(index, source, compiled)| self.replace(index, source, compiled));
        Ok(())
    }

    pub fn parent(&self, id: MaterialId) -> Result<Option<MaterialId>> {
        Ok(self.entries[&self.index_of(id)?].parent.map(|(parent, _)| parent))
    }

    pub fn set_parent(&mut self, id: MaterialId, parent: Option<MaterialId>) -> Result<()> {
        let (original, mut ancestor) = (self.index_of(id)?, parent);
        // Only one that has instances can be among its parent's ancestors.
        let has_instances = paired_with(&self.children, original).next().is_some();
        while let Some(next) = ancestor {
            if next == id {
                return Err(Error::InvalidArgument("that parent would make a cycle of material instances".into()));
            }
            ancestor = self.parent(next)?.filter(|_| has_instances);
        }
        let link = parent.map(|parent| Ok::<_, Error>((parent, Overrides::of(self.get(id)?, self.get(parent)?))));
        let link = link.transpose()?;
        if let Some((old, _)) = std::mem::replace(&mut self.entry(original).parent, link) {
            self.children.remove(&(self.index_of(old)?, original));
        }
        if let Some(parent) = parent {
            self.children.insert((self.index_of(parent)?, original));
        }
        Ok(())
    }

    pub fn remove(&mut self, id: MaterialId) -> Result<()> {
        let original = self.index_of(id)?;
        let user = match self.entries[&original].uses {
            [(1..), ..] => Some("a mesh or an instance"),
            [_, (1..), ..] => Some("a decal"),
            [.., (1..)] => Some("a landscape or an imprint"),
            _ => paired_with(&self.children, original).next().map(|_| "a material instance"),
        };
        if let Some(user) = user {
            return Err(Error::InvalidArgument(format!("{user} still uses the material; remove that first")));
        }
        self.set_parent(id, None)?;
        self.release(original);
        self.records.remove(original..original + 1);
        self.generations.retire(original);
        Ok(())
    }

    pub fn get(&self, id: MaterialId) -> Result<&Material> {
        Ok(&self.entries[&self.index_of(id)?].source)
    }

    pub fn index_of(&self, id: MaterialId) -> Result<u32> {
        self.generations.index_of(id.0)
    }

    /// One that nothing uses asks nothing of the shaders.
    pub fn count_use(&mut self, original: u32, role: Role, by: i32) {
        let Entry { uses, held: Held { needs, .. }, .. } = self.entry(original);
        let (uses, needs) = (&mut uses[role as usize], *needs);
        let before = std::mem::replace(uses, uses.wrapping_add_signed(by));
        if before == 0 || *uses == 0 {
            self.tally.count(needs, role, by);
            if role == Role::Surface {
                self.deformers.set(original, (by > 0).then_some(self.records[original].leeway));
                // The shadow of an instance that has just gone is cleared by its material's leeway, which may go too.
                self.has_other_cutouts |= by < 0 && (needs.deformations | needs.shader.timed) != 0;
            }
        }
    }

    pub fn add_slots(&mut self, ids: &[MaterialId]) -> Result<Slots> {
        let originals = ids.iter().map(|id| self.index_of(*id)).collect::<Result<Vec<u32>>>()?;
        let records: Vec<MaterialRecord> = originals.iter().map(|original| self.records[*original]).collect();
        let range = self.records.insert(records.into_iter());
        self.copies.extend(originals.iter().copied().zip(range.clone()));
        originals.iter().for_each(|&original| self.count_use(original, Role::Surface, 1));
        if !range.is_empty() {
            self.runs.insert(range.start, originals);
            self.join_leeways(range.start);
        }
        Ok(Slots { range })
    }

    pub fn remove_slots(&mut self, slots: Slots) {
        self.has_other_cutouts |= self.records.get(slots.range.clone()).iter().any(|it| it.leeway != Leeway::zeroed());
        let originals = slots.range.clone().next().and_then(|first| self.runs.remove(&first)).unwrap_or_default();
        for (original, copy) in originals.into_iter().zip(slots.range.clone()) {
            self.copies.remove(&(original, copy));
            self.count_use(original, Role::Surface, -1);
        }
        self.records.remove(slots.range);
    }

    fn join_leeways(&mut self, run: u32) {
        let leeways = self.runs[&run].iter().map(|&original| self.records[original].leeway);
        self.records.edit(run).leeway = leeways.fold(Leeway::zeroed(), Leeway::join);
    }

    fn entry(&mut self, original: u32) -> &mut Entry {
        self.entries.get_mut(&original).expect("its handle is live")
    }

    fn compile(&self, material: &Material) -> Result<Compiled> {
        material.check()?;
        material.check_textures(|id| self.textures.usage_of(*id))?;
        Compiled::new(material, self.shaders.bind(material, &self.textures)?, &|map| self.textures.record(map))
    }

    fn replace(&mut self, original: u32, source: Material, compiled: Compiled) {
        let (old, old_leeway, leeway) =
            (self.release(original), self.records[original].leeway, compiled.layers[0].leeway);
        let held = self.hold(original, &source, compiled);
        self.has_other_cutouts |= cutout(&old.source, &old.held) != cutout(&source, &held);
        for role in [Role::Surface, Role::Decal, Role::Ground, Role::Followed]
            .into_iter()
            .filter(|&role| old.uses[role as usize] > 0)
        {
            self.tally.count(old.held.needs, role, -1);
            self.tally.count(held.needs, role, 1);
        }
        if leeway != old_leeway && old.uses[Role::Surface as usize] > 0 {
            self.deformers.set(original, Some(leeway));
            self.deformers.has_other_leeway = true;
            let run_of = |copy: u32| self.runs.range(..=copy).next_back().map(|(start, _)| *start);
            let runs = BTreeSet::from_iter(paired_with(&self.copies, original).filter_map(run_of));
            runs.into_iter().for_each(|run| self.join_leeways(run));
        }
        self.entries.insert(original, Entry { source, held, ..old });
    }

    /// Writes all its records.
    fn hold(&mut self, original: u32, material: &Material, mut compiled: Compiled) -> Held {
        self.count_textures(material, 1);
        let maps = self.maps.insert(compiled.maps.iter().copied());
        let layers = self.records.insert(compiled.layers[1..].iter().copied());
        let recipe = self.recipes.insert(compiled.recipe.into_iter());
        let offset = self.offsets.insert(compiled.offset.into_iter());
        let shader = compiled.shader.take().map(|shader| {
            let words = self.shaders.hold(&shader, maps.start);
            compiled.layers[0].shader = words.start;
            (shader, words)
        });
        let places = std::iter::once(original).chain(layers.clone());
        compiled.place(maps.start, places.clone(), [recipe.start, offset.start]);
        offset.clone().zip(compiled.offset).for_each(|(place, record)| *self.offsets.edit(place) = record);
        places.zip(&compiled.layers).for_each(|(place, record)| *self.records.edit(place) = *record);
        for copy in paired_with(&self.copies, original) {
            let leeway =
                if self.runs.contains_key(&copy) { self.records[copy].leeway } else { compiled.layers[0].leeway };
            *self.records.edit(copy) = MaterialRecord { leeway, ..compiled.layers[0] };
        }
        recipe.clone().zip(compiled.recipe).for_each(|(place, record)| *self.recipes.edit(place) = record);
        Held { maps, layers, recipe, offset, shader, needs: compiled.needs }
    }

    /// Frees all but its original record and the copies of that.
    fn release(&mut self, original: u32) -> Entry {
        let entry = self.entries.remove(&original).expect("its handle is live");
        self.count_textures(&entry.source, -1);
        self.maps.remove(entry.held.maps.clone());
        self.records.remove(entry.held.layers.clone());
        self.recipes.remove(entry.held.recipe.clone());
        self.offsets.remove(entry.held.offset.clone());
        entry.held.shader.iter().for_each(|(_, words)| self.shaders.release(words.clone()));
        entry
    }

    fn count_textures(&mut self, material: &Material, by: i32) {
        let maps = material.all_maps().into_iter().filter_map(|(_, _, map)| map);
        maps.for_each(|map| self.textures.count_use(map.texture, by));
    }
}
