//! The keys that change what is shown, and the help that lists all controls.

use grainwork::glam::DVec3;
use grainwork::{Projection, RasterMode, Show};
use winit::keyboard::KeyCode;

use crate::failure::Outcome;
use crate::stage::{Stage, Viewpoint};
use crate::terminal;

pub const HELP: &str = "\
Left drag    orbit                  1 to 0   lit, clusters, triangles, lod, density, instances,
Middle drag  pan (or Shift + left)           raster, overdraw, overview, residency
Wheel        zoom                   V        next view (Shift: previous)
Right drag   look around            L        legend on or off
W A S D      fly (Shift: faster)    R        next raster mode (Shift: previous)
Q E          down, up               [ ]      halve, double the error
F            frame everything       O        occlusion culling on or off
Home         the first camera       P        print the camera as options
H            this help              Esc      quit";

const NUMBERED_VIEWS: [(KeyCode, Show); 10] = [
    (KeyCode::Digit1, Show::Lit),
    (KeyCode::Digit2, Show::Clusters),
    (KeyCode::Digit3, Show::Triangles),
    (KeyCode::Digit4, Show::Lod),
    (KeyCode::Digit5, Show::Density),
    (KeyCode::Digit6, Show::Instances),
    (KeyCode::Digit7, Show::Raster),
    (KeyCode::Digit8, Show::Overdraw),
    (KeyCode::Digit9, Show::Overview),
    (KeyCode::Digit0, Show::Residency),
];

/// In pixels. The keys stop short of zero, which on a field of billions of triangles would stall the window.
const SMALLEST_ERROR: f32 = 1.0 / 16.0;
const LARGEST_ERROR: f32 = 256.0;

/// Acts on a key that was just pressed. `home` is the viewpoint at the start.
pub fn press(stage: &mut Stage, key: KeyCode, shift: bool, home: Viewpoint) -> Outcome {
    let settings = &mut stage.settings;
    let numbered = NUMBERED_VIEWS.iter().find(|(digit, _)| *digit == key).map(|&(_, show)| show);
    if let Some(show) = numbered.or((key == KeyCode::KeyV).then(|| next(Show::ALL, settings.show, shift))) {
        settings.show = show;
        settings.legend = show != Show::Lit;
    }
    match key {
        KeyCode::KeyL => settings.legend = !settings.legend,
        KeyCode::KeyO => settings.occlusion = !settings.occlusion,
        KeyCode::BracketLeft => settings.error = (settings.error / 2.0).max(SMALLEST_ERROR).min(settings.error),
        KeyCode::BracketRight => settings.error = (settings.error * 2.0).clamp(SMALLEST_ERROR, LARGEST_ERROR),
        KeyCode::KeyR => {
            let offered = |mode: &RasterMode| *mode != RasterMode::Mesh || stage.renderer.device().mesh_shaders;
            let modes: Vec<_> = RasterMode::ALL.iter().copied().filter(offered).collect();
            stage.set_raster(next(&modes, stage.settings.raster, shift))?;
        }
        KeyCode::KeyF => stage.viewpoint.frame(&stage.outline, settings.size),
        KeyCode::Home => stage.viewpoint = home,
        KeyCode::KeyP => terminal::print(camera_options(&stage.viewpoint))?,
        KeyCode::KeyH => terminal::note(HELP),
        _ => {}
    }
    Ok(())
}

fn next<T: Copy + PartialEq>(values: &[T], current: T, backward: bool) -> T {
    let index = values.iter().position(|value| *value == current).unwrap_or(0);
    values[(index + if backward { values.len() - 1 } else { 1 }) % values.len()]
}

/// The options with which `render` shows this view.
fn camera_options(viewpoint: &Viewpoint) -> String {
    // Five digits of the distance place the view to a fraction of a pixel.
    let decimals = (5.0 - viewpoint.distance.log10().floor()).clamp(0.0, 20.0) as usize;
    let point = |point: DVec3| point.to_array().map(|value| format!("{value:.decimals$}")).join(",");
    let projection = match viewpoint.camera.projection {
        Projection::Perspective(angle) => format!(" --fov {}", angle as f32),
        Projection::Orthographic(width) => format!(" --ortho {}", width as f32),
        _ => String::new(),
    };
    format!("--eye {} --target {}{projection}", point(viewpoint.camera.position), point(viewpoint.target()))
}
