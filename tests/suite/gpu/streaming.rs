//! Geometry that streams: the same picture in the end, and a whole one at every moment on the way.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

use grainwork::glam::{DAffine3, DVec3};
use grainwork::{BakedMesh, Camera, Error, InstanceId, Material, MaterialId, MeshId, PoolKind, Settings, Show};

use crate::support::packs::{Disk, pack_bytes};
use crate::support::shapes::{baked, sphere};
use crate::support::stage::{Stage, at, camera, depth_settings, differences, holes, with};

/// A closed, bumpy sphere of 360,000 triangles, in some 160 pages.
static PACK: LazyLock<Vec<u8>> = LazyLock::new(|| pack_bytes(&baked(&sphere(300, 0.08))));
const PAGE: u64 = 32 << 10;
const KIB: u64 = 1024;

impl Stage {
    fn stream(&mut self, mesh: &BakedMesh, transform: DAffine3) -> (MaterialId, MeshId, InstanceId) {
        let material = self.renderer.add_material(&Material::default()).unwrap();
        let mesh = self.renderer.add_mesh(mesh, &[material]).unwrap();
        (material, mesh, self.place(mesh, transform))
    }

    /// With the sphere around the origin.
    fn streaming() -> (Self, Arc<Disk>) {
        let (mut stage, (disk, mesh)) = (Self::new(), Disk::with_pack(&PACK));
        stage.stream(&mesh, DAffine3::IDENTITY);
        (stage, disk)
    }

    /// One frame, with whatever has arrived.
    fn frame(&mut self, camera: &Camera, settings: &Settings) -> Vec<Option<f32>> {
        self.live_pixels(camera, settings).iter().map(|pixel| (pixel.w > 0.0).then_some(pixel.x)).collect()
    }
}

/// From inside the sphere, so that any hole or crack is an empty pixel.
fn inside(turn: f64) -> Camera {
    let direction = DVec3::new(turn.sin(), 0.3 * (2.0 * turn).sin(), turn.cos());
    camera((direction * 0.1).into(), direction.into())
}

fn pooled(settings: &Settings, kind: PoolKind, bytes: u64) -> Settings {
    with(settings, |settings| (settings.pools, settings.geometry_pool) = (kind, Some(bytes)))
}

#[test]
fn settled_depth_equals_that_with_everything_resident() {
    let mesh = Disk::with_pack(&PACK).1;
    let places =
        [at([0.0; 3], 1.0), at([1.5, 0.3, -2.0], 0.7), at([-6.0, 0.0, -20.0], -2.0), at([9.0, 4.0, -300.0], 1.0)];
    let views = [
        (camera([0.5, 0.2, 2.6], [0.0, 0.0, 0.0]), 1.0),
        (inside(1.0), 0.0),
        (camera([-0.9, 0.1, 0.8], [1.5, 0.3, -2.0]), 0.3),
    ];
    let mut reference = Stage::new();
    places.iter().for_each(|&place| _ = reference.show(&mesh, place));
    let wanted = views.map(|(view, error)| reference.depths(&view, &depth_settings(200, 150, error)));
    for kind in reference.pool_kinds() {
        let mut stage = Stage::new();
        places.iter().for_each(|&place| _ = stage.stream(&mesh, place));
        // The first is one offline frame from a cold start.
        for ((view, error), wanted) in views.iter().zip(&wanted) {
            let depths = stage.depths(view, &with(&depth_settings(200, 150, *error), |settings| settings.pools = kind));
            assert_eq!(differences(&depths, wanted), 0, "{kind} at an error of {error}");
            let stats = stage.stats();
            assert_eq!((stats.streaming.is_sparse, stats.streaming.pool_error), (kind == PoolKind::Sparse, 0.0));
            assert!(stats.geometry.resident_bytes < reference.drawn().resident_bytes / 3);
        }
        stage.close();
    }
    reference.close();
}

#[test]
fn slow_reads_into_a_tenth_of_the_working_set_open_no_crack_and_end_in_quiet() {
    let (mut stage, disk) = Stage::streaming();
    let settings = with(&depth_settings(160, 120, 0.0), |settings| settings.upload_budget = 3 * PAGE);
    // Along the wall, so that what is near, and so most urgent, keeps changing.
    let wide = |turn: f64| {
        let view = camera((inside(turn).position * 8.0).into(), inside(turn + 1.5).position.into());
        with(&view, |view| view.projection = grainwork::Projection::Perspective(120.0))
    };
    stage.renderer.settle(&wide(0.0), &settings).unwrap();
    let budget = stage.stats().streaming.wanted_bytes / 10;
    assert!(budget > 8 * PAGE);
    disk.is_slow.store(true, Relaxed);
    disk.reads_by_host.store(0, Relaxed);

    for kind in stage.pool_kinds() {
        let settings = pooled(&settings, kind, budget);
        let checked_frame = |stage: &mut Stage, view: Camera| {
            assert_eq!(holes(&stage.frame(&view, &settings)), 0);
            let stats = stage.stats();
            assert!(stats.geometry.resident_bytes <= stats.geometry.pool_bytes && stats.geometry.pool_bytes <= budget);
            assert!(stats.streaming.uploaded_bytes <= 3 * PAGE);
            stats
        };
        let before = stage.stats().streaming;
        for frame in 0..120 {
            // A turn with a cut now and then, and a little time for the disk where frames take none.
            checked_frame(&mut stage, wide(f64::from(frame) * 0.04 + f64::from(frame / 30) * 2.0));
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        let settled = std::iter::repeat_with(|| checked_frame(&mut stage, wide(1.0)))
            .take(20_000)
            .find(|stats| stats.settled)
            .unwrap();
        assert!(settled.streaming.evicted_pages > before.evicted_pages && settled.streaming.pool_error > 0.0);
        let (reads, picture) = (disk.reads.load(Relaxed), stage.frame(&wide(1.0), &settings));
        for _ in 0..20 {
            let stats = checked_frame(&mut stage, wide(1.0));
            assert!(stats.settled && stats.streaming.total_uploaded_bytes == settled.streaming.total_uploaded_bytes);
        }
        assert_eq!((disk.reads.load(Relaxed), differences(&stage.frame(&wide(1.0), &settings), &picture)), (reads, 0));
    }
    assert_eq!(disk.reads_by_host.load(Relaxed), 0);
    stage.close();
}

#[test]
fn a_flight_out_and_back_in_a_pool_for_one_view_ends_as_it_began() {
    let (mut stage, _) = Stage::streaming();
    let first = stage.depths(&inside(0.0), &depth_settings(160, 120, 0.0));
    let settings =
        pooled(&depth_settings(160, 120, 0.0), PoolKind::Fixed, stage.stats().streaming.wanted_bytes + 4 * PAGE);
    for step in (0..30).chain((0..30).rev()) {
        assert_eq!(holes(&stage.frame(&inside(f64::from(step) * 0.1), &settings)), 0);
        if step % 10 == 9 {
            stage.renderer.settle(&inside(f64::from(step) * 0.1), &settings).unwrap();
        }
    }
    assert_eq!(differences(&stage.depths(&inside(0.0), &settings), &first), 0);
    assert!(stage.stats().streaming.evicted_pages > 50);
    stage.close();
}

#[test]
fn budgets_and_kinds_change_while_frames_run_and_keep_what_is_in_use() {
    let (mut stage, disk) = Stage::streaming();
    let settings = depth_settings(160, 120, 0.0);
    let kinds = stage.pool_kinds();
    for (turn, &kind) in kinds.iter().enumerate() {
        // The pages of the last view then lie at the end of the pool.
        for view in [2.0, 4.0, 0.0] {
            stage.renderer.settle(&inside(view + turn as f64), &pooled(&settings, kind, 8192 * KIB)).unwrap();
        }
        let view = inside(turn as f64);
        let (wanted, roomy, reads) =
            (stage.depths(&view, &pooled(&settings, kind, 8192 * KIB)), stage.stats(), disk.reads.load(Relaxed));
        let enough = (roomy.streaming.wanted_bytes + 4 * PAGE).next_multiple_of(512 * KIB);
        assert!(enough < roomy.geometry.pool_bytes);
        for (kind, budget) in [(kind, enough), (kinds[0], enough), (kind, 8192 * KIB)] {
            assert_eq!(
                differences(&stage.frame(&view, &pooled(&settings, kind, budget)), &wanted),
                0,
                "{kind} {budget}"
            );
            assert!(stage.stats().geometry.pool_bytes <= budget);
        }
        assert_eq!(disk.reads.load(Relaxed), reads);

        let before = stage.stats();
        assert_eq!(holes(&stage.frame(&view, &pooled(&settings, kind, 256 * KIB))), 0);
        assert!(stage.stats().geometry.pool_bytes <= 256 * KIB);
        assert!(kind == PoolKind::Fixed || stage.stats().device_bytes < before.device_bytes);
        assert_eq!(differences(&stage.depths(&view, &pooled(&settings, kind, enough)), &wanted), 0);
    }
    stage.renderer.close().unwrap();
}

#[test]
fn packs_load_and_unload_while_frames_run_without_leaks() {
    let (mut stage, _) = Stage::streaming();
    let settings = depth_settings(96, 64, 0.5);
    let alone = stage.depths(&inside(0.0), &settings);
    let (resident, mut sizes) = (stage.drawn().resident_bytes, Vec::new());
    for round in 0..12 {
        let (disk, mesh) = Disk::with_pack(&PACK);
        disk.is_slow.store(round % 2 == 0, Relaxed);
        let (material, id, instance) = stage.stream(&mesh, at([0.0; 3], 0.6));
        drop(mesh);
        // It goes at any stage of its loading, with frames in flight.
        (0..round).for_each(|_| stage.renderer.render(&inside(0.0), &settings).unwrap());
        assert!(stage.renderer.remove_material(material).is_err());
        stage.renderer.remove_instance(instance).unwrap();
        stage.renderer.remove_mesh(id).unwrap();
        stage.renderer.remove_material(material).unwrap();
        assert_eq!(differences(&stage.depths(&inside(0.0), &settings), &alone), 0);
        assert_eq!((stage.drawn().resident_bytes, Arc::strong_count(&disk)), (resident, 1));
        sizes.push((stage.stats().device_bytes, stage.drawn().pool_bytes));
    }
    assert!(sizes[3..].iter().all(|size| *size == sizes[3]), "{sizes:?}");
    stage.renderer.close().unwrap();
}

#[test]
fn a_page_that_fails_is_reported_once_and_its_parents_stay() {
    let settings = depth_settings(160, 120, 0.0);
    let views = [0.0, 1.5, 3.0, 4.5]
        .map(|turn| with(&inside(turn), |view| view.projection = grainwork::Projection::Perspective(150.0)));
    // One byte of a coarse page, and then all pages as when a file is cut off while it is open.
    for is_cut_off in [false, true] {
        let (mut stage, disk) = Stage::streaming();
        let mut bytes = disk.bytes.lock().unwrap();
        if is_cut_off {
            bytes.truncate(100)
        } else {
            bytes[PACK.len() * 95 / 100] ^= 1
        }
        drop(bytes);
        let mut errors = Vec::new();
        for view in views.iter().chain(&views) {
            assert_eq!(holes(&stage.depths(view, &settings)), 0);
            errors.extend(stage.renderer.take_streaming_errors().iter().map(Error::to_string));
        }
        let cause = if is_cut_off { "cut off" } else { "checksum" };
        assert!(
            errors.iter().all(|error| error.starts_with("test.grain: mesh 0, page ") && error.contains(cause)),
            "{errors:?}"
        );
        let distinct = std::collections::BTreeSet::from_iter(&errors).len();
        assert!(errors.len() == distinct && (distinct == 1) != is_cut_off);
        assert_eq!(stage.stats().streaming.failed_pages, distinct as u64);
        stage.close();
    }
}

#[test]
fn a_pool_too_small_for_the_roots_names_the_size_that_is_enough() {
    let (mut stage, _) = Stage::streaming();
    let small = baked(&sphere(8, 0.1));
    (0..300).for_each(|copy| _ = stage.stream(&small, at([0.0, 0.0, 5.0 + f64::from(copy)], 1.0)));
    for kind in stage.pool_kinds() {
        let settings = |bytes: u64| pooled(&depth_settings(64, 48, 1.0), kind, bytes);
        let message = stage.renderer.render(&inside(0.0), &settings(PAGE)).unwrap_err().to_string();
        let needed: u64 = message.split(['(', ' ']).filter_map(|word| word.parse().ok()).nth(1).unwrap();
        assert!(needed <= 301 * 4 * KIB + 256 * KIB, "small roots share slots: {message}");
        assert!(stage.renderer.render(&inside(0.0), &settings(needed - 1)).is_err());
        assert_eq!(holes(&stage.depths(&inside(0.0), &settings(needed))), 0);
    }
    stage.close();
}

#[test]
fn an_announced_view_is_complete_in_its_first_frame() {
    let (mut stage, _) = Stage::streaming();
    let settings = depth_settings(160, 120, 0.0);
    let before = stage.depths(&inside(0.0), &settings);
    let triangles = stage.drawn().triangles;
    stage.renderer.announce_view(Some(&inside(3.0))).unwrap();
    assert_eq!((differences(&stage.depths(&inside(0.0), &settings), &before), stage.drawn().triangles), (0, triangles));
    stage.renderer.announce_view(None).unwrap();
    let first = stage.frame(&inside(3.0), &settings);
    assert_eq!(differences(&first, &stage.depths(&inside(3.0), &settings)), 0);

    let unannounced = stage.frame(&inside(4.6), &settings);
    assert!(differences(&unannounced, &stage.depths(&inside(4.6), &settings)) > 1000);
    stage.close();
}

#[test]
fn a_turning_camera_prefetches_what_it_is_about_to_see() {
    let [with_prefetch, without] = [true, false].map(|prefetch| {
        let (mut stage, _) = Stage::streaming();
        let settings = with(&depth_settings(96, 64, 0.0), |settings| settings.prefetch = prefetch);
        // The same start of a turn, again and again until its last frame lacks nothing.
        let is_complete = |_: &u32| {
            [0.0, 0.08, 0.16].iter().for_each(|&turn| _ = stage.frame(&inside(turn), &settings));
            stage.stats().streaming.pending_pages == 0
        };
        (0..5000).find(is_complete).unwrap();
        let missing = differences(&stage.frame(&inside(0.7), &settings), &stage.depths(&inside(0.7), &settings));
        stage.close();
        missing
    });
    assert!(with_prefetch == 0 && without > 100, "{with_prefetch} against {without}");
}

#[test]
fn the_residency_view_shows_where_detail_is_missing() {
    let (mut stage, _) = Stage::streaming();
    let settings = with(&depth_settings(64, 48, 0.1), |settings| settings.show = Show::Residency);
    // Full detail is a blue green, and what is missing runs from yellow to red.
    let missing = |stage: &mut Stage| {
        stage.renderer.read_picture().unwrap().floats().chunks(4).filter(|it| it[0] > it[2]).count()
    };
    stage.renderer.render(&inside(0.0), &settings).unwrap();
    assert_eq!(missing(&mut stage), 64 * 48);
    stage.renderer.settle(&inside(0.0), &settings).unwrap();
    assert_eq!(missing(&mut stage), 0);
    stage.close();
}
