//! Textured models, the flags that go with them, and the planet.

use grainwork::glam::UVec2;
use serde_json::Value;

use super::workshop::{CHECKED, Workshop};
use crate::support::textures::png;

const HEAD_ON: &str = "--eye 0,0,1 --target 0,0,0 --ortho 2";

/// With `flag.obj`, whose quarters are black, red, green and yellow. Its map is named as Windows tools do.
fn workshop() -> Workshop {
    let workshop = Workshop::new();
    let corners = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
    workshop.write("flag.obj", format!("mtllib flag.mtl\n{corners}usemtl cloth\nf 1/1 2/2 3/3 4/4\n"));
    workshop.write("flag.mtl", "newmtl cloth\r\nKd 1 1 1\r\nmap_Kd .\\\\My Maps\\\\FLAG.PNG\r\n");
    std::fs::create_dir(workshop.path("my maps")).unwrap();
    workshop.write(
        "my maps/flag.png",
        png(UVec2::splat(1024), |at| [(at.x / 512 * 255) as u8, (at.y / 512 * 255) as u8, 0]),
    );
    workshop
}

fn figures(workshop: &Workshop) -> Value {
    serde_json::from_str(&workshop.read("stats.json")).unwrap()
}

#[test]
fn a_textured_model_and_its_pack_are_drawn_upright_and_unlit_as_they_are_stored() {
    let workshop = workshop();
    let options = format!("--size 64x64 --unlit --stats stats.json {HEAD_ON}");
    let picture = workshop.render("a.png", &format!("flag.obj {options}"));
    for (x, y, red, green) in [(16, 16, 0.0, 0.0), (48, 16, 1.0, 0.0), (16, 48, 0.0, 1.0), (48, 48, 1.0, 1.0)] {
        assert!(picture.at(x, y).iter().zip([red, green, 0.0, 1.0]).all(|(a, b)| (a - b).abs() < 0.01), "{x}, {y}");
    }
    assert_eq!(figures(&workshop)["textures_baked"], 1);

    workshop.run("bake flag.obj -o flag.grain --page-size 256 --page-border 8").succeeded();
    let info = workshop.run("info flag.grain --json --verify").json();
    assert_eq!([&info["textures"], &info["texture_data"]["pages"]], [1, 16 + 4 + 9]);
    assert!(workshop.render("b.png", &format!("flag.grain {options} --resident-textures")) == picture);
    let textures = &figures(&workshop)["textures"];
    assert!(textures["resident_bytes"] == info["texture_data"]["memory_bytes"] && textures["requested_pages"] == 0);
}

#[test]
fn a_small_pool_is_a_warning_and_a_mip_bias_in_the_figures() {
    let workshop = workshop();
    let render = format!("render flag.obj -o a.png --size 64x64 --mip-bias -4 --stats stats.json {HEAD_ON} {CHECKED}");
    assert!(!workshop.run(&render).succeeded().stderr.contains("warning"));
    assert_eq!(figures(&workshop)["textures"]["requested_pages"], 64 + 16 + 4 + 1 + 1);
    assert!(workshop.run(&format!("{render} --texture-pool 1")).succeeded().stderr.contains("a mip bias of 1"));
    let textures = &figures(&workshop)["textures"];
    assert!(textures["mip_bias"] == 1.0 && textures["pool_bytes"] == 1 << 20, "{textures}");
    for (wrong, word) in
        [("--feedback 2", "feedback"), ("--anisotropy 0", "1 to 16"), ("--page-size 100", "128 or 256")]
    {
        workshop.run(&format!("{render} {wrong}")).failed(2, &[word]);
    }
    workshop.run(&format!("{render} --sky none.hdr")).failed(1, &["none.hdr"]);
}

#[test]
fn a_bad_image_is_a_warning_unless_strict() {
    let workshop = workshop();
    let render = format!("render flag.obj -o a.png --size 8x8 --show base-color {HEAD_ON} {CHECKED}");
    let whole = std::fs::read(workshop.path("my maps/flag.png")).unwrap();
    for content in [Some(&whole[..whole.len() / 2]), None] {
        match content {
            Some(bytes) => workshop.write("my maps/flag.png", bytes),
            None => std::fs::remove_file(workshop.path("my maps/flag.png")).unwrap(),
        }
        let stderr = workshop.run(&render).succeeded().stderr.to_lowercase();
        assert!(stderr.contains("warning") && stderr.contains("flag.png"), "{stderr}");
        assert!(workshop.image("a.png").pixels.iter().all(|pixel| *pixel == [1.0; 4]));
        assert!(workshop.run(&format!("{render} --strict")).failed(1, &[]).stderr.to_lowercase().contains("flag.png"));
    }
}

#[test]
fn the_planet_is_sharp_from_orbit_to_the_ground_in_a_small_pool() {
    let workshop = Workshop::new();
    for camera in [0, 3] {
        let options = format!("--detail 0.03 --size 96x54 --camera {camera} --texture-pool 16 --stats stats.json");
        let picture = workshop.render("a.png", &format!("demo:planet {options} --show base-color"));
        let mut colors = Vec::from_iter(picture.pixels.iter().map(|pixel| pixel.map(f32::to_bits)));
        colors.sort_unstable();
        colors.dedup();
        assert!(colors.len() > 500 && picture.at(48, 40)[3] == 1.0 && picture.at(95, 0)[3] == 0.0, "{}", colors.len());
        let textures = &figures(&workshop)["textures"];
        assert!(textures["mip_bias"] == 0.0 && textures["requested_pages"].as_u64() > Some(0), "{textures}");
    }
    workshop.run("bake demo:planet --detail 0.001 -o a.grain").failed(1, &["generated"]);
}

#[test]
fn a_map_that_is_lost_leaves_the_factor_as_it_was_written() {
    let workshop = workshop();
    let mut grey = Vec::new();
    png::Encoder::new(&mut grey, 2, 1).write_header().unwrap().write_image_data(&[0, 255]).unwrap();
    workshop.write("wall_b.png", grey);
    let factors = "newmtl cloth\nKd 0.8 0 0\nKe 0 0 0\nPm 0\nNs 900\n";
    let scene =
        "[models]\na = 'flag.obj'\n[[instances]]\nmodel = 'a'\nmaterial = 'm'\n[materials.m]\nroughness = 0.3\n";
    let pictures = [false, true].map(|has_maps| {
        let maps = |text: &'static str| if has_maps { text } else { "" };
        workshop.write(
            "flag.mtl",
            [factors, maps("map_Ke a.png\nmap_Pm b.png\nmap_Ns c.png\nmap_Bump wall_b.png")].concat(),
        );
        workshop.write(
            "scene.toml",
            [scene, maps("emissive_map = 'a.png'\norm_map = 'b.png'\nbase_color_map = 'c.png'")].concat(),
        );
        ["flag.obj", "scene.toml"].map(|input| workshop.render("out.png", &format!("{input} --size 8x8 {HEAD_ON}")))
    });
    assert!(pictures[0] == pictures[1]);
    let stderr = workshop.run("bake flag.obj -o a.grain").succeeded().stderr;
    assert!(stderr.lines().any(|line| line.contains("wall_b.png") && line.contains("grey")), "{stderr}");
}

#[test]
fn uvs_that_cannot_serve_are_a_warning_and_spoil_no_others() {
    let workshop = workshop();
    let options = format!("--size 16x16 --unlit {HEAD_ON}");
    let healthy = workshop.render("a.png", &format!("flag.obj {options}"));
    workshop.write("stray.obj", workshop.read("flag.obj") + "v -2 0 0\nvt 1e9 -1e9\nf 1/1 4/4 5/5\n");
    assert!(workshop.render("b.png", &format!("stray.obj {options}")) == healthy);
    assert!(workshop.run("info stray.obj").succeeded().stderr.contains("has 1 UVs that are not finite or past 65536"));

    workshop.write("scene.toml", "[models]\na = 'square.obj'\n[[instances]]\nmodel = 'a'\nmaterial = 'm'\n[materials.m]\nnormal_map = 'my maps/flag.png'");
    assert!(
        workshop.run("bake scene.toml -o a.grain").succeeded().stderr.contains("square.obj: the mesh lacks UV set 0")
    );
}
