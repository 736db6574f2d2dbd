//! Closest points of two convex cores, by Gilbert, Johnson and Keerthi's method.
//!
//! What contacts need most from it is the axis. Resting bodies are only a few roundings apart, where the direction
//! between two closest points is noise. So the axis is taken from the simplex's own edges, and the gap is always
//! measured along that axis.

use super::Core;
use super::piece::{corner_of, corner_of_quad};
use crate::tuning::{GJK_ROUNDS, ROUGH_GAP};
use carom_geometry::{Frame, Hull, Vec3};
use fearless_simd::{Level, Simd, dispatch};
use serde::{Deserialize, Serialize};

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

/// How well a search is to know the distance, in metres.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    pub least: f64,
    /// Beyond this distance, a share of the excess is enough.
    pub far: f64,
}

/// The simplex at which a search of two hulls ended, as indices of their vertices. The next search mostly ends there
/// too, so starting from it takes one round instead of about six.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Witness {
    vertices: [[u32; 2]; 3],
    count: u8,
}

/// A core's support function, which is all that the search needs of it.
trait Support {
    /// A point that is farthest along `direction`, and its number if it is a hull's vertex.
    fn farthest(&self, direction: Vec3) -> (Vec3, u32);
}

impl<F: Fn(Vec3) -> Vec3> Support for F {
    #[inline(always)]
    fn farthest(&self, direction: Vec3) -> (Vec3, u32) {
        (self(direction), 0)
    }
}

struct PlacedHull<'a, S>(S, &'a Frame, &'a Hull);

impl<S: Simd> PlacedHull<'_, S> {
    #[inline(always)]
    fn vertex(&self, index: u32) -> (Vec3, u32) {
        (self.1.to_world(self.2.vertices()[index as usize]), index)
    }
}

impl<S: Simd> Support for PlacedHull<'_, S> {
    #[inline(always)]
    fn farthest(&self, direction: Vec3) -> (Vec3, u32) {
        self.vertex(self.2.farthest_with(self.0, self.1.unrotate(direction)) as u32)
    }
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

    #[inline(always)]
    fn free_place(&self) -> u8 {
        let [p, q, r] = self.places;
        (1u8 << p | 1 << q | 1 << r).trailing_ones() as u8
    }

    /// The simplex with one more corner, or `None` if they enclose the origin.
    #[inline(always)]
    fn with(&self, corners: &Corners, new: u8) -> Option<Self> {
        let ([p, q, r], corner) = (self.places, &corners[usize::from(new & 3)]);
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

/// The closest points of `a` and of `b` moved by `shift`, starting from the unit axis `guess`. The witness must be new,
/// or from these two cores.
///
/// If the two overlap, the gap is the best that was seen, and is not positive once the shift is counted.
pub(super) fn closest(
    a: &Core,
    b: &Core,
    shift: Vec3,
    guess: Vec3,
    precision: Precision,
    witness: &mut Witness,
) -> Closest {
    let mut search = Search { shift, guess, precision, corners: Default::default(), vertices: Default::default() };
    match (a, b) {
        (Core::Triangle(a), Core::Triangle(b)) => search.afresh(&|to| corner_of(a, to), &|to| corner_of(b, to)),
        (Core::Quad(a), Core::Quad(b)) => search.afresh(&|to| corner_of_quad(a, to), &|to| corner_of_quad(b, to)),
        (Core::Hull(first, a), Core::Hull(second, b)) => dispatch!(Level::new(), simd => {
            search.resume(&PlacedHull(simd, first, a), &PlacedHull(simd, second, b), witness)
        }),
        _ => search.afresh(&|to| a.support(to), &|to| b.support(to)),
    }
}

struct Search {
    shift: Vec3,
    guess: Vec3,
    precision: Precision,
    corners: Corners,
    /// The vertex of each hull that each corner came from.
    vertices: [[u32; 2]; 4],
}

impl Search {
    /// Makes a corner of a point of each core, and returns its offset.
    #[inline(always)]
    fn put(&mut self, place: u8, (on_a, first): (Vec3, u32), (on_b, second): (Vec3, u32)) -> Vec3 {
        let (place, offset) = (usize::from(place & 3), on_b - on_a + self.shift);
        (self.corners[place], self.vertices[place]) = (Corner { offset, on_a }, [first, second]);
        offset
    }

    /// Makes the lowest corner along an axis, and returns its height.
    #[inline(always)]
    fn probe(&mut self, a: &impl Support, b: &impl Support, place: u8, axis: Vec3) -> f64 {
        axis.dot(&self.put(place, a.farthest(axis), b.farthest(-axis)))
    }

    #[inline(always)]
    fn afresh(&mut self, a: &impl Support, b: &impl Support) -> Closest {
        let gap = self.probe(a, b, 0, self.guess);
        self.descend(a, b, &mut Simplex::point(&self.corners, 0), gap)
    }

    #[inline(always)]
    fn resume<S: Simd>(&mut self, a: &PlacedHull<S>, b: &PlacedHull<S>, witness: &mut Witness) -> Closest {
        let gap = self.probe(a, b, 0, self.guess);
        for (place, [first, second]) in (0..witness.count).zip(witness.vertices) {
            self.put(place, a.vertex(first), b.vertex(second));
        }
        let mut simplex = match witness.count {
            0 | 1 => Simplex::point(&self.corners, 0),
            2 => Simplex::segment(&self.corners, [0, 1]),
            _ => match Simplex::triangle(&self.corners, [0, 1, 2]) {
                whole @ Simplex { count: 3, .. } => whole,
                side => side.nearer(Simplex::segment(&self.corners, [1, 2])),
            },
        };
        let found = self.descend(a, b, &mut simplex, gap);
        let vertices = simplex.places.map(|place| self.vertices[usize::from(place & 3)]);
        *witness = Witness { vertices, count: simplex.count };
        found
    }

    /// `gap` is that along the guess.
    #[inline(always)]
    fn descend(&mut self, a: &impl Support, b: &impl Support, simplex: &mut Simplex, mut gap: f64) -> Closest {
        let (shift, Precision { least: precision, far }, mut normal) = (self.shift, self.precision, self.guess);
        for _ in 0..GJK_ROUNDS {
            let distance = simplex.distance_squared().sqrt();
            if distance <= precision {
                break;
            }
            let (axis, new) = (simplex.nearest.offset * (1.0 / distance), simplex.free_place());
            let along = self.probe(a, b, new, axis);
            if along >= gap - precision {
                (normal, gap) = (axis, along);
            }
            if distance - along <= precision || distance - gap <= ROUGH_GAP * (gap - far) {
                break;
            }
            match simplex.with(&self.corners, new) {
                Some(smaller) if smaller.distance_squared() < simplex.distance_squared() => *simplex = smaller,
                _ => break,
            }
        }
        let Corner { offset, on_a } = simplex.nearest;
        Closest { normal, gap: gap - normal.dot(&shift), on_a, on_b: on_a + offset - shift, flat: simplex.count == 3 }
    }
}
