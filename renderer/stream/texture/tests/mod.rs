//! Virtual sampling, held against the device's own sampling of the same blocks.

mod plain;

use glam::{Affine2, DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3, Vec4, uvec2};

use self::plain::Plain;
use crate::*;

const SIZE: UVec2 = uvec2(320, 240);

/// A square from -1 to 1 in x and y, whose UVs go from 0 to 1, with one texture on it.
struct Easel {
    renderer: Renderer,
    material: MaterialId,
    settings: Settings,
}

impl Easel {
    fn new() -> Self {
        let mut renderer = Renderer::new(&DeviceSettings { validate: true, ..Default::default() }).unwrap();
        let uvs = vec![Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
        let positions = uvs.iter().map(|uv| Vec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0)).collect();
        let mesh = Mesh { positions, uvs: [uvs, Vec::new()], triangles: vec![[0, 2, 3], [0, 3, 1]], ..Mesh::default() };
        let material = renderer.add_material(&Material::default()).unwrap();
        let mesh = renderer.add_mesh(&bake(&mesh, |_| {}).unwrap(), &[material]).unwrap();
        renderer.add_instance(&Instance::new(mesh, DAffine3::IDENTITY)).unwrap();
        let (format, raster) = (PixelFormat::Rgba32Float, RasterMode::Tiled);
        Self { renderer, material, settings: Settings { size: SIZE, format, raster, ..Settings::default() } }
    }

    /// What each pixel has sampled, as `as_shown` gives it.
    fn draw(&mut self, texture: &BakedTexture, map: &Map<()>, camera: &Camera) -> Vec<Vec4> {
        let mut material = Material { base_color: Vec3::ONE, roughness: 1.0, ..Material::default() };
        let (slot, show) = match texture.usage() {
            TextureUsage::Color => (&mut material.base_color_map, Show::BaseColor),
            TextureUsage::Normal => (&mut material.normal_map, Show::Normal),
            _ => (&mut material.roughness_map, Show::Roughness),
        };
        (*slot, self.settings.show) = (Some(*map), show);
        let id = self.renderer.add_texture(texture).unwrap();
        self.renderer.set_material(self.material, &material.with_textures(|()| Some(id))).unwrap();
        let floats = self.renderer.render_picture(camera, &self.settings).unwrap().floats();
        self.renderer.set_material(self.material, &Material::default()).unwrap();
        self.renderer.remove_texture(id).unwrap();
        floats.chunks(4).map(Vec4::from_slice).collect()
    }
}

/// Of a texel or a pixel, the channels that both have. The square faces +Z, so a normal shows as it is stored.
fn as_shown(usage: TextureUsage, value: Vec4) -> Vec3 {
    match usage {
        TextureUsage::Color => value.truncate(),
        TextureUsage::Normal => Vec3::new(value.x, value.y, 0.0),
        _ => Vec3::splat(value.y),
    }
}

/// Blots of every size from one texel up, so that every mip has contrast. They tile, or the wrap edges would have more.
fn blots(size: UVec2, usage: TextureUsage, paging: Paging) -> BakedTexture {
    let texel = |index: u32| -> [u8; 4] {
        let mut sum = Vec4::ZERO;
        for shift in 0..6 {
            let cell = ((uvec2(index % size.x, index / size.x) + 3 * shift) % size) >> shift;
            let hash = (cell.x * 7919 + cell.y * 104_729 + shift).wrapping_mul(0x9e37_79b9);
            sum += Vec4::from((hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d).to_be_bytes().map(f32::from)) - 127.5;
        }
        let color = (sum / 3.0 + 127.5).with_w(255.0);
        (if usage == TextureUsage::Normal { color.with_z(255.0) } else { color }).to_array().map(|value| value as u8)
    };
    let image = ImageSource::Rgba8(size, (0..size.element_product()).map(texel).collect());
    bake_texture(&Texture::new(image, usage), paging).unwrap()
}

/// For each pixel, the UV and the gradients where its ray meets the square's plane.
fn probes(camera: &Camera, map: &Map<()>) -> Vec<[Vec2; 3]> {
    let hit_at = |pixel: DVec2| {
        let point = (pixel - SIZE.as_dvec2() / 2.0) * DVec2::new(1.0, -1.0);
        let (start, ray) = match camera.projection {
            Projection::Orthographic(width) => ((point * width / f64::from(SIZE.x)).extend(0.0), DVec3::NEG_Z),
            Projection::Matrix(_) => unreachable!("no camera here has one"),
            Projection::Perspective(angle) => {
                (DVec3::ZERO, (point * 2.0 * (angle.to_radians() / 2.0).tan() / f64::from(SIZE.y)).extend(-1.0))
            }
        };
        let (start, ray) = (camera.position + camera.orientation * start, camera.orientation * ray);
        start - ray * start.z / ray.z
    };
    let uv_at = |pixel: DVec2| {
        let hit = hit_at(pixel);
        map.transform.as_daffine2().transform_point2(DVec2::new(hit.x + 1.0, 1.0 - hit.y) / 2.0)
    };
    let probe = |index: u32| {
        let pixel = uvec2(index % SIZE.x, index / SIZE.x).as_dvec2() + 0.5;
        // Nobody looks at these, and near the horizon a filter that visits every texel of a footprint would take hours.
        if hit_at(pixel).abs().max_element() > 1.1 {
            return [Vec2::ZERO; 3];
        }
        let [across, down] = DVec2::AXES.map(|axis| (uv_at(pixel + axis * 1e-3) - uv_at(pixel - axis * 1e-3)) * 500.0);
        [uv_at(pixel), across, down].map(|vector| vector.as_vec2())
    };
    (0..SIZE.element_product()).map(probe).collect()
}

/// Each mip holds a sixteenth of its number.
fn numbered_mips() -> BakedTexture {
    let fill = |region: TexelRegion, texels: &mut [[f32; 4]]| texels.fill([region.level as f32 / 16.0; 4]);
    BakedTexture::generated(UVec2::splat(1024), TextureUsage::Height, Paging::default(), fill).unwrap()
}

/// Anisotropic sampling of an ordinary square texture.
struct Slanted {
    plain: Plain,
    /// Above 1 if the filter is put together from plain taps.
    taps: u32,
}

impl Slanted {
    /// Vulkan leaves the filter to the device. One that takes a single mip, as Mesa 22's does, is no reference for ours,
    /// and taps along the footprint stand in for it, at the level that the specification gives.
    fn new(texture: &BakedTexture, map: &Map<()>, anisotropy: u32) -> Self {
        let narrow = 1.5_f32.exp2() / 1024.0;
        let probe = [Vec2::splat(0.5), Vec2::X * narrow * anisotropy as f32, Vec2::Y * narrow];
        let level = Plain::new(&numbered_mips(), &Map::new(()), anisotropy).sample(&[probe], None)[0].x * 16.0;
        let taps = if (level - level.round()).abs() > 0.05 { 1 } else { anisotropy };
        Self { plain: Plain::new(texture, map, anisotropy / taps), taps }
    }

    fn sample(&mut self, probes: &[[Vec2; 3]]) -> Vec<Vec4> {
        if self.taps == 1 {
            return self.plain.sample(probes, None);
        }
        let count = self.taps as f32;
        let turns = Vec::from_iter((0..180_u8).step_by(4).map(|angle| Vec2::from_angle(f32::from(angle).to_radians())));
        let taps_of = |&[uv, across, down]: &[Vec2; 3]| {
            // A pixel's circle becomes an ellipse, whose area gives one axis once the other is found.
            let radii = turns.iter().map(|turn| across * turn.x + down * turn.y);
            let long = radii.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap();
            let width = (across.perp_dot(down).abs() / long.length()).max(long.length() / count);
            let line = long - long.normalize_or_zero() * width;
            (0..self.taps)
                .map(move |tap| [uv + line * (tap as f32 / (count - 1.0) - 0.5), Vec2::X * width, Vec2::Y * width])
        };
        let texels = self.plain.sample(&Vec::from_iter(probes.iter().flat_map(taps_of)), None);
        texels.chunks(self.taps as usize).map(|taps| taps.iter().sum::<Vec4>() / count).collect()
    }
}

/// Low over the square, and a little askew.
fn grazing() -> Camera {
    let mut camera = Camera::look_at(DVec3::new(0.1, -0.9, 0.12), DVec3::new(0.15, -0.55, 0.0)).unwrap();
    camera.near = Some(0.001);
    camera
}

#[test]
fn at_a_fixed_lod_it_is_within_two_255ths_across_page_borders_and_wrap_edges() {
    use {TextureUsage::*, Wrap::*};
    let (small, large) = (Paging::default(), Paging::new(256, 8).unwrap());
    let mut camera = Camera::look_at(DVec3::Z, DVec3::ZERO).unwrap();
    camera.projection = Projection::Orthographic(2.0);
    let mut easel = Easel::new();
    // Past a side that is no multiple of 4, a border has blocks of its own, which only a lossless format makes alike.
    for (usage, size, paging, wrap, filter) in [
        (Color, uvec2(512, 256), small, [Repeat, Repeat], Filter::Linear),
        (Color, uvec2(333, 270), small, [Clamp, Mirror], Filter::Linear),
        (Color, uvec2(384, 256), small, [Mirror, Repeat], Filter::Nearest),
        (Data, uvec2(640, 384), large, [Repeat, Clamp], Filter::Linear),
        (Normal, uvec2(256, 512), small, [Mirror, Repeat], Filter::Linear),
        (Mask, uvec2(384, 128), small, [Repeat, Mirror], Filter::Linear),
        (Height, uvec2(515, 259), small, [Repeat, Repeat], Filter::Linear),
        (Height, uvec2(7, 1), small, [Repeat, Repeat], Filter::Linear),
    ] {
        let texture = blots(size, usage, paging);
        let mut map = Map { wrap, magnify: filter, minify: filter, ..Map::new(()) };
        let mut plain = Plain::new(&texture, &map, 1);
        for lod in [-2.0_f32, 0.0, 1.0, 1.5, 2.0, 5.0] {
            // The picture is centred just off the corner where the texture ends both ways.
            let scale = lod.exp2() * SIZE.x as f32 / size.as_vec2();
            let middle = 1.0 + Vec2::new(0.31, 0.17) / size.as_vec2();
            map.transform = Affine2::from_scale_angle_translation(scale, 0.0, middle - scale / 2.0);
            if filter == Filter::Nearest && lod.fract() != 0.0 {
                continue;
            }
            let (drawn, wanted) =
                (easel.draw(&texture, &map, &camera), plain.sample(&probes(&camera, &map), Some(lod.max(0.0))));
            let errors =
                drawn.iter().zip(&wanted).map(|(a, b)| (as_shown(usage, *a) - as_shown(usage, *b)).abs().max_element());
            let worst = errors.fold(0.0, f32::max) * 255.0;
            println!("{usage} {size} {wrap:?} at LOD {lod}: {worst:.2}/255");
            assert!(worst <= 2.0 && drawn.iter().all(|pixel| pixel.w == 1.0 && pixel.is_finite()));
        }
    }
    easel.renderer.close().unwrap();
}

#[test]
fn at_grazing_angles_and_across_mips_page_borders_err_no_more_than_the_rest() {
    let (mut easel, camera) = (Easel::new(), grazing());
    let cases = [(Paging::default(), 1), (Paging::default(), 4), (Paging::new(128, 16).unwrap(), 16)];
    for (paging, anisotropy) in cases {
        let texture = blots(UVec2::splat(1024), TextureUsage::Data, paging);
        let mut plain = Slanted::new(&texture, &Map::new(()), anisotropy);
        easel.settings.anisotropy = anisotropy;
        // By mip, the errors away from the borders and at them.
        let mut errors = vec![[Vec::new(), Vec::new()]; 4];
        // How far a device's filter is from ours varies over the screen, so these steps spread every mip's borders over it.
        for shift in (0..8).map(|step| Vec2::new(9.0, 11.0) / 64.0 * step as f32) {
            let map =
                Map { transform: Affine2::from_scale_angle_translation(Vec2::splat(2.0), 0.5, shift), ..Map::new(()) };
            let (probes, drawn) = (probes(&camera, &map), easel.draw(&texture, &map, &camera));
            let pixels = drawn.iter().zip(plain.sample(&probes)).zip(probes);
            for ((pixel, texel), [uv, across, down]) in pixels.filter(|((pixel, _), _)| pixel.w > 0.0) {
                let (long, short) = (across.length().max(down.length()), across.length().min(down.length()));
                let level = (short.max(long / anisotropy as f32) * 1024.0).log2() as usize;
                let pages = uv * (8.0 / (level as f32).exp2());
                let is_at_border = (pages - pages.round()).abs().min_element() < 4.0 / 128.0;
                if let Some(errors) = errors.get_mut(level) {
                    errors[usize::from(is_at_border)].push((pixel.y - texel.y).abs() * 255.0);
                }
            }
        }
        let mut levels = 0;
        for (level, errors) in errors.iter_mut().enumerate().filter(|(_, errors)| errors[1].len() > 2000) {
            let [inside, border] = errors.each_mut().map(|errors| {
                errors.sort_by(f32::total_cmp);
                Vec2::new(errors.iter().sum::<f32>() / errors.len() as f32, errors[errors.len() * 98 / 100])
            });
            println!(
                "anisotropy {anisotropy}, mip {level}: mean and 98th percentile {inside:.2} inside, {border:.2} at borders"
            );
            // Devices place their anisotropic taps as they like. Unrelated texels differ by about 60.
            assert!(border.cmple(inside * 1.2 + 0.25).all() && inside.x < 10.0);
            levels += 1;
        }
        assert!(levels >= 2);
    }
    easel.renderer.close().unwrap();
}

#[test]
fn a_receding_plane_gets_the_mips_that_ordinary_sampling_picks() {
    let texture = numbered_mips();
    let (mut easel, camera) = (Easel::new(), grazing());
    let map = Map { transform: Affine2::from_scale(Vec2::splat(6.0)), ..Map::new(()) };
    for anisotropy in [1, 4] {
        easel.settings.anisotropy = anisotropy;
        let drawn = easel.draw(&texture, &map, &camera);
        let wanted = Slanted::new(&texture, &map, anisotropy).sample(&probes(&camera, &map));
        let lods = Vec::from_iter(
            drawn.iter().zip(wanted).filter(|(pixel, _)| pixel.w > 0.0).map(|(a, b)| [a.x * 16.0, b.x * 16.0]),
        );
        let errors = || lods.iter().map(|[ours, plain]| (ours - plain).abs());
        let (mean, worst) = (errors().sum::<f32>() / lods.len() as f32, errors().fold(0.0, f32::max));
        println!("anisotropy {anisotropy}: the mips differ by {mean:.3} on average, and by at most {worst:.3}");
        // Vulkan lets a device take a footprint's axes to be wrong by a factor of √2 either way, which is half a mip.
        assert!(mean < 0.25 && worst < 0.6);
        assert!(lods.iter().any(|[ours, _]| *ours < 2.0) && lods.iter().any(|[ours, _]| *ours > 5.0));
    }
    easel.renderer.close().unwrap();
}
