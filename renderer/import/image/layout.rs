//! How the pixels of a band lie in its bytes, and how they become RGBA.

use std::convert::identity;

use bytemuck::Pod;
use exr::prelude::f16;

use crate::rows::Texels;

/// One channel of one pixel, in the machine's byte order unless it says otherwise.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sample {
    Byte,
    Word,
    BigEndianWord,
    Half,
    Float,
    /// As in surveys. These become floats of the same value.
    SignedWord,
    Long,
    SignedLong,
    Double,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Word | Self::BigEndianWord | Self::Half | Self::SignedWord => 2,
            Self::Float | Self::Long | Self::SignedLong => 4,
            Self::Double => 8,
        }
    }
}

/// For each channel of a texel, its place among red, green, blue, alpha, zero and one.
pub(super) type Swizzle = [usize; 4];

pub(super) const ZERO: usize = 4;
pub(super) const ONE: usize = 5;
const UNSWIZZLED: Swizzle = [0, 1, 2, 3];

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// 1 is grey, 2 is grey and alpha, 3 is RGB and 4 is RGBA.
    pub channels: usize,
    pub sample: Sample,
    pub swizzle: Swizzle,
}

impl Layout {
    pub fn new(channels: usize, sample: Sample) -> Self {
        Self { channels, sample, swizzle: UNSWIZZLED }
    }

    pub fn is_grey(self) -> bool {
        self.channels <= 2 && self.swizzle == UNSWIZZLED
    }

    pub fn pixel_bytes(self) -> usize {
        self.channels * self.sample.bytes()
    }

    pub fn bytes(self, width: u32, rows: u32) -> u64 {
        u64::from(width) * u64::from(rows) * self.pixel_bytes() as u64
    }

    /// No texels yet, of the kind that holds these samples.
    pub fn texels(self, capacity: usize) -> Texels {
        match self.sample {
            Sample::Byte => Texels::Bytes(Vec::with_capacity(capacity)),
            Sample::Word | Sample::BigEndianWord => Texels::Words(Vec::with_capacity(capacity)),
            _ => Texels::Floats(Vec::with_capacity(capacity)),
        }
    }

    /// Adds the pixels in `bytes` to what [`Self::texels`] made.
    pub fn append(self, bytes: &[u8], texels: &mut Texels) {
        match (texels, self.sample) {
            (Texels::Bytes(texels), _) => self.widen(bytes, identity, u8::MAX, texels),
            (Texels::Words(texels), Sample::BigEndianWord) => self.widen(bytes, u16::from_be, u16::MAX, texels),
            (Texels::Words(texels), _) => self.widen(bytes, identity, u16::MAX, texels),
            (Texels::Floats(texels), Sample::Half) => self.widen(bytes, half_to_float, 1.0, texels),
            (Texels::Floats(texels), Sample::SignedWord) => self.widen(bytes, |it: i16| f32::from(it), 1.0, texels),
            (Texels::Floats(texels), Sample::Long) => self.widen(bytes, |it: u32| it as f32, 1.0, texels),
            (Texels::Floats(texels), Sample::SignedLong) => self.widen(bytes, |it: i32| it as f32, 1.0, texels),
            (Texels::Floats(texels), Sample::Double) => self.widen(bytes, |it: f64| it as f32, 1.0, texels),
            (Texels::Floats(texels), _) => self.widen(bytes, identity, 1.0, texels),
        }
    }

    fn widen<S: Pod, T: Pod>(self, bytes: &[u8], convert: impl Fn(S) -> T, one: T, texels: &mut Vec<[T; 4]>) {
        let start = texels.len();
        match self.channels {
            1 => texels.extend(pixels(bytes).map(|[y]| [convert(y), convert(y), convert(y), one])),
            2 => texels.extend(pixels(bytes).map(|[y, a]| [convert(y), convert(y), convert(y), convert(a)])),
            3 => texels.extend(pixels(bytes).map(|[r, g, b]| [convert(r), convert(g), convert(b), one])),
            _ => texels.extend(pixels(bytes).map(|[r, g, b, a]| [convert(r), convert(g), convert(b), convert(a)])),
        }
        if self.swizzle != UNSWIZZLED {
            for texel in &mut texels[start..] {
                let [r, g, b, a] = *texel;
                *texel = self.swizzle.map(|place| [r, g, b, a, T::zeroed(), one][place]);
            }
        }
    }
}

pub(super) fn half_to_float(bits: u16) -> f32 {
    f16::from_bits(bits).to_f32()
}

fn pixels<S: Pod, const CHANNELS: usize>(bytes: &[u8]) -> impl Iterator<Item = [S; CHANNELS]> {
    bytes.chunks_exact(size_of::<[S; CHANNELS]>()).map(bytemuck::pod_read_unaligned)
}
