//! Parsers for the values of options.

use std::str::FromStr;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use grainwork::Crossover;
use grainwork::glam::{DVec3, UVec2};

use crate::input::Input;

pub fn input() -> impl TypedValueParser<Value = Input> {
    PathBufValueParser::new().try_map(Input::named)
}

/// One of the values of an enum with names.
pub fn named<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: Copy + FromStr<Err = grainwork::Error> + Send + Sync,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|name| name.parse::<T>())
}

pub fn switch() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word: String| word.eq_ignore_ascii_case("on"))
}

/// A plain number is in MiB.
pub fn bytes(text: &str) -> Result<u64, &'static str> {
    let parsed = parse_size::Config::new().with_binary().with_default_factor(1 << 20).parse_size(text);
    parsed
        .ok()
        .filter(|&bytes| bytes > 0)
        .ok_or("expected a size above zero in MiB, such as 256, or with a unit, such as 8GiB")
}

/// Exactly `N` numbers with one of `separators` between them.
fn numbers<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    let numbers: Option<Vec<T>> = text.split(separators).map(|part| part.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

pub fn point(text: &str) -> Result<DVec3, &'static str> {
    let point = numbers(text, &[',']).map(DVec3::from_array).filter(|point| point.is_finite());
    point.ok_or("expected three finite numbers, such as -1,0.5,2")
}

pub fn size(text: &str) -> Result<UVec2, &'static str> {
    numbers(text, &['x', 'X']).map(UVec2::from_array).ok_or("expected a width and a height, such as 1920x1080")
}

/// Also the form in which a calibrated crossover is kept.
pub fn crossover(text: &str) -> Result<Crossover, &'static str> {
    match numbers(text, &[',']) {
        Some([tiled, hardware]) if tiled >= 0.0 && hardware >= 0.0 => Ok(Crossover::new(tiled, hardware)),
        _ => Err("expected two lengths of zero or more pixels, such as 16,32 or 16,inf"),
    }
}

pub fn detail(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|millions| (0.001..=100.0).contains(millions)).ok_or("expected 0.001 to 100")
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds: &f64| seconds.is_finite()).ok_or("expected a finite number of seconds")
}
