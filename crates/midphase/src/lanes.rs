//! The SIMD tests of one volume, the probe, or of a ray, against all the volumes of a node.
//!
//! Each looks along the three axes of the probe and the three of each lane. Every lane does the same arithmetic at
//! every SIMD level, so the results don't depend on it.

use crate::node::{Children, View, Volume, WIDTH};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};

/// The lanes that a moving thing may meet, and between which values of the parameter of its path.
pub(crate) struct Spans {
    pub hits: u8,
    pub enter: [f32; WIDTH],
    pub exit: [f32; WIDTH],
}

/// How the probe's tree moves, seen from the lanes' tree, as a parameter grows by 1.
pub(crate) struct Drift {
    /// How far the point at the middle of the lanes' tree moves.
    pub shift: [f32; 3],
    /// The turn about that point.
    pub turn: [f32; 3],
    /// Whether each lane is moved as its own middle is. If not, the probe is moved as its middle is.
    pub lanes_move: bool,
    /// Added to the margin for each unit of a lane's size.
    pub margin_by_size: f32,
    /// The parameter's first and last values.
    pub range: [f32; 2],
}

/// The lanes that may be within `margin` of the probe, and a lower bound on the distance to each.
pub(crate) fn gaps(children: Children, probe: &Volume, view: &View, margin: f32) -> (u8, [f32; WIDTH]) {
    dispatch!(Level::new(), simd => gaps_with(simd, children, probe, view, margin))
}

/// When the drifting probe may be within `margin` of each lane.
pub(crate) fn sweep(children: Children, probe: &Volume, view: &View, drift: &Drift, margin: f32) -> Spans {
    dispatch!(Level::new(), simd => sweep_with(simd, children, probe, view, drift, margin))
}

/// Where `origin + t * direction`, for `t` from 0 to `limit`, may be within `margin` of each lane.
pub(crate) fn ray(children: Children, origin: [f32; 3], direction: [f32; 3], limit: f32, margin: f32) -> Spans {
    dispatch!(Level::new(), simd => ray_with(simd, children, origin, direction, limit, margin))
}

/// A vector in each lane.
#[derive(Clone, Copy)]
struct Wide<S: Simd>([f32x8<S>; 3]);

/// Builds a [`Wide`] with no closure, which might be compiled apart and so without the SIMD features.
macro_rules! wide {
    ($i:ident => $value:expr) => {
        Wide([
            {
                let $i = 0;
                $value
            },
            {
                let $i = 1;
                $value
            },
            {
                let $i = 2;
                $value
            },
        ])
    };
}

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn splat(simd: S, v: [f32; 3]) -> Self {
        wide!(i => f32x8::splat(simd, v[i]))
    }

    #[inline(always)]
    fn load(simd: S, rows: &[[f32; WIDTH]; 3]) -> Self {
        wide!(i => f32x8::load_array_ref(simd, &rows[i]))
    }

    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        wide!(i => self.0[i] * factor)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        wide!(i => self.0[i] - other.0[i])
    }

    #[inline(always)]
    fn abs(self) -> Self {
        wide!(i => self.0[i].abs())
    }

    #[inline(always)]
    fn dot(self, Wide(other): Self) -> f32x8<S> {
        self.0[0] * other[0] + self.0[1] * other[1] + self.0[2] * other[2]
    }

    /// The sum of the three vectors, weighted by this one's coordinates.
    #[inline(always)]
    fn combine(self, [x, y, z]: &[Self; 3]) -> Self {
        wide!(i => self.dot(Wide([x.0[i], y.0[i], z.0[i]])))
    }

    /// This vector's coordinates along the three axes.
    #[inline(always)]
    fn along(self, axes: &[Self; 3]) -> Self {
        wide!(i => self.dot(axes[i]))
    }

    /// This vector's coordinates along each lane's own axes.
    #[inline(always)]
    fn in_lanes(self, simd: S, children: Children) -> Self {
        match children.axes {
            Some(axes) => wide!(i => self.dot(Wide::load(simd, &axes.0[i]))),
            None => self,
        }
    }
}

/// The probe and the lanes in one frame. In each pair, the lane's axes come first and the probe's second.
struct Meeting<S: Simd> {
    probe_axes: [Wide<S>; 3],
    centers: [Wide<S>; 2],
    halves: [Wide<S>; 2],
    /// From the lane's middle to the probe's.
    offsets: [Wide<S>; 2],
    /// How far the two boxes together reach along each axis.
    reaches: [Wide<S>; 2],
    radii: f32x8<S>,
}

#[inline(always)]
fn meet<S: Simd>(simd: S, children: Children, probe: &Volume, view: &View) -> Meeting<S> {
    let basis = [Wide::splat(simd, view.basis[0]), Wide::splat(simd, view.basis[1]), Wide::splat(simd, view.basis[2])];
    let x = Wide::splat(simd, probe.axes[0]).combine(&basis);
    let y = Wide::splat(simd, probe.axes[1]).combine(&basis);
    let z = Wide::splat(simd, probe.axes[2]).combine(&basis);
    let turned = Wide::splat(simd, probe.center).times(view.probe_scale).combine(&basis);
    let probe_center = wide!(i => turned.0[i] + view.origin[i]);
    let probe_half = Wide::splat(simd, probe.half).times(view.probe_scale);
    let lane_center = Wide::load(simd, &children.node.center).times(view.lane_scale);
    let lane_half = Wide::load(simd, &children.node.half).times(view.lane_scale);

    let cosines =
        [x.in_lanes(simd, children).abs(), y.in_lanes(simd, children).abs(), z.in_lanes(simd, children).abs()];
    let (probe_on_lane, lane_on_probe) = (probe_half.combine(&cosines), lane_half.along(&cosines));
    let offset = probe_center.minus(lane_center);
    Meeting {
        probe_axes: [x, y, z],
        centers: [lane_center, probe_center],
        halves: [lane_half, probe_half],
        offsets: [offset.in_lanes(simd, children), offset.along(&[x, y, z])],
        reaches: [wide!(i => lane_half.0[i] + probe_on_lane.0[i]), wide!(i => probe_half.0[i] + lane_on_probe.0[i])],
        radii: f32x8::load_array_ref(simd, &children.node.radius) * view.lane_scale + probe.radius * view.probe_scale,
    }
}

#[inline(always)]
fn gaps_with<S: Simd>(simd: S, children: Children, probe: &Volume, view: &View, margin: f32) -> (u8, [f32; WIDTH]) {
    let Meeting { halves, offsets, reaches, radii, .. } = meet(simd, children, probe, view);
    let apart = [offsets[0].abs(), offsets[1].abs()];
    // The gaps along three perpendicular axes add as the sides of a box do.
    let first = wide!(i => (apart[0].0[i] - reaches[0].0[i]).max(0.0));
    let second = wide!(i => (apart[1].0[i] - reaches[1].0[i]).max(0.0));
    let by_faces = first.dot(first).max(second.dot(second)).sqrt();
    // The line between the middles is the best axis once the boxes are further apart than they are large.
    let squared = apart[0].dot(apart[0]);
    // The small term keeps two middles that coincide from giving NaN.
    let by_middles = (squared - halves[0].dot(apart[0]) - halves[1].dot(apart[1])) / (squared + 1e-30).sqrt();
    let gap = by_faces.max(by_middles) - radii;
    (children.node.used & !(gap.simd_gt(margin).to_bitmask() as u8), gap.to_array())
}

/// The values of a parameter that are left, in each lane.
struct Interval<S: Simd> {
    enter: f32x8<S>,
    exit: f32x8<S>,
}

impl<S: Simd> Interval<S> {
    #[inline(always)]
    fn new(simd: S, [first, last]: [f32; 2]) -> Self {
        Self { enter: f32x8::splat(simd, first), exit: f32x8::splat(simd, last) }
    }

    /// Keeps the `s` for which each coordinate of `offset + s * rate` is within `reach + margin` of zero.
    #[inline(always)]
    fn clip(&mut self, offset: Wide<S>, rate: Wide<S>, reach: Wide<S>, margin: f32x8<S>) {
        for i in 0..3 {
            // A rate too small to matter stands in for zero, so that no product is NaN.
            let slowness = rate.0[i].abs().max(1e-20).copysign(rate.0[i]).recip();
            let (reach, offset) = ((reach.0[i] + margin).copysign(slowness), offset.0[i]);
            self.enter = self.enter.max((-reach - offset) * slowness);
            self.exit = self.exit.min((reach - offset) * slowness);
        }
    }

    #[inline(always)]
    fn spans(self, used: u8) -> Spans {
        let hits = used & !(self.enter.simd_gt(self.exit).to_bitmask() as u8);
        Spans { hits, enter: self.enter.to_array(), exit: self.exit.to_array() }
    }
}

#[inline(always)]
fn sweep_with<S: Simd>(simd: S, children: Children, probe: &Volume, view: &View, drift: &Drift, margin: f32) -> Spans {
    let Meeting { probe_axes, centers, offsets, reaches, radii, .. } = meet(simd, children, probe, view);
    let Wide(at) = if drift.lanes_move { centers[0] } else { centers[1] };
    let turn = drift.turn;
    let rate = wide!(i => at[(i + 2) % 3] * turn[(i + 1) % 3] - at[(i + 1) % 3] * turn[(i + 2) % 3] + drift.shift[i]);
    let margin = radii + f32x8::load_array_ref(simd, &children.node.size) * drift.margin_by_size + margin;
    let mut interval = Interval::new(simd, drift.range);
    interval.clip(offsets[0], rate.in_lanes(simd, children), reaches[0], margin);
    interval.clip(offsets[1], rate.along(&probe_axes), reaches[1], margin);
    interval.spans(children.node.used)
}

#[inline(always)]
fn ray_with<S: Simd>(
    simd: S,
    children: Children,
    origin: [f32; 3],
    direction: [f32; 3],
    limit: f32,
    margin: f32,
) -> Spans {
    let node = children.node;
    let offset = Wide::splat(simd, origin).minus(Wide::load(simd, &node.center)).in_lanes(simd, children);
    let rate = Wide::splat(simd, direction).in_lanes(simd, children);
    let mut interval = Interval::new(simd, [0.0, limit]);
    interval.clip(offset, rate, Wide::load(simd, &node.half), f32x8::load_array_ref(simd, &node.radius) + margin);
    interval.spans(node.used)
}
