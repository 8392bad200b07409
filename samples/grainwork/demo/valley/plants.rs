//! Plants the forest demo's trees in the valley's woods, and its grass around the lookout.

use grainwork::ModelInstance;
use grainwork::glam::{DVec3, FloatExt, Vec2, Vec4};

use super::Land;
use super::cover::TREE_LINE;
use super::layout::{LOOKOUT, from_road, swell};
use super::road::TRODDEN;
use super::sowing::{Sowing, Spot};
use crate::demo::carving::smoothstep;
use crate::demo::forest::{self, BIRCH, OAK, SPRUCE};
use crate::demo::props::{Set, with};

/// So many trees stand this far apart where the woods are closed, in metres. Fewer stand farther apart.
const FULL_WOODS: f32 = 180_000.0;
const TREE_DISTANCE: f32 = 6.0;
/// Trees that frame the first view: their x and z from the lookout, their species, their scale and their tint.
const SOLITARY: [([f32; 2], usize, f32, usize); 7] = [
    ([27.0, -41.0], BIRCH, 0.9, 3),
    ([36.0, -47.0], SPRUCE, 1.1, 0),
    ([33.0, -63.0], SPRUCE, 0.75, 1),
    ([19.0, -88.0], BIRCH, 0.8, 2),
    ([-47.0, -58.0], SPRUCE, 1.25, 0),
    ([-52.0, -72.0], SPRUCE, 0.9, 1),
    ([-41.0, -97.0], OAK, 1.0, 2),
];
const GRASS_DRAW_DISTANCE: f32 = 70.0;

/// `triangles` are those of one tree.
pub fn add_trees(set: &mut Set, land: &Land, count: usize, triangles: usize) {
    let (first_mesh, first_tint) = (set.model.meshes.len(), set.model.material_lists.len());
    forest::add_species(set, triangles);
    let tree = |spot: &Spot, species: usize, scale: f32, tint: usize| {
        let instance = ModelInstance::new(first_mesh + species, spot.transform(land.under(spot.at), scale));
        with(&instance, |it| it.material_list = Some(first_tint + tint))
    };
    set.model.instances.extend(SOLITARY.map(|(offset, species, scale, tint)| {
        tree(&Spot { at: LOOKOUT + Vec2::from(offset), traits: Vec4::splat(scale) }, species, scale, tint)
    }));

    let (center, cell) = (LOOKOUT - Vec2::Y * 700.0, TREE_DISTANCE * (FULL_WOODS / count as f32).powf(0.25));
    let sowing = Sowing { center, reach: 5500.0, cell, thinning: 700.0, most: count, seed: 60 };
    for spot in sowing.spots(|at| land.cover.woods.sample(at) * f32::from(from_road(at) > 10.0)) {
        let height = land.under(spot.at).y as f32;
        // Broad leaves keep to the floor, in stands of their own.
        let mildness = swell(spot.at, 150.0, 64) + 0.8 * spot.traits.x - height / 250.0;
        let species = match mildness {
            0.75.. => OAK,
            0.45.. => BIRCH,
            _ => SPRUCE,
        };
        let stunted = 1.0 - 0.4 * smoothstep(TREE_LINE - 250.0, TREE_LINE, height);
        // Where the woods thin out with distance, larger trees keep them closed.
        let enlarged = 1.0 + 0.6 * smoothstep(1000.0, 3500.0, spot.at.distance(center));
        let tint = (spot.traits.z * if species == SPRUCE { 1.99 } else { 3.99 }) as usize;
        set.model.instances.push(tree(&spot, species, (0.7 + 0.6 * spot.traits.y) * stunted * enlarged, tint));
    }
}

/// Tufts, which are thickest on the verges and leave most of the ground in sight. `triangles` are those of one.
pub fn add_grass(set: &mut Set, land: &Land, count: usize, triangles: usize) {
    let mesh = forest::add_grass(set, triangles);
    let sowing =
        Sowing { center: LOOKOUT - Vec2::Y * 10.0, reach: 50.0, cell: 0.6, thinning: 9.0, most: count, seed: 70 };
    let lushness = |at: Vec2| {
        let verge = 0.45 * smoothstep(TRODDEN + 2.5, TRODDEN, from_road(at));
        smoothstep(0.0, 0.6, swell(at, 3.5, 74) + verge) * f32::from(from_road(at) > TRODDEN - 0.3)
    };
    for spot in sowing.spots(lushness) {
        let scale = 0.25_f32.lerp(0.65, lushness(spot.at) * spot.traits.x);
        let tuft = ModelInstance::new(mesh, spot.transform(land.under(spot.at) - DVec3::Y * 0.02, scale));
        set.model.instances.push(with(&tuft, |it| it.draw_distance = GRASS_DRAW_DISTANCE));
    }
}
