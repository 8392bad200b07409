//! A scene file's `[materials.NAME]` tables. `docs/reference/material-keys.md` lists the keys.
//!
//! This file reads each material after those that it builds on, and `keys` reads one.

mod deformation;
mod keys;
mod layers;
mod maps;
mod shader;
mod techniques;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(super) use self::deformation::displacement;
pub(super) use self::layers::mask;
pub(super) use self::maps::channel;
pub(super) use self::techniques::variation;
use super::name_list::NameList;
use super::value::Value;
use crate::import::draft::Draft;
use crate::import::fault::Parsed;
use crate::import::shader_file::ShaderFile;
use crate::import::textures::NamedTexture;
use crate::{Alpha, Material};

pub(super) struct NamedMaterial {
    pub name: String,
    /// With all that it inherits. Its maps know the folders that their paths start from.
    pub material: Material<NamedTexture>,
    pub without_maps: Material<usize>,
    /// The place in its list of the material that it inherits.
    pub parent: Option<usize>,
    /// The files of its shader.
    pub shader_paths: Vec<PathBuf>,
}

impl NamedMaterial {
    /// Whether it has an offset, and nothing that would move a vertex by it.
    pub fn has_idle_offset(&self) -> bool {
        let Some(offset) = &self.material.offset else { return false };
        offset.wind.is_none() && offset.waves.is_none() && offset.height.is_none() && self.material.shader.is_none()
    }

    /// Has its base colour baked with its alpha whatever its alpha mode, as a decal needs.
    pub fn keep_alpha(&mut self) {
        self.material.base_color_map.iter_mut().for_each(|map| map.texture.alpha = Alpha::Blend);
    }
}

/// What the keys of a material can refer to.
struct Context<'a> {
    /// Paths start from it.
    folder: &'a Path,
    names: NameList<'a>,
    /// Each once it is read.
    drafts: Vec<Option<Draft>>,
    /// By their paths as they are written.
    shader_files: RefCell<HashMap<String, Rc<ShaderFile>>>,
}

impl Context<'_> {
    fn index_of(&self, name: Value) -> Parsed<usize> {
        self.names.choose("material", name)
    }

    fn draft(&self, index: usize) -> Option<&Draft> {
        self.drafts[index].as_ref()
    }

    /// A copy of the material that `name` names, or of the default one.
    fn start_from(&self, name: Option<Value>) -> Parsed<Draft> {
        let Some(name) = name else { return Ok(Draft::default()) };
        Ok(self.draft(self.index_of(name)?).expect("what a material builds on is read before it").clone())
    }
}

/// Reads the materials of a scene in `folder`. They may build on each other.
pub(super) fn read_all(values: &[Value], folder: &Path) -> Parsed<Vec<NamedMaterial>> {
    let names = NameList::of(values);
    let mut context = Context { folder, names, drafts: vec![None; values.len()], shader_files: RefCell::default() };
    let mut parents = vec![None; values.len()];
    // Each waits for the next. It is no recursion, so that a chain may have any length.
    let mut waiting: Vec<usize> = Vec::new();
    for first in 0..values.len() {
        waiting.extend(context.drafts[first].is_none().then_some(first));
        while let Some(&own) = waiting.last() {
            let table = values[own].table(&keys::of_material())?;
            let mut needed = Vec::new();
            for name in table.get("inherits").into_iter().chain(layers::materials_named(&table)?) {
                needed.push((name, context.index_of(name)?));
            }
            let Some((name, next)) = needed.into_iter().find(|(_, index)| context.draft(*index).is_none()) else {
                parents[own] = table.read("inherits", |name| context.index_of(name))?;
                let start = context.start_from(table.get("inherits"))?;
                context.drafts[own] = Some(keys::read(values[own], start, &context)?);
                waiting.pop();
                continue;
            };
            if let Some(start) = waiting.iter().position(|&other| other == next) {
                let cycle = waiting[start..].iter().chain([&next]).map(|&own| format!("'{}'", values[own].key));
                return Err(name.fault(format!("materials form a cycle: {}", Vec::from_iter(cycle).join(" needs "))));
            }
            waiting.push(next);
        }
    }
    let named = |((value, draft), parent): ((&Value, Draft), _)| NamedMaterial {
        name: value.key.into(),
        material: draft.finish(),
        without_maps: draft.without_maps(),
        parent,
        shader_paths: draft.shader_file.map(|file| file.paths.clone()).unwrap_or_default(),
    };
    Ok(values.iter().zip(context.drafts.into_iter().flatten()).zip(parents).map(named).collect())
}
