//! Measured points with the curves that are fitted to them, in a grid of panels.

use super::Plot;
use super::canvas::{Canvas, Figure, Ink, Pixel};
use super::trails::CYCLE;
use carom_io::readable::number;

/// In pixels: the plot's width, the room round each panel's frame, and a frame's height over its width.
const WIDTH: f64 = 1200.0;
const MARGIN: [f64; 2] = [64.0, 30.0];
const ASPECT: f64 = 0.55;
/// The most measured points of a curve that are drawn.
const MOST_DOTS: usize = 1500;

/// One pair of axes.
#[derive(Clone, Debug)]
pub struct Panel {
    /// What is written above it.
    pub title: String,
    /// Whether both axes are lengths, and so have one scale.
    pub is_map: bool,
    /// What is drawn in it.
    pub curves: Vec<Curve>,
}

/// Measured points, and the line that should go through them.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Its place among the names of the legend.
    pub name: usize,
    /// Drawn as dots.
    pub measured: Vec<[f64; 2]>,
    /// Drawn as a line.
    pub fitted: Vec<[f64; 2]>,
}

fn ink(name: usize) -> Ink {
    Ink(CYCLE[name % CYCLE.len()])
}

impl Plot {
    /// Panels under a heading, and a legend of names.
    pub fn chart(heading: &str, names: &[&str], panels: &[Panel]) -> Self {
        let columns = (panels.len() as f64).sqrt().ceil().clamp(1.0, 4.0) as usize;
        let across = (WIDTH - 20.0) / columns as f64;
        let frame = [across - MARGIN[0], ASPECT * (across - MARGIN[0])];
        let down = frame[1] + 2.0 * MARGIN[1];
        let mut canvas = Canvas::new([WIDTH, 60.0 + down * panels.len().div_ceil(columns) as f64]);
        canvas.text(heading, [MARGIN[0], 20.0], 0.0, 14.0, Ink::TEXT);
        names.iter().enumerate().fold(MARGIN[0], |x, (place, name)| {
            canvas.text(name, [x, 42.0], 0.0, 14.0, ink(place));
            x + 9.0 * (name.chars().count() + 2) as f64
        });
        for (place, panel) in panels.iter().enumerate() {
            let corner =
                [MARGIN[0] + across * (place % columns) as f64, 56.0 + MARGIN[1] + down * (place / columns) as f64];
            panel.draw(corner, frame, &mut canvas);
        }
        Self(canvas)
    }
}

impl Panel {
    /// The middle of what is shown along each axis, and its pixels for each unit.
    fn window(&self, frame: Pixel) -> [[f64; 2]; 2] {
        let points = || self.curves.iter().flat_map(|curve| curve.measured.iter().chain(&curve.fitted));
        let [across, up] = [0, 1].map(|axis| {
            let [low, high] = [f64::min, f64::max].map(|pick| points().map(|it| it[axis]).reduce(pick).unwrap_or(0.0));
            [0.5 * (low + high), frame[axis] / (1.1 * (high - low)).max(1e-3)]
        });
        let common = across[1].min(up[1]);
        if self.is_map { [[across[0], common], [up[0], common]] } else { [across, up] }
    }

    fn draw(&self, [left, top]: Pixel, frame: Pixel, canvas: &mut Canvas) {
        let ([right, bottom], window) = ([left + frame[0], top + frame[1]], self.window(frame));
        let pixel = |point: &[f64; 2]| {
            let [x, y] = [0, 1].map(|axis| (point[axis] - window[axis][0]) * window[axis][1] + 0.5 * frame[axis]);
            [left + x, bottom - y]
        };
        canvas.text(&self.title, [left, top - 12.0], 0.0, 12.0, Ink::TEXT);
        canvas.fill(Figure::rectangle([left, top], [right, bottom]), Ink::WHITE);
        for (axis, [middle, scale]) in window.into_iter().enumerate() {
            let half = 0.5 * frame[axis] / scale;
            for value in super::views::ticks([middle - half, middle + half], [64.0, 32.0][axis] / scale) {
                let [x, y] = pixel(&[value; 2]);
                super::views::draw_tick(axis == 0, [x, y], [[left, top], [right, bottom]], &number(value), canvas);
            }
        }
        for Curve { name, measured, fitted } in &self.curves {
            for point in measured.iter().step_by(measured.len().div_ceil(MOST_DOTS).max(1)) {
                canvas.fill(Figure::Circle(pixel(point), 2.2), ink(*name).faded(0.4));
            }
            canvas.stroke(Figure::Line(fitted.iter().map(pixel).collect()), ink(*name), 1.2);
        }
        canvas.stroke(Figure::rectangle([left, top], [right, bottom]), Ink::TEXT.faded(0.3), 1.0);
    }
}
