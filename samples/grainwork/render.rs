//! `grainwork render`: one picture.

use std::path::Path;

use grainwork::{MAX_SHADOWED_DIRECTIONAL_LIGHTS, MAX_SHADOWED_LIGHTS};

use crate::arguments::DrawOptions;
use crate::failure::Outcome;
use crate::input::Input;
use crate::stage::Stage;
use crate::{output, terminal};

pub fn run(input: &Input, path: &Path, options: &DrawOptions) -> Outcome {
    let mut stage = Stage::offscreen(input, options, Some(path))?;
    stage.reach_capture()?;
    let picture = stage.renderer.render_picture(&stage.viewpoint.camera, &stage.settings)?;
    if let Some(stats) = stage.renderer.stats() {
        if stats.geometry.overflows + stats.geometry.coarser_dicing > 0 {
            terminal::note("warning: a GPU list was full, so the picture is coarser than asked");
        }
        if stats.streaming.pool_error > 0.0 {
            terminal::note(format_args!(
                "warning: the geometry pool is too small for this view, so the picture has an error of up to {:.2} pixels",
                stats.streaming.pool_error
            ));
        }
        if stats.shadows.coarsening > 0 {
            terminal::note(format_args!(
                "warning: the shadow pool is too small for this view, so shadows are {} levels coarser than asked",
                stats.shadows.coarsening
            ));
        }
        if stats.shadows.lights_left_out > 0 {
            terminal::note(format_args!(
                "warning: {} lights cast no shadows, since a view has them for at most {MAX_SHADOWED_LIGHTS} point and spot \
                 lights and {MAX_SHADOWED_DIRECTIONAL_LIGHTS} directional ones",
                stats.shadows.lights_left_out
            ));
        }
        if stats.geometry.dropped_fragments > 0 {
            terminal::note(format_args!(
                "warning: there was no room for {} pixels of blended surfaces, so they are missing",
                stats.geometry.dropped_fragments
            ));
        }
        if stats.textures.mip_bias > 0.0 {
            terminal::note(format_args!(
                "warning: the texture pool is too small for this view, so the picture has a mip bias of {}",
                stats.textures.mip_bias
            ));
        }
    }
    // Validation or a damaged page can still fail here, and then an older picture should stay.
    stage.finish()?;
    output::write_picture(path, &picture)
}
