//! The places on a table that players go by.

use crate::plan::distance;
use crate::{Error, Preset, Table};

/// Snooker's markings over the table's length: the baulk line from the head, the radius of the D, and the black's spot
/// from the foot.
const SNOOKER_MARKS: [f64; 3] = [0.737 / 3.569, 0.292 / 3.569, 0.324 / 3.569];

/// One of a table's pockets. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pocket {
    /// Such as "foot-left-pocket".
    pub name: &'static str,
    /// The point of the cloth to send a ball at.
    pub target: [f64; 2],
    /// The width between its jaws.
    pub mouth: f64,
    /// Of the round hole in the slate.
    pub center: [f64; 2],
    /// Of that hole.
    pub radius: f64,
}

impl Pocket {
    /// The point to send a ball at from this location: the target, or the middle of the hole for a ball that is already
    /// in the jaws, where the target may be beside it or behind it.
    pub fn target_from(&self, location: [f64; 2]) -> [f64; 2] {
        let is_in_jaws = distance(location, self.center) < distance(self.target, self.center) + 0.25 * self.mouth;
        if is_in_jaws { self.center } else { self.target }
    }
}

impl Table {
    /// The spots on the cloth: a snooker table's by their colours, and any other's as "head", "center" and "foot".
    pub fn spots(&self) -> Vec<(&'static str, [f64; 2])> {
        match self.preset {
            Preset::Snooker => self.colour_spots().into(),
            _ => vec![("head", self.head_spot()), ("center", [0.0; 2]), ("foot", self.foot_spot())],
        }
    }

    /// The points of the noses that cut the length in eight and the width in four, anticlockwise from the corner at the
    /// head on the right. The corners and the side pockets are among the 24. An open table has none.
    pub fn diamonds(&self) -> Vec<[f64; 2]> {
        let Some([length, width]) = self.size() else { return Vec::new() };
        let along = (-4..4).map(|step| [f64::from(step) * length / 8.0, -0.5 * width]);
        let half = along.chain((-2..2).map(|step| [0.5 * length, f64::from(step) * width / 4.0]));
        half.clone().chain(half.map(|point| point.map(|each| 0.0 - each))).collect()
    }

    pub(crate) fn pocket(&self, name: &str) -> Result<Pocket, Error> {
        self.pockets().find(|pocket| pocket.name == name).ok_or_else(|| {
            let names: Vec<_> = self.pockets().map(|pocket| pocket.name).collect();
            let hint = if names.is_empty() {
                "this table has none".into()
            } else {
                format!("choose from {}", names.join(", "))
            };
            Error::Invalid(format!("there is no pocket named \"{name}\"; {hint}"))
        })
    }

    /// The head string runs across the table through it.
    pub(crate) fn head_spot(&self) -> [f64; 2] {
        [-0.25 * self.length, 0.0]
    }

    pub(crate) fn foot_spot(&self) -> [f64; 2] {
        [0.25 * self.length, 0.0]
    }

    /// In order of value. The D is the half circle round the brown's spot from the yellow's to the green's.
    pub(crate) fn colour_spots(&self) -> [(&'static str, [f64; 2]); 6] {
        let [baulk, d, black] = SNOOKER_MARKS.map(|share| share * self.length);
        let (baulk, black) = (baulk - 0.5 * self.length, 0.5 * self.length - black);
        [
            ("yellow", [baulk, -d]),
            ("green", [baulk, d]),
            ("brown", [baulk, 0.0]),
            ("blue", [0.0, 0.0]),
            ("pink", self.foot_spot()),
            ("black", [black, 0.0]),
        ]
    }
}
