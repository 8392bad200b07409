//! All meshes of one input on their way through the cache and the baker.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::cache::{Cache, Key};
use super::job::Job;
use super::memory::MemoryPlan;
use crate::scratch::{MeshColumns, Scratch};
use crate::{BakeSettings, BakedMesh, Error, ImprintShape, Model, Result, Topology};

/// What stands for a mesh until all are baked.
pub enum Ticket {
    /// With the pack's file, for messages.
    FromPack(BakedMesh, String),
    /// With the mesh's file and name, for messages.
    FromSource(Key, String),
}

pub struct Batch<'a> {
    cache: &'a Cache,
    pub scratch: Scratch,
    plan: MemoryPlan,
    /// Equal meshes are baked once.
    jobs: HashMap<Key, Job>,
    results: HashMap<Key, Result<BakedMesh>>,
}

impl<'a> Batch<'a> {
    pub fn new(cache: &'a Cache, plan: MemoryPlan) -> Self {
        let scratch = Scratch::new(cache.scratch_folder().to_owned(), plan.allowance);
        Self { cache, scratch, plan, jobs: HashMap::new(), results: HashMap::new() }
    }

    /// Takes over the meshes of the file at `path`. Those that the cache has are let go of at once.
    pub fn add<T>(
        &mut self,
        path: &Path,
        model: Model<MeshColumns<'static>, T>,
        settings: &BakeSettings,
    ) -> Result<Model<Ticket, T>> {
        let mut scales = vec![0f64; model.meshes.len()];
        for instance in &model.instances {
            let lengths = [0, 1, 2].map(|axis| instance.transform.matrix3.col(axis).length());
            scales[instance.mesh] = lengths.into_iter().fold(scales[instance.mesh], f64::max);
        }
        let place = |(index, name): (usize, &String)| match name.as_str() {
            "" => format!("{}: mesh {index}", path.display()),
            name => format!("{}: mesh '{name}'", path.display()),
        };
        let places: Vec<String> = model.meshes.iter().map(|part| &part.name).enumerate().map(place).collect();
        let mut details = scales.into_iter().zip(places);
        model.convert(|mesh| {
            let (scale, place) = details.next().expect("there is one for each mesh");
            let job = Job::new(mesh, settings, scale * settings.unit_scale.unwrap_or(1.0))?;
            let key = job.key;
            if let (Entry::Vacant(result), Entry::Vacant(waiting)) = (self.results.entry(key), self.jobs.entry(key)) {
                if let Some(mesh) = self.cache.get(key) {
                    result.insert(Ok(mesh));
                } else {
                    self.plan.check_room(job.triangles, job.resident_bytes()).map_err(|error| at(&place, error))?;
                    waiting.insert(job);
                }
            }
            Ok(Ticket::FromSource(key, place))
        })
    }

    /// Of the meshes that are still to be baked.
    pub fn triangles(&self) -> u64 {
        self.jobs.values().map(|job| job.triangles).sum()
    }

    /// Bakes what the cache lacks, largest first and as many at a time as the memory allows. Returns how many.
    /// `progress` is told the triangles that are done.
    pub fn run(&mut self, progress: &(dyn Fn(u64) + Sync)) -> usize {
        let mut jobs: Vec<Job> = self.jobs.drain().map(|(_, job)| job).collect();
        jobs.sort_by_key(|job| job.triangles);
        let (count, done) = (jobs.len(), AtomicU64::new(0));
        let run = |job: Job| {
            let (key, triangles, counted) = (job.key, job.triangles, AtomicU64::new(0));
            let advance = |share: f32| {
                let now = (f64::from(share) * triangles as f64) as u64;
                let more = now.saturating_sub(counted.fetch_max(now, Relaxed));
                progress(done.fetch_add(more, Relaxed) + more);
            };
            let result = job.run(self.cache, &self.scratch, &advance);
            advance(1.0);
            (key, result)
        };
        while !jobs.is_empty() {
            let mut room = Some(self.plan.room_for_meshes());
            let fits = |job: &&Job| {
                room = room.and_then(|room| room.checked_sub(job.resident_bytes()));
                room.is_some()
            };
            let wave = jobs.split_off(jobs.len() - jobs.iter().rev().take_while(fits).count());
            self.results.par_extend(wave.into_iter().rev().par_bridge().map(run));
        }
        count
    }

    /// Gives `model` its baked meshes. One that has nothing to draw is left out with its instances and imprints,
    /// unless all are so.
    pub fn finish<T>(mut self, mut model: Model<Ticket, T>) -> Result<Model<BakedMesh, T>> {
        let has_drawable = self.results.values().any(Result::is_ok)
            || model.meshes.iter().any(|part| matches!(part.mesh, Ticket::FromPack(..)));
        let torn = seam_warnings(&model);
        model.warnings.extend(torn);
        let (mut new_indices, mut next) = (Vec::new(), 0..);
        for part in &model.meshes {
            let mut is_kept = true;
            if let Ticket::FromSource(key, place) = &part.mesh {
                match &self.results[key] {
                    Ok(mesh) => {
                        model.warnings.extend(dropped_warning(mesh).map(|warning| format!("{place}: {warning}")))
                    }
                    Err(Error::InvalidArgument(cause)) if has_drawable => {
                        model.warnings.push(format!("{place} is left out: {cause}"));
                        is_kept = false;
                    }
                    Err(_) => {
                        return Err(at(place, self.results.remove(key).and_then(Result::err).expect("it failed")));
                    }
                }
            }
            new_indices.push(if is_kept { next.next() } else { None });
        }
        let mut kept = new_indices.iter().map(Option::is_some);
        model.meshes.retain(|_| kept.next() == Some(true));
        model.retain_instances(|instance| new_indices[instance.mesh].map(|index| instance.mesh = index).is_some());
        // An index that is out of range stays so, for a later check to refuse.
        model.imprints.retain_mut(|imprint| match &mut imprint.shape {
            ImprintShape::Mesh(mesh, _) if *mesh < new_indices.len() => {
                new_indices[*mesh].map(|index| *mesh = index).is_some()
            }
            _ => true,
        });
        model.convert(|ticket| match ticket {
            Ticket::FromPack(mesh, _) => Ok(mesh),
            Ticket::FromSource(key, _) => Ok(self.results[&key].as_ref().expect("failures were left out").clone()),
        })
    }
}

/// Says where an error happened, if it does not name a file itself.
pub fn at(place: &str, error: Error) -> Error {
    match error {
        Error::InvalidArgument(cause) => Error::InvalidArgument(format!("{place}: {cause}")),
        Error::LimitExceeded(cause) => Error::LimitExceeded(format!("{place}: {cause}")),
        other => other,
    }
}

fn dropped_warning(mesh: &BakedMesh) -> Option<String> {
    let dropped = Some(mesh.dropped()).filter(|dropped| !dropped.is_empty())?;
    let mut warning = format!("dropped {}", dropped.describe(mesh.topology()));
    if dropped.zero_area >= (mesh.source_triangle_count() / 20).max(100) {
        warning += &format!(
            ". Positions snap to a grid with steps of {:.2e}; if that took their area, set a finer precision, or \
             split the mesh or remove its outliers so that one fits",
            mesh.position_step()
        );
    }
    Some(warning)
}

/// One for each pack that has a mesh with open seams under a material that moves vertices.
fn seam_warnings<T>(model: &Model<Ticket, T>) -> Vec<String> {
    let deforms = |index: usize| model.materials[index].material.deforms();
    if !(0..model.materials.len()).any(deforms) {
        return Vec::new();
    }
    let mut files = BTreeSet::new();
    for instance in &model.instances {
        let Ticket::FromPack(mesh, file) = &model.meshes[instance.mesh].mesh else { continue };
        let is_open = mesh.topology() == Topology::Triangles && !mesh.closes_seams();
        if is_open && !files.contains(&file) && model.materials_of(instance).into_iter().any(deforms) {
            files.insert(file);
        }
    }
    let cause = "a material with a displacement or an offset may tear its seams open; bake it with --closes-seams";
    files.into_iter().map(|file| format!("{file}: {cause}")).collect()
}
