//! Bakes all meshes of a model at once, under one progress bar.

use std::sync::atomic::{AtomicU64, Ordering};

use grainwork::{Baked, BakedMesh, Error, Mesh, ModelMesh};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::failure::Outcome;
use crate::input::Input;
use crate::terminal;

/// A baked mesh, and for each of its material slots an index into the model's materials.
pub struct BakedPart {
    pub mesh: BakedMesh,
    pub materials: Vec<usize>,
}

/// One entry for each mesh, in order: `None` where nothing of it can be drawn. At least one is `Some`.
pub fn bake_meshes(input: &Input, meshes: Vec<ModelMesh>) -> Outcome<Vec<Option<BakedPart>>> {
    let bar = ProgressBar::new(meshes.iter().map(|part| part.mesh.triangles.len() as u64).sum());
    let style = ProgressStyle::with_template("Baking {human_len} triangles {wide_bar} {percent:>3}% {elapsed}");
    bar.set_style(style.expect("the template is well formed"));
    // Each source is moved into its task, and so freed as soon as it is baked.
    let results: Vec<_> =
        meshes.into_par_iter().map(|part| (part.name, part.materials, bake_counting(&part.mesh, &bar))).collect();
    bar.finish_and_clear();

    let (mut parts, mut warnings) = (Vec::new(), Vec::new());
    let any_drawable = results.iter().any(|(_, _, result)| result.is_ok());
    for (index, (name, materials, result)) in results.into_iter().enumerate() {
        let place = if name.is_empty() { format!("mesh {index}") } else { format!("mesh '{name}'") };
        parts.push(match result {
            Ok(Baked { mesh, dropped, .. }) => {
                if !dropped.is_empty() {
                    warnings.push(format!("{input}: {place}: dropped {dropped}"));
                }
                Some(BakedPart { mesh, materials })
            }
            Err(Error::InvalidArgument(cause)) if any_drawable => {
                warnings.push(format!("{input}: {place} is left out: {cause}"));
                None
            }
            Err(error) => return Err(input.failure(format_args!("{place}: {error}"))),
        });
    }
    terminal::warn(&warnings);
    Ok(parts)
}

/// Bakes one mesh, and advances `bar` by its triangles on the way.
fn bake_counting(mesh: &Mesh, bar: &ProgressBar) -> grainwork::Result<Baked> {
    let counted = AtomicU64::new(0);
    grainwork::bake(mesh, |fraction| {
        // Reports come from many threads, and so not always in order.
        let done = (f64::from(fraction) * mesh.triangles.len() as f64) as u64;
        bar.inc(done.saturating_sub(counted.fetch_max(done, Ordering::Relaxed)));
    })
}
