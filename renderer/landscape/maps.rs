//! A landscape's shape and its weights as virtual textures, whose pages are made when they are wanted. `GroundMapRecord`
//! describes them.

use std::sync::{Arc, PoisonError, RwLock};

use glam::{DVec2, IVec2, UVec2, Vec2};

use super::ground::normal_among;
use super::{Landscape, Raster, places};
use crate::pack::{PageAddress, TexturePages, Tile, TileLayout};
use crate::shaders::WEIGHTS_IN_A_MAP;
use crate::{BakedTexture, Paging, Result, TextureUsage};

enum Content {
    Shape(Raster<f32>, Vec2),
    /// With the points of the map, to which each layer's are resampled.
    Weights(UVec2, Vec<Raster<u8>>),
}

struct Pages(Arc<RwLock<Content>>, TileLayout);

pub struct GroundMap {
    pub texture: BakedTexture,
    content: Arc<RwLock<Content>>,
}

impl Content {
    /// Map 0 is the shape. There is none for layers that all have no weights.
    fn of<M>(landscape: &Landscape<M>, map: usize) -> Option<Self> {
        let Some(index) = map.checked_sub(1) else {
            return Some(Self::Shape(landscape.heights.clone(), landscape.spacing().as_vec2()));
        };
        let layers = landscape.layers[1..].chunks(WEIGHTS_IN_A_MAP as usize).nth(index)?;
        let size = layers.iter().filter_map(|layer| Some(layer.weights.as_ref()?.size())).reduce(UVec2::max)?;
        let even = |weight: u8| Raster::filled(UVec2::ONE, weight).expect("that size is allowed");
        let all = layers.iter().map(|layer| layer.weights.clone().unwrap_or_else(|| even(layer.unpainted())));
        Some(Self::Weights(size.max(UVec2::splat(2)), all.collect()))
    }

    fn size(&self) -> UVec2 {
        match self {
            Self::Shape(heights, _) => heights.size(),
            Self::Weights(size, _) => *size,
        }
    }

    fn words(&self, point: IVec2, level: u32) -> [u16; 4] {
        let (at, reach) = ((point << level).clamp(IVec2::ZERO, self.size().as_ivec2() - 1), 1 << level >> 1);
        match self {
            Self::Shape(heights, spacing) => {
                let (bits, normal) = (heights.near(at).to_bits(), normal_among(heights, *spacing, at, reach.max(1)));
                let lean = |value: f32| (value * 32767.0 + 32768.5) as u16;
                [bits as u16, (bits >> 16) as u16, lean(normal.x), lean(normal.z)]
            }
            Self::Weights(size, layers) => {
                let weight = |weights: &Raster<u8>, at: IVec2| match weights.size() {
                    own if own == *size || own == UVec2::ONE => weights.near(at).into(),
                    _ => (weights.sample(at.as_dvec2() / (size - 1).as_dvec2()) + 0.5) as u32,
                };
                let around = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|way| at + way * reach);
                let filtered = |weights: &Raster<u8>| match weight(weights, at) {
                    own if level == 0 || weights.size() == UVec2::ONE => own as u8,
                    own => ((2 * own + 3 + around.iter().map(|&at| weight(weights, at)).sum::<u32>()) / 6) as u8,
                };
                bytemuck::cast::<[u8; 8], _>(std::array::from_fn(|layer| layers.get(layer).map_or(0, filtered)))
            }
        }
    }
}

impl TexturePages for Pages {
    fn page(&self, _tile: usize, page: PageAddress) -> Result<Vec<u8>> {
        let (content, extent) = (self.0.read().unwrap_or_else(PoisonError::into_inner), self.1.extent_of(page));
        let (corner, mut texels) = (self.1.corner_of(page) / 2, vec![0u16; extent.element_product() as usize]);
        for step in places(UVec2::ZERO, extent / 2 - 1) {
            let (words, first) =
                (content.words(corner + step.as_ivec2(), page.level), 2 * (step.y * extent.x + step.x));
            texels[first as usize..][..2].copy_from_slice(&words[..2]);
            texels[(first + extent.x) as usize..][..2].copy_from_slice(&words[2..]);
        }
        Ok(bytemuck::cast_slice(&texels).to_vec())
    }
}

impl GroundMap {
    /// The shape, and two of weights.
    pub const COUNT: usize = 3;

    pub fn new<M>(landscape: &Landscape<M>, map: usize) -> Option<Self> {
        let content = Content::of(landscape, map)?;
        let side = 2 * (content.size().max_element() - 1).next_power_of_two();
        let (layout, content) =
            (TileLayout { size: UVec2::splat(side), paging: Paging::default() }, Arc::new(RwLock::new(content)));
        let texture =
            BakedTexture::new(TextureUsage::Height, vec![Tile { udim: None, layout }], Pages(content.clone(), layout));
        Some(Self { texture, content })
    }

    /// Its columns and rows of points.
    pub fn size(&self) -> UVec2 {
        self.content.read().unwrap_or_else(PoisonError::into_inner).size()
    }

    /// Takes an edit between two corners, which run from 0 to 1, and returns the pages that it changes; or `None` if the
    /// map has to be made anew.
    pub fn edit<M>(&self, landscape: &Landscape<M>, map: usize, region: [DVec2; 2]) -> Option<Vec<PageAddress>> {
        let content = Content::of(landscape, map).filter(|content| content.size() == self.size())?;
        let ([first, last], layout) =
            (region.map(|it| (it * (content.size() - 1).as_dvec2()).as_uvec2()), self.texture.tiles()[0].layout);
        *self.content.write().unwrap_or_else(PoisonError::into_inner) = content;
        // A point's filter reaches one of its level's, and a page's border two.
        let pages = (0..layout.level_count()).flat_map(|level| {
            let page = |point: UVec2| (2 * point / layout.paging.size).min(layout.pages_at(level) - 1);
            let (first, last) = (page((first >> level).saturating_sub(UVec2::splat(3))), page((last >> level) + 4));
            places(first, last).map(move |position| PageAddress { level, position })
        });
        Some(pages.collect())
    }
}
