//! The scene's landscapes: each is a generated mesh with one instance, maps, coats and a runtime texture.

use bytemuck::Zeroable;
use glam::{DAffine3, DVec2, UVec2, Vec3, Vec3Swizzles};

use super::boxes::Region;
use super::coats::Style;
use crate::gpu::Device;
use crate::landscape::{GroundMap, HeightTree, places, range_of};
use crate::scene::handles::Generations;
use crate::scene::{InstanceId, LandscapeId, MaterialId, MeshId, Scene, TextureId};
use crate::shaders::{
    BIN_GENTLE, BIN_STEEP, COAT_BLENDS_BY_HEIGHT, ChangedBox, CoatRecord, GroundMapRecord, LandscapeRecord,
};
use crate::{Error, Instance, Landscape, LandscapeLayer, LayerBlend, MAX_RUNTIME_TEXTURES, Map, Raster, Result};

/// A map, and its texture with the place of that in the tile table.
struct HeldMap {
    map: GroundMap,
    id: TextureId,
    tile: u32,
    record: GroundMapRecord,
}

pub struct Entry {
    pub landscape: Landscape,
    pub coats: Vec<u32>,
    tree: HeightTree,
    maps: [Option<HeldMap>; GroundMap::COUNT],
    slots: Vec<MaterialId>,
    body: Option<(MeshId, InstanceId)>,
}

/// Each has the place of its runtime texture.
pub struct Landscapes {
    entries: [Option<Box<Entry>>; MAX_RUNTIME_TEXTURES],
    generations: Generations,
}

impl Entry {
    pub fn region(&self) -> Region {
        [self.landscape.origin.xz(), self.landscape.origin.xz() + self.landscape.size]
    }

    /// `into` has a bit for each runtime texture into which it draws.
    pub fn record(&self, into: u32) -> LandscapeRecord {
        let weights = [1, 2].map(|map| self.maps[map].as_ref().map_or(Zeroable::zeroed(), |held| held.record));
        let mut record = LandscapeRecord { into, layer_count: self.coats.len() as u32, weights, ..Zeroable::zeroed() };
        for ((record, layer), &material) in record.layers.iter_mut().zip(&self.landscape.layers).zip(&self.coats) {
            let flags = u32::from(layer.blend == LayerBlend::Height) * COAT_BLENDS_BY_HEIGHT;
            *record = CoatRecord { material, flags, opacity: 1.0, mask_value: layer.mask_value };
        }
        record
    }
}

impl Landscapes {
    pub fn new() -> Self {
        Self { entries: Default::default(), generations: Generations::new("landscape") }
    }

    pub fn get(&self, id: LandscapeId) -> Result<&Landscape> {
        Ok(&self.entries[self.generations.index_of(id.0)? as usize].as_ref().expect("its handle is live").landscape)
    }

    pub fn all(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.entries.iter().enumerate().filter_map(|(place, entry)| Some((place, entry.as_deref()?)))
    }

    /// The one that this instance shows.
    pub fn owner_of(&self, instance: InstanceId) -> Option<LandscapeId> {
        let (place, _) = self.all().find(|(_, entry)| entry.body.is_some_and(|(_, own)| own == instance))?;
        self.generations.handle_of(place as u32).map(LandscapeId)
    }
}

/// Writes a part into a map, and returns its first and its last column and row there.
fn paste<T: Copy>(map: &mut Raster<T>, corner: UVec2, part: &Raster<T>) -> Result<[UVec2; 2]> {
    let (size, own) = (map.size(), part.size());
    if corner.saturating_add(own).cmpgt(size).any() {
        let cause =
            format!("{} x {} values from {corner} on do not fit a map of {} x {}", own.x, own.y, size.x, size.y);
        return Err(Error::InvalidArgument(cause));
    }
    places(UVec2::ZERO, own - 1).for_each(|step| map.set(corner + step, part.get(step)));
    Ok([corner, corner + own - 1])
}

/// From 0 to 1 over a map: all that is blended from these columns and rows, or takes its slope from them.
fn reach_of([first, last]: [UVec2; 2], size: UVec2) -> [DVec2; 2] {
    let steps = (size - 1).max(UVec2::ONE).as_dvec2();
    [(first.as_dvec2() - 2.0) / steps, (last.as_dvec2() + 2.0) / steps].map(|it| it.clamp(DVec2::ZERO, DVec2::ONE))
}

impl Scene {
    pub fn add_landscape(&mut self, device: &Device, landscape: &Landscape) -> Result<LandscapeId> {
        landscape.check()?;
        let (place, tree) = (self.ground.free_place()?, HeightTree::new(landscape)?);
        let (coats, maps, slots, body) = Default::default();
        let mut entry = Entry { landscape: landscape.clone(), coats, tree, maps, slots, body };
        if let Err(error) = self.build_landscape(device, place, &mut entry) {
            return self.take_apart(entry).and(Err(error));
        }
        self.ground.landscapes.entries[place] = Some(Box::new(entry));
        self.redraw_landscape(place, [DVec2::ZERO, DVec2::ONE]);
        Ok(LandscapeId(self.ground.landscapes.generations.issue(place as u32)))
    }

    pub fn remove_landscape(&mut self, id: LandscapeId) -> Result<()> {
        let place = self.ground.landscapes.generations.index_of(id.0)?;
        self.redraw_landscape(place as usize, [DVec2::ZERO, DVec2::ONE]);
        self.ground.landscapes.generations.retire(place);
        self.empty_place(place as usize);
        let entry = self.ground.landscapes.entries[place as usize].take().expect("its handle is live");
        self.take_apart(*entry)
    }

    pub fn set_landscape_layers(&mut self, device: &Device, id: LandscapeId, layers: &[LandscapeLayer]) -> Result<()> {
        self.edit_landscape(id, |scene, entry| {
            let landscape = Landscape { layers: layers.to_vec(), ..entry.landscape.clone() };
            landscape.check()?;
            let (mut coats, mut maps) = (Vec::new(), [None, None]);
            let result = scene.take_coats(&landscape, &mut coats).and_then(|()| {
                (1..)
                    .zip(&mut maps)
                    .try_for_each(|(index, map)| scene.hold_map(device, &landscape, index).map(|new| *map = new))
            });
            if result.is_ok() {
                entry.landscape = landscape;
                std::mem::swap(&mut entry.coats, &mut coats);
                entry.maps[1..].swap_with_slice(&mut maps);
            }
            scene.give_back(coats, maps).and(result).map(|()| [DVec2::ZERO, DVec2::ONE])
        })
    }

    pub fn set_landscape_heights(&mut self, id: LandscapeId, corner: UVec2, heights: &Raster<f32>) -> Result<()> {
        self.edit_landscape(id, |scene, entry| {
            let (range, mut landscape) = (range_of(heights)?, entry.landscape.clone());
            let span = paste(&mut landscape.heights, corner, heights)?;
            match entry.body.filter(|_| entry.tree.has_room_for(range)) {
                Some((mesh, instance)) => {
                    let (edit, index) = (entry.tree.edit(&landscape.heights, span), scene.meshes.index_of(mesh)?);
                    scene.meshes.refit(index, edit.nodes.into_iter());
                    scene.planner.streamer().geometry.refresh(index, edit.pages.keys().copied());
                    edit.pages.into_values().try_for_each(|corners| scene.disturb_shadows(instance, corners))?;
                }
                None => {
                    let tree = HeightTree::new(&landscape)?;
                    let old = entry.body.replace(scene.add_body(&tree, &landscape, &entry.slots)?);
                    entry.tree = tree;
                    scene.remove_body(old)?;
                }
            }
            let reach = reach_of(span, landscape.heights.size());
            entry.landscape = landscape;
            scene.refresh_map(entry, 0, reach).map(|_| reach)
        })
    }

    pub fn set_landscape_weights(
        &mut self,
        device: &Device,
        id: LandscapeId,
        layer: usize,
        corner: UVec2,
        part: &Raster<u8>,
    ) -> Result<()> {
        self.edit_landscape(id, |scene, entry| {
            let mut weights = entry.landscape.weights_of(layer)?;
            let (mut reach, map) = (reach_of(paste(&mut weights, corner, part)?, weights.size()), 1 + (layer - 1) / 8);
            let old = entry.landscape.layers[layer].weights.replace(weights);
            if !scene.refresh_map(entry, map, reach)? {
                let new = scene
                    .hold_map(device, &entry.landscape, map)
                    .inspect_err(|_| entry.landscape.layers[layer].weights = old)?;
                let old = std::mem::replace(&mut entry.maps[map], new);
                // The other layers' weights are resampled at other points now.
                reach = if old.is_some() { [DVec2::ZERO, DVec2::ONE] } else { reach };
                scene.give_back(Vec::new(), [old])?;
            }
            Ok(reach)
        })
    }

    /// Marks the shadows of a displaced landscape between two corners, since its relief has changed there.
    pub(super) fn disturb_relief(&mut self, place: usize, region: Region) {
        let entry =
            self.ground.landscapes.entries[place].as_ref().filter(|entry| entry.landscape.displacement.is_some());
        let Some((entry, (_, instance))) = entry.and_then(|entry| entry.body.map(|body| (entry, body))) else { return };
        let head = &entry.tree.mesh.tables().head;
        let on_grid = |point: DVec2, y: i32| {
            let point = ((point - (entry.landscape.origin + head.grid_origin).xz()) / head.grid_step).as_vec2();
            Vec3::new(point.x, y as f32, point.y).clamp(head.grid_min.as_vec3(), head.grid_max.as_vec3())
        };
        let [low, high] =
            entry.tree.heights_within(region.map(|point| (point - entry.landscape.origin.xz()) / entry.landscape.size));
        let corners = [on_grid(region[0], low), on_grid(region[1], high)];
        self.disturb_shadows(instance, corners).expect("its instance lives as long as it does");
    }

    fn disturb_shadows(&mut self, instance: InstanceId, [low, high]: [Vec3; 2]) -> Result<()> {
        self.instances.disturb(instance, ChangedBox { center: (low + high) / 2.0, reach: (high - low) / 2.0 })
    }

    /// `edit` returns the part that it has changed, from 0 to 1.
    fn edit_landscape(
        &mut self,
        id: LandscapeId,
        edit: impl FnOnce(&mut Self, &mut Entry) -> Result<[DVec2; 2]>,
    ) -> Result<()> {
        let place = self.ground.landscapes.generations.index_of(id.0)? as usize;
        let mut entry = self.ground.landscapes.entries[place].take().expect("its handle is live");
        let part = edit(self, &mut entry);
        self.ground.landscapes.entries[place] = Some(entry);
        part.map(|part| self.redraw_landscape(place, part))
    }

    pub(super) fn redraw_landscape(&mut self, place: usize, part: [DVec2; 2]) {
        let landscape = &self.ground.landscapes.entries[place].as_ref().expect("it is there").landscape;
        let places = 1 << place | self.ground.places_of(&landscape.draws_into);
        let region = part.map(|corner| landscape.origin.xz() + corner * landscape.size);
        self.ground.are_unlisted = true;
        self.invalidate(places, region);
    }

    fn build_landscape(&mut self, device: &Device, place: usize, entry: &mut Entry) -> Result<()> {
        self.take_coats(&entry.landscape, &mut entry.coats)?;
        for (index, map) in entry.maps.iter_mut().enumerate() {
            *map = self.hold_map(device, &entry.landscape, index)?;
        }
        for bin in [BIN_GENTLE, BIN_STEEP] {
            entry.slots.push(self.materials.add_for_landscape(place as u32, bin, entry.landscape.displacement)?);
        }
        entry.body = Some(self.add_body(&entry.tree, &entry.landscape, &entry.slots)?);
        let shape = entry.maps[0].as_ref().expect("every landscape has a shape").record;
        self.fill_place(place, &entry.landscape.runtime_texture(), Some((&entry.landscape, shape)))
    }

    fn take_apart(&mut self, Entry { coats, maps, slots, body, .. }: Entry) -> Result<()> {
        self.remove_body(body)?;
        slots.into_iter().try_for_each(|slot| self.materials.remove(slot))?;
        self.give_back(coats, maps)
    }

    fn add_body(
        &mut self,
        tree: &HeightTree,
        landscape: &Landscape,
        slots: &[MaterialId],
    ) -> Result<(MeshId, InstanceId)> {
        let mesh = self.add_mesh(&tree.mesh, false, slots)?;
        let instance = Instance::new(mesh, DAffine3::from_translation(landscape.origin));
        match self.instances.add(&instance, &mut self.meshes, &mut self.materials) {
            Ok(instance) => Ok((mesh, instance)),
            Err(error) => self.meshes.remove(mesh, &mut self.materials, self.planner.streamer()).and(Err(error)),
        }
    }

    fn remove_body(&mut self, body: Option<(MeshId, InstanceId)>) -> Result<()> {
        let Some((mesh, instance)) = body else { return Ok(()) };
        self.instances.remove(instance, &mut self.meshes, &mut self.materials)?;
        self.meshes.remove(mesh, &mut self.materials, self.planner.streamer())
    }

    /// After a failure, `coats` has those that were taken.
    fn take_coats(&mut self, landscape: &Landscape, coats: &mut Vec<u32>) -> Result<()> {
        landscape.layers.iter().try_for_each(
            |&LandscapeLayer { material: source, size, ref masks, blend_width, .. }| {
                let style = Style {
                    source,
                    size: Some(size),
                    masks: masks.clone(),
                    blend_width,
                    variation: landscape.variation,
                };
                self.ground.coats.take(style, &mut self.materials).map(|coat| coats.push(coat))
            },
        )
    }

    fn give_back(&mut self, coats: Vec<u32>, maps: impl IntoIterator<Item = Option<HeldMap>>) -> Result<()> {
        coats.into_iter().try_for_each(|coat| self.ground.coats.give_back(coat, &mut self.materials))?;
        maps.into_iter().flatten().try_for_each(|held| self.materials.textures.remove(self.planner.streamer(), held.id))
    }

    fn hold_map(&mut self, device: &Device, landscape: &Landscape, index: usize) -> Result<Option<HeldMap>> {
        let Some(map) = GroundMap::new(landscape, index) else { return Ok(None) };
        let id = self.materials.textures.add(device, self.planner.streamer(), &map.texture, false)?;
        let (own, last) = (self.materials.textures.record(&Map::new(id))?, (map.size() - 1).as_dvec2());
        let record = GroundMapRecord { tile: own.tile, rate: (last / landscape.size).as_vec2(), last: last.as_vec2() };
        Ok(Some(HeldMap { map, id, tile: own.first_tile, record }))
    }

    /// Returns false if the map has to be made anew.
    fn refresh_map(&mut self, entry: &Entry, index: usize, part: [DVec2; 2]) -> Result<bool> {
        let edited = entry.maps[index]
            .as_ref()
            .and_then(|held| Some((held.tile, held.map.edit(&entry.landscape, index, part)?)));
        edited.map_or(Ok(false), |(tile, pages)| self.planner.streamer().textures.refresh(tile, &pages).map(|()| true))
    }
}
