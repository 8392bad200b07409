//! An image that is read from the top down, so that it never has to be in memory whole. Import makes these, and the
//! baker takes them.

use glam::UVec2;

use crate::Result;

/// Red, green, blue and alpha, as the file has them. Grey fills the first three, and a missing alpha is opaque.
pub enum Texels {
    Bytes(Vec<[u8; 4]>),
    Words(Vec<[u16; 4]>),
    /// These are linear also in a colour texture, and may be anything, NaN too.
    Floats(Vec<[f32; 4]>),
}

pub trait Rows: Send {
    /// Each side is 1 to [`MAX_TEXTURE_SIDE`](crate::MAX_TEXTURE_SIDE).
    fn size(&self) -> UVec2;

    /// The most memory that reading takes, besides the rows that are returned. Hardly any is taken before the first read.
    fn working_bytes(&self) -> u64;

    /// Whether the file has one channel, alpha aside.
    fn is_grey(&self) -> bool;

    /// The next `count` rows, which must exist. One image always gives the same kind of texels.
    fn read(&mut self, count: u32) -> Result<Texels>;
}
