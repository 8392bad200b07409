//! The manual's Rust, C and CMake. Each block stands, word for word, in a program that is run.

use grainwork::glam::{DAffine3, Vec3};
use grainwork::{ImageSource, Lightmap, Map, Material, Mesh, Paging, Result, Texture, TextureUsage};

use super::props::furnish;
use super::{blocks, read};
use crate::command::workshop::Workshop;
use crate::support::shapes::baked;
use crate::support::stage::Stage;
use crate::support::textures::canvas;

#[test]
fn every_block_of_code_stands_in_a_test() {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    for (language, file) in [("rust", file!()), ("c", "tests/c/manual.c"), ("cmake", "tests/c/run")] {
        for block in blocks(language) {
            assert!(squeezed(&read(file)).contains(&squeezed(&block)), "{file} lacks\n{block}");
        }
    }
}

#[test]
fn marks_are_pushed_onto_a_mesh() {
    let mut mesh = Mesh::default();
    mesh.positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
    mesh.push_lines([[0, 1], [1, 2]]);
    mesh.push_points([0]);
    assert_eq!([baked(&mesh).line_count(), baked(&mesh).point_count()], [2, 1]);
}

#[test]
fn files_become_a_map_and_a_lightmap() -> Result<()> {
    let (workshop, mut stage, mut material) = (Workshop::new(), Stage::new(), Material::default());
    let [brick_png, room_exr] = ["brick.png", "room.exr"].map(|name| {
        furnish(&workshop, name);
        workshop.path(name)
    });
    let (instance, renderer) = (stage.show(&baked(&canvas()), DAffine3::IDENTITY), &mut stage.renderer);

    let source = Texture::new(ImageSource::File(brick_png), TextureUsage::Color);
    let texture = renderer.add_texture(&grainwork::bake_texture(&source, Paging::default())?)?;
    material.base_color_map = Some(Map::new(texture));
    renderer.add_material(&material)?;

    let source = Texture::new(ImageSource::File(room_exr), TextureUsage::Lightmap);
    let texture = renderer.add_texture(&grainwork::bake_texture(&source, Paging::default())?)?;
    renderer.set_lightmap(instance, Some(&Lightmap::new(texture)))?;
    assert_eq!(renderer.lightmap(instance)?.map(|lightmap| lightmap.texture), Some(texture));
    stage.close();
    Ok(())
}
