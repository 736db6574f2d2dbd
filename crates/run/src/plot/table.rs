//! A billiard table from above, with the story of the shot under it.

use super::canvas::{Canvas, Figure, Ink, Label, View};
use super::outline::outline;
use super::trails::{Trails, draw_body, ink, is_in_play, most_pieces};
use crate::Simulation;
use carom::billiards::{Pocket, Table};
use carom::{Aabb, BodyRef, Kind, Pose, ShapeKind, Status, Vec3};
use carom_narrowphase::pair::Geometry;
use carom_scene::Actor;
use carom_world::internal;

/// The most pixels that the table is wide and high.
const ROOM: [f64; 2] = [1160.0, 800.0];
const MARGIN: f64 = 20.0;
const LINE_HEIGHT: f64 = 20.0;
const TEXT_SIZE: f64 = 14.0;
const HOLE: Ink = Ink([0x0c, 0x0c, 0x0e, 0xff]);
const MOST_LINES: usize = 12;
/// In pixels: a ball that rises less than this is drawn as if it stayed on the cloth.
const LEAST_RISE: f64 = 2.0;

pub(super) fn draw(simulation: &Simulation, table: &Table, trails: &Trails) -> Canvas {
    let window = if table.size().is_some() { outside(simulation) } else { open_window(simulation, trails) };
    let scale = (ROOM[0] / window.size().x).min(ROOM[1] / window.size().y);
    let view = View { up: 1, window, corner: [MARGIN; 2], scale };
    let ([right, bottom], story) = (view.far_corner(), story(simulation, window.size().x * scale));
    let mut canvas = Canvas::new([right + MARGIN, bottom + 1.5 * MARGIN + LINE_HEIGHT * story.len() as f64]);
    draw_table(simulation, table, &view, &mut canvas);
    draw_flights(simulation, trails, &view, &mut canvas);
    trails.draw(simulation, &view, &mut canvas, Ink::WHITE.faded(0.85));
    let mut dropped = Vec::new();
    for (actor, body) in simulation.movers() {
        draw_mover(simulation, actor, &body, &view, &mut canvas, &mut dropped);
    }
    for (row, line) in story.iter().enumerate() {
        canvas.text(line, [MARGIN, bottom + MARGIN + LINE_HEIGHT * row as f64], 0.0, TEXT_SIZE, Ink::TEXT);
    }
    canvas
}

/// The wood reaches a little beyond the pockets.
fn outside(simulation: &Simulation) -> Aabb {
    let rim = |(center, radius)| Aabb::around(center, Vec3::repeat(1.2 * radius));
    pockets(simulation).map(rim).fold(extent(simulation, "rail"), |all, each| all.union(&each))
}

/// The centre and the radius of each pocket's hole.
fn pockets(simulation: &Simulation) -> impl Iterator<Item = (Vec3, f64)> {
    let pockets = simulation.table().into_iter().flat_map(Table::pockets);
    pockets.map(|Pocket { center: [x, y], radius, .. }| (Vec3::new(x, y, 0.0), radius))
}

/// Endless cloth is shown as far as anything went, and never as a mere strip.
fn open_window(simulation: &Simulation, trails: &Trails) -> Aabb {
    let bounds = trails.bounds(simulation);
    let size = bounds.size().add_scalar(0.1 * bounds.size().max());
    Aabb::around(bounds.center(), 0.5 * size.sup(&Vec3::new(size.y, 0.25 * size.x, 0.0)))
}

/// The outcome's lines, wrapped to this many pixels.
fn story(simulation: &Simulation, width: f64) -> Vec<String> {
    let (told, most) = (simulation.shot().map(|shot| shot.story), (width / (Label::ADVANCE * TEXT_SIZE)) as usize);
    let mut lines: Vec<String> = Vec::new();
    for sentence in told.iter().flat_map(|told| told.lines()) {
        for (place, word) in sentence.split(' ').enumerate() {
            match lines.last_mut().filter(|line| place > 0 && line.chars().count() + word.chars().count() < most) {
                Some(line) => line.extend([" ", word]),
                None => lines.push(word.into()),
            }
        }
    }
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES - 1.., ["...".into()]);
    }
    lines
}

/// The table's own bodies, which come before its first ball or the scene's first body.
fn fixtures(simulation: &Simulation) -> impl Iterator<Item = (&Actor, BodyRef<'_>)> {
    simulation.actors().iter().zip(simulation.world().bodies()).take(simulation.fixture_count())
}

/// The table's parts of this name, each with its ink.
fn parts<'a>(simulation: &'a Simulation, name: &'a str) -> impl Iterator<Item = (&'a Geometry, Pose, Ink)> {
    fixtures(simulation).flat_map(move |(actor, body)| {
        let labelled = internal::geometries(body.shape()).zip(actor.parts.iter().flat_map(|parts| parts.iter()));
        let named = labelled.filter(move |(_, label)| label.name.as_deref() == Some(name));
        named.map(|((geometry, pose), label)| (geometry, pose, label.color.map_or(ink(actor), Ink)))
    })
}

fn extent(simulation: &Simulation, part: &str) -> Aabb {
    let each = parts(simulation, part).map(|(geometry, pose, _)| geometry.bounds().placed(&pose));
    each.fold(Aabb::EMPTY, |all, each| all.union(&each))
}

fn draw_table(simulation: &Simulation, table: &Table, view: &View, canvas: &mut Canvas) {
    let cloth = fixtures(simulation).next().map_or(Ink::PAPER, |(actor, _)| ink(actor));
    let wood = parts(simulation, "rail").next().map_or(cloth, |(_, _, ink)| ink);
    canvas.fill(view.rectangle(&view.window), wood);
    if let Some([length, width]) = table.size() {
        canvas.fill(view.rectangle(&extent(simulation, "nose")), cloth);
        for (center, radius) in pockets(simulation) {
            canvas.fill(Figure::Circle(view.pixel(center), radius * view.scale), HOLE);
        }
        for (geometry, pose, ink) in ["nose", "jaw", "rail"].into_iter().flat_map(|name| parts(simulation, name)) {
            outline(geometry, pose, view, 1).into_iter().for_each(|figure| canvas.fill(figure, ink));
        }
        draw_diamonds([length, width], simulation, view, canvas);
    }
    for (actor, body) in simulation.actors().iter().zip(simulation.world().bodies()).skip(simulation.fixture_count()) {
        if actor.kind == Kind::Static {
            draw_body(&body, body.state().pose, view, canvas, most_pieces(simulation), |_| ink(actor).faded(0.8));
        }
    }
}

/// The sights that cut the length in eight and the width in four, but for where a side pocket is.
fn draw_diamonds([length, width]: [f64; 2], simulation: &Simulation, view: &View, canvas: &mut Canvas) {
    let out = 0.5 * (extent(simulation, "rail").max + extent(simulation, "nose").max);
    let has_pockets = pockets(simulation).next().is_some();
    let along = (-3..=3).filter(|&step| step != 0 || !has_pockets).map(|step| [f64::from(step) * length / 8.0, out.y]);
    let across = (-1..=1).map(|step| [out.x, f64::from(step) * width / 4.0]);
    for point in along.chain(across).flat_map(|[x, y]| [Vec3::new(x, y, 0.0), Vec3::new(-x, -y, 0.0)]) {
        canvas.fill(Figure::Circle(view.pixel(point), 0.006 * view.scale), Ink::PAPER.faded(0.8));
    }
}

/// A ball in the air has a band round its path, which is as wide as the ball is high.
fn draw_flights(simulation: &Simulation, trails: &Trails, view: &View, canvas: &mut Canvas) {
    for (trail, body, ink) in trails.each(simulation) {
        let ShapeKind::Sphere { radius, .. } = body.shape().kind() else { continue };
        let (path, rise): (Vec<_>, _) = (trail.path(&body).collect(), |point: &Vec3| point.z - radius);
        let band = |two: &[Vec3]| {
            let across = Vec3::z().cross(&(two[1] - two[0])).try_normalize(0.0)?;
            let [from, to] =
                [two[0], two[1]].map(|point| [-0.5, 0.5].map(|side| point + across * (side * rise(&point))));
            Some([from[0], from[1], to[1], to[0]].map(|corner| view.pixel(corner)).into())
        };
        let aloft = path.windows(2).filter(|two| two.iter().any(|point| rise(point) * view.scale > LEAST_RISE));
        let bands: Vec<_> = aloft.filter_map(band).collect();
        if !bands.is_empty() {
            canvas.fill(Figure::Polygons(bands), ink.faded(0.25));
        }
    }
}

/// A body where it ended. The balls in one pocket are fanned out round its middle, and `dropped` keeps count of them.
fn draw_mover(
    simulation: &Simulation,
    actor: &Actor,
    body: &BodyRef,
    view: &View,
    canvas: &mut Canvas,
    dropped: &mut Vec<Vec3>,
) {
    let (mut pose, ink) = (body.state().pose, ink(actor));
    let ShapeKind::Sphere { radius, .. } = body.shape().kind() else {
        let ink = if is_in_play(body) { ink } else { ink.faded(0.5) };
        return draw_body(body, pose, view, canvas, most_pieces(simulation), |_| ink);
    };
    let distance = |center: &Vec3| (center - pose.position).norm();
    let nearest = pockets(simulation).map(|(center, _)| center).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    if let Some(pocket) = nearest.filter(|_| body.state().status == Status::Pocketed) {
        let (sin, cos) = libm::sincos(2.6 * dropped.iter().filter(|&&other| other == pocket).count() as f64);
        pose.position = pocket + Vec3::new(-sin, cos, 0.0) * (radius * pocket.y.signum());
        dropped.push(pocket);
    }
    // One that flew off may have come down outside the picture.
    let inside = view.window.grown(-radius);
    let (center, radius) =
        (view.pixel(pose.position.sup(&inside.min).inf(&inside.max)), (radius * view.scale).max(2.0));
    canvas.fill(Figure::Circle(center, radius), ink);
    canvas.stroke(
        Figure::Circle(center, radius),
        if is_in_play(body) { Ink::TEXT } else { Ink::WHITE }.faded(0.7),
        1.0,
    );
    if actor.name.chars().count() <= 2 && radius > 10.0 {
        canvas.text(&actor.name, center, 0.5, 1.1 * radius, ink.contrast());
    }
}
