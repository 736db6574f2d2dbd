//! The two precisions, each 256 bits wide on every machine, so that no result depends on the instruction set.

use carom_geometry::Vec3;
use fearless_simd::{Simd, SimdBase, SimdFloat, SimdFloatElement, f32x8, f64x4};
use std::ops::IndexMut;

pub(crate) trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    const LANES: usize;
    /// Stands for a constraint that is nowhere near binding. Products with it stay finite.
    const FAR: f64;
    const TINY: f64;
    type Lanes: Copy + Default + IndexMut<usize, Output = Self> + Send + Sync;
    type Wide<S: Simd>: SimdFloat<S, Element = Self, Array = Self::Lanes>;

    fn of(value: f64) -> Self;

    /// The first six numbers of each lane's body, as one vector each.
    fn gather<S: Simd>(simd: S, bodies: &[[Self; 8]], slots: &[u32; 8]) -> [Self::Wide<S>; 6];

    /// Undoes [`Self::gather`].
    fn scatter<S: Simd>(simd: S, wide: &[Self::Wide<S>; 6], bodies: &mut [[Self; 8]], slots: &[u32; 8]);

    #[inline(always)]
    fn load<S: Simd>(simd: S, lanes: &Self::Lanes) -> Self::Wide<S> {
        SimdBase::load_array(simd, *lanes)
    }

    #[inline(always)]
    fn load3<S: Simd>(simd: S, [x, y, z]: &[Self::Lanes; 3]) -> [Self::Wide<S>; 3] {
        [Self::load(simd, x), Self::load(simd, y), Self::load(simd, z)]
    }

    #[inline(always)]
    fn splat<S: Simd>(simd: S, value: f64) -> Self::Wide<S> {
        SimdBase::splat(simd, Self::of(value))
    }

    #[inline(always)]
    fn put(lanes: &mut [Self::Lanes; 3], lane: usize, vector: Vec3) {
        for axis in 0..3 {
            lanes[axis][lane] = Self::of(vector[axis]);
        }
    }

    #[inline(always)]
    fn get(lanes: &[Self::Lanes; 3], lane: usize) -> Vec3 {
        Vec3::new(lanes[0][lane].into(), lanes[1][lane].into(), lanes[2][lane].into())
    }
}

impl Real for f32 {
    const LANES: usize = 8;
    const FAR: f64 = 1e15;
    const TINY: f64 = 1e-36;
    type Lanes = [f32; 8];
    type Wide<S: Simd> = f32x8<S>;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn gather<S: Simd>(simd: S, bodies: &[[f32; 8]], slots: &[u32; 8]) -> [f32x8<S>; 6] {
        let mut rows = [f32x8::splat(simd, 0.0); 8];
        for lane in 0..8 {
            rows[lane] = f32x8::load_array(simd, bodies[slots[lane] as usize]);
        }
        let [a, b, c, d, e, f, _, _] = transpose(rows);
        [a, b, c, d, e, f]
    }

    #[inline(always)]
    fn scatter<S: Simd>(simd: S, &[a, b, c, d, e, f]: &[f32x8<S>; 6], bodies: &mut [[f32; 8]], slots: &[u32; 8]) {
        let zero = f32x8::splat(simd, 0.0);
        let rows = transpose([a, b, c, d, e, f, zero, zero]);
        for lane in 0..8 {
            bodies[slots[lane] as usize] = rows[lane].to_array();
        }
    }
}

impl Real for f64 {
    const LANES: usize = 4;
    const FAR: f64 = 1e100;
    const TINY: f64 = 1e-300;
    type Lanes = [f64; 4];
    type Wide<S: Simd> = f64x4<S>;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn gather<S: Simd>(simd: S, bodies: &[[f64; 8]], slots: &[u32; 8]) -> [f64x4<S>; 6] {
        let [p, q, r, s] = [0, 1, 2, 3].map(|lane| &bodies[slots[lane] as usize]);
        let mut wide = [f64x4::splat(simd, 0.0); 6];
        for i in 0..6 {
            wide[i] = f64x4::load_array(simd, [p[i], q[i], r[i], s[i]]);
        }
        wide
    }

    #[inline(always)]
    fn scatter<S: Simd>(_: S, wide: &[f64x4<S>; 6], bodies: &mut [[f64; 8]], slots: &[u32; 8]) {
        for lane in 0..4 {
            for (number, wide) in bodies[slots[lane] as usize].iter_mut().zip(wide) {
                *number = wide[lane];
            }
        }
    }
}

/// Three perfect shuffles transpose eight vectors of eight.
#[inline(always)]
fn transpose<S: Simd>(mut rows: [f32x8<S>; 8]) -> [f32x8<S>; 8] {
    for _ in 0..3 {
        let old = rows;
        for i in 0..4 {
            (rows[2 * i], rows[2 * i + 1]) = old[i].interleave(old[i + 4]);
        }
    }
    rows
}
