//! What the contact solver is given, and what it gives back.

use crate::Inertia;
use crate::joint::Mechanisms;
use carom_geometry::Vec3;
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

/// A body. By default it is one that nothing can move, but that isn't yet marked as driven.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct SolverBody {
    /// Whether it keeps its velocities whatever it meets.
    pub driven: bool,
    /// Zero, unless it has been [given a load](crate::Solver::add_load).
    pub load: u32,
    /// The centre of mass.
    pub position: Vec3,
    /// At the start.
    pub twist: Twist,
    /// With no contacts, in m/s².
    pub acceleration: Vec3,
    /// Along each world axis, and zero where that is locked.
    pub inverse_mass: Vec3,
    /// At the start.
    pub inertia: Inertia,
}

/// What acts on a body besides a steady force.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// In N m.
    pub torque: Vec3,
    /// The rates at which its velocity and its spin die away, in 1/s. Each times the substep must be at most 1.
    pub damping: [f64; 2],
}

impl Load {
    /// What it adds in half of a substep to the velocities of a body that has this inertia and these velocities.
    pub(crate) fn kick(&self, inertia: &Inertia, twist: &Twist, length: f64) -> Twist {
        let spin = inertia.inverse() * self.torque - twist.spin * self.damping[1];
        Twist { velocity: twist.velocity * (-0.5 * length * self.damping[0]), spin: spin * (0.5 * length) }
    }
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

/// What a body shows to a contact's first point. It decides how the normal turns as the bodies move.
#[derive(Clone, Copy, Debug, Default)]
pub enum Feature {
    /// A vertex, the centre of a ball, or a cylinder's rim on a face. The normal points at the other body's feature.
    #[default]
    Vertex,
    /// A straight edge, or the axis of something round, along this unit vector. The normal stays square to it.
    Edge(Vec3),
    /// A flat side. The normal turns with this body.
    Face,
}

/// One body's side of a contact, in world axes. Its surface is a sharp core, rounded all over or turned about an axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surface {
    /// At most one of a contact's two is a face.
    pub feature: Feature,
    /// How far the surface is from the core, in metres: the radius of a ball or a capsule.
    pub radius: f64,
    /// A cylinder's unit axis and its radius, if any point [rolls](Point::rolls) round it.
    pub cylinder: Option<(Vec3, f64)>,
}

/// One point of a [`Contact`]. It has an anchor fixed in each body's core, from which the surfaces' points are derived.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    /// The second body's anchor, from its centre.
    pub anchor: Vec3,
    /// From the first body's anchor to the second's.
    pub span: Vec3,
    /// For each body, whether its anchor is on a cylinder's axis. The point is then the one of that circle which is
    /// nearest to the other body.
    pub rolls: [bool; 2],
}

impl Point {
    /// A point of the second body at `arm` from its centre, which is `gap` above a face of the first.
    #[inline]
    pub fn over_face(arm: Vec3, normal: Vec3, gap: f64) -> Self {
        Self { anchor: arm, span: normal * gap, rolls: [false; 2] }
    }
}

/// Up to four points with one normal, each with Coulomb's friction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    /// From the first body to the second. Unless a face gives it, it need only be close.
    pub normal: Vec3,
    /// The first body's and the second's.
    pub surfaces: [Surface; 2],
    /// As many are used as the [`Constraint`] says.
    pub points: [Point; 4],
    /// The distance between the surfaces at which the contact is closed, in metres.
    pub rest: f64,
    /// Whether the contact can move each body.
    pub yields: [bool; 2],
    /// The velocity at which the second surface runs over its body, less that of the first, as belts do.
    pub belt: Vec3,
    /// Coulomb's coefficient.
    pub friction: f64,
    /// The greatest torque against rolling, for each newton of normal force, in metres. It waits for sliding to stop.
    pub rolling: f64,
    /// The same against spin about the normal.
    pub spinning: f64,
    /// Newton's coefficient.
    pub restitution: f64,
    /// A slower approach doesn't bounce, in m/s.
    pub bounce_threshold: f64,
    /// A gap this small counts as closed, and a deeper overlap is pushed out, in metres.
    pub slop: f64,
    /// The greatest speed at which that is done, in m/s. The bodies don't keep it.
    pub push_speed: f64,
    /// A guess at the answer, as forces. Only a substep uses it.
    pub warm: Impulses,
}

impl Contact {
    /// A contact with no friction, whose normal is fixed in the first body. Its points are still to be given.
    #[inline]
    pub fn on_face(normal: Vec3, yields: [bool; 2]) -> Self {
        let face = Surface { feature: Feature::Face, ..Surface::default() };
        Self { normal, yields, surfaces: [face, Surface::default()], ..Self::default() }
    }
}

/// What a contact applies to its second body: impulses, or the forces that give them over a substep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Impulses {
    /// At each point, along the normal.
    pub normal: [f64; 4],
    /// At each point, across it.
    pub friction: [Vec3; 4],
    /// Against rolling and spinning.
    pub torque: Vec3,
}

impl Impulses {
    /// The sum over the points, along the normal.
    #[inline]
    pub fn total(&self) -> f64 {
        self.normal.iter().sum()
    }
}

/// What a substep is to do.
#[derive(Clone, Copy, Debug)]
pub struct Substep {
    /// In seconds.
    pub length: f64,
    /// The share of each overlap beyond its slop that it undoes.
    pub push_share: f64,
    /// Whether solves of these bodies have been converging. Then points land at their true surfaces, and are pushed
    /// back to those if they stray. Otherwise the slop counts as closed, which keeps a pile from rattling.
    pub exact: bool,
    /// Whether it is so large that its first answer will have to do.
    pub rough: bool,
    /// Whether it is to find the forces of an equilibrium. The impulses are then reported as twice those of the last pass.
    /// What it took to stop the bodies would set them going again, if that were a guess at the next substep's.
    pub steadies: bool,
    /// Whether it ends just before a point lands. Then a point that bears nothing stays free, even within the slop.
    pub stops_short: bool,
}

/// How hard a solve tries. Speeds are in m/s.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// A pass ends once no contact's velocity is out by more than this. Zero calls for a direct solve.
    pub precision: f64,
    /// A pass that has had its iterations goes on for a while if it is still out by more than this.
    pub tolerable: f64,
    /// The iterations in the pass that moves the bodies, and in each later one.
    pub iterations: [u32; 2],
    /// A pass that is slow to converge is finished by a direct solve, if that is affordable. This is what that aims at.
    pub direct_precision: f64,
    /// The most steps that it takes. It needs about ten, and up to forty where much slides.
    pub direct_steps: u32,
    /// The most products of 6 by 6 blocks that factoring may take for that, and for a residual that is intolerable.
    pub direct_budget: [usize; 2],
}

/// How one body comes through a solve.
#[derive(Clone, Copy, Debug, Default)]
pub struct Velocities {
    /// What carries it from its first pose to its last.
    pub mean: Twist,
    /// What it has at the end.
    pub last: Twist,
    /// The part of the mean velocity that only undoes overlaps.
    pub pushed: Vec3,
}

/// The work that contacts, joints and loads did in a solve, in joules: each impulse times the mean of its velocities before and after.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Of motors, torques and belts, and of the bodies that wouldn't yield.
    pub driven: f64,
    /// Of friction. It is below zero.
    pub friction: f64,
    /// Along the normals. It is below zero where an impact is inelastic.
    pub impacts: f64,
    /// Each normal impulse times the speeds at which its point closed or parted. It is zero where contact is smooth and
    /// solved exactly, and otherwise is the scale of what the others may be out by.
    pub roughness: f64,
    /// The sum of the normal impulses, in N s.
    pub load: f64,
    /// Of damping. It is below zero.
    pub viscous: f64,
    /// The sum of the sizes of the work of each motor, torque and damper.
    pub exchanged: f64,
    /// What motors' dampers would take at the present speeds, as far as their mechanisms move only at joints that motors hold.
    pub braking: f64,
    /// What the work of springs may be out by, since their forces are taken to be steady through a substep.
    pub strain: f64,
    /// The kinetic energy of the joints' armatures, before and after.
    pub armatures: [f64; 2],
}

/// How a solve went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    /// How many points a substep had.
    pub points: usize,
    /// In all passes.
    pub iterations: u32,
    /// How many times a direct solve factored its matrix.
    pub factorings: u32,
    /// What direct solves have cost, in products of blocks.
    pub direct_work: usize,
    /// The greatest budget that one would have gone over.
    pub over_budget: usize,
    /// The most that a contact's velocity was out at the end of a pass, in m/s.
    pub residual: f64,
    /// The most that iterations alone left one out by, when they had gone on for as long as they were asked to.
    pub iterated_residual: f64,
    /// How far the contacts' straight rows were from their true motion when the solver gave up following that, in m/s.
    pub misfit: f64,
    /// The most that a joint was left open at the end of the substep, as a share of what it [may be](crate::Joint::allowance).
    pub opening: f64,
    /// Whether some overlaps could not all be undone at once.
    pub is_jammed: bool,
    /// What the contacts did.
    pub work: Work,
}

#[derive(Default)]
pub(crate) struct Problem {
    pub bodies: Vec<SolverBody>,
    pub constraints: Vec<Constraint>,
    /// Each with its body.
    pub loads: Vec<(u32, Load)>,
    pub mechanisms: Mechanisms,
    /// The mass that counts as 1, in kg. It is a power of two near the bodies' own, so their unit changes nothing.
    pub unit_mass: f64,
}

impl Problem {
    #[inline]
    pub fn load_of(&self, body: &SolverBody) -> Option<&Load> {
        self.loads.get((body.load as usize).wrapping_sub(1)).map(|(_, load)| load)
    }

    /// What forces and loads add to a body's velocities in the first half of a substep.
    #[inline]
    pub fn first_kick(&self, body: &SolverBody, length: f64) -> Twist {
        let forced = Twist { velocity: body.acceleration * (0.5 * length), spin: Vec3::zeros() };
        self.load_of(body).map_or(forced, |load| forced.plus(1.0, &load.kick(&body.inertia, &body.twist, length)))
    }

    /// The mean velocities that a change of a body's first ones gives, and the spin that it then drifts to.
    #[inline(always)]
    pub fn drift(&self, body: &SolverBody, length: f64, change: &Twist, precision: f64) -> (Twist, Vec3) {
        let Twist { velocity, spin } = body.twist.plus(1.0, &self.first_kick(body, length)).plus(1.0, change);
        let [spin, last_spin] = body.inertia.drift(spin, length, precision);
        (Twist { velocity, spin }, last_spin)
    }

    /// Returns the least and the greatest of those that aren't zero, and sets the unit of mass between them.
    pub fn find_inverse_masses(&mut self) -> [f64; 2] {
        let inverses = self.bodies.iter().map(|body| body.inverse_mass.max()).filter(|&inverse| inverse > 0.0);
        let [least, most] =
            inverses.fold([f64::INFINITY, 0.0], |[least, most], each| [each.min(least), each.max(most)]);
        // With every body locked in place, only its inertia is left to go by.
        let moment = || self.bodies.iter().find(|body| !body.driven).map_or(1.0, |body| body.inertia.moments.x);
        let middle = if most > 0.0 { 1.0 / (least * most).sqrt() } else { moment() };
        self.unit_mass = f64::from_bits(middle.to_bits() & f64::INFINITY.to_bits());
        [least, most]
    }
}
