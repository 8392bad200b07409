//! Reads scene files, which place models and other scene files. `docs/scene-files.md` lists the keys.
//!
//! Each file is read once, into a group that others refer to. Instances are only counted until the very end,
//! so a scene that would have too many is refused before any is made.

mod description;
mod picture;
mod value;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::fault::Fault;
use super::text::Text;
use super::{Format, file};
use crate::{Error, Model, ModelInstance, Result};
use description::{Description, Placement};

/// The longest chain of scene files that place each other, counting the first.
const MAX_DEPTH: usize = 16;

/// The instances of one file.
struct Group {
    count: usize,
    /// The longest chain of scene files that starts here.
    depth: usize,
    content: Content,
}

enum Content {
    Instances(Vec<ModelInstance>),
    Placed(Vec<Placed>),
}

/// A placement, whose material now indexes those of the whole model.
struct Placed {
    placement: Placement,
    group: usize,
    /// The instances that earlier placements of its file make.
    first_instance: usize,
}

#[derive(Default)]
struct Loader {
    /// Gathers the meshes, materials and warnings of all files.
    model: Model,
    groups: Vec<Group>,
    group_of_file: HashMap<PathBuf, usize>,
    /// The scene files being read, outermost first.
    open_files: Vec<PathBuf>,
}

pub(super) fn load(path: &Path, bytes: &[u8]) -> Result<Model> {
    let mut loader = Loader::default();
    let root = loader.load_scene(path, bytes)?;
    let instances: Vec<_> = (0..root.count).into_par_iter().map(|index| loader.instance(&root, index)).collect();
    if !instances.par_iter().all(|instance| instance.transform.is_finite()) {
        return Err(Fault::new("instances", "positions or scales multiply to infinity").in_file(path, &[]));
    }
    Ok(Model { instances, ..loader.model })
}

impl Loader {
    fn load_scene(&mut self, path: &Path, bytes: &[u8]) -> Result<Group> {
        let text = String::from_utf8_lossy(Text::of_file(bytes).map_err(|fault| fault.in_file(path, bytes))?.bytes);
        let in_file = |fault: Fault| fault.in_file(path, text.as_bytes());
        let Description { models, materials, placements, camera, settings } =
            Description::parse(&text).map_err(in_file)?;
        if self.open_files.is_empty() {
            (self.model.cameras, self.model.settings) = (Vec::from_iter(camera), settings);
        }
        let first_material = self.model.materials.len();
        self.model.materials.extend(materials);

        self.open_files.push(file::identity(path));
        let mut group_of_model = vec![None; models.len()];
        let (mut placed, mut count, mut depth) = (Vec::new(), 0, 0);
        for mut placement in placements {
            let named = &models[placement.model];
            let at_its_line = |cause| in_file(Fault::on_line(named.offset, cause));
            let group = match group_of_model[placement.model] {
                Some(group) => group,
                None => self.group(&file::folder_of(path).join(&named.path), &at_its_line)?,
            };
            group_of_model[placement.model] = Some(group);
            let first_instance = count;
            count = placement.add_instances(count, self.groups[group].count).map_err(in_file)?;
            depth = depth.max(self.groups[group].depth);
            placement.material = placement.material.map(|material| first_material + material);
            placed.push(Placed { placement, group, first_instance });
        }
        self.open_files.pop();

        for (unused, _) in models.iter().zip(group_of_model).filter(|(_, group)| group.is_none()) {
            self.model.warnings.push(format!("{}: no instance places the model '{}'", path.display(), unused.name));
        }
        Ok(Group { count, depth: depth + 1, content: Content::Placed(placed) })
    }

    /// The group of the file at `path`. `at_its_line` makes an error at the line that names that file.
    fn group(&mut self, path: &Path, at_its_line: &dyn Fn(String) -> Error) -> Result<usize> {
        let identity = file::identity(path);
        if self.open_files.contains(&identity) {
            return Err(at_its_line(format!("{} would be placed inside itself", path.display())));
        }
        let known = self.group_of_file.get(&identity).copied();
        let is_scene = Format::of(path) == Some(Format::Scene);
        if self.open_files.len() + known.map_or(is_scene.into(), |group| self.groups[group].depth) > MAX_DEPTH {
            return Err(at_its_line(format!("scene files are nested more than {MAX_DEPTH} deep")));
        }
        if let Some(group) = known {
            return Ok(group);
        }
        let group = if is_scene {
            file::read(path).and_then(|bytes| self.load_scene(path, &bytes))
        } else {
            Model::load(path).map(|model| self.absorb(model))
        };
        self.groups.push(group.map_err(|error| match error {
            Error::Io { .. } => at_its_line(error.to_string()),
            error => error,
        })?);
        self.group_of_file.insert(identity, self.groups.len() - 1);
        Ok(self.groups.len() - 1)
    }

    /// Moves a model's meshes and materials behind those already gathered.
    fn absorb(&mut self, mut model: Model) -> Group {
        let (first_mesh, first_material) = (self.model.meshes.len(), self.model.materials.len());
        model.meshes.iter_mut().flat_map(|mesh| &mut mesh.materials).for_each(|material| *material += first_material);
        for instance in &mut model.instances {
            instance.mesh += first_mesh;
            instance.material = instance.material.map(|material| first_material + material);
        }
        self.model.meshes.append(&mut model.meshes);
        self.model.materials.append(&mut model.materials);
        self.model.warnings.append(&mut model.warnings);
        Group { count: model.instances.len(), depth: 0, content: Content::Instances(model.instances) }
    }

    /// Works out one instance from its index alone, so that all can be made in parallel.
    fn instance(&self, group: &Group, index: usize) -> ModelInstance {
        let placed = match &group.content {
            Content::Instances(instances) => return instances[index],
            Content::Placed(placed) => &placed[placed.partition_point(|placed| placed.first_instance <= index) - 1],
        };
        let (placement, group, index) = (&placed.placement, &self.groups[placed.group], index - placed.first_instance);
        let inner = self.instance(group, index % group.count);
        ModelInstance {
            mesh: inner.mesh,
            transform: placement.scene_from_copy((index / group.count) as u32) * inner.transform,
            material: placement.material.or(inner.material),
            draw_distance: placement.draw_distance.min(inner.draw_distance),
        }
    }
}
