//! Packs and model files that the tests make for themselves, and a source that misbehaves on request.

use std::fmt::Write;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use grainwork::glam::DAffine3;
use grainwork::{
    BakedMesh, BakedTexture, Mesh, Model, ModelInstance, ModelMaterial, ModelMesh, ModelTexture, Pack, PackSource,
};

/// The bytes of a pack with one instance of `mesh`.
pub fn pack_bytes(mesh: &BakedMesh) -> Vec<u8> {
    textured_pack_bytes(mesh, None)
}

pub fn textured_pack_bytes(mesh: &BakedMesh, texture: Option<BakedTexture>) -> Vec<u8> {
    let mut model = Model::default();
    model.textures.extend(texture.map(|texture| ModelTexture::new("map", texture)));
    model.meshes.push(ModelMesh::new(mesh.clone(), vec![0]));
    model.materials.push(ModelMaterial::default());
    model.instances.push(ModelInstance::new(0, DAffine3::IDENTITY));
    bytes_of(&Pack::of_model(model).unwrap())
}

pub fn bytes_of(pack: &Pack) -> Vec<u8> {
    let mut bytes = Vec::new();
    pack.write(&mut bytes, "memory").unwrap();
    bytes
}

pub fn obj_text(mesh: &Mesh) -> String {
    let mut text = String::new();
    mesh.positions.iter().for_each(|point| writeln!(text, "v {} {} {}", point.x, point.y, point.z).unwrap());
    mesh.triangles.iter().for_each(|[a, b, c]| writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap());
    text
}

#[derive(Default)]
pub struct Disk {
    pub bytes: Mutex<Vec<u8>>,
    /// Makes each read take up to 16 ms, so that they end out of order.
    pub is_slow: AtomicBool,
    /// Makes each read fail.
    pub is_broken: AtomicBool,
    pub reads: AtomicU64,
    /// Those that were not made by one of the renderer's workers.
    pub reads_by_host: AtomicU64,
}

struct Handle(Arc<Disk>);

impl Disk {
    /// The one mesh of a pack, read from a disk of its own.
    pub fn with_pack(bytes: &[u8]) -> (Arc<Self>, BakedMesh) {
        let (disk, mut model) = Self::with_model(bytes);
        (disk, model.meshes.remove(0).mesh)
    }

    pub fn with_model(bytes: &[u8]) -> (Arc<Self>, Model<BakedMesh, BakedTexture>) {
        let disk = Arc::new(Self { bytes: bytes.to_vec().into(), ..Self::default() });
        let model = Pack::read("test.grain", Handle(disk.clone())).unwrap().model;
        (disk, model)
    }
}

impl PackSource for Handle {
    fn length(&self) -> io::Result<u64> {
        self.0.bytes.lock().unwrap().length()
    }

    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let number = self.0.reads.fetch_add(1, Relaxed);
        let is_worker = std::thread::current().name().is_some_and(|name| name.starts_with("stream "));
        self.0.reads_by_host.fetch_add((!is_worker).into(), Relaxed);
        if self.0.is_broken.load(Relaxed) {
            return Err(io::Error::other("the disk is broken"));
        }
        if self.0.is_slow.load(Relaxed) {
            std::thread::sleep(Duration::from_micros((number + offset).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 50));
        }
        self.0.bytes.lock().unwrap().read_into(offset, buffer)
    }
}
