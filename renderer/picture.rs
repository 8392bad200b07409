//! A frame's pixels, on the CPU.

use glam::UVec2;

use crate::PixelFormat;

/// A finished picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Its width and height.
    pub size: UVec2,
    /// How its pixels are stored.
    pub format: PixelFormat,
    /// The rows from top to bottom, without gaps.
    pub bytes: Vec<u8>,
}

impl Picture {
    /// Red, green, blue and alpha of each pixel. Bytes are divided by 255 and not converted otherwise.
    pub fn floats(&self) -> Vec<f32> {
        match self.format {
            PixelFormat::Rgba8 => self.bytes.iter().map(|byte| f32::from(*byte) / 255.0).collect(),
            PixelFormat::Rgba32Float => bytemuck::pod_collect_to_vec(&self.bytes),
            PixelFormat::Rgba16Float => {
                self.bytes.as_chunks().0.iter().map(|bytes| half::f16::from_ne_bytes(*bytes).to_f32()).collect()
            }
        }
    }
}

impl PixelFormat {
    /// The one that holds colours on their way to this.
    pub(crate) fn as_floats(self) -> Self {
        if self == Self::Rgba8 { Self::Rgba16Float } else { self }
    }

    /// The bytes that one pixel takes.
    pub fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Rgba8 => 4,
            Self::Rgba32Float => 16,
            Self::Rgba16Float => 8,
        }
    }
}
