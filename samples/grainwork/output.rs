//! Files that the command writes: checked before the work starts, and replaced only by a whole new file.

use std::fs;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
use grainwork::glam::UVec2;
use grainwork::{Picture, PixelFormat};
use png::{BitDepth, ColorType};

use crate::failure::{Failure, Outcome};

type EncodingResult = Result<Vec<u8>, Box<dyn std::error::Error>>;

/// The format that a picture's file name asks for.
pub fn picture_format(path: &Path) -> Outcome<PixelFormat> {
    let formats = [("png", PixelFormat::Rgba8), ("exr", PixelFormat::Rgba32Float)];
    let format = formats.into_iter().find(|(extension, _)| has_extension(path, extension)).map(|(_, format)| format);
    format.ok_or_else(|| Failure::usage(format_args!("{}: a picture's name must end in .png or .exr", path.display())))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Fails if [`replace`] would, and leaves `path` as it is.
pub fn check_writable(path: &Path) -> Outcome {
    if path.is_dir() {
        return Err(Failure::in_file(path, "this is a folder, not a file"));
    }
    if is_stream(path) {
        return Ok(());
    }
    let (_, draft) = destination_and_draft(path);
    fs::write(&draft, []).and_then(|()| fs::remove_file(&draft)).map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Failure::in_file(path, "its folder does not exist"),
        _ => Failure::in_file(path, format_args!("it cannot be written: {cause}")),
    })
}

/// The same for figures or a trace, whose ending keeps a slip from replacing a model or a scene.
pub fn check_json(path: &Path) -> Outcome {
    if !has_extension(path, "json") && !is_stream(path) {
        return Err(Failure::usage(format_args!("{}: its name must end in .json", path.display())));
    }
    check_writable(path)
}

/// Refuses a `path` that is one of the inputs, or lies in one that is a folder.
pub fn check_spared<'a>(path: &Path, what: &str, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
    let is_input = |place: PathBuf| inputs.into_iter().flat_map(fs::canonicalize).any(|input| place.starts_with(input));
    if fs::canonicalize(path).is_ok_and(is_input) {
        return Err(Failure::usage(format_args!("{}: the {what} would replace an input", path.display())));
    }
    Ok(())
}

/// Writes a file. If that fails, what was there before is untouched.
pub fn replace(path: &Path, bytes: &[u8]) -> Outcome {
    let written = if is_stream(path) {
        fs::write(path, bytes)
    } else {
        let (destination, draft) = destination_and_draft(path);
        fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, destination)).inspect_err(|_| {
            // The first error is the one to report.
            let _ = fs::remove_file(&draft);
        })
    };
    written.map_err(|cause| Failure::in_file(path, cause))
}

/// Writes bytes as a PNG, and floats as an EXR.
pub fn write_picture(path: &Path, picture: &Picture) -> Outcome {
    if picture.format == PixelFormat::Rgba8 {
        return write_png(path, picture.size, (ColorType::Rgba, BitDepth::Eight), &picture.bytes);
    }
    replace(path, &encode_exr(picture).map_err(|cause| Failure::in_file(path, cause))?)
}

/// Samples of 16 bits have their high byte first.
pub fn write_png(path: &Path, size: UVec2, layout: (ColorType, BitDepth), samples: &[u8]) -> Outcome {
    replace(path, &encode_png(size, layout, samples).map_err(|cause| Failure::in_file(path, cause))?)
}

/// A pipe or a device is written into, never replaced.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// The file behind any links, and a name beside it, since a rename is atomic only within one file system.
fn destination_and_draft(path: &Path) -> (PathBuf, PathBuf) {
    let destination = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft = destination.with_file_name(format!(".grainwork-{}.partial", std::process::id()));
    (destination, draft)
}

fn encode_png(size: UVec2, (color, depth): (ColorType, BitDepth), samples: &[u8]) -> EncodingResult {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(color);
    encoder.set_depth(depth);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(samples)?;
    writer.finish()?;
    Ok(bytes)
}

fn encode_exr(picture: &Picture) -> EncodingResult {
    let (width, height) = (picture.size.x as usize, picture.size.y as usize);
    let floats = picture.floats();
    let (pixels, _) = floats.as_chunks::<4>();
    let channels = SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| {
        let [red, green, blue, alpha] = pixels[y * width + x];
        (red, green, blue, alpha)
    });
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels((width, height), channels).write().to_buffered(&mut bytes)?;
    Ok(bytes.into_inner())
}
