//! Says what is in an input, without baking it.

use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::reach::BakedReach;
use crate::import::{bounds_of, is_pack, load_input, reach_of_mesh};
use crate::{BakeSettings, BakedMesh, Bounds, Mesh, Model, Pack, Result};

/// What is in a model, a scene or a pack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The model, with each mesh as the number of its source's triangles.
    pub model: Model<u64>,
    /// The box in world space around the vertices that triangles use.
    pub bounds: Bounds,
    /// Those of the meshes that come from packs.
    pub baked: Vec<BakedMesh>,
}

enum AnyMesh {
    Plain(Box<Mesh>),
    Baked(BakedMesh),
}

impl Summary {
    /// Reads a model, a pack, or a scene of both.
    pub fn of_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if is_pack(path) {
            let Pack { model, bounds } = Pack::open(path)?;
            return Self::new(
                model.convert_textures(|_, _| None).convert(|mesh| Ok(AnyMesh::Baked(mesh)))?,
                Some(bounds),
            );
        }
        let (model, _) = load_input(path, &BakeSettings::default(), &mut |path, _| match is_pack(path) {
            true => Pack::open(path)?.model.convert_textures(|_, _| None).convert(|mesh| Ok(AnyMesh::Baked(mesh))),
            false => Model::load(path)?.convert(|mesh| Ok(AnyMesh::Plain(mesh.into()))),
        })?;
        Self::new(model, None)
    }

    /// Of a model in memory.
    pub fn of_model(model: Model) -> Result<Self> {
        Self::new(model.convert(|mesh| Ok(AnyMesh::Plain(mesh.into())))?, None)
    }

    fn new(model: Model<AnyMesh>, known_bounds: Option<Bounds>) -> Result<Self> {
        let failure = OnceLock::new();
        let bounds = known_bounds.unwrap_or_else(|| {
            bounds_of(&model, |mesh, uses| match mesh {
                AnyMesh::Plain(mesh) => reach_of_mesh(mesh, uses),
                AnyMesh::Baked(mesh) => BakedReach::boxed(mesh, &failure),
            })
        });
        let mut baked = Vec::new();
        let model = model.convert(|mesh| match mesh {
            AnyMesh::Plain(mesh) => Ok(mesh.triangles.len() as u64),
            AnyMesh::Baked(mesh) => Ok(baked.push_mut(mesh).source_triangle_count()),
        })?;
        failure.into_inner().map_or(Ok(Self { model, bounds, baked }), Err)
    }

    /// The source's triangles, counting instances.
    pub fn triangle_count(&self) -> u64 {
        self.model.instances.iter().map(|instance| self.model.meshes[instance.mesh].mesh).sum()
    }

    /// Reads and decodes every page of its packs, on all threads. Fails with the first that is damaged.
    pub fn verify(&self) -> Result<()> {
        let pages =
            self.baked.par_iter().flat_map(|mesh| (0..mesh.page_count()).into_par_iter().map(move |page| (mesh, page)));
        pages.find_map_first(|(mesh, page)| mesh.page(page).err()).map_or(Ok(()), Err)
    }
}
