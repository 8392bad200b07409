//! Three lanes of gravel, each with a stone tower. From the left, they have a normal map, parallax and displacement.

use std::f32::consts::TAU;

use grainwork::glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use grainwork::{Displacement, Mesh, Model, Parallax};

use super::props::{Look, Set, block, sheet, with};
use super::sheet::Sheet;
use super::swatch::Swatch;
use super::swatch::nature::{GRAVEL, STONE};

/// In metres: the middle lane's width, and how far the outer ones go on.
const LANE: f32 = 2.0;
const FIELD: f32 = 200.0;
/// The width of one repeat of the gravel. The stone goes twice around a tower.
const GRAVEL_WIDTH: f32 = 2.4;
const STONE_WIDTH: f32 = 1.7;
const TOWER_HEIGHT: f32 = 1.25;

pub fn lanes(texels: f32) -> Model {
    let mut set = Set::new(texels);
    let [gravel, stone] = [GRAVEL, STONE].map(|swatch| set.look(swatch));
    for (side, technique) in [(-1.0, "normal map"), (0.0, "parallax"), (1.0, "displacement")] {
        let deepened = |look: &Look, swatch: Swatch, width: f32| {
            let parallax = with(&Parallax::default(), |it| {
                (it.scale, it.self_shadow, it.depth_offset) = (swatch.depth, true, true)
            });
            let displacement =
                with(&Displacement::default(), |it| (it.magnitude, it.middle) = (swatch.depth * width, 0.4));
            with(look, |it| {
                (it.parallax, it.displacement) =
                    ((side == 0.0).then_some(parallax), (side > 0.0).then_some(displacement))
            })
        };
        let width = if side == 0.0 { LANE } else { FIELD };
        let ground = with(&sheet(width, FIELD), |mesh| {
            mesh.uvs[0] = mesh.positions.iter().map(|at| at.xz() / GRAVEL_WIDTH).collect()
        });
        let material = set.material(&format!("gravel, {technique}"), deepened(&gravel, GRAVEL, GRAVEL_WIDTH));
        set.place(ground, material, DVec3::X * f64::from(side * (LANE + width) / 2.0));
        let material = set.material(&format!("stone, {technique}"), deepened(&stone, STONE, STONE_WIDTH));
        set.place(tower(), material, DVec3::new(f64::from(side * LANE), -0.05, 0.0));
    }
    let kerb = set.material(
        "kerb",
        with(&Look::default(), |it| (it.base_color, it.roughness) = (Vec3::new(0.3, 0.28, 0.25), 0.8)),
    );
    for side in [-0.5, 0.5] {
        set.place(block(Vec3::new(0.025, 0.04, FIELD / 2.0), 1.0), kerb, DVec3::X * f64::from(side * LANE));
    }
    set.model.settings.sun_direction = Vec3::new(-0.75, 0.42, 0.5);
    set.seen_from(DVec3::new(0.9, 1.0, 4.6), DVec3::new(0.12, 0.45, 0.0), 40.0)
}

/// It has a seam in its UVs, and a hard edge around its top.
fn tower() -> Mesh {
    const SIDES: usize = 48;
    let (radius, mut mesh) = (2.0 * STONE_WIDTH / TAU, Mesh::default());
    let outward = |column: usize| Vec2::from_angle(TAU * (column % SIDES) as f32 / SIDES as f32).extend(0.0).yzx();
    let ring = Sheet { columns: SIDES, rows: 1, wrap_columns: false, wrap_rows: false };
    ring.append_to(&mut mesh, |column, row| {
        (outward(column) * radius + Vec3::Y * TOWER_HEIGHT * row as f32, Vec3::ONE)
    });
    mesh.normals = mesh.positions.iter().map(|at| at.with_y(0.0) / radius).collect();
    let on_wall =
        |(index, at): (usize, &Vec3)| Vec2::new(2.0 * (index % (SIDES + 1)) as f32 / SIDES as f32, -at.y / STONE_WIDTH);
    mesh.uvs[0] = mesh.positions.iter().enumerate().map(on_wall).collect();

    let first = mesh.positions.len() as u32;
    for at in (0..SIDES).map(outward).chain([Vec3::ZERO]).map(|way| (way * radius).with_y(TOWER_HEIGHT)) {
        mesh.positions.push(at);
        mesh.normals.push(Vec3::Y);
        mesh.uvs[0].push(at.xz() / STONE_WIDTH);
    }
    let count = SIDES as u32;
    mesh.triangles.extend((0..count).map(|side| [side, (side + 1) % count, count].map(|corner| first + corner)));
    (mesh.colors, mesh.tangent_uv_set) = (Vec::new(), Some(0));
    mesh
}
