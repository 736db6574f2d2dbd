//! The tree, its kinds, and how it is built.

use crate::fit;
use crate::node::{Axes, Children, Link, Node, Volume, lanes_of, widen};
use crate::plan::{Item, Plan, plan};
use crate::tuning::PARALLEL_NODES;
use carom_geometry::{Aabb, Frame, Mat3, TriMesh, Vec3};
use rayon::prelude::*;

/// Which volumes a mesh's tree is made of. Exact queries give the same answer with every kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TreeKind {
    /// Boxes along the mesh's own axes: the quickest to build, and half the memory of `Obb`.
    Aabb,
    /// Boxes turned to fit their triangles: the quickest to query.
    #[default]
    Obb,
    /// An octree with a Ritter sphere round each cell's triangles.
    Sphere {
        /// How many times the mesh's bounding cube is split in eight, up to [`TreeKind::MAX_DEPTH`].
        depth: u32,
    },
}

impl TreeKind {
    /// The deepest octree, with 4,096 cells along a side.
    pub const MAX_DEPTH: u32 = 12;
}

/// One volume of a tree, in the tree's axes: the points within `radius` of a box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoundedBox {
    /// The box's middle and axes.
    pub frame: Frame,
    /// Half the lengths of the box's sides, in metres. Zero for a sphere.
    pub half: Vec3,
    /// In metres. Zero for a box.
    pub radius: f64,
}

/// A bounding-volume tree over numbered items. The same input gives the same tree on any number of threads.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// What volumes are measured from: the middle of the items' box.
    pub(crate) origin: Vec3,
    /// The length that volumes are measured in: half the longest side of the items' box.
    pub(crate) unit: f64,
    /// `None` when there are no items.
    pub(crate) root: Option<Volume>,
    /// Parents come before their children.
    pub(crate) nodes: Vec<Node>,
    /// One for each node, or none at all if every volume is along the tree's axes.
    axes: Vec<Axes>,
}

impl Tree {
    /// The tree whose items are the mesh's triangles. An octree stops at [`TreeKind::MAX_DEPTH`].
    pub fn of_mesh(mesh: &TriMesh, kind: TreeKind) -> Self {
        let tree = Self::spanning(&mesh.bounds());
        let vertices: Vec<Vec3> = mesh.vertices().iter().map(|&vertex| tree.measure(vertex)).collect();
        let corners = |index: usize| mesh.faces()[index].map(|i| vertices[i as usize]);
        tree.build(mesh.faces().len(), corners, kind)
    }

    /// The tree of oriented boxes whose items are `count` quadrilaterals within `bounds`.
    pub fn of_quads(bounds: &Aabb, count: usize, corners: impl Fn(usize) -> [Vec3; 4]) -> Self {
        let tree = Self::spanning(bounds);
        tree.clone().build(count, |index| corners(index).map(|corner| tree.measure(corner)), TreeKind::Obb)
    }

    /// The tree whose items are the boxes. A single box takes no allocation.
    #[inline]
    pub fn of_boxes(boxes: &[Aabb]) -> Self {
        if let [only] = boxes {
            let mut tree = Self::spanning(&finite(only));
            tree.root = Some(Volume { link: Link::item(0), ..fit::aligned(&tree.corners(only)) });
            return tree;
        }
        let tree = Self::spanning_all(boxes);
        tree.clone().build(boxes.len(), |index| tree.corners(&boxes[index]), TreeKind::Aabb)
    }

    /// Keeps the tree's branches and gives it axis-aligned volumes round new boxes, which is quicker than building.
    ///
    /// # Panics
    /// If an item has no box.
    pub fn refit(&mut self, boxes: &[Aabb]) {
        let Self { origin, unit, .. } = Self::spanning_all(boxes);
        (self.origin, self.unit, self.axes) = (origin, unit, Vec::new());
        let mut fitted = vec![[Vec3::zeros(); 2]; self.nodes.len()];
        let corners = |tree: &Tree, fitted: &[[Vec3; 2]], link: Link| match link.index() as usize {
            index if link.is_item() => tree.corners(&boxes[index]),
            index => fitted[index],
        };
        for index in (0..self.nodes.len()).rev() {
            let mut all = Aabb::EMPTY;
            for lane in lanes_of(self.nodes[index].used) {
                let link = self.nodes[index].links[lane];
                let [min, max] = corners(self, &fitted, link);
                self.nodes[index].set(lane, &Volume { link, ..fit::aligned(&[min, max]) });
                all = all.union(&Aabb { min, max });
            }
            fitted[index] = [all.min, all.max];
        }
        self.root = self.root.map(|Volume { link, .. }| Volume { link, ..fit::aligned(&corners(self, &fitted, link)) });
    }

    /// The volumes `depth` levels below the root, and those of items that end sooner. Together they hold every item.
    pub fn level(&self, depth: u32) -> Vec<RoundedBox> {
        let mut volumes: Vec<Volume> = self.root.into_iter().collect();
        for _ in 0..depth {
            if volumes.iter().all(|volume| volume.link.is_item()) {
                break;
            }
            for volume in std::mem::take(&mut volumes) {
                if volume.link.is_item() {
                    volumes.push(volume);
                } else {
                    let children = self.children(volume.link);
                    volumes.extend(lanes_of(children.node.used).map(|lane| children.volume(lane)));
                }
            }
        }
        volumes.iter().map(|volume| self.in_metres(volume)).collect()
    }

    fn in_metres(&self, volume: &Volume) -> RoundedBox {
        let origin = self.origin + widen(volume.center) * self.unit;
        let frame = Frame { basis: Mat3::from_columns(&volume.axes.map(widen)), origin };
        if volume.radius > 0.0 {
            RoundedBox { frame, half: Vec3::zeros(), radius: f64::from(volume.size) * self.unit }
        } else {
            RoundedBox { frame, half: widen(volume.half) * self.unit, radius: 0.0 }
        }
    }

    #[inline(always)]
    pub(crate) fn children(&self, link: Link) -> Children<'_> {
        let index = link.index() as usize;
        Children { node: &self.nodes[index], axes: self.axes.get(index) }
    }

    /// A tree with no items yet, whose units suit `bounds`.
    #[inline]
    fn spanning(bounds: &Aabb) -> Self {
        let (origin, half) = (bounds.min * 0.5 + bounds.max * 0.5, bounds.max * 0.5 - bounds.min * 0.5);
        // The middle is rounded, so a box that is tiny for its distance can be lopsided about it.
        let unit = (half.max() + f64::EPSILON * origin.amax()).max(1e-300);
        Self { origin, unit, root: None, nodes: Vec::new(), axes: Vec::new() }
    }

    fn spanning_all(boxes: &[Aabb]) -> Self {
        Self::spanning(&finite(&boxes.iter().fold(Aabb::EMPTY, |all, each| all.union(each))))
    }

    #[inline]
    fn measure(&self, point: Vec3) -> Vec3 {
        (point - self.origin) / self.unit
    }

    #[inline]
    fn corners(&self, bounds: &Aabb) -> [Vec3; 2] {
        let Aabb { min, max } = finite(bounds);
        [self.measure(min), self.measure(max)]
    }

    /// Adds `count` items, each given as points in the tree's units.
    fn build<const N: usize>(mut self, count: usize, points: impl Fn(usize) -> [Vec3; N], kind: TreeKind) -> Self {
        let (fit, octree_levels): (fn(&[Vec3]) -> Volume, u32) = match kind {
            TreeKind::Aabb => (fit::aligned, 0),
            TreeKind::Obb => (fit::oriented, 0),
            TreeKind::Sphere { depth } => (fit::ritter, depth.min(TreeKind::MAX_DEPTH)),
        };
        if count < 2 {
            self.root = (count == 1).then(|| Volume { link: Link::item(0), ..fit(&points(0)) });
            return self;
        }
        let mut items: Vec<Item> = (0..count).map(|index| Item::new(index, &Aabb::of(points(index)))).collect();
        let plans = plan(&mut items, octree_levels);
        let points: Vec<[Vec3; N]> = items.iter().map(|item| points(item.index as usize)).collect();
        let node = |plan: &Plan| {
            Node::of(plan.iter().map(|(run, link)| Volume { link: *link, ..fit(points[run.clone()].as_flattened()) }))
        };
        let tasks = plans.par_iter().with_min_len(PARALLEL_NODES);
        if kind == TreeKind::Obb {
            tasks.map(node).unzip_into_vecs(&mut self.nodes, &mut self.axes);
        } else {
            tasks.map(|plan| node(plan).0).collect_into_vec(&mut self.nodes);
        }
        self.root = Some(Volume { link: Link::node(0), ..fit(points.as_flattened()) });
        self
    }
}

/// The box with any infinite side made merely huge, so that its middle and its size are numbers.
#[inline]
fn finite(bounds: &Aabb) -> Aabb {
    let limit = |x: f64| if x.is_infinite() { 1e300f64.copysign(x) } else { x };
    Aabb { min: bounds.min.map(limit), max: bounds.max.map(limit) }
}
