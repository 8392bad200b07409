//! Finds the crossover between the rasterisers by timing them on this device, and picks a frame's paths.

use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec3, UVec2};

use crate::foresight::Cameras;
use crate::frame::Frames;
use crate::gpu::Device;
use crate::graph::{Account, Runner};
use crate::pack::ClusterGeometry;
use crate::passes::Paths;
use crate::scene::Scene;
use crate::shaders::SMALL_EDGE_LIMIT;
use crate::view_setup::Order;
use crate::{
    BakedMesh, Camera, Crossover, Error, Instance, Material, Projection, RasterMode, Result, Settings, Show, View,
};

/// The longest edges, in pixels, that are timed.
const EDGES: [f32; 6] = [4.0, 8.0, 16.0, 32.0, 63.0, 128.0];
/// Culling knows only a bound on a cluster's longest edge. A baked cluster's edges are mostly this much shorter on screen,
/// while those of the test cluster all have that length.
const LONGEST_OVER_TYPICAL: f32 = 4.0;
/// The quads along each side of the test cluster.
const QUADS: u8 = 8;
/// The first warms up, and the fastest counts.
const REPEATS: usize = 3;

impl Paths {
    /// `crossover` matters only in the modes that mix paths.
    pub fn new(device: &Device, mode: RasterMode, crossover: Option<Crossover>) -> Result<Self> {
        let info = device.info();
        let Crossover { tiled, hardware } = crossover.unwrap_or(Crossover::new(0.0, f32::INFINITY));
        let compute = Self {
            tiled_from: tiled.min(SMALL_EDGE_LIMIT as f32),
            hardware_from: f32::INFINITY,
            hardware_clips: false,
            mesh_shaders: info.mesh_shaders,
        };
        Ok(match mode {
            // With fewer bits than the compute paths, the hardware would open seams beside them.
            RasterMode::Auto if device.subpixel_bits() >= 8 => Self { hardware_from: hardware, ..compute },
            RasterMode::Auto | RasterMode::Compute => compute,
            RasterMode::Tiled => Self { tiled_from: 0.0, ..compute },
            RasterMode::Mesh if !info.mesh_shaders => {
                return Err(Error::Unsupported(format!(
                    "{} has no mesh shaders. Use the indirect path instead",
                    info.name
                )));
            }
            RasterMode::Mesh | RasterMode::Indirect => {
                Self { hardware_from: 0.0, hardware_clips: true, mesh_shaders: mode == RasterMode::Mesh, ..compute }
            }
        })
    }
}

/// Covers a picture with right triangles of each size in turn, and draws them on each path.
/// No other frame may be in flight.
pub fn calibrate(runner: &mut Runner) -> Result<Crossover> {
    let device = runner.device().clone();
    // A GPU shows its speed only under load, and a CPU would take seconds over that.
    let (side, layers) = if device.info().kind == "cpu" { (256, 1) } else { (2048, 3) };
    let settings = Settings { size: UVec2::splat(side), occlusion: false, show: Show::Depth, ..Settings::default() };
    let camera = Camera { projection: Projection::Orthographic(side.into()), ..Camera::default() };
    let view = View { outputs: Vec::new(), ..View::new(&camera, &settings) };
    let forced = [(f32::INFINITY, f32::INFINITY), (0.0, f32::INFINITY), (0.0, 0.0)];

    let mut frames = Frames::new();
    let mut times = [[f64::INFINITY; 3]; EDGES.len()];
    for (edge, times) in EDGES.into_iter().zip(&mut times) {
        let mut scene = covering_scene(&device, edge, side, layers)?;
        for ((tiled, hardware), time) in forced.into_iter().zip(times) {
            if tiled > 0.0 && edge > SMALL_EDGE_LIMIT as f32 {
                continue;
            }
            let paths = Paths::new(&device, RasterMode::Auto, Some(Crossover::new(tiled, hardware)))?;
            for _ in 0..REPEATS {
                let orders = [Order { view: &view, cameras: Cameras::only(camera), paths, only: None, still: None }];
                runner.run(|graph| frames.record(graph, &mut scene, &orders))?;
                scene.submitted();
                let passes = runner.finish_oldest()?.times.into_iter();
                let raster =
                    passes.filter(|pass| matches!(pass.account, Account::RasterCompute | Account::RasterHardware));
                *time = time.min(raster.map(|pass| pass.milliseconds).sum());
            }
        }
    }
    Ok(Crossover::new(
        (overtakes_at(times.map(|[small, tiled, _]| tiled / small)) * LONGEST_OVER_TYPICAL)
            .min(SMALL_EDGE_LIMIT as f32),
        overtakes_at(times.map(|[small, tiled, hardware]| hardware / small.min(tiled))),
    ))
}

/// The edge from which a path is the faster for good, given its time over the other's at each of [`EDGES`].
fn overtakes_at(ratios: [f64; EDGES.len()]) -> f32 {
    match ratios.iter().rposition(|ratio| *ratio >= 1.0) {
        None => EDGES[0],
        Some(last) if last + 1 == EDGES.len() => f32::INFINITY,
        // The other path could not be timed at the next size at all.
        Some(last) if ratios[last + 1] == 0.0 => EDGES[last + 1],
        Some(last) => {
            let along = ratios[last].ln() / (ratios[last] / ratios[last + 1]).ln();
            (EDGES[last] * (EDGES[last + 1] / EDGES[last]).powf(along as f32)).round()
        }
    }
}

fn covering_scene(device: &Arc<Device>, edge: f32, side: u32, layers: u32) -> Result<Scene> {
    let mut scene = Scene::new(device)?;
    let material = scene.materials.add(&Material::default())?;
    let mesh = scene.add_mesh(&BakedMesh::of_one_cluster(&grid_cluster()), true, &[material])?;
    let quad = f64::from(edge) / std::f64::consts::SQRT_2;
    let spacing = quad * f64::from(QUADS);
    let across = (f64::from(side) / spacing).ceil() as u32;
    for index in 0..across * across * layers {
        let corner = |step: u32| f64::from(step % across) * spacing - f64::from(side) / 2.0;
        let position = DVec3::new(corner(index), corner(index / across), -f64::from(1 + index / (across * across)));
        let transform = DAffine3::from_translation(position) * DAffine3::from_scale(DVec3::splat(quad));
        scene.instances.add(&Instance::new(mesh, transform), &mut scene.meshes, &mut scene.materials)?;
    }
    Ok(scene)
}

fn grid_cluster() -> ClusterGeometry {
    const ROW: u8 = QUADS + 1;
    let quad = |index: u8| {
        let corner = index / QUADS * ROW + index % QUADS;
        [[corner, corner + 1, corner + ROW], [corner + 1, corner + ROW + 1, corner + ROW]]
    };
    let mut positions = Vec::new();
    let mut number = |index: u8| {
        let position = IVec3::new((index % ROW).into(), (index / ROW).into(), 0);
        positions.extend((!positions.contains(&position)).then_some(position));
        positions.iter().take_while(|&&earlier| earlier != position).count() as u8
    };
    let triangles: Vec<_> = (0..QUADS * QUADS).flat_map(quad).map(|corners| corners.map(&mut number)).collect();
    ClusterGeometry { positions, material_slots: vec![0; triangles.len()], triangles, ..ClusterGeometry::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_takes_over_where_it_wins_for_good() {
        assert_eq!(overtakes_at([9.0, 4.0, 2.0, 0.5, 0.3, 0.2]), 23.0);
        assert_eq!(overtakes_at([9.0, 0.9, 2.0, 0.5, 0.3, 0.2]), 23.0);
        assert_eq!(overtakes_at([9.0, 8.0, 7.0, 6.0, 5.0, 4.0]), f32::INFINITY);
        assert_eq!(overtakes_at([9.0, 8.0, 7.0, 6.0, 5.0, 0.0]), 128.0);
        assert_eq!(overtakes_at([0.5; 6]), 4.0);
    }
}
