//! A camera that orbits a point, with z up.

use carom::nalgebra::{Matrix4, Vector2};
use carom::{Aabb, Vec3};

/// The tangent of half the vertical field of view, which is 32 degrees.
const HALF_VIEW: f64 = 0.287;
/// The near and far planes, as multiples of the distance to the target.
const DEPTHS: [f64; 2] = [0.02, 200.0];
/// The share of the picture's width or height that a framed box takes.
const FILL: f64 = 0.9;

/// A position in the picture: right and down from its top left corner.
pub type Pixel = Vector2<f64>;

/// The picture's size, and the part of it that no panel covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub size: Pixel,
    pub free_min: Pixel,
    pub free_max: Pixel,
}

impl Viewport {
    pub fn whole(size: Pixel) -> Self {
        Self { size, free_min: Pixel::zeros(), free_max: size }
    }

    fn center(&self) -> Pixel {
        0.5 * (self.free_min + self.free_max)
    }

    /// The pixels that one metre covers from one metre away.
    fn focal_length(&self) -> f64 {
        0.5 * self.size.y / HALF_VIEW
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: Vec3,
    pub distance: f64,
    /// Where the eye is, in degrees from +x towards +y.
    pub azimuth: f64,
    /// How far above the target the eye is, in degrees.
    pub elevation: f64,
    pub viewport: Viewport,
}

impl Camera {
    pub fn new([azimuth, elevation]: [f64; 2], viewport: Viewport) -> Self {
        Self { target: Vec3::zeros(), distance: 1.0, azimuth, elevation, viewport }
    }

    /// The unit vectors to the right, up, and towards the eye.
    pub fn axes(&self) -> [Vec3; 3] {
        let ((sin, cos), (rise, run)) = (self.azimuth.to_radians().sin_cos(), self.elevation.to_radians().sin_cos());
        let (right, back) = (Vec3::new(-sin, cos, 0.0), Vec3::new(run * cos, run * sin, rise));
        [right, back.cross(&right), back]
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.axes()[2] * self.distance
    }

    /// Comes as near as leaves all the boxes in sight, looking the same way as before.
    pub fn frame(&mut self, boxes: &[Aabb]) {
        let axes = self.axes();
        let slopes = (self.viewport.free_max - self.viewport.free_min) * (0.5 * FILL / self.viewport.focal_length());
        let points: Vec<Vec3> = boxes.iter().flat_map(corners).collect();
        let reach = |direction: Vec3| points.iter().map(|point| point.dot(&direction)).fold(f64::MIN, f64::max);
        // Each side of the view is pushed in until it meets a point. The eye is where two opposite sides then meet.
        let [(across, depth_across), (up, depth_up)] = [0, 1].map(|i| {
            let [high, low] = [1.0, -1.0].map(|sign| reach(axes[i] * sign + axes[2] * slopes[i]));
            (0.5 * (high - low), 0.5 * (high + low) / slopes[i])
        });
        let middle = 0.5 * (reach(axes[2]) - reach(-axes[2]));
        self.target = axes[0] * across + axes[1] * up + axes[2] * middle;
        self.distance = (depth_across.max(depth_up) - middle).max(1e-9);
    }

    /// Turns the scene with a drag of the pointer.
    pub fn orbit(&mut self, drag: Pixel) {
        self.azimuth -= 0.4 * drag.x;
        self.elevation = (self.elevation + 0.4 * drag.y).clamp(-90.0, 90.0);
    }

    /// Slides the scene with a drag of the pointer.
    pub fn pan(&mut self, drag: Pixel) {
        let [right, up, _] = self.axes();
        self.target += (up * drag.y - right * drag.x) * self.pixel_at(self.target);
    }

    /// Makes things this many times larger.
    pub fn zoom(&mut self, factor: f64) {
        self.distance = (self.distance / factor).clamp(1e-9, 1e12);
    }

    /// The length that covers one pixel at `point`.
    pub fn pixel_at(&self, point: Vec3) -> f64 {
        (point - self.eye()).norm() / self.viewport.focal_length()
    }

    /// The unit direction from the eye through a pixel.
    pub fn ray(&self, pixel: Pixel) -> Vec3 {
        let ([right, up, back], offset) = (self.axes(), pixel - self.viewport.center());
        (right * offset.x - up * offset.y - back * self.viewport.focal_length()).normalize()
    }

    /// Takes an offset from the target to clip space, whose depth runs from 0 to 1.
    pub fn projection(&self) -> Matrix4<f64> {
        let ([right, up, back], size) = (self.axes(), self.viewport.size);
        let shift = 2.0 * self.viewport.center().component_div(&size) - Pixel::repeat(1.0);
        let ([near, far], focal) = (DEPTHS.map(|depth| depth * self.distance), 2.0 * self.viewport.focal_length());
        let w = (-back).push(self.distance);
        let x = (right * (focal / size.x)).push(0.0) + w * shift.x;
        let y = (up * (focal / size.y)).push(0.0) - w * shift.y;
        let z = (w - Vec3::zeros().push(near)) * (far / (far - near));
        Matrix4::from_columns(&[x, y, z, w]).transpose()
    }
}

/// A box's corners. Bit `i` of a corner's index says which end of axis `i` it is at.
pub fn corners(bounds: &Aabb) -> [Vec3; 8] {
    std::array::from_fn(|corner| Vec3::from_fn(|i, _| if corner >> i & 1 == 0 { bounds.min[i] } else { bounds.max[i] }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pixel_of(camera: &Camera, point: Vec3) -> Pixel {
        let clip = camera.projection() * (point - camera.target).push(1.0);
        assert!((0.0..clip.w).contains(&clip.z), "{point} is clipped");
        Pixel::new(1.0 + clip.x / clip.w, 1.0 - clip.y / clip.w).component_mul(&camera.viewport.size) * 0.5
    }

    #[test]
    fn a_framed_box_fills_the_free_part_and_rays_undo_the_projection() {
        let (free_min, free_max) = (Pixel::new(200.0, 0.0), Pixel::new(800.0, 540.0));
        let viewport = Viewport { size: Pixel::new(800.0, 600.0), free_min, free_max };
        for (scale, angles) in [(1e-3, [-60.0, 25.0]), (1.0, [10.0, 90.0]), (1e4, [170.0, -40.0])] {
            let bounds = Aabb::around(Vec3::new(50.0, -3.0, 2.0) * scale, Vec3::new(3.0, 1.0, 0.2) * scale);
            let mut camera = Camera::new(angles, viewport);
            camera.frame(&[bounds]);
            let mut furthest: f64 = 0.0;
            for corner in corners(&bounds) {
                let pixel = pixel_of(&camera, corner);
                furthest =
                    furthest.max((2.0 * (pixel - viewport.center()).component_div(&(free_max - free_min))).amax());
                assert!((camera.ray(pixel) - (corner - camera.eye()).normalize()).norm() < 1e-9);
            }
            assert!((furthest - FILL).abs() < 1e-9, "{furthest}");
        }
    }
}
