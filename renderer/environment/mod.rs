//! A panorama, prepared as light and as background.
//!
//! It is three equirectangular images: the background, reflections with a level for each roughness, and irradiance.
//! Each has a border that continues the sphere, so that a clamping sampler finds no seam.

#[cfg(feature = "bake")]
mod blur;
#[cfg(feature = "bake")]
mod globe;
#[cfg(feature = "bake")]
mod prepare;
#[cfg(feature = "bake")]
mod shared_exponent;
mod sky;
#[cfg(all(test, feature = "bake"))]
mod tests;

use std::fmt;
use std::sync::Arc;

use glam::UVec2;

use crate::shaders::{REFLECTION_COARSEST_ROWS, REFLECTION_LEVELS};
pub(crate) use sky::{Sky, SkyImages};

const LARGEST_BACKGROUND: UVec2 = UVec2::new(8192, 4096);
const REFLECTIONS: Layout = Layout::of_light(1 << (REFLECTION_LEVELS - 1), REFLECTION_LEVELS);
const IRRADIANCE: Layout = Layout::of_light(2, 1);

/// A panorama that lights a scene and stands behind it, instead of the built-in sky and sun. A clone shares its texels.
///
/// Its top row is +Y and its middle is +X. A quarter of its width to the left of that is -Z, and to the right +Z.
#[derive(Clone, PartialEq, Eq)]
pub struct Environment {
    background_size: UVec2,
    /// Each level of each of [`layouts`], row by row, as E5B9G9R9.
    texels: Arc<Vec<u32>>,
}

/// One image. Its size and its border halve from level to level.
#[derive(Clone, Copy)]
struct Layout {
    /// Without the border.
    size: UVec2,
    border: u32,
    levels: u32,
}

impl Layout {
    const fn of_light(border: u32, levels: u32) -> Self {
        let rows = REFLECTION_COARSEST_ROWS * border;
        Self { size: UVec2::new(2 * rows, rows), border, levels }
    }

    fn bordered_size(self, level: u32) -> UVec2 {
        (self.size + 2 * self.border) >> level
    }

    fn texel_count(self) -> usize {
        (0..self.levels).map(|level| self.bordered_size(level).element_product() as usize).sum()
    }
}

fn layouts(background_size: UVec2) -> [Layout; 3] {
    [Layout { size: background_size, border: 1, levels: 1 }, REFLECTIONS, IRRADIANCE]
}

impl Environment {
    /// Its form in a pack: the background's width and height, and then all texels, as little-endian words.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [bytemuck::bytes_of(&self.background_size), bytemuck::cast_slice(&self.texels)].concat()
    }

    /// Takes nothing on trust. The error is the cause.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let (size, texels) = bytes.split_at_checked(size_of::<UVec2>()).ok_or("the panorama is cut short")?;
        let size: UVec2 = bytemuck::pod_read_unaligned(size);
        if size.min_element() == 0 || size.cmpgt(LARGEST_BACKGROUND).any() {
            return Err(format!("a panorama cannot be {}x{} texels", size.x, size.y));
        }
        let expected = size_of::<u32>() * layouts(size).map(Layout::texel_count).iter().sum::<usize>();
        if texels.len() != expected {
            return Err(format!("the panorama has {} bytes of texels instead of {expected}", texels.len()));
        }
        // Every word is a finite colour that is not negative.
        Ok(Self { background_size: size, texels: Arc::new(bytemuck::pod_collect_to_vec(texels)) })
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Environment").field("background_size", &self.background_size).finish_non_exhaustive()
    }
}
