//! Opens a `.grain` file. It reads and checks everything but the pages, which wait until they are wanted.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::contents::{Contents, EnvironmentEntry, Header, InstanceEntry, MAGIC, MeshEntry};
use super::landscape_file::LandscapeEntry;
use super::source::{DAMAGED, Store};
use super::{BakedMesh, BakedTexture, Checked, MeshTables, PackSource};
use crate::{Bounds, Environment, Error, MAX_RUNTIME_TEXTURES, Model, ModelInstance, ModelMesh, Result};

/// The version of the pack format that is written, and the newest that is read.
pub const FORMAT_VERSION: u32 = 1;

pub(super) const HEADER_BYTES: u64 = size_of::<Header>() as u64;

/// A whole model or scene, baked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pack {
    /// Its meshes, textures, materials, instances, armatures, paint, decals, ground, cameras, lights, panorama and
    /// settings.
    pub model: Model<BakedMesh, BakedTexture>,
    /// The box in world space around the vertices that triangles use, and around its landscapes.
    pub bounds: Bounds,
}

impl Pack {
    /// Opens a pack file. It stays open for as long as any of its meshes or textures lives, in a renderer too.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        // Opening a pipe would wait for a writer.
        let file = fs::metadata(path).and_then(|metadata| match metadata.is_file() {
            true => File::open(path),
            false => Err(io::Error::new(io::ErrorKind::InvalidInput, "this is not a regular file")),
        });
        Self::read(path, file.map_err(|cause| Error::Io { path: path.to_owned(), cause })?)
    }

    /// Opens a pack from any source. `name` stands for it in messages.
    pub fn read(name: impl Into<PathBuf>, source: impl PackSource + 'static) -> Result<Self> {
        let store = Store::new(name, source);
        let header = read_header(&store)?;
        let in_contents = |cause: String| store.fault("contents", cause);
        let contents_bytes = u64::from(header.contents_bytes);
        let end = header.file_bytes.saturating_sub(contents_bytes);
        let bytes =
            store.read_checked(end, contents_bytes.min(header.file_bytes), header.contents_checksum, &|| {
                "contents".into()
            })?;
        let contents: Contents = ciborium::from_reader(&bytes[..]).map_err(|cause| in_contents(cause.to_string()))?;

        let instance_bytes = u64::from(contents.instance_count) * size_of::<InstanceEntry>() as u64;
        let mesh_bytes = contents.meshes.iter().flat_map(|mesh| [mesh.page_bytes, mesh.table_bytes]);
        let texture_bytes = contents.textures.iter().enumerate().map(|(index, texture)| {
            texture.checked_bytes().map_err(|error| in_contents(format!("texture {index}: {error}")))
        });
        let other_bytes = [HEADER_BYTES, contents.environment.map_or(0, |entry| entry.bytes), instance_bytes];
        let parts = mesh_bytes.chain(texture_bytes.collect::<Result<Vec<u64>>>()?).chain(other_bytes);
        let parts = parts.chain(contents.landscapes.iter().map(LandscapeEntry::stored_bytes));
        if parts.map(u128::from).sum::<u128>() != end.into() {
            return Err(in_contents("the parts that they list do not fill the file".into()));
        }
        if contents.landscapes.len() > MAX_RUNTIME_TEXTURES {
            return Err(in_contents(format!("there are more landscapes than the limit of {MAX_RUNTIME_TEXTURES}")));
        }
        let Contents { meshes, textures, landscapes, environment, instance_checksum, bounds, .. } = contents;
        let mut offset = HEADER_BYTES;
        let read_mesh = |(index, entry): (usize, MeshEntry)| {
            let mesh = BakedMesh::open(&store, offset, &entry, index)?;
            offset += entry.page_bytes + entry.table_bytes;
            Ok(ModelMesh { name: entry.name, mesh, materials: entry.materials })
        };
        let meshes = meshes.into_iter().enumerate().map(read_mesh).collect::<Result<_>>()?;
        let textures =
            textures.into_iter().enumerate().map(|(index, entry)| entry.open(&store, &mut offset, index)).collect();
        let landscapes =
            landscapes.into_iter().enumerate().map(|(index, entry)| entry.open(&store, &mut offset, index));
        let landscapes = landscapes.collect::<Result<_>>()?;
        let environment = environment.map(|entry| read_environment(&store, offset, entry)).transpose()?;
        let bytes =
            store.read_checked(end - instance_bytes, instance_bytes, instance_checksum, &|| "instances".into())?;
        let entries = bytes.chunks(size_of::<InstanceEntry>()).map(bytemuck::pod_read_unaligned::<InstanceEntry>);
        let instances = entries
            .map(ModelInstance::try_from)
            .collect::<Checked<_>>()
            .map_err(|cause| store.fault("instances", cause))?;

        let model = Model {
            meshes,
            materials: contents.materials,
            material_lists: contents.material_lists,
            textures,
            instances,
            armatures: contents.armatures,
            actors: contents.actors,
            paint: contents.paint,
            lightmaps: contents.lightmaps,
            decals: contents.decals,
            decal_kinds: contents.decal_kinds,
            landscapes,
            runtime_textures: contents.runtime_textures,
            imprints: contents.imprints,
            cameras: contents.cameras,
            lights: contents.lights,
            settings: contents.settings,
            environment,
            ..Model::default()
        };
        let pack = Self { model, bounds };
        pack.check().map_err(in_contents)?;
        Ok(pack)
    }
}

impl BakedMesh {
    /// The mesh whose pages start at `offset`, and are followed by its tables.
    fn open(store: &Store, offset: u64, entry: &MeshEntry, index: usize) -> Result<Self> {
        let place = || format!("tables of mesh {index}");
        let bytes = store.read_checked(offset + entry.page_bytes, entry.table_bytes, entry.table_checksum, &place)?;
        let tables = MeshTables::from_bytes(&bytes).map_err(|cause| store.fault(place(), cause))?;
        let mesh = Self::new(tables, store.clone(), offset, index);
        if mesh.stored_bytes() == entry.page_bytes {
            Ok(mesh)
        } else {
            Err(store.fault(place(), "the pages that they list do not fill their place"))
        }
    }
}

fn read_environment(store: &Store, offset: u64, entry: EnvironmentEntry) -> Result<Environment> {
    let bytes = store.read_checked(offset, entry.bytes, entry.checksum, &|| "panorama".into())?;
    Environment::from_bytes(&bytes).map_err(|cause| store.fault("panorama", cause))
}

fn read_header(store: &Store) -> Result<Header> {
    let length = store.length()?;
    let bytes = store.read(0, length.min(HEADER_BYTES), &|| "header".into())?;
    let refuse = |cause: String| Err(store.fault("header", cause));
    if length == 0 {
        return refuse("the file is empty".into());
    }
    if !bytes.iter().zip(MAGIC).all(|(&byte, wanted)| byte == wanted) {
        return refuse("this is not a Grainwork pack, or its first bytes are damaged".into());
    }
    let Ok(header) = bytemuck::try_pod_read_unaligned::<Header>(&bytes) else {
        return refuse(format!("the pack is cut off after {length} bytes"));
    };
    match header {
        Header { version, .. } if version > FORMAT_VERSION => refuse(format!(
            "the pack has format version {version}, and this Grainwork reads up to {FORMAT_VERSION}; \
             it comes from a newer version, or is damaged"
        )),
        _ if header.checksum != header.right_checksum() => refuse(DAMAGED.into()),
        Header { file_bytes, .. } if length < file_bytes => {
            refuse(format!("the pack is cut off: it has {length} of its {file_bytes} bytes"))
        }
        Header { file_bytes, .. } if length > file_bytes => {
            refuse(format!("the pack is damaged: {} bytes follow its end", length - file_bytes))
        }
        _ => Ok(header),
    }
}
