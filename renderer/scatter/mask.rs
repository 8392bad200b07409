//! The chance that a copy is kept, from vertex colours or a map.

use glam::{DAffine3, DVec2, UVec2};

use super::ScatterMask;
use super::ground::Spot;
use crate::import::color::linear_from_srgb;
use crate::import::open_image;
use crate::landscape::places;
use crate::rows::Texels;
use crate::{Error, ImageSource, Mesh, Result};

const MOST_TEXELS: u64 = 1 << 28;
const BAND_ROWS: u32 = 64;

pub enum Mask {
    None,
    /// A channel, and the value of each of its bytes.
    Color(usize, Vec<f64>),
    Map(UVec2, Vec<u8>),
}

impl Mask {
    pub fn new(source: Option<&ScatterMask>, surface: &[(&Mesh, DAffine3)]) -> Result<Self> {
        let lacks =
            |what: &str| Err(Error::InvalidArgument(format!("the surface has no {what} for the scatter's mask")));
        match source {
            None => Ok(Self::None),
            Some(ScatterMask::Layer(_)) => lacks("layers, as a landscape has,"),
            Some(ScatterMask::VertexColor(_)) if surface.iter().all(|it| it.0.colors.is_empty()) => {
                lacks("vertex colours")
            }
            Some(ScatterMask::Map(..)) if surface.iter().all(|it| it.0.uvs[0].is_empty()) => lacks("UVs"),
            Some(&ScatterMask::VertexColor(channel)) => {
                let stored = (0..=255).map(|byte| f64::from(byte) / 255.0);
                let linear = stored.map(|value| if channel < 3 { linear_from_srgb(value) } else { value });
                Ok(Self::Color(channel as usize, linear.collect()))
            }
            Some(ScatterMask::Map(image, channel)) => Self::of_image(image, *channel as usize),
        }
    }

    pub fn of_image(image: &ImageSource, channel: usize) -> Result<Self> {
        let mut rows = open_image(image, "the scatter's map")?;
        let (size, mut values) = (rows.size(), Vec::new());
        if size.as_u64vec2().element_product() > MOST_TEXELS {
            let cause = format!("a scatter's map may have {MOST_TEXELS} texels, not {}x{}", size.x, size.y);
            return Err(Error::LimitExceeded(cause));
        }
        for row in (0..size.y).step_by(BAND_ROWS as usize) {
            match rows.read(BAND_ROWS.min(size.y - row))? {
                Texels::Bytes(band) => values.extend(band.iter().map(|texel| texel[channel])),
                Texels::Words(band) => values.extend(band.iter().map(|texel| (texel[channel] >> 8) as u8)),
                Texels::Floats(band) => values.extend(band.iter().map(|texel| (texel[channel] * 255.0 + 0.5) as u8)),
            }
        }
        Ok(Self::Map(size, values))
    }

    pub fn at(&self, Spot { mesh, corners, .. }: &Spot) -> f64 {
        match self {
            Self::Color(channel, values) if !mesh.colors.is_empty() => {
                corners.iter().map(|&(vertex, share)| values[usize::from(mesh.colors[vertex][*channel])] * share).sum()
            }
            Self::Map(..) => {
                let uv = |vertex: usize| mesh.uvs[0].get(vertex).copied().unwrap_or_default().as_dvec2();
                self.at_uv(corners.iter().map(|&(vertex, share)| uv(vertex) * share).sum())
            }
            _ => 1.0,
        }
    }

    /// Whether a map is 0 all over a rectangle of UVs that lies within 0 to 1.
    pub fn is_blank(&self, corners: [DVec2; 2]) -> bool {
        let Self::Map(size, values) = self else { return false };
        let [first, last] = corners.map(|uv| (uv * size.as_dvec2()).as_uvec2().min(size - 1));
        places(first, last).all(|texel| values[(texel.y * size.x + texel.x) as usize] == 0)
    }

    /// It is 1 without a map.
    pub fn at_uv(&self, uv: DVec2) -> f64 {
        let Self::Map(size, values) = self else { return 1.0 };
        let texel = ((uv - uv.floor()) * size.as_dvec2()).as_uvec2().min(size - 1);
        f64::from(values[(texel.y * size.x + texel.x) as usize]) / 255.0
    }
}
