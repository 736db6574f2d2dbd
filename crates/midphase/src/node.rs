//! How volumes are stored: in f32, measured from the middle of their tree in units of half its longest side.

use carom_geometry::{Frame, Vec3};

/// How many children a node can have.
pub(crate) const WIDTH: usize = 8;

/// What a test in f32 may be out by, for each unit of the lengths that go into it.
///
/// A gap is a sum of a few terms, none over 4 units, and each has been through at most 16 roundings of 2^-24.
pub(crate) const ROUNDING: f64 = 128.0 / (1 << 24) as f64;

/// The same for the f64 arithmetic that places one tree in the other.
pub(crate) const ROUNDING_F64: f64 = 16.0 * f64::EPSILON;

pub(crate) const IDENTITY: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// What a volume holds: one item, or a node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Link(u32);

impl Link {
    const ITEM: u32 = 1 << 31;

    pub fn item(index: u32) -> Self {
        Self(index | Self::ITEM)
    }

    pub fn node(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn is_item(self) -> bool {
        self.0 & Self::ITEM != 0
    }

    pub fn index(self) -> u32 {
        self.0 & !Self::ITEM
    }
}

/// The points within `radius` of an oriented box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Volume {
    pub center: [f32; 3],
    pub half: [f32; 3],
    pub axes: [[f32; 3]; 3],
    pub radius: f32,
    /// No point is further than this from `center`.
    pub size: f32,
    pub link: Link,
}

/// Up to [`WIDTH`] volumes, one in each lane. Their axes are kept apart, since most kinds of tree have none.
#[derive(Clone, Debug, Default, PartialEq)]
#[repr(align(32))]
pub(crate) struct Node {
    pub center: [[f32; WIDTH]; 3],
    pub half: [[f32; WIDTH]; 3],
    pub radius: [f32; WIDTH],
    pub size: [f32; WIDTH],
    pub links: [Link; WIDTH],
    /// A bit for each lane in use.
    pub used: u8,
}

/// The axes of a node's volumes, by axis, coordinate and lane.
#[derive(Clone, Debug, Default, PartialEq)]
#[repr(align(32))]
pub(crate) struct Axes(pub [[[f32; WIDTH]; 3]; 3]);

impl Node {
    pub fn set(&mut self, lane: usize, volume: &Volume) {
        for i in 0..3 {
            self.center[i][lane] = volume.center[i];
            self.half[i][lane] = volume.half[i];
        }
        (self.radius[lane], self.size[lane], self.links[lane]) = (volume.radius, volume.size, volume.link);
        self.used |= 1 << lane;
    }

    /// The node whose lanes are these volumes.
    pub fn of(volumes: impl IntoIterator<Item = Volume>) -> (Node, Axes) {
        let (mut node, mut axes) = (Node::default(), Axes::default());
        for (lane, volume) in volumes.into_iter().enumerate() {
            node.set(lane, &volume);
            for (stored, value) in axes.0.as_flattened_mut().iter_mut().zip(volume.axes.as_flattened()) {
                stored[lane] = *value;
            }
        }
        (node, axes)
    }
}

/// The volumes in one node.
#[derive(Clone, Copy)]
pub(crate) struct Children<'a> {
    pub node: &'a Node,
    pub axes: Option<&'a Axes>,
}

impl Children<'_> {
    #[inline(always)]
    pub fn volume(&self, lane: usize) -> Volume {
        let (node, lane) = (self.node, lane % WIDTH);
        let pick = |rows: &[[f32; WIDTH]; 3]| [rows[0][lane], rows[1][lane], rows[2][lane]];
        Volume {
            center: pick(&node.center),
            half: pick(&node.half),
            axes: self.axes.map_or(IDENTITY, |Axes([x, y, z])| [pick(x), pick(y), pick(z)]),
            radius: node.radius[lane],
            size: node.size[lane],
            link: node.links[lane],
        }
    }
}

/// The lanes whose bits are set, lowest first.
#[inline(always)]
pub(crate) fn lanes_of(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % WIDTH);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// The lanes whose bits are set, by rising key. Of equal keys, the lowest lane is first.
#[inline(always)]
pub(crate) fn lanes_by<K: PartialOrd>(mut bits: u8, keys: &[K; WIDTH]) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = lanes_of(bits).reduce(|least, lane| if keys[lane] < keys[least] { lane } else { least })?;
        bits &= !(1 << lane);
        Some(lane)
    })
}

#[inline(always)]
pub(crate) fn narrow(v: Vec3) -> [f32; 3] {
    [v.x as f32, v.y as f32, v.z as f32]
}

#[inline(always)]
pub(crate) fn widen([x, y, z]: [f32; 3]) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

/// The sum of the coordinates' sizes: a bound on the length that needs no root and doesn't overflow.
#[inline(always)]
pub(crate) fn taxicab(v: Vec3) -> f64 {
    v.x.abs() + v.y.abs() + v.z.abs()
}

/// How a volume of one tree, the probe, is seen from the middle of the other, in the larger unit of the two.
#[derive(Clone, Copy)]
pub(crate) struct View {
    /// The axes of the probe's tree.
    pub basis: [[f32; 3]; 3],
    /// The middle of the probe's tree.
    pub origin: [f32; 3],
    pub probe_scale: f32,
    pub lane_scale: f32,
}

impl View {
    /// The view from each of two trees, given the second in the first and what their units are worth.
    #[inline(always)]
    pub fn both(second: &Frame, scales: [f64; 2]) -> [View; 2] {
        let m = &second.basis;
        let columns = [[m.m11, m.m21, m.m31], [m.m12, m.m22, m.m32], [m.m13, m.m23, m.m33]];
        let [x, y, z] = [narrow(columns[0].into()), narrow(columns[1].into()), narrow(columns[2].into())];
        let rows = [[x[0], y[0], z[0]], [x[1], y[1], z[1]], [x[2], y[2], z[2]]];
        let (a, b) = (scales[0] as f32, scales[1] as f32);
        [
            View { basis: [x, y, z], origin: narrow(second.origin), probe_scale: b, lane_scale: a },
            View { basis: rows, origin: narrow(-second.unrotate(second.origin)), probe_scale: a, lane_scale: b },
        ]
    }
}
