//! Two things that hot loops ask of the machine. Neither changes any result.

/// Runs both, side by side if there is a second thread.
#[inline]
pub(crate) fn fork<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if rayon::current_num_threads() > 1 { rayon::join(a, b) } else { (a(), b()) }
}

/// Starts to bring a value into the cache. In a crowd, waiting for memory costs more than the arithmetic does.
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
