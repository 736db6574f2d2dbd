//! A convex polyhedron that grows by one vertex at a time.
//!
//! This is the beneath-beyond step: the triangles that a new point is above are removed, and the rim of the hole, the
//! horizon, is joined to the point. Every decision is exact, so the hole is always a disc and no triangle is ever a
//! line, however many of the points are coplanar, collinear or equal.

use super::grid::{GridPoint, area_vector, orientation};
use crate::Vec3;

/// The place of one triangle of the surface.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    /// Indices of vertices, anticlockwise from outside.
    pub corners: [u32; 3],
    /// The triangle across the edge that starts at each corner.
    pub neighbours: [u32; 3],
    pub removed: bool,
}

/// The convex hull of some grid points, as triangles. The number of a triangle that has been removed is used again.
#[derive(Clone, Debug)]
pub struct Polytope {
    /// Every point that has been added, in order, with those that are now inside.
    pub(super) vertices: Vec<Vec3>,
    pub(super) slots: Vec<Slot>,
    free: Vec<u32>,
    removed: Vec<u32>,
    added: Vec<u32>,
    /// For each vertex of the latest horizon, the new triangle whose edge on the horizon starts there.
    starting_at: Vec<u32>,
}

impl Polytope {
    /// A tetrahedron, or `None` if the points lie in one plane. Each triangle has the number of the corner it lacks.
    pub fn new(corners: [GridPoint; 4]) -> Option<Self> {
        let [a, b, c, d] = corners.map(|corner| corner.0);
        let volume = Some(orientation([a, b, c], d)).filter(|volume| volume.abs() > 0.0)?;
        let slot = |[p, q, r]: [u32; 3]| {
            let [p, q, r] = if volume > 0.0 { [p, q, r] } else { [p, r, q] };
            Slot { corners: [p, q, r], neighbours: [r, p, q], removed: false }
        };
        Some(Self {
            vertices: vec![a, b, c, d],
            slots: [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]].map(slot).into(),
            free: Vec::new(),
            removed: Vec::new(),
            added: vec![0, 1, 2, 3],
            starting_at: vec![0; 4],
        })
    }

    /// Whether a point is strictly outside a triangle's plane.
    #[inline]
    pub fn is_above(&self, triangle: u32, point: GridPoint) -> bool {
        self.elevation(triangle, point) > 0.0
    }

    /// Makes a vertex of a point that [is above](Self::is_above) the triangle `under`.
    pub fn add(&mut self, point: GridPoint, under: u32) {
        debug_assert!(self.is_above(under, point));
        let apex = self.vertices.len() as u32;
        self.vertices.push(point.0);
        self.starting_at.push(0);
        self.free.append(&mut self.removed);
        self.added.clear();

        self.remove(under);
        let mut visited = 0;
        while let Some(&triangle) = self.removed.get(visited) {
            let Slot { corners, neighbours, .. } = self.slots[triangle as usize];
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if self.slots[neighbour as usize].removed {
                    continue;
                }
                if self.is_above(neighbour, point) {
                    self.remove(neighbour);
                } else {
                    self.attach([corners[edge], corners[(edge + 1) % 3], apex], neighbour);
                }
            }
            visited += 1;
        }
        for &triangle in &self.added {
            let next = self.starting_at[self.slots[triangle as usize].corners[1] as usize];
            self.slots[triangle as usize].neighbours[1] = next;
            self.slots[next as usize].neighbours[2] = triangle;
        }
    }

    /// The triangles that the latest point brought, or the first four.
    pub fn added(&self) -> &[u32] {
        &self.added
    }

    /// The triangles that the latest point took away. None of their numbers is among the [added](Self::added).
    pub fn removed(&self) -> &[u32] {
        &self.removed
    }

    /// A vector along a triangle's outward normal, as long as twice its area in steps of the grid. It is never zero.
    #[inline]
    pub fn area(&self, triangle: u32) -> Vec3 {
        area_vector(self.corners(triangle))
    }

    /// The numbers of the triangles that make up the surface.
    pub(super) fn triangles(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.slots).filter(|(_, slot)| !slot.removed).map(|(triangle, _)| triangle)
    }

    #[inline]
    pub(super) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let [a, b, c] = self.slots[triangle as usize].corners;
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    /// A point's height above a triangle, times twice the triangle's area. The sign is exact.
    #[inline]
    pub(super) fn elevation(&self, triangle: u32, point: GridPoint) -> f64 {
        orientation(self.corners(triangle), point.0)
    }

    /// The [elevation](Self::elevation) of the far corner of the neighbour across one of a triangle's edges. It is
    /// negative where the surface is convex, and zero where it is flat.
    pub(super) fn fold(&self, triangle: u32, edge: usize) -> f64 {
        let Slot { corners, neighbours, .. } = self.slots[triangle as usize];
        let far = self.slots[neighbours[edge] as usize].corners.into_iter().find(|corner| !corners.contains(corner));
        far.map_or(f64::INFINITY, |far| self.elevation(triangle, GridPoint(self.vertices[far as usize])))
    }

    fn remove(&mut self, triangle: u32) {
        self.slots[triangle as usize].removed = true;
        self.removed.push(triangle);
    }

    /// Adds a triangle whose first edge is on the horizon, with the triangle `beyond` across it.
    fn attach(&mut self, corners: [u32; 3], beyond: u32) {
        let slot = Slot { corners, neighbours: [beyond; 3], removed: false };
        let triangle = self.free.pop().unwrap_or(self.slots.len() as u32);
        match self.slots.get_mut(triangle as usize) {
            Some(old) => *old = slot,
            None => self.slots.push(slot),
        }
        let other = &mut self.slots[beyond as usize];
        let edge = other.corners.iter().position(|&corner| corner == corners[1]).expect("neighbours share an edge");
        other.neighbours[edge] = triangle;
        self.starting_at[corners[0] as usize] = triangle;
        self.added.push(triangle);
    }
}
