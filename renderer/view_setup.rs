//! Works out all that one view's passes go by in a frame, and uploads it.

use glam::{UVec2, UVec3, Vec2};

use crate::foresight::{Cameras, Pace};
use crate::frame::{Shared, ViewHistory};
use crate::graph::{Graph, PersistentBuffers};
use crate::passes::compose::SurfaceImages;
use crate::passes::cull::{self, ListSizes};
use crate::passes::effects::{Sampling, ambient_bytes, ambient_radius};
use crate::passes::{Inputs, LayerBuffers, Paths, ShadowBuffers, ShapeBuffers};
use crate::scene::{Lights, SceneBuffers, ViewLights, Viewpoint, split_position, sun_radius};
use crate::shaders::{
    self, BLEND_LAYERS, BLEND_SOLID, Composing, Deforming, KIND_BLENDED, KIND_MARKS, Moment, NO_INDEX, Shading,
    TARGET_VISIBILITY, TextureSetup, VIEW_AHEAD, VIEW_ANNOUNCED, VIEW_DRAWN, VISIBILITY_BLOCK,
};
use crate::{Camera, Output, PixelFormat, Quality, Result, Show, ToneMapper, View};

const LAYER_BYTES: u64 = 12;
/// The list of layers grows to this many a pixel, or in a small picture to this many in all.
const MOST_LAYERS: [u64; 2] = [16, 1 << 23];
/// A sudden step is a cut if it turns by more than these radians, or goes by more than this share of the scene's size.
const CUT_TURN: f64 = 0.3;
const CUT_SHIFT: f64 = 0.05;

/// A view, and how it is to be drawn in this frame.
pub struct Order<'a> {
    pub view: &'a View,
    pub cameras: Cameras,
    pub paths: Paths,
    /// The place of the one instance that it shows.
    pub only: Option<u32>,
    pub still: Option<Still>,
}

/// A frame's part in a still.
#[derive(Clone, Copy)]
pub struct Still {
    pub sample: u32,
    /// If the view is a tile: where it lies in the whole picture, and that one's size.
    pub tile: Option<[UVec2; 2]>,
}

/// An order, worked out.
pub struct ViewSetup<'a> {
    pub order: &'a Order<'a>,
    pub sampling: Sampling,
    pub viewpoint: Viewpoint,
    pub culled_from: Viewpoint,
    pub lights: ViewLights,
    pub shading: Shading,
}

pub fn most_layers(graph: &Graph, size: UVec2) -> u32 {
    let wanted = (MOST_LAYERS[0] * u64::from(size.element_product())).max(MOST_LAYERS[1]);
    wanted.min(graph.device().largest_buffer() / LAYER_BYTES) as u32
}

impl Order<'_> {
    fn tile(&self) -> [UVec2; 2] {
        self.still.and_then(|still| still.tile).unwrap_or([UVec2::ZERO, self.view.settings.drawn_size()])
    }

    fn viewpoint(&self, camera: &Camera, jitter: Vec2, shared: &Shared) -> Result<Viewpoint> {
        let [corner, whole] = self.tile();
        Ok(Viewpoint::new(camera, whole, jitter, &shared.extent)?.cut_out(corner, self.view.settings.drawn_size()))
    }

    fn is_cut_from(&self, before: &Viewpoint, shared: &Shared) -> bool {
        let camera = &self.view.camera;
        let is_far = camera.position.distance(before.eye) > CUT_SHIFT * shared.extent.bounds.size().length()
            || camera.forward().angle_between(before.forward) > CUT_TURN;
        self.view.is_cut || (self.cameras.pace == Pace::Anew && is_far)
    }
}

impl<'a> ViewSetup<'a> {
    pub fn new(order: &'a Order, shared: &Shared, lights: &Lights, before: Option<&ViewHistory>) -> Result<Self> {
        let (view, settings, scene) = (order.view, &order.view.settings, &shared.scene);
        // Nothing tells of a change in the host's own geometry.
        let is_resting = order.cameras.pace == Pace::Resting
            && !(scene.stream.has_changed
                || scene.textures.has_changed
                || view.occluder.is_some()
                || shared.room.awaits_shadows);
        let continued = before.filter(|before| before.is_anti_aliased && !order.is_cut_from(&before.viewpoint, shared));
        let sampling =
            Sampling::new(view, continued.map(|it| &it.sampling), order.still.map(|it| it.sample), is_resting);
        let jitter = view.jitter + sampling.jitter;
        let viewpoint = order.viewpoint(&view.camera, jitter, shared)?;
        let culled_from = view.cull_from.map_or(Ok(viewpoint), |camera| order.viewpoint(&camera, jitter, shared))?;
        let whole = Viewpoint::new(&view.camera, order.tile()[1], jitter, &shared.extent)?;
        let lights = ViewLights::new(lights, view, [&viewpoint, &whole], &shared.extent, scene.sky.has_panorama);

        let ([ray_forward, ray_right, ray_down], [corner, whole]) = (viewpoint.rays(), order.tile());
        let has_ambient = settings.ambient_occlusion && (view.is_lit() || view.shows(&[Show::AmbientOcclusion]));
        let shading = Shading {
            world_from_pixel: viewpoint.world_from_pixel().as_mat4(),
            ray_forward,
            exposure: settings.exposure.exp2(),
            ray_right,
            sky_intensity: settings.sky_intensity,
            ray_down,
            is_linear: (settings.format != PixelFormat::Rgba8).into(),
            sun_direction: settings.sun_direction.normalize(),
            highest_level: (scene.size.level_count.max(2) - 1) as f32,
            sun_color: settings.sun_color,
            sky_turn: settings.sky_rotation.rem_euclid(360.0) / 360.0,
            distance_from_depth: viewpoint.distance_from_depth(),
            distance_range: Vec2::from(viewpoint.distance_range.map(|distance| distance as f32)),
            is_filmic: (settings.tone_mapper == ToneMapper::Filmic).into(),
            is_unlit: settings.unlit.into(),
            brightest: if settings.format == PixelFormat::Rgba32Float { 1e30 } else { half::f16::MAX.to_f32() },
            // An orthographic view's distances are a matter of choice.
            haze: if viewpoint.is_perspective { settings.haze_distance.recip() } else { 0.0 },
            sun_radius: sun_radius(settings.sun_size),
            noise_shift: sampling.noise_shift,
            forward: viewpoint.forward.as_vec3(),
            dither: if settings.dither && settings.format == PixelFormat::Rgba8 { 0.9 } else { 0.0 },
            corner: corner.as_ivec2(),
            light_count: lights.records.len() as u32,
            shadow_face_count: lights.shadows.faces.len() as u32,
            shadow_texel: settings.shadow_texel,
            shadow_taps: if view.is_anti_aliased() { 6 } else { 16 },
            has_sun_shadow: lights.has_sun_shadow.into(),
            ambient_radius: if has_ambient { ambient_radius(whole) } else { 0.0 },
            decal_count: scene.decals.living,
            reserved: UVec3::ZERO,
        };
        Ok(Self { order, sampling, viewpoint, culled_from, lights, shading })
    }

    /// Uploads the views from `viewpoint`, and clears what the rasterisers write.
    pub fn inputs(
        &self,
        graph: &mut Graph,
        (buffers, images): (&mut PersistentBuffers, &mut SurfaceImages),
        shared: &Shared,
        (viewpoint, shaping): (&Viewpoint, ShapeBuffers),
        before: Option<&ViewHistory>,
    ) -> Result<Inputs> {
        let (view, settings, size) = (self.order.view, &self.order.view.settings, viewpoint.size);
        let pixel_count = size.x.next_multiple_of(VISIBILITY_BLOCK) * size.y.next_multiple_of(VISIBILITY_BLOCK);
        let (words, spare) = (4 * u64::from(pixel_count), buffers.get(graph, "spare", 16)?);
        let count_overdraw = matches!(settings.show, Show::Overdraw | Show::Overview);
        let has_layers = shared.scene.has_kind(KIND_BLENDED) && view.shows(&[Show::Lit]);
        let layer_capacity = shared.room.layers.max(pixel_count).min(most_layers(graph, size));
        let mut optional = |name: &'static str, is_used: bool, bytes: u64| match is_used {
            true => buffers.get(graph, name, bytes),
            false => Ok(spare),
        };
        let layers = optional("layers", has_layers, u64::from(layer_capacity) * LAYER_BYTES)?;
        let sun_mask = optional("sun mask", self.lights.has_sun_shadow, words)?;
        let ambient = optional("ambient occlusion", self.shading.ambient_radius > 0.0, ambient_bytes(size))?;
        let mut cleared = |name: &'static str, is_used: bool, bytes: u64| match is_used {
            true => buffers.cleared(graph, name, bytes),
            false => Ok(spare),
        };
        let visibility = cleared("visibility buffer", true, 2 * words)?;
        let overdraw = cleared("overdraw counts", count_overdraw, words)?;
        let layer_heads = cleared("layer heads", has_layers, words)?;

        let views = self.views(shared, viewpoint, before);
        // Blended frames can show the detail of the picture's own pixels.
        let enlargement = if view.is_anti_aliased() { settings.render_scale } else { 1.0 };
        let texturing = TextureSetup {
            mip_bias: settings.mip_bias + enlargement.log2(),
            anisotropy: settings.anisotropy as f32,
            ..shared.scene.textures.setup
        };
        let drawn_view = buffers.upload(graph, "views", &views)?;
        Ok(Inputs {
            scene: shared.scene,
            spare,
            target: TARGET_VISIBILITY,
            view_ahead: views.iter().position(|view| view.purpose == VIEW_AHEAD).unwrap_or(0) as u32,
            texture_settings: buffers.upload(graph, "texture setup", &[texturing])?,
            wanted_pages: shared.wanted_pages.unwrap_or(spare),
            shading_setup: buffers.upload(graph, "shading setup", &[self.shading])?,
            mark_sizes: self.mark_sizes(),
            views: drawn_view,
            drawn_view,
            shaping,
            view_count: views.len() as u32,
            size,
            visibility,
            pixel_count,
            overdraw,
            count_overdraw,
            layers: LayerBuffers { has_layers, layer_heads, layers, layer_capacity },
            surfaces: images.begin(
                graph,
                buffers,
                &shared.scene,
                (size, pixel_count),
                // No frames blend the outputs of surfaces, so those cannot be dithered.
                (
                    self.composing(shared),
                    view.is_anti_aliased() && !view.wants(Output::BaseColor) && !view.wants(Output::Normal),
                ),
            )?,
            shadows: ShadowBuffers {
                shadow_faces: spare,
                shadow_maps: spare,
                shadow_table: spare,
                shadow_pool: spare,
                page_rows: spare,
            },
            sun_mask,
            ambient,
        })
    }

    /// Makes room for the shapes of lists with these sizes. `last_time` is the clock of the view's last frame.
    pub fn shaping(
        &self,
        graph: &mut Graph,
        buffers: &mut PersistentBuffers,
        (scene, lists): (&SceneBuffers, &ListSizes),
        last_time: f64,
    ) -> Result<ShapeBuffers> {
        let (view, (eye_cell, eye_offset)) = (self.order.view, split_position(self.culled_from.eye));
        let deforming = Deforming {
            eye_cell,
            eye_offset,
            dicing_rate: view.settings.dicing_rate * (0.5 * lists.room.dicing_steps as f32).exp2(),
            paint_count: scene.paint.paint_count,
            now: Moment::of(scene.time),
            before: Moment::of(last_time),
            wants_motion: (view.is_anti_aliased() || view.wants(Output::Motion)).into(),
        };
        // Shadows also need the camera to follow an opacity that goes by the time.
        let deform_setup = match scene.deformations != 0 || scene.leeway.timed_end > 0.0 {
            true => buffers.upload(graph, "deform setup", &[deforming])?,
            false => buffers.get(graph, "deform setup", size_of::<Deforming>() as u64)?,
        };
        Ok(ShapeBuffers { shapes: buffers.get(graph, "shapes", lists.shape_bytes())?, deform_setup })
    }

    fn composing(&self, shared: &Shared) -> Composing {
        let effort = match self.order.view.settings.material_quality {
            Quality::Low => 0.25,
            Quality::Medium => 0.5,
            Quality::High => 1.0,
        };
        let (stride, jitter) = shared.wanted_pages.map(|_| shared.survey.pattern()).unwrap_or_default();
        Composing { effort, paint_count: shared.scene.paint.paint_count, stride, jitter }
    }

    fn mark_sizes(&self) -> Vec2 {
        let settings = &self.order.view.settings;
        Vec2::new(settings.point_size, settings.line_width) * settings.drawn_size().y as f32 / settings.size.y as f32
    }

    /// The one that is drawn, and those that only ask for pages.
    fn views(&self, shared: &Shared, viewpoint: &Viewpoint, before: Option<&ViewHistory>) -> Vec<shaders::View> {
        let Order { view, cameras, only, .. } = *self.order;
        let mut views = vec![(VIEW_DRAWN, *viewpoint)];
        // Prefetching shares the lists, and must not be what overflows them for good.
        if before.is_some_and(|before| before.lists.may_grow()) && view.cull_from.is_none() {
            for (purpose, camera) in [(VIEW_AHEAD, cameras.ahead), (VIEW_ANNOUNCED, cameras.announced)] {
                let coming = camera.and_then(|camera| self.order.viewpoint(&camera, Vec2::ZERO, shared).ok());
                views.extend(coming.map(|coming| (purpose, coming)));
            }
        }
        let previous = before.and_then(|before| before.pyramid_from.as_ref()).unwrap_or(viewpoint);
        let pyramid_sizes = [viewpoint.size, previous.size].map(cull::pyramid_size);
        let is_inspected = view.wants(Output::Color) && view.settings.show != Show::Lit;
        Vec::from_iter(views.iter().map(|(purpose, seen)| shaders::View {
            only_instance: only.unwrap_or(NO_INDEX),
            mark_reach: if shared.scene.has_kind(KIND_MARKS) {
                0.75 * self.mark_sizes().max_element() + 1.0
            } else {
                0.0
            },
            blending: if is_inspected { BLEND_SOLID } else { BLEND_LAYERS },
            ..seen.record(*purpose, previous, view.settings.error, pyramid_sizes)
        }))
    }
}
