//! Parting meshes that are put in place touching.
//!
//! Two surfaces that touch have no side, and so no normal. Each newcomer is shifted by the least step that clears
//! those before it. The step is added to their own shifts, so that a stack opens out from the bottom.

use super::admit::put_in_place;
use super::obstacles::first_within;
use crate::events::Predictor;
use crate::model::Pair;
use crate::state::View;
use crate::tuning::admission::PARTING_SHIFTS;
use crate::{Error, Vec3};
use carom_broadphase::SweepAndPrune;
use carom_geometry::Motion;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// For each body that may be shifted, the bodies that it touches.
type Touching = BTreeMap<u32, Vec<u32>>;

pub(super) fn part_meshes(predictor: &mut Predictor, pairs: &[Pair]) -> Result<(), Error> {
    let (view, model) = (predictor.view(), predictor.model);
    let is_loose = |body: u32| view.state.body(body).is_newcomer() && model.body(body).mass > 0.0;
    let mut touching = Touching::new();
    for [a, b] in pairs.iter().map(|&pair| model.bodies_of(pair)) {
        // A static mesh that is put against a body that was there first makes that body give way.
        for (own, other) in [(a, b), (b, a)] {
            if is_loose(own) || !is_loose(other) && model.body(own).mass > 0.0 {
                touching.entry(own).or_default().push(other);
            }
        }
    }
    let mut shifts = BTreeMap::<u32, Vec3>::new();
    for body in outwards(view, &touching) {
        let crossed = |other: u32| Error::Crossed {
            a: model.name(body.min(other)).into(),
            b: model.name(body.max(other)).into(),
        };
        shifts.insert(body, least_shift(view, predictor.broadphase, body, &touching, &shifts).map_err(crossed)?);
    }
    for (body, shift) in shifts.into_iter().filter(|(_, shift)| *shift != Vec3::zeros()) {
        let motion = shifted(predictor.view(), body, shift);
        if !predictor.state.body(body).is_newcomer() {
            predictor.detach(body);
        }
        put_in_place(predictor, body, motion);
    }
    Ok(())
}

/// The bodies that may move: first those that touch something that may not, then their neighbours, lowest first.
fn outwards(view: View, touching: &Touching) -> Vec<u32> {
    let height = |body: &u32| view.instant(*body).position.dot(&view.up());
    let mut seeds: Vec<u32> = touching.keys().copied().collect();
    let is_anchored = |body: &u32| touching[body].iter().any(|other| !touching.contains_key(other));
    seeds.sort_by(|a, b| is_anchored(b).cmp(&is_anchored(a)).then(height(a).total_cmp(&height(b))));
    let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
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

fn shifted(view: View, body: u32, shift: Vec3) -> Motion {
    let instant = view.instant(body);
    Motion { position: instant.position + shift, ..instant }
}

/// The shift that clears the bodies that are settled already, or one of them that no shift clears.
fn least_shift(
    view: View,
    broadphase: &SweepAndPrune,
    body: u32,
    touching: &Touching,
    shifts: &BTreeMap<u32, Vec3>,
) -> Result<Vec3, u32> {
    let motion_of = |other: u32| match shifts.get(&other) {
        Some(&shift) => Some(shifted(view, other, shift)),
        None => (!touching.contains_key(&other)).then(|| view.trajectory(other).motion),
    };
    let limit = |pair: Pair| match view.model.tolerances(pair) {
        meshes if meshes.keeps_gap() => meshes.rounding(),
        _ => f64::NEG_INFINITY,
    };
    let obstacle =
        |shift: Vec3| first_within((view, broadphase), (body, &shifted(view, body, shift)), motion_of, limit);
    let Some(first) = obstacle(Vec3::zeros()) else { return Ok(Vec3::zeros()) };

    let larger = |a: f64, b: f64| if b.abs() > a.abs() { b } else { a };
    let base = (touching[&body].iter().filter_map(|other| shifts.get(other)))
        .fold(Vec3::zeros(), |base, shift| base.zip_map(shift, larger));
    let (properties, rotation) = (view.model.body(body), view.instant(body).rotation);
    let mut lattice: Vec<Vec3> =
        (0..27).map(|i| Vec3::new((i % 3) as f64, (i / 3 % 3) as f64, (i / 9) as f64).add_scalar(-1.0)).collect();
    lattice.sort_by_key(|step| step.norm_squared() as u32);
    let directions = || [view.up()].into_iter().chain(lattice.iter().flat_map(|step| [rotation * step, *step]));
    let free = properties.inverse_mass.map(|inverse| f64::from(inverse > 0.0));
    let narrowest = |&collider: &u32| view.model.tolerances([collider; 2]).rest();
    let gap = properties.colliders.iter().map(narrowest).fold(0.0, f64::max).min(PARTING_SHIFTS[3] * properties.skin);
    let lengths = [gap].into_iter().chain(PARTING_SHIFTS.map(|share| share * properties.skin));
    let steps = lengths.flat_map(|length| directions().map(move |direction| base + direction * length));
    steps.map(|shift| shift.component_mul(&free)).find(|&shift| obstacle(shift).is_none()).ok_or(first)
}
