//! Picks spots on placed meshes, evenly by area in the world.
//!
//! Copies of a mesh share its running sums of areas. A transform may stretch some triangles more than others, so each
//! counts as stretched by the most that it can be, and a dart misses by the share that it is not.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec3};

use super::Dice;
use crate::{Error, Mesh, Result, Topology};

pub struct Ground<'a> {
    surface: &'a [(&'a Mesh, DAffine3)],
    /// For each distinct mesh, the running sum of its triangles' areas.
    triangle_sums: Vec<Vec<f64>>,
    /// For each part of the surface, which of those it has, and the most that it stretches an area.
    parts: Vec<(usize, f64)>,
    part_sums: Vec<f64>,
}

pub struct Spot<'a> {
    pub position: DVec3,
    /// That of the triangle.
    pub normal: DVec3,
    pub mesh: &'a Mesh,
    /// Its vertices, each with its share.
    pub corners: [(usize, f64); 3],
}

impl<'a> Ground<'a> {
    pub fn new(surface: &'a [(&'a Mesh, DAffine3)]) -> Result<Self> {
        let (mut triangle_sums, mut numbers, mut parts) = (Vec::new(), HashMap::new(), Vec::new());
        for &(mesh, transform) in surface {
            let number = *numbers.entry(std::ptr::from_ref(mesh)).or_insert(triangle_sums.len());
            if number == triangle_sums.len() {
                triangle_sums.push(sums_of(mesh)?);
            }
            // No eigenvalue of a matrix is greater than its greatest row of absolute values.
            let squared = cofactors(transform.matrix3).transpose() * cofactors(transform.matrix3);
            let stretch = (squared.abs() * DVec3::ONE).max_element().sqrt();
            parts.push((number, if transform.is_finite() { stretch } else { 0.0 }));
        }
        let part_sums = running_sums(parts.iter().map(|&(number, stretch)| total(&triangle_sums[number]) * stretch));
        if !total(&part_sums).is_normal() {
            return Err(Error::InvalidArgument("the surface to scatter over has no triangles with an area".into()));
        }
        Ok(Self { surface, triangle_sums, parts, part_sums })
    }

    /// What darts are thrown at, misses included.
    pub fn area(&self) -> f64 {
        total(&self.part_sums)
    }

    pub fn spot(&self, dice: &mut Dice) -> Option<Spot<'a>> {
        let part = pick(&self.part_sums, dice)?;
        let ((mesh, transform), (number, stretch)) = (self.surface[part], self.parts[part]);
        let vertices = mesh.triangles[pick(&self.triangle_sums[number], dice)?].map(|vertex| vertex as usize);
        let [a, b, c] = vertices.map(|vertex| mesh.positions[vertex].as_dvec3());
        let normal = cofactors(transform.matrix3) * (b - a).cross(c - a).normalize();
        let (across, along) = (dice.roll().sqrt(), dice.roll());
        let (to_b, to_c) = (across * (1.0 - along), across * along);
        (dice.roll() * stretch < normal.length()).then(|| Spot {
            position: transform.transform_point3(mesh.origin + a + (b - a) * to_b + (c - a) * to_c),
            // A mirrored instance keeps its front.
            normal: normal.normalize() * transform.matrix3.determinant().signum(),
            mesh,
            corners: [(vertices[0], 1.0 - across), (vertices[1], to_b), (vertices[2], to_c)],
        })
    }
}

/// Takes a triangle's normal times its area to those of the transformed triangle.
fn cofactors(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> DMat3 {
    DMat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis))
}

fn sums_of(mesh: &Mesh) -> Result<Vec<f64>> {
    let (count, triangles) =
        (mesh.positions.len(), if mesh.topology == Topology::Triangles { &mesh.triangles[..] } else { &[] });
    let is_whole = |length: usize| length == 0 || length == count;
    if triangles.as_flattened().iter().any(|&vertex| vertex as usize >= count) {
        return Err(Error::InvalidArgument(format!(
            "the mesh to scatter over has an index past its {count} positions"
        )));
    }
    if !is_whole(mesh.colors.len()) || !is_whole(mesh.uvs[0].len()) || !mesh.origin.is_finite() {
        let cause =
            "the mesh to scatter over needs a finite origin, and a colour and UVs for every position or for none";
        return Err(Error::InvalidArgument(cause.into()));
    }
    Ok(running_sums(triangles.iter().map(|vertices| {
        let [a, b, c] = vertices.map(|vertex| mesh.positions[vertex as usize].as_dvec3());
        (b - a).cross(c - a).length() / 2.0
    })))
}

/// What is not finite counts as nothing.
fn running_sums(areas: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, area: f64| {
        *sum += if area.is_finite() { area } else { 0.0 };
        Some(*sum)
    };
    areas.scan(0.0, add).collect()
}

fn total(sums: &[f64]) -> f64 {
    sums.last().copied().unwrap_or(0.0)
}

fn pick(sums: &[f64], dice: &mut Dice) -> Option<usize> {
    let mark = dice.roll() * total(sums);
    Some(sums.partition_point(|&sum| sum <= mark)).filter(|&index| index < sums.len())
}
