//! One picture of a frame: its camera, its settings, and what it is to give back.

use ash::vk::Format;
use glam::{DVec3, UVec2, Vec2, Vec3};

use crate::gpu::Device;
use crate::named_enum::named_enum;
use crate::{
    Camera, Error, HostImage, InstanceId, LandscapeId, MAX_PICTURE_SIDE, PixelFormat, Projection, Result, Settings,
    Show,
};

/// The most views in one frame.
pub const MAX_VIEWS: usize = 8;

named_enum! {
    /// Something that a view can give for each pixel.
    Output {
        /// What [`Settings::show`] says, as [`Settings::format`] says.
        Color = "color",
        /// One float. A camera [from matrices](Camera::from_matrices) has its own depth, and that of its far plane where
        /// nothing was hit. Any other has the distance along its axis, and infinity.
        Depth = "depth",
        /// Two floats: what is added to the pixel's UV to get where its point was in the last frame, without jitter.
        Motion = "motion",
        /// One `u32`: the instance's [index](InstanceId::index), or `u32::MAX`.
        Instance = "instance",
        /// Four half floats: the linear base colour, and metal. This and the next two are zero where nothing was hit.
        BaseColor = "base-color",
        /// Four half floats: the world-space normal as `n / 2 + 0.5`, and the perceptual roughness.
        Normal = "normal",
        /// Four half floats: the radiance given off, and the occlusion. An unlit surface has all its colour here.
        Emissive = "emissive",
        /// One float: the share of the sun's light that arrives, and 1 where nothing was hit. Where the view's
        /// [occluder](View::occluder) is nearer than the scene, it is the share that arrives there.
        Shadow = "shadow",
    }
}

/// One picture of a frame. A view's place in the frame's list is what makes it the same as one of the last frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// Where it is seen from.
    pub camera: Camera,
    /// Its size and all else. The pools, the upload budget and the feedback are those of the frame's first view.
    pub settings: Settings,
    /// How many pixels the picture is moved to the right and down, at most 1 each way. Anti-aliasing adds its own.
    pub jitter: Vec2,
    /// What is kept for [`Renderer::read_output`](crate::Renderer::read_output).
    pub outputs: Vec<Output>,
    /// What is written to the host's images. They may have any format that the values can be converted to.
    pub images: Vec<(Output, HostImage)>,
    /// The host's depth, as [`Output::Depth`] has it. What lies behind it is culled, and counts as not hit.
    pub occluder: Option<HostImage>,
    /// A pixel to look under. The answer comes through [`Renderer::take_picks`](crate::Renderer::take_picks).
    pub pick: Option<UVec2>,
    /// Freezes culling and detail: the picture shows only the clusters that this other camera would draw.
    pub cull_from: Option<Camera>,
    /// Draws no instance but this.
    pub only: Option<InstanceId>,
    /// Says that it does not go on from the last frame's view, so that anti-aliasing takes nothing from that.
    pub is_cut: bool,
}

/// The answer to a view's [`pick`](View::pick).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The frame that asked, as [`Stats::frame`](crate::Stats::frame) counts.
    pub frame: u64,
    /// The view's place in it.
    pub view: usize,
    /// The pixel.
    pub pixel: UVec2,
    /// `None` over the background.
    pub hit: Option<Hit>,
}

/// A point of a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// `None` on a landscape, or if it has been removed since.
    pub instance: Option<InstanceId>,
    /// Likewise, for a landscape.
    pub landscape: Option<LandscapeId>,
    /// In the world.
    pub position: DVec3,
    /// The unit normal on the side that is seen, without its map.
    pub normal: Vec3,
}

impl Output {
    pub(crate) fn size(self, settings: &Settings) -> UVec2 {
        if self == Self::Color { settings.size } else { settings.drawn_size() }
    }

    /// How it is kept, and its bytes a pixel.
    pub(crate) fn storage(self, color: PixelFormat) -> (&'static Format, u64) {
        match (self, color) {
            (Self::Color, PixelFormat::Rgba8) => (&Format::R8G8B8A8_UNORM, 4),
            (Self::Color, PixelFormat::Rgba32Float) => (&Format::R32G32B32A32_SFLOAT, 16),
            (Self::Depth | Self::Shadow, _) => (&Format::R32_SFLOAT, 4),
            (Self::Motion, _) => (&Format::R32G32_SFLOAT, 8),
            (Self::Instance, _) => (&Format::R32_UINT, 4),
            _ => (&Format::R16G16B16A16_SFLOAT, 8),
        }
    }
}

impl View {
    /// A view that keeps its colour, and nothing else.
    pub fn new(camera: &Camera, settings: &Settings) -> Self {
        let (camera, settings, outputs) = (*camera, settings.clone(), vec![Output::Color]);
        let (images, occluder, pick, cull_from, only, is_cut) = Default::default();
        Self { camera, settings, jitter: Vec2::ZERO, outputs, images, occluder, pick, cull_from, only, is_cut }
    }

    pub(crate) fn image(&self, output: Output) -> Option<&HostImage> {
        self.images.iter().find(|(kind, _)| *kind == output).map(|(_, image)| image)
    }

    pub(crate) fn wants(&self, output: Output) -> bool {
        self.outputs.contains(&output) || self.image(output).is_some()
    }

    /// Whether its colour shows any of these.
    pub(crate) fn shows(&self, any: &[Show]) -> bool {
        self.wants(Output::Color) && any.contains(&self.settings.show)
    }

    /// Whether its frames are blended.
    pub(crate) fn is_anti_aliased(&self) -> bool {
        self.shows(&[Show::Lit]) && self.settings.anti_aliasing == crate::AntiAliasing::Temporal
    }

    /// Whether light falls on its surfaces.
    pub(crate) fn is_lit(&self) -> bool {
        self.shows(&[Show::Lit, Show::Overview]) && !self.settings.unlit
    }

    pub(crate) fn check(&self, device: &Device) -> Result<()> {
        self.settings.check()?;
        self.camera.check()?;
        self.cull_from.as_ref().map_or(Ok(()), Camera::check)?;
        let (size, invalid) = (self.settings.size, |cause: String| Err(Error::InvalidArgument(cause)));
        if size.max_element() > MAX_PICTURE_SIDE {
            let (width, height) = size.into();
            return invalid(format!(
                "each side of a frame must be 1 to {MAX_PICTURE_SIDE} pixels, not {width}x{height}"
            ));
        }
        if !self.jitter.abs().cmple(Vec2::ONE).all() {
            return invalid(format!("the jitter must be -1 to 1 pixels, not {}", self.jitter));
        }
        if let Some(pixel) = self.pick.filter(|pixel| pixel.cmpge(size).any()) {
            return invalid(format!("the pixel {pixel} lies outside the picture"));
        }
        let written = self.images.iter().map(|(output, image)| (Some(*output), image));
        for (index, (output, image)) in written.chain(self.occluder.iter().map(|image| (None, image))).enumerate() {
            let (name, is_depth) =
                (output.map_or("occluder", Output::name), output.is_none_or(|it| it == Output::Depth));
            image.check(device, name, output.unwrap_or(Output::Depth).size(&self.settings), is_depth)?;
            if self.images.iter().take(index).any(|(earlier, _)| Some(*earlier) == output) {
                return invalid(format!("the view has two {name} images"));
            }
            if output.is_some() && self.images[..index].iter().any(|(_, earlier)| earlier.is(image)) {
                return invalid(format!("the host's {name} image is another output's too"));
            }
            if output.is_none() && !image.has_content() {
                return invalid("the host's occluder image needs the layout that it has before the frame".into());
            }
            if let Some(cause) = self.fault_of(output, image.format, is_depth) {
                return invalid(format!("the host's {name} image {cause}, not {:?}", image.format));
            }
            if output.is_some_and(|output| self.outputs.contains(&output)) {
                return invalid(format!("the {name} output is either kept or written to the host's image, not both"));
            }
        }
        Ok(())
    }

    fn fault_of(&self, output: Option<Output>, format: Format, is_depth: bool) -> Option<&'static str> {
        let (name, has_matrices) = (format!("{format:?}"), matches!(self.camera.projection, Projection::Matrix(_)));
        match output {
            _ if is_depth => {
                (!has_matrices && format != Format::R32_SFLOAT).then_some("holds distances, so it must be R32_SFLOAT")
            }
            Some(Output::Instance) => (format != Format::R32_UINT).then_some("must be R32_UINT"),
            Some(Output::Color) if name.contains("SRGB") && self.settings.format == PixelFormat::Rgba8 => {
                Some("gets bytes that are sRGB already, so it must be UNORM")
            }
            Some(Output::Motion) if !["SFLOAT", "SNORM"].iter().any(|kind| name.contains(kind)) => {
                Some("must hold signed values")
            }
            _ => name.contains("INT").then_some("must hold floats or normalised values"),
        }
    }
}
