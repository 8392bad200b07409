//! Stills: frames of a view at rest until it has all its detail and all its samples, and large pictures in tiles.

use glam::UVec2;

use crate::gpu::Delivery;
use crate::passes::effects::ambient_radius;
use crate::view_setup::Still;
use crate::{Camera, Error, Picture, Renderer, Result, Settings, Show, View, figures};

/// A tile is drawn this much larger than it is kept, and by the radius of ambient occlusion.
const TILE_MARGIN: u32 = 16;

impl Renderer {
    /// Draws frames, and waits for their pages, until one is [settled](crate::Stats::settled). With anti-aliasing it does so
    /// for each of the [samples](Settings::still_samples), and the picture is their mean. None is presented.
    pub fn settle(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        self.settle_views(&[View::new(camera, settings)])
    }

    /// The same for several views.
    pub fn settle_views(&mut self, views: &[View]) -> Result<()> {
        self.settle_tile(views, None)
    }

    /// Settles, and returns the pixels. A picture with a side above [`Settings::tile_side`], or with more pixels than the
    /// device's buffers hold, is drawn in tiles at a render scale of 1. The figures are then those of the last,
    /// but for what was full or left out in any.
    pub fn render_picture(&mut self, camera: &Camera, settings: &Settings) -> Result<Picture> {
        settings.check()?;
        let (size, format) = (settings.size, settings.format);
        let (pixels, most_at_once) = (size.as_u64vec2().element_product(), self.runner.device().largest_buffer() / 8);
        if size.max_element() <= settings.tile_side && pixels <= most_at_once {
            self.settle(camera, settings)?;
            return self.read_picture();
        }
        if matches!(settings.show, Show::Overview | Show::Pools) {
            let cause = format!("the {} view cannot be drawn in tiles, so it must be smaller", settings.show);
            return Err(Error::LimitExceeded(cause));
        }
        let (mut bytes, pixel_bytes) = (Vec::new(), format.bytes_per_pixel());
        bytes.try_reserve_exact(pixels as usize * pixel_bytes).map_err(|_| Error::OutOfMemory("the picture".into()))?;
        bytes.resize(pixels as usize * pixel_bytes, 0);

        // Corners are multiples of 8, so that the blocks of ambient occlusion line up.
        let margin = (TILE_MARGIN + if settings.ambient_occlusion { ambient_radius(size) as u32 } else { 0 })
            .next_multiple_of(8);
        let side = settings.tile_side.min(most_at_once.isqrt() as u32).saturating_sub(2 * margin).max(margin) / 8 * 8;
        for corner in (0..size.y)
            .step_by(side as usize)
            .flat_map(|y| (0..size.x).step_by(side as usize).map(move |x| UVec2::new(x, y)))
        {
            let (first, end) = (corner.saturating_sub(UVec2::splat(margin)), (corner + side).min(size));
            let (legend, drawn) = (settings.legend && corner == UVec2::ZERO, (end + margin).min(size) - first);
            let view = View::new(camera, &Settings { size: drawn, render_scale: 1.0, legend, ..settings.clone() });
            self.drawing.note_change();
            let earlier = self.stats().filter(|_| corner != UVec2::ZERO).cloned();
            self.settle_tile(&[view], Some([first, size]))?;
            if let Some((stats, earlier)) = self.drawing.stats.last_mut().zip(earlier) {
                figures::keep_worst(stats, &earlier);
            }
            let (tile, row_bytes) = (self.read_picture()?.bytes, (end.x - corner.x) as usize * pixel_bytes);
            let offset = |x: u32, y: u32, width: u32| (y as usize * width as usize + x as usize) * pixel_bytes;
            for y in corner.y..end.y {
                let row = &tile[offset(corner.x - first.x, y - first.y, drawn.x)..][..row_bytes];
                bytes[offset(corner.x, y, size.x)..][..row_bytes].copy_from_slice(row);
            }
        }
        Ok(Picture { size, format, bytes })
    }

    fn settle_tile(&mut self, views: &[View], tile: Option<[UVec2; 2]>) -> Result<()> {
        let samples = views.iter().filter(|view| view.is_anti_aliased()).map(|view| view.settings.still_samples).max();
        self.guard(|renderer| {
            // Each sample settles on its own, so the result does not depend on when pages arrive.
            for sample in 0..samples.unwrap_or(1).max(1) {
                loop {
                    renderer.submit(views, &Delivery::PLAIN, Some(Still { sample, tile }))?;
                    renderer.wait()?;
                    if renderer.stats().is_some_and(|stats| stats.settled) {
                        break;
                    }
                    renderer.scene.planner.streamer().wait_for_pages()?;
                }
            }
            Ok(())
        })
    }
}
