//! What the contact solver is given, and what it gives back.

use carom_geometry::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

/// A velocity and a spin, or a change of them, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Twist {
    /// Of the centre of mass, in m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub spin: Vec3,
}

impl Twist {
    /// This plus `share` times `other`.
    #[inline]
    pub fn plus(&self, share: f64, other: &Twist) -> Twist {
        Twist { velocity: self.velocity + other.velocity * share, spin: self.spin + other.spin * share }
    }

    /// The velocity of the point at `arm` from the centre.
    #[inline]
    pub fn at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(&arm)
    }
}

/// A body. One that nothing can move has zeros for `inverse_mass` and `inverse_inertia_root`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct SolverBody {
    /// Whether nothing can move it.
    pub driven: bool,
    /// The centre of mass.
    pub position: Vec3,
    /// At the start.
    pub twist: Twist,
    /// What it would gain over the step with no contacts.
    pub gain: Twist,
    /// Along each world axis, and zero where that is locked.
    pub inverse_mass: Vec3,
    /// Any `S` for which `S Sᵀ` is the inverse inertia in world axes. In the coordinates that it gives to spin, a
    /// row's Jacobian is also its response, which halves what an iteration reads.
    pub inverse_inertia_root: Mat3,
}

/// Whom a contact joins, and how many rows it needs: enough to lay the solve out.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    /// The two bodies' numbers.
    pub bodies: [u32; 2],
    /// From 1 to 4.
    pub points: u8,
    /// Whether it has rolling or spinning friction.
    pub resists_turning: bool,
    /// For the caller to find the contact by.
    pub key: [u32; 2],
}

/// One point of a [`Contact`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    /// From the second body's centre.
    pub arm: Vec3,
    /// How far the bodies may still close here, in metres. Below zero they are pushed apart.
    pub gap: f64,
}

/// Up to four points with one normal. Friction acts once for them all, at their centre of pressure.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    /// From the first body to the second.
    pub normal: Vec3,
    /// As many are used as the [`Constraint`] says.
    pub points: [Point; 4],
    /// Whether the contact can move each body.
    pub yields: [bool; 2],
    /// Coulomb's coefficient.
    pub friction: f64,
    /// The greatest torque against rolling, for each newton of normal force, in metres.
    pub rolling: f64,
    /// The same against spin about the normal.
    pub spinning: f64,
    /// Newton's coefficient.
    pub restitution: f64,
    /// A slower approach doesn't bounce, in m/s.
    pub bounce_threshold: f64,
    /// A gap this small counts as closed, and an overlap this small is left alone, in metres.
    pub slop: f64,
    /// The greatest speed at which an overlap is undone, in m/s. The bodies don't keep it.
    pub push_speed: f64,
    /// A guess at the answer.
    pub warm: Impulses,
}

/// What a contact applies to its second body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Impulses {
    /// At each point, in N s.
    pub normal: [f64; 4],
    /// Across the normal, in N s.
    pub friction: Vec3,
    /// In N m s.
    pub torque: Vec3,
}

impl Impulses {
    /// The sum over the points.
    #[inline]
    pub fn total(&self) -> f64 {
        self.normal.iter().sum()
    }

    /// All of it, times `factor`.
    #[inline]
    pub fn scaled(&self, factor: f64) -> Self {
        Self {
            normal: self.normal.map(|each| each * factor),
            friction: self.friction * factor,
            torque: self.torque * factor,
        }
    }
}

/// How long a solve spans, and how hard it tries.
#[derive(Clone, Copy, Debug)]
pub struct SolveOptions {
    /// In seconds. Zero is an impact: every contact is closed, and no energy is made.
    pub length: f64,
    /// The share of an overlap that the step undoes.
    pub push_share: f64,
    /// A pass ends once no contact's velocity changes by more than this in an iteration, in m/s.
    pub precision: f64,
    /// A pass that has had its iterations goes on for a while if changes are still greater than this, in m/s.
    pub tolerable: f64,
    /// The iterations in the pass that moves the bodies, and in the one that finds their final velocities.
    pub iterations: [u32; 2],
    /// If not zero, overlaps are undone by a pass of their own, of at most this many iterations, whose impulses are thrown
    /// away. That is for solves that won't converge: there they would linger, and pump energy into a pile.
    pub pushing_iterations: u32,
    /// A pass that is slow to get its changes under this, in m/s, is finished by a direct solve, if the bodies are few
    /// or in a line.
    pub direct_above: f64,
}

/// How one body comes through a step.
#[derive(Clone, Copy, Debug)]
pub struct Velocities {
    /// What carries it from its first pose to its last.
    pub mean: Twist,
    /// What it has at the end.
    pub last: Twist,
}

/// How a solve went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    /// The iterations that were made.
    pub iterations: u32,
    /// The greatest change of a contact's velocity in the last iteration of a pass, in m/s.
    pub residual: f64,
}

#[derive(Default)]
pub(crate) struct Problem {
    pub bodies: Vec<SolverBody>,
    pub constraints: Vec<Constraint>,
}
