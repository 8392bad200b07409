//! Baked geometry, as the baker writes it and the runtime reads it.
//!
//! `shaders_glsl/shared/geometry_records.glsl` defines the format.

mod baked_mesh;
mod bits;
mod cluster;
mod page;

pub use baked_mesh::BakedMesh;
pub(crate) use cluster::{ClusterGeometry, ClusterLod, EncodedCluster};
pub(crate) use page::Page;
