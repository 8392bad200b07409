//! Handles to what is in a scene. One whose object was removed is refused, even after its place is reused.

use std::hash::{BuildHasher, RandomState};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    index: u32,
    generation: u32,
}

/// Names a material of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(pub(super) Handle);

/// Names a list of materials of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialListId(pub(super) Handle);

/// Names a texture of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(pub(super) Handle);

/// Names a mesh of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub(super) Handle);

/// Names a light of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LightId(pub(super) Handle);

/// Names a decal of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DecalId(pub(super) Handle);

/// Names a landscape of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LandscapeId(pub(super) Handle);

/// Names a runtime texture of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuntimeTextureId(pub(super) Handle);

/// Names an imprint of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImprintId(pub(super) Handle);

/// Names an instance of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId(pub(super) Handle);

impl InstanceId {
    /// What [`Output::Instance`](crate::Output::Instance) has for it. A later instance may get the same once it is removed.
    pub fn index(self) -> u32 {
        self.0.index
    }
}

macro_rules! as_bits {
    ($($id:ident),*) => {$(
        impl $id {
            /// As a number for other languages, which is never zero.
            pub fn to_bits(self) -> u64 {
                u64::from(self.0.generation) << 32 | u64::from(self.0.index)
            }

            /// A renderer refuses one that it has not given out.
            pub fn from_bits(bits: u64) -> Self {
                Self(Handle { index: bits as u32, generation: (bits >> 32) as u32 })
            }
        }
    )*};
}

as_bits!(
    MaterialId,
    MaterialListId,
    TextureId,
    MeshId,
    InstanceId,
    LightId,
    DecalId,
    LandscapeId,
    RuntimeTextureId,
    ImprintId
);

/// Counts how often each place has been filled or emptied, so a place is in use while its count is odd.
pub struct Generations {
    kind: &'static str,
    counts: Vec<u32>,
    /// Even and random, so that another renderer's handles and those of another kind do not fit.
    first: u32,
}

impl Generations {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, counts: Vec::new(), first: RandomState::new().hash_one(kind) as u32 & !1 }
    }

    pub fn issue(&mut self, index: u32) -> Handle {
        self.counts.resize(self.counts.len().max(index as usize + 1), self.first);
        self.retire(index);
        Handle { index, generation: self.counts[index as usize] }
    }

    pub fn retire(&mut self, index: u32) {
        self.counts[index as usize] = self.counts[index as usize].wrapping_add(1);
    }

    /// Of what is in a place now.
    pub fn handle_of(&self, index: u32) -> Option<Handle> {
        self.counts.get(index as usize).filter(|count| *count % 2 == 1).map(|&generation| Handle { index, generation })
    }

    #[inline(always)]
    pub fn index_of(&self, handle: Handle) -> Result<u32> {
        if self.counts.get(handle.index as usize) == Some(&handle.generation) && handle.generation % 2 == 1 {
            Ok(handle.index)
        } else {
            Err(self.refusal())
        }
    }

    #[cold]
    fn refusal(&self) -> Error {
        Error::InvalidArgument(format!("this {} has been removed, or belongs to another renderer", self.kind))
    }
}
