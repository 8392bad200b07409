//! One frame, from uploads to the finished pictures. This is the only file that orders passes.

use glam::DVec3;

use crate::gpu::{Buffer, Image, SwapchainImage};
use crate::graph::{Account, Canvas, Graph, LastingBuffer, PersistentBuffers};
use crate::passes::compose::{SurfaceImages, bin_decals, classify, compose};
use crate::passes::cull::{self, Culling, ListRoom, ListSizes};
use crate::passes::deform::{dice, pose};
use crate::passes::effects::{Blending, Sampling, Temporal, occlude_ambient};
use crate::passes::feedback::Survey;
use crate::passes::ground::{draw_pages, find_ground, find_means};
use crate::passes::output::{Kept, Occluder, Outputs, Targets};
use crate::passes::place::place_instances;
use crate::passes::raster::{rasterize, rasterize_layers};
use crate::passes::shade::Shade;
use crate::passes::shadow::{CacheState, ShadowCache, Shadows};
use crate::passes::{Inputs, Paths};
use crate::scene::{Extent, Scene, SceneBuffers, Viewpoint};
use crate::shaders::{
    ANY_RECOVERY, CullState, DEFORMS_BY_HEIGHT, DEFORMS_BY_WIND, NO_INDEX, OCCLUSION_CURRENT, OCCLUSION_NONE,
    OCCLUSION_PREVIOUS, PHASE_EARLY, PHASE_LATE, STAGE_DISPLAY, STAGE_RADIANCE, STAGE_STORED,
};
use crate::view_setup::{Order, ViewSetup, most_layers};
use crate::{MAX_VIEWS, Output, Overlay, PixelFormat, Result, Settings};

/// What a view leaves for the next frame.
#[derive(Clone, Copy)]
pub struct ViewHistory {
    pub viewpoint: Viewpoint,
    /// Where it was culled from, if that left a pyramid.
    pub pyramid_from: Option<Viewpoint>,
    error: f32,
    /// The scene's clock.
    time: f64,
    pub format: PixelFormat,
    pub sampling: Sampling,
    pub is_anti_aliased: bool,
    pub lists: ListSizes,
    pub layer_capacity: u32,
    pub layers_may_grow: bool,
    pub shadows: Option<ShadowHistory>,
    pub kept: [Option<Kept>; Output::ALL.len()],
}

#[derive(Clone, Copy)]
pub struct ShadowHistory {
    pub cache: CacheState,
    pub lists: ListSizes,
    /// The lights that have shadows, and those that were left without.
    pub lights: [u32; 2],
    /// The camera and the dicing rate by which its pages are deformed.
    eye: DVec3,
    dicing_rate: f32,
}

/// What a frame does.
#[derive(Clone)]
pub struct History {
    pub views: Vec<ViewHistory>,
    pub survey: Survey,
}

/// What a view's lists and pools should hold. Finished frames raise it.
#[derive(Clone, Copy)]
pub struct Room {
    pub lists: ListRoom,
    pub layers: u32,
    pub shadow_lists: ListRoom,
    pub shadow_pages: u32,
    /// Whether its shadows were still coarser than they will be.
    pub awaits_shadows: bool,
    /// Whether a full list has made it coarser than asked.
    pub has_overflowed: bool,
}

/// The resources that frames share.
pub struct Frames {
    buffers: PersistentBuffers,
    /// By the view's place in a frame.
    memories: Vec<ViewMemory>,
    /// Of the last frame that was submitted.
    pub history: Option<History>,
    pub rooms: [Room; MAX_VIEWS],
}

struct ViewMemory {
    buffers: PersistentBuffers,
    pyramid: LastingBuffer,
    shadows: ShadowCache,
    surfaces: SurfaceImages,
    /// The opaque surfaces' radiance, and a frame before it is blended with others.
    opaque: Canvas,
    drawn: Canvas,
    temporal: Temporal,
    targets: Targets,
}

/// What a frame gives each of its views.
pub struct Shared {
    pub scene: SceneBuffers,
    pub extent: Extent,
    pub room: Room,
    wanted_groups: Buffer,
    pub survey: Survey,
    pub wanted_pages: Option<Buffer>,
}

/// A view whose surfaces have been found.
struct Seen {
    inputs: Inputs,
    culling: Culling,
    lists: ListSizes,
    /// The `CullState` of its shadows, if it has any.
    shadows: Option<(ShadowHistory, Buffer)>,
}

impl Frames {
    pub fn new() -> Self {
        let room = Room {
            lists: ListRoom::FIRST,
            layers: 0,
            shadow_lists: ListRoom::FIRST,
            shadow_pages: 0,
            awaits_shadows: false,
            has_overflowed: false,
        };
        Self { buffers: PersistentBuffers::default(), memories: Vec::new(), history: None, rooms: [room; MAX_VIEWS] }
    }

    /// Records a frame of at least one view. It ends by reading back two `CullState`s for each: its own, of which the last
    /// counts the reports, and its shadows'. Its history must be kept once it is submitted.
    pub fn record(&mut self, graph: &mut Graph, whole: &mut Scene, orders: &[Order]) -> Result<History> {
        let (settings, extent) = (&orders[0].view.settings, whole.extent());
        whole.planner.streamer().set_budgets(graph.device(), settings)?;
        // Taken, because a frame that fails may have replaced the buffers that it describes.
        let history = self.history.take();
        self.memories.resize_with(orders.len(), ViewMemory::new);

        graph.pass(c"upload and clear", Account::Culling);
        let scene = whole.upload(graph, settings)?;
        let pace = orders.iter().map(|order| order.cameras.pace).max().expect("there is a view");
        let survey = Survey::after(history.as_ref().map(|history| history.survey), pace, &scene, settings);
        let (wanted_groups, wanted_pages) =
            (cull::wanted_groups(graph, &mut self.buffers, &scene)?, survey.begin(graph, &mut self.buffers)?);
        if scene.ground.has_landscapes {
            find_means(graph, &mut self.buffers, &scene)?;
        }
        if let Some((drawing, wanted)) = whole.planner.streamer().textures.drawing.take().zip(wanted_pages) {
            draw_pages(graph, &mut self.buffers, &scene, drawing, wanted)?;
        }
        place_instances(graph, &scene)?;

        let (mut views, mut states) = (Vec::new(), Vec::new());
        for (index, (order, memory)) in orders.iter().zip(&mut self.memories).enumerate() {
            graph.pass(c"upload and clear", Account::Culling);
            let shared = Shared { scene, extent, room: self.rooms[index], wanted_groups, survey, wanted_pages };
            let before = history.as_ref().and_then(|history| history.views.get(index));
            let setup = ViewSetup::new(order, &shared, &whole.lights, before)?;
            let (drawn, Seen { inputs, culling, shadows, .. }) = memory.draw(graph, &shared, &setup, before)?;
            let state = culling.lists.state;
            views.push(drawn);
            states.extend([state, shadows.map_or(state, |(_, state)| state)]);
            if index + 1 == orders.len() {
                wanted_pages.map_or(Ok(()), |wanted| survey.report(graph, &inputs, wanted, state))?;
                graph.pass(c"output", Account::Output);
                culling.report(graph, &inputs)?;
            }
        }
        graph.read_back(&states, size_of::<CullState>() as u64);
        Ok(History { views, survey })
    }
}

/// Puts the overlay on the first view's colour, if that was kept, and copies both to a surface.
pub fn present(graph: &mut Graph, history: &History, overlay: &mut Overlay, target: &SwapchainImage) -> Result<()> {
    let ViewHistory { kept, format, .. } = history.views[0];
    let Some(Kept::Image(picture)) = kept[Output::Color as usize] else { return Ok(()) };
    if format == PixelFormat::Rgba8 {
        overlay.draw(graph, picture)?;
    }
    graph.pass(c"present", Account::Output);
    graph.copy_to_swapchain(picture, target);
    Ok(())
}

impl ViewMemory {
    fn new() -> Self {
        let (buffers, shadows, surfaces, opaque, drawn, temporal, targets) = Default::default();
        Self {
            buffers,
            pyramid: LastingBuffer::new("depth pyramid"),
            shadows,
            surfaces,
            opaque,
            drawn,
            temporal,
            targets,
        }
    }

    fn draw(
        &mut self,
        graph: &mut Graph,
        shared: &Shared,
        setup: &ViewSetup,
        before: Option<&ViewHistory>,
    ) -> Result<(ViewHistory, Seen)> {
        let (&ViewSetup { viewpoint, sampling, .. }, view, settings) =
            (setup, setup.order.view, &setup.order.view.settings);
        let occluder =
            view.occluder.map(|image| Occluder::take(graph, &mut self.buffers, &viewpoint, &image)).transpose()?;
        let mut seen = self.find_surfaces(graph, shared, setup, before, occluder)?;
        bin_decals(graph, &seen.inputs)?;
        if seen.inputs.surfaces.has_composed {
            let (inputs, visible) = (&seen.inputs, seen.culling.lists.visible);
            let bins = classify(graph, &mut self.buffers, inputs, visible)?;
            // The ground reads its neighbours' depths, which parallax changes.
            find_ground(graph, inputs, bins, visible, settings.landscape_cache)?;
            compose(graph, inputs, bins, visible)?;
        }

        // The host's depth is still in the visibility buffer, so it gets shadows and occludes the sky.
        if !setup.lights.shadows.faces.is_empty() {
            self.draw_shadows(graph, shared, setup, before, &mut seen)?;
        } else if !settings.shadows {
            self.shadows = ShadowCache::default();
        }
        let (inputs, visible) = (&seen.inputs, seen.culling.lists.visible);
        if setup.shading.ambient_radius > 0.0 {
            occlude_ambient(graph, &mut self.buffers, inputs)?;
        }
        occluder.map_or(Ok(()), |occluder| occluder.take_out(graph, inputs))?;

        self.targets.kept = Default::default();
        if view.wants(Output::Color) {
            self.draw_color(graph, shared, setup, before, &seen)?;
        } else if let Some(wanted) = shared.wanted_pages {
            shared.survey.note_pages(graph, inputs, visible, wanted)?;
        }
        let mut outputs = Outputs { view, viewpoint: &viewpoint, inputs, visible, targets: &mut self.targets };
        outputs.surfaces(graph)?;
        outputs.depth(graph, &mut self.buffers, occluder)?;
        outputs.motion(graph, before.map_or(&viewpoint, |before| &before.viewpoint))?;
        outputs.instances(graph)?;
        outputs.shadow(graph)?;
        outputs.pick(graph, seen.culling.lists.state)?;

        let history = ViewHistory {
            viewpoint,
            pyramid_from: settings.occlusion.then_some(setup.culled_from),
            error: settings.error,
            time: shared.scene.time,
            format: settings.format,
            sampling,
            is_anti_aliased: view.is_anti_aliased(),
            lists: seen.lists,
            layer_capacity: inputs.layers.layer_capacity,
            layers_may_grow: inputs.layers.layer_capacity < most_layers(graph, inputs.size),
            shadows: seen.shadows.map(|(history, _)| history),
            kept: self.targets.kept,
        };
        Ok((history, seen))
    }

    /// Fills the visibility buffer and its layers.
    fn find_surfaces(
        &mut self,
        graph: &mut Graph,
        shared: &Shared,
        setup: &ViewSetup,
        before: Option<&ViewHistory>,
        occluder: Option<Occluder>,
    ) -> Result<Seen> {
        let (Order { view, paths, .. }, settings) = (setup.order, &setup.order.view.settings);
        let has_pyramid = settings.occlusion && before.is_some_and(|before| before.pyramid_from.is_some());
        let lists = list_sizes(graph, &shared.scene, shared.room.lists, settings);
        let last_time = before.map_or(shared.scene.time, |before| before.time);
        let shaping = setup.shaping(graph, &mut self.buffers, (&shared.scene, &lists), last_time)?;
        let mut inputs = setup.inputs(
            graph,
            (&mut self.buffers, &mut self.surfaces),
            shared,
            (&setup.culled_from, shaping),
            before,
        )?;
        let pyramid = self.pyramid.reserve(graph, cull::pyramid_bytes(inputs.size))?;
        // After a frame that fails, there is no history to read it by.
        self.pyramid.submitted();
        let is_like = |it: &ViewHistory| {
            (it.lists.room, it.error, it.viewpoint.size) == (lists.room, settings.error, inputs.size)
        };
        let afresh = !before.is_some_and(is_like);
        let culling = Culling::begin(graph, &mut self.buffers, &lists, paths, [shared.wanted_groups, pyramid], afresh)?;

        // The early phase draws what was not hidden in the last frame. Without a pyramid, that is everything.
        occluder.filter(|_| view.cull_from.is_none()).map_or(Ok(()), |occluder| occluder.put_in(graph, &inputs))?;
        find_pieces(
            graph,
            &inputs,
            &culling,
            PHASE_EARLY,
            if has_pyramid { OCCLUSION_PREVIOUS } else { OCCLUSION_NONE },
        )?;
        culling.conclude(graph, &inputs, PHASE_EARLY)?;
        rasterize(graph, &inputs, &culling.lists, paths)?;

        // The next frame goes by this pyramid too. What the late phase adds passes against it, and is then drawn early.
        if settings.occlusion {
            cull::build_pyramid(graph, &inputs, culling.pyramid)?;
        }

        // The late phase draws what has come into sight since, or after an overflow the whole frame again.
        if has_pyramid {
            find_pieces(graph, &inputs, &culling, PHASE_LATE, OCCLUSION_CURRENT)?;
        }
        find_pieces(graph, &inputs, &culling, ANY_RECOVERY, OCCLUSION_NONE)?;
        culling.conclude(graph, &inputs, PHASE_LATE)?;
        rasterize(graph, &inputs, &culling.lists, paths)?;
        // An early phase that overflows draws nothing. With its empty pyramid, the next would overflow again.
        if settings.occlusion && shared.room.has_overflowed {
            cull::build_pyramid(graph, &inputs, culling.pyramid)?;
        }
        if view.cull_from.is_some() {
            graph.pass(c"replay frozen culling", Account::Culling);
            inputs = setup.inputs(
                graph,
                (&mut self.buffers, &mut self.surfaces),
                shared,
                (&setup.viewpoint, shaping),
                None,
            )?;
            culling.replay(graph, &mut self.buffers, &inputs)?;
            rasterize(graph, &inputs, &culling.lists, paths)?;
        }
        // A recovery and a replay both start from an empty buffer.
        occluder.map_or(Ok(()), |occluder| occluder.put_in(graph, &inputs))?;
        if inputs.layers.has_layers {
            rasterize_layers(graph, &inputs, &culling.lists, paths)?;
        }
        Ok(Seen { inputs, culling, lists, shadows: None })
    }

    /// Draws the pages that those surfaces need and the cache lacks, for all lights in one pass.
    fn draw_shadows(
        &mut self,
        graph: &mut Graph,
        shared: &Shared,
        setup: &ViewSetup,
        before: Option<&ViewHistory>,
        seen: &mut Seen,
    ) -> Result<()> {
        let (Order { paths, only, .. }, lights, settings) = (setup.order, &setup.lights, &setup.order.view.settings);
        let (time, eye, dicing_rate) = (shared.scene.time, setup.culled_from.eye, settings.dicing_rate);
        let has_time_passed = before.is_some_and(|before| before.time != time);
        let is_diced = shared.scene.deformations & DEFORMS_BY_HEIGHT != 0;
        let before = before.and_then(|before| before.shadows).filter(|it| !is_diced || it.dicing_rate == dicing_rate);
        graph.pass(c"shadow pages", Account::Shadows);
        let pages = [lights.shadows.least_pages, shared.room.shadow_pages];
        let cache = self.shadows.open(graph, &seen.inputs, settings, pages, before.map(|before| before.cache))?;
        let shadows = Shadows::begin(graph, &mut self.shadows.buffers, cache, &lights.shadows)?;
        let lists = list_sizes(graph, &shared.scene, shared.room.shadow_lists, settings).for_shadows();
        let shaping = setup.shaping(graph, &mut self.shadows.buffers, (&shared.scene, &lists), time)?;
        // The hardware cannot skip the pages that are cached.
        let paths = Paths { hardware_from: f32::INFINITY, hardware_clips: false, ..*paths };
        let afresh = before.is_none_or(|before| before.lists.room != lists.room || !lists.is_at_limit());
        let asked = [cache.kept_groups, seen.inputs.spare];
        let culling = Culling::begin(graph, &mut self.shadows.buffers, &lists, &paths, asked, afresh)?;
        let (inputs, state) = (shadows.drawing_inputs(&seen.inputs, shaping), culling.lists.state);

        shadows.find_pages(graph, &seen.inputs, state)?;
        shadows.find_stale(
            graph,
            &seen.inputs,
            has_time_passed,
            before.map_or(0.0, |it| it.eye.distance(eye) as f32),
        )?;
        shadows.allocate(graph, state, settings.error, only.unwrap_or(NO_INDEX))?;
        find_pieces(graph, &inputs, &culling, PHASE_EARLY, OCCLUSION_NONE)?;
        find_pieces(graph, &inputs, &culling, ANY_RECOVERY, OCCLUSION_NONE)?;
        culling.conclude(graph, &inputs, PHASE_EARLY)?;
        rasterize(graph, &inputs, &culling.lists, &paths)?;
        shadows.conclude(graph, &seen.inputs, [state, shared.wanted_groups], !lists.is_at_limit())?;
        if lights.has_sun_shadow {
            shadows.make_sun_mask(graph, &seen.inputs, seen.culling.lists.visible)?;
        }
        let history =
            ShadowHistory { cache: cache.state, lists, lights: [lights.shadowed, lights.left_out], eye, dicing_rate };
        (seen.inputs.shadows, seen.shadows) = (shadows.buffers, Some((history, state)));
        Ok(())
    }

    /// Each step writes the picture itself if it is the last.
    fn draw_color(
        &mut self,
        graph: &mut Graph,
        shared: &Shared,
        setup: &ViewSetup,
        before: Option<&ViewHistory>,
        Seen { inputs, culling, .. }: &Seen,
    ) -> Result<()> {
        let (ViewSetup { viewpoint, sampling, .. }, view, visible) = (setup, setup.order.view, culling.lists.visible);
        graph.pass(c"shade", Account::Shading);
        let shade =
            Shade::begin(graph, &mut self.buffers, inputs, &view.settings, &setup.shading, &setup.lights.records)?;
        let picture = self.targets.begin(graph, view, Output::Color)?;
        let floats = Output::Color.storage(view.settings.format.as_floats()).0;
        let mut canvas = |canvas: &mut Canvas, name: &str, is_used: bool| -> Result<Option<Image>> {
            is_used.then(|| canvas.begin(graph, name, inputs.size, floats)).transpose()
        };
        let opaque = canvas(&mut self.opaque, "opaque radiance", inputs.layers.has_layers)?;
        let drawn = canvas(&mut self.drawn, "drawn colour", sampling.blending != Blending::None)?;
        let (shaded, stage) = drawn.map_or((picture, STAGE_STORED), |drawn| (drawn, STAGE_DISPLAY));

        shade.sample_lightmaps(graph, inputs, visible)?;
        // No barrier lies between feedback and shading, so the two can overlap.
        shade.bin_lights(graph, inputs)?;
        shared.wanted_pages.map_or(Ok(()), |wanted| shared.survey.note_pages(graph, inputs, visible, wanted))?;
        if let Some(opaque) = opaque {
            shade.shade(graph, inputs, visible, opaque, STAGE_RADIANCE)?;
            shade.shade_layers(graph, inputs, visible, [opaque, shaded], stage)?;
        } else {
            shade.shade(graph, inputs, visible, shaded, stage)?;
        }
        if let Some(drawn) = drawn {
            let last = before.map_or((viewpoint, sampling), |before| (&before.viewpoint, &before.sampling));
            let temporal_setup = self.temporal.setup(graph, view, [(viewpoint, sampling), last])?;
            self.temporal.blend(graph, inputs, sampling, [temporal_setup, visible], [drawn, picture])?;
        }
        shade.draw_legend(graph, picture)?;
        self.targets.finish(graph, view, Output::Color, picture);
        Ok(())
    }
}

/// Fills the rasterisers' bins for a phase, or with `ANY_RECOVERY` for the whole frame if a list has overflowed.
fn find_pieces(graph: &mut Graph, inputs: &Inputs, culling: &Culling, batch: u32, occlusion: u32) -> Result<()> {
    match batch {
        ANY_RECOVERY => culling.recover(graph, inputs)?,
        phase => culling.traverse(graph, inputs, phase, occlusion)?,
    }
    if inputs.scene.deformations & !DEFORMS_BY_WIND == 0 {
        return Ok(());
    }
    pose(graph, inputs, &culling.lists, batch)?;
    if inputs.scene.deformations & DEFORMS_BY_HEIGHT != 0 {
        culling.split(graph, inputs, batch, occlusion)?;
        dice(graph, inputs, &culling.lists, batch)?;
    }
    culling.admit(graph, inputs, batch, occlusion)
}

fn list_sizes(graph: &Graph, scene: &SceneBuffers, room: ListRoom, settings: &Settings) -> ListSizes {
    let room = room.for_pixels(settings.drawn_size().element_product(), scene.deformations);
    let scene = (scene.size, scene.scene_kinds, scene.deformations);
    ListSizes::new(scene, room, settings.list_limit, graph.device().largest_buffer())
}
