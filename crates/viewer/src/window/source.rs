//! Noticing that the files behind a show have been saved.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const INTERVAL: Duration = Duration::from_millis(200);

/// A file's time and length, if it is there. Asking by name also follows an editor that saves by renaming.
type Stamp = Option<(SystemTime, u64)>;

pub struct Source {
    files: Vec<PathBuf>,
    loaded: Vec<Stamp>,
    seen: Vec<Stamp>,
    looked: Instant,
}

impl Source {
    pub fn new(files: Vec<PathBuf>) -> Self {
        let loaded = stamps(&files);
        Self { files, seen: loaded.clone(), loaded, looked: Instant::now() }
    }

    /// True once after each change, as soon as two looks in a row agree, so that half a save is not read.
    pub fn was_saved(&mut self) -> bool {
        if self.looked.elapsed() < INTERVAL {
            return false;
        }
        self.looked = Instant::now();
        let before = std::mem::replace(&mut self.seen, stamps(&self.files));
        let saved = self.seen == before && self.seen != self.loaded;
        if saved {
            self.loaded = before;
        }
        saved
    }
}

fn stamps(files: &[PathBuf]) -> Vec<Stamp> {
    let stamp = |file: &PathBuf| file.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok();
    files.iter().map(stamp).collect()
}
