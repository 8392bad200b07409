//! Reads the arguments of an MTL statement such as `map_Kd -s 2 2 1 old wood.png`.

use glam::{Affine2, Vec2};

use crate::import::fault::Checked;
use crate::import::text::{self, quoted};
use crate::import::textures::NamedTexture;
use crate::{Map, TextureUsage, Wrap};

pub(super) struct MapStatement {
    pub map: Map<NamedTexture>,
    /// What `-bm` gives.
    pub strength: f32,
}

/// The most values that an option takes, and whether they are numbers. `None` if the word is no known option.
fn values_of(option: &str) -> Option<(usize, bool)> {
    match option {
        "-s" | "-o" | "-t" => Some((3, true)),
        "-mm" => Some((2, true)),
        "-bm" | "-boost" => Some((1, true)),
        "-clamp" | "-imfchan" | "-blendu" | "-blendv" | "-cc" | "-texres" | "-type" | "-colorspace" => Some((1, false)),
        _ => None,
    }
}

/// Splits off the first word.
fn split_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Splits off a path, which may hold spaces, and which Maya follows with options.
fn split_path(text: &str) -> (&str, &str) {
    if let Some((path, rest)) = text.strip_prefix('"').and_then(|text| text.split_once('"')) {
        return (path, rest.trim_start());
    }
    let mut rest = text;
    while !rest.is_empty() && values_of(&split_word(rest).0.to_ascii_lowercase()).is_none() {
        rest = split_word(rest).1;
    }
    (text[..text.len() - rest.len()].trim_end(), rest)
}

/// `None` if no image is named.
pub(super) fn read(arguments: &[u8], usage: TextureUsage) -> Checked<Option<MapStatement>> {
    let arguments = text::path_text(arguments);
    let mut map = Map::new(NamedTexture::new(String::new(), usage));
    let (mut rest, mut scale, mut offset, mut strength) = (&*arguments, Vec2::ONE, Vec2::ZERO, 1.0);
    while !rest.is_empty() {
        let (word, after) = split_word(rest);
        let option = word.to_ascii_lowercase();
        // A file's name may start with a dash too.
        let is_option = word.strip_prefix('-').is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphabetic()));
        if !is_option && map.texture.path.is_empty() {
            let path;
            (path, rest) = split_path(rest);
            map.texture.path = path.into();
            continue;
        }
        let values;
        (values, rest) = split_values(after, values_of(&option));
        let number = |at: usize| values.get(at).map(|word| finite(word)).transpose();
        let first = || number(0)?.ok_or_else(|| format!("the option {option} needs a number, with a decimal point"));
        match (option.as_str(), values.first().map(|word| word.to_ascii_lowercase()).as_deref()) {
            ("-s", _) => scale = Vec2::new(first()?, number(1)?.unwrap_or(1.0)),
            ("-o", _) => offset = Vec2::new(first()?, number(1)?.unwrap_or(0.0)),
            ("-bm", _) => strength = first()?,
            ("-clamp", Some("on")) => map.wrap = [Wrap::Clamp; 2],
            // The matte is alpha. Luminance is red, since such images are grey.
            ("-imfchan", Some(channel)) if usage == TextureUsage::Mask => {
                map.texture.channel = ["r", "g", "b", "m"].iter().position(|&name| name == channel).unwrap_or(0) as u32;
            }
            _ => {}
        }
    }
    // The options are meant for a V that runs up, and the mesh's runs down.
    map.transform = Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
    if !map.transform.is_finite() {
        return Err("the map's scale and offset are too large".into());
    }
    // Blender writes a dot for an image that has no file.
    Ok((!matches!(&*map.texture.path, "" | ".")).then_some(MapStatement { map, strength }))
}

/// Splits off an option's values. An option that is not known is taken to have numbers, or a switch.
fn split_values(mut text: &str, known: Option<(usize, bool)>) -> (Vec<&str>, &str) {
    let (most, are_numbers) = known.unwrap_or((3, true));
    let mut values = Vec::new();
    while values.len() < most && !text.is_empty() {
        let (word, rest) = split_word(text);
        let is_switch = known.is_none() && ["on", "off"].iter().any(|switch| word.eq_ignore_ascii_case(switch));
        if are_numbers && !is_switch && text::number(word.as_bytes()).is_err() {
            break;
        }
        values.push(word);
        text = rest;
    }
    (values, text)
}

fn finite(word: &str) -> Checked<f32> {
    let value = text::number(word.as_bytes())? as f32;
    if value.is_finite() { Ok(value) } else { Err(format!("{} is not a finite number", quoted(word.as_bytes()))) }
}

/// Whether the image of a bump statement holds heights, and not normals as Blender's do. Only its name can tell.
pub(super) fn is_height_map(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    says(&["bump", "height", "disp"]) && !says(&["normal", "nrm"])
}
