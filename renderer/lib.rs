//! Grainwork draws scenes of billions of triangles at a cost set by the pixels on screen.
//!
//! Bake a [`Mesh`] or open a [`Pack`], add it to a [`Renderer`], place it any number of times, and draw:
//!
//! ```
//! use grainwork::glam::{DAffine3, DVec3, UVec2, Vec3};
//! use grainwork::{Camera, DeviceSettings, Instance, Material, Mesh, Renderer, Settings};
//!
//! let mut mesh = Mesh::default();
//! mesh.positions = vec![Vec3::NEG_X, Vec3::X, Vec3::Y];
//! mesh.triangles = vec![[0, 1, 2]];
//! let baked = grainwork::bake(&mesh, |_progress| {})?;
//!
//! let mut renderer = Renderer::new(&DeviceSettings::default())?;
//! let material = renderer.add_material(&Material::default())?;
//! let mesh = renderer.add_mesh(&baked, &[material])?;
//! renderer.add_instance(&Instance::new(mesh, DAffine3::IDENTITY))?;
//!
//! let mut settings = Settings::default();
//! settings.size = UVec2::new(320, 200);
//! let camera = Camera::look_at(DVec3::new(0.0, 0.5, 3.0), DVec3::new(0.0, 0.5, 0.0))?;
//! let picture = renderer.render_picture(&camera, &settings)?;
//! assert_eq!(picture.bytes.len(), 320 * 200 * 4);
//! assert_eq!(renderer.stats().unwrap().geometry.triangles, 1);
//! # Ok::<(), grainwork::Error>(())
//! ```

mod animation;
#[cfg(feature = "bake")]
mod bake;
#[cfg(feature = "bake")]
mod bake_settings;
mod bounds;
mod calibration;
mod camera;
#[cfg(feature = "capi")]
mod capi;
mod cost;
mod decal;
mod drawing;
mod dressing;
mod environment;
mod error;
#[cfg(all(test, feature = "bake"))]
mod fault_tests;
mod figures;
mod foresight;
mod frame;
mod glsl;
mod gpu;
mod graph;
#[cfg(feature = "bake")]
mod import;
mod landscape;
mod landscaping;
mod light;
mod lightmap;
mod loaded_model;
mod material;
mod mesh;
mod model;
mod named_enum;
mod pack;
#[cfg(feature = "bake")]
mod packer;
mod paint;
mod passes;
mod picture;
mod posing;
mod readback;
mod renderer;
mod replace;
#[cfg(feature = "bake")]
mod rows;
mod runtime_texture;
#[cfg(feature = "bake")]
mod scatter;
mod scene;
#[cfg(feature = "bake")]
mod scratch;
mod settings;
mod shaders;
#[cfg(feature = "bake")]
mod shared_exponent;
#[cfg(test)]
#[path = "../tests/suite/support/skip.rs"]
mod skip;
mod stats;
mod still;
mod stream;
mod texture;
mod view;
mod view_setup;
#[path = "../shader_build/words.rs"]
mod words;

pub use {ash, glam};

pub use animation::{
    Actor, Armature, ArmatureNode, ArmaturePart, Attachment, Clip, Interpolation, MAX_ACTORS, Playback, Pose, Property,
    Skin, Track,
};
pub use bounds::Bounds;
pub use camera::{Camera, Handedness, Projection};
pub use cost::{MaterialCost, Technique};
pub use decal::{Decal, DecalChanges, DecalMode, MAX_DECALS};
pub use environment::Environment;
pub use error::{Error, Result};
pub use gpu::{
    DeviceInfo, DeviceNeeds, DeviceSettings, Handover, HostDevice, HostImage, HostInstance, QueueLock, SurfaceSource,
    devices,
};
pub use landscape::{
    Brush, Landscape, LandscapeLayer, MAX_LANDSCAPE_LAYERS, MAX_LANDSCAPE_SIDE, Raster, Sculpt, UNPAINTED,
};
pub use landscaping::PlacedGround;
pub use light::{Casting, Light, LightKind, MAX_LIGHTS, MAX_SHADOWED_DIRECTIONAL_LIGHTS, MAX_SHADOWED_LIGHTS};
pub use lightmap::{Lightmap, MAX_LIGHTMAPS};
pub use loaded_model::{LoadedModel, Residency};
pub use material::{
    AlphaMode, ColorBlend, Combine, Detail, Displacement, Filter, HeightOffset, HexTiling, Layer, LayerBlend,
    MAX_LAYERS, MAX_MASKS, MAX_SHADER_BYTES, Map, Mask, MaskSource, Material, NormalBlend, NormalSpace, Offset,
    Parallax, ParallaxMode, Shader, Space, Triplanar, Variation, Waves, Wind, Wrap,
};
pub use mesh::{
    MAX_JOINTS, MAX_MORPH_DELTAS, MAX_MORPH_TARGETS, Mesh, MissingNormals, MorphTarget, PreserveArea, Topology,
};
pub use model::{
    DecalKind, InstanceOrigin, Model, ModelInstance, ModelLandscape, ModelMaterial, ModelMesh, ModelPaint,
    ModelPlacement, ModelTexture,
};
pub use pack::{BakedMesh, BakedTexture, Dropped, FORMAT_VERSION, Pack, PackSource};
pub use paint::{Dab, MAX_DABS, MAX_PAINTED_INSTANCES};
pub use passes::overlay::{Overlay, OverlayVertex};
pub use picture::Picture;
pub use renderer::Renderer;
pub use runtime_texture::{
    GroundBlend, Imprint, ImprintShape, MAX_IMPRINT_TRIANGLES, MAX_IMPRINTS, MAX_RUNTIME_TEXTURES, MAX_RUNTIME_TILES,
    RuntimeContent, RuntimeTexture, TextureName,
};
pub use scene::{
    DecalId, ImprintId, Instance, InstanceId, LandscapeId, LightId, MAX_INSTANCES, MaterialId, MaterialListId, MeshId,
    RuntimeTextureId, TextureId,
};
pub use settings::{
    AntiAliasing, Crossover, MAX_PICTURE_SIDE, MAX_RUNTIME_PAGES, MAX_STILL_SIDE, PixelFormat, PoolKind, Quality,
    RasterMode, Settings, Show, ToneMapper,
};
pub use stats::{
    GeometryStats, GpuTimes, RuntimeStats, ShadowStats, Stats, StreamingStats, TexturePoolStats, TextureStats,
};
pub use texture::{
    Alpha, Channel, ChannelSource, ImageSource, MAX_TEXTURE_SIDE, Paging, Roughening, Texture, TextureUsage,
};
pub use view::{Hit, MAX_VIEWS, Output, Pick, View};
#[cfg(feature = "bake")]
pub use {
    bake::{BakedNormals, NormalBakeSettings, TexelRegion, bake, bake_normals},
    bake_settings::{BakeSettings, UpAxis},
    import::{CameraPath, LandscapeFiles, PaintFile},
    packer::{Packed, Packer, Summary, bake_texture},
    scatter::{Scatter, ScatterAmount, ScatterMask},
};
