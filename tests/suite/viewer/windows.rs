//! Other window systems, and what they can do to a swapchain.

use std::process::Command;

use super::desk::Desk;
use crate::command::workshop::{CHECKED, Run, Workshop};

#[test]
fn the_viewer_runs_on_wayland() {
    let Some(mut desk) = Desk::on_wayland(Workshop::new(), &format!("view box.obj --size 120x100 --aa none {CHECKED}"))
    else {
        return;
    };
    // Weston draws the cursor into the picture.
    desk.xdotool("mousemove --window WINDOW 199 149");
    desk.hide_overlay();
    let first = desk.until_it_matches("box.obj --size 200x150");
    desk.xdotool("click 5");
    desk.until_picture("it has zoomed out", |shot| *shot != first);
    desk.until_it_matches("box.obj --size 200x150");
    desk.quit();
}

fn start_with_faulty_loader(arguments: &str) -> Option<Desk> {
    let workshop = Workshop::new();
    workshop.write("loader.c", include_str!("faulty_loader.c"));
    let real = Run::of(Command::new("cc").arg("-print-file-name=libvulkan.so.1")).succeeded().stdout;
    let mut compiler = Command::new("cc");
    compiler.args("-shared -fPIC loader.c -o libvulkan.so.1".split(' ')).arg(format!("-DLOADER={:?}", real.trim()));
    Run::of(compiler.current_dir(workshop.path(""))).succeeded();

    let libraries = format!("{}:{}", workshop.path("").display(), std::env::var("LD_LIBRARY_PATH").unwrap_or_default());
    Desk::start(workshop, arguments, |command| _ = command.env("LD_LIBRARY_PATH", libraries))
}

/// This demo's detail depends on the devices. NVIDIA's driver can deadlock if a thread that has asked for them ends.
#[test]
fn the_thread_that_loads_never_calls_vulkan() {
    let Some(mut desk) = start_with_faulty_loader(&format!("view demo:terrain-4 --size 200x150 {CHECKED}")) else {
        return;
    };
    desk.until("the bake begins", |desk| desk.workshop.path("cache/leases").exists().then_some(()));
    desk.until("the loader is in use", |desk| desk.workshop.read("stderr").contains("a fault").then_some(()));
    assert!(!desk.workshop.read("stderr").contains("another thread"));
}

#[test]
fn the_viewer_survives_the_loss_of_its_swapchain_and_its_surface() {
    let Some(mut desk) = start_with_faulty_loader(&format!("view box.obj --size 200x150 --aa none {CHECKED}")) else {
        return;
    };
    desk.until("all faults have come", |desk| {
        (desk.workshop.read("stderr").matches("a fault").count() == 5).then_some(())
    });
    desk.hide_overlay();
    desk.xdotool("click 5");
    desk.until_it_matches("box.obj --size 200x150");
    desk.quit();
}
