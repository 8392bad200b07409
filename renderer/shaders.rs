//! The Rust side of `shaders_glsl/`, which `build.rs` generates: records, constants and programs.
// Some constants and records are used by shaders alone.
#![allow(dead_code)]

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
