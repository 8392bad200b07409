//! The road, which is imprinted into the ground, and the statues that stand along it.

use grainwork::glam::{DAffine3, DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};
use grainwork::{DecalMode, GroundBlend, Imprint, ImprintShape, LayerBlend, Mesh, ModelInstance, ModelMesh, Variation};

use super::Land;
use super::layers::Looks;
use super::layout::{LOOKOUT, ROAD_ENDS, beside_road, floor, random_pair, road, swell};
use crate::demo::carving::smoothstep;
use crate::demo::knot::knot;
use crate::demo::masonry::{PLINTH_HEIGHT, plinth};
use crate::demo::props::{Look, Set, detail, with};
use crate::demo::sheet::Sheet;
use crate::demo::swatch::marks::{DAMP, PUDDLE};

/// From the middle to where the cobbles end, and to where the dirt beside them does. In metres, like every length here.
pub const PAVED: f32 = 2.1;
pub const TRODDEN: f32 = 3.3;
/// The length of one mesh, which keeps its UVs small, and the length over which its maps repeat.
const STRETCH: f32 = 384.0;
const REPEAT: f32 = 2.0;
/// How far ahead of the lookout the first statue stands, and the first puddle lies.
const FIRST_STATUE: f32 = 9.0;
pub const FIRST_PUDDLE: f32 = 6.5;
const STATUE_DISTANCE: f32 = 21.0;
const STATUE_SCALE: f64 = 1.7;

/// A band of dirt, and worn cobbles on it. Each stretch has so many rows of quads.
pub fn add_paving(set: &mut Set, looks: &Looks, rows: usize) {
    let bands = [("dirt road", &looks.dirt, TRODDEN, 0.15_f32), ("cobbles", &looks.cobbles, PAVED, 0.5)];
    for (order, (name, look, reach, wear)) in (0..).zip(bands) {
        let look = with(look, |it| {
            it.detail = detail(&looks.grain, 7.0);
            it.variation = Some(with(&Variation::default(), |it| (it.size, it.color) = (3.0, 0.22)));
        });
        let material = set.material(name, look);
        for index in 0..((ROAD_ENDS[1] - ROAD_ENDS[0]) / STRETCH) as usize {
            let (mesh, origin) = stretch(ROAD_ENDS[0] + STRETCH * index as f32, rows, reach, wear);
            set.model.meshes.push(with(&ModelMesh::new(mesh, vec![material]), |it| it.name = name.into()));
            let shape = ImprintShape::Mesh(set.model.meshes.len() - 1, DAffine3::from_translation(origin.as_dvec3()));
            let imprint = Imprint::new(shape, material);
            set.model.imprints.push(with(&imprint, |it| (it.order, it.blend) = (order, LayerBlend::Height)));
        }
    }
}

/// A mesh and its place. Its alpha falls toward the verges, and by as much as `wear` in patches.
fn stretch(start: f32, rows: usize, reach: f32, wear: f32) -> (Mesh, Vec3) {
    const COLUMNS: usize = 8;
    let across = |column: usize| 2.0 * column as f32 / COLUMNS as f32 - 1.0;
    // The maps lie from above, so those of two stretches meet if both start at a whole repeat.
    let origin = (road(start) / REPEAT).round() * REPEAT;
    let mut mesh = with(&Mesh::default(), |mesh| mesh.tangent_uv_set = Some(0));
    Sheet { columns: COLUMNS, rows, wrap_columns: false, wrap_rows: false }.append_to(&mut mesh, |column, row| {
        let ahead = start + STRETCH * row as f32 / rows as f32;
        let offset = beside_road(ahead, across(column) * reach) - origin;
        (Vec3::new(offset.x, floor(road(ahead)), offset.y), Vec3::ONE)
    });
    mesh.uvs[0] = mesh.positions.iter().map(|position| position.xz() / REPEAT).collect();
    for (index, (color, position)) in mesh.colors.iter_mut().zip(&mesh.positions).enumerate() {
        let (at, out) = (origin + position.xz(), across(index % (COLUMNS + 1)).abs());
        let verge = smoothstep(1.0, 0.5 + 0.2 * swell(at, 5.0, 30), out);
        let end = smoothstep(ROAD_ENDS[1], ROAD_ENDS[1] - 40.0, LOOKOUT.y - at.y);
        color[3] = (255.0 * verge * end * (1.0 - wear * smoothstep(0.0, 0.6, swell(at, 4.0, 31)))) as u8;
    }
    (mesh, Vec3::new(origin.x, 0.0, origin.y))
}

/// Puddles in the ruts, each in a stain of damp. The water fills the joints before it covers the stones.
pub fn add_puddles(set: &mut Set, land: &Land) {
    let [damp, puddle] = [DAMP, PUDDLE].map(|swatch| {
        let look = set.look(swatch);
        set.material(swatch.name, look)
    });
    for index in 0..48 {
        let (place, shape) = (random_pair(IVec2::new(index, 0), 32), random_pair(IVec2::new(index, 1), 32));
        let ahead = FIRST_PUDDLE + (index as f32).powf(1.4) * (6.0 + 0.1 * place.x);
        let middle = land.under(beside_road(ahead, if index % 3 == 1 { -0.8 } else { 0.7 } + 0.2 * place.y));
        let (size, turn) = (Vec2::new(1.5, 2.8) * (1.0 + 0.3 * shape.x), 180.0 * (index % 2) as f32 + 25.0 * shape.y);
        let stain = Imprint::new(ImprintShape::Decal { position: middle, size: size * 1.7, turn }, damp);
        let water = Imprint::new(ImprintShape::Decal { position: middle, size, turn }, puddle);
        set.model.imprints.push(with(&stain, |it| (it.order, it.mode) = (2, DecalMode::Stain)));
        set.model.imprints.push(with(&water, |it| (it.order, it.blend) = (3, LayerBlend::Height)));
    }
}

/// To the left and the right in turn. `triangles` are those of one sculpture.
pub fn add_statues(set: &mut Set, land: &Land, triangles: f32) {
    let mut material = |name: &str, color: [f32; 3], metallic: f32, roughness: f32, ground: Option<GroundBlend>| {
        let look = with(&Look::default(), |it| {
            (it.base_color, it.metallic, it.roughness) = (color.into(), metallic, roughness);
            (it.ground, it.double_sided) = (ground, false);
        });
        set.material(name, look)
    };
    let marble = material("marble", [0.8, 0.78, 0.74], 0.0, 0.3, None);
    let gold = material("gold", [1.0, 0.71, 0.26], 1.0, 0.34, None);
    let limestone = material("limestone", [0.56, 0.51, 0.43], 0.0, 0.7, Some(GroundBlend::default()));
    let first = set.model.meshes.len();
    set.model.meshes.push(ModelMesh::new(plinth(triangles / 5.0), vec![limestone]));
    set.model.meshes.push(ModelMesh::new(knot(triangles), vec![marble, gold]));

    for index in -20..150 {
        let side: f32 = if index % 2 == 0 { -1.0 } else { 1.0 };
        let foot = land.under(beside_road(FIRST_STATUE + STATUE_DISTANCE * index as f32, side * (TRODDEN + 0.9)));
        // Sunk so far that no edge of it stands clear of a slope.
        let stand = DAffine3::from_translation(foot - DVec3::Y * 0.15)
            * DAffine3::from_rotation_y(f64::from(-0.3 * side))
            * DAffine3::from_scale(DVec3::splat(STATUE_SCALE));
        let top = stand * DAffine3::from_translation(DVec3::Y * f64::from(PLINTH_HEIGHT));
        set.model.instances.extend([ModelInstance::new(first, stand), ModelInstance::new(first + 1, top)]);
    }
}
