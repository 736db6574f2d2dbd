//! The thresholds of this crate. A change to any of them can change results.

// Hulls and prisms

/// Triangles of a hull that lie in one plane to within this share of its diagonal are one face. Single precision rounds
/// a coordinate by 6e-8 of itself, so this allows for a part that was saved some tens of its own size from the origin.
/// A larger share would mend coarser files, but would put false flats on finely curved hulls. It affects only contact
/// manifolds: mass, rays and distances use the triangles themselves.
pub const FACE_FLATNESS: f64 = 1e-5;

/// The tolerance of a face is also at most this share of the hull's thickness, taken as twice its volume over its area.
/// That is a twentieth of the default skin. A larger share would let the manifolds of a thin plate be wrong by much of
/// its skin, and a smaller one would leave its rounded faces in pieces.
pub const FACE_FLATNESS_OF_THICKNESS: f64 = 1e-3;

/// Points whose hull has less volume than this share of its diagonal cubed are refused as flat. A smaller share would
/// accept thinner plates and needles, but also flat points that only the rounding of f64 has given a volume.
pub const LEAST_HULL_VOLUME: f64 = 1e-13;

/// A corner of a prism that is within this share of its diagonal of being straight is left out, and so is a piece with
/// less volume than this share of its diagonal cubed. The thinnest piece sets the skin, so a smaller share would let
/// a sliver of rounding shrink the skin to nothing. A larger one would lose real detail.
pub const PRISM_FLATNESS: f64 = 1e-9;

/// A hull's thickness is measured across at most this many of its faces, as each costs a pass over its vertices. A hull
/// with more is round, and its faces are alike. Fewer would be quicker, and likelier to miss the thinnest direction.
pub const THICKNESS_SAMPLES: usize = 1000;

// Closed meshes

/// A closed surface with less volume than this share of its diagonal cubed is a sheet with two sides, whose volume is
/// only rounding. A larger share would deny an inside to real foils, and a smaller one would weigh the rounding.
pub const LEAST_SHELL_VOLUME: f64 = 1e-12;

/// Vertices on the rim of an open mesh that are within this share of its diagonal are welded, if that closes it. It is
/// the rounding of single precision, which most mesh formats have. A larger share would close slits that are meant.
pub const WELD_DISTANCE: f64 = f32::EPSILON as f64;

/// Each vertex of a rim is compared with at most this many earlier ones. That bounds the work where very many have the
/// same sorting key, at the risk of leaving such a seam open.
pub const WELD_CANDIDATES: usize = 64;

/// Two lists of triangles that make at most this many pairs are tested pair by pair, and longer ones are halved first.
/// It changes only the speed: halving costs a pass over both lists, and saves the pairs that it parts.
pub const FEW_TRIANGLE_PAIRS: usize = 64;
