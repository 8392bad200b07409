//! Where a bake keeps what it is not working on: in memory while an allowance lasts, and on disk after that.
//!
//! Code that uses it runs the same steps wherever its data lies, so a memory limit never changes a result.

mod column;

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Pod;
use positioned_io::{RandomAccessFile, ReadAt, WriteAt};

use crate::{Error, Result};
pub use column::{Column, MeshColumns};

/// A file is deleted with its last parcel, so smaller ones give the disk back sooner.
const FILE_BYTES: u64 = 256 << 20;

pub struct Scratch {
    folder: Arc<Path>,
    /// What is left of the allowance, in bytes.
    room: Arc<AtomicU64>,
    /// The file that is being filled, and its length.
    newest: Mutex<Option<(Arc<ScratchFile>, u64)>>,
}

/// It has no name, so not even a killed process leaves it behind.
struct ScratchFile {
    file: RandomAccessFile,
    folder: Arc<Path>,
}

/// Values that were handed to a [`Scratch`].
pub struct Parcel<T> {
    place: Place<T>,
}

enum Place<T> {
    Memory { values: Box<[T]>, room: Arc<AtomicU64> },
    Disk { file: Arc<ScratchFile>, offset: u64, length: usize },
}

impl Scratch {
    /// Keeps up to `allowance` bytes in memory, and the rest in `folder`.
    pub fn new(folder: PathBuf, allowance: u64) -> Self {
        Self { folder: folder.into(), room: Arc::new(allowance.into()), newest: Mutex::default() }
    }

    pub fn in_memory() -> Self {
        Self::new(PathBuf::new(), u64::MAX)
    }

    pub fn keep<T: Pod>(&self, values: Vec<T>) -> Result<Parcel<T>> {
        let bytes: &[u8] = bytemuck::cast_slice(&values);
        if self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(bytes.len() as u64)).is_ok() {
            return Ok(Parcel { place: Place::Memory { values: values.into(), room: self.room.clone() } });
        }
        let (file, offset) = self.reserve(bytes.len() as u64).map_err(|cause| failure(&self.folder, cause))?;
        (&file.file).write_all_at(offset, bytes).map_err(|cause| failure(&self.folder, cause))?;
        Ok(Parcel { place: Place::Disk { file, offset, length: values.len() } })
    }

    fn reserve(&self, bytes: u64) -> std::io::Result<(Arc<ScratchFile>, u64)> {
        let mut newest = self.newest.lock().unwrap_or_else(PoisonError::into_inner);
        let (file, offset) = match newest.take() {
            Some((file, length)) if length < FILE_BYTES => (file, length),
            _ => {
                let file = RandomAccessFile::try_new(tempfile::tempfile_in(&self.folder)?)?;
                (Arc::new(ScratchFile { file, folder: self.folder.clone() }), 0)
            }
        };
        *newest = Some((file.clone(), offset + bytes));
        Ok((file, offset))
    }
}

fn failure(folder: &Path, cause: std::io::Error) -> Error {
    let cause = std::io::Error::new(cause.kind(), format!("the bake's temporary files failed: {cause}"));
    Error::Io { path: folder.to_owned(), cause }
}

impl<T: Pod> Parcel<T> {
    pub fn len(&self) -> usize {
        match &self.place {
            Place::Memory { values, .. } => values.len(),
            Place::Disk { length, .. } => *length,
        }
    }

    pub fn read(&self, range: Range<usize>) -> Result<Cow<'_, [T]>> {
        match &self.place {
            Place::Memory { values, .. } => Ok(values[range].into()),
            Place::Disk { .. } if range.is_empty() => Ok(Cow::default()),
            Place::Disk { file, offset, length } => {
                assert!(range.end <= *length);
                let mut values = bytemuck::zeroed_vec(range.len());
                let start = offset + (range.start * size_of::<T>()) as u64;
                let read = file.file.read_exact_at(start, bytemuck::cast_slice_mut(&mut values));
                read.map(|()| values.into()).map_err(|cause| failure(&file.folder, cause))
            }
        }
    }

    /// Values that are in memory are not copied, and no longer count against the allowance.
    pub fn into_vec(mut self) -> Result<Vec<T>> {
        let Place::Memory { values, room } = &mut self.place else { return Ok(self.read(0..self.len())?.into()) };
        room.fetch_add(size_of_val(&values[..]) as u64, Relaxed);
        Ok(std::mem::take(values).into())
    }

    fn in_memory(&self) -> Option<&[T]> {
        if let Place::Memory { values, .. } = &self.place { Some(values) } else { None }
    }
}

impl<T> Drop for Parcel<T> {
    fn drop(&mut self) {
        if let Place::Memory { values, room } = &self.place {
            room.fetch_add(size_of_val(&values[..]) as u64, Relaxed);
        }
    }
}
