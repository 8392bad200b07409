//! What a finished frame cost.

use crate::Crossover;

/// The figures of one finished frame. Times are in milliseconds.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Counts frames, from 1.
    pub frame: u64,
    /// Whether another frame of the same view would show no more detail: feedback from all pixels has asked for nothing
    /// new, and nothing is on its way. While the view moves, that takes a whole cycle of [feedback](crate::Settings::feedback).
    pub settled: bool,
    /// The calling thread's time to place pages, upload changes, record and submit, without any waiting for the GPU.
    pub cpu_ms: f64,
    /// All device memory that the renderer has allocated.
    pub device_bytes: u64,
    /// Times on the GPU.
    pub gpu_ms: GpuTimes,
    /// What was drawn.
    pub geometry: GeometryStats,
    /// What the streaming of geometry did.
    pub streaming: StreamingStats,
    /// What that of textures did.
    pub textures: TextureStats,
    /// What runtime textures did.
    pub runtime: RuntimeStats,
    /// What shadows cost.
    pub shadows: ShadowStats,
    /// The crossover in force, unless one path was forced.
    pub crossover: Option<Crossover>,
}

/// Times between GPU timestamps, in milliseconds.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GpuTimes {
    /// From the first timestamp to the last.
    pub frame: f64,
    /// From the start of the frame to the finished visibility buffer and depth pyramid, clears included.
    pub visibility: f64,
    /// The part of `visibility` spent in the two compute rasterisers.
    pub raster_compute: f64,
    /// The part of `visibility` spent in the hardware rasteriser.
    pub raster_hardware: f64,
    /// Finding the shadow pages that are needed, drawing those that are not cached, and making the sun's shadow mask.
    pub shadows: f64,
    /// Ambient occlusion, and anti-aliasing with upscaling.
    pub effects: f64,
    /// Turning the visibility buffer into the picture, texture feedback included.
    pub shading: f64,
    /// Each pass by name, in the order in which they first ran. Passes that share a name are summed.
    pub passes: Vec<(String, f64)>,
}

/// Counts of geometry.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GeometryStats {
    /// Instances in the scene.
    pub instances: u64,
    /// Triangles in the scene at full detail, counting instances.
    pub source_triangles: u64,
    /// Triangles of the clusters that were drawn.
    pub triangles: u64,
    /// Clusters drawn by the two compute paths.
    pub clusters_compute: u64,
    /// The part of `clusters_compute` that took the tiled path.
    pub clusters_tiled: u64,
    /// Clusters drawn by mesh shaders or indirect draws.
    pub clusters_hardware: u64,
    /// Bytes of geometry pages on the device.
    pub resident_bytes: u64,
    /// The memory of the pool that holds them.
    pub pool_bytes: u64,
    /// How many steps coarser than asked the frame was drawn because a list was full. Normally 0.
    pub overflows: u32,
    /// Clusters whose vertices were posed, offset or displaced, drawn or not.
    pub deformed_clusters: u64,
    /// Parts of displaced triangles that were diced. Each that is drawn counts as a cluster too.
    pub patches: u64,
    /// How often the diced triangles were halved in number, so that they fit their lists. Normally 0.
    pub coarser_dicing: u32,
    /// Pixels of blended surfaces, counting each layer.
    pub blended_fragments: u64,
    /// The part of those for which there was no room. Their list grows, so this is 0 again after a few frames.
    pub dropped_fragments: u64,
}

/// The state of the shadow maps.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ShadowStats {
    /// The most that a view's pool may take.
    pub budget_bytes: u64,
    /// The memory of the pools.
    pub pool_bytes: u64,
    /// Pages that were used as an earlier frame had drawn them.
    pub cached_pages: u64,
    /// Pages that this frame drew.
    pub drawn_pages: u64,
    /// Pages that were left for the next frame. Coarser ones stood in.
    pub pending_pages: u64,
    /// Triangles of the clusters that were drawn into pages.
    pub triangles: u64,
    /// How many levels coarser than asked the shadows are so that they fit the pool. Normally 0.
    pub coarsening: u32,
    /// Lights that have shadows, counting the sun.
    pub lights: u32,
    /// Lights in sight that should have them, and are past the [limit](crate::MAX_SHADOWED_LIGHTS). They still shine.
    pub lights_left_out: u32,
}

/// The state of geometry streaming.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StreamingStats {
    /// The most that the pool may take.
    pub budget_bytes: u64,
    /// Whether its memory is bound sparsely.
    pub is_sparse: bool,
    /// The working set: the room that the streamed pages take which this frame wanted, whether they fit or not.
    pub wanted_bytes: u64,
    /// In pixels, the error down to which the pool has room for this view. Zero when all that is wanted fits.
    pub pool_error: f32,
    /// Pages in the pool.
    pub resident_pages: u64,
    /// Pages that are waiting to be read, or are on their way.
    pub pending_pages: u64,
    /// The bytes of streamed pages that reached the pool in this frame.
    pub uploaded_bytes: u64,
    /// The same, in all frames so far.
    pub total_uploaded_bytes: u64,
    /// Pages that have made room for others so far.
    pub evicted_pages: u64,
    /// Pages that could not be read so far.
    pub failed_pages: u64,
}

/// The state of texture streaming, for all formats together.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TextureStats {
    /// The most that the pools may take.
    pub budget_bytes: u64,
    /// The memory that they have.
    pub pool_bytes: u64,
    /// Whether it is bound sparsely.
    pub is_sparse: bool,
    /// Bytes of pages in them.
    pub resident_bytes: u64,
    /// Pages in them.
    pub resident_pages: u64,
    /// The streamed pages that this frame wanted, resident or not, with their ancestors.
    pub requested_pages: u64,
    /// The working set: the room that those take, whether they fit or not.
    pub wanted_bytes: u64,
    /// How many levels coarser the frame was drawn so that they fit. Zero when all that is wanted does.
    pub mip_bias: f32,
    /// Pages that are waiting to be read, or are on their way.
    pub pending_pages: u64,
    /// The bytes of streamed pages that reached the pools in this frame.
    pub uploaded_bytes: u64,
    /// The same, in all frames so far.
    pub total_uploaded_bytes: u64,
    /// Pages that have made room for others so far.
    pub evicted_pages: u64,
    /// Pages that could not be read so far.
    pub failed_pages: u64,
    /// Each format's pool.
    pub pools: Vec<TexturePoolStats>,
}

/// The pool of one texture format.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TexturePoolStats {
    /// `bc7`, `bc5`, `bc4`, `r16` or `bc6h`.
    pub format: &'static str,
    /// The memory that it has.
    pub bytes: u64,
    /// Bytes of pages in it.
    pub resident_bytes: u64,
}

/// The state of all runtime textures. A page counts once, however many formats it has. [`TextureStats`] includes them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RuntimeStats {
    /// Pages that this frame drew.
    pub drawn_pages: u64,
    /// The same, in all frames so far.
    pub total_drawn_pages: u64,
    /// The GPU's time to draw, compress and copy them, in milliseconds. It is part of [`GpuTimes::shading`].
    pub draw_ms: f64,
    /// Resident pages that went out of date since the frame before.
    pub invalidated_pages: u64,
    /// The same, in all frames so far.
    pub total_invalidated_pages: u64,
    /// Pages that this frame wanted, and that are still to be drawn, or to be drawn again.
    pub pending_pages: u64,
    /// Pages in the pools.
    pub resident_pages: u64,
    /// Their bytes.
    pub resident_bytes: u64,
    /// The bytes of their page tables.
    pub table_bytes: u64,
    /// Sectors that have finer levels than the whole texture has.
    pub sectors: u64,
}
