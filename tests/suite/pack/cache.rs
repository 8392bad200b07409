//! The cache: what it spares, what it notices, and what it evicts.

use std::fs;

use super::{SCENE, Studio, scene_studio};
use crate::support::packs::bytes_of;

#[test]
fn only_a_mesh_that_changed_is_baked_again() {
    let studio = scene_studio();
    assert_eq!([0; 2].map(|_| studio.pack("scene.toml").meshes_baked), [2, 0]);
    studio.write("scene.toml", SCENE.replace("[5000001, 0, 0]", "[7, 0, 0]"));
    let moved = studio.pack("scene.toml");
    assert_eq!((moved.meshes_baked, moved.pack.model.instances[1].transform.translation.x), (0, 7.0));
    assert_eq!(studio.try_pack("ball.obj", |settings| settings.unit_scale = Some(0.01)).unwrap().meshes_baked, 0);

    // The same length and the same time.
    let path = studio.path("pebble.obj");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    studio.write("pebble.obj", fs::read_to_string(&path).unwrap().replacen("\nf 1 2", "\nf 2 1", 1));
    fs::File::options().append(true).open(&path).unwrap().set_modified(modified).unwrap();
    assert_eq!(studio.pack("scene.toml").meshes_baked, 1);
}

#[test]
fn a_damaged_entry_is_baked_again_and_warnings_outlast_the_bake() {
    let studio = Studio::new();
    studio.write_sphere("ball.obj", 20);
    let first = studio.pack("ball.obj");
    let (wanted, entry) = (bytes_of(&first.pack), &studio.files_in("cache/meshes")[0]);
    assert!(first.pack.model.warnings[0].contains("dropped 80 triangles"));
    assert_eq!(studio.pack("ball.obj").pack.model.warnings, first.pack.model.warnings);
    let whole = fs::read(entry).unwrap();
    for damaged in [vec![], whole[..whole.len() / 2].to_vec(), [&[!whole[0]], &whole[1..]].concat()] {
        fs::write(entry, damaged).unwrap();
        let again = studio.pack("ball.obj");
        assert!(again.meshes_baked == 1 && bytes_of(&again.pack) == wanted);
    }
}

#[test]
fn eviction_takes_the_least_recently_used_and_never_what_is_in_use() {
    let mut studio = Studio::new();
    for (name, rings) in [("a.obj", 20), ("b.obj", 21), ("c.obj", 22), ("d.obj", 19)] {
        studio.write_sphere(name, rings);
    }
    let pack_later = |studio: &Studio, name: &str| {
        // File times are this coarse.
        std::thread::sleep(std::time::Duration::from_millis(20));
        studio.pack(name).meshes_baked
    };
    let in_use = studio.pack("a.obj");
    assert_eq!(["b.obj", "c.obj", "b.obj"].map(|name| pack_later(&studio, name)), [1, 1, 0]);
    studio.packer.cache_limit =
        studio.files_in("cache/meshes").iter().map(|path| fs::metadata(path).unwrap().len()).sum();
    assert_eq!(["d.obj", "b.obj"].map(|name| pack_later(&studio, name)), [1, 0]);
    assert_eq!(studio.files_in("cache/meshes").len(), 3);

    // The lease of a process that was killed.
    fs::create_dir(studio.path("cache/leases/dead")).unwrap();
    studio.write("cache/leases/dead/lock", "");
    studio.packer.cache_limit = 0;
    assert_eq!(pack_later(&studio, "c.obj"), 1);
    assert_eq!((studio.files_in("cache/meshes").len(), studio.files_in("cache/leases").len()), (2, 1));
    assert!(!bytes_of(&in_use.pack).is_empty());
    drop(in_use);
    assert_eq!((pack_later(&studio, "c.obj"), studio.files_in("cache/meshes").len()), (0, 1));
}

#[test]
fn without_a_cache_nothing_is_kept() {
    let mut studio = scene_studio();
    studio.packer.uses_cache = false;
    assert_eq!([0; 2].map(|_| studio.pack("scene.toml").meshes_baked), [2, 2]);
    assert!(studio.files_in("cache/meshes").is_empty() && studio.files_in("cache/leases").is_empty());

    (studio.packer.uses_cache, studio.packer.cache_folder) = (true, Some(studio.path("ball.obj/cache")));
    let packed = studio.pack("pebble.obj");
    assert!(packed.pack.model.warnings.iter().any(|warning| warning.contains("nothing is cached")));
    assert!(!bytes_of(&packed.pack).is_empty());
}
