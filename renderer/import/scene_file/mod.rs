//! Reads scene files, which place models and other scene files. `docs/scene-files.md` lists the keys.
//!
//! Each file is read once, into a group that others refer to. Instances are only counted until the very end,
//! so a scene that would have too many is refused before any is made.

mod animation;
mod baking;
mod decals;
mod description;
mod ground;
mod group;
mod includes;
mod lightmaps;
mod lights;
mod material;
mod name_list;
mod paint_key;
mod picture;
mod placement;
mod repeat;
mod scatter;
mod slots;
pub(super) mod value;
mod wind;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::fault::{Fault, Parsed};
use super::text::Text;
use super::textures::Textures;
use super::{Format, LoadFile, LoadSurface, PaintFile, Request, file};
use crate::{
    BakeSettings, Decal, DecalKind, Environment, Error, MAX_DECALS, Model, ModelLandscape, ModelMaterial, ModelPaint,
    ModelTexture, Result, Texture, TextureName,
};
use description::{Contents, Description};
use ground::Ground;
use group::{Group, Placed};
use includes::{Sources, Texts};
use material::NamedMaterial;
use placement::{Placement, Subject, check_total};
use slots::{KnownLists, Replacements};

/// The longest chain of scene files that place each other, counting the first, and the longest chain of groups.
const MAX_DEPTH: usize = 16;

struct Loader<'a, 'b, M, T> {
    load_file: &'a mut LoadFile<'b, M, T>,
    load_surface: LoadSurface,
    /// The model files that were read, each with the index of its first mesh; and by their own, those that are scattered over.
    mesh_files: Vec<(PathBuf, usize)>,
    surfaces: HashMap<usize, Model>,
    /// Gathers the meshes, materials, textures and warnings of all files.
    model: Model<M, T>,
    groups: Vec<Group>,
    /// A file may be placed with several settings.
    groups_of_file: HashMap<PathBuf, Vec<(Request, usize)>>,
    /// The scene files being read, outermost first.
    open_files: Vec<PathBuf>,
    known_lists: KnownLists,
    /// The runtime textures that are drawn into or read, each with the place that does so.
    wanted_textures: Vec<(TextureName, String)>,
    /// The groups of which a warning has said that wind takes them apart.
    parted_groups: HashSet<usize>,
    lightmap_images: lightmaps::KnownImages,
}

/// A scene file that is being read.
struct Reading<'a> {
    sources: &'a Sources<'a>,
    folder: &'a Path,
    /// Where its materials start among those of the whole model.
    first_material: usize,
    /// For each of its models, the index of its group and what stands that upright, if it is placed.
    models: Vec<Option<(usize, BakeSettings)>>,
    /// The same for its named groups, once they are made.
    groups: Vec<Option<usize>>,
    /// For each of its models, placed or not, its path and its settings.
    files: Vec<(PathBuf, BakeSettings)>,
    /// Its own.
    landscapes: Vec<Arc<ModelLandscape>>,
}

impl Reading<'_> {
    /// The group of something that is placed, and what stands that upright.
    fn made(&self, subject: Subject) -> (usize, BakeSettings) {
        let made = match subject {
            Subject::Model(model) => self.models[model].clone(),
            Subject::Group(group) => self.groups[group].map(|group| (group, BakeSettings::default())),
        };
        made.expect("it was made before")
    }
}

/// The settings of `request` override the scene's `[bake]` table, and are returned completed by it.
pub(super) fn load<M, T: From<Texture>>(
    path: &Path,
    request: &Request,
    load_surface: LoadSurface,
    load_file: &mut LoadFile<M, T>,
) -> Result<(Model<M, T>, BakeSettings)> {
    let mut loader = Loader {
        load_file,
        load_surface,
        mesh_files: Vec::new(),
        surfaces: HashMap::new(),
        model: Model::default(),
        groups: Vec::new(),
        groups_of_file: HashMap::new(),
        open_files: Vec::new(),
        known_lists: KnownLists::new(),
        wanted_textures: Vec::new(),
        parted_groups: HashSet::new(),
        lightmap_images: HashMap::new(),
    };
    let (root, settings) = loader.load_scene(path, request)?;
    let Loader { mut model, groups, wanted_textures, .. } = loader;
    if root.count == 0 && root.ground.landscapes.is_empty() {
        let cause = "nothing is placed; add an [[instances]] table that names a model, or a landscape";
        return Err(Fault::new("whole file", cause).in_file(path, &[]));
    }
    let instances: Vec<_> = (0..root.count).into_par_iter().map(|index| root.instance(index, &groups)).collect();
    let actors = Vec::from_iter((0..root.troupe.count).map(|index| root.actor(index, &groups, &model.armatures)));
    let transforms = instances.par_iter().map(|it| it.transform).chain(actors.par_iter().map(|it| it.transform));
    if !transforms.all(|transform| transform.is_finite()) {
        return Err(Fault::new("instances", "positions or scales multiply to infinity").in_file(path, &[]));
    }
    model.warnings.extend(ground::unknown_textures(&wanted_textures, &root.ground));
    let Ground { landscapes, textures, imprints } = root.ground;
    (model.landscapes, model.runtime_textures, model.imprints) = (landscapes, textures, imprints);
    crate::LandscapeFiles::set_apart(model.landscapes.iter_mut().filter_map(|named| named.files.as_mut()));
    // Without seeds, decals would vary by what else a renderer has been given.
    let decals = (0..).zip(root.decals).map(|(index, decal)| Decal { seed: decal.seed.or(Some(index)), ..decal });
    let paint = root.paint.into_iter().map(|(instance, dabs)| ModelPaint::new(instance, dabs)).collect();
    let model = Model { lightmaps: root.lightmaps, ..model };
    Ok((Model { instances, actors, lights: root.lights, decals: decals.collect(), paint, ..model }, settings))
}

/// The text of a TOML file.
pub(super) fn read_text(path: &Path) -> Result<String> {
    text_of(path, &file::read(path)?)
}

fn text_of(path: &Path, bytes: &[u8]) -> Result<String> {
    let text = Text::of_file(bytes).map_err(|fault| fault.in_file(path, bytes))?;
    Ok(String::from_utf8_lossy(text.bytes).into_owned())
}

impl<M, T: From<Texture>> Loader<'_, '_, M, T> {
    fn load_scene(&mut self, path: &Path, request: &Request) -> Result<(Group, BakeSettings)> {
        let (texts, folder, is_outermost) = (Texts::new(), file::folder_of(path), self.open_files.is_empty());
        let sources = &Sources::read(path, &texts)?;
        self.model.scene_files.extend(sources.paths());
        let mut description =
            sources.merged(|scene| Description::read(scene, folder)).map_err(|fault| sources.error(fault))?;
        description.baking.fallback = description.baking.fallback.map(|fallback| folder.join(fallback));
        let first_material = self.model.materials.len();
        if is_outermost {
            self.take_picture(&description, folder).map_err(|fault| sources.error(fault))?;
            // Its materials are the model's first, so the indices hold.
            self.model.decal_kinds = description.decal_kinds.clone();
        }
        let needs = description.needs(request.needs);
        let placements = || description.placed_groups().flat_map(|group| &group.placements);
        let kinds = description.decal_kinds.iter().filter(|_| is_outermost).map(|DecalKind { decal, .. }| decal);
        let decals = description.placed_groups().flat_map(|group| &group.decals).chain(kinds);
        let of_decals = HashSet::<usize>::from_iter(decals.map(|decal| decal.material));
        let placed = placements().flat_map(Placement::materials).chain(description.ground.materials());
        let placed = HashSet::<usize>::from_iter(placed.chain(of_decals.clone()));
        let imprinted = description.ground.imprinted().filter_map(|(model, _)| model.map(Subject::Model));
        let subjects = Vec::from_iter(placements().map(|placement| placement.subject).chain(imprinted));
        let grounds = Vec::from_iter(placements().filter_map(|placement| placement.scattered.as_ref()?.subject()));
        let Description { models, materials, mut groups, order, baking: own_table, ground: plan, .. } = description;
        for (_, named) in materials.iter().enumerate().filter(|(index, _)| placed.contains(index)) {
            let place = || format!("{}: material '{}'", path.display(), named.name);
            self.wanted_textures.extend(ground::read_by(&named.material).into_iter().map(|name| (name, place())));
        }
        for (_, named) in materials.iter().enumerate().filter(|(at, it)| placed.contains(at) && it.has_idle_offset()) {
            let cause = "moves nothing; give it wind, waves or a height, or the material a shader";
            self.model.warnings.push(format!("{}: the offset of '{}' {cause}", path.display(), named.name));
        }
        self.add_materials(materials, &placed, folder);
        let landscapes =
            self.read_landscapes(&plan, folder, sources, first_material).map_err(|fault| sources.error(fault))?;
        if let Some(camera) = self.model.cameras.first_mut().filter(|_| is_outermost) {
            plan.stand(camera, &landscapes).map_err(|fault| sources.error(fault))?;
        }

        self.open_files.push(file::identity(path));
        let tables = own_table.or(&request.inherited);
        let baking = request.or(&tables);
        let (unmade_models, unmade_groups) = (vec![None; models.len()], vec![None; groups.len()]);
        let files = models.iter().map(|named| (folder.join(&named.path), named.baking.or(&baking))).collect();
        let mut reading = Reading {
            sources,
            folder,
            first_material,
            models: unmade_models,
            groups: unmade_groups,
            files,
            landscapes,
        };
        for subject in subjects {
            let Subject::Model(model) = subject else { continue };
            if reading.models[model].is_some() {
                continue;
            }
            let named = &models[model];
            let (mut own, mut upright) = (named.baking.clone(), BakeSettings::default());
            let (settings, inherited) = if Format::of(named.path.as_ref()) == Some(Format::Scene) {
                (upright.up, upright.unit_scale) = (own.up.take(), own.unit_scale.take());
                (own.or(request), tables.clone())
            } else {
                (own.or(&baking), BakeSettings::default())
            };
            let at_its_line = |cause| sources.error(Fault::on_line(named.offset, cause));
            let request = Request { settings, inherited, needs: needs[model] };
            reading.models[model] = Some((self.group(&folder.join(&named.path), request, &at_its_line)?, upright));
        }
        self.open_files.pop();

        let scene = groups.pop().expect("the scene is the last");
        for &index in &order[..order.len() - 1] {
            let group = self.gather(std::mem::take(&mut groups[index]), &reading, false);
            self.groups.push(group.map_err(|fault| sources.error(fault))?);
            reading.groups[index] = Some(self.groups.len() - 1);
        }
        let mut scene = self.gather(scene, &reading, is_outermost).map_err(|fault| sources.error(fault))?;
        self.add_ground(&mut scene, &plan, &reading).map_err(|fault| sources.error(fault))?;

        // An included file is a library, of which a scene takes what it needs.
        let is_used = |model: usize| reading.models[model].is_some() || grounds.contains(&Subject::Model(model));
        let models = models.iter().enumerate().map(|(index, it)| ("model", &it.name, it.offset, is_used(index)));
        let groups =
            groups.iter().zip(&reading.groups).map(|(it, made)| ("group", &it.name, it.offset, made.is_some()));
        for (kind, name, ..) in models.chain(groups).filter(|&(.., at, is_made)| !is_made && !sources.is_included(at)) {
            self.model.warnings.push(format!("{}: no instance places the {kind} '{name}'", path.display()));
        }
        Ok((Group { depth: scene.depth + 1, ..scene }, baking))
    }

    /// Takes the camera, the settings and the panorama, which only the outermost scene gives.
    fn take_picture(&mut self, description: &Description, folder: &Path) -> Parsed<()> {
        (self.model.cameras, self.model.settings) = (Vec::from_iter(description.camera), description.settings.clone());
        if let Some((name, offset)) = &description.panorama {
            let loaded = Environment::load(self.model.scene_files.push_mut(file::find(folder, name)));
            self.model.environment = Some(loaded.map_err(|error| Fault::on_line(*offset, error.to_string()))?);
        }
        Ok(())
    }

    /// Makes a named group or a scene, once all that it places is made. `is_root` if nothing places it.
    fn gather(&mut self, contents: Contents, reading: &Reading, is_root: bool) -> Parsed<Group> {
        let Contents { mut placements, lights, decals, offset, .. } = contents;
        placements.iter_mut().for_each(|it| it.ground = it.on.map(|index| reading.landscapes[index].clone()));
        self.scatter(&mut placements, reading)?;
        let mut whole = Group { lights, ..Group::default() };
        let (mut last_offset, mut first_of_table, mut origin) = (offset, 0, None);
        let subjects = Vec::from_iter(placements.iter().map(|it| reading.made(it.subject).0));
        for (index, mut placement) in placements.into_iter().enumerate() {
            let (group, upright) = reading.made(placement.subject);
            let Self { model, groups, known_lists, parted_groups, .. } = self;
            let variants = &subjects[index - placement.variant.number..][..placement.variant.count];
            let looks = || variants.iter().flat_map(|&variant| groups[variant].looks(groups)).copied().collect();
            let replacements = Replacements::new(&placement, looks, reading.first_material, model, known_lists)?;
            if wind::takes_apart(&groups[group], &replacements, groups, model) && parted_groups.insert(group) {
                let at = reading.sources.placement_at(placement.offset, None);
                model.warnings.push(format!("{}: line {}: {}", at.file.display(), at.line, wind::COMES_APART));
            }
            let paint = placement.paint.as_ref().map(|(name, offset)| (reading.folder.join(name), *offset));
            let (first_instance, variant, lightmap) = (whole.count, placement.variant, placement.lightmap.take());
            if variant.number == 0 {
                first_of_table = first_instance;
                origin = (is_root || paint.is_some()).then(|| {
                    let paint = paint.clone().map(|(path, _)| path);
                    model.placements.push(reading.sources.placement_at(placement.offset, paint));
                    model.placements.len() as u32 - 1
                });
            }
            last_offset = if groups[group].decals.is_empty() { last_offset } else { placement.offset };
            let first_actor = whole.troupe.add(&placement, &groups[group].troupe, &model.armatures)?;
            whole.place(
                Placed { placement, group, upright, replacements, first_instance, first_of_table, first_actor, origin },
                groups,
            )?;
            if let Some(key) = lightmap.filter(|_| variant.number + 1 == variant.count) {
                let images = (&mut self.model.textures, &mut self.lightmap_images);
                key.apply(first_of_table..whole.count, &mut whole.lightmaps, reading.folder, images)?;
            }
            if let Some((path, offset)) = paint.filter(|_| variant.number + 1 == variant.count) {
                self.add_paint(&mut whole, first_of_table, &path, offset)?;
            }
        }
        // Its own decals come last, and so lie on those of what it places.
        check_total((whole.decals.len() + decals.len()) as u128, MAX_DECALS, "decals", last_offset)?;
        whole.decals.extend(decals.iter().map(|decal| decal.with_material(reading.first_material + decal.material)));
        Ok(whole)
    }

    /// Paints a group's instances from `first` on by the file at `path`, which is named at the byte `offset`.
    fn add_paint(&mut self, group: &mut Group, first: usize, path: &Path, offset: usize) -> Parsed<()> {
        let file = PaintFile::load(path).map_err(|error| match error {
            Error::Io { .. } => Fault::on_line(offset, error.to_string()),
            error => error.into(),
        })?;
        self.model.scene_files.push(path.to_owned());
        let mut warn = |cause: &str| self.model.warnings.push(format!("{}: {cause}", path.display()));
        if !path.exists() {
            warn("there is no such paint file yet");
        }
        for (index, dabs) in file.instances {
            let (instance, count) = (first + index as usize, group.count - first);
            if instance >= group.count {
                warn(&format!("its instance {index} is left out: the placement makes only {count}, counted from 0"));
            } else if dabs.is_empty() {
                group.paint.remove(&instance);
            } else {
                group.paint.insert(instance, dabs);
            }
        }
        group.check_paint(0, offset)
    }

    /// Adds a scene's own materials. As with models, the images of one that nothing places are not read.
    fn add_materials(&mut self, named: Vec<NamedMaterial>, placed: &HashSet<usize>, folder: &Path) {
        let (mut textures, mut materials) = (Textures::default(), Vec::new());
        for (index, NamedMaterial { name, material, without_maps, parent, shader_paths }) in
            named.into_iter().enumerate()
        {
            let known = &mut self.model.scene_files;
            known.extend(Vec::from_iter(shader_paths.into_iter().filter(|path| !known.contains(path))));
            let material =
                material.with_textures(|named| placed.contains(&index).then(|| textures.find(folder, named)));
            materials.push(ModelMaterial { name, material, parent, without_maps: Some(without_maps.into()) });
        }
        let textures = textures.finish(&materials).into_iter();
        let textures = textures.map(|ModelTexture { name, texture, is_resident }| ModelTexture {
            name,
            texture: texture.into(),
            is_resident,
        });
        self.absorb(Model { materials, textures: textures.collect(), ..Model::default() });
    }

    /// The group of the file at `path`. `at_its_line` makes an error at the line that names that file.
    fn group(&mut self, path: &Path, request: Request, at_its_line: &dyn Fn(String) -> Error) -> Result<usize> {
        let identity = file::identity(path);
        if self.open_files.contains(&identity) {
            return Err(at_its_line(format!("{} would be placed inside itself", path.display())));
        }
        let earlier = self.groups_of_file.get(&identity).into_iter().flatten();
        let known = earlier.filter(|(earlier, _)| *earlier == request).map(|(_, group)| *group).next();
        let is_scene = Format::of(path) == Some(Format::Scene);
        if self.open_files.len() + known.map_or(is_scene.into(), |group| self.groups[group].depth) > MAX_DEPTH {
            return Err(at_its_line(format!("scene files are nested more than {MAX_DEPTH} deep")));
        }
        if let Some(group) = known {
            return Ok(group);
        }
        let group = if is_scene {
            self.load_scene(path, &request).map(|(group, _)| group)
        } else {
            self.mesh_files.push((path.to_owned(), self.model.meshes.len()));
            (self.load_file)(path, &request).map(|model| self.absorb(model))
        };
        self.groups.push(group.map_err(|error| match error {
            Error::Io { .. } => at_its_line(error.to_string()),
            error => error,
        })?);
        self.groups_of_file.entry(identity).or_default().push((request, self.groups.len() - 1));
        Ok(self.groups.len() - 1)
    }

    /// Moves a model's meshes, materials and textures behind those already gathered.
    fn absorb(&mut self, mut model: Model<M, T>) -> Group {
        let (first_mesh, first_material) = (self.model.meshes.len(), self.model.materials.len());
        model.meshes.iter_mut().flat_map(|mesh| &mut mesh.materials).for_each(|material| *material += first_material);
        for instance in &mut model.instances {
            instance.mesh += first_mesh;
            instance.material = instance.material.map(|material| first_material + material);
            instance.material_list = instance.material_list.map(|list| self.model.material_lists.len() + list);
        }
        model.material_lists.iter_mut().flatten().for_each(|material| *material += first_material);
        model.decals.iter_mut().for_each(|decal| decal.material += first_material);
        let ground = Ground::take(&mut model, first_mesh, first_material);
        let first_texture = self.model.textures.len();
        for ModelMaterial { material, parent, .. } in &mut model.materials {
            *parent = parent.map(|parent| first_material + parent);
            *material = material.with_textures(|&texture| Some(first_texture + texture));
        }
        model.lightmaps.values_mut().for_each(|lightmap| lightmap.texture += first_texture);
        self.model.textures.append(&mut model.textures);
        self.model.meshes.append(&mut model.meshes);
        self.model.materials.append(&mut model.materials);
        self.model.material_lists.append(&mut model.material_lists);
        self.model.warnings.append(&mut model.warnings);
        let troupe = animation::Troupe::of(model.actors, self.model.armatures.len());
        self.model.armatures.append(&mut model.armatures);
        Group {
            troupe,
            ground,
            count: model.instances.len(),
            instances: model.instances,
            lights: model.lights,
            lightmaps: model.lightmaps,
            decals: model.decals,
            paint: model.paint.into_iter().map(|paint| (paint.instance, paint.dabs)).collect(),
            ..Group::default()
        }
    }
}
