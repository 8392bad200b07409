//! Host-visible memory through which one frame's uploads pass.

use std::sync::Arc;

use crate::Result;
use crate::gpu::{Buffer, Device, Memory, OwnedBuffer};

const SMALLEST: u64 = 1 << 20;
/// A larger buffer is given back after its frame: loading a scene should not cost memory for good.
const LARGEST_KEPT: u64 = 128 << 20;

/// Grows until a whole frame's uploads fit, and from then on allocates nothing.
#[derive(Default)]
pub struct Staging {
    buffer: Option<OwnedBuffer>,
    used: u64,
}

impl Staging {
    /// Call it when the frame has been submitted. The memory is not touched again until that has finished.
    pub fn end_frame(&mut self) {
        self.buffer.take_if(|buffer| buffer.handle().size > LARGEST_KEPT);
        self.used = 0;
    }

    /// Returns the buffer, the offset in it, and the bytes to fill.
    pub fn allocate(&mut self, device: &Arc<Device>, size: u64) -> Result<(Buffer, u64, &mut [u8])> {
        let buffer = match self.buffer.take() {
            Some(buffer) if self.used + size <= buffer.handle().size => buffer,
            full => {
                let doubled = full.map_or(SMALLEST, |buffer| 2 * buffer.handle().size);
                self.used = 0;
                OwnedBuffer::new(device, "staging buffer", size.max(doubled.min(LARGEST_KEPT)), Memory::Upload)?
            }
        };
        let (buffer, offset) = (self.buffer.insert(buffer), self.used);
        self.used = (offset + size).next_multiple_of(16);
        Ok((buffer.handle(), offset, &mut buffer.mapped()[offset as usize..][..size as usize]))
    }
}
