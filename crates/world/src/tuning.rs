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
    /// Solids that are put in place within this many allowances are touching. Their sizes are exact.
    pub const SOLID_ROUNDING: f64 = 1e-7;
}

/// The allowance of two meshes, which rest at half of it. A wider one allows longer substeps, but takes up clearance.
pub(crate) mod fits {
    /// It starts at this share of the smaller diagonal, so the gaps on two sides take 40% of the least promised clearance.
    pub const NARROWEST: f64 = 4e-5;
    /// At rest it is at most this share of the thinner mesh's width, which keeps the promise with a margin.
    pub const RESTING_OF_WIDTH: f64 = 0.036;
    /// The same for a flat sheet, as a share of its diagonal.
    pub const RESTING_OF_SHEET: f64 = 1.5e-3;
    /// A mesh is a sheet if its width is under this share of its diagonal, which a file's rounding could give.
    pub const SHEET: f64 = 1e-5;
    /// The most that it grows at once, as a factor. More takes fewer retries, and overshoots what is needed by more.
    pub const WIDENING: f64 = 4.0;
    /// The seconds in which it fades to about a third. Any longer, and a body could sleep before it had settled.
    pub const NARROWING_TIME: f64 = 0.07;
    /// It is at least this many times the distance by which the last solve was out. Less leaves more to the guard.
    pub const OF_SOLVER_ERROR: f64 = 10.0;
    /// A pair with this many manifolds is two surfaces that fit, whose gap is widened only by the guard.
    pub const CONFORMING: u8 = 12;
    /// A pair in contact is widened to that only if it has this many times less, so that gaps don't follow every solve.
    pub const WIDEN_BELOW: f64 = 2.0;
    /// Room is looked for within a move of this many allowances. So a groove has none if its sides meet at under 30 degrees.
    pub const ROOM_WITHIN: f64 = 8.0;
    /// It is at most this share of that room, so that three quarters of the play is left. Less needs shorter substeps.
    pub const SHARE_OF_ROOM: f64 = 0.5;
    /// A substep that loses this share of the kinetic energy may have been stopped by a gap, and not by the true surfaces.
    pub const SUDDEN_LOSS: f64 = 0.1;
    /// That is suspected where a pair presses along two normals with less than this cosine, as in a mouth or a bore.
    pub const PINCHING: f64 = 0.2;
    /// The most steps of that search. With fewer, it would overstate the room.
    pub const ROOM_STEPS: usize = 64;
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
    /// The shifts that are tried to part touching meshes, in skins, after that of their narrowest gap. A larger one clears
    /// more rounding, but needs more room.
    pub const PARTING_SHIFTS: [f64; 4] = [0.002, 0.006, 0.02, 0.2];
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
    /// In a large world, a driven body that turns is boxed for this many radians, so that each part's box stays near it.
    pub const DRIVEN_TURN: f64 = 0.1;
    /// That is so only if it takes this many of the longest substep. Boxes that were renewed sooner would save nothing.
    pub const DRIVEN_SUBSTEPS: f64 = 1.0;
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
    /// No piece spins faster than this times the most that its energy allows.
    pub const SPIN_MARGIN: f64 = 1.01;
    /// The longest piece of a body with a locked axis, in radians. Its energy is kept only to the square of this.
    pub const LOCKED_TURN: f64 = 0.01;
}

/// Balls on a floor.
pub(crate) mod rolling {
    /// A plane is level if it is tilted by less than this, in radians, which only rounding does.
    pub const LEVEL: f64 = 1e-12;
    /// A ball that nothing slows is at rest under this many default skins a second. With less, the error that a solve
    /// leaves would roll on for ever.
    pub const CREEP: f64 = 0.002;
    /// A ball in an island rolls once it slips by less than this share of its speed, which covers the solver's error.
    pub const NO_SLIP: f64 = 1e-4;
    /// No phase cuts a substep to less than this share. On a slope its end is only estimated, and could recede for ever.
    pub const SHORTEST_PHASE: f64 = 1e-3;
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
    /// The same for impacts that lose nothing and have more than the slop between them. They don't crowd ever closer.
    pub const WEDGED_ELASTIC: u32 = 50_000;
    /// After this many, a body that isn't bouncing anyway goes into lasting contact, where it rocks more cheaply.
    pub const CHATTERING: u32 = 3;
    /// Up to this many, a pair that is said to touch while it parts is only predicted again.
    pub const FALSE_TOUCHES: u32 = 16;
    /// Points within this many slops of the first to touch land with it, so that a face lands flat.
    pub const LANDS_WITH: f64 = 0.1;
    /// A point that approaches at under this share of the fastest one's speed isn't closing, but for rounding.
    pub const CLOSING: f64 = 1e-9;
    /// A ball that leaves a plane at under this share of its speed stays on it, for the same reason.
    pub const STAYS_ON_PLANE: f64 = 1e-9;
    /// The precision of an impact at several points, as a share of its speed: for a few constraints, and for more.
    pub const PRECISION: [f64; 2] = [1e-12, 1e-4];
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
    /// A direct solve aims at this share of the speed. Each hundredth costs about one more factoring.
    pub const DIRECT_PRECISION: f64 = 1e-7;
    /// The products of blocks that it may take, and may take if they aren't even tolerable. A million take about 50 ms.
    pub const DIRECT_BUDGET: [usize; 2] = [5_000, 100_000];
    /// An answer that adds more than this share to the kinetic energy is not used. It covers the rounding of f32.
    pub const MOST_GAIN: f64 = 1e-5;
}

/// Contact pairs and their caches.
pub(crate) mod contacts {
    /// A mesh's speculative distance is its radius times this over the root of its triangle count: a few triangles.
    pub const MESH_DETAIL: f64 = 10.0;
    /// It is at least this share of the radius. Less would make fine meshes take very short substeps.
    pub const FINEST_DETAIL: f64 = 0.25;
    /// Manifolds are found again after this many allowances of travel. More saves time, but they stray from the truth.
    pub const CACHE_LIFE: f64 = 0.15;
    /// A pair gets a cache once it is within this many margins. Further off, it may not be measured again for long.
    pub const CACHE_WITHIN_MARGINS: f64 = 4.0;
    /// Two balls get a point if they would meet in this many substeps of the present motion, since the solve will change it a little.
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
    /// A concave pair that bears a load wants this share of that. Two surfaces that fit have thousands of pieces within it.
    pub const NEAR_WHEN_BORNE: f64 = 0.25;
    /// Manifolds are found with this many allowances to spare, so that they last for more than one substep.
    pub const SPARE: f64 = 0.2;
    /// A pair whose two margins differ by less than this many allowances uses the wider, which lets it be cached.
    pub const SETTLED: f64 = 0.3;
}

/// Membership of islands.
pub(crate) mod islands {
    /// An island with more members than this is large. Solving it again then costs more than avoiding that.
    pub const LARGE_ISLAND: usize = 24;
    /// A robot lands no more often for having many links, and its springs need the true instant. So a mechanism counts as about
    /// this many members, and one more for each so many links.
    pub const WHOLE_LINKS: usize = 6;
    pub const LINKS_PER_MEMBER: usize = 16;
    /// After this many cuts in one substep, an island stops predicting impacts until its end.
    pub const MAX_CUTS: u32 = 64;
    /// It also stops once its cuts have had this many members solved again, until it has repaid that. More keeps impacts
    /// at their true instants in busier piles, each member at a few microseconds.
    pub const CUT_CREDIT: usize = 20_000;
    /// A substep repays the first number of members, and one for each second number that the island has.
    pub const CUT_REPAYMENT: (usize, usize) = (200, 8);
    /// Solving a member again costs about as much as this many iterations on one constraint, or products of blocks.
    pub const WORK_OF_MEMBER: usize = 40;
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
    /// The most that a member turns in one, in radians. Its manifolds hold only for the features that made them.
    pub const LONGEST_TURN: f64 = 0.25;
    /// In a pile, a few may turn this far, and be left to the guard. Otherwise the fastest would set the pace for thousands.
    pub const LONGEST_TURN_IN_PILE: f64 = 1.2;
    /// The root mean square of the turns there is at most this share of [`LONGEST_TURN`].
    pub const TYPICAL_TURN: f64 = 0.6;
    /// The most that damping takes from its speed in one, as a share. The error is a sixth of the square of this.
    pub const MOST_DAMPED: f64 = 0.05;
    /// The most phase of an oscillation under tension in one, in radians. From 2 on, the oscillation grows.
    pub const LONGEST_PHASE: f64 = 1.3;
    /// A blow reads as a great tension, so tension gets no more halvings than this.
    pub const MAX_HALVINGS_FOR_TENSION: u8 = 7;
    /// An unconverged solve lets a body fall a share of `g h²`, so that is kept under a skin. The rule gives no more
    /// halvings than this, or tiny bodies would be very slow.
    pub const MAX_HALVINGS_FOR_SAG: u8 = 3;
    /// A body is lively if it moves by this many default skins in the longest substep.
    pub const LIVELY: f64 = 0.5;
    /// The fewest and the most halvings for concave shapes in contact, except in a pile. A facet that is passed within a
    /// substep loses more energy than the true facet would, so more are taken while most substeps pass one.
    pub const FACETED_HALVINGS: [u8; 2] = [2, 4];
    /// A solid needs no more of those than keep its travel under this share of a facet. Few of its substeps then pass one.
    pub const FACET_TRAVEL: f64 = 0.15;
    /// One fewer is taken under the first share of [lossy](super::energy::LOSSY) substeps, and one more over the second.
    pub const LOSSY_SHARES: [f64; 2] = [0.1, 0.6];
    /// The number of substeps over which that share is averaged.
    pub const LOSSY_MEMORY: f64 = 16.0;
    /// The most halvings that trouble with the guard adds, in a small island and in a large one.
    pub const MAX_STRAIN: [u8; 2] = [3, 1];
    /// One of those is taken back after this many easy substeps.
    pub const RECOVERY: u8 = 12;
    /// The share of the remembered rate of travel that is left after each substep.
    pub const TRAVEL_RATE_DECAY: f64 = 0.5;
    /// A substep that starts off its grid is at least this share of its length, so that none is a sliver.
    pub const SHORTEST_SHARE: f64 = 0.25;
    /// Substeps that divide a controller's period may together be this share of one too long, so that rounding adds none.
    pub const STRETCH: f64 = 0.05;
    /// A substep stops this share of the way short of a landing. Less is more exact, but overshoots a point that gathers speed.
    pub const LANDING_LEAD: f64 = 1.0 / 16.0;
    /// It does so only if no more manifolds than this land in it. Among many, as on a faceted thread, no one instant matters.
    pub const FEW_LANDINGS: usize = 2;
    /// Among contacts, the error asks for no more halvings than this. What is left after that isn't smooth, and more wouldn't help.
    pub const MAX_HALVINGS_FOR_ERROR: u8 = 8;
    /// The most for the error of joints alone, or for their opening. A light link of a loop that snaps straight needs most.
    pub const MAX_HALVINGS_FOR_JOINTS: u8 = 18;
    /// One is taken back once the relative error has stayed under this. Twice the length gives eight times the error.
    pub const COARSEN_BELOW: f64 = 0.06;
    /// It must have stayed so for this many substeps. Fewer get over a blow sooner, and try more lengths that are too long.
    pub const COARSEN_AFTER: u16 = 4;
    /// That wait is doubled at most this many times, so that a motion which has died down is noticed in the end.
    pub const MAX_RELAPSES: u8 = 9;
    /// A force is steady if the mean velocity is within this share of the change from the mean of the first and the last.
    pub const STEADY_FORCE: f64 = 0.1;
    /// A path that bulges by less than this many default skins is taken as straight.
    pub const UNSEEN_BULGE: f64 = 1e-5;
}

/// How an island's energy judges its substeps. Tighter values cost substeps.
pub(crate) mod energy {
    /// The error that one substep may have, as a share of the recent peak of the kinetic energy.
    pub const STEP_ERROR: f64 = 5e-6;
    /// It may also have this share of the work of gravity and forces. Over a swing that adds up to less than [`MOST_GAIN`].
    pub const EXCHANGE_ERROR: f64 = 2e-4;
    /// It may also have this share of what servos' dampers take. An error in the energy acts as a stray force, and against a
    /// damper that errs in the speed by the same share, which the servo then makes up. A free joint would add such errors up.
    pub const BRAKING_ERROR: f64 = 1e-3;
    /// It may also have this share of the work of friction. Smooth sliding stays far below it.
    pub const FRICTION_ERROR: f64 = 0.1;
    /// A landing that might make an error of this share of that peak starts a new substep, which costs two more solves.
    pub const LANDING_ERROR: f64 = 0.01;
    /// A substep is lossy if its impacts take this share of the work of gravity, forces and moving bodies.
    pub const LOSSY: f64 = 0.1;
    /// The seconds in which that peak fades to about a third.
    pub const PEAK_MEMORY: f64 = 2.0;
    /// A substep whose error is this many times too large is taken again, and not just followed by shorter ones.
    pub const REFUSED_ERROR: f64 = 8.0;
    /// A solve has failed if it makes this share of the energy that is about.
    pub const FAILURE: f64 = 0.02;
    /// Wedges and levers multiply impulses. Beyond this factor they no longer add to the error that a solve is forgiven.
    pub const MOST_LEVERAGE: f64 = 10.0;
    /// A substep is solved again at most this many times for those. After that, what it makes is taken back.
    pub const REFUSALS: u32 = 4;
    /// At most this share of the motion within an island is taken back first. More would make its lowest bodies slip.
    pub const MOST_TAKEN_WITHIN: f64 = 0.1;
    /// The most that the energy may rise, as a share of the greatest kinetic energy so far: half of what is promised.
    pub const MOST_GAIN: f64 = 5e-4;
}

/// How hard the solver works on a substep. More iterations leave less overlap and less creep.
pub(crate) mod effort {
    /// The iterations times the constraints that a pass is given.
    pub const ITERATION_BUDGET: usize = 8_000;
    /// The fewest and the most iterations, whatever that budget gives.
    pub const ITERATIONS: [usize; 2] = [4, 100];
    /// The fewest for a quiet structure. With fewer it sways sooner, and needs more direct solves.
    pub const QUIET_ITERATIONS: usize = 10;
    /// The finest precision is the greater of these shares: of the speed that gravity gives in a substep, and of an
    /// allowance a second.
    pub const FINEST_PRECISION: [f64; 2] = [1e-5, 1e-4];
    /// A few bodies that move very slowly need it finer still: to the first share of their energy in each substep, but no
    /// less than the second share of that precision.
    pub const SLOW_PRECISION: [f64; 2] = [1e-5, 1e-3];
    /// A pile that can't be solved exactly is solved to this many allowances a second. What is left shows as creep.
    pub const ROUGHEST_PRECISION: f64 = 0.08;
    /// Between the two, it is this share of the speed at which contacts slide or close, since they lose energy anyway.
    pub const ROUGH_PRECISION: f64 = 0.1;
    /// A landing counts as if it lost this share of the energy in each substep. Less solves falling bodies needlessly well.
    pub const LANDING_LOSS: f64 = 1e-3;
    /// The share of that last speed which is remembered after each substep. A fall is rough for longer than its impacts last.
    pub const ROUGHNESS_DECAY: f64 = 0.9;
    /// The residual above which a pass takes further iterations, in allowances a substep: for a few bodies, and a pile.
    pub const TOLERABLE: [f64; 2] = [0.03, 0.3];
    /// A solve has converged within this many times its precision.
    pub const CONVERGED: f64 = 10.0;
    /// The most steps of a direct solve, and of one that looks for an equilibrium, which it soon finds if there is one.
    pub const DIRECT_STEPS: [u32; 2] = [50, 16];
    /// One that doesn't is charged this many times its cost, so that a pile which is still settling is seldom tried.
    pub const FAILED_STEADYING: usize = 16;
    /// Contacts make about a tree if they close no more than one loop for each this many members.
    pub const BRANCHING_LOOPS: usize = 8;
    /// In a pile whose masses differ by more than this factor, the light members are given inertia by their loads.
    pub const MIXED_MASSES: f64 = 10.0;
    /// Such a member gets at least this share of its load times the substep squared, over its reach. A quarter keeps it
    /// from quivering. More lets the iterations carry a load further, and makes the pile more sluggish.
    pub const LOADED_INERTIA: f64 = 1.0;
    /// The products of blocks that factoring may take, as a least number and a number for each member. The first is for
    /// chains and towers, which cost less than iterations do. The second is for walls and small piles.
    pub const DIRECT_BUDGET: [(usize, usize); 2] = [(300, 8), (50_000, 800)];
    /// Each solve repays this many products for each constraint: in a quiet island, and in a lively one. It costs about 15
    /// itself, so that direct solves take at most three quarters of the time, and a fifth.
    pub const DIRECT_REPAYMENT: [usize; 2] = [48, 4];
    /// A quiet island sways once its kinetic energy has grown by this factor. A pile that is settling seldom does that.
    pub const SWAY_GROWTH: f64 = 100.0;
    /// It must also be this share of the energy of a substep's fall. With more, it would be left to rock once it is stopped.
    pub const SWAY_ENERGY: f64 = 1e-7;
    /// Only what stands on faces can sway. It has at least this many points for each constraint, where a heap has fewer.
    pub const STRUCTURE_POINTS: f64 = 2.5;
    /// With a debt of more products than this, a direct solve is tried only once the substep has been refused.
    pub const DIRECT_CREDIT: usize = 2_000_000;
    /// The share of an overlap that one substep undoes. More overshoots where overlaps are coupled.
    pub const PUSH_SHARE: f64 = 0.4;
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
    pub const ATTEMPTS: [u32; 2] = [8, 6];
    /// Only this many of a pile's attempts may undo overlaps. That is never solved exactly there, and can deepen others.
    pub const PUSHING_ATTEMPTS: u32 = 3;
    /// A substep is halved at most this many times to bring a press up to what it crushes. At 1 km/s that leaves 16 µm.
    pub const MAX_HALVINGS_FOR_CRUSH: u32 = 20;
    /// A substep that took no more attempts than this was easy.
    pub const EASY_ATTEMPTS: u32 = 2;
    /// How many local repairs a large island's substep is given before it is solved again.
    pub const REPAIRS: u32 = 6;
    /// The share of the way from its rest gap to its least gap that a repaired pair may go. Less bends paths more.
    pub const REPAIR_LEEWAY: f64 = 0.4;
    /// The precision of a repair, in allowances.
    pub const REPAIR_PRECISION: f64 = 0.02;
    /// The iterations of a repair. It needn't converge, since the guard checks it.
    pub const REPAIR_ITERATIONS: u32 = 32;
    /// Solids that are in by more than this share of their speculative distance no longer show which way is out.
    pub const REPAIR_DEEPEST: f64 = 0.2;
    /// The share of its velocity against its impact zone that a body keeps. With all of it, a jam would never loosen.
    pub const KEPT_IN_ZONE: f64 = 0.5;
}

/// Joints. Lengths are mostly shares of a joint's allowance, which is how far it is let open.
pub(crate) mod joints {
    /// The promise lets a joint open by this share of its larger body's length.
    pub const OPENING: f64 = 1e-4;
    /// The same in metres, for bodies with no shape.
    pub const OPENING_WITHOUT_SHAPE: f64 = 1e-5;
    /// The same for an angle, in radians.
    pub const ANGLE_OPENING: f64 = 1e-3;
    /// The allowance is this share of those. The rest covers what isn't measured between the middle and the ends.
    pub const KEPT_OPENING: f64 = 0.8;
    /// The opening that the solver leaves at the end of a substep: as a rule, and in a pile. Less takes more rounds.
    pub const SLOP: [f64; 2] = [1e-3, 0.05];
    /// Later substeps are shortened once this many times the opening is over the allowance, so that few are refused.
    pub const OPENING_MARGIN: f64 = 1.4;
    /// The share of the rate of substeps that this asks for which is left after each. Less changes their length more often.
    pub const CLOSING_RATE_DECAY: f64 = 0.85;
    /// Paths are bowed once a joint would open by this share. A smaller one isn't worth disturbing the contacts for.
    pub const BOWED_FROM: f64 = 0.05;
    /// A parabola strays from a circle by this times the radius and the cube of the angle, which is 1 / (72 √3).
    pub const CUBIC_STRAY: f64 = 0.0081;
    /// A joint that starts a substep wide open may open by this much more in it.
    pub const ROOM_TO_GROW: f64 = 0.25;
    /// One that kinematic bodies have pulled this far open, and go on pulling, breaks.
    pub const TORN: f64 = 1.25;
    /// The most that a joint turns in a substep, in radians. Its whole turns couldn't be counted from half of one on.
    pub const LONGEST_TURN: f64 = 2.5;
    /// The most phase of a link's vibration under load in a substep, in radians. From 2 on, the vibration grows.
    pub const LONGEST_PHASE: f64 = 1.3;
    /// Within this much, a joint is at a limit or at its motor's position. The solver's margin must be no less.
    pub const REACHED: f64 = 0.15;
    /// A substep ends this far short of a limit that is about to be struck.
    pub const SHORT_OF_LIMIT: f64 = 0.05;
    /// A timetable's corner is reached within this many seconds. A substep much shorter would turn rounding into speed.
    pub const CORNER_SLACK: f64 = 1e-7;
    /// Changes of motors that are under this many seconds apart count as one tick of a controller.
    pub const SHORTEST_TICK: f64 = 100.0 * CORNER_SLACK;
    /// A rigid motor makes up what it lags by at this rate, in 1/s. It mustn't grow as substeps shrink.
    pub const CATCHING_UP: f64 = 240.0;
    /// With no greatest force, it has that which gives all the bodies the first of these accelerations, in m/s², and the
    /// second for each m/s of their speed. More would leave the contacts that it presses on harder to solve.
    pub const STRONGEST: [f64; 2] = [1e4, 1e3];
    /// A joint in a loop opens by its allowance under this many times that force. Less lets a taut chain sag, and pull, less.
    pub const LOOP_STIFFNESS: f64 = 4.0;
    /// A motor has stalled once it has given all of that force for this many seconds.
    pub const STALLING_TIME: f64 = 0.05;
    /// A blow's force is its impulse over this many seconds. Users rely on it.
    pub const BLOW_TIME: f64 = 1.0 / 60.0;
    /// The finest precision of an impact on a mechanism, as a share of its speed. Rounding may allow no better.
    pub const IMPACT_PRECISION: f64 = 1e-9;
    /// An iteration on a joint costs about as much as on this many contacts.
    pub const WORK_OF_JOINT: usize = 4;
    /// An island whose members are mostly jointed is no pile while it has under one contact for each this many.
    pub const SPARSE_CONTACTS: usize = 4;
}

/// Falling asleep. Looser values save time sooner, and stop faster bodies.
pub(crate) mod sleep {
    /// A body is calm once it has hardly moved for this many seconds.
    pub const CALM_TIME: f64 = 0.5;
    /// The most that it may have moved, in default skins.
    pub const CALM_DRIFT: f64 = 0.1;
    /// It may move no more than this in metres either, so that a large body's slow motion isn't stopped.
    pub const MAX_CALM_DRIFT: f64 = 2e-3;
    /// A body is under way, and so isn't calm, if a steady acceleration explains its drift to within this share.
    pub const GLIDE: f64 = 0.02;
    /// It is also under way if it goes on in the direction of its drift at this many times its mean speed.
    pub const GATHERING_SPEED: f64 = 1.5;
    /// Neither counts over less than this many default skins, which the error of a solve could give.
    pub const LEAST_GLIDE: f64 = 1e-3;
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

/// Casts, slides and searches between steps. Smaller gaps and larger counts cost time, and change no step.
pub(crate) mod queries {
    /// The gap that counts as a touch, as a share of the moving part's diameter.
    pub const TOUCH_GAP: f64 = 1e-9;
    /// The longest turn of one cast, in radians.
    pub const LONGEST_TURN: f64 = 1e4;
    /// How many searches one pair is given, which is some seconds' work.
    pub const MOST_SEARCHES: u32 = 1 << 16;
    /// The default gap of a slide, as a share of the default skin.
    pub const SLIDE_GAP: f64 = 0.05;
    /// The share of the gap by which a shape must close on a piece for that to be in its way.
    pub const GIVE: f64 = 0.1;
    /// A shape that has no room for its gap may still overlap a solid by this share of it. Meshes stay that far apart.
    pub const TIGHT: f64 = 1.0 / 64.0;
    /// A move closes on a surface only if it is steeper than this, in radians.
    pub const LEVEL: f64 = 1e-12;
    /// The most pushes that a shape is given to make room for its gap.
    pub const MOST_PUSHES: usize = 32;
    /// The most surfaces that one move slides along. What is then left of it is dropped.
    pub const MOST_SLIDES: usize = 32;
    /// Among more colliders than this, a search with a long reach looks close by first.
    pub const CROWD: usize = 128;
    /// The reaches of those first looks, in metres.
    pub const FIRST_LOOKS: [f64; 3] = [1.0, 8.0, 64.0];
    /// A pair that no solver will see needs only this share of the usual clearances.
    pub const UNSOLVED: f64 = 1e-3;
}
