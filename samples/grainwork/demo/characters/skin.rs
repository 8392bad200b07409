//! Wraps a field of distances in triangles, as a surface net. (Gibson, "Constrained Elastic Surface Nets", 1998.)

use std::collections::HashMap;

use grainwork::Mesh;
use grainwork::glam::{IVec3, Vec3};
use rayon::prelude::*;

/// Cells are looked at in cubes of this side, and only in those that the surface may cross.
const BLOCK: i32 = 6;
/// No distance changes faster than this along the way.
const STEEPEST: f32 = 1.5;
/// In metres. A net of this mesh tells the area.
const TRIAL_STEP: f32 = 0.012;

/// A cell that the surface crosses.
struct Knot {
    cell: IVec3,
    position: Vec3,
    normal: Vec3,
    /// A bit for each corner that is inside.
    inside: u8,
}

/// Positions, normals, and so many triangles or a few more, for a surface between these corners.
pub fn wrap(distance: &(impl Fn(Vec3) -> f32 + Sync), corners: [Vec3; 2], triangles: f32) -> Mesh {
    let trial = net(distance, corners, TRIAL_STEP).triangles.len() as f32;
    net(distance, corners, TRIAL_STEP * (trial / triangles).sqrt())
}

fn lattice(size: IVec3, index: i32) -> IVec3 {
    IVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y))
}

fn net(distance: &(impl Fn(Vec3) -> f32 + Sync), [low, high]: [Vec3; 2], step: f32) -> Mesh {
    let blocks = ((high - low) / step / BLOCK as f32).ceil().as_ivec3();
    let (corners, offset) = (IVec3::splat(BLOCK + 1), |corner: i32| lattice(IVec3::splat(2), corner));
    let knots_in = |block: i32| {
        let (first, half) = (lattice(blocks, block) * BLOCK, BLOCK as f32 / 2.0);
        if distance(low + (first.as_vec3() + half) * step).abs() > STEEPEST * 3_f32.sqrt() * half * step {
            return Vec::new();
        }
        let sample = |index| distance(low + (first + lattice(corners, index)).as_vec3() * step);
        let samples = Vec::from_iter((0..corners.element_product()).map(sample));
        let knot = |index: i32| {
            let cell = lattice(IVec3::splat(BLOCK), index);
            let value =
                |corner| samples[(cell + offset(corner)).dot(IVec3::new(1, corners.x, corners.x.pow(2))) as usize];
            let inside = (0..8).fold(0, |bits, corner| bits | u8::from(value(corner) < 0.0) << corner);
            if inside == 0 || inside == u8::MAX {
                return None;
            }
            let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit)));
            let crossed = edges.filter(|&(from, to)| (value(from) < 0.0) != (value(to) < 0.0));
            let crossings = crossed.map(|(from, to)| {
                offset(from).as_vec3().lerp(offset(to).as_vec3(), value(from) / (value(from) - value(to)))
            });
            let (sum, count) = crossings.fold((Vec3::ZERO, 0.0), |(sum, count), point| (sum + point, count + 1.0));
            let near = low + ((first + cell).as_vec3() + sum / count) * step;
            let slope = Vec3::AXES.map(|axis| distance(near + axis * step / 2.0) - distance(near - axis * step / 2.0));
            let normal = Vec3::from(slope).normalize_or(Vec3::Y);
            let position = near - normal * distance(near).clamp(-step / 4.0, step / 4.0);
            // Two knots must not meet.
            let corner = low + (first + cell).as_vec3() * step;
            let position = position.clamp(corner + 0.03 * step, corner + 0.97 * step);
            Some(Knot { cell: first + cell, position, normal, inside })
        };
        (0..BLOCK.pow(3)).filter_map(knot).collect()
    };
    let knots: Vec<Knot> = (0..blocks.element_product()).into_par_iter().flat_map_iter(knots_in).collect();
    let numbers: HashMap<IVec3, u32> = knots.iter().map(|knot| knot.cell).zip(0..).collect();

    // The four cells around each edge that is crossed make a quad.
    let quad = |knot: &Knot, axis: usize| {
        let is_inside = knot.inside & 1 != 0;
        if is_inside == (knot.inside >> (1 << axis) & 1 != 0) {
            return None;
        }
        let [u, v] = if is_inside { [1, 2] } else { [2, 1] }.map(|next| IVec3::AXES[(axis + next) % 3]);
        let [a, b, c, d] = [IVec3::ZERO, u, u + v, v].map(|back| numbers.get(&(knot.cell - back)).copied());
        let [a, b, c, d] = [a?, b?, c?, d?];
        let span = |from: u32, to: u32| knots[from as usize].position.distance(knots[to as usize].position);
        Some(if span(a, c) < span(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] })
    };
    let mut mesh = Mesh::default();
    mesh.triangles =
        knots.par_iter().flat_map_iter(|knot| (0..3).filter_map(|axis| quad(knot, axis)).flatten()).collect();
    (mesh.positions, mesh.normals) = knots.iter().map(|knot| (knot.position, knot.normal)).unzip();
    mesh
}
