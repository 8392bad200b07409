//! Keeps each device's calibrated crossover between runs.
//!
//! Timings vary, and the raster paths may differ in the last bit of depth. With one remembered
//! crossover, two runs of a command draw the same picture.

use std::fs;

use grainwork::{Crossover, DeviceInfo, Packer, Renderer};

use crate::failure::Outcome;
use crate::{arguments, output};

pub fn remembered_or_measured(renderer: &mut Renderer) -> Outcome<Crossover> {
    let place = Packer::default().cache_folder.map(|folder| (folder.join(file_name(renderer.device())), folder));
    let remembered = place.as_ref().and_then(|(file, _)| fs::read_to_string(file).ok());
    if let Some(crossover) = remembered.and_then(|text| arguments::crossover(&text).ok()) {
        return Ok(crossover);
    }
    let crossover = renderer.calibrate()?;
    if let Some((file, folder)) = place {
        // A cache that cannot be written costs only another calibration.
        let _ = fs::create_dir_all(folder);
        let _ = output::replace(&file, format!("{},{}\n", crossover.tiled, crossover.hardware).as_bytes());
    }
    Ok(crossover)
}

/// Another driver or another version of the rasterisers has another crossover.
fn file_name(device: &DeviceInfo) -> String {
    let key = format!("crossover {} {:.100} {:.100}", env!("CARGO_PKG_VERSION"), device.name, device.driver);
    let words: Vec<_> = key.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-") + ".txt"
}
