//! Flat, textured triangles over the picture that a surface shows, which is all that a user interface needs.

use glam::{IVec2, UVec2, Vec2};

use crate::gpu::Image;
use crate::graph::{Account, Graph, PersistentBuffers, Table, tiles_over};
use crate::shaders::overlay::Blend;
use crate::shaders::{OVERLAY_SUBPIXELS, OVERLAY_TILE, OverlayTriangle};
use crate::{Error, Result};

/// In pixels. Differences of positions then fit 32 bits.
const FARTHEST: f32 = (1 << 21) as f32;

/// A corner of an overlay's triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverlayVertex {
    /// In pixels from the picture's top left corner.
    pub position: Vec2,
    /// In the atlas, from 0 to 1.
    pub uv: Vec2,
    /// It multiplies the atlas's. Both are sRGB with premultiplied alpha, and are blended as they are.
    pub color: [u8; 4],
}

/// Triangles that are blended in their order over a presented picture of [`PixelFormat::Rgba8`](crate::PixelFormat).
pub struct Overlay {
    triangles: Vec<OverlayTriangle>,
    atlas: Table<[u8; 4]>,
    atlas_size: UVec2,
    buffers: PersistentBuffers,
}

impl Overlay {
    pub(crate) fn new() -> Self {
        let mut atlas = Table::new("overlay atlas");
        atlas.insert_one([255; 4]);
        Self { triangles: Vec::new(), atlas, atlas_size: UVec2::ONE, buffers: PersistentBuffers::default() }
    }

    /// Replaces the atlas, which is white at first. Its texels come row by row from the top.
    pub fn set_atlas(&mut self, size: UVec2, texels: &[[u8; 4]]) -> Result<()> {
        if texels.is_empty() || size.max_element() > 4096 || texels.len() != size.element_product() as usize {
            let count = texels.len();
            return Err(Error::InvalidArgument(format!(
                "{count} texels are no atlas of {size}, with 1 to 4096 a side"
            )));
        }
        self.atlas.remove(0..self.atlas.end());
        self.atlas.insert(texels.iter().copied());
        self.atlas_size = size;
        Ok(())
    }

    /// Removes all triangles.
    pub fn clear(&mut self) {
        self.triangles.clear();
    }

    /// Adds a triangle of either winding. `clip` is the lowest and the highest corner of a box that cuts it.
    pub fn push(&mut self, mut corners: [OverlayVertex; 3], clip: [Vec2; 2]) {
        let snap = |corner: OverlayVertex| {
            (corner.position.clamp(Vec2::splat(-FARTHEST), Vec2::splat(FARTHEST)) * OVERLAY_SUBPIXELS as f32)
                .round()
                .as_ivec2()
        };
        let [a, b, c] = corners.map(snap);
        let area = (b - a).as_i64vec2().perp_dot((c - a).as_i64vec2());
        if area < 0 {
            corners.swap(1, 2);
        }
        let low = (a.min(b).min(c) / OVERLAY_SUBPIXELS as i32).max(clip[0].round().as_ivec2()).max(IVec2::ZERO);
        let high = (a.max(b).max(c) / OVERLAY_SUBPIXELS as i32 + 1).min(clip[1].round().as_ivec2());
        if area != 0 && low.cmplt(high).all() {
            let (uvs, colors) =
                (corners.map(|corner| corner.uv), corners.map(|corner| u32::from_le_bytes(corner.color)));
            self.triangles.push(OverlayTriangle { low, high, positions: corners.map(snap), uvs, colors, reserved: 0 });
        }
    }

    pub(crate) fn draw(&mut self, graph: &mut Graph, picture: Image) -> Result<()> {
        if self.triangles.is_empty() {
            return Ok(());
        }
        graph.pass(c"overlay", Account::Output);
        let (starts, entries) = self.sort_into_tiles(tiles_over(picture.size, [OVERLAY_TILE; 2]));
        let program = Blend {
            triangles: self.buffers.upload(graph, "overlay triangles", &self.triangles)?,
            starts: self.buffers.upload(graph, "overlay tiles", &starts)?,
            entries: self.buffers.upload(graph, "overlay entries", &entries)?,
            atlas: self.atlas.upload(graph)?,
            picture,
            size: picture.size,
            atlas_size: self.atlas_size.as_ivec2(),
        };
        graph.dispatch_over(program, picture.size)
    }

    /// For a frame that has presented.
    pub(crate) fn submitted(&mut self) {
        if !self.triangles.is_empty() {
            self.atlas.submitted();
        }
    }

    /// Where each tile's entries start, and the triangles that they name.
    fn sort_into_tiles(&self, tiles: UVec2) -> (Vec<u32>, Vec<u32>) {
        let tiles_of = |triangle: &OverlayTriangle| {
            let low = triangle.low.as_uvec2() / OVERLAY_TILE;
            let high = ((triangle.high.as_uvec2() - 1) / OVERLAY_TILE + 1).min(tiles);
            (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| (y * tiles.x + x) as usize))
        };
        let mut starts = vec![0; tiles.element_product() as usize + 1];
        self.triangles.iter().flat_map(tiles_of).for_each(|tile| starts[tile] += 1);
        (1..starts.len()).for_each(|tile| starts[tile] += starts[tile - 1]);
        // Each tile fills up from its end.
        let mut entries = vec![0; starts[starts.len() - 1] as usize];
        for (index, triangle) in self.triangles.iter().enumerate().rev() {
            for tile in tiles_of(triangle) {
                starts[tile] -= 1;
                entries[starts[tile] as usize] = index as u32;
            }
        }
        (starts, entries)
    }
}
