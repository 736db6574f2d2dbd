//! Every threshold of the engine's core, with its unit, its reason and what it trades.
//!
//! Lengths are nearly all shares of a pair's [allowance](crate::model::Tolerances), so that a scene behaves alike at
//! any scale. Changing a value outside [`threads`] changes results, and so the pinned hashes.

/// The lengths that the promise is stated in. Users rely on the skins, so those can't change.
pub(crate) mod tolerances {
    /// A solid's default skin, as a share of its smallest extent.
    pub const SOLID_SKIN: f64 = 0.02;
    /// A mesh's default skin, as a share of its bounding diagonal.
    pub const MESH_SKIN: f64 = 0.01;
    /// The greatest allowance, as a share of the thicker shape's thickness. Deeper in, the way out becomes ambiguous.
    pub const MOST_OF_THICKNESS: f64 = 0.25;
    /// The gap at which two meshes rest, in allowances. More leaves the solver more room to err, but shows.
    pub const MESH_REST_GAP: f64 = 0.5;
    /// The gap that the guard keeps between meshes, in allowances. Closer, their normals would be mostly rounding.
    pub const MESH_LEAST_GAP: f64 = 0.02;
    /// The same for solids, which may overlap. It leaves a tenth of the promise as a margin.
    pub const SOLID_LEAST_GAP: f64 = -0.9;
    /// A gap or an overlap too small to act on, in allowances. Less makes piles jitter, and more makes them sink.
    pub const SLOP: f64 = 0.03;
    /// Meshes that are put in place within this many allowances are touching. It covers coordinates rounded to f32.
    pub const MESH_ROUNDING: f64 = 1e-4;
    /// The same for solids, whose sizes are exact.
    pub const SOLID_ROUNDING: f64 = 1e-7;
}

/// Bodies that have just been put in place.
pub(crate) mod admission {
    /// Solids that start deeper than this many slops get a warning. Less would warn of scenes saved at rest.
    pub const WARNED_OVERLAP: f64 = 2.0;
    /// A place is trusted to 1e-15 of its coordinates. Beyond this many skins from the origin that is a thirtieth of the
    /// slop, and it gets a warning.
    pub const FARTHEST: f64 = 1e12;
    /// The most pairs that may start touching, besides [`TOUCHES_PER_COLLIDER`] for each collider. Each takes about
    /// 1 kB, and their number grows as the square of the bodies that are put at one place.
    pub const MAX_TOUCHING: usize = 1_000_000;
    /// That allows for any packing of bodies that don't overlap, in which a cube touches 26 others.
    pub const TOUCHES_PER_COLLIDER: usize = 16;
    /// This many pairs that start in a sensor take as much memory as one pair of solids.
    pub const SENSED_PER_TOUCH: usize = 4;
    /// The shifts that are tried to part touching meshes, in skins. A larger one clears more rounding, but shows.
    pub const PARTING_SHIFTS: [f64; 3] = [0.002, 0.02, 0.2];
    /// The first shift that is tried shares this many skins among all the bodies, since a stack adds their shifts up.
    pub const PARTING_TOTAL: f64 = 0.5;
    /// That first shift is at most this many skins, so that a lone mesh isn't moved visibly.
    pub const MAX_FIRST_SHIFT: f64 = 0.1;
}

/// The event queue and the step.
pub(crate) mod events {
    /// The queue is cleared of void events when it has grown by this factor. More saves passes, but deepens the heap.
    pub const QUEUE_GROWTH: usize = 5;
    /// It may also grow by this many events, so that a small world isn't cleared all the time.
    pub const QUEUE_SLACK: usize = 64;
    /// The caller is asked whether to go on after each substep, and after this many other events. Fewer would answer
    /// sooner, but each question may read a clock.
    pub const EVENTS_BETWEEN_CHECKS: u32 = 256;
    /// The most that a concave pair turns in one search, in radians. Beyond that its tree prunes nothing.
    pub const TURN_AT_A_TIME: f64 = 2.0;
    /// The most trajectories that a step remembers, which take about 140 MB. A longer step forgets its first ones.
    pub const MAX_HISTORY: usize = 500_000;
}

/// How far ahead a body on its own clock is boxed. A long box is renewed seldom, but meets many others.
pub(crate) mod lookahead {
    /// Up to this many colliders, a long box costs less than renewing a short one.
    pub const SMALL_WORLD: usize = 96;
    /// The lookahead that a body starts with, in its own radii: in a small world, and in a large one.
    pub const FIRST: [f64; 2] = [128.0, 6.0];
    /// How many others a collider's box should meet.
    pub const NEIGHBOURS: usize = 5;
    /// The factor by which the lookahead grows when it runs out with nothing met.
    pub const GROWTH: f64 = 1.4;
    /// The factors by which it shrinks when the box meets that many, and twice as many.
    pub const SHRINKAGE: [f64; 2] = [0.8, 0.5];
    /// A ball is checked this share of the way past what stands in its way, to find all that it meets at that instant.
    pub const PAST_THE_END: f64 = 1e-5;
    /// Its path isn't cut to less than this, in seconds, where that share would be lost in the clock's rounding.
    pub const SHORTEST_CUT: f64 = 1e-6;
}

/// The pieces of constant spin in which a body tumbles. Shorter ones are truer, and each is an event.
pub(crate) mod flight {
    /// The share of the energy of spin by which the middle of a piece may fall short of its two ends.
    pub const ENERGY_DIP: f64 = 1e-5;
    /// The longest piece, in radians.
    pub const LONGEST_TURN: f64 = 0.1;
    /// A body whose moments of inertia differ by more than this factor takes shorter pieces still.
    pub const SLENDER: f64 = 30.0;
}

/// Balls that roll in closed form.
pub(crate) mod rolling {
    /// A plane is level if it is tilted by less than this, in radians, which only rounding does.
    pub const LEVEL: f64 = 1e-12;
    /// A ball that nothing slows is at rest under this many default skins a second. With less, the error that a solve
    /// leaves would roll on for ever.
    pub const CREEP: f64 = 0.02;
}

/// Pairs that pass through each other.
pub(crate) mod sensors {
    /// A body in lasting contact leaves a sensor this many slops late, so that its jitter isn't many crossings.
    pub const HOVER: f64 = 2.0;
    /// Any body leaves late by this share of the pair's size, which is more than the search for the entry errs by.
    pub const SIZE_ROUNDING: f64 = 2e-9;
    /// It leaves later by this share of its distance from the origin too, which covers the rounding of its place.
    pub const PLACE_ROUNDING: f64 = 1e-13;
    /// The least step in the search for a parting, in default skins. A gap shorter than this may be missed.
    pub const LEAST_MARCH: f64 = 4.0;
    /// The steps in one search. A longer search goes on at a later event, unless a new trajectory has voided it.
    pub const MAX_MARCHES: usize = 32;
    /// A centre is in a sink this many default skins short of its surface, where it still has a normal.
    pub const SINK_LEVEL: f64 = 1e-6;
}

/// Impacts at their true instants.
pub(crate) mod impacts {
    /// Touches within this many seconds are simultaneous. It covers the error of a search, and keeps symmetry.
    pub const SAME_INSTANT: f64 = 1e-13;
    /// A bounce is rapid if it comes within this share of the longest substep after the last, with hardly any travel.
    pub const RAPID_SHARE: f64 = 0.05;
    /// After this many rapid impacts in a row, a body is wedged, and stops bouncing. More costs events in every jam.
    pub const WEDGED: u32 = 256;
    /// After this many, a body that isn't bouncing anyway goes into lasting contact, where it rocks more cheaply.
    pub const CHATTERING: u32 = 3;
    /// Points within this many slops of the first to touch land with it, so that a face lands flat.
    pub const LANDS_WITH: f64 = 0.1;
    /// A point that approaches at under this share of the fastest one's speed isn't closing, but for rounding.
    pub const CLOSING: f64 = 1e-9;
    /// A ball that leaves a plane at under this share of its speed stays on it, for the same reason.
    pub const STAYS_ON_PLANE: f64 = 1e-9;
    /// The precision of an impact at several points, as a share of its speed.
    pub const PRECISION: f64 = 1e-12;
    /// The solver goes past its iterations while its residual is over this share of the speed.
    pub const TOLERABLE: f64 = 1e-3;
    /// The iterations times the constraints that an impact is given.
    pub const ITERATION_BUDGET: usize = 20_000;
    /// The fewest and the most iterations, whatever that budget gives.
    pub const ITERATIONS: [usize; 2] = [24, 400];
    /// Up to this many constraints get all the iterations that they need.
    pub const FEW_CONSTRAINTS: usize = 50;
    /// If so few are still out by this share of the speed, they have no answer, and the guard takes over.
    pub const UNSOLVABLE: f64 = 0.01;
}

/// Contact pairs and their caches.
pub(crate) mod contacts {
    /// A mesh's speculative distance is its radius times this over the root of its triangle count: a few triangles.
    pub const MESH_DETAIL: f64 = 4.0;
    /// It is at least this share of the radius. Less would make fine meshes take very short substeps.
    pub const FINEST_DETAIL: f64 = 0.1;
    /// Manifolds are found again after this many allowances of travel. More saves time, but they stray from the truth.
    pub const CACHE_LIFE: f64 = 0.15;
    /// A pair gets a cache once it is within this many margins. Further off, it may not be measured again for long.
    pub const CACHE_WITHIN_MARGINS: f64 = 4.0;
    /// Points are looked for over this many substeps of the present motion, since the solve will change it a little.
    pub const DRIFT_AHEAD: f64 = 1.2;
    /// Two triangles are one piece if they are flat to within this many slops, so that the difference can't show.
    pub const QUAD_WARP: f64 = 0.05;
    /// A travel under this share of the gap, or of the allowance, isn't worth a sharper bound.
    pub const NEGLIGIBLE_TRAVEL: f64 = 0.1;
    /// A pair with no manifolds is far beyond this many allowances.
    pub const FAR_GAP: f64 = 2.0;
    /// A far pair's travel is bounded roughly up to this share of its gap. A rough bound ages its gap sooner.
    pub const ROUGH_TRAVEL_FAR: f64 = 0.05;
    /// A near pair's is up to this many allowances, which lets its manifolds last for 75 substeps.
    pub const ROUGH_TRAVEL_NEAR: f64 = 0.002;
    /// A pair that travels this many allowances in a substep has its data prefetched for the next.
    pub const FAST_TRAVEL: f64 = 0.03;
    /// A new pair that is this many allowances below its least gap began overlapping, and isn't just rounding.
    pub const OVERLAP_ONSET: f64 = 0.05;
    /// Such a pair may sink by this many allowances while it is eased out, or the guard would refuse every substep.
    pub const OVERLAP_HEADROOM: f64 = 0.5;
    /// A pair that is this many slops in counts as loaded, so that it stays in its island until it has been pushed out.
    pub const UNDOING_OVERLAP: f64 = 2.0;
    /// A force that moves a body by less than this many allowances in a substep is rounding, and is no load.
    pub const TRACE_OF_FORCE: f64 = 1e-9;
    /// An old point's force goes to a new one only if the cosine between their normals is over this.
    pub const ALIKE_NORMALS: f64 = 0.9;
    /// In finding the nearest such point, each unit by which that cosine falls short multiplies the squared distance by
    /// this. So the same face is preferred to a closer point of the next.
    pub const NORMAL_PENALTY: f64 = 100.0;
    /// Two grounds are one if the cosine between their normals is over this, since a member remembers only two.
    pub const ALIKE_GROUNDS: f64 = 0.999;
    /// A ground is the level one, but for rounding, if that cosine is over this.
    pub const SAME_GROUND: f64 = 1.0 - 1e-9;
    /// An island's table has this many combined materials. Any others are combined afresh at each use.
    pub const MAX_MATERIALS: usize = 16;
    /// The greatest friction that a hook can set. It never slips, and its products stay finite in f32.
    pub const MAX_HOOKED_FRICTION: f64 = 1e6;
}

/// The gap within which points become speculative contacts. A wide margin costs rows, and a narrow one costs retries.
pub(crate) mod margins {
    /// The margin of a pair that doesn't move, in allowances.
    pub const BASE: f64 = 0.1;
    /// The share of their own speeds by which two bodies in a large island may suddenly close, when one is stopped.
    pub const JOSTLE: f64 = 0.25;
    /// The shares of that jostle and of the expected travel within which points are wanted, whichever way they move.
    pub const NEAR_SHARES: [f64; 2] = [0.5, 0.05];
    /// Manifolds are found with this many allowances to spare, so that they last for more than one substep.
    pub const SPARE: f64 = 0.2;
    /// A pair whose two margins differ by less than this many allowances uses the wider, which lets it be cached.
    pub const SETTLED: f64 = 0.3;
}

/// Membership of islands.
pub(crate) mod islands {
    /// An island with more members than this is large. More keeps impacts exact in larger piles, which each one cuts.
    pub const LARGE_ISLAND: usize = 24;
    /// After this many cuts in one substep, a small island and a large one stop predicting impacts until its end.
    pub const MAX_CUTS: [u32; 2] = [64, 3];
    /// How often a large island takes in the bodies about to reach it, and then theirs, in one substep.
    pub const JOINING_ROUNDS: usize = 3;
    /// A member that nothing has held for this many substeps leaves. With one, a rattling body would come and go.
    pub const IDLE_SUBSTEPS: u8 = 2;
    /// The seconds between searches for an island's connected parts. Each is a pass over its pairs.
    pub const SPLIT_EVERY: f64 = 0.1;
    /// A member's box has this share of its speculative distance to spare. More is moved less, but makes more pairs.
    pub const BOX_SPARE: f64 = 0.05;
    /// Pairs whose boxes have parted are looked for once in this many substeps.
    pub const PRUNE_EVERY: u8 = 4;
    /// A large island looks only once a box has moved for each this many members.
    pub const PRUNE_SHARE: usize = 16;
}

/// The length of a substep. A shorter one is more accurate and needs the guard less, but there are more of them.
pub(crate) mod substeps {
    /// No substep is planned with more halvings of the longest than this.
    pub const MAX_HALVINGS: u8 = 12;
    /// The most that a member turns in one, in radians. Contact points are followed along straight lines.
    pub const LONGEST_TURN: f64 = 0.25;
    /// The most phase of an oscillation under tension in one, in radians. From 2 on, the oscillation grows.
    pub const LONGEST_PHASE: f64 = 1.3;
    /// A blow reads as a great tension, so tension gets no more halvings than this.
    pub const MAX_HALVINGS_FOR_TENSION: u8 = 7;
    /// An unconverged solve lets a body fall a share of `g h²`. That is kept under a skin over the square of these: for a
    /// pile, for a few quiet bodies, and for a few lively ones.
    pub const SAG_FACTORS: [f64; 3] = [1.0, 2.0, 4.0];
    /// That rule gives no more halvings than this, or tiny bodies would be very slow.
    pub const MAX_HALVINGS_FOR_SAG: u8 = 3;
    /// A body is lively if it moves by this many default skins in the longest substep.
    pub const LIVELY: f64 = 0.5;
    /// A few lively bodies get at least this many halvings. They would visibly lose energy in longer substeps.
    pub const LIVELY_HALVINGS: u8 = 2;
    /// The most halvings that trouble with the guard adds, in a small island and in a large one.
    pub const MAX_STRAIN: [u8; 2] = [3, 1];
    /// One of those is taken back after this many easy substeps.
    pub const RECOVERY: u8 = 12;
    /// The share of the remembered rate of travel that is left after each substep.
    pub const TRAVEL_RATE_DECAY: f64 = 0.5;
    /// A substep that starts off its grid is at least this share of its length, so that none is a sliver.
    pub const SHORTEST_SHARE: f64 = 0.25;
}

/// How hard the solver works on a substep. More iterations leave less overlap and less creep.
pub(crate) mod effort {
    /// The iterations times the constraints that a pass is given.
    pub const ITERATION_BUDGET: usize = 8_000;
    /// The fewest iterations, whatever that budget gives.
    pub const MIN_ITERATIONS: usize = 4;
    /// For a lively island: the most iterations, and the precision in allowances a second.
    pub const LIVELY_SOLVE: (usize, f64) = (100, 0.1);
    /// The same for a quiet pile, whose error shows as creep.
    pub const QUIET_PILE_SOLVE: (usize, f64) = (400, 0.02);
    /// The same for a few quiet bodies, which can afford to converge.
    pub const QUIET_SOLVE: (usize, f64) = (400, 0.002);
    /// The residual above which a pass takes further iterations, in allowances a substep: for a few bodies, and a pile.
    pub const TOLERABLE: [f64; 2] = [0.03, 0.3];
    /// A solve has come near enough to an answer within this share of that.
    pub const CONVERGED: f64 = 0.01;
    /// A lively island is solved directly only if it is out by this many times its precision.
    pub const LIVELY_DIRECT_ABOVE: f64 = 30.0;
    /// It must also have no more constraints than this. Falling bodies are often in lines for a moment.
    pub const MAX_LIVELY_DIRECT: usize = 200;
    /// The share of an overlap that one substep undoes. More overshoots where overlaps are coupled.
    pub const PUSH_SHARE: f64 = 0.4;
    /// An overlap of this many allowances gets a pass of its own, even among a few bodies.
    pub const SUNK: f64 = 0.3;
    /// The fastest that an overlap of slow bodies is undone, in allowances a second. It mustn't grow as substeps shrink,
    /// or a jam would shrink them without end.
    pub const PUSH_SPEED: f64 = 50.0;
    /// A point that is followed along a straight line, while it turns a quarter of a radian, sinks at under this share of
    /// its speed. So fast bodies may be pushed that much faster.
    pub const SINKING: f64 = 0.25;
    /// How many of the last driven bodies are searched before one is given to the solver again.
    pub const RECENT_DRIVEN: usize = 8;
}

/// What the guard does about a breach. More effort here costs time, and less holds more bodies back.
pub(crate) mod guard {
    /// A substep is solved this many times before bodies are held back: in a small island, and in a large one.
    pub const ATTEMPTS: [u32; 2] = [6, 4];
    /// A substep is halved at most this many times to bring a press up to what it crushes. At 1 km/s that leaves 16 µm.
    pub const MAX_HALVINGS_FOR_CRUSH: u32 = 20;
    /// A substep that took no more attempts than this was easy.
    pub const EASY_ATTEMPTS: u32 = 2;
    /// How many local repairs a large island's substep is given before it is solved again.
    pub const REPAIRS: u32 = 4;
    /// The share of the way from its rest gap to its least gap that a repaired pair may go. Less bends paths more.
    pub const REPAIR_LEEWAY: f64 = 0.4;
    /// The precision of a repair, in allowances.
    pub const REPAIR_PRECISION: f64 = 0.02;
    /// The iterations of a repair. It needn't converge, since the guard checks it.
    pub const REPAIR_ITERATIONS: u32 = 16;
    /// Solids that are in by more than this share of their speculative distance no longer show which way is out.
    pub const REPAIR_DEEPEST: f64 = 0.2;
    /// The share of its velocity against its impact zone that a body keeps. With all of it, a jam would never loosen.
    pub const KEPT_IN_ZONE: f64 = 0.5;
}

/// Falling asleep. Looser values save time sooner, and stop faster bodies.
pub(crate) mod sleep {
    /// A body is calm once it has hardly moved for this many seconds.
    pub const CALM_TIME: f64 = 0.5;
    /// The most that it may have moved, in default skins.
    pub const CALM_DRIFT: f64 = 0.1;
    /// It may move no more than this in metres either, so that a large body's slow motion isn't stopped.
    pub const MAX_CALM_DRIFT: f64 = 2e-3;
    /// A body glides, and so isn't calm, if it has gone this share of that way at a speed that is steady to this share.
    pub const GLIDE: f64 = 0.01;
    /// Bodies sleep on a carrier only if it tilts at under this many rad/s, since tilting changes their loads.
    pub const STEADY_CARRIER: f64 = 1e-12;
}

/// Threads and the processor's caches. Only the order of pairs changes any result.
pub(crate) mod threads {
    /// Up to this many members are not worth a second thread.
    pub const MEMBERS_PER_TASK: usize = 300;
    /// The same for contact pairs.
    pub const PAIRS_PER_TASK: usize = 256;
    /// The same in an island that has this many concave pairs in contact, each of which is far more work.
    pub const CONCAVE_PAIRS_PER_TASK: usize = 16;
    /// Threads share the world's list of bodies only if at least one in this many is a member.
    pub const SPARSEST_MEMBERS: usize = 4;
    /// How many pairs ahead a pass prefetches. That is about as long as memory takes to answer.
    pub const PREFETCH_AHEAD: usize = 6;
    /// An island with fewer pairs than this fits the caches in any order.
    pub const REORDER_FROM: usize = 2000;
    /// A larger one is sorted once one pair in this many is out of order.
    pub const REORDER_SHARE: usize = 8;
    /// It is sorted at most once in this many substeps.
    pub const REORDER_EVERY: u8 = 8;
}
