//! Textures through the packer and the pack file: the cache, bad images, memory, and damage.

use std::fs;
use std::sync::Mutex;

use grainwork::glam::{DAffine3, UVec2, uvec2};
use grainwork::{
    BakeSettings, BakedTexture, Environment, Error, ImageSource, Map, Model, ModelInstance, ModelMaterial, ModelMesh,
    ModelTexture, Pack, Packed, Paging, Summary, Texture, TextureUsage, bake_texture,
};

use super::Studio;
use super::file::read_whole;
use crate::support::packs::bytes_of;
use crate::support::shapes::sphere;

fn png(size: UVec2, seed: u32) -> Vec<u8> {
    let value = |index: u32| ((index + seed).wrapping_mul(0x9e37_79b9) >> 24) as u8;
    crate::support::textures::png(size, |at| [0, 1, 2].map(|channel| value((at.y * size.x + at.x) * 3 + channel)))
}

impl Studio {
    /// One file, or several as the tiles from 1001 on.
    fn texture(&self, files: &[&str], usage: TextureUsage) -> ModelTexture {
        let source = |name: &str| ImageSource::File(self.path(name));
        let mut texture = Texture::new(source(files[0]), usage);
        if files.len() > 1 {
            texture.images = (1001..).zip(files).map(|(udim, name)| (Some(udim), source(name))).collect();
        }
        ModelTexture::new(files[0], texture)
    }

    fn pack_textures(&self, textures: &[ModelTexture], settings: &BakeSettings) -> grainwork::Result<Packed> {
        self.packer.pack_model("model", model_with(textures), settings, |_, _| {})
    }
}

/// It has a material for each texture.
fn model_with(textures: &[ModelTexture]) -> Model {
    let mut model = Model::default();
    model.meshes.push(ModelMesh::new(sphere(3, 0.0), vec![0]));
    model.instances.push(ModelInstance::new(0, DAffine3::IDENTITY));
    model.textures = textures.to_vec();
    for (index, named) in textures.iter().enumerate() {
        let material = &mut model.materials.push_mut(ModelMaterial::default()).material;
        *match named.texture.usage {
            TextureUsage::Color => &mut material.base_color_map,
            TextureUsage::Normal => &mut material.normal_map,
            _ => &mut material.roughness_map,
        } = Some(Map::new(index));
    }
    model
}

fn contents_start(pack: &[u8]) -> usize {
    pack.len() - u32::from_le_bytes(pack[24..28].try_into().unwrap()) as usize
}

fn first_page(texture: &BakedTexture, tile: usize) -> Vec<u8> {
    texture.page_bytes(tile, 0, UVec2::ZERO).unwrap().1
}

#[test]
fn a_pack_holds_its_textures_and_a_scene_can_place_it() {
    let mut studio = Studio::new();
    studio.write("a.png", png(uvec2(300, 150), 1));
    studio.write("b.png", png(uvec2(9, 270), 2));
    let of_materials = TextureUsage::ALL.iter().filter(|&&usage| usage != TextureUsage::Lightmap);
    let mut textures = Vec::from_iter(of_materials.map(|&usage| studio.texture(&["a.png", "b.png"], usage)));
    textures[1].is_resident = true;
    let mut settings = BakeSettings::default();
    (settings.page_size, settings.page_border) = (Some(256), Some(8));
    let reports = Mutex::new(Vec::new());
    let report = |done: u64, total: u64| reports.lock().unwrap().push((done, total));
    let packed = studio.packer.pack_model("model", model_with(&textures), &settings, report).unwrap();
    let total = 36 + (5 * (300 * 150 + 9 * 270u64)).div_ceil(32);
    assert_eq!((packed.textures_baked, reports.into_inner().unwrap().into_iter().max()), (10, Some((total, total))));
    packed.pack.save(studio.path("model.grain")).unwrap();

    (studio.packer.memory, studio.packer.threads, studio.packer.uses_cache) = (Some(128 << 20), Some(1), false);
    assert!(bytes_of(&studio.pack_textures(&textures, &settings).unwrap().pack) == bytes_of(&packed.pack));

    studio.write("scene.toml", "[models]\na = 'model.grain'\n[[instances]]\nmodel = 'a'");
    let placed = studio.pack("scene.toml");
    assert_eq!((placed.textures_baked, placed.pack.model.textures.len()), (0, 5));
    for (stored, plain) in placed.pack.model.textures.iter().zip(&textures) {
        let wanted = bake_texture(&plain.texture, Paging::new(256, 8).unwrap()).unwrap();
        assert_eq!((&stored.name, stored.is_resident), (&plain.name, plain.is_resident));
        for (tile, level, position) in [(1, 8, UVec2::ZERO), (0, 0, UVec2::X), (1, 0, UVec2::Y), (0, 1, UVec2::ZERO)] {
            let [stored, wanted] = [&stored.texture, &wanted].map(|it| it.page_bytes(tile, level, position).unwrap());
            assert!(stored == wanted);
        }
    }
    let summary = Summary::of_file(studio.path("model.grain")).unwrap();
    assert_eq!((summary.model.textures[2].texture, summary.baked_textures.len()), (TextureUsage::Normal, 5));
    summary.verify().unwrap();
    let mut bytes = fs::read(studio.path("model.grain")).unwrap();
    bytes[5000] ^= 1;
    studio.write("damaged.grain", bytes);
    let message = Summary::of_file(studio.path("damaged.grain")).unwrap().verify().unwrap_err().to_string();
    assert!(message.contains("texture 0, tile 1001, level 0, page 0, 0"), "{message}");
}

#[test]
fn a_pack_holds_its_panorama() {
    let studio = Studio::new();
    studio.write("sky.png", png(uvec2(32, 16), 1));
    let mut model = model_with(&[studio.texture(&["sky.png"], TextureUsage::Color)]);
    let panorama = Some(Environment::load(studio.path("sky.png")).unwrap());
    model.environment = panorama.clone();
    let pack = studio.packer.pack_model("model", model, &BakeSettings::default(), |_, _| {}).unwrap().pack;
    let mut bytes = bytes_of(&pack);
    assert!(Pack::read("x.grain", bytes.clone()).unwrap().model.environment == panorama);
    // One instance lies between it and the contents.
    let last = contents_start(&bytes) - 120 - 1;
    bytes[last] ^= 1;
    assert!(read_whole(bytes).unwrap_err().starts_with("x.grain: panorama: the checksum"));
}

#[test]
fn only_an_image_that_changed_is_baked_again_and_equal_ones_once() {
    let mut studio = Studio::new();
    for (name, seed) in [("a.png", 1), ("copy.png", 1), ("b.png", 2)] {
        studio.write(name, png(uvec2(40, 30), seed));
    }
    let textures = [&["a.png", "b.png"][..], &["copy.png"]].map(|files| studio.texture(files, TextureUsage::Color));
    let pack = |studio: &Studio| studio.pack_textures(&textures, &BakeSettings::default()).unwrap();
    assert_eq!([0; 2].map(|_| pack(&studio).textures_baked), [2, 0]);
    let wanted = bytes_of(&pack(&studio).pack);
    let entry = &studio.files_in("cache/images")[0];
    let whole = fs::read(entry).unwrap();
    for damaged in [whole[1..].to_vec(), [&[!whole[0]], &whole[1..]].concat()] {
        fs::write(entry, damaged).unwrap();
        let again = pack(&studio);
        assert!(again.textures_baked == 1 && bytes_of(&again.pack) == wanted);
    }
    studio.write("b.png", png(uvec2(40, 30), 3));
    studio.packer.cache_limit = 0;
    assert_eq!((pack(&studio).textures_baked, studio.files_in("cache/images").len()), (1, 2));
}

#[test]
fn a_bad_image_is_one_warning_and_a_gap_unless_the_bake_is_strict() {
    let studio = Studio::new();
    let good = png(uvec2(64, 64), 1);
    studio.write("good.png", &good);
    studio.write("cut.png", &good[..good.len() / 2]);
    studio.write("text.png", "no image");
    for bad in ["missing.png", "cut.png", "text.png"] {
        let textures = [
            studio.texture(&[bad], TextureUsage::Color),
            studio.texture(&[bad, "good.png"], TextureUsage::Color),
            studio.texture(&[bad], TextureUsage::Normal),
        ];
        let mut settings = BakeSettings::default();
        let model = studio.pack_textures(&textures, &settings).unwrap().pack.model;
        assert_eq!(model.warnings.iter().filter(|warning| warning.contains(bad)).count(), 1, "{:?}", model.warnings);
        let maps = model.materials.iter().map(|it| it.material.base_color_map.or(it.material.normal_map));
        assert_eq!(Vec::from_iter(maps.map(|map| map.map(|map| map.texture))), [None, Some(0), None]);
        let alone =
            bake_texture(&studio.texture(&["good.png"], TextureUsage::Color).texture, Paging::default()).unwrap();
        let left = &model.textures[0].texture;
        assert!(left.page_count() == alone.page_count() && first_page(left, 0) == first_page(&alone, 0));

        settings.strict = Some(true);
        assert!(studio.pack_textures(&textures, &settings).unwrap_err().to_string().contains(bad));
        assert!(bake_texture(&textures[1].texture, Paging::default()).unwrap_err().to_string().contains(bad));
    }
}

#[test]
fn a_bad_normal_map_only_leaves_the_roughening_out() {
    let studio = Studio::new();
    studio.write("rough.png", png(uvec2(16, 16), 1));
    studio.write_sphere("ball.obj", 3);
    let material = "[materials.m]\nroughness = 1\nroughness_map = 'rough.png'\nnormal_map = 'bumps.png'";
    studio.write(
        "scene.toml",
        format!("[models]\na = 'ball.obj'\n{material}\n[[instances]]\nmodel = 'a'\nmaterial = 'm'"),
    );
    let roughness_and_warnings = || {
        let model = studio.pack("scene.toml").pack.model;
        let map = model.materials.iter().find_map(|named| named.material.roughness_map).unwrap();
        let warnings = model.warnings.iter().filter(|warning| warning.contains("bumps.png")).count();
        (first_page(&model.textures[map.texture].texture, 0), warnings)
    };
    let (plain, warnings) = roughness_and_warnings();
    assert_eq!(warnings, 1);
    let bumps = png(uvec2(64, 64), 2);
    studio.write("bumps.png", &bumps[..bumps.len() / 2]);
    assert!([0; 2].map(|_| roughness_and_warnings()).iter().all(|result| *result == (plain.clone(), 1)));
    studio.write("bumps.png", bumps);
    let (roughened, warnings) = roughness_and_warnings();
    assert!(roughened != plain && warnings == 0);
}

#[test]
fn an_image_that_cannot_fit_names_the_limit_that_it_needs() {
    let mut studio = Studio::new();
    studio.write("wide.png", png(uvec2(1 << 18, 4), 1));
    let textures = [studio.texture(&["wide.png"], TextureUsage::Mask)];
    let mut pack_within = |mebibytes: u64| {
        studio.packer.memory = Some(mebibytes << 20);
        studio.pack_textures(&textures, &BakeSettings::default())
    };
    let Err(Error::LimitExceeded(message)) = pack_within(128) else { panic!("it was not refused") };
    let needed: u64 = message.rsplit(' ').nth(1).unwrap().parse().unwrap();
    assert!(message.contains("wide.png") && pack_within(needed - 2).is_err(), "{message}");
    assert_eq!(pack_within(needed).unwrap().textures_baked, 1);
}

#[test]
fn textures_that_make_no_sense_are_refused() {
    let studio = Studio::new();
    let image = ImageSource::Rgba8(UVec2::ONE, [[9; 4]].into());
    let sound = Texture::new(image.clone(), TextureUsage::Color);
    let udims: [&[Option<u32>]; 5] = [&[], &[None, None], &[Some(1000)], &[Some(1002); 2], &[None, Some(1001)]];
    for udims in udims {
        let mut texture = sound.clone();
        texture.images = udims.iter().map(|&udim| (udim, image.clone())).collect();
        assert!(matches!(bake_texture(&texture, Paging::default()), Err(Error::InvalidArgument(_))), "{udims:?}");
    }
    let mut textures = [ModelTexture::new("dot", sound)];
    let mut pack = studio.pack_textures(&textures, &BakeSettings::default()).unwrap().pack;
    textures[0].texture.channel = 4;
    assert!(studio.pack_textures(&textures, &BakeSettings::default()).unwrap_err().to_string().contains("'dot'"));

    let refusal = |pack: &Pack| pack.save(studio.path("x.grain")).unwrap_err().to_string();
    pack.model.materials[0].material.normal_map = Some(Map::new(0));
    assert!(refusal(&pack).contains("usage is normal"));
    pack.model.materials[0].material.normal_map = Some(Map::new(1));
    assert!(refusal(&pack).contains("does not exist"));
    let endless = BakedTexture::generated(UVec2::splat(1 << 18), TextureUsage::Normal, Paging::default(), |_, _| {});
    pack.model.textures.push(ModelTexture::new("endless", endless.unwrap()));
    assert!(refusal(&pack).contains("'endless' is generated") && !studio.path("x.grain").exists());
}

#[test]
fn every_flipped_byte_is_found_and_no_contents_can_panic() {
    let studio = Studio::new();
    studio.write("a.png", png(uvec2(5, 3), 1));
    let textures = [studio.texture(&["a.png", "a.png"], TextureUsage::Mask)];
    let bytes = bytes_of(&studio.pack_textures(&textures, &BakeSettings::default()).unwrap().pack);
    read_whole(bytes.clone()).unwrap();
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        assert!(read_whole(damaged).unwrap_err().contains("damaged"), "byte {place}");
    }

    // With checksums that are right for contents that are wrong.
    let start = contents_start(&bytes);
    let with_contents = |change: &dyn Fn(&mut serde_json::Value)| {
        let contents: ciborium::Value = ciborium::from_reader(&bytes[start..]).unwrap();
        let mut entries = contents.into_map().unwrap();
        let (_, textures) = entries.iter_mut().find(|(key, _)| key.as_text() == Some("textures")).unwrap();
        let mut changed: serde_json::Value = textures.deserialized().unwrap();
        change(&mut changed[0]);
        *textures = ciborium::Value::serialized(&changed).unwrap();
        let mut file = bytes[..start].to_vec();
        ciborium::into_writer(&ciborium::Value::Map(entries), &mut file).unwrap();
        let length = file.len() as u32;
        let fields = [crc32fast::hash(&file[start..]), length, 0, length - start as u32];
        file[12..28].copy_from_slice(bytemuck::bytes_of(&fields));
        let checksum = crc32fast::hash(&file[..28]);
        file[28..32].copy_from_slice(&checksum.to_le_bytes());
        read_whole(file)
    };
    with_contents(&|_| {}).unwrap();
    for pointer in ["/paging/size", "/paging/border", "/tiles/0/size/0", "/tiles/1/size/1", "/tiles/1/udim"] {
        for value in [0, 1001, 1 << 18, u32::MAX] {
            let message = with_contents(&|entry| *entry.pointer_mut(pointer).unwrap() = value.into()).unwrap_err();
            assert!(message.starts_with("x.grain: contents: "), "{pointer} = {value}: {message}");
        }
    }
    assert!(with_contents(&|entry| entry["tiles"] = serde_json::json!([])).is_err());
}

#[test]
fn photographs_keep_40_decibels_and_stay_opaque() {
    let Some(assets) = crate::support::assets() else { return };
    let mut ratios = Vec::new();
    for name in ["Bricks102", "Grass001", "Ground054", "Rock022"] {
        let path = assets.join(format!("materials/{name}/{name}_1K-JPG_Color.jpg"));
        let source = image::open(&path).unwrap().into_rgb8();
        let texture =
            bake_texture(&Texture::new(ImageSource::File(path), TextureUsage::Color), Paging::default()).unwrap();
        let (pages, mut squares) = (texture.size() / 128, 0u64);
        for page in (0..pages.element_product()).map(|index| uvec2(index % pages.x, index / pages.x)) {
            let (_, bytes) = texture.page_bytes(0, 0, page).unwrap();
            for block in (0..32 * 32).map(|index| uvec2(index % 32, index / 32)) {
                let mut decoded = [0; 64];
                bcdec_rs::bc7(&bytes[((block.y + 1) * 34 + block.x + 1) as usize * 16..][..16], &mut decoded, 16);
                for (index, texel) in (0..).zip(decoded.chunks(4)) {
                    let at = page * 128 + block * 4 + uvec2(index % 4, index / 4);
                    let misses =
                        source[(at.x, at.y)].0.into_iter().zip(texel).map(|(wanted, &got)| wanted.abs_diff(got));
                    squares += misses.map(|miss| u64::from(miss).pow(2)).sum::<u64>();
                    // In mode 6, alpha shares its lowest bit with the colour.
                    assert!(texel[3] >= 254, "{name} at {at}");
                }
            }
        }
        ratios.push(10.0 * (255.0 * 255.0 * source.len() as f64 / squares as f64).log10());
    }
    println!("{ratios:.1?} dB");
    assert!(ratios.iter().all(|&ratio| ratio >= 40.0), "{ratios:?}");
}
