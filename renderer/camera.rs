//! Where a frame is seen from.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A point of view. Unrotated, it looks along -Z with +Y up, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Camera {
    /// The eye, in world space.
    pub position: DVec3,
    /// Turns view directions into world directions.
    pub orientation: DQuat,
    /// Perspective or orthographic.
    pub projection: Projection,
    /// The distance of the near plane. `None` picks one that suits the scene. There is no far plane.
    pub near: Option<f64>,
}

/// How view space maps to the picture. Pixels are square, so the other side follows from the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Projection {
    /// Perspective, with this vertical angle of view in degrees.
    Perspective(f64),
    /// Orthographic, showing this width in world units.
    Orthographic(f64),
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            position: DVec3::ZERO,
            orientation: DQuat::IDENTITY,
            projection: Projection::Perspective(60.0),
            near: None,
        }
    }
}

impl Camera {
    /// A 60-degree camera at `eye` that looks at `target` with +Y up. Looking straight down, -Z is up.
    pub fn look_at(eye: DVec3, target: DVec3) -> Result<Self> {
        let back = (eye - target).try_normalize().ok_or_else(|| {
            Error::InvalidArgument(format!("the eye {eye} and the target {target} must be finite and differ"))
        })?;
        let right = DVec3::Y.cross(back).try_normalize().unwrap_or(DVec3::X);
        let orientation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        Ok(Self { position: eye, orientation, ..Self::default() })
    }

    /// The direction of view.
    pub fn forward(&self) -> DVec3 {
        self.orientation * DVec3::NEG_Z
    }

    /// Checks that every value is in range, as each frame does.
    pub fn check(&self) -> Result<()> {
        let is_length = |value: f64| (1e-20..=1e20).contains(&value);
        let cause = match self.projection {
            _ if !self.position.is_finite() => format!("the camera's position {} is not finite", self.position),
            _ if !is_length(self.orientation.length()) => "the camera's orientation is not a rotation".to_owned(),
            Projection::Perspective(angle) if !(0.001..=179.0).contains(&angle) => {
                format!("the angle of view must be 0.001 to 179 degrees, not {angle}")
            }
            Projection::Orthographic(width) if !is_length(width) => {
                format!("an orthographic view's width must be 1e-20 to 1e20, not {width:e}")
            }
            Projection::Orthographic(_) if self.near == Some(0.0) => return Ok(()),
            _ => match self.near {
                Some(near) if !is_length(near) => format!("the near plane must be 1e-20 to 1e20 away, not {near:e}"),
                _ => return Ok(()),
            },
        };
        Err(Error::InvalidArgument(cause))
    }
}
