//! Loads inputs on another thread, so that the window stays alive, and again whenever their files change.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use crate::arguments::DrawOptions;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::stage::Plan;

/// A change counts once it has lasted from one look to the next, since an editor saves in several steps.
const LOOK_PERIOD: Duration = Duration::from_millis(200);

/// When a file was written, and its length. `None` while it is missing.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

struct Watched {
    path: PathBuf,
    loaded: Stamp,
    seen: Stamp,
}

pub struct Loading {
    /// What was last asked for.
    pub input: Input,
    pub options: DrawOptions,
    is_wanted: bool,
    thread: Option<JoinHandle<Outcome<Plan>>>,
    /// The bits of an `f32`.
    progress: Arc<AtomicU32>,
    watched: Vec<Watched>,
    looked_at: Instant,
}

impl Loading {
    pub fn new(input: &Input, options: &DrawOptions) -> Self {
        let (input, options, looked_at) = (input.clone(), options.clone(), Instant::now());
        Self { input, options, is_wanted: true, thread: None, progress: Arc::default(), watched: Vec::new(), looked_at }
    }

    /// A load that is under way ends first, and is dropped.
    pub fn open(&mut self, input: Input, options: DrawOptions) {
        (self.input, self.options, self.is_wanted) = (input, options, true);
        self.watched.clear();
    }

    /// After another input has failed, goes back to watching and reloading the one that is still shown.
    pub fn return_to(&mut self, shown: &Plan) {
        self.options = shown.options.clone();
        if std::mem::replace(&mut self.input, shown.input.clone()).to_string() != shown.input.to_string() {
            self.watched.clear();
        }
        self.watch_input();
        self.watch(&shown.files());
    }

    pub fn reload(&mut self) {
        self.is_wanted = true;
    }

    /// Lets `write` change a file in a way that the scene shows already, and so needs no load.
    pub fn own_change<T, E>(&mut self, path: &Path, write: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        self.watch(&[path.to_owned()]);
        let before = stamp(path);
        let written = write()?;
        let after = stamp(path);
        for watched in self.watched.iter_mut().filter(|watched| watched.path == path && watched.loaded == before) {
            (watched.loaded, watched.seen) = (after, after);
        }
        // One that is under way may have read the old text.
        self.is_wanted |= self.thread.is_some() && after != before;
        Ok(written)
    }

    /// While it loads, the share of the bake that is done.
    pub fn progress(&self) -> Option<f32> {
        self.thread.as_ref().map(|_| f32::from_bits(self.progress.load(Ordering::Relaxed)))
    }

    /// Never waits.
    pub fn poll(&mut self) -> Option<Outcome<Plan>> {
        let ended = self.thread.take_if(|thread| thread.is_finished()).filter(|_| !self.is_wanted).map(|thread| {
            thread.join().unwrap_or_else(|_| Err(Failure::Failed(format!("{}: loading it failed", self.input))))
        });
        match &ended {
            Some(Ok(plan)) => self.watch(&plan.files()),
            // The scene may have only just named it.
            Some(Err(Failure::BadFile(path, _))) => self.watch(std::slice::from_ref(path)),
            _ => {}
        }
        if self.thread.is_none() && (self.is_wanted || self.has_changed()) {
            self.start();
        }
        ended
    }

    fn watch(&mut self, paths: &[PathBuf]) {
        for path in paths {
            if self.watched.iter().all(|watched| watched.path != *path) {
                let loaded = stamp(path);
                self.watched.push(Watched { path: path.clone(), loaded, seen: loaded });
            }
        }
    }

    fn has_changed(&mut self) -> bool {
        if self.looked_at.elapsed() < LOOK_PERIOD {
            return false;
        }
        self.looked_at = Instant::now();
        let mut is_still = true;
        for watched in &mut self.watched {
            is_still &= std::mem::replace(&mut watched.seen, stamp(&watched.path)) == watched.seen;
        }
        is_still && self.watched.iter().any(|watched| watched.seen != watched.loaded)
    }

    fn watch_input(&mut self) {
        if let Input::File(path) = self.input.clone() {
            self.watch(&[path]);
        }
    }

    fn start(&mut self) {
        self.watch_input();
        self.watched.iter_mut().for_each(|watched| watched.loaded = stamp(&watched.path));
        (self.is_wanted, self.progress) = (false, Arc::default());
        let (input, options, progress) = (self.input.clone(), self.options.clone(), self.progress.clone());
        let report = move |done: u64, total: u64| {
            progress.store((done as f32 / total.max(1) as f32).to_bits(), Ordering::Relaxed);
        };
        // This may list the devices. NVIDIA's driver can deadlock when a thread that has used it ends, so it stays on this one.
        let baking = input.baking_for(&options);
        self.thread = Some(thread::spawn(move || Plan::load(&input, &options, &baking, &report)));
    }
}
