//! Writes a pack.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::contents::{Contents, EnvironmentEntry, Header, InstanceEntry, MAGIC, MeshEntry};
use super::file::HEADER_BYTES;
use super::landscape_file::LandscapeEntry;
use super::texture_file::TextureEntry;
use super::{FORMAT_VERSION, Pack};
use crate::replace::replace_file;
use crate::{Environment, Error, Result};

impl Pack {
    /// Writes the pack to a file. If that fails or is interrupted, what was there before is untouched.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.check_for_writing()?;
        let path = path.as_ref();
        replace_file(path, |file| self.write(file, path))
    }

    /// Writes the bytes of a pack file. `name` stands for `output` in messages.
    pub fn write(&self, output: impl Write, name: impl AsRef<Path>) -> Result<()> {
        self.check_for_writing()?;
        let model = &self.model;
        let tables: Vec<Vec<u8>> = model.meshes.iter().map(|part| part.mesh.tables().to_bytes()).collect();
        let instances: Vec<InstanceEntry> = model.instances.iter().map(InstanceEntry::from).collect();
        let instances: &[u8] = bytemuck::cast_slice(&instances);
        let meshes = model.meshes.iter().zip(&tables).map(|(part, tables)| MeshEntry {
            name: part.name.clone(),
            materials: part.materials.clone(),
            page_bytes: part.mesh.stored_bytes(),
            table_bytes: tables.len() as u64,
            table_checksum: crc32fast::hash(tables),
        });
        let panorama = model.environment.as_ref().map(Environment::to_bytes);
        let describe = |bytes: &[u8]| EnvironmentEntry { bytes: bytes.len() as u64, checksum: crc32fast::hash(bytes) };
        let mut maps = Vec::new();
        let contents = Contents {
            meshes: meshes.collect(),
            textures: model.textures.iter().map(TextureEntry::new).collect(),
            environment: panorama.as_deref().map(describe),
            instance_count: model.instances.len() as u32,
            instance_checksum: crc32fast::hash(instances),
            materials: model.materials.clone(),
            material_lists: model.material_lists.clone(),
            armatures: model.armatures.clone(),
            actors: model.actors.clone(),
            paint: model.paint.clone(),
            lightmaps: model.lightmaps.clone(),
            decals: model.decals.clone(),
            decal_kinds: model.decal_kinds.clone(),
            landscapes: model.landscapes.iter().map(|named| LandscapeEntry::new(named, &mut maps)).collect(),
            runtime_textures: model.runtime_textures.clone(),
            imprints: model.imprints.clone(),
            cameras: model.cameras.clone(),
            lights: model.lights.clone(),
            settings: model.settings.clone(),
            bounds: self.bounds,
        };
        let mesh_bytes: u64 = contents.meshes.iter().map(|mesh| mesh.page_bytes + mesh.table_bytes).sum();
        let texture_bytes: u64 = model.textures.iter().map(|named| named.texture.disk_bytes()).sum();
        let panorama = panorama.unwrap_or_default();
        let mut encoded = Vec::new();
        ciborium::into_writer(&contents, &mut encoded).expect("plain data can be written to memory");
        let mut header = Header {
            magic: MAGIC,
            version: FORMAT_VERSION,
            contents_checksum: crc32fast::hash(&encoded),
            file_bytes: HEADER_BYTES
                + mesh_bytes
                + texture_bytes
                + (maps.len() + panorama.len() + instances.len() + encoded.len()) as u64,
            contents_bytes: encoded.len() as u32,
            checksum: 0,
        };
        header.checksum = header.right_checksum();

        let io_error = |cause: io::Error| Error::Io { path: name.as_ref().to_owned(), cause };
        let mut output = BufWriter::with_capacity(1 << 20, output);
        let mut put = |bytes: &[u8]| output.write_all(bytes).map_err(io_error);
        put(bytemuck::bytes_of(&header))?;
        for (part, tables) in model.meshes.iter().zip(&tables) {
            (0..part.mesh.page_count()).try_for_each(|page| put(&part.mesh.stored_page(page)?))?;
            put(tables)?;
        }
        model.textures.iter().try_for_each(|named| named.texture.write_pages(&mut put))?;
        put(&maps)?;
        put(&panorama)?;
        put(instances)?;
        put(&encoded)?;
        output.flush().map_err(io_error)
    }

    fn check_for_writing(&self) -> Result<()> {
        self.model
            .landscapes
            .iter()
            .try_for_each(|named| crate::landscape::range_of(&named.landscape.heights).map(drop))?;
        let checked = match self.model.textures.iter().find(|named| !named.texture.is_stored()) {
            Some(named) => {
                Err(format!("its texture '{}' is generated as it is drawn, so it has no pages to store", named.name))
            }
            None => self.check(),
        };
        checked.map_err(|cause| Error::InvalidArgument(format!("the pack cannot be written: {cause}")))
    }
}
