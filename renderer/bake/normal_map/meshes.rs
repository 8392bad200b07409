//! A model's triangles in the world, with the normals and the tangents that the renderer shades them with.

use glam::{DAffine3, DMat3, DVec3, Mat3, Vec3};
use rayon::prelude::*;

use super::invalid;
use crate::bake::check_meshes;
use crate::bake::grid::Grid;
use crate::bake::patch::Attributes;
use crate::bake::source::Source;
use crate::scratch::{MeshColumns, Scratch};
use crate::{Error, Mesh, Model, ModelInstance, Result};

/// All instances are flattened, and a triangle then takes about 300 bytes.
const MOST_TRIANGLES: u64 = 1 << 27;

/// Checks what the rest takes for granted. `role` is what messages call the model.
pub fn check(model: &Model, role: &str) -> Result<()> {
    check_meshes(model, &format!("the {role} model"))?;
    match model.triangle_count() {
        0 => invalid(format!("the {role} mesh has no triangles")),
        1..=MOST_TRIANGLES => Ok(()),
        count => Err(Error::LimitExceeded(format!(
            "the {role} mesh has {count} triangles with its instances, and the limit is {MOST_TRIANGLES}"
        ))),
    }
}

/// The world, moved and scaled so that floats suit the low mesh wherever it is and however large.
pub struct Space {
    center: DVec3,
    /// The diagonal of the low mesh's box, in the world's units.
    pub unit: f64,
}

impl Space {
    pub fn around(low: &Model) -> Result<Self> {
        let bounds = low.bounds();
        let unit = bounds.size().length();
        if unit.is_normal() {
            Ok(Self { center: bounds.center(), unit })
        } else {
            invalid("the low mesh has no size".into())
        }
    }

    /// The instances that have triangles.
    pub fn placed<'a>(&self, model: &'a Model) -> Vec<Placed<'a>> {
        let here_from_world =
            DAffine3::from_scale(DVec3::splat(self.unit.recip())) * DAffine3::from_translation(-self.center);
        let placed = |&ModelInstance { mesh: index, transform, .. }: &ModelInstance| {
            let mesh = &model.meshes[index].mesh;
            let m = transform.matrix3 * transform.matrix3.abs().to_cols_array().into_iter().fold(0.0, f64::max).recip();
            let mirror = if m.determinant() < 0.0 { -1.0 } else { 1.0 };
            let cofactors =
                DMat3::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis));
            Placed {
                index,
                mesh,
                here_from_mesh: here_from_world * transform * DAffine3::from_translation(mesh.origin),
                here_from_tangent: m.as_mat3(),
                here_from_normal: (cofactors * mirror).as_mat3(),
                mirror: mirror as f32,
            }
        };
        model.instances.iter().map(placed).filter(|placed| placed.mesh.triangle_count() > 0).collect()
    }
}

/// An instance in a [`Space`]. Its directions are those of `find_directions` in `facet.glsl`.
pub struct Placed<'a> {
    /// Of its mesh, in the model.
    pub index: usize,
    pub mesh: &'a Mesh,
    here_from_mesh: DAffine3,
    pub here_from_tangent: Mat3,
    here_from_normal: Mat3,
    /// -1 if its transform mirrors, and else 1.
    pub mirror: f32,
}

impl Placed<'_> {
    pub fn positions(&self, triangle: u32) -> [Vec3; 3] {
        self.own_positions(triangle).map(|position| self.here_from_mesh.transform_point3(position).as_vec3())
    }

    fn own_positions(&self, triangle: u32) -> [DVec3; 3] {
        self.mesh.triangles[triangle as usize].map(|vertex| self.mesh.positions[vertex as usize].as_dvec3())
    }

    /// From the first corner to the other two, in the mesh's own space.
    pub fn own_edges(&self, triangle: u32) -> [DVec3; 2] {
        let [a, b, c] = self.own_positions(triangle);
        [b - a, c - a]
    }

    /// In the mesh's own space. A flat corner has its triangle's.
    pub fn own_normal(&self, triangle: u32, corner: &Attributes) -> Vec3 {
        corner.normal.get().try_normalize().unwrap_or_else(|| {
            let [first, second] = self.own_edges(triangle);
            first.cross(second).normalize_or_zero().as_vec3()
        })
    }

    pub fn normal(&self, triangle: u32, corner: &Attributes) -> Vec3 {
        (self.here_from_normal * self.own_normal(triangle, corner)).normalize_or_zero()
    }
}

/// Whether a triangle's arithmetic stays within floats. One that is this far from the low mesh does not matter.
pub fn is_in_range(positions: &[Vec3; 3]) -> bool {
    positions.iter().all(|position| position.abs().cmplt(Vec3::splat(1e6)).all())
}

/// Converts each triangle that a bake of `mesh` keeps, given its index and what that bake puts at its corners.
pub fn shaded<T: Send>(
    mesh: &Mesh,
    tangent_uv_set: Option<u32>,
    convert: impl Fn(u32, [&Attributes; 3]) -> T + Sync,
) -> Result<Vec<T>> {
    let columns = MeshColumns { tangent_uv_set, ..mesh.into() };
    let grid = Grid::fit(&columns, None)?;
    let source = Source::new(&columns, &grid, &Scratch::in_memory(), |_| {})?;
    let of_cell = |cell: usize| {
        let (patch, indices, _) = source.patch(cell)?;
        let corners = |wedges: &[u32; 3]| wedges.map(|wedge| &patch.wedges[wedge as usize].attributes);
        Ok(indices.into_iter().zip(&patch.triangles).map(|(index, wedges)| convert(index, corners(wedges))).collect())
    };
    let cells: Vec<Vec<T>> = (0..source.cells.count()).into_par_iter().map(of_cell).collect::<Result<_>>()?;
    Ok(cells.into_iter().flatten().collect())
}
