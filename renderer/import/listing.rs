//! The names in a folder, in any letter case. One load reads each folder once, however many files it looks for there.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

type Listings = HashMap<PathBuf, Rc<Listing>>;

thread_local! {
    /// Those of the load that is under way. Every importer looks for files, so they are not handed down.
    static KNOWN: RefCell<Option<Listings>> = const { RefCell::new(None) };
}

/// Until it is dropped, this thread reads no folder twice.
pub(super) struct Memory {
    /// A thread that waits for workers may take up another load.
    interrupted: Option<Listings>,
}

impl Memory {
    pub fn begin() -> Self {
        Self { interrupted: KNOWN.replace(Some(Listings::new())) }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        KNOWN.set(self.interrupted.take());
    }
}

/// Each name in lower case and as it is. They are sorted, so that what is found does not depend on the file system.
pub(super) struct Listing(Vec<(String, OsString)>);

impl Listing {
    /// It is empty if the folder cannot be read.
    pub fn of(folder: &Path) -> Rc<Self> {
        let read = || {
            let names = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
            let mut names = Vec::from_iter(names.map(|name| (name.to_string_lossy().to_lowercase(), name)));
            names.sort();
            Rc::new(Self(names))
        };
        KNOWN.with_borrow_mut(|known| match known {
            Some(known) => known.entry(folder.to_owned()).or_insert_with(read).clone(),
            None => read(),
        })
    }

    /// `start` is in lower case.
    pub fn starting_with(&self, start: &str) -> impl Iterator<Item = &(String, OsString)> {
        let first = self.0.partition_point(|(name, _)| name.as_str() < start);
        self.0[first..].iter().take_while(move |(name, _)| name.starts_with(start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_load_reads_a_folder_once_and_the_next_load_reads_it_again() {
        let folder = tempfile::tempdir().unwrap();
        let add = |name: &str| std::fs::write(folder.path().join(name), "").unwrap();
        let walls = || Vec::from_iter(Listing::of(folder.path()).starting_with("wall").map(|(_, name)| name.clone()));
        ["Wall2.png", "floor.png", "wall1.png", "window.png"].into_iter().for_each(add);
        let outer = Memory::begin();
        assert_eq!(walls(), ["wall1.png", "Wall2.png"]);
        add("WALL3.png");
        let inner = Memory::begin();
        assert_eq!(walls().len(), 3);
        drop(inner);
        assert_eq!(walls().len(), 2);
        drop(outer);
        assert_eq!(walls().len(), 3);
    }
}
