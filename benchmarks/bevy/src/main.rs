//! Headless benchmark of Bevy's virtual geometry (meshlets).
mod arguments;
mod baking;
pub mod ply;
mod timing;

use arguments::args;
use baking::{bake, describe_asset};
use timing::time_frames;

pub fn die(msg: impl std::fmt::Display) -> ! {
    eprintln!("bevy-peer: {msg}");
    std::process::exit(1)
}

fn main() {
    let a = args();
    let prebaked = a.mesh.extension().is_some_and(|e| e == "meshlet_mesh");
    let baked = (!prebaked).then(|| bake(&a));
    if prebaked {
        describe_asset(&std::fs::read(&a.mesh).unwrap_or_else(|e| die(format!("{}: {e}", a.mesh.display()))));
    }
    if a.bake_only {
        return;
    }
    time_frames(a, baked)
}
