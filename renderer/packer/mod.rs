//! From model and scene files to packs: through a cache, and within a memory limit.

mod batch;
mod cache;
mod fallback;
mod image_batch;
mod image_job;
mod job;
mod memory;
mod reach;
mod summary;
mod surface;
mod texture;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use self::batch::{Batch, Ticket};
use self::cache::Cache;
use self::image_batch::{ImageBatch, Orders, TextureTicket};
use self::memory::MemoryPlan;
use self::reach::BakedReach;
pub use self::summary::Summary;
pub use self::texture::bake_texture;
use crate::import::{bounds_of, is_pack, load_input};
use crate::scratch::MeshColumns;
use crate::{BakeSettings, BakedMesh, Error, Model, Pack, Result};

/// About as many texels are baked in the time that one triangle takes.
const TEXELS_PER_TRIANGLE: u64 = 32;

/// Bakes models into packs. None of its fields changes a byte of the result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packer {
    /// The folder for what is baked, and temporary files. By default it is `$GRAINWORK_CACHE`, or else `grainwork` in
    /// the user's cache folder. If there is none or it cannot be written, the system's temporary folder stands in.
    pub cache_folder: Option<PathBuf>,
    /// Whether baked meshes and images are taken from that folder, and kept there. By default they are.
    pub uses_cache: bool,
    /// The most bytes that are kept there, unless more are in use; 20 GiB by default.
    pub cache_limit: u64,
    /// The most bytes of memory that a bake takes, besides 280 for each instance. `None` is half of the machine's.
    pub memory: Option<u64>,
    /// The most threads. `None` is as many as the current rayon pool has.
    pub threads: Option<usize>,
}

/// What a [`Packer`] returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packed {
    /// Ready to draw or to save. Its model has the warnings.
    pub pack: Pack,
    /// The settings that were given, completed by a scene file's.
    pub settings: BakeSettings,
    /// The model files and packs that were read: the one that was given, or those that a scene places.
    pub models: Vec<PathBuf>,
    /// The files that their textures, and a scene's own, were made from.
    pub images: Vec<PathBuf>,
    /// How many meshes had to be baked. The others were in the cache, or in packs.
    pub meshes_baked: usize,
    /// How many images had to be baked. Each tile of a UDIM set counts, and equal images count once.
    pub textures_baked: usize,
    /// How long both took.
    pub bake_time: Duration,
}

impl Default for Packer {
    fn default() -> Self {
        let chosen = std::env::var_os("GRAINWORK_CACHE").filter(|folder| !folder.is_empty());
        let cache_folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("grainwork")));
        Self { cache_folder, uses_cache: true, cache_limit: 20 << 30, memory: None, threads: None }
    }
}

impl Packer {
    /// Checks that the memory limit is at least 128 MiB, as a bake does.
    pub fn check(&self) -> Result<()> {
        self.memory.map_or(Ok(()), MemoryPlan::check_limit)
    }

    /// Reads a model, a scene or a pack, and bakes what is not baked yet.
    ///
    /// `progress` is called from any thread with the work that is done, and how much there is in all. A triangle
    /// counts as 1, and so do 32 texels.
    pub fn pack_file(
        &self,
        path: impl AsRef<Path>,
        settings: &BakeSettings,
        progress: impl Fn(u64, u64) + Sync,
    ) -> Result<Packed> {
        self.pack_path(path.as_ref(), settings, &progress)
    }

    /// Not generic, so that it is compiled once, here.
    fn pack_path(&self, path: &Path, settings: &BakeSettings, progress: &(dyn Fn(u64, u64) + Sync)) -> Result<Packed> {
        settings.check()?;
        if is_pack(path) && !settings.changes_pages() && settings.up.is_none() && settings.unit_scale.is_none() {
            let (pack, settings, models) = (Pack::open(path)?, settings.clone(), vec![path.to_owned()]);
            return Ok(Packed {
                pack,
                settings,
                models,
                images: Vec::new(),
                meshes_baked: 0,
                textures_baked: 0,
                bake_time: Duration::ZERO,
            });
        }
        let mut models = Vec::new();
        let packed = self.pack(path, progress, |batch, plan| {
            load_input(path, settings, surface::load_any_surface, &mut |path, request| {
                models.push(path.to_owned());
                if is_pack(path) {
                    return Pack::open(path)?
                        .model
                        .convert_textures(|_, texture| Some(TextureTicket::FromPack(texture)))
                        .convert(|mesh| Ok(Ticket::FromPack(mesh, path.display().to_string())));
                }
                let model = batch.add(path, request.load_columns(path, &batch.scratch, plan.working)?, request)?;
                Ok(model.convert_textures(|_, texture| {
                    Some(TextureTicket::FromSource(
                        texture.into(),
                        Some((path.to_owned(), BakeSettings::clone(request)).into()),
                    ))
                }))
            })
        })?;
        Ok(Packed { models, ..packed })
    }

    /// The same for a model in memory. `name` stands for it in messages.
    pub fn pack_model(
        &self,
        name: &str,
        mut model: Model,
        settings: &BakeSettings,
        progress: impl Fn(u64, u64) + Sync,
    ) -> Result<Packed> {
        settings.check()?;
        if let Some(instance) = model.instances.iter().position(|instance| instance.mesh >= model.meshes.len()) {
            return Err(Error::InvalidArgument(format!(
                "{name}: instance {instance} names a mesh that does not exist"
            )));
        }
        model.check_actors().map_err(|error| batch::at(name, error))?;
        model.check_ground_stays(settings).map_err(|cause| Error::InvalidArgument(format!("{name}: {cause}")))?;
        model.close_seams_of_deformed();
        self.pack(name.as_ref(), &progress, |batch, _| {
            let model = model.convert(|mesh| MeshColumns::of(mesh, &batch.scratch))?;
            let mut model = batch.add(name.as_ref(), model, settings)?;
            settings.orient(&mut model);
            Ok((model.convert_textures(|_, texture| Some(texture.into())), settings.clone()))
        })
    }

    fn pack(
        &self,
        path: &Path,
        progress: &(dyn Fn(u64, u64) + Sync),
        load: impl FnOnce(&mut Batch, MemoryPlan) -> Result<(Model<Ticket, TextureTicket>, BakeSettings)> + Send,
    ) -> Result<Packed> {
        let plan = MemoryPlan::new(self.memory, self.threads.unwrap_or_else(rayon::current_num_threads).max(1))?;
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(plan.threads).thread_name(|index| format!("bake {index}"));
        let pool = pool.build().map_err(|cause| Error::OutOfMemory(format!("{} threads ({cause})", plan.threads)))?;
        let mut warnings = Vec::new();
        let cache = self.open_cache(&mut warnings)?;
        pool.install(|| {
            let mut batch = Batch::new(&cache, plan);
            let (model, settings) = load(&mut batch, plan)?;
            let image_files = model.textures.iter().flat_map(|named| named.texture.files()).cloned().collect();
            // Images are inspected before anything is baked, so that what must be refused is refused soon.
            let (orders, faults) = Orders::new(&model.textures, path, &settings)?;
            let mut images = ImageBatch::new(&orders, faults, &cache, plan)?;
            let start = Instant::now();
            let triangles = batch.triangles();
            let work = |texels: u64| triangles + texels.div_ceil(TEXELS_PER_TRIANGLE);
            let total = work(images.texels());
            let meshes_baked = batch.run(&|done| progress(done, total));
            let textures_baked = images.run(&|texels| progress(work(texels), total))?;
            let textures = images.finish(&mut warnings)?;
            let bake_time = start.elapsed();
            warnings
                .extend(cache.evict(self.cache_limit).err().map(|cause| format!("the cache was not tidied: {cause}")));
            let mut model = batch.finish(model.with_baked_textures(textures))?;
            model.warnings.append(&mut warnings);
            Ok(Packed {
                pack: Pack::of_model(model)?,
                settings,
                models: Vec::new(),
                images: image_files,
                meshes_baked,
                textures_baked,
                bake_time,
            })
        })
    }

    fn open_cache(&self, warnings: &mut Vec<String>) -> Result<Cache> {
        if let Some(folder) = &self.cache_folder {
            match Cache::open(folder, self.uses_cache) {
                Ok(cache) => return Ok(cache),
                Err(cause) => warnings.push(format!("{}: nothing is cached: {cause}", folder.display())),
            }
        }
        Cache::temporary().map_err(|cause| Error::Io { path: std::env::temp_dir(), cause })
    }
}

impl Pack {
    /// A pack of meshes and textures that are baked already. Finding its bounds may read a few of their pages.
    pub fn of_model(model: Model<BakedMesh, crate::BakedTexture>) -> Result<Self> {
        let mut pack = Self { model, bounds: crate::Bounds::EMPTY };
        pack.check().map_err(Error::InvalidArgument)?;
        let failure = OnceLock::new();
        pack.bounds = bounds_of(&pack.model, |mesh, uses, stance| BakedReach::boxed(mesh, uses, stance, &failure));
        failure.into_inner().map_or(Ok(pack), Err)
    }
}
