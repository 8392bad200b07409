//! Packs through the public API: the file, the cache, the bake's settings, and textures.

mod cache;
mod channels;
mod file;
mod landscapes;
mod marks;
mod rigs;
mod scenes;
mod settings;
mod textures;

use std::fs;
use std::path::PathBuf;

use grainwork::{BakeSettings, Packed, Packer};
use tempfile::TempDir;

use crate::support::packs::obj_text;
use crate::support::shapes::sphere;

/// A folder with a cache of its own.
struct Studio {
    folder: TempDir,
    packer: Packer,
}

impl Studio {
    fn new() -> Self {
        let (folder, mut packer) = (TempDir::new().unwrap(), Packer::default());
        packer.cache_folder = Some(folder.path().join("cache"));
        Self { folder, packer }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// A closed sphere of about 4 x `rings`² triangles.
    fn write_sphere(&self, name: &str, rings: u32) {
        self.write(name, obj_text(&sphere(rings, 0.08)));
    }

    fn try_pack(&self, name: &str, change: impl FnOnce(&mut BakeSettings)) -> grainwork::Result<Packed> {
        let mut settings = BakeSettings::default();
        change(&mut settings);
        self.packer.pack_file(self.path(name), &settings, |_, _| {})
    }

    fn pack(&self, name: &str) -> Packed {
        self.try_pack(name, |_| {}).unwrap()
    }

    fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()));
        files.sort();
        files
    }
}

const SCENE: &str = r#"
[models]
ball = "ball.obj"
pebble = "pebble.obj"

[materials.gold]
base_color = [1, 0.7, 0.2]
emissive = [3, 0, 0]

[[instances]]
model = "ball"
rotation = [20, 30, 40]
scale = [1, -2, 0.5]
position = [5000000, 1, 2]

[[instances]]
model = "pebble"
material = "gold"
position = [5000001, 0, 0]
repeat = { count = [2, 1, 1], spacing = 3 }
draw_distance = 90
shadow = "only"

[lights.lamp]
kind = "spot"
position = [5000000.01, 2, 3]
range = 7

[camera]
eye = [5000000, 0, 9]
target = [5000000, 0, 0]

[sky]
haze_distance = inf

[render]
error = 2
crossover = { tiled = 16, hardware = inf }

[streaming]
geometry_pool = 64
pools = "sparse"
"#;

fn scene_studio() -> Studio {
    let studio = Studio::new();
    studio.write_sphere("ball.obj", 40);
    studio.write_sphere("pebble.obj", 7);
    studio.write("scene.toml", SCENE);
    studio
}
