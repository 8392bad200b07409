//! Fails Vulkan's calls one by one under a renderer, and starves it of memory.

use std::io::Write;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use ash::vk::Result as Code;
use glam::{DAffine3, DVec2, DVec3, UVec2};

use crate::bake::tests::shapes::ball;
use crate::gpu::faults::{Fault, Headless, LOSING, SPY, Spy, lend, spy, unwatched};
use crate::gpu::{Delivery, Device, Submission};
use crate::passes::cull::ListRoom;
use crate::{
    AntiAliasing, BakedMesh, BakedTexture, Camera, Crossover, DeviceSettings, Error, Instance, Landscape, Map,
    Material, Paging, PixelFormat, PoolKind, Raster, RasterMode, Renderer, Result, Settings, Show, TextureUsage, View,
    bake,
};

fn mesh() -> BakedMesh {
    let mut mesh = ball(24, 0.05);
    mesh.material_slots.clear();
    mesh.uvs[0] = mesh.positions.iter().map(|point| point.truncate()).collect();
    bake(&mesh, |_| {}).unwrap()
}

fn open(mesh: &BakedMesh, texture_side: u32, validate: bool) -> Result<Renderer> {
    furnish(Renderer::new(&DeviceSettings { validate, ..DeviceSettings::default() })?, mesh, texture_side)
}

fn furnish(mut renderer: Renderer, mesh: &BakedMesh, texture_side: u32) -> Result<Renderer> {
    let fill =
        |region: crate::TexelRegion, texels: &mut [[f32; 4]]| texels.fill([0.1 * region.level as f32, 0.5, 0.2, 1.0]);
    let texture = BakedTexture::generated(UVec2::splat(texture_side), TextureUsage::Color, Paging::default(), fill)?;
    let base_color_map = Some(Map::new(renderer.add_texture(&texture)?));
    let material = renderer.add_material(&Material { base_color_map, ..Material::default() })?;
    let mesh = renderer.add_mesh(mesh, &[material])?;
    renderer.add_instance(&Instance::new(mesh, DAffine3::IDENTITY))?;
    Ok(renderer)
}

fn camera() -> Camera {
    Camera::look_at(DVec3::Z * 2.5, DVec3::ZERO).unwrap()
}

fn settings() -> Settings {
    Settings {
        size: UVec2::splat(24),
        error: 0.0,
        mip_bias: -4.0,
        crossover: Some(Crossover::new(64.0, f32::INFINITY)),
        anti_aliasing: AntiAliasing::None,
        ambient_occlusion: false,
        shadows: false,
        ..Settings::default()
    }
}

/// With shadows and all effects.
fn finished() -> Settings {
    Settings { anti_aliasing: Settings::default().anti_aliasing, ambient_occlusion: true, shadows: true, ..settings() }
}

/// Repeats a step that ran out of memory, as a host might.
fn twice<T>(mut step: impl FnMut() -> Result<T>) -> Result<T> {
    step().or_else(|error| if let Error::OutOfMemory(_) = error { step() } else { Err(error) })
}

/// A renderer's life, with both kinds of pool and of pipeline. Returns its last picture.
fn live(open: impl Fn() -> Result<Renderer>) -> Result<Vec<u8>> {
    let mut renderer = twice(open)?;
    let sparse = Settings { pools: PoolKind::Sparse, ..settings() };
    let outcome = (|| {
        twice(|| renderer.render(&camera(), &Settings { raster: RasterMode::Indirect, ..finished() }))?;
        twice(|| renderer.settle(&camera(), &sparse))?;
        twice(|| renderer.pipeline_cache())?;
        twice(|| renderer.render_picture(&camera(), &settings()))
    })();
    if let Err(lost @ Error::DeviceLost { .. }) = &outcome {
        assert_eq!(renderer.wait().unwrap_err().to_string(), lost.to_string());
    }
    renderer.close()?;
    Ok(outcome?.bytes)
}

/// The life of one that presents more frames than its swapchain has images, whether they fail or not.
fn present(validate: bool) -> Result<Vec<u8>> {
    let device = DeviceSettings { validate, ..DeviceSettings::default() };
    let mut renderer = twice(|| Renderer::with_surface(&device, Box::new(Headless)))?;
    let frames = Vec::from_iter((0..12).map(|_| twice(|| renderer.render(&camera(), &settings()))));
    let outcome = frames.into_iter().try_for_each(|frame| frame).and_then(|()| renderer.read_picture());
    renderer.close()?;
    Ok(outcome?.bytes)
}

#[test]
fn any_call_can_fail_and_leave_a_typed_error_and_no_leak() {
    let mesh = mesh();
    assert!(fail_each(&|validate| live(|| open(&mesh, 256, validate)), |_| true) >= 28);
}

/// There, a renderer waits for its own semaphores, and never for the whole device.
#[test]
fn so_can_those_on_a_hosts_device() {
    let mesh = mesh();
    let live_as_guest = |validate| {
        let settings = DeviceSettings { validate, ..DeviceSettings::default() };
        let host = unwatched(|| Device::new(&settings, &[])).unwrap();
        let outcome = live(|| furnish(Renderer::on_host_device(lend(&host), &settings)?, &mesh, 256));
        assert!(spy(|spy| !spy.calls.contains_key("vkDeviceWaitIdle")));
        let log = host.validation_log().clone();
        unwatched(|| drop(host));
        log.check().and(outcome)
    };
    let is_chosen =
        |function: &str| ["Semaphore", "Queue", "Cache", "AllocateMemory"].iter().any(|it| function.contains(it));
    assert!(fail_each(&live_as_guest, is_chosen) >= 6);
}

#[test]
fn so_can_those_that_present() {
    if Headless::is_offered() {
        assert_eq!(fail_each(&present, |function| function.contains("Surface") || function.ends_with("KHR")), 8);
    } else {
        crate::skip::skip("the device has no headless surface");
    }
}

/// A thread that hangs in the driver cannot be stopped, so this ends the process, and says after which fault.
fn unless_it_hangs<T>(fault: Option<Fault>, life: impl FnOnce() -> T) -> T {
    let (_alive, ended) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if ended.recv_timeout(Duration::from_secs(300)) == Err(RecvTimeoutError::Timeout) {
            // Past the harness's capture, which would be lost.
            std::io::stderr().write_all(format!("the renderer hangs after {fault:?}\n").as_bytes()).unwrap();
            std::process::abort();
        }
    });
    life()
}

/// Has a life meet a fault in each of the chosen functions, and returns how many of those it calls.
///
/// `GRAINWORK_THOROUGH` has it fail the calls one by one. Otherwise it takes the middle one of each function, without validation.
fn fail_each(live: &(dyn Fn(bool) -> Result<Vec<u8>> + Sync), is_chosen: fn(&str) -> bool) -> usize {
    let is_thorough = std::env::var_os("GRAINWORK_THOROUGH").is_some();
    let prefix = std::env::var("GRAINWORK_FAULTS").unwrap_or_default();
    let run = |fault: Option<Fault>, validate: bool| {
        SPY.set(Some(Spy::default()));
        spy(|spy| spy.fault = fault);
        let (outcome, spy) = (unless_it_hangs(fault, || live(validate)), SPY.take().unwrap());
        assert_eq!(spy.objects, 0, "objects are left after {fault:?}");
        assert_eq!(spy.destroyed_early, 0, "a pool was destroyed under its bind after {fault:?}");
        (outcome, spy)
    };
    let (wanted, mut clean) = run(None, true);
    clean.calls.retain(|function, _| is_chosen(function));
    let (wanted, mut faults) = (wanted.unwrap(), Vec::new());
    for (&function, &count) in clean.calls.iter().filter(|(function, _)| function.starts_with(&prefix)) {
        // These are called for each command, always from the same line.
        let stride = if function.ends_with("NameEXT") || function.ends_with("Sets") { 23 } else { 1 };
        for nth in (0..count).step_by(stride).filter(|_| is_thorough).chain([count / 2]) {
            let fault = Fault { function, nth, times: 1, code: Code::ERROR_OUT_OF_DEVICE_MEMORY };
            faults.push(fault);
            faults.extend(LOSING.contains(&function).then_some(Fault { code: Code::ERROR_DEVICE_LOST, ..fault }));
        }
        if is_thorough || ["vkAllocateMemory", "vkQueueSubmit2", "vkQueuePresentKHR"].contains(&function) {
            // A wait that never works again cannot be made safe.
            let times = if function.contains("Wait") { 6 } else { u32::MAX };
            faults.push(Fault { function, nth: count / 2, times, code: Code::ERROR_OUT_OF_HOST_MEMORY });
        }
    }
    println!("{} faults in {} functions", faults.len(), clean.calls.len());
    assert!(!faults.is_empty(), "no function starts with '{prefix}'");
    let met = AtomicUsize::new(0);
    let meet = |fault: &Fault| {
        let (outcome, spy) = run(Some(*fault), std::env::var_os("GRAINWORK_VALIDATE").is_some());
        met.fetch_add(spy.has_failed.into(), Relaxed);
        outcome
    };
    let try_one = |fault: &Fault| match meet(fault) {
        Ok(picture) => assert!(picture == wanted, "another picture after {fault:?}"),
        Err(Error::DeviceLost { .. }) if fault.code == Code::ERROR_DEVICE_LOST => {}
        Err(Error::OutOfMemory(_)) if fault.times > 1 => {}
        Err(error) => panic!("{fault:?}: {error}"),
    };
    // These threads never end: NVIDIA's driver can deadlock if one that has used it does so while another destroys a device.
    // Each has a fixed share, since a thread that stole a life within a life would have two for one spy.
    let pool = ManuallyDrop::new(rayon::ThreadPoolBuilder::new().build().unwrap());
    pool.broadcast(|thread| faults.iter().skip(thread.index()).step_by(thread.num_threads()).for_each(try_one));
    // How many frames a view takes to settle depends on the workers, so a life may end before its last calls.
    assert!(met.into_inner() * 10 >= faults.len() * 9);
    clean.calls.len()
}

#[test]
fn pools_shrink_to_the_memory_that_there_is_and_a_loss_names_its_pass() {
    SPY.set(Some(Spy::default()));
    spy(|spy| spy.most_bytes = Some(400 << 20));
    let mut renderer = open(&mesh(), 32768, true).unwrap();
    let greedy = Settings { texture_pool: Some(1 << 30), mip_bias: 0.0, upload_budget: 1 << 20, ..settings() };
    let picture = renderer.render_picture(&camera(), &greedy).unwrap();
    let budget = renderer.stats().unwrap().textures.budget_bytes;
    assert!((32 << 20..=256 << 20).contains(&budget), "{budget}");

    // What no pool can make room for fails, and costs the pools nothing.
    let huge =
        Settings { size: UVec2::splat(4000), format: PixelFormat::Rgba32Float, show: Show::Lit, ..greedy.clone() };
    // The lists may be what is too large, so all that was learnt of them is forgotten.
    renderer.drawing.frames.rooms[0].lists.dicing_steps = 1;
    assert!(matches!(renderer.render(&camera(), &huge), Err(Error::OutOfMemory(_))));
    assert!(renderer.drawing.frames.rooms[0].lists == ListRoom::FIRST);
    assert!(renderer.render_picture(&camera(), &greedy).unwrap().bytes == picture.bytes);
    assert_eq!(renderer.stats().unwrap().textures.budget_bytes, budget);

    spy(|spy| spy.passes_left = Some(4));
    renderer.render(&camera(), &greedy).unwrap();
    spy(|spy| {
        spy.fault =
            Some(Fault { function: "vkGetQueryPoolResults", nth: 0, times: u32::MAX, code: Code::ERROR_DEVICE_LOST })
    });
    let message = renderer.wait().unwrap_err().to_string();
    assert!(message.contains("the last pass that began was 'cull instances'"), "{message}");
    renderer.close().unwrap();
    assert_eq!(SPY.take().unwrap().objects, 0);
}

#[test]
fn a_recorded_frame_without_memory_fails_and_leaves_the_next_one_smaller_pools_and_all_its_uploads() {
    SPY.set(Some(Spy::default()));
    spy(|spy| spy.most_bytes = Some(400 << 20));
    // The default for geometry follows the device, and the largest budget is the one that is halved.
    let greedy = Settings { texture_pool: Some(1 << 30), geometry_pool: Some(64 << 20), mip_bias: 0.0, ..settings() };
    let [mut recording, mut other] = [(); 2].map(|()| open(&mesh(), 32768, true).unwrap());
    let mut host = Submission::new(recording.runner.device(), "the host's").unwrap();
    let delivery = Delivery::Record(host.begin(&Delivery::PLAIN).unwrap().raw());
    let outcome = recording.submit(&[View::new(&camera(), &greedy)], &delivery, None);
    assert!(matches!(outcome, Err(Error::OutOfMemory(_))), "{outcome:?}");
    assert!(recording.scene.planner.streamer().ceiling <= 512 << 20);
    drop(host);

    let picture = recording.render_picture(&camera(), &greedy).unwrap();
    recording.close().unwrap();
    assert!(picture.bytes == other.render_picture(&camera(), &greedy).unwrap().bytes);
    other.close().unwrap();
    assert_eq!(SPY.take().unwrap().objects, 0);
}

#[test]
fn only_a_recording_that_broke_off_costs_a_command_pool() {
    SPY.set(Some(Spy::default()));
    let mut renderer = open(&mesh(), 256, false).unwrap();
    let (function, code) = ("vkAllocateDescriptorSets", Code::ERROR_OUT_OF_DEVICE_MEMORY);
    spy(|spy| (spy.fault, spy.calls) = (Some(Fault { function, nth: 0, times: 1, code }), Default::default()));
    for _ in 0..4 {
        renderer.render(&camera(), &settings()).unwrap();
    }
    renderer.close().unwrap();
    let spy = SPY.take().unwrap();
    assert_eq!((spy.has_failed, spy.calls["vkCreateCommandPool"], spy.objects), (true, 1, 0));
}

#[test]
fn every_pool_keeps_to_the_ceiling_and_failures_that_it_does_not_help_leave_it_as_it_was() {
    let mut renderer = open(&mesh(), 256, false).unwrap();
    let budgets = |renderer: &mut Renderer| {
        renderer.settle(&camera(), &finished()).unwrap();
        let stats = renderer.stats().unwrap();
        [stats.streaming.budget_bytes, stats.textures.budget_bytes, stats.shadows.budget_bytes]
    };
    assert!(budgets(&mut renderer).iter().all(|&budget| budget > 16 << 20));
    renderer.scene.planner.streamer().ceiling = 16 << 20;
    let lowered = budgets(&mut renderer);
    assert!(lowered.iter().all(|budget| (8 << 20..=16 << 20).contains(budget)), "{lowered:?}");
    // As recorded frames that fail do, one step at a time.
    while renderer.scene.planner.streamer().shrink_pools() {}
    assert_eq!(budgets(&mut renderer), lowered);
}

#[test]
fn a_readback_whose_wait_fails_leaves_later_frames_their_own_figures() {
    SPY.set(Some(Spy::default()));
    let mut renderer = open(&mesh(), 256, false).unwrap();
    let wanted = renderer.render_picture(&camera(), &settings()).unwrap();
    let (function, code) = ("vkGetQueryPoolResults", Code::ERROR_OUT_OF_HOST_MEMORY);
    spy(|spy| spy.fault = Some(Fault { function, nth: spy.calls[function], times: 1, code }));
    assert!(matches!(renderer.read_picture(), Err(Error::OutOfMemory(_))));
    let away = Camera::look_at(DVec3::Z * 2.5, DVec3::Z * 5.0).unwrap();
    for (camera, shows) in [(camera(), true), (away, false), (camera(), true)] {
        renderer.render(&camera, &settings()).and_then(|()| renderer.wait()).unwrap();
        assert_eq!(renderer.stats().unwrap().geometry.triangles > 0, shows);
    }
    assert!(renderer.render_picture(&camera(), &settings()).unwrap().bytes == wanted.bytes);
}

#[test]
fn an_edited_landscape_keeps_its_coarsest_page_after_a_failed_frame() {
    SPY.set(Some(Spy::default()));
    let mut renderer = Renderer::new(&DeviceSettings::default()).unwrap();
    let slope = |rise: f32| Raster::from_fn(UVec2::splat(33), |at| at.x as f32 * rise).unwrap();
    let material = renderer.add_material(&Material::default()).unwrap();
    let landscape = renderer.add_landscape(&Landscape::new(DVec2::splat(32.0), slope(0.1), material)).unwrap();
    let camera = Camera::look_at(DVec3::new(10.0, 9.0, 16.0), DVec3::new(10.0, 0.0, 16.0)).unwrap();
    let coarsest = Settings { error: 1000.0, show: Show::Depth, format: PixelFormat::Rgba32Float, ..settings() };
    let draw = |renderer: &mut Renderer| renderer.render_picture(&camera, &coarsest).map(|picture| picture.floats());
    let before = draw(&mut renderer).unwrap();
    renderer.set_landscape_heights(landscape, UVec2::ZERO, &slope(0.05)).unwrap();
    let edited = draw(&mut renderer).unwrap();
    let fault = Fault { function: "vkEndCommandBuffer", nth: 0, times: u32::MAX, code: Code::ERROR_UNKNOWN };
    spy(|spy| spy.fault = Some(fault));
    draw(&mut renderer).unwrap_err();
    spy(|spy| spy.fault = None);
    assert!(edited != before && draw(&mut renderer).unwrap() == edited);
}
