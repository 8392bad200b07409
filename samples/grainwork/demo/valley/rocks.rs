//! Boulders and stones, which fade into the ground that they lie in.

use std::f32::consts::{PI, TAU};

use grainwork::glam::{IVec3, Vec2, Vec3, Vec4};
use grainwork::{GroundBlend, MaskSource, Mesh, ModelInstance, ModelMesh};

use super::Land;
use super::layers::Looks;
use super::layout::{LOOKOUT, from_floor, from_road, swell};
use super::road::{PAVED, TRODDEN};
use super::sowing::{Sowing, Spot};
use crate::demo::carving::{noise, scatter, smoothstep};
use crate::demo::props::{Set, by_height, detail, mask, triplanar, with};
use crate::demo::sheet::Sheet;

/// Half the length, the height and the width of each variant, at most.
const VARIANTS: [[f32; 3]; 5] =
    [[1.0, 0.75, 0.85], [1.2, 0.55, 0.8], [0.9, 0.95, 0.8], [1.1, 0.45, 1.0], [1.3, 0.7, 0.7]];
/// A rock is drawn up to so many times its scale away.
const DRAW_DISTANCE: f32 = 900.0;
/// Boulders in the first view: their x and z from the lookout, and their scale.
const ERRATICS: [([f32; 2], f32); 6] = [
    ([4.6, -7.2], 0.8),
    ([6.4, -9.6], 1.5),
    ([3.3, -10.4], 0.45),
    ([11.0, -21.0], 2.3),
    ([-7.6, -10.5], 1.0),
    ([-17.0, -24.0], 1.9),
];

/// So many boulders, and half as many stones. `triangles` are those of one.
pub fn add_rocks(set: &mut Set, land: &Land, looks: &Looks, count: usize, triangles: f32) {
    let bare =
        with(&triplanar(&looks.crag, 0.3), |it| (it.detail, it.double_sided) = (detail(&looks.grain, 9.0), false));
    let mossy = with(&bare, |it| {
        let on_top = vec![
            mask(MaskSource::Direction(Vec3::Y), 0.7, 0.8),
            mask(MaskSource::Noise { size: 0.9, seed: 1 }, 0.55, 0.7),
        ];
        (it.layers, it.ground) = (vec![by_height(&triplanar(&looks.moss, 1.1), on_top)], Some(GroundBlend::default()));
    });
    let dusty = with(&bare, |it| it.ground = Some(with(&GroundBlend::default(), |it| it.width = 0.04)));
    let (boulder, stone, first) =
        (set.material("boulder", mossy), set.material("stone", dusty), set.model.meshes.len());
    for (seed, reach) in (0..).zip(VARIANTS) {
        set.model.meshes.push(ModelMesh::new(rock(Vec3::from(reach), seed, triangles), vec![boulder]));
    }
    let mut place = |spot: &Spot, scale: f32, material: usize| {
        let variant = (spot.traits.x * VARIANTS.len() as f32) as usize % VARIANTS.len();
        let instance = ModelInstance::new(first + variant, spot.transform(land.under(spot.at), scale));
        let instance = with(&instance, |it| (it.material, it.draw_distance) = (Some(material), DRAW_DISTANCE * scale));
        set.model.instances.push(instance);
    };

    for (index, (offset, scale)) in ERRATICS.into_iter().enumerate() {
        let traits = Vec4::splat(index as f32 / ERRATICS.len() as f32);
        place(&Spot { at: LOOKOUT + Vec2::from(offset), traits }, scale, boulder);
    }
    // They lie in trains on the floor, and below the scree.
    let boulders = Sowing { center: LOOKOUT, reach: 3000.0, cell: 11.0, thinning: 250.0, most: count, seed: 80 };
    let fallen = |at: Vec2| {
        let trains = (0.05 + 0.6 * smoothstep(0.2, 0.6, swell(at, 70.0, 84))) * f32::from(from_floor(at) < 200.0);
        let is_free = from_road(at) > TRODDEN + 6.0 && at.distance(LOOKOUT) > 25.0;
        trains.max(land.cover.scree.sample(at)) * f32::from(is_free && land.steepness(at) < 0.75)
    };
    boulders.spots(fallen).iter().for_each(|spot| place(spot, 0.4 + 2.6 * spot.traits.y.powi(4), boulder));

    let stones = Sowing { center: LOOKOUT, reach: 120.0, cell: 0.45, thinning: 15.0, most: count / 2, seed: 90 };
    let kicked_aside = |at: Vec2| {
        let out = from_road(at);
        f32::from(out > PAVED - 0.4) * (0.015 + 0.6 * smoothstep(TRODDEN + 1.0, PAVED, out))
    };
    stones.spots(kicked_aside).iter().for_each(|spot| place(spot, 0.05 + 0.17 * spot.traits.y.powi(4), stone));
}

/// A ball around the origin from which slabs have split off, with worn edges.
fn rock(reach: Vec3, seed: i32, triangles: f32) -> Mesh {
    let faces = Vec::from_iter((0..26).map(|index| {
        let [x, y, z, depth] = [0, 1, 2, 3].map(|axis| scatter(IVec3::new(index, axis, 100 + seed)));
        Vec3::new(x, y, z).normalize() / (0.78 + 0.14 * depth)
    }));
    let rows = ((triangles / 4.0).sqrt() as usize).clamp(8, 160);
    let mut mesh = Mesh::default();
    Sheet { columns: 2 * rows, rows, wrap_columns: true, wrap_rows: false }.append_to(&mut mesh, |column, row| {
        let (around, up) = (TAU * column as f32 / (2 * rows) as f32, PI * row as f32 / rows as f32);
        let direction = Vec3::new(up.sin() * around.sin(), -up.cos(), up.sin() * around.cos());
        // A high norm is a maximum with rounded corners.
        let nearness: f32 = faces.iter().map(|face| face.dot(direction).max(0.0).powi(28)).sum();
        let point = direction / (0.1 + nearness).powf(1.0 / 28.0);
        let grain = point * 2.2 + 7.0 * seed as f32;
        let ledges = noise(grain * Vec3::new(0.5, 3.5, 0.5), 2).abs();
        (point * reach * (1.0 + 0.08 * noise(grain, 5) - 0.06 * ledges), Vec3::ONE)
    });
    // At the poles, each quad has folded into one triangle.
    let has_area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length() > 1e-7;
    mesh.triangles.retain(|triangle| has_area(triangle.map(|vertex| mesh.positions[vertex as usize])));
    mesh.normals.clear();
    mesh.colors.clear();
    mesh
}
