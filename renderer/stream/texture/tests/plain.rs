//! The reference: a texture's blocks in an ordinary image with mips, read through an ordinary sampler.

use ash::vk;
use glam::{UVec2, UVec3, Vec2, Vec4};

use crate::gpu::{Device, ImageCopies, ImageShape, Memory, OwnedBuffer, OwnedImage};
use crate::graph::{Account, Runner};
use crate::pack::{BLOCK_SIDE, PageAddress, PageFormat};
use crate::shaders::reference::PlainSampling;
use crate::{BakedTexture, Filter, Map, TextureUsage, Wrap};

pub struct Plain {
    image: OwnedImage,
    runner: Runner,
}

impl Plain {
    pub fn new(texture: &BakedTexture, map: &Map<()>, anisotropy: u32) -> Self {
        let mode = |wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        };
        let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let sampler = vk::SamplerCreateInfo::default()
            .mag_filter(filter(map.magnify))
            .min_filter(filter(map.minify))
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .address_mode_u(mode(map.wrap[0]))
            .address_mode_v(mode(map.wrap[1]))
            .anisotropy_enable(anisotropy > 1)
            .max_anisotropy(anisotropy as f32)
            .max_lod(vk::LOD_CLAMP_NONE);
        let device = Device::with_sampler(&sampler).unwrap();
        let formats: &[vk::Format] = match texture.usage() {
            TextureUsage::Color => &[vk::Format::BC7_SRGB_BLOCK],
            TextureUsage::Data => &[vk::Format::BC7_UNORM_BLOCK],
            TextureUsage::Normal => &[vk::Format::BC5_UNORM_BLOCK],
            TextureUsage::Mask => &[vk::Format::BC4_UNORM_BLOCK],
            TextureUsage::Height => &[vk::Format::R16_UNORM],
            TextureUsage::Lightmap => &[vk::Format::BC6H_UFLOAT_BLOCK],
        };
        let shape = ImageShape { size: texture.size(), layers: 1, levels: texture.level_count(), formats };
        let (image, mut runner) =
            (OwnedImage::sampled(&device, "plain", shape).unwrap(), Runner::new(&device).unwrap());
        let upload = runner.run(|graph| {
            graph.pass(c"upload", Account::Output);
            graph.discard(image.handle());
            for level in 0..shape.levels {
                let (mut copies, size) = (Vec::new(), texture.tiles()[0].layout.level_size(level));
                ImageCopies::add(
                    &mut copies,
                    graph.stage(&whole_level(texture, level))?,
                    image.handle(),
                    level,
                    UVec3::ZERO,
                    size,
                );
                graph.copy_to_image(&copies[0]);
            }
            Ok(())
        });
        upload.and_then(|()| runner.finish_oldest()).unwrap();
        Self { image, runner }
    }

    /// Each probe is a UV and its two gradients, which count where `lod` is `None`.
    pub fn sample(&mut self, probes: &[[Vec2; 3]], lod: Option<f32>) -> Vec<Vec4> {
        let (device, count) = (self.runner.device().clone(), probes.len() as u32);
        let input = OwnedBuffer::new(&device, "probes", size_of_val(probes) as u64, Memory::Device).unwrap();
        let mut output = OwnedBuffer::new(&device, "texels", u64::from(count) * 16, Memory::Readback).unwrap();
        let program = PlainSampling {
            probes: input.handle(),
            texels: output.handle(),
            image: self.image.handle(),
            lod: lod.unwrap_or(-1.0),
            count,
        };
        let run = self.runner.run(|graph| {
            graph.pass(c"sample", Account::Output);
            graph.upload_pieces(input.handle(), &[(0, bytemuck::cast_slice(probes))])?;
            graph.dispatch_over(program, UVec2::new(count, 1))?;
            graph.hand_to_host(output.handle());
            Ok(())
        });
        run.and_then(|()| self.runner.finish_oldest()).and_then(|_| device.validation_log().check()).unwrap();
        bytemuck::pod_collect_to_vec(&output.mapped()[..probes.len() * 16])
    }
}

/// From the insides of the pages alone, so that nothing rests on their borders.
fn whole_level(texture: &BakedTexture, level: u32) -> Vec<u8> {
    let (layout, format) = (texture.tiles()[0].layout, texture.format());
    let unit = if format == PageFormat::R16 { 1 } else { BLOCK_SIDE };
    let (unit_bytes, units) =
        (format.bytes(UVec2::splat(unit)) as usize, layout.level_size(level).map(|side| side.div_ceil(unit)));
    let addresses = layout.pages_from(level).take_while(|page| page.level == level);
    let pages = Vec::from_iter(addresses.map(|page| texture.page(0, page).unwrap()));
    let mut bytes = Vec::new();
    for texel in (0..units.element_product()).map(|index| UVec2::new(index % units.x, index / units.x) * unit) {
        let page = PageAddress { level, position: texel / layout.paging.size };
        let inside = (texel % layout.paging.size + layout.paging.border) / unit;
        let offset = (inside.y * (layout.extent_of(page).x / unit) + inside.x) as usize * unit_bytes;
        bytes.extend(&pages[(layout.index_of(page) - layout.pages_before(level)) as usize][offset..][..unit_bytes]);
    }
    bytes
}
