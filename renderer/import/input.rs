//! The bytes of a file, read by range and by many threads at once, so that it never has to be in memory whole.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use positioned_io::ReadAt;
use rayon::prelude::*;

use super::fault::Fault;
use super::file;
use crate::{Error, Result};

/// Reading a cached file costs mostly page faults and copying, and both spread over cores.
const BYTES_PER_READ: usize = 16 << 20;
/// How much is read at a time by what only searches or counts.
pub(super) const SCAN_BYTES: usize = 64 << 10;

pub(super) enum Input {
    Memory(Vec<u8>),
    /// Without a handle, each read opens the file anew.
    File {
        path: PathBuf,
        handle: Option<File>,
        length: usize,
    },
}

impl Input {
    /// Opens a regular file of at least one byte, and refuses what cannot be a model in any format.
    pub fn open(path: &Path) -> Result<Self> {
        const LFS_POINTER: &[u8] = b"version https://git-lfs";
        let length = file::check_is_regular(path)?.len();
        let length = usize::try_from(length).map_err(|_| too_large(length, path))?;
        let handle = File::open(path).map_err(|cause| Error::Io { path: path.to_owned(), cause })?;
        let input = Self::File { path: path.to_owned(), handle: Some(handle), length };
        let fault = if length == 0 {
            Fault::new("byte 0", "the file is empty")
        } else if *input.read_up_to(0, LFS_POINTER.len())? == *LFS_POINTER {
            Fault::on_line(0, "this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`")
        } else {
            return Ok(input);
        };
        Err(fault.in_file(path, &[]))
    }

    /// Gives up its file handle, of which a process has only so many. It can still be read.
    pub fn close(&mut self) {
        if let Self::File { handle, .. } = self {
            *handle = None;
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::File { length, .. } => *length,
        }
    }

    /// The bytes of a range that lies within it.
    pub fn read(&self, range: Range<usize>) -> Result<Cow<'_, [u8]>> {
        let (path, handle) = match self {
            Self::Memory(bytes) => return Ok(bytes[range].into()),
            Self::File { path, handle, .. } => (path, handle),
        };
        let read_piece = |(index, piece): (usize, &mut [u8])| {
            let offset = (range.start + index * BYTES_PER_READ) as u64;
            match handle {
                Some(handle) => handle.read_exact_at(offset, piece),
                None => File::open(path)?.read_exact_at(offset, piece),
            }
        };
        let mut bytes = bytemuck::try_zeroed_vec(range.len()).map_err(|()| too_large(range.len() as u64, path))?;
        let read = bytes.par_chunks_mut(BYTES_PER_READ).enumerate().try_for_each(read_piece);
        read.map(|()| bytes.into()).map_err(|cause| Error::Io { path: path.clone(), cause })
    }

    /// The `length` bytes from `start` on, or as many of them as there are.
    pub fn read_up_to(&self, start: usize, length: usize) -> Result<Cow<'_, [u8]>> {
        self.read(start.min(self.len())..start.saturating_add(length).min(self.len()))
    }
}

fn too_large(bytes: u64, path: &Path) -> Error {
    Error::OutOfMemory(format!("{bytes} bytes of {}", path.display()))
}
