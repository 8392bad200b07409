//! The ground: runtime textures, the landscapes and imprints that draw into them, and which pages a change outdates.

mod boxes;
mod coats;
mod imprints;
mod landscapes;

use bytemuck::Zeroable;
use glam::{DVec2, UVec2, Vec2, Vec3Swizzles};

use self::boxes::Region;
use super::handles::Generations;
use super::{MaterialId, RuntimeTextureId, Scene, split_position};
use crate::gpu::Buffer;
use crate::graph::{Graph, PersistentBuffers, Table};
use crate::shaders::{self, GroundMapRecord, LandscapeRecord, LayerMean, NO_INDEX, RuntimeRecord, WORLD_CELL_SIZE};
use crate::{
    Error, Landscape, MAX_LANDSCAPE_LAYERS, MAX_RUNTIME_TEXTURES, MaskSource, Material, Result, RuntimeContent,
    RuntimeTexture, TextureName,
};

const _: () = assert!(MAX_RUNTIME_TEXTURES == shaders::MOST_RUNTIME_TEXTURES as usize);
const _: () = assert!(MAX_LANDSCAPE_LAYERS == shaders::MOST_GROUND_LAYERS as usize);

const MEAN_BYTES: usize = size_of::<LayerMean>() * MAX_LANDSCAPE_LAYERS * MAX_RUNTIME_TEXTURES;

/// The ground as passes bind it.
#[derive(Clone, Copy)]
pub struct GroundBuffers {
    pub landscapes: Buffer,
    /// For a pass to fill.
    pub layer_means: Buffer,
    pub imprints: Buffer,
    pub imprint_tree: Buffer,
    pub imprint_nodes: Buffer,
    pub imprint_triangles: Buffer,
    pub has_imprints: bool,
    pub has_landscapes: bool,
    /// The place of the only landscape, or `NO_INDEX`.
    pub only_landscape: u32,
}

pub struct Ground {
    pub landscapes: landscapes::Landscapes,
    pub imprints: imprints::Imprints,
    coats: coats::Coats,
    /// By their places.
    textures: [Option<RuntimeTexture>; MAX_RUNTIME_TEXTURES],
    generations: Generations,
    records: Table<LandscapeRecord>,
    /// Whether those have to be made anew.
    are_unlisted: bool,
    buffers: PersistentBuffers,
}

impl Ground {
    pub fn new() -> Self {
        Self {
            landscapes: landscapes::Landscapes::new(),
            imprints: imprints::Imprints::new(),
            coats: coats::Coats::default(),
            textures: [None; _],
            generations: Generations::new("runtime texture"),
            records: Table::new("landscapes"),
            are_unlisted: false,
            buffers: PersistentBuffers::default(),
        }
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Result<GroundBuffers> {
        if std::mem::take(&mut self.are_unlisted) {
            let mut records = [LandscapeRecord::zeroed(); MAX_RUNTIME_TEXTURES];
            for (place, entry) in self.landscapes.all() {
                records[place] = entry.record(1 << place | self.places_of(&entry.landscape.draws_into));
            }
            self.records.set_all(records.into_iter());
        }
        if std::mem::take(&mut self.imprints.are_unlisted) {
            self.imprints.list(|names| places_where(&self.textures, |texture| names.contains(&texture.name)));
        }
        let places = Vec::from_iter(self.landscapes.all().map(|(place, _)| place as u32));
        Ok(GroundBuffers {
            landscapes: self.records.upload(graph)?,
            layer_means: self.buffers.get(graph, "layer means", MEAN_BYTES as u64)?,
            imprints: self.imprints.records.upload(graph)?,
            imprint_tree: self.imprints.tree.upload(graph)?,
            imprint_nodes: self.imprints.nodes.upload(graph)?,
            imprint_triangles: self.imprints.triangles.upload(graph)?,
            has_imprints: self.imprints.are_any(),
            has_landscapes: !places.is_empty(),
            only_landscape: if let [place] = places[..] { place } else { NO_INDEX },
        })
    }

    pub fn submitted(&mut self) {
        self.records.submitted();
        self.imprints.records.submitted();
        self.imprints.tree.submitted();
        self.imprints.nodes.submitted();
        self.imprints.triangles.submitted();
    }

    fn free_place(&self) -> Result<usize> {
        self.textures.iter().position(Option::is_none).ok_or_else(|| {
            Error::LimitExceeded(format!(
                "a scene holds at most {MAX_RUNTIME_TEXTURES} runtime textures, with one for each landscape"
            ))
        })
    }

    fn places_of(&self, names: &[TextureName]) -> u32 {
        places_where(&self.textures, |texture| names.contains(&texture.name))
    }
}

/// A bit for each.
fn places_where(textures: &[Option<RuntimeTexture>], holds: impl Fn(&RuntimeTexture) -> bool) -> u32 {
    (0..).zip(textures).map(|(place, texture)| u32::from(texture.as_ref().is_some_and(&holds)) << place).sum()
}

fn planes_of(content: RuntimeContent) -> u32 {
    match content {
        RuntimeContent::Color => 1 << shaders::PLANE_COLOR,
        RuntimeContent::YCoCg => 1 << shaders::PLANE_LUMA | 1 << shaders::PLANE_CHROMA,
        RuntimeContent::Surface => 1 << shaders::PLANE_COLOR | 1 << shaders::PLANE_NORMAL | 1 << shaders::PLANE_GLOSS,
        RuntimeContent::Height => 1 << shaders::PLANE_HEIGHT,
        RuntimeContent::Mask => 1 << shaders::PLANE_MASK,
    }
}

impl Scene {
    pub fn add_runtime_texture(&mut self, texture: &RuntimeTexture) -> Result<RuntimeTextureId> {
        texture.check()?;
        let place = self.ground.free_place()?;
        self.fill_place(place, texture, None)?;
        Ok(RuntimeTextureId(self.ground.generations.issue(place as u32)))
    }

    pub fn has_runtime_texture(&self, id: RuntimeTextureId) -> bool {
        self.ground.generations.index_of(id.0).is_ok()
    }

    pub fn remove_runtime_texture(&mut self, id: RuntimeTextureId) -> Result<()> {
        let place = self.ground.generations.index_of(id.0)?;
        self.ground.generations.retire(place);
        self.empty_place(place as usize);
        Ok(())
    }

    pub fn invalidate_runtime_textures(&mut self, name: Option<TextureName>, [one, other]: Region) -> Result<()> {
        if one.is_nan() || other.is_nan() {
            return Err(Error::InvalidArgument(format!("a region's corners must be numbers, not {one} and {other}")));
        }
        let places = places_where(&self.ground.textures, |texture| name.is_none_or(|name| name == texture.name));
        self.invalidate(places, [one.min(other), one.max(other)]);
        Ok(())
    }

    /// Changes a material with all that follows it, or after a failure none of that.
    pub fn set_material(&mut self, id: MaterialId, material: &Material) -> Result<()> {
        let (old, mut changed) = (self.materials.get(id)?.clone(), Vec::new());
        self.materials.set(id, material)?;
        if let Err(error) = self.ground.coats.follow(&mut self.materials, &mut changed) {
            self.materials.set(id, &old)?;
            self.ground.coats.follow(&mut self.materials, &mut changed)?;
            return Err(Error::InvalidArgument(format!("in a landscape or an imprint: {error}")));
        }
        if changed.is_empty() {
            return Ok(());
        }
        let landscapes =
            self.ground.landscapes.all().filter(|(_, entry)| entry.coats.iter().any(|it| changed.contains(it)));
        for place in Vec::from_iter(landscapes.map(|(place, _)| place)) {
            self.redraw_landscape(place, [DVec2::ZERO, DVec2::ONE]);
        }
        self.ground
            .imprints
            .with_coats(&changed)
            .into_iter()
            .for_each(|(names, regions)| self.redraw(&names, &regions));
        Ok(())
    }

    /// `owner` is the landscape whose own it is, with that one's shape.
    fn fill_place(
        &mut self,
        place: usize,
        texture: &RuntimeTexture,
        owner: Option<(&Landscape, GroundMapRecord)>,
    ) -> Result<()> {
        let ((cell, offset), rate) = (split_position(texture.corner.extend(0.0)), texture.texel().recip());
        let (in_cell, [low, high]) =
            ((rate * f64::from(WORLD_CELL_SIZE) * 2f64.powi(32)).round() as u64, texture.heights);
        let displacement = owner.and_then(|(landscape, _)| landscape.displacement);
        let record = RuntimeRecord {
            cell: cell.xy(),
            offset: offset.xy(),
            size: texture.size.as_vec2(),
            rate: rate as f32,
            name: texture.name.code(),
            cell_rate: UVec2::new(in_cell as u32, (in_cell >> 32) as u32),
            page_shift: texture.paging.size.ilog2(),
            border: texture.paging.border,
            planes: planes_of(texture.content) | u32::from(displacement.is_some()) << shaders::PLANE_RELIEF,
            heights: Vec2::new(owner.map_or(low, |(landscape, _)| landscape.origin.y as f32), high - low),
            relief: displacement.map_or(Vec2::ZERO, |it| Vec2::new(-it.middle, 1.0) * it.magnitude),
            shape: owner.map_or(Zeroable::zeroed(), |(_, shape)| shape),
            ..Zeroable::zeroed()
        };
        self.planner.streamer().textures.add_runtime(place, texture, record)?;
        self.ground.textures[place] = Some(*texture);
        self.note_other_places(place);
        Ok(())
    }

    fn empty_place(&mut self, place: usize) {
        self.planner.streamer().textures.remove_runtime(place);
        self.note_other_places(place);
        self.ground.textures[place] = None;
    }

    /// For a texture that comes or goes.
    fn note_other_places(&mut self, place: usize) {
        (self.ground.are_unlisted, self.ground.imprints.are_unlisted) = (true, true);
        let texture = self.ground.textures[place].expect("it is there");
        self.invalidate(1 << place, [texture.corner, texture.corner + texture.size]);
    }

    fn redraw(&mut self, names: &[TextureName], regions: &[Region]) {
        let places = self.ground.places_of(names);
        regions.iter().for_each(|&region| self.invalidate(places, region));
    }

    /// Outdates the pages of the textures with a bit in `places`, of those that read them, and the shadows of what they move.
    fn invalidate(&mut self, mut places: u32, mut region: Region) {
        for place in (0..MAX_RUNTIME_TEXTURES).filter(move |place| places >> place & 1 == 1) {
            let Some(mask) = self.ground.textures[place].filter(|it| it.content == RuntimeContent::Mask) else {
                continue;
            };
            for (reader, entry) in self.ground.landscapes.all() {
                let mut rules = entry.landscape.layers.iter().flat_map(|layer| &layer.masks);
                let [low, high] = entry.region();
                if rules.any(|rule| rule.source == MaskSource::Runtime(mask.name))
                    && low.cmple(region[1]).all()
                    && high.cmpge(region[0]).all()
                {
                    // A block of the mask changes as a whole.
                    places |= 1 << reader | self.ground.places_of(&entry.landscape.draws_into);
                    region = [region[0] - 5.0 * mask.texel(), region[1] + 5.0 * mask.texel()];
                }
            }
        }
        self.planner.streamer().textures.invalidate(places, region);
        (0..MAX_RUNTIME_TEXTURES)
            .filter(|place| places >> place & 1 == 1)
            .for_each(|place| self.disturb_relief(place, region));
        self.materials.has_other_cutouts |= places != 0 && self.materials.tally.has_shadow_from_ground();
    }
}
