//! Wrong usage, bad files and missing equipment end in a message and an exit status, never in a panic.

use super::workshop::{CHECKED, Run, SQUARE, Workshop};

#[test]
fn wrong_usage_exits_with_2() {
    let workshop = Workshop::new();
    for (options, word) in [
        ("--size 0x10", "pixels"),
        ("--size 99999x10", "65536"),
        ("--aa msaa", "taa"),
        ("--quality best", "medium"),
        ("--sun-size 0", "sun's size"),
        ("--shadow-texel 0", "shadow texel"),
        ("--shadow-pool 0", "above zero"),
        ("--haze -1", "haze"),
        ("--haze nan", "haze"),
        ("--samples 0", "samples"),
        ("--render-scale 2", "render scale"),
        ("--tile 8", "tile side"),
        ("--point-size 0", "point size"),
        ("--line-width 17", "line width"),
        ("--size 100", "1920x1080"),
        ("--eye 1,2", "three"),
        ("--eye nan,0,0", "finite"),
        ("--eye 1,1,1 --target 1,1,1", "differ"),
        ("--fov 180", "degrees"),
        ("--fov 40 --ortho 2", "--ortho"),
        ("--ortho -1", "width"),
        ("--near -1", "near"),
        ("--near 0", "near"),
        ("--error -1", "error"),
        ("--sun 0,0,0", "sun"),
        ("--grid 0", "--grid"),
        ("--show clusterz", "clusters"),
        ("--raster fast", "indirect"),
        ("--crossover 4", "16,inf"),
        ("--detail 1", "demos"),
    ] {
        workshop.run(&format!("render box.obj -o out.png {options}")).failed(2, &[word]);
    }
    workshop.run("render box.obj -o out.jpg").failed(2, &["out.jpg", ".png or .exr"]);
    workshop.run("bench box.obj --frames 0").failed(2, &["--frames"]);
    workshop.run("bench box.obj --suite --grid 3").failed(2, &["--suite"]);
    workshop.run("bench box.obj --suite --moving-sun").failed(2, &["--suite"]);
    workshop.run("bench box.obj --walking --moving").failed(2, &["--walking"]);
    workshop.run("bench box.obj --walking --flight").failed(2, &["--walking"]);
    for command in ["bench", "view"] {
        workshop.run(&format!("{command} box.obj --size 16385x10")).failed(2, &["16384", "render"]);
    }
    workshop.run("demo castle").failed(2, &["statues"]);
    workshop.run("info demo:castle").failed(2, &["statues"]);
    workshop.run("").failed(2, &["Usage"]);
}

#[test]
fn a_bad_file_is_named_and_an_older_picture_stays() {
    let workshop = Workshop::new();
    workshop.write("out.png", "older");
    workshop.write("empty.ply", "");
    workshop.write("index.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n");
    workshop.write("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n");
    workshop.write("cut.stl", [&[0; 80][..], &4_000_000_000_u32.to_le_bytes(), &[1; 70]].concat());
    workshop.write("notes.txt", "no model");
    for (name, word) in [
        ("absent.obj", ""),
        ("empty.ply", "empty"),
        ("index.obj", "line 4"),
        ("line.obj", "nothing to draw"),
        ("cut.stl", ""),
        ("notes.txt", ""),
    ] {
        workshop.run(&format!("render {name} -o out.png {CHECKED}")).failed(1, &[name, word]);
        assert_eq!(workshop.read("out.png"), "older");
    }
    workshop.run("info index.obj --json").failed(1, &["index.obj", "line 4"]);
    workshop.run("render box.obj -o out.png --camera 0").failed(1, &["box.obj", "no camera 0"]);
}

#[test]
fn outputs_and_limits_are_checked_before_the_input_is_read() {
    let workshop = Workshop::new();
    std::fs::create_dir(workshop.path("folder.png")).unwrap();
    workshop.run("render absent.obj -o nowhere/out.png").failed(1, &["out.png", "folder does not exist"]);
    workshop.run("render absent.obj -o folder.png").failed(1, &["folder.png", "is a folder"]);
    workshop.run("bench absent.obj --stats nowhere/stats.json").failed(1, &["stats.json"]);
    workshop.run("render absent.obj -o out.png --grid 4294967295").failed(1, &["--grid 4096 at most"]);
    workshop.run("render demo:statues --detail 0.001 -o out.png --grid 100").failed(1, &["--grid 100", "limit"]);
}

#[test]
fn a_grid_with_too_many_lights_and_a_scene_too_large_for_a_frame_are_refused() {
    let workshop = Workshop::new();
    let scene = "[models]\na = 'box.obj'\n[[instances]]\nmodel = 'a'\n[render]\nsize = [20000, 10]\n\
        [lights.moon]\nkind = 'directional'\n[lights.bulbs]\nrepeat = { count = [32, 1, 32], spacing = 1 }";
    workshop.write("lit.toml", scene);
    assert_eq!(workshop.run("info lit.toml --json").json()["lights"], 1025);
    workshop.run("render lit.toml -o out.png --grid 2").failed(1, &["lit.toml", "4096 lights", "--grid 1 at most"]);
    workshop.run("bench lit.toml").failed(1, &["lit.toml", "16384"]);
    let bench = "bench lit.toml --grid 2 --no-lights --size 16x16 --frames 2 --walking --moving-sun --json";
    let figures = workshop.run(&format!("{bench} {CHECKED}")).json();
    assert_eq!(figures["geometry"]["instances"], 4);
    for key in ["/gpu_ms/shadows", "/gpu_ms/effects", "/shadows/drawn_pages", "/geometry/dropped_fragments"] {
        assert!(figures.pointer(key).is_some_and(|figure| figure.is_number()), "{key}");
    }
}

#[test]
fn what_cannot_be_drawn_is_a_warning_in_plain_text() {
    let workshop = Workshop::new();
    workshop.write("flawed.obj", format!("mtllib \x1b[31mred.mtl\n{SQUARE}f 1 1 2\n"));
    let run = workshop.run(&format!("bench flawed.obj --size 16x16 --frames 1 --json {CHECKED}"));
    assert!(run.stderr.contains("red.mtl") && run.stderr.contains("dropped 1 triangle"), "{}", run.stderr);
    assert!(!run.stderr.contains('\x1b'));
    assert_eq!(run.json()["geometry"]["source_triangles"], 2);
}

#[test]
fn missing_equipment_is_explained() {
    let workshop = Workshop::new();
    for arguments in ["render box.obj -o out.png", "devices"] {
        Run::of(workshop.command(arguments).env("VK_DRIVER_FILES", workshop.path("none")))
            .failed(1, &["Vulkan", "driver"]);
    }
    workshop.run("render box.obj -o out.png --device abacus").failed(1, &["abacus"]);
    workshop.run("render box.obj -o out.png --device 99").failed(1, &["99"]);
    workshop.run("view box.obj").failed(1, &["no display", "render"]);
    assert!(!workshop.path("out.png").exists());
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let workshop = Workshop::new();
    for arguments in ["info box.obj", "demo --list", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Run::of(workshop.command(arguments).stdout(writer)).succeeded().stderr, "");
    }
}

#[test]
fn no_output_replaces_an_input() {
    let workshop = Workshop::new();
    for name in ["wood.png", "sky.exr"] {
        workshop.run(&format!("render box.obj -o {name} --size 34x17 --show normal --raster tiled")).succeeded();
    }
    workshop.run("bake box.obj -o box.grain").succeeded();
    workshop.write("wood.mtl", "newmtl wood\nmap_Kd wood.png");
    workshop.write("wood.obj", "mtllib wood.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1");
    let scene = "models = { a = 'wood.obj', b = 'box.grain' }\ninstances = [{ model = 'a' }, { model = 'b' }]\n";
    workshop.write("scene.toml", format!("{scene}sky.panorama = 'sky.exr'"));
    let contents =
        || ["wood.png", "sky.exr", "box.grain", "scene.toml"].map(|name| std::fs::read(workshop.path(name)).unwrap());
    let before = contents();
    for (arguments, cause) in [
        ("render wood.obj -o ./wood.png", "wood.png: the picture would replace an input"),
        ("render scene.toml -o wood.png", "would replace"),
        ("render scene.toml -o sky.exr", "would replace"),
        ("render box.obj --sky sky.exr -o sky.exr", "would replace"),
        ("bake scene.toml -o box.grain", "box.grain: the pack would replace an input"),
        ("bench scene.toml --stats scene.toml", "scene.toml: its name must end in .json"),
        ("render box.grain -o a.png --stats box.grain", "must end in .json"),
    ] {
        workshop.run(arguments).failed(2, &[cause]);
    }
    assert!(contents() == before);
    workshop.run("bake box.grain -o box.grain").succeeded();
}

#[test]
fn the_status_says_whether_the_options_or_the_input_are_at_fault() {
    let workshop = Workshop::new();
    let scene = "models.a = 'box.obj'\n[[instances]]\nmodel = 'a'\n";
    workshop.write("vast.toml", format!("{scene}scale = 1.4e9"));
    workshop.write("wide.toml", format!("{scene}[render]\nsize = [65536, 65536]"));
    for (arguments, status, words) in [
        ("render vast.toml -o a.png --raster tiled", 1, ["vast.toml", "to be framed"]),
        ("render box.obj -o a.png --eye 2e10,0,0", 2, ["the camera", "within 1e10"]),
        ("bake wide.toml -o a.grain", 1, ["wide.toml", "at most 1073741824 pixels"]),
        ("render box.obj -o a.png --size 65536x65536", 2, ["error", "at most 1073741824 pixels"]),
        ("bench box.obj --frames 2 --announce", 2, ["--frames", "--announce"]),
        ("bench box.obj --moving --rate 30", 2, ["--moving", "--rate"]),
        ("bench box.obj --camera 0 --distinct 2", 2, ["--camera", "--distinct"]),
    ] {
        workshop.run(arguments).failed(status, &words);
    }
}
