//! Bakes a PLY file into a meshlet mesh, and reports the bake's cost and the asset's size.
use crate::{arguments::Args, die, ply};
use bevy::{
    asset::{
        RenderAssetUsages,
        saver::{AssetSaver, SavedAsset},
    },
    mesh::{Indices, PrimitiveTopology},
    pbr::experimental::meshlet::*,
    prelude::*,
    tasks::{AsyncComputeTaskPool, TaskPoolBuilder, block_on},
};
use std::{io::Read, time::Instant};

/// CPU seconds (user + system) and peak resident MiB of this process so far.
fn usage() -> (f64, f64) {
    // SAFETY: rusage is plain data, and getrusage only writes to it.
    let r = unsafe {
        let mut r: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut r);
        r
    };
    let secs = |t: libc::timeval| t.tv_sec as f64 + t.tv_usec as f64 * 1e-6;
    (secs(r.ru_utime) + secs(r.ru_stime), r.ru_maxrss as f64 / 1024.0)
}

pub fn bake(a: &Args) -> MeshletMesh {
    let mut soup = std::fs::read(&a.mesh)
        .map_err(|e| e.to_string())
        .and_then(|b| ply::parse(&b))
        .unwrap_or_else(|e| die(format!("{}: {e}", a.mesh.display())));
    soup.normalize();
    for _ in 0..a.subdivide {
        soup.subdivide();
    }
    let (vertices, triangles) = (soup.positions.len(), soup.indices.len() / 3);
    // Area-weighted. Not Mesh::compute_smooth_normals, which has an absolute epsilon on edge lengths.
    let mut normals = vec![Vec3::ZERO; vertices];
    for t in soup.indices.as_chunks::<3>().0 {
        let [p, q, r] = t.map(|i| Vec3::from(soup.positions[i as usize]));
        let n = (q - p).cross(r - p);
        t.iter().for_each(|&i| normals[i as usize] += n);
    }
    let normals: Vec<[f32; 3]> = normals.iter().map(|n| n.normalize_or(Vec3::Y).into()).collect();
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, soup.positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, vec![[0.0f32; 2]; vertices])
        .with_inserted_indices(Indices::U32(soup.indices));
    println!("source triangles={triangles} vertices={vertices} subdivide={}", a.subdivide);

    // from_mesh runs on this pool; an App would give it only a quarter of the cores, 4 at most.
    AsyncComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(a.threads).build());
    let (start, cpu0) = (Instant::now(), usage().0);
    let baked = MeshletMesh::from_mesh(&mesh, a.quant).unwrap_or_else(|e| die(e));
    let (wall, (cpu, rss)) = (start.elapsed().as_secs_f64(), usage());
    println!(
        "bake wall_s={wall:.2} cpu_s={:.2} peak_rss_mib={rss:.0} threads={} quant={}",
        cpu - cpu0,
        a.threads,
        a.quant
    );

    let mut file = Vec::<u8>::new();
    block_on(MeshletMeshSaver.save(&mut file, SavedAsset::from_asset(&baked), &(), "x.meshlet_mesh".into()))
        .unwrap_or_else(|e| die(e));
    describe_asset(&file);
    if let Some(path) = &a.save {
        std::fs::write(path, &file).unwrap_or_else(|e| die(format!("{}: {e}", path.display())));
    }
    baked
}

/// MeshletMesh's fields are private, so its in-memory size is read from the serialized form
/// (version 3): a 44-byte header, then an LZ4 frame of seven length-prefixed arrays, verbatim.
pub fn describe_asset(file: &[u8]) {
    const _: () = assert!(MESHLET_MESH_ASSET_VERSION == 3);
    let mut raw = Vec::new();
    lz4_flex::frame::FrameDecoder::new(file.get(44..).unwrap_or_default())
        .read_to_end(&mut raw)
        .unwrap_or_else(|e| die(format!("bad meshlet asset: {e}")));
    let (mut rest, mut total, mut parts, mut meshlets, mut triangles) = (&raw[..], 0, String::new(), 0, 0);
    for (name, stride) in
        [("positions", 4), ("normals", 4), ("uvs", 8), ("indices", 1), ("bvh", 400), ("meshlets", 32), ("cull", 48)]
    {
        let (data, tail) = rest
            .split_first_chunk()
            .and_then(|(n, r)| r.split_at_checked((u64::from_le_bytes(*n) as usize).checked_mul(stride)?))
            .unwrap_or_else(|| die("bad meshlet asset"));
        if name == "meshlets" {
            meshlets = data.len() / stride;
            triangles = data.chunks(stride).map(|m| m[13] as usize).sum();
        }
        total += data.len();
        parts += &format!(" {name}={}", data.len());
        rest = tail;
    }
    assert!(rest.is_empty(), "unexpected meshlet asset layout");
    println!(
        "asset serialized_bytes={} memory_bytes={total} meshlets_all_lods={meshlets} triangles_all_lods={triangles}",
        file.len()
    );
    println!("asset_bytes{parts}");
}
