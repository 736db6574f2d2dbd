//! How a mechanism's rows are laid out and eliminated. It follows from which joints there are, so it is made once.

use super::geometry::{JointKind, lock_counts};
use crate::cholesky::{Graph, Pattern};
use crate::tuning::{MECHANISM_BUDGET, MOST_BRANCHES};
use std::collections::VecDeque;
use std::ops::Range;

/// Whom a joint joins, and which rows it has besides those of its kind.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each flag says whether the field of that name in `Joint` is used")]
pub struct JointRows {
    pub kind: JointKind,
    /// Its two links, by their places in the mechanism.
    pub links: [u32; 2],
    pub limits: bool,
    pub cone: bool,
    pub drive: bool,
    pub friction: bool,
    pub damping: bool,
    pub armature: bool,
    /// The place of the joint that it follows.
    pub leader: Option<u32>,
    /// Whether it is fixed, and both its links are always free to move in every way.
    pub is_weld: bool,
}

/// What a row stands for. A ball resists turning about three axes, and any other joint along its one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Law {
    Lock(u8),
    Limit,
    Cone,
    Motor,
    Friction(u8),
    Damping(u8),
    Armature,
    Follow,
}

impl Law {
    /// Its place in [`JointForces`](super::JointForces).
    #[inline(always)]
    pub fn slot(self) -> usize {
        usize::from(match self {
            Self::Lock(index) => index,
            Self::Limit => 6,
            Self::Cone => 7,
            Self::Motor => 8,
            Self::Friction(index) => 9 + index,
            Self::Damping(index) => 12 + index,
            Self::Armature => 15,
            Self::Follow => 16,
        })
    }
}

/// Up to three rows of one joint, which make one block of the matrix.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub rows: Range<usize>,
    /// How many rows after the last act along the same line as it. They are its [twins](super::twins), and share its place.
    pub twins: u8,
    pub links: [u32; 2],
    /// For a row that follows another joint: that joint's links, and the place of their part of the Jacobian.
    pub leader: Option<([u32; 2], usize)>,
    /// Whether the impulse of any of its rows may come to a bound.
    pub is_bounded: bool,
}

impl Node {
    /// With the twins.
    #[inline(always)]
    pub fn all_rows(&self) -> Range<usize> {
        self.rows.start..self.rows.end + usize::from(self.twins)
    }

    /// The row of its block that stands for one of those.
    #[inline(always)]
    pub fn lane(&self, row: usize) -> usize {
        row.min(self.rows.end - 1) - self.rows.start
    }

    /// From a bit for each of those, one for each row of its block.
    #[inline(always)]
    pub fn lanes(&self, rows: u8) -> u8 {
        let last = self.rows.len() - 1;
        rows & ((1 << last) - 1) | u8::from(rows >> last != 0) << last
    }

    /// Each link that it acts on, with the place and the side of that link's part of its first row.
    pub fn ends(&self) -> impl Iterator<Item = (u32, usize, usize)> + use<> {
        let pairs = [Some((self.links, self.rows.start)), self.leader].into_iter().flatten();
        pairs.flat_map(|(links, first)| [(links[0], first, 0), (links[1], first, 1)])
    }
}

/// What one link adds to one block: the rows of one node there, against what those of another do to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Product {
    pub block: u32,
    /// For the block's rows and then its columns: the first row of the Jacobian, how many there are, and the side.
    pub factors: [(u32, u8, u8); 2],
}

/// A fixed joint whose rows are [kept out of the matrix](super::welds).
#[derive(Clone, Copy, Debug)]
pub(super) struct Weld {
    pub joint: usize,
    pub first_row: usize,
    /// The link that is nearer to the root of the tree, and the other, whose `side` of the joint this is.
    pub links: [usize; 2],
    pub side: usize,
}

/// The place of a node, with its first row of the Jacobian, its count of rows and the side of them that a host is on.
pub(super) type End = (u32, (u32, u8, u8));

/// Rows that are solved together exactly.
#[derive(Debug)]
pub(super) struct Part {
    /// In the order of elimination.
    pub nodes: Vec<Node>,
    pub pattern: Pattern,
    pub products: Vec<Product>,
    /// By host: the nodes that act on it.
    pub ends: Vec<Vec<End>>,
    /// Its first block and its first node among those of all the parts.
    pub first_block: usize,
    pub first_node: usize,
}

/// The layout of a set of bodies that joints connect.
#[derive(Debug, Default)]
pub struct MechanismPlan {
    pub(super) joints: Vec<JointRows>,
    /// Each joint's first row, and then the end of the last.
    starts: Vec<usize>,
    pub(super) laws: Vec<Law>,
    /// For each joint that follows another, the place of its leader's part of the Jacobian.
    pub(super) leader_rows: Vec<usize>,
    /// The rows of the Jacobian: one for each law, and then one for each joint that follows another.
    pub(super) jacobian_rows: usize,
    /// By joint: whether any row depends on its position.
    pub(super) is_measured: Vec<bool>,
    pub(super) parts: Vec<Part>,
    /// Outwards.
    pub(super) welds: Vec<Weld>,
    weld_nodes: Vec<Node>,
    /// The links of each rigid body that those make. The first is its host.
    pub(super) bodies: Vec<Vec<usize>>,
    /// By link: its body's host, or itself.
    pub(super) hosts: Vec<usize>,
    /// How many links may move. They come first.
    moving: usize,
    tree: Vec<(u32, usize)>,
}

impl MechanismPlan {
    /// Links are numbered from 0, and only the first `moving` can be moved.
    pub fn new(moving: usize, joints: Vec<JointRows>) -> Self {
        let mut plan = Self { moving, starts: vec![0], ..Self::default() };
        for joint in &joints {
            let axes = if joint.kind == JointKind::Ball { 0..3 } else { 0..1 };
            plan.laws.extend((0..lock_counts(joint.kind)[0]).map(Law::Lock));
            let single = [
                (joint.drive, Law::Motor),
                (joint.armature, Law::Armature),
                (joint.limits, Law::Limit),
                (joint.cone, Law::Cone),
            ];
            plan.laws.extend(single.into_iter().filter_map(|(has, law)| has.then_some(law)));
            plan.laws.extend(axes.clone().filter(|_| joint.friction).map(Law::Friction));
            plan.laws.extend(axes.filter(|_| joint.damping).map(Law::Damping));
            plan.laws.extend(joint.leader.map(|_| Law::Follow));
            plan.starts.push(plan.laws.len());
        }
        plan.jacobian_rows = plan.laws.len();
        for joint in &joints {
            plan.leader_rows.push(plan.jacobian_rows);
            plan.jacobian_rows += usize::from(joint.leader.is_some());
        }
        let has_more = |(index, joint): (usize, &JointRows)| {
            plan.rows_of(index).len() > usize::from(lock_counts(joint.kind)[0] + u8::from(joint.cone))
        };
        plan.is_measured = joints.iter().enumerate().map(has_more).collect();
        joints.iter().filter_map(|joint| joint.leader).for_each(|leader| plan.is_measured[leader as usize] = true);
        plan.joints = joints;
        let mut left: Vec<u32> = (0..plan.joints.len() as u32).collect();
        plan.tree = plan.forest(&left, usize::MAX);
        // In a loop every joint gives a little, so that redundant ones share their load.
        plan.find_welds(!plan.has_loops());
        let unwelded: Vec<u32> =
            left.iter().copied().filter(|&joint| plan.has_loops() || !plan.joints[joint as usize].is_weld).collect();
        if plan.add_part(&unwelded, true).is_none() {
            plan.find_welds(false);
            while !left.is_empty() {
                let mut chosen: Vec<u32> = plan.forest(&left, MOST_BRANCHES).iter().map(|&(joint, _)| joint).collect();
                chosen.sort_unstable();
                plan.add_part(&chosen, false);
                left.retain(|joint| chosen.binary_search(joint).is_err());
            }
        }
        plan
    }

    fn find_welds(&mut self, are_wanted: bool) {
        let links = self.joints.iter().flat_map(|joint| joint.links).max().map_or(0, |last| last as usize + 1);
        let weld = |&(joint, side): &(u32, usize)| {
            let (joint, JointRows { links, is_weld, .. }) = (joint as usize, self.joints[joint as usize]);
            let links = [links[1 - side], links[side]].map(|link| link as usize);
            (is_weld && are_wanted).then(|| Weld { joint, first_row: self.starts[joint], links, side })
        };
        self.welds = self.tree.iter().filter_map(weld).collect();
        self.weld_nodes = self.welds.iter().flat_map(|weld| self.nodes_of(weld.joint)).collect();
        self.hosts = (0..links).collect();
        self.bodies = (0..links).map(|link| vec![link]).collect();
        for &Weld { links: [parent, child], .. } in &self.welds {
            self.hosts[child] = self.hosts[parent];
            self.bodies[self.hosts[child]].push(child);
        }
        self.bodies.retain(|body| body.len() > 1);
    }

    /// Those of its parts, and of its welds.
    #[inline]
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.parts.iter().flat_map(|part| &part.nodes).chain(&self.weld_nodes)
    }

    /// Joints that reach every link once, outwards from those that can't move, or else from the first. Each comes with the
    /// side of the link that it reaches.
    pub fn tree(&self) -> &[(u32, usize)] {
        &self.tree
    }

    /// Whether some joint closes a loop, which may be through what can't move.
    pub fn has_loops(&self) -> bool {
        self.tree.len() < self.joints.len()
    }

    /// Whom each joint joins, and its rows.
    pub fn joints(&self) -> &[JointRows] {
        &self.joints
    }

    #[inline(always)]
    pub(super) fn rows_of(&self, joint: usize) -> Range<usize> {
        self.starts[joint]..self.starts[joint + 1]
    }

    /// As [`Self::tree`], among some of the joints, and with at most `branches` at a link. It is found breadth first, and
    /// so has the shortest ways to the supports, which carry most of the load.
    fn forest(&self, joints: &[u32], branches: usize) -> Vec<(u32, usize)> {
        let (mut at, mut open, mut forest) = (vec![Vec::new(); self.moving], VecDeque::new(), Vec::new());
        for &joint in joints {
            for (side, link) in self.joints[joint as usize].links.into_iter().enumerate() {
                match at.get_mut(link as usize) {
                    Some(list) => list.push((joint, 1 - side)),
                    None => open.push_back((joint, 1 - side)),
                }
            }
        }
        let (mut reached, mut roots) = (vec![false; self.moving], 0..self.moving);
        loop {
            let next = open
                .pop_front()
                .map(|(joint, side)| (self.joints[joint as usize].links[side] as usize, Some((joint, side))));
            let Some((link, by)) = next.or_else(|| Some((roots.next()?, None))) else { return forest };
            if !std::mem::replace(&mut reached[link], true) {
                forest.extend(by);
                let is_new = |&&(joint, side): &&(u32, usize)| {
                    reached.get(self.joints[joint as usize].links[side] as usize) == Some(&false)
                };
                open.extend(at[link].iter().filter(is_new).take(branches - 1));
            }
        }
    }

    fn nodes_of(&self, joint: usize) -> impl Iterator<Item = Node> {
        let (JointRows { kind, links, leader, .. }, rows) = (self.joints[joint], self.rows_of(joint));
        let end = rows.end - usize::from(leader.is_some());
        // A ball's other rows are about several axes.
        let distinct =
            if kind == JointKind::Ball { end } else { end.min(rows.start + usize::from(lock_counts(kind)[0]) + 1) };
        let own = (rows.start..distinct).step_by(3).map(move |first| Node {
            rows: first..distinct.min(first + 3),
            twins: if first + 3 >= distinct { (end - distinct) as u8 } else { 0 },
            links,
            leader: None,
            is_bounded: self.laws[first..distinct.min(first + 3)].iter().any(|law| !matches!(law, Law::Lock(_))),
        });
        let leader = leader.map(|leader| (self.joints[leader as usize].links, self.leader_rows[joint]));
        own.chain(leader.map(|leader| Node {
            rows: end..end + 1,
            twins: 0,
            links,
            leader: Some(leader),
            is_bounded: true,
        }))
    }

    /// Makes a part of these joints, unless it is to be `within_budget` and wouldn't be.
    fn add_part(&mut self, joints: &[u32], within_budget: bool) -> Option<()> {
        let nodes: Vec<Node> = joints.iter().flat_map(|&joint| self.nodes_of(joint as usize)).collect();
        let budget = if within_budget { MECHANISM_BUDGET.0 + MECHANISM_BUDGET.1 * nodes.len() } else { usize::MAX };
        let mut at = vec![Vec::new(); self.moving];
        for (index, node) in (0..).zip(&nodes) {
            for (link, row, side) in node.ends().filter(|&(link, ..)| (link as usize) < self.moving) {
                at[self.hosts[link as usize]].push((index, (row as u32, node.rows.len() as u8, side as u8)));
            }
        }
        (at.iter().map(|ends| ends.len().pow(2)).sum::<usize>() <= budget).then_some(())?;
        let pairs = || at.iter().flat_map(|ends| ends.iter().flat_map(move |a| ends.iter().map(move |b| (a, b))));
        let mut pattern = Pattern::default();
        let joined = pairs().filter(|(a, b)| a.0 < b.0).map(|(a, b)| [a.0, b.0]);
        pattern.arrange(&mut Graph::default(), nodes.len(), joined, budget).ok()?;

        let product = |(a, b): (&(u32, _), &(u32, _))| {
            let [row, column] = [pattern.place(a.0), pattern.place(b.0)];
            (row >= column).then(|| Product { block: pattern.block(row, column) as u32, factors: [a.1, b.1] })
        };
        let products = pairs().filter_map(product).collect();
        let mut placed: Vec<(u32, Node)> =
            (0..).map(|index| pattern.place(index)).take(nodes.len()).zip(nodes).collect();
        placed.sort_unstable_by_key(|&(place, _)| place);
        let (nodes, [first_block, first_node]) = (placed.into_iter().map(|(_, node)| node).collect(), self.sizes());
        at.iter_mut().flatten().for_each(|(node, _)| *node = pattern.place(*node));
        self.parts.push(Part { nodes, pattern, products, ends: at, first_block, first_node });
        Some(())
    }

    /// How many blocks and nodes its parts have.
    pub(super) fn sizes(&self) -> [usize; 2] {
        let ends = |part: &Part| [part.first_block + part.pattern.block_count(), part.first_node + part.nodes.len()];
        self.parts.last().map_or([0; 2], ends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn balls(moving: u32, links: impl Iterator<Item = [u32; 2]>) -> MechanismPlan {
        let (limits, cone, drive, friction, damping, armature, leader, is_weld) = Default::default();
        let ball = |links| JointRows {
            kind: JointKind::Ball,
            links,
            limits,
            cone,
            drive,
            friction,
            damping,
            armature,
            leader,
            is_weld,
        };
        MechanismPlan::new(moving as usize, links.map(ball).collect())
    }

    #[test]
    fn the_matrix_of_a_chain_a_hub_or_a_net_is_linear_in_its_joints() {
        let chain = balls(1000, (0..1000).map(|link| [link + 1, link]));
        assert_eq!((chain.parts.len(), chain.sizes()), (1, [1999, 1000]));
        let hub = balls(1001, (1..=1000).map(|link| [0, link]));
        let strands = (0..2500).map(|link| [if link < 50 { 2500 } else { link - 50 }, link]);
        let net = balls(2500, strands.chain((0..2500).filter(|link| link % 50 > 0).map(|link| [link - 1, link])));
        assert_eq!(net.parts.len(), 2);
        for plan in [hub, net] {
            let [blocks, nodes] = plan.sizes();
            assert!(nodes == plan.joints.len() && blocks < MOST_BRANCHES * nodes);
        }
    }
}
