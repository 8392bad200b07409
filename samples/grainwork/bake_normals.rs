//! `grainwork bake-normals`: maps for a simple mesh, from a detailed one.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use grainwork::{BakedNormals, ImageSource, Model};
use indicatif::HumanCount;
use png::{BitDepth, ColorType};

use crate::arguments::NormalOptions;
use crate::failure::{Failure, Outcome};
use crate::{output, terminal};

const PROGRESS_STEPS: f32 = 1000.0;

pub fn run(options: &NormalOptions) -> Outcome {
    let settings = options.settings()?;
    let outputs = Vec::from_iter([&options.output].into_iter().chain(&options.height));
    check_spared(&outputs, [&options.high, &options.low].into_iter().chain(&options.cage))?;
    for path in &outputs {
        if !output::has_extension(path, "png") {
            return Err(Failure::usage(format_args!("{}: a map's name must end in .png", path.display())));
        }
        output::check_writable(path)?;
    }
    if let Some(height) = options.height.as_ref().filter(|height| identity(height) == identity(&options.output)) {
        return Err(Failure::usage(format_args!("{}: the normals and the heights need a file each", height.display())));
    }

    let start = Instant::now();
    let load = |path: &PathBuf| Model::load(path).inspect(|model| terminal::warn(&model.warnings));
    let (low, cage, high) = (load(&options.low)?, options.cage.as_ref().map(load).transpose()?, load(&options.high)?);
    let earlier_maps = Vec::from_iter(relief_maps(&low).map(|path| identity(path)));
    let images = [&high, &low].into_iter().chain(&cage).flat_map(|model| image_files(model, 0..model.textures.len()));
    check_spared(&outputs, images.filter(|image| !earlier_maps.contains(&identity(image))))?;

    let bar = terminal::baking_bar(PROGRESS_STEPS as u64);
    let progress = |share: f32| bar.set_position((share * PROGRESS_STEPS) as u64);
    let baked = grainwork::bake_normals(&high, &low, cage.as_ref(), &settings, progress);
    bar.finish_and_clear();
    let names = format!("{} onto {}", options.high.display(), options.low.display());
    let baked = baked.map_err(|cause| Failure::Failed(format!("baking {names}: {cause}")))?;
    write_maps(options, &baked)?;
    terminal::warn(&baked.warnings);
    report(options, &baked, start)
}

/// A path that is the same however a file is named, also before that exists.
fn identity(path: &Path) -> PathBuf {
    let in_its_folder = || Some(fs::canonicalize(Path::new(".").join(path).parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_its_folder).unwrap_or_else(|| path.to_owned())
}

fn check_spared<'a>(outputs: &[&PathBuf], inputs: impl Iterator<Item = &'a PathBuf>) -> Outcome {
    let files = Vec::from_iter(inputs.filter(|input| input.is_file()));
    outputs.iter().try_for_each(|path| output::check_spared(path, "map", files.iter().copied()))
}

fn image_files(model: &Model, textures: impl Iterator<Item = usize>) -> impl Iterator<Item = &PathBuf> {
    let images = textures.flat_map(|index| &model.textures[index].texture.images);
    images.filter_map(|(_, source)| if let ImageSource::File(path) = source { Some(path) } else { None })
}

/// The files of a model's normal and height maps, which a new bake is meant to replace.
fn relief_maps(model: &Model) -> impl Iterator<Item = &PathBuf> {
    let maps = model.materials.iter().flat_map(|entry| [entry.material.normal_map, entry.material.height_map]);
    image_files(model, maps.flatten().map(|map| map.texture))
}

fn write_maps(options: &NormalOptions, baked: &BakedNormals) -> Outcome {
    let rgb = Vec::from_iter(baked.normals.iter().map(|&[red, green, blue, _]| [red, green, blue]));
    output::write_png(&options.output, baked.size, (ColorType::Rgb, BitDepth::Eight), rgb.as_flattened())?;
    let Some(path) = &options.height else { return Ok(()) };
    let greys = Vec::from_iter(baked.heights.iter().map(|height| height.to_be_bytes()));
    output::write_png(path, baked.size, (ColorType::Grayscale, BitDepth::Sixteen), greys.as_flattened())
}

fn report(options: &NormalOptions, baked: &BakedNormals, start: Instant) -> Outcome {
    let shared = match baked.shared_rays {
        0 => String::new(),
        rays => format!("; {:.1}% of the UVs' area is shared", 100.0 * rays as f64 / baked.rays as f64),
    };
    terminal::note(format_args!(
        "{}: {}x{} texels after {:.1} s; {} of {} rays missed at a distance of {}{shared}",
        options.output.display(),
        baked.size.x,
        baked.size.y,
        start.elapsed().as_secs_f64(),
        HumanCount(baked.missed_rays),
        HumanCount(baked.rays),
        five_digits(baked.distance),
    ));
    let Some(path) = &options.height else { return Ok(()) };
    terminal::print(format_args!(
        "{}: range = {}, middle = {:.5}, parallax scale = {}",
        path.display(),
        five_digits(baked.height_range),
        baked.height_middle,
        five_digits(baked.parallax_scale),
    ))
}

fn five_digits(value: f64) -> String {
    format!("{value:.*}", (4.0 - value.log10().floor()).clamp(0.0, 20.0) as usize)
}
