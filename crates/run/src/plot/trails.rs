//! Where the bodies went, and how that is drawn in any view.

use super::canvas::{Canvas, Figure, Ink, Pixel, View};
use super::outline::outline;
use crate::{Recorder, Simulation};
use carom::{Aabb, BodyId, BodyRef, EventKind, Pose, ShapeKind, Status, Vec3};
use carom_io::Result;
use carom_scene::Actor;
use carom_world::internal;

/// More paths than this would hide each other, so a larger scene has those of an even share of its bodies.
const MOST_TRAILS: usize = 100;
/// When a path has this many points, every other one is dropped.
const MOST_POINTS: usize = 8192;
const MOST_IMPACTS: usize = 2000;
/// The triangles and other pieces that one view of the bodies may have.
const MOST_PIECES: usize = 60_000;

/// Colours that are easy to tell apart.
pub(super) const CYCLE: [[u8; 4]; 6] = [
    [48, 122, 204, 255],
    [228, 122, 36, 255],
    [52, 160, 92, 255],
    [208, 62, 74, 255],
    [140, 96, 204, 255],
    [30, 164, 172, 255],
];

#[derive(Debug, Default)]
pub(super) struct Trails {
    /// In order of handle.
    pub trails: Vec<Trail>,
    pub impacts: Vec<Vec3>,
}

#[derive(Debug)]
pub(super) struct Trail {
    pub body: BodyId,
    pub start: Pose,
    /// Of the centre of mass, each with its time.
    points: Vec<(f64, Vec3)>,
}

impl Trail {
    fn extend(&mut self, time: f64, point: Vec3) {
        if self.points.len() == MOST_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
        }
        // Under discrete detection a step's samples come after its events.
        let place = self.points.partition_point(|&(earlier, _)| earlier <= time);
        if self.points[..place].last().is_none_or(|&(_, last)| last != point) {
            self.points.insert(place, (time, point));
        }
    }

    /// The whole path, up to where the body is now.
    pub fn path(&self, body: &BodyRef) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|&(_, point)| point).chain([body.state().center_of_mass])
    }
}

impl Trails {
    fn of(&mut self, body: BodyId) -> Option<&mut Trail> {
        let place = self.trails.binary_search_by_key(&body, |trail| trail.body).ok()?;
        self.trails.get_mut(place)
    }

    /// Each with its body and how that is drawn.
    pub fn each<'a>(&'a self, simulation: &'a Simulation) -> impl Iterator<Item = (&'a Trail, BodyRef<'a>, Ink)> {
        let known = |trail: &'a Trail| {
            Some((trail, simulation.world().body(trail.body).ok()?, ink(simulation.actor(trail.body)?)))
        };
        self.trails.iter().filter_map(known)
    }

    /// The box round every path and every body that ends, and round the nearest point to them on each plane.
    pub fn bounds(&self, simulation: &Simulation) -> Aabb {
        let (world, placed) = (simulation.world(), |body: &BodyRef, pose: Pose| body.shape().bounds().placed(&pose));
        let ends = world.bodies().map(|body| placed(&body, body.state().pose));
        let paths = self
            .each(simulation)
            .flat_map(|(trail, body, _)| [placed(&body, trail.start), Aabb::of(trail.path(&body))]);
        let bounds = ends.chain(paths).filter(|it| it.size().norm().is_finite()).reduce(|all, each| all.union(&each));
        let bounds = bounds.unwrap_or(Aabb::around(Vec3::zeros(), Vec3::repeat(0.5)));
        let foot = |body: BodyRef| {
            let (ShapeKind::Plane { normal, .. }, pose) = (body.shape().kind(), body.state().pose) else { return None };
            let (normal, center) = (pose.rotation * normal, bounds.center());
            Some(center - normal * normal.dot(&(center - pose.position)))
        };
        bounds.union(&Aabb::of(world.bodies().filter_map(foot)))
    }

    /// Where each body began, its path, and the impacts.
    pub fn draw(&self, simulation: &Simulation, view: &View, canvas: &mut Canvas, impact_ink: Ink) {
        for (trail, body, ink) in self.each(simulation) {
            draw_body(&body, trail.start, view, canvas, most_pieces(simulation), |_| ink.faded(0.25));
            let line = simplified(trail.path(&body).map(|point| view.pixel(point)));
            canvas.stroke(Figure::Line(line), ink.faded(0.9), if self.trails.len() > 30 { 1.0 } else { 1.7 });
        }
        let mut dots: Vec<_> =
            self.impacts.iter().map(|&point| view.pixel(point).map(|it| (2.0 * it) as i64)).collect();
        dots.sort_unstable();
        dots.dedup();
        let radius = if dots.len() > 200 { 1.2 } else { 2.2 };
        dots.iter().for_each(|dot| canvas.fill(Figure::Circle(dot.map(|it| 0.5 * it as f64), radius), impact_ink));
    }
}

impl Recorder for Trails {
    fn sample(&mut self, simulation: &Simulation, time: f64) -> Result<()> {
        if self.trails.is_empty() {
            let stride = simulation.movers().count().div_ceil(MOST_TRAILS).max(1);
            for sampled in simulation.states_at(time).step_by(stride) {
                let (actor, state) = sampled?;
                self.trails.push(Trail { body: actor.id, start: state.pose, points: Vec::new() });
            }
        }
        for trail in &mut self.trails {
            let state = simulation.state_in_play(&simulation.world().body(trail.body)?, time)?;
            state.into_iter().for_each(|state| trail.extend(time, state.center_of_mass));
        }
        Ok(())
    }

    /// An impact says just where a ball's centre was, so its path has its true corners at any rate of sampling.
    fn stepped(&mut self, simulation: &Simulation) -> Result<()> {
        for event in simulation.world().events() {
            let EventKind::Impact(carom::Impact { touch, .. }) = event.kind else { continue };
            self.impacts.extend((self.impacts.len() < MOST_IMPACTS).then_some(touch.point));
            for (body, outward) in [(touch.a, -touch.normal), (touch.b, touch.normal)] {
                if let ShapeKind::Sphere { radius, .. } = simulation.world().body(body)?.shape().kind()
                    && let Some(trail) = self.of(body)
                {
                    trail.extend(event.time, touch.point + outward * radius);
                }
            }
        }
        Ok(())
    }
}

/// The body's own colour, or else one of the cycle.
pub(super) fn ink(actor: &Actor) -> Ink {
    let usual =
        if actor.kind == carom::Kind::Static { [150, 156, 168, 255] } else { CYCLE[actor.id.index() % CYCLE.len()] };
    Ink(actor.color.unwrap_or(usual))
}

pub(super) fn most_pieces(simulation: &Simulation) -> u32 {
    (MOST_PIECES / simulation.actors().len().max(1)).max(1) as u32
}

pub(super) fn is_in_play(body: &BodyRef) -> bool {
    matches!(body.state().status, Status::Moving | Status::Resting)
}

/// Draws each of a body's parts in the ink for its number.
pub(super) fn draw_body(
    body: &BodyRef,
    pose: Pose,
    view: &View,
    canvas: &mut Canvas,
    most_pieces: u32,
    ink: impl Fn(usize) -> Ink,
) {
    for (part, (geometry, place)) in
        internal::geometries(body.shape()).enumerate().filter(|&(part, _)| ink(part).0[3] > 0)
    {
        let edge = Ink::TEXT.faded(0.6 * f64::from(ink(part).0[3]) / 255.0);
        match outline(geometry, pose.then(&place), view, most_pieces) {
            Some(line @ Figure::Line(_)) => canvas.stroke(line, ink(part), 3.0),
            // A sheet that is seen edge on covers nothing, so its edges are drawn too.
            Some(figure) if geometry.is_mesh() => {
                canvas.fill(figure.clone(), ink(part));
                canvas.stroke(figure, edge.faded(0.35), 0.4);
            }
            Some(figure) => {
                canvas.fill(figure.clone(), ink(part));
                canvas.stroke(figure, edge, 0.7);
            }
            None => {}
        }
    }
}

/// The same line to within a fifth of a pixel, with fewer points.
fn simplified(points: impl Iterator<Item = Pixel>) -> Vec<Pixel> {
    let (mut kept, mut skipped): (Vec<Pixel>, Vec<Pixel>) = Default::default();
    for point in points {
        let Some(&from) = kept.last() else {
            kept.push(point);
            continue;
        };
        let [from, to] = [from, point].map(|[x, y]| Vec3::new(x, y, 0.0));
        let strays = |&[x, y]: &Pixel| {
            let between = Vec3::new(x, y, 0.0);
            (carom_geometry::point_on_segment(from, to, between) - between).norm() > 0.2
        };
        if skipped.len() == 256 || skipped.iter().any(strays) {
            kept.extend(skipped.pop());
            skipped.clear();
        }
        skipped.push(point);
    }
    kept.extend(skipped.pop());
    kept
}
