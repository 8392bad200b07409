//! The one reader of glTF accessors: interleaved, sparse, normalised or quantised.
//!
//! Every range is checked on opening, so reading an element below `count` cannot fail.

use glam::DVec4;

use super::buffers::Buffers;
use super::document::{Document, Sparse, Whole};
use crate::import::fault::Checked;

/// A parsed glTF with its buffers.
pub(super) struct Source<'a> {
    pub document: &'a Document,
    pub buffers: Buffers<'a>,
    /// [`Buffers::total_bytes`], summed once.
    pub data_bytes: usize,
}

pub(super) struct Accessor<'a> {
    pub count: usize,
    /// Components in each element.
    pub width: usize,
    component: Component,
    normalized: bool,
    /// Empty if every element that is not sparse is zero.
    dense: &'a [u8],
    stride: usize,
    /// Strictly increasing.
    sparse_indices: Vec<usize>,
    sparse_values: &'a [u8],
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: Whole) -> Checked<Self> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            code => return Err(format!("{code} is not a component type")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    /// The value at `index` of a packed array.
    #[inline]
    fn read(self, bytes: &[u8], index: usize, normalized: bool) -> f64 {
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
                Some(view) => self.elements(view, described.byte_offset, count, size)?,
                // Zeros take no room in the file, but a real mesh has at least a byte for each of its vertices.
                None if count > self.data_bytes => {
                    return Err(format!("it claims {count} elements, but has no buffer view to hold them"));
                }
                None => (&[][..], 0),
            };
            let (sparse_indices, sparse_values) = match &described.sparse {
                Some(sparse) => self.sparse(sparse, count, size)?,
                None => Default::default(),
            };
            let normalized = described.normalized;
            Ok(Accessor { count, width, component, normalized, dense, stride, sparse_indices, sparse_values })
        };
        open().map_err(|cause| format!("accessor {}: {cause}", index.0))
    }

    /// The bytes of `count` elements of `size` bytes in a buffer view, and their stride.
    fn elements(&self, index: Whole, offset: Whole, count: usize, size: usize) -> Checked<(&[u8], usize)> {
        let view = index.pick(&self.document.buffer_views, "bufferViews")?;
        let bytes = (self.buffers.get(view.buffer)?.get(view.byte_offset.0..))
            .and_then(|rest| rest.get(..view.byte_length.0))
            .ok_or_else(|| format!("buffer view {} runs past the end of its buffer", index.0))?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0).unwrap_or(size);
        if stride < size {
            return Err(format!(
                "its elements have {size} bytes, but buffer view {} has a stride of {stride}",
                index.0
            ));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let elements = bytes.get(offset.0..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            format!("it claims {count} elements, more than the {} bytes of buffer view {} hold", bytes.len(), index.0)
        })?;
        Ok((elements, stride))
    }

    fn sparse(&self, sparse: &Sparse, count: usize, size: usize) -> Checked<(Vec<usize>, &[u8])> {
        let Sparse { count: Whole(changed), indices, values } = sparse;
        let component = Component::from_code(indices.component_type)?;
        let (index_bytes, _) = self.elements(indices.buffer_view, indices.byte_offset, *changed, component.size())?;
        let (value_bytes, _) = self.elements(values.buffer_view, values.byte_offset, *changed, size)?;
        let indices: Vec<usize> = (0..*changed).map(|at| component.read(index_bytes, at, false) as usize).collect();
        if !component.is_unsigned() || !indices.is_sorted_by(|a, b| a < b) || indices.last() >= Some(&count) {
            return Err(format!("its sparse indices must be unsigned, increase, and stay below {count}"));
        }
        Ok((indices, value_bytes))
    }
}

impl Accessor<'_> {
    /// Whether its elements can index vertices.
    pub fn holds_indices(&self) -> bool {
        self.component.is_unsigned() && !self.normalized
    }

    /// The first `WIDTH` components of an element. Those that it lacks are zero.
    #[inline]
    pub fn get<const WIDTH: usize>(&self, index: usize) -> [f64; WIDTH] {
        let bytes = match self.sparse_indices.binary_search(&index) {
            Ok(at) => &self.sparse_values[at * self.width * self.component.size()..],
            Err(_) if self.dense.is_empty() => return [0.0; WIDTH],
            Err(_) => &self.dense[index * self.stride..],
        };
        std::array::from_fn(|at| if at < self.width { self.component.read(bytes, at, self.normalized) } else { 0.0 })
    }

    pub fn vec4(&self, index: usize) -> DVec4 {
        self.get(index).into()
    }
}
