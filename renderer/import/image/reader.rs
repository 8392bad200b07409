//! Cuts a decoder's bands into the rows that are asked for.

use glam::UVec2;

use super::layout::Layout;
use super::{Bands, Decoded, Label};
use crate::rows::{Rows, Texels};
use crate::{Error, Result};

type Start = Box<dyn FnOnce() -> Decoded<Bands> + Send>;

enum State {
    /// Holds no file handle, since thousands of images may wait at once.
    Waiting(Start),
    Reading {
        bands: Bands,
        band: Vec<u8>,
        used_bytes: usize,
    },
    /// After the last row or a failure.
    Closed,
}

pub(super) struct Reader {
    label: Label,
    size: UVec2,
    layout: Layout,
    working_bytes: u64,
    next_row: u32,
    state: State,
}

impl Reader {
    pub fn new(label: Label, size: UVec2, layout: Layout, working_bytes: u64, start: Start) -> Self {
        Self { label, size, layout, working_bytes, next_row: 0, state: State::Waiting(start) }
    }

    fn take_rows(&self, state: State, count: u32) -> Decoded<(Texels, State)> {
        let (mut bands, mut band, mut used_bytes) = match state {
            State::Waiting(start) => (start()?, Vec::new(), 0),
            State::Reading { bands, band, used_bytes } => (bands, band, used_bytes),
            State::Closed => return Err("an earlier read failed".into()),
        };
        let mut texels = self.layout.texels(self.size.x as usize * count as usize);
        let mut wanted_bytes = self.layout.bytes(self.size.x, count) as usize;
        while wanted_bytes > 0 {
            if used_bytes == band.len() {
                // Never two bands at once.
                drop(band);
                (band, used_bytes) = (bands()?, 0);
                if band.is_empty() {
                    return Err("there are fewer rows than the header says".into());
                }
            }
            let length = wanted_bytes.min(band.len() - used_bytes);
            self.layout.append(&band[used_bytes..][..length], &mut texels);
            used_bytes += length;
            wanted_bytes -= length;
        }
        Ok((texels, State::Reading { bands, band, used_bytes }))
    }
}

impl Rows for Reader {
    fn size(&self) -> UVec2 {
        self.size
    }

    fn working_bytes(&self) -> u64 {
        self.working_bytes
    }

    fn is_grey(&self) -> bool {
        self.layout.is_grey()
    }

    fn read(&mut self, count: u32) -> Result<Texels> {
        let rows_left = self.size.y - self.next_row;
        if count > rows_left {
            let path = self.label.path.display();
            return Err(Error::InvalidArgument(format!("{path}: {count} rows are asked for, of {rows_left} left")));
        }
        if count == 0 {
            return Ok(self.layout.texels(0));
        }
        let state = std::mem::replace(&mut self.state, State::Closed);
        let (texels, state) = self.label.guard("pixels", || self.take_rows(state, count))?;
        self.next_row += count;
        if count < rows_left {
            self.state = state;
        }
        Ok(texels)
    }
}
