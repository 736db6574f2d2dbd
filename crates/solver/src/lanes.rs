//! The two precisions, each 256 bits wide on every machine, so that no result depends on the instruction set.

use carom_geometry::Vec3;
use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdFloatElement, SimdMask, f32x8, f64x4};
use std::ops::{Add, IndexMut, Mul, Neg, Sub};

/// A number in each lane.
pub(crate) type Wide<S, T> = <T as Real>::Wide<S>;

/// A vector in each lane.
pub(crate) struct Vector<S: Simd, T: Real>(pub [Wide<S, T>; 3]);

impl<S: Simd, T: Real> Copy for Vector<S, T> {}

impl<S: Simd, T: Real> Clone for Vector<S, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Simd, T: Real> Add for Vector<S, T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<S: Simd, T: Real> Sub for Vector<S, T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<S: Simd, T: Real> Neg for Vector<S, T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self([-self.0[0], -self.0[1], -self.0[2]])
    }
}

impl<S: Simd, T: Real> Mul<f64> for Vector<S, T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        let factor = T::of(factor);
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

impl<S: Simd, T: Real> Vector<S, T> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([T::splat(simd, 0.0); 3])
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[T::Lanes; 3]) -> Self {
        Self([T::load(simd, x), T::load(simd, y), T::load(simd, z)])
    }

    #[inline(always)]
    pub fn to_lanes(self) -> [T::Lanes; 3] {
        [self.0[0].to_array(), self.0[1].to_array(), self.0[2].to_array()]
    }

    #[inline(always)]
    pub fn times(self, factor: Wide<S, T>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }

    #[inline(always)]
    pub fn component_mul(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] * x, self.0[1] * y, self.0[2] * z])
    }

    #[inline(always)]
    pub fn dot(self, Self([x, y, z]): Self) -> Wide<S, T> {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let [p, q, r] = self.0;
        Self([q * z - r * y, r * x - p * z, p * y - q * x])
    }

    /// It is never quite zero, so it can be divided by.
    #[inline(always)]
    pub fn norm(self) -> Wide<S, T> {
        (self.dot(self) + T::of(T::TINY)).sqrt()
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn normalize(self, simd: S) -> Self {
        self.times(T::splat(simd, 1.0) / self.norm())
    }

    /// What is left of it across a unit vector.
    #[inline(always)]
    pub fn across(self, unit: Self) -> Self {
        self - unit.times(self.dot(unit))
    }

    /// Its components along three axes.
    #[inline(always)]
    pub fn along(self, axes: &[Self; 3]) -> Self {
        Self([self.dot(axes[0]), self.dot(axes[1]), self.dot(axes[2])])
    }

    /// The vector that has these components along three axes.
    #[inline(always)]
    pub fn of_axes(self, axes: &[Self; 3]) -> Self {
        axes[0].times(self.0[0]) + axes[1].times(self.0[1]) + axes[2].times(self.0[2])
    }

    /// This in the lanes where `test` is above zero, and `otherwise` in the rest.
    #[inline(always)]
    pub fn when(self, simd: S, test: Wide<S, T>, Self([x, y, z]): Self) -> Self {
        let mask = test.simd_gt(T::splat(simd, 0.0));
        Self([mask.select(self.0[0], x), mask.select(self.0[1], y), mask.select(self.0[2], z)])
    }

    /// A unit vector across this one, or zero for a lane that isn't used.
    #[inline(always)]
    pub fn perpendicular(self, simd: S) -> Self {
        let (Self([x, y, z]), zero) = (self, T::splat(simd, 0.0));
        Self([y, -x, zero]).when(simd, x.abs() - T::of(0.6), Self([zero, z, -y])).normalize(simd)
    }
}

pub(crate) trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    const LANES: usize;
    /// Stands for a constraint that is nowhere near binding. Products with it stay finite.
    const FAR: f64;
    /// Keeps a divisor from being zero.
    const TINY: f64;
    /// The share of a sum of many terms that may be rounding.
    const ROUNDING: f64;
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

    /// `then` in the lanes where `test` is above zero, and `otherwise` in the rest.
    #[inline(always)]
    fn when<S: Simd>(simd: S, test: Self::Wide<S>, then: Self::Wide<S>, otherwise: Self::Wide<S>) -> Self::Wide<S> {
        test.simd_gt(Self::splat(simd, 0.0)).select(then, otherwise)
    }

    /// Whether any lane is above zero.
    #[inline(always)]
    fn any<S: Simd>(simd: S, test: Self::Wide<S>) -> bool {
        test.simd_gt(Self::splat(simd, 0.0)).any_true()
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
    const ROUNDING: f64 = 1e-5;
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
    const ROUNDING: f64 = 1e-12;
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
