//! Draws a model, a scene file or a pack: `cargo run --release --example picture -- MODEL OUT.png`.

use grainwork::glam::{DAffine3, DVec3};
use grainwork::{BakeSettings, Camera, DeviceSettings, Packer, Renderer, Residency};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, output] = &arguments[..] else { return Err("usage: picture MODEL OUT.png".into()) };

    // What has been baked before comes from the cache.
    let pack = Packer::default().pack_file(input, &BakeSettings::default(), |_done, _total| {})?.pack;

    // This reads only the coarsest pages. The rest stream in as frames ask for them.
    let mut renderer = Renderer::new(&DeviceSettings::default())?;
    let model = renderer.load_model(&pack.model, Residency::default())?;
    renderer.place_model(&model, DAffine3::IDENTITY)?;
    renderer.place_lights(&model, DAffine3::IDENTITY)?;
    renderer.place_decals(&model, DAffine3::IDENTITY)?;
    renderer.place_ground(&model, DVec3::ZERO)?;
    renderer.set_environment(pack.model.environment.as_ref())?;

    let (middle, reach) = (pack.bounds.center(), pack.bounds.size().length());
    let camera = Camera::look_at(middle + DVec3::new(0.4, 0.3, 1.0) * reach, middle)?;
    // An application calls `render` for each frame instead, which never waits for a page.
    let picture = renderer.render_picture(&camera, &pack.model.settings)?;

    let mut encoder = png::Encoder::new(std::fs::File::create(output)?, picture.size.x, picture.size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&picture.bytes)?;
    Ok(())
}
