//! A view's shadow pool, and all else that its shadows keep from frame to frame.

use crate::gpu::{Buffer, Memory, OwnedBuffer};
use crate::graph::{Graph, PersistentBuffers};
use crate::passes::{Inputs, wanted_page_bytes};
use crate::shaders::{ENTRY_PLACE_MASK, SHADOW_PAGE_TEXELS, ShadowPage};
use crate::{Result, Settings};

pub const PAGE_BYTES: u64 = 4 * SHADOW_PAGE_TEXELS as u64;
const DEFAULT_BUDGET: u64 = 512 << 20;
/// A pool starts with this many texels for each pixel, and these pages more.
const FIRST_TEXELS_A_PIXEL: u32 = 3;
const FIRST_PAGES: u32 = 192;

/// What a frame's shadows leave for the next.
#[derive(Clone, Copy)]
pub struct CacheState {
    pub pool_pages: u32,
    pub budget_pages: u32,
    pub frame: u32,
    /// The sizes of what was asked for.
    pub group_count: u32,
    pub page_bytes: u64,
}

/// The cache, as one frame has it.
#[derive(Clone, Copy)]
pub struct OpenCache {
    pub state: CacheState,
    pub shadow_pool: Buffer,
    pub shadow_pages: Buffer,
    pub last_step: Buffer,
    /// What shadows have asked the streamer for since anything last arrived.
    pub kept_groups: Buffer,
    pub kept_pages: Buffer,
    /// Whether provisional pages are to be drawn again.
    pub is_refined: bool,
}

#[derive(Default)]
pub struct ShadowCache {
    pool: Option<OwnedBuffer>,
    pub buffers: PersistentBuffers,
}

impl ShadowCache {
    /// The pool gets `least` pages whatever the budget is, and `wanted` if that allows. Without `before`, it starts empty.
    pub fn open(
        &mut self,
        graph: &mut Graph,
        inputs: &Inputs,
        settings: &Settings,
        [least, wanted]: [u32; 2],
        before: Option<CacheState>,
    ) -> Result<OpenCache> {
        let (scene, budget) =
            (&inputs.scene, settings.shadow_pool.unwrap_or(DEFAULT_BUDGET).min(inputs.scene.pool_ceiling));
        let budget_pages =
            ((budget.min(graph.device().largest_buffer()) / PAGE_BYTES) as u32).min(ENTRY_PLACE_MASK).max(least);
        let first = inputs.size.element_product() / SHADOW_PAGE_TEXELS * FIRST_TEXELS_A_PIXEL + FIRST_PAGES;
        let pool_pages = before.map_or(first, |before| before.pool_pages).max(wanted).clamp(least, budget_pages);
        let before = before.filter(|before| before.pool_pages == pool_pages && !scene.disturbs_all_shadows);
        let pool_bytes = u64::from(pool_pages) * PAGE_BYTES;
        let pool = match self.pool.take().filter(|pool| pool.handle().size == pool_bytes) {
            Some(pool) => pool,
            None => OwnedBuffer::new(graph.device(), "shadow pool", pool_bytes, Memory::Device)?,
        };

        let (group_count, page_bytes) = (scene.stream.group_count, wanted_page_bytes(scene.textures.block_count));
        let is_alike = |before: CacheState| (before.group_count, before.page_bytes) == (group_count, page_bytes);
        let is_refined = scene.stream.has_changed || scene.textures.has_changed || !before.is_some_and(is_alike);
        let mut kept = |name: &'static str, bytes: u64, is_over: bool| match is_over {
            true => self.buffers.cleared(graph, name, bytes.max(4)),
            false => self.buffers.get(graph, name, bytes.max(4)),
        };
        let frame = before.map_or(0, |before| before.frame.wrapping_add(1));
        Ok(OpenCache {
            state: CacheState { pool_pages, budget_pages, frame, group_count, page_bytes },
            shadow_pages: kept(
                "shadow pages",
                u64::from(pool_pages) * size_of::<ShadowPage>() as u64,
                before.is_none(),
            )?,
            last_step: kept("last shadow step", 4, before.is_none())?,
            kept_groups: kept("groups that shadows want", 4 * u64::from(group_count), is_refined)?,
            kept_pages: kept("texture pages that shadows want", page_bytes, is_refined)?,
            shadow_pool: self.pool.insert(pool).handle(),
            is_refined,
        })
    }
}
