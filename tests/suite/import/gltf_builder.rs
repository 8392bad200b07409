//! Writes small glTF files for the tests.

use grainwork::{Model, Result};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node with one mesh. Accessor 0 holds the origin and the unit points on X and Y.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "accessors": [], "bufferViews": [],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        gltf
    }

    /// Adds an accessor with a buffer view of the same index, and returns that. Integer vectors are normalised.
    pub fn accessor<T: bytemuck::Pod>(&mut self, component: u32, shape: &str, elements: &[T]) -> usize {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        let index = views.len();
        views.push(json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(elements)}));
        self.json["accessors"].as_array_mut().unwrap().push(json!({
            "bufferView": index, "componentType": component, "type": shape, "count": elements.len(),
            "normalized": component != F32 && shape != "SCALAR",
        }));
        self.buffer.extend(bytemuck::cast_slice::<T, u8>(elements));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        index
    }

    pub fn floats<const WIDTH: usize>(&mut self, shape: &str, elements: &[[f32; WIDTH]]) -> usize {
        self.accessor(F32, shape, elements)
    }

    /// A copy with the value at a JSON pointer replaced or added.
    pub fn with(&self, pointer: &str, value: Value) -> Self {
        let mut changed = self.clone();
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        changed.json.pointer_mut(parent).unwrap()[key] = value;
        changed
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let chunks = [&word(json.len())[..], b"JSON", &json, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat();
        [b"glTF", &word(2)[..], &word(12 + chunks.len()), &chunks].concat()
    }

    pub fn load(&self) -> Result<Model> {
        super::load("a.GLB", self.glb())
    }
}
