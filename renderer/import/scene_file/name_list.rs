//! The names that a scene gives to one kind of thing. There may be as many as it has placements.

use std::collections::HashMap;
use std::ops::Deref;

use super::value::{Value, unknown};
use crate::import::fault::Parsed;

pub(super) struct NameList<'a> {
    in_order: Vec<&'a str>,
    places: HashMap<&'a str, usize>,
}

impl<'a> NameList<'a> {
    pub fn of(entries: &[Value<'a>]) -> Self {
        let in_order = Vec::from_iter(entries.iter().map(|entry| entry.key));
        Self { places: in_order.iter().copied().zip(0..).collect(), in_order }
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    /// The place of `name`, which `source` has as its text or its key.
    pub fn find(&self, kind: &str, name: &str, source: Value) -> Parsed<usize> {
        self.place(name).ok_or_else(|| source.fault(unknown(kind, name, self.iter().copied())))
    }

    pub fn choose(&self, kind: &str, value: Value) -> Parsed<usize> {
        self.find(kind, value.text()?, value)
    }
}

impl<'a> Deref for NameList<'a> {
    type Target = [&'a str];

    fn deref(&self) -> &Self::Target {
        &self.in_order
    }
}
