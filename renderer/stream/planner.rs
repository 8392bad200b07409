//! Lends the streamer to a thread between two frames, to plan from the reports of those that have finished.
//!
//! Planning visits every group in view, which on a cold cache costs as much as recording a frame. Only one thread
//! has the streamer at a time, so nothing in it needs a lock.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{Builder, JoinHandle};

use tracing::info_span;

use super::Streamer;
use crate::{Error, Result, Stats};

/// A frame that the GPU has finished. Planning completes its figures.
pub struct FinishedFrame {
    pub stats: Stats,
    pub report_count: u32,
    pub texture_report_count: u32,
    /// The share of its pixels for which its texture reports speak.
    pub feedback_share: f32,
    /// Changes whenever the view or the scene did.
    pub rest: u32,
    /// Changes whenever the view did.
    pub stand: u32,
}

struct Work {
    streamer: Streamer,
    unplanned: Vec<FinishedFrame>,
    planned: Vec<Stats>,
}

pub struct Planner {
    /// `None` while the thread has it.
    work: Option<Box<Work>>,
    /// Dropping it ends the thread.
    to_thread: Option<Sender<Box<Work>>>,
    from_thread: Receiver<Box<Work>>,
    thread: Option<JoinHandle<()>>,
}

impl Work {
    fn plan(&mut self) {
        self.planned.extend(self.unplanned.drain(..).map(|frame| self.streamer.plan(frame)));
    }
}

impl Planner {
    pub fn new(streamer: Streamer) -> Result<Self> {
        let ((to_thread, inbox), (outbox, from_thread)) = (channel::<Box<Work>>(), channel());
        let run = move || {
            for mut work in inbox {
                work.plan();
                outbox.send(work).expect("the planner outlives its thread");
            }
        };
        let thread = Builder::new().name("stream planner".into()).spawn(run);
        Ok(Self {
            work: Some(Box::new(Work { streamer, unplanned: Vec::new(), planned: Vec::new() })),
            to_thread: Some(to_thread),
            from_thread,
            thread: Some(thread.map_err(|cause| Error::OutOfMemory(format!("a streaming thread ({cause})")))?),
        })
    }

    /// Waits for the thread, if that still has it.
    fn work(&mut self) -> &mut Work {
        let wait = || info_span!("wait for the planner").in_scope(|| self.from_thread.recv());
        self.work.get_or_insert_with(|| wait().expect("planning does not panic"))
    }

    pub fn streamer(&mut self) -> &mut Streamer {
        &mut self.work().streamer
    }

    /// Frames must come in order, and be planned before their report buffer comes round again.
    pub fn add(&mut self, frame: FinishedFrame) {
        self.work().unplanned.push(frame);
    }

    pub fn plan_now(&mut self) {
        self.work().plan();
    }

    pub fn plan_in_background(&mut self) {
        if let (Some(work), Some(to_thread)) = (self.work.take_if(|work| !work.unplanned.is_empty()), &self.to_thread) {
            to_thread.send(work).expect("planning does not panic");
        }
    }

    /// The figures of the frames that have been planned since the last call.
    pub fn take_planned(&mut self) -> Vec<Stats> {
        std::mem::take(&mut self.work().planned)
    }
}

impl Drop for Planner {
    /// The streamer is then dropped on this thread, with the channel if it is still in there.
    fn drop(&mut self) {
        self.to_thread = None;
        drop(self.thread.take().map(JoinHandle::join));
    }
}
