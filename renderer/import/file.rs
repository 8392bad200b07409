//! Finds files, and reads and rewrites small ones whole.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::input::Input;
use super::listing::Listing;
use crate::replace::replace_file;
use crate::{Error, Result};

/// The most folders of a written path that are looked for beside a model.
const LONGEST_TAIL: usize = 16;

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

/// Puts new bytes in the place of a user's file, with the same permissions. A failure leaves it as it was.
pub(super) fn rewrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let io_error = |cause| Error::Io { path: path.to_owned(), cause };
    let permissions = fs::metadata(path).ok().map(|metadata| metadata.permissions());
    // Version control locks files so, and a rename would not heed it.
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io_error(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")));
    }
    replace_file(path, |mut file| {
        file.write_all(bytes).and_then(|()| permissions.map_or(Ok(()), |it| file.set_permissions(it))).map_err(io_error)
    })
}

/// The line break that a text uses.
pub(super) fn line_break(text: &[u8]) -> &'static str {
    if memchr::memmem::find(text, b"\r\n").is_some() { "\r\n" } else { "\n" }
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
/// If there is none, the path as it is written.
pub(super) fn find(folder: &Path, name: &str) -> PathBuf {
    let name = name.replace('\\', "/");
    let (parents, file_name) = split_file_name(&name);
    let found = likely_folders(folder, parents).find_map(|folder| entry(&folder, file_name, Path::is_file));
    found.unwrap_or_else(|| folder.join(&name))
}

/// The folder that `name` means, in any letter case. If there is none, the path as it is written.
pub(super) fn find_folder(folder: &Path, name: &str) -> PathBuf {
    let written = folder.join(name);
    let mut names = name.split('/').filter(|name| !name.is_empty());
    match written.is_dir() {
        true => written,
        false => {
            names.try_fold(folder.to_owned(), |folder, name| entry(&folder, name, Path::is_dir)).unwrap_or(written)
        }
    }
}

/// The file that `name` means, in any letter case but in no other folder. If there is none, where to write it.
pub(super) fn find_to_rewrite(folder: &Path, name: &str) -> PathBuf {
    let (parents, file_name) = split_file_name(name);
    let folder = find_folder(folder, parents);
    entry(&folder, file_name, Path::is_file).unwrap_or_else(|| folder.join(file_name))
}

/// The tiles of a UDIM set, by number, if the file's name has `<UDIM>` in it. They are looked for as by [`find`].
pub(super) fn find_tiles(folder: &Path, name: &str) -> BTreeMap<u32, PathBuf> {
    let name = name.replace('\\', "/");
    let (parents, pattern) = split_file_name(&name);
    let pattern = pattern.to_lowercase();
    let Some((before, after)) = pattern.split_once("<udim>") else { return BTreeMap::new() };
    let number_of = |name: &str| {
        let digits = name.strip_prefix(before)?.strip_suffix(after).filter(|digits| digits.len() == 4)?;
        digits.parse().ok().filter(|number| (1001..=1999).contains(number))
    };
    let tiles_in = |folder: PathBuf| {
        let tile = |(lowercase, name): &(String, _)| Some((number_of(lowercase)?, folder.join(name)));
        BTreeMap::from_iter(Listing::of(&folder).starting_with(before).filter_map(tile))
    };
    likely_folders(folder, parents).map(tiles_in).find(|tiles| !tiles.is_empty()).unwrap_or_default()
}

fn split_file_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// The folders that `written` may mean, best first: itself, then ever shorter tails of it, down to `folder` alone.
fn likely_folders(folder: &Path, written: &str) -> impl Iterator<Item = PathBuf> {
    let names: Vec<&str> = written.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    let descend = |start: &Path, names: &[&str]| {
        names.iter().try_fold(start.to_owned(), |folder, name| entry(&folder, name, Path::is_dir))
    };
    let start = if written.starts_with('/') { Path::new("/") } else { folder };
    let whole = Some(folder.join(written)).filter(|_| Path::new(written).is_absolute()).filter(|path| path.is_dir());
    let whole = whole.or_else(|| descend(start, &names));
    let tails = (0..=names.len().min(LONGEST_TAIL)).rev();
    whole.into_iter().chain(tails.filter_map(move |length| descend(folder, &names[names.len() - length..])))
}

/// The entry of this name and kind, in another letter case if need be.
fn entry(folder: &Path, name: &str, is_of_kind: fn(&Path) -> bool) -> Option<PathBuf> {
    Some(folder.join(name)).filter(|path| is_of_kind(path)).or_else(|| {
        let (name, listing) = (name.to_lowercase(), Listing::of(folder));
        let alike = listing.starting_with(&name).take_while(|(lowercase, _)| *lowercase == name);
        alike.map(|(_, other)| folder.join(other)).find(|path| is_of_kind(path))
    })
}

/// Sorted, so that what is found does not depend on the file system.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = Listing::of(folder).starting_with("").map(|(_, name)| folder.join(name)).collect();
    paths.sort();
    paths
}

pub(super) fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
