//! Inputs past the limits are refused in little memory and time, and a node may lie at any depth.

use std::process::Command;

use super::workshop::{Run, Workshop};

const TRIANGLE: &str = r#""asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]"#;

/// With 1 GiB of data and 20 seconds of CPU. Past those, the system ends it without an exit status of 1.
fn capped(workshop: &Workshop, arguments: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -d 1048576 && ulimit -t 20 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_grainwork")]);
    Run::of(shell.args(arguments.split(' ')).current_dir(workshop.path("")).env("RAYON_NUM_THREADS", "2"))
}

fn gltf(nodes: &str, accessor: &str) -> String {
    format!(
        r#"{{{TRIANGLE}, "nodes": [{nodes} {{"mesh": 0}}], "accessors": [{{"componentType": 5126, "type": "VEC3", {accessor}}}]}}"#
    )
}

/// A PNG that says that it has so many pixels a side.
fn boastful_png(side: u32) -> Vec<u8> {
    let mut bytes = crate::support::textures::png([1, 1].into(), |_| [0; 3]);
    bytes[16..24].copy_from_slice(&[side.to_be_bytes(); 2].concat());
    let checksum = crc32fast::hash(&bytes[12..29]);
    bytes[29..33].copy_from_slice(&checksum.to_be_bytes());
    bytes
}

#[test]
fn what_is_past_a_limit_is_refused_under_a_cap() {
    let workshop = Workshop::new();
    let place = |kind: &str, name: &str, count: &str| {
        format!("{kind} = '{name}'\nrepeat = {{ count = [{count}, 1], spacing = 1 }}\n")
    };
    workshop
        .write("many.toml", format!("models.box = 'box.obj'\n[[instances]]\n{}", place("model", "box", "4097, 4097")));
    let groups = (0..14)
        .map(|depth| format!("[[groups.g{depth}.instances]]\n{}", place("group", &format!("g{}", depth + 1), "10, 1")));
    let ends = "models.box = 'box.obj'\n[[instances]]\ngroup = 'g0'\n[[groups.g14.instances]]\nmodel = 'box'\n";
    workshop.write("groups.toml", ends.to_owned() + &String::from_iter(groups));
    for depth in 0..260 {
        workshop.write(&format!("include{depth}.toml"), format!("include = 'include{}.toml'", depth + 1));
        workshop.write(
            &format!("nest{depth}.toml"),
            format!("models.m = 'nest{}.toml'\n[[instances]]\nmodel = 'm'", depth + 1),
        );
    }
    workshop.write("brackets.toml", "a = ".to_owned() + &"[".repeat(100_000));
    workshop.write("faces.ply", "ply\nformat ascii 1.0\nelement vertex 0\nelement face 5000000000\nend_header\n");
    workshop.write("faces.stl", [&[0; 80][..], &4_000_000_000u32.to_le_bytes(), &[0; 50]].concat());
    workshop.write("zeros.gltf", gltf("", r#""count": 3999999999"#));
    let (chain, stored) = (
        |copies: usize, length: usize| {
            String::from_iter((1..=length).map(|child| format!(r#"{{"children": {:?}}},"#, vec![child; copies])))
        },
        r#""count": 3, "bufferView": 0"#,
    );
    workshop.write("diamonds.gltf", gltf(&chain(2, 60), stored));
    for side in [200_000, 300_000] {
        workshop.write(&format!("{side}.png"), boastful_png(side));
        let material = format!("materials.m = {{ base_color_map = '{side}.png', triplanar = true }}");
        workshop.write(
            &format!("{side}.toml"),
            format!("models.box = 'box.obj'\n{material}\n[[instances]]\nmodel = 'box'\nmaterial = 'm'"),
        );
    }
    for (input, cause) in [
        ("many.toml", "the limit is 16777216"),
        ("groups.toml", "the limit is 16777216"),
        ("include0.toml", "256 files"),
        ("nest0.toml", "16 deep"),
        ("brackets.toml", "depth"),
        ("faces.ply", "4294967295"),
        ("faces.stl", "4000000000 facets"),
        ("zeros.gltf", "3999999999 elements"),
        ("diamonds.gltf", "reached twice"),
        ("300000.toml", "262144 a side"),
        ("200000.toml", "cannot hold"),
    ] {
        capped(&workshop, &format!("bake {input} -o out.grain --no-cache --strict --threads 2")).failed(1, &[cause]);
    }
    capped(&workshop, "render box.obj -o out.png --size 70000x70000").failed(2, &["65536"]);

    workshop.write("deep.gltf", gltf(&chain(1, 50_000), stored));
    assert!(capped(&workshop, "info deep.gltf --json").succeeded().stdout.contains(r#""triangles": 1,"#));
}
