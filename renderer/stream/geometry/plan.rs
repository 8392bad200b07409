//! The geometry pool's scheduler, fed with the groups that frames report.

use super::assets::{Asset, Assets};
use super::demand::Demand;
use crate::BakedMesh;
use crate::pack::Page;
use crate::shaders::{GRADE_DRAWN, Report};
use crate::stream::pressure::Pressure;
use crate::stream::scheduler::Scheduler;
use crate::stream::slots::SLOT_BYTES;

pub struct Plan {
    pub scheduler: Scheduler<Assets>,
    pub pressure: Pressure,
    /// What drawn views wanted in the newest round, whether it fits or not.
    pub wanted_bytes: u64,
    demand: Demand,
}

impl Plan {
    pub fn new() -> Self {
        let scheduler = Scheduler::new(Assets::new());
        Self { scheduler, pressure: Pressure::default(), wanted_bytes: 0, demand: Demand::default() }
    }

    pub fn add(&mut self, index: u32, mesh: &BakedMesh, pinned: Vec<Page>) -> &Asset {
        self.scheduler.assets.add(index, mesh, pinned);
        self.scheduler.welcome(index);
        self.scheduler.assets.get(index).expect("it was just added")
    }

    pub fn remove(&mut self, index: u32) {
        self.scheduler.dismiss(index);
        self.scheduler.assets.remove(index);
    }

    /// Starts a round. `budget` is in slots.
    pub fn follow(&mut self, reports: &[Report], budget: u32, rest: u32) {
        let mut wanted = self.demand.pages(reports, &self.scheduler.assets);
        let bytes_by_grade = self.scheduler.weigh(&mut wanted);
        self.wanted_bytes = bytes_by_grade[GRADE_DRAWN as usize..].iter().sum();
        let capacity = (u64::from(budget) * SLOT_BYTES).saturating_sub(self.scheduler.slots.overhead());
        let floor = self.pressure.admit(&bytes_by_grade, capacity, self.scheduler.is_resting(rest));
        self.scheduler.admit(wanted, floor, rest);
    }
}
