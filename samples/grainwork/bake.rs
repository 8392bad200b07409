//! `grainwork bake`: an input as one pack.

use std::fs;
use std::path::Path;
use std::time::Instant;

use grainwork::Packed;
use indicatif::{HumanBytes, HumanCount};

use crate::arguments::{BakeOptions, FallbackOptions};
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::{output, terminal};

/// In percent.
const DEFAULT_FALLBACK_KEEP: f64 = 1.0;

pub fn run(input: &Input, path: &Path, options: &BakeOptions, fallback: &FallbackOptions) -> Outcome {
    if !output::has_extension(path, "grain") {
        return Err(Failure::usage(format_args!("{}: a pack's name must end in .grain", path.display())));
    }
    let settings = options.settings(Some(fallback))?;
    output::check_writable(path)?;
    settings.fallback.as_deref().map_or(Ok(()), output::check_writable)?;

    let start = Instant::now();
    let Packed { pack, settings, models, meshes_baked, textures_baked, .. } =
        input.pack(options, &settings, &|_, _| {})?;
    // A pack may take its own place, but a scene's may not take that of a pack in it.
    if !pack.model.scene_files.is_empty() {
        output::check_spared(path, "pack", models.iter().filter(|model| model.is_file()))?;
    }
    // Made first, so that its failure leaves both older files as they were.
    let gltf = match (&settings.fallback, settings.fallback_keep) {
        (Some(fallback), keep) => {
            output::check_spared(fallback, "fallback", &models)?;
            output::check_writable(fallback)?;
            Some((
                fallback,
                pack.fallback_gltf(keep.unwrap_or(DEFAULT_FALLBACK_KEEP), output::has_extension(fallback, "glb"))?,
            ))
        }
        (None, Some(_)) => {
            return Err(Failure::usage("a share for the fallback needs a file for it; add --fallback FILE.glb"));
        }
        (None, None) => None,
    };
    pack.save(path)?;
    gltf.map_or(Ok(()), |(fallback, bytes)| output::replace(fallback, &bytes))?;

    let meshes = &pack.model.meshes;
    let images = match pack.model.textures.len() {
        0 => String::new(),
        textures => format!(", and {textures_baked} images for {textures} textures"),
    };
    let marks = match meshes.iter().map(|part| part.mesh.point_count() + part.mesh.line_count()).sum() {
        0 => String::new(),
        marks => format!(" and {} points and lines", HumanCount(marks)),
    };
    terminal::note(format_args!(
        "{}: {} triangles{marks} in {}, after {:.1} s; baked {meshes_baked} of {} meshes{images}",
        path.display(),
        HumanCount(meshes.iter().map(|part| part.mesh.triangle_count()).sum()),
        HumanBytes(fs::metadata(path).map_or(0, |metadata| metadata.len())),
        start.elapsed().as_secs_f64(),
        meshes.len(),
    ));
    Ok(())
}
