//! The buffers in the CPU's memory into which frames write what they want.

use std::sync::Arc;

use bytemuck::Pod;

use crate::Result;
use crate::gpu::{Buffer, Device, Memory, OwnedBuffer};
use crate::graph::FRAMES_IN_FLIGHT;

/// One for each frame in flight, and one that is being planned from.
const BUFFERS: usize = FRAMES_IN_FLIGHT + 1;

#[derive(Default)]
pub struct ReportRing([Option<OwnedBuffer>; BUFFERS]);

impl ReportRing {
    /// The buffer of frame number `frame`, with room for `count` reports.
    pub fn buffer<T: Pod>(&mut self, device: &Arc<Device>, name: &str, frame: u64, count: u32) -> Result<Buffer> {
        let (place, needed) = (&mut self.0[frame as usize % BUFFERS], size_of::<T>() as u64 * u64::from(count));
        let kept = place.take().filter(|buffer| buffer.handle().size >= needed);
        let buffer = kept.map_or_else(|| OwnedBuffer::new(device, name, needed + needed / 2, Memory::Readback), Ok)?;
        Ok(place.insert(buffer).handle())
    }

    /// The first `count` reports of a frame that has finished.
    pub fn read<T: Pod>(&mut self, frame: u64, count: u32) -> &[T] {
        let bytes = self.0[frame as usize % BUFFERS].as_mut().map_or(&[][..], |buffer| buffer.mapped());
        let count = (bytes.len() / size_of::<T>()).min(count as usize);
        if count == 0 { &[] } else { bytemuck::cast_slice(&bytes[..count * size_of::<T>()]) }
    }
}
