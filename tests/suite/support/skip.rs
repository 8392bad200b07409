//! Skipping a test, for the suite and for the library's own tests.

use std::io::Write;

/// Lists the running test as skipped. In CI, where nothing may be missing, it fails instead.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI may not skip a test: {reason}");
    // Written past the harness's capture, so that it shows although the test passes.
    let name = std::thread::current().name().unwrap_or("a test").to_owned();
    std::io::stderr().write_all(format!("SKIPPED {name}: {reason}\n").as_bytes()).unwrap();
}
