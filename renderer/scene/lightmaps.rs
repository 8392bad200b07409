//! The lightmaps of instances. A scene without any has no tables for them.

use std::collections::HashMap;

use bytemuck::Zeroable;
use glam::{Affine2, Mat2};

use super::textures::Textures;
use crate::gpu::Buffer;
use crate::graph::{Graph, Table};
use crate::shaders::{LightmapRecord, MapRecord};
use crate::{Error, Lightmap, MAX_LIGHTMAPS, Map, Result, Wrap};

pub struct Lightmaps {
    /// These two go by instance.
    given: HashMap<u32, Lightmap>,
    records: Table<LightmapRecord>,
    maps: Table<MapRecord>,
}

#[derive(Clone, Copy)]
pub struct LightmapBuffers {
    pub lightmaps: Buffer,
    /// The lightmaps' own, which are not among those of the materials.
    pub maps: Buffer,
    /// No instance from this one on has a record.
    pub record_count: u32,
}

impl Lightmaps {
    pub fn new() -> Self {
        Self { given: HashMap::new(), records: Table::new("lightmap records"), maps: Table::new("lightmap maps") }
    }

    pub fn get(&self, instance: u32) -> Option<&Lightmap> {
        self.given.get(&instance)
    }

    pub fn set(&mut self, instance: u32, lightmap: &Lightmap, textures: &mut Textures) -> Result<()> {
        lightmap.check(textures.get(lightmap.texture)?)?;
        if self.given.len() == MAX_LIGHTMAPS as usize && self.get(instance).is_none() {
            return Err(Error::LimitExceeded(format!("at most {MAX_LIGHTMAPS} instances have a lightmap at once")));
        }
        let transform = Affine2::from_mat2_translation(Mat2::from_diagonal(lightmap.scale), lightmap.offset);
        let map = textures.record(&Map { transform, wrap: [Wrap::Clamp; 2], ..Map::new(lightmap.texture) })?;
        self.release(instance, textures);
        textures.count_use(lightmap.texture, 1);
        self.given.insert(instance, *lightmap);
        let record = LightmapRecord { link: self.maps.insert_one(map) + 1, intensity: lightmap.intensity };
        self.records.lengthen(instance + 1);
        *self.records.edit(instance) = record;
        Ok(())
    }

    pub fn clear(&mut self, instance: u32, textures: &mut Textures) {
        if self.release(instance, textures) && self.given.is_empty() {
            *self = Self::new();
        }
    }

    /// Returns whether it had one.
    fn release(&mut self, instance: u32, textures: &mut Textures) -> bool {
        let Some(old) = self.given.remove(&instance) else { return false };
        textures.count_use(old.texture, -1);
        let link = std::mem::replace(self.records.edit(instance), LightmapRecord::zeroed()).link;
        self.maps.remove(link - 1..link);
        true
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Result<Option<LightmapBuffers>> {
        if self.given.is_empty() {
            return Ok(None);
        }
        let (lightmaps, maps) = (self.records.upload(graph)?, self.maps.upload(graph)?);
        Ok(Some(LightmapBuffers { lightmaps, maps, record_count: self.records.end() }))
    }

    pub fn submitted(&mut self) {
        self.records.submitted();
        self.maps.submitted();
    }
}
