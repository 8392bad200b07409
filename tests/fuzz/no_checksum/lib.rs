//! Stands in for `crc32fast`, and gives all bytes the checksum 0.

pub fn hash(_: &[u8]) -> u32 {
    0
}

#[derive(Clone, Debug, Default)]
pub struct Hasher;

impl Hasher {
    pub fn new() -> Self {
        Self
    }

    pub fn new_with_initial(_: u32) -> Self {
        Self
    }

    pub fn update(&mut self, _: &[u8]) {}

    pub fn combine(&mut self, _: &Self) {}

    pub fn reset(&mut self) {}

    pub fn finalize(self) -> u32 {
        0
    }
}
