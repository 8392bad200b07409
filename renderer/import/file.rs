//! Finds files, and reads small ones whole.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::input::Input;
use crate::{Error, Result};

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
    let input = Input::open(path)?;
    Ok(input.read(0..input.len())?.into())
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
