//! What an engine takes from a frame: its own matrices' depth, motion, instances, surfaces, picks, and several views.

use grainwork::glam::{Affine3A, DAffine3, DMat4, DVec2, DVec3, DVec4, UVec2, Vec2, Vec3, Vec4, uvec2};
use grainwork::{
    Camera, Displacement, Error, Handedness, Material, MorphTarget, Output, PixelFormat, Show, TextureUsage, View,
};

use super::offsets::{offset, swell};
use crate::support::shapes::{baked, sphere, square};
use crate::support::stage::{Stage, at, camera, depth_settings, differences, with};
use crate::support::textures::{assert_near, canvas, generated, head_on, shown, white};

const SIZE: UVec2 = uvec2(61, 40);

fn view(camera: &Camera, outputs: &[Output]) -> View {
    with(&View::new(camera, &depth_settings(SIZE.x, SIZE.y, 0.0)), |view| view.outputs = outputs.to_vec())
}

impl Stage {
    pub fn output<T: bytemuck::Pod>(&mut self, view: usize, output: Output) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.renderer.read_output(view, output).unwrap())
    }
}

fn uv_of(index: usize) -> DVec2 {
    (uvec2(index as u32 % SIZE.x, index as u32 / SIZE.x).as_dvec2() + 0.5) / SIZE.as_dvec2()
}

/// Where the ray through a UV meets the plane z = 0, by the host's own matrix.
fn on_the_plane(clip_from_world: DMat4, uv: DVec2) -> DVec3 {
    let [a, b] = [0.3, 0.6].map(|depth| clip_from_world.inverse().project_point3((uv * 2.0 - 1.0).extend(depth)));
    a.lerp(b, a.z / (a.z - b.z))
}

/// Right-handed, with y down: ordinary, reversed and infinite, off centre with oblong pixels, and orthographic.
fn projections() -> [(DMat4, f32); 4] {
    let of = |x: [f64; 4], y: [f64; 4], z: [f64; 4], w: [f64; 4]| DMat4::from_cols_array_2d(&[x, y, z, w]).transpose();
    let (ordinary, w) = ([0.0, 0.0, -10.0 / 9.5, -5.0 / 9.5], [0.0, 0.0, -1.0, 0.0]);
    [
        (of([1.0, 0.0, 0.0, 0.0], [0.0, -1.5, 0.0, 0.0], ordinary, w), 1.0),
        (of([1.0, 0.0, 0.0, 0.0], [0.0, -1.5, 0.0, 0.0], [0.0, 0.0, 0.0, 0.1], w), 0.0),
        (of([1.4, 0.0, 0.3, 0.0], [0.0, -0.9, -0.1, 0.0], ordinary, w), 1.0),
        (of([0.4, 0.0, 0.0, 0.1], [0.0, -0.6, 0.0, 0.0], [0.0, 0.0, 0.05, 0.5], [0.0, 0.0, 0.0, 1.0]), 0.0),
    ]
}

#[test]
fn depth_is_the_hosts_own_for_any_of_its_matrices_and_either_hand() {
    let mut stage = Stage::new();
    // Only its front is drawn, so a wrong winding shows.
    let mesh = stage.add_mesh(&baked(&square(3)), &with(&Material::default(), |it| it.double_sided = false));
    stage.place(mesh, DAffine3::IDENTITY);
    let eye = camera([0.7, 0.4, 2.5], [0.0; 3]);
    let right_handed = DMat4::from_rotation_translation(eye.orientation, eye.position).inverse();
    let flip = |x: f64, z: f64| DMat4::from_diagonal(DVec4::new(x, 1.0, z, 1.0));
    for (projection, far) in projections() {
        // A left-handed host's view is a rotation too, so its picture is the mirror image.
        for (handedness, view_matrix, projection) in [
            (Handedness::Right, right_handed, projection),
            (Handedness::Left, flip(-1.0, -1.0) * right_handed, projection * flip(1.0, -1.0)),
        ] {
            let (matrix, jitter) = (projection * view_matrix, Vec2::new(0.3, -0.4));
            let host = Camera::from_matrices(view_matrix, projection, handedness).unwrap();
            stage.renderer.render_views(&[with(&view(&host, &[Output::Depth]), |view| view.jitter = jitter)]).unwrap();
            let mut hits = 0;
            for (index, depth) in stage.output::<f32>(0, Output::Depth).into_iter().enumerate() {
                let point = on_the_plane(matrix, uv_of(index) - jitter.as_dvec2() / SIZE.as_dvec2());
                match point.abs().max_element() {
                    ..0.995 => {
                        assert!((f64::from(depth) - matrix.project_point3(point).z).abs() < 2e-5, "{depth} at {point}");
                        hits += 1;
                    }
                    1.005.. => assert_eq!(depth, far),
                    _ => {}
                }
            }
            assert!(hits > 200, "{hits} for {handedness:?}");
        }
    }
    let (ordinary, nan) = (projections()[0].0, DMat4::from_diagonal(DVec4::NAN));
    for (view, projection, hand) in [
        (nan, ordinary, Handedness::Right),
        (right_handed, nan, Handedness::Right),
        (right_handed, ordinary, Handedness::Left),
        (DMat4::ZERO, ordinary, Handedness::Right),
        (right_handed.transpose(), ordinary, Handedness::Right),
        (right_handed, with(&ordinary, |oblique| oblique.x_axis.z = 0.2), Handedness::Right),
    ] {
        assert!(matches!(Camera::from_matrices(view, projection, hand), Err(Error::InvalidArgument(_))));
    }
    stage.close();
}

#[test]
fn an_instance_that_is_far_away_costs_the_near_ones_nothing() {
    let mut stage = Stage::new();
    let mesh = stage.add_mesh(&baked(&square(1)), &Material::default());
    let [front, _, _] = [-0.5, -0.501, -5e9].map(|z| stage.place(mesh, at([0.0, 0.0, z], 1.0)));
    let orthographic = Camera::from_matrices(DMat4::IDENTITY, projections()[3].0, Handedness::Right).unwrap();
    for camera in [Camera::default(), orthographic] {
        stage.renderer.render_views(&[view(&camera, &[Output::Instance])]).unwrap();
        assert_eq!(stage.output::<u32>(0, Output::Instance)[20 * 61 + 30], front.index());
    }
    // A frame that is refused leaves the last one to be read.
    let tiny_pool = with(&view(&orthographic, &[]), |view| view.settings.geometry_pool = Some(1));
    for refused in [tiny_pool, view(&with(&orthographic, |it| it.position.x = 1e30), &[])] {
        assert!(stage.renderer.render_views(&[refused]).is_err());
        assert_eq!(stage.output::<u32>(0, Output::Instance)[20 * 61 + 30], front.index());
    }
    stage.close();
}

#[test]
fn motion_leads_to_where_a_point_was_whatever_has_moved() {
    let mut stage = Stage::new();
    let instance = stage.show(&baked(&square(2)), DAffine3::IDENTITY);
    let projection = projections()[1].0;
    let mut last = None;
    // The instance moves, then the camera, then both, then neither.
    for (frame, (eye, x)) in [(0.0, 0.0), (0.0, 0.2), (0.4, 0.2), (0.1, -0.1), (0.1, -0.1)].into_iter().enumerate() {
        let eye = camera([eye, 0.2, 2.0], [0.0; 3]);
        let view_matrix = DMat4::from_rotation_translation(eye.orientation, eye.position).inverse();
        if last.is_none_or(|(_, before)| before != x) {
            stage.renderer.move_instance(instance, at([x, 0.0, 0.0], 1.0)).unwrap();
        }
        let (host, jitter) = (
            Camera::from_matrices(view_matrix, projection, Handedness::Right).unwrap(),
            Vec2::splat(frame as f32 * 0.2 - 0.4),
        );
        stage
            .renderer
            .render_views(&[with(&view(&host, &[Output::Motion, Output::Instance]), |view| view.jitter = jitter)])
            .unwrap();
        let (matrix, ids) = (projection * view_matrix, stage.output::<u32>(0, Output::Instance));
        let (matrix_before, x_before): (DMat4, f64) = last.replace((matrix, x)).unwrap_or((matrix, x));
        assert!(ids.iter().filter(|&&id| id == instance.index()).count() > 500 && ids[0] == u32::MAX);
        for (index, motion) in stage.output::<Vec2>(0, Output::Motion).into_iter().enumerate() {
            let uv = uv_of(index) - jitter.as_dvec2() / SIZE.as_dvec2();
            let sky = (matrix.inverse() * (uv * 2.0 - 1.0).extend(0.0).extend(1.0)).with_w(0.0);
            let before = matrix_before
                * if ids[index] == u32::MAX {
                    sky
                } else {
                    (on_the_plane(matrix, uv) + DVec3::X * (x_before - x)).extend(1.0)
                };
            let wanted = DVec2::new(before.x, before.y) / before.w * 0.5 + 0.5 - uv;
            assert!(motion.as_dvec2().abs_diff_eq(wanted, 1e-4), "{motion} for {wanted} in frame {frame}");
        }
    }
    stage.close();
}

#[test]
fn motion_follows_poses_and_offsets() {
    let mut stage = Stage::new();
    let mesh = with(&canvas(), |it| {
        (it.joints[0], it.weights[0]) = (vec![[0; 4]; 4], vec![Vec4::X; 4]);
        it.morph_targets = vec![with(&MorphTarget::default(), |it| it.positions = vec![Vec3::X; 4])];
    });
    // So long a wave lifts all of it alike.
    let level = stage.height_map(|_| 0.5);
    let material = with(&offset(0.3, |it| it.waves = swell(0.2, 4000.0, 0.0)), |it| {
        it.offset.as_mut().unwrap().waves.as_mut().unwrap().speed = 1000.0;
        (it.height_map, it.displacement) = (Some(level), Some(Displacement::default()));
    });
    let mesh = stage.add_mesh(&baked(&mesh), &material);
    let (instance, mut last) = (stage.place(mesh, at([0.0; 3], 0.5)), None);
    for (joint, weight, time) in
        [(0.0, 0.0, 0.0), (0.2, 0.0, 0.0), (0.2, 0.3, 1.0), (0.2, 0.3, 2.0), (0.2, 0.3, 2.0), (-0.1, 0.1, 0.0)]
    {
        stage.renderer.set_pose(instance, &[Affine3A::from_translation(Vec3::X * joint)], &[weight]).unwrap();
        stage.renderer.set_time(time).unwrap();
        stage.renderer.render_views(&[view(&head_on(), &[Output::Motion])]).unwrap();
        let place = Vec2::new(0.5 * (joint + weight), 0.2 * (time as f32 * std::f32::consts::FRAC_PI_2).cos());
        let wanted = (last.replace(place).unwrap_or(place) - place) / Vec2::new(2.0, -2.0 * 40.0 / 61.0);
        let motion = stage.output::<Vec2>(0, Output::Motion)[20 * 61 + 32];
        assert!(motion.abs_diff_eq(wanted, 3e-4), "{motion} for {wanted}");
    }
    stage.close();
}

#[test]
fn a_host_that_lights_surfaces_itself_gets_them_without_a_colour_being_drawn() {
    let mut stage = Stage::new();
    let material = white(|it| {
        (it.base_color, it.metallic, it.roughness, it.emissive) =
            (Vec3::new(0.5, 0.25, 0.125), 0.75, 0.375, Vec3::X * 1e9)
    });
    let id = stage.hang(&canvas(), &material, at([0.0; 3], 0.5));
    let surfaces = [Output::BaseColor, Output::Normal, Output::Emissive];
    let texels = |stage: &mut Stage, pixel: usize| {
        stage.renderer.render_views(&[view(&head_on(), &surfaces)]).unwrap();
        surfaces.map(|output| stage.output::<[half::f16; 4]>(0, output)[pixel].map(half::f16::to_f32))
    };
    assert_eq!(
        texels(&mut stage, 20 * 61 + 30),
        [[0.5, 0.25, 0.125, 0.75], [0.5, 0.5, 1.0, 0.375], [65504.0, 0.0, 0.0, 1.0]]
    );
    assert_eq!(texels(&mut stage, 0), [[0.0; 4]; 3]);
    assert!(stage.stats().gpu_ms.passes.iter().all(|(name, _)| name != "shade"));
    assert!(stage.renderer.read_picture().unwrap_err().to_string().contains("has not kept its color"));

    let halves = with(&shown(Show::Lit, 3), |settings| settings.format = PixelFormat::Rgba16Float);
    assert_eq!(stage.pixels(&head_on(), &halves)[4].x, 65504.0);
    stage.renderer.set_material(id, &with(&material, |it| it.unlit = true)).unwrap();
    assert_eq!(texels(&mut stage, 20 * 61 + 30)[2], [0.5, 0.25, 0.125, 1.0]);
    stage.close();
}

#[test]
fn a_pick_comes_back_without_waiting_and_never_names_a_newer_instance() {
    let mut stage = Stage::new();
    let (mesh, far) = (stage.add_mesh(&baked(&sphere(40, 0.0)), &Material::default()), [5e6, 0.0, 0.0]);
    let ball = stage.place(mesh, at(far, 1.0));
    let plain = view(&camera([5e6, 0.0, 3.0], far), &[]);
    let picking = |x: u32| with(&plain, |view| view.pick = Some(uvec2(x, 20)));
    for frame in [picking(35), picking(0), plain.clone(), plain.clone()] {
        stage.renderer.render_views(&[frame]).unwrap();
    }
    let [first, second] = stage.renderer.take_picks().unwrap()[..] else { panic!("two frames later, both have come") };
    let hit = first.hit.unwrap();
    let outward = hit.position - DVec3::from(far);
    assert_eq!(
        (first.frame, first.pixel, hit.instance, second.frame, second.hit),
        (1, uvec2(35, 20), Some(ball), 2, None)
    );
    assert!(
        (outward.length() - 1.0).abs() < 2e-3 && outward.x > 0.2 && hit.normal.abs_diff_eq(outward.as_vec3(), 0.01),
        "{hit:?}"
    );

    stage.renderer.render_views(&[picking(35)]).unwrap();
    stage.renderer.remove_instance(ball).unwrap();
    let heir = stage.place(mesh, at(far, 1.0));
    stage.renderer.render_views(&[picking(35)]).unwrap();
    // They come without another frame.
    let mut named = Vec::new();
    while named.len() < 2 {
        named.extend(stage.renderer.take_picks().unwrap().iter().map(|pick| pick.hit.unwrap().instance));
        std::thread::yield_now();
    }
    assert!(heir.index() == ball.index() && named[0] != Some(heir) && named[1] == Some(heir));
    assert!(
        stage.renderer.render_views(&[picking(61)]).is_err() && Stage::new().renderer.remove_instance(heir).is_err()
    );
    stage.close();
}

#[test]
fn several_views_in_a_frame_are_each_what_they_would_be_alone() {
    let scene = || {
        let levels =
            generated(4096, TextureUsage::Color, Default::default(), |level, _, uv| uv.extend(level as f32 / 12.0));
        let mut stage = Stage::painted(&levels);
        let material = stage.renderer.add_material(&Material::default()).unwrap();
        let ball = stage.renderer.add_mesh(&baked(&sphere(60, 0.08)), &[material]).unwrap();
        stage.place(ball, at([0.0, 0.0, -3.0], 1.0));
        stage
    };
    let views = [
        View::new(&camera([0.8, 0.8, 0.05], [0.8, 0.8, 0.0]), &shown(Show::BaseColor, 64)),
        View::new(&camera([0.0, 0.0, -5.0], [0.0; 3]), &depth_settings(90, 50, 0.0)),
        View::new(
            &camera([-0.5, 0.0, 0.1], [-0.5, 0.0, 0.0]),
            &with(&shown(Show::BaseColor, 33), |it| it.mip_bias = -1.0),
        ),
    ]
    // What occlusion culling saves depends on the frames before, which differ.
    .map(|view| with(&view, |view| view.settings.occlusion = false));
    let (mut together, mut alone, mut triangles) = (scene(), scene(), 0);
    together.renderer.settle_views(&views).unwrap();
    for (index, view) in views.iter().enumerate() {
        alone.renderer.settle(&view.camera, &view.settings).unwrap();
        assert_eq!(
            differences(&together.output::<u32>(index, Output::Color), &alone.output(0, Output::Color)),
            0,
            "view {index}"
        );
        triangles += alone.drawn().triangles;
    }
    assert_eq!(together.drawn().triangles, triangles);
    assert_near(
        Vec4::from(together.output::<[u8; 4]>(0, Output::Color)[32 * 64 + 32].map(f32::from)) / 255.0,
        Vec3::new(0.9, 0.1, 0.07),
        6.0,
    );
    together.renderer.render_views(&vec![views[1].clone(); 8]).unwrap();
    assert!([0, 9].iter().all(|&count| together.renderer.render_views(&vec![views[1].clone(); count]).is_err()));
    together.close();
}

#[test]
fn a_size_that_changes_every_frame_keeps_occlusion_culling_and_soon_allocates_nothing() {
    let mut stage = Stage::unused();
    stage.show(&baked(&square(1)), at([0.0, 0.0, 1.5], 3.0));
    stage.show(&baked(&sphere(40, 0.0)), DAffine3::IDENTITY);
    let mut memory = Vec::new();
    for frame in 0..24 {
        let settings = depth_settings(100 + frame * 37 % 60, 70 + frame * 11 % 40, 0.0);
        let depths = stage.live_pixels(&camera([0.0, 0.0, 3.0], [0.0; 3]), &settings);
        assert!(
            depths.len() == settings.size.element_product() as usize
                && depths.iter().all(|depth| (depth.x - 1.5).abs() < 1e-4)
        );
        assert!(frame == 0 || stage.drawn().triangles == 2, "{} triangles in frame {frame}", stage.drawn().triangles);
        memory.push(stage.stats().device_bytes);
    }
    assert!(memory[12..].iter().all(|bytes| *bytes == memory[12]));
    stage.renderer.close().unwrap();
}
