//! glTF's maps, samplers, images and tangents.

use grainwork::glam::{Vec2, Vec3, Vec4};
use grainwork::{Alpha, AlphaMode, Filter, ImageSource, Map, Model, TextureUsage, Wrap};
use serde_json::{Value, json};

use super::gltf_builder::Gltf;
use super::{Folder, assert_refused, assert_warnings, texture_of};

/// A triangle for each material, with normals and two UV sets. Texture N has the image `N.png`.
fn with_materials(materials: Value) -> Gltf {
    let mut gltf = Gltf::triangle();
    let (normals, uvs) = (gltf.floats("VEC3", &[[0.0, 0.0, 1.0]; 3]), gltf.floats("VEC2", &[[0.5, 0.5]; 3]));
    let attributes = json!({"POSITION": 0, "NORMAL": normals, "TEXCOORD_0": uvs, "TEXCOORD_1": uvs});
    let primitives =
        (0..materials.as_array().unwrap().len()).map(|at| json!({"attributes": attributes, "material": at}));
    gltf.with("/meshes/0/primitives", primitives.collect())
        .with("/materials", materials)
        .with("/textures", (0..8).map(|at| json!({"source": at})).collect())
        .with("/images", (0..8).map(|at| json!({"uri": format!("{at}.png")})).collect())
}

fn with_color_map(info: Value) -> Gltf {
    with_materials(json!([{"pbrMetallicRoughness": {"baseColorTexture": info}}]))
}

fn color_map(gltf: &Gltf) -> Map<usize> {
    gltf.load().unwrap().materials[0].material.base_color_map.unwrap()
}

#[test]
fn every_map_has_its_image_usage_and_factor() {
    let gltf = with_materials(json!([{
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}},
        "normalTexture": {"index": 2, "scale": -2}, "occlusionTexture": {"index": 3, "strength": 0.25},
        "emissiveTexture": {"index": 0},
        "extensions": {"KHR_materials_specular": {
            "specularFactor": 0.5, "specularColorFactor": [3, 0, 1],
            "specularTexture": {"index": 4}, "specularColorTexture": {"index": 4},
        }},
    }]));
    let model = gltf.with("/extensionsRequired", json!(["KHR_materials_specular"])).load().unwrap();
    assert_warnings(&model, &[]);
    let found = &model.materials[0].material;
    assert_eq!(texture_of(&model, found.base_color_map), ("0.png", TextureUsage::Color, 0));
    assert_eq!(texture_of(&model, found.roughness_map), ("1.png", TextureUsage::Data, 0));
    assert_eq!(texture_of(&model, found.normal_map), ("2.png", TextureUsage::Normal, 0));
    assert_eq!(texture_of(&model, found.occlusion_map), ("3.png", TextureUsage::Mask, 0));
    assert_eq!(texture_of(&model, found.specular_map), ("4.png", TextureUsage::Mask, 3));
    assert_eq!(texture_of(&model, found.specular_color_map), ("4.png", TextureUsage::Color, 0));
    assert_eq!((found.metallic_map, found.emissive_map), (found.roughness_map, found.base_color_map));
    assert_eq!((found.normal_scale, found.occlusion_strength, found.specular), (-2.0, 0.25, 0.5));
    assert_eq!((found.specular_color, model.textures.len()), (Vec3::new(3.0, 0.0, 1.0), 6));
}

#[test]
fn only_what_is_drawn_becomes_a_texture() {
    let packed =
        json!({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}, "occlusionTexture": {"index": 1}});
    let unlit = json!({"normalTexture": {"index": 2}, "extensions": {"KHR_materials_unlit": {}}});
    let mut gltf = with_materials(json!([packed, unlit, {"emissiveTexture": {"index": 3}}]));
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().pop();
    let model = gltf.with("/images/1/uri", json!("0.png")).load().unwrap();
    let [packed, unlit] = [0, 1].map(|at| &model.materials[at].material);
    assert_eq!((model.textures.len(), packed.occlusion_map), (1, packed.roughness_map));
    assert_eq!((packed.unlit, unlit.unlit, model.meshes[0].mesh.tangent_uv_set), (false, true, None));
}

#[test]
fn alpha_follows_the_mode() {
    let material = |mode: &str, opacity: f32| {
        let pbr = json!({"baseColorTexture": {"index": 0}, "baseColorFactor": [1, 1, 1, opacity]});
        json!({"alphaMode": mode, "alphaCutoff": 0.25, "pbrMetallicRoughness": pbr})
    };
    let modes = [("OPAQUE", 0.5), ("BLEND", 1.0), ("BLEND", 0.5), ("MASK", 0.5), ("MASK", 0.0)];
    let model = with_materials(modes.iter().map(|&(mode, opacity)| material(mode, opacity)).collect()).load().unwrap();
    let found = Vec::from_iter(model.textures.iter().map(|entry| entry.texture.alpha));
    assert_eq!(found, [Alpha::Ignored, Alpha::Blend, Alpha::Mask(0.5), Alpha::Mask(1.0)]);
    let factors =
        model.materials.iter().map(|it| (it.material.alpha_mode, it.material.opacity, it.material.alpha_cutoff));
    let (opaque, blend, mask) = (AlphaMode::Opaque, AlphaMode::Blend, AlphaMode::Mask);
    let expected = [(opaque, 0.5, 0.5), (blend, 1.0, 0.5), (blend, 0.5, 0.5), (mask, 0.5, 0.25), (mask, 0.0, 0.25)];
    assert_eq!(Vec::from_iter(factors), expected);
    assert_warnings(&model, &[]);
}

#[test]
fn diffuse_transmission_is_the_translucency() {
    let with = |extension: Value| json!({"extensions": {"KHR_materials_diffuse_transmission": extension}});
    let materials = json!([with(json!({"diffuseTransmissionFactor": 0.75})), with(json!({})), {}]);
    let model = with_materials(materials).load().unwrap();
    assert_eq!(Vec::from_iter(model.materials.iter().map(|it| it.material.translucency)), [0.75, 0.0, 0.35]);
}

#[test]
fn roughness_takes_on_a_normal_map_only_where_all_its_materials_agree() {
    let material = |normal: Value| {
        let pbr = json!({"metallicRoughnessTexture": {"index": 0}, "roughnessFactor": 0.5});
        json!({"pbrMetallicRoughness": pbr, "normalTexture": normal})
    };
    let roughening = |normals: &[Value]| {
        let model = with_materials(normals.iter().cloned().map(material).collect()).load().unwrap();
        let mut data = model.textures.into_iter().filter(|entry| entry.texture.usage == TextureUsage::Data);
        (data.next().unwrap().texture.roughening, data.count())
    };
    let usual = json!({"index": 1, "scale": 2});
    let found = roughening(&[usual.clone(), usual.clone()]).0.unwrap();
    assert!(matches!(&found.normals[..], [(None, ImageSource::File(path))] if path.ends_with("1.png")));
    assert_eq!((found.normal_scale, found.roughness), (2.0, 0.5));
    for other in [json!({"index": 2, "scale": 2}), json!({"index": 1}), Value::Null] {
        assert_eq!(roughening(&[usual.clone(), other, usual.clone()]), (None, 0));
    }
    let tiled = json!({"index": 1, "extensions": {"KHR_texture_transform": {"scale": [10, 10]}}});
    for apart in [tiled, json!({"index": 1, "texCoord": 1})] {
        assert_eq!(roughening(&[apart]), (None, 0));
    }
}

#[test]
fn the_transform_in_the_specification_shows_the_lower_left_quarter() {
    let transform =
        json!({"offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 1});
    let map = color_map(&with_color_map(json!({"index": 0, "extensions": {"KHR_texture_transform": transform}})));
    assert_eq!(map.uv_set, 1);
    for (uv, expected) in [(Vec2::X, [0.0, 0.5]), (Vec2::Y, [0.5, 1.0]), (Vec2::ONE, [0.5, 0.5])] {
        assert!(map.transform.transform_point2(uv).abs_diff_eq(expected.into(), 1e-6), "{uv}");
    }
}

#[test]
fn samplers_give_wrap_modes_and_filters() {
    use Filter::{Linear, Nearest};
    let gltf = with_color_map(json!({"index": 0})).with("/textures/0/sampler", json!(0));
    let with = |sampler: Value| color_map(&gltf.with("/samplers", json!([sampler])));
    assert_eq!(with(json!({})), Map::new(0));
    let map = with(json!({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}));
    assert_eq!((map.wrap, map.magnify, map.minify), ([Wrap::Clamp, Wrap::Mirror], Nearest, Linear));
    let filters =
        [[Nearest, Linear], [Linear, Linear], [Nearest, Nearest], [Linear, Nearest], [Nearest, Linear], [Linear; 2]];
    for (code, expected) in [9728, 9729, 9984, 9985, 9986, 9987].into_iter().zip(filters) {
        let map = with(json!({"minFilter": code}));
        assert_eq!([map.minify, map.mips], expected, "{code}");
    }
}

#[test]
fn images_are_found_in_files_data_uris_and_buffer_views() {
    let (folder, mut gltf) = (Folder::new(), with_color_map(json!({"index": 0})));
    let view = gltf.accessor(super::gltf_builder::U8, "SCALAR", b"pixels");
    let image_of = |gltf: &Gltf, image: Value| {
        let Model { mut textures, .. } = folder.load("a.glb", gltf.with("/images", json!([image])).glb()).unwrap();
        (textures[0].name.clone(), textures.remove(0).texture.images.remove(0).1)
    };
    let (path, literal) = (folder.write("Maps/old w\u{f6}od.PNG", "x"), folder.write("50%25.png", "x"));
    let found = image_of(&gltf, json!({"uri": "maps/old%20w%C3%B6od.png", "name": "wood"}));
    assert_eq!(found, ("maps/old w\u{f6}od.png".into(), ImageSource::File(path)));
    assert_eq!(image_of(&gltf, json!({"uri": "50%25.png"})).1, ImageSource::File(literal));
    let found = image_of(&gltf, json!({"uri": "data:image/png;base64,cGl4ZWxz"}));
    assert_eq!(found, ("image 0".into(), ImageSource::Encoded(b"pixels"[..].into())));

    let (name, ImageSource::PartOfFile(path, range)) = image_of(&gltf, json!({"bufferView": view, "name": "wood"}))
    else {
        panic!("the image was copied out of its file");
    };
    assert_eq!(
        (&*name, &std::fs::read(path).unwrap()[range.start as usize..range.end as usize]),
        ("wood", &b"pixels"[..])
    );
    let uri = format!("data:,{}", String::from_iter(gltf.buffer.iter().map(|byte| format!("%{byte:02x}"))));
    let found = image_of(&gltf.with("/buffers/0/uri", json!(uri)), json!({"bufferView": view}));
    assert_eq!(found.1, ImageSource::Encoded(b"pixels"[..].into()));
}

#[test]
fn the_image_of_an_extension_is_preferred_unless_it_is_missing() {
    for name in ["KHR_texture_basisu", "EXT_texture_webp"] {
        let gltf = with_color_map(json!({"index": 0})).with("/textures/0/extensions", json!({name: {"source": 5}}));
        let (folder, gltf) = (Folder::new(), gltf.with("/extensionsRequired", json!([name])));
        for (wanted, warnings) in [("0.png", &["image 5 is missing"][..]), ("5.png", &[])] {
            folder.write(wanted, "x");
            let model = folder.load("a.glb", gltf.glb()).unwrap();
            assert_eq!(Vec::from_iter(model.textures.iter().map(|entry| &entry.name)), [wanted]);
            assert_warnings(&model, warnings);
        }
    }
}

#[test]
fn a_map_that_cannot_be_drawn_is_left_out_with_a_warning() {
    let third_set = with_color_map(json!({"index": 0, "texCoord": 2}));
    let no_image = with_color_map(json!({"index": 0})).with("/textures", json!([{}]));
    for (gltf, warning) in [(third_set, "TEXCOORD_2"), (no_image, "texture 0 is left out")] {
        let model = gltf.load().unwrap();
        assert_warnings(&model, &[warning]);
        assert_eq!((model.textures.len(), model.materials[0].material.base_color_map), (0, None));
    }
}

#[test]
fn tangents_are_read_and_morphed_only_under_a_normal_map_with_normals() {
    let mut gltf = with_materials(json!([{}, {"normalTexture": {"index": 0, "texCoord": 1}}, {}]));
    let (tangents, offsets) =
        (gltf.floats("VEC4", &[[1.0, 0.0, 0.0, -1.0]; 3]), gltf.floats("VEC3", &[[0.0, 1.0, 0.0]; 3]));
    for primitive in gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap() {
        primitive["attributes"]["TANGENT"] = json!(tangents);
        primitive["targets"] = json!([{"TANGENT": offsets}]);
    }
    let mesh = gltf.with("/meshes/0/weights", json!([0.5])).load().unwrap().meshes.remove(0).mesh;
    let morphed = mesh.posed(&[], &[0.5]).tangents;
    assert_eq!(morphed, [[Vec4::ZERO; 3], [Vec4::new(1.0, 0.5, 0.0, -1.0); 3], [Vec4::ZERO; 3]].concat());
    assert_eq!(mesh.tangent_uv_set, Some(1));

    gltf.json["meshes"][0]["primitives"][1]["attributes"].as_object_mut().unwrap().remove("NORMAL");
    let mesh = gltf.load().unwrap().meshes.remove(0).mesh;
    assert_eq!((mesh.tangents.len(), mesh.tangent_uv_set), (0, Some(1)));
}

#[test]
fn bad_maps_are_refused_with_place_and_cause() {
    let gltf = with_color_map(json!({"index": 0})).with("/textures/0/sampler", json!(0)).with("/samplers", json!([{}]));
    let cases = [
        ("/materials/0/normalTexture", json!({"index": 8}), "normalTexture: the index 8 is out of range: 'textures'"),
        ("/materials/0/normalTexture", json!({"index": 0, "scale": 1e39}), "normal scale must be finite"),
        ("/textures/0/source", json!(8), "texture 0: the index 8 is out of range: 'images'"),
        ("/textures/0/sampler", json!(1), "texture 0: the index 1 is out of range: 'samplers'"),
        ("/samplers/0/wrapT", json!(1), "sampler 0: 1 is not a wrap mode"),
        ("/samplers/0/minFilter", json!(1), "sampler 0: 1 is not a filter"),
        ("/images/0/bufferView", json!(9), "image 0: the index 9 is out of range: 'bufferViews'"),
    ];
    for (pointer, value, cause) in cases {
        assert_refused(gltf.with(pointer, value).load(), "material 0", cause);
    }
    // These are images that cannot be decoded, and no fault of the file's structure.
    for (image, cause) in
        [(json!({}), "neither"), (json!({"uri": ""}), "neither"), (json!({"uri": "data:;base64,!"}), "base64")]
    {
        let model = gltf.with("/images", json!([image])).load().unwrap();
        assert!(model.warnings.iter().any(|warning| warning.contains("image 0") && warning.contains(cause)));
        assert_eq!(model.textures[0].texture.images[0].1, ImageSource::Encoded([].into()));
    }
    let mut gltf = gltf.with("/images/0/bufferView", json!(3));
    gltf.json["bufferViews"].as_array_mut().unwrap().push(json!({"buffer": 0, "byteOffset": 8, "byteLength": 1e9}));
    assert_refused(gltf.load(), "material 0", "image 0: buffer view 3 runs past");
}
