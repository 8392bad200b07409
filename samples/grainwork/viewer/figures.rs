//! The figures in the title and in the overlay.

use std::time::{Duration, Instant};

use egui::{Color32, Grid, ProgressBar, Ui};
use grainwork::{Settings, Stats};
use indicatif::HumanBytes;

use crate::terminal::short_count;

/// Figures that change faster than this cannot be read.
const PERIOD: Duration = Duration::from_millis(500);

pub struct Figures {
    stats: Stats,
    frames_a_second: f64,
    taken_at: Instant,
    frames_since: u32,
}

impl Figures {
    pub fn new() -> Self {
        Self { stats: Stats::default(), frames_a_second: 0.0, taken_at: Instant::now(), frames_since: 0 }
    }

    /// Counts a frame, and returns whether the figures have been taken anew.
    pub fn count(&mut self, newest: Option<&Stats>) -> bool {
        self.frames_since += 1;
        let Some(stats) = newest.filter(|_| self.taken_at.elapsed() >= PERIOD) else { return false };
        let frames_a_second = f64::from(self.frames_since) / self.taken_at.elapsed().as_secs_f64();
        *self = Self { stats: stats.clone(), frames_a_second, ..Self::new() };
        true
    }

    fn is_coarser(&self) -> bool {
        let Stats { geometry, streaming, textures, shadows, .. } = &self.stats;
        geometry.overflows + geometry.coarser_dicing > 0
            || shadows.coarsening > 0
            || streaming.pool_error + textures.mip_bias > 0.0
    }

    pub fn title(&self, settings: &Settings) -> String {
        let Stats { geometry, streaming, textures, gpu_ms, .. } = &self.stats;
        format!(
            "{} of {} triangles | GPU {:.2} ms, {:.0} fps | {} MiB, {} pages to come | {}, error {}, raster {}{}{}",
            short_count(geometry.triangles),
            short_count(geometry.source_triangles),
            gpu_ms.frame,
            self.frames_a_second,
            (geometry.resident_bytes + textures.resident_bytes).div_ceil(1 << 20),
            streaming.pending_pages + textures.pending_pages,
            settings.show,
            settings.error,
            settings.raster,
            if settings.occlusion { "" } else { ", no occlusion" },
            if self.is_coarser() { ", coarser than asked" } else { "" },
        )
    }

    pub fn frame(&self, ui: &mut Ui) {
        let Stats { geometry, gpu_ms, cpu_ms, .. } = &self.stats;
        let [drawn, source, instances, compute, hardware] = [
            geometry.triangles,
            geometry.source_triangles,
            geometry.instances,
            geometry.clusters_compute,
            geometry.clusters_hardware,
        ]
        .map(short_count);
        table(
            ui,
            "frame",
            [
                ("Frame", format!("GPU {:.2} ms, CPU {cpu_ms:.2} ms, {:.0} fps", gpu_ms.frame, self.frames_a_second)),
                ("Triangles", format!("{drawn} of {source}")),
                ("Clusters", format!("{compute} compute, {hardware} hardware")),
                ("Instances", instances),
            ],
        );
        if self.is_coarser() {
            ui.colored_label(ui.visuals().warn_fg_color, "A full pool or list makes this coarser than asked");
        }
    }

    pub fn passes(&self, ui: &mut Ui) {
        let times = &self.stats.gpu_ms;
        let bars = times.passes.iter().map(|(name, time)| (name.as_str(), time / times.frame, format!("{time:.3} ms")));
        bar_chart(ui, "passes", bars);
        let Stats { geometry, shadows, .. } = &self.stats;
        let [blended, dropped] = [geometry.blended_fragments, geometry.dropped_fragments].map(short_count);
        let shadow_triangles = short_count(shadows.triangles);
        table(
            ui,
            "work",
            [
                ("Shadows", format!("{:.3} ms, {shadow_triangles} triangles", times.shadows)),
                ("Shadow pages", format!("{} cached, {} drawn", shadows.cached_pages, shadows.drawn_pages)),
                ("Shadowed lights", format!("{}, and {} left out", shadows.lights, shadows.lights_left_out)),
                ("Effects", format!("{:.3} ms", times.effects)),
                ("Blended pixels", format!("{blended}, {dropped} dropped")),
            ],
        );
    }

    pub fn runtime(&self, ui: &mut Ui) {
        let runtime = &self.stats.runtime;
        let now_and_ever = |now: u64, ever: u64| format!("{now} a frame, {} in all", short_count(ever));
        table(
            ui,
            "runtime",
            [
                ("Pages", format!("{}, {}", runtime.resident_pages, HumanBytes(runtime.resident_bytes))),
                ("Tables", format!("{}, {} sectors", HumanBytes(runtime.table_bytes), runtime.sectors)),
                ("Drawn", now_and_ever(runtime.drawn_pages, runtime.total_drawn_pages)),
                ("Invalidated", now_and_ever(runtime.invalidated_pages, runtime.total_invalidated_pages)),
                ("Drawing", format!("{:.3} ms, {} pages to come", runtime.draw_ms, runtime.pending_pages)),
            ],
        );
    }

    pub fn pools(&self, ui: &mut Ui) {
        let Stats { geometry, streaming, textures, shadows, device_bytes, .. } = &self.stats;
        let bar = |name: &'static str, used: u64, room: u64| {
            (name, used as f64 / room.max(1) as f64, format!("{} of {}", HumanBytes(used), HumanBytes(room)))
        };
        let budgets = [
            bar("Geometry", geometry.resident_bytes, streaming.budget_bytes),
            bar("Textures", textures.resident_bytes, textures.budget_bytes),
            bar("Shadows", shadows.pool_bytes, shadows.budget_bytes),
        ];
        let formats = textures.pools.iter().filter(|pool| pool.bytes > 0);
        bar_chart(
            ui,
            "pools",
            budgets.into_iter().chain(formats.map(|it| bar(it.format, it.resident_bytes, it.bytes))),
        );
        let both = |geometry: u64, textures: u64| format!("{geometry} geometry, {textures} texture");
        table(
            ui,
            "streaming",
            [
                ("Pages to come", both(streaming.pending_pages, textures.pending_pages)),
                ("Pages evicted", both(streaming.evicted_pages, textures.evicted_pages)),
                ("Uploaded", format!("{} a frame", HumanBytes(streaming.uploaded_bytes + textures.uploaded_bytes))),
                ("Forced", format!("error {:.2}, mip bias {}", streaming.pool_error, textures.mip_bias)),
                ("Device memory", HumanBytes(*device_bytes).to_string()),
            ],
        );
    }
}

pub fn table<'a>(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'a str, String)>) {
    Grid::new(id).show(ui, |ui| {
        for (name, value) in rows {
            ui.weak(name);
            ui.label(value);
            ui.end_row();
        }
    });
}

fn bar_chart<'a>(ui: &mut Ui, id: &str, bars: impl Iterator<Item = (&'a str, f64, String)>) {
    Grid::new(id).show(ui, |ui| {
        for (name, share, text) in bars {
            ui.weak(name);
            let bar = ProgressBar::new(share as f32).corner_radius(2).fill(Color32::from_rgb(0, 92, 128));
            ui.add(bar.desired_width(160.0).desired_height(15.0).text(text));
            ui.end_row();
        }
    });
}
