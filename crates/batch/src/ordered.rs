//! Rows made on many threads, and handed on in order.

use super::Failure;
use carom_io::{Error, Result};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a thread should work between visits to the queue. It is also about what a kill loses.
const STINT: Duration = Duration::from_millis(4);
/// The bytes that may wait for an earlier, slow row before the other threads pause.
const MOST_WAITING: usize = 32 << 20;

/// Some consecutive rows.
#[derive(Default)]
pub(super) struct Chunk {
    pub bytes: Vec<u8>,
    pub rows: u64,
    /// How many of them hold an error, and the first of those.
    pub failures: u64,
    pub first_failure: Option<Failure>,
}

struct Queue<Take> {
    unclaimed: Range<u64>,
    /// The first row that `take` hasn't had.
    next: u64,
    waiting: BTreeMap<u64, Chunk>,
    waiting_bytes: usize,
    take: Take,
    error: Option<Error>,
}

struct Shared<Take> {
    queue: Mutex<Queue<Take>>,
    moved: Condvar,
    workers: u64,
}

/// Calls `make` for each row on as many threads as the current rayon pool has, and gives `take` the chunks in order.
/// After an error, `take` still gets every row up to the first one that wasn't made.
pub(super) fn in_order<Take: FnMut(Chunk) -> Result<()> + Send>(
    rows: Range<u64>,
    make: impl Fn(u64, &mut Chunk) -> Result<()> + Sync,
    take: Take,
) -> Result<()> {
    let threads = rayon::current_num_threads() as u64;
    let workers = threads.min(rows.end.saturating_sub(rows.start));
    let queue =
        Queue { next: rows.start, unclaimed: rows, waiting: BTreeMap::new(), waiting_bytes: 0, take, error: None };
    let shared = Shared { queue: Mutex::new(queue), moved: Condvar::new(), workers };
    // In one shared pool, a thread that waits within its own case would take up another's, and be timed for both.
    let pool = |_| rayon::ThreadPoolBuilder::new().num_threads((threads / workers) as usize).build();
    let pools = (0..workers).map(pool).collect::<Result<Vec<_>, _>>().map_err(Error::failure)?;
    std::thread::scope(|scope| {
        for pool in &pools {
            scope.spawn(|| pool.install(|| shared.work(&make)));
        }
    });
    shared.lock().error.take().map_or(Ok(()), Err)
}

impl<Take: FnMut(Chunk) -> Result<()>> Shared<Take> {
    fn lock(&self) -> MutexGuard<'_, Queue<Take>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self, make: &impl Fn(u64, &mut Chunk) -> Result<()>) {
        let mut size = 1;
        while let Some(rows) = self.claim(size) {
            let (began, mut chunk) = (Instant::now(), Chunk::default());
            let made = rows.clone().try_for_each(|row| make(row, &mut chunk).map(|()| chunk.rows += 1));
            size = if began.elapsed() < STINT { 2 * chunk.rows } else { chunk.rows.div_ceil(2) };
            let mut queue = self.lock();
            let delivered = queue.deliver(rows.start, chunk);
            if let Err(error) = delivered.and(made) {
                queue.error.get_or_insert(error);
            }
            self.moved.notify_all();
        }
    }

    fn claim(&self, size: u64) -> Option<Range<u64>> {
        let is_full = |queue: &mut Queue<Take>| queue.error.is_none() && queue.waiting_bytes > MOST_WAITING;
        let mut queue = self.moved.wait_while(self.lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        let Range { start, end } = queue.unclaimed;
        queue.unclaimed.start += size.min((end - start).div_ceil(self.workers));
        Some(start..queue.unclaimed.start).filter(|rows| !rows.is_empty() && queue.error.is_none())
    }
}

impl<Take: FnMut(Chunk) -> Result<()>> Queue<Take> {
    fn deliver(&mut self, first: u64, chunk: Chunk) -> Result<()> {
        self.waiting_bytes += chunk.bytes.len();
        self.waiting.insert(first, chunk);
        while let Some(chunk) = self.waiting.remove(&self.next) {
            let rows = chunk.rows;
            self.waiting_bytes -= chunk.bytes.len();
            (self.take)(chunk)?;
            self.next += rows;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_arrive_in_order_up_to_the_first_that_fails() {
        let make = |row: u64, chunk: &mut Chunk| {
            if row.is_multiple_of(997) {
                std::thread::sleep(STINT);
            }
            chunk.bytes.extend((row != 9000).then_some(row.to_le_bytes()).ok_or(Error::failure("stop"))?);
            Ok(())
        };
        let (pool, mut all) = (rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap(), Vec::new());
        let take = |chunk: Chunk| {
            all.extend(chunk.bytes);
            Ok(())
        };
        assert_eq!(pool.install(|| in_order(3..20_000, make, take)), Err(Error::failure("stop")));
        assert_eq!(all, (3..9000u64).flat_map(u64::to_le_bytes).collect::<Vec<_>>());
    }
}
