//! The sizes and coefficients of a table.

use crate::Error;
use crate::error::within;
use std::ops::RangeInclusive;

/// In metres.
pub(crate) const RADII: RangeInclusive<f64> = 0.005..=0.2;
/// In kg.
pub(crate) const MASSES: RangeInclusive<f64> = 0.001..=100.0;

/// A standard table with its balls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// 2.54 by 1.27 m, with straight jaws.
    Pool9ft,
    /// 1.9812 by 0.9906 m, with straight jaws.
    Pool7ft,
    /// 3.569 by 1.778 m, with round jaws.
    Snooker,
    /// 2.84 by 1.42 m, with no pockets.
    Carom,
    /// Pool balls on endless cloth.
    Open,
    /// 2.2352 by 1.1176 m, with straight jaws.
    Pool8ft,
    /// A heated carom table, whose constants are fitted to the tracked shots of a match.
    CaromMatch,
}

/// The description of a table. Its numbers are checked when balls are racked or put on it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Table {
    pub(crate) preset: Preset,
    /// Between the cushions' noses. An open table has a pool table's, which only say where a rack goes.
    pub(crate) length: f64,
    pub(crate) width: f64,
    pub(crate) ball_radius: f64,
    pub(crate) ball_mass: f64,
    pub(crate) ball_restitution: f64,
    pub(crate) ball_friction: Option<f64>,
    pub(crate) sliding_friction: f64,
    pub(crate) rolling_friction: f64,
    pub(crate) spin_deceleration: f64,
    pub(crate) cloth_restitution: f64,
    pub(crate) cushion_height: f64,
    pub(crate) cushion_restitution: Option<f64>,
    pub(crate) cushion_fade: Option<f64>,
    pub(crate) cushion_friction: f64,
    pub(crate) jaw_restitution: f64,
    pub(crate) jaw_friction: f64,
    pub(crate) pocket_restitution: f64,
    /// Zero where there is no pocket.
    pub(crate) corner_pocket: f64,
    pub(crate) side_pocket: f64,
    pub(crate) corner_cut: Cut,
    pub(crate) side_cut: Cut,
}

/// How a pocket is cut. What is `None` follows from the preset and the mouth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cut {
    /// In degrees, between the nose and a flat jaw.
    pub jaw_angle: Option<f64>,
    /// In metres, from the mouth to the hole.
    pub shelf: Option<f64>,
    /// In metres.
    pub hole_radius: Option<f64>,
}

const USUAL_CUT: Cut = Cut { jaw_angle: None, shelf: None, hole_radius: None };

const POOL: Table = Table {
    preset: Preset::Pool9ft,
    length: 2.54,
    width: 1.27,
    ball_radius: 0.028575,
    ball_mass: 0.17,
    ball_restitution: 0.95,
    ball_friction: None,
    sliding_friction: 0.2,
    rolling_friction: 0.01,
    spin_deceleration: 10.9,
    cloth_restitution: 0.5,
    cushion_height: 0.036576,
    cushion_restitution: None,
    cushion_fade: None,
    cushion_friction: 0.14,
    jaw_restitution: 0.85,
    jaw_friction: 0.14,
    pocket_restitution: 0.4,
    corner_pocket: 0.118,
    side_pocket: 0.137,
    corner_cut: USUAL_CUT,
    side_cut: USUAL_CUT,
};

impl Table {
    /// A table with all of the preset's values. Changing one leaves the others as they are.
    pub fn new(preset: Preset) -> Self {
        let (pool, pocketless) =
            (Self { preset, ..POOL }, Self { preset, corner_pocket: 0.0, side_pocket: 0.0, ..POOL });
        match preset {
            Preset::Pool9ft => pool,
            Preset::Pool7ft => pool.length(1.9812).width(0.9906),
            Preset::Pool8ft => pool.length(2.2352).width(1.1176),
            Preset::Snooker => Self {
                length: 3.569,
                width: 1.778,
                ball_radius: 0.02625,
                ball_mass: 0.14,
                sliding_friction: 0.21,
                rolling_friction: 0.0127,
                cushion_height: 0.03675,
                corner_pocket: 0.086,
                side_pocket: 0.1,
                ..pool
            },
            Preset::Carom => {
                pocketless.length(2.84).width(1.42).ball_radius(0.03075).ball_mass(0.21).cushion_height(0.037)
            }
            Preset::CaromMatch => Self {
                preset,
                ball_restitution: 0.947,
                sliding_friction: 0.19,
                rolling_friction: 0.0046,
                spin_deceleration: 4.1,
                cushion_height: 0.0386,
                cushion_friction: 0.22,
                ..Self::new(Preset::Carom)
            },
            Preset::Open => pocketless,
        }
    }

    /// Between the noses of the head and foot cushions, in metres.
    pub fn length(self, length: f64) -> Self {
        Self { length, ..self }
    }

    /// Between the noses of the side cushions, in metres.
    pub fn width(self, width: f64) -> Self {
        Self { width, ..self }
    }

    /// In metres, for each ball that has none of its own.
    pub fn ball_radius(self, ball_radius: f64) -> Self {
        Self { ball_radius, ..self }
    }

    /// In kg, for each ball that has none of its own.
    pub fn ball_mass(self, ball_mass: f64) -> Self {
        Self { ball_mass, ..self }
    }

    /// Between two balls.
    pub fn ball_restitution(self, ball_restitution: f64) -> Self {
        Self { ball_restitution, ..self }
    }

    /// A constant friction between two balls. By default it falls with the speed of slip, as measured.
    pub fn ball_friction(self, ball_friction: f64) -> Self {
        Self { ball_friction: Some(ball_friction), ..self }
    }

    /// Between a ball and the cloth.
    pub fn sliding_friction(self, sliding_friction: f64) -> Self {
        Self { sliding_friction, ..self }
    }

    /// A rolling ball slows by this times gravity.
    pub fn rolling_friction(self, rolling_friction: f64) -> Self {
        Self { rolling_friction, ..self }
    }

    /// How fast spin about the vertical dies, in rad/s².
    pub fn spin_deceleration(self, spin_deceleration: f64) -> Self {
        Self { spin_deceleration, ..self }
    }

    /// Between a ball and the slate under the cloth.
    pub fn cloth_restitution(self, cloth_restitution: f64) -> Self {
        Self { cloth_restitution, ..self }
    }

    /// Of a cushion's nose above the cloth, in metres.
    pub fn cushion_height(self, cushion_height: f64) -> Self {
        Self { cushion_height, ..self }
    }

    /// A constant restitution between a ball and a cushion. By default it falls with speed, as measured.
    pub fn cushion_restitution(self, cushion_restitution: f64) -> Self {
        Self { cushion_restitution: Some(cushion_restitution), ..self }
    }

    /// In s/m: the restitution that a cushion loses for each m/s of approach, up to 5 m/s. The cushion's restitution is
    /// then that of the slowest ball.
    pub fn cushion_fade(self, cushion_fade: f64) -> Self {
        Self { cushion_fade: Some(cushion_fade), ..self }
    }

    /// Between a ball and a cushion.
    pub fn cushion_friction(self, cushion_friction: f64) -> Self {
        Self { cushion_friction, ..self }
    }

    /// Between a ball and a pocket's jaw, at any speed.
    pub fn jaw_restitution(self, jaw_restitution: f64) -> Self {
        Self { jaw_restitution, ..self }
    }

    /// Between a ball and a pocket's jaw.
    pub fn jaw_friction(self, jaw_friction: f64) -> Self {
        Self { jaw_friction, ..self }
    }

    /// Between a ball and the back of a pocket.
    pub fn pocket_restitution(self, pocket_restitution: f64) -> Self {
        Self { pocket_restitution, ..self }
    }

    /// The mouth of a corner pocket, in metres: between the points of straight jaws, or where round ones are nearest.
    pub fn corner_pocket(self, corner_pocket: f64) -> Self {
        Self { corner_pocket, ..self }
    }

    /// The mouth of a side pocket, measured likewise.
    pub fn side_pocket(self, side_pocket: f64) -> Self {
        Self { side_pocket, ..self }
    }

    /// In degrees, between the nose and a corner pocket's jaw. It makes round jaws flat.
    pub fn corner_jaw_angle(self, degrees: f64) -> Self {
        Self { corner_cut: Cut { jaw_angle: Some(degrees), ..self.corner_cut }, ..self }
    }

    /// The same for a side pocket.
    pub fn side_jaw_angle(self, degrees: f64) -> Self {
        Self { side_cut: Cut { jaw_angle: Some(degrees), ..self.side_cut }, ..self }
    }

    /// In metres, from the mouth of a corner pocket to its hole.
    pub fn corner_shelf(self, depth: f64) -> Self {
        Self { corner_cut: Cut { shelf: Some(depth), ..self.corner_cut }, ..self }
    }

    /// The same for a side pocket.
    pub fn side_shelf(self, depth: f64) -> Self {
        Self { side_cut: Cut { shelf: Some(depth), ..self.side_cut }, ..self }
    }

    /// In metres: the radius of a corner pocket's hole in the slate.
    pub fn corner_hole(self, radius: f64) -> Self {
        Self { corner_cut: Cut { hole_radius: Some(radius), ..self.corner_cut }, ..self }
    }

    /// The same for a side pocket.
    pub fn side_hole(self, radius: f64) -> Self {
        Self { side_cut: Cut { hole_radius: Some(radius), ..self.side_cut }, ..self }
    }

    /// The preset that it was made from.
    pub fn preset(&self) -> Preset {
        self.preset
    }

    /// The length and the width between the cushions' noses, in metres. An open table has none.
    pub fn size(&self) -> Option<[f64; 2]> {
        (self.preset != Preset::Open).then_some([self.length, self.width])
    }

    pub(crate) fn has_pockets(&self) -> bool {
        !matches!(self.preset, Preset::Carom | Preset::CaromMatch | Preset::Open)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        within("length", self.length, 0.8..=100.0)?;
        within("width", self.width, 0.5..=100.0)?;
        within("ball_radius", self.ball_radius, RADII)?;
        within("ball_mass", self.ball_mass, MASSES)?;
        within("ball_restitution", self.ball_restitution, 0.0..=1.0)?;
        within("ball_friction", self.ball_friction.unwrap_or(0.0), 0.0..=10.0)?;
        within("sliding_friction", self.sliding_friction, 0.0..=10.0)?;
        within("rolling_friction", self.rolling_friction, 0.0..=10.0)?;
        within("spin_deceleration", self.spin_deceleration, 0.0..=1e6)?;
        within("cloth_restitution", self.cloth_restitution, 0.0..=1.0)?;
        within("cushion_height", self.cushion_height, 0.005..=0.4)?;
        within("cushion_restitution", self.cushion_restitution.unwrap_or(0.0), 0.0..=1.0)?;
        within("cushion_friction", self.cushion_friction, 0.0..=10.0)?;
        within("cushion_fade", self.cushion_fade.unwrap_or(0.0), 0.0..=0.2)?;
        within("jaw_restitution", self.jaw_restitution, 0.0..=1.0)?;
        within("jaw_friction", self.jaw_friction, 0.0..=10.0)?;
        within("pocket_restitution", self.pocket_restitution, 0.0..=1.0)?;
        self.check_pockets()
    }

    /// The ranges keep a hole as wide as its mouth, and its edge short of where a ball is off the table.
    fn check_pockets(&self) -> Result<(), Error> {
        let (corner, side) = (self.corner_cut, self.side_cut);
        let given = |mouth: f64| (self.has_pockets() || mouth != 0.0).then_some(mouth);
        let measures = [
            ("corner_pocket", given(self.corner_pocket), 0.03..=0.2),
            ("side_pocket", given(self.side_pocket), 0.03..=0.2),
            ("corner_jaw_angle", corner.jaw_angle, 120.0..=150.0),
            ("side_jaw_angle", side.jaw_angle, 91.0..=120.0),
            ("corner_shelf", corner.shelf, 0.0..=0.75 * self.corner_pocket),
            ("side_shelf", side.shelf, 0.0..=0.03),
            ("corner_hole", corner.hole_radius, 0.5 * self.corner_pocket..=0.15),
            ("side_hole", side.hole_radius, 0.5 * self.side_pocket..=0.15),
        ];
        measures.into_iter().try_for_each(|(name, value, range)| match value {
            Some(value) if self.has_pockets() => within(name, value, range),
            Some(_) => Err(Error::Invalid(format!("this table has no pockets, so it can't be given a {name}"))),
            None => Ok(()),
        })
    }
}
