//! The renderer's frames: submitting them or handing them to the host, and what comes back when they have finished.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ash::vk;
use glam::UVec2;
use tracing::info_span;

use crate::foresight::Foresight;
use crate::frame::{self, Frames, History};
use crate::gpu::Delivery;
use crate::graph::FRAMES_IN_FLIGHT;
use crate::passes::Paths;
use crate::passes::ground::DRAWING_PASS;
use crate::scene::Scene;
use crate::shaders::CullState;
use crate::stream::FinishedFrame;
use crate::view_setup::{Order, Still};
use crate::{
    Camera, Crossover, Error, GeometryStats, Handover, Hit, InstanceId, MAX_VIEWS, Output, Overlay, Pick, PixelFormat,
    RasterMode, Renderer, Result, Settings, Stats, View, calibration, figures,
};

/// What the CPU knows of a frame that has not finished.
struct Unfinished {
    stats: Stats,
    history: History,
    /// Of each view.
    picks: Vec<Option<UVec2>>,
    rest: u32,
    stand: u32,
}

pub struct Drawing {
    pub frames: Frames,
    /// By the view's place in a frame.
    foresights: Vec<Foresight>,
    /// Changes with the scene, and with the views' number and filters.
    changes: u32,
    changes_foreseen: u32,
    /// What each of the last frame's views was culled from, and the one instance that it showed.
    filters: Vec<(Option<Camera>, Option<InstanceId>)>,
    pub announced: Option<Camera>,
    pub overlay: Overlay,
    /// Oldest first.
    in_flight: VecDeque<Unfinished>,
    /// What finished frames have cost the CPU since the last was submitted.
    finishing_time: Duration,
    submitted: u64,
    /// Of the frames that were last found complete.
    pub stats: Vec<Stats>,
    picks: Vec<Pick>,
    streaming_errors: Vec<Error>,
    calibrated: Option<Crossover>,
    /// Pools could not be trimmed after the last frame, as when the host had yet to submit it.
    owes_trim: bool,
    /// The number of the last frame that went into a host's command buffer.
    last_recorded: Option<u64>,
    /// Set once the device is lost, with the last pass that it began.
    pub loss: Option<Option<String>>,
}

impl Drawing {
    pub fn new() -> Self {
        Self {
            frames: Frames::new(),
            foresights: Vec::new(),
            changes: 0,
            changes_foreseen: 0,
            filters: Vec::new(),
            announced: None,
            overlay: Overlay::new(),
            in_flight: VecDeque::new(),
            finishing_time: Duration::ZERO,
            submitted: 0,
            stats: Vec::new(),
            picks: Vec::new(),
            streaming_errors: Vec::new(),
            calibrated: None,
            owes_trim: false,
            last_recorded: None,
            loss: None,
        }
    }

    /// Forgets all frames, and keeps what has nothing to do with the scene.
    pub fn restart(&mut self) {
        let old = std::mem::replace(self, Self::new());
        (self.calibrated, self.overlay) = (old.calibrated, old.overlay);
    }

    pub fn note_change(&mut self) {
        self.changes = self.changes.wrapping_add(1);
    }

    /// Each view with the cameras that streaming should prepare for, and what changes whenever any of that does.
    fn foresee<'a>(
        &mut self,
        views: &'a [View],
        ways: Vec<(Paths, Option<u32>)>,
        still: Option<Still>,
    ) -> (Vec<Order<'a>>, u32) {
        let filters = Vec::from_iter(views.iter().map(|view| (view.cull_from, view.only)));
        if self.filters != filters {
            self.filters = filters;
            self.foresights.resize_with(views.len(), Foresight::default);
            self.note_change();
        }
        if std::mem::replace(&mut self.changes_foreseen, self.changes) != self.changes {
            self.foresights.iter_mut().for_each(Foresight::note_change);
        }
        self.foresights[0].announced = self.announced;
        let order = |((view, (paths, only)), foresight): ((&'a View, (Paths, Option<u32>)), &mut Foresight)| Order {
            view,
            paths,
            only,
            still,
            cameras: foresight.next_frame(&view.camera, &view.settings, still.is_none()),
        };
        let orders = views.iter().zip(ways).zip(&mut self.foresights).map(order).collect();
        (orders, self.foresights.iter().fold(self.changes, |sum, foresight| sum.wrapping_add(foresight.rest)))
    }
}

impl Renderer {
    /// Submits one frame, and presents it if there is a surface. It waits only while two frames are unfinished,
    /// and never for streaming.
    pub fn render(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        self.render_views(&[View::new(camera, settings)])
    }

    /// The same for 1 to [`MAX_VIEWS`] views of the scene. A surface shows the first one's colour.
    pub fn render_views(&mut self, views: &[View]) -> Result<()> {
        self.guard(|renderer| renderer.submit(views, &Delivery::PLAIN, None)).map(drop)
    }

    /// The same, between the host's semaphores.
    ///
    /// # Safety
    /// They must be of the renderer's device, and valid for `vkQueueSubmit2`.
    #[allow(unsafe_code)]
    pub unsafe fn render_between(
        &mut self,
        views: &[View],
        waits: &[vk::SemaphoreSubmitInfo],
        signals: &[vk::SemaphoreSubmitInfo],
    ) -> Result<()> {
        self.guard(|renderer| renderer.submit(views, &Delivery::Submit { waits, signals }, None)).map(drop)
    }

    /// Records a frame into the host's command buffer instead. After it, the host must bind its pipelines and descriptor
    /// sets, and set its push constants and dynamic state, anew.
    ///
    /// # Safety
    /// It must be a primary command buffer for the renderer's queue, recording, and outside a render pass. Before the
    /// renderer is called again or dropped, the host must submit it once to that queue, with the handover's semaphores.
    /// If that fails, it must call [`Self::abandon_frame`]. After an error here, the host must not submit the buffer,
    /// and had best free it, since it may name resources that are gone.
    #[allow(unsafe_code)]
    pub unsafe fn record(&mut self, commands: vk::CommandBuffer, views: &[View]) -> Result<Handover> {
        if commands == vk::CommandBuffer::null() || self.swapchain.is_some() {
            return Err(Error::InvalidArgument(
                "recording needs a command buffer, and a renderer without a surface".into(),
            ));
        }
        let handover = self.guard(|renderer| renderer.submit(views, &Delivery::Record(commands), None))?;
        self.drawing.last_recorded = Some(self.drawing.submitted);
        Ok(handover)
    }

    /// Says that the frame just [recorded](Self::record) will never be submitted. Its uploads are gone with it, so the
    /// renderer then acts as after a device loss, and dropping it does not wait for that frame.
    ///
    /// # Safety
    /// The command buffer must not have been submitted, and must never be.
    #[allow(unsafe_code)]
    pub unsafe fn abandon_frame(&mut self) -> Result<()> {
        let last = self.drawing.in_flight.back().map(|frame| frame.stats.frame);
        if self.drawing.last_recorded.take().is_none_or(|recorded| Some(recorded) != last) {
            return Err(Error::InvalidArgument("no recorded frame is waiting to be submitted".into()));
        }
        self.runner.device().forget_last_submission();
        self.drawing.loss = Some(None);
        Ok(())
    }

    /// Times the rasterisers against each other. Frames use the result unless [`Settings::crossover`] is set,
    /// which is also the way to reuse it in a later run.
    pub fn calibrate(&mut self) -> Result<Crossover> {
        self.wait()?;
        let crossover = self.guard(|renderer| calibration::calibrate(&mut renderer.runner))?;
        Ok(*self.drawing.calibrated.insert(crossover))
    }

    /// Waits until every submitted frame has finished.
    pub fn wait(&mut self) -> Result<()> {
        self.guard(|renderer| renderer.finish_all_but(0))?;
        let start = Instant::now();
        self.scene.planner.plan_now();
        self.take_planned();
        self.drawing.finishing_time += start.elapsed();
        self.runner.device().validation_log().check()
    }

    /// The figures of the newest frame that is known to have finished. After [`Self::render`] that is two or
    /// three frames back, and after [`Self::wait`] it is the last.
    pub fn stats(&self) -> Option<&Stats> {
        self.drawing.stats.last()
    }

    /// The same with the frames that finished along with it, oldest first. A host that looks here after every call
    /// of [`Self::render`] and [`Self::wait`] misses none.
    pub fn recent_stats(&self) -> &[Stats] {
        &self.drawing.stats
    }

    /// The answers of the frames that have finished since the last call, oldest first. This never waits.
    pub fn take_picks(&mut self) -> Result<Vec<Pick>> {
        self.guard(|renderer| renderer.finish_all_but(FRAMES_IN_FLIGHT))?;
        Ok(std::mem::take(&mut self.drawing.picks))
    }

    /// The errors of pages that could not be read since the last call. Each is reported once, and not tried again.
    /// Frames go on, with the page's parents or a coarser mip in its place.
    pub fn take_streaming_errors(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.drawing.streaming_errors)
    }

    /// Around all that uses the device, so that its loss is remembered.
    pub(crate) fn guard<T>(&mut self, action: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_device()?;
        let outcome = action(self);
        if let Err(Error::DeviceLost { .. }) = outcome {
            self.drawing.loss.get_or_insert_with(|| self.runner.last_pass_begun());
        }
        self.check_device().and(outcome)
    }

    fn crossover_for(&mut self, settings: &Settings) -> Result<Option<Crossover>> {
        match (settings.raster, settings.crossover.or(self.drawing.calibrated)) {
            (RasterMode::Auto | RasterMode::Compute, None) => self.calibrate().map(Some),
            (RasterMode::Auto | RasterMode::Compute, known) => Ok(known),
            _ => Ok(None),
        }
    }

    /// A frame that is no part of a still is presented, and its cameras may be moving.
    /// While memory is short, it tries again with smaller pools.
    pub(crate) fn submit(&mut self, views: &[View], delivery: &Delivery, still: Option<Still>) -> Result<Handover> {
        let number = self.drawing.submitted;
        loop {
            let outcome = self.try_to_submit(views, delivery, still);
            if !matches!(outcome, Err(Error::OutOfMemory(_))) || self.drawing.submitted != number {
                return outcome;
            }
            self.finish_all_but(0)?;
            self.scene.planner.plan_now();
            let has_shrunk = self.scene.planner.streamer().shrink_pools();
            // If the pools were not to blame, the lists may be. They never shrink, so even cheap frames would go on failing.
            let rooms = self.drawing.frames.rooms;
            self.drawing.frames = Frames::new();
            if has_shrunk {
                self.drawing.frames.rooms = rooms;
            }
            self.runner.device().free_all_garbage();
            // The host's command buffer now holds half a frame.
            if !has_shrunk || delivery.host_buffer().is_some() {
                return outcome;
            }
        }
    }

    fn try_to_submit(&mut self, views: &[View], delivery: &Delivery, still: Option<Still>) -> Result<Handover> {
        if !(1..=MAX_VIEWS).contains(&views.len()) {
            return Err(Error::InvalidArgument(format!("a frame has 1 to {MAX_VIEWS} views, not {}", views.len())));
        }
        views.iter().try_for_each(|view| view.check(self.runner.device()))?;
        let crossovers = views.iter().map(|view| self.crossover_for(&view.settings)).collect::<Result<Vec<_>>>()?;
        let ways = views.iter().zip(&crossovers).map(|(view, crossover)| {
            let only = view.only.map(|id| self.scene.instances.index_of(id)).transpose()?;
            Ok((Paths::new(self.runner.device(), view.settings.raster, *crossover)?, only))
        });
        let ways = ways.collect::<Result<Vec<_>>>()?;
        self.finish_all_but(FRAMES_IN_FLIGHT - 1)?;
        if std::mem::take(&mut self.drawing.owes_trim) {
            self.scene.planner.streamer().trim()?;
        }
        let swapchain =
            self.swapchain.as_mut().filter(|_| still.is_none() && views[0].outputs.contains(&Output::Color));
        let target = swapchain.map(|swapchain| swapchain.acquire(views[0].settings.size)).transpose()?.flatten();

        let (start, recording) =
            (Instant::now(), info_span!("record frame", frame = self.drawing.submitted + 1).entered());
        self.take_planned();
        let Self { scene, drawing, runner, .. } = self;
        let (orders, rest) = drawing.foresee(views, ways, still);
        let stand = drawing.foresights.iter().map(|foresight| foresight.stand).fold(0, u32::wrapping_add);
        let semaphores = target.as_ref().map(|target| target.semaphores());
        let presenting = semaphores.as_ref().map(|both| Delivery::Submit { waits: &both[..1], signals: &both[1..] });
        let recorded = runner.deliver(presenting.as_ref().unwrap_or(delivery), |graph| {
            let history = drawing.frames.record(graph, scene, &orders)?;
            target.as_ref().map_or(Ok(()), |target| frame::present(graph, &history, &mut drawing.overlay, target))?;
            Ok(history)
        });
        if let (Err(_), Some(swapchain)) = (&recorded, &mut self.swapchain) {
            swapchain.abandon_image();
        }
        let (history, handover) = recorded?;
        drawing.frames.history = Some(history.clone());
        scene.submitted();
        if target.is_some() && views[0].settings.format == PixelFormat::Rgba8 {
            drawing.overlay.submitted();
        }
        // A bind that waited for this frame would block the queue before the host could submit it.
        // A failure is left for the next frame to meet, so that an error always means that nothing was submitted.
        drawing.owes_trim = delivery.host_buffer().is_some() || scene.planner.streamer().trim().is_err();
        drawing.submitted += 1;
        let picks = Vec::from_iter(views.iter().map(|view| view.pick));
        if picks.iter().any(Option::is_some) {
            scene.instances.emptied.get_or_insert_default();
        }
        let mut stats = self.known_figures(crossovers[0]);
        self.scene.planner.plan_in_background();
        stats.cpu_ms = (std::mem::take(&mut self.drawing.finishing_time) + start.elapsed()).as_secs_f64() * 1e3;
        self.drawing.in_flight.push_back(Unfinished { stats, history, picks, rest, stand });
        recording.exit();

        if let (Some(swapchain), Some(target)) = (&mut self.swapchain, target) {
            swapchain.present(target)?;
        }
        self.runner.device().validation_log().check().map(|()| handover)
    }

    fn known_figures(&mut self, crossover: Option<Crossover>) -> Stats {
        let Scene { planner, instances, .. } = &mut self.scene;
        let mut stats = Stats {
            frame: self.drawing.submitted,
            device_bytes: self.runner.device().allocated_bytes(),
            geometry: GeometryStats {
                instances: instances.count.into(),
                source_triangles: instances.source_triangles,
                ..GeometryStats::default()
            },
            crossover,
            ..Stats::default()
        };
        planner.streamer().describe(&mut stats);
        stats
    }

    /// Waits for the oldest frames, and lets what they and any other finished ones report steer the next.
    fn finish_all_but(&mut self, unfinished: usize) -> Result<()> {
        let Self { scene, drawing, runner, .. } = self;
        // A readback or a calibration whose wait has failed leaves a graph that is no frame.
        while runner.running() > drawing.in_flight.len() {
            runner.finish_oldest()?;
        }
        while drawing.in_flight.len() > unfinished || (!drawing.in_flight.is_empty() && runner.oldest_is_finished()?) {
            let frame = drawing.in_flight[0].stats.frame;
            let finished = info_span!("wait for the GPU", frame).in_scope(|| runner.finish_oldest())?;
            let Unfinished { mut stats, history, picks, rest, stand } =
                drawing.in_flight.pop_front().expect("it is not empty");
            let start = Instant::now();
            let states: Vec<[CullState; 2]> =
                bytemuck::pod_collect_to_vec(&finished.readback[..picks.len() * size_of::<[CullState; 2]>()]);
            (stats.gpu_ms, stats.settled) = (figures::gpu_times(&finished.times), true);
            stats.runtime.draw_ms = figures::time_of(&finished.times, DRAWING_PASS);
            for (view, ((both @ [state, _], drawn), pixel)) in states.iter().zip(&history.views).zip(picks).enumerate()
            {
                figures::count_view(&mut stats, &mut drawing.frames.rooms[view], drawn, both);
                let hit = state.pick.instance.checked_sub(1).map(|index| {
                    let instance = scene.instances.picked(index, stats.frame);
                    let landscape = instance.and_then(|instance| scene.ground.landscapes.owner_of(instance));
                    let position = drawn.viewpoint.eye + state.pick.position.as_dvec3();
                    Hit {
                        instance: instance.filter(|_| landscape.is_none()),
                        landscape,
                        position,
                        normal: state.pick.normal,
                    }
                });
                drawing.picks.extend(pixel.map(|pixel| Pick { frame: stats.frame, view, pixel, hit }));
            }
            if drawing.in_flight.iter().all(|frame| frame.picks.iter().all(Option::is_none)) {
                scene.instances.emptied = None;
            }
            let (CullState { report_count, texture_report_count, .. }, feedback_share) =
                (states[states.len() - 1][0], history.survey.share());
            scene.planner.add(FinishedFrame { stats, report_count, texture_report_count, feedback_share, rest, stand });
            drawing.finishing_time += start.elapsed();
        }
        Ok(())
    }

    fn take_planned(&mut self) {
        let planner = &mut self.scene.planner;
        self.drawing.streaming_errors.extend(planner.streamer().take_errors());
        let planned = planner.take_planned();
        if !planned.is_empty() {
            self.drawing.stats = planned;
        }
    }
}
