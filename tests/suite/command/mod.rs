//! The `grainwork` command, run as a user runs it.

mod bad_input;
mod conformance;
mod figures;
pub mod landscapes;
mod limits;
mod material_costs;
mod normal_baking;
mod packs;
mod pictures;
mod profiling;
mod scenes;
mod surfaces;
mod textures;
pub mod workshop;
