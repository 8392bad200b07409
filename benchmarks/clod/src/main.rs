//! Times meshoptimizer's `clusterlod.h` on a PLY file. It has one thread, so that is its CPU time too.

#[allow(dead_code)]
#[path = "../../bevy/src/ply.rs"]
mod ply;

use std::error::Error;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: clod-peer FILE.ply")?;
    let soup = ply::parse(&std::fs::read(path)?)?;
    let positions = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&soup.positions), 12, 0)?;
    let (start, mut groups) = (Instant::now(), 0);
    meshopt::clod_build(
        meshopt::clod_default_config(128),
        &meshopt::ClodMesh::new(&soup.indices, &positions),
        |_, _| {
            groups += 1;
            groups - 1
        },
    );
    println!("cpu_s={:.2} groups={groups}", start.elapsed().as_secs_f64());
    Ok(())
}
