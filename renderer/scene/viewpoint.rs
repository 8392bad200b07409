//! A camera fitted to a picture and a scene: the matrices and rays that shaders need.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, IVec2, UVec2, UVec3, Vec3, Vec4};

use super::instances::Extent;
use super::placement::{check_position, split_position};
use crate::shaders::View;
use crate::{Bounds, Camera, Projection, Result};

#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    eye: DVec3,
    size: UVec2,
    /// The picture's right, down and forward, in the world.
    axes: DMat3,
    is_perspective: bool,
    /// Pixels that a length of 1 covers at w = 1.
    focal_length: f64,
    near: f64,
    /// The scene's least and greatest distance along the view axis, kept beyond the near plane and apart.
    pub distance_range: [f64; 2],
}

impl Viewpoint {
    pub fn new(camera: &Camera, size: UVec2, extent: &Extent) -> Result<Self> {
        camera.check()?;
        check_position("the camera", camera.position)?;
        let axes = DMat3::from_quat(camera.orientation.normalize()) * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
        let (is_perspective, focal_length) = match camera.projection {
            Projection::Perspective(degrees) => (true, f64::from(size.y) / 2.0 / (degrees / 2.0).to_radians().tan()),
            Projection::Orthographic(width) => (false, f64::from(size.x) / width),
        };

        let unit = Bounds { min: camera.position - 1.0, max: camera.position + 1.0 };
        let bounds = if extent.bounds.is_empty() { unit } else { extent.bounds };
        let diagonal = bounds.size().length().max(1e-12);
        // Reversed floating-point depth has precision to spare, so the plane can lie below the finest detail.
        let suited = (extent.finest_step.min(diagonal) / 4.0).max(diagonal * 1e-9);
        let near = camera.near.unwrap_or(if is_perspective { suited } else { 0.0 });

        let (middle, reach) =
            (axes.z_axis.dot(bounds.center() - camera.position), axes.z_axis.abs().dot(bounds.size()) / 2.0);
        let farthest = (middle + reach).max(near) + diagonal * 1e-3;
        let nearest = (middle - reach).max(near).max(farthest * 1e-5);
        Ok(Self {
            eye: camera.position,
            size,
            axes,
            is_perspective,
            focal_length,
            near,
            distance_range: [nearest, farthest],
        })
    }

    /// Clip space is centred on a pixel's corner, so that fixed point and the hardware's viewport line up.
    fn center(&self) -> IVec2 {
        self.size.as_ivec2() / 2
    }

    /// Where the view's axis meets the picture, from `center`: half a pixel along a side of odd length.
    fn axis_offset(&self) -> DVec2 {
        self.size.as_dvec2() / 2.0 - self.center().as_dvec2()
    }

    /// An orthographic view has the scene between depths 1 and 1/2, where floats are evenly spaced.
    fn orthographic_depth_length(&self) -> f64 {
        2.0 * (self.distance_range[1] - self.near)
    }

    fn clip_from_world(&self) -> DMat4 {
        let DMat3 { x_axis: right, y_axis: down, z_axis: forward } = self.axes;
        let (z, w) = if self.is_perspective {
            (DVec4::W * self.near, forward.extend(0.0))
        } else {
            (DVec4::W - forward.extend(-self.near) / self.orthographic_depth_length(), DVec4::W)
        };
        let x = (right * self.focal_length).extend(0.0) + w * self.axis_offset().x;
        let y = (down * self.focal_length).extend(0.0) + w * self.axis_offset().y;
        DMat4::from_cols(x, y, z, w).transpose()
    }

    /// `purpose` is one of the `VIEW_` constants.
    pub fn record(&self, purpose: u32, previous: &Self, error: f32, pyramid_size: UVec2) -> View {
        let (eye_cell, eye_offset) = split_position(self.eye);
        View {
            clip_from_world: self.clip_from_world().as_mat4(),
            previous_clip_from_world: (previous.clip_from_world() * DMat4::from_translation(self.eye - previous.eye))
                .as_mat4(),
            eye_cell,
            near: self.near as f32,
            eye_offset,
            focal_length: self.focal_length as f32,
            size: self.size.as_ivec2(),
            center: self.center(),
            error,
            is_perspective: self.is_perspective.into(),
            pyramid_size,
            purpose,
            reserved: UVec3::ZERO,
        }
    }

    /// The ray through the view's centre, and its change for a pixel to the right and a pixel down.
    pub fn rays(&self) -> [Vec3; 3] {
        let spread = if self.is_perspective { 1.0 / self.focal_length } else { 0.0 };
        let (right, down, offset) = (self.axes.x_axis * spread, self.axes.y_axis * spread, self.axis_offset());
        [self.axes.z_axis - right * offset.x - down * offset.y, right, down].map(|ray| ray.as_vec3())
    }

    /// The terms of `(x * depth + y) / (z * depth + w)`.
    pub fn distance_from_depth(&self) -> Vec4 {
        let length = self.orthographic_depth_length();
        let terms =
            if self.is_perspective { [0.0, self.near, 1.0, 0.0] } else { [-length, length + self.near, 0.0, 1.0] };
        DVec4::from(terms).as_vec4()
    }
}
