//! Where a pack's bytes come from, and reads that name the pack when they fail.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use positioned_io::ReadAt;

use crate::{Error, Result};

/// The bytes of a pack: a file, memory, or a part of the host's own archive. They must not change.
pub trait PackSource: Send + Sync {
    /// How many bytes there are.
    fn length(&self) -> io::Result<u64>;

    /// Fills `buffer` with the bytes from `offset` on. The renderer's workers call it, several at a time.
    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

impl PackSource for File {
    fn length(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.read_exact_at(offset, buffer)
    }
}

impl PackSource for Vec<u8> {
    fn length(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }

    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.read_exact_at(offset, buffer)
    }
}

/// A source, and its name in messages.
#[derive(Clone)]
pub struct Store {
    pub source: Arc<dyn PackSource>,
    pub path: Arc<Path>,
}

impl Store {
    pub fn new(path: impl Into<PathBuf>, source: impl PackSource + 'static) -> Self {
        Self { source: Arc::new(source), path: path.into().into() }
    }

    pub fn fault(&self, place: impl ToString, cause: impl Into<String>) -> Error {
        Error::BadFile { path: self.path.to_path_buf(), place: place.to_string(), cause: cause.into() }
    }

    pub fn length(&self) -> Result<u64> {
        self.source.length().map_err(|cause| Error::Io { path: self.path.to_path_buf(), cause })
    }

    /// `place` names the bytes, should they be missing.
    pub fn read(&self, offset: u64, length: u64, place: &dyn Fn() -> String) -> Result<Vec<u8>> {
        let bytes = usize::try_from(length).ok().and_then(|length| bytemuck::try_zeroed_vec(length).ok());
        let mut bytes = bytes.ok_or_else(|| Error::OutOfMemory(format!("{} of {}", place(), self.path.display())))?;
        match self.source.read_into(offset, &mut bytes) {
            Ok(()) => Ok(bytes),
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                Err(self.fault(place(), "the pack is cut off"))
            }
            Err(cause) => {
                let cause = io::Error::new(cause.kind(), format!("{}: it cannot be read: {cause}", place()));
                Err(Error::Io { path: self.path.to_path_buf(), cause })
            }
        }
    }

    pub fn read_checked(&self, offset: u64, length: u64, checksum: u32, place: &dyn Fn() -> String) -> Result<Vec<u8>> {
        let bytes = self.read(offset, length, place)?;
        if crc32fast::hash(&bytes) == checksum { Ok(bytes) } else { Err(self.fault(place(), DAMAGED)) }
    }
}

pub const DAMAGED: &str = "the checksum does not match, so the pack is damaged; bake it again";
