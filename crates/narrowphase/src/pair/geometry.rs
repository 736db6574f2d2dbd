//! A shape as convex pieces under a tree.

use super::quads::Quads;
use crate::convex::{Core, Piece};
use crate::mesh::{MeshTree, Neighbours, build_once};
use crate::tuning::FEW_CORNERS;
use carom_geometry::{Aabb, Frame, Hull, MassProperties, Mat3, Solid, Survey, TriMesh, Triangle, Vec3};
use carom_midphase::Tree;
use std::sync::OnceLock;

/// What a [`Geometry`] is made of.
#[derive(Debug)]
#[allow(
    clippy::large_enum_variant,
    reason = "there is one for each shape, and a box would add a hop to every triangle"
)]
pub enum Form {
    /// One convex solid.
    Solid(Solid),
    /// A surface of triangles.
    Mesh(MeshTree),
    /// Boxes and hulls that don't overlap.
    Union(Vec<Solid>),
}

/// How a shape's mass is spread.
#[derive(Clone, Copy, Debug)]
pub enum Matter {
    /// Through a volume, at density 1.
    Volume(MassProperties),
    /// Over an open surface, at unit mass for each unit of area.
    Shell(MassProperties),
}

/// A shape in its own axes, with what is derived from it.
#[derive(Debug)]
pub struct Geometry {
    form: Form,
    bounds: Aabb,
    thickness: f64,
    radius: f64,
    tree: OnceLock<Tree>,
    quads: OnceLock<Option<Quads>>,
    neighbours: OnceLock<Neighbours>,
    outermost: OnceLock<(Vec<Vec3>, f64)>,
    matter: OnceLock<Option<Matter>>,
    width: OnceLock<f64>,
}

impl Geometry {
    /// Measures a form. A union must have at least one solid.
    pub fn new(form: Form) -> Self {
        let (bounds, thickness) = match &form {
            Form::Solid(solid) => (solid.bounds(), solid.thickness()),
            Form::Mesh(mesh) => (mesh.mesh().bounds(), 0.0),
            Form::Union(solids) => (
                solids.iter().fold(Aabb::EMPTY, |all, solid| all.union(&solid.bounds())),
                solids.iter().map(Solid::thickness).fold(f64::INFINITY, f64::min),
            ),
        };
        let radius = match &form {
            Form::Solid(Solid::Plane { .. }) => f64::INFINITY,
            Form::Solid(solid) => Piece::from(solid).core.sphere().1 + Piece::from(solid).radius,
            Form::Mesh(mesh) => {
                let from_center = |corner: Vec3| (corner - bounds.center()).norm_squared();
                mesh.mesh().triangles().flatten().map(from_center).fold(0.0, f64::max).sqrt()
            }
            Form::Union(_) => 0.5 * bounds.size().norm(),
        };
        let (tree, quads, neighbours, outermost, matter, width) = Default::default();
        Self { form, bounds, thickness, radius, tree, quads, neighbours, outermost, matter, width }
    }

    /// What it is made of.
    #[inline]
    pub fn form(&self) -> &Form {
        &self.form
    }

    /// The box round it.
    #[inline]
    pub fn bounds(&self) -> &Aabb {
        &self.bounds
    }

    /// The centre and radius of a sphere that holds it. A plane's is infinite.
    #[inline]
    pub fn sphere(&self) -> (Vec3, f64) {
        (if self.radius.is_finite() { self.bounds.center() } else { Vec3::zeros() }, self.radius)
    }

    /// The smallest extent of its thinnest piece: zero for a mesh, and infinite for a plane.
    #[inline]
    pub fn thickness(&self) -> f64 {
        self.thickness
    }

    /// Its smallest extent. A mesh may lie askew in its file, so it is also measured along the axes that its faces favour.
    pub fn width(&self) -> f64 {
        *self.width.get_or_init(|| {
            let (Form::Mesh(mesh), size) = (&self.form, self.bounds.size()) else { return self.bounds.size().min() };
            let weighed = |[p, q, r]: Triangle| {
                let area = ((q - p) / size.max()).cross(&((r - p) / size.max()));
                area.try_normalize(0.0).map(|normal| area * normal.transpose())
            };
            let axes = mesh.mesh().triangles().filter_map(weighed).sum::<Mat3>().symmetric_eigen().eigenvectors;
            let turned = Aabb::of(mesh.mesh().triangles().flatten().map(|corner| axes.tr_mul(&corner)));
            turned.size().min().min(size.min())
        })
    }

    /// The radius, if it is a ball.
    #[inline]
    pub fn ball(&self) -> Option<f64> {
        if let Form::Solid(Solid::Sphere { radius }) = self.form { Some(radius) } else { None }
    }

    /// The outward normal, if it is a plane.
    #[inline]
    pub fn plane(&self) -> Option<Vec3> {
        if let Form::Solid(Solid::Plane { normal }) = self.form { Some(normal) } else { None }
    }

    /// Whether it is a surface with no inside.
    #[inline]
    pub fn is_mesh(&self) -> bool {
        matches!(self.form, Form::Mesh(_))
    }

    /// Its mass. A plane has none.
    pub fn matter(&self) -> Option<Matter> {
        *self.matter.get_or_init(|| match &self.form {
            Form::Solid(solid) => solid.mass().map(Matter::Volume),
            Form::Mesh(mesh) => {
                let shell = || Matter::Shell(MassProperties::shell_of(mesh.mesh()));
                Some(Survey::of(mesh.mesh()).solid.map_or_else(shell, Matter::Volume))
            }
            Form::Union(solids) => {
                Some(Matter::Volume(MassProperties::sum(&solids.iter().filter_map(Solid::mass).collect::<Vec<_>>())))
            }
        })
    }

    /// How many pieces it has.
    pub fn piece_count(&self) -> u32 {
        match &self.form {
            Form::Solid(_) => 1,
            Form::Mesh(mesh) => mesh.mesh().faces().len() as u32,
            Form::Union(solids) => solids.len() as u32,
        }
    }

    /// One of its pieces.
    #[inline]
    pub fn piece(&self, index: u32) -> Piece<'_> {
        match &self.form {
            Form::Solid(solid) => solid.into(),
            Form::Mesh(mesh) => Core::Triangle(mesh.mesh().triangle(index)).into(),
            Form::Union(solids) => (&solids[index as usize]).into(),
        }
    }

    /// The tree over its pieces.
    #[inline]
    pub fn tree(&self) -> &Tree {
        match &self.form {
            Form::Mesh(mesh) => mesh.tree(),
            Form::Solid(_) => self.tree.get_or_init(|| Tree::of_boxes(&[self.bounds])),
            Form::Union(solids) => {
                build_once(&self.tree, || Tree::of_boxes(&solids.iter().map(Solid::bounds).collect::<Vec<_>>()))
            }
        }
    }

    /// A mesh as fewer pieces, if it can be.
    #[inline]
    pub(super) fn quads(&self) -> Option<(&Quads, &TriMesh)> {
        let Form::Mesh(mesh) = &self.form else { return None };
        build_once(&self.quads, || Quads::of(mesh.mesh())).as_ref().map(|quads| (quads, mesh.mesh()))
    }

    /// A mesh, and how its vertices are joined.
    #[inline]
    pub(super) fn neighbours(&self) -> Option<(&Neighbours, &TriMesh)> {
        let Form::Mesh(mesh) = &self.form else { return None };
        Some((self.neighbours.get_or_init(|| Neighbours::of(mesh.mesh())), mesh.mesh()))
    }

    /// This shape and `other` as one convex piece each, if they are that to each other. A plane meets only the
    /// hull of a concave shape.
    #[inline]
    pub fn convex_with<'a>(&'a self, other: &'a Geometry) -> Option<[Piece<'a>; 2]> {
        match (&self.form, &other.form) {
            (Form::Solid(a), Form::Solid(b)) => Some([a.into(), b.into()]),
            (Form::Solid(plane @ Solid::Plane { .. }), _) => {
                let (points, reach) = other.outermost.get_or_init(|| other.find_outermost());
                Some([plane.into(), Core::Cloud(Frame::IDENTITY, points, *reach).into()])
            }
            _ => None,
        }
    }

    /// The corners that a plane can touch, and their greatest distance from the origin.
    fn find_outermost(&self) -> (Vec<Vec3>, f64) {
        let mut points = Vec::new();
        (0..self.piece_count()).for_each(|index| self.piece(index).core.corners(Vec3::z(), |point| points.push(point)));
        points.sort_unstable_by_key(|point| point.map(f64::to_bits).data.0);
        points.dedup();
        if points.len() > FEW_CORNERS
            && let Ok(hull) = Hull::new(&points)
        {
            points = hull.vertices().to_vec();
        }
        let reach = points.iter().map(Vec3::norm).fold(0.0, f64::max);
        (points, reach)
    }
}
