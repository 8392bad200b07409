//! One of the six faces of the cube that is blown up into the planet, and the pages of its textures.

use std::f64::consts::FRAC_PI_4;

use grainwork::glam::{DVec2, DVec3, IVec2, Vec2, Vec3, Vec4};
use grainwork::{TexelRegion, TextureUsage};

use super::land::{Land, RADIUS};

/// A level of this many texels a side has one octave, and each finer one has one more.
const FIRST_OCTAVE_SIDE: u32 = 8;

/// Its axes on the cube. Seen from outside, U runs to the right and V down.
#[derive(Clone, Copy)]
pub struct Face {
    pub outward: DVec3,
    pub along_u: DVec3,
    pub along_v: DVec3,
}

/// The land at the middles of a rectangle of texels, row by row.
struct Patch {
    corner: IVec2,
    width: i32,
    lands: Vec<Land>,
    directions: Vec<DVec3>,
}

/// From -1 to 1 on the cube to the same on its surface, so that equal steps span equal angles.
pub fn spread(along: f64) -> f64 {
    if along.abs() == 1.0 { along } else { (along * FRAC_PI_4).tan() }
}

impl Face {
    pub fn all() -> [Self; 6] {
        std::array::from_fn(|index| {
            let outward = DVec3::AXES[index % 3] * if index < 3 { 1.0 } else { -1.0 };
            let along_u = DVec3::AXES[(index + 1) % 3];
            Self { outward, along_u, along_v: along_u.cross(outward) }
        })
    }

    /// Fills one page. The normal map holds all the land's slope, so light does not depend on the mesh's detail.
    pub fn paint(self, usage: TextureUsage, region: TexelRegion, texels: &mut [[f32; 4]]) {
        let size = region.size.as_ivec2();
        let patch = self.patch(region.level_size.x, region.corner - 1, size + 2);
        for (index, texel) in (0..).zip(texels) {
            let at = region.corner + IVec2::new(index % size.x, index / size.x);
            let (land, direction, slopes) =
                (patch.lands[patch.index(at)], patch.directions[patch.index(at)], patch.slopes(at));
            let value = match usage {
                TextureUsage::Normal => (-slopes).extend(1.0).normalize() * 0.5 + 0.5,
                // A square root is close enough to sRGB for shades that were chosen by eye.
                TextureUsage::Color => land.cover(direction, slopes.length()).0.map(f32::sqrt),
                _ => Vec3::splat(land.cover(direction, slopes.length()).1),
            };
            *texel = value.extend(1.0).to_array();
        }
    }

    /// A level is the one above it, enlarged, plus one octave. So a page costs the same at any depth.
    fn patch(self, side: u32, corner: IVec2, size: IVec2) -> Patch {
        let offsets = |axis: DVec3, first: i32, count: i32| -> Vec<DVec3> {
            // Far outside a tiny level, the border would pass the horizon of the face.
            let along = |texel: i32| ((f64::from(texel) + 0.5) / f64::from(side) * 2.0 - 1.0).clamp(-1.9, 1.9);
            (first..first + count).map(|texel| axis * spread(along(texel))).collect()
        };
        let (columns, rows) = (offsets(self.along_u, corner.x, size.x), offsets(self.along_v, corner.y, size.y));
        let points = rows.iter().flat_map(|row| columns.iter().map(move |column| self.outward + row + column));
        let directions: Vec<DVec3> = points.map(DVec3::normalize).collect();

        let octave = (side / FIRST_OCTAVE_SIDE).max(1).ilog2();
        let coarser = (octave > 0).then(|| self.patch(side / 2, (corner - 3) >> 1, size / 2 + 5));
        let land_at = |(index, &direction): (i32, &DVec3)| {
            let at = corner + IVec2::new(index % size.x, index / size.x);
            coarser.as_ref().map_or(Land::default(), |coarser| coarser.enlarged(at)).with_octave(direction, octave)
        };
        Patch { corner, width: size.x, lands: (0..).zip(&directions).map(land_at).collect(), directions }
    }
}

impl Patch {
    fn index(&self, at: IVec2) -> usize {
        ((at.y - self.corner.y) * self.width + at.x - self.corner.x) as usize
    }

    /// At a texel of the next finer level, by a cubic through four texels each way. Repeating that leaves no crease.
    fn enlarged(&self, finer: IVec2) -> Land {
        let weights = |texel: i32| if texel & 1 == 0 { [-5.0, 35.0, 105.0, -7.0] } else { [-7.0, 105.0, 35.0, -5.0] };
        let (across, down, first) = (weights(finer.x), weights(finer.y), (finer - 3) >> 1);
        let row = |y: usize| -> Vec4 {
            let lands = &self.lands[self.index(first + IVec2::Y * y as i32)..][..4];
            lands.iter().zip(across).map(|(land, weight)| land.0 * weight).sum::<Vec4>() * down[y]
        };
        Land((row(0) + row(1) + row(2) + row(3)) / (128.0 * 128.0))
    }

    /// Along U, and at a right angle to that up the image. Near a face's corners, V is not at a right angle.
    fn slopes(&self, at: IVec2) -> Vec2 {
        let [(along_u, rise_u), (along_v, rise_v)] = [IVec2::X, IVec2::NEG_Y].map(|step| {
            let (ahead, behind) = (self.index(at + step), self.index(at - step));
            let rise = self.lands[ahead].height().max(0.0) - self.lands[behind].height().max(0.0);
            ((self.directions[ahead] - self.directions[behind]) * RADIUS, f64::from(rise))
        });
        let length = along_u.length();
        let (first, shared) = (rise_u / length, along_v.dot(along_u) / length);
        let second = (rise_v - first * shared) / (along_v.length_squared() - shared * shared).sqrt();
        Some(DVec2::new(first, second).as_vec2()).filter(|slopes| slopes.is_finite()).unwrap_or_default()
    }
}
