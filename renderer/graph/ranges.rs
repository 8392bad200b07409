//! Hands out ranges of a growing array, and reuses those that are given back.

use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub struct Ranges {
    /// The start and the end of each gap. No two touch, and none touches `end`.
    gaps: BTreeMap<u32, u32>,
    end: u32,
}

impl Ranges {
    /// The length that the array needs.
    pub fn end(&self) -> u32 {
        self.end
    }

    /// Takes the first gap that fits, or else grows.
    pub fn allocate(&mut self, length: u32) -> Range<u32> {
        let gap = self.gaps.iter().map(|(start, end)| (*start, *end)).find(|(start, end)| end - start >= length);
        let Some((start, end)) = gap else {
            self.end += length;
            return self.end - length..self.end;
        };
        self.gaps.remove(&start);
        if start + length < end {
            self.gaps.insert(start + length, end);
        }
        start..start + length
    }

    pub fn free(&mut self, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        let before = self.gaps.range(..range.start).next_back().filter(|(_, end)| **end == range.start);
        let start = before.map_or(range.start, |(start, _)| *start);
        let end = self.gaps.remove(&range.end).unwrap_or(range.end);
        if end == self.end {
            self.gaps.remove(&start);
            self.end = start;
        } else {
            self.gaps.insert(start, end);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn ranges_never_overlap_and_all_come_back(steps in prop::collection::vec((0u32..9, any::<prop::sample::Index>(), any::<bool>()), 1..80)) {
            let (mut ranges, mut held) = (Ranges::default(), Vec::<Range<u32>>::new());
            for (length, victim, frees) in steps {
                let range = ranges.allocate(length);
                prop_assert!(range.len() == length as usize && range.end <= ranges.end());
                prop_assert!(held.iter().all(|other| other.start.max(range.start) >= other.end.min(range.end)));
                held.push(range);
                if frees {
                    ranges.free(held.swap_remove(victim.index(held.len())));
                }
            }
            held.into_iter().for_each(|range| ranges.free(range));
            prop_assert_eq!((ranges.end(), ranges.gaps.len()), (0, 0));
        }
    }
}
