//! The two precisions, each 256 bits wide on every machine, so that no result depends on the instruction set.

use carom_geometry::Vec3;
use fearless_simd::{Simd, SimdBase, SimdFloat, SimdFloatElement, f32x8, f64x4};
use std::ops::{Add, IndexMut, Mul, Sub};

/// A vector in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Triple<W>(pub [W; 3]);

impl<W: Copy + Add<Output = W> + Sub<Output = W> + Mul<Output = W>> Triple<W> {
    #[inline(always)]
    pub fn plus(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }

    #[inline(always)]
    pub fn minus(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }

    #[inline(always)]
    pub fn times(self, factor: W) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }

    #[inline(always)]
    pub fn dot(self, Self([x, y, z]): Self) -> W {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let [p, q, r] = self.0;
        Self([q * z - r * y, r * x - p * z, p * y - q * x])
    }

    #[inline(always)]
    pub fn to_lanes<S: Simd>(self) -> [W::Array; 3]
    where
        W: SimdBase<S>,
    {
        [self.0[0].to_array(), self.0[1].to_array(), self.0[2].to_array()]
    }
}

pub(crate) trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    const LANES: usize;
    /// Stands for a constraint that is nowhere near binding. Products with it stay finite.
    const FAR: f64;
    const TINY: f64;
    type Lanes: Copy + Default + IndexMut<usize, Output = Self> + Send + Sync;
    type Wide<S: Simd>: SimdFloat<S, Element = Self, Array = Self::Lanes>;

    fn of(value: f64) -> Self;

    /// Turns eight numbers for each lane into eight vectors.
    fn gather<'a, S: Simd>(simd: S, of_lane: impl Fn(usize) -> &'a [Self; 8]) -> [Self::Wide<S>; 8];

    /// Undoes [`Self::gather`] for the first six.
    fn scatter<S: Simd>(simd: S, wide: &[Self::Wide<S>; 6], bodies: &mut [[Self; 8]], slots: &[u32; 8]);

    #[inline(always)]
    fn load<S: Simd>(simd: S, lanes: &Self::Lanes) -> Self::Wide<S> {
        SimdBase::load_array(simd, *lanes)
    }

    #[inline(always)]
    fn load3<S: Simd>(simd: S, [x, y, z]: &[Self::Lanes; 3]) -> Triple<Self::Wide<S>> {
        Triple([Self::load(simd, x), Self::load(simd, y), Self::load(simd, z)])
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
    fn gather<'a, S: Simd>(simd: S, of_lane: impl Fn(usize) -> &'a [f32; 8]) -> [f32x8<S>; 8] {
        let mut rows = [f32x8::splat(simd, 0.0); 8];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = f32x8::load_array(simd, *of_lane(lane));
        }
        transpose(rows)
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
    fn gather<'a, S: Simd>(simd: S, of_lane: impl Fn(usize) -> &'a [f64; 8]) -> [f64x4<S>; 8] {
        let (p, q, r, s) = (of_lane(0), of_lane(1), of_lane(2), of_lane(3));
        let mut wide = [f64x4::splat(simd, 0.0); 8];
        for (i, wide) in wide.iter_mut().enumerate() {
            *wide = f64x4::load_array(simd, [p[i], q[i], r[i], s[i]]);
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
