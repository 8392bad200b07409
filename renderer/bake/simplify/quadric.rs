//! Sums of squared distances to planes (Garland and Heckbert, "Surface simplification using quadric error
//! metrics", 1997).
//!
//! They are in double precision because an error of one step must show beside coordinates of millions.

use std::ops::Add;

use glam::{DVec3, DVec4};

/// The symmetric matrix Q for which the sum at `p` is `(p, 1)ᵀ Q (p, 1)`.
#[derive(Clone, Copy, Default)]
pub struct Quadric {
    /// xx, yy, zz, then xy, yz, zx, then xw, yw, zw, then ww.
    terms: [f64; 10],
}

impl Quadric {
    /// `weight` times the square of the linear function `plane · (p, 1)`.
    pub fn of_plane(plane: DVec4, weight: f64) -> Self {
        let ([x, y, z, w], [a, b, c, d]) = (plane.to_array(), (plane * weight).to_array());
        Self { terms: [a * x, b * y, c * z, a * y, b * z, c * x, d * x, d * y, d * z, d * w] }
    }

    /// `weight` times the squared distance to `point`.
    pub fn of_point(point: DVec3, weight: f64) -> Self {
        let [x, y, z] = (point * -weight).to_array();
        Self { terms: [weight, weight, weight, 0.0, 0.0, 0.0, x, y, z, point.length_squared() * weight] }
    }

    pub fn at(&self, DVec3 { x, y, z }: DVec3) -> f64 {
        let [xx, yy, zz, xy, yz, zx, xw, yw, zw, ww] = self.terms;
        x * (xx * x + 2.0 * (xy * y + xw))
            + y * (yy * y + 2.0 * (yz * z + yw))
            + z * (zz * z + 2.0 * (zx * x + zw))
            + ww
    }

    /// Where the sum is least. The sum must include a point, or that place may not be unique.
    ///
    /// It is found as a step from `near`, so that rounding scales with the step and not with the coordinates.
    pub fn minimum(&self, near: DVec3) -> DVec3 {
        let [xx, yy, zz, xy, yz, zx, xw, yw, zw, _] = self.terms;
        let (x, y, z) = (DVec3::new(xx, xy, zx), DVec3::new(xy, yy, yz), DVec3::new(zx, yz, zz));
        let adjugate_x = y.cross(z);
        let slope = x * near.x + y * near.y + z * near.z + DVec3::new(xw, yw, zw);
        near - (adjugate_x * slope.x + z.cross(x) * slope.y + x.cross(y) * slope.z) * x.dot(adjugate_x).recip()
    }
}

impl Add for Quadric {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { terms: std::array::from_fn(|term| self.terms[term] + other.terms[term]) }
    }
}

impl std::ops::AddAssign for Quadric {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// The plane through `point` with the given normal.
pub fn plane_through(point: DVec3, normal: DVec3) -> DVec4 {
    normal.extend(-normal.dot(point))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_planes_meet_at_the_minimum() {
        let corner = DVec3::new(8e6, -3.0, 5e5);
        let normals = [DVec3::new(0.6, 0.8, 0.0), DVec3::new(0.0, 0.6, 0.8), DVec3::X];
        let [a, b, c] = normals.map(|normal| Quadric::of_plane(plane_through(corner, normal), 2.0));
        assert!((a + b + c).minimum(DVec3::ONE).distance(corner) < 1e-6);
        assert!((a.at(corner + normals[0] * 10.0) - 200.0).abs() < 0.1);
        assert_eq!(Quadric::of_point(DVec3::new(1.0, 2.0, 3.0), 2.0).at(DVec3::new(4.0, 6.0, 3.0)), 50.0);
    }
}
