//! Decodes a buffer view of `EXT_meshopt_compression` or `KHR_meshopt_compression`.
//!
//! meshoptimizer checks the compressed bytes, but only asserts what it needs of counts and strides. Its Rust wrappers
//! take the stride as a type, and a file's is known only at run time.

use std::ffi::{c_int, c_void};

use meshopt::ffi;

use crate::import::fault::Checked;
use crate::import::gltf::buffers::Buffers;
use crate::import::gltf::document::Meshopt;

/// Takes the destination, the count and the stride of its elements, and the compressed bytes with their length.
type Codec = unsafe extern "C" fn(*mut c_void, usize, usize, *const u8, usize) -> c_int;
/// Takes elements to change in place, their count and their stride.
type Filter = unsafe extern "C" fn(*mut c_void, usize, usize);

/// The caller has limited the count times the stride.
#[allow(unsafe_code)]
pub(super) fn decode(packed: &Meshopt, buffers: &Buffers) -> Checked<Vec<u8>> {
    let (count, stride, codec, filter) = (packed.count.0, packed.byte_stride.0, codec(packed)?, filter(packed)?);
    let span = (buffers.get(packed.buffer)?.part(packed.byte_offset.0, packed.byte_length.0))
        .ok_or("its meshopt data runs past the end of its buffer")?;
    let compressed = span.read(0..span.length).map_err(|error| error.to_string())?;
    // Indices and filters are written as whole words, which must be aligned.
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    let destination = words.as_mut_ptr().cast();
    // SAFETY: `words` has room for `count` elements, and `codec` has checked that they suit this decoder.
    if unsafe { codec(destination, count, stride, compressed.as_ptr(), compressed.len()) } != 0 {
        return Err(format!("its meshopt data is damaged, or does not hold {count} elements of {stride} bytes"));
    }
    if let Some(filter) = filter {
        // SAFETY: `words` holds `count` elements, and `filter` has checked that their stride suits it.
        unsafe { filter(destination, count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}

fn codec(packed: &Meshopt) -> Checked<Codec> {
    let (mode, count, stride) = (packed.mode.as_str(), packed.count.0, packed.byte_stride.0);
    match (mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => Ok(ffi::meshopt_decodeVertexBuffer),
        ("TRIANGLES", _) if !count.is_multiple_of(3) => Err(format!("its {count} indices do not make whole triangles")),
        ("TRIANGLES", 2 | 4) => Ok(ffi::meshopt_decodeIndexBuffer),
        ("INDICES", 2 | 4) => Ok(ffi::meshopt_decodeIndexSequence),
        ("ATTRIBUTES" | "TRIANGLES" | "INDICES", _) => {
            Err(format!("the meshopt mode {mode} has no stride of {stride}"))
        }
        _ => Err(format!("'{mode}' is not a meshopt mode")),
    }
}

fn filter(packed: &Meshopt) -> Checked<Option<Filter>> {
    let (name, stride) = (packed.filter.as_deref().unwrap_or("NONE"), packed.byte_stride.0);
    match (name, stride) {
        ("NONE", _) => Ok(None),
        _ if packed.mode != "ATTRIBUTES" => Err(format!("indices cannot have the meshopt filter '{name}'")),
        ("OCTAHEDRAL", 4 | 8) => Ok(Some(ffi::meshopt_decodeFilterOct)),
        ("QUATERNION", 8) => Ok(Some(ffi::meshopt_decodeFilterQuat)),
        ("EXPONENTIAL", _) => Ok(Some(ffi::meshopt_decodeFilterExp)),
        ("COLOR", 4 | 8) => Ok(Some(ffi::meshopt_decodeFilterColor)),
        ("OCTAHEDRAL" | "QUATERNION" | "COLOR", _) => {
            Err(format!("the meshopt filter {name} has no stride of {stride}"))
        }
        _ => Err(format!("'{name}' is not a meshopt filter")),
    }
}
