//! Grainwork draws scenes of billions of triangles at a cost set by the pixels on screen.

#[cfg(feature = "bake")]
mod bake;
mod bounds;
mod calibration;
mod camera;
mod error;
mod figures;
mod frame;
mod gpu;
mod graph;
#[cfg(feature = "bake")]
mod import;
mod material;
#[cfg(feature = "bake")]
mod mesh;
mod pack;
mod passes;
mod picture;
mod renderer;
mod scene;
mod settings;
mod shaders;
mod stats;

pub use {ash, glam};

#[cfg(feature = "bake")]
pub use bake::{Baked, Dropped, bake};
pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub use error::{Error, Result};
pub use gpu::{DeviceInfo, DeviceSettings, SurfaceSource, devices};
pub use material::Material;
pub use pack::BakedMesh;
pub use picture::Picture;
pub use renderer::Renderer;
pub use scene::{Instance, InstanceId, MAX_INSTANCES, MaterialId, MeshId};
pub use settings::{Crossover, MAX_PICTURE_SIDE, PixelFormat, RasterMode, Settings, Show};
pub use stats::{GeometryStats, GpuTimes, Stats};

#[cfg(feature = "bake")]
pub use import::{Model, ModelInstance, ModelMaterial, ModelMesh};

#[cfg(feature = "bake")]
pub use mesh::{Mesh, MissingNormals};
