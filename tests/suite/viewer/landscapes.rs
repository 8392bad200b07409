//! The brush for landscapes, and where its work goes.

use super::desk::Desk;
use crate::command::landscapes::field;
use crate::command::workshop::CHECKED;

/// From above. A unit is 32 pixels.
const VIEW: &str = "--size 200x150 --eye 0,10,0 --target 0,0,0 --ortho 6.25";
/// Columns of the middle row.
const LEFT: u32 = 50;
const RIGHT: u32 = 150;

impl Desk {
    fn until_blue(&mut self, column: u32, is_blue: bool) {
        self.until_picture("the layer changes", |shot| {
            let [_, green, blue] = shot.pixels[75 * 200 + column as usize];
            if is_blue { blue > 200 && green < 90 } else { green > 200 && blue < 90 }
        });
    }

    fn paint_until_blue(&mut self, column: u32) {
        self.xdotool(&format!("mousemove --window WINDOW {column} 75 mousedown 1"));
        self.until_blue(column, true);
        self.xdotool("mouseup 1 mousemove --window WINDOW 2 2");
    }
}

#[test]
fn the_ground_is_painted_raised_and_undone_and_its_maps_come_back() {
    let Some(mut desk) = Desk::open(field(), &format!("view field.toml {VIEW} --show base-color {CHECKED}")) else {
        return;
    };
    desk.xdotool("key g n n n");
    desk.until_title("ground, paint layer 1");
    desk.paint_until_blue(LEFT);
    desk.paint_until_blue(RIGHT);
    desk.xdotool("key F5 z");
    desk.until_blue(RIGHT, false);
    desk.until_title("unsaved maps");
    desk.xdotool("key F3 n");
    desk.until_title("field.toml | ground, raise");
    assert!(desk.workshop.path("field.field.blue.paint.png").exists());

    // Closing the window saves, even in the middle of a stroke.
    desk.xdotool(&format!("mousemove --window WINDOW {RIGHT} 75 mousedown 1"));
    desk.until_title("unsaved maps");
    desk.quit();
    let colors = desk.workshop.render("out.png", &format!("field.toml {VIEW} --show base-color"));
    assert!(colors.at(LEFT, 75)[2] > 0.8 && colors.at(RIGHT, 75)[2] < 0.2);
    let depths = desk.workshop.render("out.exr", &format!("field.toml {VIEW} --show depth --error 0"));
    let rise = |column: u32| 10.0 - depths.at(column, 75)[0] - ((column as f32 - 99.5) / 32.0 + 4.0) / 4.0;
    assert!(rise(LEFT).abs() < 0.001 && rise(RIGHT) > 0.003, "{} and {}", rise(LEFT), rise(RIGHT));
}

#[test]
fn a_packs_maps_go_to_a_folder_of_their_own() {
    let workshop = field();
    workshop.run("bake field.toml -o field.grain").succeeded();
    let Some(mut desk) = Desk::open(workshop, &format!("view field.grain {VIEW} --show base-color {CHECKED}")) else {
        return;
    };
    let facts = desk.answer("mousemove --window WINDOW 50 75 click 1");
    assert!(facts.starts_with("Landscape field; Layers 0 green 100%; Position -1.54"), "{facts}");
    desk.xdotool("key g n n n");
    desk.paint_until_blue(RIGHT);
    desk.xdotool("key F3");
    desk.until("it says why not", |desk| desk.workshop.read("stderr").contains("of a pack or a demo").then_some(()));
    desk.quit();
    assert!(desk.workshop.path("grainwork-1-maps/0-layer-1.png").exists(), "{}", desk.workshop.read("stderr"));
}
