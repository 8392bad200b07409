//! Handles to what is in a scene. One whose object was removed is refused, even after its place is reused.

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    index: u32,
    generation: u32,
}

/// Names a material of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(pub(super) Handle);

/// Names a texture of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(pub(super) Handle);

/// Names a mesh of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub(super) Handle);

/// Names an instance of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId(pub(super) Handle);

/// Counts how often each place has been filled or emptied, so a place is in use while its count is odd.
pub struct Generations {
    kind: &'static str,
    counts: Vec<u32>,
}

impl Generations {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, counts: Vec::new() }
    }

    pub fn issue(&mut self, index: u32) -> Handle {
        self.counts.resize(self.counts.len().max(index as usize + 1), 0);
        self.retire(index);
        Handle { index, generation: self.counts[index as usize] }
    }

    pub fn retire(&mut self, index: u32) {
        self.counts[index as usize] = self.counts[index as usize].wrapping_add(1);
    }

    pub fn index_of(&self, handle: Handle) -> Result<u32> {
        if self.counts.get(handle.index as usize) == Some(&handle.generation) {
            Ok(handle.index)
        } else {
            Err(Error::InvalidArgument(format!("this {} has been removed, or belongs to another renderer", self.kind)))
        }
    }
}
