//! The viewer, on an X server of its own.

pub mod desk;
mod files;
mod landscapes;
mod overlay;
mod tools;
mod windows;

use serde_json::{Value, json};

use crate::command::workshop::{CHECKED, Workshop};
use desk::Desk;

#[test]
fn the_viewer_moves_by_mouse_and_keys() {
    let Some(mut desk) = Desk::open(Workshop::new(), &format!("view box.obj --size 200x150 --aa none {CHECKED}"))
    else {
        return;
    };
    let first = desk.until_it_matches("box.obj --size 200x150");
    let drag = |button| {
        format!("mousemove --window WINDOW 60 60 mousedown {button} mousemove --window WINDOW 80 70 mouseup {button}")
    };
    for (gesture, release) in [
        (drag(1), None),
        (drag(2), None),
        (drag(3), None),
        ("click 5".to_owned(), None),
        ("keydown s".to_owned(), Some("keyup s")),
    ] {
        desk.xdotool(&gesture);
        desk.until_picture(&gesture, |shot| *shot != first);
        if let Some(release) = release {
            desk.xdotool(release);
        }
        desk.until_it_matches("box.obj --size 200x150");
        desk.xdotool("key Home");
        desk.until_picture("it is home again", |shot| *shot == first);
    }
    desk.quit();
    assert!(desk.workshop.read("stderr").contains("orbit"), "the keys are explained");
}

#[test]
fn the_viewer_resizes_hides_and_changes_its_settings() {
    let arguments = format!("view box.obj --size 200x150 --stats stats.json --aa none {CHECKED}");
    let Some(mut desk) = Desk::open(Workshop::new(), &arguments) else { return };
    desk.xdotool("windowsize WINDOW 333 201");
    desk.until_it_matches("box.obj --size 333x201");
    desk.xdotool("windowunmap --sync WINDOW windowmap --sync WINDOW windowfocus --sync WINDOW");
    desk.until_it_matches("box.obj --size 333x201");

    desk.xdotool("key 2 r r o bracketright f");
    desk.until("the title follows", |desk| {
        let title = desk.xdotool("getwindowname WINDOW");
        (title.contains("of 12 triangles") && title.ends_with("clusters, error 2, raster tiled, no occlusion"))
            .then_some(())
    });
    desk.quit();
    let stats: Value = serde_json::from_str(&desk.workshop.read("stats.json")).unwrap();
    assert_eq!((&stats["size"], &stats["geometry"]["clusters_tiled"]), (&json!([333, 201]), &json!(1)));
}
