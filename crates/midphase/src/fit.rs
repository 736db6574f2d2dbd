//! Fits a volume to points that are already in their tree's units.

use crate::node::{IDENTITY, Link, Volume, narrow};
use crate::tuning::{AXIS_SAMPLES, JACOBI_ROTATIONS, NEGLIGIBLE_COVARIANCE, SHORTEST_EDGE, THINNEST_FACE};
use carom_geometry::{Aabb, Vec3, perpendiculars};

/// Moves every side out by more than storing the centre, axes and lengths in f32 can move it in.
const OUTWARD: f64 = 8.0 * f32::EPSILON as f64;

fn rounded_box(center: Vec3, half: Vec3, axes: [[f32; 3]; 3], radius: f64) -> Volume {
    let half = half.add_scalar(OUTWARD);
    let size = (half.norm() + radius + OUTWARD) as f32;
    Volume { center: narrow(center), half: narrow(half), axes, radius: radius as f32, size, link: Link::default() }
}

/// The box round the points' images. Plain comparisons are much quicker than `f64::min`, and nothing here is NaN.
#[inline(always)]
fn extent(points: &[Vec3], image: impl Fn(&Vec3) -> Vec3) -> Aabb {
    let mut bounds = Aabb::EMPTY;
    for point in points.iter().map(image) {
        bounds.min = bounds.min.zip_map(&point, |low, x| if x < low { x } else { low });
        bounds.max = bounds.max.zip_map(&point, |high, x| if x > high { x } else { high });
    }
    bounds
}

/// The axis-aligned box.
pub(crate) fn aligned(points: &[Vec3]) -> Volume {
    let bounds = extent(points, |point| *point);
    rounded_box(bounds.center(), bounds.size() * 0.5, IDENTITY, 0.0)
}

/// The box along a lone face's longest edge, or along the principal axes unless the aligned box is smaller.
pub(crate) fn oriented(points: &[Vec3]) -> Volume {
    let along = |[x, y, z]: [Vec3; 3]| {
        let bounds = extent(points, |point| Vec3::new(x.dot(point), y.dot(point), z.dot(point)));
        let middle = bounds.center();
        let center = x * middle.x + y * middle.y + z * middle.z;
        rounded_box(center, bounds.size() * 0.5, [narrow(x), narrow(y), narrow(z)], 0.0)
    };
    match *points {
        [a, b, c] => return along(face_axes([b - a, c - b, a - c])),
        [a, b, c, d] if c == d => return along(face_axes([b - a, c - b, a - c])),
        [a, b, c, d] => return along(face_axes([b - a, c - b, d - c, a - d])),
        _ => {}
    }
    let area = |Volume { half: [x, y, z], .. }: Volume| x * y + y * z + z * x;
    let (turned, plain) = (along(principal_axes(points)), aligned(points));
    if area(turned) < area(plain) { turned } else { plain }
}

fn face_axes<const N: usize>(edges: [Vec3; N]) -> [Vec3; 3] {
    let longest = (1..N).fold(0, |best, i| if edges[i].norm_squared() > edges[best].norm_squared() { i } else { best });
    let along = edges[longest].try_normalize(SHORTEST_EDGE).unwrap_or(Vec3::x());
    let normal = along.cross(&edges[(longest + 1) % N]).try_normalize(THINNEST_FACE);
    let normal = normal.unwrap_or_else(|| perpendiculars(along)[0]);
    [along, normal.cross(&along), normal]
}

/// Approximate eigenvectors of the covariance, by Jacobi rotations, which keep them orthonormal at every step.
fn principal_axes(points: &[Vec3]) -> [Vec3; 3] {
    let sample = || points.iter().step_by(points.len() / AXIS_SAMPLES + 1);
    let mean = sample().sum::<Vec3>() / sample().len() as f64;
    // `across[k]` is the covariance of the two axes other than `k`.
    let (mut spread, mut across) = (Vec3::zeros(), Vec3::zeros());
    for d in sample().map(|point| point - mean) {
        spread += d.component_mul(&d);
        across += Vec3::new(d.y * d.z, d.z * d.x, d.x * d.y);
    }
    let mut axes = [Vec3::x(), Vec3::y(), Vec3::z()];
    // The last term keeps the squares below from underflowing.
    let negligible = NEGLIGIBLE_COVARIANCE * spread.sum() + 1e-100;
    for k in (0..3).cycle().take(JACOBI_ROTATIONS) {
        let (p, q) = ((k + 1) % 3, (k + 2) % 3);
        if across[k].abs() <= negligible {
            continue;
        }
        let half_gap = 0.5 * (spread[q] - spread[p]);
        let tan = across[k] / (half_gap + (half_gap * half_gap + across[k] * across[k]).sqrt().copysign(half_gap));
        let cos = 1.0 / (1.0 + tan * tan).sqrt();
        let sin = tan * cos;
        (spread[p], spread[q]) = (spread[p] - tan * across[k], spread[q] + tan * across[k]);
        (across[k], across[q], across[p]) = (0.0, cos * across[q] - sin * across[p], sin * across[q] + cos * across[p]);
        (axes[p], axes[q]) = (axes[p] * cos - axes[q] * sin, axes[p] * sin + axes[q] * cos);
    }
    axes
}

/// Ritter's sphere: span two points that are far apart, then grow just enough to take in each point left outside.
pub(crate) fn ritter(points: &[Vec3]) -> Volume {
    let furthest = |from: Vec3| {
        let keep =
            |best: Vec3, p: &Vec3| if (p - from).norm_squared() > (best - from).norm_squared() { *p } else { best };
        points.iter().fold(from, keep)
    };
    let first = furthest(points[0]);
    let second = furthest(first);
    let (mut center, mut radius) = ((first + second) * 0.5, (first - second).norm() * 0.5);
    for point in points {
        let squared = (point - center).norm_squared();
        if squared > radius * radius {
            let growth = 0.5 * (squared.sqrt() - radius);
            center += (point - center) * (growth / squared.sqrt());
            radius += growth;
        }
    }
    rounded_box(center, Vec3::zeros(), IDENTITY, radius)
}
