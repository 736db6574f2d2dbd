//! Builds a BSP, by choosing the plane that cuts each cell.
//!
//! A tree of the triangles' own planes is as deep as a convex surface has triangles. So axis-aligned planes compete
//! with them: they halve a curved region until a few triangles are left, and fence off the empty space round it.

use super::fragment::Fragment;
use super::{Bsp, Cell, Node, Plane};
use crate::tuning::{
    BSP_CENTERING_STEPS, BSP_DEPTH, BSP_FENCE_MARGIN, BSP_FEWEST_FENCED, BSP_FEWEST_HALVED, BSP_NODES_PER_TRIANGLE,
    BSP_OWN_PLANES, BSP_SAMPLES, BSP_WORTH_FENCING,
};
use carom_geometry::{Aabb, Vec3};

/// The root cell and the nodes.
pub(super) fn build(bsp: &Bsp) -> (Cell, Vec<Node>) {
    let mesh = bsp.mesh.mesh();
    let fragments = mesh.triangles().filter_map(|triangle| Fragment::whole(triangle.map(|p| bsp.measure(p))));
    let walls = (0..6).map(|k| Plane { normal: Vec3::ith(k / 2, [1.0, -1.0][k % 2]), offset: -bsp.half[k / 2] });
    let mut builder = Builder { bsp, nodes: Vec::new(), walls: walls.collect() };
    let budget = mesh.faces().len().saturating_mul(BSP_NODES_PER_TRIANGLE).min(Cell::UNKNOWN.0 as usize);
    let outermost = Aabb::around(Vec3::zeros(), bsp.half);
    (builder.cell(fragments.collect(), Some(outermost), budget), builder.nodes)
}

struct Builder<'a> {
    bsp: &'a Bsp,
    nodes: Vec<Node>,
    /// The current cell is above all of these: the six sides of the outermost cell, then one for each level.
    walls: Vec<Plane>,
}

/// A plane to cut by.
#[derive(Clone, Copy)]
struct Cut {
    plane: Plane,
    /// The axis that it is normal to, unless it is a fragment's own.
    axis: Option<usize>,
    /// A point of the plane that is in the cell.
    point: Vec3,
}

impl Cut {
    fn aligned(axis: usize, point: Vec3) -> Self {
        Self { plane: Plane { normal: Vec3::ith(axis, 1.0), offset: point[axis] }, axis: Some(axis), point }
    }
}

impl Builder<'_> {
    /// Partitions a cell that has some fragments, in at most `budget` nodes. `bounds` is the cell if it is a box.
    fn cell(&mut self, fragments: Vec<Fragment>, bounds: Option<Aabb>, budget: usize) -> Cell {
        if fragments.is_empty() || fragments.len() > budget || self.walls.len() >= 6 + BSP_DEPTH {
            return Cell::UNKNOWN;
        }
        let cut = bounds.and_then(|bounds| fence(&fragments, &bounds)).unwrap_or_else(|| evenest_cut(&fragments));
        let mut lists = [Vec::new(), Vec::new()];
        fragments.into_iter().for_each(|fragment| fragment.deal(&cut.plane, &mut lists));

        let (index, mut waiting) = (self.nodes.len(), lists[0].len() + lists[1].len());
        self.nodes.push(Node { plane: cut.plane, cells: [Cell::UNKNOWN; 2] });
        for (side, list) in lists.into_iter().enumerate() {
            let sign = [-1.0, 1.0][side];
            self.walls.push(Plane { normal: cut.plane.normal * sign, offset: cut.plane.offset * sign });
            self.nodes[index].cells[side] = if list.is_empty() {
                self.filling(cut.point)
            } else {
                // Each side gets its share of what is left, so one tangled region can't starve the rest.
                let share =
                    ((index + budget - self.nodes.len()) as u128 * list.len() as u128 / waiting as u128) as usize;
                waiting -= list.len();
                let part = bounds.zip(cut.axis).map(|(mut part, axis)| {
                    [&mut part.max, &mut part.min][side][axis] = cut.plane.offset;
                    part
                });
                self.cell(list, part, share)
            };
            self.walls.pop();
        }
        match self.nodes[index].cells {
            [below, above] if below == above => {
                self.nodes.truncate(index);
                below
            }
            _ => Cell(index as u32),
        }
    }

    /// What fills the current cell, which has no fragment in it and has `point` on its rim.
    ///
    /// It is asked of the mesh, not read from the way the last triangle faces, which is wrong wherever shells nest or
    /// cross. The point is moved away from its nearest wall, half way across the cell, until it is clear of them all.
    fn filling(&self, mut point: Vec3) -> Cell {
        let clearance = self.bsp.clearance();
        for _ in 0..BSP_CENTERING_STEPS {
            let heights = self.walls.iter().map(|wall| (wall.height(point), wall.normal));
            let (least, inward) = heights.fold((f64::INFINITY, Vec3::z()), |a, b| if b.0 < a.0 { b } else { a });
            if least > clearance {
                let solid = self.bsp.mesh.contains(self.bsp.origin + point / self.bsp.per_metre);
                return if solid { Cell::SOLID } else { Cell::EMPTY };
            }
            let ahead = self.walls.iter().filter(|wall| wall.normal.dot(&inward) < 0.0);
            let room = ahead.map(|wall| -wall.height(point) / wall.normal.dot(&inward)).fold(f64::INFINITY, f64::min);
            point += inward * (0.5 * (room - least));
        }
        Cell::UNKNOWN
    }
}

/// The plane that cuts the largest empty slab off a box, if that is worth a node.
fn fence(fragments: &[Fragment], bounds: &Aabb) -> Option<Cut> {
    if fragments.len() < BSP_FEWEST_FENCED {
        return None;
    }
    let full = Aabb::of(fragments.iter().flat_map(|fragment| fragment.corners.iter().copied()));
    let full = full.grown(BSP_FENCE_MARGIN * full.size().max());
    let slabs = (0..3)
        .flat_map(|i| [(full.min[i] - bounds.min[i], i, full.min[i]), (bounds.max[i] - full.max[i], i, full.max[i])]);
    let shares = slabs.map(|(width, axis, offset)| (width / bounds.size()[axis], axis, offset));
    let (_, axis, offset) = shares.filter(|slab| slab.0 > BSP_WORTH_FENCING).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut point = bounds.center();
    point[axis] = offset;
    Some(Cut::aligned(axis, point))
}

/// Of a few planes, the one that leaves the least to do on its two sides.
fn evenest_cut(fragments: &[Fragment]) -> Cut {
    let sample = |count: usize| fragments.iter().step_by(fragments.len().div_ceil(count));
    let cost = |cut: &Cut| {
        let count = |[below, above]: [usize; 2], fragment: &Fragment| {
            let sides = fragment.sides(&cut.plane);
            [below + usize::from(sides[0]), above + usize::from(sides[1])]
        };
        let [below, above] = sample(BSP_SAMPLES).fold([0; 2], count);
        // An axis-aligned plane uses up no fragment, so it has to part some.
        let idle = cut.axis.is_some() && below.max(above) == sample(BSP_SAMPLES).len();
        if idle { usize::MAX } else { below * below + above * above }
    };
    let own = |fragment: &Fragment| Cut { plane: fragment.plane, axis: None, point: fragment.middle() };
    // Going through a corner splits the fewest fragments.
    let mean = sample(BSP_SAMPLES).map(Fragment::middle).sum::<Vec3>() / sample(BSP_SAMPLES).len() as f64;
    let aligned = |axis: usize| {
        let astray = |corner: &&Vec3| (corner[axis] - mean[axis]).abs();
        let corners = sample(BSP_SAMPLES).flat_map(|fragment| &fragment.corners);
        Cut::aligned(axis, *corners.min_by(|a, b| astray(a).total_cmp(&astray(b))).unwrap_or(&mean))
    };
    let cuts =
        sample(BSP_OWN_PLANES).map(own).chain((0..3).filter(|_| fragments.len() >= BSP_FEWEST_HALVED).map(aligned));
    cuts.min_by_key(cost).unwrap_or_else(|| own(&fragments[0]))
}
