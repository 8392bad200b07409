//! What the tests share.

pub mod files;
pub mod ground;
pub mod heightmaps;
pub mod packs;
pub mod reference;
pub mod screen;
pub mod shapes;
mod skip;
pub mod stage;
pub mod surfaces;
pub mod textures;
pub mod yard;

use std::path::PathBuf;

pub use self::skip::skip;

/// The folder of third-party conformance files, or `None` after listing the test as skipped.
pub fn assets() -> Option<PathBuf> {
    let folder = std::env::var_os("GRAINWORK_ASSETS").map(PathBuf::from);
    if folder.is_none() {
        skip("GRAINWORK_ASSETS does not name the conformance files");
    }
    folder
}
