//! What a finished frame cost.

use crate::Crossover;

/// The figures of one finished frame. Times are in milliseconds.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Counts frames, from 1.
    pub frame: u64,
    /// Whether another frame of the same view would show no more detail.
    pub settled: bool,
    /// The CPU's time to upload changes, record and submit, without any waiting for the GPU.
    pub cpu_ms: f64,
    /// All device memory that the renderer has allocated.
    pub device_bytes: u64,
    /// Times on the GPU.
    pub gpu_ms: GpuTimes,
    /// What was drawn.
    pub geometry: GeometryStats,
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
    /// Turning the visibility buffer into the picture.
    pub shading: f64,
    /// Each pass by name, in the order in which they first ran. Passes that share a name are summed.
    pub passes: Vec<(String, f64)>,
}

/// Counts of geometry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
    /// The size of the pool that holds them.
    pub pool_bytes: u64,
    /// How many steps coarser than asked the frame was drawn because a list was full. Normally 0.
    pub overflows: u32,
}
