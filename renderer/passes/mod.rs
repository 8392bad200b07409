//! The passes of a frame. None imports another: they meet in [`Inputs`], and `frame.rs` orders them.

pub mod compose;
pub mod cull;
pub mod deform;
pub mod effects;
pub mod feedback;
pub mod ground;
pub mod output;
pub mod overlay;
pub mod place;
pub mod raster;
pub mod shade;
pub mod shadow;

use std::ffi::CStr;
use std::mem::offset_of;

use glam::{UVec2, Vec2};

use crate::Result;
use crate::gpu::{Buffer, Image, Program};
use crate::graph::{Account, Graph};
use crate::scene::SceneBuffers;
use crate::shaders::{ANY_RECOVERY, BLOCK_PAGES, Composing, CullState, TARGET_SHADOW, WANT_KINDS};

/// What more than one pass reads or writes. Where the frame has no use for a buffer, it is [`Self::spare`].
#[derive(Clone, Copy)]
pub struct Inputs {
    pub scene: SceneBuffers,
    /// Stands in where a shader must bind what it does not touch.
    pub spare: Buffer,
    /// The `TARGET_` that culling and the rasterisers work for.
    pub target: u32,
    pub views: Buffer,
    /// It starts with the camera's view, also where `views` are those of shadows.
    pub drawn_view: Buffer,
    /// The views that are drawn come first.
    pub view_count: u32,
    /// The index of the view that a moving camera will soon have, or 0.
    pub view_ahead: u32,
    /// A `TextureSetup`.
    pub texture_settings: Buffer,
    /// Where the alpha test notes the texture pages that it needs.
    pub wanted_pages: Buffer,
    /// A `Shading`.
    pub shading_setup: Buffer,
    /// The size of points and the width of lines.
    pub mark_sizes: Vec2,
    /// The pixels that are drawn.
    pub size: UVec2,
    /// 64 bits a pixel, from the rasterisers to shading and the depth pyramid.
    pub visibility: Buffer,
    /// Pixels in the visibility buffer, padding included.
    pub pixel_count: u32,
    /// A count for each pixel, if `count_overdraw` is set.
    pub overdraw: Buffer,
    pub count_overdraw: bool,
    pub layers: LayerBuffers,
    pub shaping: ShapeBuffers,
    pub surfaces: SurfaceBuffers,
    pub shadows: ShadowBuffers,
    /// For each pixel, the shares of the sun's light and of the sky's that arrive.
    pub sun_mask: Buffer,
    pub ambient: Buffer,
}

/// The vertices that this frame has posed, offset or displaced.
#[derive(Clone, Copy)]
pub struct ShapeBuffers {
    pub shapes: Buffer,
    /// A `Deforming`.
    pub deform_setup: Buffer,
}

/// The blended surfaces before each pixel's opaque one.
#[derive(Clone, Copy)]
pub struct LayerBuffers {
    pub has_layers: bool,
    pub layer_heads: Buffer,
    pub layers: Buffer,
    pub layer_capacity: u32,
}

/// The surfaces of composed materials, and the decals.
#[derive(Clone, Copy)]
pub struct SurfaceBuffers {
    pub has_composed: bool,
    pub composing: Composing,
    /// Whether these and the decals take one tap in one mip, by noise.
    pub dithers_mips: bool,
    pub composed_bits: Buffer,
    pub composed: Image,
    pub composed_more: Image,
    pub has_relief: bool,
    pub reliefs: Buffer,
    pub has_decals: bool,
    pub decals: Buffer,
    pub decal_tiles: Buffer,
}

/// The tiles of the picture, sorted by the composed materials and the landscapes that they show.
#[derive(Clone, Copy)]
pub struct SurfaceBins {
    pub variant_bins: Buffer,
    pub binned_tiles: Buffer,
    pub ground_bits: Buffer,
    pub tile_count: u32,
}

/// The virtual shadow maps.
#[derive(Clone, Copy)]
pub struct ShadowBuffers {
    pub shadow_faces: Buffer,
    pub shadow_maps: Buffer,
    pub shadow_table: Buffer,
    pub shadow_pool: Buffer,
    pub page_rows: Buffer,
}

impl Inputs {
    /// Starts a pass of culling or of a rasteriser, which has the second name when it works for shadows.
    pub fn pass(&self, graph: &mut Graph, [name, for_shadows]: [&'static CStr; 2], account: Account) {
        if self.target == TARGET_SHADOW { graph.pass(for_shadows, Account::Shadows) } else { graph.pass(name, account) }
    }
}

/// Of the bits for the texture pages of so many blocks.
pub fn wanted_page_bytes(block_count: u32) -> u64 {
    u64::from(block_count) * u64::from(WANT_KINDS * BLOCK_PAGES / u8::BITS)
}

/// What culling hands to the rasterisers and to shading.
#[derive(Clone, Copy)]
pub struct DrawLists {
    pub visible: Buffer,
    pub bins: Buffer,
    /// A `RasterWork` for each kind.
    pub work: Buffer,
    /// A `CullState`.
    pub state: Buffer,
    /// A `CullSetup`, and a `Coarsening`.
    pub setup: Buffer,
    pub coarseness: Buffer,
}

impl DrawLists {
    /// Runs a program that loops over a batch of shapes. That of a recovery normally gets no workgroups.
    pub fn dispatch_batch(&self, graph: &mut Graph, program: impl Program, batch: u32, groups: u32) -> Result<()> {
        if batch == ANY_RECOVERY {
            return graph.dispatch_indirect(program, (self.state, offset_of!(CullState, recovery_groups)));
        }
        // A CPU pays for each workgroup, and has few threads to fill.
        let groups = if graph.device().info().kind == "cpu" { groups / 64 } else { groups };
        graph.dispatch(program, UVec2::new(groups, 1))
    }
}

/// Which clusters take which rasteriser, by the longest that their edges can be in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Paths {
    pub tiled_from: f32,
    /// Infinite when there is no hardware path.
    pub hardware_from: f32,
    /// Whether clusters that need clipping take the hardware path too.
    pub hardware_clips: bool,
    pub mesh_shaders: bool,
}
