//! Lists of materials, parents, decals and paint: in packs, and from there in a renderer.

use grainwork::glam::{DAffine3, DVec3};
use grainwork::{Instance, Model, Pack, Residency, UpAxis};

use super::Studio;
use crate::import::assert_near;
use crate::support::packs::bytes_of;
use crate::support::stage::{Stage, with};

const SCENE: &str = "include = ['colors.toml']\nmodels = { ball = 'ball.obj', line = 'line.obj' }\n\
    decal_kinds.spot = { material = 'pale', size = 2 }\ndecals = [{ kind = 'spot', position = [0, 0, 1] }]\n\
    instances = [{ model = 'line' }, { model = 'ball' },\n\
    { model = 'ball', materials.0 = 'pale', receives_decals = false, paint = 'ball.paint' }]";

/// Its line has nothing to draw, and so is left out.
fn studio() -> Studio {
    let studio = Studio::new();
    studio.write_sphere("ball.obj", 4);
    studio.write("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n");
    studio.write("colors.toml", "materials = { red = { base_color = [1, 0, 0] }, pale = { inherits = 'red' } }");
    studio.write("ball.paint", "dab 0 1 0 0 0.5 1 1");
    studio.write("scene.toml", SCENE);
    studio
}

#[test]
fn a_pack_holds_them_and_is_placed_and_turned_with_them() {
    let studio = studio();
    studio.pack("scene.toml").pack.save(studio.path("scene.grain")).unwrap();
    let (source, packed) =
        (Model::load(studio.path("scene.toml")).unwrap(), Pack::open(studio.path("scene.grain")).unwrap().model);
    assert_eq!((&packed.decals, &packed.decal_kinds), (&source.decals, &source.decal_kinds));
    assert_eq!((packed.meshes.len(), packed.paint[0].instance, &packed.paint[0].dabs), (1, 1, &source.paint[0].dabs));
    assert_eq!(Vec::from_iter(packed.instances.iter().map(|instance| instance.receives_decals)), [true, false]);

    let turned = studio.try_pack("scene.grain", |it| (it.up, it.unit_scale) = (Some(UpAxis::Z), Some(3.0)));
    let turned = turned.unwrap().pack.model;
    assert_near(turned.decals[0].position, [0.0, 3.0, 0.0]);
    assert_eq!((turned.decals[0].size.x, turned.decal_kinds[0].decal.size.x), (6.0, 6.0));

    let outer = "models = { a = 'ball.obj', b = 'scene.grain' }\nmaterials.own = {}\n\
        groups.first.instances = [{ model = 'a', materials.0 = 'own' }]\ninstances = [{ group = 'first' }, { model = 'b' }]";
    studio.write("outer.toml", outer);
    let model = studio.pack("outer.toml").pack.model;
    let name = |material: usize| model.materials[material].name.as_str();
    let first_slots = model.instances.iter().map(|instance| name(model.materials_of(instance)[0]));
    assert_eq!(Vec::from_iter(first_slots), ["own", "default", "pale"]);
    let pale = model.decals[0].material;
    assert_eq!((name(pale), model.materials[pale].parent.map(name), model.paint[0].instance), ("pale", Some("red"), 2));

    studio.write("colors.toml", "materials.pale.metallic = 0.25");
    assert_eq!(studio.pack("scene.toml").pack.model.materials[0].material.metallic, 0.25);
}

#[test]
fn wrong_indices_and_cycles_of_parents_are_refused() {
    let pack = Pack::read("x.grain", bytes_of(&studio().pack("scene.toml").pack)).unwrap();
    type Damage = fn(&mut Pack);
    let cases: [(Damage, &str); 9] = [
        (|pack| pack.model.material_lists[0][0] = 9, "list 0 lacks"),
        (|pack| pack.model.instances[0].material_list = Some(1), "instance 0"),
        (|pack| pack.model.meshes[0].materials.push(0), "instance 1"),
        (|pack| pack.model.decal_kinds[0].decal.material = 9, "a decal names"),
        (|pack| pack.model.decals[0].opacity = 2.0, "opacity"),
        (|pack| pack.model.paint[0].instance = 2, "painted instance 2"),
        (|pack| pack.model.paint[0].dabs[0].layer = 3, "layer"),
        (|pack| pack.model.materials[0].parent = Some(9), "parent"),
        (|pack| pack.model.materials[0].parent = Some(1), "its own parent"),
    ];
    for (damage, cause) in cases {
        let error = with(&pack, damage).write(std::io::sink(), "sink").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_renderer_loads_places_and_unloads_them() {
    let (studio, mut stage) = (studio(), Stage::new());
    let model = studio.pack("scene.toml").pack.model;
    let renderer = &mut stage.renderer;
    let cycle = with(&model, |model| model.materials[0].parent = Some(1));
    assert!(renderer.load_model(&cycle, Residency::default()).is_err());

    let mut loaded = renderer.load_model(&model, Residency::default()).unwrap();
    let (red, pale, list) = (loaded.materials[0], loaded.materials[1], loaded.material_lists[0]);
    renderer.set_material(red, &with(renderer.material(red).unwrap(), |it| it.roughness = 0.125)).unwrap();
    assert_eq!(renderer.material(pale).unwrap().roughness, 0.125);
    let shift = DAffine3::from_translation(DVec3::X);
    let (instances, decals) = (renderer.place_model(&loaded, shift).unwrap(), renderer.place_decals(&loaded, shift));
    let decal = decals.unwrap()[0];
    assert_near(renderer.decal(decal).unwrap().position, [1.0, 0.0, 1.0]);
    assert_eq!(
        (renderer.dabs(instances[0]).unwrap(), renderer.dabs(instances[1]).unwrap()),
        (&[][..], &model.paint[0].dabs[..])
    );
    assert!(renderer.remove_material_list(list).unwrap_err().to_string().contains("still has 1 instances"));

    let wide = renderer.add_mesh(&model.meshes[0].mesh, &[red, red]).unwrap();
    let short = with(&Instance::new(wide, shift), |instance| instance.material_list = Some(list));
    assert!(renderer.add_instance(&short).unwrap_err().to_string().contains("the list only 1"));
    renderer.remove_mesh(wide).unwrap();

    instances.into_iter().for_each(|id| renderer.remove_instance(id).unwrap());
    renderer.remove_decal(decal).unwrap();
    renderer.unload_model(&mut loaded).unwrap();
    assert!(renderer.material(red).is_err() && renderer.material(pale).is_err());
    assert!(renderer.remove_material_list(list).unwrap_err().to_string().contains("has been removed"));
    stage.close();
}

#[test]
fn a_pack_that_a_scene_deforms_should_have_been_baked_with_closed_seams() {
    let studio = studio();
    let scene = |model: &str, material: &str| {
        let text =
            format!("models.a = {model}\nmaterials.b = {material}\ninstances = [{{ model = 'a', material = 'b' }}]");
        studio.write("outer.toml", text);
        studio.try_pack("outer.toml", |_| {})
    };
    let asks_for_flag = |text: &String| text.contains("--closes-seams");
    for (choice, expected) in [(None, 1), (Some(true), 0)] {
        let pack = studio.try_pack("ball.obj", |settings| settings.closes_seams = choice).unwrap().pack;
        assert_eq!(pack.model.meshes[0].mesh.closes_seams(), choice.is_some());
        pack.save(studio.path("ball.grain")).unwrap();
        let windy = scene("'ball.grain'", "{ offset = { maximum = 1, wind = true } }").unwrap().pack.model.warnings;
        assert_eq!(windy.into_iter().filter(asks_for_flag).count(), expected);
        assert!(!scene("'ball.grain'", "{}").unwrap().pack.model.warnings.iter().any(asks_for_flag));
    }
    assert!(asks_for_flag(&scene("{ path = 'ball.grain', closes_seams = true }", "{}").unwrap_err().to_string()));
}
