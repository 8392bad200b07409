//! Exports a simplified copy of a pack as glTF, for collision or for other renderers.

use std::collections::{BTreeMap, HashMap};

use base64::Engine;
use bytemuck::Pod;
use glam::{DAffine3, DMat3, DMat4, DVec3, IVec3, Vec2, Vec3};
use serde::Serialize;
use serde_json::{Value, json};

use crate::import::color::linear_from_srgb;
use crate::pack::ClusterGeometry;
use crate::{BakeSettings, BakedMesh, Error, ModelInstance, ModelMaterial, Pack, Result, Topology};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;
const POINTS: u32 = 0;
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;
const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

/// By material slot and glTF mode.
type ByPrimitive<T> = BTreeMap<(u16, u32), T>;

/// There may be millions of nodes, so they are kept out of the tree of values.
#[derive(Serialize)]
struct Document {
    #[serde(flatten)]
    rest: Value,
    scenes: [SceneNodes; 1],
    nodes: Vec<Node>,
}

#[derive(Serialize)]
struct SceneNodes {
    nodes: Vec<usize>,
}

#[derive(Serialize)]
struct Node {
    mesh: usize,
    matrix: DMat4,
}

impl Pack {
    /// A glTF file of its instances, in which each mesh has at most `percent` of its triangles or marks, though
    /// never fewer than its root. Each is as closed as its source. `binary` makes it a GLB.
    pub fn fallback_gltf(&self, percent: f64, binary: bool) -> Result<Vec<u8>> {
        BakeSettings { fallback_keep: Some(percent), ..BakeSettings::default() }.check()?;
        self.check().map_err(Error::InvalidArgument)?;
        if self.model.instances.is_empty() {
            return Err(Error::InvalidArgument("a fallback holds only instances, and there are none".into()));
        }
        let mut file = GltfFile::default();
        let (mut shapes, mut mesh_of_use) = (HashMap::new(), HashMap::new());
        let (mut meshes, mut nodes) = (Vec::new(), Vec::new());
        for instance @ &ModelInstance { mesh, transform, material, material_list, .. } in &self.model.instances {
            let part = &self.model.meshes[mesh];
            // A glTF node cannot shear, so such an instance gets vertices of its own.
            let applied = if is_sheared(transform.matrix3) { transform.matrix3 } else { DMat3::IDENTITY };
            let key = (mesh, applied.to_cols_array().map(f64::to_bits));
            let shape = match shapes.get(&key) {
                Some(shape) => shape,
                None => shapes.entry(key).or_insert(file.add_shape(&part.mesh, percent, applied)?),
            };
            let index = *mesh_of_use.entry((key, material, material_list)).or_insert_with(|| {
                let materials = self.model.materials_of(instance);
                let primitive = |(&(slot, mode), indices): (&(u16, u32), &usize)| {
                    let material = materials[usize::from(slot)];
                    json!({ "attributes": shape.attributes, "indices": indices, "material": material, "mode": mode })
                };
                meshes.push(
                    json!({ "name": part.name, "primitives": Vec::from_iter(shape.indices.iter().map(primitive)) }),
                );
                meshes.len() - 1
            });
            let matrix3 = if applied == DMat3::IDENTITY { transform.matrix3 } else { DMat3::IDENTITY };
            let placed = DAffine3 { matrix3, translation: transform.transform_point3(shape.origin) };
            nodes.push(Node { mesh: index, matrix: placed.into() });
        }

        let materials: Vec<Value> = self.model.materials.iter().map(material).collect();
        let mut rest = json!({
            "asset": { "version": "2.0", "generator": "Grainwork" },
            "scene": 0,
            "meshes": meshes,
            "materials": materials,
            "accessors": file.accessors,
            "bufferViews": file.views,
            "buffers": [{ "byteLength": file.bytes.len() }],
        });
        if materials.iter().any(|material| material.get("extensions").is_some()) {
            rest["extensionsUsed"] = json!([EMISSIVE_STRENGTH]);
        }
        if !binary {
            let encoded = base64::engine::general_purpose::STANDARD.encode(&file.bytes);
            rest["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{encoded}").into();
        }
        let document = Document { rest, scenes: [SceneNodes { nodes: (0..nodes.len()).collect() }], nodes };
        let text = serde_json::to_vec(&document).expect("all keys are strings");
        if binary { glb(text, &file.bytes) } else { Ok(text) }
    }
}

fn is_sheared(matrix: DMat3) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis).normalize_or_zero());
    [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > 1e-6)
}

fn material(ModelMaterial { name, material, .. }: &ModelMaterial) -> Value {
    let strength = material.emissive.max_element().max(1.0);
    let mut value = json!({
        "name": name,
        "pbrMetallicRoughness": {
            "baseColorFactor": material.base_color.extend(1.0),
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        },
        "emissiveFactor": material.emissive / strength,
        "doubleSided": material.double_sided,
    });
    if strength > 1.0 {
        value["extensions"] = json!({ EMISSIVE_STRENGTH: { "emissiveStrength": strength } });
    }
    value
}

fn glb(mut json: Vec<u8>, data: &[u8]) -> Result<Vec<u8>> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let too_large =
        |_| Error::LimitExceeded("the fallback is past the 4 GiB of a GLB file; keep fewer triangles".into());
    let total = u32::try_from(28 + json.len() + data.len()).map_err(too_large)?.to_le_bytes();
    let [json_length, data_length] = [json.len(), data.len()].map(|length| (length as u32).to_le_bytes());
    Ok([&b"glTF"[..], &2u32.to_le_bytes(), &total, &json_length, b"JSON", &json, &data_length, b"BIN\0", data].concat())
}

/// The accessors of one simplified mesh.
struct Shape {
    /// What its positions are measured from.
    origin: DVec3,
    attributes: Value,
    indices: ByPrimitive<usize>,
}

#[derive(Clone, Copy)]
struct Vertex {
    position: IVec3,
    /// Zero where triangles have their own.
    normal: Vec3,
    color: [u8; 4],
    uvs: [Option<Vec2>; 2],
}

#[derive(Default)]
struct GltfFile {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl GltfFile {
    fn add_shape(&mut self, mesh: &BakedMesh, percent: f64, applied: DMat3) -> Result<Shape> {
        let (vertices, mut triangles) = welded_cut(mesh, percent)?;
        // Floats hold a position well enough unless it is far from the origin, as in a survey.
        let bounds = mesh.bounds();
        let origin =
            if bounds.center().length() > 16.0 * bounds.size().length() { bounds.center() } else { DVec3::ZERO };
        let place = |vertex: &Vertex| (applied * (mesh.position(vertex.position) - origin)).as_vec3();
        let positions: Vec<Vec3> = vertices.iter().map(place).collect();
        let accessor = self.add(&positions, FLOAT, "VEC3", VERTEX_BUFFER);
        self.accessors[accessor]["min"] = json!(positions.iter().copied().fold(Vec3::MAX, Vec3::min));
        self.accessors[accessor]["max"] = json!(positions.iter().copied().fold(Vec3::MIN, Vec3::max));
        let mut attributes = json!({ "POSITION": accessor });

        let turn = applied.inverse().transpose().as_mat3();
        if let Some(normals) =
            vertices.iter().map(|vertex| (turn * vertex.normal).try_normalize()).collect::<Option<Vec<_>>>()
        {
            attributes["NORMAL"] = self.add(&normals, FLOAT, "VEC3", VERTEX_BUFFER).into();
        }
        if vertices.iter().any(|vertex| vertex.color != [255; 4]) {
            let linear = |vertex: &Vertex| {
                let [red, green, blue, alpha] = vertex.color.map(|byte| f64::from(byte) / 255.0);
                [linear_from_srgb(red), linear_from_srgb(green), linear_from_srgb(blue), alpha].map(|it| it as f32)
            };
            attributes["COLOR_0"] =
                self.add(&Vec::from_iter(vertices.iter().map(linear)), FLOAT, "VEC4", VERTEX_BUFFER).into();
        }
        let uv_sets = [0, 1].map(|set| vertices.iter().map(|vertex| vertex.uvs[set]).collect::<Option<Vec<_>>>());
        for (set, uvs) in uv_sets.iter().flatten().enumerate() {
            attributes[format!("TEXCOORD_{set}")] = self.add(uvs, FLOAT, "VEC2", VERTEX_BUFFER).into();
        }
        if applied.determinant() < 0.0 {
            triangles.values_mut().for_each(|indices| indices.reverse());
        }
        let indices = triangles
            .iter()
            .map(|(&primitive, list)| (primitive, self.add(list, UNSIGNED_INT, "SCALAR", INDEX_BUFFER)));
        Ok(Shape { origin, attributes, indices: indices.collect() })
    }

    /// Returns the accessor's index.
    fn add<T: Pod>(&mut self, values: &[T], component_type: u32, kind: &str, target: u32) -> usize {
        let index = self.views.len();
        self.views.push(
            json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(values), "target": target }),
        );
        self.accessors
            .push(json!({ "bufferView": index, "componentType": component_type, "count": values.len(), "type": kind }));
        self.bytes.extend_from_slice(bytemuck::cast_slice(values));
        index
    }
}

/// The vertices of a cut, shared between its clusters, and its indices.
fn welded_cut(mesh: &BakedMesh, percent: f64) -> Result<(Vec<Vertex>, ByPrimitive<Vec<u32>>)> {
    let (mut vertices, mut known, mut triangles) = (Vec::new(), HashMap::new(), ByPrimitive::<Vec<u32>>::new());
    mesh.visit_cut(&mesh.cut_keeping(percent)?, |codes| {
        let cluster = ClusterGeometry::from(codes);
        let mut weld = |index: usize| {
            let vertex = Vertex {
                position: cluster.positions[index],
                normal: cluster.normals.get(index).copied().unwrap_or_default(),
                color: cluster.colors.get(index).copied().unwrap_or([255; 4]),
                uvs: cluster.uvs.each_ref().map(|set| set.get(index).copied()),
            };
            let uv_bits = vertex.uvs.map(|uv| uv.map(|uv| uv.to_array().map(f32::to_bits)));
            *known.entry((vertex.position, codes.normals.get(index).copied(), vertex.color, uv_bits)).or_insert_with(
                || {
                    vertices.push(vertex);
                    vertices.len() as u32 - 1
                },
            )
        };
        let welded: Vec<u32> = (0..cluster.positions.len()).map(&mut weld).collect();
        for (corners, &slot) in cluster.triangles.iter().zip(&cluster.material_slots) {
            let (mode, corners) = match cluster.topology {
                Topology::Triangles => (TRIANGLES, &corners[..]),
                Topology::Marks if corners[0] == corners[1] => (POINTS, &corners[..1]),
                Topology::Marks => (LINES, &corners[..2]),
            };
            triangles.entry((slot, mode)).or_default().extend(corners.iter().map(|&at| welded[usize::from(at)]));
        }
    })?;
    Ok((vertices, triangles))
}
