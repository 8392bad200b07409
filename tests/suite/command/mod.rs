//! The `grainwork` command, run as a user runs it.

mod bad_input;
mod figures;
mod packs;
mod pictures;
mod scenes;
pub mod workshop;
