//! The items along a ray.

use crate::node::{Link, ROUNDING, ROUNDING_F64, lanes_by, narrow, taxicab};
use crate::{Tree, lanes};
use carom_geometry::Vec3;

/// A ray in a tree's units, which starts near the tree so that f32 is enough.
struct Cast<'a> {
    tree: &'a Tree,
    origin: [f32; 3],
    direction: [f32; 3],
    margin: f32,
    /// The caller's parameter at `origin`.
    start: f64,
    /// How much this ray's parameter grows when the caller's grows by 1.
    pace: f64,
    limit: f64,
    found: bool,
}

impl Cast<'_> {
    fn reach(&self) -> f32 {
        ((self.limit - self.start) * self.pace) as f32
    }

    fn descend(&mut self, link: Link, leaf: &mut dyn FnMut(u32) -> Option<f64>) {
        if link.is_item() {
            if let Some(hit) = leaf(link.index()).filter(|&hit| hit <= self.limit) {
                (self.limit, self.found) = (hit, true);
            }
            return;
        }
        let children = self.tree.children(link);
        let spans = lanes::ray(children, self.origin, self.direction, self.reach(), self.margin);
        for lane in lanes_by(spans.hits, &spans.enter) {
            if spans.enter[lane] > self.reach() {
                break;
            }
            self.descend(children.node.links[lane], leaf);
        }
    }
}

impl Tree {
    /// The least `t`, up to `limit`, that `leaf` gives for an item on the ray `origin + t * direction`, `t >= 0`.
    ///
    /// Near items are offered first, and none twice. If `leaf` always gives `None`, it sees all that are on the ray.
    #[inline]
    pub fn along_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        limit: f64,
        mut leaf: impl FnMut(u32) -> Option<f64>,
    ) -> Option<f64> {
        let (root, per_metre) = (self.root?, 1.0 / self.unit);
        let longest = direction.amax().max(f64::MIN_POSITIVE);
        let (from, heading, pace) = ((origin - self.origin) * per_metre, direction / longest, longest * per_metre);
        // Every item is within 2 units of the middle, and `heading` is at least 1 long.
        let skipped = (-from.dot(&heading) / heading.norm_squared() - 2.0).max(0.0);
        let margin = 4.0 * ROUNDING + ROUNDING_F64 * (taxicab(origin) + taxicab(self.origin)) * per_metre;
        let mut cast = Cast {
            tree: self,
            origin: narrow(from + heading * skipped),
            direction: narrow(heading),
            margin: margin as f32,
            start: skipped / pace,
            pace,
            limit,
            found: false,
        };
        cast.descend(root.link, &mut leaf);
        cast.found.then_some(cast.limit)
    }
}
