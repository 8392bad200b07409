//! Landscapes, runtime textures and imprints in packs.

use grainwork::{ImprintShape, Pack, Summary};

use super::Studio;
use crate::support::heightmaps::{png8, png16};
use crate::support::packs::bytes_of;

const SCENE: &str = "models.road = 'road.obj'\nmaterials = { soil = {}, rock = {} }\n\
    [landscapes.land]\nheightmap = 'land.png'\nheights = [-30, 70]\nsize = [100, 200]\ndraws_into = 'wet'\n\
    layers = [{ material = 'soil' }, { material = 'rock', slope = [20, 60], weights = 'rock.png' }]\n\
    [runtime_textures.wet]\ncontent = 'mask'\nover = 'land'\n\
    [[imprints]]\nmodel = 'road'\nmaterial = 'rock'\n[[imprints]]\nsize = 2\nmaterial = 'soil'\ninto = 'wet'";

fn baked() -> (Studio, Pack) {
    let studio = Studio::new();
    studio.write_sphere("road.obj", 4);
    studio.write("land.png", png16([40, 70], |x, y| (9 + x * x * 20 + y * 300) as u16));
    studio.write("rock.png", png8([7, 300], |x, y| (x * 37 + y * y) as u8));
    studio.write("scene.toml", SCENE);
    let pack = studio.try_pack("scene.toml", |_| {}).unwrap().pack;
    (studio, pack)
}

#[test]
fn the_ground_comes_back_as_it_was() {
    let (studio, pack) = baked();
    let bytes = bytes_of(&pack);
    let read = Pack::read("a.grain", bytes.clone()).unwrap();
    let (before, after) = (&pack.model.landscapes[0], &read.model.landscapes[0]);
    assert_eq!((&after.name, &after.landscape), (&before.name, &before.landscape));
    assert!(before.files.is_some() && after.files.is_none());
    assert_eq!((read.model.runtime_textures.len(), read.model.imprints.len(), read.model.meshes.len()), (1, 2, 1));
    assert_eq!(read.model.runtime_textures, pack.model.runtime_textures);
    assert_eq!(read.model.imprints, pack.model.imprints);
    assert!(bytes_of(&read) == bytes);
    assert_eq!((read.bounds.min.x, read.bounds.max.z), (-50.0, 100.0));
    assert_eq!(Summary::of_file(studio.path("scene.toml")).unwrap().bounds, read.bounds);

    studio.write("a.grain", bytes);
    let outer = "models = { ball = 'road.obj', all = 'a.grain' }\ninstances = [{ model = 'ball' }, { model = 'all' }]";
    studio.write("outer.toml", outer);
    let model = studio.try_pack("outer.toml", |_| {}).unwrap().pack.model;
    assert!(matches!(model.imprints[0].shape, ImprintShape::Mesh(1, _)));
    assert_eq!(model.materials[model.landscapes[0].landscape.layers[1].material].name, "rock");
    let scaled = studio.try_pack("a.grain", |settings| settings.unit_scale = Some(2.0));
    assert!(scaled.unwrap_err().to_string().contains("cannot take another up axis or unit"));
}

#[test]
fn damaged_maps_and_wrong_indices_are_refused() {
    let (_studio, pack) = baked();
    let mut bytes = bytes_of(&pack);
    // Without a panorama or instances, the maps end where the contents start.
    let last = bytes.len() - u32::from_le_bytes(bytes[24..28].try_into().unwrap()) as usize - 1;
    bytes[last] ^= 1;
    assert!(Pack::read("a.grain", bytes).unwrap_err().to_string().contains("landscape 0: the checksum"));

    let mut model = pack.model.clone();
    model.landscapes[0].landscape.layers[0].material = 99;
    assert!(Pack::of_model(model).unwrap_err().to_string().contains("material that does not exist"));
    let mut model = pack.model.clone();
    model.meshes.clear();
    assert!(Pack::of_model(model).unwrap_err().to_string().contains("mesh that does not exist"));
}
