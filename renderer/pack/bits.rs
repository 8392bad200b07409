//! Fields of up to 32 bits, packed from the lowest bit up: of fixed width, or in Exp-Golomb codes.
//!
//! The code of order k for a value v is that of m = v + 2^k: as many zeros as m has bits beyond k + 1, a one, and
//! then m without its highest bit. Small values are short, and an outlier costs only twice its own bits.

/// How many bits the values from 0 to `largest` need.
pub fn width_of(largest: u32) -> u32 {
    u32::BITS - largest.leading_zeros()
}

#[derive(Default)]
pub struct BitWriter {
    pub words: Vec<u32>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    #[inline]
    pub fn write(&mut self, value: u32, width: u32) {
        debug_assert!(width_of(value) <= width);
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= u32::BITS {
            self.words.push(self.pending as u32);
            self.pending >>= u32::BITS;
            self.pending_bits -= u32::BITS;
        }
    }

    /// `value` and `2^order` must be below 2^30.
    #[inline]
    pub fn write_golomb(&mut self, value: u32, order: u32) {
        let shifted = value + (1 << order);
        let width = shifted.ilog2();
        self.write(1 << (width - order), width - order + 1);
        self.write(shifted - (1 << width), width);
    }

    /// Writes `(value, width)` fields, and pads to a whole word.
    pub fn write_stream(&mut self, fields: impl IntoIterator<Item = (u32, u32)>) {
        fields.into_iter().for_each(|(value, width)| self.write(value, width));
        self.write(0, self.pending_bits.wrapping_neg() % u32::BITS);
    }

    /// Pads to a whole byte.
    pub fn into_bytes(self) -> Vec<u8> {
        let rest = &self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize];
        [bytemuck::cast_slice(&self.words), rest].concat()
    }
}

/// Past the end it reads zeros, so that callers need to check only once.
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// At least the next 57 bits.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let padded = || std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
        u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(padded)) >> (self.position % 8)
    }

    #[inline]
    pub fn read(&mut self, width: u32) -> u32 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value as u32
    }

    #[inline]
    pub fn read_golomb(&mut self, order: u32) -> u32 {
        let width = (self.peek().trailing_zeros() + order).min(31);
        self.position += (width - order + 1) as usize;
        (self.read(width) | 1 << width) - (1 << order)
    }

    /// Moves on to a whole byte, and returns how many there are left. `None` if it has read past the end.
    pub fn finish_byte(&mut self) -> Option<usize> {
        self.position = self.position.next_multiple_of(8);
        self.bytes.len().checked_sub(self.position / 8)
    }
}
