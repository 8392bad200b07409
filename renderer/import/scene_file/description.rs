//! What one scene file and its includes say, checked in full before any of its models is read.

use std::path::Path;

use super::ground::GroundPlan;
use super::material::{self, NamedMaterial};
use super::name_list::NameList;
use super::placement::{Placement, Subject};
use super::value::{Table, Value};
use super::{MAX_DEPTH, baking, decals, lights, picture};
use crate::import::fault::{Fault, Parsed};
use crate::import::uv_needs::UvNeeds;
use crate::{BakeSettings, Camera, Decal, DecalKind, Light, Settings};

pub(super) struct Description {
    pub models: Vec<NamedModel>,
    pub materials: Vec<NamedMaterial>,
    pub decal_kinds: Vec<DecalKind>,
    pub ground: GroundPlan,
    /// The named groups, and last the scene itself.
    pub groups: Vec<Contents>,
    /// The indices of the groups that are placed, each after those that it places, and last that of the scene.
    pub order: Vec<usize>,
    pub camera: Option<Camera>,
    pub settings: Settings,
    /// Its path, and where that is written, in bytes.
    pub panorama: Option<(String, usize)>,
    pub baking: BakeSettings,
}

pub(super) struct NamedModel {
    pub name: String,
    pub path: String,
    pub baking: BakeSettings,
    /// Where it is written, in bytes.
    pub offset: usize,
}

/// What a group or the scene itself holds.
#[derive(Default)]
pub(super) struct Contents {
    pub name: String,
    /// Where it is written, in bytes.
    pub offset: usize,
    pub placements: Vec<Placement>,
    /// Both with their copies.
    pub lights: Vec<Light>,
    pub decals: Vec<Decal<usize>>,
}

/// The names that placements and decals choose from.
pub(super) struct Names<'a> {
    pub models: NameList<'a>,
    pub materials: NameList<'a>,
    pub groups: NameList<'a>,
    pub landscapes: NameList<'a>,
    /// For each landscape, once those are read.
    pub layers: Vec<Vec<String>>,
}

impl Names<'_> {
    /// An index into [`Description::materials`].
    pub fn material(&self, value: Value) -> Parsed<usize> {
        self.materials.choose("material", value)
    }

    /// An index into the scene's own landscapes.
    pub fn landscape(&self, value: Value) -> Parsed<usize> {
        self.landscapes.choose("landscape", value)
    }
}

impl Description {
    /// Of a scene in `folder`.
    pub fn read(scene: &Table, folder: &Path) -> Parsed<Self> {
        let entries = |key| scene.read(key, Value::entries).map(Option::unwrap_or_default);
        let names_in = |key| entries(key).map(|entries| NameList::of(&entries));
        let mut names = Names {
            models: names_in("models")?,
            materials: names_in("materials")?,
            groups: names_in("groups")?,
            landscapes: names_in("landscapes")?,
            layers: Vec::new(),
        };
        let models = entries("models")?.into_iter().map(named_model).collect::<Parsed<_>>()?;
        let mut materials = material::read_all(&entries("materials")?, folder)?;
        let (camera, settings) = (scene.read("camera", picture::camera)?, picture::settings(scene)?);
        let panorama = scene.read("sky", picture::panorama)?.flatten();
        let baking = scene.read("bake", baking::of_scene)?.unwrap_or_default();
        let decal_kinds = entries("decal_kinds")?.into_iter().map(|value| decals::kind(value, &names));
        let decal_kinds = decal_kinds.collect::<Parsed<Vec<_>>>()?;
        let ground = GroundPlan::read(scene, &names)?;
        names.layers = ground.layer_names();

        let mut groups = Vec::new();
        for value in entries("groups")? {
            let contents = Contents::read(&value.table(&["instances", "decals", "lights"])?, &names, &decal_kinds)?;
            if let Some(placement) = contents.placements.iter().find(|placement| placement.needs_landscape()) {
                let cause = "a group may be placed anywhere, so only the scene's own instances can lie on a landscape";
                return Err(Fault::on_line(placement.offset, cause));
            }
            groups.push(Contents { name: value.key.into(), offset: value.offset, ..contents });
        }
        groups.push(Contents::read(scene, &names, &decal_kinds)?);
        let order = placing_order(&groups)?;
        let decals = groups.iter().flat_map(|group| &group.decals).chain(decal_kinds.iter().map(|kind| &kind.decal));
        decals.for_each(|decal| materials[decal.material].keep_alpha());
        ground.imprinted().for_each(|(_, material)| materials[material].keep_alpha());
        Ok(Self { models, materials, decal_kinds, ground, groups, order, camera, settings, panorama, baking })
    }

    /// For each model, what the materials that any placement lays on it need, besides `outer`.
    pub fn needs(&self, outer: UvNeeds) -> Vec<UvNeeds> {
        let (mut of_models, mut of_groups) = (vec![outer; self.models.len()], vec![outer; self.groups.len()]);
        for &group in self.order.iter().rev() {
            for placement in &self.groups[group].placements {
                let mut needs = of_groups[group];
                placement.materials().for_each(|index| needs.add(&self.materials[index].material));
                needs.has_lightmap |= placement.lightmap.is_some();
                match placement.subject {
                    Subject::Model(model) => of_models[model].join(needs),
                    Subject::Group(inner) => of_groups[inner].join(needs),
                }
            }
        }
        for (model, material) in self.ground.imprinted() {
            if let Some(model) = model {
                of_models[model].add(&self.materials[material].material);
            }
        }
        of_models
    }

    pub fn placed_groups(&self) -> impl Iterator<Item = &Contents> {
        self.order.iter().map(|&group| &self.groups[group])
    }
}

impl Contents {
    fn read(table: &Table, names: &Names, kinds: &[DecalKind]) -> Parsed<Self> {
        let (mut contents, mut copies) = (Self::default(), 0);
        for value in table.read("lights", Value::entries)?.unwrap_or_default() {
            lights::read(value, &mut contents.lights)?;
        }
        for value in table.read("instances", Value::tables)?.unwrap_or_default() {
            for placement in Placement::read_variants(value, names)? {
                copies = contents.placements.push_mut(placement).add_instances(copies, 1)?;
            }
        }
        for value in table.read("decals", Value::tables)?.unwrap_or_default() {
            decals::read(value, names, kinds, &mut contents.decals)?;
        }
        Ok(contents)
    }
}

/// See [`Description::order`]. A cycle is refused also among groups that are not placed.
fn placing_order(groups: &[Contents]) -> Parsed<Vec<usize>> {
    let mut walk = Walk { groups, open: Vec::new(), depths: vec![None; groups.len()], order: Vec::new() };
    let scene = groups.len() - 1;
    walk.depth_below(scene, MAX_DEPTH)?;
    let order = std::mem::take(&mut walk.order);
    (0..scene).try_for_each(|group| walk.depth_below(group, MAX_DEPTH - 1).map(drop)).map(|()| order)
}

struct Walk<'a> {
    groups: &'a [Contents],
    open: Vec<usize>,
    depths: Vec<Option<usize>>,
    order: Vec<usize>,
}

impl Walk<'_> {
    /// The longest chain of groups inside one, which may be `room` at most.
    fn depth_below(&mut self, group: usize, room: usize) -> Parsed<usize> {
        if let Some(depth) = self.depths[group] {
            return Ok(depth);
        }
        self.open.push(group);
        let mut depth = 0;
        for placement in &self.groups[group].placements {
            let Subject::Group(inner) = placement.subject else { continue };
            if let Some(start) = self.open.iter().position(|&open| open == inner) {
                let chain = self.open[start..].iter().chain([&inner]).map(|&it| format!("'{}'", self.groups[it].name));
                let cause =
                    format!("a group would be placed inside itself: {}", Vec::from_iter(chain).join(" places "));
                return Err(Fault::on_line(placement.offset, cause));
            }
            depth = if room == 0 { 1 } else { depth.max(1 + self.depth_below(inner, room - 1)?) };
            if depth > room {
                return Err(Fault::on_line(placement.offset, format!("groups are nested more than {MAX_DEPTH} deep")));
            }
        }
        self.open.pop();
        self.depths[group] = Some(depth);
        self.order.push(group);
        Ok(depth)
    }
}

fn named_model(value: Value) -> Parsed<NamedModel> {
    let (path, baking) = baking::of_model(value)?;
    Ok(NamedModel { name: value.key.into(), path, baking, offset: value.offset })
}
