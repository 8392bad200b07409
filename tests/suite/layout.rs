//! The source's structure: which modules may know of which.

use std::fs;
use std::path::Path;

use crate::support::files::{root, sources};

/// The identifiers that start a path in the code, comments aside.
fn path_segments(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let code = text.lines().map(|line| line.split("//").next().unwrap());
    let before_separators = code.flat_map(|line| line.match_indices("::").map(|(at, _)| &line[..at]));
    before_separators
        .map(|head| head.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap().to_owned())
        .collect()
}

#[test]
fn modules_import_only_in_the_direction_of_the_data() {
    let modules = [
        "import",
        "bake",
        "pack",
        "gpu",
        "graph",
        "scene",
        "passes",
        "cull",
        "raster",
        "shade",
        "feedback",
        "output",
        "place",
        "overlay",
        "shadow",
        "effects",
        "compose",
        "deform",
        "frame",
        "renderer",
        "scratch",
        "packer",
        "stream",
        "rows",
        "environment",
    ];
    let outside = ["ash", "winit", "ash_window", "clap", "egui"];
    let allowed: [(&str, &[&str]); 24] = [
        ("scratch", &[]),
        ("import", &["scratch", "rows"]),
        ("bake", &["scratch", "rows", "pack"]),
        ("packer", &["scratch", "import", "bake", "pack"]),
        ("pack", &[]),
        ("scatter", &["import", "rows"]),
        ("gpu", &["ash"]),
        // Its tests borrow two small shaders.
        ("graph", &["ash", "gpu", "cull"]),
        // Its pools name their formats, and its tests borrow the baker's shapes.
        ("stream", &["ash", "pack", "gpu", "graph", "bake"]),
        ("environment", &["ash", "rows", "import", "gpu", "graph"]),
        ("scene", &["pack", "gpu", "graph", "stream", "environment"]),
        ("passes/cull", &["gpu", "graph", "stream", "scene", "passes"]),
        ("passes/raster", &["gpu", "graph", "stream", "scene", "passes"]),
        ("passes/output", &["gpu", "graph", "stream", "scene", "passes"]),
        ("passes/place", &["gpu", "graph", "scene", "passes"]),
        ("passes/shadow", &["gpu", "graph", "scene", "passes"]),
        ("passes/effects", &["ash", "gpu", "graph", "scene", "passes"]),
        ("passes/compose", &["ash", "gpu", "graph", "stream", "scene", "passes"]),
        ("passes/deform", &["graph", "stream", "scene", "passes"]),
        ("passes/ground", &["gpu", "graph", "stream", "scene", "passes"]),
        // It has a module of its own by the name of a pass.
        ("landscape", &["pack", "raster"]),
        ("passes/overlay", &["gpu", "graph"]),
        ("passes/feedback", &["gpu", "graph", "stream", "scene", "passes"]),
        ("passes/shade", &["gpu", "graph", "stream", "environment", "scene", "passes"]),
    ];
    for (folder, allowed) in allowed {
        for file in sources(&root().join("renderer").join(folder)) {
            for segment in path_segments(&file) {
                let is_layer = modules.contains(&&*segment) || outside.contains(&&*segment);
                let is_allowed = folder.ends_with(&segment) || allowed.contains(&&*segment);
                assert!(!is_layer || is_allowed, "{} uses {segment}", file.display());
            }
        }
    }
    for file in sources(&root().join("renderer")) {
        assert!(
            !path_segments(&file).iter().any(|segment| outside[1..].contains(&&**segment)),
            "{} knows of windows or flags",
            file.display()
        );
    }
}

#[test]
fn shader_passes_include_only_their_own_and_the_shared_files() {
    for pass in [
        "place", "overlay", "cull", "raster", "shadow", "effects", "shade", "feedback", "output", "compose", "deform",
        "ground", "material", "shared",
    ] {
        for file in sources(&root().join("shaders_glsl").join(pass)) {
            for included in
                fs::read_to_string(&file).unwrap().lines().filter_map(|line| line.strip_prefix("#include \""))
            {
                let folder = included.split('/').next().unwrap();
                assert!([pass, "shared", "material"].contains(&folder), "{} includes {included}", file.display());
            }
        }
    }
}
