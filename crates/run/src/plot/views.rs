//! Any scene, from above and from the side, at one scale.

use super::canvas::{Canvas, Figure, Ink, Pixel, View};
use super::trails::{Trails, draw_body, ink, is_in_play, most_pieces};
use crate::Simulation;
use carom::{Aabb, Kind, Vec3};
use carom_io::readable::number;

/// The most pixels that a view is wide, and that the two are high together.
const ROOM: [f64; 2] = [1080.0, 900.0];
/// The room for the scales and the titles, left of and above each view.
const MARGIN: [f64; 2] = [76.0, 56.0];
/// The fewest pixels across a view, in which a flat scene is centred.
const LEAST_SIDE: [f64; 3] = [480.0, 120.0, 120.0];
/// Bodies are named when there are at most this many.
const MOST_NAMED: usize = 12;

pub(super) fn draw(simulation: &Simulation, trails: &Trails) -> Canvas {
    let bounds = trails.bounds(simulation);
    let size = bounds.size().add_scalar(0.1 * bounds.size().max().max(1e-9));
    let scale = (ROOM[0] / size.x).min(ROOM[1] / (size.y + size.z));
    let window = Aabb::around(bounds.center(), 0.5 * size.sup(&(Vec3::from(LEAST_SIDE) / scale)));
    let above = View { up: 1, window, corner: MARGIN, scale };
    let side = View { up: 2, corner: [MARGIN[0], above.far_corner()[1] + MARGIN[1]], ..above };
    let mut canvas = Canvas::new(side.far_corner().map(|it| it + 0.7 * MARGIN[1]));
    for (view, title) in [(above, "From above: x and y, in metres"), (side, "From the side: x and z, in metres")] {
        canvas.text(title, [view.corner[0], view.corner[1] - 14.0], 0.0, 14.0, Ink::TEXT);
        draw_grid(&view, &mut canvas);
        draw_bodies(simulation, &view, &mut canvas, |kind| kind == Kind::Static, 0.45);
        trails.draw(simulation, &view, &mut canvas, Ink::TEXT.faded(0.8));
        draw_bodies(simulation, &view, &mut canvas, |kind| kind != Kind::Static, 0.85);
        if simulation.movers().count() <= MOST_NAMED {
            draw_names(simulation, &view, &mut canvas);
        }
    }
    canvas
}

/// The furthest first.
fn draw_bodies(simulation: &Simulation, view: &View, canvas: &mut Canvas, wanted: impl Fn(Kind) -> bool, opacity: f64) {
    let bodies = simulation.actors().iter().zip(simulation.world().bodies());
    let mut bodies: Vec<_> = bodies.filter(|(actor, body)| wanted(actor.kind) && is_in_play(body)).collect();
    let nearness = |point: Vec3| if view.up == 1 { point.z } else { -point.y };
    bodies.sort_by(|a, b| nearness(a.1.state().center_of_mass).total_cmp(&nearness(b.1.state().center_of_mass)));
    for (actor, body) in bodies {
        let own = |part: usize| actor.parts.as_ref().and_then(|parts| parts.get(part)?.color).map_or(ink(actor), Ink);
        let opacity = if body.is_sensor() { 0.2 } else { opacity };
        draw_body(&body, body.state().pose, view, canvas, most_pieces(simulation), |part| own(part).faded(opacity));
    }
}

/// Each is over its body, unless another name is in the way.
fn draw_names(simulation: &Simulation, view: &View, canvas: &mut Canvas) {
    let mut taken: Vec<([f64; 2], f64)> = Vec::new();
    for (actor, body) in simulation.movers() {
        let bounds = body.shape().bounds().placed(&body.state().pose);
        let ([x, _], [_, top]) = (view.pixel(bounds.center()), view.pixel(bounds.max));
        let (y, reach) = (top - 9.0, 4.0 * actor.name.chars().count() as f64);
        if taken.iter().all(|([u, v], other)| (u - x).abs() > reach + other || (v - y).abs() > 12.0) && y.is_finite() {
            canvas.text(&actor.name, [x, y], 0.5, 12.0, Ink::TEXT);
            taken.push(([x, y], reach));
        }
    }
}

fn draw_grid(view: &View, canvas: &mut Canvas) {
    canvas.fill(view.rectangle(&view.window), Ink::WHITE);
    for axis in [0, view.up] {
        for value in ticks([view.window.min[axis], view.window.max[axis]], 64.0 / view.scale) {
            draw_tick(
                axis == 0,
                view.pixel(Vec3::repeat(value)),
                [view.corner, view.far_corner()],
                &number(value),
                canvas,
            );
        }
    }
    canvas.stroke(view.rectangle(&view.window), Ink::TEXT.faded(0.3), 1.0);
}

/// The multiples within a range of the first of 1, 2 and 5 times a power of ten that is at least `least`.
pub(super) fn ticks([low, high]: [f64; 2], least: f64) -> impl Iterator<Item = f64> {
    let power = 10f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&step| step >= least).unwrap_or(10.0 * power);
    (0..40).map(move |count| ((low / step).ceil() + f64::from(count)) * step).take_while(move |&value| value <= high)
}

/// A line of the grid through a pixel, from one side of a frame to the other, with its label.
pub(super) fn draw_tick(is_upright: bool, [x, y]: Pixel, frame: [Pixel; 2], text: &str, canvas: &mut Canvas) {
    let [[left, top], [right, bottom]] = frame;
    let (line, label, anchor) = match is_upright {
        true => ([[x, top], [x, bottom]], [x, bottom + 12.0], 0.5),
        false => ([[left, y], [right, y]], [left - 6.0, y], 1.0),
    };
    canvas.stroke(Figure::Line(line.into()), Ink::TEXT.faded(0.08), 1.0);
    canvas.text(text, label, anchor, 11.0, Ink::TEXT.faded(0.7));
}
