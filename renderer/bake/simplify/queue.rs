//! The order of collapses.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Positive floats sort like their bits, and a bucket goes by the exponent and the first seven of the rest.
const DROPPED_BITS: u32 = 16;
const END: u32 = u32::MAX;

/// Numbers below some bound, each at most once, from the cheapest on.
pub enum Queue {
    Rough(Buckets),
    /// For foliage, whose many alike pieces keep their coverage worse in a rough order. A cost's bits, and its number.
    Exact(BinaryHeap<Reverse<(u32, u32)>>),
}

impl Queue {
    pub fn new(bound: usize, is_exact: bool) -> Self {
        if is_exact { Self::Exact(BinaryHeap::with_capacity(bound)) } else { Self::Rough(Buckets::new(bound)) }
    }

    pub fn push(&mut self, number: usize, cost: f32) {
        match self {
            Self::Rough(buckets) => buckets.push(number, cost),
            Self::Exact(heap) => heap.push(Reverse((cost.to_bits(), number as u32))),
        }
    }

    pub fn pop(&mut self) -> Option<(usize, f32)> {
        match self {
            Self::Rough(buckets) => buckets.pop(),
            Self::Exact(heap) => heap.pop().map(|Reverse((bits, number))| (number as usize, f32::from_bits(bits))),
        }
    }
}

/// Costs within 1% of each other count as equal, so none is ever compared. Among equals, the last one in comes first.
pub struct Buckets {
    firsts: Vec<u32>,
    /// For each number, the next in its bucket.
    nexts: Vec<u32>,
    /// No bucket below this has any.
    lowest: usize,
}

impl Buckets {
    pub fn new(bound: usize) -> Self {
        let buckets = 1 << (31 - DROPPED_BITS);
        Self { firsts: vec![END; buckets], nexts: vec![END; bound], lowest: buckets }
    }

    pub fn push(&mut self, number: usize, cost: f32) {
        let bucket = (cost.abs().to_bits() >> DROPPED_BITS) as usize;
        self.nexts[number] = std::mem::replace(&mut self.firsts[bucket], number as u32);
        self.lowest = self.lowest.min(bucket);
    }

    /// With the least cost of its bucket.
    pub fn pop(&mut self) -> Option<(usize, f32)> {
        self.lowest += self.firsts[self.lowest..].iter().position(|&first| first != END)?;
        let number = self.firsts[self.lowest] as usize;
        self.firsts[self.lowest] = self.nexts[number];
        Some((number, f32::from_bits((self.lowest as u32) << DROPPED_BITS)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cheapest_comes_first_also_when_it_came_late() {
        let mut queue = Queue::new(5, false);
        [5.0, 1e30, 0.0, 5.2].into_iter().enumerate().for_each(|(number, cost)| queue.push(number, cost));
        assert_eq!([queue.pop(), queue.pop()], [Some((2, 0.0)), Some((0, 5.0))]);
        queue.push(4, 0.5);
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| queue.pop()).map(|(number, _)| number)), [4, 3, 1]);
    }
}
