//! Parting meshes that are put in place touching.
//!
//! Two surfaces that touch have no side, and so no normal. Each newcomer is shifted by the least step that clears
//! those before it. The step is added to their own shifts, so that a stack opens out from the bottom.

use crate::model::Pair;
use crate::{Error, Vec3, World};
use carom_geometry::Motion;
use std::collections::{BTreeMap, VecDeque};

/// The steps that are tried, as shares of the body's skin, if the largest that a whole stack could add up to fails.
const STEPS: [f64; 3] = [0.002, 0.02, 0.2];

impl World {
    pub(crate) fn part_meshes(&mut self, pairs: &[Pair]) -> Result<(), Error> {
        let is_loose = |body: u32| self.is_newcomer(body) && self.model.body(body).mass > 0.0;
        let mut touching = BTreeMap::<u32, Vec<u32>>::new();
        for [a, b] in pairs.iter().map(|&pair| self.model.bodies_of(pair)) {
            // A static mesh that is put against a body that was there first makes that body give way.
            for (own, other) in [(a, b), (b, a)] {
                if is_loose(own) || !is_loose(other) && self.model.body(own).mass > 0.0 {
                    touching.entry(own).or_default().push(other);
                }
            }
        }
        let mut shifts = BTreeMap::<u32, Vec3>::new();
        for body in self.outwards(&touching) {
            let crossed = |other: u32| Error::Crossed {
                a: self.model.name(body.min(other)).into(),
                b: self.model.name(body.max(other)).into(),
            };
            shifts.insert(body, self.least_shift(body, &touching, &shifts).map_err(crossed)?);
        }
        for (body, shift) in shifts.into_iter().filter(|(_, shift)| *shift != Vec3::zeros()) {
            let motion = self.shifted(body, shift);
            if !self.is_newcomer(body) {
                self.detach(body);
            }
            self.put_in_place(body, motion);
        }
        Ok(())
    }

    /// The bodies that may move: first those that touch something that may not, then their neighbours, lowest first.
    fn outwards(&self, touching: &BTreeMap<u32, Vec<u32>>) -> Vec<u32> {
        let height = |body: &u32| self.stage().instant(*body).position.dot(&self.stage().up());
        let mut seeds: Vec<u32> = touching.keys().copied().collect();
        let is_anchored = |body: &u32| touching[body].iter().any(|other| !touching.contains_key(other));
        seeds.sort_by(|a, b| is_anchored(b).cmp(&is_anchored(a)).then(height(a).total_cmp(&height(b))));
        let (mut order, mut seen) = (Vec::new(), std::collections::BTreeSet::new());
        for seed in seeds {
            let mut open = VecDeque::from([seed]);
            while let Some(body) = open.pop_front() {
                if touching.contains_key(&body) && seen.insert(body) {
                    order.push(body);
                    open.extend(&touching[&body]);
                }
            }
        }
        order
    }

    fn shifted(&self, body: u32, shift: Vec3) -> Motion {
        let instant = self.stage().instant(body);
        Motion { position: instant.position + shift, ..instant }
    }

    /// The shift that clears the bodies that are settled already, or one of them that no shift clears.
    fn least_shift(
        &self,
        body: u32,
        touching: &BTreeMap<u32, Vec<u32>>,
        shifts: &BTreeMap<u32, Vec3>,
    ) -> Result<Vec3, u32> {
        let motion_of = |other: u32| match shifts.get(&other) {
            Some(&shift) => Some(self.shifted(other, shift)),
            None => (!touching.contains_key(&other)).then(|| self.stage().course(other).motion),
        };
        let limit = |pair: Pair| {
            Some(self.model.terms(pair))
                .filter(|terms| terms.rest > 0.0)
                .map_or(f64::NEG_INFINITY, |terms| terms.rounding())
        };
        let obstacle = |shift: Vec3| self.first_within(body, &self.shifted(body, shift), motion_of, limit);
        let Some(first) = obstacle(Vec3::zeros()) else { return Ok(Vec3::zeros()) };

        let larger = |a: f64, b: f64| if b.abs() > a.abs() { b } else { a };
        let base = touching[&body]
            .iter()
            .filter_map(|other| shifts.get(other))
            .fold(Vec3::zeros(), |base, shift| base.zip_map(shift, larger));
        let (rigid, rotation) = (self.model.body(body), self.stage().instant(body).rotation);
        let mut lattice: Vec<Vec3> =
            (0..27).map(|i| Vec3::new((i % 3) as f64, (i / 3 % 3) as f64, (i / 9) as f64).add_scalar(-1.0)).collect();
        lattice.sort_by_key(|step| step.norm_squared() as u32);
        let directions =
            || [self.stage().up()].into_iter().chain(lattice.iter().flat_map(|step| [rotation * step, *step]));
        let free = rigid.inverse_mass.map(|inverse| f64::from(inverse > 0.0));
        let steps = [(0.5 / touching.len() as f64).clamp(STEPS[0], 0.1)]
            .into_iter()
            .chain(STEPS)
            .flat_map(|share| directions().map(move |direction| base + direction * (share * rigid.skin)));
        steps.map(|shift| shift.component_mul(&free)).find(|&shift| obstacle(shift).is_none()).ok_or(first)
    }
}
