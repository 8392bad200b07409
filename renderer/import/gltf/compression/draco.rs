//! Decodes a primitive of `KHR_draco_mesh_compression`.

use std::panic;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};

use super::view_of;
use crate::import::fault::Checked;
use crate::import::gltf::accessor::Component;
use crate::import::gltf::buffers::Buffers;
use crate::import::gltf::document::{Accessor, Document, Primitive, Whole};
use crate::import::gltf::primitive::is_read;

/// How many times more than its accessors claim a stream may hold. Draco splits and merges vertices, and not every
/// exporter counts them again.
const SLACK: usize = 2;
/// Four floats.
const WIDEST_ELEMENT_BYTES: usize = 16;
const TRIANGLE_BYTES: usize = 12;

pub(super) struct Decoded {
    indices: Elements,
    attributes: Vec<(String, Elements)>,
}

/// The content of one accessor, without gaps.
struct Elements {
    bytes: Vec<u8>,
    component: Component,
    width: usize,
    normalized: bool,
}

/// The most that a primitive may decode to, going by its accessors.
pub(super) fn claimed_bytes(document: &Document, primitive: &Primitive) -> usize {
    let count = |index: &Whole| document.accessors.get(index.0).map_or(0, |accessor| accessor.count.0);
    let attributes = primitive.attributes.values().map(|index| count(index).saturating_mul(WIDEST_ELEMENT_BYTES));
    let indices = primitive.indices.iter().map(|index| count(index).saturating_mul(size_of::<u32>()));
    attributes.chain(indices).fold(0, usize::saturating_add).saturating_mul(SLACK)
}

pub(super) fn decode(document: &Document, primitive: &Primitive, buffers: &Buffers) -> Checked<Decoded> {
    let packed = primitive.extensions.draco.as_ref().ok_or("it has no Draco data")?;
    let span = buffers.view(&document.buffer_views, packed.buffer_view)?;
    let most_bytes = claimed_bytes(document, primitive);
    let mesh = decode_mesh(&span.read(0..span.length).map_err(|error| error.to_string())?, most_bytes)?;

    let mut attributes = Vec::new();
    for (name, accessor) in primitive.attributes.iter().filter(|(name, _)| is_read(name)) {
        let Some(id) = packed.attributes.get(name) else { continue };
        if mesh.num_points() > most_bytes / WIDEST_ELEMENT_BYTES / (attributes.len() + 1) {
            return Err(format!("its Draco data has {} vertices, far more than its accessors", mesh.num_points()));
        }
        let attribute = u32::try_from(id.0).ok().and_then(|id| mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| format!("its Draco data has no attribute {} for {name}", id.0))?;
        let elements = read_attribute(attribute, mesh.num_points(), accessor.pick(&document.accessors, "accessors")?);
        attributes.push((name.clone(), elements.map_err(|cause| format!("the Draco data of {name} {cause}"))?));
    }
    let bytes = mesh.faces().as_flattened().iter().flat_map(|corner| corner.0.to_le_bytes()).collect();
    Ok(Decoded { indices: Elements { bytes, component: Component::U32, width: 1, normalized: false }, attributes })
}

fn decode_mesh(compressed: &[u8], most_bytes: usize) -> Checked<Mesh> {
    let limits = DecodeLimits::default()
        .with_max_points((most_bytes / WIDEST_ELEMENT_BYTES) as u64)
        .with_max_faces((most_bytes / TRIANGLE_BYTES) as u64)
        .with_max_decoded_bytes(most_bytes as u64);
    let decoded = panic::catch_unwind(|| {
        let mut mesh = Mesh::new();
        let status = MeshDecoder::new().decode(&mut DecoderBuffer::new(compressed).with_limits(limits), &mut mesh);
        status.map(|()| mesh).map_err(|error| format!("its Draco data is damaged, or unlike its accessors: {error}"))
    });
    decoded.unwrap_or_else(|_| Err("its Draco data is damaged".into()))
}

/// The decoder has undone Draco's own quantisation. `described` says what any integers that remain mean.
fn read_attribute(attribute: &PointAttribute, count: usize, described: &Accessor) -> Checked<Elements> {
    let component = match attribute.data_type() {
        DataType::Int8 => Component::I8,
        DataType::Uint8 => Component::U8,
        DataType::Int16 => Component::I16,
        DataType::Uint16 => Component::U16,
        DataType::Uint32 => Component::U32,
        DataType::Float32 => Component::F32,
        other => return Err(format!("has the type {other:?}, which glTF lacks")),
    };
    let width = usize::from(attribute.num_components());
    if !(1..=4).contains(&width) {
        return Err(format!("has {width} components"));
    }
    let (size, stride) = (width * component.size(), attribute.byte_stride() as usize);
    let mut bytes = Vec::with_capacity(count * size);
    for point in 0..count as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(stride);
        bytes.extend(attribute.buffer().data().get(start..start.saturating_add(size)).ok_or("lacks some vertices")?);
    }
    let wants_floats = described.component_type.0 == Component::F32 as usize;
    Ok(Elements { bytes, component, width, normalized: described.normalized || wants_floats && attribute.normalized() })
}

impl Decoded {
    /// Gives a primitive of the document new accessors, which hold this.
    pub fn replace(self, document: &mut Document, mesh: usize, index: usize, buffers: &mut Buffers) {
        let mut add_accessor = |Elements { bytes, component, width, normalized }: Elements| {
            document.accessors.push(Accessor {
                buffer_view: Some(Whole(document.buffer_views.len())),
                byte_offset: Whole(0),
                component_type: Whole(component as usize),
                normalized,
                count: Whole(bytes.len() / (width * component.size())),
                shape: ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1].into(),
                sparse: None,
            });
            document.buffer_views.push(view_of(bytes, buffers));
            Whole(document.accessors.len() - 1)
        };
        let primitive = &mut document.meshes[mesh].primitives[index];
        // Strips too are decoded as separate triangles.
        (primitive.mode, primitive.indices) = (None, Some(add_accessor(self.indices)));
        for (name, elements) in self.attributes {
            primitive.attributes.insert(name, add_accessor(elements));
        }
    }
}
