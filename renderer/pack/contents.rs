//! A pack's header, its table of contents and its instances, as they lie in the file.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::DAffine3;
use serde::{Deserialize, Serialize};

use super::landscape_file::LandscapeEntry;
use super::texture_file::TextureEntry;
use crate::shaders::NO_INDEX;
use crate::{
    Actor, Armature, Bounds, Camera, Casting, Decal, DecalKind, Imprint, Light, Lightmap, ModelInstance, ModelMaterial,
    ModelPaint, RuntimeTexture, Settings,
};

/// As in PNG, the high first byte and the line end show a transfer that took the file for text.
pub const MAGIC: [u8; 8] = *b"\x89GRAIN\r\n";

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Header {
    /// These two keep their place in every version.
    pub magic: [u8; 8],
    pub version: u32,
    pub contents_checksum: u32,
    pub file_bytes: u64,
    /// The contents end the file.
    pub contents_bytes: u32,
    /// Of all that comes before it.
    pub checksum: u32,
}

impl Header {
    pub fn right_checksum(&self) -> u32 {
        crc32fast::hash(&bytemuck::bytes_of(self)[..std::mem::offset_of!(Self, checksum)])
    }
}

/// In CBOR, so that materials and settings can gain keys without a migration.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub meshes: Vec<MeshEntry>,
    #[serde(default)]
    pub textures: Vec<TextureEntry>,
    pub environment: Option<EnvironmentEntry>,
    pub instance_count: u32,
    pub instance_checksum: u32,
    pub materials: Vec<ModelMaterial>,
    pub material_lists: Vec<Vec<usize>>,
    pub armatures: Vec<Armature>,
    pub actors: Vec<Actor>,
    pub paint: Vec<ModelPaint>,
    #[serde(default)]
    pub lightmaps: BTreeMap<usize, Lightmap<usize>>,
    pub decals: Vec<Decal<usize>>,
    pub decal_kinds: Vec<DecalKind>,
    #[serde(default)]
    pub landscapes: Vec<LandscapeEntry>,
    #[serde(default)]
    pub runtime_textures: Vec<RuntimeTexture>,
    #[serde(default)]
    pub imprints: Vec<Imprint<usize, usize>>,
    pub cameras: Vec<Camera>,
    #[serde(default)]
    pub lights: Vec<Light>,
    #[serde(serialize_with = "without_defaults")]
    pub settings: Settings,
    pub bounds: Bounds,
}

/// So that an old pack gets the budgets that a later version has tuned.
fn without_defaults<S: serde::Serializer>(settings: &Settings, serializer: S) -> Result<S::Ok, S::Error> {
    let [own, defaults] = [settings, &Settings::default()].map(|it| {
        ciborium::Value::serialized(it).ok().and_then(|value| value.into_map().ok()).expect("settings are a map")
    });
    ciborium::Value::Map(own.into_iter().filter(|entry| !defaults.contains(entry)).collect()).serialize(serializer)
}

#[derive(Serialize, Deserialize)]
pub struct MeshEntry {
    pub name: String,
    pub materials: Vec<usize>,
    pub page_bytes: u64,
    pub table_bytes: u64,
    pub table_checksum: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct EnvironmentEntry {
    pub bytes: u64,
    pub checksum: u32,
}

const CASTINGS: [Casting; 3] = [Casting::On, Casting::Off, Casting::Only];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct InstanceEntry {
    /// The three axes, then the translation.
    transform: [f64; 12],
    mesh: u32,
    material: u32,
    material_list: u32,
    draw_distance: f32,
    /// An index into [`CASTINGS`].
    shadow: u32,
    receives_decals: u32,
}

impl From<&ModelInstance> for InstanceEntry {
    fn from(instance: &ModelInstance) -> Self {
        Self {
            transform: instance.transform.to_cols_array(),
            mesh: instance.mesh as u32,
            material: instance.material.map_or(NO_INDEX, |material| material as u32),
            material_list: instance.material_list.map_or(NO_INDEX, |list| list as u32),
            draw_distance: instance.draw_distance,
            shadow: CASTINGS.iter().position(|&known| known == instance.shadow).expect("all are listed") as u32,
            receives_decals: instance.receives_decals.into(),
        }
    }
}

impl TryFrom<InstanceEntry> for ModelInstance {
    type Error = String;

    fn try_from(entry: InstanceEntry) -> Result<Self, String> {
        let shadow = CASTINGS.get(entry.shadow as usize);
        Ok(Self {
            mesh: entry.mesh as usize,
            transform: DAffine3::from_cols_array(&entry.transform),
            material: (entry.material != NO_INDEX).then_some(entry.material as usize),
            material_list: (entry.material_list != NO_INDEX).then_some(entry.material_list as usize),
            draw_distance: entry.draw_distance,
            shadow: *shadow.ok_or_else(|| format!("{} is no way of casting a shadow", entry.shadow))?,
            receives_decals: entry.receives_decals != 0,
            origin: None,
        })
    }
}
