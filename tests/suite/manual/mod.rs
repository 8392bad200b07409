//! The README and the docs are true: their examples run, and their links and options exist.

mod commands;
mod programs;
mod props;
mod scenes;

use std::fs;
use std::path::{Path, PathBuf};

use crate::command::workshop::Workshop;
use crate::support::files::root;

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let files = ["", "docs", "docs/reference"].into_iter().flat_map(|folder| root().join(folder).read_dir().unwrap());
    let mut pages = Vec::from_iter(files.map(|file| file.unwrap().path()));
    pages.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.sort();
    pages
}

/// The language and the text of every fenced block.
fn all_blocks() -> Vec<(String, String)> {
    let of_page = |text: String| {
        let fenced = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
        Vec::from_iter(fenced.map(|(language, text)| (language.to_owned(), text.to_owned())))
    };
    pages().into_iter().map(read).flat_map(of_page).collect()
}

fn blocks(language: &str) -> Vec<String> {
    let found = Vec::from_iter(all_blocks().into_iter().filter(|block| block.0 == language).map(|block| block.1));
    assert!(!found.is_empty(), "the manual has no {language}");
    found
}

/// Without their comments.
fn shell_lines() -> Vec<String> {
    blocks("sh").concat().lines().map(|line| line.split(" #").next().unwrap().trim().to_owned()).collect()
}

#[test]
fn every_block_is_in_a_language_that_is_tested() {
    for (language, text) in all_blocks() {
        assert!(["sh", "toml", "glsl", "paint", "rust", "c", "cmake", "mermaid"].contains(&&*language), "{text}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept =
            heading.trim_start_matches(['#', ' ']).chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        String::from_iter(kept).to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        let text = read(&page);
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{link} in {}", page.display());
        }
    }
}

/// Every word in `text` that looks like a long option.
pub fn options_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
    words.filter(|word| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic)))
}

#[test]
fn the_manual_and_the_help_name_the_same_options() {
    let workshop = Workshop::new();
    let help = |name: &str| workshop.run(&format!("{name} --help")).succeeded().stdout;
    let help = ["demo", "render", "bench", "bake", "bake-normals", "info"].map(help).concat();
    let manual = String::from_iter(pages().into_iter().map(read));
    let of_other_programs =
        "--no-default-features --release --test --nocapture --cflags --libs --build --install --prefix";
    let without = |some: &str, others: String| {
        let others = Vec::from_iter(options_in(&others));
        Vec::from_iter(options_in(some).filter(|option| !others.contains(option)).map(String::from))
    };
    assert_eq!(without(&manual, format!("{help} {of_other_programs}")), [""; 0]);
    assert_eq!(without(&help, format!("{manual} --help --output")), [""; 0]);
}
