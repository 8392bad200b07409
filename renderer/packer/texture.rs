//! Joins the image readers to the texture baker.

use crate::bake::{Mix, NormalVariance, Recipe, bake_image};
use crate::import::open_image;
use crate::pack::{Store, StoredImage, check_udims};
use crate::{
    Alpha, BakedTexture, Channel, ChannelSource, Error, ImageSource, Paging, Result, Roughening, Texture, TextureUsage,
};

/// Bakes `texture` in memory, on the current rayon pool. The result is the same for any number of threads.
/// A [`Packer`](crate::Packer) does this for whole models, with a cache and a memory limit.
///
/// # Errors
///
/// [`Error::InvalidArgument`] if a value or a UDIM number is out of range, and another error if any of its images
/// cannot be read.
pub fn bake_texture(texture: &Texture, paging: Paging) -> Result<BakedTexture> {
    texture.check()?;
    let recipe = Recipe::of(texture, Paging::new(paging.size, paging.border)?);
    let bake_tile = |(udim, source): &(Option<u32>, ImageSource)| {
        let name = image_name(source, *udim, "the texture");
        let measure = |(normals, roughening): (&ImageSource, &Roughening)| {
            let mut rows = open_image(normals, &image_name(normals, *udim, "the texture's normal map"))?;
            NormalVariance::measure(&mut *rows, roughening.normal_scale, roughening.roughness)
        };
        let (mix, sources) = Mix::of(texture, *udim, source);
        let open_one = |source: &&ImageSource| open_image(source, &image_name(source, *udim, "the texture"));
        let open = || sources.iter().map(open_one).collect::<Result<_>>().map(|images| mix.apply(images));
        let layout = recipe.layout(open()?.size());
        let variance = texture.roughening_of(*udim).map(measure).transpose()?;
        let bytes = usize::try_from(layout.stored_bytes()).ok().and_then(|bytes| bytemuck::try_zeroed_vec(bytes).ok());
        let mut bytes: Vec<u8> = bytes.ok_or_else(|| Error::OutOfMemory(format!("the pages of {name}")))?;
        bake_image(&open, layout.tile.size, &recipe, variance.as_ref(), &|_| {}, &mut |offset, pages| {
            bytes[offset as usize..][..pages.len()].copy_from_slice(pages);
            Ok(())
        })?;
        let store = Store::new("a texture in memory", bytes);
        Ok((*udim, StoredImage { layout, store, offset: 0, name: name.into() }))
    };
    Ok(BakedTexture::of_stored(texture.usage, texture.images.iter().map(bake_tile).collect::<Result<_>>()?))
}

/// What stands for an image of `texture` in messages.
pub(super) fn image_name(source: &ImageSource, udim: Option<u32>, texture: &str) -> String {
    match (source, udim) {
        (ImageSource::File(path), _) => path.display().to_string(),
        (_, Some(udim)) => format!("{texture}, tile {udim}"),
        (_, None) => texture.to_owned(),
    }
}

impl Texture {
    /// Checks all but the images themselves.
    pub(super) fn check(&self) -> Result<()> {
        let invalid = |cause: String| Err(Error::InvalidArgument(format!("a texture's {cause}")));
        check_udims(self.images.iter().map(|(udim, _)| *udim))?;
        if self.channel > 3 {
            return invalid(format!("channel must be 0 to 3, not {}", self.channel));
        }
        if self.usage == TextureUsage::Lightmap && self.channels.iter().any(|it| *it != Channel::default()) {
            return invalid("channels cannot be replaced or inverted in a lightmap".into());
        }
        for channel in &self.channels {
            match &channel.source {
                ChannelSource::Image(_, channel @ 4..) => {
                    return invalid(format!("channel must be 0 to 3, not {channel}"));
                }
                ChannelSource::Image(images, _) => check_udims(images.iter().map(|(udim, _)| *udim))?,
                ChannelSource::Constant(value) if !(0.0..=1.0).contains(value) => {
                    return invalid(format!("constant channel must be 0 to 1, not {value}"));
                }
                _ => {}
            }
        }
        if let Alpha::Mask(cutoff) = self.alpha
            && !cutoff.is_finite()
        {
            return invalid(format!("alpha cutoff must be finite, not {cutoff}"));
        }
        match &self.roughening {
            Some(Roughening { normal_scale, .. }) if !normal_scale.is_finite() => {
                invalid(format!("normal scale must be finite, not {normal_scale}"))
            }
            Some(Roughening { roughness, .. }) if !(0.0..=1.0).contains(roughness) => {
                invalid(format!("roughness must be 0 to 1, not {roughness}"))
            }
            Some(Roughening { normals, .. }) => check_udims(normals.iter().map(|(udim, _)| *udim)),
            None => Ok(()),
        }
    }

    /// The normal map that roughens one of its images. One without a number repeats under every tile.
    pub(super) fn roughening_of(&self, udim: Option<u32>) -> Option<(&ImageSource, &Roughening)> {
        let has_roughness = matches!(self.usage, TextureUsage::Data | TextureUsage::Mask);
        let roughening = self.roughening.as_ref().filter(|_| has_roughness)?;
        let (_, normals) = roughening.normals.iter().find(|(number, _)| number.is_none() || *number == udim)?;
        Some((normals, roughening))
    }
}
