//! A renderer's choice of sky, and the panorama's images on its device.

use ash::vk;
use glam::{UVec2, UVec3};

use super::{Environment, Layout, layouts};
use crate::Result;
use crate::gpu::{Image, ImageCopies, ImageShape, OwnedImage};
use crate::graph::Graph;

/// Shaders bind the images under the built-in sky too, and never read them.
const UNUSED: Layout = Layout { size: UVec2::ONE, border: 0, levels: 1 };

#[derive(Default)]
pub struct Sky {
    environment: Option<Environment>,
    images: Option<[OwnedImage; 3]>,
    is_uploaded: bool,
}

/// The sky as shaders bind it.
#[derive(Clone, Copy)]
pub struct SkyImages {
    pub has_panorama: bool,
    pub panorama: Image,
    pub reflections: Image,
    pub irradiance: Image,
}

impl Sky {
    pub fn set(&mut self, environment: Option<&Environment>) {
        if self.environment.as_ref() != environment {
            *self = Self { environment: environment.cloned(), ..Self::default() };
        }
    }

    /// Records the upload of a new panorama. It stays new until [`Self::submitted`], so a failed frame loses nothing.
    pub fn upload(&mut self, graph: &mut Graph) -> Result<SkyImages> {
        let images = match self.images.take().filter(|_| self.is_uploaded) {
            Some(images) => images,
            None => self.create_images(graph)?,
        };
        let [panorama, reflections, irradiance] = self.images.insert(images).each_ref().map(OwnedImage::handle);
        Ok(SkyImages { has_panorama: self.environment.is_some(), panorama, reflections, irradiance })
    }

    pub fn submitted(&mut self) {
        self.is_uploaded = true;
    }

    fn create_images(&self, graph: &mut Graph) -> Result<[OwnedImage; 3]> {
        let ([background, reflections, irradiance], mut texels) = match &self.environment {
            Some(environment) => (layouts(environment.background_size), &environment.texels[..]),
            None => ([UNUSED; 3], &[0; 3][..]),
        };
        Ok([
            create_image(graph, "panorama", background, &mut texels)?,
            create_image(graph, "panorama reflections", reflections, &mut texels)?,
            create_image(graph, "panorama irradiance", irradiance, &mut texels)?,
        ])
    }
}

/// Takes its levels from the front of `texels`.
fn create_image(graph: &mut Graph, name: &str, layout: Layout, texels: &mut &[u32]) -> Result<OwnedImage> {
    let formats = &[vk::Format::E5B9G9R9_UFLOAT_PACK32];
    let shape = ImageShape { size: layout.bordered_size(0), layers: 1, levels: layout.levels, formats };
    let image = OwnedImage::sampled(graph.device(), name, shape)?;
    graph.discard(image.handle());
    let mut copies = Vec::new();
    for level in 0..layout.levels {
        let size = layout.bordered_size(level);
        let (own, rest) = texels.split_at(size.element_product() as usize);
        *texels = rest;
        let staged = graph.stage(bytemuck::cast_slice(own))?;
        ImageCopies::add(&mut copies, staged, image.handle(), level, UVec3::ZERO, size);
    }
    copies.iter().for_each(|copies| graph.copy_to_image(copies));
    Ok(image)
}
