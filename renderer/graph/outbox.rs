//! One frame's list of records, written straight into memory that the GPU copies from.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::{FRAMES_IN_FLIGHT, Graph};
use crate::Result;
use crate::gpu::{Buffer, Copies, Device, Memory, OwnedBuffer};

/// It grows by pieces, because that memory is very slow to read back.
const PIECE_RECORDS: usize = 1 << 14;
const MOST_SPARE_PIECES: usize = 128;

pub struct Outbox<T> {
    device: Arc<Device>,
    name: &'static str,
    pieces: Vec<OwnedBuffer>,
    /// Those of the last frames, oldest first.
    sent: VecDeque<Vec<OwnedBuffer>>,
    spare: Vec<OwnedBuffer>,
    records: PhantomData<T>,
}

impl<T: Pod> Outbox<T> {
    pub fn new(device: &Arc<Device>, name: &'static str) -> Self {
        let (pieces, sent, spare) = Default::default();
        Self { device: device.clone(), name, pieces, sent, spare, records: PhantomData }
    }

    /// The room from a place to the end of its piece. The place is one that has been written in this frame, or the next.
    pub fn room_at(&mut self, place: usize) -> Result<&mut [T]> {
        if place == self.pieces.len() * PIECE_RECORDS {
            let bytes = (PIECE_RECORDS * size_of::<T>()) as u64;
            let new = || OwnedBuffer::new(&self.device, self.name, bytes, Memory::Upload);
            self.pieces.push(self.spare.pop().map_or_else(new, Ok)?);
        }
        Ok(&mut bytemuck::cast_slice_mut(self.pieces[place / PIECE_RECORDS].mapped())[place % PIECE_RECORDS..])
    }

    /// Copies the first `count` records.
    pub fn send(&self, graph: &mut Graph, count: usize, to: Buffer) {
        let bytes = |records: usize| (records * size_of::<T>()) as u64;
        for (piece, first) in self.pieces.iter().zip((0..count).step_by(PIECE_RECORDS)) {
            let region =
                vk::BufferCopy::default().dst_offset(bytes(first)).size(bytes(PIECE_RECORDS.min(count - first)));
            graph.copy(&Copies { from: piece.handle(), to, regions: vec![region] });
        }
    }

    /// Starts the next frame's list.
    pub fn submitted(&mut self) {
        self.sent.push_back(std::mem::take(&mut self.pieces));
        if self.sent.len() > FRAMES_IN_FLIGHT {
            self.spare.extend(self.sent.pop_front().into_iter().flatten());
            self.spare.truncate(MOST_SPARE_PIECES);
        }
    }
}
