//! The C API. cbindgen turns these files into `include/grainwork.h`, comments and all, so they speak of C.
//!
//! It is a client of the public Rust API. Every function goes through [`error::call`], reads the host's memory only
//! through [`input`], and has the one safety contract that the header's introduction states.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

mod animation;
#[cfg(feature = "bake")]
mod baking;
mod camera;
mod cost;
mod decals;
mod deformation;
mod error;
mod frames;
mod grounds;
mod imprints;
mod input;
mod instances;
mod landscape_maps;
mod landscapes;
mod layers;
mod lightmaps;
mod lights;
mod material;
#[cfg(feature = "bake")]
mod mesh_baking;
mod models;
#[cfg(feature = "bake")]
mod normal_baking;
mod pack_parts;
mod packs;
mod paint;
mod renderer;
mod runtime_textures;
mod settings;
mod shaders;
mod stats;
mod techniques;
#[cfg(feature = "bake")]
mod texture_baking;
mod vulkan;
