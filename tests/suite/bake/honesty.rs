//! Compares cuts with their source, to show that the stated error is neither too small nor wastefully large.
//!
//! With `--nocapture`, the tests of the scans print the figures behind `docs/reference/baking.md`.

use grainwork::glam::{DQuat, EulerRot, Vec2, Vec3};
use grainwork::{BakedMesh, Mesh, Model};

use super::distance::{Tree, sample_distances, summarize};
use super::outline::Silhouette;
use super::{area, baked, surface};
use crate::support;

const DISTANCE_SAMPLES: usize = 20_000;
const SIZES_IN_PIXELS: [u32; 7] = [30, 60, 125, 250, 500, 1000, 2000];

/// The distances of the cut's outline from the source's, and the other way round, in pixels of side `error`.
/// Small pictures are taken from more directions, so that each size has about 10,000 pixels of outline.
fn outline_distances(mesh: &BakedMesh, error: f64, samples_per_pixel: f64) -> [Vec<f64>; 2] {
    let (source, cut) = (mesh.triangles_within(0.0).unwrap(), mesh.triangles_within(error).unwrap());
    let mut distances = [Vec::new(), Vec::new()];
    for view in 0..(2000.0 * error / mesh.bounds().size().max_element()).round() as u32 + 1 {
        let rotation = DQuat::from_euler(EulerRot::XYZ, f64::from(view) * 0.9, f64::from(view) * 1.7, 0.0);
        let draw = |triangles| Silhouette::new(triangles, mesh.bounds(), rotation, error / samples_per_pixel);
        let (source, cut) = (draw(&source), draw(&cut));
        distances[0].extend(cut.distances_to(&source).iter().map(|distance| distance / samples_per_pixel));
        distances[1].extend(source.distances_to(&cut).iter().map(|distance| distance / samples_per_pixel));
    }
    distances
}

fn share_within_two(distances: &[f64]) -> f64 {
    distances.iter().filter(|&&distance| distance <= 2.0).count() as f64 / distances.len() as f64
}

/// For each error, the triangles in a cut through meshoptimizer's own DAG, whose error is a position-only quadric.
fn peer_triangle_counts(mesh: &Mesh, errors: [f64; 7]) -> [usize; 7] {
    let positions = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), 12, 0).unwrap();
    let input = meshopt::ClodMesh::new(mesh.triangles.as_flattened(), &positions);
    let (mut group_errors, mut counts) = (Vec::new(), [0; 7]);
    meshopt::clod_build(meshopt::clod_default_config(128), &input, |group, clusters| {
        let parent_error = f64::from(group.simplified.error);
        for cluster in clusters {
            let own_error = usize::try_from(cluster.refined).map_or(0.0, |group| group_errors[group]);
            for (count, error) in counts.iter_mut().zip(errors) {
                *count += usize::from((own_error..parent_error).contains(&error)) * cluster.indices.len() / 3;
            }
        }
        group_errors.push(parent_error);
        group_errors.len() as i32 - 1
    });
    counts
}

fn check_scan(file: &str) {
    let Some(assets) = support::assets() else { return };
    let model = Model::load(assets.join("scans").join(file)).unwrap();
    let mesh = baked(&model.meshes[0].mesh);
    let source = mesh.triangles_within(0.0).unwrap();
    let source_tree = Tree::new(source.clone());
    let errors = SIZES_IN_PIXELS.map(|pixels| mesh.bounds().size().max_element() / f64::from(pixels));
    let peer_counts = peer_triangle_counts(&model.meshes[0].mesh, errors);

    let (mut lost_outline, mut mean_log_ratio) = (Vec::new(), 0.0);
    for ((pixels, error), peer_count) in SIZES_IN_PIXELS.into_iter().zip(errors).zip(peer_counts) {
        let cut = mesh.triangles_within(error).unwrap();
        let surface = [(&cut, &source_tree), (&source, &Tree::new(cut.clone()))]
            .map(|(from, to)| summarize(sample_distances(from, to, DISTANCE_SAMPLES)).map(|distance| distance / error));
        let outline = outline_distances(&mesh, error, 1.0);
        // One sample a pixel hits a gap of less than a pixel only by chance, and then finds an outline that the
        // other picture has too, but missed. A small picture has so little outline that this decides the result.
        let finer = (pixels < 250).then(|| outline_distances(&mesh, error, 4.0));
        let finer = finer.as_ref().unwrap_or(&outline);
        let [forth, back] = surface.map(|[mean, high, max]| format!("{mean:.2} / {high:.2} / {max:.2}"));
        let [coarse, kept, lost] = [&outline[0], &finer[0], &finer[1]].map(|distances| {
            format!("{:.2}% ({:.1})", share_within_two(distances) * 100.0, summarize(distances.clone())[2])
        });
        println!(
            "| {file} | {pixels} | {} | {peer_count} | {forth} | {back} | {coarse} | {kept} | {lost} |",
            cut.len()
        );

        assert!(surface.iter().all(|&[mean, high, max]| mean < 0.25 && high < 1.0 && max < 2.0));
        assert!(share_within_two(&finer[0]) >= 0.999);
        lost_outline.extend(&finer[1]);
        mean_log_ratio += (cut.len() as f64 / peer_count as f64).ln() / errors.len() as f64;
    }
    // A gap narrower than two pixels may close, and its whole rim goes with it. One picture can be mostly that.
    assert!(share_within_two(&lost_outline) >= 0.999);
    assert!(mean_log_ratio.exp() < 2.5, "{} times the peer's triangles", mean_log_ratio.exp());
}

#[test]
fn the_bunny_is_within_its_stated_error() {
    check_scan("stanford-bunny.obj");
}

#[test]
fn the_dragon_is_within_its_stated_error() {
    check_scan("dragon_vrip_res2.ply");
}

#[test]
fn thin_parts_and_open_borders_are_within_their_stated_error() {
    let wire = surface(6, 1000, |uv| {
        let coil = (Vec2::from_angle(uv.y * 12.0) * 0.2).extend(uv.y);
        let ring = Vec2::from_angle(uv.x.fract() * std::f32::consts::TAU) * 0.002;
        coil + (coil.truncate().normalize() * ring.x).extend(ring.y)
    });
    let comb = surface(200, 30, |uv| Vec3::new(uv.x, uv.y * (0.3 + (uv.x * 40.0).sin().powi(8)), 0.0));
    for mesh in [baked(&wire), baked(&comb)] {
        let source = mesh.triangles_within(0.0).unwrap();
        let source_tree = Tree::new(source.clone());
        for error in [0.001, 0.004, 0.016, 0.064] {
            let cut = mesh.triangles_within(error).unwrap();
            assert!(cut.len() < source.len() / 2);
            for (from, to) in [(&cut, &source_tree), (&source, &Tree::new(cut.clone()))] {
                let [_, _, max] = summarize(sample_distances(from, to, 5000));
                assert!(max < 2.0 * error, "{max} at an error of {error}");
            }
        }
    }
}

#[test]
fn attributes_keep_triangles_only_while_they_show() {
    const EDGE: f64 = 1.0 / 64.0;
    let mut plane = surface(64, 64, |uv| uv.extend(0.0));
    plane.uvs[0] = plane.positions.iter().map(|position| position.truncate()).collect();
    plane.colors = plane.positions.iter().map(|position| [(position.x * 192.0) as u8, 0, 0, 255]).collect();
    let cut = baked(&plane).triangles_within(EDGE / 8.0).unwrap();
    assert!(cut.len() <= 128, "linear attributes on a plane keep {} triangles", cut.len());
    assert!((area(&cut) - 1.0).abs() < 1e-3);

    let noise = |index: usize| (index as f32 * 12.9898).sin() * 437.5453 % 1.0;
    let mut variants = [(); 4].map(|_| plane.clone());
    variants[0].normals = (0..plane.positions.len()).map(|index| Vec3::new(noise(index), 0.0, 1.0)).collect();
    variants[1].colors = (0..plane.positions.len()).map(|index| [(noise(index).abs() * 255.0) as u8; 4]).collect();
    variants[2].uvs[0].iter_mut().enumerate().for_each(|(index, uv)| uv.x += noise(index) * EDGE as f32);
    variants[3].material_slots = (0..plane.triangles.len()).map(|index| (noise(index).abs() * 9.0) as u16).collect();
    for (variant, mesh) in variants.iter().map(baked).enumerate() {
        let [visible, subpixel] = [EDGE / 8.0, EDGE * 2.0].map(|error| mesh.triangles_within(error).unwrap().len());
        assert!(visible == 8192 && subpixel <= 8192 / 4, "variant {variant} has {visible} and {subpixel} triangles");
    }
}
