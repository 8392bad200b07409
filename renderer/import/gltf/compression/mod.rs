//! Unpacks meshopt and Draco data into buffers in memory, and points the document at those.
//!
//! The rest of the importer then reads a plain glTF.

mod draco;
mod meshopt;

use rayon::prelude::*;

use super::buffers::Buffers;
use super::document::{BufferView, Document, Whole};
use super::primitive;
use crate::import::fault::{Fault, Parsed};
use crate::import::parts;

/// Compressed data may be shared, and constant data takes almost no room, so a tiny file can describe more than any
/// memory holds. It may unpack to this many bytes, plus [`GROWTH`] for each byte of its buffers.
const FREE_BYTES: usize = 256 << 20;
const GROWTH: usize = 128;

/// Whether each buffer is a stand-in for readers without meshopt. Such a one need not have any data.
pub(super) fn fallback_buffers(document: &Document) -> Vec<bool> {
    let mut is_fallback = vec![false; document.buffers.len()];
    let mut mark = |buffer: Whole, value: bool| is_fallback.get_mut(buffer.0).into_iter().for_each(|it| *it = value);
    for view in document.buffer_views.iter().filter(|view| view.meshopt().is_some()) {
        mark(view.buffer, true);
    }
    for view in &document.buffer_views {
        mark(view.meshopt().map_or(view.buffer, |packed| packed.buffer), false);
    }
    is_fallback
}

/// Unpacks everything, in parallel.
pub(super) fn unpack(document: &mut Document, buffers: &mut Buffers) -> Parsed<()> {
    let views = document.buffer_views.iter().enumerate().filter_map(|(index, view)| Some((index, view.meshopt()?)));
    let views: Vec<_> = views.collect();
    let primitives = draco_primitives(document);
    let described = |&(mesh, index): &(usize, usize)| &document.meshes[mesh].primitives[index];

    let view_bytes = views.iter().map(|(_, packed)| packed.count.0.saturating_mul(packed.byte_stride.0));
    let primitive_bytes = primitives.iter().map(|place| draco::claimed_bytes(document, described(place)));
    let (claimed, held) = (view_bytes.chain(primitive_bytes).fold(0, usize::saturating_add), buffers.total_bytes());
    let limit = held.saturating_mul(GROWTH).saturating_add(FREE_BYTES);
    if claimed > limit {
        return Err(Fault::new("buffers", format!("{held} bytes would unpack to {claimed}, and the limit is {limit}")));
    }

    let unpacked_views = parts::in_order(views.par_iter().map(|&(index, packed)| {
        let bytes = meshopt::decode(packed, buffers);
        Ok((index, bytes.map_err(|cause| Fault::new(format_args!("buffer view {index}"), cause))?))
    }))?;
    let unpacked_primitives = parts::in_order(primitives.par_iter().map(|place| {
        let mesh = draco::decode(document, described(place), buffers);
        mesh.map_err(|cause| Fault::new(primitive::place(place.0, place.1), cause))
    }))?;

    for (index, bytes) in unpacked_views {
        let view = &mut document.buffer_views[index];
        *view = BufferView { byte_stride: view.byte_stride, ..view_of(bytes, buffers) };
    }
    for ((mesh, index), decoded) in primitives.into_iter().zip(unpacked_primitives) {
        decoded.replace(document, mesh, index, buffers);
    }
    Ok(())
}

/// Each one's mesh, and its index there.
fn draco_primitives(document: &Document) -> Vec<(usize, usize)> {
    let mut places = Vec::new();
    for (mesh, described) in document.meshes.iter().enumerate() {
        let all = described.primitives.iter().enumerate();
        let packed = all.filter(|(_, it)| it.extensions.draco.is_some() && !primitive::is_below_triangles(it));
        places.extend(packed.map(|(index, _)| (mesh, index)));
    }
    places
}

/// A view of the whole of a new buffer.
fn view_of(bytes: Vec<u8>, buffers: &mut Buffers) -> BufferView {
    let byte_length = Whole(bytes.len());
    let buffer = buffers.add_unpacked(bytes);
    BufferView { buffer, byte_offset: Whole(0), byte_length, byte_stride: None, extensions: Default::default() }
}
