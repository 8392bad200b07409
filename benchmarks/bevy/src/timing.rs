//! Times frames of a grid of meshlet meshes, drawn without a window from a near and a far camera.
use crate::{arguments::Args, die};
use bevy::{
    app::{PluginsState, SubApps},
    asset::{AssetMetaCheck, LoadState},
    camera::RenderTarget,
    core_pipeline::{
        schedule::{Core3d, Core3dSystems},
        tonemapping::{DebandDither, Tonemapping},
    },
    diagnostic::DiagnosticsStore,
    log::{Level, LogPlugin},
    pbr::experimental::meshlet::*,
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        diagnostic::RenderDiagnosticsPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_asset::RenderAssets,
        render_resource::{CachedPipelineState, PipelineCache},
        renderer::{RenderAdapterInfo, RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue},
        settings::WgpuSettings,
        texture::GpuImage,
    },
    tasks::block_on,
    window::ExitCondition,
};
use std::{collections::BTreeMap, path::PathBuf, time::Instant};

/// Bevy has no diagnostics span around the meshlet material pass, so we bracket it (and the
/// frame) ourselves: 0 frame start, 1 before Core3dSystems::MainPass, 2 after it, 3 frame end.
#[derive(Resource)]
struct Stamps(wgpu::QuerySet);

fn stamp<const I: u32>(stamps: Res<Stamps>, mut ctx: RenderContext) {
    ctx.command_encoder().write_timestamp(&stamps.0, I);
}

struct Bench {
    apps: SubApps,
    device: wgpu::Device,
    queue: RenderQueue,
}

impl Bench {
    fn render_world(&self) -> &World {
        use bevy::app::AppLabel;
        self.apps.sub_apps[&RenderApp.intern()].world()
    }

    fn wait(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap_or_else(|e| die(e));
    }

    /// One frame. Returns (ms until submitted, ms until the GPU is idle).
    fn frame(&mut self) -> (f64, f64) {
        let start = Instant::now();
        self.apps.update();
        let cpu = start.elapsed();
        self.wait();
        let wall = start.elapsed();
        if !self.apps.main.world().resource::<Messages<AppExit>>().is_empty() {
            die("Bevy asked to exit (render error or interrupt)");
        }
        (cpu.as_secs_f64() * 1e3, wall.as_secs_f64() * 1e3)
    }

    /// Runs frames until every pipeline is compiled and no new one has appeared for three frames.
    fn settle(&mut self) {
        let (start, mut quiet, mut last) = (Instant::now(), 0, 0);
        while quiet < 3 {
            self.frame();
            let cache = self.render_world().resource::<PipelineCache>();
            let all = cache.pipelines().count();
            let pending: Vec<_> =
                cache.pipelines().map(|p| &p.state).filter(|s| !matches!(s, CachedPipelineState::Ok(_))).collect();
            quiet = if all > 0 && all == last && pending.is_empty() { quiet + 1 } else { 0 };
            last = all;
            if !pending.is_empty() && start.elapsed().as_secs() > 180 {
                die(format!("pipelines never compiled: {pending:?}"));
            }
        }
    }

    fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    fn read_back(&self, dst: &wgpu::Buffer, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Vec<u8> {
        let mut encoder = self.device.create_command_encoder(&default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        dst.map_async(wgpu::MapMode::Read, .., |r| r.unwrap());
        self.wait();
        let bytes = dst.get_mapped_range(..).to_vec();
        dst.unmap();
        bytes
    }

    fn pixels(&self, target: &Handle<Image>, (w, h): (u32, u32)) -> Vec<u8> {
        let texture = &self.render_world().resource::<RenderAssets<GpuImage>>().get(target).unwrap().texture;
        let pitch = (w * 4).next_multiple_of(256);
        let dst = self.buffer(pitch as u64 * h as u64, READ_BACK);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        let padded = self.read_back(&dst, |e| {
            let to = wgpu::TexelCopyBufferInfo { buffer: &dst, layout };
            e.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size())
        });
        padded.chunks(pitch as usize).flat_map(|row| &row[..w as usize * 4]).copied().collect()
    }

    /// Takes the GPU ms that RenderDiagnosticsPlugin delivered this frame (they lag two frames).
    /// Spans of one name are summed: meshlet and ordinary shadow passes share theirs.
    fn take_spans(&mut self) -> Vec<(String, f64)> {
        let mut store = self.apps.main.world_mut().resource_mut::<DiagnosticsStore>();
        let mut out = Vec::new();
        for d in store.iter_mut() {
            let name = d.path().as_str().strip_prefix("render/").and_then(|p| p.strip_suffix("/elapsed_gpu"));
            if let Some(name) = name.filter(|_| d.history_len() > 0) {
                out.push((format!("gpu_span/{}", name.replace(' ', "_")), d.values().sum()));
            }
            d.clear_history();
        }
        out
    }
}

const READ_BACK: wgpu::BufferUsages = wgpu::BufferUsages::COPY_DST.union(wgpu::BufferUsages::MAP_READ);
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

/// The most slots (8 bytes each in four buffers) that Bevy allows and the device can bind.
fn most_slots() -> u32 {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let options = wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..default() };
    let adapter =
        block_on(instance.request_adapter(&options)).unwrap_or_else(|e| die(format!("no Vulkan device: {e}")));
    let slots = (adapter.limits().max_storage_buffer_binding_size as u64 / 8).ilog2().min(25);
    // Some drivers dislike being unloaded and loaded again.
    std::mem::forget((adapter, instance));
    slots
}

/// Times `baked`, or the asset at `a.mesh` if there is none, prints the results and ends the process.
pub fn time_frames(a: Args, baked: Option<MeshletMesh>) -> ! {
    let mesh_path = std::path::absolute(&a.mesh).unwrap();
    let slots = 1u32 << a.slots.unwrap_or_else(most_slots);

    let mut settings = WgpuSettings { backends: Some(wgpu::Backends::VULKAN), ..default() };
    // Bevy drops this flag itself when DX12 is not among the backends, but decides that inside
    // default(). Left on, it costs extra GPU work for each indirect dispatch and draw.
    settings.instance_flags = (settings.instance_flags - wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL).with_env();
    let mut app = App::new();
    app.add_plugins((
        DefaultPlugins
            .set(LogPlugin { level: Level::WARN, ..default() })
            .set(AssetPlugin {
                file_path: mesh_path.parent().unwrap().to_string_lossy().into(),
                meta_check: AssetMetaCheck::Never,
                ..default()
            })
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { render_creation: settings.into(), synchronous_pipeline_compilation: true, ..default() })
            .disable::<PipelinedRenderingPlugin>(),
        MeshletPlugin { cluster_buffer_slots: slots },
    ));
    if a.gpu_timers {
        app.add_plugins(RenderDiagnosticsPlugin);
    }
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();

    let device = app.world().resource::<RenderDevice>().wgpu_device().clone();
    let queue = app.world().resource::<RenderQueue>().clone();
    let info = app.world().resource::<RenderAdapterInfo>();
    println!("device bevy=0.19.1 name={:?} driver={:?}", info.name, format!("{} {}", info.driver, info.driver_info));
    println!(
        "scene instances={} size={}x{} shadows={} cluster_buffer_slots={slots} warmup={} frames={}",
        a.grid * a.grid,
        a.size.0,
        a.size.1,
        a.shadows,
        a.warmup,
        a.frames
    );
    let can_stamp =
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
    let stamps = (a.gpu_timers && can_stamp).then(|| {
        let set = device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 4,
        });
        app.sub_app_mut(RenderApp)
            .insert_resource(Stamps(set.clone()))
            .add_systems(
                RenderGraph,
                (
                    stamp::<0>.after(RenderGraphSystems::Begin).before(RenderGraphSystems::Render),
                    stamp::<3>.after(RenderGraphSystems::Render).before(RenderGraphSystems::Submit),
                ),
            )
            .add_systems(
                Core3d,
                (
                    stamp::<1>.after(Core3dSystems::Prepass).before(Core3dSystems::MainPass),
                    stamp::<2>.after(Core3dSystems::MainPass).before(Core3dSystems::EarlyPostProcess),
                ),
            );
        set
    });
    let mut b = Bench { apps: std::mem::take(app.sub_apps_mut()), device, queue };

    let mesh = match baked {
        Some(m) => b.apps.main.world_mut().resource_mut::<Assets<MeshletMesh>>().add(m),
        None => {
            let server = b.apps.main.world().resource::<AssetServer>().clone();
            let handle = server.load(PathBuf::from(mesh_path.file_name().unwrap()));
            while !server.is_loaded_with_dependencies(&handle) {
                if let LoadState::Failed(e) = server.load_state(&handle) {
                    die(e);
                }
                b.frame();
            }
            handle
        }
    };
    let world = b.apps.main.world_mut();
    let material = world
        .resource_mut::<Assets<StandardMaterial>>()
        .add(StandardMaterial { base_color: Color::srgb(0.8, 0.8, 0.8), ..default() });
    let n = a.grid as f32;
    for i in 0..a.grid * a.grid {
        let (x, z) = ((i % a.grid) as f32, (i / a.grid) as f32);
        let angle = (i as f64 * 2.399963 % std::f64::consts::TAU) as f32;
        world.spawn((
            MeshletMesh3d(mesh.clone()),
            MeshMaterial3d(material.clone()),
            Transform::from_xyz(x - (n - 1.0) / 2.0, 0.0, z - (n - 1.0) / 2.0)
                .with_rotation(Quat::from_rotation_y(angle)),
        ));
    }
    world.spawn((
        DirectionalLight { illuminance: 3500.0, shadow_maps_enabled: a.shadows, ..default() },
        Transform::from_xyz(0.5, 0.8, 0.4).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let mut image = Image::new_target_texture(a.size.0, a.size.1, FORMAT, None);
    image.texture_descriptor.usage |= wgpu::TextureUsages::COPY_SRC;
    let target = world.resource_mut::<Assets<Image>>().add(image);
    let camera = world
        .spawn((
            Camera3d::default(),
            Camera { clear_color: ClearColorConfig::Custom(Color::srgb(0.0, 0.0, 0.25)), ..default() },
            RenderTarget::from(target.clone()),
            Projection::Perspective(PerspectiveProjection { fov: 60f32.to_radians(), far: 1e5, ..default() }),
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
        ))
        .id();

    let resolved = b.buffer(32, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
    let stamp_bytes = b.buffer(32, READ_BACK);
    let tick_ms = b.queue.get_timestamp_period() as f64 * 1e-6;
    for (name, eye, at) in [
        ("near", Vec3::new(0.0, 0.8, n / 2.0 + 1.0), Vec3::new(0.0, 0.0, n / 2.0 - 3.0)),
        ("far", Vec3::new(0.0, n * 0.35, n * 0.6), Vec3::ZERO),
    ] {
        b.apps.main.world_mut().entity_mut(camera).insert(Transform::from_translation(eye).looking_at(at, Vec3::Y));
        b.settle();
        for _ in 0..a.warmup {
            b.frame();
        }
        b.take_spans();
        let mut samples = BTreeMap::<String, Vec<f64>>::new();
        for _ in 0..a.frames {
            let (cpu, wall) = b.frame();
            let mut row = b.take_spans();
            row.extend([("wall".into(), wall), ("cpu_update".into(), cpu)]);
            if let Some(set) = &stamps {
                let bytes = b.read_back(&stamp_bytes, |e| {
                    e.resolve_query_set(set, 0..4, &resolved, 0);
                    e.copy_buffer_to_buffer(&resolved, 0, &stamp_bytes, 0, 32);
                });
                let t: Vec<i64> = bytes.as_chunks().0.iter().map(|c| i64::from_le_bytes(*c)).collect();
                for (key, from, to) in [
                    ("gpu_frame", 0, 3),
                    ("gpu_before_shading", 0, 1),
                    ("gpu_shading", 1, 2),
                    ("gpu_after_shading", 2, 3),
                ] {
                    row.push((key.into(), (t[to] - t[from]) as f64 * tick_ms));
                }
            }
            for (key, ms) in row {
                samples.entry(key).or_default().push(ms);
            }
        }
        samples.values_mut().for_each(|v| v.sort_by(f64::total_cmp));
        let median = |v: &[f64]| 0.5 * (v[(v.len() - 1) / 2] + v[v.len() / 2]);
        let show = |key: &str| samples.get(key).map_or("n/a".into(), |v| format!("{:.3}", median(v)));

        // Geometry is grey on a blue background; coverage shows that something was really drawn.
        let pixels = b.pixels(&target, a.size);
        let covered = pixels.chunks(4).filter(|p| !(p[0] == 0 && p[2] > 32)).count();
        println!(
            "RESULT camera={name} wall_ms={} cpu_update_ms={} gpu_frame_ms={} gpu_visibility_ms={} gpu_shading_ms={} coverage={:.4}",
            show("wall"),
            show("cpu_update"),
            show("gpu_frame"),
            show("gpu_span/meshlet_visibility_buffer_raster"),
            show("gpu_shading"),
            covered as f64 * 4.0 / pixels.len() as f64
        );
        for (key, v) in &samples {
            println!(
                "  {name} {key:<52} median={:.3} min={:.3} max={:.3} n={}",
                median(v),
                v[0],
                v[v.len() - 1],
                v.len()
            );
        }
        if covered == 0 {
            eprintln!("bevy-peer: WARNING: camera {name} drew nothing; its timings mean nothing");
        }
        if let Some(png) = &a.png {
            let path = png.with_file_name(format!("{}-{name}.png", png.file_stem().unwrap_or_default().display()));
            let size = wgpu::Extent3d { width: a.size.0, height: a.size.1, depth_or_array_layers: 1 };
            let image = Image::new(size, wgpu::TextureDimension::D2, pixels, FORMAT, default());
            image
                .try_into_dynamic()
                .unwrap()
                .to_rgb8()
                .save(&path)
                .unwrap_or_else(|e| die(format!("{}: {e}", path.display())));
            println!("  {name} png {}", path.display());
        }
    }
    // Skip the teardown of the app and driver: nothing is left to measure.
    std::process::exit(0);
}
