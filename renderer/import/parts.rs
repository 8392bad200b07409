//! Joins the work of parallel parsers, so that neither the result nor the error depends on the threads.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::fault::Parsed;

/// Few enough that what a thread needs to make them is small beside any limit on memory.
const VALUES_PER_PART: usize = 4096;

/// Cuts `whole` into ranges of `length`, and a shorter one at the end.
pub(super) fn ranges(whole: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let end = whole.end;
    whole.step_by(length).map(move |start| start..end.min(start + length))
}

/// An array of `length` values, of which `make` gives a range at a time.
pub(super) fn build<T: Pod + Send>(
    length: usize,
    make: impl Fn(Range<usize>) -> Parsed<Vec<T>> + Sync,
) -> Parsed<Vec<T>> {
    let mut whole = bytemuck::zeroed_vec(length);
    in_order(whole.par_chunks_mut(VALUES_PER_PART).enumerate().map(|(index, part)| {
        let start = index * VALUES_PER_PART;
        make(start..start + part.len()).map(|values| part.copy_from_slice(&values))
    }))?;
    Ok(whole)
}

/// The results in order, or the fault that comes first in the file.
pub(super) fn in_order<T: Send>(results: impl ParallelIterator<Item = Parsed<T>>) -> Parsed<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// Cuts `whole` into consecutive parts of these lengths. An empty, unused stream gives empty parts.
pub(super) fn split<T>(mut whole: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|length| whole.split_off_mut(..length).unwrap_or_default()).collect()
}

/// One stream of every part, end to end.
pub(super) fn join<Part: Sync, T: Pod + Send + Sync>(parts: &[Part], stream: impl Fn(&Part) -> &[T] + Sync) -> Vec<T> {
    let lengths = parts.iter().map(|part| stream(part).len());
    // Zeroed memory is not touched until it is written, so its page faults spread over the cores too.
    let mut whole = bytemuck::zeroed_vec(lengths.clone().sum());
    split(&mut whole, lengths).into_par_iter().zip(parts).for_each(|(into, part)| into.copy_from_slice(stream(part)));
    whole
}
