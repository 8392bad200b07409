//! What earlier releases wrote still opens whole, and their options and JSON keys are still there.

use std::fs;
use std::path::{Path, PathBuf};

use ciborium::Value as Cbor;
use grainwork::Pack;
use serde_json::Value;

use crate::command::workshop::{PATHS, Run, Workshop};
use crate::manual::options_in;
use crate::support::packs::bytes_of;

/// A folder for each release. Its files never change.
fn releases() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compatibility");
    let releases = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    assert!(!releases.is_empty());
    releases
}

/// A workshop with a copy of those files.
fn workshop_of(release: &Path) -> Workshop {
    let workshop = Workshop::new();
    for entry in release.read_dir().unwrap().map(Result::unwrap) {
        workshop.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    Run::of(&mut workshop.program("gzip", "-d scene.grain.gz")).succeeded();
    workshop
}

/// The map that ends a pack.
fn contents(pack: &[u8]) -> Cbor {
    let length = u32::from_le_bytes(pack[24..28].try_into().unwrap()) as usize;
    ciborium::from_reader(&pack[pack.len() - length..]).unwrap()
}

/// `new` may have gained keys, and those for which `may_differ` holds may have other values.
fn assert_keeps(old: &Cbor, new: &Cbor, path: &str, may_differ: fn(&str) -> bool) {
    match (old, new) {
        (Cbor::Map(old), Cbor::Map(new)) => old.iter().for_each(|(key, value)| {
            let path = format!("{path}.{}", key.as_text().unwrap_or("*"));
            let kept = new.iter().find(|entry| entry.0 == *key).unwrap_or_else(|| panic!("{path} is gone"));
            assert_keeps(value, &kept.1, &path, may_differ);
        }),
        (Cbor::Array(old), Cbor::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_keeps(old, new, path, may_differ));
        }
        _ => assert!(old == new || may_differ(path), "{path} was {old:?}, and is {new:?}"),
    }
}

fn json(text: &str) -> Cbor {
    let mut value: Value = serde_json::from_str(text).unwrap();
    // The passes are no promise.
    value.pointer_mut("/gpu_ms/passes").map(Value::take);
    Cbor::serialized(&value).unwrap()
}

#[test]
fn old_packs_and_scene_files_open_whole() {
    for release in releases() {
        let workshop = workshop_of(&release);
        let old = contents(&fs::read(workshop.path("scene.grain")).unwrap());
        let opened = Pack::open(workshop.path("scene.grain")).unwrap();
        assert_keeps(&old, &contents(&bytes_of(&opened)), "pack", |_| false);

        assert!(!workshop.run("bake scene.toml -o again.grain").succeeded().stderr.contains("warning"));
        let is_baked = |path: &str| ["bytes", "checksum", "bands", "bounds"].iter().any(|word| path.contains(word));
        assert_keeps(&old, &contents(&fs::read(workshop.path("again.grain")).unwrap()), "scene", is_baked);

        let info = workshop.run("info scene.grain --verify --json").succeeded().stdout;
        let is_of_shaders = |path: &str| path.ends_with("shader_instructions");
        assert_keeps(&json(&workshop.read("info.json")), &json(&info), "info", is_of_shaders);
    }
}

#[test]
fn an_old_pack_looks_as_it_did_and_its_figures_have_the_old_keys() {
    for release in releases() {
        let workshop = workshop_of(&release);
        workshop.run(&format!("render scene.grain -o now.png --show base-color --stats now.json {PATHS}")).succeeded();
        let [then, now] = ["base-color.png", "now.png"].map(|name| workshop.image(name));
        let differs = |(then, now): &(&[f32; 4], &[f32; 4])| (0..4).any(|at| (then[at] - now[at]).abs() > 0.05);
        // Drivers differ at the edges of triangles and of masks.
        let count = then.pixels.iter().zip(&now.pixels).filter(differs).count();
        assert!(then.size == now.size && count < 30, "{count} pixels differ");
        assert_keeps(&json(&workshop.read("stats.json")), &json(&workshop.read("now.json")), "stats", |_| true);
    }
}

#[test]
fn every_command_has_its_old_options() {
    let workshop = Workshop::new();
    for release in releases() {
        for line in fs::read_to_string(release.join("options.txt")).unwrap().lines() {
            let help = workshop.run(&format!("{} --help", line.split(' ').next().unwrap())).succeeded().stdout;
            let gone = Vec::from_iter(options_in(line).filter(|old| options_in(&help).all(|new| new != *old)));
            assert_eq!(gone, [""; 0], "{line}");
        }
    }
}
