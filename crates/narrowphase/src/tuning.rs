//! The thresholds of this crate. A change to any of them can change results.

// Penetration depth

/// The search for the least overlap ends when it knows the depth to within this share of the pair's size, and an axis
/// replaces a nearby one only if it is better by as much. A smaller share costs more rounds on curved sides, and would
/// let rounding choose among axes that are equally good.
pub const EPA_PRECISION: f64 = 1e-10;

/// The most points that the search for the least overlap adds. Polyhedra need some tens. Only a round pair that overlaps
/// about equally in many directions, such as coaxial cylinders, uses them all. More would sharpen the choice among those
/// directions, at a cost that grows with the square of the number.
pub const EPA_ROUNDS: usize = 512;

// The BSP

/// The mesh is asked whether a point is inside only this far from a surface, in units of half its longest side. That is
/// far more than any fragment was moved or trimmed. With more, thicker cells would be left to the mesh's slower tree.
pub const BSP_CLEARANCE: f64 = 1e-10;
