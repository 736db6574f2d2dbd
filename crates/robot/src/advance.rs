//! How long two parts are sure to stay apart: one step of conservative advancement.
//!
//! A gap lasts at least until the top speed has used it up. That alone would creep along any surface that a link passes
//! closely. So each two convex pieces are also held apart along their own axis, by the speed at which they are closing now
//! and the top acceleration. Those steps shrink only as the root of the gap, and they converge on a touch as Newton's do.

use crate::chain::{Bounds, Instant};
use crate::tuning::{CLEAR_OF_BALL, MOST_CORNERS, SEARCH_REACH};
use carom_geometry::{Frame, Solid, Vec3};
use carom_midphase::nearest;
use carom_narrowphase::convex::{Core, Gap, Piece, gap};
use carom_narrowphase::pair::{Form, Geometry};

/// One part as it moves in the axes of another.
pub(crate) struct Approach<'a> {
    pub still: &'a Geometry,
    pub moving: &'a Geometry,
    pub instant: Instant,
    pub bounds: &'a Bounds,
    /// The gap at which they meet, and how much more than that also counts, in metres.
    pub margin: f64,
    pub slack: f64,
}

pub(crate) enum Advance {
    /// They stay apart for at least this long.
    Apart(f64),
    Touching(Gap),
}

/// The gap from a convex piece that holds a part to a ball in that part's axes.
pub(crate) fn gap_to_ball(part: &Geometry, center: Vec3, radius: f64) -> Gap {
    let hull = match part.form() {
        Form::Solid(solid) if !matches!(solid, Solid::Hull(_)) => solid.into(),
        _ => {
            Core::Cuboid(Frame { origin: part.bounds().center(), ..Frame::IDENTITY }, part.bounds().size() * 0.5).into()
        }
    };
    // From inside, only the sign matters, and the depth would take a search.
    match hull {
        Piece { core: Core::Cuboid(frame, half), .. } if frame.to_local(center).abs() <= half => {
            Gap { distance: -radius, normal: Vec3::z(), on_a: center, on_b: center }
        }
        _ => gap(&hull, &Piece { core: Core::Point(center), radius }, None),
    }
}

impl Approach<'_> {
    /// `left` is the longest time that matters.
    pub fn advance(&self, left: f64) -> Advance {
        let (frame, (center, radius)) = (&self.instant.frame, self.moving.sphere());
        let ball = gap_to_ball(self.still, frame.to_world(center), radius);
        if ball.distance > self.margin + self.slack + CLEAR_OF_BALL * radius {
            return Advance::Apart(self.time_apart(&ball, &Core::Point(frame.to_world(center)), left));
        }
        match self.still.convex_with(self.moving) {
            Some([still, moving]) => self.of_pieces(&still, &moving.placed(frame), left).0,
            None => self.through_trees(left),
        }
    }

    /// What two pieces allow, and their gap beyond the margin.
    #[inline]
    fn of_pieces(&self, still: &Piece, moving: &Piece, left: f64) -> (Advance, f64) {
        let found = gap(still, moving, None);
        let room = found.distance - self.margin;
        (
            if room <= self.slack {
                Advance::Touching(found)
            } else {
                Advance::Apart(self.time_apart(&found, &moving.core, left))
            },
            room,
        )
    }

    /// The pieces that the search passes over are too far off to be reached within the step, even at the top speed.
    fn through_trees(&self, left: f64) -> Advance {
        let (frame, speed, level) = (&self.instant.frame, self.bounds.speed, self.margin + self.slack);
        let facet = |part: &Geometry| 2.0 * part.sphere().1 / f64::from(part.piece_count()).sqrt();
        let (beyond, mut touch) = (SEARCH_REACH[1] * facet(self.still).min(facet(self.moving)), None);
        let limit = level + speed * left;
        let reach = nearest(self.still.tree(), self.moving.tree(), frame, limit, |i, j| {
            match self.of_pieces(&self.still.piece(i), &self.moving.piece(j).placed(frame), left) {
                (Advance::Apart(time), room) => level + (speed * time).min(SEARCH_REACH[0] * room + beyond),
                (Advance::Touching(found), _) => {
                    touch = Some(found);
                    0.0
                }
            }
        });
        let time = if reach < limit { (reach - level) / speed } else { f64::INFINITY };
        touch.map_or(Advance::Apart(time), Advance::Touching)
    }

    /// For how long a moving core stays on its own side of a gap.
    ///
    /// After a time `t`, its point `p` is at least `n·p + t n·u(p) - a t² / 2` along the gap's normal `n`, where `u` is the
    /// velocity now. The least of that over the core is concave in `t`. So it holds up to any time at which it is high enough,
    /// and it lies above its chords.
    #[inline]
    fn time_apart(&self, found: &Gap, core: &Core, left: f64) -> f64 {
        let (&Bounds { speed, acceleration, .. }, normal) = (self.bounds, found.normal);
        let room = found.distance - self.margin - 0.5 * self.slack;
        if room >= speed * left {
            return f64::INFINITY;
        }
        let (drift, tilt) = (normal.dot(&self.instant.velocity), normal.cross(&self.instant.spin));
        let (lowest, mut time) = (core.support(-normal), left);
        let (mut corner, mut sure) = (lowest, 0.0);
        for _ in 0..MOST_CORNERS {
            let (height, rate) = (room + normal.dot(&(corner - lowest)), drift + tilt.dot(&corner));
            let root = (rate * rate + 2.0 * acceleration * height).sqrt();
            time = time.min(if rate < 0.0 { 2.0 * height / (root - rate) } else { (root + rate) / acceleration });
            let last = std::mem::replace(&mut corner, core.support(-normal - tilt * time));
            if corner == last {
                return if time < left { time.max(room / speed) } else { f64::INFINITY };
            }
            let end =
                room + normal.dot(&(corner - lowest)) + time * (drift + tilt.dot(&corner) - 0.5 * acceleration * time);
            sure = time * room / (room - end.min(0.0));
        }
        sure.max(room / speed)
    }
}
