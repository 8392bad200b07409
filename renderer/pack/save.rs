//! Writes a pack, and puts it in place only once it is whole.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::contents::{Contents, EnvironmentEntry, Header, InstanceEntry, MAGIC, MeshEntry};
use super::file::HEADER_BYTES;
use super::texture_file::TextureEntry;
use super::{FORMAT_VERSION, Pack};
use crate::{Environment, Error, Result};

const DRAFT_ENDING: &str = ".partial";

impl Pack {
    /// Writes the pack to a file. If that fails or is interrupted, what was there before is untouched.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.check_for_writing()?;
        let path = path.as_ref();
        let io_error = |cause| Error::Io { path: path.to_owned(), cause };
        // A link is followed, and a pipe or a device is written into, never replaced.
        let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(io_error)?;
        if fs::metadata(&destination).is_ok_and(|metadata| !metadata.is_file()) {
            return self.write(File::create(&destination).map_err(io_error)?, path);
        }

        static DRAFTS: AtomicU32 = AtomicU32::new(0);
        let mut prefix = OsString::from(".");
        prefix.extend([destination.file_name().unwrap_or_default(), ".".as_ref()]);
        remove_abandoned_drafts(&destination, prefix.as_encoded_bytes());
        prefix.push(format!("{}-{}{DRAFT_ENDING}", std::process::id(), DRAFTS.fetch_add(1, Relaxed)));
        let draft = destination.with_file_name(prefix);
        let file = File::create(&draft).map_err(io_error)?;
        // On a file system without locks, nobody can take this for abandoned either.
        let _ = file.try_lock();
        let written = self.write(&file, path);
        let placed =
            written.and_then(|()| file.sync_all().and_then(|()| fs::rename(&draft, destination)).map_err(io_error));
        placed.inspect_err(|_| drop(fs::remove_file(&draft)))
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
        let contents = Contents {
            meshes: meshes.collect(),
            textures: model.textures.iter().map(TextureEntry::new).collect(),
            environment: panorama.as_deref().map(describe),
            instance_count: model.instances.len() as u32,
            instance_checksum: crc32fast::hash(instances),
            materials: model.materials.clone(),
            cameras: model.cameras.clone(),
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
                + (panorama.len() + instances.len() + encoded.len()) as u64,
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
        put(&panorama)?;
        put(instances)?;
        put(&encoded)?;
        output.flush().map_err(io_error)
    }

    fn check_for_writing(&self) -> Result<()> {
        let checked = match self.model.textures.iter().find(|named| !named.texture.is_stored()) {
            Some(named) => {
                Err(format!("its texture '{}' is generated as it is drawn, so it has no pages to store", named.name))
            }
            None => self.check(),
        };
        checked.map_err(|cause| Error::InvalidArgument(format!("the pack cannot be written: {cause}")))
    }
}

/// A process that was killed leaves its draft, and no longer holds the lock on it.
fn remove_abandoned_drafts(destination: &Path, prefix: &[u8]) {
    for entry in destination.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten() {
        let name = entry.file_name().into_encoded_bytes();
        // An empty one may be too new to be locked.
        let is_abandoned = name.starts_with(prefix)
            && name.ends_with(DRAFT_ENDING.as_bytes())
            && entry.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok());
        if is_abandoned {
            let _ = fs::remove_file(entry.path());
        }
    }
}
