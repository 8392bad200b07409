//! The `lightmap` key, from a scene file through a pack to a renderer.

use grainwork::glam::{DAffine3, UVec2, Vec2};
use grainwork::{BakeSettings, Lightmap, Pack, Packer, Residency, TextureUsage};

use crate::import::{Folder, assert_refused, assert_warnings};
use crate::scene_file::{ONE_TILE, folder};
use crate::support::packs::bytes_of;
use crate::support::stage::{Stage, with};

const MAPPED_TILE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
const PAIR: &str = "repeat = { count = [2, 1, 1], spacing = 2 }\n";

/// With `light.hdr`, whose two rows are 8, 4, 2 and black.
fn lit_folder() -> Folder {
    let folder = Folder::new();
    folder.write("tile.obj", MAPPED_TILE);
    let header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 2\n";
    folder.write("light.hdr", [&header[..], &[128_u8, 64, 32, 132].repeat(2)[..], &[0_u8; 8][..]].concat());
    folder
}

fn pack(folder: &Folder, text: &str) -> Pack {
    let packer = with(&Packer::default(), |it| (it.cache_folder, it.uses_cache) = (None, false));
    packer.pack_file(folder.write("scene.toml", text), &BakeSettings::default(), |_, _| {}).unwrap().pack
}

#[test]
fn a_key_serves_all_of_a_tables_instances_or_lists_them_and_an_outer_one_replaces_it() {
    let folder = lit_folder();
    let list = "['light.hdr', { path = 'light.hdr', scale = [0.5, 0.25], offset = [0.5, 0], intensity = 2 }]";
    folder.write("room.toml", format!("{ONE_TILE}{PAIR}lightmap = {list}"));
    let room = "[[instances]]\nmodel = 'room'\n";
    let outer = "lightmap = { path = 'light.hdr', scale = 0.5, resident = true }";
    let model = folder.load("a.toml", format!("[models]\nroom = 'room.toml'\n{room}{PAIR}{room}{outer}")).unwrap();
    assert_warnings(&model, &[]);

    let whole = Lightmap::new(0_usize);
    let part = with(&whole, |it| (it.scale, it.offset, it.intensity) = (Vec2::new(0.5, 0.25), Vec2::X * 0.5, 2.0));
    let half = with(&whole, |it| it.scale = Vec2::splat(0.5));
    let wanted = [whole, part, whole, part, half, half].into_iter().enumerate();
    assert_eq!(Vec::from_iter(model.lightmaps), Vec::from_iter(wanted));
    let textures = model.textures.iter().map(|it| (it.texture.usage, it.is_resident));
    assert_eq!(Vec::from_iter(textures), [(TextureUsage::Lightmap, true)]);
}

#[test]
fn mistakes_in_the_key_name_their_line_and_a_mesh_without_uvs_gives_a_warning() {
    let folder = folder();
    for (value, cause) in [
        ("7", "the path of a file"),
        ("{ scale = 2 }", "needs the key 'path'"),
        ("{ path = 'a.exr', ofset = [0, 0] }", "did you mean 'offset'"),
        ("{ path = 'a.exr', intensity = -1 }", "zero or more"),
        ("{ path = 'a.exr', scale = 1e300 }", "must be finite"),
        ("['a.exr', 'b.exr']", "as many lightmaps, not 2"),
    ] {
        assert_refused(folder.load("a.toml", format!("{ONE_TILE}lightmap = {value}")), "line 5", cause);
    }
    let crowd = format!("{ONE_TILE}lightmap = 'a.exr'\nrepeat = {{ count = [2000, 1, 1000], spacing = 1 }}");
    assert_refused(folder.load("a.toml", crowd), "line 5", "2000000 instances with a lightmap");
    assert_warnings(&folder.load("a.toml", format!("{ONE_TILE}lightmap = 'a.exr'")).unwrap(), &["lacks UV set"]);
}

#[test]
fn a_pack_keeps_lightmaps_with_mips_in_linear_light_and_drops_one_whose_image_is_missing() {
    let lit = "[[instances]]\nmodel = 'tile'\nlightmap = { path = 'light.hdr', offset = [0.25, 0] }";
    let baked = pack(&lit_folder(), &format!("{ONE_TILE}lightmap = 'gone.exr'\n{lit}"));
    assert!(baked.model.warnings.iter().any(|warning| warning.contains("gone.exr")), "{:?}", baked.model.warnings);
    let mut read = Pack::read("test.grain", bytes_of(&baked)).unwrap();
    let wanted = with(&Lightmap::new(0_usize), |it| it.offset.x = 0.25);
    assert_eq!(Vec::from_iter(read.model.lightmaps.clone()), [(1, wanted)]);

    let (_, blocks) = read.model.textures[0].texture.page_bytes(0, 1, UVec2::ZERO).unwrap();
    let mut mean = [0.0; 48];
    bcdec_rs::bc6h_float(&blocks[..16], &mut mean, 12, false);
    assert_eq!(mean[..3], [4.0, 2.0, 1.0]);

    let mut stage = Stage::new();
    let loaded = stage.renderer.load_model(&read.model, Residency::default()).unwrap();
    let ids = stage.renderer.place_model(&loaded, DAffine3::IDENTITY).unwrap();
    let placed = ids.iter().map(|&id| stage.renderer.lightmap(id).unwrap().map(|it| (it.texture, it.offset)));
    assert_eq!(Vec::from_iter(placed), [None, Some((loaded.textures[0], wanted.offset))]);
    stage.close();

    read.model.lightmaps.insert(2, wanted);
    let refusal = read.write(Vec::<u8>::new(), "memory").unwrap_err().to_string();
    assert!(refusal.contains("the lightmap of instance 2"), "{refusal}");
}
