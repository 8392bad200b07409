//! Copies that a scene file scatters over a surface.

use grainwork::glam::{DAffine3, DVec3};
use grainwork::{Model, Result};

use crate::import::{assert_refused, assert_warnings};
use crate::scene_file::folder;

/// Level from x = 0 to 10 and then rising at 45 degrees to 20, and 10 deep. Its level part is red and then black.
const GROUND: &str = "v 0 0 0 1 0 0\nv 0 0 10 1 0 0\nv 10 0 10 0 0 0\nv 10 0 0 0 0 0\nv 20 10 10 0 0 0\nv 20 10 0 0 0 0\n\
    vt 0 0\nvt 0 1\nvt 0.5 1\nvt 0.5 0\nvt 1 1\nvt 1 0\nf 1/1 2/2 3/3 4/4\nf 4/4 3/3 5/5 6/6\n";

/// The keys are on line 7.
fn load(keys: &str) -> Result<Model> {
    let (folder, mut map) = (folder(), Vec::new());
    let texels = Vec::from_iter((0..64).map(|x| if (16..32).contains(&x) { 255 } else { 0 }));
    png::Encoder::new(&mut map, 64, 1).write_header().unwrap().write_image_data(&texels).unwrap();
    folder.write("map.png", map);
    folder.write("ground.obj", GROUND);
    let head = "models = { tile = 'tile.obj', ground = 'ground.obj' }\n[[instances]]\nmodel = 'ground'\nposition = [0, 5, 0]\n";
    folder.load("scene.toml", format!("{head}[[instances]]\nmodel = 'tile'\nscatter = {{ over = 'ground', {keys} }}"))
}

fn copies(keys: &str) -> Vec<DAffine3> {
    load(keys).unwrap().instances[1..].iter().map(|instance| instance.transform).collect()
}

fn share(copies: &[DAffine3], is_counted: impl Fn(DVec3) -> bool) -> f64 {
    copies.iter().filter(|copy| is_counted(copy.translation)).count() as f64 / copies.len() as f64
}

#[test]
fn copies_lie_evenly_on_the_placed_surface_and_more_of_them_move_none() {
    let all = copies("count = 4000");
    assert_eq!((all.len(), share(&all, |at| (at.y - 5.0 - (at.x - 10.0).max(0.0)).abs() < 1e-4)), (4000, 1.0));
    assert!((share(&all, |at| at.x < 10.0) - 1.0 / (1.0 + 2f64.sqrt())).abs() < 0.03);
    assert!(all.iter().all(|copy| copy.y_axis.abs_diff_eq(DVec3::Y, 1e-9)));
    assert_eq!(copies("count = 100"), all[..100]);
    assert_ne!(copies("count = 100, seed = 9"), all[..100]);
    assert_eq!(copies("density = 2").len(), 483);
}

#[test]
fn limits_and_masks_keep_copies_away() {
    assert_eq!(share(&copies("count = 200, slope = [0, 30]"), |at| at.x <= 10.0), 1.0);
    assert_eq!(share(&copies("count = 200, height = [12, inf]"), |at| at.x >= 17.0), 1.0);
    assert!((195..=205).contains(&copies("density = 2, slope = [0, 30]").len()));
    assert!((share(&copies("count = 3000, vertex_color = 'Red'"), |at| at.x < 5.0) - 0.75).abs() < 0.03);
    assert_eq!(share(&copies("count = 200, map = 'map.png'"), |at| (4.8..10.2).contains(&at.x)), 1.0);
    assert_eq!(share(&copies("count = 200, map = 'map.png', invert = true"), |at| (5.2..9.8).contains(&at.x)), 0.0);

    let spaced = copies("count = 1000, spacing = 2");
    let is_apart = |(index, one): (usize, &DAffine3)| {
        spaced[..index].iter().all(|it| it.translation.distance(one.translation) >= 2.0)
    };
    assert!(spaced.len() > 30 && spaced.iter().enumerate().all(is_apart));
    assert_warnings(&load("count = 1000, spacing = 2").unwrap(), &["of 1000 scattered copies found room"]);
}

#[test]
fn copies_are_scaled_turned_and_leant() {
    let normal = DVec3::new(-1.0, 1.0, 0.0).normalize();
    let all = copies("count = 300, slope = [40, 50], align = true, tilt = 10, scale = [2, 3]");
    let range = |of: &dyn Fn(&DAffine3) -> f64| {
        all.iter().map(of).fold([f64::MAX, 0.0], |[low, high], it| [low.min(it), it.max(high)])
    };
    assert_eq!(range(&|copy| copy.x_axis.length()).map(|scale| (scale * 10.0).round()), [20.0, 30.0]);
    assert_eq!(range(&|copy| copy.y_axis.angle_between(normal).to_degrees())[1].round(), 10.0);
    assert!(copies("count = 9, turn = 90").iter().all(|copy| copy.x_axis.abs_diff_eq(DVec3::NEG_Z, 1e-9)));
}

#[test]
fn a_wrong_scatter_is_refused_at_its_line() {
    for (keys, cause) in [
        ("seed = 1", "needs the key 'count'"),
        ("count = 1, density = 1", "not both"),
        ("count = 1, scale = [2, 1]", "lower value first"),
        ("count = 1, spaceing = 1", "did you mean 'spacing'?"),
        ("count = 1, invert = true", "needs a 'vertex_color' or a 'map'"),
        ("density = 1e9", "the limit"),
    ] {
        assert_refused(load(keys), "line 7", cause);
    }
}
