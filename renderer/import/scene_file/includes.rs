//! A scene file and the files that it includes, merged into one table.
//!
//! Offsets run on from one file to the next, so that any fault can be traced to its file.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use toml::de::DeValue;

use super::read_text;
use super::value::{self, Table, Value};
use crate::import::fault::{Fault, Parsed};
use crate::import::file;
use crate::{Error, ModelPlacement, Result};

/// The most files in one scene's includes, counting the scene.
const MAX_FILES: usize = 256;

/// How the values of one key in several files join.
enum Merge {
    Names,
    Lists,
    Whole,
    Not,
}

const KEYS: [(&str, Merge); 17] = [
    ("include", Merge::Not),
    ("models", Merge::Names),
    ("materials", Merge::Names),
    ("groups", Merge::Names),
    ("instances", Merge::Lists),
    ("decal_kinds", Merge::Names),
    ("decals", Merge::Lists),
    ("landscapes", Merge::Names),
    ("runtime_textures", Merge::Names),
    ("imprints", Merge::Lists),
    ("lights", Merge::Names),
    ("camera", Merge::Whole),
    ("sun", Merge::Names),
    ("sky", Merge::Names),
    ("render", Merge::Names),
    ("streaming", Merge::Names),
    ("bake", Merge::Names),
];

/// Owns the texts that [`Sources`] borrows while it grows.
pub(super) struct Texts(Vec<OnceCell<String>>);

impl Texts {
    pub fn new() -> Self {
        Self(vec![OnceCell::new(); MAX_FILES])
    }
}

struct Source<'a> {
    path: PathBuf,
    identity: PathBuf,
    /// From the scene's folder to its own: empty, or ending in a slash.
    folder: String,
    text: &'a str,
    checksum: u32,
    content: DeValue<'a>,
    /// The offset of its first byte.
    start: usize,
    line_ends: Vec<usize>,
    /// All that it includes, however indirectly.
    included: BTreeSet<usize>,
}

pub(super) struct Sources<'a> {
    /// Each after those that it includes, and so the scene last.
    files: Vec<Source<'a>>,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    texts: &'a Texts,
}

impl<'a> Sources<'a> {
    pub fn read(scene: &Path, texts: &'a Texts) -> Result<Self> {
        let mut sources = Self { files: Vec::new(), open: Vec::new(), texts };
        sources.add(scene, String::new(), file::folder_of(scene)).map(|_| sources)
    }

    fn add(&mut self, path: &Path, folder: String, scene_folder: &Path) -> Result<usize> {
        let (text, identity) = (read_text(path)?, file::identity(path));
        let text: &str = self.texts.0[self.files.len() + self.open.len()].get_or_init(|| text);
        let in_file = |fault: Fault| fault.in_file(path, text.as_bytes());
        let content = value::parse(text).map_err(in_file)?;
        let include = table_of(Value::root(&content).in_file(0, &folder)).map_err(in_file)?.get("include");
        self.open.push(identity.clone());
        let mut included = BTreeSet::new();
        for entry in include.map(|value| value.items().unwrap_or_else(|| vec![value])).unwrap_or_default() {
            let name = entry.path().map_err(in_file)?;
            let index = self.include(&name, scene_folder, &|cause| in_file(entry.fault(cause)))?;
            included.extend(self.files[index].included.iter().chain([&index]));
        }
        self.open.pop();
        let start = self.files.last().map_or(0, |last| last.start + last.text.len() + 1);
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let (path, checksum) = (path.to_owned(), crc32fast::hash(text.as_bytes()));
        self.files.push(Source { path, identity, folder, text, checksum, content, start, line_ends, included });
        Ok(self.files.len() - 1)
    }

    fn include(&mut self, name: &str, scene_folder: &Path, at_its_line: &dyn Fn(String) -> Error) -> Result<usize> {
        let path = scene_folder.join(name);
        let identity = file::identity(&path);
        if self.open.contains(&identity) {
            return Err(at_its_line(format!("{} would include itself", path.display())));
        }
        if let Some(known) = self.files.iter().position(|file| file.identity == identity) {
            return Ok(known);
        }
        if self.files.len() + self.open.len() == MAX_FILES {
            return Err(at_its_line(format!("a scene and its includes may come to {MAX_FILES} files")));
        }
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return Err(at_its_line(format!("only .toml files can be included; name '{name}' under [models]")));
        }
        let folder = name[..name.rfind('/').map_or(0, |slash| slash + 1)].to_owned();
        self.add(&path, folder, scene_folder).map_err(|error| match error {
            Error::Io { .. } => at_its_line(error.to_string()),
            error => error,
        })
    }

    /// What `read` makes of the one table that they come to.
    pub fn merged<T>(&self, read: impl FnOnce(&Table) -> Parsed<T>) -> Parsed<T> {
        let roots = Vec::from_iter(self.files.iter().map(|it| Value::root(&it.content).in_file(it.start, &it.folder)));
        let tables = roots.iter().copied().map(table_of).collect::<Parsed<Vec<_>>>()?;
        let mut merged = Vec::new();
        for (key, merge) in KEYS {
            let found = Vec::from_iter(tables.iter().filter_map(|table| table.get(key)));
            let Some(&last) = found.last() else { continue };
            merged.push(match merge {
                Merge::Names => (last, Some(self.entries_of(&found)?)),
                Merge::Lists => {
                    (last, Some(found.into_iter().map(Value::tables).collect::<Parsed<Vec<_>>>()?.concat()))
                }
                Merge::Whole => (self.prevailing(&found)?, None),
                Merge::Not => continue,
            });
        }
        let entries = merged.iter().map(|(value, parts)| parts.as_ref().map_or(*value, |parts| value.made_of(parts)));
        read(&table_of(roots[roots.len() - 1].made_of(&Vec::from_iter(entries)))?)
    }

    /// One for each name, in the order in which the names first come.
    fn entries_of<'v>(&self, tables: &[Value<'v>]) -> Parsed<Vec<Value<'v>>> {
        let (mut rivals, mut index_of) = (Vec::new(), HashMap::new());
        for entry in tables.iter().map(|table| table.entries()).collect::<Parsed<Vec<_>>>()?.concat() {
            let index = *index_of.entry(entry.key).or_insert(rivals.len());
            rivals.resize_with(index_of.len(), Vec::new);
            rivals[index].push(entry);
        }
        rivals.iter().map(|rivals| self.prevailing(rivals)).collect()
    }

    /// The one whose file includes those of all the others.
    fn prevailing<'v>(&self, rivals: &[Value<'v>]) -> Parsed<Value<'v>> {
        let (&last, earlier) = rivals.split_last().expect("there is at least one");
        let included = &self.files[self.index_at(last.offset)].included;
        let Some(other) = earlier.iter().rfind(|other| !included.contains(&self.index_at(other.offset))) else {
            return Ok(last);
        };
        let (path, line) = self.line_at(other.offset);
        Err(last.fault(format!(
            "'{}' is also on line {line} of {}; rename one, or settle it in a file that includes both",
            last.key,
            path.display()
        )))
    }

    fn index_at(&self, offset: usize) -> usize {
        self.files.partition_point(|file| file.start <= offset) - 1
    }

    pub fn placement_at(&self, offset: usize, paint: Option<PathBuf>) -> ModelPlacement {
        let (Source { path, start, checksum, .. }, (_, line)) =
            (&self.files[self.index_at(offset)], self.line_at(offset));
        ModelPlacement { file: path.clone(), line, paint, offset: offset - start, checksum: *checksum }
    }

    fn line_at(&self, offset: usize) -> (&Path, usize) {
        let file = &self.files[self.index_at(offset)];
        (&file.path, file.line_ends.partition_point(|&end| end < offset - file.start) + 1)
    }

    pub fn is_included(&self, offset: usize) -> bool {
        self.index_at(offset) + 1 < self.files.len()
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|file| file.path.clone())
    }

    /// A fault without an offset is the scene's.
    pub fn error(&self, mut fault: Fault) -> Error {
        let mut file = &self.files[self.files.len() - 1];
        if let Fault::Text { offset, .. } = &mut fault {
            file = &self.files[self.index_at(*offset)];
            *offset -= file.start;
        }
        fault.in_file(&file.path, file.text.as_bytes())
    }
}

fn table_of(root: Value) -> Parsed<Table> {
    root.table(&KEYS.map(|(key, _)| key))
}
