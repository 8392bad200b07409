//! The bytes of an encoded image, wherever they are, as a stream that begins and ends with them.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use positioned_io::ReadAt;

use super::{CUT_OFF, Decoded, limits};
use crate::import::file;
use crate::{Error, Result};

pub(super) const BUFFER_BYTES: usize = 64 << 10;

pub(super) type Stream = BufReader<Window>;

/// Where the bytes are. It holds no file handle.
pub(super) enum Encoded {
    Memory(Arc<[u8]>),
    File(PathBuf, Range<u64>),
}

impl Encoded {
    /// That range of a regular file, or all of it.
    pub fn file(path: &Path, range: Option<Range<u64>>) -> Result<Self> {
        let length = file::check_is_regular(path)?.len();
        Ok(Self::File(path.to_owned(), range.unwrap_or(0..length)))
    }

    pub fn open(&self) -> Result<Stream> {
        let (store, range, store_length) = match self {
            Self::Memory(bytes) => (Store::Memory(bytes.clone()), 0..bytes.len() as u64, bytes.len() as u64),
            Self::File(path, range) => {
                let io_error = |cause| Error::Io { path: path.clone(), cause };
                let file = File::open(path).map_err(io_error)?;
                let length = file.metadata().map_err(io_error)?.len();
                (Store::File(file), range.clone(), length)
            }
        };
        Ok(BufReader::with_capacity(BUFFER_BYTES, Window { store, store_length, range, position: 0, patch: None }))
    }
}

enum Store {
    Memory(Arc<[u8]>),
    File(File),
}

pub(super) struct Window {
    store: Store,
    store_length: u64,
    range: Range<u64>,
    /// From the start of the range.
    position: u64,
    /// A position, and the byte that is read there in place of the stored one.
    pub patch: Option<(u64, u8)>,
}

impl Window {
    pub fn length(&self) -> u64 {
        self.range.end.saturating_sub(self.range.start)
    }

    pub fn is_cut_off(&self) -> bool {
        self.range.end > self.store_length
    }
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length().saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let offset = self.range.start + self.position;
        let count = match &self.store {
            Store::Memory(bytes) => (&bytes[offset as usize..]).read(&mut buffer[..wanted])?,
            Store::File(file) => file.read_at(offset, &mut buffer[..wanted])?,
        };
        if let Some((position, byte)) = self.patch
            && (self.position..self.position + count as u64).contains(&position)
        {
            buffer[(position - self.position) as usize] = byte;
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Window {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.length().checked_add_signed(step),
        };
        self.position = position.ok_or_else(|| io::Error::other("an offset points outside the image"))?;
        Ok(self.position)
    }
}

/// The `length` bytes at `offset`. Both may come from a damaged header.
pub(super) fn read_range(stream: &mut Stream, offset: u64, length: u64) -> Decoded<Vec<u8>> {
    if offset.saturating_add(length) > stream.get_ref().length() {
        return Err(CUT_OFF.into());
    }
    let mut bytes = limits::zeroed(length)?;
    stream.seek(SeekFrom::Start(offset))?;
    stream.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn read_all(mut stream: Stream) -> Decoded<Vec<u8>> {
    let length = stream.get_ref().length();
    read_range(&mut stream, 0, length)
}
