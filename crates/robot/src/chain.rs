//! The joints between two links, and how fast they can move one as the other sees it.

use crate::tree::{Freedom, Tree, inverse};
use carom_geometry::{Frame, Pose, Vec3};
use std::f64::consts::FRAC_PI_2;

/// A straight line in joint space, from time 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Segment<'a> {
    pub from: &'a [f64],
    pub to: &'a [f64],
}

impl Segment<'_> {
    fn rate(&self, freedom: &Freedom) -> f64 {
        freedom.amount(self.to) - freedom.amount(self.from)
    }
}

/// Where a part is at one instant, and how it moves: its point at `p` has the velocity `velocity + spin × p`.
#[derive(Clone, Copy)]
pub(crate) struct Instant {
    pub frame: Frame,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Instant {
    /// The same, seen from something that stands still at `place`.
    pub fn seen_from(&self, place: &Frame) -> Self {
        Self {
            frame: Frame { basis: place.basis.tr_mul(&self.frame.basis), origin: place.to_local(self.frame.origin) },
            velocity: place.unrotate(self.velocity + self.spin.cross(&place.origin)),
            spin: place.unrotate(self.spin),
        }
    }
}

/// What holds for every point of a part throughout a segment.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub speed: f64,
    pub acceleration: f64,
    /// The centre and radius of a ball that it stays in.
    pub swept: (Vec3, f64),
}

/// The way from one link's axes to those of a part of another, with the joints that don't move folded in.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    steps: Vec<(Frame, Freedom)>,
    end: Frame,
}

fn then(outer: &Frame, inner: &Frame) -> Frame {
    Frame { basis: outer.basis * inner.basis, origin: outer.to_world(inner.origin) }
}

impl Chain {
    /// From a link, or from the world, to a part that has this pose in the link `to`.
    pub fn between(tree: &Tree, from: Option<usize>, to: usize, part: &Pose) -> Self {
        let [mut up, mut down] = [from, Some(to)].map(|link| Vec::from_iter(tree.lineage(link)));
        while !up.is_empty() && up.last() == down.last() {
            up.pop();
            down.pop();
        }
        let up = up.into_iter().map(|link| &tree.mounts[link]);
        let up = up.map(|mount| (inverse(&mount.after), mount.freedom.map(Freedom::reversed), inverse(&mount.before)));
        let down = down.into_iter().rev().map(|link| &tree.mounts[link]).map(|it| (it.before, it.freedom, it.after));
        let (mut steps, mut pending) = (Vec::new(), Pose::default());
        for (before, freedom, after) in up.chain(down) {
            pending = pending.then(&before);
            steps.extend(freedom.map(|freedom| (std::mem::take(&mut pending).into(), freedom)));
            pending = pending.then(&after);
        }
        Self { steps, end: pending.then(part).into() }
    }

    /// Whether no joint lies between its ends.
    pub fn is_rigid(&self) -> bool {
        self.steps.is_empty()
    }

    /// The part's frame at a time. `visit` is given each joint's rate, whether it turns, its axis and a point on that.
    #[inline]
    fn walk(&self, segment: Segment, time: f64, mut visit: impl FnMut(f64, bool, Vec3, Vec3)) -> Frame {
        let mut frame = Frame::IDENTITY;
        for (before, freedom) in &self.steps {
            frame = then(&frame, before);
            let (rate, [x, y, z]) = (segment.rate(freedom), [0, 1, 2].map(|i| Vec3::from(frame.basis.column(i))));
            let amount = freedom.amount(segment.from) + rate * time;
            visit(rate, freedom.turns, x, frame.origin);
            if freedom.turns {
                let (sine, cosine) = libm::sincos(amount);
                frame.basis.set_column(1, &(y * cosine + z * sine));
                frame.basis.set_column(2, &(z * cosine - y * sine));
            } else {
                frame.origin += x * amount;
            }
        }
        then(&frame, &self.end)
    }

    pub fn at(&self, segment: Segment, time: f64) -> Instant {
        let (mut velocity, mut spin) = (Vec3::zeros(), Vec3::zeros());
        let frame = self.walk(segment, time, |rate, turns, axis, point| {
            velocity += if turns { point.cross(&axis) } else { axis } * rate;
            spin += axis * if turns { rate } else { 0.0 };
        });
        Instant { frame, velocity, spin }
    }

    /// The bounds on a part that is within this ball in its own axes.
    ///
    /// A joint gives a point at most its rate times the point's distance from its axis (Schwarzer, Saha and Latombe, 2005).
    /// Going from the part inwards, the ball is swept by each joint in turn, and so bounds that distance for the next. The
    /// second derivative by two joints is the inner one's axis crossed with what the outer one gives. So each hinge adds to
    /// the acceleration its rate times its own share of the speed, and twice that of the joints beyond it.
    pub fn bounds(
        &self,
        segment: Segment,
        (center, mut radius): (Vec3, f64),
        joints: &mut Vec<(f64, bool, Vec3, Vec3)>,
    ) -> Bounds {
        joints.clear();
        let middle = self.walk(segment, 0.5, |rate, turns, axis, point| joints.push((rate.abs(), turns, axis, point)));
        let (mut center, mut speed, mut acceleration) = (middle.to_world(center), 0.0, 0.0);
        for &(rate, turns, axis, point) in joints.iter().rev() {
            if !turns {
                (speed, radius) = (speed + rate, radius + 0.5 * rate);
                continue;
            }
            let arm = (center - point) - axis * axis.dot(&(center - point));
            let (share, (sine, cosine)) = (rate * (arm.norm() + radius), libm::sincos((0.5 * rate).min(FRAC_PI_2)));
            acceleration += rate * (share + 2.0 * speed);
            speed += share;
            // The centre's arc is within a ball on the middle of its chord.
            (center, radius) = (center - arm * (1.0 - cosine), radius + arm.norm() * sine);
        }
        Bounds { speed, acceleration, swept: (center, radius) }
    }
}
