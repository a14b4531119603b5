//! What the processor can do beyond what every build may assume. None of it changes a result.
#![allow(unsafe_code)]

/// The size of a cache line in bytes.
const LINE: usize = 64;
pub(crate) const LANES: usize = 4;
pub(crate) type FloatLanes = [f64; LANES];

/// Computes a value for each lane.
#[inline(always)]
pub(crate) fn each(lane: impl Fn(usize) -> f64) -> FloatLanes {
    [lane(0), lane(1), lane(2), lane(3)]
}

/// Sensing needs little precision, and so works on twice as many numbers at a time.
pub(crate) const SENSING_LANES: usize = 8;
pub(crate) type SensingLanes = [f32; SENSING_LANES];

#[inline(always)]
pub(crate) fn each_sensing(lane: impl Fn(usize) -> f32) -> SensingLanes {
    [lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7)]
}

/// Runs `work` with AVX2 if the processor has it. `work` must be inlined to gain from that. Both
/// ways do the same operations in the same order, so they give the same bits.
#[inline(always)]
pub(crate) fn with_simd<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has just been found to have AVX2.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// Asks for the first `BYTES` of `value` to be brought into the cache.
#[inline(always)]
pub(crate) fn prefetch_front<T, const BYTES: usize>(value: &T) {
    for offset in (0..BYTES).step_by(LINE) {
        prefetch_line(std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset))
    }
}

/// Asks for `values` to be brought into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T]) {
    let range = values.as_ptr_range();
    let mut line = range.start.cast::<i8>().map_addr(|it| it & !(LINE - 1));
    while line < range.end.cast() {
        prefetch_line(line);
        line = line.wrapping_add(LINE);
    }
}

#[inline(always)]
fn prefetch_line(_line: *const i8) {
    // SAFETY: a prefetch reads nothing, and is allowed at any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line);
    }
}
