//! A binary space partition of a static closed mesh, for point-in-solid tests and segment traces.
//!
//! Planes cut space into convex cells that are each all solid or all empty, so a query tests no triangle. Where that
//! can't be trusted, the mesh's own tree answers in its place: in a cell too thin to judge, in a part that would cost
//! too much to build, and for a segment that meets two planes at once. Those cost time, never a wrong answer.

mod build;
mod fragment;

use crate::mesh::MeshTree;
use crate::tuning::{BSP_CLEARANCE, BSP_OUTER, BSP_TIE};
use carom_geometry::Vec3;
use std::ops::ControlFlow;
use std::sync::Arc;

/// The points at which `normal·point = offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Plane {
    normal: Vec3,
    offset: f64,
}

impl Plane {
    #[inline(always)]
    fn height(&self, point: Vec3) -> f64 {
        self.normal.dot(&point) - self.offset
    }
}

/// A convex cell: the index of the node that cuts it, or what fills it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Cell(u32);

impl Cell {
    const EMPTY: Self = Self(u32::MAX);
    const SOLID: Self = Self(u32::MAX - 1);
    /// Left to the mesh's own tree.
    const UNKNOWN: Self = Self(u32::MAX - 2);
}

#[derive(Clone, Copy, Debug)]
struct Node {
    plane: Plane,
    /// Below the plane, then above it.
    cells: [Cell; 2],
}

/// Where a segment first passes into or out of a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trace {
    /// The share of the segment, from 0 to 1.
    pub time: f64,
    /// The surface's unit normal, on the side that the segment came from.
    pub normal: Vec3,
}

/// The partition. Points are in the mesh's own axes.
#[derive(Clone, Debug)]
pub struct Bsp {
    mesh: Arc<MeshTree>,
    /// Planes are measured from the middle of the mesh's box, in units of half its longest side.
    origin: Vec3,
    per_metre: f64,
    /// Half the sides of the outermost cell, in units.
    half: Vec3,
    root: Cell,
    nodes: Vec<Node>,
}

impl Bsp {
    /// `None` if the mesh isn't closed. It may face either way and cross itself: solid is as [`MeshTree::contains`].
    ///
    /// There are at most 32 nodes for each triangle, in at most 64 levels, which bounds the time and the memory.
    pub fn new(mesh: Arc<MeshTree>) -> Option<Self> {
        mesh.interior()?;
        let bounds = mesh.mesh().bounds();
        let per_metre = 2.0 / bounds.size().max();
        let half = (bounds.size() * (0.5 * per_metre)).add_scalar(BSP_OUTER - 1.0);
        let mut bsp = Self { mesh, origin: bounds.center(), per_metre, half, root: Cell::UNKNOWN, nodes: Vec::new() };
        (bsp.root, bsp.nodes) = build::build(&bsp);
        Some(bsp)
    }

    /// How many planes cut the cells. Each takes 40 bytes.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    fn measure(&self, point: Vec3) -> Vec3 {
        (point - self.origin) * self.per_metre
    }

    /// How far from a surface a point has to be for the mesh to be asked about it, in units.
    fn clearance(&self) -> f64 {
        // Going back to the mesh's own axes rounds the point once more.
        BSP_CLEARANCE + 4.0 * f64::EPSILON * self.origin.amax() * self.per_metre
    }

    /// Whether the point is in the solid. A point on the surface may get either answer.
    pub fn contains(&self, point: Vec3) -> bool {
        let place = self.measure(point);
        if !(0..3).all(|i| place[i].abs() <= self.half[i]) {
            return false;
        }
        let mut cell = self.root;
        while let Some(node) = self.nodes.get(cell.0 as usize) {
            cell = node.cells[usize::from(node.plane.height(place) > 0.0)];
        }
        if cell == Cell::UNKNOWN { self.mesh.contains(point) } else { cell == Cell::SOLID }
    }

    /// The first point at which the segment passes into the solid, or out of it if it starts inside.
    pub fn trace(&self, from: Vec3, to: Vec3) -> Option<Trace> {
        let (start, travel) = (self.measure(from), (to - from) * self.per_metre);
        let mut span = [0.0f64, 1.0];
        for i in 0..3 {
            let (reach, slowness) = (self.half[i].copysign(travel[i]), 1.0 / travel[i]);
            span = [span[0].max((-reach - start[i]) * slowness), span[1].min((reach - start[i]) * slowness)];
        }
        if span[0] > span[1] {
            return None;
        }
        let tie = BSP_TIE * (1.0 + start.amax() + travel.amax());
        let mut walk = Walk { nodes: &self.nodes, start, travel, tie, filling: None, crossed: Vec3::zeros() };
        match walk.through(self.root, span) {
            ControlFlow::Continue(()) => None,
            ControlFlow::Break(Some(time)) => {
                Some(Trace { time, normal: if walk.crossed.dot(&travel) > 0.0 { -walk.crossed } else { walk.crossed } })
            }
            ControlFlow::Break(None) => {
                let heading = (to - from).normalize();
                let stops = |time: f64| self.is_boundary(from.lerp(&to, time), heading);
                let hit = self.mesh.cast_ray_where(from, to - from, 1.0, stops)?;
                Some(Trace { time: hit.time, normal: hit.normal })
            }
        }
    }

    /// Whether there is both solid and empty space next to a point of a triangle. Where shells overlap, a triangle may
    /// have the same on both sides.
    ///
    /// A look each way along the unit vector `heading` nearly always settles it. The corners of a small cube are for a
    /// segment that runs along another surface.
    fn is_boundary(&self, point: Vec3, heading: Vec3) -> bool {
        let reach = self.clearance() / self.per_metre;
        let is_solid = |offset: Vec3| self.mesh.contains(point + offset * reach);
        let corners = (0..8).map(|bits| Vec3::from_fn(|axis, _| if bits >> axis & 1 == 0 { 1.0 } else { -1.0 }));
        let before = is_solid(-heading);
        [heading].into_iter().chain(corners).any(|offset| is_solid(offset) != before)
    }
}

/// A segment on its way through the cells, nearest first.
struct Walk<'a> {
    nodes: &'a [Node],
    start: Vec3,
    travel: Vec3,
    tie: f64,
    /// What fills the cells so far.
    filling: Option<Cell>,
    /// The normal of the last plane that was crossed.
    crossed: Vec3,
}

impl Walk<'_> {
    /// Breaks with the time at which the filling changes, or with `None` if the planes can't say.
    fn through(&mut self, mut cell: Cell, [mut enter, exit]: [f64; 2]) -> ControlFlow<Option<f64>> {
        while let Some(Node { plane, cells }) = self.nodes.get(cell.0 as usize) {
            let (height, rate) = (plane.height(self.start), plane.normal.dot(&self.travel));
            let (first, last) = (height + rate * enter, height + rate * exit);
            if !(first.abs() > self.tie && last.abs() > self.tie) {
                return ControlFlow::Break(None);
            }
            if (first > 0.0) != (last > 0.0) {
                let time = -height / rate;
                self.through(cells[usize::from(first > 0.0)], [enter, time])?;
                (enter, self.crossed) = (time, plane.normal);
            }
            cell = cells[usize::from(last > 0.0)];
        }
        match cell {
            Cell::UNKNOWN => ControlFlow::Break(None),
            _ if *self.filling.get_or_insert(cell) != cell => ControlFlow::Break(Some(enter)),
            _ => ControlFlow::Continue(()),
        }
    }
}
