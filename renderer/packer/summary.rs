//! Says what is in an input, without baking it.

use std::path::Path;
use std::sync::OnceLock;

use glam::UVec2;
use rayon::prelude::*;

use super::reach::BakedReach;
use super::surface::load_any_surface;
use crate::bake::Mix;
use crate::cost::{Meter, TextureShape};
use crate::import::{bounds_of, is_pack, load_input, open_image, reach_of_mesh};
use crate::{
    BakeSettings, BakedMesh, BakedTexture, Bounds, Error, MaterialCost, Mesh, Model, Pack, Paging, Result, Texture,
    TextureUsage,
};

/// What is in a model, a scene or a pack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The model, with each mesh as the number of its source's triangles, and each texture as its usage.
    pub model: Model<u64, TextureUsage>,
    /// The box in world space around the vertices that triangles and marks use, and around its landscapes.
    pub bounds: Bounds,
    /// Those of the meshes that come from packs.
    pub baked: Vec<BakedMesh>,
    /// Those of the textures that come from packs.
    pub baked_textures: Vec<BakedTexture>,
    /// For each mesh, its source's points and lines.
    marks: Vec<[u64; 2]>,
    /// For each texture.
    shapes: Vec<TextureShape>,
}

enum AnyMesh {
    Plain(Box<Mesh>),
    Baked(BakedMesh),
}

enum AnyTexture {
    Plain(Box<Texture>),
    Baked(BakedTexture),
}

impl From<Texture> for AnyTexture {
    fn from(texture: Texture) -> Self {
        Self::Plain(texture.into())
    }
}

impl AnyTexture {
    /// Of one that is not baked yet, it reads the headers. An image that cannot be read is for the bake to report.
    fn shape(&self) -> TextureShape {
        let texture = match self {
            Self::Plain(texture) => texture,
            Self::Baked(texture) => return TextureShape::of(texture),
        };
        let first = texture.images.first();
        let sources = first.filter(|_| texture.check().is_ok()).map(|(udim, own)| Mix::of(texture, *udim, own).1);
        let sizes = sources.into_iter().flatten().filter_map(|source| Some(open_image(source, "").ok()?.size()));
        let (size, is_udim_set) = (sizes.fold(UVec2::ZERO, UVec2::max), first.is_some_and(|(udim, _)| udim.is_some()));
        TextureShape { usage: texture.usage, size, paging: Paging::default(), is_udim_set }
    }
}

type AnyModel = Model<AnyMesh, AnyTexture>;

fn of_plain(model: Model) -> Result<AnyModel> {
    model.convert_textures(|_, texture| Some(texture.into())).convert(|mesh| Ok(AnyMesh::Plain(mesh.into())))
}

fn of_baked(model: Model<BakedMesh, BakedTexture>) -> Result<AnyModel> {
    model.convert_textures(|_, texture| Some(AnyTexture::Baked(texture))).convert(|mesh| Ok(AnyMesh::Baked(mesh)))
}

impl Summary {
    /// Reads a model, a pack, or a scene of both.
    pub fn of_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if is_pack(path) {
            let Pack { model, bounds } = Pack::open(path)?;
            return Self::new(of_baked(model)?, Some(bounds));
        }
        let (model, _) =
            load_input(path, &BakeSettings::default(), load_any_surface, &mut |path, _| match is_pack(path) {
                true => of_baked(Pack::open(path)?.model),
                false => of_plain(Model::load(path)?),
            })?;
        Self::new(model, None)
    }

    /// Of a model in memory.
    pub fn of_model(model: Model) -> Result<Self> {
        crate::bake::check_meshes(&model, "the model")?;
        Self::new(of_plain(model)?, None)
    }

    fn new(model: AnyModel, known_bounds: Option<Bounds>) -> Result<Self> {
        let failure = OnceLock::new();
        let bounds = known_bounds.unwrap_or_else(|| {
            bounds_of(&model, |mesh, uses, stance| match mesh {
                AnyMesh::Plain(mesh) => reach_of_mesh(mesh, uses, stance),
                AnyMesh::Baked(mesh) => BakedReach::boxed(mesh, uses, stance, &failure),
            })
        });
        let marks = Vec::from_iter(model.meshes.iter().map(|part| match &part.mesh {
            AnyMesh::Plain(mesh) => [mesh.point_count(), mesh.line_count()],
            AnyMesh::Baked(mesh) => [mesh.source_point_count(), mesh.source_line_count()],
        }));
        let mut baked = Vec::new();
        let model = model.convert(|mesh| match mesh {
            AnyMesh::Plain(mesh) => Ok(mesh.triangle_count()),
            AnyMesh::Baked(mesh) => Ok(baked.push_mut(mesh).source_triangle_count()),
        })?;
        let shapes = model.textures.par_iter().map(|named| named.texture.shape()).collect();
        let mut baked_textures = Vec::new();
        let model = model.convert_textures(|_, texture| match texture {
            AnyTexture::Plain(texture) => Some(texture.usage),
            AnyTexture::Baked(texture) => Some(baked_textures.push_mut(texture).usage()),
        });
        failure.into_inner().map_or(Ok(Self { model, bounds, baked, baked_textures, marks, shapes }), Err)
    }

    /// The source's triangles, counting instances.
    pub fn triangle_count(&self) -> u64 {
        self.model.instances.iter().map(|instance| self.model.meshes[instance.mesh].mesh).sum()
    }

    /// The source's points, counting instances.
    pub fn point_count(&self) -> u64 {
        self.model.instances.iter().map(|instance| self.marks[instance.mesh][0]).sum()
    }

    /// The source's lines, counting instances.
    pub fn line_count(&self) -> u64 {
        self.model.instances.iter().map(|instance| self.marks[instance.mesh][1]).sum()
    }

    /// What each of the model's materials costs to draw.
    pub fn material_costs(&self) -> Result<Vec<MaterialCost>> {
        let (mut meter, shape_of) =
            (Meter::default(), |&index: &usize| TextureShape::at(&self.shapes, index, |it| *it));
        self.model.materials.iter().map(|named| meter.cost(&named.material, shape_of)).collect()
    }

    /// Reads and decodes every page of its packs, on all threads. Fails with the first that is damaged.
    pub fn verify(&self) -> Result<()> {
        let pages =
            self.baked.par_iter().flat_map(|mesh| (0..mesh.page_count()).into_par_iter().map(move |page| (mesh, page)));
        pages.find_map_first(|(mesh, page)| mesh.page(page).err()).map_or(Ok(()), Err)?;
        self.baked_textures.par_iter().find_map_first(first_fault).map_or(Ok(()), Err)
    }
}

fn first_fault(texture: &BakedTexture) -> Option<Error> {
    texture.tiles().par_iter().enumerate().find_map_first(|(index, tile)| {
        let pages = Vec::from_iter(tile.layout.pages_from(0));
        pages.into_par_iter().find_map_first(|page| texture.page(index, page).err())
    })
}
