//! What may be chosen about a bake, in flags and in scene files.

use std::path::PathBuf;

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::named_enum::named_enum;
use crate::{Error, Model, ModelInstance, Paging, PreserveArea, Projection, Result};

/// How a model is baked. What is `None` is left to a scene file, or else to its default.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BakeSettings {
    /// The longest that a step of the position grid may be, after `unit_scale`. By default each mesh has a step that
    /// is no longer than 1/16 of its median edge, nor than 1/65,536 of its size.
    pub precision: Option<f64>,
    /// The percentage of each mesh's triangles that its finest level may have; 100 by default.
    pub keep: Option<f64>,
    /// Detail is left out where that adds no more error than this share of its mesh's longest side; 0 by default.
    pub trim: Option<f64>,
    /// Takes the place of each mesh's own [choice](crate::Mesh::preserve_area).
    pub preserve_area: Option<PreserveArea>,
    /// Whether every mesh [closes its seams](crate::Mesh::closes_seams). By default those do whose materials deform them.
    pub closes_seams: Option<bool>,
    /// The axis that points up in the file; Y by default.
    pub up: Option<UpAxis>,
    /// The length of the file's unit, such as 0.01 for centimetres; 1 by default.
    pub unit_scale: Option<f64>,
    /// The texels along the side of a texture's pages: 128, the default, or 256.
    pub page_size: Option<u32>,
    /// The border of a texture's pages, which is also its greatest anisotropy: 4, the default, 8 or 16.
    pub page_border: Option<u32>,
    /// Whether an image that is missing or cannot be decoded is an error. By default it is a warning.
    pub strict: Option<bool>,
    /// Where the `bake` command writes a [fallback](crate::Pack::fallback_gltf), as a `.glb` or `.gltf` file.
    pub fallback: Option<PathBuf>,
    /// The percentage of the pack's triangles that the fallback may have; 1 by default.
    pub fallback_keep: Option<f64>,
}

named_enum! {
    /// The axis that points up in a file. The model is turned by the shortest way so that it becomes +Y.
    UpAxis {
        /// +X.
        X = "x",
        /// +Y, as in glTF.
        Y = "y",
        /// +Z, as in most surveys and CAD programs.
        Z = "z",
        /// -X.
        NegativeX = "-x",
        /// -Y, as from some photogrammetry tools. The model is turned about X.
        NegativeY = "-y",
        /// -Z.
        NegativeZ = "-z",
    }
}

impl BakeSettings {
    /// Checks that every value is in range, as a bake does.
    pub fn check(&self) -> Result<()> {
        let require = |name: &str, value: Option<f64>, holds: fn(f64) -> bool, range: &str| match value {
            Some(value) if !holds(value) => Err(Error::InvalidArgument(format!("{name} must be {range}, not {value}"))),
            _ => Ok(()),
        };
        let (is_length, lengths) = (|value| (1e-12..=1e12).contains(&value), "1e-12 to 1e12");
        let (is_percentage, percentages) = (|value| value > 0.0 && value <= 100.0, "above 0 and at most 100 percent");
        require("the precision", self.precision, is_length, lengths)?;
        require("the share of triangles kept", self.keep, is_percentage, percentages)?;
        require("the relative error to trim", self.trim, |value| (0.0..=1.0).contains(&value), "0 to 1")?;
        require("the unit scale", self.unit_scale, is_length, lengths)?;
        require("the fallback's share of triangles", self.fallback_keep, is_percentage, percentages)?;
        self.paging()?;
        let is_gltf = |path: &&PathBuf| {
            ["glb", "gltf"].iter().any(|end| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(end)))
        };
        match &self.fallback {
            Some(path) if !is_gltf(&path) => Err(Error::InvalidArgument(format!(
                "the fallback's name must end in .glb or .gltf, not {}",
                path.display()
            ))),
            _ => Ok(()),
        }
    }

    /// These settings, with what they leave open taken from `defaults`.
    pub(crate) fn or(&self, defaults: &Self) -> Self {
        Self {
            precision: self.precision.or(defaults.precision),
            keep: self.keep.or(defaults.keep),
            trim: self.trim.or(defaults.trim),
            preserve_area: self.preserve_area.or(defaults.preserve_area),
            closes_seams: self.closes_seams.or(defaults.closes_seams),
            up: self.up.or(defaults.up),
            unit_scale: self.unit_scale.or(defaults.unit_scale),
            page_size: self.page_size.or(defaults.page_size),
            page_border: self.page_border.or(defaults.page_border),
            strict: self.strict.or(defaults.strict),
            fallback: self.fallback.clone().or_else(|| defaults.fallback.clone()),
            fallback_keep: self.fallback_keep.or(defaults.fallback_keep),
        }
    }

    pub(crate) fn paging(&self) -> Result<Paging> {
        let default = Paging::default();
        Paging::new(self.page_size.unwrap_or(default.size), self.page_border.unwrap_or(default.border))
    }

    /// Whether any of them goes into the pages, and so comes too late for a pack.
    pub(crate) fn changes_pages(&self) -> bool {
        self.precision.or(self.keep).or(self.trim).is_some()
            || self.preserve_area.is_some()
            || self.closes_seams.is_some()
            || self.page_size.or(self.page_border).is_some()
    }

    /// Turns and scales a model's instances, actors, lights, decals and cameras. Its meshes need no new bake for that.
    pub(crate) fn orient<M, T>(&self, model: &mut Model<M, T>) {
        let Some((turn, scale)) = self.turn_and_scale() else { return };
        model.instances.iter_mut().for_each(|instance| self.orient_instance(instance));
        model.actors.iter_mut().for_each(|actor| actor.transform = self.upright_from_file() * actor.transform);
        model.lights.iter_mut().for_each(|light| *light = light.placed(self.upright_from_file()));
        let decals = model.decals.iter_mut().chain(model.decal_kinds.iter_mut().map(|kind| &mut kind.decal));
        decals.for_each(|decal| *decal = decal.placed(self.upright_from_file()));
        for camera in &mut model.cameras {
            camera.position = turn * scale * camera.position;
            camera.orientation = DQuat::from_mat3(&turn) * camera.orientation;
            camera.near = camera.near.map(|near| near * scale);
            if let Projection::Orthographic(width) = &mut camera.projection {
                *width *= scale;
            }
        }
    }

    pub(crate) fn orient_instance(&self, instance: &mut ModelInstance) {
        if let Some((turn, scale)) = self.turn_and_scale() {
            instance.transform = DAffine3::from_mat3(turn * scale) * instance.transform;
            instance.draw_distance *= scale as f32;
        }
    }

    pub(crate) fn upright_from_file(&self) -> DAffine3 {
        self.turn_and_scale().map_or(DAffine3::IDENTITY, |(turn, scale)| DAffine3::from_mat3(turn * scale))
    }

    /// `None` if they change nothing.
    fn turn_and_scale(&self) -> Option<(DMat3, f64)> {
        let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
        let turn = match self.up.unwrap_or(UpAxis::Y) {
            UpAxis::Y if self.unit_scale.is_none() => return None,
            UpAxis::Y => DMat3::IDENTITY,
            UpAxis::NegativeY => DMat3::from_cols(x, -y, -z),
            UpAxis::X => DMat3::from_cols(y, -x, z),
            UpAxis::NegativeX => DMat3::from_cols(-y, x, z),
            UpAxis::Z => DMat3::from_cols(x, -z, y),
            UpAxis::NegativeZ => DMat3::from_cols(x, z, -y),
        };
        Some((turn, self.unit_scale.unwrap_or(1.0)))
    }
}
