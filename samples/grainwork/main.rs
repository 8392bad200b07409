//! The `grainwork` command. It is a client of the library's public API, and so also its largest example.
//!
//! Start at [`stage`], which takes an input from a file to a renderer that is ready to draw it.

mod arguments;
mod bake;
mod bake_normals;
mod bench;
mod demo;
mod devices;
mod failure;
mod info;
mod input;
mod output;
mod profiling;
mod render;
mod report;
mod stage;
mod terminal;
mod viewer;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command, DrawOptions};
use demo::Demo;
use failure::Outcome;
use input::Input;

/// Of a demo's picture on a driver that runs on the CPU, where each takes seconds or, on an old one, a minute.
const SOFTWARE_SAMPLES: u32 = 2;

fn main() -> ExitCode {
    // Each pack of a scene stays open. Should this fail, the pack that meets the limit says so.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let command = Arguments::parse().command;
    let outcome = match command.draw_options().and_then(|options| options.trace.clone()) {
        Some(trace) => profiling::with_trace(&trace, || run(command)),
        None => run(command),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn run(command: Command) -> Outcome {
    match command {
        Command::Demo { list: true, .. } => Demo::ALL.iter().try_for_each(|demo| terminal::print(demo.name())),
        Command::Demo { name, output: Some(output), options, .. } => render::run(&Input::Demo(name), &output, &options),
        Command::Demo { name, options, .. } => show_demo(name, options),
        Command::View { input, options } => {
            options.check_frame_size()?;
            viewer::run(viewer::connect()?, &input, &options)
        }
        Command::Render { input, output, options } => render::run(&input, &output, &options),
        Command::Bench { input, bench, options } => bench::run(&input, &bench, &options),
        Command::Bake { input, output, baking, fallback } => bake::run(&input, &output, &baking, &fallback),
        Command::BakeNormals(options) => bake_normals::run(&options),
        Command::Info { input, json, verify, detail } => info::run(&input, detail, json, verify),
        Command::Devices => devices::run(),
    }
}

/// Shows a demo in a window, or writes a picture of it where no window can open.
fn show_demo(demo: Demo, mut options: DrawOptions) -> Outcome {
    let input = Input::Demo(demo);
    if let Ok(display) = viewer::connect() {
        options.check_frame_size()?;
        return viewer::run(display, &input, &options);
    }
    if demo::is_software(options.device.as_deref()) {
        terminal::note("There is no GPU, and the CPU may take some minutes. A smaller --size is faster");
        options.picture.samples.get_or_insert(SOFTWARE_SAMPLES);
    }
    let output = PathBuf::from(format!("grainwork-{}.png", demo.name()));
    render::run(&input, &output, &options)?;
    let place = std::path::absolute(&output).unwrap_or(output);
    terminal::note(format_args!("There is no display, so the picture is in {}", place.display()));
    Ok(())
}
