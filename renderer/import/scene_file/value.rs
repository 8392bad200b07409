//! Typed access to TOML, in which every mistake is reported with its line and the nearest valid name.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::{DVec3, Vec3};
use toml::de::{DeTable, DeValue};

use crate::bounds::WORLD_LIMIT;
use crate::import::color;
use crate::import::fault::{Fault, Parsed};

/// A value, with the key and the place that messages name.
#[derive(Clone, Copy)]
pub(in crate::import) struct Value<'a> {
    pub key: &'a str,
    /// In bytes, from the start of the text. Those of a scene's files run on from one to the next.
    pub offset: usize,
    content: &'a DeValue<'a>,
    /// The offset at which its file starts.
    start: usize,
    /// What the paths in that file are relative to: nothing, or a folder that ends in a slash.
    folder: &'a str,
    /// Its entries or items, if it is merged from several files.
    parts: Option<&'a [Value<'a>]>,
}

/// A table whose keys are all known.
pub(in crate::import) struct Table<'a> {
    whole: Value<'a>,
    entries: Vec<Value<'a>>,
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.entries.iter().copied().find(|entry| entry.key == key)
    }

    pub fn require(&self, key: &str) -> Parsed<Value<'a>> {
        self.get(key).ok_or_else(|| self.whole.fault(format!("'{}' needs the key '{key}'", self.whole.key)))
    }

    /// What `read` makes of the key's value, if it is there.
    pub fn read<T>(&self, key: &str, read: impl FnOnce(Value<'a>) -> Parsed<T>) -> Parsed<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Refuses a table that has both keys, and gives the one that it has.
    pub fn either(&self, first: &str, second: &str) -> Parsed<Option<Value<'a>>> {
        match self.get(first).and(self.get(second)) {
            Some(value) => Err(value.fault(format!("write either '{first}' or '{second}', not both"))),
            None => Ok(self.get(first).or(self.get(second))),
        }
    }

    /// Refuses any of these keys, which would do nothing for the `reason`.
    pub fn forbid(&self, keys: &[&str], reason: &str) -> Parsed<()> {
        match keys.iter().find_map(|key| self.get(key)) {
            Some(entry) => Err(entry.fault(format!("'{}' {reason}", entry.key))),
            None => Ok(()),
        }
    }

    /// Changes `target` by each entry in turn, so that what `check` refuses is blamed on the right line.
    pub fn apply<T>(
        &self,
        target: &mut T,
        check: fn(&T) -> crate::Result<()>,
        change: impl Fn(&mut T, Value<'a>) -> Parsed<()>,
    ) -> Parsed<()> {
        self.entries.iter().try_for_each(|&entry| {
            change(target, entry)?;
            check(target).map_err(|error| entry.fault(error.to_string()))
        })
    }
}

/// A finite number, in single precision.
pub(super) fn number(value: Value) -> Parsed<f32> {
    value.number().map(|number| number as f32)
}

/// The text as one table.
pub(in crate::import) fn parse(text: &str) -> Parsed<DeValue<'_>> {
    DeTable::parse(text).map(|table| DeValue::Table(table.into_inner())).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let hint = match text.as_bytes()[..offset.min(text.len())] {
            [.., b'\\'] | [.., b'\\', b'u' | b'U' | b'x'] => "; write paths with forward slashes",
            _ => "",
        };
        Fault::on_line(offset, format!("this is not valid TOML: {}{hint}", error.message()))
    })
}

/// The cause for a name that is not among `valid`.
pub(super) fn unknown<'a>(kind: &str, name: &str, valid: impl Iterator<Item = &'a str>) -> String {
    let likeness = |valid: &str| strsim::jaro_winkler(&valid.to_lowercase(), &name.to_lowercase());
    let valid: Vec<&str> = valid.collect();
    match valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => format!("unknown {kind} '{name}'; the file defines none"),
        Some(nearest) if !(2..=16).contains(&valid.len()) => {
            format!("unknown {kind} '{name}'; did you mean '{nearest}'?")
        }
        Some(nearest) => format!("unknown {kind} '{name}'; did you mean '{nearest}'? (valid: {})", valid.join(", ")),
    }
}

impl<'a> Value<'a> {
    pub fn root(content: &'a DeValue<'a>) -> Self {
        Self { key: "scene", offset: 0, content, start: 0, folder: "", parts: None }
    }

    /// The root of a file whose offsets count from `start`, and whose paths start from `folder`.
    pub fn in_file(self, start: usize, folder: &'a str) -> Self {
        Self { offset: start, start, folder, ..self }
    }

    /// The same table or list, with these entries or items in the place of its own.
    pub fn made_of(self, parts: &'a [Self]) -> Self {
        Self { parts: Some(parts), ..self }
    }

    pub fn fault(self, cause: impl Into<String>) -> Fault {
        Fault::on_line(self.offset, cause)
    }

    /// The fault for a value that is not what `wanted` describes.
    pub fn must_be(self, wanted: &str) -> Fault {
        let found = match self.content {
            DeValue::String(text) => format!("the text {text:?}"),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(switch) => switch.to_string(),
            DeValue::Datetime(_) => "a date".into(),
            DeValue::Array(list) => format!("this list of {}", list.len()),
            DeValue::Table(_) => "a table".into(),
        };
        self.fault(format!("'{}' must be {wanted}, not {found}", self.key))
    }

    /// The entries of a table whose keys are the user's own names, in the file's order.
    pub fn entries(self) -> Parsed<Vec<Self>> {
        let table = self.content.as_table().ok_or_else(|| self.must_be(&format!("a table, as in [{}]", self.key)))?;
        if let Some(parts) = self.parts {
            return Ok(parts.to_vec());
        }
        let entries = table.iter().map(|(key, value)| Self {
            key: key.get_ref(),
            offset: self.start + key.span().start,
            content: value.get_ref(),
            ..self
        });
        let mut entries: Vec<Self> = entries.collect();
        entries.sort_by_key(|entry| entry.offset);
        Ok(entries)
    }

    /// A table that may have only these keys.
    pub fn table(self, keys: &[&str]) -> Parsed<Table<'a>> {
        let entries = self.entries()?;
        match entries.iter().find(|entry| !keys.contains(&entry.key)) {
            Some(entry) => Err(entry.fault(unknown("key", entry.key, keys.iter().copied()))),
            None => Ok(Table { whole: self, entries }),
        }
    }

    /// The items, if it is a list.
    pub fn items(self) -> Option<Vec<Self>> {
        let items = self.content.as_array()?.iter();
        let own = items.map(|item| Self { offset: self.start + item.span().start, content: item.get_ref(), ..self });
        Some(self.parts.map_or_else(|| own.collect(), <[Self]>::to_vec))
    }

    /// The items of a list that is written as `[[key]]`.
    pub fn tables(self) -> Parsed<Vec<Self>> {
        self.items().ok_or_else(|| self.must_be(&format!("a list of tables, as in [[{}]]", self.key)))
    }

    /// A list of exactly `COUNT` numbers, each made by `read`.
    pub fn list<T: Copy + Default, const COUNT: usize>(self, read: impl Fn(Self) -> Parsed<T>) -> Parsed<[T; COUNT]> {
        let items = self.items().filter(|items| items.len() == COUNT);
        let items = items.ok_or_else(|| self.must_be(&format!("a list of {COUNT} numbers")))?;
        let mut values = [T::default(); COUNT];
        for (value, item) in values.iter_mut().zip(items) {
            *value = read(item)?;
        }
        Ok(values)
    }

    pub fn text(self) -> Parsed<&'a str> {
        self.content.as_str().ok_or_else(|| self.must_be("text in quotes"))
    }

    /// Relative to the scene, also where an included file has it.
    pub fn path(self) -> Parsed<String> {
        let path = self.text().map_err(|_| self.must_be("the path of a file, in quotes"))?;
        // In double quotes, TOML reads the `\t` of "models\tree.obj" as a tab.
        if path.contains(char::is_control) {
            return Err(self.fault(format!("the path {path:?} has an escape in it; write paths with forward slashes")));
        }
        let path = path.replace('\\', "/");
        Ok(if Path::new(&path).has_root() { path } else { format!("{}{path}", self.folder) })
    }

    pub fn is_table(self) -> bool {
        self.content.is_table()
    }

    /// One of an enum's values. As on the command line, its name may be in any letter case.
    pub fn named<T: Copy + std::str::FromStr>(self, kind: &str, all: &[T], name: fn(T) -> &'static str) -> Parsed<T> {
        self.text()?.parse().or_else(|_| Ok(all[self.choice(kind, all.iter().copied().map(name))?]))
    }

    pub fn switch(self) -> Parsed<bool> {
        self.content.as_bool().ok_or_else(|| self.must_be("true or false"))
    }

    /// The position of its text among `names`, which are those of a `kind` of thing.
    pub fn choice<'n>(self, kind: &str, names: impl Iterator<Item = &'n str> + Clone) -> Parsed<usize> {
        let text = self.text()?;
        names.clone().position(|name| name == text).ok_or_else(|| self.fault(unknown(kind, text, names)))
    }

    /// A whole or decimal number that `accept` takes, and that `wanted` describes.
    pub fn number_if(self, wanted: &str, accept: impl Fn(f64) -> bool) -> Parsed<f64> {
        let number = match self.content {
            DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix()).ok().map(|it| it as f64),
            DeValue::Float(decimal) => decimal.as_str().parse().ok(),
            _ => None,
        };
        number.filter(|&number| accept(number)).ok_or_else(|| self.must_be(wanted))
    }

    pub fn number(self) -> Parsed<f64> {
        self.number_if("a finite number", f64::is_finite)
    }

    pub fn whole(self, range: RangeInclusive<u32>) -> Parsed<u32> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        let accept = |number: f64| f64::from(number as u32) == number && range.contains(&(number as u32));
        Ok(self.number_if(&wanted, accept)? as u32)
    }

    pub fn vector(self) -> Parsed<DVec3> {
        self.list(Self::number).map(DVec3::from)
    }

    /// A place in the world.
    pub fn point(self) -> Parsed<DVec3> {
        let wanted = format!("within {WORLD_LIMIT:e} of the origin");
        self.list(|item| item.number().and_then(|_| item.number_if(&wanted, |it| it.abs() <= WORLD_LIMIT)))
            .map(DVec3::from)
    }

    /// Three linear numbers, or `"#rrggbb"` in sRGB as colour pickers give it.
    pub fn color(self) -> Parsed<Vec3> {
        if self.content.is_array() {
            return Ok(self.vector()?.as_vec3());
        }
        let digits = self.content.as_str().and_then(|text| text.strip_prefix('#'));
        let digits = digits.filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let code = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, rgb @ ..] = code.ok_or_else(|| self.must_be("a list of 3 numbers or \"#rrggbb\""))?.to_be_bytes();
        Ok(rgb.map(|byte| color::linear_from_srgb(f64::from(byte) / 255.0) as f32).into())
    }
}
