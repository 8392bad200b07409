//! Fields of up to 32 bits, packed from the lowest bit of each word up.

/// How many bits the values from 0 to `largest` need.
pub fn width_of(largest: u32) -> u32 {
    u32::BITS - largest.leading_zeros()
}

/// Appends one stream of `(value, width)` fields, starting on a fresh word.
pub fn write_stream(words: &mut Vec<u32>, fields: impl IntoIterator<Item = (u32, u32)>) {
    let (mut pending, mut pending_bits) = (0u64, 0u32);
    for (value, width) in fields {
        debug_assert!(width_of(value) <= width);
        pending |= u64::from(value) << pending_bits;
        pending_bits += width;
        if pending_bits >= u32::BITS {
            words.push(pending as u32);
            pending >>= u32::BITS;
            pending_bits -= u32::BITS;
        }
    }
    if pending_bits > 0 {
        words.push(pending as u32);
    }
}

/// Reads the streams that [`write_stream`] wrote.
pub struct BitReader<'a> {
    words: &'a [u32],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        Self { words, position: 0 }
    }

    pub fn read(&mut self, width: u32) -> u32 {
        let word = |index: usize| u64::from(self.words.get(index).copied().unwrap_or(0));
        let pair = word(self.position / 32) | word(self.position / 32 + 1) << 32;
        let value = (pair >> (self.position % 32)) & ((1 << width) - 1);
        self.position += width as usize;
        value as u32
    }

    /// Reads `count` elements and moves on to the next stream.
    pub fn stream<T>(&mut self, count: usize, mut element: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let elements = (0..count).map(|_| element(self)).collect();
        self.position = self.position.next_multiple_of(32);
        elements
    }
}
