//! Links that fixed joints make one rigid body.
//!
//! A robot's trunk may have dozens of sensors and covers fixed to it, and their rows would all meet in one dense block of
//! the matrix. So they stay out of it. The other rows see each such body whole, and the rows of its fixed joints have a
//! closed form: outwards for the velocities, and inwards for the impulses.

use super::mechanism::{Mechanism, Six, dot, halves, six};
use super::plan::{MechanismPlan, Weld};
use crate::batch::Totals;
use carom_geometry::{Mat3, Vec3};

/// A weld has three lengths along the world's axes, and then three angles.
const ROWS: usize = 6;

/// What welds make of one link.
#[derive(Clone, Copy, Default)]
pub(super) struct Welded {
    mass: f64,
    inertia: Mat3,
    /// From the centre of the whole body to its own.
    offset: Vec3,
    /// If it is a host: those of the whole body.
    whole_inverse_mass: Vec3,
    whole_inverse_inertia: Mat3,
    /// The arms from its parent's centre and from its own to the anchor of its weld, and the axes of that one's angles.
    arms: [Vec3; 2],
    axes: Mat3,
    /// A change of its velocities, and the impulse and moment that it and the links beyond it take.
    change: [Vec3; 2],
    load: [Vec3; 2],
}

impl Mechanism {
    /// Adds up each rigid body, and writes the other joints' rows as they act on that.
    pub fn join_welded(&mut self, plan: &MechanismPlan) {
        self.welded.clear();
        self.welded.extend(self.links.iter().map(|link| Welded {
            whole_inverse_mass: link.inverse_mass,
            whole_inverse_inertia: link.inverse_inertia,
            ..Welded::default()
        }));
        for &Weld { joint, side, links: [parent, child], .. } in &plan.welds {
            let placement = &self.placements[joint].0;
            let arms = [placement.arms[0] + placement.gap, placement.arms[1]];
            let (arms, axes) = ([arms[1 - side], arms[side]], placement.frames[0].to_rotation_matrix().into_inner());
            self.welded[child] =
                Welded { arms, axes, offset: self.welded[parent].offset + arms[0] - arms[1], ..self.welded[child] };
        }
        for body in &plan.bodies {
            let (mut mass, mut moment, mut inertia) = (0.0, Vec3::zeros(), Mat3::zeros());
            for &link in body {
                let own = &mut self.welded[link];
                (own.mass, own.inertia) = (1.0 / self.links[link].inverse_mass.x, self.links[link].inertia);
                (mass, moment) = (mass + own.mass, moment + own.offset * own.mass);
            }
            for &link in body {
                let Welded { offset, mass: own_mass, inertia: own_inertia, .. } = &mut self.welded[link];
                *offset -= moment / mass;
                inertia += *own_inertia
                    + (Mat3::from_diagonal_element(offset.norm_squared()) - *offset * offset.transpose()) * *own_mass;
            }
            let (host, scale) = (&mut self.welded[body[0]], 1.0 / inertia.trace());
            host.whole_inverse_mass = Vec3::repeat(1.0 / mass);
            host.whole_inverse_inertia = (inertia * scale).try_inverse().unwrap_or_default() * scale;
        }

        self.whole_jacobian.resize(self.jacobian.len(), Default::default());
        self.whole_effects.resize(self.jacobian.len(), Default::default());
        for node in plan.parts.iter().flat_map(|part| &part.nodes) {
            for (link, first, side) in node.ends() {
                for row in first..first + node.rows.len() {
                    [self.whole_jacobian[row][side], self.whole_effects[row][side]] =
                        self.on_whole(plan, link as usize, &self.jacobian[row][side]);
                }
            }
        }
        for row in plan.welds.iter().flat_map(|weld| weld.first_row..weld.first_row + ROWS) {
            self.details[row].response =
                (0..2).map(|side| dot(&self.jacobian[row][side], &self.effects[row][side])).sum();
        }
    }

    /// An impulse and its moment on a link, as they act on the rigid body that it is part of, and their effect on that.
    #[inline]
    pub fn on_whole(&self, plan: &MechanismPlan, link: usize, impulse: &Six) -> [Six; 2] {
        let [push, mut turn] = halves(*impulse);
        let (inverse_mass, inverse_inertia) = if plan.welds.is_empty() {
            (&self.links[link].inverse_mass, &self.links[link].inverse_inertia)
        } else {
            turn += self.welded[link].offset.cross(&push);
            let host = &self.welded[plan.hosts[link]];
            (&host.whole_inverse_mass, &host.whole_inverse_inertia)
        };
        [six(push, turn), six(inverse_mass.component_mul(&push), inverse_inertia * turn)]
    }

    /// Satisfies the rows of the welds, and changes no rigid body's momentum. The totals are as those of [`Self::solve`].
    #[inline]
    pub fn weld(&mut self, plan: &MechanismPlan) -> Totals {
        if plan.welds.is_empty() { Totals::default() } else { self.solve_welds(plan) }
    }

    fn solve_welds(&mut self, plan: &MechanismPlan) -> Totals {
        let mut totals = Totals::default();
        plan.bodies.iter().for_each(|body| self.welded[body[0]].change = Default::default());
        // What would put each right if its host held still.
        for &Weld { side, links: [parent, child], first_row, .. } in &plan.welds {
            let (Welded { arms, axes, .. }, sign) = (&self.welded[child], if side == 1 { 1.0 } else { -1.0 });
            let [[before, before_spin], [own, own_spin]] = [parent, child].map(|link| halves(self.changes[link]));
            let rates = six(
                own + own_spin.cross(&arms[1]) - before - before_spin.cross(&arms[0]),
                axes.tr_mul(&(own_spin - before_spin)),
            );
            let rows = &self.rows[first_row..][..ROWS];
            let errors: Six =
                std::array::from_fn(|i| rates[i] + sign * (rows[i].bias + rows[i].compliance * rows[i].impulse));
            totals.most =
                rows.iter().zip(errors).map(|(row, error)| error.abs() * row.weight).fold(totals.most, f64::max);
            let ([slip, twist], [velocity, spin]) = (halves(errors), self.welded[parent].change);
            let own_spin = spin - axes * twist;
            self.welded[child].change = [velocity + spin.cross(&arms[0]) - slip - own_spin.cross(&arms[1]), own_spin];
        }
        for body in &plan.bodies {
            let (mut push, mut turn) = (Vec3::zeros(), Vec3::zeros());
            for Welded { mass, inertia, offset, change: [velocity, spin], .. } in
                body[1..].iter().map(|&link| &self.welded[link])
            {
                (push, turn) = (push + velocity * *mass, turn + inertia * spin + offset.cross(velocity) * *mass);
            }
            let host = &self.welded[body[0]];
            let (recoil, recoil_spin) =
                (host.whole_inverse_mass.component_mul(&push), host.whole_inverse_inertia * turn);
            for &link in body {
                let own = &mut self.welded[link];
                let (velocity, spin) =
                    (own.change[0] - recoil - recoil_spin.cross(&own.offset), own.change[1] - recoil_spin);
                own.load = [velocity * own.mass, own.inertia * spin];
                totals.sums[0] += own.load[0].dot(&velocity) + own.load[1].dot(&spin);
                self.changes[link].iter_mut().zip(six(velocity, spin)).for_each(|(sum, added)| *sum += added);
            }
        }
        for &Weld { side, links: [parent, child], first_row, .. } in plan.welds.iter().rev() {
            let (&Welded { arms, ref axes, load: [push, turn], .. }, sign) =
                (&self.welded[child], if side == 1 { 1.0 } else { -1.0 });
            let about_anchor = turn - arms[1].cross(&push);
            let impulses = six(push, axes.tr_mul(&about_anchor));
            self.rows[first_row..][..ROWS]
                .iter_mut()
                .zip(impulses)
                .for_each(|(row, added)| row.impulse += sign * added);
            let [before, before_turn] = &mut self.welded[parent].load;
            (*before, *before_turn) = (*before + push, *before_turn + about_anchor + arms[0].cross(&push));
        }
        totals
    }
}
