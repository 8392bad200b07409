//! Baked meshes and images on disk, each in a file named by a hash of what it was baked from.
//!
//! Any number of processes may share the folder. Each has a *lease*: a folder with a file that it keeps locked, a
//! list of the entries that it uses, and its unfinished files. Eviction spares what a locked lease lists, and removes
//! leases whose process is gone. So no file has to stay open, however many meshes a scene has.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use positioned_io::WriteAt;
use rayon::prelude::*;
use tempfile::{NamedTempFile, TempDir};

use crate::bake::{ImageSink, PageSink};
use crate::pack::{BakedMesh, MeshTables, Store, StoredImage, StoredLayout};
use crate::{Error, PackSource, Result};

/// The entries of one kind have a folder, and an ending.
#[derive(Clone, Copy)]
struct Kind {
    folder: &'static str,
    ending: &'static str,
}

const MESH: Kind = Kind { folder: "meshes", ending: "mesh" };
/// Its entry is its pages, as in a pack.
const IMAGE: Kind = Kind { folder: "images", ending: "image" };

/// A mesh's entry is its pages, its tables, and then the tables' length and checksum.
type Trailer = [u32; 2];

pub type Key = blake3::Hash;

pub struct Cache {
    root: PathBuf,
    /// If not, they lie in the lease's own folder.
    keeps_entries: bool,
    lease: Arc<Lease>,
}

struct Lease {
    claims: File,
    _lock: File,
    /// After its files, so that they are closed before it is removed.
    folder: TempDir,
    /// The whole cache, if it is a temporary one.
    _root: Option<TempDir>,
}

struct Entry {
    path: PathBuf,
    _lease: Arc<Lease>,
}

impl PackSource for Entry {
    fn length(&self) -> io::Result<u64> {
        Ok(fs::metadata(&self.path)?.len())
    }

    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        File::open(&self.path)?.read_into(offset, buffer)
    }
}

/// Held shared while a lease is made or changed, and alone during eviction.
fn gate(root: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(root.join("lock"))
}

/// Eviction goes by this time. A cache that another user filled is still worth reading.
fn mark_as_used(entry: &Store) {
    let _ = File::options().append(true).open(&entry.path).and_then(|file| file.set_modified(SystemTime::now()));
}

fn stored_image(store: Store, layout: StoredLayout) -> StoredImage {
    StoredImage { layout, store, offset: 0, name: "image".into() }
}

impl Cache {
    /// Without `keeps_entries`, only temporary files go there.
    pub fn open(root: &Path, keeps_entries: bool) -> io::Result<Self> {
        Self::new(root.to_owned(), keeps_entries, None)
    }

    /// One that is removed with its last entry.
    pub fn temporary() -> io::Result<Self> {
        let root = TempDir::with_prefix("grainwork-")?;
        Self::new(root.path().to_owned(), false, Some(root))
    }

    fn new(root: PathBuf, keeps_entries: bool, owned_root: Option<TempDir>) -> io::Result<Self> {
        let root = std::path::absolute(root)?;
        ["leases", MESH.folder, IMAGE.folder].iter().try_for_each(|folder| fs::create_dir_all(root.join(folder)))?;
        let gate = gate(&root)?;
        gate.lock_shared()?;
        let folder = TempDir::with_prefix_in("", root.join("leases"))?;
        let lock = File::create(folder.path().join("lock"))?;
        lock.lock()?;
        let claims = File::options().append(true).create(true).open(folder.path().join("claims"))?;
        Ok(Self { root, keeps_entries, lease: Arc::new(Lease { claims, _lock: lock, folder, _root: owned_root }) })
    }

    pub fn scratch_folder(&self) -> &Path {
        self.lease.folder.path()
    }

    /// The entry, if it is there and undamaged.
    pub fn get(&self, key: Key) -> Option<BakedMesh> {
        let store = self.claim(key, MESH).ok()?;
        let place = &String::new;
        let end = store.length().ok()?.checked_sub(size_of::<Trailer>() as u64)?;
        let [length, checksum]: Trailer =
            bytemuck::pod_read_unaligned(&store.read(end, size_of::<Trailer>() as u64, place).ok()?);
        let tables = store.read_checked(end.checked_sub(length.into())?, length.into(), checksum, place).ok()?;
        mark_as_used(&store);
        let mesh = BakedMesh::new(MeshTables::from_bytes(&tables).ok()?, store, 0, 0);
        // This costs less than reading the source did, and a damaged entry is then simply baked again.
        (0..mesh.page_count()).into_par_iter().all(|page| mesh.stored_page(page).is_ok()).then_some(mesh)
    }

    /// Adds the mesh whose pages `write` gives to a sink. Two processes that both do so write the same bytes.
    pub fn put(&self, key: Key, write: impl FnOnce(&mut PageSink) -> Result<MeshTables>) -> Result<BakedMesh> {
        let io_error = |cause| Error::Io { path: self.root.clone(), cause };
        let store = self.claim(key, MESH).map_err(io_error)?;
        let draft = self.draft().map_err(io_error)?;
        let mut output = BufWriter::with_capacity(1 << 18, draft.as_file());
        let tables = write(&mut |page| output.write_all(page).map_err(io_error))?;
        let bytes = tables.to_bytes();
        let trailer: Trailer = [bytes.len() as u32, crc32fast::hash(&bytes)];
        output
            .write_all(&[&bytes, bytemuck::bytes_of(&trailer)].concat())
            .and_then(|()| output.flush())
            .map_err(io_error)?;
        drop(output);
        draft.persist(&store.path).map_err(|failure| io_error(failure.error))?;
        Ok(BakedMesh::new(tables, store, 0, 0))
    }

    /// The entry, if it is there and undamaged.
    pub fn get_image(&self, key: Key, layout: StoredLayout) -> Option<StoredImage> {
        let image = stored_image(self.claim(key, IMAGE).ok()?, layout);
        let is_whole = image.store.length().ok()? == layout.stored_bytes()
            && layout.tile.pages_from(0).par_bridge().all(|page| image.page(page).is_ok());
        is_whole.then_some(image).inspect(|image| mark_as_used(&image.store))
    }

    /// Adds the image whose pages `write` gives to a sink. The outer error is the cache's, and the inner one `write`'s.
    pub fn put_image(
        &self,
        key: Key,
        layout: StoredLayout,
        write: impl FnOnce(&mut ImageSink) -> Result<()>,
    ) -> Result<Result<StoredImage>> {
        let io_error = |cause| Error::Io { path: self.root.clone(), cause };
        let store = self.claim(key, IMAGE).map_err(io_error)?;
        let (mut draft, mut has_failed) = (self.draft().map_err(io_error)?, false);
        let written = write(&mut |offset, pages| {
            draft.as_file_mut().write_all_at(offset, pages).map_err(io_error).inspect_err(|_| has_failed = true)
        });
        if let Err(error) = written {
            return if has_failed { Err(error) } else { Ok(Err(error)) };
        }
        draft.persist(&store.path).map_err(|failure| io_error(failure.error))?;
        Ok(Ok(stored_image(store, layout)))
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().make_in(self.scratch_folder(), |path| File::create_new(path))
    }

    fn claim(&self, key: Key, kind: Kind) -> io::Result<Store> {
        let gate = gate(&self.root)?;
        gate.lock_shared()?;
        (&self.lease.claims).write_all(format!("{key}\n").as_bytes())?;
        let folder = if self.keeps_entries { &self.root.join(kind.folder) } else { self.scratch_folder() };
        let path = folder.join(key.to_string()).with_extension(kind.ending);
        Ok(Store::new(&path, Entry { path: path.clone(), _lease: self.lease.clone() }))
    }

    /// Removes the entries that were used longest ago, until the rest take at most `limit` bytes or are in use.
    pub fn evict(&self, limit: u64) -> io::Result<()> {
        let gate = gate(&self.root)?;
        gate.lock()?;
        let mut claimed = HashSet::new();
        for lease in self.root.join("leases").read_dir()? {
            let lease = lease?.path();
            let is_free = |lock: File| lock.try_lock().is_ok();
            if File::open(lease.join("lock")).map_or_else(|cause| cause.kind() == io::ErrorKind::NotFound, is_free) {
                // Its process may be removing it too.
                let _ = fs::remove_dir_all(lease);
            } else {
                claimed.extend(fs::read_to_string(lease.join("claims"))?.lines().map(std::ffi::OsString::from));
            }
        }

        let mut entries = Vec::new();
        for kind in [MESH, IMAGE] {
            for entry in self.root.join(kind.folder).read_dir()? {
                let path = entry?.path();
                if path.extension().is_some_and(|ending| ending == kind.ending) {
                    let metadata = fs::metadata(&path)?;
                    entries.push((metadata.modified()?, metadata.len(), path));
                }
            }
        }
        entries.sort();
        let mut total: u64 = entries.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in entries {
            if total > limit && !path.file_stem().is_some_and(|key| claimed.contains(key)) {
                fs::remove_file(path)?;
                total -= bytes;
            }
        }
        Ok(())
    }
}
