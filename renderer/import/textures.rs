//! Gathers the textures that a file's materials name, so that no image is baked twice for the same purpose.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2};

use super::{file, image};
use crate::{
    Alpha, AlphaMode, Channel, ChannelSource, ImageSource, Material, ModelMaterial, ModelTexture, NormalSpace,
    Roughening, Texture, TextureUsage,
};

/// As in [`Texture::images`].
type Tiles = Vec<(Option<u32>, ImageSource)>;

/// An image or a UDIM set that [`Textures`] knows.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ImageId(usize);

/// A texture as a text file asks for it, before its image is looked for.
#[derive(Clone)]
pub(super) struct NamedTexture {
    /// As it is written. It may hold `<UDIM>`.
    pub path: String,
    /// Where its path starts, if that is not for the caller of [`Textures::find`] to say.
    pub folder: Option<PathBuf>,
    pub usage: TextureUsage,
    pub channel: u32,
    /// Whether that channel is inverted, or the green of normals.
    pub invert: bool,
    /// Whether it is a height instead if its image has more than 8 bits.
    pub keeps_depth: bool,
    /// The channels that are taken from a texture of one channel, or else are 1.
    pub replaced: Vec<(usize, Option<NamedTexture>)>,
    pub alpha: Alpha,
    pub is_resident: bool,
}

impl NamedTexture {
    pub fn new(path: String, usage: TextureUsage) -> Self {
        Self {
            path,
            folder: None,
            usage,
            channel: 0,
            invert: false,
            keeps_depth: false,
            replaced: Vec::new(),
            alpha: Alpha::Ignored,
            is_resident: false,
        }
    }

    /// Its image as it is, for another use.
    pub fn whole(&self, usage: TextureUsage) -> Self {
        Self { folder: self.folder.clone(), ..Self::new(self.path.clone(), usage) }
    }

    pub fn has_image_of(&self, other: &Self) -> bool {
        (&self.folder, &self.path) == (&other.folder, &other.path)
    }

    /// Whether it knows its folder, and names an image there that is no UDIM set.
    pub fn is_one_readable_image(&self) -> bool {
        let source = self.folder.as_ref().map(|folder| ImageSource::File(file::find(folder, &self.path)));
        source.is_some_and(|source| image::size_and_bits(&source).is_some())
    }
}

struct Image {
    name: String,
    tiles: Tiles,
    /// The indices of the textures that are made from it.
    textures: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Textures {
    images: Vec<Image>,
    by_tiles: HashMap<Tiles, ImageId>,
    /// By folder and written path, which spares searching the disk again.
    by_path: HashMap<(PathBuf, String), ImageId>,
    textures: Vec<ModelTexture>,
}

impl Textures {
    /// An image that is known already keeps its first name.
    pub fn image(&mut self, name: String, tiles: Tiles) -> ImageId {
        *self.by_tiles.entry(tiles).or_insert_with_key(|tiles| {
            self.images.push(Image { name, tiles: tiles.clone(), textures: Vec::new() });
            ImageId(self.images.len() - 1)
        })
    }

    /// The index of the texture that is made from `image` in this way.
    pub fn texture(&mut self, image: ImageId, usage: TextureUsage, channel: u32, alpha: Alpha) -> usize {
        self.add(image, ModelTexture::new(&self.images[image.0].name, self.plain(image, usage, channel, alpha)))
    }

    fn plain(&self, image: ImageId, usage: TextureUsage, channel: u32, alpha: Alpha) -> Texture {
        let images = self.images[image.0].tiles.clone();
        Texture { images, usage, channel, channels: Default::default(), alpha, roughening: None }
    }

    fn add(&mut self, image: ImageId, new: ModelTexture) -> usize {
        let image = &mut self.images[image.0];
        let known = image.textures.iter().copied().find(|&index| self.textures[index].texture == new.texture);
        known.unwrap_or_else(|| {
            image.textures.push(self.textures.len());
            self.textures.push(new);
            self.textures.len() - 1
        })
    }

    /// The index of a texture whose path starts from `folder`. An image that is not found is for the packer to report.
    pub fn find(&mut self, folder: &Path, named: &NamedTexture) -> usize {
        let image = self.find_image(folder, named);
        let mut texture = self.plain(image, named.usage, named.channel, named.alpha);
        let has_one_channel = matches!(named.usage, TextureUsage::Mask | TextureUsage::Height);
        texture.channels[if has_one_channel { named.channel as usize } else { 1 }].invert = named.invert;
        let is_deep = |(_, source): &(_, ImageSource)| image::size_and_bits(source).is_some_and(|(_, bits)| bits > 8);
        if named.keeps_depth && texture.images.iter().any(is_deep) {
            texture.usage = TextureUsage::Height;
        }
        let mut images = vec![image];
        for (channel, part) in &named.replaced {
            let source = part.as_ref().map_or(ChannelSource::Constant(1.0), |part| {
                let other = self.find_image(folder, part);
                images.extend((!images.contains(&other)).then_some(other));
                match (other, part.channel as usize) == (image, *channel) {
                    true => ChannelSource::Own,
                    false => ChannelSource::Image(self.images[other.0].tiles.clone(), part.channel),
                }
            });
            texture.channels[*channel] = Channel { source, invert: part.as_ref().is_some_and(|part| part.invert) };
        }
        let name = Vec::from_iter(images.iter().map(|image| self.images[image.0].name.as_str())).join(" + ");
        let index = self.add(image, ModelTexture::new(name, texture));
        self.textures[index].is_resident |= named.is_resident;
        index
    }

    fn find_image(&mut self, folder: &Path, named: &NamedTexture) -> ImageId {
        let folder = named.folder.as_deref().unwrap_or(folder);
        let key = (folder.to_owned(), named.path.clone());
        let image = self.by_path.get(&key).copied().unwrap_or_else(|| {
            let tiles = match file::find_tiles(folder, &named.path) {
                tiles if tiles.is_empty() => vec![(None, ImageSource::File(file::find(folder, &named.path)))],
                tiles => tiles.into_iter().map(|(number, path)| (Some(number), ImageSource::File(path))).collect(),
            };
            self.image(named.path.clone(), tiles)
        });
        self.by_path.insert(key, image);
        image
    }

    /// The textures of these materials. A roughness map is roughened if all materials that use it ask for the same.
    pub fn finish(self, materials: &[ModelMaterial]) -> Vec<ModelTexture> {
        let mut textures = self.textures;
        let mut agreed = HashMap::new();
        let mut ask = |texture: usize, wish: Option<Wish>| {
            let so_far = agreed.entry(texture).or_insert(wish);
            *so_far = wish.filter(|_| *so_far == wish);
        };
        for ModelMaterial { material, .. } in materials {
            for layer in material.stack() {
                layer.roughness_map.inspect(|map| ask(map.texture, Wish::of(layer, &textures)));
            }
            // The channel that would be roughened must stay as it is where it means something else.
            for (name, map) in material.all_maps().into_iter().filter_map(|(name, _, map)| Some((name, map?))) {
                let is_mask = textures[map.texture].texture.usage == TextureUsage::Mask;
                if (is_mask && name != "roughness") || matches!(name, "normal" | "detail colour" | "shader's") {
                    ask(map.texture, None);
                }
            }
        }
        for (index, wish) in agreed {
            textures[index].texture.roughening = wish.map(|Wish { normals, normal_scale, roughness }| Roughening {
                normals: textures[normals].texture.images.clone(),
                normal_scale,
                roughness,
            });
        }
        textures
    }
}

/// The [`Roughening`] that suits one material, with its normal map as an index.
#[derive(Clone, Copy, PartialEq)]
struct Wish {
    normals: usize,
    normal_scale: f32,
    roughness: f32,
}

impl Wish {
    fn of(material: &Material<usize>, textures: &[ModelTexture]) -> Option<Self> {
        let normal = material.normal_map.filter(|_| material.normal_space == NormalSpace::Tangent)?;
        let rough = material.roughness_map?;
        let is_udim = |index: usize| textures[index].texture.images[0].0.is_some();
        let lie_alike = (rough.uv_set, rough.transform, is_udim(rough.texture))
            == (normal.uv_set, normal.transform, is_udim(normal.texture));
        let wish = Self { normals: normal.texture, normal_scale: material.normal_scale, roughness: material.roughness };
        (lie_alike && textures[rough.texture].texture.usage != TextureUsage::Height).then_some(wish)
    }
}

/// How the texture of a material's base colour must be baked.
pub(super) fn alpha_of<T>(material: &Material<T>) -> Alpha {
    match material.alpha_mode {
        AlphaMode::Opaque => Alpha::Ignored,
        // The cutoff is compared with the texture times the opacity.
        AlphaMode::Mask => Alpha::Mask((material.alpha_cutoff / material.opacity.max(f32::MIN_POSITIVE)).min(1.0)),
        AlphaMode::Blend => Alpha::Blend,
    }
}

/// Asks for that.
pub(super) fn ask_for_alpha(material: &mut Material<NamedTexture>) {
    let alpha = alpha_of(material);
    material.base_color_map.iter_mut().for_each(|map| map.texture.alpha = alpha);
}

/// Scales UVs, then turns them, then moves them, as `KHR_texture_transform` does.
pub(super) fn uv_transform(scale: Vec2, radians: f32, offset: Vec2) -> Affine2 {
    // The UVs turn counter-clockwise as the image is seen, and V runs down it.
    Affine2::from_scale_angle_translation(scale, -radians, offset)
}
