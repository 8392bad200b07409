//! Chooses the camera: from the options, from the input, or so that the input fills the picture.

use grainwork::glam::{DAffine3, DVec2, DVec3, UVec2, UVec3, Vec3Swizzles};
use grainwork::{BakedMesh, BakedTexture, Bounds, Camera, Model, Projection};

use super::sweep::Sweep;
use super::{Grid, terrain};
use crate::arguments::CameraOptions;
use crate::failure::{Failure, Outcome};
use crate::input::Input;

/// The part of the picture's width or height that a framed input fills.
const FILL: f64 = 0.88;
/// In degrees. It distorts a single object less than the usual 60.
const FRAMING_ANGLE: f64 = 40.0;
/// A scene whose outline would have more points is framed by its box.
const MOST_POINTS: usize = 1 << 19;

/// The rough shape of everything placed, at any moment of its animation.
pub struct Outline {
    pub bounds: Bounds,
    points: Vec<DVec3>,
    /// Whether it has a landscape, which is seen best from above.
    has_ground: bool,
}

/// A camera, and how far ahead of it the point of interest lies.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub camera: Camera,
    pub distance: f64,
}

impl Outline {
    /// Takes the shape from a coarse level of detail, since a box leaves wide margins around anything round.
    pub fn of(model: &Model<BakedMesh, BakedTexture>, grid: Option<&Grid>) -> Self {
        let sweep = Sweep::of(model);
        let bounds = grid.map_or_else(|| sweep.bounds(), Grid::bounds);

        let corner =
            |index: u32| bounds.min + bounds.size() * UVec3::new(index % 2, index / 2 % 2, index / 4).as_dvec3();
        // The copies inside a grid are never what touches the edge of the picture.
        let copies = grid.map_or_else(|| vec![DAffine3::IDENTITY], Grid::outer_copies);
        let mut points: Vec<DVec3> = sweep.points(MOST_POINTS / copies.len()).map_or_else(
            || (0..8).map(corner).collect(),
            |points| copies.iter().flat_map(|copy| points.iter().map(|&point| copy.transform_point3(point))).collect(),
        );
        let ground = terrain::outline(&model.landscapes);
        let bounds = ground.iter().fold(bounds, |all, &point| all.union(Bounds::of_point(point)));
        let has_ground = !ground.is_empty();
        points.extend(ground);
        Self { bounds, points, has_ground }
    }

    /// The length of the box's diagonal, or 1 if the scene has no size.
    pub fn extent(&self) -> f64 {
        Some(self.bounds.size().length()).filter(|length| length.is_normal()).unwrap_or(1.0)
    }

    /// From the scene toward a camera that shows it well.
    fn best_side(&self) -> DVec3 {
        let size = self.bounds.size();
        let is_thin = |side: f64, others: DVec2| side <= 0.1 * others.min_element();
        if !self.has_ground && is_thin(size.z, size.xy()) {
            DVec3::Z
        } else if !self.has_ground && is_thin(size.x, size.yz()) {
            DVec3::X
        } else if self.has_ground || is_thin(size.y, size.xz()) {
            DVec3::new(0.25, 0.9, 1.0)
        } else if size.z > 1.5 * size.x {
            DVec3::new(1.0, 0.35, 0.4)
        } else {
            DVec3::new(0.4, 0.35, 1.0)
        }
    }
}

impl Viewpoint {
    pub fn look_at(eye: DVec3, target: DVec3) -> grainwork::Result<Self> {
        Ok(Self { camera: Camera::look_at(eye, target)?, distance: eye.distance(target) })
    }

    pub fn target(&self) -> DVec3 {
        self.camera.position + self.camera.forward() * self.distance
    }

    /// The input's `own` camera, or else one that frames it, changed by whichever options were given.
    pub fn choose(
        input: &Input,
        options: &CameraOptions,
        own: Option<Camera>,
        outline: &Outline,
        size: UVec2,
    ) -> Outcome<Self> {
        let mut camera = match own {
            Some(camera) => camera,
            None => Camera::look_at(outline.best_side(), DVec3::ZERO)?,
        };
        if own.is_none() && options.eye.is_none() {
            camera.projection = Projection::Perspective(FRAMING_ANGLE);
        }
        camera.projection = options.projection().unwrap_or(camera.projection);
        // Only an orthographic camera can have its near plane at the eye.
        camera.near = options.near.or(camera.near.filter(|&near| near > 0.0 || options.fov.is_none()));

        let center = outline.bounds.center();
        let depth = (center - camera.position).dot(camera.forward());
        let mut viewpoint = Self { camera, distance: depth.max(outline.extent() / 100.0) };
        if own.is_none() {
            viewpoint.frame(outline, size);
            // Framing also fits an orthographic view's width, but here the user has chosen it.
            viewpoint.camera.projection = camera.projection;
        }
        if options.eye.is_some() || options.target.is_some() {
            let eye = options.eye.unwrap_or(viewpoint.camera.position);
            viewpoint.camera.position = eye;
            // An eye at the very middle of the input has nothing to turn to, and keeps its direction.
            if let Ok(aimed) = Self::look_at(eye, options.target.unwrap_or(center)) {
                viewpoint.camera.orientation = aimed.camera.orientation;
                viewpoint.distance = aimed.distance;
            }
        }
        // An `--eye` has been checked, so a place that is out of range was chosen here.
        let mut placed = Camera::default();
        placed.position = viewpoint.camera.position;
        placed
            .check()
            .map_err(|cause| input.failure(format_args!("it is too large or too far out to be framed: {cause}")))?;
        viewpoint.camera.check().map_err(Failure::usage)?;
        Ok(viewpoint)
    }

    /// Moves the camera, without turning it, until the scene just fills a picture of this size.
    pub fn frame(&mut self, outline: &Outline, size: UVec2) {
        let (center, extent) = (outline.bounds.center(), outline.extent());
        let aspect = f64::from(size.x) / f64::from(size.y);
        let slope = match self.camera.projection {
            Projection::Perspective(angle) => DVec2::new(aspect, 1.0) * (angle.to_radians() / 2.0).tan() * FILL,
            _ => DVec2::ZERO,
        };
        // Each of the frustum's four sides is pushed in until it touches a point. `low` and `high` are
        // where the sides then cross the plane through the centre, and the eye is where they meet.
        let (mut low, mut high, mut nearest) = (DVec2::INFINITY, DVec2::NEG_INFINITY, 0.0_f64);
        let view_from_world = self.camera.orientation.inverse();
        for point in outline.points.iter().map(|&point| view_from_world * (point - center)) {
            low = low.min(point.xy() - slope * point.z);
            high = high.max(point.xy() + slope * point.z);
            nearest = nearest.max(point.z);
        }
        let span = high - low;
        self.distance = if let Projection::Orthographic(width) = &mut self.camera.projection {
            *width = (span.x.max(span.y * aspect) / FILL).max(extent / 1000.0);
            extent
        } else {
            (span / (2.0 * slope)).max_element().max(nearest + extent / 50.0)
        };
        self.camera.position = center + self.camera.orientation * low.midpoint(high).extend(self.distance);
    }
}
