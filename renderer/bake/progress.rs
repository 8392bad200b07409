//! Adds up progress from many threads.

use std::sync::Mutex;

/// Reports are at least this far apart, so that a slow listener costs nothing.
const LEAST_ADVANCE: f64 = 0.001;

pub struct Progress<'a> {
    listener: &'a (dyn Fn(f32) + Sync),
    /// The share that is done, and the share that was last reported.
    shares: Mutex<(f64, f64)>,
}

impl<'a> Progress<'a> {
    /// Reports 0.
    pub fn start(listener: &'a (dyn Fn(f32) + Sync)) -> Self {
        listener(0.0);
        Self { listener, shares: Mutex::default() }
    }

    /// The listener is called under the lock, or two threads could report out of order.
    pub fn advance(&self, share: f32) {
        // A poisoned lock means that the listener panicked, and that panic is already ending the bake.
        let Ok(mut shares) = self.shares.lock() else { return };
        let (done, reported) = &mut *shares;
        *done = (*done + f64::from(share)).min(1.0 - LEAST_ADVANCE);
        if *done >= *reported + LEAST_ADVANCE {
            *reported = *done;
            (self.listener)(*done as f32);
        }
    }

    /// Reports 1.
    pub fn finish(self) {
        (self.listener)(1.0);
    }
}
