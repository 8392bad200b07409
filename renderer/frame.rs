//! One frame, from uploads to the finished picture. This is the only file that orders passes.

use ash::vk;

use crate::foresight::Cameras;
use crate::gpu::{Image, OwnedImage};
use crate::graph::{Account, Graph, PersistentBuffers};
use crate::passes::cull::{self, Culling, ListSizes};
use crate::passes::feedback::Survey;
use crate::passes::raster::rasterize;
use crate::passes::shade::Shade;
use crate::passes::{Inputs, Paths};
use crate::scene::{Scene, Viewpoint};
use crate::shaders::{
    OCCLUSION_CURRENT, OCCLUSION_NONE, OCCLUSION_PREVIOUS, PHASE_EARLY, PHASE_LATE, VIEW_AHEAD, VIEW_ANNOUNCED,
    VIEW_DRAWN, VISIBILITY_BLOCK,
};
use crate::{PixelFormat, Result, Settings, Show};

/// What a frame leaves for the next.
#[derive(Clone, Copy)]
pub struct History {
    /// Where the depth pyramid was seen from, if one was built.
    pyramid: Option<Viewpoint>,
    size: glam::UVec2,
    error: f32,
    pub lists: ListSizes,
    pub survey: Survey,
}

/// The resources that frames share.
pub struct Frames {
    buffers: PersistentBuffers,
    picture: Option<(OwnedImage, PixelFormat)>,
    /// Of the last frame that was submitted.
    pub history: Option<History>,
    /// The room that lists should have. Finished frames raise it.
    pub list_capacity: u32,
}

impl Frames {
    pub fn new() -> Self {
        Self {
            buffers: PersistentBuffers::default(),
            picture: None,
            history: None,
            list_capacity: cull::FIRST_CAPACITY,
        }
    }

    /// Records a frame, which ends by reading back its `CullState`. Its history must be kept once it is submitted.
    pub fn record(
        &mut self,
        graph: &mut Graph,
        scene: &mut Scene,
        cameras: &Cameras,
        settings: &Settings,
        paths: &Paths,
    ) -> Result<(Image, History)> {
        // Taken, because a frame that fails may have replaced the buffers that it describes.
        let history = self.history.take().filter(|history| history.size == settings.size);
        let viewpoint = Viewpoint::new(&cameras.drawn, settings.size, &scene.instances.extent)?;
        let previous = history.and_then(|history| history.pyramid).filter(|_| settings.occlusion);

        let mut views = vec![(VIEW_DRAWN, viewpoint)];
        // Prefetching shares the lists, and must not be what overflows them for good.
        if history.is_some_and(|history| !history.lists.is_at_limit) {
            for (purpose, camera) in [(VIEW_AHEAD, cameras.ahead), (VIEW_ANNOUNCED, cameras.announced)] {
                let coming =
                    camera.and_then(|camera| Viewpoint::new(&camera, settings.size, &scene.instances.extent).ok());
                views.extend(coming.map(|coming| (purpose, coming)));
            }
        }

        graph.pass(c"upload and clear", Account::Culling);
        let picture = self.picture(graph, settings)?;
        let inputs = self.inputs(graph, scene, settings, &views, previous.as_ref())?;
        let largest_buffer = graph.device().largest_buffer();
        let lists = ListSizes::new(
            inputs.scene.size,
            inputs.drawn_view_count,
            self.list_capacity,
            settings.list_limit,
            largest_buffer,
        );
        let afresh =
            history.is_none_or(|history| history.lists.capacity != lists.capacity || history.error != settings.error);
        let culling = Culling::begin(graph, &mut self.buffers, &inputs, &lists, paths, afresh)?;
        let shade = Shade::begin(graph, &mut self.buffers, &inputs, &viewpoint, settings)?;
        let survey = Survey::after(history.map(|history| history.survey), cameras.pace, &inputs.scene, settings);
        let wanted_pages = survey.begin(graph, &mut self.buffers)?;

        // The early phase draws what was not hidden in the last frame. Without a pyramid, that is everything.
        culling.traverse(
            graph,
            &inputs,
            PHASE_EARLY,
            if previous.is_some() { OCCLUSION_PREVIOUS } else { OCCLUSION_NONE },
        )?;
        culling.conclude(graph, &inputs, PHASE_EARLY)?;
        rasterize(graph, &inputs, &culling.lists, paths)?;

        // The late phase draws what has come into sight since, or after an overflow the whole frame again.
        if previous.is_some() {
            cull::build_pyramid(graph, &inputs, culling.pyramid)?;
            culling.traverse(graph, &inputs, PHASE_LATE, OCCLUSION_CURRENT)?;
        }
        culling.recover(graph, &inputs)?;
        culling.conclude(graph, &inputs, PHASE_LATE)?;
        rasterize(graph, &inputs, &culling.lists, paths)?;
        if settings.occlusion {
            cull::build_pyramid(graph, &inputs, culling.pyramid)?;
        }

        // No barrier lies between feedback and shading, so the two can overlap.
        wanted_pages.map_or(Ok(()), |wanted| survey.note_pages(graph, &inputs, culling.lists.visible, wanted))?;
        shade.shade(graph, &inputs, culling.lists.visible, picture)?;
        wanted_pages.map_or(Ok(()), |wanted| survey.report(graph, &inputs, wanted, culling.state))?;

        graph.pass(c"output", Account::Output);
        culling.report(graph, &inputs)?;
        graph.read_back(culling.state);
        let pyramid = settings.occlusion.then_some(viewpoint);
        Ok((picture, History { pyramid, size: settings.size, error: settings.error, lists, survey }))
    }

    /// The picture of the last frame, unless that failed.
    pub fn last_picture(&self) -> Option<(Image, PixelFormat)> {
        self.history.and(self.picture.as_ref()).map(|(image, format)| (image.handle(), *format))
    }

    fn picture(&mut self, graph: &mut Graph, settings: &Settings) -> Result<Image> {
        let kept = self
            .picture
            .take()
            .filter(|(image, format)| image.handle().size == settings.size && *format == settings.format);
        let format = match settings.format {
            PixelFormat::Rgba8 => &vk::Format::R8G8B8A8_UNORM,
            PixelFormat::Rgba32Float => &vk::Format::R32G32B32A32_SFLOAT,
        };
        let image = kept.map_or_else(
            || OwnedImage::new(graph.device(), "picture", settings.size, format),
            |(image, _)| Ok(image),
        )?;
        let picture = self.picture.insert((image, settings.format)).0.handle();
        graph.discard(picture);
        Ok(picture)
    }

    /// Uploads the scene's changes and the views, and clears what the rasterisers write.
    fn inputs(
        &mut self,
        graph: &mut Graph,
        scene: &mut Scene,
        settings: &Settings,
        views: &[(u32, Viewpoint)],
        previous: Option<&Viewpoint>,
    ) -> Result<Inputs> {
        let size = settings.size;
        let pixel_count = size.x.next_multiple_of(VISIBILITY_BLOCK) * size.y.next_multiple_of(VISIBILITY_BLOCK);
        let count_overdraw = matches!(settings.show, Show::Overdraw | Show::Overview);
        let mut cleared = |name: &'static str, bytes: u64| {
            self.buffers.get(graph, name, bytes).inspect(|buffer| graph.clear(*buffer, bytes))
        };
        let visibility = cleared("visibility buffer", u64::from(pixel_count) * 8)?;
        let overdraw = cleared("overdraw counts", if count_overdraw { u64::from(pixel_count) * 4 } else { 4 })?;

        let record = |(purpose, view): &(u32, Viewpoint)| {
            view.record(*purpose, previous.unwrap_or(view), settings.error, cull::pyramid_size(size))
        };
        let view_ahead = views.iter().position(|(purpose, _)| *purpose == VIEW_AHEAD).unwrap_or(0) as u32;
        let scene = scene.upload(graph, settings)?;
        let views: Vec<_> = views.iter().map(record).collect();
        Ok(Inputs {
            scene,
            view_ahead,
            texture_settings: self.buffers.upload(graph, "texture setup", &[scene.textures.setup])?,
            views: self.buffers.upload(graph, "views", &views)?,
            drawn_view_count: 1,
            view_count: views.len() as u32,
            size,
            visibility,
            pixel_count,
            overdraw,
            count_overdraw,
        })
    }
}
