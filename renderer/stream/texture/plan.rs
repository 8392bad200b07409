//! What texture streaming does with a finished frame, and what it says of it.

use super::{TextureStream, abandon, demand, shares};
use crate::shaders::{CENTRALITY_BITS, GRADE_DRAWN, MOST_TEXTURE_REPORTS};
use crate::stream::FinishedFrame;
use crate::stream::pressure::GRADES;
use crate::stream::workers::Producer;
use crate::{Stats, TexturePoolStats};

impl TextureStream {
    /// Starts a round in every lane, from the reports of frame `number`. One mip bias holds for all of them.
    pub(in crate::stream) fn plan(&mut self, number: u64, frame: &mut FinishedFrame) {
        // What has not begun takes its turn by the new priorities, if it is still wanted.
        self.loader.recall(|_| true, |id, presence| abandon(&mut self.lanes, id, presence));
        self.collect();
        self.runtime.confirm(number);
        let is_loading = self.missing_count() + self.loader.loading > 0;
        // Letting sources go makes room for finer pages, which want them again. Only a rest ends that circle by itself.
        let is_resting = self.lanes[0].scheduler.is_resting(frame.rest);
        let would_circle = self.pressure.raised_by() > 0 && self.runtime.stands(frame) && !is_resting;
        let (grid, lanes) = (self.grid, &mut self.lanes);
        let reports = self.reports.read(number, frame.texture_report_count.min(MOST_TEXTURE_REPORTS));
        let reports = self.sources.join(reports, is_loading || would_circle);
        let mut wanted = demand::pages(&reports, |block| {
            let (index, format) = self.table.owner_of(block)?;
            Some((index, lanes[format as usize].scheduler.assets.get(index)?))
        });

        self.runtime.listen(&reports, frame);
        self.runtime.follow(&mut wanted, lanes, &mut self.table);

        let (mut bytes_by_grade, mut overhead, mut weights) = ([0; GRADES], 0, Vec::new());
        for (lane, wanted) in lanes.iter_mut().zip(&mut wanted) {
            let weight = weights.push_mut(lane.scheduler.weigh(wanted));
            let grades = bytes_by_grade.iter_mut().zip(weight).filter(|(_, weight)| **weight > 0);
            grades.for_each(|(bytes, weight)| *bytes += lane.memory_of(grid, *weight));
            overhead += lane.memory_of(grid, lane.scheduler.slots.overhead());
        }
        let figures = &mut frame.stats.textures;
        figures.wanted_bytes = bytes_by_grade[GRADE_DRAWN as usize..].iter().sum();
        let is_drawn = |(_, priority): &&(_, u16)| u32::from(priority >> CENTRALITY_BITS) >= GRADE_DRAWN;
        figures.requested_pages = wanted.iter().flatten().filter(is_drawn).count() as u64;

        let room = shares::room(&lanes.each_ref().map(|lane| lane.claim(grid)), self.budget, overhead);
        let floor = self.pressure.admit(&bytes_by_grade, room, is_resting);
        for ((lane, wanted), weight) in lanes.iter_mut().zip(wanted).zip(weights) {
            lane.admitted = weight[floor as usize..].iter().sum();
            lane.scheduler.admit(wanted, floor, frame.rest);
            lane.scheduler.assets.sweep(lane.scheduler.round);
        }
        self.runtime.admit(floor, lanes, &mut self.table);
        frame.stats.runtime.pending_pages = self.runtime.pending(lanes);
        self.loader.frame_finished(number);
        self.dispatch();

        figures.pending_pages = (self.missing_count() + self.loader.loading) as u64;
        figures.failed_pages = self.loader.failed_pages;
        let is_quiet = figures.pending_pages == 0
            && frame.stats.runtime.pending_pages == 0
            && !self.runtime.is_busy()
            && self.last_change <= number
            && self.pressure.is_steady
            && self.bias == self.pressure.raised_by();
        self.quiet_share = if is_quiet { (self.quiet_share + frame.feedback_share).min(1.0) } else { 0.0 };
        frame.stats.settled &= self.quiet_share > 0.999;
    }

    fn missing_count(&self) -> usize {
        self.lanes.iter().map(|lane| lane.scheduler.missing_count()).sum()
    }

    fn dispatch(&mut self) {
        self.loader.dispatch(self.missing_count(), || {
            let scheduler = &mut self.lanes.iter_mut().max_by_key(|lane| lane.scheduler.urgency())?.scheduler;
            let id = scheduler.next_load()?;
            let tile = scheduler.assets.tile_of(id)?;
            Some((id, Producer::Texture(tile.texture.clone(), tile.index, tile.address(id.page))))
        });
    }

    pub(in crate::stream) fn describe(&self, Stats { textures: figures, runtime, .. }: &mut Stats) {
        *runtime = self.runtime.describe(&self.lanes);
        for (lane, format) in self.lanes.iter().zip(["bc7", "bc5", "bc4", "r16", "bc6h"]) {
            let bytes = u64::from(lane.pool.layers()) * self.grid.layer_bytes(lane.format);
            let resident_bytes = lane.scheduler.assets.resident_bytes;
            figures.pools.push(TexturePoolStats { format, bytes, resident_bytes });
            figures.pool_bytes += bytes;
            figures.resident_bytes += resident_bytes;
            figures.resident_pages += lane.scheduler.assets.resident_pages;
            figures.evicted_pages += lane.scheduler.evicted_pages;
            figures.is_sparse |= lane.pool.is_sparse();
        }
        figures.budget_bytes = self.budget;
        figures.mip_bias = self.bias as f32;
        figures.uploaded_bytes = self.loader.uploaded_bytes;
        figures.total_uploaded_bytes = self.loader.total_uploaded_bytes;
    }
}
