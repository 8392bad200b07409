//! `grainwork devices`: each GPU, what it offers, and what it lacks.

use indicatif::HumanBytes;

use crate::failure::{Failure, Outcome};
use crate::terminal;

pub fn run() -> Outcome {
    let devices = grainwork::devices()?;
    if devices.is_empty() {
        return Err(Failure::Failed("Vulkan lists no device; install your GPU's Vulkan driver, or lavapipe".into()));
    }
    let yes_or_no = |offered: bool| if offered { "yes" } else { "no" }.to_owned();
    for device in devices {
        let usable = match &device.missing[..] {
            [] => "yes".to_owned(),
            missing => format!("no, it lacks {}", missing.join(", ")),
        };
        terminal::print(format_args!("{}: {} ({})", device.index, device.name, device.kind))?;
        for (name, value) in [
            ("usable", usable),
            ("driver", device.driver),
            ("Vulkan", device.vulkan_version),
            ("memory", HumanBytes(device.memory_bytes).to_string()),
            ("subgroup size", device.subgroup_size.to_string()),
            ("mesh shaders", yes_or_no(device.mesh_shaders)),
            ("sparse residency", yes_or_no(device.sparse_residency)),
            ("transfer queue", yes_or_no(device.transfer_queue)),
        ] {
            terminal::print(format_args!("  {name:<18}{value}"))?;
        }
    }
    Ok(())
}
