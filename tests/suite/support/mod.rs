//! What the tests share.

pub mod ground;
pub mod heightmaps;
pub mod packs;
pub mod reference;
pub mod screen;
pub mod shapes;
pub mod stage;
pub mod surfaces;
pub mod textures;
pub mod yard;

use std::io::Write;
use std::path::PathBuf;

/// Lists the running test as skipped. In CI, where nothing may be missing, it fails instead.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI may not skip a test: {reason}");
    // Written past the harness's capture, so that it shows although the test passes.
    let name = std::thread::current().name().unwrap_or("a test").to_owned();
    std::io::stderr().write_all(format!("SKIPPED {name}: {reason}\n").as_bytes()).unwrap();
}

/// The folder of third-party conformance files, or `None` after listing the test as skipped.
pub fn assets() -> Option<PathBuf> {
    let folder = std::env::var_os("GRAINWORK_ASSETS").map(PathBuf::from);
    if folder.is_none() {
        skip("GRAINWORK_ASSETS does not name the conformance files");
    }
    folder
}
