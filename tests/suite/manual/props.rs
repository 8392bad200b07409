//! Small stand-ins for the files that the examples name.

use std::path::Path;

use grainwork::glam::UVec2;
use serde_json::json;

use crate::command::workshop::{Run, Workshop};
use crate::import::fbx_builder::{Fbx, decimals, layer};
use crate::import::gltf_animation::figure;
use crate::support::heightmaps::png16;
use crate::support::textures::png;

/// Of a level square that faces up.
const CORNERS: &str = "-10 0 10\n10 0 10\n10 0 -10\n-10 0 -10\n";

/// What the examples take for granted.
pub const STOCK: &str = r#"
[models]
fox = "fox.glb"
car = "prop.obj"
post = "prop.obj"
hills = "prop.obj"
birch = "prop.obj"
room = "prop.obj"
pillar = "prop.obj"
road = "prop.obj"
rock = "prop.obj"

[materials]
gold = {}
glass = {}
asphalt = {}
puddle = {}
stone = { folder = "Rock022" }

[runtime_textures]
ground = { content = "surface", size = 100 }
wet = { content = "mask", size = 100 }

[[instances]]
model = "rock"
"#;

/// Writes a file of the kind that `name` ends with. A name without an ending gets a texture set.
pub fn furnish(workshop: &Workshop, name: &str) {
    let path = workshop.path(name);
    match Path::new(name).extension().map_or("", |ending| ending.to_str().unwrap()) {
        "" => furnish_texture_set(workshop, name),
        "obj" => {
            workshop.write(name, obj());
            std::fs::write(path.with_file_name("paints.mtl"), "newmtl Body paint\nnewmtl b\nnewmtl c\n").unwrap();
        }
        "ply" => {
            let header = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n\
                property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
            workshop.write(name, format!("{header}{CORNERS}4 0 1 2 3\n"));
        }
        "fbx" => workshop.write(name, fbx()),
        "glb" => workshop.write(name, figure().with("/animations/0/name", json!("Run")).glb()),
        "grain" => {
            furnish(workshop, "prop.obj");
            workshop.run(&format!("bake prop.obj -o {name}")).succeeded();
        }
        "png" if name == "hills.png" => workshop.write(name, png16([17, 17], |x, y| (30_000 + 100 * x + y) as u16)),
        "png" => workshop.write(name, png(UVec2::splat(8), |_| [128, 128, 255])),
        "exr" => exr::prelude::write_rgb_file(path, 8, 4, |x, _| (x as f32, 1.0f32, 0.5f32)).unwrap(),
        "hdr" => workshop.write(name, [&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"[..], &[128; 32]].concat()),
        "glsl" => workshop.write(name, &super::blocks("glsl")[0]),
        "paint" => workshop.write(name, &super::blocks("paint")[0]),
        "toml" if name == "field.toml" => {
            furnish(workshop, "cube.obj");
            let script = super::root().join("benchmarks/field");
            workshop
                .write(name, Run::of(&mut workshop.program(script.to_str().unwrap(), "cube.obj")).succeeded().stdout);
        }
        "toml" if name.ends_with("flight.toml") => {
            let key = |time: f32| format!("[[keys]]\ntime = {time}\neye = [{time}, 2, 5]\ntarget = [0, 0, 0]\n");
            workshop.write(name, key(0.0) + &key(0.05));
        }
        "toml" => {
            furnish(workshop, "prop.obj");
            let model = workshop.path("prop.obj");
            workshop.write(name, format!("[[instances]]\nmodel = '{name}'\n[models]\n'{name}' = {model:?}"));
        }
        other => panic!("there is no stand-in for a .{other}"),
    }
}

fn furnish_texture_set(workshop: &Workshop, folder: &str) {
    for (map, texel) in [("Color", [90, 140, 60]), ("NormalGL", [128, 128, 255]), ("Displacement", [100; 3])] {
        workshop.write(&format!("{folder}/set_{map}.png"), png(UVec2::splat(8), |_| texel));
    }
    if folder.contains("_3d") {
        workshop.write(&format!("{folder}/set_LOD0.fbx"), fbx());
    }
}

/// With UVs, and three material slots.
fn obj() -> String {
    let corners = String::from_iter(CORNERS.lines().map(|corner| format!("v {corner}\n")));
    format!(
        "mtllib paints.mtl\n{corners}v 0 0 10\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvt 0.5 0\n\
         usemtl Body paint\nf 5/5 2/2 3/3\nusemtl b\nf 5/5 3/3 4/4\nusemtl c\nf 5/5 4/4 1/1\n"
    )
}

fn fbx() -> Vec<u8> {
    let mut fbx = Fbx::new();
    let corners = Vec::from_iter(CORNERS.split_whitespace().map(|number| number.parse().unwrap()));
    let uvs = layer("LayerElementUV", 0, "ByVertice", vec![decimals("UV", &[0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0])]);
    let quad = fbx.geometry(&corners, &[0, 1, 2, !3], vec![uvs]);
    fbx.node("quad", 0, &[quad], &[]);
    fbx.binary()
}
