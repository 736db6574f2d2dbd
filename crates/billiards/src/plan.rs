//! The balls as circles, seen from above.

use carom_world::Vec3;

/// A point of the cloth, in metres.
pub(crate) type Point = [f64; 2];

/// In metres: a ball that is passed by less than this is only grazed. It is the most that two balls overlap.
const GRAZE: f64 = 1e-5;

pub(crate) fn vector([x, y]: Point) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

pub(crate) fn point(vector: Vec3) -> Point {
    [vector.x, vector.y]
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    (vector(a) - vector(b)).norm()
}

/// In radians from +x towards +y.
pub(crate) fn bearing(vector: Vec3) -> f64 {
    libm::atan2(vector.y, vector.x)
}

pub(crate) fn unit(bearing: f64) -> Vec3 {
    let (sin, cos) = libm::sincos(bearing);
    Vec3::new(cos, sin, 0.0)
}

/// In radians, from -π to π: the turn to the left that takes the direction of `from` to that of `to`.
pub(crate) fn turn(from: Vec3, to: Vec3) -> f64 {
    libm::atan2(from.cross(&to).z, from.dot(&to))
}

/// How far apart the centres of two balls on the cloth are when they touch, as seen from above.
pub(crate) fn reach(a: f64, b: f64) -> f64 {
    2.0 * (a * b).sqrt()
}

/// The location and the radius of each of a roster's balls that is in play.
#[derive(Clone, Debug)]
pub(crate) struct Layout(pub Vec<Option<(Point, f64)>>);

impl Layout {
    pub fn balls(&self) -> impl Iterator<Item = (usize, Point, f64)> + Clone {
        self.0.iter().enumerate().filter_map(|(place, ball)| ball.map(|(location, radius)| (place, location, radius)))
    }

    /// Each ball that one of this radius would run into on a straight path, with how far it would have gone.
    pub fn in_the_way(&self, [from, to]: [Point; 2], radius: f64) -> impl Iterator<Item = (usize, f64)> {
        let (length, along) = (distance(from, to), (vector(to) - vector(from)).try_normalize(0.0).unwrap_or_default());
        self.balls().filter_map(move |(place, location, other)| {
            let offset = vector(location) - vector(from);
            let ahead = offset.dot(&along);
            let inside = (reach(radius, other) - GRAZE).powi(2) - (offset.norm_squared() - ahead * ahead);
            (ahead > 0.0 && inside > 0.0).then(|| (place, ahead - inside.sqrt())).filter(|&(_, gone)| gone < length)
        })
    }
}
