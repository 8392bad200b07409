//! The parts of glTF's JSON that Grainwork reads. Numbers are f64, so far-away nodes keep their precision.
//!
//! Nothing here is validated. An index is checked where it is used, through [`Whole::pick`].

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::error::Category;

use super::animations::Animation;
use super::appearance::{Image, Material, Sampler, Texture};
use super::lights;
use crate::import::fault::{Checked, Fault, Parsed};

/// An index, a count or an offset. glTF allows `3.0` for `3`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(value: f64) -> Checked<Self> {
        let is_whole = value >= 0.0 && value.fract() == 0.0;
        if is_whole { Ok(Self(value as usize)) } else { Err(format!("{value} is not a whole number from 0")) }
    }
}

impl Whole {
    /// The entry at this index of the list that glTF calls `name`.
    pub fn pick<'a, T>(self, list: &'a [T], name: &str) -> Checked<&'a T> {
        list.get(self.0).ok_or_else(|| format!("the index {} is out of range: '{name}' has {}", self.0, list.len()))
    }
}

/// Accessors by attribute name.
pub(super) type Attributes = BTreeMap<String, Whole>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub asset: Asset,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub scene: Option<Whole>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub cameras: Vec<Camera>,
    pub skins: Vec<Skin>,
    pub animations: Vec<Animation>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Buffer>,
    pub textures: Vec<Texture>,
    pub samplers: Vec<Sampler>,
    pub images: Vec<Image>,
    pub extensions: DocumentExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct DocumentExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub lights: lights::Definitions,
}

impl Document {
    pub fn parse(json: &str) -> Parsed<Self> {
        #[derive(Deserialize)]
        struct AnyVersion {
            asset: Asset,
        }
        let document: Self = serde_json::from_str(json).or_else(|error| {
            // Another version has another shape, and is the better thing to report.
            if let Ok(AnyVersion { asset }) = serde_json::from_str(json) {
                asset.check()?;
            }
            let (line, column) = (error.line(), error.column());
            let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
            let cause = match error.classify() {
                Category::Eof => format!("the JSON is cut off: {cause}"),
                Category::Syntax => format!("this is not valid JSON: {cause}"),
                _ => cause,
            };
            Err(Fault::new(format_args!("line {line}, column {column}"), cause))
        })?;
        document.asset.check()?;
        Ok(document)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Asset {
    version: String,
}

impl Asset {
    fn check(&self) -> Parsed<()> {
        match self.version.split('.').next() {
            Some("2") => Ok(()),
            Some("") => Err(Fault::new("asset", "no version is given, so this is not glTF")),
            _ => Err(Fault::new("asset", format!("this is glTF {}, and only glTF 2 is read", self.version))),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub name: Option<String>,
    pub children: Vec<Whole>,
    pub mesh: Option<Whole>,
    pub camera: Option<Whole>,
    pub skin: Option<Whole>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub weights: Option<Vec<f64>>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_lights_punctual")]
    pub light: Option<lights::Reference>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub material: Option<Whole>,
    pub mode: Option<Whole>,
    pub targets: Vec<Attributes>,
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub buffer_view: Whole,
    /// These are no accessors, but the attributes' numbers in the Draco data.
    pub attributes: BTreeMap<String, Whole>,
}

#[derive(Deserialize)]
pub(super) struct Camera {
    pub perspective: Option<Perspective>,
    pub orthographic: Option<Orthographic>,
}

#[derive(Deserialize)]
pub(super) struct Perspective {
    pub yfov: f64,
    pub znear: f64,
}

#[derive(Deserialize)]
pub(super) struct Orthographic {
    pub xmag: f64,
    pub znear: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparseData,
    pub values: SparseData,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseData {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// Only the indices have one.
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
    #[serde(default)]
    pub extensions: BufferViewExtensions,
}

impl BufferView {
    pub fn meshopt(&self) -> Option<&Meshopt> {
        self.extensions.ratified_meshopt.as_ref().or(self.extensions.meshopt.as_ref())
    }
}

#[derive(Default, Deserialize)]
pub(super) struct BufferViewExtensions {
    #[serde(rename = "EXT_meshopt_compression")]
    meshopt: Option<Meshopt>,
    #[serde(rename = "KHR_meshopt_compression")]
    ratified_meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Whole,
}
