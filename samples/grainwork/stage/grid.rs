//! `--grid`: a square field of copies of the input.

use grainwork::glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use grainwork::{Bounds, Light, LightKind, MAX_DECALS, MAX_LIGHTS, MAX_PAINTED_INSTANCES, Model};
use indicatif::HumanCount;

use crate::failure::{Failure, Outcome};

/// The golden angle in radians, with which no two copies face the same way.
const TURN: f64 = 2.399963;

/// `side` x `side` copies, each centred and scaled to a longest side of 1, one unit apart around the origin.
#[derive(Clone, Copy)]
pub struct Grid {
    pub side: u32,
    input: Bounds,
}

impl Grid {
    /// `None` if the input, which has these bounds, cannot be scaled to a size of 1.
    pub fn new(side: u32, input: Bounds) -> Option<Self> {
        let grid = Self { side, input };
        (grid.scale().is_normal() && grid.scale() > 0.0).then_some(grid)
    }

    /// Units of the grid for each unit of the input.
    pub fn scale(&self) -> f64 {
        self.input.size().max_element().recip()
    }

    /// From the input's space to the world, for each copy.
    pub fn copies(&self) -> impl Iterator<Item = DAffine3> {
        (0..self.side * self.side).map(|index| self.copy(index))
    }

    /// The same for the copies along the four edges. Those at the corners come twice.
    pub fn outer_copies(&self) -> Vec<DAffine3> {
        let (side, last) = (self.side, self.side - 1);
        let at_edges = |step: u32| [step, last * side + step, step * side, step * side + last];
        (0..side).flat_map(at_edges).map(|index| self.copy(index)).collect()
    }

    pub fn copy(&self, index: u32) -> DAffine3 {
        let unit_from_input =
            DAffine3::from_scale(DVec3::splat(self.scale())) * DAffine3::from_translation(-self.input.center());
        let [x, z] = [index % self.side, index / self.side].map(|step| f64::from(step) - self.middle());
        let turn = DQuat::from_rotation_y(f64::from(index) * TURN);
        DAffine3::from_rotation_translation(turn, DVec3::new(x, 0.0, z)) * unit_from_input
    }

    /// A box around all copies, however they are turned.
    pub fn bounds(&self) -> Bounds {
        let half = self.input.size() * self.scale() / 2.0;
        let reach = self.middle() + half.xz().length();
        let max = DVec3::new(reach, half.y, reach);
        Bounds { min: -max, max }
    }

    fn middle(&self) -> f64 {
        f64::from(self.side - 1) / 2.0
    }
}

/// Fails if `side` x `side` copies of so many instances are more than `limit`.
pub fn check_room(side: u32, instances: usize, limit: u32) -> Outcome {
    let largest_side = (limit as usize / instances.max(1)).isqrt();
    if side as usize <= largest_side {
        return Ok(());
    }
    let limit = HumanCount(limit.into());
    Err(Failure::Failed(format!(
        "--grid {side} is past the limit of {limit} instances, which has room for --grid {largest_side} at most"
    )))
}

/// Whether each copy has it. A directional light is everywhere already, so only the first copy has that.
pub fn is_copied(light: &Light) -> bool {
    light.kind != LightKind::Directional
}

/// Fails if `side` x `side` copies of a model have more lights, decals or paint than a scene holds, or if it has ground.
pub fn check_contents<M, T>(side: u32, model: &Model<M, T>) -> Result<(), String> {
    if !(model.landscapes.is_empty() && model.runtime_textures.is_empty() && model.imprints.is_empty()) {
        return Err(
            "--grid scales and turns its copies, which landscapes, runtime textures and imprints cannot be".into()
        );
    }
    let lights = model.lights.iter().filter(|light| is_copied(light)).count();
    for (things, limit, once, copied, remedy) in [
        ("lights", MAX_LIGHTS, model.lights.len() - lights, lights, "--no-lights leaves them out"),
        ("decals", MAX_DECALS, 0, model.decals.len(), "--no-decals leaves them out"),
        ("painted instances", MAX_PAINTED_INSTANCES, 0, model.paint.len(), "--no-paint leaves the paint out"),
    ] {
        let largest_side = (limit as usize).saturating_sub(once).checked_div(copied).map(usize::isqrt);
        if let Some(largest_side) = largest_side.filter(|&largest| side as usize > largest) {
            return Err(format!(
                "--grid {side} is past the limit of {limit} {things}, which has room for --grid {largest_side} at most; \
                 {remedy}"
            ));
        }
    }
    Ok(())
}
