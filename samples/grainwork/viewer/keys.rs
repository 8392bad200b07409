//! The keys that change what is shown, and the help that lists all controls.

use grainwork::glam::DVec3;
use grainwork::{Projection, Show};
use winit::keyboard::KeyCode;

use super::settings::{ERRORS, raster_modes, set_show};
use crate::failure::Outcome;
use crate::stage::{Stage, Viewpoint};
use crate::terminal;

pub const CONTROLS: [(&str, &str); 34] = [
    ("Left drag", "orbit"),
    ("Middle drag", "pan (or Shift + left)"),
    ("Wheel", "zoom"),
    ("Right drag", "look around"),
    ("W A S D", "fly (Shift: faster)"),
    ("Q E", "down, up"),
    ("F", "frame everything"),
    ("Home", "the first camera"),
    ("Click", "inspect"),
    ("Ctrl + click", "measure from there"),
    ("X", "clicks leave decals"),
    ("B", "left drags paint"),
    ("G", "left drags shape the ground"),
    ("Ctrl + drag", "erase, or lower"),
    ("Alt + drag", "orbit with the brush"),
    ("N", "the next decal, layer or work"),
    ("- =", "a smaller, larger brush"),
    ("Z", "undo a decal or a stroke"),
    ("Space", "stop, start the clock"),
    (",", "step it back"),
    (".", "step it forward"),
    ("I", "only the inspected instance"),
    ("C", "freeze culling"),
    ("1 to 0, V", "views (Shift + V: previous)"),
    ("R", "raster modes"),
    ("[ ]", "halve, double the error"),
    ("L, O", "legend, occlusion culling"),
    ("P", "print the camera as options"),
    ("F1", "overlay"),
    ("F2", "screenshot"),
    ("F3", "save the landscapes' maps"),
    ("F5", "reload"),
    ("H", "print this help"),
    ("Esc", "quit"),
];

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

pub fn print_help() {
    let (left, right) = CONTROLS.split_at(CONTROLS.len() / 2);
    for ((key, does), (other_key, other_does)) in left.iter().zip(right) {
        terminal::note(format_args!("{key:<14}{does:<30}{other_key:<11}{other_does}"));
    }
}

/// Acts on a key that was just pressed. `home` is the viewpoint at the start.
pub fn press(stage: &mut Stage, key: KeyCode, shift: bool, home: Viewpoint) -> Outcome {
    let settings = &mut stage.settings;
    let numbered = NUMBERED_VIEWS.iter().find(|(digit, _)| *digit == key).map(|&(_, show)| show);
    if let Some(show) = numbered.or((key == KeyCode::KeyV).then(|| next(Show::ALL, settings.show, shift))) {
        set_show(settings, show);
    }
    match key {
        KeyCode::KeyL => settings.legend = !settings.legend,
        KeyCode::KeyO => settings.occlusion = !settings.occlusion,
        KeyCode::BracketLeft => settings.error = (settings.error / 2.0).max(*ERRORS.start()).min(settings.error),
        KeyCode::BracketRight => settings.error = (settings.error * 2.0).clamp(*ERRORS.start(), *ERRORS.end()),
        KeyCode::KeyR => settings.raster = next(&raster_modes(stage.renderer.device()), settings.raster, shift),
        KeyCode::KeyF if !stage.outline.bounds.is_empty() => {
            stage.viewpoint.frame(&stage.outline, settings.size);
            stage.is_cut = true;
        }
        KeyCode::Home => (stage.viewpoint, stage.is_cut) = (home, true),
        KeyCode::KeyP => terminal::print(camera_options(&stage.viewpoint))?,
        KeyCode::KeyH => print_help(),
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
    let point = |point: DVec3| terminal::point(point, viewpoint.distance);
    let projection = match viewpoint.camera.projection {
        Projection::Perspective(angle) => format!(" --fov {}", angle as f32),
        Projection::Orthographic(width) => format!(" --ortho {}", width as f32),
        _ => String::new(),
    };
    format!("--eye {} --target {}{projection}", point(viewpoint.camera.position), point(viewpoint.target()))
}
