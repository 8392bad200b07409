//! Decals: boxes that project a material onto the opaque and masked surfaces inside them.

use glam::{DAffine3, DMat3, DQuat, DVec3, UVec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::bounds::WORLD_LIMIT;
use crate::material::Limits;
use crate::named_enum::named_enum;
use crate::{Hit, MaterialId, Result};

/// The most decals in one scene.
pub const MAX_DECALS: u32 = 1 << 15;

named_enum! {
    /// What a decal does to a surface.
    DecalMode {
        /// It covers it, as far as its alpha goes.
        Translucent = "translucent",
        /// Its colour multiplies the surface's, and its normal map adds to the surface's bumps.
        Stain = "stain",
        /// Its normal map adds to the surface's bumps, and nothing else changes.
        Normal = "normal",
    }
}

/// Which of a surface's values a decal changes. By default, all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DecalChanges {
    /// The base colour.
    pub color: bool,
    /// The normal, if the decal's material has a normal map, and the occlusion if it has that map.
    pub normal: bool,
    /// The roughness.
    pub roughness: bool,
    /// The metal.
    pub metallic: bool,
    /// The emission.
    pub emissive: bool,
}

impl Default for DecalChanges {
    fn default() -> Self {
        Self { color: true, normal: true, roughness: true, metallic: true, emissive: true }
    }
}

/// A box that projects along its -Z, with the top of its image toward its +Y.
///
/// In a renderer it names its material by handle. In a [`Model`](crate::Model) it does so by index.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decal<M = MaterialId> {
    /// Its factors and maps count, and not its techniques. The alpha of its base colour's map, times its opacity, is the
    /// decal's shape, whatever its alpha mode. That texture must have been baked with [`Alpha::Blend`](crate::Alpha).
    pub material: M,
    /// The box's middle.
    pub position: DVec3,
    /// From the box to the world.
    pub orientation: DQuat,
    /// The box's width, height and depth.
    pub size: Vec3,
    /// What it does.
    pub mode: DecalMode,
    /// What it does that to.
    pub changes: DecalChanges,
    /// Multiplies its alpha, 0 to 1.
    pub opacity: f32,
    /// A higher one lies on top. Among equals, the one that was added later does.
    pub order: i32,
    /// The angles between its +Z and a surface's normal at which it starts to fade and is gone, in degrees up to 180.
    pub angle_fade: [f32; 2],
    /// The same for the distance of its middle from the eye.
    pub distance_fade: [f32; 2],
    /// The [time](crate::Renderer::set_time) at which it appears. With `None`, that is when it is added.
    pub born: Option<f64>,
    /// The seconds until it is gone. Infinity means never.
    pub lifetime: f32,
    /// The first seconds of its life, in which it grows from its middle to its size.
    pub spread: f32,
    /// The last seconds of its life, in which it fades out.
    pub fade_out: f32,
    /// The columns and rows of variants in its material's maps, 1 to 256 each.
    pub atlas: UVec2,
    /// Which of them it shows, row by row from the top left. `None` picks one at random.
    pub variant: Option<u32>,
    /// The most by which it is turned about its Z at random, either way, 0 to 180 degrees.
    pub random_turn: f32,
    /// The most by which its width and height shrink or grow at random, as a share from 0 to 0.9.
    pub random_size: f32,
    /// What those three go by. With `None`, it is the number of decals that the renderer was given before.
    pub seed: Option<u32>,
}

impl<M> Decal<M> {
    /// One that covers what it meets, and lasts.
    pub fn new(material: M, position: DVec3, orientation: DQuat, size: Vec3) -> Self {
        Self {
            material,
            position,
            orientation,
            size,
            mode: DecalMode::Translucent,
            changes: DecalChanges::default(),
            opacity: 1.0,
            order: 0,
            angle_fade: [60.0, 80.0],
            distance_fade: [f32::INFINITY; 2],
            born: None,
            lifetime: f32::INFINITY,
            spread: 0.0,
            fade_out: 0.0,
            atlas: UVec2::ONE,
            variant: None,
            random_turn: 0.0,
            random_size: 0.0,
            seed: None,
        }
    }

    /// The same decal on a surface that has this normal. Its top is toward +Y, or on a floor or a ceiling toward -Z.
    pub fn facing(self, position: DVec3, normal: Vec3) -> Self {
        let z = normal.as_dvec3().normalize_or(DVec3::Z);
        let x = if z.y.abs() < 0.99 { DVec3::Y } else { DVec3::NEG_Z }.cross(z).normalize();
        Self { position, orientation: DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)), ..self }
    }

    /// The same where a [pick](crate::View::pick) met a surface.
    pub fn at_hit(self, hit: &Hit) -> Self {
        self.facing(hit.position, hit.normal)
    }

    /// The same decal in a model that is moved, turned and scaled as a whole. A mirror does not mirror its image.
    pub fn placed(self, world_from_model: DAffine3) -> Self {
        let axes = world_from_model.matrix3 * DMat3::from_quat(self.orientation.normalize());
        let stretch = DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()).as_vec3();
        let z = axes.z_axis.normalize_or(DVec3::Z);
        let x = axes.y_axis.cross(z).normalize_or(z.any_orthonormal_vector());
        let scale = world_from_model.matrix3.determinant().abs().cbrt() as f32;
        Self {
            position: world_from_model.transform_point3(self.position),
            orientation: DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)),
            size: self.size * stretch,
            distance_fade: self.distance_fade.map(|distance| distance * scale),
            ..self
        }
    }

    /// The same decal with its material named in another way.
    pub(crate) fn with_material<N>(&self, material: N) -> Decal<N> {
        let Self { position, orientation, size, mode, changes, opacity, order, angle_fade, distance_fade, .. } = *self;
        let Self { born, lifetime, spread, fade_out, atlas, variant, random_turn, random_size, seed, .. } = *self;
        #[rustfmt::skip]
        let decal = Decal {
            material, position, orientation, size, mode, changes, opacity, order, angle_fade, distance_fade,
            born, lifetime, spread, fade_out, atlas, variant, random_turn, random_size, seed,
        };
        decal
    }

    /// Checks that every value is in range, as adding it to a renderer does.
    pub fn check(&self) -> Result<()> {
        let (its, Self { position, orientation, atlas, .. }) = (Limits("a decal's"), self);
        if !position.abs().cmple(DVec3::splat(WORLD_LIMIT)).all() {
            return its.refuse(format_args!(
                "position must be finite and within {WORLD_LIMIT:e} of the origin, not {position}"
            ));
        }
        if !orientation.length_squared().is_normal() {
            return its.refuse(format_args!("orientation must be finite and not zero, not {orientation}"));
        }
        if self.born.is_some_and(|born| !born.is_finite()) {
            return its.refuse("time of birth must be finite");
        }
        its.length("size", &self.size.to_array())?;
        its.share("opacity", &[self.opacity])?;
        its.within("angle fade", &self.angle_fade, [0.0, 180.0])?;
        its.fade("angle fade", self.angle_fade)?;
        its.fade("distance fade", self.distance_fade)?;
        its.within("lifetime", &[self.lifetime], [0.0, f32::INFINITY])?;
        its.amount("seconds of spreading and of fading out", &[self.spread, self.fade_out])?;
        its.within("columns and rows of variants", &atlas.as_vec2().to_array(), [1.0, 256.0])?;
        its.within("variant", &[self.variant.unwrap_or(0) as f32], [0.0, (atlas.element_product() - 1) as f32])?;
        its.within("random turn", &[self.random_turn], [0.0, 180.0])?;
        its.within("random size", &[self.random_size], [0.0, 0.9])
    }
}
