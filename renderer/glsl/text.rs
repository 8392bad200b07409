//! A file's text on its way through the preprocessor, and the way back from a line of the result to the user's own.

use super::{INTERFACE, compiler};
use crate::{Error, MAX_SHADER_BYTES, Result};

/// From the path in an `#include` and the name of the file that has it, to the other file's name and text, or a cause.
pub type Includer<'a> = dyn Fn(&str, &str) -> std::result::Result<(String, String), String> + 'a;

/// What the compiler calls the code that is checked.
const CHECKED: &str = "checked";

/// Code without comments, macros or directives.
pub struct Text {
    pub code: String,
    /// The first is the shader's own.
    files: Vec<String>,
    /// For each line, its file and its number there.
    origins: Vec<(usize, usize)>,
}

/// A file's name as a `#line` can have it.
fn label(name: &str) -> String {
    let label = name.replace('\\', "/").replace(|letter: char| letter == '"' || letter.is_control(), "?");
    if label.is_empty() {
        "shader".into()
    } else {
        label[label.ceil_char_boundary(label.len().saturating_sub(900))..].into()
    }
}

fn fault(file: &str, line: Option<usize>, cause: String) -> Error {
    let place = line.map_or("whole file".into(), |line| format!("line {line}"));
    Error::BadFile { path: file.into(), place, cause }
}

/// The word after a line's `#`, and the rest.
fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start();
    Some(rest.split_once(char::is_whitespace).unwrap_or((rest, "")))
}

/// Without a byte-order mark, other line ends, or the `#version` that editors' checkers want.
fn tidied(source: &str) -> String {
    let source =
        source.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n");
    let lines = source.lines().map(|line| match directive(line) {
        Some(("version", rest)) => rest.find("/*").map_or("", |comment| &rest[comment..]),
        _ => line,
    });
    // The compiler takes C strings. It refuses the stand-in too, but with its line.
    lines.flat_map(|line| [line, "\n"]).collect::<String>().replace('\0', "\u{fffd}")
}

/// The file and the line of the first fault in a compiler's log, if it has those, and its cause.
fn first_fault(log: &str) -> (Option<(&str, usize)>, String) {
    let (head, cause) = log.split_once(": error: ").unwrap_or(("", log));
    let place = head.rsplit('\n').next().and_then(|head| head.rsplit_once(':'));
    let place = place.and_then(|(file, line)| Some((file, line.parse().ok()?)));
    let cause = if place.is_some() { cause.lines().next().unwrap_or_default() } else { cause };
    // The linker goes on to name functions, with codes for their arguments.
    let words = cause.trim_start_matches("'' :").trim_start_matches("Linking vertex stage:").split_whitespace();
    let words = words.filter(|word| word.strip_suffix(':') != Some(CHECKED));
    let words = words.map(|word| {
        word.split_once('(').filter(|_| place.is_none() && word.ends_with(';')).map_or(word, |(name, _)| name)
    });
    let cause = Vec::from_iter(words).join(" ");
    (place, cause.replace("gw0_", "").replace("' : ", "': "))
}

pub fn expand(name: &str, source: &str, include: &Includer) -> Result<String> {
    let include = |path: &str, from: &str| include(path, from).map(|(name, text)| (label(&name), tidied(&text)));
    let own = label(name);
    compiler::preprocess(&own, &tidied(source), &include)?.map_err(|log| match first_fault(&log) {
        (Some((file, line)), cause) => fault(if file == own { name } else { file }, Some(line), cause),
        (None, cause) => fault(name, None, cause),
    })
}

impl Text {
    pub fn new(name: &str, expanded: &str) -> Result<Self> {
        if expanded.len() > 4 * MAX_SHADER_BYTES {
            return Err(fault(name, None, format!("its macros expand to more than {} bytes", 4 * MAX_SHADER_BYTES)));
        }
        let mut text = Self { code: String::new(), files: vec![name.into()], origins: Vec::new() };
        let (mut file, mut number, own) = (0, 1, label(name));
        for line in expanded.lines() {
            text.origins.push((file, number));
            number += 1;
            match directive(line) {
                None => text.code += line,
                Some(("line", rest)) => {
                    let (given, named) = rest.trim().split_once(' ').unwrap_or((rest.trim(), ""));
                    number = given.parse().unwrap_or(number);
                    if let Some(named) = named.strip_prefix('"').and_then(|named| named.strip_suffix('"')) {
                        file = if named == own { 0 } else { text.files.len() };
                        text.files.push(named.into());
                    }
                }
                Some(("extension", rest)) if !rest.trim_start().starts_with("GL_GOOGLE_") => {
                    return Err(text.fault(Some(text.origins.len() - 1), "a shader cannot use extensions".into()));
                }
                Some(_) => {}
            }
            text.code.push('\n');
        }
        Ok(text)
    }

    /// `line` is one of the code's, from 0.
    pub fn fault(&self, line: Option<usize>, cause: String) -> Error {
        match line.and_then(|line| self.origins.get(line).or(self.origins.last())) {
            Some(&(file, number)) => fault(&self.files[file], Some(number), cause),
            None => fault(&self.files[0], None, cause),
        }
    }

    /// Compiles the interface, `before`, and `code`, which starts with this text's lines.
    pub fn check(&self, before: &str, code: &str) -> Result<()> {
        let with_bodies = INTERFACE.lines().map(|line| match line.strip_suffix(");").zip(line.split_once(" gw_")) {
            Some((head, (result, _))) if !line.starts_with('/') => format!("{head}) {{ {result} it; return it; }}\n"),
            _ => format!("{line}\n"),
        });
        let whole = format!("#version 460\n{}{before}\n#line 1\n{code}", String::from_iter(with_bodies));
        compiler::check(CHECKED, &whole)?.map_err(|log| {
            let (place, cause) = first_fault(&log);
            self.fault(place.map(|(_, line)| line.saturating_sub(1)), cause)
        })
    }
}
