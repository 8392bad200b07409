//! Scenes that are baked, changed and dropped while the window is open.

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::desk::Desk;
use crate::command::workshop::{BOX, CHECKED, SQUARE, Workshop};

/// What a file manager does, by the XDND protocol.
fn drop_file(desk: &Desk, name: &str) {
    let (server, _) = x11rb::connect(Some(&desk.screen.display)).unwrap();
    let (source, target) = (server.generate_id().unwrap(), desk.window.parse().unwrap());
    let root = server.setup().roots[0].root;
    server.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default()).unwrap();
    let atom = |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let send = |kind: &str, data: [u32; 5]| {
        let event = ClientMessageEvent::new(32, target, atom(kind), data);
        server.send_event(false, target, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    };
    server.set_selection_owner(source, atom("XdndSelection"), 0_u32).unwrap();
    send("XdndEnter", [source, 5 << 24, atom("text/uri-list"), 0, 0]);
    send("XdndPosition", [source, 0, 0, 0, atom("XdndActionCopy")]);
    let asked = loop {
        if let Event::SelectionRequest(asked) = server.wait_for_event().unwrap() {
            break asked;
        }
    };
    let (requestor, property, time, selection) = (asked.requestor, asked.property, asked.time, asked.selection);
    let list = format!("file://{}\r\n", desk.workshop.path(name).display());
    server.change_property8(PropMode::REPLACE, requestor, property, asked.target, list.as_bytes()).unwrap();
    let response_type = SELECTION_NOTIFY_EVENT;
    let answer =
        SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target: asked.target, property };
    server.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
    send("XdndDrop", [source, 0, 0, 0, 0]);
    while !matches!(server.wait_for_event().unwrap(), Event::ClientMessage(it) if it.type_ == atom("XdndFinished")) {}
}

#[test]
fn a_scene_is_loaded_again_when_its_files_change_and_a_bad_one_loses_nothing() {
    let (workshop, model) = (Workshop::new(), "models.it = 'model.obj'\n[[instances]]\nmodel = 'it'\n");
    workshop.write("model.obj", BOX);
    workshop.write("scene.toml", model);
    let Some(mut desk) = Desk::open(workshop, &format!("view scene.toml --size 200x150 --aa none {CHECKED}")) else {
        return;
    };
    desk.xdotool("click 5 key o");
    let camera = desk.answer("key p");
    desk.until_it_matches("scene.toml --size 200x150");

    desk.workshop.write(
        "scene.toml",
        format!("{model}repeat = {{ count = [1, 1, 2], spacing = 5 }}\n[render]\nexposure = -1\n"),
    );
    desk.until_title("of 24 triangles");
    desk.until_it_matches("scene.toml --size 200x150");
    desk.until_title("no occlusion");

    // One cannot be read, and the other cannot be drawn.
    for (text, cause) in
        [("[[modles]]\n".to_owned(), "line 1"), (format!("{model}[streaming]\ngeometry_pool = 0.001\n"), "pool")]
    {
        desk.workshop.write("scene.toml", text);
        desk.until(cause, |desk| desk.workshop.read("stderr").lines().last()?.contains(cause).then_some(()));
        desk.until_picture("the error is shown", |shot| shot.count(|color| color[0] > 200 && color[1] < 20) > 50);
        desk.until_title("of 24 triangles");
    }
    desk.workshop.write("scene.toml", model);
    desk.until_title("of 12 triangles");
    // Neither a file that cannot be opened nor Tab takes anything away.
    desk.workshop.write("notes.txt", "no model");
    drop_file(&desk, "notes.txt");
    desk.until("it is refused", |desk| desk.workshop.read("stderr").contains("notes.txt").then_some(()));
    desk.xdotool("key Tab");
    desk.workshop.write("model.obj", SQUARE);
    desk.until_title("of 2 triangles");
    assert_eq!(desk.answer("key p"), camera);

    drop_file(&desk, "box.obj");
    desk.until_title("box.obj | 12 of 12 triangles");
    desk.until_it_matches("box.obj --size 200x150");
    assert_ne!(desk.answer("key p"), camera);
    desk.quit();
}

#[test]
fn a_shader_is_loaded_again_when_it_is_saved_and_a_bad_one_leaves_the_last() {
    let workshop = Workshop::new();
    let scene = "models.it = 'box.obj'\ninstances = [{ model = 'it', material = 'a' }]\nmaterials.a.unlit = true\n";
    let shader = |color: &str| format!("void surface(gw_point p, inout gw_surface s) {{\n s.base_color = {color};\n}}");
    workshop.write("scene.toml", format!("{scene}materials.a.shader = 'first.glsl'"));
    workshop.write("first.glsl", shader("vec3(0, 1, 0)"));
    workshop.write("second.glsl", shader("blue"));
    let Some(mut desk) = Desk::open(workshop, &format!("view scene.toml --size 320x240 --aa none {CHECKED}")) else {
        return;
    };
    let shows = |desk: &mut Desk, wanted: [u8; 3]| {
        let is_near = |color: [u8; 3]| (0..3).all(|channel| color[channel].abs_diff(wanted[channel]) <= 1);
        desk.until_picture("the box has its colour", |shot| shot.count(is_near) > 2000);
    };
    shows(&mut desk, [0, 255, 0]);
    for (file, text, fault) in [
        ("first.glsl", shader("green"), "first.glsl: line 2: 'green'"),
        ("scene.toml", format!("{scene}materials.a.shader = 'second.glsl'"), "second.glsl: line 2: 'blue'"),
    ] {
        desk.workshop.write(file, text);
        desk.until(fault, |desk| desk.workshop.read("stderr").contains(fault).then_some(()));
        shows(&mut desk, [0, 255, 0]);
    }
    desk.workshop.write("second.glsl", shader("vec3(0, 0, 1)"));
    shows(&mut desk, [0, 0, 255]);
    desk.quit();
}

#[test]
fn the_window_shows_a_bakes_progress_and_can_be_closed_meanwhile() {
    let arguments = format!("view demo:sculpture --detail 3 --threads 1 --size 200x150 {CHECKED}");
    let Some(mut desk) = Desk::start(Workshop::new(), &arguments, |_| {}) else { return };
    desk.until("the title has a share", |desk| {
        let title = desk.xdotool("getwindowname WINDOW");
        (title.contains("loading, ") && !title.ends_with(" 0%")).then_some(())
    });
    desk.until_picture("there is a bar", |shot| shot.count(|color| color == [0, 92, 128]) > 100);
    desk.quit();
}

#[test]
fn a_first_input_that_is_bad_ends_the_viewer_with_its_cause() {
    let Some(screen) = crate::support::screen::Screen::open(&[]) else { return };
    let workshop = Workshop::new();
    let mut command = workshop.command("view lost.obj --size 64x64 --validate");
    crate::command::workshop::Run::of(command.env("DISPLAY", &screen.display)).failed(1, &["lost.obj"]);
}
