//! The convex pieces that every shape is made of.

use crate::tuning::{ALONG_AXIS, CYLINDER_ON_END, EDGE_ON, SQUARE};
use carom_geometry::{Frame, Hull, Mat3, Solid, Triangle, Vec3, farthest, highest_of_four, perpendiculars};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A convex set with sharp edges.
#[derive(Clone, Copy, Debug)]
pub enum Core<'a> {
    /// The centre of a ball.
    Point(Vec3),
    /// The middle line of a capsule.
    Segment([Vec3; 2]),
    /// One triangle of a mesh.
    Triangle(Triangle),
    /// Two triangles of a mesh that make a flat, convex figure, or one with its last corner repeated.
    Quad([Vec3; 4]),
    /// A box about a frame's origin, with its half lengths.
    Cuboid(Frame, Vec3),
    /// A cylinder.
    Cylinder {
        /// The middle.
        center: Vec3,
        /// The unit axis.
        axis: Vec3,
        /// The radius.
        radius: f64,
        /// Half the length.
        half: f64,
    },
    /// A polyhedron.
    Hull(Frame, &'a Hull),
    /// The hull of some points, all within a distance of the frame's origin. It is only ever paired with a plane.
    Cloud(Frame, &'a [Vec3], f64),
    /// A half-space.
    Plane {
        /// The outward unit normal.
        normal: Vec3,
        /// A point on the surface.
        point: Vec3,
    },
}

/// All that is within `radius` of a core.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    /// The sharp shape inside.
    pub core: Core<'a>,
    /// How much it is rounded, in metres.
    pub radius: f64,
}

/// The part of a core that is farthest along some direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Feature {
    /// A corner, the centre of a ball, or a point of a cylinder's rim.
    #[default]
    Vertex,
    /// A straight edge, or the side of something round, along this unit vector.
    Edge(Vec3),
    /// A flat side, with this unit normal.
    Face(Vec3),
}

impl Feature {
    #[inline]
    pub(crate) fn is_face(&self) -> bool {
        matches!(self, Self::Face(_))
    }
}

/// The corners of a point, an edge or a face, in order round it.
pub(super) type Outline = SmallVec<[Vec3; 12]>;

impl<'a> From<Core<'a>> for Piece<'a> {
    fn from(core: Core<'a>) -> Self {
        Self { core, radius: 0.0 }
    }
}

impl<'a> From<&'a Solid> for Piece<'a> {
    #[inline]
    fn from(solid: &'a Solid) -> Self {
        let origin = Vec3::zeros();
        match *solid {
            Solid::Sphere { radius } => Self { core: Core::Point(origin), radius },
            Solid::Capsule { radius, half } => {
                Self { core: Core::Segment([-Vec3::z() * half, Vec3::z() * half]), radius }
            }
            Solid::Cuboid(ref bounds) => {
                Core::Cuboid(Frame { basis: Mat3::identity(), origin: bounds.center() }, bounds.size() * 0.5).into()
            }
            Solid::Cylinder { radius, half } => Core::Cylinder { center: origin, axis: Vec3::z(), radius, half }.into(),
            Solid::Hull(ref hull) => Core::Hull(Frame::IDENTITY, hull).into(),
            Solid::Plane { normal } => Core::Plane { normal, point: origin }.into(),
        }
    }
}

impl<'a> Piece<'a> {
    /// This piece, moved by `frame`.
    #[inline]
    pub fn placed(&self, frame: &Frame) -> Piece<'a> {
        let inner = |own: &Frame| Frame { basis: frame.basis * own.basis, origin: frame.to_world(own.origin) };
        let core = match self.core {
            Core::Point(point) => Core::Point(frame.to_world(point)),
            Core::Segment([p, q]) => Core::Segment([frame.to_world(p), frame.to_world(q)]),
            Core::Triangle([p, q, r]) => Core::Triangle([frame.to_world(p), frame.to_world(q), frame.to_world(r)]),
            Core::Quad([p, q, r, s]) => {
                Core::Quad([frame.to_world(p), frame.to_world(q), frame.to_world(r), frame.to_world(s)])
            }
            Core::Cuboid(ref own, half) => Core::Cuboid(inner(own), half),
            Core::Cylinder { center, axis, radius, half } => {
                Core::Cylinder { center: frame.to_world(center), axis: frame.rotate(axis), radius, half }
            }
            Core::Hull(ref own, hull) => Core::Hull(inner(own), hull),
            Core::Cloud(ref own, points, reach) => Core::Cloud(inner(own), points, reach),
            Core::Plane { normal, point } => Core::Plane { normal: frame.rotate(normal), point: frame.to_world(point) },
        };
        Piece { core, radius: self.radius }
    }
}

impl Core<'_> {
    /// A point that is farthest along `direction`. For a plane that must be its normal.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        match *self {
            Self::Point(point) | Self::Plane { point, .. } => point,
            Self::Segment(ref ends) => ends[farthest(ends, direction)],
            Self::Triangle(ref corners) => corner_of(corners, direction),
            Self::Quad(ref corners) => corner_of_quad(corners, direction),
            Self::Cuboid(ref frame, half) => frame.to_world(half.zip_map(&frame.unrotate(direction), f64::copysign)),
            Self::Cylinder { center, axis, radius, half } => {
                center + axis * half.copysign(axis.dot(&direction)) + outwards(axis, direction) * radius
            }
            Self::Hull(ref frame, hull) => frame.to_world(hull.vertices()[hull.farthest(frame.unrotate(direction))]),
            Self::Cloud(ref frame, points, _) => frame.to_world(points[farthest(points, frame.unrotate(direction))]),
        }
    }

    /// How far the core reaches along `direction`.
    #[inline(always)]
    pub fn height(&self, direction: Vec3) -> f64 {
        let higher = |a: f64, b: f64| if a > b { a } else { b };
        match self {
            Self::Triangle([p, q, r]) => higher(higher(p.dot(&direction), q.dot(&direction)), r.dot(&direction)),
            Self::Quad([p, q, r, s]) => {
                higher(higher(p.dot(&direction), q.dot(&direction)), higher(r.dot(&direction), s.dot(&direction)))
            }
            Self::Cuboid(frame, half) => frame.origin.dot(&direction) + frame.unrotate(direction).abs().dot(half),
            Self::Hull(frame, hull) => frame.origin.dot(&direction) + hull.height(frame.unrotate(direction)),
            _ => self.support(direction).dot(&direction),
        }
    }

    /// The centre and radius of a sphere that holds the core. A plane gives a point of itself.
    #[inline]
    pub fn sphere(&self) -> (Vec3, f64) {
        match *self {
            Self::Point(point) | Self::Plane { point, .. } => (point, 0.0),
            Self::Segment([p, q]) => ((p + q) * 0.5, 0.5 * (q - p).norm()),
            Self::Triangle([p, q, r]) => {
                let center = (p + q + r) * (1.0 / 3.0);
                let from = |corner: Vec3| (corner - center).norm_squared();
                (center, from(p).max(from(q)).max(from(r)).sqrt())
            }
            Self::Quad([p, q, r, s]) => {
                let center = (p + q + r + s) * 0.25;
                let from = |corner: Vec3| (corner - center).norm_squared();
                (center, from(p).max(from(q)).max(from(r).max(from(s))).sqrt())
            }
            Self::Cuboid(ref frame, half) => (frame.origin, half.norm()),
            Self::Cylinder { center, radius, half, .. } => (center, (radius * radius + half * half).sqrt()),
            Self::Hull(ref frame, hull) => (frame.to_world(hull.sphere().0), hull.sphere().1),
            Self::Cloud(ref frame, _, reach) => (frame.origin, reach),
        }
    }

    /// One of the two unit normals of a triangle or a quadrilateral.
    #[inline]
    pub(crate) fn flat_normal(&self) -> Option<Vec3> {
        match *self {
            Self::Triangle([p, q, r]) => (q - p).cross(&(r - p)).try_normalize(0.0),
            Self::Quad([p, q, r, s]) => (r - p).cross(&(s - q)).try_normalize(0.0),
            _ => None,
        }
    }

    /// Visits the outward normal of every flat side, unless it is a hull with more than `most`.
    pub(super) fn face_normals(&self, most: usize, mut visit: impl FnMut(Vec3)) {
        let mut both = |normal: Vec3| [normal, -normal].into_iter().for_each(&mut visit);
        match *self {
            Self::Triangle(_) | Self::Quad(_) => self.flat_normal().into_iter().for_each(both),
            Self::Cuboid(ref frame, _) => (0..3).for_each(|i| both(frame.basis.column(i).into())),
            Self::Cylinder { axis, .. } => both(axis),
            Self::Hull(ref frame, hull) if hull.faces().len() <= most => {
                hull.faces().iter().for_each(|face| visit(frame.rotate(face.normal)))
            }
            _ => {}
        }
    }

    /// The normal of the flat side that faces most along the unit vector `direction`, if one faces that way.
    pub fn face_normal(&self, direction: Vec3) -> Option<Vec3> {
        let mut corners = Outline::new();
        Some(self.feature(direction, &mut corners)).filter(|_| corners.len() > 2)
    }

    /// What is farthest along the unit vector `direction`.
    #[inline]
    pub(crate) fn facing(&self, direction: Vec3) -> Feature {
        match *self {
            Self::Plane { normal, .. } => return Feature::Face(normal),
            Self::Point(_) | Self::Cloud(..) => return Feature::Vertex,
            _ => {}
        }
        let mut corners = Outline::new();
        let (normal, count) = (self.feature(direction, &mut corners), corners.len());
        if count > 2 && normal.cross(&direction).norm_squared() < SQUARE * SQUARE {
            return Feature::Face(normal);
        }
        if count > 2 && matches!(self, Self::Cylinder { .. }) {
            return Feature::Vertex;
        }
        let top = farthest(&corners, direction);
        let edges =
            [1, count - 1].into_iter().filter_map(|on| (corners[(top + on) % count] - corners[top]).try_normalize(0.0));
        edges.into_iter().find(|edge| edge.dot(&direction).abs() < SQUARE).map_or(Feature::Vertex, Feature::Edge)
    }

    /// Adds to an empty outline the support feature along the unit vector `direction`: the corner, edge or face with
    /// which the core would touch something there. If that is a face, returns its outward normal.
    pub(super) fn feature(&self, direction: Vec3, corners: &mut Outline) -> Vec3 {
        let mut show = |points: &[Vec3], normal: Vec3| {
            points.iter().for_each(|&point| corners.push(point));
            normal
        };
        let normal = match *self {
            Self::Point(_) | Self::Plane { .. } | Self::Cloud(..) => show(&[self.support(direction)], direction),
            Self::Segment(ends) => show(&ends, direction),
            Self::Quad([p, q, r, s]) if r != s => {
                let normal = (r - p).cross(&(s - q)).normalize();
                if normal.dot(&direction) < 0.0 { show(&[p, s, r, q], -normal) } else { show(&[p, q, r, s], normal) }
            }
            Self::Triangle([p, q, r]) | Self::Quad([p, q, r, _]) => {
                let normal = (q - p).cross(&(r - p)).try_normalize(0.0).unwrap_or_default();
                if normal.dot(&direction) < 0.0 { show(&[p, r, q], -normal) } else { show(&[p, q, r], normal) }
            }
            Self::Cuboid(ref frame, half) => {
                let local = frame.unrotate(direction);
                let (i, sign) = (local.iamax(), local[local.iamax()].signum());
                let edge = |k: usize| frame.basis.column(k % 3) * half[k % 3];
                let (middle, u, v) = (frame.origin + edge(i) * sign, edge(i + 1) * sign, edge(i + 2));
                show(&[middle + u + v, middle - u + v, middle - u - v, middle + u - v], frame.basis.column(i) * sign)
            }
            Self::Cylinder { center, axis, radius, half } => {
                let (along, out) = (axis.dot(&direction), outwards(axis, direction) * radius);
                let up = axis * along.signum();
                if along.abs() < CYLINDER_ON_END {
                    show(&[center + out + up * half, center + out - up * half], direction)
                } else {
                    show(&rim(center + up * half, up, out), up)
                }
            }
            Self::Hull(ref frame, hull) => {
                let face = hull.face_towards(frame.unrotate(direction));
                face.corners.iter().for_each(|&i| corners.push(frame.to_world(hull.vertices()[i as usize])));
                frame.rotate(face.normal)
            }
        };
        if corners.len() > 2 && normal.dot(&direction) < EDGE_ON {
            corners.sort_by(|p, q| q.dot(&direction).total_cmp(&p.dot(&direction)));
            corners.truncate(2);
        }
        normal
    }

    /// Visits every point at which the core could rest on a plane that lies along `direction`.
    pub(crate) fn corners(&self, direction: Vec3, mut visit: impl FnMut(Vec3)) {
        match *self {
            Self::Point(point) | Self::Plane { point, .. } => visit(point),
            Self::Segment(ends) => ends.into_iter().for_each(visit),
            Self::Triangle(corners) => corners.into_iter().for_each(visit),
            Self::Quad(corners) => corners.into_iter().for_each(visit),
            Self::Cuboid(ref frame, half) => (0..8).for_each(|bits| {
                visit(frame.to_world(Vec3::from_fn(|i, _| if bits >> i & 1 == 0 { half[i] } else { -half[i] })));
            }),
            Self::Cylinder { .. } => {
                let mut corners = Outline::new();
                self.feature(direction, &mut corners);
                corners.iter().copied().for_each(visit);
            }
            Self::Hull(ref frame, hull) => hull.vertices().iter().for_each(|&point| visit(frame.to_world(point))),
            Self::Cloud(ref frame, points, _) => points.iter().for_each(|&point| visit(frame.to_world(point))),
        }
    }
}

/// The first corner that is farthest along `direction`, chosen without a branch.
#[inline(always)]
pub(super) fn corner_of(corners: &Triangle, direction: Vec3) -> Vec3 {
    let (p, q, r) = (corners[0].dot(&direction), corners[1].dot(&direction), corners[2].dot(&direction));
    corners[std::hint::select_unpredictable((r > p) & (r > q), 2, usize::from(q > p))]
}

/// As [`corner_of`], for four.
#[inline(always)]
pub(super) fn corner_of_quad(corners @ [p, q, r, s]: &[Vec3; 4], direction: Vec3) -> Vec3 {
    corners[highest_of_four([p.dot(&direction), q.dot(&direction), r.dot(&direction), s.dot(&direction)])]
}

/// The unit vector across `axis` that is most along `direction`.
#[inline]
pub(crate) fn outwards(axis: Vec3, direction: Vec3) -> Vec3 {
    // A second cross product leaves it across the axis even when the first is mostly rounding.
    axis.cross(&direction)
        .cross(&axis)
        .try_normalize(ALONG_AXIS * direction.amax())
        .unwrap_or_else(|| perpendiculars(axis)[0])
}

/// Eight points of a circle, from `center + first` on.
fn rim(center: Vec3, axis: Vec3, first: Vec3) -> [Vec3; 8] {
    const D: f64 = std::f64::consts::FRAC_1_SQRT_2;
    let second = axis.cross(&first);
    [(1.0, 0.0), (D, D), (0.0, 1.0), (-D, D), (-1.0, 0.0), (-D, -D), (0.0, -1.0), (D, -D)]
        .map(|(cos, sin)| center + first * cos + second * sin)
}
