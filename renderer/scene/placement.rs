//! Between transforms in double precision and the cell-and-offset form that shaders use.

use glam::{DAffine3, DMat3, DVec3, IVec3, Vec3};

use crate::bounds::WORLD_LIMIT;
use crate::shaders::{InstanceRecord, MeshRecord, WORLD_CELL_SIZE};
use crate::{Bounds, Error, Result};

pub fn check_position(what: &str, position: DVec3) -> Result<()> {
    if position.abs().cmple(DVec3::splat(WORLD_LIMIT)).all() {
        Ok(())
    } else {
        Err(Error::InvalidArgument(format!(
            "{what} must be finite and within {WORLD_LIMIT:e} of the origin, not at {position}"
        )))
    }
}

/// Rounds to the nearest cell, so that a tiny scene around the origin keeps a float's whole precision.
pub fn split_position(position: DVec3) -> (IVec3, Vec3) {
    let cell = (position / f64::from(WORLD_CELL_SIZE)).round();
    (cell.as_ivec3(), (position - cell * f64::from(WORLD_CELL_SIZE)).as_vec3())
}

/// At least the most by which `matrix` stretches a length, and exactly that unless it shears.
///
/// The square of it is the largest eigenvalue of both products with the transpose, which no row's sum is below.
fn largest_stretch(matrix: DMat3) -> f64 {
    let largest_row_sum = |product: DMat3| (product.abs() * DVec3::ONE).max_element();
    largest_row_sum(matrix.transpose() * matrix).min(largest_row_sum(matrix * matrix.transpose())).sqrt()
}

impl InstanceRecord {
    pub fn with_transform(self, world_from_grid: DAffine3) -> Result<Self> {
        let stretch = largest_stretch(world_from_grid.matrix3);
        if !world_from_grid.is_finite() || stretch > WORLD_LIMIT {
            return Err(Error::InvalidArgument(format!(
                "an instance's transform must be finite, and stretch no step of its grid past {WORLD_LIMIT:e}"
            )));
        }
        check_position("an instance", world_from_grid.translation)?;
        let (cell, offset) = split_position(world_from_grid.translation);
        Ok(Self {
            rows: [0, 1, 2].map(|row| world_from_grid.matrix3.row(row).as_vec3().extend(offset[row])),
            cell,
            // Shaders divide by it.
            scale: (stretch as f32).max(1e-30).copysign(if world_from_grid.matrix3.determinant() < 0.0 {
                -1.0
            } else {
                1.0
            }),
            ..self
        })
    }

    /// Where the middle of the mesh's grid lies.
    pub fn position(&self) -> DVec3 {
        self.cell.as_dvec3() * f64::from(WORLD_CELL_SIZE) + DVec3::from(self.rows.map(|row| f64::from(row.w)))
    }

    pub fn bounds(&self, mesh: &MeshRecord) -> Bounds {
        let center = self.position() + DVec3::from(self.rows.map(|row| f64::from(row.truncate().dot(mesh.box_center))));
        let reach = DVec3::from(self.rows.map(|row| f64::from(row.truncate().abs().dot(mesh.box_reach))));
        Bounds { min: center - reach, max: center + reach }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn no_length_stretches_more_than_stated(matrix in prop::array::uniform9(-4.0..4.0), vector in prop::array::uniform3(-1.0..1.0)) {
            let (matrix, vector) = (DMat3::from_cols_array(&matrix), DVec3::from(vector));
            prop_assert!((matrix * vector).length() <= largest_stretch(matrix) * vector.length() * (1.0 + 1e-12));
        }
    }

    #[test]
    fn the_stretch_is_exact_without_shear() {
        let (rotation, scale) =
            (DMat3::from_axis_angle(DVec3::ONE.normalize(), 1.0), DMat3::from_diagonal(DVec3::new(1.0, -3.0, 2.0)));
        assert!((largest_stretch(rotation * scale) - 3.0).abs() < 1e-12);
        assert!((largest_stretch(scale * rotation) - 3.0).abs() < 1e-12);
    }
}
