//! The stick as a shape, and what is in its way.

use crate::{Error, Position, Shot};
use carom_world::{BodyId, Pose, Quat, Shape, Vec3};
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// In metres: the stick's length, and its radius at the tip and at the butt.
const LENGTH: f64 = 1.47;
const RADII: [f64; 2] = [0.0065, 0.015];
const SIDES: u32 = 16;
/// In degrees: how finely the least elevation is found.
const FINENESS: f64 = 0.01;

/// From its tip at the origin along z. Drawing it back for the stroke takes it through no wider a space.
static STICK: LazyLock<Result<Shape, carom_world::Error>> = LazyLock::new(|| {
    let ring = |(radius, z): (f64, f64)| {
        let sides = (0..SIDES).map(|side| libm::sincos(TAU * f64::from(side) / f64::from(SIDES)));
        sides.map(move |(sin, cos)| Vec3::new(radius * cos, radius * sin, z))
    };
    Shape::hull(&RADII.into_iter().zip([0.0, LENGTH]).flat_map(ring).collect::<Vec<_>>())
});

/// Whether there is room for the stick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CueClearance {
    /// The ball, cushion or other body that the stick would go furthest through. `None` if the shot can be played.
    pub obstacle: Option<String>,
    /// In degrees: the least elevation at which the stick is clear, with the same direction and tip. `None` if none is.
    pub least_elevation: Option<f64>,
}

impl Position {
    /// Whether a real cue could play a shot. It is 1.47 m long, and tapers from 30 mm across to 13 mm at the tip.
    ///
    /// A shot that has no room is played all the same.
    pub fn cue_clearance(&self, shot: &Shot) -> Result<CueClearance, Error> {
        shot.check()?;
        let heading = self.heading(shot)?;
        let at = |elevation: f64| self.in_way_of_stick(&shot.clone().elevation(elevation), heading);
        let obstacle = at(shot.elevation)?.map(|body| self.world().body(body).map(|it| it.name().into_owned()));
        let mut least_elevation = None;
        for degrees in (0..=90).map(f64::from) {
            if at(degrees)?.is_none() {
                let (mut blocked, mut clear) = ((degrees - 1.0).max(0.0), degrees);
                while clear - blocked > FINENESS {
                    let middle = 0.5 * (blocked + clear);
                    *if at(middle)?.is_some() { &mut blocked } else { &mut clear } = middle;
                }
                least_elevation = Some(clear);
                break;
            }
        }
        Ok(CueClearance { obstacle: obstacle.transpose()?, least_elevation })
    }

    fn in_way_of_stick(&self, shot: &Shot, heading: Vec3) -> Result<Option<BodyId>, Error> {
        let ((ball, foot), [along, right, up]) = (self.in_play(&shot.ball)?, shot.axes(heading));
        let depth = (1.0 - shot.side * shot.side - shot.top * shot.top).sqrt();
        let tip = foot + (Vec3::z() + right * shot.side + up * shot.top - along * depth) * ball.radius;
        let pose = Pose::new(tip, Quat::from_basis_unchecked(&[right, up, -along]));
        let nearest =
            self.world().query().without(ball.id).nearest(STICK.as_ref().map_err(Clone::clone)?, pose, 0.0)?;
        Ok(nearest.map(|nearest| nearest.place.body))
    }
}
