//! A forest in the wind, seen from a meadow on a hill. Every leaf and blade is geometry.

mod plants;
mod species;

use grainwork::glam::{DAffine3, DVec3, IVec3, Vec2, Vec3, Vec3Swizzles};
use grainwork::{Casting, Mesh, Model, ModelInstance, ModelMesh, Offset, Scatter, ScatterAmount, ScatterMask, Wind};

use self::species::SPECIES;
pub use self::species::{BIRCH, OAK, SPRUCE};
use super::carving::{noise, scatter, smoothstep};
use super::props::{Look, Set, with};
use super::sheet::Sheet;

/// Millions of triangles in a tree.
pub const DEFAULT_DETAIL: f64 = 0.1;
/// There is a tree for every so many triangles in one, up to a limit.
const TRIANGLES_PER_TREE: f32 = 5.0;
const MOST_TREES: f32 = 100_000.0;
/// In metres: the ground for each tree, and the least distance between two.
const GROUND_PER_TREE: f32 = 45.0;
const TREE_SPACING: f64 = 4.2;
const TREE_SCALES: [f64; 2] = [0.7, 1.2];
/// The meadow is an ellipse in front of the eye, which stands over the origin and looks along -Z.
const MEADOW_CENTER: Vec2 = Vec2::new(3.0, -26.0);
const MEADOW_RADII: Vec2 = Vec2::new(19.0, 52.0);
/// The share of the forest's depth that lies behind the eye.
const BEHIND: f32 = 0.15;
const GRASS_PATCH_RADIUS: f32 = 0.9;
/// What a tree's leaves are multiplied by.
const TINTS: [[f32; 3]; 4] = [[0.8, 0.9, 0.8], [0.62, 0.78, 0.75], [0.95, 0.95, 0.6], [1.0, 0.8, 0.5]];

/// `triangles` are those of one tree.
pub fn forest(triangles: f32) -> Model {
    let mut set = Set::new(0.0);
    let trees = (triangles / TRIANGLES_PER_TREE).round().min(MOST_TREES);
    // Too few darts would hit the meadow in the whole forest.
    let near = ground(2.0 * MEADOW_RADII.y + 10.0, 96);
    let ground =
        ground((trees * GROUND_PER_TREE).sqrt() + MEADOW_RADII.x, (triangles.sqrt() as usize / 2).clamp(32, 512));
    let surface = [(&ground, DAffine3::IDENTITY)];

    add_species(&mut set, triangles as usize);
    let woods = with(&Scatter::new(ScatterAmount::Count(trees as u32)), |it| {
        (it.scale, it.tilt, it.spacing, it.mask) = (TREE_SCALES, 4.0, TREE_SPACING, Some(ScatterMask::VertexColor(3)));
    });
    for (index, transform) in (0..).zip(woods.over(&surface).expect("the ground has an area")) {
        // Spruces stand together, and so do birches.
        let [kind, tint] = [0, 1].map(|axis| scatter(IVec3::new(index, axis, 3)));
        let stand = noise(transform.translation.as_vec3().with_y(4.5) / 170.0, 2) + 0.3 * kind;
        let species = usize::from(stand > 0.1) + 2 * usize::from(stand < -0.22);
        let tint = (tint.abs().powf(1.5) * if species == 2 { 2.0 } else { 3.3 }) as usize;
        set.model.instances.push(with(&ModelInstance::new(species, transform), |it| it.material_list = Some(tint)));
    }

    let grass = add_grass(&mut set, triangles as usize / 40);
    let meadow = with(&woods, |it| {
        (it.amount, it.seed, it.invert_mask) = (ScatterAmount::Density(0.9), 1, true);
        (it.scale, it.align, it.tilt, it.spacing) = ([0.7, 1.1], 1.0, 0.0, 0.75);
    });
    let patches = meadow.over(&[(&near, DAffine3::IDENTITY)]).expect("the ground has an area").into_iter();
    let patch = |transform: DAffine3| with(&ModelInstance::new(grass, transform), |it| it.shadow = Casting::Off);
    set.model.instances.extend(patches.map(patch));

    let earth = set.material("earth", plain(1.0));
    set.place(ground, earth, DVec3::ZERO);
    (set.model.settings.sun_direction, set.model.settings.haze_distance) = (Vec3::new(-0.62, 0.55, 0.5), 5000.0);
    set.model.settings.exposure = 0.6;
    let eye = DVec3::Y * f64::from(height(Vec2::ZERO) + 2.0);
    set.seen_from(eye, eye + DVec3::new(0.0, -0.1, -1.0), 50.0)
}

/// Adds a mesh of so many triangles for each species, and a material list for each of the four tints.
pub fn add_species(set: &mut Set, triangles: usize) {
    let (bending, first_list) = (bending(), set.model.material_lists.len());
    let fluttering = with(&bending, |it| (it.flutter, it.flutter_size, it.flutter_frequency) = (0.04, 0.6, 2.0));
    let bark = set.material("bark", with(&in_wind(bending, 100.0, 0.9), |it| it.double_sided = false));
    for (index, tint) in TINTS.into_iter().enumerate() {
        let leaves = with(&in_wind(fluttering, 100.0, 0.6), |it| it.base_color = tint.into());
        let leaves = set.material(&format!("leaves {}", index + 1), leaves);
        set.model.material_lists.push(vec![bark, leaves]);
    }
    for species in &SPECIES {
        let tree = ModelMesh::new(plants::tree(species, triangles), set.model.material_lists[first_list].clone());
        set.model.meshes.push(with(&tree, |it| it.name = species.name.into()));
    }
}

/// Adds a patch of about so many triangles, and returns the index of its mesh.
pub fn add_grass(set: &mut Set, triangles: usize) -> usize {
    let rippling = with(&bending(), |it| (it.sway, it.height, it.frequency, it.gust_size) = (0.12, 0.7, 0.6, 7.0));
    let grass = set.material("grass", in_wind(rippling, 40.0, 0.7));
    set.model.meshes.push(ModelMesh::new(plants::grass(GRASS_PATCH_RADIUS, triangles), vec![grass]));
    set.model.meshes.len() - 1
}

fn bending() -> Wind {
    let tallest = SPECIES.iter().map(|species| species.height).fold(0.0, f32::max) * TREE_SCALES[1] as f32;
    with(&Wind::default(), |it| (it.direction, it.sway, it.height) = (Vec3::new(1.0, 0.0, 0.4), 0.45, tallest))
}

/// Its colour is the vertices'.
fn plain(roughness: f32) -> Look {
    with(&Look::default(), |it| {
        (it.base_color, it.metallic, it.roughness, it.specular) = (Vec3::ONE, 0.0, roughness, 0.4)
    })
}

/// The wind has stopped at the distance `end`.
fn in_wind(wind: Wind, end: f32, roughness: f32) -> Look {
    let offset = with(&Offset::default(), |it| {
        (it.maximum, it.fade, it.wind) = (wind.sway + wind.flutter, [0.8 * end, end], Some(wind));
    });
    with(&plain(roughness), |it| (it.offset, it.double_sided) = (Some(offset), true))
}

/// The eye is on a hill. A valley lies ahead of it, and ever higher ridges beyond that.
fn height(at: Vec2) -> f32 {
    let distance = at.length();
    let rolling = 85.0 * noise((at / 420.0).extend(0.5), 3) * smoothstep(60.0, 400.0, distance);
    let hill = 34.0 / (1.0 + ((at - Vec2::new(0.0, 22.0)).length() / 85.0).powi(2));
    hill + rolling + 130.0 * smoothstep(250.0, 1900.0, distance) + 0.5 * noise((at / 9.0).extend(2.5), 2)
}

/// A square of so many quads a side, which are smallest under the eye. Its alpha is 1 in the woods, and 0 on the meadow.
fn ground(side: f32, quads: usize) -> Mesh {
    let spread = |step: usize, below: f32| {
        let along = 2.0 * step as f32 / quads as f32 - 1.0;
        side * along * (0.05 + 0.95 * along.abs()) * if along < 0.0 { below } else { 1.0 - below }
    };
    let woods = |at: Vec2| {
        let edge = ((at - MEADOW_CENTER) / MEADOW_RADII).length() + 0.2 * noise((at / 14.0).extend(7.5), 2);
        smoothstep(0.95, 1.15, edge)
    };
    let mut mesh = Mesh::default();
    Sheet { columns: quads, rows: quads, wrap_columns: false, wrap_rows: false }.append_to(&mut mesh, |column, row| {
        let at = Vec2::new(spread(column, 0.5), -spread(row, BEHIND));
        let color = Vec3::new(0.085, 0.12, 0.03).lerp(Vec3::new(0.05, 0.055, 0.022), woods(at));
        (Vec3::new(at.x, height(at), at.y), color * (1.0 + 0.5 * noise((at / 5.0).extend(9.5), 2)))
    });
    mesh.colors.iter_mut().zip(&mesh.positions).for_each(|(color, at)| color[3] = (255.0 * woods(at.xz())) as u8);
    mesh
}
