//! What a landscape is like at a point, as the CPU finds it: for placing things, and for walking.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Landscape, MAX_LANDSCAPE_LAYERS, Raster, UNPAINTED};
use crate::{Combine, Mask, MaskSource};

/// The unit normal at one of the heights, from those that lie `reach` columns and rows around it.
pub(super) fn normal_among(heights: &Raster<f32>, spacing: Vec2, at: IVec2, reach: i32) -> Vec3 {
    let last = heights.size().as_ivec2() - 1;
    let at = at.clamp(IVec2::ZERO, last);
    let (low, high) = ((at - reach).max(IVec2::ZERO), (at + reach).min(last));
    let height = |x: i32, y: i32| heights.near(IVec2::new(x, y));
    let mut rise = Vec2::new(height(high.x, at.y) - height(low.x, at.y), height(at.x, high.y) - height(at.x, low.y));
    if reach > 1 {
        let [falling, rising] =
            [height(high.x, high.y) - height(low.x, low.y), height(high.x, low.y) - height(low.x, high.y)];
        rise = rise / 2.0 + Vec2::new(falling + rising, falling - rising) / 4.0;
    }
    let slope = rise / ((high - low).as_vec2() * spacing);
    Vec3::new(-slope.x, 1.0, -slope.y).normalize()
}

/// As `patterns.glsl` has it.
fn value_noise(point: DVec3, seed: u32) -> f64 {
    let (cell, inside) = ((point + 0.37).floor().as_i64vec3(), (point + 0.37).fract_gl());
    let far = inside * inside * (3.0 - 2.0 * inside);
    let corner = |index: i64| {
        let side = glam::I64Vec3::new(index & 1, index >> 1 & 1, index >> 2);
        let terms = (cell + side)
            .as_uvec3()
            .extend(seed)
            .wrapping_mul([0x8da6_b343, 0xd816_3841, 0xcb1a_b31f, 0x9e37_79b9].into());
        let bits = terms.to_array().into_iter().fold(0, u32::wrapping_add);
        let value = f64::from((bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d)) / 2f64.powi(32);
        value * (1.0 - side.as_dvec3() - far).abs().element_product()
    };
    (0..8).map(corner).sum()
}

fn rule(masks: &[Mask<()>], position: DVec3, normal: Vec3) -> f32 {
    masks.iter().enumerate().fold(0.0, |result, (index, mask)| {
        let value = match mask.source {
            MaskSource::Height => position.y as f32,
            MaskSource::Direction(direction) => normal.dot(direction.normalize()),
            MaskSource::Noise { size, seed } => {
                let point = position / f64::from(size);
                (1.1 * value_noise(point, seed) + 0.5 * value_noise(point * 2.625, !seed) - 0.3).clamp(0.0, 1.0) as f32
            }
            _ => 0.0,
        };
        let own = ((value - mask.threshold) * mask.slope() + 0.5).clamp(0.0, 1.0);
        match mask.combine {
            _ if index == 0 => own,
            Combine::Multiply => result * own,
            Combine::Add => (result + own).min(1.0),
            Combine::Subtract => (result - own).max(0.0),
            Combine::Min => result.min(own),
            Combine::Max => result.max(own),
        }
    })
}

impl<M> Landscape<M> {
    /// Whether it lies under or over this x and z of the world.
    pub fn contains(&self, point: DVec2) -> bool {
        let inside = point - self.origin.xz();
        inside.cmpge(DVec2::ZERO).all() && inside.cmple(self.size).all()
    }

    /// The world's y of its finest triangles, before displacement. Beyond its edge, this and what follows are as at the edge.
    pub fn height_at(&self, point: DVec2) -> f64 {
        let (corner, far) = self.cell_at(point);
        // The diagonals alternate, so every other cell is read as its mirror image.
        let is_mirrored = corner.element_sum() % 2 == 1;
        let far = if is_mirrored { far.with_x(1.0 - far.x) } else { far };
        let height = |x: i32, y: i32| f64::from(self.heights.near(corner + IVec2::new(x ^ i32::from(is_mirrored), y)));
        let beside = if far.x > far.y { height(1, 0) } else { height(0, 1) };
        self.origin.y
            + height(0, 0)
            + (beside - height(0, 0)) * far.max_element()
            + (height(1, 1) - beside) * far.min_element()
    }

    /// The smooth unit normal by which it is shaded.
    pub fn normal_at(&self, point: DVec2) -> Vec3 {
        let ((corner, far), spacing) = (self.cell_at(point), self.spacing().as_vec2());
        let normal = |x: i32, y: i32| normal_among(&self.heights, spacing, corner + IVec2::new(x, y), 1);
        let row = |y: i32| normal(0, y).lerp(normal(1, y), far.x as f32);
        row(0).lerp(row(1), far.y as f32).normalize()
    }

    /// How much of the ground each layer covers, as if all were blended evenly and every runtime texture were 0.
    pub fn layer_shares(&self, point: DVec2) -> [f32; MAX_LANDSCAPE_LAYERS] {
        let (position, normal) = (DVec3::new(point.x, self.height_at(point), point.y), self.normal_at(point));
        let (mut shares, mut left) = ([0.0; MAX_LANDSCAPE_LAYERS], 1.0);
        for (share, layer) in shares.iter_mut().zip(&self.layers).skip(1).rev() {
            let place = (point - self.origin.xz()) / self.size;
            let weight =
                layer.weights.as_ref().map_or(layer.unpainted().into(), |weights| weights.sample(place) as f32);
            let (own, middle) = (rule(&layer.masks, position, normal), f32::from(UNPAINTED));
            let mask = match weight - middle {
                _ if layer.masks.is_empty() => weight / 255.0,
                above @ 0.0.. => own + (1.0 - own) * above / (255.0 - middle),
                _ => own * weight / middle,
            };
            (*share, left) = (left * mask, left * (1.0 - mask));
        }
        shares[0] = left;
        shares
    }

    /// Its first column and row, and the place within it.
    fn cell_at(&self, point: DVec2) -> (IVec2, DVec2) {
        let last = (self.heights.size() - 1).as_dvec2();
        let point = ((point - self.origin.xz()) / self.spacing()).max(DVec2::ZERO).min(last);
        let corner = point.floor().min(last - 1.0);
        (corner.as_ivec2(), point - corner)
    }
}
