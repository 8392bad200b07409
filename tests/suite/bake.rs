//! Baking through the public API: bad input, awkward input, and whether the stated error is honest.

mod distance;
mod honesty;
mod marks;
mod outline;

use std::fmt::Write;
use std::sync::Mutex;

use grainwork::glam::{DVec3, Vec2, Vec3};
use grainwork::{BakedMesh, Error, Mesh, Model, bake};

use crate::support::files::files_under;

use self::distance::Triangle;
use crate::support;

/// A surface of `2 * columns * rows` triangles. `place` takes U and V from 0 to 1.
fn surface(columns: u32, rows: u32, place: impl Fn(Vec2) -> Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        mesh.positions.push(place(Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32)));
        if row < rows && column < columns {
            let (corner, above) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
            mesh.triangles.extend([[corner, corner + 1, above + 1], [corner, above + 1, above]]);
        }
    }
    mesh
}

fn hills(cells: u32) -> Mesh {
    surface(cells, cells, |uv| uv.extend((uv * 20.0).map(f32::sin).element_product() / 20.0))
}

/// A unit sphere, closed to the bit.
fn sphere(columns: u32, rows: u32) -> Mesh {
    surface(columns, rows, |uv| {
        let ring = (uv.y * std::f32::consts::PI).sin() * f32::from(uv.y < 1.0);
        (Vec2::from_angle(uv.x.fract() * std::f32::consts::TAU) * ring).extend(-(uv.y * std::f32::consts::PI).cos())
    })
}

fn baked(mesh: &Mesh) -> BakedMesh {
    bake(mesh, |_| {}).unwrap()
}

fn area(triangles: &[Triangle]) -> f64 {
    triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

fn small_root(mesh: &BakedMesh) -> Vec<Triangle> {
    let root = mesh.triangles_within(f64::INFINITY).unwrap();
    assert!((1..=12).contains(&root.len()), "the root has {} triangles", root.len());
    root
}

#[test]
fn a_faceted_unwelded_sphere_simplifies_to_one_small_root() {
    let (welded, mut mesh) = (sphere(316, 160), Mesh::default());
    for (triangle, first) in welded.triangles.iter().zip((0..).step_by(3)) {
        let [a, b, c] = triangle.map(|vertex| welded.positions[vertex as usize]);
        mesh.positions.extend([a, b, c]);
        mesh.normals.extend([(b - a).cross(c - a); 3]);
        mesh.triangles.push([first, first + 1, first + 2]);
    }
    let mesh = baked(&mesh);
    assert!(mesh.triangle_count() > 100_000);
    assert!(mesh.triangles_within(0.02).unwrap().len() < 5000);
    let volume: f64 = small_root(&mesh).iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
    assert!(volume > 2.0, "the root keeps {volume} of the sphere's volume of 4.19");
}

#[test]
fn a_centimetre_grid_far_from_the_origin_is_undistorted() {
    const SIDE: usize = 40;
    let mut text = String::new();
    for vertex in 0..SIDE * SIDE {
        writeln!(text, "v 0.{:02} 5000000.{:02} 0", vertex % SIDE, vertex / SIDE).unwrap();
    }
    for corner in (1..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != 0) {
        writeln!(text, "f {corner} {} {} {}", corner + 1, corner + SIDE + 1, corner + SIDE).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("survey.obj");
    std::fs::write(&path, text).unwrap();
    let model = Model::load(&path).unwrap();

    let triangles = baked(&model.meshes[0].mesh).triangles_within(0.0).unwrap();
    assert_eq!(triangles.len(), 2 * (SIDE - 1) * (SIDE - 1));
    for &corner in triangles.as_flattened() {
        let centimetres = (model.instances[0].transform.transform_point3(corner) - DVec3::Y * 5e6) * 100.0;
        assert!(centimetres.abs_diff_eq(centimetres.round().clamp(DVec3::ZERO, DVec3::splat(39.0)), 1e-3));
    }
}

#[test]
fn what_cannot_be_drawn_is_dropped_and_counted() {
    // Large enough for several threads to share, so that nothing may be counted twice.
    let mut mesh = hills(150);
    let (kept, extra) = (mesh.triangles.len(), mesh.positions.len() as u32);
    mesh.positions.extend([Vec3::NAN, Vec3::INFINITY, Vec3::Z, Vec3::Z * 2.0, Vec3::Z * 3.0]);
    for index in 0..kept / 10 {
        let [a, b, c] = mesh.triangles[index * 10];
        mesh.triangles.extend([[a, b, extra + index as u32 % 2], [a, b, a], [b, c, a], [a, b, c], [c, b, a]]);
    }
    mesh.triangles.push([extra + 2, extra + 3, extra + 4]);

    let baked = bake(&mesh, |_| {}).unwrap();
    assert_eq!(baked.dropped().to_string(), "18001 triangles (4500 not finite, 4501 without area, 9000 repeated)");
    assert!(!baked.dropped().is_empty());
    assert_eq!(baked.triangle_count(), 45_000 + 4500, "the back of a triangle is no repeat");
    assert!(baked.bounds().max.z < 0.1);
}

#[test]
fn fins_are_kept_and_do_not_block_simplification() {
    let mut mesh = sphere(100, 50);
    for index in 200..9800 {
        let [a, b, _] = mesh.triangles[index];
        mesh.triangles.push([a, b, mesh.positions.len() as u32]);
        mesh.positions.push(mesh.positions[a as usize] * 1.01);
    }
    let baked = bake(&mesh, |_| {}).unwrap();
    // The triangles that touch a pole twice.
    assert_eq!(baked.triangle_count(), mesh.triangles.len() as u64 - 200);
    assert!(baked.triangles_within(0.1).unwrap().len() < mesh.triangles.len() / 10);
    small_root(&baked);
}

#[test]
fn invalid_meshes_are_refused_with_the_cause() {
    type Damage = fn(&mut Mesh);
    let cases: [(Damage, &str); 9] = [
        (|mesh| *mesh = Mesh::default(), "has no triangles"),
        (|mesh| mesh.triangles[1][2] = 4, "has 4 positions, but triangle 1 uses index 4"),
        (|mesh| mesh.normals.push(Vec3::Z), "has 1 normals for 4 positions"),
        (|mesh| mesh.uvs[1].resize(5, Vec2::ZERO), "has 5 UVs in set 1 for 4 positions"),
        (|mesh| mesh.colors.push([0; 4]), "has 1 colours for 4 positions"),
        (|mesh| mesh.material_slots.push(0), "has 1 material slots for 2 triangles"),
        (|mesh| mesh.origin.y = f64::NAN, "origin that is not finite"),
        (|mesh| mesh.positions.fill(Vec3::NAN), "nothing to draw after dropping 2 triangles (2 not finite)"),
        (|mesh| mesh.positions.fill(Vec3::ONE), "nothing to draw after dropping 2 triangles (2 without area)"),
    ];
    for (damage, cause) in cases {
        let mut mesh = hills(1);
        damage(&mut mesh);
        match bake(&mesh, |_| {}) {
            Err(Error::InvalidArgument(message)) => assert!(message.contains(cause), "{message}"),
            other => panic!("{other:?} instead of: {cause}"),
        }
    }
}

#[test]
fn extreme_values_bake_like_ordinary_ones() {
    for scale in [1e-30, 1.0, 3e38] {
        let mut mesh = hills(20);
        mesh.uvs[0] = mesh.positions.iter().map(|position| position.truncate() * scale).collect();
        mesh.uvs[1] = mesh.positions.iter().map(|position| position.truncate() / position.z).collect();
        mesh.positions.iter_mut().for_each(|position| *position = (*position * 2.0 - Vec3::new(1.0, 1.0, 0.0)) * scale);
        let (mesh, scale) = (baked(&mesh), f64::from(scale));
        assert_eq!(mesh.triangles_within(0.0).unwrap().len(), 800);
        assert!(mesh.triangles_within(2.0 * scale).unwrap().len() <= 12);
        assert!(area(&small_root(&mesh)) > 3.0 * scale * scale);
    }
}

#[test]
fn the_grid_follows_the_size_and_the_median_edge_up_to_its_limit() {
    let step_with_far_triangle = |distance: f32| {
        let mut mesh = surface(8, 8, |uv| uv.extend(0.0) * 8.0);
        mesh.triangles.push([0, 9, 81]);
        mesh.positions.push(Vec3::X * distance);
        baked(&mesh).position_step()
    };
    assert_eq!(step_with_far_triangle(16.0), 16.0 / 65536.0);
    assert_eq!(step_with_far_triangle(1e5), 1.0 / 16.0);
    assert_eq!(step_with_far_triangle(8e6), 0.5);
}

#[test]
fn any_number_of_threads_gives_the_same_bytes_and_steady_progress() {
    let mut mesh = hills(200);
    mesh.uvs[0] = mesh.positions.iter().map(|position| position.truncate()).collect();
    let results = [1, 5].map(|threads| {
        let reports = Mutex::new(Vec::new());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let baked = pool.install(|| bake(&mesh, |share| reports.lock().unwrap().push(share))).unwrap();
        let reports = reports.into_inner().unwrap();
        assert_eq!((reports[0], reports[reports.len() - 1]), (0.0, 1.0));
        assert!(reports.windows(2).all(|pair| pair[0] < pair[1] && pair[1] < pair[0] + 0.1), "{reports:?}");
        baked
    });
    assert!(results[0] == results[1]);
}

#[test]
fn every_scan_and_format_bakes() {
    let Some(assets) = support::assets() else { return };
    let files = ["scans", "formats"].map(|folder| files_under(&assets.join(folder), &["obj", "ply", "stl"])).concat();
    assert!(files.len() >= 13);
    for path in files {
        for source in Model::load(&path).unwrap().meshes.iter().map(|part| &part.mesh) {
            let baked = bake(source, |_| {}).unwrap();
            let dropped = baked.dropped().not_finite + baked.dropped().zero_area + baked.dropped().repeated;
            let triangles = baked.triangles_within(0.0).unwrap();
            assert_eq!(triangles.len() + dropped as usize, source.triangles.len(), "{}", path.display());
            assert!(area(&small_root(&baked)) > area(&triangles) / 10.0, "{}", path.display());
        }
    }
}
