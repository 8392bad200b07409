//! The depth pyramid that occlusion tests read.

use glam::UVec2;

use crate::Result;
use crate::gpu::Buffer;
use crate::graph::{Account, Graph, tiles_over};
use crate::passes::Inputs;
use crate::shaders::cull::{PyramidBase, PyramidTop};

/// The pixels a side that one workgroup reduces to a single texel.
const TILE: u32 = 64;
/// Each level starts a row lower than it would if heights halved exactly.
const SPARE_ROWS: u32 = 16;

fn tiles(picture: UVec2) -> UVec2 {
    tiles_over(picture, [TILE; 2])
}

/// The row length, and the finest level's height rounded up to a power of two.
pub fn pyramid_size(picture: UVec2) -> UVec2 {
    let texels = tiles(picture) * (TILE / 2);
    UVec2::new(texels.x, texels.y.next_power_of_two())
}

pub fn pyramid_bytes(picture: UVec2) -> u64 {
    let size = pyramid_size(picture);
    u64::from(size.x) * u64::from(2 * size.y + SPARE_ROWS) * 4
}

/// Reduces the visibility buffer to the farthest depth of ever larger squares.
pub fn build_pyramid(graph: &mut Graph, inputs: &Inputs, pyramid: Buffer) -> Result<()> {
    let (size, pyramid_size) = (inputs.size.as_ivec2(), pyramid_size(inputs.size));
    graph.pass(c"depth pyramid", Account::Culling);
    graph.dispatch(PyramidBase { visibility: inputs.visibility, pyramid, size, pyramid_size }, tiles(inputs.size))?;
    graph.dispatch(PyramidTop { pyramid, size, pyramid_size }, UVec2::ONE)
}
