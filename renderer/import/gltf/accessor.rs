//! The one reader of glTF accessors: interleaved, sparse, normalised or quantised.
//!
//! Every range is checked on opening, so any element below `count` is there to be read.

use super::buffers::{Buffers, Span};
use super::document::{self, Document, Whole};
use super::sparse::Sparse;
use crate::Result;
use crate::import::fault::Checked;
use crate::import::input::SCAN_BYTES;

/// One read takes in wanted elements that lie this close together, which costs less than a second read.
const BRIDGED_BYTES: usize = 4096;

/// A parsed glTF with its buffers.
pub(super) struct Source<'a> {
    pub document: &'a Document,
    pub buffers: Buffers<'a>,
    /// The bytes of the file's own buffers, and of what compressed data in them has become.
    pub data_bytes: usize,
    pub unpacked_bytes: usize,
}

pub(super) struct Accessor<'a> {
    pub count: usize,
    /// Components in each element.
    pub width: usize,
    component: Component,
    normalized: bool,
    /// `None` if every element that is not sparse is zero.
    dense: Option<Span<'a>>,
    stride: usize,
    sparse: Option<Sparse<'a>>,
}

/// Each has glTF's code as its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    fn from_code(Whole(code): Whole) -> Checked<Self> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32];
        all.into_iter().find(|&it| it as usize == code).ok_or_else(|| format!("{code} is not a component type"))
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    /// The value at `index` of a packed array.
    #[inline]
    pub fn read(self, bytes: &[u8], index: usize, normalized: bool) -> f64 {
        let (value, one): (f64, f64) = match self {
            Self::I8 => (bytes[index].cast_signed().into(), i8::MAX.into()),
            Self::U8 => (bytes[index].into(), u8::MAX.into()),
            Self::I16 => (i16::from_le_bytes(bytes.as_chunks().0[index]).into(), i16::MAX.into()),
            Self::U16 => (u16::from_le_bytes(bytes.as_chunks().0[index]).into(), u16::MAX.into()),
            Self::U32 => (u32::from_le_bytes(bytes.as_chunks().0[index]).into(), u32::MAX.into()),
            Self::F32 => return f32::from_le_bytes(bytes.as_chunks().0[index]).into(),
        };
        if normalized { (value / one).max(-1.0) } else { value }
    }
}

impl Source<'_> {
    /// Opens an accessor whose type must be one of `shapes`, such as `VEC3`.
    pub fn accessor(&self, index: Whole, shapes: &[&str]) -> Checked<Accessor<'_>> {
        let described = index.pick(&self.document.accessors, "accessors")?;
        let open = || {
            let width = match described.shape.as_str() {
                shape if !shapes.contains(&shape) => return Err(format!("it is {shape}, not {}", shapes.join(" or "))),
                "SCALAR" => 1,
                "VEC2" => 2,
                "VEC3" => 3,
                "VEC4" => 4,
                _ => 16,
            };
            let (component, count) = (Component::from_code(described.component_type)?, described.count.0);
            let size = width * component.size();
            let (dense, stride) = match described.buffer_view {
                Some(view) => self
                    .elements(view, described.byte_offset, count, size)
                    .map(|(span, stride)| (Some(span), stride))?,
                // Zeros take no room in the file, but a real mesh has at least a byte for each of its vertices.
                None if count > self.data_bytes + self.unpacked_bytes => {
                    return Err(format!("it claims {count} elements, but has no buffer view to hold them"));
                }
                None => (None, size),
            };
            let sparse = described.sparse.as_ref().map(|sparse| self.sparse(sparse, count, size)).transpose()?;
            Ok(Accessor { count, width, component, normalized: described.normalized, dense, stride, sparse })
        };
        open().map_err(|cause| format!("accessor {}: {cause}", index.0))
    }

    pub fn view(&self, index: Whole) -> Checked<Span<'_>> {
        self.buffers.view(&self.document.buffer_views, index)
    }

    /// The bytes of `count` elements of `size` bytes in a buffer view, and their stride.
    fn elements(&self, index: Whole, offset: Whole, count: usize, size: usize) -> Checked<(Span<'_>, usize)> {
        let (bytes, view) = (self.view(index)?, &self.document.buffer_views[index.0]);
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0).unwrap_or(size);
        if stride < size {
            return Err(format!(
                "its elements have {size} bytes, but buffer view {} has a stride of {stride}",
                index.0
            ));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let elements = bytes.part(offset.0, length).ok_or_else(|| {
            format!("it claims {count} elements, more than the {} bytes of buffer view {} hold", bytes.length, index.0)
        })?;
        Ok((elements, stride))
    }

    fn sparse(&self, described: &document::Sparse, element_count: usize, size: usize) -> Checked<Sparse<'_>> {
        let document::Sparse { count: Whole(count), ref indices, ref values } = *described;
        let component = Component::from_code(indices.component_type)?;
        let (indices, _) = self.elements(indices.buffer_view, indices.byte_offset, count, component.size())?;
        let (values, _) = self.elements(values.buffer_view, values.byte_offset, count, size)?;
        let sparse = Sparse { count, component, indices, values };
        sparse.check(element_count).map(|()| sparse)
    }
}

impl Accessor<'_> {
    /// Whether its elements can index vertices.
    pub fn holds_indices(&self) -> bool {
        self.component.is_unsigned() && !self.normalized
    }

    /// The first `WIDTH` components of the elements at increasing `indices`. Those that they lack are zero.
    pub fn gather<const WIDTH: usize>(&self, indices: impl Iterator<Item = usize>) -> Result<Vec<[f64; WIDTH]>> {
        let indices: Vec<usize> = indices.collect();
        let mut elements = Vec::with_capacity(indices.len());
        let (most_gap, most_span) = (BRIDGED_BYTES / self.stride, SCAN_BYTES / self.stride);
        for mut close in indices.chunk_by(|a, b| b - a <= most_gap) {
            while let Some(&first) = close.first() {
                let run;
                (run, close) = close.split_at(close.partition_point(|index| index - first <= most_span));
                self.read_run(run, &mut elements)?;
            }
        }
        Ok(elements)
    }

    /// Reads the whole stretch of the buffer in which these elements lie, and decodes them.
    fn read_run<const WIDTH: usize>(&self, run: &[usize], elements: &mut Vec<[f64; WIDTH]>) -> Result<()> {
        let (first, last, size) = (run[0], run[run.len() - 1], self.width * self.component.size());
        let dense = self.dense.map(|dense| dense.read(first * self.stride..last * self.stride + size)).transpose()?;
        let sparse = self.sparse.as_ref().map(|sparse| sparse.read(first..last + 1, size)).transpose()?;
        let (sparse_indices, sparse_values) = sparse.unwrap_or_default();
        elements.extend(run.iter().map(|index| {
            let bytes = match (sparse_indices.binary_search(index), &dense) {
                (Ok(at), _) => &sparse_values[at * size..],
                (Err(_), Some(dense)) => &dense[(index - first) * self.stride..],
                (Err(_), None) => return [0.0; WIDTH],
            };
            std::array::from_fn(
                |at| if at < self.width { self.component.read(bytes, at, self.normalized) } else { 0.0 },
            )
        }));
        Ok(())
    }
}
