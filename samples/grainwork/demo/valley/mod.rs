//! A glacial valley of 16 x 16 km under a low sun, and its bare landscape as a subject for benchmarks.

mod cover;
mod grid;
mod layers;
mod layout;
mod plants;
mod relief;
mod road;
mod rocks;
mod sowing;

use grainwork::glam::{DVec2, DVec3, UVec2, Vec2, Vec3};
use grainwork::{
    Camera, Displacement, Landscape, LandscapeLayer, LayerBlend, Model, ModelLandscape, Projection, Raster, Variation,
};

use self::cover::Cover;
use self::grid::SIDE;
use self::layers::Looks;
use self::layout::{LOOKOUT, SUN, axis, beside_road, floor};
use self::relief::Relief;
use super::carving::smoothstep;
use super::props::{Set, with};
use super::{DEFAULT_DETAIL, Tour};

/// The detail for a driver that runs on the CPU.
pub const SOFTWARE_DETAIL: f64 = 0.03;
/// From the lookout up the valley, and over its woods.
pub const FLIGHT: Tour = Tour { seconds: FLIGHT_SECONDS, eye_and_target: flight, air: |_| 1.0 };

const FLIGHT_SECONDS: f64 = 60.0;
/// The cells a side of the heightmap at the default detail, and the width of a texel there. In metres, like all here.
const FULL_CELLS: i32 = 4096;
const FINEST_TEXEL: f64 = 0.001;
/// With fewer cells than this, the ground is not displaced.
const DISPLACED_CELLS: i32 = 1024;
const EYE_HEIGHT: f64 = 1.7;
/// The first camera's view.
const GAZE: DVec3 = DVec3::new(0.05, 0.05, -1.0);

/// The layers that the bare landscape has.
#[derive(Clone, Copy)]
pub enum Layering {
    /// Meadow, dry grass, cliff and snow.
    Four,
    Sixteen,
    /// Eight that each have an eighth of every point.
    Overlapping,
}

/// The shape of the ground, and what covers it.
struct Land {
    relief: Relief,
    cover: Cover,
    landscape: Landscape<usize>,
}

impl Land {
    /// Its heights grow in number with `share`, up to a share of 1.
    fn new(set: &mut Set, looks: &Looks, share: f32) -> Self {
        let cells = FULL_CELLS >> (-share.log2() / 2.0).round().clamp(0.0, 5.0) as u32;
        let relief = Relief::new(cells);
        let cover = Cover::new(&relief);
        let layers = layers::layers(set, looks, &cover);
        let heights = relief.heights.to_raster(|height| height);
        let mut landscape = Landscape::new(DVec2::splat(f64::from(SIDE)), heights, layers[0].material);
        (landscape.layers, landscape.texel) = (layers, FINEST_TEXEL * f64::from(FULL_CELLS / cells));
        landscape.variation = Some(with(&Variation::default(), |it| (it.size, it.color) = (28.0, 0.25)));
        Self { relief, cover, landscape }
    }

    /// The point of the ground at an x and z.
    fn under(&self, at: Vec2) -> DVec3 {
        DVec3::new(f64::from(at.x), self.landscape.height_at(at.as_dvec2()), f64::from(at.y))
    }

    fn eye_over(&self, at: Vec2) -> DVec3 {
        self.under(at) + DVec3::Y * EYE_HEIGHT
    }

    /// The rise for each metre uphill.
    fn steepness(&self, at: Vec2) -> f32 {
        self.landscape.normal_at(at.as_dvec2()).y.min(1.0).acos().tan()
    }
}

/// `detail` is in millions, as `--detail` has it.
pub fn valley(detail: f64) -> Model {
    let (mut set, looks, share) = start(detail);
    let mut land = Land::new(&mut set, &looks, share);
    let scaled = |full: f32, least: f32, most: f32| (full * share).clamp(least, most);
    road::add_paving(&mut set, &looks, scaled(384.0, 64.0, 384.0) as usize);
    road::add_puddles(&mut set, &land);
    road::add_statues(&mut set, &land, scaled(1e6, 5e3, 5e7));
    rocks::add_rocks(&mut set, &land, &looks, scaled(16e3, 40.0, 1e5) as usize, scaled(6e4, 300.0, 1e5));
    plants::add_trees(&mut set, &land, scaled(18e4, 100.0, 1e6) as usize, scaled(6e4, 1200.0, 1e6) as usize);
    plants::add_grass(&mut set, &land, scaled(3e3, 40.0, 1e4) as usize, scaled(1500.0, 300.0, 5e3) as usize);

    let (eye, walker) = (land.eye_over(LOOKOUT), land.eye_over(beside_road(road::FIRST_PUDDLE - 2.2, 0.6)));
    let aloft = DVec3::new(-150.0, 700.0, 3300.0);
    set.model.cameras = vec![
        camera(eye, GAZE, 58.0),
        camera(walker, DVec3::new(0.55, -0.85, -1.0), 55.0),
        camera(aloft, DVec3::new(0.12, -0.08, -1.0), 50.0),
    ];
    let is_displaced = land.relief.heights.cells >= DISPLACED_CELLS;
    land.landscape.displacement = is_displaced.then(|| with(&Displacement::default(), |it| it.magnitude = 0.1));
    finish(set, land.landscape)
}

/// The landscape alone and without displacement, seen on foot with no sky in sight.
pub fn terrain(detail: f64, layering: Layering) -> Model {
    let (mut set, looks, share) = start(detail);
    let mut land = Land::new(&mut set, &looks, share);
    let all = &land.landscape.layers;
    let named = |name: &str| {
        all.iter().find(|layer| set.model.materials[layer.material].name == name).expect("it is a layer").clone()
    };
    let layers = match layering {
        Layering::Four => ["meadow", "dry grass", "grey cliff", "snow"].map(named).to_vec(),
        Layering::Sixteen => all.clone(),
        Layering::Overlapping => {
            let names = ["meadow", "dry grass", "moss", "bare earth", "forest floor", "gravel", "scree", "firn"];
            (1..).zip(names.map(named)).map(|(count, layer)| evenly(layer, count)).collect()
        }
    };
    land.landscape.layers = layers;
    set.model.cameras.push(camera(land.eye_over(LOOKOUT), DVec3::new(0.0, -0.5, -1.0), 60.0));
    finish(set, land.landscape)
}

/// As the highest of `count` layers that have equal shares everywhere.
fn evenly(mut layer: LandscapeLayer<usize>, count: u8) -> LandscapeLayer<usize> {
    let weights = Raster::filled(UVec2::splat(2), u8::MAX / count).expect("its size is in range");
    (layer.masks, layer.weights, layer.blend) = (Vec::new(), Some(weights), LayerBlend::Lerp);
    layer
}

/// A set with the ground's textures, and the detail as a share of the default.
fn start(detail: f64) -> (Set, Looks, f32) {
    let share = (detail / DEFAULT_DETAIL) as f32;
    let mut set = Set::new(2e6 * share.sqrt());
    let looks = Looks::new(&mut set);
    (set, looks, share)
}

fn finish(mut set: Set, landscape: Landscape<usize>) -> Model {
    set.model.landscapes.push(ModelLandscape::new("valley", landscape));
    let settings = &mut set.model.settings;
    (settings.sun_direction, settings.sun_color) = (SUN, Vec3::new(1.9, 1.45, 0.95));
    (settings.haze_distance, settings.exposure) = (20_000.0, 0.3);
    set.model
}

fn camera(eye: DVec3, gaze: DVec3, degrees: f64) -> Camera {
    let camera = Camera::look_at(eye, eye + gaze).expect("the points differ");
    with(&camera, |it| it.projection = Projection::Perspective(degrees))
}

/// It starts as the first camera stands, and climbs faster than the trees ahead of it do.
fn flight(seconds: f64) -> (DVec3, DVec3) {
    let ahead = 2600.0 * smoothstep(0.0, 1.0, (seconds / FLIGHT_SECONDS) as f32).powf(1.5);
    let (at, climb) = (axis(ahead), 300.0 * (1.0 - (-ahead / 700.0).exp()));
    let eye = Vec3::new(at.x, floor(LOOKOUT) + climb, at.y).as_dvec3() + DVec3::Y * EYE_HEIGHT;
    (eye, eye + GAZE)
}
