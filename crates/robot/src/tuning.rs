//! The thresholds, each with its unit and its reason.

/// The greatest position of a joint on a path, in radians or metres. Its rounding stays far below [`TOUCH`].
pub const LARGEST_POSITION: f64 = 1e4;

/// A position that is given may be this far, in radians or metres, past a limit or from where its leader puts it. A rounded
/// one is, and so is the reading of a joint that rests at its limit.
pub const POSITION_SLACK: f64 = 1e-3;

/// Two parts touch once they are within this share of the larger one's radius.
pub const TOUCH: f64 = 1e-9;

/// What rounding may take from a gap, for each metre that its parts are from the origin.
pub const ROUNDING: f64 = 1e-13;

/// While the ball round a part is clear by this share of its radius, the ball stands in for it. It is cheap to measure, but
/// it allows ever shorter steps as it closes.
pub const CLEAR_OF_BALL: f64 = 0.25;

/// A search of two trees looks as far as this share of the least gap that it has found, plus this many facets. Looking as far
/// as the gap itself would measure most of two smooth meshes that face each other.
pub const SEARCH_REACH: [f64; 2] = [0.4, 0.2];

/// How often a step is shortened for another corner of a piece, before a chord settles it.
pub const MOST_CORNERS: usize = 4;

/// Inverse kinematics ends within this share of the robot's length, and this many radians.
pub const REACHED: f64 = 1e-9;

/// How many starts it tries, and how many steps it takes from each.
pub const STARTS: u32 = 100;
pub const MOST_STEPS: u32 = 100;

/// It gives a start up when its damping passes this. The Jacobian is scaled so that its entries are about 1.
pub const MOST_DAMPING: f64 = 1e4;
