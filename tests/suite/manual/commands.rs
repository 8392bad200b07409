//! The manual's command lines.

use std::collections::BTreeSet;

use super::props::furnish;
use super::{read, root, shell_lines};
use crate::command::workshop::{Run, Workshop};
use crate::support::screen::Screen;
use crate::viewer::desk::Desk;

const OUTPUTS: [&str; 4] = ["-o", "--height", "--fallback", "--trace"];

fn is_ours(line: &str) -> bool {
    line.starts_with("grainwork ") || line.starts_with("renderdoccmd ")
}

/// The arguments as they stand, with the options that make the work small.
fn shrunk(arguments: &str) -> String {
    let mut words = Vec::from_iter(arguments.split_whitespace());
    let has = |word: &str| arguments.contains(word);
    let mut options = match words[0] {
        "bake" | "info" | "devices" => vec![],
        "bake-normals" => vec![["--size", "32"]],
        "view" => vec![["--size", "200x150"], ["--crossover", "64,inf"]],
        _ => vec![["--size", "32x18"], ["--samples", "2"], ["--crossover", "64,inf"]],
    };
    options.extend(has("demo").then_some(["--detail", "0.002"]));
    options.extend((has("bench") && !has("--path")).then_some(if has("--flight") {
        ["--rate", "1"]
    } else {
        ["--frames", "1"]
    }));
    for [option, value] in options {
        match words.iter().position(|word| *word == option) {
            Some(place) => words[place + 1] = value,
            None => words.extend([option, value]),
        }
    }
    words.join(" ")
}

fn run(line: &str) {
    let (launcher, arguments) = line.split_once("grainwork ").unwrap();
    let (workshop, arguments) = (Workshop::new(), shrunk(arguments));
    let words = Vec::from_iter(arguments.split(' '));
    let is_file = |word: &str| word.ends_with('/') || word.contains('.') && word.starts_with(char::is_alphabetic);
    let files = words.windows(2).filter(|pair| is_file(pair[1]));
    let (outputs, inputs): (Vec<_>, Vec<_>) = files.partition(|pair| OUTPUTS.contains(&pair[0]));
    for name in inputs.iter().map(|pair| pair[1]) {
        if name.starts_with("samples/") {
            std::os::unix::fs::symlink(root().join("samples"), workshop.path("samples")).unwrap();
        } else {
            furnish(&workshop, name);
        }
    }
    if words[0] == "view" {
        let Some(mut desk) = Desk::start(workshop, &arguments, |_| {}) else { return };
        desk.until_title(" triangles");
        return desk.quit();
    }
    let mut command = workshop.command(&arguments);
    if let Some((program, options)) = launcher.split_once(' ') {
        let Some(_screen) = Screen::open(&[program]) else { return };
        command = workshop.program(program, options);
        command.arg(env!("CARGO_BIN_EXE_grainwork")).args(&words);
    }
    let run = Run::of(&mut command);
    assert!(run.status == Some(0) && !run.stderr.contains("warning"), "{line}: {run:?}");
    assert!(outputs.iter().all(|pair| workshop.path(pair[1]).is_file()), "{line}: {run:?}");
}

#[test]
#[ignore = "it takes minutes, so ./dev test-outside runs it"]
fn every_command_runs() {
    let lines = Vec::from_iter(BTreeSet::from_iter(shell_lines().into_iter().filter(|line| is_ours(line))));
    assert!(lines.len() > 20, "{lines:?}");
    // A flight mostly waits for the clock.
    std::thread::scope(|scope| {
        let (flights, others): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line.contains("--flight"));
        for part in [flights, others] {
            let thread = std::thread::Builder::new().name("manual::commands::every_command_runs".into());
            thread.spawn_scoped(scope, || part.into_iter().for_each(|line| run(line))).unwrap();
        }
    });
}

#[test]
fn every_other_line_is_a_test_or_stands_in_one() {
    let scripts = ["tests/c/run", "tests/outside"].map(read).concat();
    let is_test =
        |line: &str| ["./dev test", "./dev lint", "./dev with tests/", ".ci/run"].map(|it| line.starts_with(it));
    for line in shell_lines().iter().filter(|line| !line.is_empty() && !is_ours(line)) {
        assert!(is_test(line).contains(&true) || scripts.contains(line), "no test runs `{line}`");
    }
}
