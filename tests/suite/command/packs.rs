//! `bake`, and packs as the input of the other commands.

use std::fs;
use std::process::Stdio;

use super::workshop::{CHECKED, Run, Workshop};
use crate::support::packs::obj_text;
use crate::support::shapes::sphere;

/// With `ball.obj`, of 90,000 triangles.
fn workshop() -> Workshop {
    let workshop = Workshop::new();
    workshop.write("ball.obj", obj_text(&sphere(150, 0.08)));
    workshop
}

#[test]
fn a_pack_is_drawn_and_described_like_its_source() {
    let workshop = workshop();
    let mut without_gpu =
        workshop.command("bake ball.obj -o ball.grain --threads 2 --memory 1GiB --fallback low.glb --fallback-keep 5");
    assert_eq!(Run::of(without_gpu.env("VK_DRIVER_FILES", "none")).succeeded().stdout, "");
    let [model, pack, low] = ["ball.obj", "ball.grain --verify", "low.glb"]
        .map(|input| workshop.run(&format!("info {input} --json")).json());
    assert!(
        ["triangles", "instances", "bounds"].iter().all(|&key| model[key] == pack[key])
            && model.get("geometry").is_none()
    );
    let (geometry, file_bytes) = (&pack["geometry"], fs::metadata(workshop.path("ball.grain")).unwrap().len());
    let [clusters, levels, disk, memory] =
        ["clusters", "levels", "disk_bytes", "memory_bytes"].map(|key| geometry[key].as_u64().unwrap());
    assert!(
        clusters > 1400 && levels > 10 && (file_bytes - 2000..file_bytes).contains(&disk) && memory > disk * 3 / 2,
        "{geometry}"
    );
    assert!((3000..=4500).contains(&low["triangles"].as_u64().unwrap()));

    let view = "--size 96x64 --show depth --grid 3 --error 0.25";
    let wanted = workshop.render("a.exr", &format!("ball.obj {view} --resident --stats a.json"));
    assert!(
        workshop.render("b.exr", &format!("ball.grain {view} --distinct 2 --geometry-pool 8 --stats b.json")) == wanted
    );
    let [a, b] =
        ["a.json", "b.json"].map(|name| serde_json::from_str::<serde_json::Value>(&workshop.read(name)).unwrap());
    assert!(a["meshes_baked"] == 0 && a["streaming"]["total_uploaded_bytes"] == 0, "{a}");
    assert!(
        b["settled"] == true
            && b["streaming"]["budget_bytes"] == 8 << 20
            && b["streaming"]["total_uploaded_bytes"] != 0,
        "{b}"
    );

    let cramped = format!("render ball.grain -o c.png --size 96x64 --error 0 {CHECKED} --geometry-pool");
    assert!(workshop.run(&format!("{cramped} 0.25")).succeeded().stderr.contains("pool is too small for this view"));
    workshop.run(&format!("{cramped} 0.25 --grid 20 --distinct 400")).failed(1, &["needs at least 2 MiB"]);
}

#[test]
fn a_damaged_page_fails_whatever_reads_it_and_nothing_else() {
    let workshop = workshop();
    workshop.run("bake ball.obj -o ball.grain").succeeded();
    let mut bytes = fs::read(workshop.path("ball.grain")).unwrap();
    bytes[100] ^= 0x10;
    workshop.write("ball.grain", bytes);
    workshop.write("old.png", "old");
    let words = ["ball.grain", "mesh 0, page 0", "damaged"];
    workshop.run("info ball.grain").succeeded();
    workshop.run("info ball.grain --verify").failed(1, &words);
    workshop.run("bake ball.grain -o copy.grain").failed(1, &words);
    workshop
        .run(&format!("render ball.grain -o old.png --size 64x64 --error 0 --no-occlusion {CHECKED}"))
        .failed(1, &words);
    assert!(workshop.read("old.png") == "old" && !workshop.path("copy.grain").exists());
    workshop.render("far.png", "ball.grain --size 32x32");
}

#[test]
fn processes_that_share_a_tiny_cache_all_write_the_same_pack() {
    let workshop = workshop();
    let start = |(index, input): (usize, &str)| {
        workshop
            .command(&format!("bake {input} -o {index}.grain --cache-limit 1B"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let children = Vec::from_iter(
        ["ball.obj", "box.obj", "ball.obj", "square.obj", "ball.obj"].into_iter().enumerate().map(start),
    );
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    let [first, second, third] = [0, 2, 4].map(|index| fs::read(workshop.path(&format!("{index}.grain"))).unwrap());
    assert!(first == second && first == third);
    workshop.run("info 0.grain --verify").succeeded();
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_pack_and_no_draft() {
    let workshop = workshop();
    workshop.run("bake box.obj -o out.grain").succeeded();
    let (old, entries) = (fs::read(workshop.path("out.grain")).unwrap(), workshop.path("").read_dir().unwrap().count());
    // First it is the cache that fills up. Once that has the mesh, it is the pack.
    for place in ["cache", "out.grain"] {
        let script = format!(
            "trap '' XFSZ; ulimit -f 100; exec '{}' bake ball.obj -o out.grain",
            env!("CARGO_BIN_EXE_grainwork")
        );
        let mut limited = std::process::Command::new("sh");
        limited.args(["-c", &script]).current_dir(workshop.path("")).env("GRAINWORK_CACHE", workshop.path("cache"));
        Run::of(&mut limited).failed(1, &[place, "too large"]);
        assert!(
            fs::read(workshop.path("out.grain")).unwrap() == old
                && workshop.path("").read_dir().unwrap().count() == entries
        );
        workshop.run("bake ball.obj -o cache/other.grain").succeeded();
    }
}

#[test]
fn wrong_bake_options_are_refused_before_any_work() {
    let workshop = Workshop::new();
    for (arguments, word) in [
        ("-o box.obj", ".grain"),
        ("-o a.grain --keep 0", "percent"),
        ("-o a.grain --trim -1", "0 to 1"),
        ("-o a.grain --precision nan", "precision"),
        ("-o a.grain --up w", "-z"),
        ("-o a.grain --memory lots", "MiB"),
        ("-o a.grain --memory 127", "at least 128 MiB"),
        ("-o a.grain --threads 0", "threads"),
        ("-o a.grain --fallback a.obj", ".glb"),
        ("-o a.grain --fallback-keep 5", "--fallback"),
    ] {
        workshop.run(&format!("bake box.obj {arguments}")).failed(2, &[word]);
    }
    assert!(!workshop.path("a.grain").exists());
    workshop.run("bake box.obj -o a.grain --up -z --unit-scale 0.5").succeeded();
    assert_eq!(workshop.run("info a.grain --json").json()["bounds"]["min"], serde_json::json!([0.5, -3.5, 1.0]));
    workshop.run("bake a.grain -o b.grain --keep 50").failed(1, &["a.grain", "baked already"]);
    workshop.run("bake box.obj -o nowhere/a.grain").failed(1, &["folder does not exist"]);
}

#[test]
fn bench_follows_a_path_and_counts_the_frames_after_a_cut() {
    let workshop = workshop();
    let key = |time: f64, z: f64| format!("[[keys]]\ntime = {time}\neye = [0, 0, {z}]\ntarget = [0, 0, 0]\n");
    workshop.write("path.toml", [key(0.0, 3.0), key(0.2, 1.5), key(0.2, -1.5)].concat());
    let bench = format!("bench ball.obj --size 96x64 --error 0.1 --no-shadows --json {CHECKED}");
    let figures = workshop.run(&format!("{bench} --path path.toml --rate 50")).json();
    let path = &figures["path"];
    for key in ["gpu_ms", "cpu_ms", "uploaded_mib"] {
        let [median, p99, worst] = ["median", "p99", "worst"].map(|rank| path[key][rank].as_f64().unwrap());
        assert!(median <= p99 && p99 <= worst && worst > 0.0, "{path}");
    }
    let settling = path["cuts"][0]["frames_to_settle"].as_u64().unwrap();
    assert!(settling > 1 && figures["frames"].as_u64().unwrap() >= 10 + settling, "{figures}");

    workshop.write("path.toml", [key(1.0, 3.0), key(0.5, 2.0)].concat());
    workshop.run(&format!("{bench} --path path.toml")).failed(1, &["path.toml", "line 6", "1 to 3600"]);
    workshop.run(&format!("{bench} --flight --moving")).failed(2, &["--moving"]);
}

#[test]
fn a_fallback_replaces_no_model_of_the_scene() {
    let workshop = Workshop::new();
    workshop.run("bake box.obj -o a.grain --fallback box.gltf").succeeded();
    workshop.write("scene.toml", "[models]\na = 'box.gltf'\n[[instances]]\nmodel = 'a'\nscale = 2");
    let before = workshop.read("box.gltf");
    for input in ["box.gltf", "scene.toml"] {
        workshop.run(&format!("bake {input} -o b.grain --fallback ./box.gltf")).failed(2, &["would replace"]);
    }
    assert!(workshop.read("box.gltf") == before && !workshop.path("b.grain").exists());
}

#[test]
#[cfg(unix)]
fn a_scene_may_have_more_packs_than_the_shell_lets_a_program_open() {
    let workshop = Workshop::new();
    workshop.run("bake box.obj -o a.grain").succeeded();
    let (mut models, mut instances) = (String::new(), String::new());
    for index in 0..80 {
        fs::copy(workshop.path("a.grain"), workshop.path(&format!("{index}.grain"))).unwrap();
        models += &format!("m{index} = '{index}.grain'\n");
        instances += &format!("[[instances]]\nmodel = 'm{index}'\n");
    }
    workshop.write("scene.toml", format!("[models]\n{models}{instances}"));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"ulimit -Sn 40 && exec "$0" info "$1" --json"#, env!("CARGO_BIN_EXE_grainwork")]);
    assert_eq!(Run::of(shell.arg(workshop.path("scene.toml"))).json()["meshes"], 80);
}
