//! `--capture` and `--trace`.

use std::path::Path;
use std::ptr::null;
use std::{io, thread};

use renderdoc::{RenderDoc, V110};
use tracing_chrome::ChromeLayerBuilder;
use tracing_subscriber::prelude::*;

use crate::failure::{Failure, Outcome};
use crate::{output, terminal};

/// Counts frames up to the one that RenderDoc is to capture.
pub struct Capture {
    api: RenderDoc<V110>,
    frame: u32,
    drawn: u32,
    is_taken: bool,
}

impl Capture {
    /// Vulkan must have been started, since its loader may be what brings RenderDoc in.
    pub fn of_frame(frame: u32) -> Outcome<Self> {
        let advice = "--capture needs RenderDoc: start the command from it, or put `renderdoccmd capture -w` before it";
        let api = RenderDoc::new().map_err(|_| Failure::Failed(advice.into()))?;
        Ok(Self { api, frame, drawn: 0, is_taken: false })
    }

    pub fn is_ahead(&self) -> bool {
        self.drawn < self.frame
    }

    pub fn around_frame<T>(&mut self, draw: impl FnOnce() -> T) -> T {
        self.drawn = self.drawn.saturating_add(1);
        if self.drawn != self.frame {
            return draw();
        }
        // Null stands for the only device, with or without a window.
        let earlier = self.api.get_num_captures();
        self.api.start_frame_capture(null(), null());
        let result = draw();
        self.api.end_frame_capture(null(), null());
        if let Some((path, _)) = self.api.get_capture(earlier) {
            terminal::note(format_args!("Frame {} is captured in {}", self.frame, path.display()));
            self.is_taken = true;
        }
        result
    }

    /// Fails if there is no capture.
    pub fn finish(self) -> Outcome {
        let cause = match (self.is_taken, self.is_ahead()) {
            (true, _) => return Ok(()),
            (_, true) => format!("only {} were drawn", self.drawn),
            (_, false) => "RenderDoc's Vulkan layer did not take it; see `renderdoccmd vulkanlayer --explain`".into(),
        };
        Err(Failure::Failed(format!("frame {} was not captured: {cause}", self.frame)))
    }
}

/// Runs a command, and if it succeeds writes the library's spans, of all threads, to `path`.
pub fn with_trace(path: &Path, command: impl FnOnce() -> Outcome) -> Outcome {
    output::check_json(path)?;
    let (mut reader, writer) = io::pipe().map_err(|cause| Failure::in_file(path, cause))?;
    let collector = thread::spawn(move || io::read_to_string(&mut reader));
    let (layer, guard) = ChromeLayerBuilder::new().writer(writer).include_args(true).include_locations(false).build();
    let only_ours = tracing_subscriber::filter::filter_fn(|span| span.target().starts_with("grainwork"));
    tracing_subscriber::registry().with(layer).with(only_ours).init();
    command()?;
    drop(guard);
    let text = collector.join().expect("reading does not panic").map_err(|cause| Failure::in_file(path, cause))?;
    output::replace(path, text.as_bytes())
}
