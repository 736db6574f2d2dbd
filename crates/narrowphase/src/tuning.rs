//! The thresholds of this crate. A change to almost any of them changes the bits of results. A piece's size is the
//! radius of the sphere round its core, and a pair's size is the sum of the two. The slop is the height of a step that
//! counts as level, which the caller sets from the skin.

// The distance between convex pieces

/// The most rounds of one search for closest points. Polyhedra finish in a handful, and a curved side halves its error
/// in each. With fewer, the axis of a cylinder would be rougher, and its gap understated.
pub const GJK_ROUNDS: usize = 48;

/// A search between polyhedra ends when it knows the distance to within this share of the pair's size. It is a few tens
/// of roundings: with less, rounding would keep the search going, and with more, a resting normal would waver.
pub const GJK_PRECISION: f64 = 1e-14;

/// The same for a pair with a cylinder, on which the search only converges and never ends by itself. Each tenth of the
/// error costs about three more rounds.
pub const GJK_PRECISION_CURVED: f64 = 1e-12;

/// A gap to a curved side that is only wanted as a bound is found to this share of its excess. More takes fewer rounds, and
/// leaves a rougher axis to advance along.
pub const ROUGH_GAP: f64 = 0.01;

/// An overlap has a closed form only if its axis has this cosine with the last one. Further off, the search decides.
pub const SAME_CONTACT: f64 = 0.9;

/// Cores whose gap is more than this share of the pair's size get their axis from their closest points. Closer ones are
/// first moved apart, which costs a second search. With less, rounding would show in the normals of resting bodies.
pub const CLEARLY_APART: f64 = 1e-7;

/// The same for two pieces of meshes. A small part rests far closer than that to a triangle of a large floor.
pub const FLATS_APART: f64 = 1e-12;

/// Cores that touch or overlap are moved apart until their gap is this share of the smaller one's size. More would give
/// a cleaner axis, but could bring other features closest than those that touch.
pub const SEPARATION: f64 = 1e-3;

/// They are moved apart by at least this many times the gap at which they are clearly apart, since a point has no size.
/// It trades the same things.
pub const LEAST_SEPARATION: f64 = 100.0;

/// An overlap of more than this share of the smaller core's size is deep. That is beyond the default skin, so no
/// resting contact has it, and the last axis is no longer trusted. A smaller share would search all directions more
/// often, which is slow and can turn the normal of a resting contact.
pub const DEEP_OVERLAP: f64 = 0.02;

/// In a shallow overlap, the faces of a hull are tried as axes only if it has at most this many. Each costs a pass over
/// both pieces' vertices, and a hull with more has no sharp corner to catch on.
pub const FEW_FACES: usize = 12;

/// With no axis to trust, the cores are moved apart by these shares of the line between their middles, until one parts
/// them. The smallest that does gives the truest axis, and each that is tried costs a search.
pub const TRIAL_SHIFTS: [f64; 3] = [1e-3, 0.02, 0.3];

/// The axis of an overlap is improved at most this many times. Polyhedra need one or two. More would sharpen the axis
/// on a curved side, at the cost of a search each.
pub const MOST_REFINEMENTS: usize = 8;

/// The axis of an overlap is final once it is a face's normal and has turned by less than this, as one less the cosine:
/// 0.8 degrees. A smaller turn would cost resting bodies another search, which would find the same face.
pub const SETTLED_ON_FACE: f64 = 1e-4;

/// The same where the axis is not the normal of a face, so that each search still improves it: 1.4e-6 radians. A larger
/// turn would save searches, and leave the normal rougher.
pub const SETTLED_ON_CURVE: f64 = 1e-12;

/// A point's normal is taken straight from its closest point if they are this share of their coordinates apart. The
/// rounding of the normal is then under 1e-7 radians. A larger share would send more balls to the slower general
/// search.
pub const POINT_CLEARANCE: f64 = 1e-9;

/// A point is over a triangle's face if the square of the angle between its offset and the face's normal is under this.
/// It then gets that normal, which is free of rounding. A larger angle would give it to points beyond an edge too.
pub const OVER_FACE: f64 = 1e-18;

/// A direction within this many radians of a cylinder's axis picks a fixed point of the rim, as what is left across the
/// axis is rounding. A larger angle would understate the height of a slightly tilted cylinder.
pub const ALONG_AXIS: f64 = 1e-14;

// Penetration depth

/// The search for the least overlap ends when it knows the depth to within this share of the pair's size, and an axis
/// replaces a nearby one only if it is better by as much. A smaller share would cost more rounds on curved sides, and
/// would let rounding choose among axes that are equally good.
pub const EPA_PRECISION: f64 = 1e-10;

/// The most points that the search for the least overlap adds. Polyhedra need some tens. Only a round pair that
/// overlaps about equally in many directions, such as coaxial cylinders, uses them all. More would sharpen the choice
/// among those directions, at a cost that grows with the square of the number.
pub const EPA_ROUNDS: usize = 512;

// The points of a contact manifold

/// A face whose normal has a cosine under this with the contact normal counts only by its highest edge. Heights over a
/// face are divided by that cosine, so a smaller one would magnify their errors, and a larger one would drop points
/// that may touch.
pub const EDGE_ON: f64 = 0.1;

/// A cylinder shows its end, and not a line of its side, once its axis has this cosine with the contact normal. It is
/// about 45 degrees, where it rests on neither. Either way the deepest point is kept.
pub const CYLINDER_ON_END: f64 = 0.7;

/// A face or an edge is square to a normal within this angle, in radians. It covers the error of a normal that was found
/// by iteration. Taking one for square that isn't misplaces a gap by half the square of this, in radii.
pub const SQUARE: f64 = 1e-3;

/// A point is on the line of a cylinder's side that faces the other shape if it is within this many radii of that. The
/// next corner of the rim is 0.77 radii away.
pub const ON_SUPPORT_LINE: f64 = 0.01;

/// Two edges may touch at more than one point if the square of the sine between them is under this: 6 degrees. A
/// smaller angle would let a capsule rock on an edge that it lies along, and a larger one would add points that are far
/// from touching.
pub const PARALLEL_EDGES: f64 = 1e-2;

/// The end of such an edge is a contact point if it is aside from the other edge by no more than the margin and this
/// share of its height. A larger share would keep more points, whose true normal is further from the shared one.
pub const EDGE_OFFSET: f64 = 0.05;

/// A corner is kept if it is outside a side of a face by less than this share of that side's length. With less,
/// rounding would cut the corners off boxes that are stacked flush. With more, a point would be supported beyond the
/// edge.
pub const CLIP_SLACK: f64 = 1e-10;

/// A point within this share of the slop of the deepest may take its place, if that widens the manifold. A larger share
/// would give wider support, and could lose the point that touches first.
pub const LEVEL_WITH_DEEPEST: f64 = 0.1;

// Gathering the manifolds of a pair

/// One pair of shapes gets at most this many manifolds, and the closest are kept. More would hold a close fit at more
/// places, and cost the solver more. Continuous collision still guards the rest.
pub const MOST_MANIFOLDS: usize = 48;

/// Points are looked for over this many times the expected drift, since the solve will change it a little.
pub const DRIFT_AHEAD: f64 = 1.2;

/// With more manifolds than this, two pieces get their closest points before they are tried on each. It changes the speed,
/// and which of several equal points are kept.
pub const FEW_LEADERS: usize = 6;

/// Distant pieces join a manifold only if a face of theirs has this cosine with its normal: 6 degrees. A wider angle
/// would mean fewer manifolds, and give parts of a curved surface a normal that isn't theirs.
pub const FACING: f64 = 0.995;

/// A piece within this many of its own radii of a manifold's closest point may join it whichever way it faces, since it
/// is a neighbour. It trades the same things.
pub const NEARBY_RADII: f64 = 2.0;

/// Between meshes that is so only where a normal may be out by the angle of this cosine, since they travel little.
pub const ANY_NEIGHBOUR: f64 = 0.9;

/// Pieces that join a manifold add points only within this many slops of its closest point's gap. More would foresee
/// more of a tilt, and clip more pieces.
pub const LEVEL_SLOPS: f64 = 2.0;

/// A face continues the ground if their normals have more than this cosine: a quarter of a degree. A wider angle would
/// smooth over the seams of a rougher floor, and over the foot of a real ramp.
pub const FLUSH_FACE: f64 = 1.0 - 1e-5;

/// Two normals with at least this cosine differ only by rounding, so a contact that has the ground's needs no
/// correction. A wider angle would leave small bumps at seams.
pub const SAME_NORMAL: f64 = 1.0 - 1e-12;

/// At an edge of the ground, a contact's normal lies between the ground's and level, or a little beyond once the pieces
/// overlap. Down to this cosine it is tested for that. A lower one would spend tests on ceilings, and a higher one
/// would catch on seams.
pub const EDGE_LEAN: f64 = -0.5;

/// In a hollow, the next face is met by its own normal if that has this cosine with the present one: 32 degrees. A
/// wider angle would smooth sharper creases, but a face's plane is then a poor guide to the gap.
pub const SHALLOW_CREASE: f64 = 0.85;

/// Pieces whose axis was the closest last time are ranked as if closer by this share of the slop. That keeps rounding
/// from changing the normal at every step. A larger share could put them before pieces that really are closer.
pub const TIE_BREAK: f64 = 1e-6;

/// Ghost collisions are looked for where two meshes may travel this many rest gaps. Under that, the gap rounds them off.
pub const GHOST_TRAVEL: f64 = 4.0;

/// Pieces of meshes that aren't expected to touch are left to a closer manifold nearby, if their normals have this cosine:
/// 20 degrees. That one lets them close by 6% too much at most. A wider angle leaves the solver less, and the guard more.
pub const STANDS_IN: f64 = 0.94;

/// Two pieces are advanced towards their coming contact at most this many times. Each costs a search for closest points.
pub const ENCOUNTER_ROUNDS: usize = 8;

/// They are advanced towards this share of their rest gap. Less gets past an edge in fewer rounds, with a noisier normal.
pub const ENCOUNTER_DEPTH: f64 = 0.25;

/// A closest point is at a corner or on a side of its piece within this share of the piece's size, which covers rounding.
pub const AT_CORNER: f64 = 1e-9;

/// A facet is narrow if the one that it slides on is this many times as wide. With less, rounding would choose.
pub const NARROW_FACET: f64 = 2.0;

// The cache of near pieces

/// Near pieces are listed out to the margin and this share of it more. A longer list lasts for more steps before the
/// trees are searched again, and costs more in each.
pub const SPARE_MARGIN: f64 = 0.2;

/// They are listed this many slops further still, so that the list of a resting pair outlasts its jitter. It trades the
/// same things.
pub const SPARE_SLOPS: f64 = 12.0;

/// A pair lists only what its drift brings near once that is this many times the near gap. The search costs twice as much
/// for each volume.
pub const WORTH_SWEEPING: f64 = 2.0;

/// It then lists this share of that drift further. With less, the guard would more often
/// find that the solver had strayed from the drift, and search the trees again.
pub const SPARE_DRIFT: f64 = 0.05;

/// One measurement of a pair keeps up to this many of each shape's pieces, moved into place. More would move fewer of
/// them twice, and take longer to clear. It changes only the speed.
pub const PLACED_PIECES: usize = 256;

/// Two triangles are joined into a quadrilateral if they are flat to within this share of the mesh's diagonal, which
/// allows for a file's rounding. A larger share would join more, but a pair whose slop is under the warp can use none
/// of them.
pub const QUAD_FLATNESS: f64 = 1e-6;

/// A mesh gets a second tree, of quadrilaterals, only if that leaves at most this share of its pieces. A larger share
/// would spend the time and the memory on meshes that gain little.
pub const QUADS_WORTH_A_TREE: f64 = 0.75;

/// A concave shape with up to this many corners offers them all to a plane, and one with more offers only those of its
/// hull. The hull is built once, and saves a test of each inner corner at every step.
pub const FEW_CORNERS: usize = 64;

// The time of impact of rigid shapes

/// The most rounds of conservative advancement in one call. A pair that needs more is looked at again from where the
/// search stopped. More would mean fewer such calls, and more work on a touch that something earlier may cancel.
pub const ADVANCE_ROUNDS: usize = 48;

/// A pair that starts touching, and would sink in within this many seconds, is said to touch at once. A shorter time
/// would have the search crawl over the rounding of a resting pair, and a longer one would report touches early.
pub const AT_ONCE: f64 = 1e-5;

/// A gap is trusted to this share of the pair's size, which is ten times the precision of its search. A smaller share
/// would stop closer to the true touch, and could take noise for motion.
pub const GAP_NOISE: f64 = 1e-13;

/// This share of the pair's size is added if it has a cylinder, whose axis is less exact. It trades the same things.
pub const GAP_NOISE_CURVED: f64 = 1e-10;

/// A cylinder is treated as a wheel, whose turn about its axle moves no surface, if that turn has more than this share
/// of its spin squared. That allows long steps for a wheel, but shorter ones for a cylinder that tumbles.
pub const WHEEL_SPIN: f64 = 0.9;

/// An axis that turns with the closest features is tried within this share of the turning pieces' reach. Further off, those
/// features don't stay closest for long, and finding them would be wasted.
pub const TURNING_AXIS_WITHIN: f64 = 0.1;

/// The length of one safe step is cut at most this many times, and after that the pair counts as touching. Most of the
/// cuts halve it, so with fewer a long step could end in a false touch.
pub const STEP_TRIALS: usize = 64;

/// The first this many cuts go just to the root of the lowest point's parabola, which is enough for a polyhedron. Later
/// ones also halve the step, or a curved side would never settle. More would give longer steps for more trials.
pub const STEP_TRIALS_UNHALVED: usize = 4;

/// The search of two pieces starts after this share of the time until their volumes meet. Starting a little early tells
/// a pair that arrives from one that starts touching. A smaller share would search more time in which they are known to
/// be apart.
pub const EARLY_START: f64 = 0.999;

// Queries on two meshes

/// Two meshes touch at this share of the larger one's diagonal. It is far above rounding, which leaves a clean normal.
/// A smaller gap would stop closer to the true touch, with a noisier normal.
pub const MESH_TOUCH_GAP: f64 = 1e-9;

/// The same for the leaves of two sphere trees, whose normal needs no room. It is the smaller, so that the spheres are
/// not said to touch when they only pass close.
pub const LEAF_TOUCH_GAP: f64 = 1e-11;

/// Meshes that are within this share of a diagonal are touching. It covers six decimals of a part that is 25 cm long, and
/// f32 at 30 diagonals from the origin. A larger share would pass more real interference as a touch.
pub const HAIR: f64 = 2e-6;

/// A vertex is moved by at most this many times as far as its faces are to be. More would clear a sharper spike.
pub const LONGEST_OFFSET: f64 = 3.0;

/// The least gap over a motion is found to this share of itself. Each hundredth of it makes a close spin ten times as slow.
pub const CLEARANCE_PRECISION: f64 = 1e-4;

/// That search starts from the gaps at the ends of this many equal spans. More leave fewer records to be broken in turn.
pub const CLEARANCE_SAMPLES: usize = 8;

/// The time of each record is narrowed this many times, to 1e-10 of its span.
pub const GOLDEN_SECTIONS: usize = 48;

/// The most that is turned in one of its searches, in radians. Beyond that a tree prunes nothing.
pub const TURN_AT_A_TIME: f64 = 2.0;

/// A search over more than this many radians may be cut down to what the turn can reach. A shorter one passes few facets.
pub const LONG_TURN: f64 = 0.3;

/// One query takes up a search that ran out of rounds at most this many times, which is some seconds' work. More would
/// follow a longer close slide to its end, and let a query take longer.
pub const MOST_RESUMPTIONS: u32 = 1 << 18;

/// Triangles whose closest points are within this share of their coordinates and size are tested for crossing. The two
/// points of a crossing differ by rounding, or by up to 1e-8 on a sliver. A larger share would only cost more tests.
pub const MAYBE_CROSSING: f64 = 1e-7;

/// The closest points of two edges can settle a pair of triangles if their distance squared is over this share of the
/// pair's size squared. Any closer, rounding decides the line between them. A larger share would only test the faces
/// more often.
pub const EDGES_CLEAR: f64 = 1e-12;

// Vertices on straight paths

/// The most rounds of one query of a vertex and a face, or of two edges. Most take one or two, and this bounds the rest
/// to about 0.1 ms. With fewer, more touches at a tangent would be reported early, as not converged.
pub const CCD_ROUNDS: usize = 512;

/// The most steps towards a root of the coplanarity cubic in one round. A simple root takes about five. More would
/// follow a double root further before a separating axis, which may end the query, is tried.
pub const CUBIC_STEPS: usize = 12;

// The BSP, whose unit is half the longest side of the mesh

/// A BSP has at most this many nodes for each triangle, which bounds its memory and the time to build it. With fewer,
/// more of a tangled mesh would be left to the mesh's slower tree.
pub const BSP_NODES_PER_TRIANGLE: usize = 32;

/// A BSP has at most this many levels, which bounds the recursion. It trades the same things.
pub const BSP_DEPTH: usize = 64;

/// A cutting plane is judged on at most this many fragments. More would give a better balanced tree, and a slower
/// build.
pub const BSP_SAMPLES: usize = 48;

/// The planes of at most this many fragments are tried for each cut. It trades the same things.
pub const BSP_OWN_PLANES: usize = 6;

/// Planes along the axes are tried too for this many fragments or more. Such a plane uses up no fragment, so for fewer
/// it adds a level and saves none.
pub const BSP_FEWEST_HALVED: usize = 4;

/// Empty space is cut off a box only if it has this many fragments or more. For fewer, their own planes end a query as
/// soon, in fewer nodes.
pub const BSP_FEWEST_FENCED: usize = 6;

/// Empty space is cut off a box if it is more than this share of it. A smaller share would end more queries early, and
/// add a level to the others.
pub const BSP_WORTH_FENCING: f64 = 0.25;

/// That cut stands off the fragments by this share of their extent. On a flat face, every trace would meet two planes
/// at once and be left to the mesh's tree. A larger share would cut off less.
pub const BSP_FENCE_MARGIN: f64 = 1e-3;

/// The outermost cell reaches this many units from the middle along the longest side, and as far beyond the mesh on the
/// others. It keeps that cell's walls off flat faces, and trades the same things.
pub const BSP_OUTER: f64 = 1.01;

/// A corner within this many units of a plane is on it. With less, the rounding of a plane through a corner would split
/// off slivers. With more, fragments would be trimmed further, and the clearance would have to grow.
pub const BSP_ON_PLANE: f64 = 1e-13;

/// A trace that starts, ends or changes cell within this many units of a plane is left to the mesh's tree. It must
/// exceed what fragments were trimmed by. More would only send more traces the slower way.
pub const BSP_TIE: f64 = 1e-11;

/// The mesh is asked whether a point is inside only this many units from a surface. That is far more than any fragment
/// was moved or trimmed. With more, thicker cells would be left to the mesh's slower tree.
pub const BSP_CLEARANCE: f64 = 1e-10;

/// A point is moved towards the middle of a cell at most this many times, to get that clearance. More would judge a few
/// more thin cells, and slow the build.
pub const BSP_CENTERING_STEPS: usize = 8;
