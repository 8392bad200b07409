//! Arranges the demos' meshes into scenes, with materials and a camera.

use std::f64::consts::PI;

use grainwork::glam::{DAffine3, DQuat, DVec3, IVec3, Vec3};
use grainwork::{Camera, Material, Mesh, Model, ModelInstance, ModelMaterial, ModelMesh, Projection};

use super::carving::scatter;
use super::knot::knot;
use super::masonry::{self, BLOCK_SIDE, PLINTH_HEIGHT};

/// Name, linear base colour, metallic and roughness.
const MATERIALS: [(&str, [f32; 3], f32, f32); 9] = [
    ("marble", [0.88, 0.86, 0.82], 0.0, 0.3),
    ("gold", [1.0, 0.71, 0.26], 1.0, 0.34),
    ("bronze", [0.72, 0.40, 0.20], 1.0, 0.4),
    ("terracotta", [0.62, 0.19, 0.08], 0.0, 0.7),
    ("jade", [0.09, 0.40, 0.27], 0.0, 0.25),
    ("lapis", [0.05, 0.13, 0.45], 0.0, 0.25),
    ("limestone", [0.72, 0.66, 0.56], 0.0, 0.6),
    ("sandstone", [0.50, 0.40, 0.29], 0.0, 0.8),
    ("slate", [0.30, 0.27, 0.24], 0.0, 0.7),
];
const MARBLE: usize = 0;
const GOLD: usize = 1;
const BRONZE: usize = 2;
const TERRACOTTA: usize = 3;
const JADE: usize = 4;
const LAPIS: usize = 5;
const LIMESTONE: usize = 6;
const PAVING: [usize; 2] = [7, 8];
/// From ring to ring, sculptures take these materials. `None` is their own marble and gold.
const RINGS: [Option<usize>; 6] = [None, Some(BRONZE), Some(JADE), Some(TERRACOTTA), Some(LAPIS), Some(GOLD)];

/// Distances from the middle, in blocks: the open court, the crest of the bowl, and the end of the field.
const COURT: f64 = 2.5;
const CREST: f64 = 26.0;
const EDGE: f64 = 44.0;
/// In metres.
const CREST_HEIGHT: f64 = 13.0;
const TERRACE_HEIGHT: f64 = 0.25;

/// The knot alone.
pub fn sculpture(triangles: f32) -> Model {
    let mut model = Model::default();
    model.materials.extend(MATERIALS.map(material));
    let knot = add_mesh(&mut model, "knot", knot(triangles), &[MARBLE, GOLD]);
    model.instances.push(ModelInstance::new(knot, DAffine3::IDENTITY));
    model
}

/// One large knot in a court, and thousands on the terraces around it.
pub fn field(triangles: f32) -> Model {
    let mut model = Model::default();
    model.materials.extend(MATERIALS.map(material));
    let knot = add_mesh(&mut model, "knot", knot(triangles), &[MARBLE, GOLD]);
    let plinth = add_mesh(&mut model, "plinth", masonry::plinth(triangles / 10.0), &[LIMESTONE]);
    let block = add_mesh(&mut model, "block", masonry::block(triangles / 40.0, 0.3), &PAVING[..1]);
    let bare_block = add_mesh(&mut model, "bare block", masonry::block(triangles / 40.0, 1.0), &PAVING[..1]);

    let mut place = |mesh, transform, material| {
        let mut instance = ModelInstance::new(mesh, transform);
        instance.material = material;
        model.instances.push(instance);
    };
    let reach = EDGE as i32;
    for cell in (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| IVec3::new(x, 0, z))) {
        let radius = cell.as_dvec3().length();
        if radius > EDGE {
            continue;
        }
        let ground = cell.as_dvec3() * f64::from(BLOCK_SIDE) + DVec3::Y * ground_height(radius);
        let quarter_turns = DQuat::from_rotation_y((f64::from(scatter(cell)) * 2.0).floor() * PI / 2.0);
        let paving = PAVING[(cell.x + cell.z).rem_euclid(2) as usize];
        let is_bare = cell != IVec3::ZERO && radius < COURT;
        let block = if is_bare { bare_block } else { block };
        place(block, DAffine3::from_rotation_translation(quarter_turns, ground), Some(paving));
        if is_bare {
            continue;
        }
        let (scale, turn, material) = if cell == IVec3::ZERO {
            (1.5, 0.0, None)
        } else {
            let facing_court = f64::from(cell.x).atan2(f64::from(cell.z));
            (
                1.0,
                facing_court + 0.5 * f64::from(scatter(cell + IVec3::Y)),
                RINGS[(radius / 2.0) as usize % RINGS.len()],
            )
        };
        let stand =
            DAffine3::from_scale_rotation_translation(DVec3::splat(scale), DQuat::from_rotation_y(turn), ground);
        place(plinth, stand, None);
        place(knot, stand * DAffine3::from_translation(DVec3::Y * f64::from(PLINTH_HEIGHT)), material);
    }

    let mut camera = Camera::look_at(DVec3::new(0.2, 2.3, 4.6), DVec3::new(1.2, 2.3, 0.0)).expect("the points differ");
    camera.projection = Projection::Perspective(45.0);
    model.cameras.push(camera);
    model
}

/// The ground is level in the court, rises in terraces to the crest, and falls again to the edge.
fn ground_height(radius: f64) -> f64 {
    let climb = ((radius - COURT) / (CREST - COURT)).min((EDGE - radius) / (EDGE - CREST)).max(0.0);
    (CREST_HEIGHT * (climb * PI / 2.0).sin().powi(2) / TERRACE_HEIGHT).round() * TERRACE_HEIGHT
}

fn material((name, base_color, metallic, roughness): (&str, [f32; 3], f32, f32)) -> ModelMaterial {
    let mut material = Material::default();
    material.base_color = Vec3::from_array(base_color);
    material.metallic = metallic;
    material.roughness = roughness;
    material.double_sided = false;
    let mut named = ModelMaterial::default();
    named.name = name.to_owned();
    named.material = material;
    named
}

fn add_mesh(model: &mut Model, name: &str, mesh: Mesh, materials: &[usize]) -> usize {
    let mut part = ModelMesh::default();
    part.name = name.to_owned();
    part.mesh = mesh;
    part.materials = materials.to_vec();
    model.meshes.push(part);
    model.meshes.len() - 1
}
