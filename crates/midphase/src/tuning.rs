//! The thresholds of this crate. None can make a query lose a pair. They change its speed, and the order in which it
//! offers pairs, which decides among equal answers and so can change the bits of a simulation. A unit is half the
//! longest side of a tree.

// Building a tree

/// A subtree of at least this many items is planned on several threads. For fewer, a task costs more than it saves. The
/// tree is the same either way.
pub const PARALLEL_ITEMS: usize = 4096;

/// One task fits the volumes of at least this many nodes. Fewer would share the work more evenly, and pay for more
/// tasks. The tree is the same either way.
pub const PARALLEL_NODES: usize = 256;

/// This many levels from the root are split by the surface area heuristic, and deeper ones at the median. The heuristic
/// gives tighter volumes, but only the median bounds the depth however the items lie.
pub const SAH_LEVELS: u32 = 16;

/// The surface area heuristic sorts items into this many bins, and tries a cut between each two. More would place the
/// cut a little better, and slow the build.
pub const SAH_BINS: usize = 12;

/// A cut is chosen from at most about this many of the items, which places it nearly as well as all would. More would
/// slow the build.
pub const SAH_SAMPLES: usize = 64;

/// This share of a box's diagonal squared is added to its area, so that boxes which are only lines can be compared. A
/// larger share would favour cubes over flat boxes that prune better.
pub const SAH_LINE_WEIGHT: f32 = 1e-3;

/// Items whose middles are within this many units of each other are split at the median, since the width of a bin would
/// underflow. It only has to be above the least f32 and below any real spread.
pub const LEAST_SPREAD: f32 = 1e-30;

// Fitting an oriented box

/// The principal axes are taken from at most about this many points. More would give slightly tighter boxes, and slow
/// the build. The box holds every point whatever its axes.
pub const AXIS_SAMPLES: usize = 96;

/// The principal axes are found in this many Jacobi rotations, which is three sweeps of the three planes. More would
/// slow the build, and hardly tighten a box.
pub const JACOBI_ROTATIONS: usize = 9;

/// A Jacobi rotation is skipped if the covariance that it would remove is under this share of the total variance, which
/// is as fine as axes in f32 can be. A larger share would skip more, and loosen the boxes of long thin groups.
pub const NEGLIGIBLE_COVARIANCE: f64 = 1e-7;

/// A face whose longest edge is under this many units gets the tree's own x axis. That is far below what f32 resolves,
/// so no box is looser for it, and far above where the rounding of f64 would decide the edge's direction.
pub const SHORTEST_EDGE: f64 = 1e-9;

/// A face that is narrower than this many units gets any normal that is square to its longest edge. Its box is then
/// looser by no more than f32 resolves. With less, rounding could leave the axes out of square.
pub const THINNEST_FACE: f64 = 1e-7;

// Descending two trees

/// A margin of this many units or more is taken as infinite. A gap squared can overflow f32, and would then seem beyond
/// any finite margin. A lower limit would only give up pruning sooner.
pub const ENDLESS_MARGIN: f64 = 1e12;

/// The relative motion is linearised again, for a pair's own window of time, once its error is this share of the opened
/// volume's size. A smaller share would prune more sharply, and pay for more linearisations.
pub const RELINEARISE_AT: f64 = 0.03;

/// If the error of a fresh linearisation is still this share of the opened volume's size, the window is halved. A
/// smaller share would offer fewer pairs, and descend the trees in more windows.
pub const HALVE_AT: f64 = 0.3;

/// One query halves at most this many windows, which bounds the work for bodies that turn very far. After that windows
/// stay whole, and more pairs are offered.
pub const MOST_HALVINGS: u32 = 1 << 22;

/// One window is halved at most this many times over, which bounds the depth of the recursion. A lower limit would
/// offer more pairs on a very long query.
pub const DEEPEST_HALVING: u32 = 64;

/// A body that turns by more than this many radians each way within a window is bounded by its whole orbit, and not by
/// a straight line with an error. Half the angle squared is then more than the diameter, so the orbit is the tighter.
pub const ORBIT_ANGLE: f64 = 2.0;
