//! A renderer under validation, with shorthands for what the GPU tests do most.

use grainwork::glam::{DAffine3, DVec3, UVec2, Vec4};
use grainwork::{
    AntiAliasing, BakedMesh, Camera, Crossover, DeviceSettings, GeometryStats, Instance, InstanceId, Material, MeshId,
    PixelFormat, PoolKind, RasterMode, Renderer, Settings, Show, Stats,
};

static IDLE: std::sync::Mutex<Vec<Renderer>> = std::sync::Mutex::new(Vec::new());

pub struct Stage {
    pub renderer: Renderer,
}

/// A raster mode, and the crossover that goes with it.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub raster: RasterMode,
    pub tiled: f32,
    pub hardware: f32,
}

impl Path {
    pub const fn forced(raster: RasterMode) -> Self {
        Self { raster, tiled: 64.0, hardware: f32::INFINITY }
    }

    pub const fn mixed(tiled: f32, hardware: f32) -> Self {
        Self { raster: RasterMode::Auto, tiled, hardware }
    }

    pub fn is_compute(&self) -> bool {
        matches!(self.raster, RasterMode::Compute | RasterMode::Tiled)
    }

    pub fn apply(&self, settings: &Settings) -> Settings {
        with(settings, |settings| {
            settings.raster = self.raster;
            settings.crossover = Some(Crossover::new(self.tiled, self.hardware));
        })
    }
}

/// Distances as floats, on the compute paths at a fixed crossover. The lit view has one sample of sun and sky alone.
pub fn depth_settings(width: u32, height: u32, error: f32) -> Settings {
    with(&Path::mixed(24.0, f32::INFINITY).apply(&Settings::default()), |settings| {
        (settings.size, settings.error) = (UVec2::new(width, height), error);
        (settings.show, settings.format) = (Show::Depth, PixelFormat::Rgba32Float);
        (settings.shadows, settings.ambient_occlusion, settings.dither) = (false, false, false);
        (settings.anti_aliasing, settings.haze_distance) = (AntiAliasing::None, f32::INFINITY);
    })
}

/// A changed copy, since the settings structs cannot be written out.
pub fn with<T: Clone>(original: &T, change: impl FnOnce(&mut T)) -> T {
    let mut copy = original.clone();
    change(&mut copy);
    copy
}

pub fn camera(eye: [f64; 3], target: [f64; 3]) -> Camera {
    with(&Camera::look_at(eye.into(), target.into()).unwrap(), |camera| camera.near = Some(0.001))
}

pub fn at(position: [f64; 3], scale: f64) -> DAffine3 {
    DAffine3::from_translation(position.into()) * DAffine3::from_scale(DVec3::splat(scale))
}

/// How many pixels differ.
pub fn differences<T: PartialEq>(a: &[T], b: &[T]) -> usize {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}

pub fn holes(depths: &[Option<f32>]) -> usize {
    depths.iter().filter(|depth| depth.is_none()).count()
}

impl Stage {
    /// It may have served another test, since compiling and validating pipelines takes most of a test's time.
    pub fn new() -> Self {
        let idle = IDLE.lock().unwrap().pop();
        idle.map_or_else(Self::unused, |renderer| Self { renderer })
    }

    /// One that has no pipeline yet.
    pub fn unused() -> Self {
        Self {
            renderer: Renderer::new(&with(&DeviceSettings::default(), |settings| settings.validate = true)).unwrap(),
        }
    }

    /// Each path alone. Without mesh shaders, the test is listed as skipped and goes on with the rest.
    pub fn paths(&self) -> Vec<Path> {
        let mut modes = vec![RasterMode::Compute, RasterMode::Tiled, RasterMode::Indirect];
        if self.renderer.device().mesh_shaders {
            modes.push(RasterMode::Mesh);
        } else {
            super::skip("the device has no mesh shaders, so that path is left out");
        }
        modes.into_iter().map(Path::forced).collect()
    }

    /// The same for the kinds of pool.
    pub fn pool_kinds(&self) -> Vec<PoolKind> {
        if !self.renderer.device().sparse_residency {
            super::skip("the device has no sparse residency, so that kind of pool is left out");
            return vec![PoolKind::Fixed];
        }
        PoolKind::ALL.to_vec()
    }

    /// All of it is resident, so that the very first frame can be judged.
    pub fn add_mesh(&mut self, mesh: &BakedMesh, material: &Material) -> MeshId {
        let material = self.renderer.add_material(material).unwrap();
        self.renderer.add_resident_mesh(mesh, &[material]).unwrap()
    }

    pub fn place(&mut self, mesh: MeshId, transform: DAffine3) -> InstanceId {
        self.renderer.add_instance(&Instance::new(mesh, transform)).unwrap()
    }

    /// Adds a double-sided mesh and one instance of it.
    pub fn show(&mut self, mesh: &BakedMesh, transform: DAffine3) -> InstanceId {
        let mesh = self.add_mesh(mesh, &Material::default());
        self.place(mesh, transform)
    }

    pub fn pixels(&mut self, camera: &Camera, settings: &Settings) -> Vec<Vec4> {
        let floats = self.renderer.render_picture(camera, settings).unwrap().floats();
        floats.chunks(4).map(Vec4::from_slice).collect()
    }

    /// One frame, with whatever has arrived.
    pub fn live_pixels(&mut self, camera: &Camera, settings: &Settings) -> Vec<Vec4> {
        self.renderer.render(camera, settings).unwrap();
        self.renderer.read_picture().unwrap().floats().chunks(4).map(Vec4::from_slice).collect()
    }

    /// `None` where nothing was hit.
    pub fn depths(&mut self, camera: &Camera, settings: &Settings) -> Vec<Option<f32>> {
        self.pixels(camera, settings).iter().map(|pixel| (pixel.w > 0.0).then_some(pixel.x)).collect()
    }

    pub fn stats(&self) -> Stats {
        self.renderer.stats().unwrap().clone()
    }

    pub fn drawn(&self) -> GeometryStats {
        self.renderer.stats().unwrap().geometry.clone()
    }

    /// Fails if validation has anything to say.
    pub fn close(mut self) {
        self.renderer.clear().unwrap();
        IDLE.lock().unwrap().push(self.renderer);
    }
}

/// The pixels that one picture covers, and that the other covers nothing within `reach` pixels of; and the other way round.
pub fn strays(pictures: [&[Option<f32>]; 2], width: usize, reach: isize) -> usize {
    let is_covered = |picture: &[Option<f32>], x: isize, y: isize| {
        (0..width as isize).contains(&x)
            && y >= 0
            && picture.get(y as usize * width + x as usize).is_some_and(Option::is_some)
    };
    let count = |[one, other]: [&[Option<f32>]; 2]| {
        let is_stray = |&(x, y): &(isize, isize)| {
            let mut near = (-reach..=reach).flat_map(|across| (-reach..=reach).map(move |down| (across, down)));
            is_covered(one, x, y)
                && !near.any(|(a, d)| a * a + d * d <= reach * reach && is_covered(other, x + a, y + d))
        };
        (0..one.len()).map(|index| ((index % width) as isize, (index / width) as isize)).filter(is_stray).count()
    };
    count(pictures) + count([pictures[1], pictures[0]])
}

/// The pixels in which two pictures' depths are farther apart than `tolerance`, or only one has any.
pub fn gaps(one: &[Option<f32>], other: &[Option<f32>], tolerance: f32) -> usize {
    let differs = |(one, other): &(&Option<f32>, &Option<f32>)| match one.zip(**other) {
        Some((one, other)) => (one - other).abs() > tolerance,
        None => one != other,
    };
    one.iter().zip(other).filter(differs).count()
}

/// Between two pictures of four bytes a pixel.
pub fn mean_flip(size: grainwork::glam::UVec2, reference: &[u8], picture: &[u8]) -> f32 {
    let image = |bytes: &[u8]| {
        let colors = Vec::from_iter(bytes.chunks(4).flat_map(|pixel| pixel[..3].to_vec()));
        nv_flip::FlipImageRgb8::with_data(size.x, size.y, &colors)
    };
    nv_flip::FlipPool::from_image(&nv_flip::flip(image(reference), image(picture), nv_flip::DEFAULT_PIXELS_PER_DEGREE))
        .mean()
}
