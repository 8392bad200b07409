//! `grainwork render`: one picture.

use std::path::Path;

use crate::arguments::DrawOptions;
use crate::failure::Outcome;
use crate::input::Input;
use crate::stage::Plan;
use crate::{output, terminal};

pub fn run(input: &Input, path: &Path, options: &DrawOptions) -> Outcome {
    let format = output::picture_format(path)?;
    output::check_writable(path)?;
    let mut plan = Plan::load(input, options)?;
    plan.settings.format = format;
    let mut stage = plan.stage_offscreen()?;
    // Occlusion culling goes by the frame before. With one, the figures and the overdraw view are a running scene's.
    if stage.settings.occlusion {
        stage.renderer.render(&stage.viewpoint.camera, &stage.settings)?;
    }
    let picture = stage.renderer.render_picture(&stage.viewpoint.camera, &stage.settings)?;
    if stage.renderer.stats().is_some_and(|stats| stats.geometry.overflows > 0) {
        terminal::note("warning: a GPU list was full, so the picture is coarser than asked");
    }
    // Validation can still fail here, and then an older picture should stay.
    stage.finish()?;
    output::write_picture(path, &picture)
}
