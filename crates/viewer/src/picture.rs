//! Everything that one frame shows, gathered into as few draw calls as its shapes allow.

use crate::camera::{Camera, corners};
use bytemuck::{Pod, Zeroable};
use carom::{Aabb, Vec3};
use carom_geometry::{Frame, Mat3, Triangle, perpendiculars};
use carom_run::look::{Color, Surface, narrow};
use std::collections::HashMap;
use std::f64::consts::TAU;
use std::sync::{Arc, LazyLock};

/// Coarser balls, each with the radius in pixels below which it looks as round as the finest.
static SMALL_BALLS: LazyLock<[(f64, Arc<Surface>); 2]> =
    LazyLock::new(|| [(5.0, 10), (24.0, 20)].map(|(pixels, segments)| (pixels, Arc::new(Surface::ball_of(segments)))));

static TRIANGLE: LazyLock<Arc<Surface>> =
    LazyLock::new(|| Arc::new(Surface::creased([[Vec3::zeros(), Vec3::x(), Vec3::y()]])));

/// What the shader paints on a surface. The numbers are those in `shader.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Gloss = 0,
    Matte = 1,
    /// Chequered, seen from the front only, and fading into the distance.
    Ground = 2,
    /// A ball with darker quarters, which show its spin.
    Quartered = 3,
    /// A ball with a white spot at each pole.
    Spotted = 4,
    /// A white ball with a coloured band.
    Striped = 5,
    /// A ball with six small dots.
    Dotted = 6,
    /// Unlit.
    Glow = 7,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    pub color: Color,
    pub finish: Finish,
    /// Below 1, the surface is see-through.
    pub opacity: f64,
}

impl Paint {
    pub const fn new(color: Color, finish: Finish) -> Self {
        Self { color, finish, opacity: 1.0 }
    }

    pub const fn glass(color: Color, opacity: f64) -> Self {
        Self { color, finish: Finish::Gloss, opacity }
    }
}

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub color: Color,
    pub opacity: f64,
    /// In pixels.
    pub width: f32,
    /// Whether it shows through what is in front of it.
    pub on_top: bool,
}

impl Pen {
    pub const fn new(color: Color, opacity: f64, width: f32) -> Self {
        Self { color, opacity, width, on_top: false }
    }

    pub const fn on_top(self) -> Self {
        Self { on_top: true, ..self }
    }
}

/// One placing of a surface. Positions are measured from the camera's target, so that f32 is enough anywhere.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    axes: [[f32; 3]; 3],
    origin: [f32; 3],
    color: [u8; 4],
    finish: u32,
}

/// A line with round ends, measured like an [`Instance`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Stroke {
    ends: [[f32; 3]; 2],
    color: [u8; 4],
    width: f32,
}

/// Which pass draws a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    /// Casts no shadow.
    Ground,
    Solid,
    Glass,
}

/// One draw call.
pub struct Batch {
    pub surface: Arc<Surface>,
    pub layer: Layer,
    pub instances: Vec<Instance>,
}

pub struct Picture {
    pub camera: Camera,
    pub batches: Vec<Batch>,
    /// The lines that can be hidden, then those on top.
    pub strokes: [Vec<Stroke>; 2],
    batch_of: HashMap<(*const Surface, Layer), usize>,
    eye: Vec3,
    /// The length that covers one pixel from one metre away.
    pixel: f64,
}

impl Picture {
    pub fn new(camera: Camera) -> Self {
        let (eye, pixel) = (camera.eye(), camera.pixel_at(camera.target) / camera.distance);
        let (batches, strokes, batch_of) = Default::default();
        Self { camera, batches, strokes, batch_of, eye, pixel }
    }

    /// Shadows aside.
    pub fn draw_calls(&self) -> usize {
        self.batches.len() + self.strokes.iter().filter(|strokes| !strokes.is_empty()).count()
    }

    /// Draws `surface`, stretched along its own axes by `scale` and then placed in `frame`.
    pub fn surface(&mut self, mut surface: &Arc<Surface>, frame: &Frame, scale: Vec3, paint: Paint) {
        if Arc::ptr_eq(surface, Surface::ball()) {
            let pixels = scale.x / (self.pixel * (frame.origin - self.eye).norm());
            surface = SMALL_BALLS.iter().find(|(limit, _)| pixels < *limit).map_or(surface, |(_, ball)| ball);
        }
        let layer = match paint.finish {
            _ if paint.opacity < 1.0 => Layer::Glass,
            Finish::Ground => Layer::Ground,
            _ => Layer::Solid,
        };
        let index = *self.batch_of.entry((Arc::as_ptr(surface), layer)).or_insert_with(|| {
            self.batches.push(Batch { surface: surface.clone(), layer, instances: Vec::new() });
            self.batches.len() - 1
        });
        self.batches[index].instances.push(Instance {
            axes: [0, 1, 2].map(|i| narrow(frame.basis.column(i) * scale[i])),
            origin: narrow(frame.origin - self.camera.target),
            color: with_opacity(paint.color, paint.opacity),
            finish: paint.finish as u32,
        });
    }

    pub fn ball(&mut self, center: Vec3, radius: f64, paint: Paint) {
        self.surface(Surface::ball(), &Frame { origin: center, ..Frame::IDENTITY }, Vec3::repeat(radius), paint);
    }

    /// A cylinder between two points that differ.
    pub fn rod(&mut self, [from, to]: [Vec3; 2], radius: f64, paint: Paint) {
        let (axis, half) = ((to - from).normalize(), 0.5 * (to - from).norm());
        let [u, v] = perpendiculars(axis);
        let frame = Frame { basis: Mat3::from_columns(&[u, v, axis]), origin: 0.5 * (from + to) };
        self.surface(Surface::cylinder(), &frame, Vec3::new(radius, radius, half), paint);
    }

    /// An unlit triangle, drawn a little nearer than it is so that it covers the face that it lies on.
    pub fn glowing_triangle(&mut self, corners: Triangle, color: Color) {
        let [origin, b, c] = corners.map(|corner| corner.lerp(&self.eye, 0.002));
        let frame = Frame { basis: Mat3::from_columns(&[b - origin, c - origin, Vec3::z()]), origin };
        self.surface(&TRIANGLE, &frame, Vec3::repeat(1.0), Paint::new(color, Finish::Glow));
    }

    /// A line of no length is a dot.
    pub fn line(&mut self, ends: [Vec3; 2], pen: Pen) {
        let ends = ends.map(|end| narrow(end - self.camera.target));
        let stroke = Stroke { ends, color: with_opacity(pen.color, pen.opacity), width: pen.width };
        self.strokes[usize::from(pen.on_top)].push(stroke);
    }

    pub fn polyline(&mut self, points: impl IntoIterator<Item = Vec3>, pen: Pen) {
        points.into_iter().reduce(|from, to| {
            self.line([from, to], pen);
            to
        });
    }

    pub fn circle(&mut self, center: Vec3, unit_normal: Vec3, radius: f64, pen: Pen) {
        const STEPS: u32 = 48;
        let [u, v] = perpendiculars(unit_normal);
        let turns = (0..=STEPS).map(|step| (TAU * f64::from(step) / f64::from(STEPS)).sin_cos());
        self.polyline(turns.map(|(sin, cos)| center + (u * cos + v * sin) * radius), pen);
    }

    /// The twelve edges of a box that is placed in `frame`.
    pub fn wire_box(&mut self, bounds: &Aabb, frame: &Frame, pen: Pen) {
        let corners = corners(bounds).map(|corner| frame.to_world(corner));
        for (corner, bit) in (0..8).flat_map(|corner| [1, 2, 4].map(|bit| (corner, bit))) {
            if corner & bit == 0 {
                self.line([corners[corner], corners[corner | bit]], pen);
            }
        }
    }

    /// A sphere as a grid of latitude and longitude, inside its silhouette.
    pub fn wire_sphere(&mut self, center: Vec3, radius: f64, color: Color) {
        let grid = Pen::new(color, 0.5, 1.0).on_top();
        for step in 0..6 {
            let (sin, cos) = (TAU * f64::from(step) / 12.0).sin_cos();
            self.circle(center, Vec3::new(cos, sin, 0.0), radius, grid);
            self.circle(center + Vec3::z() * (radius * cos), Vec3::z(), radius * sin, grid);
        }
        // The cone from the eye touches the sphere nearer than its centre, on a circle smaller than its equator.
        let to_eye = self.eye - center;
        let share = radius * radius / to_eye.norm_squared();
        if share < 1.0 {
            let outline = Pen::new(color, 1.0, 2.5).on_top();
            self.circle(center + to_eye * share, to_eye.normalize(), radius * (1.0 - share).sqrt(), outline);
        }
    }

    /// A line from `point` that is `pixels` long when seen from the side, with a dot at its foot.
    pub fn pin(&mut self, point: Vec3, unit: Vec3, pixels: f64, pen: Pen) {
        let length = pixels * self.pixel * (point - self.eye).norm();
        self.line([point, point + unit * length], pen);
        self.line([point, point], Pen { width: 3.5 * pen.width, ..pen });
    }
}

fn with_opacity(Color([red, green, blue]): Color, opacity: f64) -> [u8; 4] {
    [red, green, blue, (opacity * 255.0).round() as u8]
}
