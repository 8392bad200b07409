//! Submits graphs to our own queue, with a few in flight, and brings back their times.

use std::collections::VecDeque;
use std::ffi::CStr;
use std::sync::Arc;

use super::hazards::Hazards;
use super::staging::Staging;
use super::{Account, Graph};
use crate::Result;
use crate::gpu::{Access, Delivery, Device, Handover, MAX_COMMANDS, Memory, OwnedBuffer, Pipelines, Submission};

pub const FRAMES_IN_FLIGHT: usize = 2;
const READBACK_BYTES: u64 = 32768;

/// How long one pass took.
#[derive(Clone, Copy, Debug)]
pub struct PassTime {
    pub name: &'static CStr,
    pub account: Account,
    pub milliseconds: f64,
}

/// What a finished graph leaves.
pub struct Finished {
    pub times: Vec<PassTime>,
    /// Starts with the buffers that were given to [`Graph::read_back`].
    pub readback: Vec<u8>,
}

struct Slot {
    submission: Submission,
    staging: Staging,
    readback: OwnedBuffer,
    passes: Vec<(&'static CStr, Account)>,
    /// A word for each pass, which gets `number` once the GPU has begun it. The CPU can still read that after a loss.
    trail: OwnedBuffer,
    number: u32,
}

pub struct Runner {
    device: Arc<Device>,
    pipelines: Pipelines,
    /// Those that are running come first, oldest first.
    slots: VecDeque<Slot>,
    running: usize,
    /// That of the last graph that was submitted.
    number: u32,
}

impl Runner {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let slot = |index: usize| -> Result<Slot> {
            let mut trail = OwnedBuffer::new(device, "trail of passes", 4 * u64::from(MAX_COMMANDS), Memory::Readback)?;
            trail.mapped().fill(0);
            Ok(Slot {
                trail,
                number: 0,
                submission: Submission::new(device, &format!("frame in flight {index}"))?,
                staging: Staging::default(),
                readback: OwnedBuffer::new(device, "readback buffer", READBACK_BYTES, Memory::Readback)?,
                passes: Vec::new(),
            })
        };
        let slots = (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?;
        Ok(Self { device: device.clone(), pipelines: Pipelines::new(device), slots, running: 0, number: 0 })
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    pub fn pipeline_count(&self) -> usize {
        self.pipelines.count()
    }

    /// For when the numbers of users' code start anew.
    pub fn forget_user_code(&mut self) -> Result<()> {
        self.pipelines.set_user_code(Default::default())
    }

    /// Records a graph and submits it. Fewer than [`FRAMES_IN_FLIGHT`] may be unfinished.
    pub fn run<T>(&mut self, record: impl FnOnce(&mut Graph) -> Result<T>) -> Result<T> {
        Ok(self.deliver(&Delivery::PLAIN, record)?.0)
    }

    /// The same, by another way to the queue.
    pub fn deliver<T>(
        &mut self,
        delivery: &Delivery,
        record: impl FnOnce(&mut Graph) -> Result<T>,
    ) -> Result<(T, Handover)> {
        let (slot, number) = (&mut self.slots[self.running], self.number.wrapping_add(1));
        let mut graph = Graph {
            device: &self.device,
            commands: slot.submission.begin(delivery)?,
            pipelines: &mut self.pipelines,
            staging: &mut slot.staging,
            readback: slot.readback.handle(),
            hazards: Hazards::default(),
            passes: Vec::new(),
            after: None,
            trail: (slot.trail.handle(), number),
            marked: 0,
        };
        // One barrier stands for all that came before, so no resource's state is carried between frames.
        graph.commands.barrier(Access::ANYTHING, Access::ANYTHING);
        let recorded = record(&mut graph)?;
        graph.end_pass();
        let handover = graph.commands.deliver(delivery, graph.after)?;
        (slot.passes, slot.number, self.number) = (graph.passes, number, number);
        slot.staging.end_frame();
        self.running += 1;
        Ok((recorded, handover))
    }

    /// For a lost device: the name of the last pass that it began.
    pub fn last_pass_begun(&mut self) -> Option<String> {
        let newest = self.number;
        let begun = self.slots.iter_mut().filter_map(|Slot { trail, number, passes, .. }| {
            let words = trail.mapped().as_chunks().0;
            let (_, (name, _)) = words.iter().zip(passes).rfind(|(word, _)| u32::from_ne_bytes(**word) == *number)?;
            Some((newest.wrapping_sub(*number), *name))
        });
        begun.min().map(|(_, name)| name.to_string_lossy().into_owned())
    }

    /// How many graphs are unfinished.
    pub fn running(&self) -> usize {
        self.running
    }

    /// Whether [`Self::finish_oldest`] would return at once.
    pub fn oldest_is_finished(&self) -> Result<bool> {
        self.slots[0].submission.is_finished()
    }

    /// Waits for the oldest unfinished graph. There must be one, and after a failure it is still the oldest.
    pub fn finish_oldest(&mut self) -> Result<Finished> {
        let intervals = self.slots[0].submission.intervals(self.slots[0].passes.len() + 1)?;
        self.running -= 1;
        self.slots.rotate_left(1);
        let slot = &mut self.slots[FRAMES_IN_FLIGHT - 1];
        let times = slot.passes.iter().zip(intervals).map(|(&(name, account), milliseconds)| PassTime {
            name,
            account,
            milliseconds,
        });
        Ok(Finished { times: times.collect(), readback: slot.readback.mapped().to_vec() })
    }
}
