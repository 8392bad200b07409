//! Finds files and reads them whole, refusing what cannot be a model in any format.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::fault::Fault;
use crate::{Error, Result};

/// Reading a cached file costs mostly page faults and copying, and both spread over cores.
const BYTES_PER_READ: usize = 16 << 20;

/// The metadata of `path`, if that is a regular file.
pub(super) fn check_is_regular(path: &Path) -> Result<fs::Metadata> {
    let io_error = |cause| Error::Io { path: path.to_owned(), cause };
    let metadata = fs::metadata(path).map_err(io_error)?;
    if metadata.is_dir() {
        return Err(io_error(io::Error::new(io::ErrorKind::IsADirectory, "this is a directory, not a file")));
    }
    // A pipe or a device may never end.
    if !metadata.is_file() {
        return Err(io_error(io::Error::new(io::ErrorKind::InvalidInput, "this is not a regular file")));
    }
    Ok(metadata)
}

/// The bytes of the regular file at `path`. There is at least one.
pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let io_error = |cause| Error::Io { path: path.to_owned(), cause };
    let metadata = check_is_regular(path)?;
    let mut bytes = usize::try_from(metadata.len())
        .ok()
        .and_then(|length| bytemuck::try_zeroed_vec(length).ok())
        .ok_or_else(|| Error::OutOfMemory(format!("the {} bytes of {}", metadata.len(), path.display())))?;
    let read_piece = |(index, piece): (usize, &mut [u8])| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * BYTES_PER_READ) as u64))?;
        file.read_exact(piece)
    };
    bytes.par_chunks_mut(BYTES_PER_READ).enumerate().try_for_each(read_piece).map_err(io_error)?;

    let fault = if bytes.is_empty() {
        Fault::new("byte 0", "the file is empty")
    } else if bytes.starts_with(b"version https://git-lfs") {
        Fault::on_line(0, "this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`")
    } else {
        return Ok(bytes);
    };
    Err(fault.in_file(path, &bytes))
}

/// The folder that the paths inside the file at `path` start from.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// A path that is the same however the file is named.
pub(super) fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The file that an exporter meant by `name`, which may have its machine's slashes, folders and letter case.
pub(super) fn find(folder: &Path, name: &str) -> PathBuf {
    let written = folder.join(name.replace('\\', "/"));
    if written.exists() {
        return written;
    }
    let lookalike_in = |folder: &Path| {
        let name = written.file_name()?;
        let entries = Path::new(".").join(folder).read_dir().ok()?.flatten().map(|entry| entry.file_name());
        entries.filter(|entry| entry.eq_ignore_ascii_case(name)).min().map(|entry| folder.join(entry))
    };
    lookalike_in(folder_of(&written)).or_else(|| lookalike_in(folder)).unwrap_or(written)
}
