//! The solver's thresholds. How hard it works on a problem is its caller's choice: see [`Effort`](crate::Effort).

// Layout

/// From this many constraints, changes of velocity are found in f32, eight at a time and in half the memory. That is
/// still a thousand times finer than any precision that a substep asks for.
pub const SINGLE_PRECISION_FROM: usize = 96;

/// That is so only while no mass is more than this many times another. The rounding of a heavy body's load would move a
/// light one.
pub const SINGLE_PRECISION_RATIO: f64 = 300.0;

/// A problem is halved once for each of these that its constraints outnumber. Threads share small regions more evenly,
/// but each cut leaves more batches part empty.
pub const CUTS: [usize; 5] = [256, 600, 2400, 9600, 153_600];

/// With more constraints than this the regions take megabytes, so they are freed and grown all at once.
pub const REMADE_ABOVE: usize = 9600;

/// How many batches of each width may be filling at once. More fills lanes better, and reorders contacts further.
pub const OPEN_BATCHES: usize = 16;

/// Slots that are a multiple of this apart are taken for one body in colouring. That parts a few contacts which could
/// have shared a batch, and keeps a long cut from needing a table as long as the pile.
pub const SLOTS_TOLD_APART: usize = 2048;

/// This many constraints stay in the processor's cache from one substep to the next, so they need no prefetching.
pub const CACHED: usize = 500;

/// Up to this many bodies are not worth a second thread.
pub const BODIES_PER_TASK: usize = 400;

/// The same for mechanisms.
pub const MECHANISMS_PER_TASK: usize = 32;

// Iterations

/// A pass may take this many times its iterations while its residual is intolerable. More spares the guard, slowly.
pub const OVERRUN: u32 = 3;

/// The iterations after which a pass may be solved directly. A direct solve of a few bodies costs about as many again.
pub const PATIENCE: u32 = 24;

/// The most times that the mean velocities are solved, each with the contacts followed to the newest end poses. Each
/// shrinks the error by about the angle turned.
pub const MAX_ROUNDS: u32 = 6;

/// There are no more of those once direct solves have cost this many products of blocks, or about a millisecond.
pub const MAX_ROUNDS_WORK: usize = 20_000;

/// The overlap, in slops, from which a pass is spent on undoing overlaps: where solves converge, and where they don't.
/// In the second case some overlap is always there, and less would spend that pass on every substep.
pub const WORTH_PUSHING: [f64; 2] = [0.4, 4.0];

/// That pass is solved to this share of the tolerable residual. It only moves the bodies, and by little.
pub const PUSH_PRECISION: f64 = 0.02;

/// Newton's law at several points, or with friction, can make energy. These shares of the rebound are tried in turn,
/// until one doesn't. More shares lose less, and each costs a pass.
pub const REBOUND_SHARES: [f64; 6] = [1.0, 0.95, 0.85, 0.7, 0.4, 0.0];

// Geometry

/// The most that a normal follows curved surfaces in one substep, as the tangent of its turn. Beyond that other features
/// are closer. Any normal gives a safe gap, so less only loses accuracy.
pub const MAX_NORMAL_TURN: f64 = 0.3;

/// Features are followed only if they give the normal that the caller found to within this, in radians. It covers the turn
/// since the manifold was last renewed.
pub const MAX_NORMAL_ERROR: f64 = 0.05;

/// Sliding is steady if the slip keeps its direction to this cosine through half a substep. Friction then opposes the
/// mean slip, which is of second order. Otherwise it opposes the last, which can't overshoot a stop.
pub const STEADY_SLIDING: f64 = 0.9;

/// The slip must also keep this share of its speed, so that it isn't about to stop.
pub const STEADY_SPEED: f64 = 0.6;

/// A body has stopped sliding, and feels rolling friction, if this share of a substep's friction would end its slip.
pub const NEARLY_ROLLING: f64 = 0.05;

// Rotation

/// A body's spin changes in a substep as if it turned by no more than this, in radians. The midpoint rule converges up
/// to 1. A body that turns further keeps its energy, but not the direction of its angular momentum.
pub const MAX_GYROSCOPIC_TURN: f64 = 0.5;

/// The most steps towards that midpoint. At the greatest turn they reach 1e-14.
pub const MIDPOINT_STEPS: usize = 32;

/// The same for a body with a locked axis, each step of which inverts its inertia.
pub const LOCKED_STEPS: usize = 6;

// The direct solve

/// More constraints than this are not even ordered for it, since that alone would cost more than a substep.
pub const MAX_DIRECT_CONSTRAINTS: usize = 50_000;

/// A step costs about this many products of blocks for each point, besides its factoring.
pub const PRODUCTS_PER_CONE: usize = 10;

/// A step may be out by this share of its size, from the rounding of a factor whose rows are that stiff.
pub const FACTOR_ERROR: f64 = 0.01;

/// A slip may be this many times the precision. Points that stick side by side ask for slightly different things.
pub const SLIP_LEEWAY: f64 = 10.0;

/// An answer that falls short of the precision is still used if its residual is under this share of the iterations'.
pub const WORTH_KEEPING: f64 = 0.1;

/// A step goes at most this share of the way to where an impulse or a parting would be zero. More takes fewer steps, but
/// may leave a point so close to zero that the next is short.
pub const TO_BOUNDARY: f64 = 0.99;

/// A step aims at no less than this share of the barrier, since friction's limits lag a step behind.
pub const LEAST_BARRIER_SHARE: f64 = 0.01;

/// No row is stiffer than this many times its mass, which leaves the factor four digits of f64.
pub const STIFFEST: f64 = 1e12;

/// Friction is right once it is within this share of its limit from what Coulomb's law gives.
pub const FRICTION_ERROR: f64 = 0.005;

/// Friction's limits follow the loads until the points hold to this many times the precision. Where points share a load,
/// friction may shift it between them without end, so after that the limits are fixed and the problem is convex.
pub const SETTLED: f64 = 4.0;

/// The steps end once they change no velocity by more than this share of the precision, whatever is left.
pub const STALLED: f64 = 0.05;

/// A point that bears no load is left out if it parts at this many times the residual. That keeps the matrix sparse.
pub const LEFT_OUT_ABOVE: f64 = 3.0;

/// Points that were left out wrongly are taken in, and it is solved again, up to this many times in all.
pub const SELECTIONS: usize = 4;

/// Friction's limits follow the loads for this many steps at most.
pub const SETTLING_STEPS: u32 = 28;

// Joints

/// A rigid row gives way by this share of the velocity that its impulse would give the whole mechanism. So rows that say the
/// same thing, as in any planar loop, share their load evenly. Less lets their rounding show in the forces.
pub const JOINT_COMPLIANCE: f64 = 1e-6;

/// It also gives way by this share of its own response, which keeps a pivot above its rounding at any ratio of masses.
pub const LEAST_COMPLIANCE: f64 = 1e-14;

/// In a direct solve, no row of a joint is stiffer than this many times its mass.
pub const STIFFEST_JOINT: f64 = 1e11;

/// A mechanism is factored whole within this many products of 3 by 3 blocks, and the second number for each node. A net of
/// 20 by 20 just is. A denser one is split into forests, which take turns.
pub const MECHANISM_BUDGET: (usize, usize) = (20_000, 60);

/// In such a forest a body has at most this many joints, since they make a dense block.
pub const MOST_BRANCHES: usize = 8;

/// A mechanism whose rows are within this share of the precision isn't solved again.
pub const JOINT_PRECISION: f64 = 0.1;

/// The most times that a mechanism's rows are aimed at its newest end pose. Each shrinks the error by about the angle turned.
pub const CLOSING_ROUNDS: u32 = 12;

/// A joint that starts open, or past a limit, closes at this rate, in 1/s. It mustn't grow as substeps shrink.
pub const CLOSING_RATE: f64 = 240.0;

/// A limit is reached within this share of the joint's allowance.
pub const LIMIT_MARGIN: f64 = 0.2;

/// A mechanism counts as half servoed when a free joint moves at this share of the speed of the fastest that a motor holds.
pub const FREE_SHARE: f64 = 0.03;

/// Contacts are coupled through mechanisms while there are at most this many constraints, with at most this many points that
/// may bind. The cost goes as the square of those.
pub const MOST_COUPLED: usize = 40;

/// Each time may change which limits and motors are at their bounds. A pass takes the first number of whole steps, and then
/// wary ones up to the second, which is under [`PATIENCE`].
pub const COUPLINGS: [u32; 2] = [2, 16];

/// A mechanism's first so many solves put every row that passes a bound on it at once. Later ones begin with up to this many
/// wary steps, each of which costs a factoring.
pub const BOLD_SOLVES: u32 = 3;
pub const WARY_STEPS: u32 = 24;

/// A wary step goes this share of the whole one past the bound, so that the row is held there.
pub const PAST_BOUND: f64 = 1e-3;

/// A point with no load is left out of it if it parts at this many times the residual.
pub const COUPLED_MARGIN: f64 = 30.0;

/// Its sweeps end at this share of the precision, or at this many, which cost less than a direct solve.
pub const COUPLED_PRECISION: f64 = 0.2;
pub const COUPLED_SWEEPS: u32 = 100;

/// A mechanism may not let a point move at all in some direction. A sweep takes its response there to be at least these
/// shares of its whole response, and of that of its loose bodies. That slows the sweeps, and doesn't change their answer.
pub const LEAST_RESPONSE: [f64; 2] = [1e-4, 1e-10];

/// Newton's steps towards the direction of sliding friction, in one sweep.
pub const SLIDING_STEPS: usize = 4;

// One impact at one point

/// The steps of normal impulse in an impact of the expected length. More follow a turning slip more closely.
pub const IMPACT_STEPS: usize = 16;

/// Steps grow by this factor once there have been twice as many, so that a long impact still ends.
pub const IMPACT_STEP_GROWTH: f64 = 1.2;

/// An impact that outlasts this many steps is jammed.
pub const MAX_IMPACT_STEPS: usize = 96;

/// An impact is central if friction's coupling to the approach is under this share of the compliance: just rounding.
pub const CENTRAL: f64 = 1e-12;

/// A ball is pressed on its plane if the blow points into it by this sine. A level blow then has a closed form.
pub const PRESSED: f64 = 1e-6;
