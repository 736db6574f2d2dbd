//! Closest points of two convex cores, by Gilbert, Johnson and Keerthi's method.
//!
//! This version exists for its axis. Resting bodies are a few ulps apart, where the direction between two closest
//! points is noise, so the axis is taken from the simplex's own edges, and the gap is always measured along it.

use super::Core;
use super::piece::{corner_of, corner_of_quad};
use carom_geometry::Vec3;

/// Polyhedra finish in a handful of rounds. A curved side halves its error in each.
const MAX_ROUNDS: usize = 48;

pub(super) struct Closest {
    /// From the first core to the second.
    pub normal: Vec3,
    /// The gap along `normal`, without the shift.
    pub gap: f64,
    pub on_a: Vec3,
    pub on_b: Vec3,
    /// Whether `normal` is that of a flat side of the difference of the cores.
    pub flat: bool,
}

/// A point of `b + shift - a`, with the point of `a` that it came from.
#[derive(Clone, Copy, Default)]
struct Corner {
    offset: Vec3,
    on_a: Vec3,
}

/// Room for a simplex and a new corner.
type Corners = [Corner; 4];

/// Up to three of the corners, by their places, and their point nearest the origin.
#[derive(Clone, Copy)]
struct Simplex {
    places: [u8; 3],
    count: u8,
    nearest: Corner,
}

impl Simplex {
    #[inline(always)]
    fn point(corners: &Corners, p: u8) -> Self {
        Self { places: [p; 3], count: 1, nearest: corners[usize::from(p & 3)] }
    }

    #[inline(always)]
    fn distance_squared(&self) -> f64 {
        self.nearest.offset.norm_squared()
    }

    #[inline(always)]
    fn nearer(self, other: Self) -> Self {
        if other.distance_squared() < self.distance_squared() { other } else { self }
    }

    #[inline(always)]
    fn segment(corners: &Corners, [i, j]: [u8; 2]) -> Self {
        let (p, q) = (&corners[usize::from(i & 3)], &corners[usize::from(j & 3)]);
        let edge = q.offset - p.offset;
        let (along, length) = (-p.offset.dot(&edge), edge.norm_squared());
        if along <= 0.0 || along >= length {
            return Self::point(corners, if along <= 0.0 { i } else { j });
        }
        let inverse = 1.0 / length;
        let offset = edge.cross(&p.offset.cross(&edge)) * inverse;
        let on_a = p.on_a + (q.on_a - p.on_a) * (along * inverse);
        Self { places: [i, j, j], count: 2, nearest: Corner { offset, on_a } }
    }

    /// The first corner is the newest, so the answer can't be on the side without it.
    #[inline]
    fn triangle(corners: &Corners, places @ [i, j, k]: [u8; 3]) -> Self {
        let (p, q, r) = (&corners[usize::from(i & 3)], &corners[usize::from(j & 3)], &corners[usize::from(k & 3)]);
        let (u, v) = (q.offset - p.offset, r.offset - p.offset);
        let normal = u.cross(&v);
        let area = normal.norm_squared();
        let (at_q, at_r) = (v.cross(&p.offset).dot(&normal), p.offset.cross(&u).dot(&normal));
        if at_q > 0.0 && at_r > 0.0 && at_q + at_r < area {
            let inverse = 1.0 / area;
            let on_a = p.on_a + ((q.on_a - p.on_a) * at_q + (r.on_a - p.on_a) * at_r) * inverse;
            let nearest = Corner { offset: normal * (normal.dot(&p.offset) * inverse), on_a };
            return Self { places, count: 3, nearest };
        }
        Self::segment(corners, [i, j]).nearer(Self::segment(corners, [i, k]))
    }

    /// The simplex with one more corner, which takes a free place, or `None` if they enclose the origin.
    #[inline(always)]
    fn with(&self, corners: &mut Corners, corner: Corner) -> Option<Self> {
        let [p, q, r] = self.places;
        let new = (1u8 << p | 1 << q | 1 << r).trailing_ones() as u8;
        corners[usize::from(new & 3)] = corner;
        match self.count {
            1 => Some(Self::segment(corners, [new, p])),
            2 => Some(Self::triangle(corners, [new, p, q])),
            _ => {
                let edge = |place: u8| corners[usize::from(place & 3)].offset - corner.offset;
                let mut best: Option<Self> = None;
                for (p, q, opposite) in [(p, q, r), (q, r, p), (r, p, q)] {
                    let normal = edge(p).cross(&edge(q));
                    if normal.dot(&corner.offset) * normal.dot(&edge(opposite)) >= 0.0 {
                        let side = Self::triangle(corners, [new, p, q]);
                        best = Some(best.map_or(side, |best| best.nearer(side)));
                    }
                }
                best
            }
        }
    }
}

/// The closest points of `a` and of `b` moved by `shift`, starting from the unit axis `guess`.
///
/// If the two overlap, the gap is the best that was seen, and is not positive once the shift is counted.
pub(super) fn closest(a: &Core, b: &Core, shift: Vec3, guess: Vec3, precision: f64) -> Closest {
    match (a, b) {
        (Core::Triangle(a), Core::Triangle(b)) => {
            search(|to| corner_of(a, to), |to| corner_of(b, to), shift, guess, precision)
        }
        (Core::Quad(a), Core::Quad(b)) => {
            search(|to| corner_of_quad(a, to), |to| corner_of_quad(b, to), shift, guess, precision)
        }
        _ => search(|to| a.support(to), |to| b.support(to), shift, guess, precision),
    }
}

#[inline(always)]
fn search(a: impl Fn(Vec3) -> Vec3, b: impl Fn(Vec3) -> Vec3, shift: Vec3, guess: Vec3, precision: f64) -> Closest {
    let corner = |normal: Vec3| {
        let on_a = a(normal);
        Corner { offset: b(-normal) - on_a + shift, on_a }
    };
    let mut corners = [corner(guess); 4];
    let mut simplex = Simplex::point(&corners, 0);
    let (mut normal, mut gap) = (guess, guess.dot(&simplex.nearest.offset));
    for _ in 0..MAX_ROUNDS {
        let distance = simplex.distance_squared().sqrt();
        if distance <= precision {
            break;
        }
        let axis = simplex.nearest.offset * (1.0 / distance);
        let next = corner(axis);
        let along = axis.dot(&next.offset);
        if along >= gap - precision {
            (normal, gap) = (axis, along);
        }
        if distance - along <= precision {
            break;
        }
        match simplex.with(&mut corners, next) {
            Some(smaller) if smaller.distance_squared() < simplex.distance_squared() => simplex = smaller,
            _ => break,
        }
    }
    let Corner { offset, on_a } = simplex.nearest;
    Closest { normal, gap: gap - normal.dot(&shift), on_a, on_b: on_a + offset - shift, flat: simplex.count == 3 }
}
