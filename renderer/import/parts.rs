//! Joins the work of parallel parsers, so that neither the result nor the error depends on the threads.

use bytemuck::Pod;
use rayon::prelude::*;

use super::fault::Parsed;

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
