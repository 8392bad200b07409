//! Baked geometry and textures, as the baker writes and the runtime reads them. `docs/pack-format.md` has the file.
//!
//! A cluster has four forms: `geometry` (floats), `cluster` (integers), `compress` (on disk) and `page` (on the GPU).

mod baked_mesh;
mod baked_texture;
mod bits;
mod check;
mod cluster;
mod compress;
mod contents;
mod cut;
mod deformation;
mod file;
mod geometry;
mod landscape_file;
mod page;
mod plain;
mod rig;
mod save;
mod source;
mod stored_texture;
mod tables;
#[cfg(test)]
mod tests;
mod texture_file;
mod texture_layout;

pub use baked_mesh::BakedMesh;
pub(crate) use baked_mesh::MeshPages;
pub use baked_texture::BakedTexture;
pub(crate) use baked_texture::{TexturePages, Tile, check_udims};
pub(crate) use cluster::{ClusterCodes, ClusterLod};
#[cfg(feature = "bake")]
pub(crate) use compress::{StoredCluster, StoredPage};
#[cfg(feature = "bake")]
pub(crate) use cut::Cut;
pub(crate) use deformation::Deformation;
#[cfg(feature = "bake")]
pub(crate) use deformation::{Anchor, FULL_WEIGHT, Seams, Skin, StandIn};
pub use file::{FORMAT_VERSION, Pack};
pub(crate) use geometry::ClusterGeometry;
#[cfg(feature = "bake")]
pub(crate) use geometry::{encode_normal, shared_uv_exponent, snap_uv};
pub(crate) use page::Page;
pub(crate) use rig::Rig;
pub use source::PackSource;
#[cfg(feature = "bake")]
pub(crate) use source::Store;
pub(crate) use stored_texture::{StoredImage, StoredLayout};
pub use tables::Dropped;
#[cfg(feature = "bake")]
pub(crate) use tables::MarkCounts;
pub(crate) use tables::{GroupEntry, MeshHead, MeshTables, PageEntry};
pub(crate) use texture_layout::{BLOCK_SIDE, PageAddress, PageFormat, TileLayout};

/// The result of a step that knows the cause of a failure, but not the file.
type Checked<T> = Result<T, String>;

const _: () = assert!(cfg!(target_endian = "little"), "records are read and written as they lie in memory");
