//! Writes each input to the file that `FUZZ_INPUT` names, and opens `FUZZ_OPEN`, which is that or a file that names it.
//! Any error is fine. `run` sets these up.
#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use grainwork::{
    BakeSettings, CameraPath, ImageSource, Pack, Packer, Paging, PaintFile, Result, Summary, Texture, TextureUsage,
    bake_texture,
};

static FILES: LazyLock<[PathBuf; 2]> =
    LazyLock::new(|| ["FUZZ_INPUT", "FUZZ_OPEN"].map(|name| std::env::var_os(name).expect("`run` sets it").into()));

fn open(path: &Path) -> Result<()> {
    match path.extension().and_then(|ending| ending.to_str()) {
        _ if path.file_stem().is_some_and(|stem| stem == "baked") => pack(path).map(drop),
        Some("image") => {
            bake_texture(&Texture::new(ImageSource::File(path.into()), TextureUsage::Color), Paging::default())
                .map(drop)
        }
        Some("path") => CameraPath::load(path).map(|path| _ = (path.at(path.seconds() / 3.0), path.cuts())),
        Some("paint") => PaintFile::load(path).map(drop),
        _ => Summary::of_file(path)?.verify(),
    }
}

fn pack(input: &Path) -> Result<Pack> {
    let mut packer = Packer::default();
    (packer.cache_folder, packer.uses_cache) = (None, false);
    Ok(packer.pack_file(input, &BakeSettings::default(), |_, _| {})?.pack)
}

libfuzzer_sys::fuzz_target!(
    init: if let Some(output) = std::env::var_os("FUZZ_PACK") {
        // The seeds of packs have to be made here, since theirs are not the real checksums.
        std::process::exit(pack(&FILES[1]).and_then(|pack| pack.save(output)).is_err().into());
    },
    |bytes: &[u8]| {
        std::fs::write(&FILES[0], bytes).expect("the folder is ours");
        let _ = open(&FILES[1]);
    }
);
