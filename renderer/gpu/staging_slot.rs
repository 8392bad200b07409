//! Staging memory in equal slots, each of which one thread can fill while the GPU reads others.

use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::{Buffer, Device, Memory, OwnedBuffer};
use crate::Result;

/// Lives for as long as any of its slots.
struct Ring {
    host: OwnedBuffer,
    /// The start of `host`. Atomic only so that it can cross threads.
    mapped: AtomicPtr<u8>,
    /// The same slots on the device, where there is a transfer queue to fill them.
    device: Option<OwnedBuffer>,
    slot_bytes: usize,
}

/// The sole right to one slot.
pub struct StagingSlot {
    ring: Arc<Ring>,
    pub offset: u64,
}

impl StagingSlot {
    /// The slots of a new ring.
    pub fn ring(device: &Arc<Device>, count: usize, slot_bytes: usize) -> Result<Vec<Self>> {
        let buffer = |name: &str, memory: Memory| OwnedBuffer::new(device, name, (count * slot_bytes) as u64, memory);
        let mut host = buffer("staging ring on the host", Memory::HostStaging)?;
        let on_device =
            device.info().transfer_queue.then(|| buffer("staging ring on the device", Memory::DeviceStaging));
        let mapped = host.mapped()[..count * slot_bytes].as_mut_ptr().into();
        let ring = Arc::new(Ring { host, mapped, device: on_device.transpose()?, slot_bytes });
        Ok((0..count).map(|index| Self { ring: ring.clone(), offset: (index * slot_bytes) as u64 }).collect())
    }

    /// No running submission may be reading the slot.
    pub fn fill(&mut self, bytes: &[u8]) {
        assert!(bytes.len() <= self.ring.slot_bytes);
        // SAFETY: the slot lies in the mapping, which the ring keeps alive and never lends out again. No other
        // `StagingSlot` overlaps it, and `&mut self` excludes other threads.
        unsafe {
            self.ring
                .mapped
                .load(Relaxed)
                .add(self.offset as usize)
                .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
        };
    }

    pub fn bytes(&self) -> u64 {
        self.ring.slot_bytes as u64
    }

    pub fn host(&self) -> Buffer {
        self.ring.host.handle()
    }

    /// What a frame copies from: the device's twin of the slot if there is one, or else the slot itself.
    pub fn for_frames(&self) -> Buffer {
        self.ring.device.as_ref().unwrap_or(&self.ring.host).handle()
    }
}
