//! Giving each link a mass and an inertia that a body can have, with the least change to how the robot moves.

use crate::model::Link;
use carom_geometry::MassProperties;
use carom_world::internal::{check_inertia, weigh};
use carom_world::{Error, Mat3, Material, Pose, Vec3};

/// A link gets at least this share of the mass of the heaviest that it is fixed to.
const LEAST_OF_WELD: f64 = 1e-3;

/// One that has nothing to take it from gets this share of the mass that it carries. That is the ratio which joints hold at.
const LEAST_OF_LOAD: f64 = 1e-4;

/// The least that a mended link's matter is spread along any axis, as a share of the robot's length.
const LEAST_SPREAD: f64 = 1e-3;

/// Each link's matter in its own axes, and which links' have been changed and why.
pub(crate) struct Mended {
    pub matter: Vec<MassProperties>,
    /// They had no mass, and have been given a little.
    pub massless: Vec<usize>,
    /// Nor had anything that they are fixed to, so they are as heavy as their shapes.
    pub weighed: Vec<usize>,
    pub impossible: Vec<usize>,
}

/// `poses` has the links at the start, and `welds` the first link of each one's rigid body, if that moves.
pub(crate) fn mend(
    links: &[Link],
    poses: &[Pose],
    welds: &[Option<usize>],
    material: &Material,
) -> Result<Mended, Error> {
    let [massless, weighed, impossible] = Default::default();
    let mut mended = Mended { matter: links.iter().map(|link| link.matter).collect(), massless, weighed, impossible };
    let spans = links.iter().filter_map(|link| link.joint.as_ref()).map(|joint| joint.origin.position.norm());
    let length = spans.chain(links.iter().map(|link| link.matter.center.norm())).fold(0.0, f64::max);
    let length = if length > 0.0 { length } else { 1.0 };
    let mut groups = vec![Vec::new(); links.len()];
    (0..links.len()).filter_map(|link| Some((link, welds[link]?))).for_each(|(link, weld)| groups[weld].push(link));
    groups.retain(|group| !group.is_empty());

    for group in &groups {
        let has_mass = group.iter().any(|&link| links[link].matter.mass > 0.0);
        for &link in group {
            let own = &mut mended.matter[link];
            if own.mass > 0.0 && check_inertia(own.inertia, Some(own.mass)).is_err() {
                own.inertia = nearest_possible(own, LEAST_SPREAD * length);
                mended.impossible.push(link);
            } else if !has_mass && links[link].has_shape() {
                *own = weigh(&links[link].shape, material)?;
                mended.weighed.push(link);
            } else if own.mass <= 0.0 {
                *own = MassProperties::centered(0.0, Vec3::zeros());
                mended.massless.push(link);
            }
        }
    }
    let mut loads: Vec<f64> =
        (0..links.len()).map(|link| welds[link].map_or(0.0, |_| mended.matter[link].mass)).collect();
    for (link, joint) in links.iter().enumerate().rev().filter_map(|(link, own)| Some((link, own.joint.as_ref()?))) {
        loads[joint.parent] += loads[link];
    }
    for group in &groups {
        if group.iter().all(|&link| mended.matter[link].mass == 0.0) {
            // One that carries nothing goes by what carries it, and a robot with no mass at all by 1 kg.
            let lineage = std::iter::successors(Some(group[0]), |&link| Some(links[link].joint.as_ref()?.parent));
            let load = lineage.map(|link| loads[link]).find(|&load| load > 0.0).unwrap_or(1.0);
            mended.matter[group[0]] = MassProperties::centered(LEAST_OF_LOAD * load, Vec3::repeat(length * length));
        }
        share_out(group, poses, &mut mended.matter);
    }
    Ok(mended)
}

/// An inertia is possible if its second moment, the integral of `x xᵀ`, is positive along every axis. This keeps the axes, and
/// raises the second moment wherever it spreads the mass over less than `spread`.
fn nearest_possible(matter: &MassProperties, spread: f64) -> Mat3 {
    let (least, scale) = (matter.mass * spread * spread, matter.inertia.amax().max(f64::MIN_POSITIVE));
    let mut second = ((Mat3::identity() * 0.5 * matter.inertia.trace() - matter.inertia) / scale).symmetric_eigen();
    second.eigenvalues = second.eigenvalues.map(|moment| (moment * scale).max(least).max(1e-9 * scale));
    Mat3::identity() * second.eigenvalues.sum() - second.recompose()
}

/// Moves a slice of the heaviest link's matter, where it is, to each that is too light. The whole is unchanged.
fn share_out(group: &[usize], poses: &[Pose], matter: &mut [MassProperties]) {
    let heaviest = group.iter().copied().max_by(|&a, &b| matter[a].mass.total_cmp(&matter[b].mass)).unwrap_or(group[0]);
    let (whole, share) = (matter[heaviest], LEAST_OF_WELD.min(0.5 / group.len() as f64));
    let light: Vec<usize> = group.iter().copied().filter(|&link| matter[link].mass < share * whole.mass).collect();
    for &link in &light {
        let slice = whole.scaled(share).placed(&poses[link].relative(&poses[heaviest]));
        matter[link] = MassProperties::sum(&[matter[link], slice]);
    }
    matter[heaviest] = whole.scaled(1.0 - share * light.len() as f64);
}
