//! What hot loops ask of the machine. None of it changes any result.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A thread that has been kept awake this long with nothing to do goes back to its pool.
const LONGEST_WAIT: Duration = Duration::from_millis(5);

/// Does work that forks in many short bursts, and keeps a second thread awake meanwhile. Left to itself, that thread
/// would sleep between them, and take about as long to wake as a burst lasts.
pub fn with_second_thread_awake(work: impl FnOnce() + Send) {
    let done = AtomicBool::new(false);
    let help = || {
        let mut since = Instant::now();
        while !done.load(Ordering::Relaxed) && since.elapsed() < LONGEST_WAIT {
            match rayon::yield_now() {
                Some(rayon::Yield::Executed) => since = Instant::now(),
                _ => std::thread::yield_now(),
            }
        }
    };
    let work = || {
        work();
        done.store(true, Ordering::Relaxed);
    };
    fork(work, help);
}

/// Runs both, side by side if there is a second thread.
#[inline]
pub(crate) fn fork<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if rayon::current_num_threads() > 1 { rayon::join(a, b) } else { (a(), b()) }
}

/// Empties a list that is about to be filled with `count` items. The lists of a growing pile are most of its memory,
/// and doubling them would leave a third of that unused.
pub(crate) fn make_room<A>(list: &mut Vec<A>, count: usize) {
    list.clear();
    if list.capacity() < count + count / 32 {
        // It is freed first, so that its place can be used again.
        *list = Vec::new();
        list.reserve_exact(count + (count / 8).max(count.min(128)));
    }
}

/// Sets aside room for `count` items in all, which costs nothing until it is used. Lists that grow side by side would
/// each leave their old places behind, which the allocator keeps and can seldom use.
pub fn set_aside<A>(list: &mut Vec<A>, count: usize) {
    list.reserve(count.saturating_sub(list.len()));
}

/// Starts to bring a value into the cache. In a pile, waiting for memory costs more than the arithmetic does.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    let first = std::ptr::from_ref(value).cast::<i8>();
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        (0..size_of::<T>())
            .step_by(64)
            .chain([size_of::<T>() - 1])
            .for_each(|offset| line(sse2, first.wrapping_add(offset)));
    }
    let _ = first;
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn line(_sse2: Sse2, address: *const i8) {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
);
