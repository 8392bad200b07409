//! All textures of one input on their way through the cache and the baker, an image at a time.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::batch::at;
use super::cache::{Cache, Key};
use super::image_job::{Bumps, Image, ImageJob};
use super::memory::MemoryPlan;
use super::texture::image_name;
use crate::bake::{Mix, Recipe};
use crate::pack::StoredImage;
use crate::{BakeSettings, BakedTexture, Error, ImageSource, Model, ModelTexture, Result, Texture};

/// What stands for a texture until all are baked.
pub enum TextureTicket {
    FromPack(BakedTexture),
    /// With the model that names it, and that one's settings. A scene's own textures have neither.
    FromSource(Box<Texture>, Option<Box<(PathBuf, BakeSettings)>>),
}

impl TextureTicket {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let images = if let Self::FromSource(texture, _) = self { &texture.images[..] } else { &[] };
        images.iter().filter_map(|(_, source)| if let ImageSource::File(path) = source { Some(path) } else { None })
    }
}

impl From<Texture> for TextureTicket {
    fn from(texture: Texture) -> Self {
        Self::FromSource(texture.into(), None)
    }
}

/// A texture that is not baked yet.
struct Order<'a> {
    texture: &'a Texture,
    recipe: Recipe,
    is_strict: bool,
    /// Its file and its name, for messages.
    place: String,
}

/// The textures of a model, with each of their images inspected once.
pub struct Orders<'a> {
    /// Those that come from no pack.
    orders: Vec<Order<'a>>,
    images: HashMap<&'a ImageSource, Image>,
}

/// The images that failed. Each is reported once, however many textures have it.
#[derive(Default)]
pub struct Faults(HashMap<ImageSource, Error>);

impl<'a> Orders<'a> {
    /// `path` and `settings` are those of the whole input.
    pub fn new(
        textures: &'a [ModelTexture<TextureTicket>],
        path: &Path,
        settings: &BakeSettings,
    ) -> Result<(Self, Faults)> {
        let order = |(index, named): (usize, &'a ModelTexture<TextureTicket>)| {
            let TextureTicket::FromSource(texture, origin) = &named.texture else { return Ok(None) };
            let (path, settings) = origin.as_deref().map_or((path, settings), |(path, settings)| (path, settings));
            let place = match named.name.as_str() {
                "" => format!("{}: texture {index}", path.display()),
                name => format!("{}: texture '{name}'", path.display()),
            };
            texture.check().map_err(|error| at(&place, error))?;
            let (recipe, is_strict) = (Recipe::of(texture, settings.paging()?), settings.strict == Some(true));
            Ok(Some(Order { texture, recipe, is_strict, place }))
        };
        let orders: Vec<Order> =
            textures.iter().enumerate().map(order).filter_map(Result::transpose).collect::<Result<_>>()?;

        // An image goes by the first texture that shows it, and only then by one that it roughens.
        let mut names: HashMap<&ImageSource, String> = HashMap::new();
        for order in &orders {
            for (udim, source) in order.sources() {
                names.entry(source).or_insert_with(|| image_name(source, udim, &order.place));
            }
        }
        for Order { texture, place, .. } in &orders {
            for (udim, (source, _)) in texture.images.iter().filter_map(|it| Some((it.0, texture.roughening_of(it.0)?)))
            {
                names.entry(source).or_insert_with(|| image_name(source, udim, &format!("{place}, its normal map")));
            }
        }
        let inspected: Vec<_> =
            names.par_iter().map(|(&source, name)| (source, Image::inspect(source, name))).collect();
        let (mut images, mut faults) = (HashMap::new(), Faults::default());
        for (source, image) in inspected {
            match image {
                Ok(image) => _ = images.insert(source, image),
                Err(error) => _ = faults.0.insert(source.clone(), error),
            }
        }
        let orders = Self { orders, images };
        orders.refuse_if_strict(&mut faults)?;
        Ok((orders, faults))
    }

    fn refuse_if_strict(&self, faults: &mut Faults) -> Result<()> {
        let strict = self.orders.iter().filter(|order| order.is_strict);
        let own = strict.clone().flat_map(|order| order.sources().map(|(_, source)| source));
        own.chain(strict.flat_map(Order::normal_maps)).find_map(|source| faults.0.remove(source)).map_or(Ok(()), Err)
    }

    /// For each of a texture's images, if it could be inspected.
    fn jobs_of(&self, order: &Order<'a>) -> impl Iterator<Item = Option<ImageJob<'_>>> {
        order.texture.images.iter().map(|(udim, source)| {
            let bumps = order.texture.roughening_of(*udim).and_then(|(normals, roughening)| {
                let (normal_scale, roughness) = (roughening.normal_scale, roughening.roughness);
                Some(Bumps { normals: self.images.get(normals)?, normal_scale, roughness })
            });
            let ((mix, sources), mut others) = (Mix::of(order.texture, *udim, source), [None; 4]);
            for (other, source) in others.iter_mut().zip(&sources[1..]) {
                *other = Some(self.images.get(source)?);
            }
            Some(ImageJob { image: self.images.get(source)?, others, mix, recipe: order.recipe, bumps })
        })
    }
}

impl<'a> Order<'a> {
    /// The images that the channels of each tile are taken from.
    fn sources(&self) -> impl Iterator<Item = (Option<u32>, &'a ImageSource)> + use<'a> {
        let texture = self.texture;
        let of_tile = move |(udim, own): &'a (_, _)| Mix::of(texture, *udim, own).1.into_iter().map(|it| (*udim, it));
        texture.images.iter().flat_map(of_tile)
    }

    fn normal_maps(&self) -> impl Iterator<Item = &'a ImageSource> + use<'a> {
        let texture = self.texture;
        texture.images.iter().filter_map(|(udim, _)| Some(texture.roughening_of(*udim)?.0))
    }
}

pub struct ImageBatch<'a> {
    orders: &'a Orders<'a>,
    cache: &'a Cache,
    room: u64,
    /// Largest first. Equal images are baked once.
    jobs: Vec<ImageJob<'a>>,
    pages: HashMap<Key, StoredImage>,
    faults: Faults,
    /// For each job whose image could not be decoded, the one of its equal images that `faults` has.
    failed: HashMap<Key, &'a ImageSource>,
}

impl<'a> ImageBatch<'a> {
    /// Takes from the cache what it has, and checks that each of the others fits in memory.
    pub fn new(orders: &'a Orders<'a>, faults: Faults, cache: &'a Cache, plan: MemoryPlan) -> Result<Self> {
        let mut seen = HashSet::new();
        let all = orders.orders.iter().flat_map(|order| orders.jobs_of(order)).flatten();
        let distinct: Vec<ImageJob> = all.filter(|job| seen.insert(job.key())).collect();
        let cached = |job: &ImageJob| Some((job.key(), cache.get_image(job.key(), job.layout())?));
        let pages: HashMap<Key, StoredImage> = distinct.par_iter().filter_map(cached).collect();
        let mut jobs: Vec<ImageJob> = distinct.into_iter().filter(|job| !pages.contains_key(&job.key())).collect();
        jobs.sort_by_key(|job| Reverse(job.working_bytes()));
        if let Some(largest) = jobs.first() {
            plan.check_room_for_image(largest.working_bytes()).map_err(|error| at(&largest.image.name, error))?;
        }
        Ok(Self { orders, cache, room: plan.room_for_images(), jobs, pages, faults, failed: HashMap::new() })
    }

    /// Of the images that are still to be baked.
    pub fn texels(&self) -> u64 {
        self.jobs.iter().map(ImageJob::texels).sum()
    }

    /// Bakes as many at a time as the memory allows, and returns how many. `progress` is told the texels that are done.
    pub fn run(&mut self, progress: &(dyn Fn(u64) + Sync)) -> Result<usize> {
        let (cache, done, mut count) = (self.cache, AtomicU64::new(0), 0);
        let run = |(index, job): (usize, &ImageJob<'a>)| {
            let counted = AtomicU64::new(0);
            let advance = |share: f32| {
                let now = (f64::from(share) * job.texels() as f64) as u64;
                let more = now.saturating_sub(counted.fetch_max(now, Relaxed));
                progress(done.fetch_add(more, Relaxed) + more);
            };
            job.run(cache, &advance).inspect(|_| advance(1.0)).map(|outcome| (index, outcome))
        };
        while !self.jobs.is_empty() {
            let mut room = self.room;
            let fits = |job: &mut ImageJob| room.checked_sub(job.working_bytes()).map(|left| room = left).is_some();
            let wave: Vec<ImageJob> = self.jobs.extract_if(.., fits).collect();
            for (index, outcome) in wave.iter().enumerate().par_bridge().map(run).collect::<Result<Vec<_>>>()? {
                let job = wave[index];
                count += usize::from(outcome.was_baked);
                match outcome.pages {
                    Some(pages) => _ = self.pages.insert(job.key(), pages),
                    None => _ = self.failed.insert(job.key(), &job.image.source),
                }
                self.faults.0.extend(outcome.faults.into_iter().map(|(image, error)| (image.source.clone(), error)));
            }
            self.orders.refuse_if_strict(&mut self.faults)?;
        }
        Ok(count)
    }

    /// For each texture that was ordered, what could be baked of it. `warnings` gain the rest, in the textures' order.
    pub fn finish(mut self, warnings: &mut Vec<String>) -> Result<Vec<Option<BakedTexture>>> {
        let mut textures = Vec::new();
        for order in &self.orders.orders {
            let mut tiles = Vec::new();
            for ((udim, source), job) in order.texture.images.iter().zip(self.orders.jobs_of(order)) {
                let key = job.map(|job| job.key());
                if let Some(pages) = key.and_then(|key| self.pages.get(&key)) {
                    tiles.push((*udim, pages.clone()));
                    continue;
                }
                let suspects = key.map_or(Mix::of(order.texture, *udim, source).1, |key| vec![self.failed[&key]]);
                for error in suspects.into_iter().filter_map(|source| self.faults.0.remove(source)) {
                    match udim {
                        _ if order.is_strict => return Err(error),
                        Some(_) => warnings.push(format!("{error}; the tile is left out")),
                        None => warnings.push(format!("{error}; the maps that use it are left out")),
                    }
                }
            }
            textures.push((!tiles.is_empty()).then(|| BakedTexture::of_stored(order.texture.usage, tiles)));
        }
        let normal_maps = self.orders.orders.iter().flat_map(Order::normal_maps);
        let errors = normal_maps.filter_map(|source| self.faults.0.remove(source));
        warnings.extend(errors.map(|error| format!("{error}; its bumps are not folded into roughness")));
        Ok(textures)
    }
}

impl<M> Model<M, TextureTicket> {
    /// Exchanges its tickets for what [`ImageBatch::finish`] gave.
    pub(super) fn with_baked_textures(self, baked: Vec<Option<BakedTexture>>) -> Model<M, BakedTexture> {
        let mut baked = baked.into_iter();
        self.convert_textures(|_, ticket| match ticket {
            TextureTicket::FromPack(texture) => Some(texture),
            TextureTicket::FromSource(..) => baked.next().flatten(),
        })
    }
}
